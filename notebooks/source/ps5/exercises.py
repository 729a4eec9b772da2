"""Problem set 5: collinearity, residual checks and prediction."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from autograder import SHARED_SCALE, Case, Exercise, Mistake, Option, PracticeData, choice, derivation, multiple_choice
from autograder.exercises.cases import (
    design_only_fit,
    fit_of,
    in_integers,
    interval_ends,
    predictors,
    regressions_with_levels,
    small_designs,
    with_integers,
    with_last_negated,
    with_ones,
)
from autograder.exercises.mistakes import wrong_quantiles
from autograder.exercises.properties import (
    A_CORRELATION,
    A_PROPORTION,
    A_VARIANCE_INFLATION_FACTOR,
    ADDS_UP_TO_THE_TRACE,
    ONES_ON_THE_DIAGONAL,
)
from autograder.exercises.results import (
    GEOMETRY,
    NEW_SURVEY,
    TWO_SURVEYS,
)
from mlrlib import Fit, lm, load_housing
from mlrlib.arrays import Array
from mlrlib.inference import t_critical

_CORRELATION = "lecture 9, Correlation between estimates"
_INFLATION = "lecture 9, Variance inflation"
_LEVERAGE = "lecture 10, Leverage and influence"
_GALLERY = "lecture 10, A gallery of violations"
_MEAN = "lecture 11, A confidence interval for the mean response"
_NEW_RESPONSE = "lecture 11, A prediction interval for one new response"
_HOUSE = {"age": 12, "distance_to_transit": 650, "num_stores": 5}


def _wide_designs(rng: np.random.Generator) -> list[Case]:
    """With three predictors or more, since with two, several wrong methods give the right answer."""
    designs = [with_ones(predictors(rng, n, p)) for n, p in ((7, 3), (12, 3), (15, 4), (40, 5))]
    designs[2], designs[3] = in_integers(designs[2]), with_last_negated(designs[3])
    return [(X,) for X in designs]


def _vif(X: Array) -> Array:
    return design_only_fit(X).vif.to_numpy()


def _largest_squared_correlations(X: Array) -> Array:
    return np.max(np.corrcoef(X[:, 1:].T) ** 2 - np.eye(X.shape[1] - 1), axis=0)


def _new_points(rng: np.random.Generator) -> list[Case]:
    """(X, y, new, level), where `new` holds the predictors only. The last predicts a negative response."""
    cases: list[Case] = []
    for number, (X, y, level) in enumerate(regressions_with_levels(rng)):
        step = rng.uniform(1, 3, X.shape[1] - 1)
        new = X[0, 1:] + step
        if number == 4:
            new = X[:, 1:].min(axis=0) - step
            y = y if _one_first(new) @ fit_of(X, y).coef < 0 else -y
        cases.append((X, y, new.round(1), level))
    return cases


def _interval(X: Array, y: Array, x0: Array, multiplier: float, variance: Callable[[float], float]) -> Array:
    """x₀ᵀβ̂ ± multiplier · s · √variance(h₀)."""
    fit = fit_of(X, y)
    return x0 @ fit.coef + np.array([-1, 1]) * multiplier * fit.sigma * np.sqrt(variance(x0 @ fit.xtx_inverse @ x0))


def _with_variance(variance: Callable[[float], float], row: Callable[[Array], Array]) -> Callable[..., Array]:
    return lambda X, y, new, level: _interval(X, y, row(new), t_critical(level, len(X) - X.shape[1]), variance)


def _one_first(new: Array) -> Array:
    return np.r_[1, new]


def _shared_mistakes(variance: Callable[[float], float]) -> list[Mistake]:
    no_one = (
        "Your x₀ has no 1 in front. It must look like a row of X, or the intercept drops out of both the "
        "prediction and its variance."
    )
    return [
        Mistake(_with_variance(variance, lambda new: np.r_[0, new]), no_one),
        Mistake(lambda X, y, new, level: new @ X[0], no_one),  # these raise the errors that a short x₀ causes
        Mistake(lambda X, y, new, level: X[0] @ new, no_one),
        Mistake(lambda X, y, new, level: np.dot(new, X[0]), no_one),
        Mistake(
            _with_variance(variance, lambda new: np.r_[new, 1]),
            "You put the 1 at the end of x₀. In X it comes first, so every value is now multiplied by the wrong "
            "coefficient.",
        ),
        *wrong_quantiles(lambda multiplier, X, y, new, level: _interval(X, y, _one_first(new), multiplier, variance)),
    ]


def _ends(X: Array, y: Array, new: Array, level: float, kind: str) -> Array:
    return interval_ends(fit_of(X, y), _one_first(new), kind, level)


def _log_model() -> Fit:
    return lm("log(price_per_unit_area) ~ age + log(distance_to_transit) + num_stores", load_housing())


def _log_ends(kind: str) -> Array:
    return interval_ends(_log_model(), _HOUSE, kind, 0.90)


def _three_responses(_: str) -> pd.DataFrame:
    rng = np.random.RandomState(11)  # its stream is the same in every version of NumPy
    x1, x2 = rng.uniform(0, 10, (2, 200))
    mean = 5 + 2 * x1 + x2
    a = mean + rng.normal(size=200) * mean**1.5 / 25
    b = mean + 3 * (rng.exponential(size=200) - 1)
    c = mean - 0.06 * (mean - 20) ** 2 + rng.normal(scale=1.5, size=200)
    return pd.DataFrame({"x1": x1, "x2": x2, "A": a, "B": b, "C": c}).round(2)


three_responses = PracticeData(_three_responses)

estimate_correlations = Exercise(
    cases=_wide_designs,
    reference=lambda X: design_only_fit(X).corr.to_numpy(),
    properties=[A_CORRELATION, ONES_ON_THE_DIAGONAL],
    tolerance=SHARED_SCALE,
    mistakes=[
        *(
            Mistake(
                method,
                "Those are the correlations between the predictors. The estimates' correlations come from (XᵀX)⁻¹, "
                "and often have the opposite sign: when two predictors are positively correlated, overestimating one "
                "slope tends to go with underestimating the other.",
            )
            for method in (lambda X: np.corrcoef(X[:, 1:].T), lambda X: np.corrcoef(X.T))
        ),
        Mistake(
            lambda X: design_only_fit(X).xtx_inverse.to_numpy(),
            "That is the covariance matrix, apart from the factor σ². A correlation is a covariance divided by both "
            "standard deviations.",
        ),
        Mistake(
            lambda X: (C := design_only_fit(X).xtx_inverse.to_numpy()) / np.outer(np.diag(C), np.diag(C)),
            "You divided by the variances, not their square roots. The diagonal should come out as 1.",
        ),
    ],
    hints=["Start from σ²(XᵀX)⁻¹. Why is `y` not needed?", "`np.outer(d, d)` holds every product of two entries of d."],
    see=_CORRELATION,
)

vif = Exercise(
    cases=_wide_designs,
    reference=_vif,
    properties=[A_VARIANCE_INFLATION_FACTOR],
    mistakes=[
        *(
            Mistake(
                method,
                "You used a pairwise correlation. A predictor can be nearly a linear combination of several others "
                "without being highly correlated with any one of them, so Rⱼ² comes from regressing it on all the rest "
                "at once.",
            )
            for method in (
                lambda X: 1 / (1 - _largest_squared_correlations(X)),
                lambda X: 1 / (1 - np.corrcoef(X[:, 1:].T)[0] ** 2),
            )
        ),
        Mistake(
            lambda X: 1 / _vif(X),
            "That is 1 − Rⱼ², the proportion of the predictor's variation that the others do not explain. The VIF "
            "grows as that proportion shrinks.",
        ),
        Mistake(
            lambda X: 1 - 1 / _vif(X),
            "That is Rⱼ², the proportion of the predictor's variation that the others explain. The VIF is the factor "
            "by which this collinearity multiplies the variance of the estimated slope.",
        ),
        Mistake(
            lambda X: np.diag(design_only_fit(X).xtx_inverse)[1:] * np.sum(X[:, 1:] ** 2, axis=0),
            "Your Rⱼ² is uncentred, so a predictor with a large mean looks collinear even when it is not.",
            see="lecture 8, The proportion of variation explained",
        ),
    ],
    hints=[
        "Treat column j as a response, and the other columns as its design matrix.",
        "Keep the column of ones among those other columns.",
    ],
    see=_INFLATION,
)

leverage = Exercise(
    cases=small_designs,
    reference=lambda X: design_only_fit(X).leverage.to_numpy(),
    properties=[A_PROPORTION, ADDS_UP_TO_THE_TRACE],
    mistakes=[
        Mistake(
            lambda X: design_only_fit(X).hat_matrix(), "That is all of H. The leverages are its diagonal.", credit=0.5
        ),
        Mistake(
            lambda X: 1 - design_only_fit(X).leverage.to_numpy(),
            "That is the diagonal of I − H, which scales the residuals' variances. Leverage is the diagonal of H.",
            credit=0.5,
        ),
        Mistake(
            lambda X: np.ones(len(X)),
            "You added up each row of H. With an intercept that always gives 1. An observation's leverage is the "
            "weight of its response in its own fitted value.",
        ),
        Mistake(
            lambda X: design_only_fit(X[:, 1:]).leverage.to_numpy(),
            "You left out the column of ones, so you measure each observation's distance from the origin, and not "
            "from the centre of the data.",
        ),
    ],
    hints=["hᵢᵢ is the weight of Yᵢ in its own fitted value.", "The leverages should add up to p + 1."],
    see=_LEVERAGE,
)

mean_interval = Exercise(
    cases=with_integers(_new_points),
    reference=lambda X, y, new, level: _ends(X, y, new, level, "confidence"),
    mistakes=[
        Mistake(
            lambda X, y, new, level: _ends(X, y, new, level, "prediction"),
            "That is the prediction interval, for one new response. The mean has no error of its own, "
            "so only the uncertainty in β̂ counts.",
        ),
        Mistake(
            _with_variance(lambda h0: h0**2, _one_first),
            "h₀ scales the variance, so it belongs under the square root.",
        ),
        *_shared_mistakes(lambda h0: h0),
    ],
    hints=["The estimate is x₀ᵀβ̂, a linear function of β̂. What is its variance?", "x₀ is `new` with a 1 in front."],
    see=_MEAN,
)

prediction_interval = Exercise(
    cases=with_integers(_new_points),
    reference=lambda X, y, new, level: _ends(X, y, new, level, "prediction"),
    builds_on=["mean_interval"],
    mistakes=[
        Mistake(
            lambda X, y, new, level: _ends(X, y, new, level, "confidence"),
            "That is the confidence interval for the mean. One new response also has its own error, "
            "which no amount of data removes.",
        ),
        Mistake(
            _with_variance(lambda h0: 1, _one_first),
            "You allowed for the new error but not for the estimation error, as if β̂ were β. "
            "Far from the data, that second part is the larger.",
        ),
        Mistake(
            _with_variance(lambda h0: (1 + np.sqrt(h0)) ** 2, _one_first),
            "You added two standard deviations. For independent errors it is the variances that add.",
        ),
        *_shared_mistakes(lambda h0: 1 + h0),
    ],
    hints=[
        "The prediction error Y₀ − x₀ᵀβ̂ has two independent parts.",
        "One has variance σ², and you found the other just now.",
    ],
    see=_NEW_RESPONSE,
)

asking_price_range = Exercise(
    reference=lambda: np.exp(_log_ends("prediction")),
    mistakes=[
        Mistake(
            lambda: _log_ends("prediction"),
            "That is the interval for the log of the price. If the log lies between two numbers, "
            "the price lies between their exponentials.",
            credit=0.5,
        ),
        Mistake(
            lambda: np.exp(_log_ends("confidence")),
            "That comes from the confidence interval, which is about all such houses. The owner is selling one.",
        ),
        Mistake(
            lambda: np.exp(_log_model().predict(_HOUSE, "prediction", 0.90).to_numpy()[0]),
            "The interval is right, but you included the point prediction. Give just the two ends.",
            credit=0.5,
        ),
    ],
    hints=[
        "Find the interval on the log scale first. The model uses the logarithm of the new distance too.",
        "Then transform back.",
    ],
    see=_NEW_RESPONSE,
)

_NOT_CURVED = "A curve would bend the local average of the residuals. Here it stays near 0 all the way across."
_NOT_FUNNEL = "Unequal variance would make the band of residuals widen or narrow. Here its width stays much the same."
_PLOT_HINTS = [
    "Look at the residuals against fitted values first: their local average, and then the width of their band.",
    "Only then read the Q–Q plot.",
]

problem_in_a = choice(
    "unequal variance",
    {
        "curvature": _NOT_CURVED,
        "skewed errors": "The residuals are symmetric about 0. The Q–Q plot bends at both ends because "
        "errors with different variances are mixed together.",
    },
    remark="The slopes are still unbiased, but one s cannot describe every observation, so the intervals are wrong.",
    hints=_PLOT_HINTS,
    see=_GALLERY,
)

problem_in_b = choice(
    "skewed errors",
    {
        "curvature": f"{_NOT_CURVED} The bend is in the Q–Q plot, which shows the distribution of the residuals.",
        "unequal variance": _NOT_FUNNEL,
    },
    remark="With 200 observations the t-tests are approximately valid, but a symmetric prediction interval is not.",
    hints=_PLOT_HINTS,
    see=_GALLERY,
)

problem_in_c = choice(
    "curvature",
    {
        "unequal variance": _NOT_FUNNEL,
        "skewed errors": "A wrong mean function can bend the Q–Q plot too. Skewed errors would not make the residuals' "
        "average depend on the fitted value.",
    },
    remark="A wrong mean function is the most serious of the three, because it biases the predictions themselves.",
    hints=_PLOT_HINTS,
    see=_GALLERY,
)

high_vif_harms = multiple_choice(
    Option("The collinearity makes each estimated slope's standard deviation five times as large.", is_right=True),
    Option(
        "The collinearity biases each estimated slope towards the value of the other one.",
        "Unbiasedness needs only A1 and A2, and both hold. Collinearity makes the estimates variable, not biased.",
    ),
    Option(
        "The collinearity makes predictions unreliable, even for observations like those in the data.",
        "Such predictions depend on a combination of the two slopes. That combination is estimated precisely, even "
        "though each slope alone is not.",
    ),
    Option(
        "The collinearity makes each slope's $t$-test reject a true $H_0$ too often.",
        "The tests stay valid. Their standard errors are large because the uncertainty really is large.",
    ),
    remark="Collinearity reduces the precision of single slopes, and of predictions at points that do not follow the "
    "correlation in the data.",
    hints=["Which assumption does collinearity violate, if any?", "Think of the long, thin confidence ellipse."],
    see=_INFLATION,
)


derive_new_survey = derivation(
    "Var(Y_new - Y_hat)",
    "sigma^2 (I + H)",
    **NEW_SURVEY,
    known=TWO_SURVEYS,
    see="lecture 11, A prediction interval for one new response",
    hints=[
        "Substitute the model for the new responses. Their errors are uncorrelated with anything computed from the "
        "old responses.",
        "The two variances add. One is that of the new errors, and the other that of Ŷ = HY.",
    ],
    remark=(
        "Residuals have covariance matrix σ²(I − H), and prediction errors have σ²(I + H). So the variance of a "
        "residual is smaller than that of the prediction error by 2σ² times the leverage."
    ),
)

derive_shifted_residuals = derivation(
    "(I - H)(Y + X c)",
    "e",
    fixed={"c": "p + 1 x 1"},
    known=GEOMETRY,
    allowed=1,
    see="lecture 3, The hat matrix",
    hints=[
        "Multiply out, so that Y and Xc are in separate terms.",
        "What does I − H do to anything in the column space of X?",
    ],
    remark=(
        "Adding a linear combination of the columns of X changes only the fitted values, so the residuals cannot "
        "show it."
    ),
)
