"""Grade one submission in Gradescope's container, and write results.json.

The container has only the packages that `gradescope` lists, so nothing here may import nbgrader or Jinja.
"""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder.checking.display import verdict_card
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.limits import Limits
from autograder.exercises import find
from autograder.grading.judge import Judge
from autograder.grading.result import Question, Result
from autograder.grading.submission import choose
from autograder.lms.archive import expanded, open_files
from autograder.lms.download import without_system_files
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.bundle import read_notebooks
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.repair import Repaired
from autograder.notebooks.versions import Version
from autograder.sandbox.launcher import CannotConfine, Launcher
from autograder.storage.course import Course
from autograder.storage.encoding import rebuilder
from autograder.sync.source import assemble

#: The user id of Linux's account `nobody`.
_NOBODY = 65534


def main(root: Path) -> None:
    """`root` holds Gradescope's folders: source/, submission/ and results/."""
    try:
        results = _grade_submission(root)
    except CourseError as error:
        results = _not_graded(f"Not graded, through no fault of yours. Tell your instructor: {error}")
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


def _grade_submission(root: Path) -> dict[str, Any]:
    """The contents of results.json."""
    settings = json.loads((root / "source" / "settings.json").read_bytes())
    course = Course(root / "source" / "course")
    assignment = _read_assignment(course, settings["name"])
    with open_files(root / "submission") as files:
        files, _ = without_system_files(expanded(files))
        if not files:
            return _not_graded("Not graded. No file was handed in.")
        choice = choose(files, assignment)
    if isinstance(choice.notebook, Unreadable):
        return _not_graded(f"Not graded. {choice.notebook}")

    limits = Limits(**settings["limits"])
    result = _judge(course, assignment, choice.notebook, limits, confined=settings["confined"])
    notes = []
    by_hand = [question.grade_id for question in result.questions if question.by_hand]
    if by_hand:
        notes.append(f"Marked by hand later: {', '.join(by_hand)}.")
    notes += result.repairs
    if choice.caveat:
        notes.append(str(choice.caveat))
    tests = [_test_result(question) for question in result.questions if not question.by_hand]
    score = sum(test["score"] for test in tests)
    return {"score": score, "output": "\n".join(notes), "output_format": "text", "tests": tests}


def _read_assignment(course: Course, name: str) -> Assignment:
    source = read_notebooks(course.source(name).parent, course.notebooks(name))
    handout = read_notebooks(course.release(name).parent, course.notebooks(name))
    assignment = assemble(course, name, source, handout)
    earlier_versions = json.loads((course.root / "earlier.json").read_bytes())
    return replace(assignment, earlier=rebuilder(Sequence[Version])(earlier_versions))


def _not_graded(cause: str) -> dict[str, Any]:
    """Gradescope refuses results that have no score, and would then show the student no cause."""
    return {"score": 0, "output": f"{cause} The 0 only stands in for a score.", "output_format": "text", "tests": []}


def _judge(course: Course, assignment: Assignment, notebook: Repaired, limits: Limits, *, confined: bool) -> Result:
    """Where the container cannot confine code, it runs as an account that can read no answer and write no result."""

    def grade_with(launcher: Launcher) -> Result:
        with launcher:
            judge = Judge(assignment, partial(find, course=course.root), course.secret(), launcher)
            return judge.grade(notebook)

    try:
        return grade_with(Launcher(limits, confined=confined, private=[course.root]))
    except CannotConfine:
        can_change_account = os.geteuid() == 0
        if not can_change_account:
            raise
    for private in (course.root, course.root.with_name("packages") / "autograder"):
        private.chmod(0o700)
    return grade_with(Launcher(limits, confined=False, user=_NOBODY))


def _test_result(question: Question) -> dict[str, Any]:
    card = verdict_card(question.grade_id, question.verdict).text() if question.verdict is not None else ""
    return {
        "name": question.grade_id,
        "score": (question.credit or 0) * question.points,
        "max_score": question.points,
        "output": f"{card}\n{question.doubt or ''}".strip(),
        "output_format": "text",
        "visibility": "visible",
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))
