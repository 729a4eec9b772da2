"""Figures for the housing case study (lecture 13)."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, ScalarFormatter

from mlrlib.arrays import Array
from mlrlib.inference import t_critical
from mlrlib.model import Fit
from mlrlib.plots.exploring import scatter
from mlrlib.plots.residuals import qq, residuals_vs_fitted
from mlrlib.plots.style import GUIDE, INK, ORANGE, POINTS, draw_simple_regression, in_units, label, styled

PRICE, DISTANCE = "price_per_unit_area", "distance_to_transit"
TWO_PANELS = (8.6, 3.5)


@styled
def residual_checks(fit: Fit, sale_numbers: pd.Series, n_named: int) -> Figure:
    """Residuals against fitted values, with the largest named, beside a Q–Q plot."""
    figure, (left, right) = plt.subplots(1, 2, figsize=TWO_PANELS)
    residuals_vs_fitted(fit, left).margins(y=0.08)
    if fit.design.response != PRICE:
        left.set(xlabel="Fitted log price", ylabel="Residual (log price)")
    for row in fit.residuals.abs().nlargest(n_named).index:
        point = (fit.fitted[row], fit.residuals[row])
        left.annotate(f"Sale {sale_numbers[row]}", point, (6, -3), textcoords="offset points", fontsize=9, color=INK)
    qq(fit, right)
    return figure


@styled
def residuals_by_column(fit: Fit, housing: pd.DataFrame, columns: Sequence[str], limit: float) -> Figure:
    """Residuals within ±`limit` against four columns, with the mean residual in each eighth of the sales."""
    figure, grid = plt.subplots(2, 2, figsize=(8.6, 5.4), sharey=True)
    for ax, column in zip(grid.flat, columns, strict=True):
        points = pd.DataFrame({"x": housing[column], "e": fit.residuals})
        means = points.groupby(pd.qcut(points["x"], 8, labels=False, duplicates="drop")).mean()
        ax.scatter(points["x"], points["e"], **POINTS).set(alpha=0.35, sizes=[10])
        ax.plot(means["x"], means["e"], "o-", color=ORANGE, markersize=4)
        ax.axhline(0, **GUIDE)
        ax.set(xlabel=label(column), ylim=(-limit, limit))
    figure.supylabel(in_units("Residual", PRICE), fontsize=10)
    return figure


@styled
def before_and_after_logs(housing: pd.DataFrame) -> Figure:
    """Price against distance on ordinary axes and on logarithmic ones, each with its least squares line."""
    figure, (plain, logged) = plt.subplots(1, 2, figsize=TWO_PANELS)
    distance, price = housing[DISTANCE], housing[PRICE]
    scatter(housing, DISTANCE, PRICE, plain).set_title("Ordinary axes")
    draw_simple_regression(plain, distance, price, color=ORANGE)
    scatter(housing, DISTANCE, PRICE, logged).set(title="Logarithmic axes", xscale="log", yscale="log")
    ends = np.array([distance.min(), distance.max()])
    logged.plot(ends, np.exp(np.polyval(np.polyfit(np.log(distance), np.log(price), 1), np.log(ends))), color=ORANGE)
    for axis, ticks in ((logged.xaxis, [25, 100, 400, 1600, 6400]), (logged.yaxis, [10, 20, 40, 80])):
        axis.set(ticks=ticks, major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    return figure


@styled
def percent_curves(fit: Fit, housing: pd.DataFrame) -> Figure:
    """The log model's fitted price by age and by distance, in per cent from a baseline house, with 95% intervals."""
    figure, (left, right) = plt.subplots(1, 2, figsize=TWO_PANELS)
    age = np.linspace(0, housing["age"].max(), 100)
    _percent_curve(left, fit, age, {"age": age, "I(age^2)": age**2})
    left.set(xlabel=label("age"), title="Compared with a new house")
    distance = np.geomspace(100, housing[DISTANCE].max(), 100)
    _percent_curve(right, fit, distance, {f"log({DISTANCE})": np.log(distance / 100)})
    right.set(xlabel=label(DISTANCE), title="Compared with a house 100 m from a station")
    return figure


def _percent_curve(ax: Axes, fit: Fit, x: Array, changes: dict[str, Array]) -> None:
    terms, steps = list(changes), np.column_stack(list(changes.values()))
    log_difference = steps @ fit.coef[terms].to_numpy()
    variance = np.sum(steps @ fit.cov.loc[terms, terms].to_numpy() * steps, axis=1)
    margin = t_critical(0.95, fit.df_resid) * np.sqrt(variance)
    lower, upper = log_difference - margin, log_difference + margin
    ax.plot(x, 100 * np.expm1(log_difference), color=ORANGE)
    ax.fill_between(x, 100 * np.expm1(lower), 100 * np.expm1(upper), color=ORANGE, alpha=0.2, lw=0)
    ax.axhline(0, **GUIDE)
    ax.set(ylabel="Difference in fitted price (%)", ylim=(-60, 4))
