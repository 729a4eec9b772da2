"""The fitted mean against one predictor, with confidence and prediction bands for each group (lecture 11)."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mlrlib.data import labels_for
from mlrlib.errors import DataError, RegressionError
from mlrlib.formula import factor_columns, factor_levels, predictor_columns
from mlrlib.formula.columns import as_table
from mlrlib.model import Fit
from mlrlib.plots.exploring import require_columns
from mlrlib.plots.style import BLUE, GREEN, GREY, ORANGE, POINTS, PURPLE, axes, label, styled

_GROUP_COLOURS = (BLUE, ORANGE, GREEN, PURPLE)


@styled
def prediction_bands(
    fit: Fit,
    data: pd.DataFrame,
    x: str,
    ax: Axes | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    span: tuple[float, float] | None = None,
    weights: float | Callable[[Any], Any] | None = None,
) -> Axes:
    """The fitted mean as `x` varies over `span`, with its confidence and prediction bands.

    Factors, and predictors with two values, divide the observations into groups. Each of the four largest groups has
    its own bands, unless `at` chooses one group. The other predictors are held fixed at their values in `at`, or else
    at their means. The points are the observed responses, so some of their variation comes from those other
    predictors. A weighted fit has a prediction band only if it is given the `weights` of new responses: a number, or a
    function of x.

    >>> plots.prediction_bands(fit, load_nyc(), "Food", at={"East": 1}).get_title("left")
    'At Decor = 17.69, East = 1'
    """
    if not (at is None or isinstance(at, Mapping) and all(np.ndim(value) == 0 for value in at.values())):
        raise RegressionError("at gives one value for each column that is held fixed, as in at={'zone': 'near'}.")
    if not (weights is None or callable(weights) or isinstance(weights, Real)):
        raise RegressionError("Along a band, weights must be one number, or a function of x such as lambda x: 1 / x.")
    at, data = dict(at or {}), as_table(data)
    used = _rows_used(fit, data, x, at)
    others = [name for name in predictor_columns(fit.design) if name != x]
    two_valued = [name for name in others if used[name].nunique() == 2]
    grouping = [name for name in others if name in two_valued + factor_columns(fit.design, apart_from=x)]
    free = [name for name in grouping if name not in at]
    held = {name: _typical(used[name]) for name in others if name not in grouping} | at
    groups = _groups(fit, used, x, two_valued, at)

    ax = axes(ax)
    for i, rows in enumerate(groups[: len(_GROUP_COLOURS)]):
        members, colour = used.iloc[rows], _GROUP_COLOURS[i] if len(groups) > 1 else ORANGE
        own = members[free].value_counts(dropna=False).index.to_frame().iloc[0].to_dict() if free else {}
        x_values = members[x] if members[x].nunique() > 1 else used[x]
        low, high = span or (x_values.min(), x_values.max())
        grid = np.linspace(low, high, 120)
        new = pd.DataFrame(held | own | {x: grid})
        ax.scatter(members[x], fit.design.y[rows], **POINTS).set_color(colour if len(groups) > 1 else BLUE)
        ax.plot(grid, fit.predict(new), color=colour, label=_settings(own) or "Fitted mean")
        bands = {"confidence": fit.predict(new, "confidence", level)}
        if weights is not None or fit.design.weights is None:
            new_weights = weights(grid) if callable(weights) else weights
            bands["prediction"] = fit.predict(new, "prediction", level, weights=new_weights)
        for name, band in bands.items():
            ax.fill_between(grid, band["lwr"], band["upr"], color=colour, **_band_style(name))
    for name in bands:
        key = GREY if len(groups) > 1 else ORANGE
        ax.fill([], [], color=key, label=f"{100 * level:g}% {name} band", **_band_style(name))

    notes = [f"At {_settings(held)}"] if held else []
    if len(groups) > len(_GROUP_COLOURS):
        notes.append(f"The {len(_GROUP_COLOURS)} largest of {len(groups)} groups. Choose another with at=")
    ax.set_title("\n".join(notes), wrap=True)
    labels = labels_for(data.columns)
    ax.set(xlabel=label(x, labels), ylabel=label(fit.design.response, labels))
    ax.legend(**({"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(groups) > 1 else {}))
    return ax


def _rows_used(fit: Fit, data: pd.DataFrame, x: str, at: Mapping[str, Any]) -> pd.DataFrame:
    design = fit.design
    if design.formula is None or len(data) != len(design.kept) or not data.index[design.kept].equals(design.rows):
        raise RegressionError("Prediction bands need a model from lm(), and the table that it was fitted to.")
    require_columns(data, [x, *at, *predictor_columns(design)])
    if x not in predictor_columns(design):
        raise RegressionError(f"The model does not use {x!r}. Choose from: {', '.join(predictor_columns(design))}.")
    if data[x].dtype.kind not in "iuf":
        raise RegressionError(f"Bands run along a column of numbers, and {x!r} is not one. For groups, use plots.box.")
    try:
        fit.predict(data[design.kept].head(1).assign(**{x: np.mean(np.unique(data[x][design.kept])[:2])}))
    except DataError:
        raise RegressionError(
            f"The model treats {x!r} as categories, so no band runs along it. Use plots.box."
        ) from None
    return data[design.kept].reset_index(drop=True)


def _groups(fit: Fit, used: pd.DataFrame, x: str, two_valued: list[str], at: Mapping[str, Any]) -> list[Any]:
    """The positions of each group's rows, largest first. A row is left out if `at` would move it to another group."""

    def keys(table: pd.DataFrame) -> Any:
        sides = [(table[name] == used[name].dropna().iloc[0]).fillna(False) for name in two_valued]
        return np.column_stack([np.zeros(len(table)), *factor_levels(fit.design, table, apart_from=x), *sides])

    # A value between the two, such as East = 0.5, chooses neither.
    between = [name for name in two_valued if name in at and at[name] not in set(used[name].dropna())]
    two_valued = [name for name in two_valued if name not in between]
    own = keys(used)
    chosen = np.flatnonzero((own == keys(used.assign(**at))).all(axis=1))
    if not len(chosen):
        raise RegressionError(f"No observation has {_settings(at)}. Choose a group that is in the data.")
    _, numbers, sizes = np.unique(own[chosen], axis=0, return_inverse=True, return_counts=True)
    return [chosen[numbers.ravel() == number] for number in np.argsort(-sizes, kind="stable")]


def _band_style(name: str) -> dict[str, Any]:
    return {"alpha": 0.35 if name == "confidence" else 0.12, "linewidth": 0, "zorder": 0}


def _settings(values: Mapping[str, Any]) -> str:
    texts = [
        f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {value}" for name, value in values.items()
    ]
    return ", ".join(texts).replace("$", r"\$")


def _typical(column: pd.Series) -> Any:
    return column.mean() if column.dtype.kind in "iuf" else next(iter(column.mode()), np.nan)
