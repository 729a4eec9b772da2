"""The scoring rule exists in Python, for the record, and in JavaScript, for the page. Both must fit one table."""

from dataclasses import asdict, dataclass

import pytest

from autograder.marking.entries import MarkEntry, as_mark
from autograder.marking.page import marking_page
from autograder.marking.sheets import scoring_sheet
from autograder.records.marks import points_for
from autograder.records.values import EditionQuestion, RubricItem, Seen


def question(points, item_points, written_out_of=None):
    """The items' ids are 1, 2 and so on."""
    rubric = [
        RubricItem(id=number, text="An item", written_points=worth, written_out_of=written_out_of or points)
        for number, worth in enumerate(item_points, start=1)
    ]
    return EditionQuestion("essay", points, by_hand=True, rubric=rubric)


@dataclass(frozen=True)
class Case:
    question: EditionQuestion
    entry: MarkEntry
    score: float | None


GAINS = question(4, [2, 1, 1])
MIXED = question(4, [3, 2, -1])
DEDUCTIONS = question(4, [-1, -5, 0.5])
CASES = {
    "not marked": Case(GAINS, MarkEntry(), None),
    "only a comment": Case(DEDUCTIONS, MarkEntry(comment="Hm."), None),
    "a free score": Case(GAINS, MarkEntry(score=2.5), 2.5),
    "a free score of 0": Case(DEDUCTIONS, MarkEntry(score=0), 0),
    "a free score with no rubric": Case(question(4, []), MarkEntry(score=3), 3),
    "no item": Case(GAINS, MarkEntry(ticked=[]), 0),
    "some items": Case(GAINS, MarkEntry(ticked=[1, 3]), 3),
    "an item that has been removed": Case(GAINS, MarkEntry(ticked=[1, 9]), 2),
    "a gain and a deduction": Case(MIXED, MarkEntry(ticked=[1, 3]), 2),
    "items above the points": Case(MIXED, MarkEntry(ticked=[1, 2]), 4),
    "items below 0": Case(MIXED, MarkEntry(ticked=[3]), 0),
    "items are added before they are limited": Case(MIXED, MarkEntry(ticked=[1, 2, 3]), 4),
    "no deduction": Case(DEDUCTIONS, MarkEntry(ticked=[]), 4),
    "a deduction and a bonus": Case(DEDUCTIONS, MarkEntry(ticked=[1, 3]), 3.5),
    "a bonus above the points": Case(DEDUCTIONS, MarkEntry(ticked=[3]), 4),
    "deductions below 0": Case(DEDUCTIONS, MarkEntry(ticked=[1, 2]), 0),
    "gains of half the points start from 0": Case(question(4, [2, -1]), MarkEntry(ticked=[1]), 2),
    "an adjustment": Case(GAINS, MarkEntry(ticked=[1], adjustment=-0.25), 1.75),
    "an adjustment above the points": Case(GAINS, MarkEntry(ticked=[1, 2], adjustment=3), 4),
    "an adjustment below 0": Case(GAINS, MarkEntry(ticked=[2], adjustment=-3), 0),
    "an adjustment to items above the points": Case(MIXED, MarkEntry(ticked=[1, 2], adjustment=-1), 3),
    "an adjustment to items below 0": Case(DEDUCTIONS, MarkEntry(ticked=[2], adjustment=1), 1),
    "the points have doubled": Case(question(8, [2, 1, 1], written_out_of=4), MarkEntry(ticked=[1, 2]), 6),
    "items in thirds": Case(question(4, [1, 1, 1], written_out_of=3), MarkEntry(ticked=[1, 2]), 8 / 3),
    "a question worth no points": Case(question(0, [1]), MarkEntry(ticked=[1]), 0),
}
# The page is sent each item's points to six decimal places.
EXPECTED = pytest.approx({name: case.score for name, case in CASES.items()}, abs=1e-5)


def test_the_rule_in_python():
    scores = {}
    for name, case in CASES.items():
        mark = as_mark(case.entry, case.question, Seen("any"), case.question.points)
        scores[name] = points_for(mark, case.question)
    assert scores == EXPECTED


def test_the_rule_in_javascript(page, tmp_path):
    (tmp_path / "desk.html").write_text(marking_page(), encoding="utf-8")
    page.goto((tmp_path / "desk.html").as_uri())
    score_of = "async ([question, entry]) => (await import('scoring.js')).scoreOf(question, entry)"
    scores = {}
    for name, case in CASES.items():
        scores[name] = page.evaluate(score_of, [scoring_sheet(case.question), asdict(case.entry)])
    assert scores == EXPECTED
