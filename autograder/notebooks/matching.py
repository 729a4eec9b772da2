"""Work out which cell of the problem set each submitted cell is: by id, then by content."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence

from autograder.checking.calls import checked_names
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.bundle import id_prefix
from autograder.notebooks.cells import Cell, OtherNotebook, Unreadable, read_cells, squeezed

_DEFINED = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)


def without_magics(code: str) -> str:
    return re.sub(r"(?m)^[%!].*", "", code)


def defined_names(code: str) -> set[str]:
    return {function or value for function, value in _DEFINED.findall(code)}


def identify(cells: Sequence[Cell], parts: Sequence[Part]) -> list[Part | None]:
    by_grade_id = {part.grade_id: part for part in parts if part.grade_id}
    by_id = {part.handout.id: part for part in parts if part.handout.id}
    by_text = _by_unique_text(parts)
    # Some editors renumber cells, so an id alone does not outweigh text that is exactly another cell's.
    labels = [by_text.get(squeezed(c.source)) or by_grade_id.get(c.grade_id) or by_id.get(c.id) for c in cells]
    for part in parts:
        if part not in labels:
            candidates = [i for i, cell in enumerate(cells) if labels[i] is None and _resembles(cell, part)]
            if candidates:
                labels[candidates[0]] = part
    return labels


def by_notebook(files: Mapping[str, bytes], assignment: Assignment) -> dict[str, list[str]]:
    """For each of an assignment's several notebooks, the files that are copies of it. Students rename them."""
    texts = {name: notebook.handed_out for name, notebook in assignment.notebooks.items()}
    ids = {name: {part.grade_id for part in notebook.parts} for name, notebook in assignment.notebooks.items()}
    copies: dict[str, list[str]] = {}
    for file_name, data in files.items():
        try:
            cells = read_cells(data)
        except Unreadable:
            continue
        likeness = {
            name: (
                sum(id_prefix(name) + cell.grade_id in ids[name] for cell in cells)
                + sum(squeezed(cell.source) in texts[name] for cell in cells if cell.source.strip()),
                name.removesuffix(".ipynb").casefold() in file_name.casefold(),
            )
            for name in texts
        }
        best = max(likeness, key=likeness.__getitem__)
        if likeness[best][0]:
            copies.setdefault(best, []).append(file_name)
    return copies


def in_order(positions: Sequence[int]) -> set[int]:
    """The indices of a longest increasing subsequence: the cells that have not been moved."""
    tails: list[int] = []
    previous: dict[int, int | None] = {}
    for i, position in enumerate(positions):
        length = bisect_left(tails, position, key=positions.__getitem__)
        previous[i] = tails[length - 1] if length else None
        tails[length : length + 1] = [i]
    kept, last = set(), tails[-1] if tails else None
    while last is not None:
        kept.add(last)
        last = previous[last]
    return kept


def is_from_handout(cells: Sequence[Cell], labels: Sequence[Part | None], assignment: Assignment) -> bool:
    """False for a notebook that only defines the right names. Raises an error if it is something else altogether."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    asked = {check.name for part in assignment.parts for check in part.checks}
    asked |= {name for old in assignment.earlier for cell in old.handout for name in checked_names(cell.source)}
    checked = set(checked_names(code)) if asked or "autograder" in code else set()
    tests = {part for part in labels if part and part.role is Role.TEST}
    answers = {
        part for part, cell in zip(labels, cells, strict=True) if part and cell.grade_id and part.role is Role.ANSWER
    }
    own = max(len(checked & asked), len(tests), len(answers))
    if not any(part.role is Role.TEST for part in assignment.parts):  # written answers alone, which have no names
        given = [part for part in assignment.parts if part.role is not Role.ANSWER]
        found = sum(part in labels for part in given)
        own = max(own, found if 2 * found > len(given) else 0)
    if len(checked - asked) > own or not (own or any(part and part.role is Role.ANSWER for part in labels)):
        title = next((cell.source.strip().split("\n")[0] for cell in cells if cell.kind == "markdown"), "")
        begins = f' It begins "{title.lstrip("# ")[:60]}".' if title else ""
        raise OtherNotebook(f"The notebook is not {assignment.name}.{begins} Hand in the right one.")
    return own > 0


def _by_unique_text(parts: Sequence[Part]) -> dict[str, Part]:
    pairs = [(squeezed(part.handout.source), part) for part in parts if not part.handout.nbgrader.get("solution")]
    counts = Counter(squeezed(part.handout.source) for part in parts)
    return {text: part for text, part in pairs if text and counts[text] == 1}


def _resembles(cell: Cell, part: Part) -> bool:
    if cell.kind != part.handout.kind:
        return False
    if part.handout.nbgrader.get("solution"):
        return cell.kind == "code" and bool(defined_names(part.handout.source) & defined_names(cell.source))
    if part.checks:
        return part.checks[0].name in checked_names(cell.source)
    first_line = squeezed(part.handout.source.strip().split("\n")[0])
    return len(first_line) > 8 and squeezed(cell.source.strip().split("\n")[0]) == first_line
