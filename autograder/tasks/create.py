"""Make a new course, with the problem sets ready to hand out."""

from pathlib import Path

from autograder import materials
from autograder.course import CONFIG, Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.records.editions import current_edition
from autograder.tasks.term import open_term


def create_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise CourseError(f"{folder} already exists and is not an empty folder. Name a new one.")
    course = Course(folder.resolve())
    write_whole(course.config, CONFIG)
    for source in materials.problem_sets():
        write_whole(course.source(source.stem), source.read_bytes())
    (course.root / "submitted").mkdir()
    course.secret()
    for name in course.problem_sets():
        with open_term(course, name) as term:
            write_whole(course.release(name), term.ledger.file(current_edition(term.ledger).handout))
            term.publish()
    return course
