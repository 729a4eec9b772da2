"""Every exercise of the course, one module for each topic. An exercise is called by its variable's name.

The modules load in the course's order, and only as far as the exercise that is asked for. That keeps the first check
quick, and means that the process that runs students' code never holds an answer.
"""

import re
import runpy
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

import pandas as pd

from autograder.checking.exercise import Exercise, PracticeData
from autograder.checking.shared import shared_in
from autograder.checking.stock import files_for
from autograder.route import ROUTE
from mlrlib.errors import unknown_name

TOPICS = ("welcome", "recall", "lecture_derivations", "ps_derivations", *(stage.topic for stage in ROUTE))


class UnknownExercise(LookupError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def find(name: str, course: Path | None = None, beside: Path | None = None) -> Exercise:
    """One of ours, one from the `exercises` folder of an instructor's course, or one shared `beside` a notebook."""
    if not isinstance(name, str):
        raise UnknownExercise('The name of the exercise comes first, in quotes: check("residuals", residuals).')
    paths = files_for([name], course) if course else []
    if course and _lookup(name):  # one of ours, which no file may define again
        paths = [path for path in paths if re.search(rf"(?m)^{re.escape(name)} *=", path.read_text("utf-8", "replace"))]
    own = _private(tuple((path, path.read_bytes()) for path in paths))
    try:
        exercise = own.get(name) or _lookup(name) or (shared_in(beside, name) if beside else None)
    except ValueError as problem:
        raise UnknownExercise(str(problem)) from None
    if not isinstance(exercise, Exercise):
        raise UnknownExercise(unknown_name("exercise", name, [*own, *catalogue()]))
    return exercise


def make_data(name: str, student_id: object) -> pd.DataFrame:
    if not isinstance(data := _lookup(name), PracticeData):
        raise UnknownExercise(f"There are no practice data called {name!r}. Copy the name from the problem set.")
    if data.needs_id and not (isinstance(student_id, str | int) and str(student_id).strip()):
        raise ValueError("These data are made from your student id. Set it first, in quotes.")
    return data.make(str(student_id)).copy()


@cache
def catalogue() -> Mapping[str, Exercise]:
    return {name: each for topic in TOPICS for name, each in _defined_in(topic).items() if isinstance(each, Exercise)}


@cache
def _private(files: tuple[tuple[Path, bytes], ...]) -> dict[str, Exercise]:
    found: dict[str, Exercise] = {}
    for path, _ in files:
        try:
            defined = {name: each for name, each in runpy.run_path(str(path)).items() if isinstance(each, Exercise)}
            for exercise in defined.values():
                if exercise.derivation:
                    _ = exercise.derivation.setting  # reading it finds any fault in its declaration
        except Exception as error:
            raise UnknownExercise(f"{path} raised {type(error).__name__}: {error}. Correct that file.") from error
        for name, exercise in defined.items():
            if (found.get(name) or _lookup(name) or exercise) is not exercise:
                raise UnknownExercise(f"An exercise is already called {name!r}. Rename the one in {path.name}.")
        found |= defined
    return found


def _lookup(name: str) -> Exercise | PracticeData | None:
    for topic in TOPICS:
        if name in _defined_in(topic):
            return _defined_in(topic)[name]
    return None


@cache
def _defined_in(topic: str) -> dict[str, Exercise | PracticeData]:
    variables = vars(import_module(f"{__name__}.{topic}"))
    return {name: each for name, each in variables.items() if isinstance(each, Exercise | PracticeData)}
