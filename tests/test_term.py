"""What happens to attempts, marks and deadlines in a term, and the grade that each must end in."""

import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.tasks.demo import completed
from tests.helpers import (
    cell,
    command,
    download,
    edit_source,
    feedback,
    gradebook,
    grades,
    hand_in,
    insert,
    labelled,
    mark,
    new_cell,
    set_points,
    snapshot,
    undrawn_ps1,
)

pytestmark = pytest.mark.usefixtures("shared_launcher")
LENIENT = "assert sse(np.eye(2), np.zeros(2), np.zeros(2)) == 0"
SLIP = {"sse-answer": "return y[0]"}  # loses 2 of the 24 points
DUE = "2027-02-01 12:00 America/New_York"


class OpenProblemSet:
    def __init__(self, course, folder):
        self.course, self.folder, self.count = course, folder, 0

    def __call__(self, verb, *arguments, name="ps1"):
        return command(verb, name, *arguments, "--course", self.course.root)

    def work(self, answers=None, **more):
        return undrawn_ps1(self.course, (answers or {}) | more)

    def grade(self, files, *options):
        """Returns the download, to grade again."""
        self.count += 1
        path = download(self.folder / f"{self.count}.zip", files)
        self.printed = self("grade", path, *options)
        return path

    def collect(self, student, notebook, when):
        (hand_in(self.course.submitted("ps1", student).parent, ps1=notebook) / "timestamp.txt").write_text(when)

    def finish(self, *students):
        for student in students:
            mark(self.course, student, advice_to_owner=4, price_plot=2)
        return self("grade")

    def penalise(self):
        self("release", "--due", DUE)
        self("late", "--per-day", "10")

    def row(self, student):
        return grades(self.course)[student]

    def score(self, student):
        return self.row(student)["score"]


@pytest.fixture
def term(course, tmp_path):
    return OpenProblemSet(course, tmp_path)


def blackboard(student, day):
    return f"PS1_{student}_attempt_2027-02-{day:02}-11-00-00_ps1.ipynb"


# Attempts


@pytest.mark.parametrize("name", ["a_1_11_ps1.ipynb", "A_1_assignsubmission_file/ps1.ipynb", blackboard(1, 1)])
def test_an_old_download_cannot_undo_a_correction_by_email(term, name):
    first = term.grade({name: term.work(SLIP)})
    term.grade({"1.ipynb": term.work()})
    term.finish("1")
    assert "graded already" in term("grade", first)
    assert term.score("1") == "24"
    before = snapshot(term.course.root)
    term("grade", first)
    assert snapshot(term.course.root) == before


@pytest.mark.parametrize(("name", "score"), [("a_LATE_1_11_ps1.ipynb", "21.6"), (blackboard(1, 3), "19.2")])
def test_an_emailed_copy_stays_late_until_that_is_waived(term, name, score):
    term.penalise()
    term.grade({name: term.work(SLIP)})
    term.grade({"1.ipynb": term.work()})
    term.finish("1")
    assert term.score("1") == score
    assert f"from {score} of 24 to 24 of 24" in term("extend", "1")


def test_a_person_decides_between_an_email_and_a_poorer_download_that_follows_it(term):
    term.grade({"1.ipynb": term.work()})
    term.grade({"a_1_11_ps1.ipynb": term.work(SLIP)})
    term.finish("1")
    assert (term.score("1"), "may be a correction" in term.row("1")["notes"]) == ("", True)
    term("choose", "1", "1")
    assert term.score("1") == "24"


def test_a_later_attempt_that_leaves_out_answers_goes_to_a_person(term):
    blank, partial = term.course.release("ps1").read_bytes(), term.work(advice_to_owner="YOUR ANSWER HERE")
    term.grade({blackboard("a", 1): term.work(), blackboard("a", 2): blank, blackboard("b", 1): term.work()})
    term.finish("b")
    term.grade({blackboard("b", 2): partial})
    assert "from 24 of 24 to no final grade" in term.printed
    assert [(term.row(each)["status"], term.score(each)) for each in "ab"] == [("needs_marking", "")] * 2
    assert "Attempt 1 answered this, but attempt 2 leaves it blank" in term.row("b")["notes"]

    term("choose", "a", "2")
    term("choose", "b", "1")
    assert (term.score("a"), term.score("b")) == ("0", "24")
    assert json.loads(term.course.submitted("ps1", "b").read_bytes()) == term.work()
    term("choose", "b", "2")
    assert term.score("b") == "20"
    term("choose", "a", "--undo")
    assert term.score("a") == ""

    term.grade({blackboard("b", 3): term.work(SLIP)})
    assert "came in after attempt 2 was chosen" in term.row("b")["notes"]
    with pytest.raises(CourseError, match="attempts 1 to 3"):
        term("choose", "b", "4")


def test_another_sets_download_with_a_stray_displaces_nobody(term):
    term.grade({f"s_{n}_1{n}_ps1.ipynb": term.work() for n in "123"})
    term.finish(*"123")
    other = completed(term.course, "ps2")
    before = snapshot(term.course.root)
    with pytest.raises(CourseError, match="another problem set's download"):
        term.grade({"s_1_21_ps2.ipynb": other, "s_2_22_ps2.ipynb": other, "s_3_23_ps1.ipynb": term.work(SLIP)})
    assert snapshot(term.course.root) == before
    term.grade({"s_1_21_ps2.ipynb": other, "s_2_12_ps1.ipynb": term.work(), "s_3_13_ps1.ipynb": term.work()})
    assert [term.score(each) for each in "123"] == ["24"] * 3
    assert "Attempt 2 does not count" in term.row("1")["notes"]


def test_withdrawing_and_excusing_can_be_undone(term, tmp_path):
    first = term.grade({"a.ipynb": term.work(), "b.ipynb": term.work()})
    term.finish("a", "b")
    shutil.rmtree(term.course.root / "submitted" / "a")
    assert re.search(r"mlr(\.exe)? withdraw", term("grade"))
    views = snapshot(term.course.root / "feedback") | snapshot(term.course.root / "submitted")

    term("withdraw", "a")
    term("excuse", "b")
    term("grade", first)
    assert [(row["student"], row["status"], row["score"]) for row in grades(term.course).values()] == [
        ("b", "excused", "")
    ]
    assert not list(term.course.root.glob("[asf]*/a"))
    with gradebook(term.course) as book:
        assert [each.student_id for each in book.assignment_submissions("ps1")] == ["b"]
    (tmp_path / "sheet.csv").write_text("Student,ID,ps1 (1)\n,a,\n,b,\n")
    term("export", "--to", "canvas", "--sheet", tmp_path / "sheet.csv")
    assert (term.course.results("ps1") / "ps1-canvas.csv").read_text().splitlines()[1:] == [",b,EX"]

    term("withdraw", "a", "--undo")
    term("excuse", "b", "--undo")
    assert (term.score("a"), term.score("b")) == ("24", "24")
    assert snapshot(term.course.root / "feedback") | snapshot(term.course.root / "submitted") == views


def test_the_files_of_a_withdrawn_student_are_rebuilt_with_the_other_views(term):
    term.grade({"a.ipynb": term.work(), "b.ipynb": term.work()})
    handed_in = term.course.submitted("ps1", "a").read_bytes()
    term("withdraw", "a")
    for folder in ("earlier", "views"):
        shutil.rmtree(term.course.root / ".mlr" / folder)
    term("grade")
    assert [path.read_bytes() for path in term.course.earlier("ps1", "a").iterdir()] == [handed_in]


def test_a_student_can_be_withdrawn_from_every_set(term, tmp_path):
    term.grade({"a.ipynb": term.work(), "b.ipynb": term.work()})
    term("withdraw", "a", "--all-sets")
    term("grade", hand_in(tmp_path / "ps2", **dict.fromkeys("ab", completed(term.course, "ps2"))), name="ps2")
    assert list(grades(term.course)) == list(grades(term.course, "ps2")) == ["b"]


def test_lateness_follows_timestamp_txt_and_a_bad_one_affects_one_student(term):
    term.penalise()
    times = {"a": "2027-02-01 12:30:00.000000 EST", "b": "2027-02-01 17:59:00.000000 CET", "c": "soon"}
    for student, when in times.items():
        term.collect(student, term.work(), when)
    term("grade")
    term.finish(*"abc")
    assert [term.score(each) for each in "abc"] == ["21.6", "24", ""]
    assert "'soon' could not be read" in term.row("c")["notes"]

    for when, score in (("2027-02-01 11:00:00 EST", "24"), (times["a"], "21.6"), ("2027-02-03 11:00:00 EST", "19.2")):
        for student in "ac":
            term.course.submitted("ps1", student).with_name("timestamp.txt").write_text(when)
        term("grade")
        assert (term.score("a"), term.score("c")) == (score, score)


def test_collecting_the_same_attempt_again_cannot_undo_a_correction(term):
    term.collect("a", term.work(SLIP), "2027-02-01 10:00:00 UTC")
    term("grade")
    term.grade({"a.ipynb": term.work()})
    term.collect("a", term.work(SLIP), "2027-02-01 10:00:00 UTC")
    term("grade")
    assert term.row("a")["auto_score"] == "18"
    term.collect("a", term.work(SLIP), "2027-02-02 10:00:00 UTC")
    term("grade")
    assert term.row("a")["auto_score"] == "16"


def test_canvass_marker_may_change_between_downloads(term):
    term.penalise()
    late = term.grade({"a_LATE_1_11_ps1.ipynb": term.work(), "b_2_12_ps1.ipynb": term.work()})
    term.finish(*"12")
    term.grade({"a_1_11_ps1.ipynb": term.work(), "b_LATE_2_12_ps1.ipynb": term.work()})
    term("grade", late)
    assert (term.score("1"), term.score("2")) == ("24", "")
    term("choose", "2", "2")
    assert term.score("2") == "21.6"


def test_what_an_instructor_puts_right_in_submitted_stays_right(term):
    late, on_time = "2027-02-03 10:00:00.000000 UTC", "2027-02-01 10:00:00 UTC"
    term.penalise()
    for student in ("both", "o'time"):
        term.collect(student, term.work(SLIP), late)
    term.grade({blackboard("zone", 1): term.work()})
    term.finish("both", "o_time", "zone")
    term.collect("both", term.work(), on_time)
    for student, when in (("o'time", on_time), ("zone", "2027-02-01 11:00:00-08:00")):
        term.course.submitted("ps1", student).with_name("timestamp.txt").write_text(when)
    term("grade")
    assert [term.score(each) for each in ("both", "o_time", "zone")] == ["24", "22", "21.6"]
    term.collect("o'time", term.work(SLIP), late)  # as `collect --update` does
    term("grade")
    assert term.score("o_time") == "22"
    assert sorted(path.name for path in (term.course.root / "submitted").iterdir()) == ["both", "o'time", "zone"]


def test_a_copy_of_submitted_keeps_its_times(term):
    term("release", "--due", DUE)
    term.grade(
        {"a/ps1/ps1.ipynb": term.work(), "a/ps1/timestamp.txt": b"2027-02-03 10:00:00 UTC", "b.ipynb": term.work()}
    )
    assert "2 days late" in term.row("a")["notes"]


def test_a_collected_file_that_is_too_large_stays_where_it_is(term):
    term.collect("a", b" " * 26 * 2**20, "0001-01-01 00:00:00 UTC")
    term.grade({"b.ipynb": term.work()})
    assert (term.row("a")["status"], term.course.submitted("ps1", "a").stat().st_size) == ("unreadable", 26 * 2**20)


def test_the_wrong_download_is_refused_before_any_grading_too(term):
    with pytest.raises(CourseError, match="None of these files is a ps1"):
        term.grade({blackboard(student, 15): completed(term.course, "ps2") for student in "ab"})
    assert not term.course.results("ps1").exists()


# Marks


def test_a_mark_that_is_changed_back_while_a_run_is_cut_off_counts(term, monkeypatch):
    term.grade({"a.ipynb": term.work()})
    term.finish("a")
    mark(term.course, "a", advice_to_owner=1)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("autograder.tasks.problem_set.publish", lambda *_: 1 / 0)
        term("grade")
    term.finish("a")
    assert term.score("a") == "24"


def test_a_mark_on_code_that_failed_goes_back_to_a_person_once_it_runs(term, launcher, monkeypatch):
    work = term.work(price_plot="import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end: pass")
    with monkeypatch.context() as patch:
        patch.setattr(launcher, "limits", Limits(step_seconds=0.3))
        term.grade({"a.ipynb": work})
    mark(term.course, "a", price_plot=0)
    term("grade")
    assert term.row("a")["price_plot"] == ""


def test_marks_return_when_points_do_and_when_an_answer_does(term):
    term.grade({"a.ipynb": term.work()})
    mark(term.course, "a", advice_to_owner=3, price_plot=2, comment="Kept.")
    set_points(term.course, advice_to_owner=0)
    term("grade")
    assert (term.score("a"), term.row("a")["max_score"]) == ("20", "20")
    set_points(term.course, advice_to_owner=4)
    assert "a: from 20 of 20 to 23 of 24" in term("grade")

    term.grade({"a.ipynb": term.work(advice_to_owner="Another answer.")})
    mark(term.course, "a", advice_to_owner=1)
    term.grade({"a.ipynb": term.work(SLIP)})
    assert (term.row("a")["advice_to_owner"], term.score("a")) == ("3", "21")
    assert feedback(term.course, "a").count("Kept.") == 2


@pytest.mark.parametrize("how", ["release", "the source alone", "another program"])
def test_a_mark_is_out_of_the_points_that_stood_when_it_was_entered(term, how):
    term.grade({"a.ipynb": term.work(), "b.ipynb": term.work()})
    mark(term.course, "a", advice_to_owner=3)
    set_points(term.course, advice_to_owner=8)
    if how == "release":
        term("release")
    elif how == "another program":
        with gradebook(term.course) as book:
            book.update_or_create_grade_cell("advice_to_owner", "ps1", "ps1", max_score=8)
    mark(term.course, "b", advice_to_owner=6 if how == "the source alone" else 3)
    term("grade")
    assert [term.row(each)["advice_to_owner"] for each in "ab"] == ["6", "6" if how == "the source alone" else "3"]


def test_a_mark_that_may_be_out_of_the_old_points_or_the_new_waits(term):
    term.grade({"a.ipynb": term.work()})
    set_points(term.course, advice_to_owner=8)
    time.sleep(0.05)
    term.finish("a")
    assert "A mark of 4 was entered while the points were changing from 4 to 8" in term.row("a")["notes"]
    term.finish("a")
    assert term.score("a") == "24"


def test_fixing_an_early_function_sends_later_marks_back_to_a_person(term):
    term.grade({"a.ipynb": term.work({"ols_coefficients-answer": "return X.T @ y / len(y)"})})
    mark(term.course, "a", advice_to_owner=4, price_plot=0.5, restaurant_coefficients=1)
    term.grade({"a.ipynb": term.work()})
    row = term.row("a")
    assert (row["advice_to_owner"], row["price_plot"], row["restaurant_coefficients"]) == ("4", "", "")
    assert "was marked 0.5 of 2" in row["notes"]
    mark(term.course, "a", price_plot=2, restaurant_coefficients=None)
    term("grade")
    assert term.score("a") == "24"


def test_a_page_left_open_on_an_old_answer_cannot_mark_the_new_one(term):
    def ids():
        with gradebook(term.course) as book:
            return [book.find_grade(name, "ps1", "ps1", "a").id for name in ("advice_to_owner", "price_plot")]

    term.grade({"a.ipynb": term.work()})
    before = ids()
    term.grade({"a.ipynb": term.work(advice_to_owner="Another answer.")})
    assert [old == new for old, new in zip(before, ids(), strict=True)] == [False, True]


def test_a_regrade_lists_whose_final_grade_changed(term):
    term.grade({"a.ipynb": term.work(), "b.ipynb": term.work(SLIP)})
    assert "changed" not in term.finish("a", "b").replace("unchanged", "")
    edit_source(term.course, lambda notebook: cell(notebook, "sse").update(source=LENIENT))
    term("release")
    assert "Final grades that changed:\n  b: from 22 of 24 to 24 of 24\nReport" in term("grade")
    assert "Final grades" not in term("grade")


# Changes to the questions


def add_questions(notebook):
    solution = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
    notebook["cells"] += [
        new_cell("## 13. Why?", "markdown") | {"id": "why-text"},
        labelled(solution.format("Because."), "why", "markdown", grade=True, solution=True, points=3),
        new_cell("## 14. Set `answer`.", "markdown") | {"id": "answer-text"},
        labelled(solution.format("answer = 42"), "new-answer", solution=True),
        labelled("assert answer == 42", "new", grade=True, locked=True, points=1),
    ]


def test_nobody_gets_a_final_0_for_a_question_that_they_did_not_have(term):
    continued = insert(term.work(), "advice_to_owner", "And a second paragraph.", "markdown")
    stripped = term.work()
    stripped["cells"] = [new_cell(each["source"], each["cell_type"]) for each in stripped["cells"]]
    term.grade({"old.ipynb": continued, "stripped.ipynb": stripped})
    term.finish("old", "stripped")
    edit_source(term.course, add_questions)
    term("release")
    skipped = term.work({"why": "YOUR ANSWER HERE", "new-answer": "# YOUR CODE HERE\nraise NotImplementedError()"})
    term.grade({"new.ipynb": term.work(), "skipped.ipynb": skipped})

    for student in ("old", "stripped"):
        row = term.row(student)
        assert (row["advice_to_owner"], row["why"], row["new"], row["score"]) == ("4", "", "", "")
        assert "why, new: The notebook is from an older handout" in row["notes"]
    assert (term.row("new")["new"], term.row("skipped")["new"], term.row("skipped")["why"]) == ("1", "0", "0")
    mark(term.course, "old", why=3, new=1)
    term("grade")
    assert (term.score("old"), term.row("old")["max_score"]) == ("28", "28")
    with gradebook(term.course) as book:
        assert book.find_submission("ps1", "old").score == 28


def test_a_question_can_be_dropped_and_brought_back(term):
    edit_source(term.course, add_questions)
    term("release")
    whole = term.course.source("ps1").read_bytes()
    term.grade({"a.ipynb": term.work()})
    mark(term.course, "a", advice_to_owner=4, price_plot=2, why=1)

    def drop(notebook):
        for first, last in (("why", "why"), ("hat_matrix-answer", "hat_matrix")):
            start, end = (notebook["cells"].index(cell(notebook, each)) for each in (first, last))
            del notebook["cells"][start - 1 : end + 1]

    edit_source(term.course, drop)
    term("grade")
    row = term.row("a")
    assert (row["score"], row["max_score"], row["notes"], "why" in row) == ("23", "23", "", False)
    with gradebook(term.course) as book:
        assert (book.find_submission("ps1", "a").score, book.find_assignment("ps1").max_score) == (23, 23)
    term.course.source("ps1").write_bytes(whole)
    term("grade")
    assert (term.score("a"), term.row("a")["why"]) == ("26", "1")


def test_a_question_that_is_replaced_under_its_old_id_goes_to_a_person(term):
    def replace(notebook):
        answer = cell(notebook, "change_of_units-answer")
        notebook["cells"][notebook["cells"].index(answer) - 1]["source"] = "## 9. Set `change_of_units` to 1000."
        answer["source"] = "change_of_units = ...\n### BEGIN SOLUTION\nchange_of_units = 1000\n### END SOLUTION"
        cell(notebook, "change_of_units")["source"] = "assert change_of_units == 1000"

    old = term.work()
    edit_source(term.course, replace)
    term("release")
    term.grade({"old.ipynb": old, "new.ipynb": term.work({"change_of_units-answer": "change_of_units = 1"})})
    assert (term.row("old")["change_of_units"], term.row("new")["change_of_units"]) == ("", "0")


# Policies


def test_an_extension_never_makes_anyone_later_than_the_class(term):
    term.penalise()
    term.grade({blackboard("a", 7): term.work(), blackboard("b", 7): term.work()})
    term.finish("a", "b")
    term("extend", "a", "--days", "2")
    assert (term.score("a"), term.score("b")) == ("14.4", "9.6")
    term("release", "--due", "2027-02-08 12:00 America/New_York")
    assert (term.score("a"), term.score("b")) == ("24", "24")


def test_a_student_is_found_by_whole_words_of_their_name(term):
    names = {"1": "Joanna Sample", "2": "Lee Sample", "3": "Lee Other"}
    term.grade({f"{name}_{n}_assignsubmission_file/ps1.ipynb": term.work() for n, name in names.items()})
    with pytest.raises(CourseError, match=r"Near matches: Joanna Sample \(1\)"):
        term("extend", "Ann")
    with pytest.raises(CourseError, match="could be several"):
        term("excuse", "lee")
    assert "Joanna Sample (1)" in term("extend", "joanna")
    assert "Lee Sample (2)" in term("extend", "Sample, Lee")


def test_an_extension_before_the_first_grading_applies_or_is_refused(term):
    term.penalise()
    for name in ("Joanna", "joanna sample"):
        with pytest.raises(CourseError, match="No student has the id or name"):
            term("extend", name, "--days", "2")
    for who in ("1001", "samplelee", "7080"):
        term("extend", who, "--days", "2")
    names = ["a_LATE_1001_11", "samplelee_LATE_2002_12", "c_LATE_7008_13", "d_LATE_4444_14"]
    term.grade({f"{name}_ps1.ipynb": term.work() for name in names})
    assert "'7080' matches nobody" in term.finish("1001", "2002", "7008", "4444")
    for student in ("1001", "2002"):
        term("time", student, "2027-02-03 11:00")
    assert [term.score(each) for each in ("1001", "2002", "7008", "4444")] == ["24", "24", "", "21.6"]
    term("extend", "7080", "--days", "2")  # it was no slip
    assert (term.score("7008"), term.row("7080")["status"]) == ("21.6", "missing")


def test_an_id_is_never_taken_for_part_of_a_name(term, tmp_path):
    term.penalise()
    term("extend", "lee", "--days", "3")
    (tmp_path / "roster.csv").write_text("id,name\nother,Sample Lee\n")
    term.grade({blackboard("other", 3): term.work()}, "--roster", tmp_path / "roster.csv")
    term.grade({blackboard("lee", 3): term.work()})
    term.finish("lee", "other")
    assert (term.score("lee"), term.score("other")) == ("24", "19.2")


def test_local_times_wait_for_a_due_date_that_names_its_zone(term):
    with gradebook(term.course) as book:
        book.update_or_create_assignment("ps1", duedate="2027-02-01 10:30 UTC")
    term("late", "--per-day", "10")
    term.grade({blackboard("a", 1): term.work()})
    term.finish("a")
    assert term.score("a") == ""
    term("release", "--due", "2027-02-01 11:30 Europe/Berlin")
    assert term.score("a") == "24"


def test_a_name_from_an_earlier_set_can_be_given_an_extension(term, tmp_path):
    term.grade({"sampleann_1_11_ps1.ipynb": term.work()})
    term("late", "--per-day", "10", name="ps2")
    term("extend", "Ann Sample", name="ps2")
    late = download(tmp_path / "ps2.zip", {"sampleann_LATE_1_21_ps2.ipynb": completed(term.course, "ps2")})
    assert "Late:" not in term("grade", late, name="ps2")


@pytest.mark.parametrize("arguments", [["ps9"], ["ps1", "nowhere.zip"], ["ps1", "--roster", "nowhere.csv"]])
def test_a_command_that_fails_stores_nothing(term, arguments):
    term.collect("a", term.work(), "2027-02-01 10:00:00 UTC")
    before = snapshot(term.course.root)
    with pytest.raises(CourseError):
        command("grade", *arguments, "--timeout", "1", "--course", term.course.root)
    assert snapshot(term.course.root) == before


# The record and its views


def test_nbgrader_shows_names_times_and_penalties_and_its_changes_are_taken_up(term, tmp_path):
    term.penalise()
    (tmp_path / "roster.csv").write_text("id,name\na,Generated Sample\n")
    term.grade({blackboard("a", 3): term.work()}, "--roster", tmp_path / "roster.csv")
    term.finish("a")
    with gradebook(term.course) as book:
        submission = book.find_submission("ps1", "a")
        assert (submission.student.first_name, submission.student.last_name) == ("Generated", "Sample")
        assert (submission.timestamp, submission.duedate) == (datetime(2027, 2, 3, 16), datetime(2027, 2, 1, 17))
        assert submission.late_submission_penalty == pytest.approx(4.8)
        book.update_or_create_assignment("ps1", duedate="2027-02-02 17:00 UTC")
    assert "2 days late. The penalty is 20%" in term.course.autograded("ps1", "a").read_text()
    assert "from 19.2 of 24 to 21.6 of 24" in term("grade")
    with gradebook(term.course) as book:
        book.grant_extension("ps1", "a", days=1)
    term("grade")
    assert term.score("a") == "24"
    term("extend", "a", "--days", "3")
    with gradebook(term.course) as book:
        assert book.find_submission("ps1", "a").extension == timedelta(days=3)
        book.find_submission("ps1", "a").timestamp = datetime(2027, 1, 1)
        book.db.commit()
    assert "The time and penalty of a in the gradebook have been restored" in term("extend", "a", "--days", "0")
    with gradebook(term.course) as book:
        book.remove_assignment("ps1")
        book.add_assignment("ps1")
    term("grade")
    assert term.score("a") == "21.6"


def test_an_old_copy_of_the_gradebook_undoes_nothing(term):
    term.grade({"a.ipynb": term.work()})
    mark(term.course, "a", advice_to_owner=1, price_plot=2)
    backup = term.course.gradebook.read_bytes()
    term("grade")
    term.finish("a")
    term.course.gradebook.write_bytes(backup)
    term("grade")
    with gradebook(term.course) as book:
        assert (term.score("a"), book.find_submission("ps1", "a").score) == ("24", 24)


def test_history_tells_how_the_grade_came_about(term):
    term.penalise()
    term.grade({"a_LATE_1_11_ps1.ipynb": term.work(SLIP, advice_to_owner="First.")})
    mark(term.course, "1", advice_to_owner=1, price_plot=2, comment="Say more.")
    term.grade({"1.ipynb": term.work()})
    mark(term.course, "1", advice_to_owner=3)
    told = term("history", "1")
    for line in (
        "1. a_LATE_1_11_ps1.ipynb (from Canvas, marked late)",
        "2. 1.ipynb (a plain file, COUNTS)",
        "Late work loses 10% a day",
        "Marked advice_to_owner 1 of 4. This does not count now.",
        'Comment on advice_to_owner: "Say more."',
        "Final grade: 23 - 2.4 = 20.6 of 24.",
    ):
        assert line in told
    assert (term.course.root / told.partition("Kept as ")[2].split()[0]).is_file()


def test_facts_cannot_be_changed_and_a_newer_format_is_refused(term):
    with closing(sqlite3.connect(term.course.record, isolation_level=None)) as db:
        with pytest.raises(sqlite3.IntegrityError, match="only appended"):
            db.execute("DELETE FROM fact")
        db.execute("PRAGMA user_version = 4")
    with pytest.raises(CourseError, match="in format 4, and this mlr knows only up to 3"):
        term("late", "--per-day", "5")


def test_a_change_for_one_student_rewrites_only_their_files_and_the_classs(term):
    term.grade({f"{student}.ipynb": term.work() for student in "abc"})
    root = term.course.root
    before = {path: path.stat().st_mtime_ns for path in snapshot(root)}
    term.finish("a")
    changed = {path.relative_to(root).as_posix() for path in snapshot(root) if path.stat().st_mtime_ns != before[path]}
    assert {path for path in changed if not path.startswith((".mlr/", "results/", "gradebook"))} == {
        "feedback/a/ps1/ps1.html"
    }


def test_version():
    assert command("--version").startswith("mlr 0.")
