"""Pictures of unequal variances, and of the sandwich estimator, weights and the bootstrap (lecture 15)."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.model import Fit
from mlrlib.plots.style import BLUE, GOLD, GREEN, GUIDE, INK, ORANGE, POINTS, SKY, axes, in_units, label, styled

LEVEL = 0.95


@styled
def households(fit: Fit) -> Figure:
    """Engel's households with their fitted line, beside their residuals. The richest is marked."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4))
    income, richest = fit.design.X[:, 1], fit.design.X[:, 1].argmax()
    for ax, heights in [(left, fit.design.y), (right, fit.residuals.to_numpy())]:
        ax.scatter(income, heights, **POINTS | {"s": 11})
        at = (income[richest], heights[richest])
        ax.scatter(*at, s=36, color=INK, marker="D")
        ax.annotate("The richest", at, (4, -7), textcoords="offset points", ha="right", va="top")
        ax.set_xlabel(label("income"))
    ends = [income.argmin(), richest]
    left.plot(income[ends], fit.fitted.iloc[ends], color=ORANGE)
    left.set(ylabel=label("foodexp"), title="The least squares line")
    right.axhline(0, **GUIDE)
    right.margins(y=0.16)  # room for the label below the richest
    right.set(ylabel=in_units("Residual", "foodexp"), title="Its residuals")
    return figure


@styled
def real_and_reported(x: Array, errors: Array, spread: Array, real: float, reported: float) -> Figure:
    """One draw of the errors, beside the slope's true distribution and the one that the usual formula reports."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4))
    order = np.argsort(x)
    left.fill_between(x[order], -2 * spread[order], 2 * spread[order], color=SKY, alpha=0.3, linewidth=0)
    left.scatter(x, errors, **POINTS)
    left.set(xlabel="$x_2$", ylabel="Simulated error", ylim=(-9, 9), title="The errors, with ±2 standard deviations")

    grid = np.linspace(-0.2, 0.2, 400)
    right.plot(grid, stats.norm.pdf(grid, scale=real), color=BLUE, label=f"True: sd {real:.3f}")
    reported_density = stats.norm.pdf(grid, scale=reported)
    right.plot(grid, reported_density, color=ORANGE, linestyle="--", label=f"Reported: {reported:.3f}")
    right.set(xlabel="Estimated slope minus true slope", ylabel="Density", xlim=(-0.2, 0.2), ylim=(0, 30))
    right.locator_params(axis="x", nbins=5)
    right.set_title(f"True sd / reported sd: {real / reported:.2f}")
    right.legend(loc="upper right")
    return figure


@styled
def choice_of_weights(results: pd.DataFrame) -> Figure:
    """The slope's standard deviation, and two intervals' coverage, when the right weights are raised to a power."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4))
    left.plot(results["real sd"], color=BLUE, marker="o", markersize=4)
    left.set(ylabel="Standard deviation of the slope", ylim=(0, None), title="Precision")
    right.axhline(100 * LEVEL, **GUIDE)
    right.plot(results["HC3"], color=GREEN, marker="s", markersize=4, label="Weights, with HC3")
    right.plot(results["usual"], color=ORANGE, marker="o", markersize=4, label="Weights, with the usual formula")
    right.set(ylabel="Coverage (%)", ylim=(60, 100), title="Coverage of the 95% interval")
    right.legend(loc="lower left")
    names = {0: "0\nno weights", 1: "1\nright weights"}
    ticks = range(int(results.index.max()) + 1)
    for ax in (left, right):
        ax.set_xticks(ticks, [names.get(tick, str(tick)) for tick in ticks])
        ax.set_xlabel("Power, k")
    return figure


@styled
def resampled_slopes(slopes: Array, copies: Array, ax: Axes | None = None) -> Axes:
    """A histogram of bootstrap slopes, stacked by how many copies of the richest household each resample holds."""
    ax = axes(ax, figsize=(8.4, 3.2))
    groups = {"Not drawn": copies == 0, "Drawn once": copies == 1, "Twice or more": copies >= 2}
    by_group = [slopes[chosen] for chosen in groups.values()]
    ax.hist(by_group, bins=50, stacked=True, color=[SKY, BLUE, GOLD], label=list(groups))
    ax.set(xlabel="Slope in the resample (francs on food per franc of income)", ylabel="Resamples")
    ax.legend(title="The richest household", loc="upper left", bbox_to_anchor=(1, 1), alignment="left")
    return ax


@styled
def bands_compared(engel: pd.DataFrame, bands: Mapping[str, pd.DataFrame]) -> Figure:
    """Each fit's residuals within its prediction band, on a log scale of income. Those outside the band are marked."""
    figure, panels = plt.subplots(1, len(bands), figsize=(8.8, 3.4), sharey=True, squeeze=False)
    ordered = engel.sort_values("income")
    income, food = ordered["income"], ordered["foodexp"]
    for ax, (title, intervals) in zip(panels.flat, bands.items(), strict=True):
        band = intervals.loc[ordered.index]
        residuals, margin = food - band["fit"], band["upr"] - band["fit"]
        inside = residuals.abs() <= margin
        ax.fill_between(income, -margin, margin, color=ORANGE, alpha=0.2, linewidth=0, label="95% prediction band")
        ax.axhline(0, **GUIDE)
        ax.scatter(income[inside], residuals[inside], **POINTS | {"s": 8})
        ax.scatter(income[~inside], residuals[~inside], s=22, color=INK, marker="x", linewidths=1.2, label="Outside it")
        ax.set(xlabel="Income (francs a year, on a log scale)", xscale="log", title=title)
        ticks = [500, 1000, 2000, 4000]
        ax.set_xticks(ticks, map(str, ticks))
        ax.minorticks_off()
    panels[0, 0].set_ylabel(in_units("Residual", "foodexp"))
    panels[0, 0].legend(loc="lower left")
    return figure
