"""Figures for lecture 7: Type I errors, the F statistic and its distribution, and power."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.model import Fit
from mlrlib.plots.style import BLUE, GREEN, GREY, GUIDE, INK, ORANGE, POINTS, PURPLE, SKY, axes, styled
from mlrlib.plots.uncertainty import simulation_vs_theory

LEVEL = 0.05


@styled
def false_alarms(fit: Fit, counts: pd.Series) -> Figure:
    """The t statistic of each slope in one fit, beside the number of significant slopes in many fits."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.5))
    t = fit.t_value.to_numpy()[1:]
    columns, critical = np.arange(1, len(t) + 1), stats.t.isf(LEVEL / 2, fit.df_resid)
    flagged = np.abs(t) > critical
    left.scatter(columns[~flagged], t[~flagged], **POINTS)
    left.scatter(columns[flagged], t[flagged], color=ORANGE, marker="D", s=28)
    for edge in (-critical, critical):
        left.axhline(edge, **GUIDE)
    left.set(xlabel="Noise column", ylabel="t statistic", title=f"The real prices: {flagged.sum()} Type I errors")

    proportions = counts.value_counts(normalize=True)
    right.bar(proportions.index, proportions, color=SKY)
    right.set(xlabel="Type I errors in one fit", ylabel="Proportion of fits", xlim=(-1, counts.quantile(0.999) + 0.5))
    right.locator_params(axis="x", integer=True, nbins=6)
    right.set_title(f"{len(counts):,} simulated sets of prices")
    return figure


@styled
def two_fits(reduced: Fit, full: Fit, ax: Axes | None = None) -> Axes:
    """The right-angled triangle made by Y and its two fits, to scale."""
    ax = axes(ax, figsize=(8, 2.5))
    extra, r = reduced.sse - full.sse, reduced.df_resid - full.df_resid
    long, short = np.sqrt(full.sse), np.sqrt(extra)
    corner = short / 7
    ax.plot([0, corner, corner], [corner, corner, 0], color=GREY, linewidth=1)
    sides = [
        ((0, long), (0, 0), GREEN, f"SSE = {full.sse:,.1f}\n{full.df_resid} df", (0, -20), "center"),
        ((0, 0), (0, short), ORANGE, f"Extra = {extra:,.1f}\n{r} df", (-8, 0), "right"),
        ((0, long), (short, 0), BLUE, f"Reduced SSE = {reduced.sse:,.1f}", (0, 12), "left"),
    ]
    for x, y, colour, text, offset, align in sides:
        ax.plot(x, y, color=colour)
        _note(ax, text, (sum(x) / 2, sum(y) / 2), offset, ha=align, color=colour)
    ax.plot([0, 0, long], [short, 0, 0], "o", color=INK, markersize=5)
    _note(ax, "Reduced fit", (0, short), (0, 12), ha="center")
    _note(ax, "Full fit", (0, 0), (0, -14), ha="center")
    _note(ax, "$Y$", (long, 0), (8, 0), ha="left")
    ax.set(aspect="equal", xlim=(-0.2 * long, 1.06 * long), ylim=(-0.1 * long, short + 0.07 * long))
    ax.set_axis_off()
    return ax


def _note(ax: Axes, text: str, at: tuple[float, float], offset: tuple[float, float], **style: Any) -> None:
    ax.annotate(text, at, offset, textcoords="offset points", va="center", **style)


@styled
def law_in_parts(top: pd.Series, bottom: pd.Series, r: int, df: int) -> Figure:
    """Simulated extra and error sums of squares, each over σ², and the F statistic that they make."""
    figure, panels = plt.subplots(2, 2, figsize=(9.2, 6))
    first, second, both, ratio = panels.flat
    extra_name, error_name = "Extra sum of squares / σ²", "SSE / σ²"
    simulation_vs_theory(top, stats.chi2(r), first, xlabel=extra_name, law_name=f"χ² on {r} df")
    simulation_vs_theory(bottom, stats.chi2(df), second, xlabel=error_name, law_name=f"χ² on {df} df")
    shown = slice(1500)  # more points would hide one another
    both.scatter(bottom.iloc[shown], top.iloc[shown], **POINTS | {"s": 7, "alpha": 0.4})
    both.set(xlabel=error_name, ylabel=extra_name)
    simulation_vs_theory((top / r) / (bottom / df), stats.f(r, df), ratio, xlabel="F", law_name=f"F({r}, {df})")
    titles = ["The numerator", "The denominator", "One against the other", "The ratio"]
    for ax, title in zip(panels.flat, titles, strict=True):
        ax.set_title(title)
    return figure


@styled
def credit_by_order(tables: Mapping[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """One bar for each sequential ANOVA table, cut into its sums of squares. Terms keep their colours."""
    ax = axes(ax, figsize=(8, 2.4))
    terms = next(iter(tables.values())).index
    colours = dict(zip(terms[:-1], [BLUE, ORANGE, SKY, PURPLE, GREEN], strict=False)) | {terms[-1]: "#DDDDDD"}
    for row, table in enumerate(tables.values()):
        sizes = table["sum_sq"]
        bars = ax.barh(row, sizes, 0.65, sizes.cumsum() - sizes, color=[colours[term] for term in table.index])
        if row == 0:
            ax.legend(bars, table.index, ncols=len(table), loc="lower left", bbox_to_anchor=(0, 1))
    ax.set_yticks(range(len(tables)), list(tables))
    ax.invert_yaxis()
    ax.set(xlabel="Sum of squares, in order of entry (squared dollars)")
    return ax


@styled
def power_picture(r: int, df: int, noncentrality: float, premium: float, premiums: Array, powers: Array) -> Figure:
    """The distribution of F with and without an effect, beside the curve of power against the size of the effect."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.7))
    _null_and_alternative(left, r, df, noncentrality)
    power = np.interp(premium, premiums, powers)
    right.axhline(LEVEL, **GUIDE)
    right.plot(premiums, powers, color=BLUE)
    right.plot(premium, power, "o", color=BLUE, markersize=9, clip_on=False)
    right.set(xlabel="True premium for the east side (dollars)", ylabel="Power", title=f"Power = {power:.2f}")
    right.set(xlim=(premiums[0], premiums[-1]), ylim=(0, 1.02))
    return figure


def _null_and_alternative(ax: Axes, r: int, df: int, noncentrality: float) -> None:
    null, critical = stats.f(r, df), stats.f.isf(LEVEL, r, df)
    actual = stats.ncf(r, df, noncentrality) if noncentrality else null
    # The axis moves in a few large steps, so that the eye can follow the curve between them.
    reach = max(actual.ppf(0.95), 1.5 * critical)
    largest = next((end for end in (7, 14, 30, 80, 200) if end > reach), 1.2 * reach)
    grid, tail = np.linspace(0.01, largest, 800), np.linspace(critical, largest, 400)
    tallest = actual.pdf(grid[grid > 0.25]).max()
    ax.plot(grid, null.pdf(grid), color=ORANGE, linestyle="--", label="If there were no premium")
    ax.plot(grid, actual.pdf(grid), color=BLUE, label="With the true premium")
    ax.fill_between(tail, actual.pdf(tail), color=BLUE, alpha=0.25, linewidth=0, label="Power")
    ax.axvline(critical, color=GREY, linewidth=1, label=f"Critical value, {critical:.2f}")
    ax.set(xlabel="F", ylabel="Density", xlim=(0, largest), ylim=(0, min(1.5, 2.2 * tallest)))
    ax.set_title(f"F on {r} and {df} df, with λ = {noncentrality:.1f}")
    ax.legend(loc="upper right", frameon=True, edgecolor="none", framealpha=1)
