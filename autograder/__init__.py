"""Check your answers in a notebook: `check`, `hint` and `solution`. `Exercise` and `Mistake` define new ones.

These names load on first use, so that the `mlr` command can start work before NumPy and pandas have loaded.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.checking.exercise import Exercise, Mistake, Tolerance, choice, derivation
    from autograder.notebook_progress import progress
    from autograder.student import check, hint, practice_data, solution

__all__ = [
    "Exercise",
    "Mistake",
    "Tolerance",
    "check",
    "choice",
    "derivation",
    "hint",
    "practice_data",
    "progress",
    "solution",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    if name == "progress":
        return import_module("autograder.notebook_progress").progress
    is_for_authors = name in ("Exercise", "Mistake", "Tolerance", "choice", "derivation")
    return getattr(import_module("autograder.checking.exercise" if is_for_authors else "autograder.student"), name)
