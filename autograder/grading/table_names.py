"""Tell which of a student's files is the table that their notebook reads, after browsers and an LMS have renamed it."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import read_cells
from autograder.notebooks.own_table import file_name, has_table_ending, paths_in


def names_asked_for(notebook: bytes, assignment: Assignment) -> list[str]:
    """The names of the tables that the code mentions, apart from any that the instructor handed out."""
    handed_out = {file_name(path) for path in assignment.packing.handed_out}
    names = [file_name(path) for path in paths_in(read_cells(notebook))]
    return [name for name in names if name not in handed_out]


def best_matches(paths: Sequence[str], names: Sequence[str]) -> tuple[str, list[str]]:
    """The first of the `names` that some file has, and the paths of the files that fit it best.

    If no file has any of them, every table fits the first name, since the student may have renamed theirs.
    """
    for name in names:
        if matches := [path for path in paths if is_renamed(file_name(path), name)]:
            shortest = min(len(file_name(path)) for path in matches)
            return name, [path for path in matches if len(file_name(path)) == shortest]
    tables = [path for path in paths if has_table_ending(path)]
    return next(iter(names), "table.csv"), tables


def is_renamed(name: str, original: str) -> bool:
    """An LMS puts its own words before a name, and changes its spaces. A second copy gains a number, as in `a (1)`."""
    found = PurePosixPath(unquote(name))
    wanted = PurePosixPath(original)
    pattern = rf"(.* )?{re.escape(_words(wanted.stem))}( \d{{1,2}})?"
    return found.suffix.lower() == wanted.suffix.lower() and bool(re.fullmatch(pattern, _words(found.stem)))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))
