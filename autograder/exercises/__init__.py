"""Every exercise of the course, one module for each topic. An exercise is called by its variable's name.

A module loads only when one of its exercises is asked for. That keeps the first check quick, and means that the
process that runs students' code never holds an answer.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

import pandas as pd

from autograder.checking.exercise import Exercise, PracticeData
from mlrlib.errors import unknown_name


class UnknownExercise(LookupError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def find(name: str) -> Exercise:
    if not isinstance(name, str):
        raise UnknownExercise('The name of the exercise comes first, in quotes: check("residuals", residuals).')
    if not isinstance(exercise := _lookup(name), Exercise):
        raise UnknownExercise(unknown_name("exercise", name, catalogue()))
    return exercise


def make_data(name: str, student_id: object) -> pd.DataFrame:
    if not isinstance(data := _lookup(name), PracticeData):
        raise UnknownExercise(f"There are no practice data called {name!r}. Copy the name from the problem set.")
    if data.needs_id and not (isinstance(student_id, str | int) and str(student_id).strip()):
        raise ValueError("These data are made from your student id. Set it first, in quotes.")
    return data.make(str(student_id)).copy()


@cache
def catalogue() -> Mapping[str, Exercise]:
    return {name: exercise for name in _modules_by_name() if isinstance(exercise := _lookup(name), Exercise)}


def _lookup(name: str) -> object:
    module = _modules_by_name().get(name)
    return getattr(import_module(f"{__name__}.{module}"), name) if module else None


@cache
def _modules_by_name() -> dict[str, str]:
    modules: dict[str, str] = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        for name in re.findall(r"^([a-z]\w*) = ", path.read_text(encoding="utf-8"), re.MULTILINE):
            if modules.setdefault(name, path.stem) != path.stem:
                raise RuntimeError(f"{name!r} is defined in both {modules[name]}.py and {path.name}. Rename one.")
    return modules
