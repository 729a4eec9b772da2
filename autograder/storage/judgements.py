"""Convert the checker's results into the record's own classes, and back again."""

import re
from collections.abc import Sequence

from autograder.checking.verdict import Outcome, Row, Verdict
from autograder.common.files import digest
from autograder.grading.result import Question, Result, ShownCell
from autograder.kit.cell import is_kit_cell
from autograder.notebooks.assignment import Role
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.own_table import table_of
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
    """The fact that records the checker's result for a file. Its cells are stored, but the fact is not yet added."""
    saved = SavedResult(
        unreadable=result.unreadable,
        is_other_notebook=result.is_other_notebook,
        answers=[_saved_answer(question) for question in result.questions],
        repairs=result.repairs,
        data_id=result.data_id,
        partners=result.partners,
        was_interrupted=result.was_interrupted,
        tables=result.tables,
    )
    return saved_judgement(ledger, file, saved, [saved_cell(cell) for cell in result.cells], checker_digest)


def saved_judgement(
    ledger: Ledger, file: str, result: SavedResult, cells: Sequence[SavedCell], checker_digest: str
) -> Judged:
    """Like `judgement`, for a result that is in its stored form already."""
    edition = ledger.edition
    return Judged(
        file=file,
        grading_digest=edition.grading_digest,
        checker_digest=checker_digest,
        result=result,
        cells=keep_cells(ledger, cells),
        seen=_seen_by_grade_id(result, cells, run_of(file, edition)),
    )


def keep_cells(ledger: Ledger, cells: Sequence[SavedCell]) -> str:
    """Store the cells as a file, and return its digest."""
    return ledger.store_file(to_json(cells).encode())


def shown_cells(ledger: Ledger, file: str) -> list[SavedCell]:
    """The cells that `keep_cells` stored, without the cell that loads the kit, which is not part of the work."""
    cells = from_json(Sequence[SavedCell], ledger.file(file))
    return [cell for cell in cells if not is_kit_cell(cell.source)]


def cells_digest(notebook: bytes) -> str:
    """The digest of a notebook's code, text, pasted pictures and own table. Empty if it cannot be read."""
    try:
        cells = read_cells(notebook)
    except Unreadable:
        return ""
    work = [[cell.kind, cell.source.strip(), list(cell.attachments.values())] for cell in cells]
    table = table_of(notebook)
    return _short_digest([work, digest(table.content)] if table else work)


def saved_cell(cell: ShownCell) -> SavedCell:
    return SavedCell(
        kind=cell.kind,
        role=SavedRole[Role(cell.role).name],
        grade_id=cell.grade_id,
        source=cell.source,
        outputs=cell.outputs,
        attachments=cell.attachments,
        has_failed=cell.has_failed,
        notebook=cell.notebook,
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
        proof=tuple(Row(**vars(line)) for line in saved.proof),
    )


def with_neighbours(cells: Sequence[SavedCell], answer: str) -> list[SavedCell]:
    """An answer's cell, and those of its kind that the student added beside it."""
    own = next(cell for cell in cells if cell.grade_id == answer)
    return [cells[position] for position in _positions_around(cells, answer) if cells[position].kind == own.kind]


def cells_of_answer(cells: Sequence[SavedCell], answer: SavedAnswer) -> list[SavedCell]:
    """All that a marker reads as the answer to one question."""
    if not answer.answer_id:
        return work_for_task(cells, answer.grade_id)
    if not answer.code_id:
        return with_neighbours(cells, answer.answer_id)
    positions = {*_positions_around(cells, answer.code_id), *_positions_around(cells, answer.answer_id)}
    return [cells[position] for position in sorted(positions)]


def _positions_around(cells: Sequence[SavedCell], grade_id: str) -> range:
    """Of this cell, and of those that the student added on either side of it."""
    start = end = next(position for position, cell in enumerate(cells) if cell.grade_id == grade_id)
    while start > 0 and cells[start - 1].role is SavedRole.ADDED:
        start -= 1
    while end + 1 < len(cells) and cells[end + 1].role is SavedRole.ADDED:
        end += 1
    return range(start, end + 1)


def students_cells(cells: Sequence[SavedCell]) -> list[SavedCell]:
    return [cell for cell in cells if cell.role in (SavedRole.ANSWER, SavedRole.ADDED)]


def work_for_task(cells: Sequence[SavedCell], task: str) -> list[SavedCell]:
    """A task has no cell for its answer, so any of the student's work in its notebook may belong to it."""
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
        may_use_table=question.may_use_table,
        code_id=question.code_id,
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
        proof=[SavedProofLine(**vars(row)) for row in verdict.proof],
    )


def _seen_by_grade_id(result: SavedResult, cells: Sequence[SavedCell], run: str) -> dict[str, Seen]:
    """What a marker sees of each answer and each question, by grade id."""
    answer_ids = [cell.grade_id for cell in cells if cell.role is SavedRole.ANSWER]
    seen = {grade_id: _seen(run, with_neighbours(cells, grade_id), None) for grade_id in answer_ids}
    for answer in result.answers:
        seen[answer.grade_id] = _seen(run, cells_of_answer(cells, answer), answer)
    return seen


def _seen(run: str, cells: Sequence[SavedCell], answer: SavedAnswer | None) -> Seen:
    """What a marker sees of one answer. Stored marks name these digests, so what goes into them must not change."""
    sources = [cell.source.strip() for cell in cells]
    pasted_pictures = [list(cell.attachments.values()) for cell in cells]
    outputs = []
    for cell in cells:
        for media_type, content in cell.outputs:
            outputs.append((media_type, _ADDRESS.sub("", content)))
    drawn_count = sum(media_type != "text/plain" for media_type, _ in outputs)
    pasted_count = sum(len(pictures) for pictures in pasted_pictures)

    credit = None
    verdict = None
    has_failed = False
    if answer and answer.by_hand:
        has_failed = any(cell.has_failed for cell in cells)
    elif answer and answer.verdict:
        credit = float(answer.verdict.credit)
        verdict = (answer.verdict.outcome, answer.verdict.message + answer.verdict.note)

    return Seen(
        run=run,
        outcome=_short_digest([credit, drawn_count + pasted_count, has_failed]),
        content=_short_digest([sources, pasted_pictures, outputs, verdict]),
    )


def _short_digest(value: object) -> str:
    return digest(to_json(value))[:16]
