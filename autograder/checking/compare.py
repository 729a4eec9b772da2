"""Is an answer the expected value? Any natural container will do, and each number is judged at its own scale."""

import re
from collections.abc import Set
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import Failure
from autograder.checking.exercise import Tolerance
from autograder.checking.plain import Opaque

_LOWER, _UPPER = {"lower", "lwr", "low", "lo", "left"}, {"upper", "upr", "high", "hi", "right"}


class Misshapen(Exception):
    """The answer has the wrong type or shape to be compared at all."""

    def __init__(self, wanted: str, answer: Any) -> None:
        super().__init__(f"Expected {wanted}, but got {describe(answer)}.")


def agrees(answer: Any, expected: Any, tolerance: Tolerance) -> bool:
    """Raises Misshapen if the answer cannot be read as the same kind of thing as `expected`."""
    if isinstance(expected, str):
        return as_word(answer) == as_word(expected)
    if isinstance(expected, Set):
        return _as_words(answer) == {as_word(word) for word in expected}
    if isinstance(expected, bool | np.bool_):
        return _as_truth(answer) == expected
    if isinstance(expected, dict | tuple):
        parts = list(expected.values() if isinstance(expected, dict) else expected)
        # A list, so that a misshapen part is reported even after a wrong one.
        return all([agrees(*pair, tolerance) for pair in zip(as_parts(answer, expected), parts, strict=True)])  # noqa: C419
    right = np.asarray(expected, dtype=float)
    numbers = _as_numbers(_in_order_of(expected, answer), right.shape)
    largest = np.abs(right[np.isfinite(right)]).max(initial=0)
    floor = tolerance.of_largest * largest + tolerance.absolute
    with np.errstate(all="ignore"):
        if tolerance.decimals is not None:
            numbers = np.round(numbers, tolerance.decimals)
            floor += 0.5 * 10.0**-tolerance.decimals
        close = np.isfinite(right) & (np.abs(numbers - right) <= tolerance.relative * np.abs(right) + floor)
    return bool((close | (numbers == right) | (np.isnan(numbers) & np.isnan(right))).all())


def is_same(answer: Any, result: Any, tolerance: Tolerance) -> bool:
    """`agrees`, for a result that may be a failure, and an answer of any shape."""
    try:
        return not isinstance(result, Failure) and agrees(answer, result, tolerance)
    except Misshapen:
        return False


def as_array(answer: Any, like: Any = None) -> np.ndarray:
    """The answer's numbers, with any labelled parts in the order of `like`. It raises a TypeError if there are none."""
    return _floats(_in_order_of(like, answer))


def as_word(answer: Any) -> str:
    """A word or an option's letter, whatever its case, brackets, spacing or plural."""
    if isinstance(answer, list | tuple) and len(answer) == 1:
        answer = answer[0]
    if not isinstance(answer, str):
        raise Misshapen("a word or letter in quotes", answer)
    words = re.sub(r"[\s_-]+", " ", answer.casefold()).strip(" ().")
    return words.removesuffix("s") if len(words) > 4 else words


def in_brief(value: Any) -> str:
    """An answer on one line, to four digits."""

    def brief(part: Any) -> str:
        if isinstance(part, dict | pd.Series | pd.DataFrame):
            is_labelled = _are_labelled(part.keys())
            return ", ".join(
                f"{key} {brief(item)}" if is_labelled else brief(item) for key, item in islice(part.items(), 12)
            )
        if isinstance(part, list | tuple | np.ndarray):
            return ", ".join(map(brief, (part.ravel() if isinstance(part, np.ndarray) else part)[:12]))
        if isinstance(part, float):
            return f"{part:.0f}" if 1e4 <= abs(part) < 1e9 else f"{part:.4g}"
        return str(part)[:100]

    return brief(value)[:300]


def describe(value: Any) -> str:
    if isinstance(value, Opaque) or value is None or value is ... or isinstance(value, bool):
        return "`...`" if value is ... else repr(value)
    if isinstance(value, str):
        return "text"
    if isinstance(value, pd.DataFrame) and _are_labelled(value.columns):
        return f"{_describe_columns(value)} and {len(value)} rows"
    if isinstance(value, dict):
        parts = ", ".join(f"`{key}`" for key in list(value)[:8])  # a test's result arrives as a dict too
        return f"a dict or a whole result, with the parts {parts}" if value else "an empty dict"
    try:
        return _describe_shape(_floats(value).shape)
    except (TypeError, ValueError):
        return f"a {type(value).__name__} of {len(value)} items that do not form an array of numbers"


def _describe_shape(shape: tuple[int, ...]) -> str:
    if shape in ((), (1,)):
        return "one number"
    if len(shape) == 1:
        return f"a vector of {shape[0]} numbers"
    return f"a {' × '.join(map(str, shape))} {'matrix' if len(shape) == 2 else 'array'}"


def _floats(value: Any) -> np.ndarray:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return np.array([np.squeeze(_floats(item)) for item in value], dtype=float)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError("not numbers")
    return array.astype(float)


def _as_numbers(answer: Any, shape: tuple[int, ...]) -> np.ndarray:
    try:
        numbers = _floats(answer)
    except (TypeError, ValueError):
        raise Misshapen(_describe_shape(shape), answer) from None
    # Axes of length 1 carry no meaning: a column, a row and a flat vector are the same answer.
    if [n for n in numbers.shape if n != 1] != [n for n in shape if n != 1]:
        raise Misshapen(_describe_shape(shape), answer)
    return numbers.reshape(shape)


def _in_order_of(expected: Any, answer: Any) -> Any:
    """Match by label where the answer has labels that say what its parts are, and otherwise by position."""
    if ends := _as_ends(answer):
        return _floats(ends).T
    if isinstance(expected, pd.Series) and isinstance(answer, dict | pd.Series):
        return _by_label(answer, list(expected.index)) or answer
    if isinstance(expected, pd.DataFrame):
        columns = list(answer) if isinstance(answer, tuple) else None
        if isinstance(answer, dict | pd.DataFrame):
            columns = _by_label(answer, list(expected.columns))
            is_interval = set(map(_end, expected.columns)) == {0, 1}  # its ends have no fixed names
            if not columns and not is_interval and _are_labelled(expected.columns) and _are_labelled(answer.keys()):
                raise Misshapen(_describe_columns(expected), answer)
            columns = columns or [column for _, column in answer.items()]
        if columns is not None:
            try:
                return _floats([_in_order_of(expected.iloc[:, 0], column) for column in columns]).T
            except (TypeError, ValueError):
                return answer
    return answer


def _end(label: Any) -> int | None:
    """0 for a label that names an interval's lower end, and 1 for its upper."""
    words = set(as_word(str(label)).split())
    is_lower, is_upper = (bool(words & names) for names in (_LOWER, _UPPER))
    return int(is_upper) if is_lower != is_upper else None


def _as_ends(answer: Any) -> list[Any] | None:
    if not isinstance(answer, dict | pd.Series | pd.DataFrame) or len(answer.keys()) != 2:
        return None
    ends = {_end(label): item for label, item in answer.items()}
    return [ends[0], ends[1]] if set(ends) == {0, 1} else None


def _are_labelled(labels: Any) -> bool:
    return any(isinstance(label, str) for label in labels)


def _describe_columns(table: pd.DataFrame) -> str:
    return f"a table with the columns {', '.join(f'`{label}`' for label in table.columns[:8])}"


def _by_label(answer: Any, labels: list[Any]) -> list[Any] | None:
    if not all(isinstance(label, str) for label in labels):
        return None
    found = {as_word(str(key)): item for key, item in answer.items()}
    wanted = [as_word(label) for label in labels]
    if len(found) == len(answer.keys()) and sorted(found) == sorted(wanted):
        return [found[label] for label in wanted]
    return None


def as_parts(answer: Any, expected: dict[str, Any] | tuple[Any, ...]) -> list[Any]:
    wanted = describe(expected) if isinstance(expected, dict) else f"{len(expected)} values"
    if isinstance(answer, pd.DataFrame) and 1 in answer.shape:
        answer = answer.squeeze()
    if isinstance(expected, dict) and isinstance(answer, dict | pd.Series | pd.DataFrame):
        if parts := _by_label(answer, list(expected)):
            return parts
        if any(isinstance(key, str) for key, _ in answer.items()):
            raise Misshapen(wanted, dict(answer.items()))
    if ends := _as_ends(answer):
        parts = ends
    elif isinstance(answer, dict | pd.DataFrame):
        parts = [item for _, item in answer.items()]
    elif isinstance(answer, np.ndarray):
        parts = list(np.atleast_1d(answer.squeeze()))
    else:
        parts = list(answer) if isinstance(answer, list | tuple | pd.Series) else []
    if len(parts) != len(expected):
        raise Misshapen(wanted, answer)
    return parts


def _as_words(answer: Any) -> set[str]:
    if isinstance(answer, str):
        answer = [word for word in answer.split(",") if word.strip()]
    elif isinstance(answer, np.ndarray):
        answer = answer.ravel().tolist()
    elif isinstance(answer, dict) and not answer:  # {} is how many people write the empty set
        answer = []
    if not isinstance(answer, list | tuple | pd.Series) or not all(isinstance(word, str) for word in answer):
        raise Misshapen("a list of names in quotes", answer)
    return {as_word(word) for word in answer}


def _as_truth(answer: Any) -> bool:
    if isinstance(answer, str) and as_word(answer) in ("true", "yes", "false", "no"):
        return as_word(answer) in ("true", "yes")
    try:
        number = _as_numbers(answer, ())
    except Misshapen:
        raise Misshapen("True or False", answer) from None
    if number not in (0, 1):
        raise Misshapen("True or False", answer)
    return bool(number)
