"""Rebuild a submission into the notebook that its student meant, and list what that took.

The student's own cells are all kept, in their order. The instructor's cells are restored, each exactly once.
"""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.bundle import bundled
from autograder.notebooks.cells import Cell, OtherNotebook, normalised, read_cells
from autograder.notebooks.matching import by_notebook, identify, in_order, is_from_handout, without_magics
from autograder.notebooks.own_table import OwnTable, table_of, with_local_paths
from autograder.notebooks.pictures import Picture, with_linked_pictures
from autograder.notebooks.versions import dropped_cells, questions_not_given
from autograder.notebooks.witness import Witness, witness_in
from autograder.records.reasons import Cause, Reason

#: What students write on the line for a partner, when they have none.
_NOBODY = ("", "none", "no", "n/a", "na", "-", "no partner", "no one")
_PARTNER = re.compile(r"(?mi)^[#* ]{0,6}partners?\*{0,2}:(.{1,120})$")
_MAX_PARTNERS = 5


@dataclass(frozen=True, eq=False)
class Placed:
    """A cell of the repaired notebook. `part` is None if the student added it."""

    cell: Cell
    part: Part | None = None

    @property
    def role(self) -> Role:
        return self.part.role if self.part else Role.ADDED

    @property
    def is_untouched(self) -> bool:
        """Whether it is a cell of the handout to which the student has added nothing."""
        if self.part is None or self.cell.attachments:
            return False
        return normalised(self.cell.source) in ("", normalised(self.part.handout.source))


@dataclass
class Repaired:
    cells: list[Placed]
    repairs: list[str] = field(default_factory=list)
    #: Questions that a person should look at if they lose marks, with the reason.
    doubts: dict[str, Reason] = field(default_factory=dict)
    witness: Witness = field(default_factory=Witness)
    #: The student's own table, if the problem set asks for one and it came.
    table: OwnTable | None = None

    @property
    def partners(self) -> list[str]:
        """From lines such as "Partner: 1002", in the student's own text or comments."""
        own_texts = [placed.cell.source for placed in self.cells if placed.role in (Role.ANSWER, Role.ADDED)]
        names = []
        for text in own_texts:
            for line in _PARTNER.findall(text):
                names += [name.strip(" *`.\"'") for name in line.split(";")]
        partners = [name for name in dict.fromkeys(names) if name.casefold() not in _NOBODY]
        return partners[:_MAX_PARTNERS]

    def cell_of(self, part: Part) -> Placed:
        return next(placed for placed in self.cells if placed.part is part)

    def added_beside(self, placed: Placed) -> list[Placed]:
        """The student's own cells on either side, as far as the next cells of the handout."""
        start = end = self.cells.index(placed)
        while start > 0 and self.cells[start - 1].part is None:
            start -= 1
        while end + 1 < len(self.cells) and self.cells[end + 1].part is None:
            end += 1
        return [neighbour for neighbour in self.cells[start : end + 1] if neighbour is not placed]


def repair(data: bytes, assignment: Assignment, pictures: Mapping[str, bytes] | None = None) -> Repaired:
    """`pictures` are the files that came beside the notebook, by the address that its text gives each."""
    cells = read_cells(data)
    has_several_notebooks = len(assignment.notebooks) > 1
    is_bundle = any(cell.notebook for cell in cells)
    if has_several_notebooks and not is_bundle:  # one of them was handed in alone
        # If it is like none of them, it is tried as the first.
        name = next(iter(by_notebook({"": data}, assignment) or assignment.notebooks))
        data = bundled({name: data})
        cells = read_cells(data)
    if pictures:
        cells = [_with_pictures(cell, pictures) for cell in cells]
    repaired = _repair_several(cells, assignment) if has_several_notebooks else _repair_one(cells, assignment)
    table = table_of(data) if assignment.takes_own_table else None
    if table:
        _use_local_paths(repaired, table)
    return replace(repaired, witness=witness_in(data), table=table)


def _use_local_paths(notebook: Repaired, table: OwnTable) -> None:
    sentence = f"A path to `{table.name}` was replaced by its name, so that the table which was handed in is read."
    for index, placed in enumerate(notebook.cells):
        source = with_local_paths(placed.cell.source, table) if placed.cell.kind == "code" else placed.cell.source
        if source != placed.cell.source:
            notebook.cells[index] = replace(placed, cell=replace(placed.cell, source=source))
            if sentence not in notebook.repairs:
                notebook.repairs.append(sentence)


def _repair_several(cells: Sequence[Cell], assignment: Assignment) -> Repaired:
    whole = Repaired([])
    is_any_found = False
    for name, notebook in assignment.notebooks.items():
        try:
            own = _repair_one([cell for cell in cells if cell.notebook == name], notebook)
            is_any_found = True
        except OtherNotebook:
            missing = {question.grade_id: Reason(Cause.NOTEBOOK_MISSING, (name,)) for question in notebook.questions}
            own = Repaired([Placed(part.handout, part) for part in notebook.parts], doubts=missing)
        whole.cells += [Placed(replace(placed.cell, notebook=name), placed.part) for placed in own.cells]
        whole.repairs += [sentence for sentence in own.repairs if sentence not in whole.repairs]
        whole.doubts |= own.doubts
    if not is_any_found:
        raise OtherNotebook(f"None of the notebooks is one of {assignment.name}'s. Hand in the right ones.")
    return whole


def _with_pictures(cell: Cell, files: Mapping[str, bytes]) -> Cell:
    if cell.kind != "markdown":
        return cell
    source, attached = with_linked_pictures(cell.source, files)
    return replace(cell, source=source, attachments={**cell.attachments, **attached})


def _repair_one(cells: Sequence[Cell], assignment: Assignment) -> Repaired:
    parts = identify(cells, [*assignment.parts, *_dropped_parts(assignment)])
    if is_from_handout(cells, parts, assignment):
        not_given = questions_not_given(cells, assignment.version, assignment.earlier)
        doubts = dict.fromkeys(not_given, Reason(Cause.OLDER_HANDOUT))
    else:
        doubts = {question.grade_id: Reason(Cause.NOT_FROM_HANDOUT) for question in assignment.questions}

    notebook = Repaired([], doubts=doubts)
    for cell, part in zip(cells, parts, strict=True):
        if part or _has_own_work(cell, assignment):
            notebook.cells.append(Placed(cell, part))
    if any(placed.part and placed.part.grade_id and not placed.cell.grade_id for placed in notebook.cells):
        notebook.repairs.append("Some cells had lost their grading labels, and were recognised by id or content.")

    _restore_cell_types(notebook)
    _resolve_copies(notebook, assignment)
    _restore_edited(notebook, assignment)
    _restore_order(notebook, assignment)
    _move_tests_after_answers(notebook, assignment)
    _gather_answers(notebook, assignment)
    return notebook


def _dropped_parts(assignment: Assignment) -> list[Part]:
    """The cells of questions that are no longer asked.

    They stay where the student has them, because later answers may use their code, but they are not part of any answer.
    """
    ids_in_use = {part.handout.id for part in assignment.parts}
    cells = dropped_cells(assignment.version, assignment.earlier)
    distinct = {cell.grade_id or cell.source: cell for cell in cells}
    parts = []
    for cell in distinct.values():
        handout = replace(cell, id="") if cell.id in ids_in_use else cell
        parts.append(Part(handout, Role.DROPPED, cell.source))
    return parts


def _has_own_work(cell: Cell, assignment: Assignment) -> bool:
    """False for an empty cell, and for a piece of a question that was split off or has since been reworded."""
    if cell.kind == "code":
        return bool(cell.source.strip())
    return _students_addition(cell, assignment) is not None


def _restore_cell_types(notebook: Repaired) -> None:
    for index, placed in enumerate(notebook.cells):
        part = placed.part
        if part is None or part.role is Role.DROPPED or placed.cell.kind == part.handout.kind:
            continue
        is_reused_for_note = part.handout.kind == "code" and not _is_python(placed.cell.source)
        is_wording = part.handout.kind == "markdown" and part.role is not Role.ANSWER
        is_reused_for_code = is_wording and not placed.is_untouched
        if is_reused_for_note or is_reused_for_code:
            notebook.cells[index] = Placed(placed.cell)  # it now counts as a cell that the student added
        else:
            notebook.cells[index] = Placed(replace(placed.cell, kind=part.handout.kind), part)
            notebook.repairs.append(f"{_name(part)} had been changed to another cell type, and was changed back.")


def _resolve_copies(notebook: Repaired, assignment: Assignment) -> None:
    """Copying or splitting a cell copies its label. One copy keeps it, and any that differ count as added cells."""
    for part in assignment.parts:
        copies = [placed for placed in notebook.cells if placed.part is part]
        if len(copies) < 2:
            continue
        main = _main_copy(copies, part)
        cells = []
        outcome = "One was kept."
        for placed in notebook.cells:
            if placed.part is not part or placed is main:
                cells.append(placed)
            elif not placed.is_untouched and placed.cell.source != main.cell.source:
                cells.append(Placed(placed.cell))
                outcome = "Copies that differ were kept, in their order."
        notebook.cells = cells
        notebook.repairs.append(f"{_name(part)} appeared {len(copies)} times. {outcome}")


def _main_copy(copies: Sequence[Placed], part: Part) -> Placed:
    """The copy that keeps the label: for an answer one with work in it, and otherwise one that is unchanged."""
    if part.role is Role.ANSWER:
        preferred = [copy for copy in copies if not copy.is_untouched]
    else:
        preferred = [copy for copy in copies if copy.is_untouched]
    candidates = preferred or copies
    return candidates[-1] if part.role is Role.TEST else candidates[0]


def _restore_edited(notebook: Repaired, assignment: Assignment) -> None:
    """Students put real work into the instructor's cells, so what they wrote there is kept beside the original."""
    cells = []
    for placed in notebook.cells:
        part = placed.part
        is_editable = placed.role is Role.GIVEN and placed.cell.kind == "code"
        if part is None or part.role in (Role.ANSWER, Role.DROPPED) or is_editable:
            cells.append(placed)
            continue
        if part.handout.kind == "code" and _was_edited(placed.cell, part, assignment):
            notebook.repairs.append(f"{_name(part)} differed from the instructor's version, and was restored.")
        original = Placed(part.handout, part)
        addition = _students_addition(placed.cell, assignment)
        if addition is None:
            cells.append(original)
        elif part.role is Role.TEST:  # the addition may hold the answer, so it must run first
            cells += [Placed(addition), original]
        else:
            cells += [original, Placed(addition)]
    notebook.cells = cells


def _was_edited(cell: Cell, part: Part, assignment: Assignment) -> bool:
    text = normalised(cell.source)
    if not text:  # a test that is wholly hidden is handed out as an empty cell
        return bool(normalised(part.handout.source))
    return text not in assignment.handed_out


def _students_addition(cell: Cell, assignment: Assignment) -> Cell | None:
    """None if the cell has only the instructor's lines. Otherwise all of its code, or the new lines of its Markdown."""
    new_lines = [line for line in cell.source.split("\n") if normalised(line) not in assignment.handed_out]
    if not new_lines or normalised(cell.source) in assignment.handed_out:
        return None
    return cell if cell.kind == "code" else replace(cell, source="\n".join(new_lines))


def _restore_order(notebook: Repaired, assignment: Assignment) -> None:
    """Put back the cells that were deleted, and the instructor's cells that were moved."""
    handout_position = {part: position for position, part in enumerate(assignment.parts)}
    submitted_order = [placed.part for placed in notebook.cells if placed.part and placed.part in handout_position]
    present = set(submitted_order)
    unmoved_indices = in_order([handout_position[part] for part in submitted_order])
    in_place = {submitted_order[index] for index in unmoved_indices}
    never_had = _never_had(notebook, assignment)

    for position, part in enumerate(assignment.parts):
        may_be_moved = part.role in (Role.ANSWER, Role.GIVEN)
        if part in in_place or (part in present and may_be_moved):
            continue
        cells = [placed for placed in notebook.cells if placed.part is not part]
        # The part belongs between two cells that are in place. The student may have added cells between those two.
        anchors = {
            index: handout_position[placed.part] for index, placed in enumerate(cells) if placed.part in in_place
        }
        earliest = max((index + 1 for index in anchors if anchors[index] < position), default=0)
        latest = min((index for index in anchors if anchors[index] > position), default=len(cells))
        goes_after_added_cells = part.role in (Role.TEST, Role.ANSWER) or part in never_had
        cells.insert(latest if goes_after_added_cells else earliest, Placed(part.handout, part))
        notebook.cells = cells
        in_place.add(part)

        if part in present:
            notebook.repairs.append(f"{_name(part)} had been moved, and was put back.")
        elif part.grade_id and part.role is not Role.ANSWER and part not in never_had:
            notebook.repairs.append(f"{_name(part)} was missing, and was restored.")


def _move_tests_after_answers(notebook: Repaired, assignment: Assignment) -> None:
    for test in assignment.questions:
        answer = assignment.answer_to(test)
        if test.role is not Role.TEST or answer is None:
            continue
        test_index = notebook.cells.index(notebook.cell_of(test))
        answer_index = notebook.cells.index(notebook.cell_of(answer))
        if test_index < answer_index:
            notebook.cells.insert(answer_index, notebook.cells.pop(test_index))
            notebook.repairs.append(f"{_name(test)} came before its answer, and was moved after it.")


def _never_had(notebook: Repaired, assignment: Assignment) -> set[Part]:
    """The wording, answer and test of each question that was added since this student's handout."""
    present = {placed.part.grade_id for placed in notebook.cells if placed.part}
    new_cells = []
    for grade_id, doubt in notebook.doubts.items():
        if doubt.cause is Cause.OLDER_HANDOUT and grade_id not in present:
            new_cells += assignment.version.sections[grade_id]
    # Two cells may be equal, so they are compared by identity.
    return {part for part in assignment.parts if any(part.handout is cell for cell in new_cells)}


def _gather_answers(notebook: Repaired, assignment: Assignment) -> None:
    """An answer is often written in a new cell, next to the one that was meant for it."""
    for part in assignment.parts:
        if part.role is not Role.ANSWER or not part.is_marked_by_hand:
            continue
        answer = notebook.cell_of(part)
        pieces = _added_cells_of_answer(notebook, answer, part.handout.kind)
        if not pieces:
            continue
        if not answer.is_untouched:
            pieces = sorted([answer, *pieces], key=notebook.cells.index)
        joined = _joined(part.handout.kind, [piece.cell for piece in pieces])
        notebook.cells[notebook.cells.index(pieces[0])] = Placed(joined, part)
        notebook.cells = [placed for placed in notebook.cells if placed not in pieces and placed is not answer]
        if answer.is_untouched or not assignment.takes_own_table:  # a project invites the student to add cells
            notebook.repairs.append(f"{_name(part)} was found by its position under the question.")


def _added_cells_of_answer(notebook: Repaired, answer: Placed, kind: str) -> list[Placed]:
    beside = [placed for placed in notebook.added_beside(answer) if placed.cell.kind == kind]
    if kind != "code":
        return beside
    # Joining code could change what it does. So only the longest cell is taken, and only in place of a blank answer.
    shortest_first = sorted(beside, key=lambda placed: len(placed.cell.source))
    return shortest_first[-1:] if answer.is_untouched else []


def _joined(kind: str, cells: Sequence[Cell]) -> Cell:
    attachments: dict[str, Mapping[str, str]] = {}
    figures: list[Picture] = []
    for cell in cells:
        attachments |= cell.attachments
        figures += cell.saved_figures
    source = "\n\n".join(cell.source for cell in cells)
    return Cell(kind, source, attachments=attachments, saved_figures=figures)


def _is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(without_magics(text)).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _name(part: Part) -> str:
    nouns = {Role.ANSWER: "answer", Role.TEST: "test"}
    return f"The {nouns.get(part.role, 'cell')} `{part.grade_id}`" if part.grade_id else "A cell of the handout"
