"""The errors that a user's data or formula can cause. Each says what is wrong and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class RegressionError(ValueError):
    """The base of every error that mlrlib raises about its input."""


class FormulaError(RegressionError):
    """The formula cannot be read or evaluated."""


class DataError(RegressionError):
    """The data cannot be used as they stand."""


class CollinearityError(DataError):
    """The columns of X are linearly dependent, so β̂ is not unique (lecture 2)."""


class NotNestedError(RegressionError):
    """Two models cannot be compared by a partial F-test (lecture 7)."""


def unknown_name(kind: str, name: object, known: Iterable[object]) -> str:
    """Say that `name` is not among `known`, and suggest the nearest."""
    names = [str(each) for each in known]
    by_lower_case = {each.lower(): each for each in names}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1)
    if nearest:
        return f"There is no {kind} {name!r}. Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"There is no {kind} {name!r}. Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


def require_level(level: float) -> None:
    if not 0 < level < 1:
        raise RegressionError(f"level must lie between 0 and 1, but is {level}. For a 95% interval, use level=0.95.")
