"""Check the grader itself, as a laboratory runs a known positive and a known negative beside its samples.

The instructor's solution must earn every automatic point, and the blank handout none.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from autograder.grading.judge import Judge
from autograder.grading.personal import ClassTables
from autograder.grading.result import Question, Result
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.repair import Placed, Repaired
from autograder.records.reasons import Cause, Reason


def grade_controls(judge: Judge, example: ClassTables | None = None) -> tuple[Result, Result]:
    """The results of the instructor's solution and of the blank handout, on any `example` of personal data."""
    notebooks = [_solved_notebook(judge.assignment), _blank_notebook(judge.assignment)]
    with ThreadPoolExecutor(2) as pool:
        try:
            results = pool.map(partial(judge.grade, tables=example), notebooks)
            judge.work_out_right_answers()  # while those two wait for the sandbox to start
            solved, blank = results
        except BaseException:
            judge.launcher.cancel()
            raise
    return solved, blank


def _solved_notebook(assignment: Assignment) -> Repaired:
    """The handout, with the instructor's answers written in."""
    return Repaired(
        [
            Placed(replace(part.handout, source=part.source) if part.role is Role.ANSWER else part.handout, part)
            for part in assignment.parts
        ]
    )


def _blank_notebook(assignment: Assignment) -> Repaired:
    return Repaired([Placed(part.handout, part) for part in assignment.parts])


def failed_controls(solved: Result, blank: Result) -> dict[str, Reason]:
    """By grade id, the questions whose automatic scores cannot be trusted."""
    passed_by_blank = {
        question.grade_id: Reason(Cause.BLANK_PASSES) for question in _automatic(blank) if question.credit
    }
    failed_by_solution = {
        question.grade_id: Reason(Cause.SOLUTION_FAILS, (_what_went_wrong(question),))
        for question in _automatic(solved)
        if not question.is_right
    }
    return passed_by_blank | failed_by_solution


def supplied_figures(solved: Result, blank: Result) -> dict[str, list[tuple[str, str]]]:
    """By its code, the output of each locked cell that draws the same figure whatever the answers are."""
    return {
        cell.source: [(media_type, content) for media_type, content in cell.outputs]
        for cell, unanswered in zip(solved.cells, blank.cells, strict=True)
        if cell.role == Role.LOCKED and cell == unanswered and not cell.has_failed
        if any(media_type == "image/png" for media_type, _ in cell.outputs)
    }


def _automatic(result: Result) -> list[Question]:
    return [question for question in result.questions if question.points and not question.by_hand]


def _what_went_wrong(question: Question) -> str:
    """Students may read this in their feedback, so it has none of the solution's code."""
    assert question.verdict is not None
    return question.verdict.message or f"{question.verdict.outcome.capitalize()}."
