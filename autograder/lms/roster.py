"""Read who is in a class, and all of their ids, from a roster or any other sheet of students."""

import re
from collections import Counter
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
_KINDS = {
    "canvas": re.compile(r"canvas(user)?id"),
    "number": re.compile(r"sisuserid|userid|idnumber|student(id|number|no)|orgdefinedid|matrikelnummer"),
    "login": re.compile(r"(sis)?login(id)?|username|netid"),
    "email": re.compile(r"(student)?e?mail(address|adresse)?"),
}
_NO_ID = re.compile(r"[\W_0]*|n/?a|none|null|unknown|tb[ad]|pending", re.IGNORECASE)
_TEST_STUDENT = ("student, test", "test student")  # Canvas adds one when a teacher tries the student's view


@dataclass(frozen=True)
class Listing:
    """One student's row."""

    row: int
    #: The id that downloads use.
    student: str
    name: str
    #: All that the row gives, as the directory writes them.
    ids: Sequence[str]


def listings(sheet: Sheet, header_row: int, students: Mapping[int, str], *, is_canvas: bool = False) -> list[Listing]:
    """`students` has the id that downloads use, by row. A `header_row` of -1 means that there is none."""
    header = sheet.rows[header_row] if header_row >= 0 else []
    name_columns = [j for j, text in enumerate(header) if _NAME_HEADER.fullmatch(text.strip())]
    name_columns.sort(key=lambda j: header[j].strip().casefold().startswith(("last", "family", "sur")))
    kinds = _id_columns(sheet, header_row, list(students), is_canvas) if header else {}
    ids = {row: {_as_id(kind, sheet.cell(row, column)) for column, kind in kinds.items()} - {""} for row in students}
    # An id that several students share, such as a tutor's address, is nobody's.
    owners = {(student_id, id_key(students[row]) or row) for row in students for student_id in ids[row]}
    counts = Counter(student_id for student_id, _ in owners)

    found = []
    for row, student in students.items():
        words = (sheet.cell(row, column) for column in name_columns)
        name = " ".join(word for word in words if folder_name(word) != student).strip()
        own_ids = sorted(student_id for student_id in ids[row] if counts[student_id] == 1)
        if (student or own_ids) and name.casefold() not in _TEST_STUDENT:
            found.append(Listing(row, folder_name(student.lstrip("'")) if student else "", name, own_ids))
    return found


def _id_columns(sheet: Sheet, header_row: int, rows: Sequence[int], is_canvas: bool) -> dict[int, str]:
    """A column that is called only "ID" may hold anything, unless the sheet is Canvas's."""
    headings = [re.sub(r"[\W_]", "", text) for text in sheet.headings(header_row)]
    kinds = {j: kind for j, text in enumerate(headings) for kind, pattern in _KINDS.items() if pattern.fullmatch(text)}
    if "id" in headings and (is_canvas or "sisloginid" in headings):
        kinds[headings.index("id")] = "canvas"
    if "email" not in kinds.values() and rows and participant(sheet.cell(rows[0], 0)):  # Moodle's, in any language
        with_addresses = [j for j in range(len(headings)) if all("@" in sheet.cell(row, j) for row in rows)]
        kinds |= dict.fromkeys(with_addresses[:1], "email")
    return kinds


def _as_id(kind: str, text: str) -> str:
    key = id_key(text.removeprefix("#"))  # as Brightspace writes its numbers
    if _NO_ID.fullmatch(text) or (kind == "email" and "@" not in text) or re.fullmatch(r"[\d.,]+E\+\d+", text):
        return ""  # the last is a long number that a spreadsheet has rounded
    return number_id(kind, key) if key.isdigit() else key


def read_roster(sheet: Sheet, students: Sequence[Collection[str]], wanted: str | None = None) -> list[Listing]:
    """The column of ids is the one that holds the most of the `students`. Each collection of them is tried in turn."""
    columns = range(max(map(len, sheet.rows), default=0))
    # Moodle's "Participant 123" is read as 123 only if nothing else matches.
    tries = [(ids, read_id) for ids in students for read_id in (str, participant)]
    for ids, read_id in [*tries, (students[0], str)]:
        known = {id_key(student): student for student in ids}
        readings = [_ids(sheet, column, read_id) for column in columns]
        hits = [sum(id_key(text) in known for text in reading.values()) for reading in readings]
        if any(hits):
            break
    widest = max(range(len(sheet.rows)), key=lambda i: sum(map(bool, sheet.rows[i])), default=0)
    if wanted:
        top = next((i for i, row in enumerate(sheet.rows) if id_key(wanted) in map(id_key, row)), widest)
        column = sheet.column_named(top, wanted)
    else:
        best = [j for j, count in enumerate(hits) if count == max(hits) and readings[j]]
        if not best or not max(hits) or len({frozenset(_below_header(readings[j])) for j in best}) > 1:
            choices = candidates(sheet.cell(widest, j) for j in best)
            example = f", such as {min(known.values())!r}" if known else ""
            raise CourseError(
                f"Cannot tell which column of {sheet.name} has the download's ids{example}. "
                f"Give one with --id-column: {choices}."
            )
        column = best[0]
        top = _header_row(readings[column], known)

    header = sheet.rows[top] if top >= 0 else []
    below = {row: text for row, text in readings[column].items() if row > top and sheet.rows[row] != header}
    return listings(sheet, top, {row: known.get(id_key(text), text) for row, text in below.items()})


def _ids(sheet: Sheet, column: int, read_id: Callable[[str], str]) -> dict[int, str]:
    return {
        i: folder_name(text.lstrip("'")) for i in range(len(sheet.rows)) if (text := read_id(sheet.cell(i, column)))
    }


def _below_header(ids: dict[int, str]) -> set[str]:
    return {id_key(text) for text in ids.values() if not _ID_HEADER.fullmatch(text)}


def _header_row(ids: dict[int, str], known: Collection[str]) -> int:
    """The last row above the first known student that cannot be a student's, or else the row above the first id."""
    first = next(i for i, text in ids.items() if id_key(text) in known)
    all_have_digits = all(re.search(r"\d", text) for i, text in ids.items() if i >= first)
    headers = [
        i
        for i, text in ids.items()
        if i < first
        and (_ID_HEADER.fullmatch(text.replace("_", " ")) or (all_have_digits and not re.search(r"\d", text)))
    ]
    return max(headers, default=min(ids) - 1)
