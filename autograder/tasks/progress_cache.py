"""The last result of each notebook in a study folder, so that only those that have changed are run again.

This is a cache. Without it every edited notebook is run, and comes out the same.
"""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder import materials
from autograder.checking.shared_files import shared_files
from autograder.checking.tables_file import tables_files
from autograder.common.files import digest, write_whole
from autograder.lms.archive import read_file
from autograder.notebooks.cells import read_cells
from autograder.notebooks.manifest import manifest_in
from autograder.reports.views import program_digest
from autograder.tasks.notebook_progress import NotebookProgress
from autograder.tasks.table_beside import with_table_beside

_FILE_NAME = ".mlr-progress.json"


class ProgressCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE_NAME
        self._entries = _read_entries(self._path)

    def key(self, notebook: Path, source: Path) -> str:
        """A digest of all that could change the result of `notebook`, which is a copy of our `source`.

        Raises Unreadable if the file is not a notebook.
        """
        data = read_file(notebook.resolve())
        read_cells(data)  # raises Unreadable if the file is not a notebook
        data = with_table_beside(data, notebook.parent)
        files = {}
        # A notebook runs in an empty folder, which is given only the files that its handout lists, and any own table.
        if manifest := manifest_in(data):
            shared = [path.name for path in [*shared_files(notebook.parent), *tables_files(notebook.parent)]]
            files = {name: _file_digest(notebook.parent / name) for name in [*manifest.files, *shared]}
        return digest(json.dumps([digest(data), files, _file_digest(source), self._installation_digest]))

    def get(self, name: str, key: str) -> NotebookProgress | None:
        match self._entries.get(name):
            case {"step": dict(fields), "digest": stored_digest} if stored_digest == _entry_digest(key, fields):
                return NotebookProgress(**fields)
        return None

    def put(self, progress: NotebookProgress, key: str) -> None:
        """Saved at once, so that a check that is stopped keeps what it had finished."""
        fields = asdict(progress)
        self._entries[progress.name] = {"step": fields, "digest": _entry_digest(key, fields)}
        with suppress(OSError):  # a folder that cannot be written is only slower to check
            write_whole(self._path, json.dumps(self._entries, indent=1))

    @cached_property
    def _installation_digest(self) -> str:
        """A digest of what every notebook depends on: our code and data, Python, and the libraries."""
        data_files = [materials.EDITIONS, *sorted(materials.DATASETS.iterdir())]
        data = {path.name: _file_digest(path) for path in data_files}
        return digest(json.dumps([program_digest(), data, sys.version, _installed_packages()]))


def _read_entries(path: Path) -> dict[str, Any]:
    try:
        entries = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return entries if isinstance(entries, dict) else {}


def _entry_digest(key: str, fields: dict[str, Any]) -> str:
    """The digest covers the result as well as the key, so a damaged entry looks like one that is out of date."""
    return digest(json.dumps([key, fields]))


def _file_digest(path: Path) -> str:
    try:
        return digest(path.read_bytes()) if path.is_file() else "missing"
    except OSError:
        return "unreadable"


def _installed_packages() -> list[str]:
    """Every package, as a learner may import any. The names of their folders give the versions without an import."""
    found = set()
    for folder in sys.path:
        with suppress(OSError):
            found |= {path.name for path in Path(folder).glob("*.dist-info")}
            # An .egg-info folder may have no version in its name.
            found |= {f"{path.name} {path.stat().st_mtime_ns}" for path in Path(folder).glob("*.egg-info")}
    return sorted(found)
