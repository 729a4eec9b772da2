"""The checker's results into the record's own classes, and out again. Only here do the two meet."""

import re
from collections.abc import Sequence

from autograder.checking.verdict import Outcome, Row, Verdict
from autograder.common.files import digest
from autograder.grading.result import Question, Result, ShownCell
from autograder.kit.cell import is_kit_cell
from autograder.notebooks.assignment import Role
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.records.facts import Judged
from autograder.records.marks import run_of
from autograder.records.values import (
    SavedAnswer,
    SavedCell,
    SavedOutcome,
    SavedProofLine,
    SavedResult,
    SavedRole,
    SavedVerdict,
    Seen,
)
from autograder.storage.encoding import from_json, to_json
from autograder.storage.ledger import Ledger

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # as in <matplotlib.lines.Line2D at 0x7f…>, which differs in every run


def judgement(ledger: Ledger, file: str, result: Result, checker_digest: str) -> Judged:
    saved = SavedResult(
        unreadable=result.unreadable,
        is_other_notebook=result.is_other_notebook,
        answers=[_saved_answer(question) for question in result.questions],
        repairs=result.repairs,
        data_id=result.data_id,
        partners=result.partners,
        was_interrupted=result.was_interrupted,
    )
    return saved_judgement(ledger, file, saved, [saved_cell(cell) for cell in result.cells], checker_digest)


def saved_judgement(
    ledger: Ledger, file: str, result: SavedResult, cells: Sequence[SavedCell], checker_digest: str
) -> Judged:
    edition = ledger.edition
    seen = _seen_in(result, cells, run_of(file, edition))
    return Judged(file, edition.grading_digest, checker_digest, result, keep_cells(ledger, cells), seen)


def keep_cells(ledger: Ledger, cells: Sequence[SavedCell]) -> str:
    return ledger.keep(to_json(cells).encode())


def shown_cells(ledger: Ledger, file: str) -> list[SavedCell]:
    """The kit's cell is folded away in the handout, and is no part of the work."""
    return [cell for cell in from_json(Sequence[SavedCell], ledger.file(file)) if not is_kit_cell(cell.source)]


def cells_digest(notebook: bytes) -> str:
    try:
        cells = read_cells(notebook)
    except Unreadable:
        return ""
    return digest(to_json([[cell.kind, cell.source.strip(), list(cell.attachments.values())] for cell in cells]))[:16]


def saved_cell(cell: ShownCell) -> SavedCell:
    role = SavedRole[Role(cell.role).name]
    return SavedCell(
        cell.kind, role, cell.grade_id, cell.source, cell.outputs, cell.attachments, cell.has_failed, cell.notebook
    )


def as_verdict(saved: SavedVerdict) -> Verdict:
    return Verdict(
        outcome=Outcome[saved.outcome.name],
        message=saved.message,
        see=saved.see,
        example=saved.example,
        credit=saved.credit,
        note=saved.note,
        cause=saved.cause,
        proof=tuple(Row(line.line, line.step, line.reason, line.is_fault, line.is_as_typed) for line in saved.proof),
    )


def with_neighbours(cells: Sequence[SavedCell], answer: str) -> list[SavedCell]:
    """An answer's cell, and those of its kind that the student added beside it."""
    start = end = own = next(i for i, cell in enumerate(cells) if cell.grade_id == answer)
    while start > 0 and cells[start - 1].role is SavedRole.ADDED:
        start -= 1
    while end + 1 < len(cells) and cells[end + 1].role is SavedRole.ADDED:
        end += 1
    return [cell for cell in cells[start : end + 1] if cell.kind == cells[own].kind]


def students_cells(cells: Sequence[SavedCell]) -> list[SavedCell]:
    return [cell for cell in cells if cell.role in (SavedRole.ANSWER, SavedRole.ADDED)]


def work_for_task(cells: Sequence[SavedCell], task: str) -> list[SavedCell]:
    """A task has no cell for its answer, so any of the student's work in its notebook may bear on it."""
    notebook = next((cell.notebook for cell in cells if cell.grade_id == task), "")
    return [cell for cell in students_cells(cells) if cell.notebook == notebook]


def _saved_answer(question: Question) -> SavedAnswer:
    return SavedAnswer(
        grade_id=question.grade_id,
        points=question.points,
        by_hand=question.by_hand,
        verdict=None if question.verdict is None else _saved_verdict(question.verdict),
        answer_id=question.answer_id,
        is_blank=question.is_blank,
        doubt=question.doubt,
        value=question.value,
    )


def _saved_verdict(verdict: Verdict) -> SavedVerdict:
    return SavedVerdict(
        outcome=SavedOutcome[verdict.outcome.name],
        message=verdict.message,
        see=verdict.see,
        example=verdict.example,
        credit=verdict.credit,
        note=verdict.note,
        cause=verdict.cause,
        proof=[SavedProofLine(row.line, row.step, row.reason, row.is_fault, row.is_as_typed) for row in verdict.proof],
    )


def _seen_in(result: SavedResult, cells: Sequence[SavedCell], run: str) -> dict[str, Seen]:
    """What a marker sees of each answer and each question, by grade id."""
    answer_ids = [cell.grade_id for cell in cells if cell.role is SavedRole.ANSWER]
    seen = {grade_id: _seen(run, with_neighbours(cells, grade_id), None) for grade_id in answer_ids}
    for answer in result.answers:
        if answer.answer_id:
            own_cells = with_neighbours(cells, answer.answer_id)
        else:
            own_cells = work_for_task(cells, answer.grade_id)
        seen[answer.grade_id] = _seen(run, own_cells, answer)
    return seen


def _seen(run: str, cells: Sequence[SavedCell], answer: SavedAnswer | None) -> Seen:
    """Stored marks name these digests, so what goes into them must not change."""
    outputs = [(kind, _ADDRESS.sub("", content)) for cell in cells for kind, content in cell.outputs]
    pasted = [list(cell.attachments.values()) for cell in cells]
    pictures = sum(kind != "text/plain" for kind, _ in outputs) + sum(map(len, pasted))
    credit, verdict = None, None
    if answer and not answer.by_hand and answer.verdict:
        credit = float(answer.verdict.credit)
        verdict = (answer.verdict.outcome, answer.verdict.message + answer.verdict.note)
    has_failed = answer is not None and answer.by_hand and any(cell.has_failed for cell in cells)
    outcome = [credit, pictures, has_failed]
    content = [[cell.source.strip() for cell in cells], pasted, outputs, verdict]
    return Seen(run, digest(to_json(outcome))[:16], digest(to_json(content))[:16])
