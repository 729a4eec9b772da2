"""Plots of confidence intervals and sampling distributions (lectures 5 and 6)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlrlib.errors import RegressionError
from mlrlib.model import Fit
from mlrlib.plots.style import (
    BLUE,
    GUIDE,
    INK,
    ORANGE,
    as_typed,
    axes,
    draw_simulated_density,
    in_response_units,
    styled,
    true_minus,
)


@styled
def coefficient_intervals(
    fit: Fit, ax: Axes | None = None, *, level: float = 0.95, terms: Sequence[str] | None = None
) -> Axes:
    """Each slope, or each of `terms`, with its confidence interval.

    If one is more than ten times as large as another, each is drawn on its own scale, with its numbers beside it.

    >>> [tick.get_text() for tick in plots.coefficient_intervals(fit).get_yticklabels()]
    ['Food', 'Decor', 'East']
    """
    design = fit.design
    shown = design.slopes if terms is None else [design.position(term) for term in terms]
    if not shown:
        raise RegressionError("There is no slope to draw. Add a predictor, or name some terms.")
    numbers, heights = fit.conf_int(level).assign(coef=fit.coef).iloc[shown], range(len(shown))
    reach = numbers.abs().max(axis=1)
    shares_scale = reach.max() <= 10 * reach.min()
    drawn = numbers if shares_scale else numbers.div(reach, axis=0)

    ax = axes(ax, figsize=(6.4, max(3.8, 0.25 * len(shown))))
    ax.hlines(heights, drawn["lwr"], drawn["upr"], color=BLUE)
    ax.plot(drawn["coef"], heights, "o", color=BLUE)
    ax.axvline(0, **GUIDE)
    ax.set_yticks(heights, numbers.index, parse_math=False)
    ax.set_ylim(len(shown) - 0.5, -0.5)
    quantity = f"Estimate and {100 * level:g}% interval"
    if shares_scale:
        ax.set_xlabel(f"{in_response_units(quantity, design)[:-1]}, per unit of the predictor)")
        return ax
    ax.set(xticks=[0], xlabel=f"{quantity}, each on its own scale")
    for height, (low, high, estimate) in enumerate(numbers.to_numpy()):
        text = true_minus(f"{estimate:.3g}  ({low:.3g} to {high:.3g})")
        ax.text(1.02, height, text, transform=ax.get_yaxis_transform(), va="center", fontsize=9, color=INK)
    return ax


@styled
def simulation_vs_theory(
    draws: Any, law: Any, ax: Axes | None = None, *, xlabel: str = "", law_name: str = "Theory", bins: int = 50
) -> Axes:
    """A histogram of simulated values, with the density of `law`, a frozen SciPy distribution.

    The outer 0.1% at each end is outside the plot, but still counts in the heights of the bars.

    >>> from scipy import stats
    >>> pivots = simulate(fit).t_pivot["Food"]
    >>> plots.simulation_vs_theory(pivots, stats.t(fit.df_resid), xlabel="t").get_ylabel()
    'Density'
    """
    ax = axes(ax)
    values = np.asarray(draws, dtype=float)
    ends = [*np.quantile(values, [0.001, 0.999]), *law.ppf([0.001, 0.999])]
    span = min(ends), max(ends)
    draw_simulated_density(ax, values, bins, span)
    grid = np.linspace(*span, 400)[1:]
    ax.plot(grid, law.pdf(grid), color=ORANGE, label=law_name)
    ax.set(xlabel=xlabel or as_typed(str(getattr(draws, "name", None) or "Value")), ylabel="Density")
    ax.legend()
    return ax
