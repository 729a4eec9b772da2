"""Which exercises a notebook checks, found without running it."""

from collections.abc import Sequence
from pathlib import Path

from autograder.checking.calls import checked_names
from autograder.notebooks.cells import Cell, read_cells


def exercises_in_notebook(path: Path) -> set[str]:
    return exercises_in_cells(read_cells(path.read_bytes()))


def exercises_in_cells(cells: Sequence[Cell]) -> set[str]:
    names: set[str] = set()
    for cell in cells:
        if cell.kind == "code":
            names.update(checked_names(cell.source))
    return names
