"""A record that is missing, old or in conflict is noticed, and `mlr recover` goes on from it."""

import json
import shutil

import pytest

from autograder.common.errors import CourseError
from autograder.storage.course import Course
from tests.helpers import command, copy_course, feedback, mark, snapshot, views
from tests.small_course import SmallCourse, blackboard, work

COMMANDS = [["grade", "q1"], ["totals"], ["mark"], ["release", "q1"], ["extend", "q1", "a"], ["share", "q1", "ann"]]


@pytest.fixture
def term(small):
    """Its `backup` is the record as it was before anything was marked or decided."""
    small.write("q1", essay_points=4)
    small.penalise("q1")
    files = {blackboard(student, 3): work(6, f"Essay of {student}.") for student in "abc"}
    small("grade", "q1", files, "--roster", "id,name\na,A\nb,B\nc,C\nd,D\n")
    small.backup = small.course.record.read_bytes()
    for student in "ab":
        small.mark(student, [1, 2], comment=f"For {student}.")
    small("extend", "q1", "a", "--days", "2")
    small("pair", "q1", "b", "d")
    small("excuse", "q1", "c")
    small("grade", "q2", {"a_LATE_7_11_q2.ipynb": work(5)})
    assert small.scores() == {"a": 9, "b": 7, "c": None, "d": 7}
    return small


def assert_commands_refuse(term, words):
    before = snapshot(term.course.root)
    for arguments in COMMANDS:
        with pytest.raises(CourseError, match=f"{words}.*Nothing was changed.*mlr recover"):
            term(*arguments)
    assert snapshot(term.course.root) == before


def lose_the_hidden_folder(term, _):
    shutil.rmtree(term.course.records)


def restore_an_older_record(term, _):
    term.course.record.write_bytes(term.backup)


def empty_the_record(term, _):
    term.course.record.write_bytes(b"")


def put_in_another_record(term, folder):
    command("init", folder / "other", "--from", term.course.root)
    shutil.copy(Course(folder / "other").record, term.course.record)


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lose_the_hidden_folder, "is missing"),
        (empty_the_record, "is missing or empty"),
        (restore_an_older_record, "is older"),
        (put_in_another_record, "is not the record"),
    ],
)
def test_every_mark_and_decision_comes_back(term, tmp_path, mishap, words):
    before = views(term.course.root)
    mark(term.course, "c", "q1", essay=1)  # which no command has yet taken up
    mishap(term, tmp_path)
    assert_commands_refuse(term, words)
    assert "Final grades that changed" not in term("recover")
    assert "nothing to recover" in term("recover")
    changed = {path.as_posix() for path, data in views(term.course.root).items() if before.get(path) != data}
    assert changed == {"results/q1/grades.csv", "feedback/c/q1/q1.html"}
    assert term.rows()["c"]["essay"] == "1"
    term.write("q1", 4, "- 1 point: names the slope\n- 1 point: holds the others fixed\n- 2 points: claims no cause\n")
    assert term.scores() == {"a": 8, "b": 6, "c": None, "d": 6}


def test_a_damaged_record(term):
    term.course.record.write_bytes(b"not a database" * 1000)
    with pytest.raises(CourseError, match="mlr recover"):
        term("totals")
    term("recover")
    assert term.scores() == {"a": 9, "b": 7, "c": None, "d": 7}


def test_an_old_gradebook_with_the_old_record_loses_what_is_listed(term):
    backup = {path: path.read_bytes() for path in (term.course.record, term.course.gradebook)}
    term("extend", "q1", "b", "--days", "2")
    for path, data in backup.items():
        path.write_bytes(data)
    assert_commands_refuse(term, "is older")
    printed = term("recover")
    assert "All that was done between" in printed and "B (b): from 9 of 10 to 7 of 10" in printed


def test_a_lost_earlier_attempt_is_listed_and_holds_a_grade_that_it_could_change(term):
    first = term.as_file({blackboard("e", 1): work(6, "Essay of e.")})
    term("grade", "q1", first)
    term("grade", "q1", {blackboard("e", 2): work(6, "YOUR ANSWER HERE")})
    shutil.rmtree(term.course.records)
    assert f"the file {blackboard('e', 1)}" in term("recover")
    assert term.scores()["e"] is None and "was lost with the record" in term.rows()["e"]["notes"]
    term("grade", "q1", first)
    assert "Attempt 1 answered this" in term.rows()["e"]["notes"]


@pytest.mark.parametrize("name", ["record (conflicted copy).db", "record.sync-conflict-20270201-ABC.db"])
@pytest.mark.parametrize("is_theirs_in_place", [False, True])
def test_two_copies_that_were_both_changed_are_merged(term, tmp_path, name, is_theirs_in_place):
    laptop = SmallCourse(copy_course(term.course, tmp_path / "laptop"), tmp_path)
    laptop.mark("a", [1])
    laptop("extend", "q1", "b", "--days", "1")
    laptop("grade", "q1", {blackboard("e", 1): work(5, "Essay of e.")})
    laptop.mark("e", [1, 2, 3], comment="From the laptop.")
    term.mark("a", [1, 2, 3])
    term("extend", "q1", "b", "--days", "2")
    term("excuse", "q1", "c", "--undo")
    if is_theirs_in_place:
        term.course.record.rename(term.course.records / name)
    shutil.copy(laptop.course.record, term.course.record if is_theirs_in_place else term.course.records / name)

    assert_commands_refuse(term, name[:8].replace("(", r"\("))
    printed = term("recover")
    assert "q1, a: the marks on essay differ" in printed and "q1, b: the extension differs" in printed
    assert term.scores() == {"a": None, "b": 9, "c": None, "d": 9, "e": 9}
    assert term.rows()["c"]["status"] == "needs_marking" and "From the laptop." in feedback(term.course, "e", "q1")
    assert sorted(candidate["entry"].ticked for candidate in term.sheet("a")[1]["candidates"]) == [(1,), (1, 2, 3)]


def test_the_later_link_and_the_later_retraction_are_kept(term, tmp_path):
    laptop = SmallCourse(copy_course(term.course, tmp_path / "laptop"), tmp_path)
    laptop("link", "a", "c")
    laptop("retract", "q1", "b")
    term("link", "c", "a", "--undo")
    term("retract", "q1", "b")
    term("retract", "q1", "b", "--undo")
    shutil.copy(laptop.course.record, term.course.records / "record (conflicted copy).db")

    printed = term("recover")
    assert term.scores() == {"a": 9, "b": 7, "c": None, "d": 7}
    assert "a and c: the link differs" in printed
    assert "q1, b: the retraction differs" in printed


def test_marks_in_a_conflicted_copy_of_the_gradebook(term, tmp_path):
    laptop = copy_course(term.course, tmp_path / "laptop")
    mark(laptop, "a", "q1", essay=4)
    shutil.copy(laptop.gradebook, term.course.root / "gradebook (conflicted copy).db")
    assert_commands_refuse(term, "conflicted copy")
    assert "A (a): from 9 of 10 to 10 of 10" in term("recover")


def test_another_courses_gradebook_is_refused(term, tmp_path):
    command("init", tmp_path / "other", "--from", term.course.root)
    shutil.copy(Course(tmp_path / "other").gradebook, term.course.gradebook)
    with pytest.raises(CourseError, match="gradebook.db is from another course"):
        term("recover")


def test_line_ends_that_git_rewrote_make_no_new_attempts(small):
    small.penalise("q1")
    first, second, emailed = (json.dumps(work(score), indent=1).encode() for score in (7, 9, 5))
    small("grade", "q1", {blackboard("a", 1): first, blackboard("a", 2): second})
    small("grade", "q1", {"b.ipynb": emailed})
    small("choose", "q1", "a", "1")
    history = small("history", "q1", "a")
    assert small.scores() == {"a": 7, "b": 5}
    for path in small.course.root.glob("submitted/*/q1/*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "0 checked now" in small("grade", "q1")
    assert small("history", "q1", "a") == history
    assert small.scores() == {"a": 7, "b": 5}
