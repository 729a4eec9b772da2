"""Figures for lecture 9: partialling out, correlated estimates, the joint ellipse, and omitted variables."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.model import Fit, ols
from mlrlib.plots.exploring import scatter
from mlrlib.plots.style import BLUE, GREEN, GREY, GUIDE, INK, ORANGE, POINTS, SKY, ellipse, in_units, styled, true_minus


@styled
def what_is_left(data: pd.DataFrame, companion: str, on_others: Fit) -> Figure:
    """One rating against another, beside histograms of its deviations and of its residuals on the other predictors."""
    name, rating = on_others.design.response, on_others.y
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.5))
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, (len(data), 2))
    scatter(data[[companion, name]] + jitter, companion, name, left)
    left.set_title("Two correlated ratings")
    edges = np.arange(-6.5, 7).tolist()
    right.hist(rating - rating.mean(), edges, color=SKY, label="Deviations from the mean")
    right.hist(on_others.residuals, edges, histtype="step", color=ORANGE, linewidth=2, label="Residuals")
    right.set(title=f"Variation in {name}", xlabel="Difference (rating points)", ylabel="Restaurants")
    right.margins(y=0.25)  # room for the legend
    right.legend(loc="upper left", handlelength=1)
    return figure


@styled
def alone_and_added(fit: Fit, terms: Sequence[str]) -> Figure:
    """For each rating, its centred scatter plot above its added-variable plot, all on the same scales."""
    figure, grid = plt.subplots(2, len(terms), figsize=(8.6, 6), sharex=True, sharey=True)
    for (top, bottom), term in zip(grid.T, terms, strict=True):
        _residual_panel(top, fit, term, np.ones((fit.n, 1)), "less its mean")
        _residual_panel(bottom, fit, term, fit.X.drop(columns=term).to_numpy(), "given the others")
        top.tick_params(labelbottom=True)
    response = fit.design.response
    grid[0, 0].set_ylabel(in_units(f"{response}, less its mean", response))
    grid[1, 0].set_ylabel(in_units(f"{response}, given the others", response))
    return figure


def _residual_panel(ax: Axes, fit: Fit, term: str, removed: Array, wording: str) -> None:
    x, y = (ols(removed, column).residuals.to_numpy() for column in (fit.X[term], fit.y))
    slope, ends = x @ y / (x @ x), np.array([x.min(), x.max()])
    ax.scatter(x, y, **POINTS)
    ax.plot(ends, slope * ends, color=ORANGE)
    ax.set(title=f"Slope {_two_places(slope)}", xlabel=f"{term}, {wording} (points)")


@styled
def predictors_and_estimates(
    data: pd.DataFrame, estimates: pd.DataFrame, x: str, y: str, per: tuple[str, str]
) -> Figure:
    """Two predictors in the data, and their estimated slopes in simulated refits. `per` names their units."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.7))
    scatter(data, x, y, left).set_title(f"One dot for each observation: r = {_two_places(data[x].corr(data[y]))}")
    right.scatter(estimates[x], estimates[y], s=7, color=GREEN, alpha=0.4, linewidths=0)
    right.set(
        title=f"One dot for each simulated refit: r = {_two_places(estimates[x].corr(estimates[y]))}",
        xlabel=f"Estimated slope (price units per {per[0]})",
        ylabel=f"Estimated slope (price units per {per[1]})",
    )
    right.locator_params(axis="x", nbins=5)
    return figure


def ellipse_outline(fit: Fit, terms: Sequence[str], level: float = 0.95) -> Array:
    """Points on the edge of the joint confidence region for two coefficients, as a 2 × m array."""
    pair, radius = list(terms), np.sqrt(2 * stats.f.ppf(level, 2, fit.df_resid))
    return fit.coef[pair].to_numpy()[:, None] + radius * ellipse(fit.cov.loc[pair, pair])


@styled
def predictors_and_ellipse(fit: Fit, truth: tuple[float, float]) -> Figure:
    """A fit's two standardised predictors, and the joint and separate 95% regions for their slopes."""
    first, second = terms = fit.design.columns[1:]
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4))
    scatter(fit.X, first, second, left)
    title = f"Predictors: r = {_two_places(fit.X[first].corr(fit.X[second]))}, VIF = {fit.vif[first]:.1f}"
    left.set(title=title, xlim=(-4, 4), ylim=(-4, 4), aspect="equal")

    low, high = fit.conf_int().loc[list(terms)].to_numpy().T
    right.fill(*ellipse_outline(fit, terms), facecolor=(ORANGE, 0.25), edgecolor=ORANGE, label="Joint 95% region")
    right.add_patch(Rectangle(tuple(low), *(high - low), fill=False, color=BLUE, ls="--", label="Separate intervals"))
    right.plot(*fit.coef[list(terms)], "o", color=ORANGE, markersize=5, label="Estimate")
    right.plot(*truth, "+", color=INK, markersize=9, label="True value")
    right.plot(0, 0, "s", color=GREY, markersize=5, label="Both slopes zero")
    for zero_line in (right.axhline, right.axvline):
        zero_line(0, color=GREY, linewidth=0.6, zorder=0)
    right.set(
        title=f"Estimates: correlation {_two_places(fit.corr.to_numpy()[1, 2])}",
        xlabel=f"Slope for {first}",
        ylabel=f"Slope for {second}",
        xlim=(truth[0] - 4, truth[0] + 4),
        ylim=(truth[1] - 4, truth[1] + 4),
        aspect="equal",
    )
    figure.legend(loc="outside right center")
    return figure


@styled
def bias_and_spread(estimates: Mapping[str, pd.DataFrame], truth: float, xlabel: str) -> Figure:
    """In each panel, simulated estimates from a long model (first column) and a short one (second)."""
    figure, row = plt.subplots(1, len(estimates), figsize=(8.6, 3.3), sharex=True, sharey=True)
    edges = np.linspace(truth - 1.4, truth + 1.7, 40)
    for ax, (title, draws) in zip(row, estimates.items(), strict=True):
        long, short = draws.columns
        ax.hist(draws[long], edges, density=True, color=SKY, label=long)
        ax.hist(draws[short], edges, density=True, histtype="step", color=ORANGE, linewidth=1.8, label=short)
        ax.axvline(truth, **GUIDE | {"color": INK, "label": "True value"})
        ax.set_title(title)
    row[0].set_ylabel("Density")
    figure.supxlabel(xlabel, fontsize=10, parse_math=False)
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _two_places(value: float) -> str:
    """Two decimal places, with a true minus sign and no negative zero."""
    return true_minus(f"{round(value, 2) + 0.0:.2f}")
