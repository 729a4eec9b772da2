"""`standing` on tables of facts. The set is out of 10, is due on the 1st, and loses 10% a day."""

from itertools import permutations

import pytest

from autograder.records.directory import Directory
from autograder.records.facts import (
    Accommodated,
    Chose,
    DueDate,
    Edition,
    Enrolled,
    Entry,
    Excused,
    Extended,
    ExtendedInLms,
    Identified,
    Joined,
    Judged,
    LatePolicy,
    Linked,
    Marked,
    Received,
    ReceivedAgain,
    Retimed,
    Retracted,
    Withdrawn,
)
from autograder.records.reasons import Cause
from autograder.records.standing import standing
from autograder.records.values import (
    EditionQuestion,
    Origin,
    SavedAnswer,
    SavedOutcome,
    SavedResult,
    SavedVerdict,
    Seen,
    System,
)

EDITION = Edition("", "edition", "", "q.ipynb", "", "", "", [EditionQuestion("q", 10, by_hand=False)])
CLASS = [("", EDITION), ("", DueDate("2027-02-01 12:00 UTC")), ("", LatePolicy(10))]
PAIR = [("a", Joined("team")), ("b", Joined("team", gives_way=True))]
GROUP = [(student, Joined("group", "Owls")) for student in "ab"]
EMAIL, MOODLE = Origin(), Origin(System.MOODLE)
LATE = Origin(System.CANVAS, is_marked_late=True, attempt=1)


def day(number):
    return Origin(System.BLACKBOARD, time=f"2027-02-{number:02}T11:00:00")


def receipt(student, score, origin, download=""):
    return Received(student, f"file {score}", "", origin, download=download)


def upload(student, score, origin, download=""):
    """Files with one score are the same file."""
    answer = SavedAnswer("q", 10, False, SavedVerdict(SavedOutcome.MISTAKE, credit=score / 10))
    judged = Judged(f"file {score}", "edition", "", SavedResult(answers=[answer]), seen={"q": seen(score)})
    return [(student, receipt(student, score, origin, download)), (student, judged)]


def seen(score):
    return Seen(f"run {score}", f"outcome {score}", f"content {score}")


def key(score, origin):
    return receipt("", score, origin).key


def days(student, count):
    return [(student, Extended(f"2027-02-{1 + count:02} 12:00+00:00", count))]


def results(*events):
    """For a and b: the score, or why there is none."""
    facts = [*CLASS, *(fact for event in events for fact in event)]
    entries = [Entry(number, student, fact) for number, (student, fact) in enumerate(facts, 1)]
    standings = [standing(student, entries, "q1", Directory(fact for _, fact in facts)) for student in "ab"]
    return [
        round(found.score, 6) if found.score is not None else next((hold.cause for hold in found.holds), found.status)
        for found in standings
    ]


@pytest.mark.parametrize(("own", "partners", "score"), [(0, 2, 7), (2, 0, 7), (3, 1, 8), (1, 3, 8), (0, 0, 5)])
def test_a_team_has_its_most_generous_extension_in_any_order(own, partners, score):
    events = [upload("a", 8, day(4)), PAIR, days("a", own) if own else [], days("b", partners) if partners else []]
    assert {tuple(results(*order)) for order in permutations(events)} == {(score, score)}


CASES = {
    "a partner's emailed correction is as late": ([upload("a", 6, day(3)), PAIR, upload("b", 9, EMAIL)], [7, 7]),
    "one of two copies is on time": ([upload("a", 8, day(3)), upload("b", 8, day(1)), PAIR], [8, 8]),
    "and the late one comes after pairing": ([upload("a", 8, day(1)), PAIR, upload("b", 8, day(3))], [8, 8]),
    "the first partner's notebook counts": ([upload("a", 6, day(1)), upload("b", 9, day(2)), PAIR], [6, 6]),
    "unless the other's is chosen": (
        [upload("a", 6, day(1)), upload("b", 9, day(2)), PAIR, [("b", Chose(key(9, day(2))))]],
        [8, 8],
    ),
    "or the first is retracted": (
        [upload("a", 6, day(1)), upload("b", 9, day(1)), PAIR, [("a", Retracted(key(6, day(1)), True))]],
        [9, 9],
    ),
    "a mark on the notebook that gave way is no doubt": (
        [upload("a", 6, day(1)), upload("b", 9, day(1)), [("b", Marked("q", seen(9), 1, 10))], PAIR],
        [6, 6],
    ),
    "partners who then upload different work": (
        [upload("a", 6, day(1)), PAIR, upload("b", 9, day(2))],
        [Cause.PARTNERS_DIFFER] * 2,
    ),
    "or whose different files come together": (
        [PAIR, upload("a", 6, EMAIL, "one"), upload("b", 9, EMAIL, "one")],
        [Cause.PARTNERS_DIFFER] * 2,
    ),
    "a group's later upload counts, whoever made it": ([upload("a", 6, day(1)), upload("b", 9, day(2)), GROUP], [8, 8]),
    "an undone pair": ([upload("a", 6, day(1)), upload("b", 9, day(1)), PAIR, [("b", Joined(""))]], [6, 9]),
    "an excuse is one's own": ([upload("a", 6, day(1)), PAIR, [("a", Excused(True))]], ["excused", 6]),
    "and so is a withdrawal": ([upload("a", 6, day(1)), GROUP, [("a", Withdrawn(True))]], ["out", 6]),
    "the same file again, late": ([upload("a", 8, day(1)), upload("a", 8, day(5))], [8, "out"]),
    "and when both are late": ([upload("a", 8, day(2)), upload("a", 8, day(5))], [7, "out"]),
    "another file, late": ([upload("a", 8, day(1)), upload("a", 9, day(5))], [5, "out"]),
    "Canvas's marker": ([upload("a", 8, LATE)], [7, "out"]),
    "with an extension": ([upload("a", 8, LATE), days("a", 1)], [Cause.LATE_WITH_EXTENSION, "out"]),
    "with an accommodation": ([upload("a", 8, LATE), [("a", Accommodated(1))]], [Cause.LATE_WITH_EXTENSION, "out"]),
    "with a waiver": ([upload("a", 8, LATE), [("a", Extended(is_waiver=True))]], [8, "out"]),
    "with an extension and a time": (
        [upload("a", 8, LATE), days("a", 1), [("a", Retimed(key(8, LATE), "2027-02-04T11:00:00+00:00"))]],
        [6, "out"],
    ),
    "with an extension and no penalty": ([upload("a", 8, LATE), days("a", 1), [("", LatePolicy())]], [8, "out"]),
    "an accommodation and an extension do not add up": (
        [upload("a", 8, day(6)), days("a", 2), [("a", Accommodated(3))]],
        [6, "out"],
    ),
    "a time and no due date": ([upload("a", 8, day(3)), [("", DueDate(""))]], [Cause.NO_DUE_DATE, "out"]),
    "Moodle with no worksheet": ([upload("a", 8, MOODLE)], [Cause.WORKSHEET_NEEDED, "out"]),
    "with only a status": (
        [upload("a", 8, MOODLE), [("a", Retimed(key(8, MOODLE), "", minutes_late=3000))]],
        [5, "out"],
    ),
    "with a time, and its own extension": (
        [
            upload("a", 8, MOODLE),
            [("a", Retimed(key(8, MOODLE), "2027-02-04T11:00:00")), ("a", ExtendedInLms("2027-02-03T12:00:00"))],
        ],
        [7, "out"],
    ),
    "v1, v2 and v1 again": (
        [[("", LatePolicy())], upload("a", 8, MOODLE), upload("a", 6, MOODLE), [("a", ReceivedAgain(key(8, MOODLE)))]],
        [Cause.RECEIVED_AGAIN, "out"],
    ),
    "a retracted attempt, and its mark": (
        [upload("a", 6, day(1)), upload("a", 9, EMAIL), [("a", Marked("q", seen(9), 1, 10))]]
        + [[("a", Retracted(key(9, EMAIL), True))]],
        [6, "out"],
    ),
    "an only attempt that is retracted": (
        [[("a", Enrolled("a"))], upload("a", 6, EMAIL), [("a", Retracted(key(6, EMAIL), True))]],
        ["missing", "out"],
    ),
    "two ids in one row": ([upload("a", 6, day(2)), upload("b", 9, EMAIL), [("", Identified(["a", "b"]))]], [8, 8]),
    "that the instructor parts": (
        [upload("a", 6, day(2)), upload("b", 9, EMAIL), [("", Linked("a", "b", False)), ("", Identified(["a", "b"]))]],
        [5, 9],
    ),
    "an id of one set is not the course's": (
        [upload("a", 6, EMAIL), [("", Identified(["q1:a"])), ("", Identified(["a", "b"]))]],
        [6, "out"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_table(case):
    events, expected = CASES[case]
    assert results(*events) == expected
