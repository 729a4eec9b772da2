"""Problem set 3: t-tests and confidence intervals."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy

from autograder import Case, Exercise, Mistake, Option, derivation, multiple_choice
from autograder.exercises.cases import (
    fit_of,
    regressions_with_coefficients,
    regressions_with_levels,
    small_regressions,
    with_integers,
)
from autograder.exercises.mistakes import MISCOUNTED_DF, wrong_divisors, wrong_quantiles
from autograder.exercises.properties import (
    A_PROBABILITY,
)
from autograder.exercises.results import (
    DISTRIBUTIONS,
    ESTIMATE_OF_SIGMA,
    GEOMETRY,
    INDEPENDENCE,
)
from mlrlib import lm, load_housing, load_nyc
from mlrlib.arrays import Array
from mlrlib.inference import two_sided_p

_TESTING = "lecture 6, Testing one coefficient"
_INTERVALS = "lecture 6, Confidence intervals"
_ONE_SIDED = "Your p-values are one-sided. An estimate equally far away in the other direction would be evidence too."
_Z_FOR_T = (
    "You used the normal distribution. The standard error is itself an estimate, so the ratio has heavier tails than "
    "a normal variable, and your p-values are too small."
)
_NO_ABSOLUTE_VALUE = (
    "You did not take the absolute value, so for one sign of t you use the wrong tail, and get a p-value above 1."
)


def _t(X: Array, y: Array, null: Array) -> Array:
    fit = fit_of(X, y)
    return np.array([fit.t_test(term, value).statistic for term, value in zip(fit.coef.index, null, strict=True)])


def _statistics(rng: np.random.Generator) -> list[Case]:
    """(t, df), with both signs, and in the last case a t far out in the tail."""
    cases: list[Case] = [((rng.uniform(0.3, 3.5, 3) * [1, -1, 1]).round(2), df) for df in (4, 9, 25)]
    return [*cases, (np.array([-rng.uniform(20, 30), 1.5, 0, 1.5]), 164)]


def _intervals(multiplier: float, X: Array, y: Array, level: float) -> Array:
    fit = fit_of(X, y)
    return np.column_stack([fit.coef - multiplier * fit.std_error, fit.coef + multiplier * fit.std_error])


def _table(X: Array, y: Array, p_value: Callable[[Array, int], Array] = two_sided_p) -> pd.DataFrame:
    fit = fit_of(X, y)
    columns = {"estimate": fit.coef, "std_error": fit.std_error, "t": fit.t_value}
    return pd.DataFrame(columns).assign(p=p_value(fit.t_value.to_numpy(), fit.df_resid)).reset_index(drop=True)


def _miscounted_table(X: Array, y: Array, error: int) -> pd.DataFrame:
    """The table when `error` is added to the residual degrees of freedom throughout."""
    df, table = fit_of(X, y).df_resid, _table(X, y)
    scale = np.sqrt(df / (df + error))
    t = table["t"].to_numpy() / scale
    return table.assign(std_error=table["std_error"] * scale, t=t, p=two_sided_p(t, df + error))


def _regressions_with_negative_slope(rng: np.random.Generator) -> list[Case]:
    """Small regressions whose first slope is clearly negative, so that a missing absolute value shows."""
    return [(X, y if fit_of(X, y).coef.iloc[1] < 0 else -y) for X, y in small_regressions(rng)[:4]]


def _claim_p_value(covariances: int = -2, service_is_known: bool = False) -> float:
    """The upper tail for Decor's slope minus Service's, with their covariance counted so many times."""
    fit = lm("Price ~ Decor + Service + East", load_nyc())
    b, V = fit.coef.to_numpy(), fit.cov.to_numpy()
    variance = V[1, 1] if service_is_known else V[1, 1] + V[2, 2] + covariances * V[1, 2]
    return float(scipy.stats.t.sf((b[1] - b[2]) / np.sqrt(variance), fit.df_resid))


def _p_value_from_added_standard_errors() -> float:
    fit = lm("Price ~ Decor + Service + East", load_nyc())
    t = (fit.coef["Decor"] - fit.coef["Service"]) / (fit.std_error["Decor"] + fit.std_error["Service"])
    return float(scipy.stats.t.sf(t, fit.df_resid))


def _age_interval(level: float, years: int = 10) -> Array:
    fit = lm("price_per_unit_area ~ age + distance_to_transit + num_stores + lat", load_housing())
    return years * fit.conf_int(level).loc["age"].to_numpy()


t_statistics = Exercise(
    cases=with_integers(regressions_with_coefficients),
    reference=_t,
    mistakes=[
        Mistake(
            lambda X, y, null: _t(X, y, 0 * null),
            "You tested each coefficient against 0. The statistic measures the distance from the value that H₀ states.",
        ),
        Mistake(
            lambda X, y, null: -_t(X, y, null),
            "Your signs are reversed. t is positive when the estimate lies above the null value.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, null: np.abs(_t(X, y, null)),
            "You dropped the signs. They say on which side of the null value the estimate fell, "
            "which a one-sided test needs.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, null: _t(X, y, null) / fit_of(X, y).std_error.to_numpy(),
            "You divided by the variance. t has no units, so the divisor must be in the units of the coefficient.",
        ),
        Mistake(
            lambda X, y, null: _t(X, y, null) * fit_of(X, y).sigma,
            "Your standard errors leave out σ̂, so t would change with the units of the response.",
            see="lecture 4, Standard errors",
        ),
        *wrong_divisors(lambda ratio, X, y, null: _t(X, y, null) / np.sqrt(ratio)),
    ],
    hints=["t counts standard errors between the estimate and the null value.", "Reuse your standard errors from ps2."],
    see=_TESTING,
)

p_values = Exercise(
    cases=with_integers(_statistics),
    reference=lambda t, df: two_sided_p(t, df),
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(lambda t, df: two_sided_p(t, df) / 2, _ONE_SIDED, credit=0.5),
        *(
            Mistake(method, _NO_ABSOLUTE_VALUE)
            for method in (lambda t, df: 2 * scipy.stats.t.sf(t, df), lambda t, df: 2 * scipy.stats.t.cdf(t, df))
        ),
        Mistake(lambda t, df: 2 * scipy.stats.norm.sf(np.abs(t)), _Z_FOR_T),
        Mistake(
            lambda t, df: 2 * (1 - scipy.stats.t.cdf(np.abs(t), df)),
            "Far out in the tail, your p-value is exactly 0. This happens if you round it, or if you use 1 − cdf, "
            "because the cdf rounds to 1. Compute the tail area directly.",
            credit=0.5,
        ),
        Mistake(
            lambda t, df: two_sided_p(t, df - 1),
            "You subtracted 1 from the degrees of freedom. `df` is already n − p − 1.",
            credit=0.5,
        ),
    ],
    hints=[
        "Sketch the t density, and shade every value at least as far from 0 as t.",
        "`stats.t.sf` is an upper tail.",
    ],
    see=_TESTING,
)

confidence_intervals = Exercise(
    cases=with_integers(regressions_with_levels),
    reference=lambda X, y, level: fit_of(X, y).conf_int(level),
    builds_on=["t_statistics"],
    mistakes=[
        *wrong_quantiles(_intervals),
        Mistake(
            lambda X, y, level: _intervals(1, X, y, level),
            "You used one standard error on each side, which gives a coverage of only about two thirds. "
            "The level decides how many standard errors are needed.",
        ),
    ],
    hints=["Each interval is an estimate, plus or minus t* standard errors.", "How much area lies to the left of t*?"],
    see=_INTERVALS,
)

coefficient_table = Exercise(
    cases=with_integers(_regressions_with_negative_slope),
    reference=lambda X, y: _table(X, y),
    builds_on=["t_statistics", "p_values", "confidence_intervals"],
    mistakes=[
        Mistake(lambda X, y: _table(X, y, lambda t, df: two_sided_p(t, df) / 2), _ONE_SIDED, credit=0.5),
        Mistake(lambda X, y: _table(X, y, lambda t, df: 2 * scipy.stats.norm.sf(np.abs(t))), _Z_FOR_T, credit=0.5),
        *(
            Mistake(
                lambda X, y, lost=lost: _table(X, y, lambda t, df: two_sided_p(t, len(y) - lost(X.shape[1]))),
                "Your p-values use the wrong degrees of freedom. They are those of σ̂²: the number of rows of "
                "X minus the number of columns.",
                credit=0.5,
            )
            for lost in (lambda columns: 1, lambda columns: columns - 1, lambda columns: columns + 1)
        ),
        Mistake(lambda X, y: _miscounted_table(X, y, 1), MISCOUNTED_DF, credit=0.5),
        Mistake(lambda X, y: _miscounted_table(X, y, -1), MISCOUNTED_DF, credit=0.5),
        Mistake(lambda X, y: _table(X, y, lambda t, df: 2 * scipy.stats.t.sf(t, df)), _NO_ABSOLUTE_VALUE, credit=0.5),
    ],
    hints=["Every null value in this table is 0.", "`pd.DataFrame` takes a dict from column names to arrays."],
    see="lecture 6, The coefficient table",
)

decor_claim_p_value = Exercise(
    reference=lambda: _claim_p_value(),
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(
            lambda: 2 * _claim_p_value(),
            "That is the two-sided p-value. Here only a difference in favour of decor counts against H₀.",
            credit=0.5,
        ),
        Mistake(
            lambda: 1 - _claim_p_value(),
            "That is the wrong tail. The evidence for the claim is a slope for decor well above that for service.",
        ),
        Mistake(
            lambda: _claim_p_value(covariances=0),
            "You treated the two estimates as uncorrelated. They come from the same data, and their covariance is "
            "part of the variance of their difference.",
        ),
        Mistake(
            lambda: _claim_p_value(covariances=2),
            "You used the standard error of the slopes' sum. These two estimates are negatively correlated, "
            "which lowers the variance of their sum and raises the variance of their difference.",
        ),
        Mistake(
            lambda: _claim_p_value(service_is_known=True),
            "You tested decor's slope against a fixed number. The slope for service is an estimate too, "
            "and its variance is part of the variance of the difference.",
        ),
        Mistake(
            _p_value_from_added_standard_errors,
            "You added the two standard errors. They do not add: work with variances and the covariance.",
        ),
    ],
    hints=[
        "The difference is aᵀβ̂ for some vector a, and its variance is aᵀ Var(β̂) a.",
        "Which values of t would favour the designer?",
    ],
    see="lecture 6, Comparing two coefficients",
)

decade_interval = Exercise(
    reference=lambda: _age_interval(0.90),
    mistakes=[
        Mistake(
            lambda: _age_interval(0.90, years=1),
            "That is the interval for one year. For ten years, multiply both of its ends by 10.",
            credit=0.5,
        ),
        Mistake(lambda: _age_interval(0.95), "That is the 95% interval. The question asks for 90%.", credit=0.5),
        Mistake(
            lambda: _age_interval(0.80),
            "You used the 0.90 quantile, which leaves 10% in each tail and makes an 80% interval.",
        ),
    ],
    hints=["The difference is 10 times the slope of `age`.", "Both ends will be negative. The lower one comes first."],
    see=_INTERVALS,
)

large_p_value = multiple_choice(
    Option(
        "Given the other three predictors, the true slope for `Service` is 0.",
        "A large p-value says that 0 is plausible. So is every other value in the confidence interval, and a test "
        "cannot choose among them.",
    ),
    Option(
        "Across Manhattan, restaurants with better service charge no more than the rest.",
        "The test is about Service given Food, Decor and East. On its own, Service is strongly associated with price.",
    ),
    Option("Given the other three predictors, there is no sign that `Service` adds anything.", is_right=True),
    Option(
        "Given the other three predictors, there is a 99% chance that the true slope is 0.",
        "A p-value is computed by assuming H₀, so it cannot be the probability of H₀.",
    ),
    remark="A t-test asks what one column adds to the others, and failing to reject is not proof of 0.",
    hints=["What else is in the model?", "Would a slope of 0.5 also be consistent with these data?"],
    see=_TESTING,
)

what_coverage_means = multiple_choice(
    Option(
        "For 95% of the restaurants in Manhattan, a point for food goes with between 1.02 and 2.06 dollars.",
        "The interval is about one coefficient, which describes the mean price. The prices of single restaurants "
        "vary much more.",
    ),
    Option(
        "Over many repeated samples, 95% of the intervals made this way would contain the true slope.", is_right=True
    ),
    Option(
        "Over many repeated samples, 95% of the new estimates would fall between 1.02 and 2.06.",
        "New estimates vary about the true slope, but this interval is centred on an estimate that has an unknown "
        "estimation error. On average such an interval contains only about 83% of the new estimates.",
    ),
    Option(
        "A 99% interval from the same sample would be more precise, and would lie inside 1.02 to 2.06.",
        "The interval would be wider. To contain the true slope more often, it has to include more values.",
    ),
    remark="The 95% describes the method. The true slope is fixed, and it is the interval that varies.",
    hints=["Which is random: the slope or the interval?", "Think of the picture of many simulated intervals."],
    see=_INTERVALS,
)


derive_squared_miss = derivation(
    "E[(beta_hat - beta)'(beta_hat - beta)]",
    "sigma^2 tr((X'X)^-1)",
    known=INDEPENDENCE,
    see="lecture 4, The variance estimator",
    hints=[
        "Use the idea that gave the mean of SSE: a number is its own trace, and the trace lets you swap two factors.",
        "The mean of (β̂ − β)(β̂ − β)ᵀ is a matrix that you know, because β̂ is unbiased.",
    ],
    remark=("The expected squared distance from the true β is the sum of the variances of the estimates."),
)

derive_units = derivation(
    "((X A)'(X A))^-1 (X A)'Y",
    "A^-1 beta_hat",
    fixed={"A": "p + 1 x p + 1"},
    known=GEOMETRY,
    allowed=1,
    see="lecture 2, The normal equations",
    hints=[
        "Transpose the products first. Inside the inverse you then have three square matrices: Aᵀ, XᵀX and A.",
        "The inverse of a product of square matrices is the product of their inverses, in the reverse order.",
    ],
    remark=("The coefficients change so as to undo the change of units, and so the fitted values stay as they were."),
)

derive_two_surveys = derivation(
    goal="d / (s sqrt(a'C a + k^2)) ~ t(n - p - 1)",
    fixed={"a": "p + 1 x 1", "k": "1 x 1"},
    random={"eps_0": "1 x 1"},
    short=["d = a'beta_hat - (a'beta + eps_0)", *ESTIMATE_OF_SIGMA],
    given=["E[eps_0] = 0", "Var(eps_0) = k^2 sigma^2", "Cov(eps_0, eps) = 0"],
    known=[
        *DISTRIBUTIONS,
        "eps_0 ~ N(0, k^2 sigma^2)",
        "eps_0 and eps are independent",
        "Cov(eps_0, beta_hat) = 0",
        "Cov(eps_0, e) = 0",
    ],
    see="lecture 5, The t distribution",
    hints=[
        "Find the distribution of d first. It is the difference between two independent normal variables.",
        "Their variances add. Standardise d with σ, and then give each part of the definition of t its own line.",
    ],
    remark="The earlier survey widens the standard error. It adds no degrees of freedom, because s is ours alone.",
)
