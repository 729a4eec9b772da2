"""A problem set as the grader sees it: what each cell is for, and what each test asks."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from autograder.checking.calls import Check, as_check
from autograder.common.errors import CourseError
from autograder.notebooks.cells import Cell, Unreadable, read_cells, squeezed
from autograder.notebooks.packing import Packing
from autograder.notebooks.versions import Version

_HEADING = re.compile(r"(?m)^(#{1,6}) +(.*\S)")
#: Another author's notebook may have a function of its own that is called `check`.
_OWN_CHECK = re.compile(r"(?m)^(def check\(|from (?!autograder)[\w.]+ import .*\bcheck\b)")
_NUMBERED = re.compile(r"\D{0,11}\d")


class Role(StrEnum):
    #: Text, or code that the student may edit but that earns nothing.
    GIVEN = "given"
    LOCKED = "locked"
    ANSWER = "answer"
    TEST = "test"
    #: A cell that is not in the problem set.
    ADDED = "added"
    #: A cell of a question that was in an earlier handout, and is no longer asked.
    DROPPED = "dropped"


@dataclass(frozen=True, eq=False)
class Part:
    """One cell of the problem set."""

    #: The cell as it was handed out.
    handout: Cell
    role: Role
    #: The instructor's version, with its solution or hidden tests.
    source: str
    #: None if the cell is not graded.
    points: float | None = None
    checks: Sequence[Check] = ()
    #: What remains of a test cell without its checks: the instructor's own assertions.
    assertions: str = ""
    #: The same, without any that are hidden.
    visible_assertions: str = ""

    @property
    def grade_id(self) -> str:
        return self.handout.grade_id

    @property
    def is_marked_by_hand(self) -> bool:
        return self.points is not None and self.role is not Role.TEST


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    parts: Sequence[Part]
    #: The files that lie beside the notebook.
    packing: Packing = field(default_factory=Packing)
    #: Earlier versions, which some students may still have.
    earlier: Sequence[Version] = ()

    @cached_property
    def notebooks(self) -> dict[str, "Assignment"]:
        """Each notebook as an assignment of its own, by file name. An only notebook's name here is ""."""
        names = dict.fromkeys(part.handout.notebook for part in self.parts)
        if len(names) <= 1:
            return {next(iter(names), ""): self}
        return {name: self._only(name) for name in names}

    def _only(self, notebook: str) -> "Assignment":
        earlier = [
            Version([cell for cell in old.handout if cell.notebook == notebook], old.sources) for old in self.earlier
        ]
        return replace(self, parts=[part for part in self.parts if part.handout.notebook == notebook], earlier=earlier)

    @cached_property
    def version(self) -> Version:
        return Version([part.handout for part in self.parts], {part.grade_id: part.source for part in self.parts})

    @cached_property
    def handed_out(self) -> set[str]:
        """Every cell and line that came from the instructor, squeezed."""
        cells = [cell for version in (*self.earlier, self.version) for cell in version.handout]
        texts = [cell.source for cell in cells if not cell.nbgrader.get("solution")]
        return {squeezed(each) for text in texts for each in (text, "", *text.split("\n"))}

    @cached_property
    def questions(self) -> list[Part]:
        return [part for part in self.parts if part.points is not None]

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each question's number and title, from the heading above it. Those that share one get letters."""
        if len(self.notebooks) > 1:
            return {
                grade_id: f"{name.removesuffix('.ipynb')}: {title}"
                for name, notebook in self.notebooks.items()
                for grade_id, title in notebook.titles.items()
            }
        under: list[tuple[str, list[str]]] = [("", [])]
        depth = 0
        for place, part in enumerate(self.parts):
            if part.handout.kind == "markdown" and part.role is not Role.ANSWER:
                headings = _HEADING.findall(re.sub(r"(?s)```.*?```", "", part.handout.source))
                for level, text in headings:
                    is_part = len(level) > depth and _NUMBERED.match(under[-1][0]) and not _NUMBERED.match(text)
                    if not is_part and (place or level != "#"):
                        under.append((text, []))
                        depth = len(level)
            if part.points is not None:
                under[-1][1].append(part.grade_id)
        titles = {grade_id: f"Question {number}" for number, grade_id in enumerate(under[0][1], 1)}
        for heading, ids in under[1:]:
            for place, grade_id in enumerate(ids):
                title = heading if _NUMBERED.match(heading) else f"{len(titles) + 1}. {heading}"
                is_shared = len(ids) > 1 and title == heading
                titles[grade_id] = f"{title} ({chr(ord('a') + place % 26)})" if is_shared else title
        return titles

    @property
    def max_score(self) -> float:
        return sum(part.points or 0 for part in self.questions)

    @property
    def auto_max(self) -> float:
        return sum(part.points or 0 for part in self.questions if not part.is_marked_by_hand)

    def answer_to(self, question: Part) -> Part | None:
        """The cell in which the student answers: the question's own, or for a test the nearest code answer above."""
        if question.role is not Role.TEST:
            return question if question.role is Role.ANSWER else None
        parts = self.notebooks[question.handout.notebook].parts
        above = reversed(parts[: parts.index(question)])
        return next((part for part in above if part.role is Role.ANSWER and part.handout.kind == "code"), None)

    @cached_property
    def tools(self) -> str:
        """The imports and helper functions of the locked cells, which assertions rely on."""
        locked = [part.source for part in self.parts if part.role is Role.LOCKED and part.handout.kind == "code"]
        kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef)
        return "\n".join(ast.unparse(node) for code in locked for node in _parse(code).body if isinstance(node, kinds))


def read_assignment(name: str, source: bytes, handout: bytes) -> Assignment:
    try:
        originals = {cell.grade_id: cell for cell in read_cells(source) if cell.grade_id}
        cells = read_cells(handout)
        uses_our_check = not any(_OWN_CHECK.search(cell.source) for cell in (*originals.values(), *cells))
        return Assignment(name, [_part(cell, originals.get(cell.grade_id, cell), uses_our_check) for cell in cells])
    except (Unreadable, SyntaxError) as problem:
        raise CourseError(f"Cannot read the instructor's copy of {name}: {problem}") from None


def _part(handout: Cell, original: Cell, uses_our_check: bool) -> Part:
    settings, points = original.nbgrader, original.points
    if settings.get("solution"):
        return Part(handout, Role.ANSWER, original.source, points)
    if not settings.get("grade"):
        return Part(handout, Role.LOCKED if settings.get("locked") else Role.GIVEN, original.source, points)

    checks, assertions = _read_test(original, uses_our_check)
    try:
        _, visible_assertions = _read_test(handout, uses_our_check)
    except SyntaxError:  # the whole body of a loop may be hidden
        visible_assertions = ""
    return Part(handout, Role.TEST, original.source, points, checks, assertions, visible_assertions)


def _read_test(test: Cell, uses_our_check: bool) -> tuple[list[Check], str]:
    checks, assertions = [], []
    for statement in _parse(test.source).body:
        try:
            check = as_check(statement) if uses_our_check else None
        except ValueError as problem:
            raise CourseError(f"In the test {test.grade_id!r}, {problem}.") from None
        if check:
            checks.append(check)
        else:
            assertions.append(ast.unparse(statement))
    return list(dict.fromkeys(checks)), "\n".join(assertions)


def _parse(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow, and needed only for magics

        return ast.parse(TransformerManager().transform_cell(code))
