"""Every exercise of the course, one module for each topic. An exercise is called by its variable's name.

The modules load on first use, so the process that runs students' code never holds an answer.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from autograder.checking.exercise import Exercise
from mlrlib.errors import unknown_name


class UnknownExercise(LookupError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@cache
def catalogue() -> Mapping[str, Exercise]:
    found: dict[str, Exercise] = {}
    for module in iter_modules(__path__):
        for name, value in vars(import_module(f"{__name__}.{module.name}")).items():
            if isinstance(value, Exercise) and found.setdefault(name, value) is not value:
                raise RuntimeError(f"Two exercises are called {name!r}. Rename the one in {module.name}.py.")
    return found


def find(name: str) -> Exercise:
    if not isinstance(name, str):
        raise UnknownExercise('The name of the exercise comes first, in quotes: check("residuals", residuals).')
    if name not in catalogue():
        raise UnknownExercise(unknown_name("exercise", name, catalogue()))
    return catalogue()[name]
