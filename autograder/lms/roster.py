"""Read a class list, to show who has handed in nothing."""

import re
from collections.abc import Callable, Collection

from autograder.errors import CourseError
from autograder.ids import folder_name, id_key
from autograder.lms.moodle import participant
from autograder.lms.sheet import Sheet, candidates

_ID_HEADER = re.compile(
    r"\D*(\bid|id\b|ident|student|user|login|mail|name|number|matri|\bnr\b|\bno\b)\D*", re.IGNORECASE
)
_NAME_HEADER = re.compile(r"student|(student|full|first|last|given|family|sur|fore)?[ _]?name", re.IGNORECASE)


def read_roster(sheet: Sheet, students: Collection[str], wanted: str | None = None) -> dict[str, str]:
    """Each student's name, by id. The id column is the one that holds the most of the `students` who handed in."""
    known = {id_key(student): student for student in students}
    for read_id in (str, participant, str):  # Moodle's "Participant 123", if only that matches
        readings = [_ids(sheet, j, read_id) for j in range(max(map(len, sheet.rows), default=0))]
        if any(hits := [sum(id_key(each) in known for each in ids.values()) for ids in readings]):
            break
    widest = max(range(len(sheet.rows)), key=lambda i: sum(map(bool, sheet.rows[i])), default=0)
    if wanted:
        top = next((i for i, row in enumerate(sheet.rows) if id_key(wanted) in map(id_key, row)), widest)
        column = sheet.column_named(top, wanted)
    else:
        best = [j for j, count in enumerate(hits) if count == max(hits) and readings[j]]
        if (
            not best
            or not max(hits)
            or any(_below_header(readings[j]) != _below_header(readings[best[0]]) for j in best)
        ):
            choices = candidates(sheet.cell(widest, j) for j in best)
            example = f", such as {min(students)!r}" if students else ""
            raise CourseError(
                f"Cannot tell which column of {sheet.name} has the download's ids{example}. "
                f"Give one with --id-column: {choices}."
            )
        column = best[0]
        top = _header_row(readings[column], known)

    header = sheet.rows[top] if top >= 0 else []
    ids = {i: each for i, each in readings[column].items() if i > top and sheet.rows[i] != header}
    name_columns = [j for j, text in enumerate(header) if j != column and _NAME_HEADER.fullmatch(text.strip())]
    return {
        known.get(id_key(each), each): " ".join(sheet.cell(i, j) for j in name_columns).strip()
        for i, each in ids.items()
    }


def _ids(sheet: Sheet, column: int, read_id: Callable[[str], str]) -> dict[int, str]:
    return {
        i: folder_name(text.lstrip("'")) for i in range(len(sheet.rows)) if (text := read_id(sheet.cell(i, column)))
    }


def _below_header(ids: dict[int, str]) -> set[str]:
    return {id_key(each) for each in ids.values() if not _ID_HEADER.fullmatch(each)}


def _header_row(ids: dict[int, str], known: Collection[str]) -> int:
    """The last row above the first known student that cannot be a student's, or else the row above the first id."""
    first = next(i for i, each in ids.items() if id_key(each) in known)
    all_have_digits = all(re.search(r"\d", each) for i, each in ids.items() if i >= first)
    headers = [
        i
        for i, each in ids.items()
        if i < first
        and (_ID_HEADER.fullmatch(each.replace("_", " ")) or (all_have_digits and not re.search(r"\d", each)))
    ]
    return max(headers, default=min(ids) - 1)
