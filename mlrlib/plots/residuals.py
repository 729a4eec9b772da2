"""Pictures that check a fit (lectures 9 and 10)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from mlrlib.errors import RegressionError
from mlrlib.model import Fit, ols
from mlrlib.plots.style import GUIDE, INK, ORANGE, POINTS, SKY, axes, in_units, label, styled, true_minus


@styled
def residuals_vs_fitted(fit: Fit, ax: Axes | None = None, *, trend: bool = True) -> Axes:
    """e against Ŷ, with a local average. Look for a curve, a funnel or a stray point.

    >>> plots.residuals_vs_fitted(fit).get_ylabel()
    'Residual (US...)'
    """
    ax = axes(ax)
    fitted, residuals = fit.fitted.to_numpy(), fit.residuals.to_numpy()
    ax.scatter(fitted, residuals, **POINTS)
    ax.axhline(0, **GUIDE)
    if trend and fit.df_model:
        grid = np.linspace(np.quantile(fitted, 0.02), np.quantile(fitted, 0.98), 60)
        bandwidth = np.ptp(fitted) / 10
        average = [np.average(residuals, weights=np.exp(-(((fitted - x) / bandwidth) ** 2) / 2)) for x in grid]
        ax.plot(grid, average, color=ORANGE)
    ax.set(xlabel=in_units("Fitted value", fit.design.response), ylabel=in_units("Residual", fit.design.response))
    return ax


@styled
def histogram(fit: Fit, ax: Axes | None = None, *, bins: int = 25) -> Axes:
    """The residuals, under the normal density with mean 0 and standard deviation s.

    >>> len(plots.histogram(fit, bins=20).patches)
    20
    """
    ax = axes(ax)
    ax.hist(fit.residuals, bins=bins, density=True, color=SKY, edgecolor="white", linewidth=0.5)
    grid = np.linspace(min(fit.residuals.min(), -3.5 * fit.sigma), max(fit.residuals.max(), 3.5 * fit.sigma), 300)
    ax.plot(grid, stats.norm.pdf(grid, scale=fit.sigma), color=ORANGE, label="Normal")
    ax.set(xlabel=in_units("Residual", fit.design.response), ylabel="Density")
    ax.legend()
    return ax


@styled
def qq(fit: Fit, ax: Axes | None = None) -> Axes:
    """The sorted standardized residuals against normal quantiles. Normal errors put them near the diagonal.

    >>> plots.qq(fit).get_xlabel()
    'Normal quantile'
    """
    ax = axes(ax)
    observed = np.sort(fit.standardized_residuals.dropna())
    ax.scatter(stats.norm.ppf((np.arange(len(observed)) + 0.5) / len(observed)), observed, **POINTS)
    ax.axline((0, 0), slope=1, color=ORANGE, linewidth=1.5, zorder=0)
    ax.set(xlabel="Normal quantile", ylabel="Standardized residual")
    return ax


@styled
def influence(fit: Fit, ax: Axes | None = None, *, names: pd.Series | None = None, n_named: int = 3) -> Axes:
    """Studentized residual against leverage, with area showing Cook's distance.

    The `n_named` most influential rows are labelled, from `names` if it is given. The vertical guide is at twice the
    mean leverage.

    >>> len(plots.influence(fit, n_named=2).texts)
    2
    """
    ax = axes(ax)
    h, t, cook = fit.leverage.to_numpy(), fit.studentized_residuals.to_numpy(), fit.cooks_distance.fillna(0).to_numpy()
    ax.scatter(h, t, **POINTS).set_sizes(8 + 250 * cook / (cook.max() or 1))
    for level in (-2, 2):
        ax.axhline(level, **GUIDE)
    ax.axvline(2 * h.mean(), **GUIDE)
    labels = fit.design.rows if names is None else np.asarray(names.loc[fit.design.rows])
    for i in np.argsort(-cook)[:n_named]:
        side = -1 if h[i] > 0.7 * h.max() else 1
        ax.annotate(
            label(str(labels[i])),
            (h[i], t[i]),
            xytext=(10 * side, 2),
            textcoords="offset points",
            ha="right" if side < 0 else "left",
            fontsize=9,
            color=INK,
        )
    ax.margins(0.08)
    ax.locator_params(axis="x", nbins=6)
    ax.set(xlabel="Leverage", ylabel="Studentized residual")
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
    x, y = ols(others, design.X[:, j]).residuals, ols(others, design.y).residuals
    ax.scatter(x, y, **POINTS)
    ends, slope = np.array([x.min(), x.max()]), fit.coef.iloc[j]
    ax.plot(ends, slope * ends, color=ORANGE, label=true_minus(f"Slope {slope:.4g}"))
    ax.set(xlabel=f"{label(term)},\ngiven the others", ylabel=f"{label(design.response)},\ngiven the others")
    ax.legend()
    return ax
