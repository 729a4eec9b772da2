"""Run the controls of a problem set, and record what they showed."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from autograder.common.errors import CourseError
from autograder.grading.controls import failed_controls, grade_controls, supplied_figures
from autograder.grading.judge import Judge
from autograder.grading.result import Question, Result
from autograder.records.facts import Controlled, SolutionsRun
from autograder.records.reasons import Cause, Reason
from autograder.records.standing import latest_controls
from autograder.storage.judgements import keep_cells, saved_cell
from autograder.storage.ledger import Ledger
from autograder.sync.personal import example_tables


def needs_controls(ledger: Ledger, judge: Judge, checker: str) -> bool:
    """They are run again when anything that could change a result has changed."""
    last = latest_controls(ledger.class_facts(), ledger.edition)
    return last is None or last.checker_digest != checker or last.was_confined != judge.launcher.is_confined


def run_controls(ledger: Ledger, judge: Judge, checker: str) -> tuple[Controlled, Result]:
    """With the result of the instructor's solutions, whose figures are kept for markers."""
    solved, blank = grade_controls(judge, example_tables(ledger))
    has_own_data = judge.table_names or judge.assignment.takes_own_table
    if not has_own_data:  # otherwise a figure that is the same in both may still differ between students
        judge.supplied_figures = supplied_figures(solved, blank)
    was_interrupted = solved.was_interrupted or blank.was_interrupted
    controlled = Controlled(
        grading_digest=ledger.edition.grading_digest,
        checker_digest="" if was_interrupted else checker,
        was_confined=judge.launcher.is_confined,
        failures=failed_controls(solved, blank),
    )
    ledger.add_if_changed(controlled)
    drawn = {question.answer_id for question in solved.questions if question.by_hand}
    cells = [saved_cell(cell) for cell in solved.cells if cell.outputs and cell.grade_id in drawn]
    if cells:
        ledger.add_if_changed(SolutionsRun(controlled.grading_digest, keep_cells(ledger, cells)))
    return controlled, solved


def require_passed(failures: Mapping[str, Reason], solved: Result, judge: Judge, consequence: str) -> None:
    """Raise an error that tells the instructor about the first failed control, and what to do about it."""
    for question in solved.questions:
        failure = failures.get(question.grade_id)
        if failure is None:
            continue
        if failure.cause is Cause.BLANK_PASSES:
            raise CourseError(
                f"The blank handout earns points for {question.grade_id!r}, so {consequence}. Make that test fail "
                "until the question is answered, or give it 0 points."
            )
        evidence = _evidence(question, solved)
        heading = f"Your own solution does not pass {question.grade_id!r}, so {consequence}."
        raise CourseError(heading, [*evidence, *_advice("\n".join(evidence), judge)])


def _evidence(question: Question, solved: Result) -> list[str]:
    assert question.verdict is not None
    verdict = question.verdict
    lines = [verdict.message or f"The result was: {verdict.outcome}."]
    if question.test_failure:
        lines += [f"    {question.test_failure.line}", f"    {question.test_failure}"]
    else:
        lines += [f"    {line}" for line in verdict.example.splitlines()]
    errors = ((cell, failure) for cell in solved.cells for failure in cell.failures)
    cell, failure = next(errors, (None, None))
    if cell and failure and str(failure) not in verdict.example:
        where = f"the cell {cell.grade_id!r}" if cell.grade_id else "a cell that has no grade id"
        lines += [f"The first error in the notebook is in {where}:"]
        lines += [f"    line {failure.line_number}:  {failure.line}", f"    {failure}"]
    return lines


def _advice(evidence: str, judge: Judge) -> list[str]:
    advice = []
    if "NotFoundError" in evidence or "No such file" in evidence or "not found" in evidence:
        missing = [name for name in judge.assignment.packing.withheld if PurePosixPath(name).stem in evidence]
        if missing:
            advice.append(
                f"It ran without {', '.join(missing)}. To hand out such a file, name it in the notebook's text."
            )
    if re.search("ModuleNotFoundError|PermissionError", evidence) and judge.launcher.is_confined:
        advice.append("It ran confined, as students' code will, and so could read only installed packages.")
    if judge.table_names:
        advice.append("It ran on an example table. If you have changed the recipe since, add --replace-tables.")
    return [*advice, "Correct the solution or its test in source/, and run the command again."]
