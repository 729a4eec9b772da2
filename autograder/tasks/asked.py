"""Which exercises a notebook checks, found without running it."""

from collections.abc import Sequence
from pathlib import Path

from autograder.checking.calls import checked_names
from autograder.notebooks.cells import Cell, read_cells


def exercises_asked(source: Path) -> set[str]:
    return exercises_in(read_cells(source.read_bytes()))


def exercises_in(cells: Sequence[Cell]) -> set[str]:
    return {name for cell in cells if cell.kind == "code" for name in checked_names(cell.source)}
