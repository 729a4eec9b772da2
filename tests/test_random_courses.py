"""Random terms with teams, rubric edits, packets, totals and restored backups, held to rules that need no model."""

import os
import random
import shutil
from contextlib import suppress

import pytest

from autograder.common.errors import CourseError
from autograder.tasks import judging
from autograder.tasks.desk import Refused
from tests.helpers import copy_course, snapshot, views
from tests.small_course import RUBRIC, SmallCourse, blackboard, work

SETS = ("q1", "q2")
#: Nobody is ever paired with someone in the other section.
SECTIONS = (("a", "b", "c"), ("x", "y"))
ROSTER = "id,name,login\n" + "".join(f"{who},Sample {who},{who}-login\n" for section in SECTIONS for who in section)
SEEDS = range(int(os.environ.get("MLR_TEST_TERMS", 5)))


@pytest.fixture
def term(small, monkeypatch):
    results, really = {}, judging._result  # each notebook is run once for each edition

    def remembered(judge, data, *rest):
        key = (data, judge.assignment.name, judge.assignment.max_score)
        return results.get(key) or results.setdefault(key, really(judge, data, *rest))

    monkeypatch.setattr(judging, "_result", remembered)
    for name in SETS:
        small.write(name, essay_points=4)
        small.penalise(name)
        first = {blackboard(who, day): work(3, f"By {who}.") for who, day in (("a", 3), ("b", 1), ("x", 2))}
        small("grade", name, first, "--roster", ROSTER)
        for who in "abx":
            small.mark(who, [1, 2], name)
    small.extended = set()
    return small


def student_event(rng, section):
    """A name, and a function that plays the event. It may be refused, and must then change nothing."""
    name, who, other = rng.choice(SETS), *rng.sample(section, 2)
    notebook = work(rng.choice([3, 6]), rng.choice([f"By {who}.", f"By {other}."]))
    day, number, ticked = rng.randint(1, 5), rng.randint(1, 2), rng.sample([1, 2], rng.randint(1, 2))
    undo = ["--undo"] * (rng.random() < 0.4)
    events = {
        "upload": lambda term: term("grade", name, {blackboard(who, day): notebook}),
        "email": lambda term: term.email(name, f"{who}-login", notebook),
        "mark": lambda term: term.mark(who, ticked, name),
        "pair": lambda term: term("pair", name, who, other),
        "unpair": lambda term: term("pair", name, who, "--undo"),
        "choose": lambda term: term("choose", name, who, *(undo or [number])),
        "retract": lambda term: term("retract", name, who, number, *undo),
        "excuse": lambda term: term("excuse", name, who, *undo),
        "withdraw": lambda term: term("withdraw", name, who, *undo),
    }
    kind = rng.choice([*events, "upload", "mark", "mark", "pair", "pair"])
    return f"{kind} {name} {who} {other} {number} {undo}", events[kind]


def play(term, event):
    with suppress(CourseError, Refused):
        event(term)
    for name in SETS:
        term("grade", name)


def results(term):
    return {name: term.rows(name) for name in SETS}


def finals(term):
    return {(name, who): score for name in SETS for who, score in term.scores(name).items() if score is not None}


def an_extension_never_lowers_a_grade(term, rng, step):
    """Each is longer than any before it, since a shorter one would be a correction."""
    before, who = finals(term), rng.choice(sum(SECTIONS, ()))
    term("extend", *rng.choice([["--all-sets"], *([name] for name in SETS)]), who, "--days", (step + 1) / 10)
    term.extended.add(who)
    after = finals(term)
    assert all(after[place] >= score for place, score in before.items())


def a_rubric_edit_that_is_undone_changes_nothing(term, rng, _):
    before, name = results(term), rng.choice(SETS)
    shares = {who: float(row["essay"]) / 4 for who, row in before[name].items() if row["essay"]}
    term.write(name, 8)
    term("grade", name)
    term.write(name, 8, rng.choice([RUBRIC + "- 1 point: gives an interval\n", RUBRIC.rpartition("- 1")[0]]))
    assert {who: float(term.rows(name)[who]["essay"]) / 8 for who in shares} == shares
    term.write(name, 4)
    term("grade", name)
    assert results(term) == before


def a_packet_changes_no_final_grade_and_merges_once(term, rng, step):
    before = finals(term)
    with suppress(CourseError):  # there may be nothing to share
        packet = term.share(f"ann{step}", name=rng.choice(SETS))
        term.merge(packet, [1])
        merged = snapshot(term.course.root)
        term.merge(packet, [1])
        assert snapshot(term.course.root) == merged
    assert before.items() <= finals(term).items()


def a_restored_backup_is_refused_and_recovered(term, rng, _):
    before = results(term)
    if term.course.record.read_bytes() == term.backup:
        return
    term.course.record.write_bytes(term.backup)
    restored = snapshot(term.course.root)
    with pytest.raises(CourseError, match="is older"):
        term("totals")
    assert snapshot(term.course.root) == restored
    assert "Could not be recovered" not in term("recover")
    assert results(term) == before
    term.backup = term.course.record.read_bytes()


def the_views_can_be_rebuilt(term, *_):
    before = views(term.course.root)
    for folder in ("feedback", "submitted", "autograded", ".mlr/views"):
        shutil.rmtree(term.course.root / folder, ignore_errors=True)
    results(term)
    after = views(term.course.root)
    assert {path for path in before.keys() ^ after.keys() if "earlier" not in path.parts} == set()
    assert [path for path in before.keys() & after.keys() if before[path] != after[path]] == []


def teammates_have_one_score_and_totals_are_the_sums(term):
    rows = results(term)
    for name in SETS:
        for row in rows[name].values():
            holder = rows[name].get(row["notes"].partition("their partner, ")[2].rstrip("."), row)
            if "excused" not in (row["status"], holder["status"]):
                assert (row["status"], row["score"]) == (holder["status"], holder["score"])
    for who, total in term.totals("--missing-as-zero").items():
        own = [rows[name][who] for name in SETS if who in rows[name] and rows[name][who]["status"] != "excused"]
        is_final = own and all(row["status"] in ("graded", "missing") for row in own)
        for name in SETS:
            if f"{name}: not due yet" in total["notes"]:
                handed_in = [row for row in rows[name].values() if row["status"] not in ("missing", "excused")]
                assert who in term.extended or len(handed_in) < len(sum(SECTIONS, ())) / 2
                is_final = False
        expected = pytest.approx(sum(float(row["score"] or 0) for row in own)) if is_final else None
        assert (float(total["total"]) if total["total"] else None) == expected


RULES = [
    an_extension_never_lowers_a_grade,
    a_rubric_edit_that_is_undone_changes_nothing,
    a_packet_changes_no_final_grade_and_merges_once,
    a_restored_backup_is_refused_and_recovered,
    the_views_can_be_rebuilt,
]


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_that_always_hold(term, seed):
    rng, term.backup = random.Random(seed), term.course.record.read_bytes()
    for step in range(15):
        label, event = student_event(rng, rng.choice(SECTIONS))
        rule = rng.choice(RULES)
        print(label, "then", rule.__name__)
        play(term, event)
        rule(term, rng, step)
        teammates_have_one_score_and_totals_are_the_sums(term)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_unrelated_events_does_not_matter(term, tmp_path, seed):
    rng = random.Random(seed)
    first, second = ([student_event(rng, section) for _ in range(6)] for section in SECTIONS)
    (tmp_path / "other").mkdir()
    other = SmallCourse(copy_course(term.course, tmp_path / "other" / "course"), tmp_path / "other")
    for course, events in ((term, [*first, *second]), (other, [*second, *first])):
        for label, event in events:
            print(label)
            play(course, event)
    assert (results(term), term.totals()) == (results(other), other.totals())
