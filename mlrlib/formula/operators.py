"""R's operators inside an expression. An NA operand gives NA, unless the answer cannot depend on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mlrlib.arrays import Array
from mlrlib.formula.values import (
    Memory,
    Misuse,
    Value,
    alphabetical,
    arithmetic,
    as_common_text,
    numbers,
    one_number,
    row_by_row,
)

_MAX_SEQUENCE = 10**6


def _compare(test: np.ufunc, left: Value, right: Value) -> Value:
    if {left.kind, right.kind} & {"dates", "matrix"}:
        raise Misuse(f"it cannot compare {left.description} with {right.description}. Compute that column first")
    if {left.kind, right.kind} & {"text", "factor"}:
        left, right = as_common_text([left, right]) if test in (np.equal, np.not_equal) else _in_order(left, right)
    return row_by_row("logical", lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b)), left, right)


def _in_order(left: Value, right: Value) -> list[Value]:
    """The two sides as ranks: in the order of an ordered factor's levels, or else of the alphabet."""
    if left.kind == right.kind == "text":
        order = sorted({*left.levels, *right.levels}, key=alphabetical)
    elif left.is_ordered != right.is_ordered and left.kind != right.kind:
        order = (left if left.is_ordered else right).level_texts
    else:
        raise Misuse(f"{left.description} and {right.description} have no common order. Use ==, != or %in%")
    texts = as_common_text([left, right])
    if set(texts[0].levels) - set(order):
        raise Misuse(f"only its levels can be compared with an ordered factor: {', '.join(order)}")
    return [text.with_levels(order) for text in texts]


def _logical(decisive: bool, left: Value, right: Value) -> Value:
    """One false side decides an &, and one true side decides an |, even if the other is NA."""

    def combine(a: Array, b: Array) -> Array:
        decided = (_truth(a) == decisive) | (_truth(b) == decisive)
        return np.where(decided, decisive, np.where(np.isnan(a) | np.isnan(b), np.nan, not decisive))

    return replace(arithmetic(combine, left, right), kind="logical")


def _truth(data: Array) -> Array:
    return np.sign(np.abs(data))


def _not(x: Value) -> Value:
    return Value("logical", 1 - _truth(numbers(x)), x.per_row)


def _sequence(first: Value, last: Value) -> Value:
    if first.per_row or last.per_row:
        raise Misuse("inside a function, a:b counts from a to b. To multiply, use *")
    start, end = one_number(first, "the start"), one_number(last, "the end")
    if not abs(end - start) < _MAX_SEQUENCE:
        raise Misuse(f"a:b is limited to {_MAX_SEQUENCE:,} numbers. Compare with <= and >= instead")
    return Value("numbers", start + np.sign(end - start) * np.arange(int(abs(end - start) + 1e-7) + 1))


def is_among(x: Value, table: Value, *, memory: Memory) -> Value:
    """x %in% table, which is never NA: a missing value is among the values only if they include NA."""
    table = memory.setdefault("table", replace(table, data=table.data.copy()))
    if "dates" in (x.kind, table.kind):
        raise Misuse("it cannot look among dates. Compute that column first")
    if not {x.kind, table.kind} <= {"numbers", "logical"}:
        x, table = as_common_text([x, table])
    found = np.isin(x.data, table.data) | (x.missing & table.missing.any())
    return Value("logical", found.astype(float), x.per_row)


BINARY: dict[str, Callable[[Value, Value], Value]] = {
    "+": partial(arithmetic, np.add),
    "-": partial(arithmetic, np.subtract),
    "*": partial(arithmetic, np.multiply),
    "/": partial(arithmetic, np.divide),
    "^": partial(arithmetic, lambda base, power: np.float_power(base + 0.0, power)),  # in R, −0 is 0 here
    "%%": partial(arithmetic, np.mod),
    "%/%": partial(arithmetic, np.floor_divide),
    "==": partial(_compare, np.equal),
    "!=": partial(_compare, np.not_equal),
    "<": partial(_compare, np.less),
    ">": partial(_compare, np.greater),
    "<=": partial(_compare, np.less_equal),
    ">=": partial(_compare, np.greater_equal),
    "&": partial(_logical, False),
    "|": partial(_logical, True),
    ":": _sequence,
}
PREFIX: dict[str, Callable[[Value], Value]] = {
    "+": partial(arithmetic, np.positive),
    "-": partial(arithmetic, np.negative),
    "!": _not,
}
