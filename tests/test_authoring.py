"""An instructor changes the course from inside its folder."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.records.facts import LimitsSet
from autograder.tasks import gradescope
from autograder.tasks.demo import MISTAKES, completed
from autograder.tasks.record import open_record
from autograder.tasks.release import release
from tests.helpers import (
    auto_scores,
    cell,
    edit_source,
    feedback,
    grade,
    grades,
    hand_in,
    labelled,
    mark,
    nbgrader,
    snapshot,
    write_source,
)

PRIVATE = """
from autograder import Exercise, Mistake
from autograder.exercises.cases import small_regressions
from mlrlib import ols

largest_residual = Exercise(
    cases=small_regressions,
    reference=lambda X, y: ols(X, y).residuals.abs().max(),
    mistakes=[Mistake(lambda X, y: ols(X, y).residuals.max(), "A miss below the plane counts too.", credit=0.5)],
)
"""
READS_FILE = 'largest_residual(np.eye(2), np.ones(2))\nassert open("numbers.txt").read() == "42"'
ANSWER = """def largest_residual(X, y):
    ### BEGIN SOLUTION
    return abs(y - X @ np.linalg.lstsq(X, y)[0]).max()
    ### END SOLUTION"""


def test_a_new_assignment_with_a_private_exercise_and_a_data_file(course, launcher):
    folder = course.root / "source" / "extra"
    folder.mkdir()
    (folder / "numbers.txt").write_text("42")
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "mine.py").write_text(PRIVATE)
    cells = [
        labelled("import numpy as np\nfrom autograder import check", "setup", locked=True),
        labelled(ANSWER, "answer", solution=True),
        labelled('check("largest_residual", largest_residual)', "largest", grade=True, points=4),
        labelled(READS_FILE, "reads_file", grade=True, points=1),
    ]
    write_source(course, "extra", cells, "problem1")

    release(course, "extra", None, launcher)
    assert sorted(zipfile.ZipFile(course.handout("extra")).namelist()) == [
        "extra-checks.json",
        "mlr-kit.zip",
        "numbers.txt",
        "problem1.ipynb",
    ]
    slip = completed(course, "extra", {"answer": "return max(y - X @ np.linalg.lstsq(X, y)[0])"})
    hand_in(course.submitted("extra", "a").parent, problem1=slip)
    grade(course, launcher, name="extra")
    assert grades(course, "extra")["a"]["score"] == "3"
    assert "below the plane" in feedback(course, "a", "extra")

    nbgrader(course.root, "autograde", "extra", "--force")
    assert auto_scores(course, "a", "extra") == {"largest": 2, "reads_file": 1}


def test_the_documented_derivation_is_graded_reported_and_shown(course, launcher):
    guide = (Path(__file__).parents[1] / "docs" / "derivations.md").read_text(encoding="utf-8")
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "mine.py").write_text(guide.split("```python")[1].partition("```")[0])
    proof = "Var(A beta_hat) = A W Var(Y) W' A'\n= sigma^2 A C A'  # A3 A4"
    answer = 'derive_scaled = """{}"""'.format
    cells = [
        labelled("from autograder import check", "setup", locked=True),
        labelled(f"### BEGIN SOLUTION\n{answer(proof)}\n### END SOLUTION", "answer", solution=True),
        labelled('check("derive_scaled", derive_scaled)', "scaled", grade=True, points=4),
    ]
    write_source(course, "extra", cells)
    release(course, "extra", None, launcher)
    padding = "# " + "thinking " * 300 + "\n"
    one_sided = "Var(A beta_hat)\n= A Var(beta_hat)"
    texts = {"a": padding + proof, "b": proof[:-9], "c": one_sided, "d": one_sided.replace("\n", " ")}
    for student, text in texts.items():
        notebook = json.loads(course.release("extra").read_bytes())
        cell(notebook, "answer")["source"] = answer(text)
        hand_in(course.submitted("extra", student).parent, extra=notebook)
    grade(course, launcher, name="extra")
    assert [grades(course, "extra")[student]["score"] for student in texts] == ["4", "2", "0", "0"]
    assert "The rule for variances" in feedback(course, "a", "extra")
    assert "Line 2: A fixed matrix comes out" in feedback(course, "c", "extra")
    assert (course.results("extra") / "report.html").read_text(encoding="utf-8").count("A fixed matrix comes out") == 1

    nbgrader(course.root, "autograde", "extra", "--force", "--student", "[ab]")
    assert [auto_scores(course, student, "extra")["scaled"] for student in "ab"] == [4, 2]


@pytest.mark.parametrize(
    ("grade_id", "source", "message"),
    [
        ("sse-answer", "def sse(X, y, b):\n    return 1 - b[0]", "does not pass 'sse'"),
        ("sse-answer", "### BEGIN SOLUTION", "Cannot make the student version"),
        ("sse", 'check("see", sse)', "Did you mean 'sse'"),
        ("sse", 'assert check("sse", sse)', "on a line of its own"),
    ],
)
def test_a_faulty_source_is_not_released(course, launcher, grade_id, source, message):
    edit_source(course, lambda notebook: cell(notebook, grade_id).update(source=source))
    before = snapshot(course.root)
    with pytest.raises(CourseError, match=message):
        release(course, "ps1", "2027-02-01 UTC", launcher)
    assert snapshot(course.root) == before


def test_after_a_correction_no_grade_is_final_until_it_is_regraded(course, launcher, tmp_path):
    grade(course, launcher, hand_in(tmp_path / "in", a=completed(course, "ps1")))
    mark(course, "a", advice_to_owner=3, price_plot=2)
    edit_source(course, lambda notebook: cell(notebook, "sse")["metadata"]["nbgrader"].update(points=4))
    release(course, "ps1", None, launcher)
    assert (grades(course)["a"]["status"], grades(course)["a"]["score"]) == ("needs_marking", "")
    grade(course, launcher)
    assert grades(course)["a"]["score"] == "25"


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
@pytest.mark.parametrize("has_landlock", [True, False])
def test_the_gradescope_zip_grades_on_a_copy_of_its_layout(course, tmp_path, has_landlock):
    if not has_landlock and os.geteuid() != 0:
        pytest.skip("Gradescope runs as root")
    with open_record(course) as ledger:
        ledger.add(LimitsSet(step_seconds=2, total_seconds=180, memory_mb=Limits.memory_mb))
        ledger.commit()
    root = tmp_path / "autograder"
    with zipfile.ZipFile(gradescope.build(course, "ps1", None, confined=True)) as archive:
        archive.extractall(root / "source")
        assert all(archive.getinfo(script).external_attr >> 16 & 0o111 for script in ("setup.sh", "run_autograder"))
    (root / "source" / "run_autograder").rename(root / "run_autograder")
    (root / "source" / "venv").symlink_to(sys.prefix)  # in place of setup.sh, which downloads packages
    if not has_landlock:
        (root / "source" / "packages" / "py_landlock.py").write_text("raise OSError('no Landlock')")

    def results(notebook):
        hand_in(root / "submission", renamed=notebook)
        subprocess.run(["bash", root / "run_autograder"], check=True, cwd=tmp_path, env={"PATH": os.defpath})
        return json.loads((root / "results" / "results.json").read_text())

    peek = {"sse-answer": f"return open({str(root / 'source' / 'course' / '.mlr' / 'secret')!r}).read()"}
    peek["change_of_units-answer"] = "while True: pass"
    tests = {
        test["name"]: test for test in results(completed(course, "ps1", MISTAKES["residual-sign"] | peek))["tests"]
    }
    assert [sum(test[key] for test in tests.values()) for key in ("score", "max_score")] == [13, 18]
    assert "after 2 seconds" in tests["change_of_units"]["output"]
    assert "wrong sign" in tests["residuals"]["output"]
    assert "PermissionError" in tests["sse"]["output"]
    unreadable = results(b"%PDF")
    assert "is a PDF" in unreadable["output"]
    assert unreadable["score"] == 0  # Gradescope refuses results that have none
