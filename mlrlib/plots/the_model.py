"""Pictures of the model, its indicator variables and its assumptions (lecture 1)."""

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
from mlrlib.plots.exploring import scatter
from mlrlib.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    POINTS,
    PURPLE,
    axes,
    draw_simple_regression,
    label,
    styled,
)

#: Groups differ in marker as well as colour, so that the figures survive printing in grey.
GROUP_STYLES = ((BLUE, "o"), (GREEN, "^"), (PURPLE, "s"))
TRUE_MEAN: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1.5}


@styled
def slopes_within_groups(data: pd.DataFrame, x: str, y: str, by: str) -> Figure:
    """One panel for each group, with its own simple regression line and the line through all the data."""
    groups = data.groupby(by, observed=True)
    figure, row = plt.subplots(1, groups.ngroups, figsize=(9, 3.5), sharex=True, sharey=True)
    for ax, (level, group) in zip(row, groups, strict=True):
        ax.scatter(data[x], data[y], s=10, color=GREY, alpha=0.2, linewidths=0)
        scatter(group, x, y, ax)
        draw_simple_regression(ax, data[x], data[y], label="All the data", color=GREY, linestyle="--", linewidth=1.5)
        draw_simple_regression(ax, group[x], group[y], label="This group", color=ORANGE)
        ax.set_title(f"{str(level).capitalize()} {by} (n = {len(group)})")
        ax.locator_params(axis="x", integer=True, nbins=6)
        ax.label_outer()
        ax.margins(y=0.1)
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def plane(fit: Fit) -> Figure:
    """A fit with an intercept and two predictors, as a plane with each observation joined to it."""
    first, second = fit.X.columns[1:]
    x1, x2 = fit.X[first].to_numpy(), fit.X[second].to_numpy()
    figure, ax = _axes_in_3d(label(first), label(second), label(fit.design.response))
    _draw_plane(ax, x1, x2, fit.coef.to_numpy(), ORANGE)
    for a, b, observed, fitted in zip(x1, x2, fit.y, fit.fitted, strict=True):
        ax.plot([a, a], [b, b], [observed, fitted], color=GREY, linewidth=0.6)
    ax.scatter(x1, x2, fit.y, depthshade=False, **POINTS | {"alpha": 0.8})
    ax.view_init(elev=16, azim=-58)
    return figure


@styled
def errors_and_residuals(x: Array, y: Array, true_mean: Array, fitted: Array) -> Figure:
    """The same points measured from the true line and from the fitted line."""
    figure, row = plt.subplots(1, 2, figsize=(8.4, 3.6), sharey=True)
    panels = (("Errors ε", true_mean, INK), ("Residuals e", fitted, ORANGE))
    for ax, (name, line, colour) in zip(row, panels, strict=True):
        ax.plot(x, true_mean, label="True line", **TRUE_MEAN)
        ax.plot(x, fitted, color=ORANGE, label="Fitted line")
        ax.vlines(x, line, y, color=colour, linewidth=1)
        ax.scatter(x, y, s=24, color=BLUE, zorder=3)
        # Fixed limits let the eye follow the fitted line from one sample to the next.
        ax.set(xlabel="x", ylim=(true_mean.min() - 7, true_mean.max() + 7))
        ax.set_title(f"{name}: sum of squares {np.sum((y - line) ** 2):.1f}")
    row[0].set_ylabel("Y (simulated)")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def group_lines(fits: Mapping[str, Fit], data: pd.DataFrame, x: str, by: str) -> Figure:
    """One panel for each titled fit, with its fitted line for each of up to three groups."""
    figure, grid = plt.subplots(1, len(fits), figsize=(8.8, 4.2), sharey=True, squeeze=False)
    for ax, (title, fit) in zip(grid[0], fits.items(), strict=True):
        for k, (level, group) in enumerate(data.sort_values(x).groupby(by, observed=True)):
            colour, marker = GROUP_STYLES[k]
            # Counts would hide one another, so each group's points are shifted sideways.
            shifted = group[x] + 0.16 * (k - 1)
            ax.scatter(shifted, fit.y[group.index], s=12, color=colour, marker=marker, alpha=0.45, lw=0, label=level)
            ax.plot(group[x], fit.fitted[group.index], color=colour, linewidth=2.5)
        ax.set(title=title, xlabel=label(x), ylabel=label(fit.design.response))
        ax.label_outer()
    grid[0, -1].legend(
        title=by.capitalize(), markerscale=2, loc="upper right", ncols=3, columnspacing=0.5, handletextpad=0
    )
    return figure


@styled
def curves(fits: Mapping[str, Fit], data: pd.DataFrame, x: str) -> Axes:
    """Named fits of one response, each a function of the column `x` alone."""
    ax = scatter(data, x, next(iter(fits.values())).design.response)
    ax.collections[0].set_alpha(0.35)
    grid = np.linspace(data[x].min(), data[x].max(), 400)
    for (name, fit), (colour, dashes) in zip(fits.items(), ((INK, "--"), (ORANGE, "-")), strict=True):
        ax.plot(grid, fit.predict(pd.DataFrame({x: grid})), color=colour, linestyle=dashes, label=name)
    ax.legend()
    return ax


@styled
def model_picture(x: Array, y: Array, true_mean: Array, sigma: float) -> Axes:
    """Simulated points about their true line, with the density of Y drawn sideways at four values of x."""
    ax = axes()
    ax.scatter(x, y, **POINTS).set_alpha(0.45)
    ax.plot(x, true_mean, label="True mean", **TRUE_MEAN)
    errors = np.linspace(-3.2 * sigma, 3.2 * sigma, 100)
    width = np.ptp(x) / 4 * stats.norm.pdf(errors / sigma)
    for k, position in enumerate(np.quantile(x, [0.08, 0.34, 0.6, 0.86])):
        centre = np.interp(position, x, true_mean)
        heights = centre + errors
        ax.plot([position, position + width.max()], [centre, centre], color=ORANGE, linewidth=1)
        ax.fill_betweenx(heights, position, position + width, color=ORANGE, alpha=0.15, linewidth=0)
        ax.plot(position + width, heights, color=ORANGE, linewidth=1.5, label=None if k else "Density of Y at one x")
    ax.set(xlabel="x", ylabel="Y (simulated)")
    ax.legend(loc="upper left")
    return ax


@styled
def violations(x: Array, true_mean: Array, errors: Mapping[str, Array]) -> Figure:
    """Four titled sets of simulated errors, each added to the same line."""
    figure, grid = plt.subplots(2, 2, figsize=(8.4, 5.8), sharex=True, sharey=True)
    for ax, (title, error) in zip(grid.flat, errors.items(), strict=True):
        ax.scatter(x, true_mean + error, **POINTS | {"s": 12})
        ax.plot(x, true_mean, **TRUE_MEAN)
        ax.set(title=title, xlabel="x", ylabel="Y (simulated)")
        ax.label_outer()
    return figure


@styled
def rival_planes(X: Array, y: Array, first: Array, second: Array) -> Figure:
    """The planes of two coefficient vectors, for a design with an intercept and two predictors."""
    figure, ax = _axes_in_3d("$x_1$", "$x_2$", "Y (simulated)")
    for coefficients, colour in ((first, ORANGE), (second, GREEN)):
        _draw_plane(ax, X[:, 1], X[:, 2], coefficients, colour)
        ax.plot([], [], [], color=colour, label=f"β = ({', '.join(f'{b:g}' for b in coefficients)})")
    ax.plot(X[:, 1], X[:, 2], X @ first, **TRUE_MEAN)
    ax.scatter(X[:, 1], X[:, 2], y, depthshade=False, **POINTS | {"alpha": 0.9})
    ax.view_init(elev=20, azim=-112)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _axes_in_3d(xlabel: str, ylabel: str, zlabel: str) -> tuple[Figure, Any]:
    ax: Any
    figure, ax = plt.subplots(figsize=(6.4, 4.8), subplot_kw={"projection": "3d", "computed_zorder": False})
    ax.set(xlabel=xlabel, ylabel=ylabel, zlabel=zlabel)
    ax.yaxis.labelpad = 10  # this axis is foreshortened, so its label would touch the numbers
    ax.set_box_aspect(None, zoom=0.9)  # at full size the labels are clipped
    ax.locator_params(nbins=5, integer=True)
    ax.grid(False)
    return figure, ax


def _draw_plane(ax: Any, x1: Array, x2: Array, coefficients: Array, colour: str) -> None:
    grid1, grid2 = np.meshgrid(np.linspace(x1.min(), x1.max(), 8), np.linspace(x2.min(), x2.max(), 8))
    heights = coefficients[0] + coefficients[1] * grid1 + coefficients[2] * grid2
    ax.plot_surface(grid1, grid2, heights, color=colour, alpha=0.15, shade=False, linewidth=0)
    ax.plot_wireframe(grid1, grid2, heights, color=colour, linewidth=0.6, alpha=0.7)
