"""What has changed in a problem set since a version that some students may still have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.checking.calls import checked_names
from autograder.notebooks.cells import Cell, normalised


@dataclass(frozen=True, eq=False)
class Version:
    handout: Sequence[Cell]
    #: The instructor's text of each cell, by grade id. Empty if it is not known.
    sources: Mapping[str, str]

    @cached_property
    def sections(self) -> dict[str, list[Cell]]:
        """For each question, the cells from the previous one to its own: its wording, its answer and its test."""
        sections = {}
        cells = []
        for cell in self.handout:
            cells.append(cell)
            if cell.points is not None:
                sections[cell.grade_id] = cells
                cells = []
        return sections

    @cached_property
    def texts(self) -> set[str]:
        return {normalised(cell.source) for cell in self.handout}

    @cached_property
    def exercise_names(self) -> set[str]:
        """The exercises that the handout calls `check` on."""
        return {name for cell in self.handout for name in checked_names(cell.source)}


def questions_not_given(cells: Sequence[Cell], current: Version, earlier: Sequence[Version]) -> set[str]:
    """The questions that were added or replaced since a handout from which `cells` may have been made."""
    submitted_texts = {normalised(cell.source) for cell in cells}
    submitted_ids = {cell.grade_id for cell in cells}
    not_given = set()
    for old in earlier:
        for question, section in current.sections.items():
            new_texts = {normalised(cell.source) for cell in section} - old.texts - {""}
            if new_texts & submitted_texts:  # the student has the new question
                continue
            is_added = question not in submitted_ids and _is_added(question, old, current)
            if is_added or _is_replaced(question, old, current):
                not_given.add(question)
    return not_given


def dropped_cells(current: Version, earlier: Sequence[Version]) -> list[Cell]:
    """The cells of earlier handouts that belong to questions which have since been dropped."""
    current_ids = {cell.grade_id for cell in current.handout}

    def is_still_used(cell: Cell) -> bool:
        return cell.grade_id in current_ids if cell.grade_id else normalised(cell.source) in current.texts

    dropped = []
    for old in earlier:
        for question, section in old.sections.items():
            if question not in current_ids:
                dropped += [cell for cell in section if not is_still_used(cell)]
    return dropped


def _is_added(question: str, old: Version, current: Version) -> bool:
    """One more test of an answer that was already asked for, in the same words, is not a new question."""
    if question in old.sections:
        return False
    if _wording(current.sections[question]):
        return True
    has_new_check = not old.exercise_names.issuperset(checked_names(current.sources.get(question, "")))
    return has_new_check or not old.texts.issuperset(_wording_above(question, current))


def _wording_above(test: str, version: Version) -> list[str]:
    """For a test that follows straight after another, the wording and the answer cell that they share."""
    wording: list[str] = []
    for question, section in version.sections.items():
        if question == test:
            break
        wording = _wording(section) or wording
    return wording


def _is_replaced(question: str, old: Version, current: Version) -> bool:
    """New words alone only clarify a question, and a new test alone only corrects it."""
    if question not in old.sections:
        return False
    before = old.sections[question]
    now = current.sections[question]
    if _wording(before) == _wording(now):
        return False
    if not old.sources:  # only the handout is known, so compare the graded cell as it was handed out
        return normalised(before[-1].source) != normalised(now[-1].source)
    return _solutions_and_tests(before, old) != _solutions_and_tests(now, current)


def _wording(section: Sequence[Cell]) -> list[str]:
    return [normalised(cell.source) for cell in section if not cell.is_test]


def _solutions_and_tests(section: Sequence[Cell], version: Version) -> list[str]:
    return [normalised(version.sources.get(cell.grade_id, "")) for cell in section if cell.is_test or cell.is_answer]
