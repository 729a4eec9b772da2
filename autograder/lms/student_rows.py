"""Find the headings, the column of ids and the students' rows, in a sheet that may come from anywhere."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.lms.roster import fullest_row, id_columns, listings
from autograder.lms.score_columns import is_from_canvas
from autograder.lms.sheet import Sheet, as_number, candidates

#: Headings that do not say which kind of id is under them.
_ANY_ID = re.compile(r"id|uid|user|(candidate|exam)[ _]?(id|number|no\.?)?")
#: What a row that sums up the class is called. Moodle translates its "Overall average".
_SUMMARY = re.compile(
    r"((overall|group|class) )?(average|mean|median|total|maximum|minimum)( score| mark)?:?|points possible|out of"
    r"|\w*durchschnitt|(moyenne|promedio|m[eé]dia) (g\w+|d\w+ \w+)"
)

#: Takes an id as a sheet writes it and its kind, which may be empty. Says whether the course knows such a student.
IsKnown = Callable[[str, str], bool]


@dataclass(frozen=True, kw_only=True)
class StudentRow:
    row: int
    #: Its number as a spreadsheet shows it.
    number: int
    #: The text in the main column of ids. It may be empty.
    student: str
    name: str
    #: The ids in the columns whose headings say their kind, in the form that the directory uses.
    ids: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class StudentRows:
    sheet: Sheet
    header_row: int
    #: The main column of ids comes first.
    id_columns: Sequence[int]
    #: The kind of id in the main column. Empty if its heading does not say.
    kind: str
    rows: Sequence[StudentRow]


def student_rows(sheet: Sheet, wanted: str | None, is_known: IsKnown) -> StudentRows:
    """`wanted` is the heading of the column of ids, if the instructor gave it. Then no other column's ids are used."""
    if not any(any(sheet.headings(row)) for row in range(len(sheet.rows))):
        raise CourseError(f"{sheet.name} is empty. Give a sheet with a column of ids and a column of scores.")
    first_number = 1
    if _is_two_columns_without_headings(sheet):
        sheet = replace(sheet, rows=[["id", "score"], *sheet.rows])
        first_number = 0

    header_row = _header_row(sheet, wanted)
    headings = sheet.headings(header_row)
    below = [row for row in range(header_row + 1, len(sheet.rows)) if any(sheet.headings(row))]
    below = [row for row in below if sheet.headings(row) != headings]
    kinds = id_columns(sheet, header_row, below, is_canvas=is_from_canvas(headings))
    main = sheet.column_named(header_row, wanted) if wanted else _main_column(sheet, header_row, below, kinds, is_known)
    if is_from_canvas(headings):  # above the students, it has rows for the posting policy and the points
        below = list(dropwhile(lambda row: not sheet.cell(row, headings.index("id")), below))

    texts = {row: sheet.cell(row, main) for row in below}
    listed = {
        listing.row: listing for listing in listings(sheet, header_row, texts, is_canvas=is_from_canvas(headings))
    }
    rows = []
    for row, text in texts.items():
        listing = listed.get(row)
        is_test_student = bool(text) and listing is None
        labels = [text.casefold()] if text else sheet.headings(row)
        is_summary = any(map(_SUMMARY.fullmatch, labels)) and not is_known(text, "")
        if not is_test_student and not is_summary:
            name = listing.name if listing else ""
            ids = listing.ids if listing and not wanted else ()
            rows.append(StudentRow(row=row, number=row + first_number, student=text, name=name, ids=ids))
    return StudentRows(
        sheet=sheet, header_row=header_row, id_columns=[main, *kinds], kind=kinds.get(main, ""), rows=rows
    )


def _is_two_columns_without_headings(sheet: Sheet) -> bool:
    filled = [cells for cells in map(sheet.headings, range(len(sheet.rows))) if any(cells)]
    has_two_columns = len(filled[0]) > 1 and not any(any(cells[2:]) for cells in filled)
    starts_with_score = has_two_columns and as_number(filled[0][1].partition("/")[0]) is not None
    return starts_with_score and not any(_id_headings(sheet, row) for row in range(len(sheet.rows)))


def _header_row(sheet: Sheet, wanted: str | None) -> int:
    """There may be a title or blank rows above it."""
    if wanted:
        found = sheet.first_row_with(wanted.strip().casefold())
        if found is not None:
            return found
    return next((row for row in range(len(sheet.rows)) if _id_headings(sheet, row)), fullest_row(sheet))


def _id_headings(sheet: Sheet, row: int) -> list[int]:
    """The columns in which this row has a heading for ids."""
    of_any_kind = [column for column, heading in enumerate(sheet.headings(row)) if _ANY_ID.fullmatch(heading)]
    return sorted({*of_any_kind, *id_columns(sheet, row, [], is_canvas=False)})


def _main_column(sheet: Sheet, header_row: int, rows: Sequence[int], kinds: dict[int, str], is_known: IsKnown) -> int:
    """The column with the most known ids. One with another heading than an id's must have mostly known ids."""
    headings = sheet.headings(header_row)

    def texts(column: int) -> list[str]:
        return [text for row in rows if (text := sheet.cell(row, column))]

    def known_count(column: int) -> int:
        return sum(is_known(text, kinds.get(column, "")) for text in texts(column))

    headed = [column for column in _id_headings(sheet, header_row) if texts(column)]
    headed.sort(key=lambda column: kinds.get(column) != "canvas")  # Canvas's own id is the one in its downloads
    if any(map(known_count, headed)):
        return max(headed, key=known_count)
    mostly_known = [column for column in range(len(headings)) if 2 * known_count(column) > len(rows)]
    # Small numbers, such as scores, may equal known ids by chance.
    without_small_numbers = [column for column in mostly_known if any(len(id_key(text)) > 3 for text in texts(column))]
    found = without_small_numbers if headed else without_small_numbers or mostly_known
    if len(found) == 1:
        return found[0]
    if headed and not found:
        return headed[0]
    if not found and "student" in headings:  # it may hold ids, or names
        column = headings.index("student")
        if all(" " not in text for text in texts(column)):
            return column
    if not rows:
        raise CourseError(f"{sheet.name} has only one row. Give a sheet with headings, and a row for each student.")
    choices = candidates(sheet.cell(header_row, column) for column in found or range(len(headings)))
    raise CourseError(
        f"Cannot tell which column of {sheet.name} has the students' ids, and a name is not enough. "
        f"Give one with --id-column: {choices}."
    )
