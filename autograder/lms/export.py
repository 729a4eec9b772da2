"""Fill in the sheet that the instructor downloaded, and pack the feedback to go back with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.grading.submission import Origin
from autograder.ids import folder_name, id_key
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates

#: For each student or group that has a place in the sheet, their rows.
Rows = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Grade:
    #: None unless the grade is final.
    score: float | None
    status: str
    #: Of their latest attempt that came through a system.
    origin: Origin = Origin()


@dataclass(frozen=True)
class Filled:
    count: int
    #: Who got no grade in the sheet, with the reason.
    left: list[str]


def fill(sheet: Sheet, place: GradeColumn, grades: Mapping[str, Grade], rows: Rows, max_score: float) -> Filled:
    """Write each final grade, scaled to the sheet's points. Every other cell stays as it was."""
    scale = (as_number(place.points) or 0) / max_score if place.points and max_score else 1
    decimal_mark = "," if "," in (place.points or "") else "."
    owners = {row: student for student, own in rows.items() for row in own}
    count, left = 0, []
    for row in body(sheet, place):
        student = owners.get(row)
        grade, already = grades[student] if student else Grade(None, "missing"), sheet.cell(row, place.column)
        who = student if student and len(rows[student]) == 1 else place.read_id(sheet.cell(row, place.id_columns[0]))
        if not who:
            continue
        if already.casefold() in ("ex", "excused"):
            left.append(f"{who}: excused in the sheet")
        elif student and row in place.closed:
            left.append(f"{who}: {place.closed[row]}")
        elif grade.status == "excused" and place.excused_as:
            sheet.put(row, place.column, place.excused_as)
            count += 1
        elif grade.score is None:
            left.append(f"{who}: {grade.status}" + (f" (the sheet's {already} was kept)" if already else ""))
        else:
            sheet.put(row, place.column, f"{round(grade.score * scale, 2):g}".replace(".", decimal_mark))
            count += 1
    unplaced = [student for student, grade in grades.items() if student not in rows and grade.status != "missing"]
    return Filled(count, left + [f"{student}: not in the sheet" for student in unplaced])


def rows_by_id(sheet: Sheet, place: GradeColumn, students: Sequence[str]) -> dict[str, list[int]]:
    """From whichever column of ids holds the most of them."""
    keys = {id_key(student): student for student in students}
    readings = [[(id_key(place.read_id(sheet.cell(i, j))), i) for i in body(sheet, place)] for j in place.id_columns]
    rows: dict[str, list[int]] = {}
    for key, row in max(readings, key=lambda each: len(keys.keys() & dict(each).keys())):
        if key in keys and rows.setdefault(keys[key], [row]) != [row]:
            raise CourseError(f"The id {key} is in two rows of {sheet.name}. Remove one of them.")
    if not rows:
        columns = candidates(sheet.rows[place.header_row][j] for j in place.id_columns)
        raise CourseError(
            f"No graded student, such as {min(students)!r}, is in {sheet.name} under {columns}. "
            "Download the sheet from the same assignment as the submissions."
        )
    return rows


def body(sheet: Sheet, place: GradeColumn) -> list[int]:
    return [i for i in range(place.header_row + 1, len(sheet.rows)) if sheet.rows[i] != sheet.rows[place.header_row]]


def reply_name(start: str, ending: str) -> str:
    """Each system sends a file to the student whom the start of its name identifies."""
    # Moodle splits the name at underscores, so a person's name must not gain any.
    return "_".join(folder_name(part[:40]).replace("_", " ") if part else "" for part in start.split("_")) + ending
