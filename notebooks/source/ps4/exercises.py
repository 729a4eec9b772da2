"""Problem set 4: F-tests, R² and the comparison of models."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import (
    fit_of,
    regression,
    small_regressions,
    with_integers,
    with_last_negated,
    with_small_f,
)
from autograder.exercises.properties import (
    A_PROBABILITY,
    A_PROPORTION,
    MADE_OF_SQUARES,
)
from autograder.exercises.results import (
    DISTRIBUTIONS,
    ESTIMATE_OF_SIGMA,
    NESTED,
    TWO_HATS,
)
from mlrlib import Fit, lm, load_housing, load_nyc, partial_f_test
from mlrlib.arrays import Array
from mlrlib.inference import f_upper_tail

_R_SQUARED = "lecture 8, The proportion of variation explained"
_ADJUSTED = "lecture 8, Adjusted R squared"
_PARTIAL = "lecture 7, The partial F-test"
_MODEL_F = "lecture 7, The model F-test"
_BASE = "price_per_unit_area ~ age + distance_to_transit + num_stores"
_CANDIDATES = ("Food + Decor", "Food + Decor + East", "Food + Decor + Service + East", "(Food + Decor) * East")
_DOUBLED = (
    "You doubled the tail area. F is built from squares, so departures from H₀ in every direction are in "
    "its right tail already."
)


def _nested(rng: np.random.Generator) -> list[Case]:
    """(X_reduced, X_full, y). The extra columns differ in number and in place, and the others may change order."""
    cases: list[Case] = []
    for n, p, kept in ((8, 3, [0, 1]), (12, 3, [0, 3, 1]), (15, 4, [0, 1]), (40, 5, [0, 5])):
        X, y = regression(rng, n, p)
        if n == 40:
            X = with_last_negated(X)
            y = with_small_f(X[:, kept], X, y - np.median(y))
        cases.append((X[:, kept], X, y))
    return cases


def _regressions_with_a_weak_one(rng: np.random.Generator) -> list[Case]:
    """(X, y). In the second, the model F is below 1, and so adjusted R² is negative."""
    cases = small_regressions(rng)
    X, y = cases[1]
    cases[1] = (X, with_small_f(X[:, :1], X, y))
    return cases


def _partial(X_reduced: Array, X_full: Array, y: Array) -> float:
    return partial_f_test(fit_of(X_reduced, y), fit_of(X_full, y)).statistic


def _f_statistics(rng: np.random.Generator) -> list[Case]:
    """The third is below 1, with more degrees of freedom in the numerator. The last is far out in the tail."""
    cases: list[Case] = [(round(rng.uniform(1.5, 6), 2), *df) for df in ((2, 9), (1, 30))]
    return [*cases, (round(rng.uniform(0.2, 0.7), 2), 7, 4), (1.0, 4, 12), (rng.uniform(80, 160), 3, 410)]


def _adjusted(X: Array, y: Array, resid: int = 0, total: int = 0) -> float:
    """Adjusted R², with the given amounts added to each of its degrees of freedom."""
    fit = fit_of(X, y)
    return 1 - (fit.sse / (fit.df_resid + resid)) / (fit.sst / (fit.df_total + total))


def _model_f(X: Array, y: Array) -> float:
    return fit_of(X, y).f_test().statistic


def _housing(extra: str = "") -> Fit:
    return lm(_BASE + extra, load_housing())


def _location_test(reduced: Fit) -> tuple[float, float]:
    test = partial_f_test(reduced, _housing(" + lat + long"))
    return test.statistic, test.p_value


def _candidate_fits() -> list[Fit]:
    return [lm(f"Price ~ {terms}", load_nyc()) for terms in _CANDIDATES]


r_squared = Exercise(
    cases=with_integers(small_regressions),
    reference=lambda X, y: fit_of(X, y).r_squared,
    properties=[A_PROPORTION],
    mistakes=[
        Mistake(
            lambda X, y: 1 - fit_of(X, y).r_squared,
            "That is SSE / SST, the proportion that is left unexplained.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: 1 - fit_of(X, y).sse / (y @ y),
            "Your total is uncentred: it measures Y from 0, not from Ȳ. The mean then counts as explained variation, "
            "and adding 100 to every response would change your R².",
        ),
        Mistake(
            lambda X, y: np.sqrt(fit_of(X, y).r_squared),
            "That is R, the correlation between Y and Ŷ. The proportion of variation explained is its square.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: fit_of(X, y).adj_r_squared,
            "That is adjusted R². Plain R² compares sums of squares, with no degrees of freedom.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: np.sum(np.corrcoef(y, X[:, 1:].T)[0, 1:] ** 2),
            "You added up the squared correlations of Y with each predictor. Correlated predictors explain some of the "
            "same variation, so their shares cannot be added. Fit them together.",
        ),
    ],
    hints=[
        "Compare the model's residuals with those from predicting Ȳ for every observation.",
        "You need SSE and SST.",
    ],
    see=_R_SQUARED,
)

adjusted_r_squared = Exercise(
    cases=with_integers(_regressions_with_a_weak_one),
    reference=lambda X, y: fit_of(X, y).adj_r_squared,
    builds_on=["r_squared"],
    mistakes=[
        *(
            Mistake(
                lambda X, y, error=error: _adjusted(X, y, resid=error),
                "SSE has the wrong degrees of freedom. It has n − p − 1, where p + 1 is the number of columns of X.",
                credit=0.5,
            )
            for error in (1, -1)
        ),
        Mistake(
            lambda X, y: _adjusted(X, y, total=1),
            "SST has the wrong degrees of freedom. It is measured from Ȳ, and estimating that mean uses one of the n.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: 1 - fit_of(X, y).sse / fit_of(X, y).sst * fit_of(X, y).df_resid / (len(y) - 1),
            "Your ratio of degrees of freedom is inverted, so a useless predictor is rewarded and not penalised.",
        ),
        Mistake(lambda X, y: fit_of(X, y).r_squared, "That is plain R², which has no penalty for the predictors."),
        Mistake(
            lambda X, y: fit_of(X, y).r_squared * fit_of(X, y).df_resid / (len(y) - 1),
            "You adjusted R² itself. The degrees of freedom belong with SSE and SST, so it is 1 − R² that is adjusted.",
        ),
    ],
    hints=["Turn each sum of squares into a variance estimate.", "It compares s² with the sample variance of Y."],
    see=_ADJUSTED,
)

partial_f = Exercise(
    cases=with_integers(_nested),
    reference=_partial,
    properties=[MADE_OF_SQUARES],
    builds_on=["r_squared"],
    mistakes=[
        Mistake(
            lambda X_reduced, X_full, y: -_partial(X_reduced, X_full, y),
            "Your SSEs are swapped. The reduced model can never fit better, so its SSE comes first, "
            "and F is never negative.",
            credit=0.5,
        ),
        *(
            Mistake(
                method,
                "You have the reduced model's SSE in the denominator. That estimates σ² only if H₀ is true, and it is "
                "not independent of the numerator. The full model's SSE has neither problem.",
            )
            for method in (
                lambda X_reduced, X_full, y: (
                    _partial(X_reduced, X_full, y) * fit_of(X_full, y).sse / fit_of(X_reduced, y).sse
                ),
                lambda X_reduced, X_full, y: (
                    _partial(X_reduced, X_full, y) * (fit_of(X_full, y).sigma / fit_of(X_reduced, y).sigma) ** 2
                ),
            )
        ),
        Mistake(
            lambda X_reduced, X_full, y: _partial(X_reduced, X_full, y) * (X_full.shape[1] - X_reduced.shape[1]),
            "You did not divide by r. Each useless column lowers SSE by about σ², so F uses the decrease per column.",
        ),
        Mistake(
            lambda X_reduced, X_full, y: (
                _partial(X_reduced, X_full, y)
                * ((X_full.shape[1] - X_reduced.shape[1]) / fit_of(X_full, y).df_resid) ** 2
            ),
            "Your degrees of freedom are swapped. The extra sum of squares has r of them, and the full "
            "model's SSE has n − p − 1.",
        ),
        Mistake(
            lambda X_reduced, X_full, y: (
                _partial(X_reduced, X_full, y) * fit_of(X_reduced, y).df_resid / fit_of(X_full, y).df_resid
            ),
            "You divided the full model's SSE by the reduced model's degrees of freedom. Each SSE must be "
            "divided by its own degrees of freedom.",
            credit=0.5,
        ),
        Mistake(
            lambda X_reduced, X_full, y: _partial(X_full[:, : X_reduced.shape[1]], X_full, y),
            "You assumed that the extra columns are the last ones of `X_full`. They can be anywhere in it, "
            "so use the columns that `X_reduced` really has.",
            credit=0.5,
        ),
    ],
    hints=[
        "Fit both models, and find how much SSE decreases.",
        "Compare the decrease per added column with the full model's s².",
    ],
    see=_PARTIAL,
)

f_p_value = Exercise(
    cases=_f_statistics,
    reference=lambda f, df_num, df_den: f_upper_tail(f, df_num, df_den),
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(
            lambda f, df_num, df_den: scipy.stats.f.cdf(f, df_num, df_den),
            "That is the cdf, the area to the left. Useful predictors make F large, so the evidence "
            "is in the right tail.",
        ),
        Mistake(
            lambda f, df_num, df_den: scipy.stats.f.sf(f, df_den, df_num),
            "Your degrees of freedom are swapped. The numerator's come first.",
        ),
        Mistake(lambda f, df_num, df_den: 2 * scipy.stats.f.sf(f, df_num, df_den), _DOUBLED),
        Mistake(
            lambda f, df_num, df_den: 1 - scipy.stats.f.cdf(f, df_num, df_den),
            "For a large F, your p-value is exactly 0. This happens if you round it, or if you use 1 − cdf, "
            "because the cdf rounds to 1. Compute the tail area directly.",
            credit=0.5,
        ),
        Mistake(lambda f, *df: 2 * min(scipy.stats.f.sf(f, *df), scipy.stats.f.cdf(f, *df)), _DOUBLED),
        Mistake(lambda f, *df: min(1, 2 * scipy.stats.f.sf(f, *df)), _DOUBLED),
    ],
    hints=[
        "Which values of F are evidence against H₀?",
        "`stats.f` has the same methods as `stats.t`, with two df arguments.",
    ],
    see=_PARTIAL,
)

model_f = Exercise(
    cases=with_integers(_regressions_with_a_weak_one),
    reference=_model_f,
    properties=[MADE_OF_SQUARES],
    builds_on=["r_squared", "partial_f"],
    mistakes=[
        Mistake(
            lambda X, y: _model_f(X, y) * (X.shape[1] - 1) / X.shape[1],
            "You divided by p + 1. The intercept is in both models, so only the p slopes are tested.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: _model_f(X, y) * (X.shape[1] - 1),
            "You did not divide SSR by p. Each useless slope adds about σ² to it, so F uses SSR per slope.",
        ),
        *(
            Mistake(
                lambda X, y, extra=extra: (
                    (y @ y - fit_of(X, y).sse) / (X.shape[1] - 1 + extra) / fit_of(X, y).sigma ** 2
                ),
                "Your reduced model predicts 0, so you are testing the intercept too. It should predict Ȳ.",
            )
            for extra in (0, 1)
        ),
        Mistake(
            lambda X, y: fit_of(X, y).ssr / fit_of(X, y).sse,
            "That is a ratio of sums of squares. F is a ratio of mean squares, so divide each sum by its degrees of "
            "freedom.",
        ),
        Mistake(
            lambda X, y: np.mean(fit_of(X, y).t_value.to_numpy()[1:] ** 2),
            "That is the average of the slopes' squared t statistics. It equals F only if the estimates are "
            "uncorrelated. Compare the sums of squares.",
        ),
    ],
    hints=["It is a partial F-test. What is the reduced model?", "`X[:, :1]` is the column of ones, kept as a matrix."],
    see=_MODEL_F,
)

location_test = Exercise(
    reference=lambda: _location_test(_housing()),
    # lat and long are nearly constant, so a correct answer that inverts XᵀX keeps only about five digits.
    tolerance=Tolerance(relative=3e-4),
    mistakes=[
        Mistake(
            lambda: _location_test(lm("price_per_unit_area ~ 1", load_housing())),
            "That is the model F, which tests all five slopes. The reduced model should keep the first three.",
        ),
        Mistake(
            lambda: _location_test(_housing(" + lat")),
            "That tests `long` alone, given `lat`. The question is about the two together.",
        ),
    ],
    hints=["The full model has five predictors, and the reduced one has three.", "So r = 2. What is n − p − 1?"],
    see=_PARTIAL,
)

four_adjusted = Exercise(
    reference=lambda: np.array([fit.adj_r_squared for fit in _candidate_fits()]),
    mistakes=[
        Mistake(
            lambda: np.array([fit.r_squared for fit in _candidate_fits()]),
            "Those are values of plain R². It never falls as columns are added, so it always favours the "
            "larger of nested models.",
        ),
    ],
    hints=["The last model has six columns.", "An interaction's column is the product of two others."],
    see=_ADJUSTED,
)

twenty_candidates = multiple_choice(
    Option(
        "It is good evidence that the predictor matters, since 0.03 is below 0.05.",
        "0.05 is the probability of a Type I error for one test chosen in advance. This is the best of twenty, and "
        "twenty independent tests of useless predictors give a p-value this small nearly half the time.",
    ),
    Option("It is weak evidence that the predictor matters, since chance often does as well.", is_right=True),
    Option(
        "It is good evidence that the predictor matters, if it stays significant without the other nineteen.",
        "Refitting uses the same data that selected the predictor, and the new p-value does not allow for the other "
        "nineteen tests.",
    ),
    Option(
        "It is good evidence that the predictor is useless, since 0.03 is above 0.05 / 20.",
        "Failing to reject at a stricter level does not show that the slope is 0. The predictor might matter, and new "
        "data could tell us.",
    ),
    remark="A p-value is valid only for a test that would have been reported whatever it showed.",
    hints=[
        "How many of twenty useless predictors are significant at 5%, on average?",
        "Does a refit bring any new data?",
    ],
    see="lecture 8, Inference after selection",
)

adjusted_rose = multiple_choice(
    Option(
        "The partial $F$-test of the three columns rejects at the 5% level.",
        "With three columns, significance at 5% needs an F of at least 2.6. Adjusted R² rises with a much smaller F.",
    ),
    Option(
        "Each of the three columns has a $t$ statistic above 1 in absolute value.",
        "That is the rule for adding one column. Here the penalty applies to the three together, so one strong "
        "predictor can outweigh two useless ones.",
    ),
    Option(
        "The residual standard error $s$ is larger than it was before.",
        "SST is fixed, so adjusted R² rises exactly when s falls.",
    ),
    Option("The partial $F$ statistic for the three columns is above 1.", is_right=True),
    remark="The threshold F > 1 is low: three useless predictors pass it about two times in five.",
    hints=["Adjusted R² rises exactly when s² falls.", "s² falls when SSE falls by more than s² for each new column."],
    see=_ADJUSTED,
)


derive_chance_gain = derivation(
    "E[eps'(H - H_red) eps]",
    "sigma^2 (p + 1 - q)",
    **NESTED,
    known=TWO_HATS,
    see="lecture 7, The partial F-test",
    hints=[
        "A number is its own trace. Use tr(AB) = tr(BA) to move εᵀ to the end, and take E inside the trace.",
        "E[εεᵀ] is σ²I, by two assumptions. The trace of a hat matrix is its number of columns.",
    ],
    remark=(
        "Each useless column lowers SSE by σ² on average, with or without normality. So under H₀ the numerator of F "
        "has mean σ²."
    ),
)

derive_fit_error = derivation(
    goal="(||Y_hat - X beta||^2 / (p + 1)) / s^2 ~ F(p + 1, n - p - 1)",
    short=ESTIMATE_OF_SIGMA,
    known=DISTRIBUTIONS,
    see="lecture 7, The distribution of the F statistic",
    hints=[
        "You need two χ² variables and their independence. For the numerator, write Ŷ − Xβ as a matrix times ε.",
        "That matrix is a projection, so state the lemma's conditions and apply it. Ŷ is a function of β̂.",
    ],
    remark="No null hypothesis was needed, because the true β is subtracted. This ratio is a pivot for all of β.",
)
