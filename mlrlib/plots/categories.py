"""Pictures of slopes within groups, of multiple comparisons, and of what adjustment does (lecture 14)."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrlib.model import Fit
from mlrlib.plots.style import (
    BLUE,
    GREEN,
    GREY,
    GUIDE,
    INK,
    ORANGE,
    POINTS,
    axes,
    draw_simple_regression,
    label,
    styled,
    true_minus,
)

LEVEL = 0.05
SPECIES = {"Adelie": (BLUE, "o"), "Chinstrap": (ORANGE, "^"), "Gentoo": (GREEN, "s")}
LENGTH, DEPTH = label("bill_length_mm"), label("bill_depth_mm")
#: The arrows of each causal diagram, from cause to effect.
ARROWS = {"Confounder": ("xY", "zx", "zY"), "Mediator": ("xY", "xz", "zY"), "Collider": ("xY", "xz", "Yz")}


def _species(ax: Axes, birds: pd.DataFrame, fit: Fit, name: str, alpha: float) -> None:
    """One species' birds, and its fitted line across the lengths that they have."""
    group, (colour, marker) = birds[birds["species"] == name], SPECIES[name]
    ends = group.loc[[group["length"].idxmin(), group["length"].idxmax()]]
    look: dict[str, Any] = POINTS | {"color": colour, "alpha": alpha, "marker": marker}
    ax.scatter(group["length"], group["depth"], label=name, **look)
    ax.plot(ends["length"], fit.predict(ends), color=colour)


@styled
def reversal(birds: pd.DataFrame, overall: Fit, within: Fit) -> Figure:
    """Bill depth against length with one line for all the birds, and again with a line for each species."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.8), sharex=True, sharey=True)
    left.scatter(birds["length"], birds["depth"], **POINTS | {"color": GREY})
    draw_simple_regression(left, birds["length"], birds["depth"], color=INK)
    for name in SPECIES:
        _species(right, birds, within, name, alpha=0.5)
    for ax, title, fit in ((left, "All together", overall), (right, "Within species", within)):
        ax.set(xlabel=LENGTH, title=true_minus(f"{title}: slope {fit.coef['length']:+.3f}"))
    left.set_ylabel(DEPTH)
    right.legend(loc="lower left", handletextpad=0, borderaxespad=0)
    return figure


@styled
def gap_at_centre(birds: pd.DataFrame, separate: Fit, centre: float, centred: Fit) -> Figure:
    """Two species' lines, and their difference at `centre`, which is the coefficient of Chinstrap in `centred`."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.7))
    term, lengths = "species[Chinstrap]", np.linspace(0, 60, 121)
    heights = []
    for name in ("Adelie", "Chinstrap"):
        _species(left, birds, separate, name, alpha=0.3)
        line = separate.predict(pd.DataFrame({"length": lengths, "species": name}))
        left.plot(lengths, line, color=SPECIES[name][0], linewidth=1, linestyle=":")
        heights.append(np.interp(centre, lengths, line))
    left.plot([centre, centre], heights, "o-", color=INK, markersize=4)
    left.set(xlabel=LENGTH, ylabel=DEPTH, xlim=(-2, 62), title="Centring does not change the lines")
    left.legend(loc="upper left", handletextpad=0)

    pair = [term, f"length:{term}"]
    weights = np.column_stack([np.ones_like(lengths), lengths])
    difference = weights @ separate.coef[pair].to_numpy()
    error = np.sqrt(np.sum(weights @ separate.cov.loc[pair, pair].to_numpy() * weights, axis=1))
    estimate, (low, high) = centred.coef[term], centred.conf_int().loc[term]
    margin = error * (high - estimate) / centred.std_error[term]
    right.axhline(0, **GUIDE)
    lower, upper = difference - margin, difference + margin
    right.fill_between(lengths, lower, upper, color=GREY, alpha=0.2, linewidth=0, label="95% intervals")
    right.plot(lengths, difference, color=GREY, linewidth=1)
    right.plot([centre, centre], [low, high], color=INK)
    right.plot(centre, estimate, "o", color=INK)
    right.set(xlabel="Bill length used as the centre (mm)", ylabel="Chinstrap minus Adelie (mm)", xlim=(-2, 62))
    right.set_title(true_minus(f"Coefficient {estimate:.2f}, with t = {centred.t_value[term]:.1f}"))
    right.legend(loc="lower right")
    return figure


@styled
def family_error(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The familywise error rates. `rates` has a row for each number of levels, and a column for each method."""
    ax = axes(ax, figsize=(6.8, 3.6))
    ax.axhline(100 * LEVEL, **GUIDE, label="The nominal 5%")
    for rule, colour, marker in zip(rates, (ORANGE, BLUE, GREEN), "o^s", strict=False):
        ax.plot(rates.index, 100 * rates[rule], color=colour, marker=marker, markersize=5, linewidth=1.5, label=rule)
    ax.set_xticks(rates.index, [f"{k}\n({k * (k - 1) // 2})" for k in rates.index])
    ax.set(xlabel="Months compared (and pairs)", ylabel="Familywise error rate (%)", ylim=(0, None))
    ax.legend(loc="upper left")
    return ax


@styled
def three_diagrams() -> Figure:
    """The causal diagrams in which z is a confounder, a mediator and a collider."""
    figure, panels = plt.subplots(1, 3, figsize=(8.4, 1.9))
    places = {"x": (0, 0), "Y": (2, 0), "z": (1, 1)}
    for ax, (role, arrows) in zip(panels, ARROWS.items(), strict=True):
        for name, place in places.items():
            ax.plot(*place, "o", markersize=26, markerfacecolor="white", markeredgecolor=GREY)
            ax.text(*place, f"${name}$", ha="center", va="center", fontsize=13)
        for cause, effect in ((arrow[0], arrow[1]) for arrow in arrows):
            style = {"arrowstyle": "-|>", "shrinkA": 16, "shrinkB": 16, "linewidth": 1.8, "mutation_scale": 16}
            colour = ORANGE if "z" in (cause, effect) else INK
            ax.annotate("", places[effect], places[cause], arrowprops=style | {"color": colour})
        ax.set(xlim=(-0.5, 2.5), ylim=(-0.3, 1.3))
        ax.set_title(role, loc="center")
        ax.set_axis_off()
    return figure


@styled
def adjusted_or_not(studies: Mapping[str, pd.DataFrame]) -> Figure:
    """For each role of z, the slopes of x in many simulated studies, without z and with it, against the true effect."""
    figure, panels = plt.subplots(len(studies), 1, figsize=(8, 4.8), sharex=True)
    edges = np.linspace(-1, 4, 201)
    for ax, (role, slopes) in zip(panels, studies.items(), strict=True):
        for column, colour, filled in (("Without z", BLUE, True), ("With z", ORANGE, False)):
            counts, _ = np.histogram(slopes[column], edges)
            look: dict[str, Any] = {"alpha": 0.5} if filled else {"linewidth": 1.8}
            ax.stairs(np.where(counts, counts, np.nan), edges, fill=filled, color=colour, label=column, **look)
        ax.axvline(slopes["Effect"].mean(), color=INK, linewidth=1.2, linestyle="--", label="True effect")
        means = slopes.mean().round(2) + 0.0  # so that nothing is printed as −0.00
        ax.set_title(
            true_minus(f"{role}: mean slope {means['Without z']:.2f} without z, {means['With z']:.2f} with it")
        )
        ax.set(yticks=[], xlim=(edges[0], edges[-1]))
        ax.spines["left"].set_visible(False)
    panels[0].legend(loc="upper right")
    panels[-1].set_xlabel("Estimated slope of x")
    return figure
