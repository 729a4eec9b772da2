"""Moodle: the names in its download, its offline grading worksheet, and its gradebook's export."""

import re
from collections.abc import Mapping, Sequence

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.grading.submission import File
from autograder.lms.export import body
from autograder.lms.names import Label, Names, letters, matches, participant
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates
from autograder.records.values import Origin, System

#: Moodle puts everyone who has no group in this one, which has no id. They need not have worked together.
DEFAULT_GROUP = "default-group"
_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?:_.*)?")
# "Draft (not submitted)" has its brackets in each translation that we have seen. A reopened attempt is a draft too.
_DRAFT = re.compile(r"draft|reopened|[^-(（]*[(（]", re.IGNORECASE)
_DATE = re.compile(r"-|.{0,40}\d{4}.{0,20}\d:\d\d.{0,10}")
_NO = ("no", "nein", "non", "nee", "não", "nej", "nei", "nie", "ne", "nem", "ei", "nu", "hayır", "нет", "いいえ", "否")


def label(names: Names) -> dict[File, Label]:
    """`{full name}_{participant id}_assignsubmission_file`, as a folder or as the start of the file's name.

    In a team assignment, the name and the id are the group's.
    """
    labels = {}
    for file, match in matches(names, _NAME).items():
        number = f"_{match['id']}" if match["id"] else ""
        reply = f"{match['name'].replace('_', ' ')}{number}_assignsubmission_file_"
        labels[file] = Label(match["id"] or DEFAULT_GROUP, Origin(System.MOODLE, match["name"], reply=reply))
    return labels


def group_column(sheet: Sheet, place: GradeColumn, names: Mapping[str, str]) -> int | None:
    """The worksheet's column of groups, if the work is by groups. `names` has the name that came with each upload's id.

    It stands between the status and the grade. Where its heading is translated, the download's names show it.
    """
    header, lines = sheet.headings(place.header_row), body(sheet, place)
    cells = {row: [letters(sheet.cell(row, j)) for j in range(len(header))] for row in lines}
    by_id = {id_key(student): letters(name) for student, name in names.items()}
    in_download = set(by_id.values()) - {""}
    others = [j for j in range(2, place.column) if j not in place.id_columns and header[j] != "full name"]
    for column in [header.index("group")] if "group" in header else others:
        if any(cells[row][column] in in_download for row in lines):
            return column
    ids = {row: id_key(participant(sheet.cell(row, place.id_columns[0]))) for row in lines}
    # Older versions name a team's work once for each member, as "Owls-Full Name".
    is_by_participant = any(
        cell and by_id.get(ids[row], "").endswith(cell) for row in lines for cell in cells[row][: place.column]
    )
    return header.index("group") if "group" in header and names and not is_by_participant else None


def is_worksheet(sheet: Sheet) -> bool:
    try:
        place = grade_column(sheet, "", None)
    except CourseError:
        return False
    return place.id_columns == [0] or "identifier" in sheet.headings(place.header_row)


def gradebook_column(sheet: Sheet, wanted: str | None) -> GradeColumn:
    """In the export of the course's gradebook, which does not say what a column is out of."""
    id_headings = ("email address", "id number", "username")
    top = next((i for i in range(len(sheet.rows)) if set(id_headings) & set(sheet.headings(i))), None)
    if top is None:
        raise CourseError(
            f"{sheet.name} has no column of email addresses. In Moodle, use Grades > Export > Plain text file."
        )
    header = sheet.headings(top)
    items = [j for j, text in enumerate(header) if text.endswith("(real)") and not text.endswith("course total (real)")]
    totals = [j for j in items if "total" in header[j]]
    if not wanted and len(totals) != 1:
        choices = candidates(sheet.rows[top][j] for j in totals or items)
        raise CourseError(
            f"Cannot tell which column of {sheet.name} is for the totals. Give one with --column: {choices}."
        )
    ids = [header.index(text) for text in id_headings if text in header]
    names = [j for j, text in enumerate(header) if text in ("first name", "last name", "surname")]
    column = sheet.column_named(top, wanted) if wanted else totals[0]
    return GradeColumn(top, ids, column, points=None, needed_columns=[*names, *ids])


def grade_column(sheet: Sheet, _: str, wanted: str | None) -> GradeColumn:
    """The headers are translated, so the columns are known by their contents where the English names are absent."""
    filled = [i for i, row in enumerate(sheet.rows) if sum(bool(text.strip()) for text in row) > 1]
    top = next((i for i in filled if "identifier" in sheet.headings(i)), None)
    identifier = 0 if top is None else sheet.headings(top).index("identifier")
    lines = [i for i in filled if i > (top or 0) and participant(sheet.cell(i, identifier))]
    if not lines or lines[0] == filled[0]:
        raise CourseError(f"{sheet.name} lists no participants. In Moodle, use Download grading worksheet.")
    top = filled[filled.index(lines[0]) - 1] if top is None else top
    header = sheet.headings(top)
    # The maximum is the same number in every row, and stands just after the grade.
    constant = [j for j in range(1, len(header)) if _is_one_number([sheet.cell(i, j) for i in lines])]
    maximums = [header.index("maximum grade")] if "maximum grade" in header else constant
    if wanted or "grade" in header:
        column = sheet.column_named(top, wanted or "grade")
    elif len(maximums) == 1:
        column = maximums[0] - 1
    else:
        choices = candidates(sheet.rows[top][j - 1] for j in maximums) if maximums else candidates(sheet.rows[top])
        raise CourseError(f"Cannot tell which column of {sheet.name} is the grade. Give one with --column: {choices}.")
    maximum = maximums[0] if len(maximums) == 1 and maximums != [column] else column + 1
    if not _is_one_number([sheet.cell(i, maximum) for i in lines]):
        raise CourseError(
            f"{sheet.name} does not give one maximum grade in every row. Download it again, "
            "and check in Moodle that the assignment's grade type is Point."
        )
    time_column = _time_of_grade(sheet, header, lines, maximum)
    return GradeColumn(
        header_row=top,
        id_columns=[identifier],
        column=column,
        points=sheet.cell(lines[0], maximum),
        read_id=participant,
        closed=_closed_rows(sheet, header, lines, column, maximum),
        needed_columns=_needed_columns(header, time_column),
        time_column=time_column,
    )


def _time_of_grade(sheet: Sheet, header: Sequence[str], lines: Sequence[int], maximum: int) -> int | None:
    """The column "Last modified (grade)", which in any language is the last to hold dates."""
    if "identifier" in header:
        return header.index("last modified (grade)") if "last modified (grade)" in header else None
    dates = [j for j in range(maximum, len(header)) if all(_DATE.fullmatch(sheet.cell(row, j)) for row in lines)]
    return max(dates, default=None)


def _needed_columns(header: Sequence[str], time_column: int | None) -> list[int]:
    """Not the feedback comments, which come after the time, and would replace any that were written since."""
    columns = range(time_column + 1 if time_column and "identifier" not in header else len(header))
    return [j for j in columns if header[j] not in ("feedback comments", "online text")]


def _closed_rows(sheet: Sheet, header: Sequence[str], lines: Sequence[int], grade: int, maximum: int) -> dict[int, str]:
    """A group and a marker may come between the status and the grade, and a workflow state after the maximum."""
    statuses = [header.index("status")] if "status" in header else _status_column(sheet, lines, grade)
    locks = [header.index("grade can be changed")] if "grade can be changed" in header else [maximum + 1, maximum + 2]
    closed = {}
    for row in lines:
        if any(sheet.cell(row, j).casefold() in _NO for j in locks):
            closed[row] = "Moodle does not let this grade be changed"
        elif any(_DRAFT.match(sheet.cell(row, j)) for j in statuses):
            closed[row] = "a draft, which has not been submitted"
    return closed


def _status_column(sheet: Sheet, lines: Sequence[int], grade: int) -> list[int]:
    """It is the first after the name that is never empty, and holds no addresses or numbers of its own."""
    for j in range(max(2, grade - 3), grade):
        texts = [sheet.cell(row, j).partition(" - ")[0] for row in lines]
        if all(texts) and not any(re.search(r"[@\d]", text) for text in texts) and len(set(texts)) <= 4:
            return [j]
    return []


def _is_one_number(texts: Sequence[str]) -> bool:
    return len(set(map(as_number, texts))) == 1 and bool(as_number(texts[0]))
