"""A course that release 0.2.0 made, graded and marked opens whole. data/make_format_2.py says what is in it."""

import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from autograder.common.errors import CourseError
from autograder.migrations import format_2
from autograder.storage.course import Course
from autograder.tasks.record import course_limits
from tests.helpers import feedback, grades, snapshot
from tests.small_course import SmallCourse

SETS = ("hw", "rubric", "ps2", "m1", "m2")


@pytest.fixture
def old(tmp_path, shared_launcher):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "format-2.zip") as archive:
        archive.extractall(tmp_path / "old")
    return SmallCourse(Course(tmp_path / "old"), tmp_path)


def everything(course):
    return {(name, student): row for name in SETS for student, row in grades(course, name).items()}


def test_it_opens_with_the_same_grades_but_for_the_faults_that_are_listed(old):
    before = everything(old.course)
    changes = re.findall(r"(?m)^  (\w+, .*?): from (.*?) to (.*?)\. (.*)", old("history", "hw", "plain"))
    assert [(who, was, now, why[:21]) for who, was, now, why in changes] == [
        ("hw, Sample mate (mate)", "6 of 10", "8 of 10", "Partners now share th"),
        ("hw, Sample twice (twice)", "6 of 10", "8 of 10", "The same notebook had"),
        ("rubric, plain", "10 of 14", "14 of 14", "The score now follows"),
    ]
    after = everything(old.course)
    assert after.keys() == before.keys()
    assert {place for place in after if after[place] != before[place]} == {
        ("hw", "mate"),
        ("hw", "twice"),
        ("rubric", "plain"),
    }
    for name in SETS:
        assert "Final grades" not in old("grade", name)
    assert everything(old.course) == after
    assert "Generated comment for holder." in feedback(old.course, "partner", "hw")
    assert "Generated comment by ann." in feedback(old.course, "settled", "hw")
    assert "Generated comment." in feedback(old.course, "101", "ps2")
    assert course_limits(old.course).step_seconds == 40


def test_its_decisions_can_be_undone_and_its_rubrics_edited(old):
    old("pair", "hw", "second", "--undo")
    old("choose", "hw", "chosen", "--undo")
    old("withdraw", "gone", "--all-sets", "--undo")
    old("excuse", "hw", "excused", "--undo")
    assert "matches nobody" in old("grade", "hw")
    old.write("hw", 4, "- 1 point: names the slope\n- 1 point: holds the others fixed\n- 2 points: claims no cause\n")
    scores = old.scores("hw")
    assert [scores[student] for student in ("second", "chosen", "gone", "excused", "plain")] == [7, 2, 7, 7, 7.5]


def test_its_disputes_and_its_packets_carry_on(old):
    old("grade", "hw")
    _, sheet = old.sheet("open", "hw")
    comments = [candidate["entry"].comment for candidate in sheet["candidates"]]
    assert comments == ["Generated comment by ann.", "Generated comment by bob."]
    page = (old.course.results("hw") / "packets" / "hw-bob.html").read_text(encoding="utf-8")
    packet = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    assert "1 already settled" in old.merge(packet, [1, 3], "Other words.", at="2")
    assert old.scores("hw")["settled"] == 9


def test_moodles_students_are_known_from_the_worksheets_that_were_exported(old):
    totals = old.totals()
    assert [[totals[f"{who}@example.org"][name] for name in ("m1", "m2")] for who in ("one", "two")] == [
        ["3", "3"],
        ["6", "6"],
    ]


def test_an_interruption_leaves_it_in_format_2(old, monkeypatch):
    before = old.course.record.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(format_2, "explain_changes", lambda *_: 1 / 0)
        old("totals")
    assert old.course.record.read_bytes() == before
    assert "from 6 of 10 to 8 of 10" in old("totals")


@pytest.mark.parametrize("mishap", ["missing", "older"])
def test_the_wrong_record_is_noticed_though_it_left_no_stamp(old, mishap):
    if mishap == "missing":
        shutil.rmtree(old.course.records)
    else:
        with closing(sqlite3.connect(old.course.record, isolation_level=None)) as db:
            db.execute("DROP TRIGGER no_removal")
            db.execute("DELETE FROM fact WHERE id > (SELECT min(id) + 4 FROM fact WHERE kind = 'Marked')")
            db.execute("CREATE TRIGGER no_removal BEFORE DELETE ON fact BEGIN SELECT 1; END")
    before = snapshot(old.course.root)
    with pytest.raises(CourseError, match=f"is {mishap}.*mlr recover"):
        old("grade", "hw")
    assert snapshot(old.course.root) == before
    printed = old("recover")
    assert "pairs, excuses" in printed and "partner: from 8 of 10 to no final grade" in printed.replace(")", "")
    scores = old.scores("hw")
    assert [scores[student] for student in ("plain", "holder", "extended", "settled")] == [8.5, 8, 8, 9]
    assert "Generated comment for holder." in feedback(old.course, "holder", "hw")
    assert old.scores("ps2") == {"101": 24}
