"""The `np.` functions that a formula may call. They compute as in NumPy, and treat missing values as R does."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mlrlib.arrays import Array
from mlrlib.formula.functions import Function, ifelse
from mlrlib.formula.operators import is_among
from mlrlib.formula.values import Misuse, Value, arithmetic, constant, numbers, one_number, whole_number

#: These functions handle missing values themselves, so NaN is passed to them.
_HANDLE_MISSING = (np.isnan, np.isfinite, np.fmin, np.fmax, np.nan_to_num)


def _row_by_row(compute: Callable[..., Any], n_arguments: int) -> Function:
    def function(*values: Value) -> Value:
        # To NumPy, one more argument would be the array to overwrite with the result.
        if len(values) != n_arguments:
            raise Misuse(f"it takes {n_arguments} argument{'s' if n_arguments > 1 else ''}, not {len(values)}")
        result = arithmetic(compute if compute in _HANDLE_MISSING else keeping_missing, *values)
        return replace(result, kind="logical") if compute(*np.ones(n_arguments)).dtype == bool else result

    def keeping_missing(*columns: Array) -> Array:
        return np.where(np.isnan(np.broadcast_arrays(*columns)).any(axis=0), np.nan, compute(*columns))

    return function


def _clip(a: Value, a_min: Value, a_max: Value) -> Value:
    return arithmetic(np.clip, a, a_min, a_max)


def _round(a: Value, decimals: Value | None = None) -> Value:
    return arithmetic(lambda data: np.round(data, whole_number(decimals, "decimals") if decimals else 0), a)


def _present(a: Value) -> Array:
    present = numbers(a)[~a.missing]
    if not len(present):
        raise Misuse("there are no values to summarise")
    return present


def _summary(compute: Callable[[Array], Any]) -> Function:
    return lambda a: constant(float(compute(_present(a))))


def _summary_with_ddof(compute: Callable[..., Any]) -> Function:
    def function(a: Value, *, ddof: Value | None = None) -> Value:
        return constant(float(compute(_present(a), ddof=one_number(ddof, "ddof") if ddof else 0)))

    return function


def _quantiles(whole: float) -> Function:
    def function(a: Value, q: Value) -> Value:
        if q.per_row or not ((numbers(q) >= 0) & (q.data <= whole)).all():
            raise Misuse(f"q must be from 0 to {whole}")
        return Value("numbers", np.quantile(_present(a), q.data / whole))

    return function


def _is_on_real_numbers(function: Any) -> bool:
    is_elementwise = isinstance(function, np.ufunc) and function.signature is None
    return is_elementwise and bool({"d->d", "d->?", "dd->d", "dd->?"} & set(function.types))


_SUMMARIES = {
    **{name: _summary(getattr(np, name)) for name in ("mean", "median", "min", "max", "sum")},
    **{name: _summary_with_ddof(getattr(np, name)) for name in ("std", "var")},
    "quantile": _quantiles(1),
    "percentile": _quantiles(100),
}
SUMMARIES = {f"np.{prefix}{name}": function for name, function in _SUMMARIES.items() for prefix in ("", "nan")}
FUNCTIONS: dict[str, Function] = {
    **{f"np.{name}": _row_by_row(each, each.nin) for name, each in vars(np).items() if _is_on_real_numbers(each)},
    "np.sinc": _row_by_row(np.sinc, 1),
    "np.nan_to_num": _row_by_row(np.nan_to_num, 1),
    "np.clip": _clip,
    "np.round": _round,
    "np.around": _round,
    "np.where": ifelse,
    "np.isin": is_among,
    **SUMMARIES,
}
CONSTANTS = {f"np.{name}": constant(getattr(np, name)) for name in ("pi", "e", "inf", "nan")}
