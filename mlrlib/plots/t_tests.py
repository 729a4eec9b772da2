"""Pictures of tail areas, of coverage, and of the link between tests and intervals (lecture 6)."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.inference import Alternative
from mlrlib.model import Fit
from mlrlib.plots.style import BLUE, GREY, GUIDE, INK, ORANGE, SKY, axes, styled, true_minus


@styled
def tail_area(fit: Fit, term: str, value: float, alternative: Alternative) -> Figure:
    """The t density, shaded over the values that count towards the p-value."""
    test = fit.t_test(term, value, alternative)
    t, distribution, edge = test.statistic, stats.t(test.df), 4.5
    tails = {"two-sided": [(-edge, -abs(t)), (abs(t), edge)], "greater": [(t, edge)], "less": [(-edge, t)]}
    figure, ax = plt.subplots(figsize=(6.8, 3.4))
    grid = np.linspace(-edge, edge, 300)
    ax.plot(grid, distribution.pdf(grid), color=ORANGE)
    for ends in tails[alternative]:
        shaded = np.linspace(*ends, 150)
        ax.fill_between(shaded, distribution.pdf(shaded), color=ORANGE, alpha=0.4, linewidth=0)
    ax.vlines(t, 0, 0.42, color=BLUE)
    ax.text(t, 0.43, true_minus(f"Observed t = {t:.2f}"), color=BLUE, ha="center", clip_on=True)
    ax.set_title(f"If the coefficient of {term} is {value:g}: shaded area = {test.p_value:.3g}".replace(" -", " −"))
    ax.set(xlabel="t (standard errors)", ylabel="Density", xlim=(-edge, edge), ylim=(0, 0.47))
    return figure


@styled
def p_value_histograms(p_values: Mapping[str, pd.Series], alpha: float = 0.05) -> Figure:
    """One histogram for each named set of simulated p-values, with the rejections in the first bar."""
    figure, panels = plt.subplots(1, len(p_values), figsize=(9.2, 3.2), sharey=True, squeeze=False)
    edges = np.linspace(0, 1, round(1 / alpha) + 1)
    for ax, (name, values) in zip(panels[0], p_values.items(), strict=True):
        percentages = 100 * np.histogram(values, edges)[0] / len(values)
        colours = [ORANGE] + [SKY] * (len(percentages) - 1)
        ax.bar(edges[:-1], percentages, alpha, align="edge", color=colours, edgecolor="white")
        ax.set(title=f"{name}: {percentages[0]:.1f}% rejected", xlabel="p-value", xlim=(0, 1))
    panels[0, 0].set_ylabel("Percentage of simulated samples")
    return figure


@styled
def intervals_around_truth(lower: pd.Series, upper: pd.Series, truth: float, ylabel: str) -> Axes:
    """Intervals from repeated samples, side by side. Those without the true value are thicker, with a cross."""
    ax = axes(figsize=(9.2, 3.6))
    number, centres = np.arange(1, len(lower) + 1), (lower + upper) / 2
    covers = ((lower <= truth) & (truth <= upper)).to_numpy()
    groups = ((covers, "contain it", BLUE, ".", 1), (~covers, "do not contain it", ORANGE, "X", 2))
    ax.axhline(truth, color=INK, linewidth=1, label="True coefficient")
    for rows, verb, colour, marker, width in groups:
        ax.vlines(number[rows], lower[rows], upper[rows], color=colour, linewidth=width)
        ax.plot(number[rows], centres[rows], marker, color=colour, label=f"{rows.sum()} {verb}")
    ax.set(xlabel="Simulated sample", ylabel=ylabel, xlim=(0, len(lower) + 1))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    return ax


@styled
def p_value_curve(fit: Fit, term: str, values: Array, p_values: Array, xlabel: str, ax: Axes | None = None) -> Axes:
    """The p-value of each hypothesised value, cut by the 80% and 95% confidence intervals."""
    ax = axes(ax)
    ax.plot(values, p_values, color=BLUE)
    for level in (0.8, 0.95):
        ends = fit.conf_int(level).loc[term].to_numpy()
        ax.plot(ends, [1 - level] * 2, "o-", color=ORANGE, markersize=5)
        ax.text(ends.mean(), 1 - level + 0.02, f"{level:.0%} interval", ha="center", size=9)
    ax.axvline(0, **GUIDE)
    ax.set(xlabel=xlabel, ylabel="Two-sided p-value", ylim=(0, 1.03))
    return ax


@styled
def lost_tail(t: Array, direct: Array, by_subtraction: Array, ax: Axes | None = None) -> Axes:
    """A p-value computed in two ways, on a log scale. Zeros are drawn below the lower limit of the axis."""
    ax = axes(ax)
    lowest = direct.min()
    ax.semilogy(t, direct, color=BLUE, linewidth=3, label="2 * sf(t)")
    ax.semilogy(t, np.maximum(by_subtraction, lowest / 10), "--", color=ORANGE, label="2 * (1 - cdf(t))")
    first_zero = (t[by_subtraction == 0].min(), lowest)
    ax.annotate("Exactly 0\nfrom here on", first_zero, (6, 8), textcoords="offset points")
    ax.set(xlabel="t (standard errors)", ylabel="Computed p-value", ylim=(lowest, direct.max()))
    ax.grid(axis="y", color=GREY, alpha=0.2)
    ax.legend()
    return ax
