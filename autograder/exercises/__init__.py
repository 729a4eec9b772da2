"""Find an exercise by its name, which is the name of its variable. The other modules here help to write one.

The course's exercises are in notebooks/source/*/exercises.py, and an instructor's are in their course's exercises/
folder. A file is run only when one of its exercises is asked for. That keeps the first check quick, and means that the
process that runs students' code never holds an answer.
"""

import importlib.util
import re
import runpy
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType

import pandas as pd

from autograder import materials
from autograder.checking.exercise import Exercise, PersonalData, PracticeData
from autograder.checking.shared import names_in, shared_in
from autograder.checking.stock import files_for
from mlrlib.errors import unknown_name


class UnknownExercise(LookupError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def find(name: str, course: Path | None = None, beside: Path | None = None) -> Exercise:
    """One of ours, one from the `exercises` folder of an instructor's course, or one shared `beside` a notebook."""
    if not isinstance(name, str):
        raise UnknownExercise('The name of the exercise comes first, in quotes: check("my_answer", my_answer).')
    exercise = find_if_any(name, course, beside)
    if exercise is None:
        defined = _instructors_definitions(_files_with(name, course))
        own = [other for other, value in defined.items() if isinstance(value, Exercise)]
        handed_out = names_in(beside) if beside else []
        raise UnknownExercise(unknown_name("exercise", name, list(dict.fromkeys([*own, *handed_out, *catalogue()]))))
    return exercise


def find_if_any(name: str, course: Path | None = None, beside: Path | None = None) -> Exercise | None:
    own = _instructors_definitions(_files_with(name, course))
    try:
        exercise = own.get(name) or _built_in(name) or (shared_in(beside, name) if beside else None)
    except ValueError as problem:
        raise UnknownExercise(str(problem)) from None
    return exercise if isinstance(exercise, Exercise) else None


def find_personal_data(name: str, course: Path) -> PersonalData:
    data = _instructors_definitions(_files_with(name, course)).get(name)
    if not isinstance(data, PersonalData):
        raise UnknownExercise(f"No file in exercises/ has a line `{name} = PersonalData(...)`. Check the name.")
    return data


def make_data(name: str, student_id: object) -> pd.DataFrame:
    if not isinstance(data := _built_in(name), PracticeData):
        raise UnknownExercise(f"There are no practice data called {name!r}. Copy the name from the problem set.")
    if data.needs_id and not (isinstance(student_id, str | int) and str(student_id).strip()):
        raise ValueError("These data are made from your student id. Set it first, in quotes.")
    return data.make(str(student_id)).copy()


@cache
def catalogue() -> Mapping[str, Exercise]:
    """All of the course's own exercises."""
    return {
        name: value
        for path in materials.exercise_files()
        for name, value in vars(load(path)).items()
        if isinstance(value, Exercise)
    }


def file_of(name: str) -> Path | None:
    """The course's file that defines this exercise, or these practice data."""
    for path in _files_by_variable().get(name, []):
        if isinstance(getattr(load(path), name, None), Exercise | PracticeData):
            return path
    return None


@cache
def load(path: Path) -> ModuleType:
    """One of the course's files. It cannot be imported by name, as its folder is not a package."""
    spec = importlib.util.spec_from_file_location(f"{path.stem} of {path.parent.name}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _files_with(name: str, course: Path | None) -> tuple[tuple[Path, bytes], ...]:
    """Those of an instructor's files that may define this name, each with its content."""
    paths = files_for([name], course) if course else []
    if paths and _built_in(name):  # it is an error to define that again, so look only where it plainly is defined
        definition = re.compile(rf"(?m)^{re.escape(name)} *=")
        paths = [path for path in paths if definition.search(path.read_text("utf-8", "replace"))]
    return tuple((path, path.read_bytes()) for path in paths)


def _built_in(name: str) -> Exercise | PracticeData | None:
    path = file_of(name)
    return getattr(load(path), name) if path else None


@cache
def _files_by_variable() -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for path in materials.exercise_files():
        for variable in re.findall(r"(?m)^(\w+) = ", path.read_text(encoding="utf-8")):
            files.setdefault(variable, []).append(path)
    return files


@cache
def _instructors_definitions(files: tuple[tuple[Path, bytes], ...]) -> dict[str, Exercise | PersonalData]:
    """Each file comes with its content, so that it is run again once it has changed."""
    found: dict[str, Exercise | PersonalData] = {}
    for path, _ in files:
        try:
            variables = runpy.run_path(str(path))
            defined = {name: value for name, value in variables.items() if isinstance(value, Exercise | PersonalData)}
            for exercise in defined.values():
                if isinstance(exercise, Exercise) and exercise.derivation:
                    _ = exercise.derivation.setting  # reading it finds any fault in its declaration
        except Exception as error:
            raise UnknownExercise(f"{path} raised {type(error).__name__}: {error}. Correct that file.") from error
        for name, exercise in defined.items():
            if (found.get(name) or _built_in(name) or exercise) is not exercise:
                owner = "another file in exercises/" if name in found else "our own lectures and problem sets"
                raise UnknownExercise(
                    f"An exercise is already called {name!r}, in {owner}. Rename the one in {path.name}."
                )
        found |= defined
    return found
