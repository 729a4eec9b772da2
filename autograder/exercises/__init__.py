"""Every exercise of the course, one module for each topic. An exercise is called by its variable's name.

The modules load on first use, so the process that runs students' code never holds an answer.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

import pandas as pd

from autograder.checking.exercise import Exercise, PracticeData
from mlrlib.errors import unknown_name

T = TypeVar("T")


class UnknownExercise(LookupError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@cache
def catalogue() -> Mapping[str, Exercise]:
    return _collect(Exercise)


def make_data(name: str, student_id: object) -> pd.DataFrame:
    tables = _collect(PracticeData)
    if name not in tables:
        raise UnknownExercise(unknown_name("practice data set", name, tables))
    if tables[name].needs_id and not (isinstance(student_id, str | int) and str(student_id).strip()):
        raise ValueError("These data are made from your student id. Set it first, in quotes.")
    return tables[name].make(str(student_id)).copy()


def _collect(kind: type[T]) -> dict[str, T]:
    found: dict[str, T] = {}
    for module in iter_modules(__path__):
        for name, value in vars(import_module(f"{__name__}.{module.name}")).items():
            if isinstance(value, kind) and found.setdefault(name, value) is not value:
                raise RuntimeError(f"Two exercises are called {name!r}. Rename the one in {module.name}.py.")
    return found


def find(name: str) -> Exercise:
    if not isinstance(name, str):
        raise UnknownExercise('The name of the exercise comes first, in quotes: check("residuals", residuals).')
    if name not in catalogue():
        raise UnknownExercise(unknown_name("exercise", name, catalogue()))
    return catalogue()[name]
