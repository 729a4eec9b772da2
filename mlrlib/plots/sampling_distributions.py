"""Figures for lecture 5: simulated estimates beside the distributions that they should follow."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.plots.style import BLUE, GREEN, INK, ORANGE, axes, draw_simulated_density, ellipse, styled
from mlrlib.plots.uncertainty import simulation_vs_theory

#: More points than this only hide one another.
_POINTS_SHOWN = 2000
_CLOUD: dict[str, Any] = {"s": 7, "color": BLUE, "alpha": 0.3, "linewidths": 0}
_PER_POINT = "(dollars per point)"


@styled
def normal_estimates(estimates: pd.DataFrame, beta: pd.Series, covariance: pd.DataFrame) -> Figure:
    """The Food slope under its normal density, and the Food and Decor slopes inside their contours."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7))
    pair = ["Food", "Decor"]
    centre, block = beta[pair].to_numpy(), covariance.loc[pair, pair].to_numpy()
    normal = stats.norm(centre[0], np.sqrt(block[0, 0]))
    simulation_vs_theory(estimates["Food"], normal, left, xlabel=f"Food slope {_PER_POINT}", law_name="Normal density")
    left.set(title="One estimate", ylim=(0, 1.35 * normal.pdf(centre[0])))  # room for the legend
    left.legend(loc="upper right")

    right.scatter(*estimates[pair].to_numpy()[:_POINTS_SHOWN].T, **_CLOUD)
    unit_contour = ellipse(block)
    for probability, dashes in ((0.5, "--"), (0.95, "-")):
        contour = centre[:, None] + np.sqrt(stats.chi2(2).ppf(probability)) * unit_contour
        right.plot(*contour, color=ORANGE, linestyle=dashes, label=f"Contains {probability:.0%}")
    right.set(xlabel=f"Food slope {_PER_POINT}", ylabel=f"Decor slope {_PER_POINT}", title="Two estimates together")
    right.margins(0.15)
    right.legend(loc="upper right")
    return figure


@styled
def rival_laws(draws: Any, laws: Mapping[str, Any], xlabel: str, span: tuple[float, float]) -> Axes:
    """Simulated values under two named densities, the second of them dashed."""
    ax = axes(figsize=(6.4, 3.4))
    (first_name, first), (second_name, second) = laws.items()
    grid = _draw_histogram_and_density(ax, draws, first, span, first_name)
    ax.plot(grid, second.pdf(grid), color=GREEN, linestyle="--", label=second_name)
    ax.set_xlabel(xlabel)
    ax.legend()
    return ax


@styled
def independence(estimate: pd.Series, sigma_hat: pd.Series) -> Figure:
    """σ̂ against the Food slope's estimation error, and its distribution where that error is smallest and largest."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
    left.scatter(estimate[:_POINTS_SHOWN], sigma_hat[:_POINTS_SHOWN], **_CLOUD)
    left.set(xlabel=f"Estimation error of the Food slope {_PER_POINT}", ylabel=r"$\hat\sigma$ (dollars)")
    left.set_title(f"The first {_POINTS_SHOWN:,} samples")
    rank = estimate.abs().rank(pct=True)
    edges = np.linspace(0, sigma_hat.max(), 26)
    for chosen, name, colour, dashes in ((rank <= 0.2, "Smallest", BLUE, "-"), (rank > 0.8, "Largest", GREEN, "--")):
        heights = np.histogram(sigma_hat[chosen], edges, density=True)[0]
        right.stairs(heights, edges, color=colour, linestyle=dashes, linewidth=2, label=f"{name} 20%")
    right.set(xlabel=r"$\hat\sigma$ (dollars)", ylabel="Density", title="Samples by absolute estimation error")
    right.legend(loc="upper right")
    return figure


@styled
def four_laws(z: Array, v: Array, t: Array, df: int) -> Figure:
    """The standardized estimate, SSE / σ², the two together, and t, each against the theory for normal errors."""
    figure, ((first, second), (third, fourth)) = plt.subplots(2, 2, figsize=(9, 6.2))
    figure.set_layout_engine("constrained", hspace=0.08)
    chi2 = stats.chi2(df)
    # Standardizing keeps the axes the same as n changes.
    centred = (v - chi2.mean()) / chi2.std()
    centred_chi2 = stats.chi2(df, loc=-chi2.mean() / chi2.std(), scale=1 / chi2.std())
    z_label, v_label = "Z, the standardized estimate", "V, standardized by the χ² mean and standard deviation"
    for ax, draws, distribution, name, title, xlabel in (
        (first, z, stats.norm(), "Normal density", "1. The estimate", z_label),
        (second, centred, centred_chi2, "χ² density", "2. The variance", v_label),
        (fourth, t, stats.t(df), "t density", "4. The t ratio", "T"),
    ):
        _draw_histogram_and_density(ax, draws, distribution, (-6, 6), name)
        below, above = np.mean(draws < distribution.ppf(0.025)), np.mean(draws > distribution.ppf(0.975))
        ax.vlines(distribution.ppf([0.025, 0.975]), 0, 0.3, color=INK, linewidth=1, linestyle=":")
        ax.set(title=f"{title}: {below:.1%} below, {above:.1%} above", xlabel=xlabel, ylim=(0, 0.8))
        ax.legend(loc="upper right")
    third.scatter(z[:_POINTS_SHOWN], centred[:_POINTS_SHOWN], **_CLOUD)
    third.set(xlabel=z_label, ylabel="Standardized SSE", xlim=(-6, 6), ylim=(-7, 7))
    third.set_title(f"3. Independence: correlation {np.corrcoef(z, v)[0, 1]:z.2f}")
    return figure


def _draw_histogram_and_density(ax: Axes, draws: Any, distribution: Any, span: tuple[float, float], name: str) -> Array:
    """Draw values and a density over `span`, and return the density's grid. Values outside still count."""
    draw_simulated_density(ax, draws, 60, span)
    grid = np.linspace(*span, 400)
    ax.plot(grid, distribution.pdf(grid), color=ORANGE, label=name)
    ax.set(xlim=span, ylabel="Density")
    return grid
