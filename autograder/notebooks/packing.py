"""Decide which of the files beside the instructor's notebook students may have. In doubt, a file stays behind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.notebooks.cells import Cell

_TABLES = {".csv", ".tsv", ".dat", ".xls", ".xlsx", ".parquet", ".feather", ".npy", ".npz", ".dta", ".sav", ".rds"}
_COPY = re.compile(r"\.ipynb|~$|^#|\.(bak|old|orig|swp|tmp)$", re.IGNORECASE)
_KEY = re.compile(r"answer|solution|soln|solved|rubric|expected|hidden|(?<![a-z])(key|sol|grade|mark)s?(?![a-z])")
_EXPORTS = {".pdf", ".html", ".htm", ".md", ".tex", ".docx", ".py", ".rmd", ".qmd", ".zip"}
_WRITING = re.compile(r"""\b(save\w*|to_(?!numpy|frame|list|dict)\w+|dump|write\w*)\(|\bopen\(.*["'][wax]b?["']""")
_MARKERS = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


@dataclass(frozen=True)
class Packing:
    """Files by their path from the notebook's folder."""

    handed_out: dict[str, bytes] = field(default_factory=dict)
    #: Those that only hidden tests read.
    for_tests: dict[str, bytes] = field(default_factory=dict)
    #: Every file that is not handed out, with the reason.
    withheld: dict[str, str] = field(default_factory=dict)


def pack(files: Mapping[str, bytes], stem: str, source: Sequence[Cell], handout: Sequence[Cell]) -> Packing:
    """A file goes out if the handout names it, or if it is data and does not look like an answer key.

    `stem` is the notebook's name, without its ending.
    """
    public = "\n".join(cell.source for cell in handout)
    solutions = _code([cell for cell in source if not cell.is_test])
    tests = _code([cell for cell in source if cell.is_test])
    saved = "\n".join(line[match.start() :] for line in solutions.split("\n") if (match := _WRITING.search(line)))
    packing = Packing()
    for name, content in files.items():
        path = PurePosixPath(name)
        is_export = path.stem == stem and path.suffix.lower() in _EXPORTS and not _is_imported(path, public)
        # A file in a folder is known by its last name alone, unless that could mean another, or the folder is private.
        is_distinct = path.name not in files and not _KEY.search(str(path.parent).lower())
        spellings = {name, path.name} if is_distinct else {name}
        if path.name.startswith("mlr-kit"):
            packing.withheld[name] = "The handout gets a fresh kit, which code that is being graded cannot read."
        elif _COPY.search(path.name) or _MARKERS.search(content) or is_export:
            packing.withheld[name] = "It is a backup, or a copy of a notebook that may hold the solutions."
        elif _is_named(spellings, saved):
            packing.withheld[name] = "Your notebook writes it, so it may be an answer."
        elif _is_named(spellings, public) or _is_imported(path, public) or _is_helper_module(path, solutions, public):
            packing.handed_out[name] = content
        elif (_is_named(spellings, tests) or _is_imported(path, tests)) and not _is_named(spellings, solutions):
            packing.for_tests[name] = content
            packing.withheld[name] = "Only hidden tests use it."
        elif _KEY.search(name.lower()):
            packing.withheld[name] = "It may hold answers, and the handout does not name it."
        elif path.suffix.lower() in _TABLES or _is_in_named_folder(path, public):
            packing.handed_out[name] = content
        else:
            packing.withheld[name] = "It is not a data table, and the handout does not name it."
    return packing


def _code(cells: Sequence[Cell]) -> str:
    """Without comments, where an instructor may well mention the answer key."""
    return "\n".join(re.sub(r"(?m)(^|\s)#.*", "", cell.source) for cell in cells if cell.kind == "code")


def _is_named(spellings: set[str], text: str) -> bool:
    for name in spellings | {each.replace(" ", "%20") for each in spellings}:
        pattern = rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)"
        if "." not in name:  # a name such as "answers" is also a word
            pattern = rf"""["'`]{re.escape(name)}["'`]"""
        if re.search(pattern, text):
            return True
    return False


def _is_imported(path: PurePosixPath, text: str) -> bool:
    module = re.escape(path.parts[0].removesuffix(".py"))
    imported = rf"(?m)^[ \t]*(from {module}[ .]|import (\w+, *)*{module}\b)"
    return path.suffix == ".py" and bool(re.search(imported, text))


def _is_helper_module(path: PurePosixPath, solutions: str, handout: str) -> bool:
    """One that the solutions import, and that the handout mentions by the name that it is imported by."""
    if not _is_imported(path, solutions) or _KEY.search(str(path).lower()):
        return False
    return bool(re.search(rf"(?<![\w-]){re.escape(path.parts[0].removesuffix('.py'))}(?![\w-])", handout))


def _is_in_named_folder(path: PurePosixPath, text: str) -> bool:
    return len(path.parts) > 1 and bool(re.search(rf"(?<![\w-]){re.escape(path.parts[0])}/", text))
