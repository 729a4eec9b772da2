"""Pictures of the likelihood, of powers and polynomials, and of p-values after a search (lecture 16)."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from mlrlib.arrays import Array
from mlrlib.likelihood import BoxCox
from mlrlib.model import Fit
from mlrlib.plots.style import BLUE, GREY, GUIDE, INK, ORANGE, POINTS, SKY, axes, label, styled, true_minus

LEVEL = 0.05


@styled
def likelihood_contours(fit: Fit, term: str, ax: Axes | None = None) -> Axes:
    """How far the log-likelihood falls as one slope and σ move, with the other coefficients at their best."""
    ax = axes(ax, figsize=(6.4, 3.6))
    estimate, error, sigma = fit.coef[term], fit.std_error[term], np.sqrt(fit.sse / fit.n)
    steps = np.linspace(-1, 1, 121)
    slopes, sigmas = np.meshgrid(estimate + 4.6 * error * steps, sigma * np.exp(3.6 * steps / np.sqrt(fit.n)))
    sse = fit.sse + (fit.sigma * (slopes - estimate) / error) ** 2
    fall = fit.n * np.log(sigmas / sigma) + sse / (2 * sigmas**2) - fit.n / 2
    contours = ax.contour(slopes, sigmas, -fall, [-8, -4, -2, -0.5], colors=BLUE, linestyles="solid", linewidths=1.2)
    ax.clabel(contours, fmt=lambda height: true_minus(f"{height:g}"), fontsize=9)
    ax.axvline(estimate, **GUIDE)
    ax.plot(estimate, sigma, "o", color=ORANGE)
    ax.set(xlabel=f"Candidate slope for {term}", ylabel="Candidate σ", title="Log-likelihood minus its maximum")
    return ax


@styled
def two_scales(engel: pd.DataFrame, straight: Fit, logged: Fit) -> Figure:
    """Engel's households with the fits in francs and in logs, on ordinary and on logarithmic axes."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.6))
    grid = {"income": np.geomspace(engel["income"].min(), engel["income"].max(), 100)}
    for ax in (left, right):
        ax.scatter(engel["income"], engel["foodexp"], **POINTS)
        ax.plot(grid["income"], straight.predict(grid), color=INK, linestyle="--", linewidth=1.3, label="Fit in francs")
        ax.plot(grid["income"], np.exp(logged.predict(grid)), color=ORANGE, label="Fit in logs")
        ax.set(xlabel=label("income"), ylabel=label("foodexp"))
    right.set(xscale="log", yscale="log", xticks=[500, 1000, 2000, 4000], yticks=[250, 500, 1000, 2000])
    for axis in (right.xaxis, right.yaxis):
        axis.set_major_formatter(ScalarFormatter())
        axis.set_minor_formatter(NullFormatter())
    left.set_title("Ordinary axes")
    right.set_title("Logarithmic axes")
    left.legend()
    return figure


@styled
def power_and_residuals(best: BoxCox, power: float, fit: Fit) -> Figure:
    """The Box–Cox profile with one power marked, beside the residuals of `fit`, whose response has that power."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.6))
    profile = best.profile[(best.profile.index >= -1) & (best.profile.index <= 1.5)]
    height = np.interp(power, profile.index, profile)
    left.axvspan(best.lwr, best.upr, color=SKY, alpha=0.35, linewidth=0)
    upright: dict[str, Any] = {"rotation": 90, "ha": "center", "fontsize": 9, "transform": left.get_xaxis_transform()}
    left.text((best.lwr + best.upr) / 2, 0.04, f"{100 * best.level:g}% interval", **upright)
    left.plot(profile.index, profile, color=BLUE)
    left.plot(power, height, "o", color=ORANGE, markersize=9, clip_on=False)
    left.set(xlabel="Power, λ", ylabel="Log-likelihood", title="Log-likelihood " + true_minus(f"{height:,.1f}"))

    scaled = fit.residuals / fit.sigma
    reach = max(5.0, 1.08 * scaled.abs().max())
    right.axhline(0, **GUIDE)
    right.scatter(fit.fitted, scaled, **POINTS)
    right.locator_params(axis="x", nbins=5)
    right.set(xlabel="Fitted value, on that scale", ylabel="Residual / s", ylim=(-reach, reach))
    right.set_title(true_minus(f"Residuals at λ = {power:z.1f}"))
    return figure


@styled
def polynomial_fit(fit: Fit, data: pd.DataFrame, x: str, reach: float) -> Figure:
    """A curve in `x` with its 95% confidence band, from 0 to `reach`, beside the leverage of each observation."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.6), width_ratios=[3, 2])
    grid = np.linspace(0, reach, 300)
    band = fit.predict({x: grid}, interval="confidence")
    left.axvspan(data[x].max(), reach, color=GREY, alpha=0.15, linewidth=0, label="Beyond the data")
    left.scatter(data[x], fit.y, **POINTS | {"s": 10, "alpha": 0.45})
    left.fill_between(grid, band["lwr"], band["upr"], color=ORANGE, alpha=0.25, linewidth=0, label="95% band")
    left.plot(grid, band["fit"], color=ORANGE)
    left.set(xlabel=label(x), ylabel=label(fit.design.response), xlim=(-0.02 * reach, reach))
    left.set(ylim=(0, 1.05 * fit.y.max()), title=f"Degree {fit.df_model}: SSE = {fit.sse:,.0f}")
    left.legend(loc="upper center")
    right.scatter(data[x], fit.leverage, **POINTS)
    right.set(xlabel=label(x), ylabel="Leverage", ylim=(-0.02, 1), title=f"Largest leverage {fit.leverage.max():.2f}")
    return figure


@styled
def p_values_after_search(p_values: Mapping[str, Array]) -> Figure:
    """One histogram for each set of p-values, with the percentage below 0.05 marked. A valid test's is flat."""
    edges = np.linspace(0, 1, 21)
    figure, row = plt.subplots(1, len(p_values), figsize=(8.6, 3.1), sharey=True, squeeze=False)
    for ax, (title, values) in zip(row.flat, p_values.items(), strict=True):
        percentages = 100 * np.histogram(values, edges)[0] / len(values)
        ax.bar(
            edges[:-1], percentages, LEVEL, align="edge", color=[ORANGE] + [SKY] * 19, edgecolor="white", linewidth=0.5
        )
        ax.axhline(100 * LEVEL, **GUIDE)
        ax.text(0.97, 0.9, f"{percentages[0]:.1f}% below {LEVEL}", color=ORANGE, ha="right", transform=ax.transAxes)
        ax.set(title=title, xlabel="p-value of a noise column")
    row[0, 0].set_ylabel("Percentage of p-values")
    return figure
