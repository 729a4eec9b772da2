"""Fill in the sheet that the instructor downloaded, and name the feedback to go back with it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates, decimal_mark

#: In place of a problem set's name, for the totals of them all.
TOTALS = "totals"
#: A sheet has two decimals, so grades that differ by less than this are the same.
_ROUNDING_ERROR = 0.011


@dataclass(frozen=True)
class Grade:
    #: None unless the grade is final.
    score: float | None
    #: Why there is none.
    reason: str = ""
    is_excused: bool = False
    #: If given, a higher grade in the sheet is replaced only if it is one of these proportions of the points.
    earlier_shares: Collection[float] | None = None


@dataclass(frozen=True)
class Filled:
    sheet: Sheet
    count: int
    #: Who got no grade in the sheet, with the reason.
    left_out: list[str]


def fill(sheet: Sheet, place: GradeColumn, grades: Mapping[int, Grade], max_score: float, now: datetime) -> Filled:
    """A sheet of the final grades alone, scaled to the sheet's points. `grades` are by row.

    It has no other assignment's column and no row without a grade, so importing it can undo nothing.
    """
    scale = (as_number(place.points) or 0) / max_score if place.points and max_score else 1
    cells = {}
    left_out = []
    for row in body(sheet, place):
        who = _first_id(sheet, place, row)
        if not who:
            continue
        grade = grades.get(row, Grade(None, "missing"))
        already = sheet.cell(row, place.column)
        if already.casefold() in ("ex", "excused"):
            left_out.append(f"{who}: excused in the sheet")
        elif row in grades and row in place.closed:
            left_out.append(f"{who}: {place.closed[row]}")
        elif grade.is_excused and place.excused_as:
            cells[row] = place.excused_as
        elif grade.score is None:
            left_out.append(f"{who}: {grade.reason}")
        elif _was_raised_by_hand(as_number(already), grade, scale, max_score):
            left_out.append(
                f"{who}: the sheet has {already}, which is not from here and is more than {grade.score * scale:.4g}. "
                "Enter that change at the desk, or add --replace"
            )
        else:
            cells[row] = f"{round(grade.score * scale, 2):g}".replace(".", decimal_mark(place.points or ""))
    return Filled(_sheet_to_import(sheet, place, cells, now), len(cells), left_out)


def _first_id(sheet: Sheet, place: GradeColumn, row: int) -> str:
    """Empty if the row is not a student's."""
    for column in place.id_columns:
        if student := place.read_id(sheet.cell(row, column)):
            return student
    return ""


def _sheet_to_import(sheet: Sheet, place: GradeColumn, cells: Mapping[int, str], now: datetime) -> Sheet:
    """`cells` has the text for the grade's column, by row."""
    columns = sorted({*place.needed_columns, place.column})
    top_rows = [place.header_row, *place.needed_rows]
    filled = sheet.part([*top_rows, *cells], columns)
    for line, text in zip(filled.rows[len(top_rows) :], cells.values(), strict=True):
        line[columns.index(place.column)] = text
        if place.time_column is not None:  # Moodle skips a row that is dated before its own last change
            line[columns.index(place.time_column)] = f"{now.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return filled


def _was_raised_by_hand(in_sheet: float | None, grade: Grade, scale: float, max_score: float) -> bool:
    if in_sheet is None or grade.score is None or grade.earlier_shares is None:
        return False
    was_ours = any(abs(share * max_score * scale - in_sheet) < _ROUNDING_ERROR for share in grade.earlier_shares)
    return in_sheet > grade.score * scale + _ROUNDING_ERROR and not was_ours


def ids_by_row(
    sheet: Sheet, place: GradeColumn, students: Collection[str], other_ids: Collection[str] = ()
) -> dict[int, str]:
    """Every row's id, from whichever column holds the most of the `students` or, failing that, of their other ids."""
    keys = set(map(id_key, students))
    other_keys = set(map(id_key, other_ids))
    rows = body(sheet, place)

    def ids_in(column: int) -> dict[int, str]:
        return {row: place.read_id(sheet.cell(row, column)) for row in rows}

    def known_counts(ids: dict[int, str]) -> tuple[int, int]:
        keys_in_column = set(map(id_key, ids.values()))
        return len(keys & keys_in_column), len(other_keys & keys_in_column)

    ids = max(map(ids_in, place.id_columns), key=known_counts)
    row_by_key: dict[str, int] = {}
    for row, text in ids.items():
        if id_key(text) and row_by_key.setdefault(id_key(text), row) != row:
            raise CourseError(f"The id {text} is in two rows of {sheet.name}. Remove one of them.")
    if not any(known_counts(ids)):
        columns = candidates(sheet.rows[place.header_row][column] for column in place.id_columns)
        raise CourseError(
            f"No graded student, such as {min(students)!r}, is in {sheet.name} under {columns}. "
            "Download the sheet from the same assignment as the submissions."
        )
    return {row: ids[row] for row in row_by_key.values()}


def body(sheet: Sheet, place: GradeColumn) -> list[int]:
    """The rows under the header, apart from any that repeat it."""
    header = sheet.rows[place.header_row]
    return [row for row in range(place.header_row + 1, len(sheet.rows)) if sheet.rows[row] != header]


def reply_name(start: str, ending: str) -> str:
    """Each system sends a file to the student whom the start of its name identifies."""
    # Moodle splits the name at underscores, so a person's name must not gain any.
    parts = [folder_name(part[:40]).replace("_", " ") if part else "" for part in start.split("_")]
    return "_".join(parts) + ending
