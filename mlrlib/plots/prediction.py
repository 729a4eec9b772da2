"""Figures of intervals for a mean and for a new response, and of extrapolation (lecture 11)."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mlrlib.arrays import Array
from mlrlib.model import Fit
from mlrlib.plots.style import BLUE, GREEN, GREY, GUIDE, INK, ORANGE, POINTS, SKY, axes, label, styled

DISTANCE, STORES, PRICE = "distance_to_transit", "num_stores", "price_per_unit_area"


@styled
def bands_along_decor(fit: Fit, food: float, level: float) -> Figure:
    """Both bands for east-side restaurants with one food rating, from a fit of Price on Food, Decor and East."""
    figure, ax = plt.subplots(figsize=(7.6, 4.8))
    decor, held = np.linspace(4, 30, 105), {"Food": food, "East": 1}
    new = held | {"Decor": decor}
    single, mean = fit.predict(new, "prediction", level), fit.predict(new, "confidence", level)
    for band, name, opacity in ((single, "one new price", 0.13), (mean, "the mean price", 0.4)):
        narrowest = (band["upr"] - band["fit"]).min()
        text = f"For {name}: ±{narrowest:.1f} at its narrowest"
        ax.fill_between(decor, band["lwr"], band["upr"], color=ORANGE, alpha=opacity, linewidth=0, label=text)
    ax.plot(decor, mean["fit"], color=ORANGE)
    # Each restaurant keeps its own residual, so the points scatter about this slice as they do about the whole fit.
    adjusted = fit.predict(held | {"Decor": fit.X["Decor"].to_numpy()}).to_numpy() + fit.residuals.to_numpy()
    ax.scatter(fit.X["Decor"], adjusted, label="Restaurants, adjusted to this Food and side", **POINTS)
    ax.set_title(
        f"{level:.0%} bands from {fit.n} restaurants (s = {fit.sigma:.1f}),\nat Food = {food:g} on the east side"
    )
    # The scale stays fixed unless the bands do not fit in it.
    low, high = min(0, single["lwr"].min(), adjusted.min()), max(100, single["upr"].max(), adjusted.max())
    ax.set(
        xlabel=label("Decor"),
        ylabel=label("Price"),
        xlim=(4, 30),
        ylim=(50 * np.floor(low / 50), 50 * np.ceil(high / 50)),
    )
    figure.legend(loc="outside lower center")
    return figure


@styled
def misses_by_tail(pivots: Mapping[str, Array], t_star: float) -> Figure:
    """Histograms of (target − prediction) / standard error, with the proportion beyond each end of the interval."""
    figure, panels = plt.subplots(1, len(pivots), figsize=(9.2, 3.3), sharey=True, squeeze=False)
    edges = t_star * np.arange(-24, 25) / 12  # so that no bar straddles an end of the interval
    colours = np.where(np.abs(edges[:-1] + edges[1:]) / 2 > t_star, ORANGE, SKY)
    for ax, (name, values) in zip(panels[0], pivots.items(), strict=True):
        heights = np.histogram(values, edges)[0] / len(values) / np.diff(edges)
        ax.bar(edges[:-1], heights, np.diff(edges), align="edge", color=colours)
        for side, word in ((-1, "below"), (1, "above")):
            ax.axvline(side * t_star, **GUIDE)
            ax.text(side * 1.5 * t_star, 0.2, f"{np.mean(side * values > t_star):.1%}\n{word}", ha="center")
        ax.set(title=name, xlabel="Target minus prediction (standard errors)", xlim=(edges[0], edges[-1]))
    panels[0, 0].set_ylabel("Density")
    return figure


@styled
def beyond_the_fitted_range(near: pd.DataFrame, far: pd.DataFrame, intervals: pd.DataFrame) -> Axes:
    """The sales that were fitted, and those further out, each of which has its own prediction interval."""
    ax = axes(figsize=(8.4, 4.2))
    inside = far[PRICE].between(intervals["lwr"], intervals["upr"])
    ax.scatter(near[DISTANCE], near[PRICE], s=10, color=GREY, alpha=0.6, linewidths=0, label="Used in the fit")
    bars = (far[DISTANCE], intervals["lwr"], intervals["upr"])
    ax.vlines(*bars, color=ORANGE, alpha=0.35, linewidth=1.5, label="Prediction interval", zorder=0)
    for houses, name, colour, marker in ((far[inside], "inside", BLUE, "o"), (far[~inside], "outside", INK, "x")):
        ax.scatter(houses[DISTANCE], houses[PRICE], 16, colour, marker=marker, label=f"Held out, {name} its interval")
    ax.axhline(0, **GUIDE)
    ax.set(xlabel=label(DISTANCE), ylabel=label(PRICE))
    ax.legend(loc="upper right")
    return ax


@styled
def leverage_map(fit: Fit, new: pd.DataFrame) -> Axes:
    """Contours of h₀ over distance and stores, at the age that the new houses share."""
    ax = axes(figsize=(7.6, 4.4))
    distance, stores = np.meshgrid(np.linspace(0, 7000, 120), np.linspace(-0.6, 11, 120))
    rows = np.stack(np.broadcast_arrays(1, new["age"].iloc[0], distance, stores), axis=-1)
    h0, largest = np.sum(rows @ fit.xtx_inverse.to_numpy() * rows, axis=-1), fit.leverage.max()
    contours = ax.contour(distance, stores, h0, [0.02, 0.035, 0.09, 0.12], colors=GREY, linewidths=0.8)
    ax.clabel(contours, fmt="%g", fontsize=8, inline_spacing=16)
    ax.contour(distance, stores, h0, [largest], colors=ORANGE)
    sales = ax.scatter(fit.X[DISTANCE], fit.X[STORES], label="Sales", **POINTS)
    new_houses = ax.scatter(new[DISTANCE], new[STORES], 70, GREEN, marker="D", edgecolors="white", label="New houses")
    for name, house in new.iterrows():
        ax.annotate(str(name), (house[DISTANCE], house[STORES]), (14, 0), textcoords="offset points", va="center")
    edge = Line2D([], [], color=ORANGE, label=f"$h_0$ = {largest:.3f}, the largest leverage")
    ax.legend(handles=[sales, new_houses, edge], loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    ax.set(xlabel=label(DISTANCE), ylabel=label(STORES))
    return ax
