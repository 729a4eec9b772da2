"""Every exercise of the course, one module for each topic. An exercise is called by its variable's name.

A module loads only when one of its exercises is asked for. That keeps the first check quick, and means that the
process that runs students' code never holds an answer.
"""

import re
import runpy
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


def find(name: str, course: Path | None = None) -> Exercise:
    """The exercise of that name: one of ours, or one from the `exercises` folder of an instructor's course."""
    if not isinstance(name, str):
        raise UnknownExercise('The name of the exercise comes first, in quotes: check("residuals", residuals).')
    own = _private(tuple((path, path.read_bytes()) for path in private_files(course))) if course else {}
    if not isinstance(exercise := own.get(name) or _lookup(name), Exercise):
        raise UnknownExercise(unknown_name("exercise", name, [*own, *_modules_by_name()]))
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


def private_files(course: Path) -> list[Path]:
    return sorted((course / "exercises").glob("*.py"))


@cache
def _private(files: tuple[tuple[Path, bytes], ...]) -> dict[str, Exercise]:
    found: dict[str, Exercise] = {}
    for path, _ in files:
        try:
            defined = {name: each for name, each in runpy.run_path(str(path)).items() if isinstance(each, Exercise)}
        except Exception as error:
            raise UnknownExercise(f"{path} raised {type(error).__name__}: {error}. Correct that file.") from error
        for name, exercise in defined.items():
            if (found.get(name) or _lookup(name) or exercise) is not exercise:
                raise UnknownExercise(f"An exercise is already called {name!r}. Rename the one in {path.name}.")
        found |= defined
    return found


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
