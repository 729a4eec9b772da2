"""Work out which cell of the problem set each submitted cell is: by id, then by content."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence

from autograder.checking.calls import checked_names
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.bundle import id_prefix
from autograder.notebooks.cells import Cell, OtherNotebook, Unreadable, normalised, read_cells

_DEFINED = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
#: A shorter first line is too common to identify a cell.
_MIN_FIRST_LINE = 9


def without_magics(code: str) -> str:
    return re.sub(r"(?m)^[%!].*", "", code)


def defined_names(code: str) -> set[str]:
    return {function or value for function, value in _DEFINED.findall(code)}


def identify(cells: Sequence[Cell], parts: Sequence[Part]) -> list[Part | None]:
    """For each cell, the part of the problem set that it is, or None if the student added it."""
    by_grade_id = {part.grade_id: part for part in parts if part.grade_id}
    by_id = {part.handout.id: part for part in parts if part.handout.id}
    by_text = _by_unique_text(parts)
    # Some editors renumber cells, so an id alone does not outweigh text that is exactly another cell's.
    found = [
        by_text.get(normalised(cell.source)) or by_grade_id.get(cell.grade_id) or by_id.get(cell.id) for cell in cells
    ]
    for part in parts:
        if part in found:
            continue
        for index, cell in enumerate(cells):
            if found[index] is None and _resembles(cell, part):
                found[index] = part
                break
    return found


def by_notebook(files: Mapping[str, bytes], assignment: Assignment) -> dict[str, list[str]]:
    """For each of an assignment's several notebooks, the files that are copies of it. Students rename them."""
    copies: dict[str, list[str]] = {}
    for file_name, data in files.items():
        try:
            cells = read_cells(data)
        except Unreadable:
            continue
        original = _most_similar_notebook(cells, file_name, assignment)
        if original is not None:
            copies.setdefault(original, []).append(file_name)
    return copies


def _most_similar_notebook(cells: Sequence[Cell], file_name: str, assignment: Assignment) -> str | None:
    """The one that shares the most grade ids and texts with these cells. The file's name only breaks a tie."""
    texts = [normalised(cell.source) for cell in cells if cell.source.strip()]
    similarity = {}
    for name, notebook in assignment.notebooks.items():
        grade_ids = {part.grade_id for part in notebook.parts}
        shared_ids = sum(id_prefix(name) + cell.grade_id in grade_ids for cell in cells)
        shared_texts = sum(text in notebook.handed_out for text in texts)
        has_its_name = name.removesuffix(".ipynb").casefold() in file_name.casefold()
        similarity[name] = (shared_ids + shared_texts, has_its_name)
    best = max(similarity, key=lambda name: similarity[name])
    shared_count, _ = similarity[best]
    return best if shared_count else None


def in_order(positions: Sequence[int]) -> set[int]:
    """The indices of a longest increasing subsequence: the cells that have not been moved."""
    # ends[k] is the index at which the best subsequence of k + 1 items ends, so far. The best ends on the lowest value.
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for index, position in enumerate(positions):
        length = bisect_left(ends, position, key=positions.__getitem__)
        previous[index] = ends[length - 1] if length else None
        if length == len(ends):
            ends.append(index)
        else:
            ends[length] = index

    kept = set()
    last = ends[-1] if ends else None
    while last is not None:
        kept.add(last)
        last = previous[last]
    return kept


def is_from_handout(cells: Sequence[Cell], found: Sequence[Part | None], assignment: Assignment) -> bool:
    """False for a notebook that only defines the right names. Raises OtherNotebook if it is something else altogether.

    `found` is what `identify` gives for these cells.
    """
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    asked = _exercises_ever_asked(assignment)
    checked = set(checked_names(code)) if asked or "autograder" in code else set()
    tests = {part for part in found if part and part.role is Role.TEST}
    answers = {part for part in found if part and part.role is Role.ANSWER}
    labelled_answers = {part for part, cell in zip(found, cells, strict=True) if part in answers and cell.grade_id}

    evidence_for = max(len(checked & asked), len(tests), len(labelled_answers), _evidence_in_wording(found, assignment))
    evidence_against = len(checked - asked)
    if evidence_against > evidence_for or not (evidence_for or answers):
        raise OtherNotebook(f"The notebook is not {assignment.name}.{_how_it_begins(cells)} Hand in the right one.")
    return evidence_for > 0


def _exercises_ever_asked(assignment: Assignment) -> set[str]:
    names = {check.name for part in assignment.parts for check in part.checks}
    for version in assignment.earlier:
        names |= version.exercise_names
    return names


def _evidence_in_wording(found: Sequence[Part | None], assignment: Assignment) -> int:
    """A problem set with no tests is known by its wording: the number of its cells found, if that is most of them."""
    if any(part.role is Role.TEST for part in assignment.parts):
        return 0
    wording = [part for part in assignment.parts if part.role is not Role.ANSWER]
    count = sum(part in found for part in wording)
    return count if count > len(wording) / 2 else 0


def _how_it_begins(cells: Sequence[Cell]) -> str:
    title = next((_first_line(cell) for cell in cells if cell.kind == "markdown"), "")
    return f' It begins "{title.lstrip("# ")[:60]}".' if title else ""


def _by_unique_text(parts: Sequence[Part]) -> dict[str, Part]:
    """The instructor's cells by their text, without those whose text is also another cell's."""
    texts = [normalised(part.handout.source) for part in parts]
    counts = Counter(texts)
    return {
        text: part
        for text, part in zip(texts, parts, strict=True)
        if text and counts[text] == 1 and not part.handout.is_answer
    }


def _resembles(cell: Cell, part: Part) -> bool:
    if cell.kind != part.handout.kind:
        return False
    if part.handout.is_answer:
        return cell.kind == "code" and bool(defined_names(part.handout.source) & defined_names(cell.source))
    if part.checks:
        return part.checks[0].name in checked_names(cell.source)
    first_line = normalised(_first_line(part.handout))
    return len(first_line) >= _MIN_FIRST_LINE and normalised(_first_line(cell)) == first_line


def _first_line(cell: Cell) -> str:
    return cell.source.strip().split("\n")[0]
