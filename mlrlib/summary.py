"""Lay out a fit as R's summary(lm) does: as text, and as a table in Jupyter."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mlrlib import rounding
from mlrlib.diagnostics import is_exact

if TYPE_CHECKING:
    from mlrlib.model import Fit

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"
_QUANTILES = ["Min", "1Q", "Median", "3Q", "Max"]


@dataclass(frozen=True, repr=False)
class Summary:
    fit: Fit

    @property
    def call(self) -> str:
        formula = self.fit.design.formula
        return f"lm(formula = {formula})" if formula else "ols(X, y)"

    @property
    def coefficients(self) -> pd.DataFrame:
        """The coefficient table, unrounded."""
        fit = self.fit
        return pd.DataFrame(
            {"Estimate": fit.coef, "Std. Error": fit.std_error, "t value": fit.t_value, "Pr(>|t|)": fit.p_value}
        )

    def __repr__(self) -> str:
        quantiles = self._quantiles()
        width = max(map(len, quantiles + _QUANTILES))
        lines = ["Call:", self.call, "", "Residuals:"]
        lines += [" ".join(text.rjust(width) for text in row) for row in (_QUANTILES, quantiles)]
        lines += ["", "Coefficients:", *_aligned(self._table())]
        if self._has_stars:
            lines += ["---", _LEGEND]
        return "\n".join([*lines, "", *self._closing_lines()])

    def _repr_html_(self) -> str:
        quantiles = pd.DataFrame([self._quantiles()], ["Residuals"], _QUANTILES)
        notes = "<br>".join(map(escape, [_LEGEND] * self._has_stars + self._closing_lines()))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><code>{escape(self.call)}</code></p>'
            f"{quantiles.to_html(border=0)}{self._table().to_html(border=0)}<p>{notes}</p></div>"
        )

    @property
    def _has_stars(self) -> bool:
        return bool((self.fit.p_value < 0.1).any())

    def _quantiles(self) -> list[str]:
        return rounding.residual_quantiles(np.quantile(self.fit.solution.residuals, [0, 0.25, 0.5, 0.75, 1]))

    def _table(self) -> pd.DataFrame:
        numbers = self.coefficients
        coef, std_error, t, p = numbers.to_numpy().T
        stars = [next((mark for bound, mark in _STARS if value < bound), "") for value in p]
        texts = [*rounding.estimates(coef, std_error), rounding.t_values(t), rounding.p_values(p, 3), stars]
        return pd.DataFrame(dict(zip([*numbers.columns, ""], texts, strict=True)), numbers.index)

    def _closing_lines(self) -> list[str]:
        fit = self.fit
        lines = [f"Residual standard error: {rounding.significant(fit.sigma)} on {fit.df_resid} degrees of freedom"]
        if dropped := fit.design.n_dropped:
            lines.append(f"  ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)")
        if fit.df_model:
            test = fit.f_test()
            (p_value,) = rounding.p_values(np.array([test.p_value]), 4)
            lines += [
                f"Multiple R-squared:  {fit.r_squared:5.4g},\tAdjusted R-squared:  {fit.adj_r_squared:5.4g}",
                f"F-statistic: {test.statistic:5.4g} on {test.df_num} and {test.df_den} DF,  p-value: {p_value}",
            ]
        if not fit.has_intercept:
            lines.append("R-squared is uncentred: with no intercept, the fit is compared with zero and not the mean.")
        if is_exact(fit):
            lines.append("The fit is exact to rounding error, so the standard errors and tests mean nothing.")
        return lines


def _aligned(table: pd.DataFrame) -> list[str]:
    rows = [["", *table.columns], *map(list, table.itertuples())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        " ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), stars]).rstrip()
        for name, *figures, stars in rows
    ]
