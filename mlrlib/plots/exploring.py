"""Plots for exploring the data, before a model is fitted."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrlib.data import labels_for
from mlrlib.errors import DataError, unknown_name
from mlrlib.formula.columns import as_table
from mlrlib.plots.style import GREY, ORANGE, POINTS, SKY, as_typed, axes, label, styled, true_minus

MAX_PAIRS = 12
SMALL: dict[str, Any] = {"s": 9}


@styled
def scatter(data: pd.DataFrame, x: str, y: str, ax: Axes | None = None) -> Axes:
    """One column against another.

    >>> plots.scatter(load_nyc(), "Food", "Price").get_xlabel()
    'Food (out of 30)'
    """
    data = as_table(data)
    require_columns(data, [x, y])
    ax = axes(ax)
    complete = data[data[x].notna() & data[y].notna()]
    ax.scatter(complete[x], complete[y], **POINTS)
    labels = labels_for(data.columns)
    ax.set(xlabel=label(x, labels), ylabel=label(y, labels))
    return ax


@styled
def pairs(data: pd.DataFrame, columns: Sequence[str] | None = None) -> Figure:
    """Every pair of numeric columns: scatter plots below the diagonal, histograms on it, correlations above.

    >>> len(plots.pairs(load_nyc(), ["Price", "Food", "Decor"]).axes)
    9
    """
    data = as_table(data)
    names = list(data.select_dtypes("number") if columns is None else columns)
    _require_numbers(data, names)
    k = len(names)
    if not 2 <= k <= MAX_PAIRS:
        raise DataError(f"A pairs plot takes 2 to {MAX_PAIRS} columns, not {k}. Choose some with columns=[...].")
    figure, grid = plt.subplots(k, k, figsize=(1.75 * k + 0.6, 1.6 * k + 0.4), sharex="col")
    for (i, j), ax in np.ndenumerate(grid):
        if i > j:
            ax.scatter(data[names[j]], data[names[i]], **POINTS | SMALL)
            ax.tick_params(labelleft=j == 0)
        elif i == j:
            values = data[names[i]].dropna()
            ax.hist(values, bins=_bins(values), color=SKY, edgecolor="white", linewidth=0.5)
            ax.set_yticks([])
        else:
            text = true_minus(f"r = {data[names[i]].corr(data[names[j]]):.2f}")
            ax.text(0.5, 0.5, text, ha="center", va="center", fontsize=11, transform=ax.transAxes)
            ax.set_axis_off()
    for i, name in enumerate(names):
        two_lines = label(name, labels_for(data.columns)).replace(" (", "\n(")
        grid[-1, i].set_xlabel(two_lines, fontsize=9)
        grid[i, 0].set_ylabel(two_lines, fontsize=9)
    figure.align_labels()
    return figure


@styled
def box(data: pd.DataFrame, column: str, by: str, ax: Axes | None = None) -> Axes:
    """A box plot of `column` for each value of `by`, with the observations scattered over it.

    >>> [tick.get_text() for tick in plots.box(load_nyc(), "Price", by="East").get_xticklabels()]
    ['0 (n = 62)', '1 (n = 106)']
    """
    data = as_table(data)
    require_columns(data, [by])
    _require_numbers(data, [column])
    ax = axes(ax)
    groups = {level: values.dropna() for level, values in data.groupby(by, observed=True)[column]}
    ax.boxplot(
        list(groups.values()),
        tick_labels=[f"{as_typed(str(level))} (n = {len(values)})" for level, values in groups.items()],
        widths=0.5,
        showfliers=False,
        medianprops={"color": ORANGE, "linewidth": 2.5},
        **{f"{part}props": {"color": GREY} for part in ("box", "whisker", "cap")},  # type: ignore[arg-type]
    )
    rng = np.random.default_rng(0)
    for position, values in enumerate(groups.values(), start=1):
        ax.scatter(position + rng.uniform(-0.15, 0.15, len(values)), values, **POINTS)
    labels = labels_for(data.columns)
    ax.set(xlabel=label(by, labels), ylabel=label(column, labels))
    return ax


def require_columns(data: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in data:
            raise DataError(unknown_name("column", name, data))


def _require_numbers(data: pd.DataFrame, names: Sequence[str]) -> None:
    require_columns(data, names)
    for name in names:
        if not pd.api.types.is_numeric_dtype(data[name]):
            raise DataError(
                f"This plot needs numbers in {name!r}, but that column does not hold numbers. "
                f"To compare its categories, use plots.box(data, response, by={name!r})."
            )


def _bins(values: pd.Series) -> int | list[float]:
    """One bar for each whole number where there are few, since equal-width bins would leave false gaps."""
    if (values % 1 == 0).all() and values.max() - values.min() <= 25:
        return list(np.arange(values.min() - 0.5, values.max() + 1))
    return 15
