"""The panels of residual checks, drawn from a fit's diagnostics. `residuals.py` draws them one at a time."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.design import Design
from mlrlib.diagnostics import Influence, is_exact
from mlrlib.errors import RegressionError
from mlrlib.plots.style import GREY, GUIDE, INK, ORANGE, POINTS, as_typed, in_response_units, styled

_HIGHLIGHTED: dict[str, Any] = {"s": 60, "color": ORANGE, "zorder": 3}


@styled
def four_panels(rows: Influence) -> Any:
    require_residuals(rows)
    _, panels = plt.subplots(2, 2, figsize=(9, 7))
    draw_residuals(panels[0, 0], rows, trend=True)
    draw_qq(panels[0, 1], rows)
    draw_spread(panels[1, 0], rows)
    draw_influence(panels[1, 1], rows, rows.design.rows, n_named=3)
    titles = [
        "Is the mean right?",
        "Are the errors normal?",
        "Is the variance constant?",
        "Is any observation influential?",
    ]
    for ax, title in zip(panels.flat, titles, strict=True):
        ax.set_title(title)
    return panels


def require_residuals(rows: Influence) -> None:
    if is_exact(rows.design, rows.sigma):
        raise RegressionError("The fit is exact, so there are no residuals to draw. Check how the response was made.")


def residual_label(design: Design) -> str:
    return in_response_units("Residual", design) if design.weights is None else "Weighted residual"


def draw_residuals(ax: Axes, rows: Influence, *, trend: bool) -> None:
    ax.scatter(_fitted(rows), rows.solution.residuals, **POINTS)
    ax.axhline(0, **GUIDE)
    if trend:
        _draw_local_average(ax, _fitted(rows), rows.solution.residuals)
    ax.set(xlabel=in_response_units("Fitted value", rows.design), ylabel=residual_label(rows.design))


def draw_qq(ax: Axes, rows: Influence) -> None:
    observed = np.sort(rows.standardized[~np.isnan(rows.standardized)])
    ax.scatter(stats.norm.ppf((np.arange(len(observed)) + 0.5) / len(observed)), observed, **POINTS)
    ax.axline((0, 0), slope=1, color=ORANGE, linewidth=1.5, zorder=0)
    ax.set(xlabel="Normal quantile", ylabel="Standardized residual")


def draw_spread(ax: Axes, rows: Influence) -> None:
    """R's scale–location plot."""
    defined = ~np.isnan(rows.standardized)
    fitted, sizes = _fitted(rows)[defined], np.sqrt(np.abs(rows.standardized[defined]))
    ax.scatter(fitted, sizes, **POINTS)
    _draw_local_average(ax, fitted, sizes)
    ax.set(xlabel=in_response_units("Fitted value", rows.design), ylabel="√|Standardized residual|", ylim=(0, None))


def draw_influence(ax: Axes, rows: Influence, names: Any, n_named: int) -> None:
    require_residuals(rows)
    if rows.df == 1:
        raise RegressionError(
            "With one residual degree of freedom, no observation can be left out. Use fewer predictors."
        )
    h, t, cook = rows.leverage, rows.studentized, np.nan_to_num(rows.cooks_distance)
    ordinary, decisive, beyond = np.isfinite(t), np.isnan(t), np.isinf(t)
    ax.scatter(h[ordinary], t[ordinary], **POINTS).set_sizes(8 + 250 * cook[ordinary] / (cook.max() or 1))
    # The most influential observations may have no finite studentized residual, so they get their own markers.
    edge = 1.25 * np.abs(t[ordinary]).max(initial=3)
    heights = np.nan_to_num(t, nan=0, posinf=edge, neginf=-edge)
    notes = {i: str(names[i]) for i in [i for i in np.argsort(-cook) if ordinary[i]][:n_named]}
    if decisive.any():
        ax.scatter(h[decisive], heights[decisive], marker="X", **_HIGHLIGHTED)
        notes[decisive.argmax()] = f"{_listed(names[decisive])}\n(leverage 1: no residual)"
    if beyond.any():
        ax.scatter(h[beyond], heights[beyond], marker="D", **_HIGHLIGHTED)
        notes |= {i: f"{names[i]} (off the scale: the rest fit exactly)" for i in np.flatnonzero(beyond)}
    for level in (-2, 2):
        ax.axhline(level, **GUIDE)
    ax.axvline(2 * h.mean(), **GUIDE)
    ax.margins(0.08)
    _annotate(ax, [(h[i], heights[i], text) for i, text in notes.items()], leftward_from=0.7 * h.max())
    ax.locator_params(axis="x", nbins=6)
    ax.set(xlabel="Leverage", ylabel="Studentized residual")


def _fitted(rows: Influence) -> Array:
    return rows.design.y - rows.solution.residuals / rows.design.root_weights


def _draw_local_average(ax: Axes, x: Array, y: Array) -> None:
    if np.ptp(x) <= 1e-12 * np.abs(x).max():
        return
    grid, bandwidth = np.linspace(np.quantile(x, 0.02), np.quantile(x, 0.98), 60), np.ptp(x) / 10
    ax.plot(grid, [np.average(y, weights=np.exp(-(((x - at) / bandwidth) ** 2) / 2)) for at in grid], color=ORANGE)


def _listed(names: Any) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(map(str, names[:3])) + more


def _annotate(ax: Axes, notes: list[tuple[float, float, str]], leftward_from: float) -> None:
    """Write each text beside its point, from the top down. Overlapping texts move down, with a line to the point."""
    line_height, ceiling = 0.055 * np.ptp(ax.get_ylim()), np.inf
    for x, y, text in sorted(notes, key=lambda note: -note[1]):
        height, is_leftward = min(y, ceiling), x > leftward_from
        ceiling = height - line_height
        ax.annotate(
            as_typed(text),
            (x, y),
            xytext=(-12 if is_leftward else 12, height),
            textcoords=("offset points", "data"),
            ha="right" if is_leftward else "left",
            va="center",
            fontsize=9,
            color=INK,
            arrowprops={"arrowstyle": "-", "color": GREY, "relpos": (is_leftward, 0.5)} if height < y else None,
        )
