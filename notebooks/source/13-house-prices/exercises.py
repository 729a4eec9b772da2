"""Lecture 13: checking a printout, interpreting a log model in per cent, and comparing fits."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, multiple_choice

recall_s_and_the_response = multiple_choice(
    Option(
        "3.6 dollars",
        "0.36 is the ratio of two variances. Take its square root to compare standard deviations.",
    ),
    Option("6 dollars", is_right=True),
    Option(
        "6.4 dollars",
        "0.64 is the proportion of the variance that the model explains. s measures what is left, as a standard "
        "deviation.",
    ),
    Option(
        "8 dollars",
        "You took the square root of the proportion that is explained. s comes from the proportion that is not.",
    ),
    hints=[
        "Adjusted R² is 1 minus the ratio of s² to the variance of the response.",
        "Find s² first, from a variance of 100.",
    ],
    solution='recall_s_and_the_response = "b"',
    remark="Any two of these three numbers give the third. So a printout reveals the standard deviation of the "
    "response that was really fitted.",
    see="lecture 8, Adjusted R squared",
)

recall_linear_in_what = multiple_choice(
    Option(
        r"$\beta_0 + \beta_1 x + \beta_2 x^2$",
        "The graph is curved, but x² is just another known column, multiplied by a coefficient.",
    ),
    Option(
        r"$\beta_0 + \beta_1 \log x$",
        "log x can be computed before fitting, and put in X like any other column.",
    ),
    Option(
        r"$\beta_0 + \beta_1 x + \beta_2 xz$",
        "The product xz is an interaction: a known column, multiplied by a coefficient.",
    ),
    Option(r"$\beta_0 + \beta_1 x^{\beta_2}$", is_right=True),
    hints=[
        "A linear model is linear in the coefficients.",
        "For which one could you not fill in X without knowing β?",
    ],
    solution='recall_linear_in_what = "d"',
    remark="Squares and logarithms of predictors are only new columns, so all our theory applies to them. The houses "
    "need both.",
    see="lecture 1, The design matrix",
)

recall_correlated_estimates = multiple_choice(
    Option("$+0.8$", is_right=True),
    Option(
        "$-0.8$",
        "That is the correlation of the columns. The estimates' covariance comes from the inverse of XᵀX, which "
        "changes the sign.",
    ),
    Option(
        "$0$",
        "The errors are uncorrelated, but both estimates are weighted sums of the same errors.",
    ),
    Option(
        "$+0.64$",
        "0.64 is the R² of one predictor on the other, which determines the VIF. The estimates' correlation is "
        "not squared.",
    ),
    hints=[
        "One predictor tends to be high when the other is low. If one slope is too large, how can the other keep the "
        "fit close?",
        "Inverting a 2 × 2 matrix changes the sign of the entries off the diagonal.",
    ],
    solution='recall_correlated_estimates = "a"',
    remark="With two predictors, the correlation between the estimates is minus the correlation between the "
    "predictors. So a printout of one tells you the other.",
    see="lecture 9, Correlation between estimates",
)

_PRINTED_S, _SALES = 0.0091, 414
_PRINTED_STD_ERRORS = np.array([1.591e-03, 3.932e-05, 3.555e-07])


def _implied_sds() -> np.ndarray:
    return _PRINTED_S / (_PRINTED_STD_ERRORS * np.sqrt(_SALES - 1))


spreads_behind_printout = Exercise(
    reference=_implied_sds,
    # The method is approximate, so rounded inputs and exact VIFs should both pass.
    tolerance=Tolerance(relative=0.015),
    mistakes=[
        Mistake(
            lambda: _implied_sds() ** 2,
            "These are variances. Take their square roots, to compare them with the columns' standard deviations.",
        ),
        Mistake(
            lambda: _PRINTED_S / _PRINTED_STD_ERRORS,
            "This is the square root of each predictor's sum of squares about its mean, which grows with the number "
            "of sales. For a standard deviation, the sum of squares is first divided by n − 1.",
        ),
        Mistake(
            lambda: _implied_sds() / np.sqrt(_SALES - 1),
            "You divided by n − 1 itself. In a standard error it is under the square root.",
        ),
        Mistake(
            lambda: 1 / _implied_sds(),
            "Your fractions are upside down. A small standard error means a predictor with a large standard deviation.",
        ),
    ],
    hints=[
        "Set the VIF to 1 and solve the formula for the predictor's standard deviation.",
        "Divide s by the product of the slope's standard error and √(n − 1). Leave out the intercept.",
    ],
    solution="""
        slope_std_errors = np.array([1.591e-03, 3.932e-05, 3.555e-07])
        spreads_behind_printout = 0.0091 / (slope_std_errors * np.sqrt(414 - 1))
    """,
    remark="So the ages vary by only a few months, and the numbers of stores by more than a thousand. That cannot be "
    "right. Keep these numbers for the next exercise.",
    see="lecture 13, Questioning the printout",
)

_FORMULA_NAMES = ("price_per_unit_area", "age", "distance_to_transit", "num_stores")


def _holding(*columns: str) -> dict[str, str]:
    return dict(zip(_FORMULA_NAMES, columns, strict=True))


columns_really_fitted = Exercise(
    reference=lambda: _holding("long", "date", "age", "distance_to_transit"),
    mistakes=[
        Mistake(
            lambda: _holding(*_FORMULA_NAMES),
            "That is what the formula claims. But prices have a standard deviation of 13.6, and this response has "
            "one of about 0.015. Use the numbers and ignore the names.",
        ),
        Mistake(
            lambda: _holding("lat", "date", "age", "distance_to_transit"),
            "The predictors are right. Latitude's standard deviation is close to the response's, but another "
            "column's is closer. Use the intercept as well: which column has values near 120?",
        ),
        Mistake(
            lambda: _holding("long", *_FORMULA_NAMES[1:]),
            "You have found the response, but the predictors are not what they claim to be either. Look up the three "
            "standard deviations from the last exercise in the table of the real columns.",
        ),
        Mistake(
            lambda: _holding("price_per_unit_area", "date", "age", "distance_to_transit"),
            "The predictors are right. Now question the response: could prices be fitted to within 0.06?",
        ),
    ],
    hints=[
        "You have four standard deviations: one for the response, and three from the last exercise. "
        "Find each in the table of the real columns.",
        "Test a guess by fitting it to `housing` with `lm`. The right one reproduces the printout.",
        "Put `sales.head()` beside `housing.head()`.",
    ],
    solution="""
        columns_really_fitted = {
            "price_per_unit_area": "long",  # sd 0.0153, and values near 120
            "age": "date",  # sd 0.28
            "distance_to_transit": "age",  # sd 11.4
            "num_stores": "distance_to_transit",  # sd about 1,260
        }
    """,
    remark="Now find each pair in the list of columns. What do the four have in common, and which line of code did it?",
    see="lecture 13, Questioning the printout",
)


def _age_comparisons(rng: np.random.Generator) -> list[Case]:
    """The curve bends upwards, as it does for the houses, in all but one."""
    return [
        (sign * round(rng.uniform(-0.04, -0.03), 3), sign * round(rng.uniform(0.0002, 0.0004), 5), start, end)
        for sign, start, end in ((1, 10, 20), (-1, 5, 30), (1, 0, 12), (1, 35.5, 0.5))
    ]


def _log_difference(b_age: float, b_square: float, start: float, end: float) -> float:
    return b_age * (end - start) + b_square * (end**2 - start**2)


def _percent(log_difference: float) -> float:
    return float(100 * np.expm1(log_difference))


age_gap_in_percent = Exercise(
    cases=_age_comparisons,
    reference=lambda b_age, b_square, start, end: _percent(_log_difference(b_age, b_square, start, end)),
    mistakes=[
        Mistake(
            lambda b_age, b_square, start, end: _percent(b_age * (end - start)),
            "You held the squared term fixed. When age changes, its square changes too.",
        ),
        Mistake(
            lambda b_age, b_square, start, end: _percent(b_age * (end - start) + b_square * (end - start) ** 2),
            "You squared the difference in age. The column holds age squared, so it changes by the difference of "
            "the two squares.",
        ),
        Mistake(
            lambda *case: 100 * _log_difference(*case),
            "This is 100 times the difference in log price, which is close to the percentage only when the difference "
            "is small. Turn it into a ratio of prices first.",
        ),
        Mistake(
            lambda *case: np.exp(_log_difference(*case)),
            "This is the ratio of the two prices. A ratio of 0.9 is a difference of −10 per cent.",
        ),
        Mistake(
            lambda *case: np.expm1(_log_difference(*case)),
            "This is the difference as a fraction. The question asks for it in per cent.",
        ),
        Mistake(
            lambda *case: _percent(-_log_difference(*case)),
            "You compared the houses the other way round. The house of age `start` is the baseline.",
        ),
    ],
    hints=[
        "Write the two age terms of the fitted log price at each age, and subtract. Every other term cancels.",
        "A difference of d in log price is a difference of 100 (exp(d) − 1) per cent in price.",
    ],
    solution="""
        def age_gap_in_percent(b_age, b_square, start, end):
            log_difference = b_age * (end - start) + b_square * (end**2 - start**2)
            return 100 * (np.exp(log_difference) - 1)
    """,
    remark="Try it on the fitted coefficients, from 0 to 10 years and then from 30 to 40. The same ten years "
    "give answers of opposite signs.",
    see="lecture 13, Reading the model in per cent",
)

comparable_r_squared = multiple_choice(
    Option(
        "`price ~ age` and `sqrt(price) ~ age`",
        "The predictors are the same, but the responses are not. One R² is a proportion of the variation in price, "
        "and the other a proportion of the variation in its square root.",
    ),
    Option("`log(price) ~ distance` and `log(price) ~ log(distance)`", is_right=True),
    Option(
        "`log(price) ~ age` and `log(distance) ~ age`",
        "Both responses are logs, but of different quantities, so each fit has its own SST. The two models are "
        "not predicting the same thing.",
    ),
    Option(
        "`price ~ age`, fitted with and without sale 271",
        "The formula is the same, but the observations are not. Removing sales changes SST as well as SSE, and a "
        "higher R² may only mean that the remaining sales are easier to fit.",
    ),
    hints=[
        "R² is 1 − SSE/SST. When does a higher R² mean a lower SSE?",
        "SST depends on the response and the observations.",
    ],
    solution="""
        # Only this pair has the same response and the same observations, and so the same SST.
        comparable_r_squared = "b"
    """,
    remark="Transforming a predictor does not change SST. These two models also have the same number of "
    "coefficients, so adjusted R² would rank them in the same order.",
    see="lecture 13, A fair comparison",
)
