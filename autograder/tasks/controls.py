"""Run the controls of a problem set, and record what they showed."""

from autograder.grading.controls import failed_controls, grade_controls, supplied_figures
from autograder.grading.judge import Judge
from autograder.grading.result import Result
from autograder.records.facts import Controlled, SolutionsRun
from autograder.records.standing import latest_controls
from autograder.storage.judgements import keep_cells, saved_cell
from autograder.storage.ledger import Ledger


def needs_controls(ledger: Ledger, judge: Judge, checker: str) -> bool:
    """They are run again when anything that could change a result has changed."""
    last = latest_controls(ledger.class_facts(), ledger.edition)
    return last is None or last.checker_digest != checker or last.was_confined != judge.launcher.is_confined


def run_controls(ledger: Ledger, judge: Judge, checker: str) -> tuple[Controlled, Result]:
    """With the result of the instructor's solutions, whose figures are kept for markers."""
    solved, blank = grade_controls(judge)
    judge.supplied_figures = supplied_figures(solved, blank)
    was_interrupted = solved.was_interrupted or blank.was_interrupted
    controlled = Controlled(
        grading_digest=ledger.edition.grading_digest,
        checker_digest="" if was_interrupted else checker,
        was_confined=judge.launcher.is_confined,
        failures=failed_controls(solved, blank),
    )
    ledger.decide(controlled)
    drawn = {question.answer_id for question in solved.questions if question.by_hand}
    cells = [saved_cell(cell) for cell in solved.cells if cell.outputs and cell.grade_id in drawn]
    if cells:
        ledger.decide(SolutionsRun(controlled.grading_digest, keep_cells(ledger, cells)))
    return controlled, solved
