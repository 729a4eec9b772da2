"""What a student handed in, and which of their files to grade."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.common import limits
from autograder.grading.table_names import best_matches, names_asked_for
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.bundle import bundled
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.matching import by_notebook
from autograder.notebooks.own_table import OwnTable, file_name, has_table_ending, with_table
from autograder.notebooks.pictures import linked_addresses
from autograder.notebooks.repair import Repaired, repair
from autograder.records.reasons import Cause, Reason
from autograder.records.values import Origin


@dataclass(frozen=True)
class File:
    #: Where it is in the download, with / between folders.
    path: str
    #: Returns at most one byte past a limit, by default a notebook's. Raises Unreadable if it cannot be read.
    read: Callable[..., bytes]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def looks_like_notebook(self) -> bool:
        return looks_like_notebook(self.name)


def looks_like_notebook(name: str) -> bool:
    """Browsers and mail programs add endings such as .txt and .json."""
    return ".ipynb" in name.lower() or name.lower().endswith(".json")


@dataclass(frozen=True)
class Submission:
    """The files of one attempt."""

    #: Safe to use as a folder's name.
    student: str
    files: Sequence[File]
    origin: Origin = Origin()


@dataclass(frozen=True)
class Choice:
    file: File
    data: bytes
    #: The repaired notebook, or why there is none.
    notebook: Repaired | Unreadable
    #: Why this may not be the file that the student meant.
    caveat: Reason | None = None
    #: The other files that were used: further notebooks, and pictures by the address that the text gives each.
    other_notebooks: Sequence[File] = ()
    pictures: Mapping[str, File] = field(default_factory=dict)
    #: The file of the student's own table. A copy of it is inside `data`.
    table: File | None = None


def choose(files: Sequence[File], assignment: Assignment) -> Choice:
    """The student's work for this problem set, from among their files."""
    candidates = [file for file in files if file.looks_like_notebook] or _other_work(files, assignment)
    candidates.sort(key=lambda file: (file.name != f"{assignment.name}.ipynb", file.path))
    if len(candidates) > limits.NOTEBOOKS_PER_STUDENT:
        problem = f"There are over {limits.NOTEBOOKS_PER_STUDENT} files. Hand in only the notebook."
        return Choice(candidates[0], b"", Unreadable(problem))
    choice = _choose_several(candidates, assignment) if len(assignment.notebooks) > 1 else None
    choice = choice or _choose_one(candidates, assignment)
    if assignment.takes_own_table and isinstance(choice.notebook, Repaired):
        choice = _with_table_among(files, choice, assignment)
    return replace(choice, pictures=_pictures(choice, files))


def with_own_table(choice: Choice, table: OwnTable, assignment: Assignment) -> Choice:
    data = with_table(choice.data, table)
    try:
        return replace(choice, data=data, notebook=repair(data, assignment))
    except Unreadable as problem:  # the two together are too large
        return replace(choice, notebook=problem)


def _other_work(files: Sequence[File], assignment: Assignment) -> list[File]:
    """With no notebook, a document such as a PDF comes before a table, and a table before an LMS's own receipt."""
    if not assignment.takes_own_table:
        return list(files)
    tables = [file for file in files if has_table_ending(file.name)]
    documents = [file for file in files if file not in tables and not file.name.endswith((".txt", "onlinetext.html"))]
    return documents or tables or list(files)


def _with_table_among(files: Sequence[File], choice: Choice, assignment: Assignment) -> Choice:
    """Unchanged if no table can be used, or if different files could be the one that is meant."""
    handed_out = {file_name(path) for path in assignment.packing.handed_out}
    by_path = {file.path: file for file in files if file.name not in handed_out}
    name, paths = best_matches(list(by_path), names_asked_for(choice.data, assignment))
    beside_notebook = [path for path in paths if PurePosixPath(path).parent == PurePosixPath(choice.file.path).parent]
    candidates = [by_path[path] for path in beside_notebook or paths]
    if not candidates:
        return choice
    content = contents(candidates[0])
    if not 0 < len(content) <= limits.OWN_TABLE_BYTES or any(contents(file) != content for file in candidates[1:]):
        return choice
    return with_own_table(replace(choice, table=candidates[0]), OwnTable(name, content), assignment)


def _choose_several(files: Sequence[File], assignment: Assignment) -> Choice | None:
    """One file for each of the assignment's notebooks, in a bundle. None if no file is any of them."""
    by_path = {file.path: file for file in files}
    copies = by_notebook({file.path: contents(file) for file in files}, assignment)
    choices = {name: _choose_one([by_path[path] for path in paths], assignment) for name, paths in copies.items()}
    if not choices:
        return None
    first, *others = choices.values()
    data = bundled({name: choice.data for name, choice in choices.items()})
    caveat = next((choice.caveat for choice in choices.values() if choice.caveat), None)
    return replace(
        _read(File(first.file.path, lambda: data), assignment),
        caveat=caveat,
        other_notebooks=[choice.file for choice in others],
    )


def _pictures(choice: Choice, files: Sequence[File]) -> dict[str, File]:
    """Canvas puts its own words before a file's name, and a number after it if it was uploaded before."""
    cells = choice.notebook.cells if isinstance(choice.notebook, Repaired) and len(files) > 1 else []
    texts = [placed.cell.source for placed in cells if placed.role in (Role.ANSWER, Role.ADDED)]
    found = {}
    for address in [address for text in texts for address in linked_addresses(text)][: limits.PICTURES_PER_STUDENT]:
        wanted = PurePosixPath(unquote(address).replace("\\", "/"))
        pattern = re.compile(rf"(.*(?:_|- ))?{re.escape(wanted.stem)}(-\d+)?{re.escape(wanted.suffix)}", re.IGNORECASE)
        if named := [file for file in files if pattern.fullmatch(file.name)]:
            found[address] = min(named, key=lambda file: len(file.name))
    return found


def contents(file: File) -> bytes:
    """Empty for a file that is too large or cannot be opened."""
    try:
        data = file.read()
    except Unreadable:
        return b""
    return data if len(data) <= limits.NOTEBOOK_BYTES else b""


def _choose_one(candidates: Sequence[File], assignment: Assignment) -> Choice:
    """Among several that differ, the fullest, with a doubt noted."""
    best, versions, damaged = _read(candidates[0], assignment), {}, []
    for file in candidates:
        choice = best if file is candidates[0] else _read(file, assignment)
        if isinstance(choice.notebook, Unreadable):
            if assignment.name.lower() in file.name.lower():
                damaged.append(file.name)
            continue
        if work := _work(choice.notebook):
            versions[hash(work)] = file.name
        if isinstance(best.notebook, Unreadable) or len(work) > len(_work(best.notebook)):
            best = choice
    if isinstance(best.notebook, Repaired) and (len(versions) > 1 or damaged):
        names = ", ".join(sorted({*versions.values(), *damaged, best.file.name}))
        return replace(best, caveat=Reason(Cause.SEVERAL_VERSIONS, (names, best.file.name)))
    return best


def _read(file: File, assignment: Assignment) -> Choice:
    data = b""
    try:
        data = file.read()
        return Choice(file, data, repair(data, assignment))
    except Unreadable as problem:
        return Choice(file, data if len(data) <= limits.NOTEBOOK_BYTES else b"", problem)


def _work(notebook: Repaired) -> tuple[str, ...]:
    written = (
        placed for placed in notebook.cells if placed.role in (Role.ANSWER, Role.ADDED) and not placed.is_untouched
    )
    return tuple(placed.cell.source for placed in written)
