"""A CSV file as a spreadsheet saves it, which can be written back with only some cells changed."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.limits import MB

MAX_BYTES = 20 * MB


@dataclass(frozen=True)
class GradeColumn:
    """Where grades go in a system's sheet."""

    header_row: int
    #: The columns that may hold the ids used in the download.
    id_columns: Sequence[int]
    column: int
    #: What the assignment is worth there, as written, if the sheet says.
    points: str | None
    #: Turns the text in an id column into an id.
    read_id: Callable[[str], str] = str
    #: The rows that must not be given a grade, with the reason.
    closed: Mapping[int, str] = field(default_factory=dict)
    #: How the system writes that a student is excused, if it can.
    excused_as: str = ""
    #: The other columns that the system needs to import a grade, and the rows above the students' that it needs.
    needed_columns: Sequence[int] = ()
    needed_rows: Sequence[int] = ()
    #: Moodle skips a row if the grade has been changed since the time in this column, or if it cannot read that.
    time_column: int | None = None


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    delimiter: str
    encoding: str

    def cell(self, row: int, column: int) -> str:
        """The text, with wide digits, hard spaces and the like made plain."""
        return unicodedata.normalize("NFKC", self.rows[row][column]).strip() if column < len(self.rows[row]) else ""

    def headings(self, row: int) -> list[str]:
        """The row's cells in lower case, for comparing."""
        return [self.cell(row, column).casefold() for column in range(len(self.rows[row]))]

    def first_row_with(self, *headings: str) -> int | None:
        """The first row that has any of these headings. There may be a title or blank rows above it."""
        return next((row for row in range(len(self.rows)) if set(headings) & set(self.headings(row))), None)

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> "Sheet":
        """A sheet of only these rows and columns."""
        kept = []
        for row in rows:
            cells = self.rows[row]
            kept.append([cells[column] if column < len(cells) else "" for column in columns])
        return replace(self, rows=kept)

    def column_named(self, header_row: int, wanted: str) -> int:
        """The one column with this name or, failing that, with a name that starts so."""
        headings = self.headings(header_row)
        name = wanted.strip().casefold()
        equal = [column for column, heading in enumerate(headings) if heading == name]
        starting = [column for column, heading in enumerate(headings) if heading.startswith(name)]
        with_canvas_id = [column for column, heading in enumerate(headings) if heading.endswith(f"({name})")]
        found = equal or starting or with_canvas_id
        if len(found) != 1:
            choices = candidates(self.rows[header_row][column] for column in found or range(len(headings)))
            raise CourseError(f"{self.name} has {len(found) or 'no'} columns like {wanted!r}. Choose from: {choices}.")
        return found[0]

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(self.rows)
        return text.getvalue().encode(self.encoding, "surrogateescape")


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise CourseError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path.name} is over {MAX_BYTES // MB} MB. Remove the columns that are not needed.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path.name} is a workbook. Save it as CSV, and give that file.")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding, "surrogateescape")  # bytes that are not UTF-8 are written back as they came
        text = re.sub(r"\Asep=.\r?\n", "", text)  # a note that some programs leave for Excel
        readings = {mark: list(csv.reader(io.StringIO(text, newline=""), delimiter=mark)) for mark in ",;\t|"}
    except (UnicodeError, csv.Error) as error:
        raise CourseError(f"Cannot read {path.name} ({error}). Save it as CSV UTF-8.") from None
    delimiter = max(readings, key=lambda mark: _regularity(readings[mark]))
    return Sheet(path.name, readings[delimiter], delimiter, encoding)


def as_number(text: str) -> float | None:
    """With a decimal point or comma. If it has both, as in 1,200.00, the first only groups the thousands."""
    if "," in text and "." in text:
        text = text.replace("." if decimal_mark(text) == "," else ",", "")
    try:
        number = float(text.replace(",", ".").replace(" ", ""))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def decimal_mark(number: str) -> str:
    return "," if number.rfind(",") > number.rfind(".") else "."


def columns_with(headings: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The column of each of the `wanted` headings that the sheet has, in the order of `wanted`."""
    return [headings.index(heading) for heading in wanted if heading in headings]


def candidates(headers: Iterable[str]) -> str:
    """The headings as a list to choose from, for an error message."""
    return ", ".join(repr(text.strip()) for text in headers if text.strip()) or "(there are none)"


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """The right delimiter splits the most rows into the same number of cells."""
    widths = [len(row) for row in rows if len(row) > 1]
    return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))
