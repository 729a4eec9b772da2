"""Lay out a fit as R's summary(lm) does: as text, and as a table in Jupyter."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from mlrlib import rounding
from mlrlib.arrays import Array
from mlrlib.covariance import Covariance, Sandwich
from mlrlib.design import Design
from mlrlib.diagnostics import is_exact
from mlrlib.errors import RegressionError
from mlrlib.other_names import ExplainsOtherNames
from mlrlib.results import FTest

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"
_QUANTILES = ["Min", "1Q", "Median", "3Q", "Max"]


def call(design: Design, sandwich: Sandwich | None) -> str:
    arguments = f"formula = {design.formula}" if design.formula else "X, y"
    if design.weights is not None:
        text = design.source and design.source.weights and design.source.weights.text
        arguments += f", weights = {text or '…'}"
    robust = f'.robust("{sandwich.kind}")' if sandwich else ""
    return f"{'lm' if design.formula else 'ols'}({arguments}){robust}"


@dataclass(frozen=True, eq=False, repr=False)
class Summary(ExplainsOtherNames):
    design: Design
    covariance: Covariance
    residuals: Array
    #: The coefficient table, unrounded.
    coefficients: pd.DataFrame
    r_squared: float
    adj_r_squared: float
    #: Runs the test of all the slopes, if there are any.
    f_test: Callable[[], FTest] | None

    @property
    def call(self) -> str:
        return call(self.design, self.covariance.sandwich)

    def __repr__(self) -> str:
        quantiles = self._quantiles()
        width = max(map(len, quantiles + _QUANTILES))
        lines = ["Call:", self.call, "", f"{self._residuals_title}:"]
        lines += [" ".join(text.rjust(width) for text in row) for row in (_QUANTILES, quantiles)]
        lines += ["", "Coefficients:", *_aligned(self._table())]
        if self._has_stars:
            lines += ["---", _LEGEND]
        return "\n".join([*lines, "", *self._closing_lines()])

    def _repr_html_(self) -> str:
        quantiles = pd.DataFrame([self._quantiles()], [self._residuals_title], _QUANTILES)
        legend = [_LEGEND] if self._has_stars else []
        notes = "<br>".join(map(escape, legend + self._closing_lines()))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><code>{escape(self.call)}</code></p>'
            f"{quantiles.to_html(border=0)}{self._table().to_html(border=0)}<p>{notes}</p></div>"
        )

    @property
    def _has_stars(self) -> bool:
        return bool((self.coefficients["Pr(>|t|)"] < 0.1).any())

    @property
    def _residuals_title(self) -> str:
        weights = self.design.weights
        return "Weighted Residuals" if weights is not None and np.ptp(weights) else "Residuals"

    def _quantiles(self) -> list[str]:
        return rounding.residual_quantiles(np.quantile(self.residuals, [0, 0.25, 0.5, 0.75, 1]))

    def _table(self) -> pd.DataFrame:
        numbers = self.coefficients
        coef, std_error, t, p = numbers.to_numpy().T
        stars = [next((mark for bound, mark in _STARS if value < bound), "") for value in p]
        texts = [*rounding.estimates(coef, std_error), rounding.t_values(t), rounding.p_values(p, 3), stars]
        return pd.DataFrame(dict(zip([*numbers.columns, ""], texts, strict=True)), numbers.index)

    def _closing_lines(self) -> list[str]:
        design, sigma, df = self.design, self.covariance.sigma, self.covariance.df
        lines = [f"Residual standard error: {rounding.significant(sigma)} on {df} degrees of freedom"]
        if design.gaps.n_rows:
            lines.append(f"  ({_observations(design.gaps.n_rows)} deleted due to missingness)")
            lines.append(f"  ({design.gaps})")
        if design.gaps.in_categories:
            lines.append('  (pd.read_csv reads a level called "None" or "NA" as missing, unless keep_default_na=False)')
        if weightless := len(design.kept) - len(design.y) - design.gaps.n_rows:
            lines.append(f"  ({_observations(weightless)} of weight 0 left out)")
        if self.f_test:
            lines.append(f"Multiple R-squared:  {self.r_squared:5.4g},\tAdjusted R-squared:  {self.adj_r_squared:5.4g}")
            lines.append(_f_line(self.f_test))
        if self.covariance.sandwich:
            lines.append(
                f"Standard errors and tests are robust to unequal variances ({self.covariance.sandwich.kind})."
            )
        if design.intercept is None:
            lines.append("R-squared is uncentred: with no intercept, the fit is compared with zero and not the mean.")
        if design.offset is not None and self.f_test:
            lines.append("R-squared and F are for the response minus its offset.")
        if is_exact(design, sigma):
            lines.append("The fit is exact to rounding error, so the standard errors and tests mean nothing.")
        return lines


def _observations(count: int) -> str:
    return "1 observation" if count == 1 else f"{count} observations"


def _f_line(run_test: Callable[[], FTest]) -> str:
    try:
        test = run_test()
    except RegressionError as error:
        return f"No F-statistic. {error}"
    (p_value,) = rounding.p_values(np.array([test.p_value]), 4)
    return f"F-statistic: {test.statistic:5.4g} on {test.df_num} and {test.df_den} DF,  p-value: {p_value}"


def _aligned(table: pd.DataFrame) -> list[str]:
    rows = [["", *table.columns], *map(list, table.itertuples())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        " ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), stars]).rstrip()
        for name, *figures, stars in rows
    ]
