"""Pictures of SSE and of the fit that minimises it (lecture 2)."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from mlrlib.arrays import Array
from mlrlib.model import Fit, lm
from mlrlib.plots.style import (
    BLUE,
    GREEN,
    GREY,
    GUIDE,
    INK,
    ORANGE,
    POINTS,
    axes,
    in_response_units,
    in_units,
    label,
    styled,
)

PRICE = "price_per_unit_area"
#: The candidate lines that the contour map covers, with distance in kilometres.
INTERCEPTS, SLOPES = (30, 60), (-16, 2)
SSE_LEVELS = (44_000, 50_000, 65_000, 100_000, 200_000)


@styled
def line_and_contours(km: Array, price: Array, intercept: float, slope: float) -> Figure:
    """A candidate line with its residuals, beside its place on the contour map of SSE."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 4))
    _line_with_residuals(left, km, price, intercept, slope)
    _sse_contours(right, km, price)
    right.plot(intercept, slope, "o", color=ORANGE, markersize=9, clip_on=False, zorder=4)
    right.set_title(f"This line has SSE = {np.sum((price - intercept - slope * km) ** 2):,.0f}")
    return figure


def _line_with_residuals(ax: Axes, km: Array, price: Array, intercept: float, slope: float) -> None:
    ends = np.array([0, km.max()])
    ax.vlines(km, price, intercept + slope * km, color=GREY, linewidth=0.5, alpha=0.5, zorder=0)
    ax.scatter(km, price, **POINTS)
    ax.plot(ends, intercept + slope * ends, color=ORANGE)
    ax.set_title(f"This line: price = {intercept:.1f} {'−' if slope < 0 else '+'} {abs(slope):.1f} × distance")
    ax.set(xlabel="Distance to transit (km)", ylabel=label(PRICE), xlim=(-0.1, 6.7), ylim=(-15, 122))


def _sse_contours(ax: Axes, km: Array, price: Array) -> None:
    X = np.column_stack([np.ones(len(km)), km])
    grid = np.stack(np.meshgrid(np.linspace(*INTERCEPTS, 150), np.linspace(*SLOPES, 150)), axis=-1)
    # The expanded form costs the same however many observations there are, which keeps the sliders quick.
    sse = price @ price - 2 * grid @ (X.T @ price) + np.sum(grid @ (X.T @ X) * grid, axis=-1)
    contours = ax.contour(grid[..., 0], grid[..., 1], sse, SSE_LEVELS, colors=BLUE, linewidths=1)
    lowest = np.linalg.solve(X.T @ X, X.T @ price)
    # Each label goes where a ray from the minimum meets its contour. Along the ray, SSE grows as the step squared.
    ray = np.array([-1, -0.6])
    labelled = np.array(SSE_LEVELS[1:])  # the innermost contour has no room for a label
    steps = np.sqrt((labelled - np.sum((price - X @ lowest) ** 2)) / np.sum((X @ ray) ** 2))
    places = lowest + np.outer(steps, ray)
    for text in ax.clabel(contours, fmt=StrMethodFormatter("{x:,.0f}"), fontsize=8, manual=places):
        text.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 0})  # on a slide it outgrows its gap
    ax.plot(*lowest, "+", color=INK, markersize=9, markeredgewidth=1.5, zorder=5)
    ax.set(xlabel=in_units("Intercept", PRICE), ylabel="Slope (10,000 NT$ per ping, per km)")
    ax.set(xlim=INTERCEPTS, ylim=SLOPES)


@styled
def flat_points() -> Figure:
    """Three quadratics whose gradient is zero at the origin: a bowl, a saddle and a trough."""
    figure, panels = plt.subplots(1, 3, figsize=(9.2, 3.2), subplot_kw={"projection": "3d", "computed_zorder": False})
    u, v = np.meshgrid(np.linspace(-1, 1, 17), np.linspace(-1, 1, 17))
    shapes = {"Bowl: $u^2 + v^2$": u**2 + v**2, "Saddle: $u^2 - v^2$": u**2 - v**2, "Trough: $u^2$": u**2}
    for ax, (title, height) in zip(panels, shapes.items(), strict=True):
        ax.plot_wireframe(u, v, height, color=BLUE, linewidth=0.6, alpha=0.7)
        ax.set(xticks=[], yticks=[], zticks=[])
        ax.set_xlabel("$u$", labelpad=-12)
        ax.set_ylabel("$v$", labelpad=-12)
        ax.set_title(title, loc="center")
        ax.view_init(elev=24, azim=-68)
    for ax in panels[:2]:
        ax.plot([0], [0], [0], "o", color=ORANGE)
    panels[2].plot([0, 0], [-1, 1], [0, 0], color=ORANGE, linewidth=3)
    return figure


@styled
def observed_vs_fitted(fit: Fit, ax: Axes | None = None) -> Axes:
    """Y against Ŷ. A point's height above the diagonal is its residual."""
    ax = axes(ax)
    ax.scatter(fit.fitted, fit.y, **POINTS)
    ax.axline((0, 0), slope=1, label="Observed = fitted", **GUIDE)
    ax.set(xlabel=in_response_units("Fitted", fit.design), ylabel=in_response_units("Observed", fit.design))
    ax.legend(loc="upper left")
    return ax


@styled
def two_store_slopes(housing: pd.DataFrame, fit: Fit) -> Figure:
    """Price against stores for houses near and far from a station, under the simple fit and under `fit`."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.2, 4), sharex=True, sharey=True)
    near = housing["distance_to_transit"] <= 1000
    groups = (
        ("Within 1 km of a station", housing[near], BLUE, "o", 0.13),
        ("Further away", housing[~near], GREEN, "^", -0.13),
    )
    for name, houses, colour, marker, shift in groups:
        for ax in (left, right):
            ax.scatter(
                houses["num_stores"] + shift, houses[PRICE], marker=marker, label=name, **POINTS | {"color": colour}
            )
        stores = np.array([0, houses["num_stores"].max()])
        typical = pd.DataFrame(houses.mean().to_dict() | {"num_stores": stores})
        right.plot(stores, fit.predict(typical), color=colour)
    alone = lm(f"{PRICE} ~ num_stores", housing)
    stores = np.array([0, housing["num_stores"].max()])
    left.plot(stores, alone.predict({"num_stores": stores}), color=ORANGE)
    left.set(title=f"Stores alone: slope {alone.coef['num_stores']:.2f}", xlabel=label("num_stores"))
    right.set(title=f"Age and distance held fixed: slope {fit.coef['num_stores']:.2f}", xlabel=label("num_stores"))
    left.set_ylabel(label(PRICE))
    left.legend(loc="upper right", markerscale=1.5)
    return figure
