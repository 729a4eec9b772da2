"""Check your answers in a notebook: `check`, `hint` and `solution`. `Exercise` and `Mistake` define new ones."""

from autograder.checking.exercise import Exercise, Mistake, Tolerance, choice
from autograder.student import check, hint, practice_data, progress, solution

__all__ = ["Exercise", "Mistake", "Tolerance", "check", "choice", "hint", "practice_data", "progress", "solution"]
