"""Decide which of the files beside the instructor's notebook students may have. In doubt, a file stays behind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.notebooks.cells import Cell

_TABLE_ENDINGS = {
    ".csv",
    ".tsv",
    ".dat",
    ".xls",
    ".xlsx",
    ".parquet",
    ".feather",
    ".npy",
    ".npz",
    ".dta",
    ".sav",
    ".rds",
}
_BACKUP_NAME = re.compile(r"\.ipynb|~$|^#|\.(bak|old|orig|swp|tmp)$", re.IGNORECASE)
_ANSWER_KEY_NAME = re.compile(
    r"answer|solution|soln|solved|rubric|expected|hidden|(?<![a-z])(key|sol|grade|mark)s?(?![a-z])"
)
_EXPORT_ENDINGS = {".pdf", ".html", ".htm", ".md", ".tex", ".docx", ".py", ".rmd", ".qmd", ".zip"}
_WRITES_FILE = re.compile(r"""\b(save\w*|to_(?!numpy|frame|list|dict)\w+|dump|write\w*)\(|\bopen\(.*["'][wax]b?["']""")
_SOLUTION_MARKERS = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


@dataclass(frozen=True)
class Packing:
    """Files by their path from the notebook's folder."""

    handed_out: dict[str, bytes] = field(default_factory=dict)
    #: The files that only hidden tests read.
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
    writing_calls = _calls_that_write_files(solutions)
    packing = Packing()
    for name, content in files.items():
        path = PurePosixPath(name)
        spellings = _spellings(name, files)
        is_export = path.stem == stem and path.suffix.lower() in _EXPORT_ENDINGS and not _is_imported(path, public)
        if path.name.startswith("mlr-kit"):
            packing.withheld[name] = "The handout gets a fresh kit, which code that is being graded cannot read."
        elif _BACKUP_NAME.search(path.name) or _SOLUTION_MARKERS.search(content) or is_export:
            packing.withheld[name] = "It is a backup, or a copy of a notebook that may hold the solutions."
        elif _is_named(spellings, writing_calls):
            packing.withheld[name] = "Your notebook writes it, so it may be an answer."
        elif _is_used(path, spellings, public) or _is_helper_module(path, solutions, public):
            packing.handed_out[name] = content
        elif _is_used(path, spellings, tests) and not _is_named(spellings, solutions):
            packing.for_tests[name] = content
            packing.withheld[name] = "Only hidden tests use it."
        elif _ANSWER_KEY_NAME.search(name.lower()):
            packing.withheld[name] = "It may hold answers, and the handout does not name it."
        elif path.suffix.lower() in _TABLE_ENDINGS or _is_in_named_folder(path, public):
            packing.handed_out[name] = content
        else:
            packing.withheld[name] = "It is not a data table, and the handout does not name it."
    return packing


def _spellings(name: str, files: Mapping[str, bytes]) -> set[str]:
    """The ways in which a notebook may refer to the file with this path."""
    path = PurePosixPath(name)
    spellings = {name}
    # The folder may be left out, unless the rest could mean another file, or the folder seems to hold answers.
    if path.name not in files and not _ANSWER_KEY_NAME.search(str(path.parent).lower()):
        spellings.add(path.name)
    return spellings | {spelling.replace(" ", "%20") for spelling in spellings}


def _calls_that_write_files(code: str) -> str:
    """Each such call, as far as the end of its line."""
    calls = []
    for line in code.split("\n"):
        if call := _WRITES_FILE.search(line):
            calls.append(line[call.start() :])
    return "\n".join(calls)


def _code(cells: Sequence[Cell]) -> str:
    """The code without its comments, where an instructor may well mention the answer key."""
    return "\n".join(re.sub(r"(?m)(^|\s)#.*", "", cell.source) for cell in cells if cell.kind == "code")


def _is_used(path: PurePosixPath, spellings: set[str], text: str) -> bool:
    return _is_named(spellings, text) or _is_imported(path, text)


def _is_named(spellings: set[str], text: str) -> bool:
    for name in spellings:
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
    """Whether the solutions import this module, and the handout mentions its name."""
    if not _is_imported(path, solutions) or _ANSWER_KEY_NAME.search(str(path).lower()):
        return False
    return bool(re.search(rf"(?<![\w-]){re.escape(path.parts[0].removesuffix('.py'))}(?![\w-])", handout))


def _is_in_named_folder(path: PurePosixPath, text: str) -> bool:
    return len(path.parts) > 1 and bool(re.search(rf"(?<![\w-]){re.escape(path.parts[0])}/", text))
