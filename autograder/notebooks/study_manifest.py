"""The file that marks a study folder, and by which a notebook that the learner has edited is told from our own."""

import hashlib
import json
from pathlib import Path

from autograder.notebooks.cells import Unreadable, read_cells

#: For each notebook that we wrote: the digests of its source in the package, and of the cells that we wrote.
MANIFEST = ".mlr-study.json"


def enclosing_study_folder(start: Path) -> Path | None:
    """The study folder that `start` is, or is in."""
    start = start.resolve()
    return next((folder for folder in [start, *start.parents] if (folder / MANIFEST).is_file()), None)


def is_unedited(folder: Path, name: str) -> bool:
    """Whether the manifest shows that this notebook's cells are as we wrote them."""
    written_cells = read_manifest(folder).get(name, [""])[-1]
    return written_cells == cells_digest((folder / name).read_bytes())


def cells_digest(data: bytes) -> str:
    """Running a notebook changes its outputs, but not this. A file that cannot be read counts as edited."""
    try:
        cells = [(cell.kind, cell.source, cell.attachments) for cell in read_cells(data) if cell.source.strip()]
    except Unreadable:
        return "unreadable"
    return hashlib.sha256(repr(cells).encode()).hexdigest()


def read_manifest(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}  # every notebook that differs from ours then counts as edited, so no work can be overwritten
