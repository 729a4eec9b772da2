"""What can be said of a wrong value from its numbers alone, beside the right ones."""

from collections.abc import Collection, Iterator, Set
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.causes.finding import Finding
from autograder.checking.compare import Misshapen, as_array, as_parts, as_word, is_same
from autograder.checking.diagnose import listed
from autograder.checking.exercise import Tolerance
from autograder.checking.plain import Opaque
from mlrlib.arrays import Array

#: Two ways of working out one number differ by less than this, even from the normal equations.
EXACT = Tolerance(relative=1e-6, of_largest=1e-13)
#: A number with more digits than this has not been rounded.
_MOST_ROUNDED_DIGITS = 7
#: In a longer answer, a right number could be a guess.
_MOST_NUMBERS = 60
_SOME_ENTRIES = "Only some entries are wrong."
_TESTS = {"sf", "cdf", "p_value", "t_test"}
ROUNDED = Finding("Your answer is rounded too much. Keep more decimal places, and do not retype a printed number.")


def all_numbers(value: Any) -> Array:
    """Every number in the value, whatever its containers."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return np.concatenate([np.empty(0), *map(all_numbers, value[: _MOST_NUMBERS + 1])])
    if isinstance(value, pd.DataFrame):
        value = value.select_dtypes("number")
    array = np.asarray(value)
    return array.astype(float).ravel() if array.dtype.kind in "iuf" else np.empty(0)


def digits_in(value: Any) -> int:
    """How many significant digits the value's numbers have in all. With few, a match could be chance."""
    numbers = all_numbers(value)
    return sum(map(_digits, numbers[np.isfinite(numbers)]))


def digits_that_differ(answer: Any, right: Any) -> int:
    """How many of the answer's digits it does not share with the right value. 1.644 has one, beside 1.646."""
    given = _numbers_like(answer, right)
    if given is None or not np.isfinite(given).all():
        return digits_in(answer)
    last_places = np.array([10.0 ** -_decimal_places(number) for number in given])
    distances = np.abs(given - all_numbers(right)) / last_places
    return int((np.floor(np.log10(distances[distances >= 1])) + 1).sum())


def is_rounded_from(answer: Any, value: Any) -> bool:
    """Whether each of the answer's numbers is the value's, rounded to as many digits as it shows."""
    given = _numbers_like(answer, value)
    if given is None or not np.isfinite(given).all() or max(map(_digits, given)) > _MOST_ROUNDED_DIGITS:
        return False
    places = [_decimal_places(number) for number in given]
    half_units = np.array(
        [0.5 * 10.0 ** -(max(places) if number == 0 else own) for number, own in zip(given, places, strict=True)]
    )
    return bool(given.any() and (np.abs(given - all_numbers(value)) <= half_units * (1 + 1e-9)).all())


def with_last_step_undone(answer: Any) -> Iterator[tuple[str, Array]]:
    """For each common slip in a last step: the reply, and the answer's numbers without that slip."""
    given = all_numbers(answer)
    yield "Your answer is still on the log scale.", np.exp(given)
    yield "Your answer has the wrong sign.", -given
    yield "Your answer is twice what it should be.", given / 2
    yield "Your answer is half of what it should be.", given * 2
    yield "A square root is missing.", np.sqrt(given)
    yield "Your answer is 100 times what it should be, as a percentage is.", given / 100


def wrong_form(answer: Any, right: Any) -> Finding | None:
    """The faults that are certain whatever the method was: text for numbers, and too many or too few numbers."""
    if isinstance(answer, Opaque) and answer.description == "a function":
        return Finding("Your answer is a function or a method. Call it, with brackets, to get its result.")
    wanted = all_numbers(right)
    given = all_numbers(answer)
    if wanted.size and not given.size and _is_text_of_numbers(answer):
        return Finding("Your answer is text, such as formatting gives. Give the numbers themselves, without rounding.")
    if not wanted.size or not 0 < given.size <= _MOST_NUMBERS or digits_in(right) < 3:
        return None
    is_match = np.isclose(given[:, None], wanted, rtol=EXACT.relative, atol=0)
    if wanted.size < given.size and given.size % wanted.size == 0 and isinstance(answer, list | tuple):
        repeats = given.reshape(-1, wanted.size)
        if (repeats == repeats[0]).all() and wanted.size > 1:
            return Finding("Your list repeats itself. Multiplying a list repeats it, so make it an array first.")
    if is_match.any(axis=0).all() and given.size > wanted.size:
        return Finding("Your answer holds more than the question asks for. Pick out only the part that it asks for.")
    if is_match.any(axis=1).all() and given.size < wanted.size:
        return Finding(f"What you have is right, but it is only a part. The question asks for {wanted.size} numbers.")
    if is_match.any(axis=0).all() and _numbers_like(answer, right) is not None:
        return Finding("You have the right numbers, but not in the order that the question asks for.")
    return None


def misplaced_number(answer: Any, right: Any) -> Finding | None:
    """Find a right number in another one's place, as when the estimate and one end are taken for an interval."""
    given = _numbers_like(answer, right)
    wanted = all_numbers(right)
    if given is None or digits_in(right) < 8 * wanted.size:
        return None
    is_match = np.isclose(given[:, None], wanted, rtol=EXACT.relative, atol=0)
    if is_match.any() and not is_match.diagonal().any():
        return Finding(
            "One of your numbers is right, but it is in the wrong place. Check which entries or columns you picked."
        )
    return None


def wrong_factor(answer: Any, right: Any, names: Collection[str]) -> Finding | None:
    """A ratio to the right value that has one usual cause. `names` are those that the reference uses."""
    given = _numbers_like(answer, right)
    wanted = all_numbers(right)
    if given is None or digits_in(right) < 5 or not wanted.all():
        return None
    ratio = given[0] / wanted[0]
    if not np.allclose(given / wanted, ratio, rtol=EXACT.relative, atol=0):
        return None
    is_p_value = wanted.size == 1 and 0 < wanted[0] < 1 and not _TESTS.isdisjoint(names)
    for factor, message in _factors(is_p_value):
        if np.isclose(ratio, factor, rtol=EXACT.relative, atol=0):
            return Finding(message)
    if ratio > 0 and (_is_ratio_of_counts(ratio) or _is_ratio_of_counts(ratio**2)):
        return Finding(
            "A divisor is slightly wrong, as when n is used for the degrees of freedom. "
            "Count them again, and check `ddof` if you take a variance."
        )
    return None


def wrong_interval(answer: Any, right: Any) -> Finding | None:
    """Whether it is the centre or the width of an interval that is wrong."""
    given = _numbers_like(answer, right)
    wanted = all_numbers(right)
    if wanted.size != 2 or wanted[0] >= wanted[1] or digits_in(right) < 10:
        return None
    if given is None:
        parts = {"centre": wanted.mean(), "width": np.ptp(wanted), "margin of error": np.ptp(wanted) / 2}
        part = next((part for part, value in parts.items() if is_same(answer, value, EXACT)), None)
        return Finding(f"This is the interval's {part}. The question asks for its two ends.") if part else None
    if np.isclose(given.mean(), wanted.mean(), rtol=EXACT.relative, atol=0):
        size = "narrow" if np.ptp(given) < np.ptp(wanted) else "wide"
        return Finding(
            f"The centre of your interval is right, but it is too {size}. Check the standard error and the quantile."
        )
    if np.isclose(np.ptp(given), np.ptp(wanted), rtol=EXACT.relative, atol=0):
        return Finding("The width of your interval is right, but its centre is not. Check the estimate.")
    return None


def wrong_entries(answer: Any, right: Any, tolerance: Tolerance) -> Finding | None:
    """Which entries of a short list are wrong, if others are right."""
    given = _numbers_like(answer, right)
    if given is None or not 1 < given.size <= 10 or isinstance(right, tuple | dict | pd.DataFrame):
        return None
    pairs = enumerate(zip(given, all_numbers(right), strict=True), 1)
    wrong = [str(position) for position, pair in pairs if not is_same(*pair, tolerance)]
    if not 0 < len(wrong) < given.size or digits_in(right) < 5 * given.size:
        return None
    which = f"entry {wrong[0]} is" if len(wrong) == 1 else f"entries {', '.join(wrong[:-1])} and {wrong[-1]} are"
    return Finding(f"Counting from 1, only {which} wrong. The rest is right.", cause=_SOME_ENTRIES)


def wrong_words(answer: Any, right: Any) -> Finding | None:
    """The wrong entries of a dict of words, or an intercept among the names of predictors."""
    if isinstance(right, dict) and isinstance(answer, dict) and answer.keys() == right.keys():
        wrong = [key for key, word in right.items() if isinstance(word, str) and not is_same(answer[key], word, EXACT)]
        if 0 < len(wrong) < len(right) and all(isinstance(word, str) for word in right.values()):
            return Finding(f"What you gave for {listed(wrong)} is wrong. The rest is right.", cause=_SOME_ENTRIES)
    if not isinstance(right, Set) or not isinstance(answer, list | tuple | np.ndarray | pd.Series):
        return None
    intercepts = {"intercept", "const"}
    words = {as_word(word) for word in answer if isinstance(word, str)}
    if words & intercepts and not intercepts & set(map(as_word, right)):
        return Finding("Your list includes the intercept, which is not a predictor.")
    return None


def _factors(is_p_value: bool) -> Iterator[tuple[float, str]]:
    if is_p_value:
        yield 2, "You counted two tails of the distribution, where the question needs one."
        yield 0.5, "You counted one tail of the distribution, where the question needs two."
    for factor in (10, 1000, 1e6):
        message = "Your answer is too {} by a power of 10. Check the units."
        yield factor, message.format("large")
        yield 1 / factor, message.format("small")
    for power in (1, -1, 2, -2):
        yield np.log(10) ** power, "You mixed up natural logarithms and logarithms to base 10."


def _is_ratio_of_counts(ratio: float) -> bool:
    """Whether it is m / (m + k) or its reciprocal, for a small whole number k and a much larger one m."""
    excess = max(ratio, 1 / ratio) - 1
    counts = [(k, k / excess) for k in range(1, 9)] if excess > 1e-5 else []
    return any(m > max(11.5, 4 * k) and abs(m - round(m)) < 1e-5 for k, m in counts)


def _numbers_like(answer: Any, value: Any) -> Array | None:
    """The answer's numbers in the order of the value's. None unless both have the same number of them."""
    try:
        given = all_numbers(as_parts(answer, value) if isinstance(value, tuple | dict) else as_array(answer, value))
    except (Misshapen, TypeError, ValueError):
        return None
    return given if 0 < given.size == all_numbers(value).size <= _MOST_NUMBERS else None


def _digits(number: float) -> int:
    return len(f"{abs(number):.11e}".partition("e")[0].replace(".", "").strip("0"))


def _decimal_places(number: float) -> int:
    exponent = int(f"{number:.11e}".partition("e")[2])
    return max(0, _digits(number) - 1 - exponent)


def _is_text_of_numbers(answer: Any) -> bool:
    if isinstance(answer, dict):
        answer = list(answer.values())
    texts = list(answer) if isinstance(answer, list | tuple | np.ndarray | pd.Series) else [answer]
    try:
        return bool([float(text.strip("%$ ")) for text in texts])
    except (AttributeError, ValueError):
        return False
