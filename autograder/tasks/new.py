"""Start a problem set of the instructor's own, with an example of each kind of question."""

import re
from itertools import count
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.storage.course import Course
from autograder.tasks.exam_results import exams_of
from autograder.tasks.names import require_usable_name

_STARTER = Path(__file__).with_name("starter")


def new_problem_set(course: Course, name: str) -> tuple[Path, Path]:
    """Returns the notebook, and the file with its exercises."""
    require_usable_name(name, "a problem set", example="hw1")
    exams = [*exams_of(course), *(folder.name for folder in course.exams.glob("*"))]
    if name.casefold() in map(str.casefold, exams):
        raise CourseError(f"{name} is the name of an exam, so nothing was made. Choose another name.")
    notebook, exercises = course.source(name), course.root / "exercises" / f"{name}.py"
    for path in [*(course.root / "source").iterdir(), *course.own_exercises()]:
        if path.name.casefold() in (name.casefold(), exercises.name.casefold()):
            raise CourseError(
                f"{path.relative_to(course.root)} exists already, so nothing was made. Choose another name."
            )
    prefix = _unused_prefix(course, name)
    for template, path in (("exercises.py", exercises), ("notebook.ipynb", notebook)):
        text = (_STARTER / template).read_text(encoding="utf-8")
        write_whole(path, re.sub(r"NAME|\bexample_", lambda found: name if found[0] == "NAME" else prefix, text))
    return notebook, exercises


def _unused_prefix(course: Course, name: str) -> str:
    """No two exercises in a course may share a name, so the examples' names start with the problem set's."""
    stem = name.lower().replace("-", "_")
    stem = stem if stem[0].isalpha() else f"set{stem}"
    code = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in course.own_exercises())
    candidates = (f"{stem}{number if number > 1 else ''}_" for number in count(1))
    return next(prefix for prefix in candidates if not re.search(rf"(?m)^{prefix}", code))
