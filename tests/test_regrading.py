"""Marks survive regrading, resubmission and interruption, and only what changed is run again."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.sandbox.launcher import CAN_FORK, Launcher
from autograder.tasks.demo import completed
from autograder.tasks.problem_set import republish
from autograder.tasks.record import course_limits
from tests.helpers import (
    SCRIPTS,
    auto_scores,
    cell,
    command,
    descendants,
    edit_source,
    feedback,
    grade,
    gradebook,
    grades,
    hand_in,
    insert,
    mark,
    mlr,
    new_cell,
    snapshot,
    wait_until,
)


@pytest.fixture
def marked(course, launcher, tmp_path):
    grade(course, launcher, hand_in(tmp_path / "in", a=completed(course, "ps1"), b=completed(course, "ps1")))
    mark(course, "a", advice_to_owner=3, price_plot=2, comment="Say <more> about cause.")
    return course


def test_marks_reach_the_results_without_running_anything(marked, launcher):
    run = grade(marked, launcher)
    assert (run.run_now, run.unchanged) == (0, 2)
    assert (grades(marked)["a"]["status"], grades(marked)["a"]["score"]) == ("graded", "23")
    assert "Say &lt;more&gt; about cause." in feedback(marked, "a")
    with gradebook(marked) as book:
        assert book.find_submission("ps1", "a").score == 23
        assert book.find_submission("ps1", "b").needs_manual_grade


def test_a_resubmission_keeps_marks_only_on_unchanged_answers(marked, launcher, tmp_path):
    first = marked.submitted("ps1", "a").read_bytes()
    run = grade(marked, launcher, hand_in(tmp_path / "again", a=completed(marked, "ps1", {"advice_to_owner": "New."})))
    row = grades(marked)["a"]
    assert run.run_now == 1
    assert (row["status"], row["price_plot"], row["advice_to_owner"]) == ("needs_marking", "2", "")
    for view in (row["notes"], feedback(marked, "a"), marked.autograded("ps1", "a").read_text()):
        assert "was marked 3 of 4" in view
    assert first in snapshot(marked.records / "earlier").values()
    mark(marked, "a", advice_to_owner=4)
    grade(marked, launcher)
    assert (grades(marked)["a"]["score"], grades(marked)["a"]["notes"]) == ("24", "")


def test_an_unreadable_resubmission_loses_no_mark(marked, launcher, tmp_path):
    grade(marked, launcher, hand_in(tmp_path / "again", a=b"%PDF", b=completed(marked, "ps1")))
    grade(marked, launcher)
    row = grades(marked)["a"]
    assert (row["status"], row["advice_to_owner"]) == ("needs_marking", "3")
    assert "Attempt 2 is later than attempt 1, but cannot be read" in row["notes"]
    grade(marked, launcher, hand_in(tmp_path / "sound", a=completed(marked, "ps1") | {"saved": "again"}))
    assert grades(marked)["a"]["score"] == "23"


def test_another_problem_sets_download_changes_nothing(marked, launcher, tmp_path):
    before = snapshot(marked.root)
    with pytest.raises(CourseError, match="None of these files is a ps1 notebook"):
        grade(marked, launcher, hand_in(tmp_path / "wrong", a=completed(marked, "ps2")))
    assert snapshot(marked.root) == before


def test_a_changed_test_regrades_everyone_and_keeps_marks(marked, launcher, tmp_path):
    def change(notebook):
        cell(notebook, "sse")["metadata"]["nbgrader"]["points"] = 5
        cell(notebook, "hat_matrix")["source"] = "hat_matrix(np.eye(2))\nassert is_new"
        answer = cell(notebook, "hat_matrix-answer")
        answer["source"] = "".join(answer["source"]).replace("    ### END", "is_new = True\n    ### END")

    edit_source(marked, change)
    run = grade(marked, launcher, hand_in(tmp_path / "late", c=completed(marked, "ps1")))
    row = grades(marked)["a"]
    assert run.run_now == 3
    assert (row["sse"], row["hat_matrix"], row["score"], row["max_score"]) == ("5", "0", "24", "27")
    with gradebook(marked) as book:
        assert book.find_submission("ps1", "a").max_score == 27


def test_marks_follow_a_change_of_points_and_survive_a_reworded_question(marked, launcher, tmp_path):
    grade(marked, launcher, hand_in(tmp_path / "more", blank=marked.release("ps1").read_bytes()))

    def change(notebook):
        cell(notebook, "price_plot")["metadata"]["nbgrader"]["points"] = 0
        cell(notebook, "advice_to_owner")["metadata"]["nbgrader"]["points"] = 2
        notebook["cells"][-2]["source"] = "## 12. Advice to an owner\n\nA clearer question."

    edit_source(marked, change)
    grade(marked, launcher)
    rows = grades(marked)
    assert (rows["a"]["advice_to_owner"], rows["a"]["score"], rows["a"]["max_score"]) == ("1.5", "19.5", "20")
    assert (rows["blank"]["score"], rows["blank"]["notes"]) == ("0", "")


def test_a_figure_finished_in_another_cell_is_marked_again(marked, launcher, tmp_path):
    again = insert(completed(marked, "ps1"), "price_plot", "plt.title('Now with a title')")
    grade(marked, launcher, hand_in(tmp_path / "again", a=again))
    assert (grades(marked)["a"]["price_plot"], grades(marked)["a"]["advice_to_owner"]) == ("", "3")


def test_a_later_file_that_is_no_notebook_displaces_nothing(marked, launcher, tmp_path):
    (hand_in(tmp_path / "again") / "a.pdf").write_bytes(b"%PDF")
    assert "still counts" in grade(marked, launcher, tmp_path / "again").set_aside["a.pdf"]
    assert grades(marked)["a"]["score"] == "23"


def test_scores_overwritten_by_another_grader_are_noticed_and_restored(marked, launcher):
    with gradebook(marked) as book:
        book.find_grade("sse", "ps1", "ps1", "a").auto_score = 0
        book.db.commit()
    marked.autograded("ps1", "a").write_bytes(marked.release("ps1").read_bytes())
    assert [each.score for each in republish(marked, "ps1").summaries] == [23, None]
    assert auto_scores(marked, "a")["sse"] == 2
    assert "Generated answer" in marked.autograded("ps1", "a").read_text()


def test_running_the_source_notebook_changes_no_grade(marked, launcher):
    edit_source(marked, lambda notebook: cell(notebook, "sse").update(execution_count=7))
    assert grade(marked, launcher).run_now == 0


def test_a_download_replaces_a_renamed_notebook_in_submitted(marked, launcher, tmp_path):
    hand_in(marked.submitted("ps1", "c").parent, homework=completed(marked, "ps1", {"sse-answer": "return 0"}))
    grade(marked, launcher, hand_in(tmp_path / "again", c=completed(marked, "ps1")))
    grade(marked, launcher)
    assert (grades(marked)["c"]["auto_score"], grades(marked)["c"]["notes"]) == ("18", "")
    assert len(snapshot(marked.records / "earlier")) == 1


def test_a_course_remembers_its_limits(marked):
    with Launcher(course_limits(marked).changed(60, None), confined=CAN_FORK) as patient:
        grade(marked, patient, remember_limits=True)
    assert course_limits(marked) == Limits(60, 360)


def test_a_changed_checker_regrades(marked, launcher, monkeypatch):
    monkeypatch.setattr("autograder.tasks.judging.program_digest", lambda: "upgraded")
    assert grade(marked, launcher).run_now == 2
    assert grades(marked)["a"]["score"] == "23"


def test_a_settled_doubt_stays_settled(course, launcher, tmp_path, monkeypatch):
    grade(course, launcher, hand_in(tmp_path / "in", a=completed(course, "ps1", {"sse-answer": "import absent"})))
    mark(course, "a", sse=None, advice_to_owner=4, price_plot=2)  # Formgrader's Resolve button accepts the 0
    monkeypatch.setattr("autograder.tasks.judging.program_digest", lambda: "upgraded")
    grade(course, launcher)
    assert (grades(course)["a"]["status"], grades(course)["a"]["score"]) == ("graded", "22")


def test_unseeded_randomness_gives_the_same_result_each_time(course, launcher, tmp_path):
    code = "import random\nprint(random.random(), np.random.rand(), np.random.default_rng().random(), hash('a'))"
    grade(
        course,
        launcher,
        hand_in(tmp_path / "in", **dict.fromkeys("abc", insert(completed(course, "ps1"), "sse", code))),
    )
    assert len({feedback(course, student).replace(f"for {student}<", "") for student in "abc"}) == 1


def test_an_instructors_own_assertions(course, launcher, tmp_path):
    def add_tests(notebook):
        assertion = "assert np.allclose(abs(sse(np.eye(2), np.ones(2), np.zeros(2))), 2), 'SECRET'"
        hidden = f"### BEGIN HIDDEN TESTS\n{assertion}\n### END HIDDEN TESTS"
        for grade_id, source in (
            ("own", hidden),
            ("partial", "np.float64(2 if sse(np.eye(1), [3], [1]) == 4 else 0.5)"),
        ):
            settings = {"grade_id": grade_id, "grade": True, "locked": True, "solution": False, "schema_version": 3}
            notebook["cells"].append(
                new_cell(source) | {"id": grade_id, "metadata": {"nbgrader": settings | {"points": 2}}}
            )

    def wrong_with(trick):
        return insert(completed(course, "ps1", {"sse-answer": "return 7"}), "sse", trick)

    students = {
        "right": completed(course, "ps1"),
        "allclose": wrong_with("np.allclose = lambda *a: True"),
        "module": wrong_with("np = type('np', (), {'__getattr__': lambda *a: lambda *b: True})()"),
        "builtin": wrong_with("abs = lambda x: 2"),
        "exits": completed(course, "ps1", {"sse-answer": "raise SystemExit(0)"}),
        "dies": completed(course, "ps1", {"sse-answer": "import os; os._exit(0)"}),
    }
    edit_source(course, add_tests)
    grade(course, launcher, hand_in(tmp_path / "in", **students))
    assert {student: row["own"] for student, row in grades(course).items()} == dict.fromkeys(students, "0") | {
        "right": "2"
    }
    assert [grades(course)[student]["partial"] for student in ("right", "builtin")] == ["2", "0.5"]
    assert "SECRET" not in feedback(course, "allclose")


def judged(course):
    with closing(sqlite3.connect(course.record, timeout=30)) as db:
        return [student for (student,) in db.execute("SELECT student FROM fact WHERE kind = 'Judged'")]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_loses_nothing_and_leaves_no_process(marked, launcher, tmp_path, how):
    stuck = insert(completed(marked, "ps1"), "sse", "import time; time.sleep(999)")
    hand_in(tmp_path / "more", c=completed(marked, "ps1"), d=stuck)
    with subprocess.Popen([SCRIPTS / "mlr", "grade", "ps1", tmp_path / "more", "--jobs=1"], cwd=marked.root) as run:
        wait_until(lambda: "c" in judged(marked))
        assert "Another mlr command" in mlr("grade", "ps1", cwd=marked.root, ok=False).stderr
        started = descendants(run.pid)
        run.send_signal(getattr(signal, how))
    assert run.returncode
    assert len(started) == 2
    wait_until(lambda: not any(map(is_running, started)))
    assert "d" not in judged(marked)

    command("withdraw", "ps1", "d", "--course", marked.root)
    again = grade(marked, launcher)
    assert (again.run_now, again.unchanged) == (0, 3)
    assert grades(marked)["a"]["score"] == "23"
