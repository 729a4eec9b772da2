"""Pictures of what a fit does not know (lectures 5, 6 and 11)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mlrlib.errors import RegressionError
from mlrlib.model import Fit
from mlrlib.plots.exploring import require_columns, scatter
from mlrlib.plots.style import BLUE, GUIDE, ORANGE, axes, draw_simulated_density, in_units, label, styled


@styled
def coefficient_intervals(
    fit: Fit, ax: Axes | None = None, *, level: float = 0.95, terms: Sequence[str] | None = None
) -> Axes:
    """Each slope, or each of `terms`, with its confidence interval.

    >>> [tick.get_text() for tick in plots.coefficient_intervals(fit).get_yticklabels()]
    ['Food', 'Decor', 'East']
    """
    design = fit.design
    slopes = [j for j in range(len(design.columns)) if j != design.intercept]
    shown = slopes if terms is None else [design.position(term) for term in terms]
    intervals, heights = fit.conf_int(level).iloc[shown], range(len(shown))
    ax = axes(ax)
    ax.hlines(heights, intervals["lwr"], intervals["upr"], color=BLUE)
    ax.plot(fit.coef.iloc[shown], heights, "o", color=BLUE)
    ax.axvline(0, **GUIDE)
    ax.set_yticks(heights, intervals.index, parse_math=False)
    quantity = in_units(f"Estimate and {100 * level:g}% interval", design.response)
    ax.set(xlabel=f"{quantity[:-1]}, per unit of the predictor)", ylim=(len(shown) - 0.5, -0.5))
    return ax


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
) -> Axes:
    """The fitted mean as `x` moves over `span`, with its confidence and prediction bands.

    Other columns are held at the values in `at`, or else at their mean or commonest level. The points are the data
    as observed, so they also scatter with those other columns.

    >>> len(plots.prediction_bands(fit, load_nyc(), "Food", at={"East": 1}).get_legend().get_texts())
    3
    """
    if fit.design.formula is None or len(data) != len(fit.design.kept):
        raise RegressionError("Prediction bands need a model from lm(), and the table that it was fitted to.")
    require_columns(data, [x, *(at or {})])
    used = data[fit.design.kept]
    low, high = span or (used[x].min(), used[x].max())
    grid = np.linspace(low, high, 120)
    new = pd.DataFrame({name: _typical(column) for name, column in used.items()} | dict(at or {}) | {x: grid})
    mean, single = fit.predict(new, "confidence", level), fit.predict(new, "prediction", level)

    response = fit.design.response
    ax = scatter(pd.DataFrame({x: used[x].to_numpy(), response: fit.design.y}), x, response, ax)
    ax.plot(grid, mean["fit"], color=ORANGE, label="Fitted mean")
    for band, name, opacity in ((mean, "confidence", 0.35), (single, "prediction", 0.12)):
        text = f"{100 * level:g}% {name} band"
        ax.fill_between(grid, band["lwr"], band["upr"], color=ORANGE, alpha=opacity, lw=0, label=text, zorder=0)
    ax.legend()
    return ax


@styled
def simulation_vs_theory(
    draws: Any, law: Any, ax: Axes | None = None, *, xlabel: str = "", law_name: str = "Theory", bins: int = 50
) -> Axes:
    """A histogram of simulated values under the density of `law`, a frozen SciPy distribution.

    The outer 0.1% at each end is off the picture, but still counts in the heights of the bars.

    >>> from scipy import stats
    >>> pivots = simulate(fit).t_pivot["Food"]
    >>> plots.simulation_vs_theory(pivots, stats.t(fit.df_resid), xlabel="t").get_ylabel()
    'Density'
    """
    ax = axes(ax)
    values = np.asarray(draws, dtype=float)
    ends = [*np.quantile(values, [0.001, 0.999]), *law.ppf([0.001, 0.999])]
    span = min(ends), max(ends)
    draw_simulated_density(ax, values, bins, span)
    grid = np.linspace(*span, 400)[1:]
    ax.plot(grid, law.pdf(grid), color=ORANGE, label=law_name)
    ax.set(xlabel=xlabel or label(str(getattr(draws, "name", None) or "Value")), ylabel="Density")
    ax.legend()
    return ax


def _typical(column: pd.Series) -> Any:
    return column.mean() if column.dtype.kind in "iuf" else next(iter(column.mode()), np.nan)
