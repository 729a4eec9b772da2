"""Figures for lecture 8: what R² measures, what noise does to it, and p-values after a search."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrlib.arrays import Array
from mlrlib.model import Fit
from mlrlib.plots.style import BLUE, GUIDE, ORANGE, POINTS, SKY, axes, in_response_units, styled


@styled
def misses_before_and_after(fit: Fit) -> Figure:
    """Each observation's deviation from the mean, and its residual from the fit, on one scale."""
    y = fit.design.y
    order = np.argsort(y, kind="stable")
    panels = {
        f"Predict the mean: SST = {fit.sst:,.1f}": y - y.mean(),
        f"Predict the fitted value: SSE = {fit.sse:,.1f}": fit.residuals.to_numpy(),
    }
    figure, row = plt.subplots(1, 2, figsize=(8.6, 3.3), sharey=True)
    for ax, (title, residuals) in zip(row, panels.items(), strict=True):
        ax.vlines(np.arange(1, fit.n + 1), 0, residuals[order], color=BLUE, linewidth=1)
        ax.axhline(0, color=ORANGE, linewidth=1)
        ax.set(title=title, xlabel=f"Rank by {fit.design.response}, lowest first")
    row[0].set_ylabel(in_response_units("Residual", fit.design))
    return figure


@styled
def lines_with_scores(fits: Mapping[str, Fit]) -> Figure:
    """Simple regressions side by side, each with its R² and s."""
    figure, row = plt.subplots(1, len(fits), figsize=(8.6, 3.1), sharex=True, sharey=True)
    for ax, (title, fit) in zip(row, fits.items(), strict=True):
        x = fit.design.X[:, 1]
        ax.scatter(x, fit.y, **POINTS)
        ax.plot(x, fit.fitted, color=ORANGE)
        ax.text(0.05, 0.95, f"R² = {fit.r_squared:.2f}\ns = {fit.sigma:.2f}", va="top", transform=ax.transAxes)
        ax.set(title=title, xlabel="Simulated x")
    row[0].set_ylabel("Simulated y")
    return figure


@styled
def noise_paths(paths: Array, mean: Array, score: str, ax: Axes | None = None) -> Axes:
    """A measure of fit as noise columns are added. Each row of `paths` is one run, and `mean` is its expected value."""
    ax = axes(ax)
    runs = ax.plot(paths.T, color=BLUE, alpha=0.35, linewidth=0.8)
    runs[0].set_label("One simulated run")
    ax.plot(mean, color=ORANGE, label="Theoretical mean")
    ax.set(xlabel="Noise columns added", ylabel=score, ylim=(0, 1.02))
    ax.legend(loc="lower left")
    return ax


@styled
def p_value_histograms(p_values: pd.DataFrame) -> Figure:
    """One histogram for each column, with the percentage below 0.05 highlighted."""
    edges = np.linspace(0, 1, 21)
    figure, row = plt.subplots(1, p_values.shape[1], figsize=(8.6, 3.1), sharey=True)
    for ax, (title, values) in zip(row, p_values.items(), strict=True):
        percentages = 100 * np.histogram(values, edges)[0] / len(values)
        ax.bar(
            edges[:-1], percentages, 0.05, align="edge", color=[ORANGE] + [SKY] * 19, edgecolor="white", linewidth=0.5
        )
        ax.axhline(5, **GUIDE)
        ax.text(0.08, percentages[0] + 4, f"{percentages[0]:.1f}% below 0.05", color=ORANGE)
        ax.set(title=title, xlabel="p-value", ylim=(0, 105))
    row[0].set_ylabel("Percentage of simulations")
    return figure
