"""A problem set as the grader sees it: what each cell is for, and what each test asks."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from string import ascii_lowercase

from autograder.checking.calls import Check, as_check, reads_own_table
from autograder.common.errors import CourseError
from autograder.notebooks.cells import Cell, Unreadable, normalised, read_cells
from autograder.notebooks.packing import Packing
from autograder.notebooks.versions import Version

_HEADING = re.compile(r"(?m)^(#{1,6}) +(.*\S)")
_CODE_BLOCK = re.compile(r"(?s)```.*?```")
#: Another author's notebook may have a function of its own that is called `check`.
_OWN_CHECK = re.compile(r"(?m)^(def check\(|from (?!autograder)[\w.]+ import .*\bcheck\b)")
#: Matches a heading that has its own number, such as "3. Residuals" or "Question 3".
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
    #: Those of the assertions that the handout shows.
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
        parts = [part for part in self.parts if part.handout.notebook == notebook]
        earlier = []
        for version in self.earlier:
            cells = [cell for cell in version.handout if cell.notebook == notebook]
            earlier.append(Version(cells, version.sources))
        return replace(self, parts=parts, earlier=earlier)

    @cached_property
    def version(self) -> Version:
        return Version([part.handout for part in self.parts], {part.grade_id: part.source for part in self.parts})

    @cached_property
    def handed_out(self) -> set[str]:
        """Every cell and line that came from the instructor, in any version, as `normalised` gives it."""
        texts = set()
        for version in (*self.earlier, self.version):
            for cell in version.handout:
                if not cell.is_answer:
                    texts.update(["", cell.source, *cell.source.split("\n")])
        return {normalised(text) for text in texts}

    @cached_property
    def questions(self) -> list[Part]:
        return [part for part in self.parts if part.points is not None]

    @cached_property
    def titles(self) -> dict[str, str]:
        """By grade id, each question's number and title, from the heading above it."""
        if len(self.notebooks) == 1:
            return _titles(self.parts)
        titles = {}
        for file_name, notebook in self.notebooks.items():
            for grade_id, title in notebook.titles.items():
                titles[grade_id] = f"{file_name.removesuffix('.ipynb')}: {title}"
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
    def takes_own_table(self) -> bool:
        """Whether each student hands in a table of data beside the notebook."""
        return any(reads_own_table(part.source) for part in self.parts if part.handout.kind == "code")

    def code_behind(self, question: Part) -> Part | None:
        """In work on a student's own table, the ungraded code just above a written answer. They are marked as one."""
        if not (self.takes_own_table and question.is_marked_by_hand and question.role is Role.ANSWER):
            return None
        above = [part for part in self.parts[: self.parts.index(question)] if part.role in (Role.ANSWER, Role.TEST)]
        is_ungraded_code = above and above[-1].points is None and above[-1].handout.kind == "code"
        return above[-1] if is_ungraded_code else None

    @cached_property
    def tools(self) -> str:
        """The imports and helper functions of the locked cells, which assertions rely on."""
        statements: list[ast.stmt] = []
        for part in self.parts:
            if part.role is Role.LOCKED and part.handout.kind == "code":
                statements += _parse(part.source).body
        kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef)
        return "\n".join(ast.unparse(statement) for statement in statements if isinstance(statement, kinds))


def read_assignment(name: str, source: bytes, handout: bytes) -> Assignment:
    """`source` is the instructor's notebook, and `handout` the student version that was made from it."""
    try:
        originals = {cell.grade_id: cell for cell in read_cells(source) if cell.grade_id}
        cells = read_cells(handout)
        uses_our_check = not any(_OWN_CHECK.search(cell.source) for cell in (*originals.values(), *cells))
        return Assignment(name, [_part(cell, originals.get(cell.grade_id, cell), uses_our_check) for cell in cells])
    except (Unreadable, SyntaxError) as problem:
        raise CourseError(f"Cannot read the instructor's copy of {name}: {problem}") from None


def _part(handout: Cell, original: Cell, uses_our_check: bool) -> Part:
    if original.is_answer:
        return Part(handout, Role.ANSWER, original.source, original.points)
    if not original.is_test:
        role = Role.LOCKED if original.nbgrader.get("locked") else Role.GIVEN
        return Part(handout, role, original.source, original.points)

    checks, assertions = _read_test(original, uses_our_check)
    try:
        _, visible_assertions = _read_test(handout, uses_our_check)
    except SyntaxError:  # the whole body of a loop may be hidden
        visible_assertions = ""
    return Part(
        handout=handout,
        role=Role.TEST,
        source=original.source,
        points=original.points,
        checks=checks,
        assertions=assertions,
        visible_assertions=visible_assertions,
    )


def _read_test(test: Cell, uses_our_check: bool) -> tuple[list[Check], str]:
    """Split a test cell into its calls of `check`, and the code of its other statements."""
    checks = []
    assertions = []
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


def _titles(parts: Sequence[Part]) -> dict[str, str]:
    """A heading with no number gets the question's. Questions that share a numbered heading get letters."""
    titles: dict[str, str] = {}
    for heading, grade_ids in _questions_by_heading(parts):
        for index, grade_id in enumerate(grade_ids):
            if not heading:
                titles[grade_id] = f"Question {index + 1}"
            elif not _NUMBERED.match(heading):
                titles[grade_id] = f"{len(titles) + 1}. {heading}"
            elif len(grade_ids) > 1:
                titles[grade_id] = f"{heading} ({ascii_lowercase[index % 26]})"
            else:
                titles[grade_id] = heading
    return titles


def _questions_by_heading(parts: Sequence[Part]) -> list[tuple[str, list[str]]]:
    """Each heading, with the grade ids of the questions under it. Those above the first heading come under ""."""
    heading = ""
    level = 0
    grade_ids: list[str] = []
    sections = []
    for index, part in enumerate(parts):
        for new_level, new_heading in _headings(part):
            is_notebook_title = index == 0 and new_level == 1
            # Such as "Hint" under "3. Residuals".
            is_within_question = new_level > level and _NUMBERED.match(heading) and not _NUMBERED.match(new_heading)
            if not is_notebook_title and not is_within_question:
                sections.append((heading, grade_ids))
                heading = new_heading
                level = new_level
                grade_ids = []
        if part.points is not None:
            grade_ids.append(part.grade_id)
    return [*sections, (heading, grade_ids)]


def _headings(part: Part) -> list[tuple[int, str]]:
    """The level and the text of each heading that the instructor wrote in this cell."""
    if part.handout.kind != "markdown" or part.role is Role.ANSWER:
        return []
    prose = _CODE_BLOCK.sub("", part.handout.source)
    return [(len(hashes), text) for hashes, text in _HEADING.findall(prose)]


def _parse(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow, and needed only for magics

        return ast.parse(TransformerManager().transform_cell(code))
