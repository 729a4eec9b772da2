"""Problem set 6: a full analysis of the student's own data. Every number is a function of their id."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from autograder import Exercise, Mistake, Option, PracticeData, multiple_choice
from autograder.common.ids import plain_id
from autograder.exercises.cases import interval_ends
from autograder.exercises.properties import MADE_OF_SQUARES
from mlrlib import Fit, lm, partial_f_test
from mlrlib.arrays import Array

# Simulated flats for problem set 6: each student id gives a different table.

N = 150
#: Each predictor's mean, its standard deviation, and the sign of its slope when it has one.
PREDICTORS = {
    "area": (70, 14, 1),
    "age": (35, 9, -1),
    "distance": (900, 220, -1),
    "light": (60, 11, 1),
    "noise": (55, 7, -1),
}
VIOLATIONS = ("curvature", "unequal variance", "correlated errors", "outlier")
_NOISE = 60


@dataclass(frozen=True, eq=False)
class Flats:
    table: pd.DataFrame
    useful: tuple[str, ...]
    violation: str

    @property
    def useless(self) -> tuple[str, ...]:
        return tuple(name for name in PREDICTORS if name not in self.useful)


@lru_cache(maxsize=64)
def flats_for(student_id: str | int) -> Flats:
    """The id fixes the true model. Data are then drawn from it until every test has a clear result."""
    seed = np.frombuffer(hashlib.sha256(plain_id(student_id).encode()).digest(), "<u4")
    rng = np.random.RandomState(seed)  # its stream is the same in every version of NumPy
    order = rng.permutation(len(PREDICTORS))
    useful, useless = np.split(order, [rng.randint(2, 4)])
    violation = VIOLATIONS[rng.randint(len(VIOLATIONS))]
    while True:
        x, rent = _draw(rng, useful, useless, violation)
        if _is_clear(x, rent, useful, useless, violation):
            table = pd.DataFrame(x, columns=list(PREDICTORS)).assign(rent=rent)
            return Flats(table, tuple(table.columns[np.sort(useful)]), violation)


def _draw(rng: np.random.RandomState, useful: np.ndarray, useless: np.ndarray, violation: str) -> tuple[Array, Array]:
    means, sds, signs = np.array(list(PREDICTORS.values()), dtype=float).T
    z = rng.uniform(-np.sqrt(3), np.sqrt(3), (N, len(PREDICTORS)))
    # One useless predictor is correlated with a useful one, so that on its own it seems to matter.
    z[:, useless[0]] = 0.7 * signs[useless[0]] * signs[useful[0]] * z[:, useful[0]] + 0.7 * z[:, useless[0]]
    signal = z[:, useful] @ (signs[useful] * rng.uniform(70, 130, len(useful)))
    position, errors = signal / signal.std(), rng.normal(size=N)
    if violation == "curvature":
        errors += rng.choice([-0.8, 0.8]) * (position**2 - 1)
    elif violation == "unequal variance":
        errors *= np.clip(1 + 0.55 * position, 0.15, 1.7)
    elif violation == "correlated errors":
        for i in range(1, N):
            errors[i] = 0.8 * errors[i - 1] + 0.6 * errors[i]
    else:
        errors[rng.randint(N)] = rng.choice([-1, 1]) * rng.uniform(7, 9)
    return (means + sds * z).round(), (rng.uniform(1300, 1800) + signal + _NOISE * errors).round()


def _is_clear(x: Array, y: Array, useful: np.ndarray, useless: np.ndarray, violation: str) -> bool:
    """Whether each test that a student might run is far from its threshold, and on the right side of it."""
    t = np.abs(_regress(x, y)[0])
    if t[useful].min() < 5 or t[useless].max() > 1.2 or abs(_regress(x[:, useless[:1]], y)[0][0]) < 3:
        return False
    for columns in (x, x[:, useful]):
        e = _regress(columns, y)[1]
        fitted = y - e - y.mean()
        evidence = {
            "curvature": abs(_regress(np.column_stack([columns, fitted**2]), y)[0][-1]),
            "unequal variance": abs(_regress(fitted[:, None], e**2)[0][0]),
            "correlated errors": abs(_regress(e[:-1, None], e[1:])[0][0]),
        }
        if violation != "unequal variance" and abs(_regress(fitted[:, None], np.abs(e))[0][0]) > 1.5:
            return False  # an outlier can hide a trend in the squares
        largest = np.abs(e).max() / e.std()
        if violation == "outlier" and largest < 5.5 or violation != "outlier" and largest > 3.2:
            return False
        if any(value < 5 if name == violation else value > 1.5 for name, value in evidence.items()):
            return False
    return True


def _regress(x: Array, y: Array) -> tuple[Array, Array]:
    """The slopes' t statistics, and the residuals. Many draws are screened, so this skips the checks in `ols`."""
    x, y = x - x.mean(axis=0), y - y.mean()
    inverse = np.linalg.inv(x.T @ x)
    slopes = inverse @ x.T @ y
    e = y - x @ slopes
    return slopes / np.sqrt(np.diag(inverse) * (e @ e) / (len(y) - len(slopes) - 1)), e


_PARTIAL = "lecture 7, The partial F-test"
_PLANNED = ("area", "distance")
_NEW_FLAT = {"area": 80, "age": 30, "distance": 750, "light": 65, "noise": 50}


@lru_cache(maxsize=32)
def _fit(student_id: str, predictors: tuple[str, ...]) -> Fit:
    return lm(f"rent ~ {' + '.join(predictors)}", flats_for(student_id).table)


def _full(student_id: str) -> Fit:
    return _fit(student_id, tuple(PREDICTORS))


def _reduced(student_id: str) -> Fit:
    return _fit(student_id, flats_for(student_id).useful)


def _joint_test(student_id: str, dropped: Sequence[str]) -> tuple[float, float]:
    kept = tuple(name for name in PREDICTORS if name not in dropped)
    test = partial_f_test(_fit(student_id, kept), _full(student_id))
    return test.statistic, test.p_value


def _planned_conclusion(student_id: str) -> str:
    return "b" if _joint_test(student_id, _PLANNED)[1] < 0.05 else "c"


def _ends(fit: Fit, kind: str, level: float) -> Array:
    return interval_ends(fit, _NEW_FLAT, kind, level)


def _alone_insignificant(student_id: str) -> set[str]:
    return {name for name in PREDICTORS if _fit(student_id, (name,)).p_value[name] > 0.05}


def _wrong_violation(violation: str, message: str) -> Mistake:
    return Mistake(lambda student_id: violation, message)


def _first_slope_interval(student_id: str, fit: Fit, level: float) -> pd.Series:
    return fit.conf_int(level).loc[flats_for(student_id).useful[0]]


flats = PracticeData(lambda student_id: flats_for(student_id).table, needs_id=True)

my_model_f = Exercise(
    reference=lambda student_id: _full(student_id).f_test().statistic,
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda student_id: _full(student_id).f_test().statistic * 5 / 6,
            "You counted the intercept among the coefficients tested. The model F is about the five slopes.",
        ),
        Mistake(
            lambda student_id: _reduced(student_id).f_test().statistic,
            "That is the F of a smaller model. This first test comes before any predictor is dropped.",
        ),
        Mistake(
            lambda student_id: _full(student_id).ssr / _full(student_id).sse,
            "You divided one sum of squares by the other. Divide each by its degrees of freedom first.",
        ),
    ],
    hints=[
        "`rent ~ .` uses every other column.",
        "It is on the last line of the summary. `f_test()` has it unrounded.",
    ],
    see="lecture 7, The model F-test",
)

my_planned_test = Exercise(
    reference=lambda student_id: _joint_test(student_id, _PLANNED),
    mistakes=[
        Mistake(
            lambda student_id: _joint_test(student_id, [name for name in PREDICTORS if name not in _PLANNED]),
            "That tests the other three predictors. The smaller model is the one without the two that are tested.",
        ),
        Mistake(
            lambda student_id: ((test := _fit(student_id, _PLANNED).f_test()).statistic, test.p_value),
            "That compares area and distance with no predictors at all. The agent asks what they add to the other "
            "three, so those belong in both models.",
        ),
        Mistake(
            lambda student_id: ((test := _full(student_id).f_test()).statistic, test.p_value),
            "That is the model F, which tests all five slopes. The agent asks about two of them.",
        ),
    ],
    hints=[
        "Which model is left if the slopes of area and distance are both 0?",
        "Fit rent on the other three, and give that fit and the full one to `partial_f_test`.",
    ],
    remark="The agent chose this pair before there were any data, so the choice did not bias the p-value. "
    "Like every test here, it still rests on assumptions that you have yet to check.",
    see=_PARTIAL,
)

my_planned_conclusion = Exercise(
    reference=_planned_conclusion,
    options=("a", "b", "c", "d"),
    mistakes=[
        Mistake(
            lambda student_id: "a",
            "A joint test cannot show that both matter. Its null hypothesis is that both slopes are 0, and one "
            "slope that is not 0 makes that false.",
        ),
        Mistake(
            lambda student_id: "b",
            "That is the conclusion when the test rejects. Your p-value for this pair is above 0.05.",
        ),
        Mistake(
            lambda student_id: "c",
            "That is the conclusion when the test does not reject. Your p-value for this pair is below 0.05.",
        ),
        Mistake(
            lambda student_id: "d",
            "No result of this test shows that slopes are 0. Small slopes would often give a large p-value too.",
        ),
    ],
    hints=[
        "Compare the p-value in `my_planned_test` with 0.05.",
        "Write down the null hypothesis. What is its opposite, and can a test ever prove it true?",
    ],
    see="lecture 7, Carrying out the test",
)

my_useless_predictors = Exercise(
    reference=lambda student_id: set(flats_for(student_id).useless),
    mistakes=[
        Mistake(
            lambda student_id: set(flats_for(student_id).useful),
            "Those are the predictors that do matter. A small p-value is evidence that a slope is not 0.",
        ),
        Mistake(
            _alone_insignificant,
            "You judged each predictor on its own. One of yours is correlated with rent only because it is correlated "
            "with another predictor. The question is what each adds to the rest.",
        ),
    ],
    hints=["Read the p-values in the full model's table.", "There are at least two."],
    see="lecture 6, Testing one coefficient",
)

my_joint_test = Exercise(
    reference=lambda student_id: _joint_test(student_id, flats_for(student_id).useless),
    mistakes=[
        Mistake(
            lambda student_id: _joint_test(student_id, flats_for(student_id).useful),
            "You dropped the predictors that matter. The reduced model is the one that keeps them.",
        ),
        Mistake(
            lambda student_id: ((test := _reduced(student_id).f_test()).statistic, test.p_value),
            "That is the reduced model's own F, which compares it with no predictors. Compare it with the full model.",
        ),
    ],
    hints=["Fit the model without them.", "`partial_f_test` takes the reduced fit first."],
    remark="There is no sign that these predictors matter as a group. That does not show their slopes to be 0.",
    see=_PARTIAL,
)

why_joint_test_flatters = multiple_choice(
    Option(
        "The full model has more predictors, so its SSE can never be the larger.",
        "That is true, but the F distribution allows for it: it describes how much predictors whose slopes are 0 "
        "lower SSE by chance. And the same is true of the agent's test.",
    ),
    Option(
        "Several slopes were tested at once, and the p-value has not had a Bonferroni correction.",
        "A joint test is one test, however many slopes it covers, so there is nothing to correct. "
        "The agent's test covers several slopes too.",
    ),
    Option(
        "The group was selected for its small $t$ values in these same data, so its $F$ tends to be smaller than the "
        "$F$ distribution says.",
        is_right=True,
    ),
    Option(
        "The dropped predictors are correlated with the kept ones, and the $F$ distribution needs them to be "
        "uncorrelated.",
        "The F distribution holds however the predictors are correlated, as long as X has full column rank. "
        "Look for something that differs between your two tests.",
    ),
    hints=[
        "Both tests use the same formula and the same flats. How was each group chosen?",
        "Could a predictor with a large t value have been in the second group?",
    ],
    remark="After such a selection, a small joint p-value is still a warning, but a large one is almost certain. "
    "It is not new evidence that the slopes are 0.",
    see="lecture 12, What this test can show",
)

my_coefficients = Exercise(
    reference=lambda student_id: _reduced(student_id).coef,
    mistakes=[
        Mistake(
            lambda student_id: _full(student_id).coef[_reduced(student_id).coef.index],
            "You took these from the full model. Dropping correlated predictors changes the other estimates, so refit.",
            see="lecture 1, Why simple and multiple slopes differ",
        ),
        Mistake(lambda student_id: _full(student_id).coef, "That is the full model. Use the reduced one."),
    ],
    hints=["Use the reduced fit from question 3.", "Its `coef` is a Series with the names already on it."],
    see="lecture 2, The normal equations",
)

my_adjusted_r_squared = Exercise(
    reference=lambda student_id: (_full(student_id).adj_r_squared, _reduced(student_id).adj_r_squared),
    mistakes=[
        Mistake(
            lambda student_id: (_full(student_id).r_squared, _reduced(student_id).r_squared),
            "Those are the unadjusted values of R², which can only favour the full model.",
        ),
    ],
    hints=["Give the full model's first.", "Each fit has `adj_r_squared`."],
    see="lecture 8, Adjusted R squared",
)

my_slope_interval = Exercise(
    reference=lambda student_id: _first_slope_interval(student_id, _reduced(student_id), 0.99),
    mistakes=[
        Mistake(
            lambda student_id: _first_slope_interval(student_id, _reduced(student_id), 0.95),
            "That is the 95% interval. The question asks for 99%.",
            credit=0.5,
        ),
        Mistake(
            lambda student_id: _first_slope_interval(student_id, _full(student_id), 0.99),
            "That interval is from the full model. Use the reduced one.",
            credit=0.5,
        ),
    ],
    hints=["The columns come in the order area, age, distance, light, noise.", "`conf_int` takes a `level`."],
    see="lecture 6, Confidence intervals",
)

my_violation = Exercise(
    reference=lambda student_id: flats_for(student_id).violation,
    options=VIOLATIONS,
    mistakes=[
        _wrong_violation(
            "curvature",
            "Curvature bends the local average of the residuals against the fitted values. Yours stays near 0.",
        ),
        _wrong_violation(
            "unequal variance",
            "Unequal variance makes the band of residuals widen as the fitted value grows. Yours keeps its width.",
        ),
        _wrong_violation(
            "correlated errors",
            "Correlated errors make long runs above and below 0 in row order. Yours change sign at random.",
        ),
        _wrong_violation(
            "outlier",
            "An outlier stands far apart from all the rest. Your largest residual is not far from the next largest.",
        ),
    ],
    hints=[
        "Plot the residuals against the fitted values, and in row order.",
        "Look at the largest studentized residual too.",
    ],
    see="lecture 10, A gallery of violations",
)

my_largest_cooks_distance = Exercise(
    reference=lambda student_id: _reduced(student_id).cooks_distance.max(),
    mistakes=[
        Mistake(
            lambda student_id: _reduced(student_id).leverage.max(),
            "That is the largest leverage, which ignores the response. An observation is influential only if it also "
            "has a large residual.",
        ),
        Mistake(
            lambda student_id: _reduced(student_id).cooks_distance.idxmax(),
            "That is the row's number. The question asks for its Cook's distance.",
            credit=0.5,
        ),
    ],
    hints=["Cook's distance combines the leverage and the residual.", "The reduced fit has one for each observation."],
    see="lecture 10, Leverage and influence",
)

my_rent_range = Exercise(
    reference=lambda student_id: _ends(_reduced(student_id), "prediction", 0.90),
    mistakes=[
        Mistake(
            lambda student_id: _ends(_reduced(student_id), "confidence", 0.90),
            "That is the interval for the mean rent of all such flats. One flat has its own error as well.",
        ),
        Mistake(
            lambda student_id: _ends(_reduced(student_id), "prediction", 0.95),
            "That is the 95% interval. The question asks for 90%.",
            credit=0.5,
        ),
        Mistake(
            lambda student_id: np.r_[
                _reduced(student_id).predict(_NEW_FLAT), _ends(_reduced(student_id), "prediction", 0.9)
            ],
            "The interval is right, but you included the point prediction. Give just the two ends.",
            credit=0.5,
        ),
    ],
    hints=[
        "Is the question about a mean, or about one flat?",
        "`predict` ignores columns that the model does not use.",
    ],
    see="lecture 11, A prediction interval for one new response",
)
