"""The students who get an exam paper each."""

from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.exams.exam import Student
from autograder.lms.class_list import read_class_list
from autograder.lms.sheet import read_sheet


def students_in(roster: Path, id_column: str | None) -> list[Student]:
    """In the roster's order. A student who has two rows, as for two sections, gets one paper."""
    listed = read_class_list(read_sheet(roster), id_column)
    if listed.rows_without_id:
        rows = ", ".join(map(str, listed.rows_without_id[:10]))
        raise CourseError(f"These rows of {roster.name} have no id: {rows}. Give each one, or delete the row.")
    students: dict[str, Student] = {}
    for row in listed.rows:
        students.setdefault(id_key(row.student), Student(row.student, row.name))
    return list(students.values())
