"""The drills of lecture 11."""

from dataclasses import dataclass
from itertools import combinations
from math import sqrt

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Choice,
    Decision,
    Number,
    Question,
    Study,
    bracketed,
    choice,
    critical_t,
    digits,
    drill,
    joined,
    matrix,
    number,
    pick,
    require,
    rounded,
    signed,
    study,
    table,
)

# The two intervals

NO_CRITICAL_VALUE = (
    r"You left out the critical value. The margin of error is $t^\ast$ standard errors, and not one standard error."
)
WHOLE_WIDTH = "You gave the whole width of the interval. The margin of error is half of it."
TIMES_S_AGAIN = "You multiplied by s again. The standard error of the fitted mean already includes $s$."


@dataclass(frozen=True)
class Prediction:
    """A prediction and its precision. The question prints either h0 or the standard error of the fitted mean."""

    value: float
    s: float
    h0: float
    prints_h0: bool
    n: int
    #: The confidence level of both intervals.
    level: float

    @property
    def se_mean(self) -> float:
        return self.s * sqrt(self.h0)

    @property
    def se_new(self) -> float:
        return self.s * sqrt(1 + self.h0)


def margin_for_mean(at: Prediction, critical: float) -> Number:
    margin = critical * at.se_mean
    mistakes = [
        (
            critical * at.se_new,
            "You used the prediction interval for a mean response. A mean has no new error of its own, so its interval "
            "allows only for the estimation error.",
        ),
        (
            critical * at.s / sqrt(at.n),
            "You used s/√n as the standard error of a fitted mean. That holds only at the centre of the data. "
            "Elsewhere, the errors in the slopes add to it.",
        ),
        (
            margin / sqrt(at.n),
            "You divided the standard error by √n again. The standard error of the fitted mean already allows for the "
            "size of the sample.",
        ),
        (at.se_mean, NO_CRITICAL_VALUE),
        (2 * margin, WHOLE_WIDTH),
    ]
    if at.prints_h0:
        source = rf"""The standard error of the fitted mean is $s \sqrt{{h_0}}$:

$${digits(at.s)} \times \sqrt{{{digits(at.h0)}}} = {digits(at.se_mean)}.$$"""
        no_root = r"You left out the square root in a standard error. It is the variance that is $\sigma^2 h_0$."
        mistakes.append((critical * at.s * at.h0, no_root))
    else:
        source = f"We are given the standard error of the fitted mean, which is {digits(at.se_mean)}."
        mistakes += [(margin * at.s, TIMES_S_AGAIN), (critical * at.s * sqrt(at.se_mean), TIMES_S_AGAIN)]
    return number(
        f"What is the margin of error (half the width) of the {at.level:.0%} confidence interval for the mean "
        "response?",
        margin,
        tolerance=0.005,
        also=[rounded(critical, 3) * rounded(rounded(at.s, 3) * rounded(sqrt(at.h0), 3), 3)],
        from_earlier=f"part1 * {digits(at.se_mean, 7)}",
        working=rf"""The interval for the mean allows only for the estimation error. {source}

The margin of error is $t^\ast$ times this:

$${digits(critical)} \times {digits(at.se_mean)} = {digits(margin)}.$$""",
        mistakes=mistakes,
    )


def margin_for_new_response(at: Prediction, critical: float) -> Number:
    margin = critical * at.se_new
    mistakes = [
        (
            critical * at.se_mean,
            "You left the new observation's own error out of a prediction interval. Its variance is about $s^2$. "
            "Without it, you have the interval for the mean.",
        ),
        (
            critical * (at.s + at.se_mean),
            "You added standard errors, and not variances. Square $s$ and the standard error of the fitted mean, add "
            "the squares, and then take the root.",
        ),
        (
            critical * at.s,
            "You left the estimation error out of a prediction interval. Using $s$ alone treats the fitted mean as "
            "if it were the true mean.",
        ),
        (
            critical * at.s * sqrt(1 - at.h0),
            "You used the variance of a residual for a prediction error. A new observation does not pull the fit "
            "towards itself, so the variance of the fitted mean is added, and not subtracted.",
        ),
        (at.se_new, NO_CRITICAL_VALUE),
    ]
    if at.prints_h0:
        formula = rf"""$s \sqrt{{1 + h_0}}$:

$${digits(at.s)} \times \sqrt{{{digits(1 + at.h0)}}} = {digits(at.se_new)}.$$"""
        no_root = r"You left out the square root in a standard error. It is the variance that is $\sigma^2 (1 + h_0)$."
        mistakes.append((critical * at.s * (1 + at.h0), no_root))
    else:
        formula = rf"""the root of the sum of two squares:

$$\sqrt{{{digits(at.s)}^2 + {digits(at.se_mean)}^2}} = {digits(at.se_new)}.$$"""
        no_root = "You left out the square root in a standard error. The sum of the two squares is a variance."
        mistakes.append((critical * at.se_new**2, no_root))
        mistakes += [(critical * at.s * sqrt(1 + at.se_mean**power), TIMES_S_AGAIN) for power in (1, 2)]
    return number(
        f"What is the margin of error (half the width) of the {at.level:.0%} prediction interval for one new response?",
        margin,
        tolerance=0.005,
        also=[
            rounded(critical, 3) * rounded(at.s * rounded(sqrt(rounded(1 + at.h0, 3)), 3), 3),
            rounded(critical, 3) * rounded(sqrt(rounded(at.s**2, 3) + rounded(at.se_mean**2, 3)), 3),
        ],
        from_earlier=f"part1 * {digits(at.se_new, 7)}",
        working=rf"""A new response also has an error of its own, which is independent of the estimation error. So their
variances add, and the standard error of the prediction error is {formula}

The margin of error is

$${digits(critical)} \times {digits(at.se_new)} = {digits(margin)}.$$""",
        mistakes=mistakes,
    )


def request(rng: Generator, data: Study, is_for_mean: bool) -> str:
    """What somebody wants an interval for. The words "mean" and "one" do not always show which interval that is."""
    y, subject, subjects = f"`{data.response.name}`", data.setting.subject, data.setting.subjects
    for_mean = [
        f"A report needs an interval for the mean of {y} over all {subjects} with these values.",
        f"Imagine recording {y} for a great many {subjects} with these values. You want an interval for the average.",
        f"A colleague wants an interval for $E(Y)$, the expected value of {y} at these values of the predictors.",
        f"You want an interval for the average of {y} in the whole population of {subjects} with these values.",
        f"A handbook will give the long-run average of {y} for {subjects} like this, and needs an interval for it.",
    ]
    for_new = [
        f"A report needs an interval for the value of {y} for the next {subject} with these values.",
        f"Another {subject} has these values, and {y} will be recorded tomorrow. You want an interval for the result.",
        f"For a {subject} outside the sample with these values, {y} seems far from the mean. You want an interval "
        "that will show whether that number is unusual.",
        f"A colleague will pick a {subject} at random from all those with these values, and record {y}. You want an "
        "interval for the result.",
        f"A {subject} with these values was left out of the sample, because the record of {y} was lost. You want an "
        "interval for the lost number.",
    ]
    return pick(rng, for_mean if is_for_mean else for_new)


def limit_of_the_right_interval(rng: Generator, data: Study, at: Prediction, margins: tuple[float, float]) -> Number:
    """`margins` are the answers to parts 2 and 3."""
    is_for_mean = pick(rng, [True, False])
    end, sign = pick(rng, [("lower", -1), ("upper", 1)])
    if is_for_mean:
        (margin, other), earlier = margins, "part2"
        reason = (
            f"The target is the mean response of all {data.setting.subjects} with these values. That is the expected "
            "value of the response, which the true coefficients would give. So we need the confidence interval."
        )
        wrong_interval = (
            "You used the prediction interval for a mean response. The target here is a mean over all such "
            f"{data.setting.subjects}, and not the response of one {data.setting.subject}."
        )
    else:
        (other, margin), earlier = margins, "part3"
        reason = f"The target is the response of one {data.setting.subject}. So we need the prediction interval."
        wrong_interval = (
            "You used the interval for the mean for one new response. The target here is the response of a single "
            f"{data.setting.subject}, which has an error of its own."
        )
    limit = at.value + sign * margin
    part = number(
        f"{request(rng, data, is_for_mean)} What is the **{end}** limit of the suitable {at.level:.0%} interval?",
        limit,
        absolute_tolerance=0.005 * margin,
        also=[at.value + sign * rounded(margin, 3)],
        from_earlier=f"{digits(at.value)} {signed(sign)} * {earlier}",
        working=f"""{reason} Its {end} limit is

$${digits(at.value)} {signed(sign * margin)} = {digits(limit)}.$$

The whole interval runs from {digits(at.value - margin)} to {digits(at.value + margin)}, in {data.response.units}.""",
        mistakes=[
            (at.value + sign * other, wrong_interval),
            (at.value - sign * margin, f"You swapped the two limits. The question asks for the {end} one."),
        ],
    )
    # Three significant figures are always accepted, and in a large limit they could hide a wrong margin.
    require(all(abs(accepted - limit) < 0.04 * margin for accepted in part.accepted), "rounding could hide an error")
    return part


@drill(
    "Intervals for a mean and for a new response",
    see="lecture 11, A prediction interval for one new response",
    minutes=6,
    essential=True,
)
def interval_for_mean_or_new_response(rng: Generator) -> Question:
    data = study(rng, n=(12, 20), p=(2, 3))
    fit = data.fit()
    point = [round(pick(rng, data.data[term.name].tolist()), term.decimals) for term in data.predictors]
    x0 = np.array([1, *point])
    h0, s = float(x0 @ fit.xtx_inverse @ x0), rounded(fit.sigma, 3)
    require(0.12 < h0 < min(0.5, fit.leverage.max()), "the point was very central, or an extrapolation")
    prints_h0 = pick(rng, [True, False])
    if prints_h0:
        h0 = rounded(h0, 3)
        precision = rf"$h_0 = x_0^\top (X^\top X)^{{-1}} x_0 = {digits(h0)}$"
    else:
        se_mean = rounded(s * sqrt(h0), 3)
        h0 = (se_mean / s) ** 2
        precision = f"the standard error of this fitted mean is {digits(se_mean)}"
    alpha = pick(rng, [0.1, 0.05, 0.05, 0.01])
    at = Prediction(rounded(x0 @ fit.coef, 3), s, h0, prints_h0, data.n, level=1 - alpha)

    prompt = rf"What is the critical value $t^\ast$ for a {at.level:.0%} interval?"
    critical, quantiles = critical_t(rng, prompt, n=data.n, p=data.p, alpha=alpha)
    for_mean, for_new = margin_for_mean(at, critical.answer), margin_for_new_response(at, critical.answer)
    require(for_new.answer < at.value, "the prediction interval went below zero")
    values = joined(f"`{term.name}` = {digits(value)}" for term, value in zip(data.predictors, point, strict=True))
    text = (
        f"{data.story()}\n\nThe fit has an intercept, and its residual standard error is $s = {digits(s)}$. At "
        f"{values}, the prediction is $\\hat Y_0 = {digits(at.value)}$, and {precision}. Suppose "
        "that the model is right for the old observations and for new ones, with independent normal errors of "
        f"constant variance.\n\n{quantiles}"
    )
    limit = limit_of_the_right_interval(rng, data, at, (for_mean.answer, for_new.answer))
    return Question(text, [critical, for_mean, for_new, limit])


# Hidden extrapolation


@dataclass(frozen=True)
class Measure:
    """A predictor that is recorded in whole numbers."""

    name: str
    units: str
    #: A round number near its mean.
    centre: int
    sd: float


@dataclass(frozen=True)
class Linked:
    """An invented setting whose two predictors are strongly correlated."""

    analyst: str
    response: str
    subjects: str
    first: Measure
    second: Measure
    #: The sign of their correlation.
    correlation: int = 1


LINKED = [
    Linked(
        "A forester", "the volume of timber", "trees", Measure("diameter", "cm", 35, 6), Measure("height", "m", 24, 4)
    ),
    Linked(
        "A clinic",
        "lung capacity",
        "children",
        Measure("height", "cm", 140, 9),
        Measure("weight", "kg", 35, 6),
    ),
    Linked(
        "A labour economist",
        "the hourly wage",
        "workers",
        Measure("age", "years", 45, 7),
        Measure("tenure", "years in the job", 12, 4),
    ),
    Linked(
        "A restaurant guide",
        "the price of a dinner",
        "restaurants",
        Measure("food", "points out of 30", 20, 3),
        Measure("service", "points out of 30", 18, 3),
    ),
    Linked("A fishery", "body weight", "trout", Measure("length", "cm", 45, 7), Measure("girth", "cm", 25, 4)),
    Linked(
        "A college",
        "the final score",
        "students",
        Measure("midterm", "points", 60, 9),
        Measure("homework", "points", 70, 8),
    ),
    Linked(
        "An energy supplier",
        "the demand for electricity",
        "summer days",
        Measure("temperature", "degrees Celsius", 25, 4),
        Measure("humidity", "per cent", 55, 9),
        correlation=-1,
    ),
    Linked(
        "A courier firm",
        "the time taken",
        "delivery rounds",
        Measure("distance", "km", 50, 9),
        Measure("stops", "number of stops", 30, 6),
    ),
    Linked(
        "A running club",
        "the time for a half marathon",
        "runners",
        Measure("training", "km a week", 40, 9),
        Measure("pulse", "beats a minute at rest", 58, 5),
        correlation=-1,
    ),
    Linked(
        "An agronomist",
        "the yield of wheat",
        "fields",
        Measure("sand", "per cent of the soil", 40, 8),
        Measure("clay", "per cent of the soil", 25, 5),
        correlation=-1,
    ),
    Linked(
        "A boatyard",
        "the selling price",
        "used yachts",
        Measure("length", "feet", 35, 5),
        Measure("mast", "height in feet", 50, 7),
    ),
    Linked(
        "A bicycle hire firm",
        "the number of hires",
        "weeks",
        Measure("sunshine", "hours", 40, 9),
        Measure("rain", "mm", 20, 6),
        correlation=-1,
    ),
]


def design_matrix(rng: Generator, setting: Linked, n: int) -> np.ndarray:
    """A column of ones, and each predictor minus its round number."""
    r = setting.correlation * rng.uniform(0.7, 0.85)
    z = rng.multivariate_normal([0, 0], [[1, r], [r, 1]], n, method="cholesky").clip(-2.4, 2.4)
    require(setting.correlation * np.corrcoef(z.T)[0, 1] > 0.6, "the predictors were not strongly correlated")
    return np.column_stack([np.ones(n), np.round(z * [setting.first.sd, setting.second.sd])])


def point_within_ranges(rng: Generator, X: np.ndarray, inverse: np.ndarray, largest: float) -> np.ndarray:
    """A row whose h0 is as often above the largest leverage as below it."""
    candidates = np.column_stack([np.ones(200), rng.integers(X[:, 1:].min(0) + 1, X[:, 1:].max(0), (200, 2))])
    ratios = np.einsum("ij,jk,ik->i", candidates, inverse, candidates) / largest
    low, high = pick(rng, [(0.5, 0.88), (1.12, 1.9)])
    suitable = candidates[(low < ratios) & (ratios < high) & (np.abs(candidates[:, 1:]).min(axis=1) >= 2)]
    require(len(suitable), "no point within the ranges had a suitable h0")
    return suitable[rng.integers(len(suitable))]


def written_term(x0: np.ndarray, inverse: np.ndarray, i: int, j: int) -> str:
    factors = [x0[i], x0[j], inverse[i, j]]
    if i != j:
        factors.insert(0, 2)
    product = r" \cdot ".join(map(bracketed, factors))
    return f"$${product} = {digits(float(np.prod(factors)))}$$"


def h0_from_matrix(x0: np.ndarray, inverse: np.ndarray, centres: np.ndarray) -> Number:
    terms = np.outer(x0, x0) * inverse
    h0, diagonal = terms.sum(), np.trace(terms)
    product = inverse @ x0
    squares, crosses = np.diag(terms), 2 * terms[np.triu_indices(3, 1)]
    lost_sign = (
        "You lost the sign of a coded value. A value below the number that is subtracted gives a negative entry of "
        "$x_0$. Keep its sign in the cross terms."
    )
    lost_signs = [(np.abs(x0) @ inverse @ np.abs(x0), lost_sign)] if x0.min() < 0 else []
    to_three_figures = np.vectorize(lambda value: rounded(value, 3))
    return number(
        "What is $h_0$ at the new point?",
        h0,
        points=3,
        also=[to_three_figures([*squares, *crosses]).sum(), to_three_figures(x0 * to_three_figures(product)).sum()],
        working="\n\n".join(
            [
                "Write the new point as a row of $X$, with a 1 for the intercept and then $x_1$ and $x_2$:",
                rf"$$x_0 = ({', '.join(map(digits, x0))})^\top.$$",
                r"In $h_0 = x_0^\top (X^\top X)^{-1} x_0$, the entry in row $i$ and column $j$ of the matrix is "
                "multiplied by entries $i$ and $j$ of $x_0$. The diagonal gives three terms:",
                *(written_term(x0, inverse, i, i) for i in range(3)),
                "The matrix is symmetric, so each entry above the diagonal counts twice:",
                *(written_term(x0, inverse, i, j) for i, j in combinations(range(3), 2)),
                f"The six terms add up to $h_0 = {digits(h0)}$.",
            ]
        ),
        mistakes=[
            (
                terms[1:, 1:].sum(),
                "You left the leading 1 out of the new point. The first row and column of the matrix belong to the "
                "intercept, so $x_0$ has three entries.",
            ),
            (
                diagonal,
                "You left out the cross terms of a quadratic form. The entries off the diagonal allow for the "
                "correlation between the predictors, which is how $h_0$ detects an unusual combination.",
            ),
            (
                (h0 + diagonal) / 2,
                "You counted each cross term once, and not twice. Each appears both above and below the diagonal.",
            ),
            (
                (x0 + centres) @ inverse @ (x0 + centres),
                "You did not code the new point as the columns of X are coded. Subtract the same two numbers from its "
                "values first.",
            ),
            (1 + h0, "You added the 1 that belongs to a prediction interval. That 1 is not part of $h_0$."),
            *lost_signs,
        ],
    )


def verdict_on_extrapolation(h0: float, largest: float) -> Choice:
    outside = "It is an extrapolation, since $h_0$ shows that the point is outside the convex hull of the data."
    no_sign = "The value of $h_0$ gives no sign of extrapolation, though it cannot rule extrapolation out."
    is_outside = h0 > largest
    wrong_decision = (
        "You made the wrong comparison to check for extrapolation. Compare $h_0$ with the largest leverage, "
        f"{digits(largest)}. No point in the convex hull of the data has an $h_0$ above that."
    )
    each_range = (
        "It is not an extrapolation, since the value of each predictor is within its observed range.",
        "You checked the range of each predictor alone. When predictors are correlated, two ordinary values can make "
        "a combination that is unlike any in the data.",
    )
    converse = (
        "It is not an extrapolation, since $h_0$ shows that the point is inside the convex hull of the data.",
        "You took the leverage check as proof that a point is inside the data. The check works in one direction "
        "only: some points with a small $h_0$ are outside the convex hull too.",
    )
    if is_outside:
        verdict = (
            "above it, so the point is outside the convex hull. Each value is within its own range, but the "
            "combination is unlike those in the data. This is hidden extrapolation."
        )
    else:
        verdict = (
            "below it, so $h_0$ gives no sign of extrapolation. That does not prove that the point is in the convex "
            "hull, and neither does the fact that each value is within its own range."
        )
    return choice(
        "What can you say about a prediction at the new point?",
        outside if is_outside else no_sign,
        wrong=[(no_sign if is_outside else outside, wrong_decision), each_range, converse],
        working=f"No point in the convex hull of the data has an $h_0$ above the largest leverage, {digits(largest)}. "
        f"Our $h_0 = {digits(h0, 3)}$ is {verdict}",
        from_earlier=Decision("part1", largest, above=outside, below=no_sign),
    )


@drill("Checking for hidden extrapolation", see="lecture 11, Hidden extrapolation", minutes=6)
def hidden_extrapolation(rng: Generator) -> Question:
    setting, n = pick(rng, LINKED), int(rng.integers(14, 25))
    first, second = setting.first, setting.second
    X = design_matrix(rng, setting, n)
    exact = np.linalg.inv(X.T @ X)
    largest = rounded(np.einsum("ij,jk,ik->i", X, exact, X).max(), 3)
    inverse = np.round(exact, 5)
    x0 = point_within_ranges(rng, X, inverse, largest)
    centres = np.array([0, first.centre, second.centre])

    recorded, new = X + centres, x0 + centres
    rows = [
        (f"`{measure.name}`", recorded[:, j].min(), recorded[:, j].max(), new[j])
        for j, measure in enumerate([first, second], 1)
    ]
    text = rf"""{setting.analyst} has data on {n} {setting.subjects}, and wants to predict {setting.response} from
`{first.name}` ({first.units}) and `{second.name}` ({second.units}) at a new point. The data are simulated.

{table(["Predictor", "Smallest", "Largest", "New point"], rows)}

To keep the numbers small, the model uses $x_1$, which is `{first.name}` minus {first.centre}, and $x_2$, which is
`{second.name}` minus {second.centre}. The columns of $X$ are the ones, $x_1$ and $x_2$, and $(X^\top X)^{{-1}}$ is

$${matrix(inverse)}.$$

The largest leverage in the data is {digits(largest)}. Let $x_0$ be the vector for the new point, and let
$h_0 = x_0^\top (X^\top X)^{{-1}} x_0$."""
    h0 = h0_from_matrix(x0, inverse, centres)
    return Question(text, [h0, verdict_on_extrapolation(h0.answer, largest)])
