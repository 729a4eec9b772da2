"""What a mark is worth after each kind of edit to its rubric in the source notebook."""

import pytest

from autograder.records.facts import Marked
from autograder.records.marks import fits_rubric, points_for
from autograder.records.rubrics import WrittenItem, with_rubric
from autograder.records.values import EditionQuestion, Seen

SLOPE, FIXED, CAUSE, NEW = "names the slope", "holds the others fixed", "claims no cause", "gives an interval"
FIRST = {SLOPE: 2, FIXED: 1, CAUSE: 1}


def score_after(edits, ticked=(1, 2, 3)):
    """The question starts at 4 points. Each edit is its points and its items. None means that the mark is in doubt."""
    versions = []
    for points, items in [(4, FIRST), *edits]:
        written = [WrittenItem(worth, text) for text, worth in items.items()]
        versions.append(with_rubric(EditionQuestion("q", points, True), written, "", versions))
    mark = Marked("q", Seen(""), 4, 4, ticked=ticked)
    return points_for(mark, versions[-1]) if fits_rubric(mark, versions[-1]) else None


@pytest.mark.parametrize(
    ("edits", "score"),
    [
        ([(8, FIRST)], 8),
        ([(8, FIRST), (8, FIRST | {NEW: 1})], 8),
        ([(8, FIRST), (8, FIRST | {NEW: -1})], 8),
        ([(8, FIRST | {NEW: 1})], 8),
        ([(8, FIRST), (8, {SLOPE: 2, FIXED: 1})], 6),
        ([(8, FIRST), (8, {SLOPE: 2, FIXED: 1}), (8, FIRST)], 8),
        ([(8, FIRST), (8, FIRST | {NEW: 1}), (4, FIRST)], 4),
        ([(8, FIRST), (0, FIRST), (2, FIRST)], 2),
        # The items add up to the new points, so they mean what they say.
        ([(5, FIRST | {NEW: 1})], 4),
        ([(3, {SLOPE: 2, FIXED: 1})], 3),
        ([(8, FIRST), (8, {SLOPE: 4, FIXED: 3, CAUSE: 1})], 8),
        # They add up to the old points, or to neither.
        ([(8, FIRST), (8, {SLOPE: 1, FIXED: 2, CAUSE: 1})], 8),
        ([(8, FIRST), (8, FIRST | {SLOPE: 3})], None),
        ([(8, FIRST), (8, FIRST | {SLOPE: 3}), (8, FIRST)], 8),
        ([(8, FIRST), (8, FIRST | {SLOPE: 4})], 8),
        # The last item makes way for another.
        ([(4, {SLOPE: 2, FIXED: 1, NEW: 1})], None),
        ([(4, {SLOPE: 2, FIXED: 1, NEW: 1}), (4, FIRST)], 4),
        ([(4, {SLOPE: 2, FIXED: 1, "Claims no cause.": 0.5})], 3.5),
    ],
)
def test_a_mark_with_every_item(edits, score):
    assert score_after(edits) == score


def test_an_answer_without_the_item_that_changed_is_in_no_doubt():
    assert score_after([(4, {SLOPE: 2, FIXED: 1, NEW: 1})], ticked=[1]) == 2
    assert score_after([(8, FIRST), (8, FIRST | {SLOPE: 3})], ticked=[2, 3]) == 4
