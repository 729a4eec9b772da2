"""Fit Y = Xβ + ε by least squares, and everything that follows from the fit, one formula at a time.

As in the lectures, there are n observations and p predictors, and X is n × (p + 1). Each formula is given for equal
weights. In a weighted fit it holds after row i is multiplied by √wᵢ, so XᵀX becomes XᵀWX, and sums and means are
weighted.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlrlib import assumptions, diagnostics, hypotheses, inference, likelihood, prediction, revision
from mlrlib.arrays import Array
from mlrlib.bootstrap import Bootstrap, pairs_bootstrap
from mlrlib.covariance import Covariance, Sandwich, sandwich
from mlrlib.design import Design, from_arrays, require_variation
from mlrlib.errors import RegressionError
from mlrlib.formula import from_formula, without_dot
from mlrlib.inputs import own_copy
from mlrlib.other_names import ExplainsOtherNames, explains_other_arguments
from mlrlib.results import BreuschPagan, DurbinWatson, FTest, ShapiroWilk, TTest
from mlrlib.solver import Solution, solve
from mlrlib.summary import Summary, call


@explains_other_arguments
def lm(formula: str, data: Any, *, weights: Any = None) -> "Fit":
    """Fit a model written in R's formula language. Rows with a missing value are dropped.

    With `weights`, it minimises Σwᵢeᵢ². That is best when Var(εᵢ) = σ² / wᵢ. Give an array, a column's name, or
    arithmetic on the columns, such as "1 / income^2".

    >>> lm("Price ~ Food + Decor + East", load_nyc()).coef.round(4).to_dict()
    {'(Intercept)': -24.0269, 'Food': 1.5363, 'Decor': 1.9094, 'East': 2.067}
    """
    return fit_design(from_formula(formula, data, weights))


@explains_other_arguments
def ols(X: Any, y: Any, *, weights: Any = None) -> "Fit":
    """Fit y to the design matrix X, used as given: for an intercept, include a column of ones.

    >>> ols([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).coef.to_dict()
    {'x0': 0.5, 'x1': 2.5}
    """
    return fit_design(from_arrays(X, y, weights))


def fit_design(design: Design) -> "Fit":
    require_variation(design)
    return Fit(design, solve(design.weighted_X, design.weighted_y, design.columns))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ExplainsOtherNames):
    """A fitted model, from `lm` or `ols`. In the examples, `fit` is lm("Price ~ Food + Decor + East", load_nyc())."""

    design: Design
    solution: Solution
    #: Set by `robust`, to take the place of s²(XᵀX)⁻¹.
    sandwich: Sandwich | None = None

    # The data

    @property
    def formula(self) -> str | None:
        """The formula, with any dot written out, or None for a fit from `ols`.

        >>> lm("Price ~ .", load_nyc()[["Price", "Food", "Decor"]]).formula
        'Price ~ Food + Decor'
        """
        source = self.design.source
        return None if source is None else without_dot(source.formula, tuple(source.table.columns))

    @property
    def X(self) -> pd.DataFrame:
        """The design matrix (lecture 1).

        >>> fit.X.shape
        (168, 4)
        """
        return own_copy(self._labelled_X)

    @property
    def y(self) -> pd.Series:
        """The response, for the observations that were used."""
        return self._by_row(self.design.y, self.design.response)

    @property
    def weights(self) -> pd.Series:
        """The weight of each observation that was used. They are all 1 unless others were given."""
        return self._by_row(np.ones(self.n) if self.design.weights is None else self.design.weights, "weight")

    @property
    def n(self) -> int:
        """The number of observations that were used."""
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
        return self._by_row(self.design.y - self.residuals.to_numpy(), "fitted")

    @property
    def residuals(self) -> pd.Series:
        """e = Y − Xβ̂ (lecture 2).

        >>> fit.residuals.head(2).round(2).tolist()
        [-1.14, -10.98]
        """
        return self._by_row(self.solution.residuals / self.design.root_weights, "residual")

    @property
    def weighted_residuals(self) -> pd.Series:
        """√wᵢ eᵢ. Under weights, these are the residuals that should have roughly constant variance."""
        return self._by_row(self.solution.residuals, "weighted_residual")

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
        return Q @ (Q.T * self.weights.to_numpy())  # X(XᵀWX)⁻¹XᵀW, so that Ŷ = HY under weights too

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
        """n − p − 1: the number of observations minus the number of coefficients (lecture 4)."""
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
        """R² with a penalty for each predictor: 1 − s² / s²_Y (lecture 8).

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
        if self.sandwich is None:
            return self.sigma**2 * self.xtx_inverse
        return self.corr * np.outer(self.std_error, self.std_error)

    @property
    def corr(self) -> pd.DataFrame:
        """The correlations between the estimates: Cov(β̂ⱼ, β̂ₖ) / (se(β̂ⱼ) se(β̂ₖ)), in which s cancels (lecture 9).

        >>> print(f"{fit.corr.loc['Food', 'Decor']:.2f}")
        -0.51
        """
        unit_rows = self.solution.factor.r_inverse / self.solution.factor.root_diagonal[:, None]
        if self.sandwich is not None:
            unit_rows = self.covariance.spread(unit_rows) / self.covariance.std_errors(unit_rows)[:, None]
        return self._by_pair(unit_rows @ unit_rows.T)

    @property
    def std_error(self) -> pd.Series:
        """se(β̂ⱼ) = s √[(XᵀX)⁻¹]ⱼⱼ (lecture 4).

        >>> fit.std_error.round(4).tolist()
        [4.6727, 0.2632, 0.19, 0.9318]
        """
        if self.sandwich is None:
            return self._by_term(self.sigma * self.solution.factor.root_diagonal, "std_error")
        return self._by_term(self.covariance.std_errors(self.solution.factor.r_inverse), "std_error")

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
        """2 P(T > |t|), where T has the t distribution with n − p − 1 degrees of freedom (lecture 6).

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
        j = self.design.position(term)
        return inference.t_test(term, self.coef.iloc[j], self.std_error.iloc[j], self.df_resid, value, alternative)

    @explains_other_arguments
    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """β̂ⱼ ± t* se(β̂ⱼ), in columns lwr and upr (lecture 6).

        >>> fit.conf_int(level=0.95).loc["Food"].round(3).tolist()
        [1.017, 2.056]
        """
        margin = inference.t_critical(level, self.df_resid) * self.std_error
        intervals = pd.DataFrame({"lwr": self.coef - margin, "upr": self.coef + margin})
        return inference.labelled_if_unusual(intervals, level)

    @explains_other_arguments
    def f_test(self) -> FTest:
        """Test that every slope is 0 with F = (SSR / p) / (SSE / (n − p − 1)) (lecture 7).

        >>> round(fit.f_test().statistic, 2)
        92.24
        """
        if self.df_model == 0:
            raise RegressionError("The model has only an intercept, so there is no slope to test. Add a predictor.")
        if self.sandwich is None:
            return inference.f_test(self.ssr, self.df_model, self.sigma, self.df_resid)
        return inference.wald_test(inference.departure_from_zero(self.design.slopes, self.solution), self.covariance)

    @explains_other_arguments
    def anova(self) -> pd.DataFrame:
        """The sequential ANOVA table: how much SSE falls as each term is added to those before it (lecture 7).

        >>> fit.anova()["sum_sq"].round(1).to_dict()
        {'Food': 5670.3, 'Decor': 3223.7, 'East': 161.0, 'Residuals': 5366.5}
        """
        return inference.sequential_table(self.design, self.solution, self.covariance)

    # Prediction

    @explains_other_arguments
    def predict(
        self,
        new: Any = None,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
    ) -> pd.Series | pd.DataFrame:
        """Ŷ₀ = x₀ᵀβ̂ for each row of `new`, or of the training data (lecture 11).

        With an `interval`, the columns are fit, lwr and upr. For h₀ = x₀ᵀ(XᵀX)⁻¹x₀, the confidence interval for the
        mean is Ŷ₀ ± t* s √h₀, and the prediction interval for one new response is Ŷ₀ ± t* s √(1 + h₀). In a weighted
        fit, that 1 becomes 1 / w₀, so new responses need their `weights`.

        >>> fit.predict({"Food": 21, "Decor": 25, "East": 1}, interval="prediction", level=0.99).round(2)
             fit    lwr    upr
        0  58.04  42.65  73.43
        """
        return prediction.predict(self.design, self.solution, self.covariance, new, interval, level, weights)

    def predict_std_error(self, new: Any = None) -> pd.Series:
        """se(Ŷ₀) = s √h₀, for each row of `new` or of the training data (lecture 11).

        >>> fit.predict_std_error({"Food": 21, "Decor": 25, "East": 1}).round(3).tolist()
        [1.467]
        """
        at = prediction.rows_to_predict(self.design, new)
        return pd.Series(prediction.std_errors(at, self.solution, self.covariance), at.rows, name="std_error")

    # Diagnostics

    @property
    def leverage(self) -> pd.Series:
        """hᵢᵢ = xᵢᵀ(XᵀX)⁻¹xᵢ, the diagonal of H (lecture 10).

        >>> print(f"{fit.leverage.sum():.4f}")
        4.0000
        """
        return self._by_row(self.influence.leverage, "leverage")

    @property
    def standardized_residuals(self) -> pd.Series:
        """rᵢ = eᵢ / (s √(1 − hᵢᵢ)), as R's rstandard (lecture 10). It is NaN where hᵢᵢ = 1.

        >>> print(f"{fit.standardized_residuals.max():.2f}")
        3.14
        """
        return self._by_row(self.influence.standardized, "standardized_residual")

    @property
    def studentized_residuals(self) -> pd.Series:
        """tᵢ = eᵢ / (s₍ᵢ₎ √(1 − hᵢᵢ)), where s₍ᵢ₎ comes from the fit without observation i (lecture 10).

        This is R's rstudent.

        >>> print(f"{fit.studentized_residuals.max():.2f}")
        3.23
        """
        return self._by_row(self.influence.studentized, "studentized_residual")

    @property
    def cooks_distance(self) -> pd.Series:
        """Dᵢ = rᵢ² hᵢᵢ / ((p + 1)(1 − hᵢᵢ)): how much the fit changes when observation i is left out (lecture 10).

        >>> print(f"{fit.cooks_distance.max():.2f}")
        0.13
        """
        return self._by_row(self.influence.cooks_distance, "cooks_distance")

    @property
    def vif(self) -> pd.Series:
        """VIFⱼ = 1 / (1 − Rⱼ²), where Rⱼ² is from regressing column j on the others (lecture 9).

        >>> fit.vif.round(2).to_dict()
        {'Food': 1.39, 'Decor': 1.35, 'East': 1.04}
        """
        return diagnostics.vif(self.design, self.solution)

    def shapiro_wilk(self) -> ShapiroWilk:
        """The Shapiro–Wilk test of normality, applied to the residuals (lecture 10).

        >>> test = fit.shapiro_wilk()
        >>> round(test.statistic, 5), round(test.p_value, 5)
        (0.98623, 0.09733)
        """
        return assumptions.shapiro_wilk(self.design, self.solution, self.sigma)

    # When the assumptions are in doubt

    @explains_other_arguments
    def robust(self, kind: str = "HC3") -> "Fit":
        """The same β̂, with (XᵀX)⁻¹Xᵀ diag(σ̂ᵢ²) X(XᵀX)⁻¹ as its covariance in every test and interval.

        In a large sample, this sandwich estimator is valid even if the error variance is not constant. For HC3,
        σ̂ᵢ = eᵢ / (1 − hᵢᵢ). The other kinds are in `covariance.py`.

        >>> fit.robust().std_error.round(4).tolist()
        [4.4988, 0.2789, 0.1946, 0.9395]
        """
        return replace(self, sandwich=sandwich(self.design, self.solution, kind))

    @explains_other_arguments
    def bootstrap(self, repeats: int = 2000, *, seed: int = 0) -> Bootstrap:
        """Refit many times to n observations drawn with replacement. The result has `coef`, `std_error` and `conf_int`.

        >>> print(f"{fit.bootstrap(seed=1).std_error['Food']:.2f}")
        0.27
        """
        return pairs_bootstrap(self.design, self.solution, repeats, seed)

    def breusch_pagan(self) -> BreuschPagan:
        """Test for a constant variance with nR² from the regression of e² on X.

        >>> print(fit.breusch_pagan())
        BP = 1.2218 on 3 df, p-value = 0.7478
        """
        return assumptions.breusch_pagan(self.design, self.solution, self.sigma)

    def durbin_watson(self, alternative: inference.Alternative = "greater") -> DurbinWatson:
        """Test for correlation between consecutive errors with d = Σ(eᵢ − eᵢ₋₁)² / Σeᵢ². With none, d is near 2.

        >>> print(fit.durbin_watson())
        DW = 1.7602, p-value = 0.04786 (greater)
        """
        return assumptions.durbin_watson(self.design, self.solution, self.sigma, alternative)

    @explains_other_arguments
    def box_cox(self, level: float = 0.95) -> likelihood.BoxCox:
        """The maximum likelihood estimate of λ when (Y^λ − 1) / λ follows this model, with its confidence interval.

        >>> print(fit.box_cox())
        λ = 0.639, 95% interval 0.178 to 1.118
        """
        return likelihood.box_cox(self.design, self.solution, level)

    # Comparing and changing models

    def linear_hypothesis(self, hypothesis: Any) -> FTest:
        """Test r restrictions Cβ = d with F = (Cβ̂ − d)ᵀ[C Cov(β̂) Cᵀ]⁻¹(Cβ̂ − d) / r.

        Give an equation in the coefficients' names, a list of equations, or the tuple (C, d).

        >>> print(fit.linear_hypothesis("Food = Decor"))
        F = 0.8921 on 1 and 164 df, p-value = 0.3463
        """
        C, d = hypotheses.restrictions(hypothesis, self.design.columns)
        return inference.wald_test(inference.departure_from(C, d, self.solution), self.covariance)

    def drop1(self) -> pd.DataFrame:
        """The partial F-test of each term, given all the others. A term inside an interaction is not tested.

        >>> fit.drop1()["sum_sq"].round(1).to_dict()
        {'Food': 1115.2, 'Decor': 3304.1, 'East': 161.0}
        """
        terms = revision.droppable(self.design)
        departures = {term: inference.departure_from_zero(columns, self.solution) for term, columns in terms.items()}
        return inference.table_of_tests(departures, self.covariance)

    def update(self, change: str) -> "Fit":
        """Fit a changed formula to the same data and weights. A dot stands for what was on that side.

        >>> fit.update("log(.) ~ . - East").formula
        'log(Price) ~ Food + Decor'
        """
        refit = fit_design(revision.changed_design(self.design, change))
        return refit if self.sandwich is None else refit.robust(self.sandwich.kind)

    @property
    def log_likelihood(self) -> float:
        """The normal log-likelihood at its maximum: −(n / 2)(log(2π SSE / n) + 1), plus ½Σ log wᵢ under weights.

        >>> round(fit.log_likelihood, 2)
        -529.36
        """
        return likelihood.log_likelihood(self.sse, self.design)

    @property
    def aic(self) -> float:
        """AIC = −2 log L + 2(p + 2). The p + 2 parameters are the coefficients and σ. Smaller is better."""
        return -2 * self.log_likelihood + 2 * (len(self.design.columns) + 1)

    @property
    def bic(self) -> float:
        """BIC = −2 log L + log(n)(p + 2)."""
        return -2 * self.log_likelihood + float(np.log(self.n)) * (len(self.design.columns) + 1)

    @property
    def loo_residuals(self) -> pd.Series:
        """Yᵢ − Ŷ₍ᵢ₎ = eᵢ / (1 − hᵢᵢ): the error in predicting each observation from all the others."""
        return (self.residuals / self.influence.one_minus_leverage).rename("loo_residual")

    @property
    def loo_error(self) -> float:
        """The leave-one-out mean squared error, Σ(eᵢ / (1 − hᵢᵢ))² / n. It is NaN if some hᵢᵢ = 1.

        >>> round(fit.loo_error, 2)
        33.5
        """
        return float(np.average(self.loo_residuals**2, weights=self.design.weights))

    # Further diagnostics

    @property
    def dffits(self) -> pd.Series:
        """(Ŷᵢ − Ŷ₍ᵢ₎) / (s₍ᵢ₎ √hᵢᵢ) = tᵢ √(hᵢᵢ / (1 − hᵢᵢ)): the influence of observation i on its own fitted value."""
        return self._by_row(self.influence.dffits, "dffits")

    @property
    def dfbetas(self) -> pd.DataFrame:
        """(β̂ⱼ − β̂ⱼ₍ᵢ₎) / (s₍ᵢ₎ √[(XᵀX)⁻¹]ⱼⱼ): each observation's influence on each coefficient, in standard errors."""
        return pd.DataFrame(self.influence.dfbetas, self.design.rows, self._terms)

    @property
    def gvif(self) -> pd.DataFrame:
        """One VIF for all the columns of a term, whatever a factor's reference level is.

        The columns are gvif, df, and se_factor = gvif^(1 / (2 df)), which is √VIF for a term of one column.
        """
        return diagnostics.gvif(self.design, self.solution)

    # Display

    def plot(self) -> Any:
        """The four residual panels of R's plot(lm). It returns their axes.

        >>> fit.plot().shape
        (2, 2)
        """
        from mlrlib.plots.panels import four_panels  # matplotlib is slow to load

        return four_panels(self.influence)

    @explains_other_arguments
    def summary(self) -> Summary:
        """The fit in the layout of R's summary(lm). It prints as text, and shows as a table in Jupyter.

        >>> print(fit.summary())
        Call:
        ...
        F-statistic: 92.24 on 3 and 164 DF,  p-value: < 2.2e-16
        """
        table = {"Estimate": self.coef, "Std. Error": self.std_error, "t value": self.t_value, "Pr(>|t|)": self.p_value}
        return Summary(
            design=self.design,
            covariance=self.covariance,
            residuals=self.solution.residuals,
            coefficients=pd.DataFrame(table),
            r_squared=self.r_squared,
            adj_r_squared=self.adj_r_squared,
            f_test=self.f_test if self.df_model else None,
        )

    def __repr__(self) -> str:
        return f"{call(self.design, self.sandwich)}\n{self.coef.to_string()}"

    @property
    def covariance(self) -> Covariance:
        """`cov` in the form that the tests use."""
        return Covariance(self.sigma, self.df_resid, self.sandwich)

    @cached_property
    def influence(self) -> diagnostics.Influence:
        """The diagnostics of each observation, as plain arrays."""
        return diagnostics.Influence(self.design, self.solution, self.sigma, self.df_resid)

    @property
    def _deviations(self) -> Array:
        return self.design.centred(self.design.y_less_offset) if self.has_intercept else self.design.weighted_y

    # Results are copies, so that editing one cannot change the others.

    def _by_term(self, values: Array, name: str) -> pd.Series:
        return pd.Series(values, self._terms, name=name, copy=True)

    def _by_row(self, values: Array, name: str) -> pd.Series:
        return pd.Series(values, self.design.rows, name=name, copy=True)

    def _by_pair(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values, self._terms, self._terms)

    @cached_property
    def _labelled_X(self) -> pd.DataFrame:
        return pd.DataFrame(self.design.X, self.design.rows, self._terms, copy=False)

    @cached_property
    def _terms(self) -> pd.Index:
        return pd.Index(self.design.columns)
