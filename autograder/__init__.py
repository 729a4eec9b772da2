"""Check your answers in a notebook: `check`, `hint` and `solution`. `practice` gives fresh questions.

`Exercise` and `Mistake` define new exercises, and `autograder.questions` new drills.

These names load on first use, so that the `mlr` command can start work before NumPy and pandas have loaded.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.checking.exercise import (
        SHARED_SCALE,
        Case,
        Exercise,
        Mistake,
        Option,
        PersonalData,
        PracticeData,
        Property,
        Tolerance,
        choice,
        derivation,
        multiple_choice,
    )
    from autograder.student.checks import check, hint, practice_data, solution
    from autograder.student.own_table import own_table
    from autograder.student.personal import personal_data
    from autograder.student.practice import drills, practice
    from autograder.student.progress import progress

__all__ = [
    "SHARED_SCALE",
    "Case",
    "Exercise",
    "Mistake",
    "Option",
    "PersonalData",
    "PracticeData",
    "Property",
    "Tolerance",
    "check",
    "choice",
    "derivation",
    "drills",
    "hint",
    "multiple_choice",
    "own_table",
    "personal_data",
    "practice",
    "practice_data",
    "progress",
    "solution",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    if name == "progress":
        module = "autograder.student.progress"
    elif name == "own_table":
        module = "autograder.student.own_table"
    elif name == "personal_data":
        module = "autograder.student.personal"
    elif name in ("drills", "practice"):
        module = "autograder.student.practice"
    elif name in ("check", "hint", "practice_data", "solution"):
        module = "autograder.student.checks"
    else:
        module = "autograder.checking.exercise"
    return getattr(import_module(module), name)
