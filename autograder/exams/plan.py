"""Read an exam's plan, which the instructor may have edited. Any fault is reported with its line."""

import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.exams.exam import WrittenQuestion
from autograder.exams.proofs import proof_for_key
from autograder.questions.catalogue import find_drill
from autograder.questions.drill import DrillError
from mlrlib.errors import unknown_name

MOST_QUESTIONS = 60
#: The questions must take between these proportions of the time that is allowed.
LEAST_TIME_FILLED, MOST_TIME_FILLED = 0.7, 1.3
_MOST_BYTES = 2**20
_LARGEST_NUMBER = 10_000
_MOST_PAGES = 10
_MINUTES_FOR_A_POINT = 1.5
_TOP_KEYS = ("title", "minutes", "instructions", "question")
_DRILL_KEYS = ("drill", "points")
_WRITTEN_KEYS = ("text", "answer", "proof", "points", "minutes", "pages")


@dataclass(frozen=True)
class DrillQuestion:
    """A place in the exam that each version fills with a draw from this drill."""

    drill: str
    points: float


@dataclass(frozen=True, kw_only=True)
class Plan:
    title: str
    minutes: float
    instructions: str
    questions: Sequence[DrillQuestion | WrittenQuestion]
    digest: str

    @property
    def points(self) -> float:
        return round(sum(question.points for question in self.questions), 6)


@dataclass(frozen=True)
class _Table:
    """The settings at the top of the plan, or those of one question."""

    values: Mapping[str, Any]
    file_name: str
    all_lines: Sequence[str]
    #: Where it is among those lines, counting from 0.
    span: range

    def refuse(self, key: str, message: str) -> NoReturn:
        """The line at fault is the one that sets `key`, or else the table's first."""
        own = (index for index in self.span if re.match(rf"""[\s\["']*{re.escape(key)}\b""", self.all_lines[index]))
        index = next(own, self.span.start)
        raise CourseError(f"{self.file_name}, line {index + 1}: {message}", [f"    {self.all_lines[index].strip()}"])

    def allow_only(self, keys: Sequence[str]) -> None:
        for key in self.values:
            if key not in keys:
                self.refuse(key, unknown_name("setting", key, keys))

    def text(self, key: str, default: str | None = None) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str) or (default is None and not value.strip()):
            self.refuse(key, f'Give the {key} in quotes, as in {key} = "…".')
        return value.strip()

    def number(self, key: str, default: float | None = None) -> float:
        value = self.values.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= _LARGEST_NUMBER:
            self.refuse(key, f"Give the {key} as a number above 0, as in {key} = 5.")
        return value


def plan_digest(path: Path) -> str:
    """Comments and layout do not count."""
    return _digest(_parsed(read_plan_text(path), path.name))


def read_plan_text(path: Path) -> str:
    if path.stat().st_size > _MOST_BYTES:
        raise CourseError(f"{path} is over 1 MB, which is too large for a plan. Shorten it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise CourseError(f"Cannot read {path}. Save it as UTF-8.") from None


def read_plan(text: str, file_name: str, course: Path | None) -> Plan:
    """`course` is where the instructor's own drills and derivations are."""
    values = _parsed(text, file_name)
    lines = text.split("\n")
    starts = [index for index, line in enumerate(lines) if re.match(r"\s*\[\[\s*question\s*\]\]", line)]
    top = _Table(values, file_name, lines, range(len(lines)))
    top.allow_only(_TOP_KEYS)
    title, minutes = top.text("title"), top.number("minutes")
    listed = values.get("question")
    if not isinstance(listed, list) or not listed or len(listed) != len(starts):
        top.refuse("question", "The plan has no questions, and so no points. Start each with a line [[question]].")
    tables = [
        _Table(fields, file_name, lines, range(start, end))
        for fields, start, end in zip(listed, starts, [*starts[1:], len(lines)], strict=True)
    ]
    if len(tables) > MOST_QUESTIONS:
        tables[MOST_QUESTIONS].refuse("question", f"An exam can have at most {MOST_QUESTIONS} questions.")

    questions, times = zip(*(_question(table, course) for table in tables), strict=True)
    needed = sum(times)
    if not LEAST_TIME_FILLED * minutes <= needed <= MOST_TIME_FILLED * minutes:
        fault, remedy = ("cannot fill", "Add questions") if needed < minutes else ("do not fit in", "Remove questions")
        top.refuse(
            "minutes",
            f"The questions take about {needed:g} minutes, so they {fault} {minutes:g}. "
            f"{remedy}, or change the minutes to {math.ceil(needed)}.",
        )
    return Plan(
        title=title,
        minutes=minutes,
        instructions=top.text("instructions", ""),
        questions=questions,
        digest=_digest(values),
    )


def _parsed(text: str, file_name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        lines = text.rstrip("\n").split("\n")
        place = re.search(r"\(at line (\d+)", str(error))
        number = min(int(place[1]), len(lines)) if place else len(lines)
        cause = re.sub(r" \(at .*", "", str(error))
        advice = "Text goes in quotes, and text with maths between ''' and '''."
        raise CourseError(f"{file_name}, line {number}: {cause}. {advice}", [f"    {lines[number - 1]}"]) from None


def _digest(values: Mapping[str, Any]) -> str:
    return digest(repr(values))


def _question(table: _Table, course: Path | None) -> tuple[DrillQuestion | WrittenQuestion, float]:
    """The question, and the minutes that it takes."""
    if "drill" in table.values:
        table.allow_only(_DRILL_KEYS)
        try:
            drill = find_drill(table.text("drill"), course)
            own_points = drill.draw(0).points
        except DrillError as error:
            table.refuse("drill", f"{error} `mlr drill` lists the drills.")
        return DrillQuestion(drill.name, table.number("points", own_points)), drill.minutes

    table.allow_only([*_WRITTEN_KEYS, "drill"])
    if "text" not in table.values:
        table.refuse("text", 'A question needs drill = "its_name", or the text of a question of your own.')
    for key in ("text", "answer"):
        # Between double quotes, TOML reads the start of \beta or \frac as a control character.
        if re.search(r"[\b\f\t\r][a-z]", table.text(key, "")):
            table.refuse(key, f"Put the {key} between ''' and ''', so that the backslashes of its maths are kept.")
    points = table.number("points")
    pages = table.number("pages", 1)
    if pages != int(pages) or pages > _MOST_PAGES:
        table.refuse("pages", f"Give the pages as a whole number from 1 to {_MOST_PAGES}.")
    answer = table.text("answer", "")
    if "proof" in table.values:
        try:
            answer = proof_for_key(table.text("proof"), answer, course)
        except LookupError as error:
            table.refuse("proof", str(error))
    written = WrittenQuestion(text=table.text("text"), answer=answer, points=points, pages=int(pages))
    return written, table.number("minutes", _MINUTES_FOR_A_POINT * points)
