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
from autograder.notebooks.cells import Cell, OtherNotebook, read_cells, squeezed
from autograder.notebooks.matching import by_notebook, identify, in_order, is_from_handout, without_magics
from autograder.notebooks.pictures import with_linked_pictures
from autograder.notebooks.versions import dropped_cells, questions_not_given
from autograder.notebooks.witness import Witness, witness_in
from autograder.records.reasons import Cause, Reason

_NOBODY = ("", "none", "no", "n/a", "na", "-", "no partner", "no one")
_PARTNER = re.compile(r"(?mi)^[#* ]{0,6}partners?\*{0,2}:(.{1,120})$")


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
        if self.part is None or self.cell.attachments:
            return False
        return squeezed(self.cell.source) in ("", squeezed(self.part.handout.source))


@dataclass
class Repaired:
    cells: list[Placed]
    repairs: list[str] = field(default_factory=list)
    #: Questions that a person should look at if they lose marks, with the reason.
    doubts: dict[str, Reason] = field(default_factory=dict)
    witness: Witness = field(default_factory=Witness)

    @property
    def partners(self) -> list[str]:
        """From lines such as "Partner: 1002", in the student's own text or comments."""
        own = (each.cell.source for each in self.cells if each.role in (Role.ANSWER, Role.ADDED))
        named = (name.strip(" *`.\"'") for text in own for line in _PARTNER.findall(text) for name in line.split(";"))
        return list(dict.fromkeys(name for name in named if name.casefold() not in _NOBODY))[:5]

    def cell_of(self, part: Part) -> Placed:
        return next(placed for placed in self.cells if placed.part is part)

    def added_beside(self, placed: Placed) -> list[Placed]:
        """The student's own cells on either side, as far as the next cells of the handout."""
        start = end = self.cells.index(placed)
        while start > 0 and self.cells[start - 1].part is None:
            start -= 1
        while end + 1 < len(self.cells) and self.cells[end + 1].part is None:
            end += 1
        return [each for each in self.cells[start : end + 1] if each is not placed]


def repair(data: bytes, assignment: Assignment, pictures: Mapping[str, bytes] | None = None) -> Repaired:
    """`pictures` are the files that came beside the notebook, by the address that its text gives each."""
    cells = read_cells(data)
    if len(assignment.notebooks) > 1 and not any(cell.notebook for cell in cells):  # one of them, handed in alone
        name = next(iter(by_notebook({"": data}, assignment) or assignment.notebooks))
        cells = read_cells(data := bundled({name: data}))
    cells = [_with_pictures(cell, pictures) for cell in cells] if pictures else cells
    mend = _repair_several if len(assignment.notebooks) > 1 else _repair_one
    return replace(mend(cells, assignment), witness=witness_in(data))


def _repair_several(cells: Sequence[Cell], assignment: Assignment) -> Repaired:
    whole, found = Repaired([]), 0
    for name, notebook in assignment.notebooks.items():
        try:
            own = _repair_one([cell for cell in cells if cell.notebook == name], notebook)
            found += 1
        except OtherNotebook:
            missing = {question.grade_id: Reason(Cause.NOTEBOOK_MISSING, (name,)) for question in notebook.questions}
            own = Repaired([Placed(part.handout, part) for part in notebook.parts], doubts=missing)
        whole.cells += [Placed(replace(placed.cell, notebook=name), placed.part) for placed in own.cells]
        whole.repairs += [sentence for sentence in own.repairs if sentence not in whole.repairs]
        whole.doubts |= own.doubts
    if not found:
        raise OtherNotebook(f"None of the notebooks is one of {assignment.name}'s. Hand in the right ones.")
    return whole


def _with_pictures(cell: Cell, files: Mapping[str, bytes]) -> Cell:
    if cell.kind != "markdown":
        return cell
    source, attached = with_linked_pictures(cell.source, files)
    return replace(cell, source=source, attachments={**cell.attachments, **attached})


def _repair_one(cells: Sequence[Cell], assignment: Assignment) -> Repaired:
    labels = identify(cells, [*assignment.parts, *_dropped_parts(assignment)])
    from_handout = is_from_handout(cells, labels, assignment)
    notebook = Repaired(
        [Placed(*pair) for pair in zip(cells, labels, strict=True) if pair[1] or _is_students(pair[0], assignment)]
    )
    if any(each.part and each.part.grade_id and not each.cell.grade_id for each in notebook.cells):
        notebook.repairs.append("Some cells had lost their grading labels, and were recognised by id or content.")
    if from_handout:
        not_given = questions_not_given(cells, assignment.version, assignment.earlier)
        notebook.doubts = dict.fromkeys(not_given, Reason(Cause.OLDER_HANDOUT))
    else:
        notebook.doubts = {question.grade_id: Reason(Cause.NOT_FROM_HANDOUT) for question in assignment.questions}
    for step in (_restore_kinds, _resolve_copies, _restore_edited, _restore_order, _gather_answers):
        step(notebook, assignment)
    return notebook


def _dropped_parts(assignment: Assignment) -> list[Part]:
    """They stay where the student has them, as later answers may use their code, but are no part of any answer."""
    ids = {part.handout.id for part in assignment.parts}
    cells = dropped_cells(assignment.version, assignment.earlier)
    distinct = {cell.grade_id or cell.source: cell for cell in cells}.values()
    return [Part(replace(cell, id="" if cell.id in ids else cell.id), Role.DROPPED, cell.source) for cell in distinct]


def _is_students(cell: Cell, assignment: Assignment) -> bool:
    """False for an empty cell, and for a piece of a question that was split off or has since been reworded."""
    return bool(cell.source.strip() if cell.kind == "code" else _beyond_handout(cell, assignment))


def _restore_kinds(notebook: Repaired, _: Assignment) -> None:
    for i, placed in enumerate(notebook.cells):
        part = placed.part
        if part is None or part.role is Role.DROPPED or placed.cell.kind == part.handout.kind:
            continue
        if part.handout.kind == "code" and not _is_python(placed.cell.source):
            notebook.cells[i] = Placed(placed.cell)  # the cell was reused for a note
        elif part.handout.kind == "markdown" and part.role is not Role.ANSWER and not placed.is_untouched:
            notebook.cells[i] = Placed(placed.cell)  # or for code
        else:
            notebook.cells[i] = Placed(replace(placed.cell, kind=part.handout.kind), part)
            notebook.repairs.append(f"{_name(part)} had been changed to another cell type, and was changed back.")


def _resolve_copies(notebook: Repaired, assignment: Assignment) -> None:
    """Copying or splitting a cell copies its label. One copy keeps it, and any that differ count as added cells."""
    for part in assignment.parts:
        copies = [placed for placed in notebook.cells if placed.part is part]
        if len(copies) < 2:
            continue
        if part.role is Role.ANSWER:
            keeper = ([copy for copy in copies if not copy.is_untouched] or copies)[0]
        else:
            originals = [copy for copy in copies if copy.is_untouched] or copies
            keeper = originals[-1 if part.role is Role.TEST else 0]
        spare = {copy for copy in copies if copy.is_untouched or copy.cell.source == keeper.cell.source} - {keeper}
        notebook.cells = [
            Placed(placed.cell) if placed.part is part and placed is not keeper else placed
            for placed in notebook.cells
            if placed not in spare
        ]
        kept = "Copies that differ were kept, in their order." if len(spare) < len(copies) - 1 else "One was kept."
        notebook.repairs.append(f"{_name(part)} appeared {len(copies)} times. {kept}")


def _restore_edited(notebook: Repaired, assignment: Assignment) -> None:
    """Students put real work into the instructor's cells, so what they wrote there is kept beside the original."""
    cells = []
    for placed in notebook.cells:
        part = placed.part
        is_editable = placed.role is Role.GIVEN and placed.cell.kind == "code"
        if part is None or part.role in (Role.ANSWER, Role.DROPPED) or is_editable:
            cells.append(placed)
            continue
        original, extra = Placed(part.handout, part), _beyond_handout(placed.cell, assignment)
        text = squeezed(placed.cell.source)
        # A test that is wholly hidden is handed out as an empty cell.
        is_unedited = text in assignment.handed_out if text else not squeezed(part.handout.source)
        if not is_unedited and part.handout.kind == "code":
            notebook.repairs.append(f"{_name(part)} differed from the instructor's version, and was restored.")
        cells += [*extra, original] if part.role is Role.TEST else [original, *extra]
    notebook.cells = cells


def _beyond_handout(cell: Cell, assignment: Assignment) -> list[Placed]:
    new_lines = [line for line in cell.source.split("\n") if squeezed(line) not in assignment.handed_out]
    if not new_lines or squeezed(cell.source) in assignment.handed_out:
        return []
    return [Placed(cell if cell.kind == "code" else replace(cell, source="\n".join(new_lines)))]


def _restore_order(notebook: Repaired, assignment: Assignment) -> None:
    """Put back the cells that were deleted, and the instructor's cells that were moved."""
    position = {part: i for i, part in enumerate(assignment.parts)}
    labelled = [placed.part for placed in notebook.cells if placed.part and placed.part in position]
    anchors = {labelled[i] for i in in_order([position[part] for part in labelled])}
    present, never_had = set(labelled), _never_had(notebook, assignment)
    for part in assignment.parts:
        if part in anchors or (part in present and part.role in (Role.ANSWER, Role.GIVEN)):
            continue
        cells = [placed for placed in notebook.cells if placed.part is not part]
        fixed = [(i, position[placed.part]) for i, placed in enumerate(cells) if placed.part in anchors]
        if part.role in (Role.TEST, Role.ANSWER) or part in never_had:  # after any cells that the student added here
            index = min((i for i, at in fixed if at > position[part]), default=len(cells))
        else:
            index = max((i + 1 for i, at in fixed if at < position[part]), default=0)
        notebook.cells = [*cells[:index], Placed(part.handout, part), *cells[index:]]
        anchors.add(part)
        if part in present:
            notebook.repairs.append(f"{_name(part)} had been moved, and was put back.")
        elif part.grade_id and part.role is not Role.ANSWER and part not in never_had:
            notebook.repairs.append(f"{_name(part)} was missing, and was restored.")

    for test in assignment.questions:
        if test.role is Role.TEST and (answer := assignment.answer_to(test)):
            test_at, answer_at = (notebook.cells.index(notebook.cell_of(part)) for part in (test, answer))
            if test_at < answer_at:
                notebook.cells.insert(answer_at, notebook.cells.pop(test_at))
                notebook.repairs.append(f"{_name(test)} came before its answer, and was moved after it.")


def _never_had(notebook: Repaired, assignment: Assignment) -> set[Part]:
    """The wording, answer and test of each question that was added since this student's handout."""
    present = {placed.part.grade_id for placed in notebook.cells if placed.part}
    added = [
        name for name, doubt in notebook.doubts.items() if doubt.cause is Cause.OLDER_HANDOUT and name not in present
    ]
    cells = {id(cell) for name in added for cell in assignment.version.sections[name]}
    return {part for part in assignment.parts if id(part.handout) in cells}


def _gather_answers(notebook: Repaired, assignment: Assignment) -> None:
    """An answer is often written in a new cell, next to the one that was meant for it."""
    for part in assignment.parts:
        if part.role is not Role.ANSWER or not part.is_marked_by_hand:
            continue
        placed = notebook.cell_of(part)
        beside = [each for each in notebook.added_beside(placed) if each.cell.kind == part.handout.kind]
        if part.handout.kind == "code":  # joining code could change what it does, so the longest stands for the rest
            beside = sorted(beside, key=lambda each: len(each.cell.source))[-1:] if placed.is_untouched else []
        if not beside:
            continue
        pieces = [each for each in notebook.cells if each in beside or (each is placed and not each.is_untouched)]
        joined = Cell(
            part.handout.kind,
            "\n\n".join(each.cell.source for each in pieces),
            attachments={name: image for each in pieces for name, image in each.cell.attachments.items()},
            saved_figures=[figure for each in pieces for figure in each.cell.saved_figures],
        )
        notebook.cells[notebook.cells.index(pieces[0])] = Placed(joined, part)
        notebook.cells = [each for each in notebook.cells if each not in pieces and each is not placed]
        notebook.repairs.append(f"{_name(part)} was found by its position under the question.")


def _is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(without_magics(text)).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _name(part: Part) -> str:
    nouns = {Role.ANSWER: "answer", Role.TEST: "test"}
    return f"The {nouns.get(part.role, 'cell')} `{part.grade_id}`" if part.grade_id else "A cell of the handout"
