"""Figures for the restaurant case study (lecture 12)."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrlib.model import Fit
from mlrlib.plots.residuals import histogram, influence, qq, residuals_vs_fitted
from mlrlib.plots.style import BLUE, GREEN, INK, ORANGE, POINTS, SKY, axes, in_units, label, styled


@styled
def price_by_rating(nyc: pd.DataFrame) -> Figure:
    """Price against each rating, with a different marker for each side of Fifth Avenue."""
    figure, panels = plt.subplots(1, 3, figsize=(8.6, 3.4), sharey=True)
    for ax, rating in zip(panels, ["Food", "Decor", "Service"], strict=True):
        # Ratings are whole numbers, so the sides are shifted apart to keep one from hiding the other.
        for east, name, colour, marker, shift in ((0, "West", GREEN, "^", -0.15), (1, "East", BLUE, "o", 0.15)):
            side = nyc[nyc["East"] == east]
            ax.scatter(side[rating] + shift, side["Price"], label=name, marker=marker, **POINTS | {"color": colour})
        ax.set_xlabel(label(rating))
        ax.locator_params(axis="x", integer=True, nbins=6)
    panels[0].set_ylabel(label("Price"))
    panels[1].legend(loc="upper left", frameon=True)
    return figure


@styled
def misses_before_and_after(fit: Fit) -> Figure:
    """Histograms of the deviations from the mean price and of the residuals, on one scale."""
    figure, panels = plt.subplots(2, 1, figsize=(6.4, 4.4), sharex=True, sharey=True)
    rows = [
        (fit.y - fit.y.mean(), fit.y.std(), "Deviations from the mean price", "sd"),
        (fit.residuals, fit.sigma, "Residuals of the model", "s"),
    ]
    for ax, (differences, sd, title, symbol) in zip(panels, rows, strict=True):
        ax.hist(differences, bins=list(range(-26, 28, 2)), color=SKY, edgecolor="white", linewidth=0.5)
        ax.axvline(-sd, color=ORANGE, linewidth=1.5, label=f"± {symbol} = ± {sd:.2f}")
        ax.axvline(sd, color=ORANGE, linewidth=1.5)
        ax.set(title=title, ylabel="Restaurants")
        ax.legend(loc="upper right", handlelength=1, borderaxespad=0)
    panels[1].set_xlabel(in_units("Actual price minus predicted price", "Price"))
    return figure


@styled
def four_checks(fit: Fit, names: pd.Series) -> Figure:
    """The residual plots of lecture 10, on one page."""
    figure, panels = plt.subplots(2, 2, figsize=(8.6, 6.4))
    residuals_vs_fitted(fit, panels[0, 0]).set_title("Is there curvature or unequal variance?")
    histogram(fit, panels[0, 1], bins=18).set_title("Is the distribution normal?")
    qq(fit, panels[1, 0]).set_title("Are the tails normal?")
    influence(fit, panels[1, 1], names=names, n_named=2).set_title("Is any restaurant influential?")
    return figure


@styled
def plans_among_data(nyc: pd.DataFrame, plans: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The planned ratings among the surveyed ones. A dot's area counts the restaurants that share its ratings."""
    ax = axes(ax)
    counts = nyc.groupby(["Food", "Decor"]).size().reset_index(name="count")
    ax.scatter(counts["Food"], counts["Decor"], label="Surveyed", **POINTS | {"s": 16 * counts["count"]})
    ax.scatter(plans["Food"], plans["Decor"], s=150, marker="D", facecolors="none", edgecolors=ORANGE, label="Planned")
    for name, plan in plans.iterrows():
        position = (plan["Food"], plan["Decor"])
        ax.annotate(str(name), position, xytext=(-12, 0), textcoords="offset points", ha="right", va="center")
    ax.set(xlabel=label("Food"), ylabel=label("Decor"))
    ax.locator_params(integer=True)
    ax.margins(0.08)
    ax.legend(loc="lower left", markerscale=0.6, frameon=True)  # framed, so that its keys are not read as data
    return ax


@styled
def price_ranges(fit: Fit, plans: pd.DataFrame, level: float) -> Figure:
    """Each plan's prediction interval, with the confidence interval for its mean inside."""
    figure, ax = plt.subplots(figsize=(6.8, 3.2))
    single, mean = fit.predict(plans, "prediction", level), fit.predict(plans, "confidence", level)
    heights = np.arange(len(plans))
    for interval, opacity, name in ((single, 0.25, "One restaurant"), (mean, 0.9, "Mean of all like it")):
        widths, text = interval["upr"] - interval["lwr"], f"{name} ({level:.0%})"
        ax.barh(heights, widths, 0.3, left=interval["lwr"], color=ORANGE, alpha=opacity, label=text)
    ax.plot(single["fit"], heights, "o", color=INK, markersize=5)
    for height, prices in zip(heights, single.to_numpy(), strict=True):
        for price in prices:
            ax.text(price, height - 0.2, f"{price:.0f}", ha="center", va="bottom", fontsize=9)
    ax.set_yticks(heights, [f"Plan {name}" for name in plans.index])
    ax.set(xlabel=label("Price"), xlim=(15, 80), ylim=(len(plans) - 0.6, -0.6))
    figure.legend(loc="outside upper center", ncols=2)
    return figure
