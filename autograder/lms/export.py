"""Fill in the sheet that the instructor downloaded, and pack the feedback to go back with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import zipped
from autograder.ids import folder_name, id_key
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates


@dataclass(frozen=True)
class Grade:
    #: None unless the grade is final.
    score: float | None
    status: str


@dataclass(frozen=True)
class Filled:
    count: int
    #: Who got no grade in the sheet, with the reason.
    left: list[str]


def fill(sheet: Sheet, place: GradeColumn, grades: Mapping[str, Grade], max_score: float) -> Filled:
    """Write each final grade, scaled to the sheet's points. Every other cell stays as it was."""
    waiting = {id_key(student): student for student in grades}
    rows = _rows_by_id(sheet, place, set(waiting))
    scale = (as_number(place.points) or 0) / max_score if place.points and max_score else 1
    decimal_mark = "," if "," in (place.points or "") else "."
    count, left = 0, []
    for key, row in rows.items():
        student = waiting.pop(key, None)
        grade, already = grades[student] if student else Grade(None, "missing"), sheet.cell(row, place.column)
        if already.casefold() in ("ex", "excused"):
            left.append(f"{student or key}: excused in the sheet")
        elif grade.score is None:
            left.append(f"{student or key}: {grade.status}" + (f" (the sheet's {already} was kept)" if already else ""))
        else:
            sheet.put(row, place.column, f"{round(grade.score * scale, 2):g}".replace(".", decimal_mark))
            count += 1
    return Filled(count, left + [f"{student}: not in the sheet" for student in waiting.values()])


def feedback_zip(pages: Mapping[str, Path], name: str) -> bytes:
    """Each system sends a file to the student whom the start of its name identifies."""

    def safe(start: str) -> str:  # Moodle splits the name at underscores, so a person's name must not gain any
        return "_".join(folder_name(part[:40]).replace("_", " ") if part else "" for part in start.split("_"))

    return zipped({f"{safe(start)}{name}-feedback.html": path.read_bytes() for start, path in pages.items()})


def _rows_by_id(sheet: Sheet, place: GradeColumn, students: set[str]) -> dict[str, int]:
    body = [i for i in range(place.header_row + 1, len(sheet.rows)) if sheet.rows[i] != sheet.rows[place.header_row]]
    readings = [[(key, i) for i in body if (key := id_key(place.read_id(sheet.cell(i, j))))] for j in place.id_columns]
    pairs = max(readings, key=lambda each: len(students & dict(each).keys()))
    rows = dict(pairs)
    if not students & rows.keys():
        columns = candidates(sheet.rows[place.header_row][j] for j in place.id_columns)
        raise CourseError(
            f"No graded student, such as {min(students)!r}, is in {sheet.name} under {columns}. "
            "Download the sheet from the same assignment as the submissions."
        )
    for key, row in pairs:
        if rows[key] != row and key in students:
            raise CourseError(f"The id {key} is in two rows of {sheet.name}. Remove one of them.")
    return rows
