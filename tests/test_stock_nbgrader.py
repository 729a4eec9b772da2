"""The course works under stock nbgrader, which gives honest work the same scores as `mlr grade`."""

import json
import subprocess
import sys

import nbformat

from autograder.jupyter import commands as jupyter
from autograder.tasks.demo import MISTAKES, completed
from tests.helpers import (
    auto_scores,
    cell,
    copy_course,
    feedback,
    grade,
    grades,
    hand_in,
    labelled,
    mark,
    nbgrader,
    write_source,
)


def test_both_graders_agree(course, launcher, tmp_path):
    """On work with slips. test_problem_sets.py has the solutions and the blank."""
    source = json.loads(course.source("ps1").read_bytes())
    cell(source, "residuals")["metadata"]["nbgrader"]["points"] = (
        5  # partial credit must follow the instructor's points
    )
    course.source("ps1").write_text(json.dumps(source))
    nbgrader(course.root, "generate_assignment", "ps1", "--force")
    noisy = {"hat_matrix-answer": "np.log(0)\nreturn X @ np.linalg.pinv(X)"}
    faults = MISTAKES["elementwise-inverse"] | MISTAKES["prints-answer"] | MISTAKES["no-intercept"]
    slips = completed(course, "ps1", noisy | faults)
    hand_in(course.submitted("ps1", "slips").parent, ps1=slips)
    ours = copy_course(course, tmp_path / "ours")

    nbgrader(course.root, "autograde", "ps1")
    nbgrader(course.root, "generate_feedback", "ps1")
    grade(ours, launcher)

    scores = auto_scores(course, "slips")
    assert auto_scores(ours, "slips") == scores
    assert [scores[question] for question in ("hat_matrix", "ols_coefficients", "sse", "residuals")] == [2, 0, 0, 2.5]
    assert (scores["restaurant_coefficients"], scores["renovation_gap"]) == (2, 1)  # though the second's cell stopped
    nbformat.validate(nbformat.read(ours.autograded("ps1", "slips"), as_version=4))
    assert "reciprocal of each entry" in feedback(course, "slips")

    mark(course, "slips", advice_to_owner=3)  # a mark made under stock nbgrader survives a change of grader
    grade(course, launcher)
    assert grades(course)["slips"]["advice_to_owner"] == "3"

    nbgrader(ours.root, "generate_feedback", "ps1", "--force")  # stock nbgrader reads what we recorded
    assert "reciprocal of each entry" in feedback(ours, "slips")


def test_a_term_that_goes_back_and_forth_between_the_graders(course, launcher, tmp_path):
    """Stock autograde settles no doubt, and a mark counts for the answer that Formgrader showed with it."""

    def collect(student, day, x, essay):
        answers = [labelled(x, "answer", solution=True), cells[1], labelled(essay, "essay", "markdown", **written)]
        notebook = json.loads(course.source("hw").read_bytes()) | {"cells": answers}
        folder = hand_in(course.submitted("hw", student).parent, hw=notebook)
        (folder / "timestamp.txt").write_text(f"2027-02-0{day} 10:00:00.000000 UTC")

    written = {"grade": True, "solution": True, "points": 4}
    cells = [labelled("x = 1", "answer", solution=True), labelled("assert x == 1", "test", grade=True, points=2)]
    write_source(course, "hw", [*cells, labelled("Model.", "essay", "markdown", **written)])
    collect("doubt", 1, "import absent", "First.")
    collect("changed", 1, "x = 1", "First.")
    grade(course, launcher, name="hw")
    mark(course, "changed", "hw", essay=1)
    mark(course, "doubt", "hw", essay=4)
    collect("changed", 2, "x = 1", "Second.")
    collect("doubt", 2, "import absent", "First.")
    nbgrader(course.root, "autograde", "hw")
    assert auto_scores(course, "doubt", "hw")["test"] == 0
    later = copy_course(course, tmp_path / "later")

    grade(course, launcher, name="hw")
    rows = grades(course, "hw")
    assert (rows["doubt"]["test"], rows["doubt"]["essay"], rows["changed"]["essay"]) == ("", "4", "")
    mark(later, "changed", "hw", essay=3)
    grade(later, launcher, name="hw")
    assert grades(later, "hw")["changed"]["score"] == "5"


def test_validate_passes_the_solutions_and_fails_the_blank(course):
    command = [sys.executable, "-Xutf8", "-m", "nbgrader", "validate", course.source("ps1"), course.release("ps1")]
    run = subprocess.run(command, cwd=course.root, env=jupyter.environment(), capture_output=True, encoding="utf-8")
    solutions, _, blank = run.stdout.partition("VALIDATION FAILED")
    assert "Success!" in solutions
    assert "Not attempted" in blank
