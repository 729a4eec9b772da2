"""Read a roster before any work has come in, when no download can show which column holds the ids."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.lms import moodle
from autograder.lms.names import letters, participant
from autograder.lms.roster import ID_KINDS, ROUNDED_NUMBER, Listing, is_canvas_sheet, listings
from autograder.lms.sheet import Sheet, candidates
from autograder.records.directory import bare

#: Headings that may stand over ids or over names, written without spaces or punctuation.
_VAGUE_HEADING = re.compile(r"student|user|identifier|number|nr|no|\w+(id|number|nr|no)")
_DIGIT_OR_AT = re.compile(r"[\d@]")


@dataclass(frozen=True)
class ClassList:
    rows: Sequence[Listing]
    #: By row, each student's participant number, if the sheet is Moodle's grading worksheet.
    participants: Mapping[int, str]
    #: The rows that have some text but no id, as a spreadsheet numbers them.
    rows_without_id: Sequence[int]


def read_class_list(sheet: Sheet, id_column: str | None) -> ClassList:
    is_canvas = is_canvas_sheet(sheet)
    numbers = {}
    if moodle.is_worksheet(sheet):
        header_row = moodle.grade_column(sheet, "", None).header_row
        numbers = {row: participant(sheet.cell(row, 0)) for row in range(header_row + 1, len(sheet.rows))}
        ids = {row: "" for row, number in numbers.items() if number}  # students do not know these numbers
    else:
        header_row, column = _named_column(sheet, id_column) if id_column else _likely_column(sheet)
        ids = {row: sheet.cell(row, column).removeprefix("#") for row in _rows_below(sheet, header_row)}
    for row, text in ids.items():
        if ROUNDED_NUMBER.fullmatch(text):
            raise CourseError(
                f"A spreadsheet has rounded the id in row {row + 1} of {sheet.name} to {text}. Download it again."
            )
    rows = [
        row if row.student else replace(row, student=bare(max(row.ids, key=lambda other_id: "@" in other_id)))
        for row in listings(sheet, header_row, ids, is_canvas=is_canvas)
    ]
    if not rows:
        raise CourseError(
            f"{sheet.name} has no student with an id, a login or an email address. Give a roster that has one of "
            "these. If Moodle's worksheet hides them, use Grades > Export > Plain text file."
        )
    _refuse_shared_ids(sheet, rows)
    listed = {row.row for row in rows}
    unlisted = [row + 1 for row in ids if row not in listed and "".join(sheet.rows[row]).strip()]
    return ClassList(rows, numbers, [] if is_canvas else unlisted)  # Canvas has rows that are not students'


def _named_column(sheet: Sheet, wanted: str) -> tuple[int, int]:
    header_row = sheet.first_row_with(wanted.strip().casefold())
    if header_row is None:
        header_row = _first_full_row(sheet)
    return header_row, sheet.column_named(header_row, wanted)


def _likely_column(sheet: Sheet) -> tuple[int, int]:
    """The header's row, which is -1 if there is none, and the first column that has an id for the most students."""
    for row in range(len(sheet.rows)):
        headings = [re.sub(r"[\W_]", "", heading) for heading in sheet.headings(row)]
        columns = [column for column, heading in enumerate(headings) if _is_id_heading(heading)]
        if columns:
            columns.sort(key=lambda column: "mail" in headings[column])  # an address is the last choice
            return row, max(columns, key=lambda column: len(set(_texts(sheet, row, column))))

    first_row = _first_full_row(sheet)
    width = len(sheet.rows[first_row]) if sheet.rows else 0
    filled = [column for column in range(width) if sheet.cell(first_row, column)]
    for column in filled:
        first, *others = _texts(sheet, first_row - 1, column)
        has_vague_heading = _VAGUE_HEADING.fullmatch(letters(first)) and (
            len(filled) > 1 or letters(first) == "student"
        )
        if any(" " in text for text in others):
            continue
        if others and all(_DIGIT_OR_AT.search(text) for text in others):
            has_heading = " " in first or not _DIGIT_OR_AT.search(first)
            return _header_or_none(first_row, has_heading=has_heading), column
        if has_vague_heading or len(filled) == 1:
            return _header_or_none(first_row, has_heading=bool(has_vague_heading)), column
    choices = candidates(sheet.cell(first_row, column) for column in filled)
    raise CourseError(f"Cannot tell which column of {sheet.name} has the ids. Give one with --id-column: {choices}.")


def _header_or_none(first_row: int, *, has_heading: bool) -> int:
    """With no heading, the row above the first stands for the header. It is blank or a title, if it is there."""
    return first_row if has_heading else first_row - 1


def _is_id_heading(heading: str) -> bool:
    return heading == "id" or any(pattern.fullmatch(heading) for pattern in ID_KINDS.values())


def _first_full_row(sheet: Sheet) -> int:
    """The first row that is neither blank nor a title."""
    counts = [sum(bool(text.strip()) for text in cells) for cells in sheet.rows]
    has_one_column = max(counts, default=0) <= 1
    for row, count in enumerate(counts):
        is_title = count == 1 and (not has_one_column or " " in "".join(sheet.rows[row]).strip())
        if count and not is_title:
            return row
    return 0


def _rows_below(sheet: Sheet, header_row: int) -> list[int]:
    """Without any row that repeats the header, as when two sections' files have been joined."""
    header = sheet.rows[header_row] if header_row >= 0 else None
    return [row for row in range(header_row + 1, len(sheet.rows)) if sheet.rows[row] != header]


def _texts(sheet: Sheet, header_row: int, column: int) -> list[str]:
    return [text for row in _rows_below(sheet, header_row) if (text := sheet.cell(row, column))]


def _refuse_shared_ids(sheet: Sheet, rows: list[Listing]) -> None:
    """One student may have two rows, but two students with one id would get one table."""
    first_rows: dict[str, Listing] = {}
    for row in rows:
        first = first_rows.setdefault(id_key(row.student), row)
        if letters(first.name) != letters(row.name):
            raise CourseError(
                f"{sheet.name} gives the id {row.student} to both {first.name!r} and {row.name!r}. Correct it, or "
                "give another column with --id-column."
            )
