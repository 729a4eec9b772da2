"""The complete list of functions that a formula may call, with R's names, arguments and meanings.

R's `na.rm` is `na_rm` here. A function with a `memory` keeps what it learns from the training data for new data.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from mlrlib.arrays import Array
from mlrlib.formula import factors
from mlrlib.formula.polynomials import poly
from mlrlib.formula.values import (
    FALSE,
    TRUE,
    Kind,
    Memory,
    Misuse,
    Value,
    arithmetic,
    as_common_text,
    constant,
    flag,
    numbers,
    one_number,
    row_by_row,
    whole_number,
)

Function = Callable[..., Value]
#: When values of different kinds are combined, R converts them all to the kind that comes last in this list.
_WIDENING: tuple[Kind, ...] = ("logical", "numbers", "text")

# Row by row


def _of_one_number(compute: np.ufunc) -> Function:
    return lambda x: arithmetic(compute, x)


def log(x: Value, base: Value | None = None) -> Value:
    def in_base(a: Array, b: Array) -> Array:
        # Bases 2 and 10 have their own routines, so that log(1000, 10) is exactly 3.
        return np.select([b == 2, b == 10], [np.log2(a), np.log10(a)], np.log(a) / np.log(b))

    return arithmetic(np.log, x) if base is None else arithmetic(in_base, x, base)


def round_(x: Value, digits: Value | None = None) -> Value:
    """Take the nearer of the two candidates as they are stored, and the even one in a tie. So 0.15 goes to 0.1."""
    data, places = numbers(x), whole_number(digits, "digits") if digits else 0
    if abs(places) > 300:
        raise Misuse("digits must be from -300 to 300")
    power = 10.0**places
    steps = np.floor(np.abs(data) * power)
    down, up = steps / power, np.ceil(np.abs(data) * power) / power
    below, above = np.abs(data) - down, up - np.abs(data)
    rounded = np.sign(data) * np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
    return Value("numbers", np.where(np.abs(data) * power < 1e15, rounded, data), x.per_row)


def ifelse(test: Value, yes: Value, no: Value, *, memory: Memory) -> Value:
    chosen = numbers(test) != 0
    if not test.per_row and (yes.per_row or no.per_row):
        raise Misuse("the test must depend on a column")
    # In R a branch that no row takes does not affect the kind of the result.
    taken = [branch for branch, rows in ((yes, chosen & ~test.missing), (no, ~chosen)) if rows.any()]
    _widest([yes.kind, no.kind])
    kind = memory["kind"] = _widest([memory.get("kind", "logical"), *(branch.kind for branch in taken)])
    if kind == "text":
        yes, no = as_common_text([yes, no])
    result = row_by_row(kind, lambda t, a, b: np.where(np.isnan(t), np.nan, np.where(t != 0, a, b)), test, yes, no)
    return replace(result, levels=yes.levels if kind == "text" else ())


def pmin(x: Value, *more: Value, na_rm: Value = FALSE) -> Value:
    pick = np.fmin if flag(na_rm, "na.rm") else np.minimum
    return arithmetic(lambda *columns: reduce(pick, columns), x, *more)


def pmax(x: Value, *more: Value, na_rm: Value = FALSE) -> Value:
    pick = np.fmax if flag(na_rm, "na.rm") else np.maximum
    return arithmetic(lambda *columns: reduce(pick, columns), x, *more)


def is_na(x: Value) -> Value:
    if x.kind == "matrix":
        raise Misuse("it needs one column, and was given several")
    return Value("logical", x.missing.astype(float), x.per_row)


def as_numeric(x: Value) -> Value:
    """Text is read as numbers. A factor gives the positions of its levels: 1, 2, …"""
    if x.kind == "text":
        return Value("numbers", x.recoded(pd.to_numeric(list(x.levels), errors="coerce")), x.per_row)
    return Value("numbers", x.data + 1 if x.kind == "factor" else numbers(x), x.per_row)


def offset(object: Value) -> Value:
    return Value("numbers", numbers(object), object.per_row)


def combine(first: Value, *more: Value) -> Value:
    values = [first, *more]
    if any(value.per_row for value in values):
        raise Misuse("c() lists constants, and cannot join columns")
    kind = _widest([value.kind for value in values])
    if kind == "text":
        values = as_common_text(values)
    return Value(kind, np.concatenate([value.data for value in values]), levels=values[0].levels)


def _widest(kinds: list[Kind]) -> Kind:
    if not set(kinds) <= set(_WIDENING):
        raise Misuse("it takes numbers, text, or true and false. R would put a factor's codes in place of its levels")
    return max(kinds, key=_WIDENING.index)


# Standardising


def scale(x: Value, center: Value = TRUE, scale: Value = TRUE, *, memory: Memory) -> Value:
    """Subtract the mean, and divide by the root mean square of what is left. Either may be FALSE, or a number."""
    present = numbers(x)[~x.missing]
    if not memory:
        centre = _setting(center, "center", if_true=_mean(present), if_false=0)
        divisor = np.sqrt(float(np.sum((present - centre) ** 2, dtype=np.longdouble)) / max(1, len(present) - 1))
        memory.update(centre=centre, divisor=_setting(scale, "scale", if_true=float(divisor), if_false=1))
    return Value("numbers", (x.data - memory["centre"]) / memory["divisor"], x.per_row)


def center(x: Value, *, memory: Memory) -> Value:
    return scale(x, scale=FALSE, memory=memory)


def _setting(value: Value, name: str, if_true: float, if_false: float) -> float:
    if value.kind != "logical":
        return one_number(value, name)
    return if_true if flag(value, name) else if_false


# Summaries: one number from all the rows


def mean(x: Value, trim: Value | None = None, na_rm: Value = FALSE) -> Value:
    proportion = min(max(0, one_number(trim, "trim")), 0.5) if trim else 0

    def trimmed_mean(data: Array) -> float:
        cut_off = int(len(data) * proportion)
        return float(np.median(data)) if proportion >= 0.5 else _mean(np.sort(data)[cut_off : len(data) - cut_off])

    return _summary(trimmed_mean if proportion else _mean, [x], na_rm)


def sd(x: Value, na_rm: Value = FALSE) -> Value:
    return _summary(lambda data: np.sqrt(np.sum((data - _mean(data)) ** 2) / (len(data) - 1)), [x], na_rm)


def median(x: Value, na_rm: Value = FALSE) -> Value:
    return _summary(np.median, [x], na_rm)


def min_(x: Value, *more: Value, na_rm: Value = FALSE) -> Value:
    return _summary(np.min, [x, *more], na_rm)


def max_(x: Value, *more: Value, na_rm: Value = FALSE) -> Value:
    return _summary(np.max, [x, *more], na_rm)


def _summary(compute: Callable[[Array], float], values: list[Value], na_rm: Value) -> Value:
    data = np.concatenate([numbers(value) for value in values])
    present = data[~np.isnan(data)]
    if len(present) < len(data) and not flag(na_rm, "na.rm"):
        return constant(np.nan)
    if not len(present):
        raise Misuse("there are no values to summarise")
    return constant(float(compute(present)))


def _mean(data: Array) -> float:
    """Summed in extra precision, as in R, so that x > mean(x) gives R's result when x equals the mean."""
    return float(np.sum(data, dtype=np.longdouble) / len(data))


_SAME_IN_NUMPY = ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan", "floor")
SUMMARIES: dict[str, Function] = {"mean": mean, "sd": sd, "median": median, "min": min_, "max": max_}
FUNCTIONS: dict[str, Function] = {
    "I": lambda x: x,
    "log": log,
    **{name: _of_one_number(getattr(np, name)) for name in _SAME_IN_NUMPY},
    "ceiling": _of_one_number(np.ceil),
    "round": round_,
    "ifelse": ifelse,
    "pmin": pmin,
    "pmax": pmax,
    "is.na": is_na,
    "as.numeric": as_numeric,
    "offset": offset,
    "c": combine,
    "scale": scale,
    "center": center,
    "poly": poly,
    "factor": factors.factor,
    "as.factor": factors.as_factor,
    "C": factors.as_factor,
    "ordered": factors.ordered,
    "relevel": factors.relevel,
    "cut": factors.cut,
    **SUMMARIES,
}
