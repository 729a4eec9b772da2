"""Pictures of how the restaurants' estimates vary from one simulated sample to the next (lecture 4)."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrlib.arrays import Array
from mlrlib.plots.style import BLUE, GREEN, GUIDE, ORANGE, SKY, axes, ellipse, label, styled

LINES_SHOWN = 40


def _slope_label(term: str) -> str:
    return rf"Estimated {term.lower()} slope (US\$ per point)"


@styled
def many_surveys(X: pd.DataFrame, beta: Array, estimates: pd.DataFrame, term: str) -> Figure:
    """Some fitted lines along `term`, with the other columns at their means, beside a histogram of all its slopes."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.7))
    ends = pd.DataFrame([X.mean(), X.mean()]).assign(**{term: [X[term].min(), X[term].max()]})
    lines = left.plot(ends[term], ends @ estimates.head(LINES_SHOWN).T, color=BLUE, linewidth=0.6, alpha=0.4)
    (true_line,) = left.plot(ends[term], ends @ beta, color=ORANGE)
    left.locator_params(axis="x", integer=True)
    left.legend([lines[0], true_line], ["Fit to one sample", "True mean"])
    left.set(title=f"{LINES_SHOWN} simulated samples", xlabel=label(term), ylabel=label("Price"))

    right.hist(estimates[term], bins=50, color=SKY)
    right.axvline(beta[list(X.columns).index(term)], color=ORANGE, label="True slope")
    right.legend()
    right.set(title=f"{len(estimates):,} simulated samples", xlabel=_slope_label(term), ylabel="Samples")
    return figure


@styled
def joint_estimates(estimates: pd.DataFrame, beta: Array, cov: pd.DataFrame, x: str, y: str) -> Axes:
    """Two estimates against each other, under the ellipses that `cov` puts at one and two standard deviations."""
    ax = axes()
    centre = pd.Series(beta, estimates.columns)[[x, y]].to_numpy()
    contour = ellipse(cov.loc[[x, y], [x, y]])
    ax.scatter(estimates[x], estimates[y], label="One simulated sample", s=7, color=BLUE, alpha=0.35, linewidths=0)
    ax.plot(*(centre[:, None] + contour), color=ORANGE, label="From the formula")
    ax.plot(*(centre[:, None] + 2 * contour), color=ORANGE)
    ax.plot(*centre, "o", color=ORANGE, markeredgecolor="white", markersize=8, label="True slopes")
    ax.set(xlabel=_slope_label(x), ylabel=_slope_label(y))
    ax.set_ylim(top=centre[1] + 5.2 * contour[1].max())  # room for the legend above the points
    ax.legend(loc="upper right")
    return ax


@styled
def shrunken_residuals(leverage: Array, error_variances: Array, residual_variances: Array, sigma: float) -> Axes:
    """The simulated variances of each observation's error and residual against its leverage, with the theory."""
    ax = axes()
    ends = np.array([0, 1])
    ax.axhline(sigma**2, label=r"Theory: $\sigma^2$", **GUIDE)
    ax.plot(leverage, error_variances, "s", color=GREEN, label="Errors, simulated")
    ax.plot(ends, sigma**2 * (1 - ends), color=ORANGE, label=r"Theory: $\sigma^2 (1 - h_{ii})$")
    ax.plot(leverage, residual_variances, "o", color=BLUE, label="Residuals, simulated")
    ax.set(xlabel="Leverage, $h_{ii}$", ylabel="Variance (squared dollars)", xlim=(0, 1), ylim=(0, 1.15 * sigma**2))
    ax.legend(loc="lower left")
    return ax


@styled
def rival_slopes(slopes: pd.DataFrame, truth: float) -> Axes:
    """Histograms of two estimators of the decor slope. The limits are fixed, so two figures can be compared."""
    ax = axes()
    first, second = slopes.columns
    edges = list(np.linspace(truth - 1.5, truth + 1.5, 61))
    ax.hist(slopes[first], edges, color=SKY, label=first)
    ax.hist(slopes[second], edges, histtype="step", color=GREEN, linewidth=2, label=second)
    ax.axvline(truth, color=ORANGE, label="True slope")
    ax.set(xlabel=_slope_label("Decor"), ylabel="Simulated samples", ylim=(0, 0.11 * len(slopes)))
    ax.legend()
    return ax
