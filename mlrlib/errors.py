"""The errors that a user's data or formula can cause. Each says what is wrong and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real

#: The most estimates that a simulation or a bootstrap may hold.
MAX_ESTIMATES = 10**8


class RegressionError(ValueError):
    """The base of every error that mlrlib raises about its input."""


class FormulaError(RegressionError):
    """The formula cannot be read or evaluated."""


class DataError(RegressionError):
    """The data cannot be used as they are."""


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
    if not names:
        return f"There is no {kind} {name!r}."
    return f"There is no {kind} {name!r}. Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


def require_level(level: float) -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise RegressionError(f"level must lie between 0 and 1, but is {level!r}. For a 95% interval, use level=0.95.")


def require_repeats(repeats: int, n_coefficients: int, fewest: int = 1) -> None:
    most = MAX_ESTIMATES // n_coefficients
    if not isinstance(repeats, Integral) or not fewest <= repeats <= most:
        raise RegressionError(f"repeats must be a whole number from {fewest} to {most:,}.")


def require_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise RegressionError(f"seed must be a whole number, 0 or more, and is {seed!r}.")
