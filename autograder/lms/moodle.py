"""Moodle: the names in its download, and its offline grading worksheet."""

import re
from collections.abc import Mapping, Sequence

from autograder.errors import CourseError
from autograder.grading.submission import File, Origin, System
from autograder.ids import id_key
from autograder.lms.export import Grade, body, rows_by_id
from autograder.lms.names import Label, Names, letters, matches
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates

_NAME = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?")
# "Participant 123", in any language.
_IDENTIFIER = re.compile(r"\s*[^\d@]+?(\d+)\s*")
# "Draft (not submitted)" has its brackets in each translation that we have seen. A reopened attempt is a draft too.
_DRAFT = re.compile(r"draft|reopened|[^-(（]*[(（]", re.IGNORECASE)
_NO = ("no", "nein", "non", "nee", "não", "nej", "nei", "nie", "ne", "nem", "ei", "nu", "hayır", "нет", "いいえ", "否")


def label(names: Names) -> dict[File, Label]:
    """`{full name}_{participant id}_assignsubmission_file`, as a folder or as the start of the file's name.

    In a team assignment, the name and the id are the group's.
    """
    labels = {}
    for file, match in matches(names, _NAME).items():
        reply = f"{match['name'].replace('_', ' ')}_{match['id']}_assignsubmission_file_"
        labels[file] = Label(match["id"], Origin(System.MOODLE, match["name"], reply=reply))
    return labels


def rows(sheet: Sheet, place: GradeColumn, grades: Mapping[str, Grade]) -> dict[str, list[int]]:
    """Each participant's row or, in a team assignment, the rows of each group's members."""
    origins = {student: grade.origin for student, grade in grades.items()}
    column = _team_column(sheet, place, origins)
    if column is None:
        return rows_by_id(sheet, place, list(grades))
    members: dict[str, list[int]] = {}
    for row in body(sheet, place):
        members.setdefault(letters(sheet.cell(row, column)), []).append(row)
    if strays := [student for student, grade in grades.items() if not grade.origin.system and grade.score is not None]:
        raise CourseError(
            f"This is a team assignment, and the work of {strays[0]} is no group's in the download. To count it, grade "
            f"it again under the group's id from grades.csv. Then `mlr withdraw` {strays[0]}."
        )
    found, owners = {}, dict[str, str]()
    for student, name in _names(origins).items():
        spellings = {sheet.cell(row, column) for row in members.get(name, [])}
        if owners.setdefault(name, student) != student or len(spellings) > 1:
            raise CourseError(
                f"Two groups have names like {origins[student].name!r}, and the worksheet knows a group only by its "
                "name. Rename one in Moodle, then download the submissions and the worksheet again."
            )
        if name in members:
            found[student] = members[name]
    if not found:
        raise CourseError(
            f"{sheet.name} is for a team assignment, but none of its groups is in the download. "
            "Download the worksheet from the same assignment as the submissions."
        )
    return found


def refuse_team_worksheet(sheet: Sheet, origins: Mapping[str, Origin]) -> None:
    """As a roster, it would give each group the name of the participant who happens to have the group's number."""
    try:
        place = grade_column(sheet, "", None)
    except CourseError:
        return
    if _names(origins) and _team_column(sheet, place, origins) is not None:
        raise CourseError(
            f"{sheet.name} lists participants, but the work is by groups. Leave out --roster: the export gives "
            "each member their group's grade, and lists who has none."
        )


def _names(origins: Mapping[str, Origin]) -> dict[str, str]:
    return {student: letters(each.name) for student, each in origins.items() if each.system is System.MOODLE}


def _team_column(sheet: Sheet, place: GradeColumn, origins: Mapping[str, Origin]) -> int | None:
    """It stands between the status and the grade. Where its heading is translated, the download's names show it."""
    header, names, lines = sheet.headings(place.header_row), _names(origins), body(sheet, place)
    cells = {row: [letters(sheet.cell(row, j)) for j in range(len(header))] for row in lines}
    ids = {row: id_key(place.read_id(sheet.cell(row, place.id_columns[0]))) for row in lines}
    wanted, by_key = set(names.values()) - {""}, {id_key(student): name for student, name in names.items()}
    others = [j for j in range(len(header)) if j not in place.id_columns and header[j] != "full name"]
    for j in [header.index("group")] if "group" in header else [j for j in others if 2 <= j < place.column]:
        if any(cells[row][j] in wanted for row in lines):
            return j
    is_by_participant = any(by_key.get(ids[row]) in cells[row] for row in lines)
    return header.index("group") if "group" in header and names and not is_by_participant else None


def participant(text: str) -> str:
    return match[1] if (match := _IDENTIFIER.fullmatch(text)) else ""


def grade_column(sheet: Sheet, _: str, wanted: str | None) -> GradeColumn:
    """The headers are translated, so the columns are known by their contents where the English names are absent."""
    filled = [i for i, row in enumerate(sheet.rows) if sum(bool(text.strip()) for text in row) > 1]
    top = next((i for i in filled if "identifier" in sheet.headings(i)), None)
    identifier = 0 if top is None else sheet.headings(top).index("identifier")
    lines = [i for i in filled if i > (top or 0) and _IDENTIFIER.fullmatch(sheet.cell(i, identifier))]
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
    closed = _closed_rows(sheet, header, lines, column, maximum)
    return GradeColumn(top, [identifier], column, sheet.cell(lines[0], maximum), participant, closed)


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
