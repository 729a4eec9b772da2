"""`standing` on tables of facts. The set has one question of 10 points, is due on the 1st, and loses 10% a day.

An event is a list of facts, each with the student whom it is about, or "" for the class.
"""

from dataclasses import replace
from itertools import chain, permutations

import pytest

from autograder.records.directory import Directory
from autograder.records.facts import (
    Accommodated,
    Chose,
    Controlled,
    Disputed,
    DueDate,
    Edition,
    Enrolled,
    Entry,
    Excused,
    Extended,
    ExtendedInLms,
    ExtraCredit,
    Identified,
    Joined,
    Judged,
    LatePolicy,
    Linked,
    Marked,
    Promised,
    Received,
    ReceivedAgain,
    Retimed,
    Retracted,
    Unmarked,
    Withdrawn,
)
from autograder.records.reasons import Cause, Reason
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

EDITION = Edition(
    source_digest="",
    grading_digest="edition",
    inputs_digest="",
    notebook="q.ipynb",
    source="",
    master="",
    handout="",
    questions=[EditionQuestion("q", 10, by_hand=False)],
)
CLASS = [("", EDITION), ("", DueDate("2027-02-01 12:00 UTC")), ("", LatePolicy(per_day=10))]
PAIR = [("a", Joined("team")), ("b", Joined("team", gives_way=True))]
GROUP = [(student, Joined("group", "Owls")) for student in "ab"]
EMAIL = Origin()
MOODLE = Origin(System.MOODLE)
LATE = Origin(System.CANVAS, is_marked_late=True, attempt=1)


def day(number):
    return Origin(System.BLACKBOARD, time=f"2027-02-{number:02}T11:00:00")


def upload(student, score, origin, *, is_blank=False, doubt=None, **receipt_fields):
    """A file comes in, and the checker gives it this score. Files with the same score are the same file."""
    verdict = SavedVerdict(SavedOutcome.MISTAKE, credit=score / 10)
    answer = SavedAnswer("q", 10, by_hand=False, verdict=verdict, is_blank=is_blank, doubt=doubt)
    judged = Judged(f"file {score}", "edition", "", SavedResult(answers=[answer]), seen={"q": seen(score)})
    return [(student, Received(student, f"file {score}", "", origin, **receipt_fields)), (student, judged)]


def unreadable(student, origin, **receipt_fields):
    return [(student, Received(student, "damaged", "", origin, problem="It cannot be read.", **receipt_fields))]


def seen(score):
    return Seen(f"run {score}", f"outcome {score}", f"content {score}")


def key(score, origin):
    return Received("", f"file {score}", "", origin).key


def mark(score, *, on, **fields):
    """A mark on the answer in the file whose automatic score is `on`."""
    return Marked("q", seen(on), score, out_of=10, **fields)


def days(student, count):
    """An extension of so many days."""
    return [(student, Extended(f"2027-02-{1 + count:02} 12:00+00:00", count))]


def about_a(*facts):
    return [("a", fact) for fact in facts]


def about_class(*facts):
    return [("", fact) for fact in facts]


def outcome_of(student, events):
    """The student's score. If there is none, the cause of the first hold, or else the status."""
    facts = [*CLASS, *chain.from_iterable(events)]
    entries = [Entry(number, about, fact) for number, (about, fact) in enumerate(facts, 1)]
    found = standing(student, entries, "q1", Directory(entry.fact for entry in entries))
    if found.score is not None:
        return round(found.score, 6)
    return found.holds[0].cause if found.holds else found.status


@pytest.mark.parametrize(("own", "partners", "score"), [(0, 2, 7), (2, 0, 7), (3, 1, 8), (1, 3, 8), (0, 0, 5)])
def test_a_team_has_its_most_generous_extension_in_any_order(own, partners, score):
    events = [upload("a", 8, day(4)), PAIR, days("a", own) if own else [], days("b", partners) if partners else []]
    for order in permutations(events):
        assert outcome_of("a", order) == outcome_of("b", order) == score


ON_TIME = upload("a", 6, day(1))
DOUBTFUL = upload("a", 6, day(1), doubt=Reason(Cause.MISNAMED))

#: The events, and the outcome for student a.
ONE_STUDENT = {
    # Which attempt counts.
    "a student with no facts is not in the class": ([], "out"),
    "an extension puts a student in the class": ([days("a", 1)], "missing"),
    "the latest attempt counts, even if it is late": ([upload("a", 8, day(1)), upload("a", 9, day(5))], 5),
    "an earlier attempt that is graded later does not count": ([upload("a", 9, day(2)), ON_TIME], 8),
    "the only file cannot be read": ([unreadable("a", day(1))], "unreadable"),
    "a later file cannot be read": ([ON_TIME, unreadable("a", day(2))], Cause.LATER_UNREADABLE),
    "a later file is not a notebook": ([ON_TIME, unreadable("a", day(2), is_notebook=False)], 6),
    "an attempt comes in after a choice": (
        [ON_TIME, about_a(Chose(key(6, day(1)))), upload("a", 9, day(2))],
        Cause.AFTER_CHOICE,
    ),
    "an emailed file may correct an upload that is graded later": (
        [upload("a", 9, EMAIL), ON_TIME],
        Cause.ORDER_UNKNOWN,
    ),
    "an emailed file with a lower score raises no doubt": ([upload("a", 5, EMAIL), ON_TIME], 6),
    "a lost file may have had an answer that is now blank": (
        [unreadable("a", day(1), cells_digest="cells"), upload("a", 0, day(2), is_blank=True)],
        Cause.ATTEMPT_LOST,
    ),
    "a replaced attempt comes in again": (
        [
            about_class(LatePolicy()),
            upload("a", 8, MOODLE),
            upload("a", 6, MOODLE),
            about_a(ReceivedAgain(key(8, MOODLE))),
        ],
        Cause.RECEIVED_AGAIN,
    ),
    "a retracted attempt and its mark do not count": (
        [ON_TIME, upload("a", 9, EMAIL), about_a(mark(1, on=9), Retracted(key(9, EMAIL), True))],
        6,
    ),
    "the only attempt is retracted": (
        [about_a(Enrolled("a")), upload("a", 6, EMAIL), about_a(Retracted(key(6, EMAIL), True))],
        "missing",
    ),
    "the work has not been checked": ([about_a(Received("a", "file", "", day(1)))], Cause.NOT_JUDGED),
    "the problem set has changed": ([ON_TIME, about_class(replace(EDITION, grading_digest="new"))], Cause.STALE),
    # What the question earns.
    "a mark replaces the automatic score": ([ON_TIME, about_a(mark(9, on=6))], 9),
    "a mark is rescaled to the question's points": ([ON_TIME, about_a(Marked("q", seen(6), 4, out_of=5))], 8),
    "a mark is taken back": ([ON_TIME, about_a(mark(9, on=6), Unmarked("q", seen(6)))], 6),
    "extra credit is added": ([ON_TIME, about_a(ExtraCredit("q", seen(6), 2))], 8),
    "a marked answer has changed": ([ON_TIME, about_a(mark(9, on=6)), upload("a", 7, EMAIL)], "needs_marking"),
    "a marked answer comes back": (
        [ON_TIME, about_a(mark(9, on=6)), upload("a", 7, day(2)), upload("a", 6, day(3))],
        9,
    ),
    "two markers disagree": ([ON_TIME, about_a(mark(9, on=6), Disputed(mark(7, on=6)))], "needs_marking"),
    "a new mark settles a dispute": ([ON_TIME, about_a(mark(9, on=6), Disputed(mark(7, on=6)), mark(8, on=6))], 8),
    "the checker has a doubt": ([DOUBTFUL], "needs_marking"),
    "a marker accepts the doubtful score": ([DOUBTFUL, about_a(mark(None, on=6, settles=Cause.MISNAMED))], 6),
    "a marker had accepted another doubt": (
        [DOUBTFUL, about_a(mark(None, on=6, settles=Cause.ELSEWHERE))],
        "needs_marking",
    ),
    "the blank handout passes": (
        [ON_TIME, about_class(Controlled("edition", "", True, {"q": Reason(Cause.BLANK_PASSES)}))],
        "needs_marking",
    ),
    "a later attempt leaves the answer blank": ([ON_TIME, upload("a", 0, day(2), is_blank=True)], "needs_marking"),
    "choosing an attempt accepts its blank answer": (
        [ON_TIME, upload("a", 0, day(2), is_blank=True), about_a(Chose(key(0, day(2))))],
        0,
    ),
    # How late it is.
    "a penalty never takes a score below 0": ([upload("a", 2, day(5))], 0),
    "the same file again, late, is still on time": ([upload("a", 8, day(1)), upload("a", 8, day(5))], 8),
    "of two late copies, the earlier gives the penalty": ([upload("a", 8, day(2)), upload("a", 8, day(5))], 7),
    "an accommodation and an extension do not add up": (
        [upload("a", 8, day(6)), days("a", 2), about_a(Accommodated(3))],
        6,
    ),
    "an unclaimed extension may be this student's": (
        [upload("a", 8, day(2)), about_class(Promised("A.", Extended(days=1)))],
        Cause.UNCLAIMED_EXTENSION,
    ),
    "a time and no due date": ([upload("a", 8, day(3)), about_class(DueDate(""))], Cause.NO_DUE_DATE),
    "a time that cannot be read": ([upload("a", 8, Origin(System.NBGRADER, unread_time="?"))], Cause.TIME_UNKNOWN),
    "a local time and a due date with no known zone": (
        [ON_TIME, about_class(DueDate("2027-02-01 12:00 UTC", is_zone_known=False))],
        Cause.ZONE_UNKNOWN,
    ),
    "a chosen file whose time format 1 did not keep": (
        [
            upload("a", 8, EMAIL, is_superseded=True),
            upload("a", 6, day(2)),
            about_a(Chose(key(8, EMAIL), [key(6, day(2))])),
        ],
        Cause.TIME_NOT_KEPT,
    ),
    "Canvas's marker is one day": ([upload("a", 8, LATE)], 7),
    "Canvas's marker has changed": (
        [upload("a", 8, replace(LATE, is_marked_late=False)), upload("a", 8, LATE)],
        Cause.MARKER_CHANGED,
    ),
    "Canvas's marker with an extension": ([upload("a", 8, LATE), days("a", 1)], Cause.LATE_WITH_EXTENSION),
    "Canvas's marker with an accommodation": (
        [upload("a", 8, LATE), about_a(Accommodated(1))],
        Cause.LATE_WITH_EXTENSION,
    ),
    "Canvas's marker with a waiver": ([upload("a", 8, LATE), about_a(Extended(is_waiver=True))], 8),
    "Canvas's marker with an extension and a time": (
        [upload("a", 8, LATE), days("a", 1), about_a(Retimed(key(8, LATE), "2027-02-04T11:00:00+00:00"))],
        6,
    ),
    "Canvas's marker with an extension and no penalty": (
        [upload("a", 8, LATE), days("a", 1), about_class(LatePolicy())],
        8,
    ),
    "Moodle with no worksheet": ([upload("a", 8, MOODLE)], Cause.WORKSHEET_NEEDED),
    "Moodle with only the minutes late": (
        [upload("a", 8, MOODLE), about_a(Retimed(key(8, MOODLE), "", minutes_late=3000))],
        5,
    ),
    "Moodle with a time and its own extension": (
        [
            upload("a", 8, MOODLE),
            about_a(Retimed(key(8, MOODLE), "2027-02-04T11:00:00"), ExtendedInLms("2027-02-03T12:00:00")),
        ],
        7,
    ),
}

#: The events, and the outcomes for students a and b.
TWO_STUDENTS = {
    "a partner's emailed correction is as late as the upload": (
        [upload("a", 6, day(3)), PAIR, upload("b", 9, EMAIL)],
        [7, 7],
    ),
    "one of two copies is on time": ([upload("a", 8, day(3)), upload("b", 8, day(1)), PAIR], [8, 8]),
    "a late copy comes after pairing": ([upload("a", 8, day(1)), PAIR, upload("b", 8, day(3))], [8, 8]),
    "the first partner's notebook counts": ([ON_TIME, upload("b", 9, day(2)), PAIR], [6, 6]),
    "the second partner's notebook is chosen": (
        [ON_TIME, upload("b", 9, day(2)), PAIR, [("b", Chose(key(9, day(2))))]],
        [8, 8],
    ),
    "the first partner's notebook is retracted": (
        [ON_TIME, upload("b", 9, day(1)), PAIR, about_a(Retracted(key(6, day(1)), True))],
        [9, 9],
    ),
    "a mark on the notebook that was set aside raises no doubt": (
        [ON_TIME, upload("b", 9, day(1)), [("b", mark(1, on=9))], PAIR],
        [6, 6],
    ),
    "partners upload different work": ([ON_TIME, PAIR, upload("b", 9, day(2))], [Cause.PARTNERS_DIFFER] * 2),
    "partners' different files come together": (
        [PAIR, upload("a", 6, EMAIL, download="one"), upload("b", 9, EMAIL, download="one")],
        [Cause.PARTNERS_DIFFER] * 2,
    ),
    "a group's later upload counts, whoever made it": ([ON_TIME, upload("b", 9, day(2)), GROUP], [8, 8]),
    "a pair is undone": ([ON_TIME, upload("b", 9, day(1)), PAIR, [("b", Joined(""))]], [6, 9]),
    "an excuse is not shared": ([ON_TIME, PAIR, about_a(Excused(True))], ["excused", 6]),
    "a withdrawal is not shared": ([ON_TIME, GROUP, about_a(Withdrawn(True))], ["out", 6]),
    "two ids in one row are one person": (
        [upload("a", 6, day(2)), upload("b", 9, EMAIL), about_class(Identified(["a", "b"]))],
        [8, 8],
    ),
    "the instructor keeps two ids apart": (
        [upload("a", 6, day(2)), upload("b", 9, EMAIL), about_class(Linked("a", "b", False), Identified(["a", "b"]))],
        [5, 9],
    ),
    "an id of one set is not the course's": (
        [upload("a", 6, EMAIL), about_class(Identified(["q1:a"]), Identified(["a", "b"]))],
        [6, "out"],
    ),
}


@pytest.mark.parametrize("case", ONE_STUDENT)
def test_one_student(case):
    events, expected = ONE_STUDENT[case]
    assert outcome_of("a", events) == expected
    assert outcome_of("b", events) == "out"


@pytest.mark.parametrize("case", TWO_STUDENTS)
def test_two_students(case):
    events, expected = TWO_STUDENTS[case]
    assert [outcome_of("a", events), outcome_of("b", events)] == expected
