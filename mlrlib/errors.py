"""The errors that a user's data or formula can cause. Each says what is wrong and what to do."""

import inspect
import warnings
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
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


def misspelling_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most of, or differs from in case, in one letter, or in a quarter of its letters."""
    by_lower_case = {each.lower(): each for each in known}
    for nearest in get_close_matches(name.lower(), by_lower_case):
        shared = sum(block.size for block in SequenceMatcher(None, nearest, name.lower()).get_matching_blocks())
        length = max(len(name), len(nearest))
        is_shortened = len(name) > 3 and name.lower() in nearest
        if is_shortened or length - shared <= max(1, length // 4):
            return by_lower_case[nearest]
    return None


def unknown_name(kind: str, name: object, known: Iterable[object]) -> str:
    """Say that `name` is not among `known`, and suggest a name if it looks like a misspelling."""
    names = [str(each) for each in known]
    if meant := misspelling_of(str(name), names):
        return f"There is no {kind} {name!r}. Did you mean {meant!r}?"
    if not names:
        return f"There is no {kind} {name!r}."
    return f"There is no {kind} {name!r}. Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


def require_level(level: float) -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise RegressionError(f"level must lie between 0 and 1, but is {level!r}. For a 95% interval, use level=0.95.")
    if level < 0.5:
        _warn(
            f"level={level:g} gives a {100 * level:g}% interval. mlrlib takes the confidence level, and not α as "
            f"statsmodels does. For a {100 * (1 - level):g}% interval, use level={1 - level:g}."
        )


def _warn(message: str) -> None:
    """Warn about the user's own line, however deep in mlrlib this is called."""
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("mlrlib."):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, stacklevel=depth)


def require_repeats(repeats: int, n_coefficients: int, fewest: int = 1) -> None:
    most = MAX_ESTIMATES // n_coefficients
    if not isinstance(repeats, Integral) or not fewest <= repeats <= most:
        raise RegressionError(f"repeats must be a whole number from {fewest} to {most:,}.")


def require_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise RegressionError(f"seed must be a whole number, 0 or more, and is {seed!r}.")
