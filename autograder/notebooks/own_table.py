"""The table of data that a student hands in beside a notebook.

It is kept inside that notebook's metadata. An attempt is then still one file, and a table cannot be parted from its
notebook or reach another.
"""

import base64
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from autograder.common import limits
from autograder.notebooks.cells import Cell

_KEY = "mlr_own_table"
_PATH = r"""(?P<quote>["'])(?P<path>(?:(?!(?P=quote)).){1,400}?\.(?:csv|tsv|txt))(?P=quote)"""
_ANY_PATH = re.compile(_PATH, re.IGNORECASE)
#: A path that is a whole argument or a whole value, and not a piece that is joined to a folder.
_WHOLE_PATH = re.compile(rf"(?P<before>[(=]\s*)[rf]{{0,2}}{_PATH}(?= *(?:[,)#]|$))", re.IGNORECASE | re.MULTILINE)
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*#.*")
_SAFE_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|]+\.(csv|tsv|txt)', re.IGNORECASE)
_LONGEST_NAME_BYTES = 240
_USUAL_NAME = "table.csv"


@dataclass(frozen=True)
class OwnTable:
    #: The name by which the notebook's code asks for it, with no folder.
    name: str
    content: bytes


def has_table_ending(name: str) -> bool:
    return name.lower().endswith((".csv", ".tsv"))


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(path).name


def is_same_name(one: str, other: str) -> bool:
    """Windows and macOS ignore letter case, and macOS stores an accent as a character of its own."""
    return unicodedata.normalize("NFC", one).casefold() == unicodedata.normalize("NFC", other).casefold()


def paths_in(cells: Sequence[Cell]) -> list[str]:
    """The paths of tables that the code mentions, in order."""
    code = "\n".join(_COMMENT_LINE.sub("", cell.source) for cell in cells if cell.kind == "code")
    paths = dict.fromkeys(match["path"] for match in _ANY_PATH.finditer(code))
    return list(paths)[: limits.TABLE_PATHS_PER_NOTEBOOK]


def with_local_paths(code: str, table: OwnTable) -> str:
    """The code, with each path to the table on the student's own computer replaced by the table's name."""

    def local(match: re.Match[str]) -> str:
        is_elsewhere = match["path"] != table.name and is_same_name(file_name(match["path"]), table.name)
        return f'{match["before"]}"{table.name}"' if is_elsewhere else match[0]

    return _WHOLE_PATH.sub(local, code)


def with_table(notebook: bytes, table: OwnTable) -> bytes:
    """`notebook` must be one that `read_cells` can read. Any table that it had is replaced."""
    data = json.loads(notebook, strict=False)
    metadata = data["metadata"] if isinstance(data.get("metadata"), dict) else {}
    stored = {"name": table.name, "base64": base64.b64encode(table.content).decode()}
    return json.dumps(data | {"metadata": metadata | {_KEY: stored}}, indent=1, sort_keys=True).encode()


def table_of(notebook: bytes) -> OwnTable | None:
    """A student could have written this metadata, so its name is not trusted as a path."""
    if _KEY.encode() not in notebook:  # much quicker than parsing
        return None
    try:
        stored = json.loads(notebook, strict=False)["metadata"][_KEY]
        name = stored["name"]
        content = base64.b64decode(stored["base64"])
        is_safe = _SAFE_NAME.fullmatch(name) and len(name.encode()) <= _LONGEST_NAME_BYTES
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return OwnTable(name if is_safe else _USUAL_NAME, content) if len(content) <= limits.OWN_TABLE_BYTES else None
