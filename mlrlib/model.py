"""Fit Y = Xβ + ε by least squares, and everything that follows from the fit, one formula at a time.

As in the lectures, there are n rows and p predictors, and X is n × (p + 1).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlrlib import diagnostics, inference
from mlrlib.arrays import Array
from mlrlib.design import Design, from_arrays, require_variation
from mlrlib.errors import RegressionError
from mlrlib.results import FTest, ShapiroWilk, TTest
from mlrlib.solver import Solution, solve
from mlrlib.summary import Summary


def lm(formula: str, data: Any) -> "Fit":
    """Fit a model written in R's formula language. Rows with a missing value are dropped.

    >>> lm("Price ~ Food + Decor + East", load_nyc()).coef.round(4).to_dict()
    {'(Intercept)': -24.0269, 'Food': 1.5363, 'Decor': 1.9094, 'East': 2.067}
    """
    from mlrlib.formula import from_formula  # its parser is slow to load, and `ols` has no need of it

    return _fit(from_formula(formula, data))


def ols(X: Any, y: Any) -> "Fit":
    """Fit y to the design matrix X, used as given: for an intercept, include a column of ones.

    >>> ols([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).coef.to_dict()
    {'x0': 0.5, 'x1': 2.5}
    """
    return _fit(from_arrays(X, y))


def _fit(design: Design) -> "Fit":
    require_variation(design)
    return Fit(design, solve(design.X, design.y, design.columns))


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted model, from `lm` or `ols`. In the examples, `fit` is lm("Price ~ Food + Decor + East", load_nyc())."""

    design: Design
    solution: Solution

    # The data

    @property
    def X(self) -> pd.DataFrame:
        """The design matrix (lecture 1).

        >>> fit.X.shape
        (168, 4)
        """
        return pd.DataFrame(self.design.X, self.design.rows, list(self.design.columns), copy=True)

    @property
    def y(self) -> pd.Series:
        """The response, in the rows that were used."""
        return self._by_row(self.design.y, self.design.response)

    @property
    def n(self) -> int:
        """The number of rows that were used."""
        return len(self.design.y)

    @property
    def has_intercept(self) -> bool:
        """Whether X has a constant column."""
        return self.design.intercept is not None

    # Least squares

    @property
    def coef(self) -> pd.Series:
        """β̂ = (XᵀX)⁻¹XᵀY (lecture 2).

        >>> print(f"{fit.coef['Food']:.4f}")
        1.5363
        """
        return self._by_term(self.solution.coef, "coef")

    @property
    def fitted(self) -> pd.Series:
        """Ŷ = Xβ̂ = Y − e (lecture 2).

        >>> fit.fitted.head(2).round(2).tolist()
        [44.14, 42.98]
        """
        return self._by_row(self.design.y - self.solution.residuals, "fitted")

    @property
    def residuals(self) -> pd.Series:
        """e = Y − Xβ̂ (lecture 2).

        >>> fit.residuals.head(2).round(2).tolist()
        [-1.14, -10.98]
        """
        return self._by_row(self.solution.residuals, "residual")

    @property
    def xtx_inverse(self) -> pd.DataFrame:
        """(XᵀX)⁻¹ = R⁻¹R⁻ᵀ, where X = QR (lecture 3).

        >>> np.allclose(fit.xtx_inverse, np.linalg.inv(fit.X.T @ fit.X))
        True
        """
        r_inverse = self.solution.factor.r_inverse
        return self._by_pair(r_inverse @ r_inverse.T)

    def hat_matrix(self) -> Array:
        """H = X(XᵀX)⁻¹Xᵀ = QQᵀ (lecture 3). It is n × n, so use `leverage` if its diagonal is all you need.

        >>> print(f"{np.trace(fit.hat_matrix()):.4f}")
        4.0000
        """
        if self.n > 20_000:
            raise RegressionError(f"H would be {self.n:,} × {self.n:,}, past the limit of 20,000 rows. Use .leverage.")
        Q = self.solution.factor.whiten(self.design.X)
        return Q @ Q.T

    # Sums of squares

    @cached_property
    def sse(self) -> float:
        """SSE = eᵀe (lecture 2).

        >>> round(fit.sse, 1)
        5366.5
        """
        return float(np.sum(self.solution.residuals**2))

    @cached_property
    def sst(self) -> float:
        """SST = Σ(Yᵢ − Ȳ)², or ΣYᵢ² if there is no intercept (lecture 3).

        >>> round(fit.sst, 1)
        14421.5
        """
        return float(np.sum(self._deviations**2))

    @cached_property
    def ssr(self) -> float:
        """SSR = Σ(Ŷᵢ − Ȳ)² = SST − SSE, or ΣŶᵢ² if there is no intercept (lecture 3).

        >>> round(fit.ssr, 1)
        9055.0
        """
        return float(np.sum((self._deviations - self.solution.residuals) ** 2)) if self.df_model else 0.0

    @property
    def df_resid(self) -> int:
        """n − p − 1: the number of rows, less the number of coefficients (lecture 4)."""
        return self.n - len(self.design.columns)

    @property
    def df_total(self) -> int:
        """n − 1, or n if there is no intercept (lecture 7)."""
        return self.n - self.has_intercept

    @property
    def df_model(self) -> int:
        """p: the number of coefficients other than the intercept (lecture 7)."""
        return self.df_total - self.df_resid

    @property
    def r_squared(self) -> float:
        """R² = SSR / SST (lecture 8). With no intercept it is uncentred, as in R.

        >>> round(fit.r_squared, 4)
        0.6279
        """
        return min(self.ssr / self.sst, 1.0)

    @property
    def adj_r_squared(self) -> float:
        """R² with a charge for each predictor: 1 − s² / s²_Y (lecture 8).

        >>> round(fit.adj_r_squared, 4)
        0.6211
        """
        return 1 - self.sigma**2 / (self.sst / self.df_total)

    # Variances

    @property
    def sigma(self) -> float:
        """The residual standard error, s = √(SSE / (n − p − 1)) (lecture 4).

        >>> round(fit.sigma, 2)
        5.72
        """
        return float(np.sqrt(self.sse / self.df_resid))

    @property
    def cov(self) -> pd.DataFrame:
        """The estimated covariance matrix of β̂, s²(XᵀX)⁻¹ (lecture 4).

        >>> print(f"{fit.cov.loc['Food', 'Decor']:.4f}")
        -0.0253
        """
        return self.sigma**2 * self.xtx_inverse

    @property
    def corr(self) -> pd.DataFrame:
        """The correlations between the estimates: Cov(β̂ⱼ, β̂ₖ) / (se(β̂ⱼ) se(β̂ₖ)), in which s cancels (lecture 9).

        >>> print(f"{fit.corr.loc['Food', 'Decor']:.2f}")
        -0.51
        """
        unit_rows = self.solution.factor.r_inverse / self.solution.factor.root_diagonal[:, None]
        return self._by_pair(unit_rows @ unit_rows.T)

    @property
    def std_error(self) -> pd.Series:
        """se(β̂ⱼ) = s √[(XᵀX)⁻¹]ⱼⱼ (lecture 4).

        >>> fit.std_error.round(4).tolist()
        [4.6727, 0.2632, 0.19, 0.9318]
        """
        return self._by_term(self.sigma * self.solution.factor.root_diagonal, "std_error")

    # Tests and intervals

    @property
    def t_value(self) -> pd.Series:
        """t = β̂ⱼ / se(β̂ⱼ), for H₀: βⱼ = 0 (lecture 6).

        >>> fit.t_value.round(3).tolist()
        [-5.142, 5.838, 10.049, 2.218]
        """
        return (self.coef / self.std_error).rename("t_value")

    @property
    def p_value(self) -> pd.Series:
        """2 P(T > |t|), where T has the t law on n − p − 1 degrees of freedom (lecture 6).

        >>> print(f"{fit.p_value['East']:.4f}")
        0.0279
        """
        return self._by_term(inference.two_sided_p(self.t_value.to_numpy(), self.df_resid), "p_value")

    def t_test(self, term: str, value: float = 0.0, alternative: inference.Alternative = "two-sided") -> TTest:
        """Test H₀: βⱼ = value with t = (β̂ⱼ − value) / se(β̂ⱼ) (lecture 6).

        `alternative` is "two-sided", "greater" or "less".

        >>> round(fit.t_test("Food", value=1).p_value, 4)
        0.0432
        """
        return inference.t_test(self, term, value, alternative)

    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """β̂ⱼ ± t* se(β̂ⱼ), in columns lwr and upr (lecture 6).

        >>> fit.conf_int(level=0.95).loc["Food"].round(3).tolist()
        [1.017, 2.056]
        """
        margin = inference.t_critical(level, self.df_resid) * self.std_error
        return pd.DataFrame({"lwr": self.coef - margin, "upr": self.coef + margin})

    def f_test(self) -> FTest:
        """Test that every slope is 0 with F = (SSR / p) / (SSE / (n − p − 1)) (lecture 7).

        >>> round(fit.f_test().statistic, 2)
        92.24
        """
        if self.df_model == 0:
            raise RegressionError("The model has only an intercept, so there is no slope to test. Add a predictor.")
        return inference.f_test(self.ssr, self.df_model, self)

    def anova(self) -> pd.DataFrame:
        """The sequential ANOVA table: how far SSE falls as each term joins those before it (lecture 7).

        >>> fit.anova()["sum_sq"].round(1).to_dict()
        {'Food': 5670.3, 'Decor': 3223.7, 'East': 161.0, 'Residuals': 5366.5}
        """
        return inference.anova(self)

    def predict(
        self, new: Any = None, interval: Literal["confidence", "prediction"] | None = None, level: float = 0.95
    ) -> pd.Series | pd.DataFrame:
        """Ŷ₀ = x₀ᵀβ̂ for each row of `new`, or of the training data (lecture 11).

        With an `interval`, the columns are fit, lwr and upr. For h₀ = x₀ᵀ(XᵀX)⁻¹x₀, the confidence interval for the
        mean is Ŷ₀ ± t* s √h₀, and the prediction interval for one new response is Ŷ₀ ± t* s √(1 + h₀).

        >>> fit.predict({"Food": 21, "Decor": 25, "East": 1}, interval="prediction", level=0.99).round(2)
             fit    lwr    upr
        0  58.04  42.65  73.43
        """
        return inference.predict(self, new, interval, level)

    # Diagnostics

    @property
    def leverage(self) -> pd.Series:
        """hᵢᵢ = xᵢᵀ(XᵀX)⁻¹xᵢ, the diagonal of H (lecture 10).

        >>> print(f"{fit.leverage.sum():.4f}")
        4.0000
        """
        return self._by_row(self._leverage, "leverage")

    @property
    def standardized_residuals(self) -> pd.Series:
        """rᵢ = eᵢ / (s √(1 − hᵢᵢ)), as R's rstandard (lecture 10). It is NaN where hᵢᵢ = 1.

        >>> print(f"{fit.standardized_residuals.max():.2f}")
        3.14
        """
        return self._by_row(diagnostics.standardized_residuals(self), "standardized_residual")

    @property
    def studentized_residuals(self) -> pd.Series:
        """tᵢ = eᵢ / (s₍ᵢ₎ √(1 − hᵢᵢ)), where s₍ᵢ₎ comes from the fit without row i, as R's rstudent (lecture 10).

        >>> print(f"{fit.studentized_residuals.max():.2f}")
        3.23
        """
        return self._by_row(diagnostics.studentized_residuals(self), "studentized_residual")

    @property
    def cooks_distance(self) -> pd.Series:
        """Dᵢ = rᵢ² hᵢᵢ / ((p + 1)(1 − hᵢᵢ)): how far the fit moves when row i is left out (lecture 10).

        >>> print(f"{fit.cooks_distance.max():.2f}")
        0.13
        """
        return self._by_row(diagnostics.cooks_distance(self), "cooks_distance")

    @property
    def vif(self) -> pd.Series:
        """VIFⱼ = 1 / (1 − Rⱼ²), where Rⱼ² is from regressing column j on the others (lecture 9).

        >>> fit.vif.round(2).to_dict()
        {'Food': 1.39, 'Decor': 1.35, 'East': 1.04}
        """
        return diagnostics.vif(self)

    def shapiro_wilk(self) -> ShapiroWilk:
        """The Shapiro–Wilk test of normality, applied to the residuals (lecture 10).

        >>> test = fit.shapiro_wilk()
        >>> round(test.statistic, 5), round(test.p_value, 5)
        (0.98623, 0.09733)
        """
        return diagnostics.shapiro_wilk(self)

    # Display

    def summary(self) -> Summary:
        """The fit in the layout of R's summary(lm). It prints as text, and shows as a table in Jupyter.

        >>> print(fit.summary())
        Call:
        ...
        F-statistic: 92.24 on 3 and 164 DF,  p-value: < 2.2e-16
        """
        return Summary(self)

    def __repr__(self) -> str:
        return f"{self.summary().call}\n{self.coef.to_string()}"

    @cached_property
    def _leverage(self) -> Array:
        return self.solution.factor.quadratic_form(self.design.X)

    @property
    def _deviations(self) -> Array:
        return diagnostics.centred(self.design.y) if self.has_intercept else self.design.y

    # Results are copies, so that editing one cannot change the others.

    def _by_term(self, values: Array, name: str) -> pd.Series:
        return pd.Series(values, self._terms, name=name, copy=True)

    def _by_row(self, values: Array, name: str) -> pd.Series:
        return pd.Series(values, self.design.rows, name=name, copy=True)

    def _by_pair(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values, self._terms, self._terms)

    @cached_property
    def _terms(self) -> pd.Index:
        return pd.Index(self.design.columns)
