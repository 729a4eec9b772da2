"""Split answers into named parts, such as the columns of a table, and find which parts are wrong."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.causes.finding import Finding
from autograder.checking.compare import Misshapen, as_array, as_parts
from mlrlib.arrays import Array

#: One array for each case.
Arrays = Sequence[Array]
#: Each part of an answer, under the name that a message gives it.
Parts = dict[str, Arrays]
WIDTH = "The width"
_WHOLE = "Your answer"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def wrong_parts(answers: Sequence[Any], expected: Sequence[Any]) -> Finding | None:
    """Name the wrong parts, if some parts are wrong and others are right."""
    given, wanted = split_alike(answers, expected)
    wrong = [name for name in wanted if not are_close(given[name], wanted[name])]
    if not 0 < len(wrong) < len(wanted):
        return None
    listed = " and ".join(name[0].lower() + name[1:] for name in wrong)
    verb = "is" if len(wrong) == 1 else "are"
    return Finding(f"Only {listed} {verb} wrong. The rest is right.")


def with_parts_left_out(answers: Sequence[Any]) -> Iterator[list[Any]]:
    """The answers with only some of their parts, in each possible way. They must all have the same few parts."""
    if not all(isinstance(answer, dict | tuple | list) or np.ndim(answer) == 1 for answer in answers):
        return
    by_case = [list(answer.values() if isinstance(answer, dict) else answer) for answer in answers]
    count = len(by_case[0])
    if count > len(_ORDINALS) or any(len(parts) != count for parts in by_case):
        return
    for size in range(1, count):
        for kept in combinations(range(count), size):
            yield [tuple(parts[i] for i in kept) if size > 1 else parts[kept[0]] for parts in by_case]


def wrong_container(answer: Any, right: Any) -> Finding | None:
    """Find a part that is None, or a column of a table that has the wrong name."""
    if isinstance(answer, list | tuple) and any(part is None for part in answer):
        return Finding(
            "Part of your answer is None. Methods such as `sort` change an object in place, and return None."
        )
    if isinstance(answer, pd.DataFrame) and isinstance(right, pd.DataFrame) and answer.shape == right.shape:
        unknown = [label for label in answer.columns if isinstance(label, str) and label not in right.columns]
        if unknown and not _is_interval(right):
            wanted = ", ".join(f"`{label}`" for label in right.columns)
            message = f"A column is called `{unknown[0][:40]}`. The question asks for {wanted}."
            return Finding(message, cause="A column has the wrong name.")
    return None


def split_alike(answers: Sequence[Any], expected: Sequence[Any]) -> tuple[Parts, Parts]:
    """The answers and the expected answers, split into the same parts. Both are empty if these are not numbers."""
    try:
        given = _split(answers, expected)
        wanted = _split(expected, expected)
        if list(given) != list(wanted):
            wanted = {_WHOLE: [as_array(right) for right in expected]}
    except (Misshapen, TypeError, ValueError):
        return {}, {}
    return given, wanted


def _split(answers: Sequence[Any], expected: Sequence[Any]) -> Parts:
    """Split the answers as the form of the expected ones suggests. An interval's parts are its centre and width."""
    first = expected[0]
    pairs = list(zip(answers, expected, strict=True))
    if all(map(_is_interval, expected)) and len(expected) > 2:
        intervals = [as_array(answer, right) for answer, right in pairs]
        if _have_same_shapes(intervals, expected):
            return {
                "The centre": [interval.mean(axis=-1) for interval in intervals],
                WIDTH: [np.diff(interval)[..., 0] for interval in intervals],
            }
    if isinstance(first, pd.DataFrame) and not _is_interval(first):
        tables = [as_array(answer, right) for answer, right in pairs]
        if _have_same_shapes(tables, expected):
            return {f"The column `{name}`": [table[:, j] for table in tables] for j, name in enumerate(first.columns)}
    if isinstance(first, dict | tuple) and len(first) <= len(_ORDINALS):
        if isinstance(first, dict):
            names = [f"`{key}`" for key in first]
        else:
            names = [f"The {ordinal} value" for ordinal in _ORDINALS[: len(first)]]
        by_case = [as_parts(answer, right) for answer, right in pairs]
        return {name: [as_array(parts[j]) for parts in by_case] for j, name in enumerate(names)}
    if isinstance(first, bool | np.bool_):
        raise TypeError("True and False are not numbers to compare")
    return {_WHOLE: [as_array(answer, right) for answer, right in pairs]}


def _have_same_shapes(arrays: Arrays, expected: Sequence[Any]) -> bool:
    return all(array.shape == np.shape(right) for array, right in zip(arrays, expected, strict=True))


def _is_interval(value: Any) -> bool:
    if not isinstance(value, np.ndarray | pd.DataFrame) or value.shape[-1:] != (2,):
        return False
    return bool((np.diff(np.asarray(value, dtype=float)) > 0).all())


def are_close(given: Arrays, wanted: Arrays) -> bool:
    """Whether the arrays agree in every case, to about six significant figures."""
    for answer, right in zip(given, wanted, strict=True):
        answer = np.squeeze(answer)
        right = np.squeeze(right)
        if answer.shape != right.shape or not answer.size or not np.isfinite(right).all():
            return False
        tolerance = 1e-6 * np.abs(right) + 1e-11 * np.abs(right).max()
        if not (np.abs(answer - right) <= tolerance).all():
            return False
    return True
