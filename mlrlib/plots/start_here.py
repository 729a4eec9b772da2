"""Pictures of broadcasting, eigenvectors and gradients (lecture 0)."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from mlrlib.arrays import Array
from mlrlib.plots.style import BLUE, GREY, INK, ORANGE, axes, label, styled, true_minus

_PALE_BLUE, _PALE_ORANGE = "#CFE6F5", "#F8D9C0"


@styled
def broadcasting(prices: Array, guesses: Array) -> Figure:
    """prices − guesses as grids of numbers, with the prices first flat and then as a column."""
    figure, ax = plt.subplots(figsize=(8, 4))
    n = len(prices)
    row, column = np.indices((n, n))
    for top, first, rows in ((0.0, prices, 1), (2.4, prices[:, None], n)):
        result, is_flat = first - guesses, first.ndim == 1
        _grid(ax, "prices", first, (0, top), ((column == 0) | is_flat)[:rows], _PALE_BLUE)
        _grid(ax, "guesses", guesses, (n + 1, top), (row == 0)[:rows], _PALE_BLUE)
        _grid(ax, "result", result, (2 * n + 2, top), ((row == column) | is_flat)[:rows], _PALE_ORANGE)
        for x, sign in ((n + 0.5, "−"), (2 * n + 1.5, "=")):
            ax.text(x, top + rows / 2, sign, ha="center", va="center", fontsize=15)
    ax.set(xlim=(-0.1, 3 * n + 2.1), ylim=(n + 2.5, -0.8), aspect="equal")
    ax.set_axis_off()
    return figure


def _grid(ax: Axes, name: str, values: Array, corner: tuple[float, float], filled: np.ndarray, colour: str) -> None:
    """`values`, repeated to the shape of `filled`, which says which cells to colour."""
    left, top = corner
    shown = np.broadcast_to(values, filled.shape)
    ax.text(left, top - 0.2, f"{name}, shape {values.shape}")
    for (i, j), value in np.ndenumerate(shown):
        face, ink = (colour, INK) if filled[i, j] else ("white", GREY)
        ax.add_patch(Rectangle((left + j, top + i), 1, 1, facecolor=face, edgecolor=GREY, linewidth=0.6))
        ax.text(left + j + 0.5, top + i + 0.5, true_minus(f"{value:g}"), ha="center", va="center", color=ink)


@styled
def principal_axes(ratings: Array, eigenvalues: Array, eigenvectors: Array) -> Axes:
    """Decor against food, with each eigenvector of their covariance matrix drawn two standard deviations long."""
    ax = axes(figsize=(5.6, 5))
    points, counts = np.unique(ratings, axis=0, return_counts=True)
    ax.scatter(points[:, 0], points[:, 1], s=12 * counts, color=BLUE, alpha=0.45, linewidths=0)
    centre = ratings.mean(axis=0)
    for eigenvalue, direction in zip(eigenvalues, eigenvectors.T, strict=True):
        # An eigenvector's sign is arbitrary. Pointing it to the right keeps its label clear of the points.
        tip = centre + 2 * np.sqrt(eigenvalue) * direction * np.sign(direction[0])
        ax.annotate(
            "", tuple(tip), tuple(centre), arrowprops={"arrowstyle": "-|>", "color": ORANGE, "lw": 2, "shrinkA": 0}
        )
        ax.text(tip[0] + 2.2, tip[1] - 0.1, f"Eigenvalue {eigenvalue:.2f}", color=ORANGE)
    ax.set(xlabel=label("Food"), ylabel=label("Decor"), aspect="equal", xlim=(13, 34))
    ax.set(title="Larger dots stand for more restaurants", xticks=range(15, 31, 5), yticks=range(5, 26, 5))
    return ax


@styled
def gradient_map(score: Callable[[Array], float], gradient: Callable[[Array], Array], lowest: Array) -> Axes:
    """Contours of an objective function of a western and an eastern price, with its gradient as arrows."""
    ax = axes(figsize=(5.6, 4.6))
    fine, coarse = (_square_about(lowest, reach, count) for reach, count in ((4.2, 60), (3, 7)))
    heights, arrows = np.apply_along_axis(score, -1, fine), np.apply_along_axis(gradient, -1, coarse)
    ax.contour(fine[..., 0], fine[..., 1], heights, [1, 4, 9, 16, 25], colors=BLUE, linewidths=1)
    ax.quiver(*coarse.T, *arrows.T, color=ORANGE, angles="xy", scale_units="xy", scale=8, width=0.005, minlength=0)
    ax.plot(*lowest, "+", color=INK, markersize=10, markeredgewidth=1.5)
    ax.set(xlabel=r"Western price, $b_0$ (US\$)", ylabel=r"Eastern price, $b_1$ (US\$)", aspect="equal")
    ax.set_title("The cross marks the minimum")
    return ax


def _square_about(centre: Array, reach: float, count: int) -> Array:
    steps = np.linspace(-reach, reach, count)
    return centre + np.stack(np.meshgrid(steps, steps), axis=-1)
