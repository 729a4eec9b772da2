"""What has changed in a problem set since a version that some students may still have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.checking.calls import checked_names
from autograder.notebooks.cells import Cell, squeezed


@dataclass(frozen=True, eq=False)
class Version:
    handout: Sequence[Cell]
    #: The instructor's text of each cell, by grade id. Empty if it is not known.
    sources: Mapping[str, str]

    @cached_property
    def sections(self) -> dict[str, list[Cell]]:
        """For each question, the cells from the previous one to its own: its wording, its answer and its test."""
        found, cells = {}, []
        for cell in self.handout:
            cells.append(cell)
            if cell.points is not None:
                found[cell.grade_id], cells = cells, []
        return found

    @cached_property
    def texts(self) -> set[str]:
        return {squeezed(cell.source) for cell in self.handout}


def questions_not_given(cells: Sequence[Cell], current: Version, earlier: Sequence[Version]) -> set[str]:
    """The questions that were added or replaced since a handout from which `cells` may have been made."""
    written, ids = {squeezed(cell.source) for cell in cells}, {cell.grade_id for cell in cells}
    found = set()
    for old in earlier:
        for question, section in current.sections.items():
            is_added = question not in ids and _is_added(question, old, current)
            new_texts = {squeezed(cell.source) for cell in section} - old.texts - {""}
            if (is_added or _is_replaced(question, old, current)) and not new_texts & written:
                found.add(question)
    return found


def dropped_cells(current: Version, earlier: Sequence[Version]) -> list[Cell]:
    """The cells of earlier handouts that belong to questions which have since been dropped."""
    kept = {cell.grade_id for cell in current.handout}
    sections = (cells for old in earlier for question, cells in old.sections.items() if question not in kept)
    return [
        cell
        for section in sections
        for cell in section
        if (cell.grade_id not in kept if cell.grade_id else squeezed(cell.source) not in current.texts)
    ]


def _is_added(question: str, old: Version, current: Version) -> bool:
    """One more test of an answer that was already asked for, in the same words, is no new question."""
    if question in old.sections:
        return False
    own, asked = current.sections[question], list[Cell]()
    for name, section in current.sections.items():
        asked = section if any(not cell.is_test for cell in section) else asked
        if name == question:
            break
    checked = {name for cell in old.handout for name in checked_names(cell.source)}
    has_new_check = not checked.issuperset(checked_names(current.sources.get(question, "")))
    return asked is own or has_new_check or not old.texts.issuperset(_wording(asked))


def _is_replaced(question: str, old: Version, current: Version) -> bool:
    """New words alone only clarify a question, and a new test alone only corrects it."""
    if question not in old.sections:
        return False
    before, now = old.sections[question], current.sections[question]
    if _wording(before) == _wording(now):
        return False
    if not old.sources:
        return squeezed(before[-1].source) != squeezed(now[-1].source)
    return _key(before, old) != _key(now, current)


def _wording(section: Sequence[Cell]) -> list[str]:
    return [squeezed(cell.source) for cell in section if not cell.is_test]


def _key(section: Sequence[Cell], version: Version) -> list[str]:
    keyed = [cell for cell in section if cell.is_test or cell.nbgrader.get("solution")]
    return [squeezed(version.sources.get(cell.grade_id, "")) for cell in keyed]
