"""Plots that check a fit (lectures 9 and 10). Under weights, they show the weighted residuals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from mlrlib.arrays import Array
from mlrlib.errors import RegressionError
from mlrlib.model import Fit, ols
from mlrlib.plots.panels import draw_influence, draw_qq, draw_residuals, require_residuals, residual_label
from mlrlib.plots.style import INK, ORANGE, POINTS, SKY, axes, label, labels_for_fit, styled, true_minus


@styled
def residuals_vs_fitted(fit: Fit, ax: Axes | None = None, *, trend: bool = True) -> Axes:
    """e against Ŷ, with a local average. Look for curvature, unequal variance or an outlier.

    >>> plots.residuals_vs_fitted(fit).get_ylabel()
    'Residual (US...)'
    """
    ax = axes(ax)
    draw_residuals(ax, fit.influence, trend=trend)
    return ax


@styled
def histogram(fit: Fit, ax: Axes | None = None, *, bins: int | None = None) -> Axes:
    """A histogram of the residuals, with the N(0, s²) density. By default, a larger sample gets more bins.

    >>> len(plots.histogram(fit, bins=20).patches)
    20
    """
    require_residuals(fit.influence)
    ax, residuals = axes(ax), fit.solution.residuals
    ax.hist(residuals, bins=bins or _bin_count(residuals), density=True, color=SKY, edgecolor="white", linewidth=0.5)
    far = residuals[np.abs(residuals) > 3.5 * fit.sigma]  # their bars are too low to see
    if len(far):
        ax.plot(
            far, np.zeros(len(far)), "|", color=INK, markersize=12, clip_on=False, zorder=3, label="Beyond ±3.5 × s"
        )
    grid = np.linspace(min(residuals.min(), -3.5 * fit.sigma), max(residuals.max(), 3.5 * fit.sigma), 300)
    ax.plot(grid, stats.norm.pdf(grid, scale=fit.sigma), color=ORANGE, label="Normal")
    ax.set(xlabel=residual_label(fit.design), ylabel="Density")
    ax.legend()
    return ax


@styled
def qq(fit: Fit, ax: Axes | None = None) -> Axes:
    """The sorted standardized residuals against normal quantiles. Normal errors put them near the diagonal.

    >>> plots.qq(fit).get_xlabel()
    'Normal quantile'
    """
    require_residuals(fit.influence)
    ax = axes(ax)
    draw_qq(ax, fit.influence)
    return ax


@styled
def influence(fit: Fit, ax: Axes | None = None, *, names: pd.Series | None = None, n_named: int = 3) -> Axes:
    """Studentized residual against leverage, with area showing Cook's distance.

    The `n_named` most influential observations are labelled, from `names` if it is given. The vertical line is at
    twice the mean leverage. An observation of leverage 1 has no studentized residual, and is always marked and named.

    >>> len(plots.influence(fit, n_named=2).texts)
    2
    """
    ax = axes(ax)
    design = fit.design
    if names is not None:
        is_whole_column = len(names) == len(design.kept) and names.index[design.kept].equals(design.rows)
        names = names[design.kept] if is_whole_column else names.loc[design.rows]
    draw_influence(ax, fit.influence, design.rows if names is None else names.to_numpy(), n_named)
    return ax


@styled
def added_variable(fit: Fit, term: str, ax: Axes | None = None) -> Axes:
    """The response against one column, after the other columns are regressed out of both. Its slope is β̂ⱼ.

    >>> plots.added_variable(fit, "Food").get_legend().get_texts()[0].get_text()
    'Slope 1.536'
    """
    design, j = fit.design, fit.design.position(term)
    if len(design.columns) < 2 or j == design.intercept:
        raise RegressionError("An added-variable plot needs a predictor, and at least one other column in the model.")
    ax = axes(ax)
    others = np.delete(design.X, j, axis=1)
    x, y = (
        ols(others, each, weights=design.weights).weighted_residuals for each in (design.X[:, j], design.y_less_offset)
    )
    ax.scatter(x, y, **POINTS)
    ends, slope = np.array([x.min(), x.max()]), fit.coef.iloc[j]
    ax.plot(ends, slope * ends, color=ORANGE, label=true_minus(f"Slope {slope:.4g}"))
    labels = labels_for_fit(design)
    ax.set_xlabel(f"{label(term, labels)},\ngiven the others")
    ax.set_ylabel(f"{label(design.response, labels)},\ngiven the others")
    ax.legend()
    return ax


def _bin_count(values: Array) -> int:
    """Freedman and Diaconis's rule, between Sturges's count and an upper limit that an outlier cannot raise."""
    n, iqr = len(values), stats.iqr(values)
    by_width = np.ptp(values) * n ** (1 / 3) / (2 * iqr) if iqr else 0
    return int(np.ceil(min(max(by_width, np.log2(n) + 1), 2 * np.sqrt(n), 100)))
