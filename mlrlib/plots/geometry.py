"""Pictures of least squares as a projection (lecture 3).

The pictures in space are true views of three observations and one predictor, framed for the lecture's small example.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from mlrlib.arrays import Array
from mlrlib.model import Fit, ols
from mlrlib.plots.style import (
    BLUE,
    GREEN,
    GREY,
    GUIDE,
    INK,
    ORANGE,
    POINTS,
    PURPLE,
    draw_simple_regression,
    in_response_units,
    label,
    styled,
)

_PLANE, _GRID_LINES = "#F4F1EA", "#DAD4C6"
_ELEVATION = np.radians(33)
_ORIGIN = np.zeros(3)
_LARGE_POINTS: dict[str, Any] = POINTS | {"s": 26}
_FAINT_POINTS: dict[str, Any] = POINTS | {"alpha": 0.35}


@dataclass(frozen=True)
class _Scene:
    """Draws vectors of three entries, from a camera for which the column space is horizontal."""

    ax: Axes
    #: Orthonormal rows: to the viewer's right, away from the viewer, and up.
    frame: Array

    def on_page(self, *points: Array) -> Array:
        right, away, up = self.frame @ np.transpose(points)
        return np.column_stack([right, away * np.sin(_ELEVATION) + up * np.cos(_ELEVATION)])

    def line(self, *points: Array, **style: Any) -> None:
        self.ax.plot(*self.on_page(*points).T, **style)

    def arrow(self, start: Array, end: Array, colour: str, width: float = 2.2) -> None:
        tail, head = self.on_page(start, end)
        style = {"arrowstyle": "-|>", "color": colour, "lw": width, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 14}
        self.ax.annotate("", tuple(head), tuple(tail), arrowprops=style)

    def text(self, point: Array, words: str, offset: tuple[float, float], colour: str = INK, ha: str = "left") -> None:
        place = tuple(self.on_page(point)[0])
        style: dict[str, Any] = {"color": colour, "ha": ha, "va": "center", "fontsize": 11.5}
        self.ax.annotate(words, place, offset, textcoords="offset points", **style)

    def right_angle(self, corner: Array, first: Array, second: Array) -> None:
        a, b = (0.36 * (end - corner) / np.linalg.norm(end - corner) for end in (first, second))
        self.line(corner + a, corner + a + b, corner + b, color=INK, linewidth=1)


def _scene(ax: Axes, X: Array, y: Array, turn: float, near: float, far: float, length: float) -> _Scene:
    """The column space, with grid lines at whole coefficients. The camera is `turn` degrees round from the ones."""
    Q, R = np.linalg.qr(np.column_stack([X, y]))
    along, across, up = (Q * np.sign(np.diag(R))).T
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    right, away = cos * along + sin * across, cos * across - sin * along
    scene = _Scene(ax, np.array([right, away, up]))

    # The plane is drawn as a slanted patch, which the eye reads as lying flat.
    corners = [(-1.6, near), (length - 0.9, near), (length + 0.4, far), (-0.3, far)]
    outline = scene.on_page(*(a * right + b * away for a, b in corners))
    plane = ax.add_patch(Polygon(outline, facecolor=_PLANE, edgecolor=GREY, linewidth=0.8, zorder=0))
    for k in range(-12, 13):
        for ends in ([[k, k], [-20, 20]], [[-20, 20], [k, k]]):
            (rule,) = ax.plot(*scene.on_page(*(X @ ends).T).T, color=_GRID_LINES, linewidth=0.7, zorder=0.5)
            rule.set_clip_path(plane)
    ax.annotate("Column space of $X$", tuple(outline[0]), (12, 6), textcoords="offset points", color="#666666")
    scene.line(_ORIGIN, marker="o", markersize=4, color=INK, zorder=5)
    scene.text(_ORIGIN, "0", (-6, 0), ha="right")

    top = max(scene.on_page(y)[0, 1] + 0.45, outline[:, 1].max() + 0.1)
    ax.set(xlim=(-1.7, length + 0.5), ylim=(outline[0, 1] - 0.1, top), aspect="equal")
    ax.set_axis_off()
    return scene


def _two_panels(X: Array, y: Array, b: Array, colour: str) -> tuple[Figure, _Scene]:
    """The line with coefficients b through the scatter plot, beside a scene that holds Y."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.6, 3.6), width_ratios=[1, 2.5])
    x = X[:, 1]
    left.axline((0, b[0]), slope=b[1], color=colour)
    left.vlines(x, X @ b, y, color=GREEN if colour == ORANGE else INK, linewidth=1.8)
    left.plot(x, X @ b, "o", color=colour, markersize=5)
    left.plot(x, y, "o", color=BLUE, markersize=7)
    left.set(xlabel="Predictor", ylabel="Response", xticks=x, xlim=(x.min() - 0.4, x.max() + 0.4))
    left.set(ylim=(y.min() - 1.6, y.max() + 1.6))
    scene = _scene(right, X, y, turn=25, near=-3.2, far=2.4, length=9.3)
    right.set_anchor("N")  # so that the two titles are level
    scene.arrow(_ORIGIN, y, BLUE)
    return figure, scene


def _entries(vector: Array) -> str:
    return ", ".join(f"{entry:g}" for entry in vector.round(2) + 0.0)


@styled
def two_views(X: Array, y: Array) -> Figure:
    """One fit, as a line through three points and as the projection of one vector on a plane."""
    fit = ols(X, y)
    y_hat = fit.fitted.to_numpy()
    figure, scene = _two_panels(X, y, fit.coef.to_numpy(), ORANGE)
    scene.arrow(_ORIGIN, y_hat, ORANGE)
    scene.arrow(y_hat, y, GREEN)
    scene.right_angle(y_hat, _ORIGIN, y)
    scene.line(X[:, 0], y_hat, color=INK, linewidth=1, linestyle=":")
    scene.arrow(_ORIGIN, X[:, 0], INK, 1.4)
    scene.arrow(_ORIGIN, X[:, 1], INK, 1.4)
    scene.text(X[:, 0], r"$\mathbf{1}$", (0, -10), ha="center")
    scene.text(X[:, 1], "$X_1$", (3, 5))
    scene.text(y, f"$Y = ({_entries(y)})$", (7, 4), BLUE)
    scene.text(y_hat, rf"$\hat Y = ({_entries(y_hat)})$", (7, -3), ORANGE)
    scene.text(0.3 * y_hat + 0.7 * y, f"$e = ({_entries(y - y_hat)})$", (7, 0), GREEN)
    figure.axes[0].set_title("One point for each observation")
    figure.axes[1].set_title("One arrow for each column")
    return figure


@styled
def candidate(X: Array, y: Array, b: Sequence[float]) -> Figure:
    """A candidate Xb, and the right-angled triangle that it makes with Ŷ and Y."""
    y_hat, guess = ols(X, y).fitted.to_numpy(), X @ b
    figure, scene = _two_panels(X, y, np.asarray(b), PURPLE)
    scene.ax.add_patch(Polygon(scene.on_page(guess, y_hat, y), facecolor=PURPLE, alpha=0.15, linewidth=0))
    scene.line(guess, y, color=INK, linewidth=1.8)
    scene.line(guess, y_hat, color=PURPLE)
    scene.arrow(y_hat, y, GREEN)
    scene.line(y_hat, marker="o", color=ORANGE, zorder=5)
    scene.line(guess, marker="o", color=PURPLE, zorder=6)
    if not np.allclose(guess, y_hat):
        scene.right_angle(y_hat, guess, y)
    scene.text(y, "$Y$", (7, 4), BLUE)
    side = -1 if scene.frame[0] @ (guess - y_hat) > 1e-9 else 1  # keep the label outside the triangle
    scene.text(y_hat, r"$\hat Y$", (13 * side, 2), ORANGE, ha="center")
    scene.text(0.3 * y_hat + 0.7 * y, "$e$", (7, 0), GREEN)
    scene.text(guess, "$Xb$", (0, -13), PURPLE, ha="center")
    total, upright, flat = (np.sum(side**2) for side in (y - guess, y - y_hat, y_hat - guess))
    figure.axes[0].set_title(f"SSE of this line: {total:.2f}")
    figure.axes[1].set_title(f"Squared distance from $Xb$ to $Y$:  {total:.2f} = {upright:.2f} + {flat:.2f}")
    return figure


@styled
def split_in_space(X: Array, y: Array) -> Figure:
    """The triangle whose corners are the mean, the fit and the data."""
    y_hat, mean = ols(X, y).fitted.to_numpy(), np.full(3, y.mean())
    figure, ax = plt.subplots(figsize=(7, 3.6))
    scene = _scene(ax, X, y, turn=52, near=-5.6, far=1.2, length=7.6)
    scene.ax.add_patch(Polygon(scene.on_page(mean, y_hat, y), facecolor=BLUE, alpha=0.1, linewidth=0))
    scene.line(_ORIGIN, 1.25 * mean, **GUIDE)
    scene.arrow(_ORIGIN, X[:, 0], INK, 1.4)
    for start, end, colour in ((mean, y, BLUE), (mean, y_hat, ORANGE), (y_hat, y, GREEN)):
        scene.arrow(start, end, colour)
    scene.right_angle(y_hat, mean, y)
    scene.line(mean, marker="o", markersize=5, color=INK, zorder=5)
    scene.text(X[:, 0], r"$\mathbf{1}$", (-12, -2), ha="right")
    scene.text(mean, r"$\bar Y \mathbf{1}$", (-9, -3), ha="right")
    scene.text(y_hat, r"$\hat Y$", (7, -3))
    scene.text(y, "$Y$", (6, 7))
    scene.text((mean + y) / 2, f"SST = {np.sum((y - mean) ** 2):.3g}", (-8, 6), BLUE, ha="right")
    scene.text((mean + y_hat) / 2, f"SSR = {np.sum((y_hat - mean) ** 2):.3g}", (4, -12), ORANGE)
    scene.text((y + y_hat) / 2, f"SSE = {np.sum((y - y_hat) ** 2):.3g}", (8, 0), GREEN)
    return figure


@styled
def squares(y: Array, with_intercept: Array, without_intercept: Array) -> Figure:
    """For two vectors of fitted values, the triangle of mean, fit and data to scale, with a square on each side."""
    figure, panels = plt.subplots(1, 2, figsize=(8.6, 4.6), sharex=True, sharey=True)
    for ax, y_hat, title in zip(panels, (with_intercept, without_intercept), ("With", "Without"), strict=True):
        sst, ssr, sse = (np.sum(side**2) for side in (y - y.mean(), y_hat - y.mean(), y - y_hat))
        angle = np.arccos((ssr + sse - sst) / (2 * np.sqrt(ssr * sse)))  # the cosine rule
        foot = (sst + ssr - sse) / (2 * np.sqrt(sst))
        mean, fit, data = np.zeros(2), np.array([foot, np.sqrt(ssr - foot**2)]), np.array([np.sqrt(sst), 0])
        _square(ax, mean, fit, "SSR", ORANGE)
        _square(ax, fit, data, "SSE", GREEN)
        _square(ax, data, mean, "SST", BLUE)
        ax.annotate(f"{np.degrees(angle):.0f}°", tuple(fit), (0, -24), textcoords="offset points", ha="center")
        ax.set_title(f"{title} the intercept\nSSR + SSE = {ssr + sse:,.1f}", loc="center")
        ax.set_aspect("equal")
        ax.set_axis_off()
    return figure


def _square(ax: Axes, start: Array, end: Array, name: str, colour: str) -> None:
    """A square on the left of the side from `start` to `end`, labelled with its area."""
    side = end - start
    outward = np.array([-side[1], side[0]])
    corners = np.array([start, end, end + outward, start + outward])
    ax.fill(*corners.T, facecolor=(colour, 0.2), edgecolor=colour, linewidth=1.8)
    x, y = corners.mean(axis=0)
    ax.text(x, y, f"{name}\n{side @ side:,.1f}", ha="center", va="center", color=INK)


@styled
def weights(H: Array, nyc: pd.DataFrame, row: int) -> Figure:
    """One row of the restaurants' hat matrix, against each restaurant's decor rating."""
    figure, ax = plt.subplots(figsize=(6.8, 3.8))
    for east, name, colour, marker in ((0, "West", BLUE, "o"), (1, "East", GREEN, "^")):
        chosen = (nyc["East"] == east).to_numpy()
        style: dict[str, Any] = _LARGE_POINTS | {"color": colour, "marker": marker}
        ax.scatter(nyc["Decor"][chosen], H[row, chosen], label=f"{name} of Fifth Avenue", **style)
    own: dict[str, Any] = {"s": 110, "facecolors": "none", "edgecolors": ORANGE, "linewidths": 1.8}
    ax.scatter(nyc["Decor"].iloc[row], H[row, row], label=f"{nyc['Restaurant'].iloc[row]} itself", **own)
    ax.axhline(0, **GUIDE)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=label("Decor"), ylabel="Weight on the restaurant's price")
    ax.legend(loc="upper right")
    return figure


@styled
def flat_but_curved(fit: Fit, column: str, edges: Sequence[float]) -> Figure:
    """Residuals against a column of X, with their own least squares line and their mean between each two edges."""
    x, e = fit.X[column], fit.residuals
    figure, ax = plt.subplots(figsize=(6.8, 3.9))
    ax.scatter(x, e, **_FAINT_POINTS)
    draw_simple_regression(ax, x, e, color=ORANGE, label="Least squares line through the residuals")
    group = pd.cut(x, list(edges))
    means = (values.groupby(group, observed=True).mean() for values in (x, e))
    ax.plot(*means, "o-", color=INK, linewidth=1.4, markersize=4, label="Mean residual in each band")
    ax.set(xlabel=label(column), ylabel=in_response_units("Residual", fit.design))
    ax.legend(loc="upper right")
    return figure


@styled
def digits_kept(results: pd.DataFrame) -> Figure:
    """Correct digits against the condition number, from columns named "kappa", "normal equations" and "QR"."""
    figure, ax = plt.subplots(figsize=(6.8, 4))
    kappa = results["kappa"]
    grid = np.geomspace(kappa.min(), kappa.max(), 200)
    for name, power, rule, colour, marker in (
        ("QR", 1, r"$16 - \log_{10} \kappa$", BLUE, "o"),
        ("normal equations", 2, r"$16 - 2 \log_{10} \kappa$", ORANGE, "s"),
    ):
        ax.plot(kappa, results[name], marker, color=colour, label=f"Measured: {name}", clip_on=False, zorder=3)
        ax.plot(grid, 16 - power * np.log10(grid), color=colour, linewidth=1.2, linestyle="--", label=rule)
    ax.set(xscale="log", ylim=(0, 16.5), xlabel=r"Condition number of $X$, $\kappa$", ylabel="Correct digits")
    ax.legend(loc="lower left")
    return figure
