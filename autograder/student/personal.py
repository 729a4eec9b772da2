"""Load a student's personal table in a notebook, and remember it for `check`."""

from pathlib import Path

import pandas as pd

from autograder.checking import stock
from autograder.checking.table_text import announced_table
from autograder.checking.tables_file import NoTable, table_in, tables_files, typed_id
from autograder.exercises.personal import draw_table

#: By its name, the text of each table that this notebook last loaded.
_loaded: dict[str, str] = {}


def personal_data(name: str, student_id: str | int = "") -> pd.DataFrame:
    """Your own table for a problem set. Give your student id, your login or your university email address."""
    course = stock.course_of_source()
    if course:
        typed_id(student_id)  # the instructor's solution must fill in an id, as students must
        text = draw_table(name, course, seed="example")
    elif _is_autograding():
        text = _table_of_uploader(name)
        if text != table_in(_release_folder(), name, student_id):
            raise NoTable(f"This is the work of {Path.cwd().parent.name}, but it asks for the table of {student_id}.")
    else:
        text = table_in(Path(), name, student_id)
    _loaded[name] = text
    return announced_table(name, text)


def table_for_check(name: str) -> str:
    """The text of the table that an answer must be right for."""
    if _is_autograding():
        return _table_of_uploader(name)
    if name not in _loaded:
        raise NoTable(f'This answer depends on your table. Run the cell with personal_data("{name}", …) first.')
    return _loaded[name]


def _is_autograding() -> bool:
    """Stock nbgrader then runs the notebook in autograded/STUDENT/SET."""
    return stock.is_grading() and stock.course() is not None and stock.course_of_source() is None


def _table_of_uploader(name: str) -> str:
    return table_in(_release_folder(), name, Path.cwd().parent.name)


def _release_folder() -> Path:
    """The course's own copy of the tables is used, since a student could change the one that they hand in."""
    course = stock.course()
    assert course is not None
    folder = course / "release" / Path.cwd().name
    if not tables_files(folder):
        raise NoTable(f"{folder} has no tables. Run `mlr release {folder.name}`, and grade again.")
    return folder
