"""Figures for lecture 10: residual patterns, normality, and the influence of one point."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.model import Fit
from mlrlib.plots.residuals import histogram, influence, qq, residuals_vs_fitted
from mlrlib.plots.style import (
    BLUE,
    GREEN,
    GREY,
    GUIDE,
    INK,
    ORANGE,
    POINTS,
    in_response_units,
    label,
    styled,
    true_minus,
)

#: A column with no more values than this gets one mean for each value, in place of a smooth curve.
_FEW_VALUES = 12


@styled
def side_by_side(draw: Callable[[Fit, Axes], Axes], fits: Mapping[str, Fit]) -> Figure:
    """The same plot for several fits, each under its name."""
    figure, panels = plt.subplots(1, len(fits), figsize=(8.4, 3.2), squeeze=False)
    for ax, (title, fit) in zip(panels.flat, fits.items(), strict=True):
        draw(fit, ax).set_title(title)
    return figure


@styled
def against_columns(fit: Fit, data: pd.DataFrame, columns: Sequence[str]) -> Figure:
    """The residuals against each column, with their local average. The columns need not be in the model."""
    figure, panels = plt.subplots(1, len(columns), figsize=(8.4, 3.0), sharey=True, squeeze=False)
    residuals = fit.residuals.to_numpy()
    for ax, column in zip(panels.flat, columns, strict=True):
        x = data.loc[fit.design.rows, column].to_numpy(dtype=float)
        ax.scatter(x, residuals, **POINTS).set_sizes([9])
        ax.axhline(0, **GUIDE)
        ax.plot(*_local_average(x, residuals), color=ORANGE)
        ax.set_xlabel(label(column))
    panels[0, 0].set_ylabel(in_response_units("Residual", fit.design))
    return figure


def _local_average(x: Array, values: Array) -> tuple[Array, Array]:
    levels = np.unique(x)
    if len(levels) <= _FEW_VALUES:
        return levels, np.array([values[x == level].mean() for level in levels])
    grid = np.linspace(x.min(), x.max(), 60)
    weights = np.exp(-((np.subtract.outer(grid, x) / (np.ptp(x) / 14)) ** 2) / 2)
    return grid, weights @ values / weights.sum(axis=1)


@styled
def normality(fit: Fit, band: Array) -> Figure:
    """The histogram and the Q–Q plot. The rows of `band` are lower and upper limits for the sorted residuals."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.1))
    histogram(fit, left).set_title("Histogram")
    qq(fit, right).set_title("Q–Q plot")
    quantiles = stats.norm.ppf((np.arange(fit.n) + 0.5) / fit.n)
    right.fill_between(quantiles, band[0], band[1], color=GREY, alpha=0.3, linewidth=0, zorder=-1, label="95% band")
    right.legend(loc="upper left")
    return figure


@styled
def influence_maps(restaurants: Fit, names: pd.Series, houses: Fit, sale_numbers: pd.Series) -> Figure:
    """Studentized residual against leverage for both data sets, with the most influential observations named."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.3))
    influence(restaurants, left, names=names, n_named=2).set_title("Restaurants")
    influence(houses, right, names="Sale " + sale_numbers.astype(str), n_named=1).set_title("Houses")
    for text in [*left.texts, *right.texts]:
        text.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 1})  # a guide may run behind the label
    return figure


@styled
def movable_point(with_point: Fit, without: Fit) -> Figure:
    """Lines fitted with and without the last observation of a simple regression, and its three measures."""
    figure, panels = plt.subplot_mosaic(
        "ab;ac;ad", figsize=(8.4, 3.6), width_ratios=[2, 1], gridspec_kw={"hspace": 0.2}
    )
    ax, x, y = panels["a"], with_point.design.X[:, 1], with_point.design.y
    ends = np.array([-1, 21])
    for fit, name, colour, dashes in [(without, "Without", GREEN, "--"), (with_point, "With", ORANGE, "-")]:
        intercept, slope = fit.coef
        legend = true_minus(f"{name} the point: slope {slope:.2f}")
        ax.plot(ends, intercept + slope * ends, color=colour, linestyle=dashes, label=legend)
    ax.scatter(x[:-1], y[:-1], **POINTS).set_sizes([24])
    ax.vlines(x[-1], with_point.fitted.iloc[-1], y[-1], color=GREY, linewidth=1)
    ax.scatter(x[-1], y[-1], s=60, color=INK, marker="D", zorder=3)
    ax.set(xlim=(-1, 21), ylim=(-1, 21), xticks=range(0, 21, 5), yticks=range(0, 21, 5))
    ax.set(xlabel="Simulated predictor, x", ylabel="Simulated response, y")
    ax.legend(loc="upper left")
    _gauge(panels["b"], "Leverage", with_point.leverage.iloc[-1], 0, 1)
    _gauge(panels["c"], "Studentized residual", with_point.studentized_residuals.iloc[-1], -15, 15)
    _gauge(panels["d"], "Cook's distance", with_point.cooks_distance.iloc[-1], 0, 20)
    return figure


def _gauge(ax: Axes, name: str, value: float, low: float, high: float) -> None:
    ax.barh(0, value, color=BLUE)
    ax.set(xlim=(low, high), ylim=(-0.55, 0.45), yticks=[], title=true_minus(f"{name}: {value:.2f}"))
    ax.spines["left"].set_visible(False)


@styled
def exhibit(fit: Fit, title: str, *, row_order: bool = False) -> Figure:
    """One case in the gallery: residuals against fitted values, then a Q–Q plot or the residuals in their order."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.6, 2.6))
    residuals_vs_fitted(fit, left).set(xlabel="Fitted value", ylabel="Residual", title=f"Simulated: {title}")
    if row_order:
        right.plot(np.arange(1, fit.n + 1), fit.residuals, color=BLUE, linewidth=1, marker=".", markersize=4)
        right.axhline(0, **GUIDE)
        right.set(xlabel="Observation number", ylabel="Residual")
    else:
        qq(fit, right)
    return figure
