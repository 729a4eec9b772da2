"""Find a learner's own table on their computer, so that their notebook can be checked with it."""

from pathlib import Path

from autograder.checking.calls import reads_own_table
from autograder.common import limits
from autograder.lms.archive import read_file
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.own_table import OwnTable, file_name, is_same_name, paths_in, with_table


def with_table_beside(notebook: bytes, folder: Path) -> bytes:
    """The notebook with the table that its code reads. It is unchanged if there is none that could be handed in."""
    cells = read_cells(notebook)
    if not any(reads_own_table(cell.source) for cell in cells if cell.kind == "code"):
        return notebook
    for path in paths_in(cells):
        name = file_name(path)
        try:
            beside = [file for file in sorted(folder.iterdir()) if is_same_name(file.name, name)]
            found = next((file for file in [folder / path, *beside] if file.is_file()), None)
            content = read_file(found.resolve(), limits.OWN_TABLE_BYTES) if found else b""
        except (OSError, Unreadable):  # such as a text that only looks like a path
            continue
        if 0 < len(content) <= limits.OWN_TABLE_BYTES:
            return with_table(notebook, OwnTable(name, content))
    return notebook
