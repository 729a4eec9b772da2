"""Write what Canvas or Moodle takes back: the filled-in sheet, and the feedback."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.lms import canvas, moodle
from autograder.lms.export import Filled, Grade, feedback_zip, fill
from autograder.lms.sheet import read_sheet
from autograder.records.loading import load_assignment
from autograder.records.standing import Status
from autograder.tasks.marks import republish

_SYSTEMS = {"canvas": canvas.grade_column, "moodle": moodle.grade_column}


@dataclass(frozen=True)
class Export:
    sheet: Path
    feedback: Path
    #: The column that was filled, and what it is out of.
    column: str
    out_of: str
    filled: Filled


def export(course: Course, name: str, system: str, template: Path, out: Path | None, column: str | None) -> Export:
    course.require_problem_set(name)
    path = course.export_path(name, f"{system}.csv", out)
    if path.resolve() in (template.resolve(), course.results(name) / "grades.csv"):
        raise CourseError(f"The export would overwrite {path}. Give another file with --out.")
    sheet = read_sheet(template)
    place = _SYSTEMS[system](sheet, name, column)
    with course.locked():
        standings = republish(course, name)
        if not standings:
            raise CourseError(f"{name} has not been graded yet. Run `mlr grade {name}` first.")
        max_score = load_assignment(course, name).max_score
        filled = fill(sheet, place, {each.student: Grade(each.score, each.status) for each in standings}, max_score)
        ready = [each for each in standings if each.status in (Status.GRADED, Status.UNREADABLE)]
        pages = {each.origin.reply or f"{each.student}_": course.feedback(name, each.student) for each in ready}
        feedback = path.with_name(f"{path.stem}-feedback.zip")
        write_whole(feedback, feedback_zip(pages, name))
        write_whole(path, sheet.to_bytes())
    return Export(path, feedback, sheet.cell(place.header_row, place.column), place.points or f"{max_score:g}", filled)
