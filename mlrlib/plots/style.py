"""One look for every figure: Okabe and Ito's colour-blind-safe palette, light frames, and units on the axes.

The small pieces of drawing that several modules need are here too.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes

from mlrlib.arrays import Array
from mlrlib.data import LABELS, labels_for
from mlrlib.design import Design

#: Data are blue, models and theory are orange, and green is for a second data set or model.
BLUE, ORANGE, GREEN, PURPLE, SKY, GOLD = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00"
GREY, INK = "#8A8A8A", "#222222"

POINTS: dict[str, Any] = {"s": 16, "color": BLUE, "alpha": 0.6, "linewidths": 0}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": "--", "zorder": 1}

STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 3.8),
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, SKY, GOLD]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 2,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}

P = ParamSpec("P")
R = TypeVar("R")


def use_style() -> None:
    """Give your own matplotlib figures the look of the course's."""
    plt.rcParams.update(STYLE)


def styled(draw: Callable[P, R]) -> Callable[P, R]:
    """Draw in the course's style, and leave the user's own settings as they were."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        # rc_context would also undo the interactive mode that Jupyter turns on at the first figure.
        before = {key: plt.rcParams[key] for key in STYLE}
        use_style()
        try:
            return draw(*args, **kwargs)
        finally:
            plt.rcParams.update(before)

    return wrapper


def axes(ax: Axes | None = None, *, figsize: tuple[float, float] | None = None) -> Axes:
    """The given axes, or those of a new figure."""
    return plt.subplots(figsize=figsize)[1] if ax is None else ax


def label(column: str, labels: Mapping[str, str] = LABELS) -> str:
    """A column's name for an axis, with its units if they are known. By default it is a column of the course's data."""
    return as_typed(labels.get(column, column))


def in_units(quantity: str, column: str, labels: Mapping[str, str] = LABELS) -> str:
    """An axis label for a quantity that is measured in the units of `column`."""
    units = label(column, labels).partition(" (")[2] if column in labels else f"{as_typed(column)})"
    return f"{quantity} ({units}"


def labels_for_fit(design: Design) -> Mapping[str, str]:
    return labels_for(design.source.table.columns if design.source else [design.response, *design.columns])


def in_response_units(quantity: str, design: Design) -> str:
    return in_units(quantity, design.response, labels_for_fit(design))


def as_typed(text: str) -> str:
    """Matplotlib would read the text between two dollar signs as a formula."""
    return text.replace("$", r"\$")


def true_minus(text: str) -> str:
    """`text` with every hyphen set as a minus sign, to match the numbers on the axes."""
    return text.replace("-", "−")


def ellipse(covariance: Any) -> Array:
    """The contour of a 2 × 2 covariance matrix at one standard deviation from the origin, as a 2 × m array."""
    angles = np.linspace(0, 2 * np.pi, 200)
    return np.linalg.cholesky(covariance) @ np.array([np.cos(angles), np.sin(angles)])


def draw_simple_regression(ax: Axes, x: Any, y: Any, **style: Any) -> None:
    """The least squares line of y on x, across the range of x."""
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), **style)


def draw_simulated_density(ax: Axes, draws: Any, bins: int, span: tuple[float, float]) -> None:
    """A histogram over `span`, on the scale of a density. Draws outside it still count in the heights of the bars."""
    counts, edges = np.histogram(draws, bins, range=span)
    ax.stairs(counts / len(draws) / np.diff(edges), edges, fill=True, color=SKY, label="Simulated")
