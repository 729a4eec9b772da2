"""Moodle: the names in its download, its offline grading worksheet, and its gradebook's export."""

import re
from collections.abc import Mapping, Sequence

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.grading.submission import File
from autograder.lms.export import TOTALS, body
from autograder.lms.names import EntryNames, Label, letters, matches, participant
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates, columns_with
from autograder.lms.titles import has_name
from autograder.records.values import Origin, System

#: Moodle puts everyone who has no group in this one, which has no id. They need not have worked together.
DEFAULT_GROUP = "default-group"
_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?:_.*)?")
# "Draft (not submitted)" has its brackets in each translation that we have seen. A reopened attempt is a draft too.
_DRAFT = re.compile(r"draft|reopened|[^-(（]*[(（]", re.IGNORECASE)
_DATE = re.compile(r"-|.{0,40}\d{4}.{0,20}\d:\d\d.{0,10}")
_NAME_HEADINGS = ("first name", "last name", "surname")
#: No submission, draft, submitted and reopened.
_STATUS_COUNT = 4
#: "No" in the column "Grade can be changed", in each language.
_NO = ("no", "nein", "non", "nee", "não", "nej", "nei", "nie", "ne", "nem", "ei", "nu", "hayır", "нет", "いいえ", "否")


def label(names: EntryNames) -> dict[File, Label]:
    """`{full name}_{participant id}_assignsubmission_file`, as a folder or as the start of the file's name.

    In a team assignment, the name and the id are the group's.
    """
    labels = {}
    for file, match in matches(names, _NAME).items():
        number = f"_{match['id']}" if match["id"] else ""
        reply = f"{match['name'].replace('_', ' ')}{number}_assignsubmission_file_"
        labels[file] = Label(match["id"] or DEFAULT_GROUP, Origin(System.MOODLE, name=match["name"], reply=reply))
    return labels


def group_column(sheet: Sheet, place: GradeColumn, names: Mapping[str, str]) -> int | None:
    """The worksheet's column of groups, if the work is by groups. `names` has the name that came with each upload's id.

    It stands between the status and the grade. Where its heading is translated, the download's names show it.
    """
    headings = sheet.headings(place.header_row)
    rows = body(sheet, place)
    name_by_id = {id_key(student): letters(name) for student, name in names.items()}
    names_in_download = set(name_by_id.values()) - {""}

    possible = columns_with(headings, ["group"]) or [
        column
        for column in range(2, place.column)
        if column not in place.id_columns and headings[column] != "full name"
    ]
    for column in possible:
        if any(letters(sheet.cell(row, column)) in names_in_download for row in rows):
            return column

    # No upload has a group's name. The work is still by groups, unless the uploads are named for the participants.
    if "group" not in headings or not names:
        return None
    for row in rows:
        upload_name = name_by_id.get(id_key(participant(sheet.cell(row, place.id_columns[0]))), "")
        cells = [letters(sheet.cell(row, column)) for column in range(place.column)]
        # Older versions name a team's work once for each member, as "Owls-Full Name".
        if any(cell and upload_name.endswith(cell) for cell in cells):
            return None
    return headings.index("group")


def is_worksheet(sheet: Sheet) -> bool:
    try:
        place = grade_column(sheet, "", None)
    except CourseError:
        return False
    return place.id_columns == [0] or "identifier" in sheet.headings(place.header_row)


def column_in_any_sheet(sheet: Sheet, name: str, wanted: str | None) -> GradeColumn:
    """Where the totals or an exam's scores go, in either a grading worksheet or the export of the gradebook."""
    return grade_column(sheet, name, wanted) if is_worksheet(sheet) else _gradebook_column(sheet, name, wanted)


def _gradebook_column(sheet: Sheet, name: str, wanted: str | None) -> GradeColumn:
    """Where the grades go in the export of the course's gradebook, which does not say what a column is out of."""
    id_headings = ("email address", "id number", "username")
    header_row = sheet.first_row_with(*id_headings)
    if header_row is None:
        raise CourseError(
            f"{sheet.name} has no column of email addresses. In Moodle, use Grades > Export > Plain text file."
        )
    headings = sheet.headings(header_row)
    id_columns = columns_with(headings, id_headings)
    name_columns = [column for column, heading in enumerate(headings) if heading in _NAME_HEADINGS]
    return GradeColumn(
        header_row=header_row,
        id_columns=id_columns,
        column=sheet.column_named(header_row, wanted) if wanted else _grade_item(sheet, header_row, name),
        points=None,
        needed_columns=[*name_columns, *id_columns],
    )


def _grade_item(sheet: Sheet, header_row: int, name: str) -> int:
    """The one grade item with the exam's name in its title, or with "total", other than Moodle's own course total."""
    headings = sheet.headings(header_row)
    grade_items = [
        column
        for column, heading in enumerate(headings)
        if heading.endswith("(real)") and not heading.endswith("course total (real)")
    ]
    if name == TOTALS:
        named = [column for column in grade_items if "total" in headings[column]]
    else:
        # A heading may start with the kind of activity, as "Quiz: Midterm (Real)" does.
        named = [column for column in grade_items if has_name(headings[column].split(": ", 1)[-1], name)]
    if len(named) != 1:
        choices = candidates(sheet.rows[header_row][column] for column in named or grade_items)
        what = "the totals" if name == TOTALS else name
        raise CourseError(f"Cannot tell which column of {sheet.name} is for {what}. Give one with --column: {choices}.")
    return named[0]


def grade_column(sheet: Sheet, _: str, wanted: str | None) -> GradeColumn:
    """Where the grades go in the grading worksheet. `wanted` is the column that the instructor named, if any.

    The headings are translated, so where the English ones are absent, the columns are known by their contents.
    """
    header_row, id_column, rows = _find_participants(sheet)
    headings = sheet.headings(header_row)
    grade, maximum = _grade_and_maximum_columns(sheet, header_row, rows, wanted)
    if not _is_one_number(sheet, rows, maximum):
        raise CourseError(
            f"{sheet.name} does not give one maximum grade in every row. Download it again, "
            "and check in Moodle that the assignment's grade type is Point."
        )
    time_column = _time_of_grade(sheet, headings, rows, maximum)
    return GradeColumn(
        header_row=header_row,
        id_columns=[id_column],
        column=grade,
        points=sheet.cell(rows[0], maximum),
        read_id=participant,
        closed=_closed_rows(sheet, headings, rows, grade, maximum),
        needed_columns=_needed_columns(headings, time_column),
        time_column=time_column,
    )


def _find_participants(sheet: Sheet) -> tuple[int, int, list[int]]:
    """Returns the header's row, the column of ids, and the participants' rows."""
    table_rows = [row for row, cells in enumerate(sheet.rows) if _has_several_values(cells)]
    header_row = next((row for row in table_rows if "identifier" in sheet.headings(row)), None)
    id_column = 0 if header_row is None else sheet.headings(header_row).index("identifier")
    rows = [row for row in table_rows if row > (header_row or 0) and participant(sheet.cell(row, id_column))]
    if not rows or rows[0] == table_rows[0]:
        raise CourseError(f"{sheet.name} lists no participants. In Moodle, use Download grading worksheet.")
    if header_row is None:
        header_row = max(row for row in table_rows if row < rows[0])
    return header_row, id_column, rows


def _has_several_values(cells: Sequence[str]) -> bool:
    """False for a title or a blank row."""
    return sum(bool(text.strip()) for text in cells) > 1


def _grade_and_maximum_columns(
    sheet: Sheet, header_row: int, rows: Sequence[int], wanted: str | None
) -> tuple[int, int]:
    """The maximum is the same number in every row, and stands just after the grade."""
    headings = sheet.headings(header_row)
    maximums = columns_with(headings, ["maximum grade"]) or [
        column for column in range(1, len(headings)) if _is_one_number(sheet, rows, column)
    ]
    if wanted or "grade" in headings:
        grade = sheet.column_named(header_row, wanted or "grade")
    elif len(maximums) == 1:
        grade = maximums[0] - 1
    else:
        header = sheet.rows[header_row]
        choices = candidates([header[maximum - 1] for maximum in maximums] or header)
        raise CourseError(f"Cannot tell which column of {sheet.name} is the grade. Give one with --column: {choices}.")
    is_maximum_known = len(maximums) == 1 and maximums[0] != grade
    return grade, maximums[0] if is_maximum_known else grade + 1


def _time_of_grade(sheet: Sheet, headings: Sequence[str], rows: Sequence[int], maximum: int) -> int | None:
    """The column "Last modified (grade)", which in any language is the last to hold dates."""
    if _is_in_english(headings):
        return headings.index("last modified (grade)") if "last modified (grade)" in headings else None
    for column in reversed(range(maximum, len(headings))):
        if all(_DATE.fullmatch(sheet.cell(row, column)) for row in rows):
            return column
    return None


def _needed_columns(headings: Sequence[str], time_column: int | None) -> list[int]:
    """All but the feedback comments, which would replace any that were written since. They come after the time."""
    end = time_column + 1 if time_column and not _is_in_english(headings) else len(headings)
    return [column for column in range(end) if headings[column] not in ("feedback comments", "online text")]


def _is_in_english(headings: Sequence[str]) -> bool:
    return "identifier" in headings


def _closed_rows(
    sheet: Sheet, headings: Sequence[str], rows: Sequence[int], grade: int, maximum: int
) -> dict[int, str]:
    """The rows that must not be given a grade, with the reason. `grade` and `maximum` are columns."""
    status_column = headings.index("status") if "status" in headings else _status_column(sheet, rows, grade)
    # A workflow state may come between the maximum and this column.
    lock_columns = columns_with(headings, ["grade can be changed"]) or [maximum + 1, maximum + 2]
    closed = {}
    for row in rows:
        if any(sheet.cell(row, column).casefold() in _NO for column in lock_columns):
            closed[row] = "Moodle does not let this grade be changed"
        elif status_column is not None and _DRAFT.match(sheet.cell(row, status_column)):
            closed[row] = "a draft, which has not been submitted"
    return closed


def _status_column(sheet: Sheet, rows: Sequence[int], grade: int) -> int | None:
    """Find the status in a translated worksheet. A group and a marker may come between it and the grade."""
    for column in range(max(2, grade - 3), grade):
        texts = {sheet.cell(row, column).partition(" - ")[0] for row in rows}
        has_address_or_number = any(re.search(r"[@\d]", text) for text in texts)
        if "" not in texts and not has_address_or_number and len(texts) <= _STATUS_COUNT:
            return column
    return None


def _is_one_number(sheet: Sheet, rows: Sequence[int], column: int) -> bool:
    """Whether the column has the same number, other than 0, in every row."""
    numbers = {as_number(sheet.cell(row, column)) for row in rows}
    return len(numbers) == 1 and bool(numbers.pop())
