"""The functions that a formula may call, with R's names and meanings.

A stateful one remembers what it learnt from the training data, and applies the same to new data.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import poly as orthogonal_polynomials
from formulaic.utils.stateful_transforms import stateful_transform

from mlrlib.errors import unknown_name


def log(x: Any, base: float | None = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


@stateful_transform
def mean(x: Any, _state: dict[str, Any]) -> float:
    return float(_state.setdefault("mean", pd.Series(x).mean()))


@stateful_transform
def sd(x: Any, _state: dict[str, Any]) -> float:
    return float(_state.setdefault("sd", pd.Series(x).std()))


@stateful_transform
def center(x: Any, _state: dict[str, Any]) -> Any:
    return x - mean(x, _state=_state)


@stateful_transform
def scale(x: Any, center: bool | float = True, scale: bool | float = True, *, _state: dict[str, Any]) -> Any:
    x = x - (mean(x, _state=_state) if center is True else center)
    if scale is True:
        scale = _state.setdefault("spread", np.sqrt(np.nansum(x**2) / (pd.notna(x).sum() - 1)))
    return x if scale is False else x / scale


@stateful_transform
def poly(x: Any, degree: int = 1, raw: bool = False, *, _state: dict[str, Any]) -> Any:
    if not _state.setdefault("degree_is_possible", 1 <= degree < pd.Series(x).nunique()):
        raise ValueError("the degree must be at least 1, and less than the number of distinct values")
    return np.asarray(orthogonal_polynomials(x, degree, raw=raw, _state=_state))


def factor(x: Any, levels: Sequence[Any] | None = None) -> pd.Series:
    """Treat x as categories. The first level is the baseline."""
    values = pd.Series(x).astype("category")
    if levels is None and not isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
        levels = sorted(values.cat.categories, key=_alphabetical)
    return values if levels is None else values.cat.set_categories(levels)


@stateful_transform
def relevel(x: Any, ref: Any, *, _state: dict[str, Any]) -> pd.Series:
    """Treat x as categories, with `ref` as the baseline."""
    levels = list(factor(x).cat.categories)
    if not _state.setdefault("ref_exists", ref in levels):
        raise ValueError(unknown_name("level", ref, levels))
    return factor(x, [ref, *(level for level in levels if level != ref)])


def _alphabetical(level: Any) -> tuple[Any, ...]:
    return (1, level.casefold(), level.swapcase()) if isinstance(level, str) else (0, level)


FUNCTIONS: dict[str, Any] = {
    "I": lambda x: x,
    "log": log,
    "poly": poly,
    "center": center,
    "scale": scale,
    "mean": mean,
    "sd": sd,
    "factor": factor,
    "as_factor": factor,
    "C": factor,
    "relevel": relevel,
    "as_numeric": pd.to_numeric,
    "is_na": pd.isna,
    "ifelse": np.where,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "c": lambda *values: list(values),
    "TRUE": True,
    "FALSE": False,
    "pi": np.pi,
    "np": np,
    **{name: getattr(np, name) for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "round")},
}
