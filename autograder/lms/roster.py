"""Read who is in a class, and all of their ids, from a roster or any other sheet of students."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.lms.names import participant
from autograder.lms.sheet import Sheet, candidates
from autograder.records.directory import number_id

_ID_HEADER = re.compile(
    r"\D*(\bid|id\b|ident|student|user|login|mail|name|number|matri|\bnr\b|\bno\b)\D*", re.IGNORECASE
)
_NAME_HEADER = re.compile(r"student|(student|full|first|last|given|family|sur|fore)?[ _]?name", re.IGNORECASE)
#: The kind of id under each heading, which is written here without spaces or punctuation.
ID_KINDS = {
    "canvas": re.compile(r"canvas(user)?id"),
    "number": re.compile(r"sid|sisuserid|userid|idnumber|student(id|number|no)|orgdefinedid|matrikelnummer"),
    "login": re.compile(r"(sis)?login(id)?|username|netid"),
    "email": re.compile(r"(student)?e?mail(address|adresse)?"),
}
#: What people write where there is no id.
_NO_ID = re.compile(r"[\W_0]*|n/?a|none|null|unknown|tb[ad]|pending", re.IGNORECASE)
#: A long number that a spreadsheet has rounded, such as 1.23E+11.
ROUNDED_NUMBER = re.compile(r"[\d.,]+E\+\d+")
_TEST_STUDENT = ("student, test", "test student")  # Canvas adds one when a teacher tries the student's view


@dataclass(frozen=True)
class Listing:
    """One student's row."""

    row: int
    #: The id that downloads use.
    student: str
    name: str
    #: All the ids that the row gives, in the form that the directory uses.
    ids: Sequence[str]


def listings(sheet: Sheet, header_row: int, students: Mapping[int, str], *, is_canvas: bool = False) -> list[Listing]:
    """`students` has the id that downloads use, by row. A `header_row` of -1 means that there is none."""
    header = sheet.rows[header_row] if header_row >= 0 else []
    name_columns = _name_columns(header)
    kinds = id_columns(sheet, header_row, list(students), is_canvas) if header else {}
    ids_by_row = _own_ids(sheet, students, kinds)

    found = []
    for row, student in students.items():
        words = [sheet.cell(row, column) for column in name_columns]
        name = " ".join(word for word in words if folder_name(word) != student).strip()
        if (student or ids_by_row[row]) and name.casefold() not in _TEST_STUDENT:
            student_id = folder_name(student.lstrip("'")) if student else ""
            found.append(Listing(row=row, student=student_id, name=name, ids=ids_by_row[row]))
    return found


def is_canvas_sheet(sheet: Sheet) -> bool:
    return any({"id", "sis login id"} <= set(sheet.headings(row)) for row in range(len(sheet.rows)))


def _name_columns(header: Sequence[str]) -> list[int]:
    """The surname comes last."""
    columns = [column for column, heading in enumerate(header) if _NAME_HEADER.fullmatch(heading.strip())]
    return sorted(columns, key=lambda column: header[column].strip().casefold().startswith(("last", "family", "sur")))


def _own_ids(sheet: Sheet, students: Mapping[int, str], kinds: Mapping[int, str]) -> dict[int, list[str]]:
    """The ids in each row. One that several students share, such as a tutor's address, is left out."""
    ids_by_row = {}
    owners: dict[str, set[str | int]] = defaultdict(set)
    for row, student in students.items():
        ids_by_row[row] = {as_id(kind, sheet.cell(row, column)) for column, kind in kinds.items()} - {""}
        for student_id in ids_by_row[row]:
            owners[student_id].add(id_key(student) or row)  # one student may have two rows
    shared = {student_id for student_id in owners if len(owners[student_id]) > 1}
    return {row: sorted(ids - shared) for row, ids in ids_by_row.items()}


def id_columns(sheet: Sheet, header_row: int, rows: Sequence[int], is_canvas: bool) -> dict[int, str]:
    """The kind of id in each column that holds one."""
    headings = [re.sub(r"[\W_]", "", text) for text in sheet.headings(header_row)]
    kinds = {}
    for column, heading in enumerate(headings):
        for kind, pattern in ID_KINDS.items():
            if pattern.fullmatch(heading):
                kinds[column] = kind
    # A column that is called only "ID" may hold anything, unless the sheet is Canvas's.
    if "id" in headings and (is_canvas or "sisloginid" in headings):
        kinds[headings.index("id")] = "canvas"
    # In a translated Moodle worksheet, the email addresses are known by their form.
    is_moodle_worksheet = bool(rows) and bool(participant(sheet.cell(rows[0], 0)))
    if is_moodle_worksheet and "email" not in kinds.values():
        for column in range(len(headings)):
            if all("@" in sheet.cell(row, column) for row in rows):
                kinds[column] = "email"
                break
    return kinds


def as_id(kind: str, text: str) -> str:
    """Empty if the text is not an id of this kind."""
    if _NO_ID.fullmatch(text) or ROUNDED_NUMBER.fullmatch(text) or (kind == "email" and "@" not in text):
        return ""
    key = id_key(text.removeprefix("#"))  # as Brightspace writes its numbers
    return number_id(kind, key) if key.isdigit() else key


@dataclass(frozen=True)
class _Comparison:
    """Every column of a sheet, read as ids and compared with the students whom we know."""

    #: Our own spelling of each student's id, by its key.
    known: dict[str, str]
    #: For each column, the id in each row that has one.
    columns: list[dict[int, str]]
    #: For each column, how many of its ids are known.
    known_counts: list[int]


def read_roster(sheet: Sheet, students: Sequence[Collection[str]], wanted: str | None = None) -> list[Listing]:
    """The column of ids is `wanted`, or else the one that holds the most of the `students`.

    Each collection of students is tried in turn, until one of them is found in the sheet.
    """
    comparison = _first_comparison_that_matches(sheet, students)
    if wanted:
        rows_with_heading = (row for row, cells in enumerate(sheet.rows) if id_key(wanted) in map(id_key, cells))
        header_row = next(rows_with_heading, fullest_row(sheet))
        ids = comparison.columns[sheet.column_named(header_row, wanted)]
    else:
        ids = comparison.columns[_best_column(sheet, comparison)]
        header_row = _header_row(ids, comparison.known)

    header = sheet.rows[header_row] if header_row >= 0 else []
    student_by_row = {}
    for row, text in ids.items():
        if row > header_row and sheet.rows[row] != header:
            student_by_row[row] = comparison.known.get(id_key(text), text)
    return listings(sheet, header_row, student_by_row)


def _first_comparison_that_matches(sheet: Sheet, students: Sequence[Collection[str]]) -> _Comparison:
    for collection in students:
        # Moodle's "Participant 123" is read as 123 only if nothing else matches.
        for read_id in (str, participant):
            comparison = _compare(sheet, collection, read_id)
            if any(comparison.known_counts):
                return comparison
    return _compare(sheet, students[0], str)


def _compare(sheet: Sheet, students: Collection[str], read_id: Callable[[str], str]) -> _Comparison:
    known = {id_key(student): student for student in students}
    width = max(map(len, sheet.rows), default=0)
    columns = [_ids(sheet, column, read_id) for column in range(width)]
    known_counts = [sum(id_key(text) in known for text in ids.values()) for ids in columns]
    return _Comparison(known, columns, known_counts)


def _best_column(sheet: Sheet, comparison: _Comparison) -> int:
    """The column with the most known ids. Columns that tie must hold the same ids, or the instructor has to choose."""
    most = max(comparison.known_counts, default=0)
    best = [column for column, ids in enumerate(comparison.columns) if ids and comparison.known_counts[column] == most]
    contents = {_keys_without_heading(comparison.columns[column]) for column in best}
    if most == 0 or len(contents) > 1:
        header_row = fullest_row(sheet)
        choices = candidates(sheet.cell(header_row, column) for column in best)
        example = f", such as {min(comparison.known.values())!r}" if comparison.known else ""
        raise CourseError(
            f"Cannot tell which column of {sheet.name} has the download's ids{example}. "
            f"Give one with --id-column: {choices}."
        )
    return best[0]


def fullest_row(sheet: Sheet) -> int:
    """The first row with the most cells filled, which is probably the header."""
    return max(range(len(sheet.rows)), key=lambda row: sum(map(bool, sheet.rows[row])), default=0)


def _ids(sheet: Sheet, column: int, read_id: Callable[[str], str]) -> dict[int, str]:
    ids = {}
    for row in range(len(sheet.rows)):
        if text := read_id(sheet.cell(row, column)):
            ids[row] = folder_name(text.lstrip("'"))  # an apostrophe makes a spreadsheet keep a number as text
    return ids


def _keys_without_heading(ids: dict[int, str]) -> frozenset[str]:
    return frozenset(id_key(text) for text in ids.values() if not _ID_HEADER.fullmatch(text))


def _header_row(ids: dict[int, str], known: Collection[str]) -> int:
    """The last row above the first known student that cannot be a student's, or else the row above the first id."""
    first_known = next(row for row, text in ids.items() if id_key(text) in known)
    all_ids_have_digits = all(re.search(r"\d", text) for row, text in ids.items() if row >= first_known)

    def is_heading(text: str) -> bool:
        if all_ids_have_digits and not re.search(r"\d", text):
            return True
        return bool(_ID_HEADER.fullmatch(text.replace("_", " ")))

    heading_rows = [row for row, text in ids.items() if row < first_known and is_heading(text)]
    return max(heading_rows, default=min(ids) - 1)
