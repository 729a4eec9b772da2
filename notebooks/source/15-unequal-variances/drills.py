"""The drills of lecture 15."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import permutations

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from autograder.questions import (
    Choice,
    Decision,
    Number,
    Question,
    Study,
    chi_squared_table,
    choice,
    decimals_for,
    digits,
    drill,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    study,
    table,
)
from mlrlib import lm

Array = NDArray[np.float64]
#: Few random data sets suit a question, so this many are drawn at once and the first that suits is used.
CANDIDATES = 400


def first_suitable(candidates: Array, suits: NDArray[np.bool_]) -> Array:
    require(suits.any(), "none of the data sets suited the question")
    return candidates[suits.argmax()]


def to_three_figures(values: Array) -> Array:
    return np.array([rounded(value, 3) for value in values])


class Known(Enum):
    """What the question says about the errors' variances."""

    GROUP_SIZE = auto()
    SD = auto()
    VARIANCE = auto()
    SD_GROWS_WITH_X = auto()
    VARIANCE_GROWS_WITH_X = auto()


@dataclass(frozen=True)
class Pattern:
    """The variance is proportional to a power of a known quantity, which is a column of the table."""

    symbol: str
    power: int
    assumption: str
    reason: str
    weight: str


PATTERNS = {
    Known.GROUP_SIZE: Pattern(
        "n_i",
        -1,
        "Each $Y_i$ is the mean of $n_i$ independent measurements, and all single measurements have the same variance.",
        r"A mean of $n_i$ measurements has variance $\sigma^2 / n_i$",
        "n_i",
    ),
    Known.SD: Pattern(
        r"\sigma_i",
        2,
        r"The errors are independent, with the known standard deviations $\sigma_i$.",
        r"The variance is the square of the standard deviation $\sigma_i$",
        r"1 / \sigma_i^2",
    ),
    Known.VARIANCE: Pattern(
        "v_i", 1, "The errors are independent, with the known variances $v_i$.", "The variances are given", "1 / v_i"
    ),
    Known.SD_GROWS_WITH_X: Pattern(
        "x_i",
        2,
        "The errors are independent, and their standard deviation is proportional to $x_i$.",
        "The standard deviation is proportional to $x_i$, so the variance is proportional to $x_i^2$",
        "1 / x_i^2",
    ),
    Known.VARIANCE_GROWS_WITH_X: Pattern(
        "x_i",
        1,
        "The errors are independent, and their variance is proportional to $x_i$.",
        "The variance is proportional to $x_i$",
        "1 / x_i",
    ),
}

#: The story, the units of the estimate, and its usual size.
COMMON_MEANS = [
    ("Four laboratories measure the lead in one sample of soil", "milligrams per kilogram", 60),
    ("Four students estimate the mean time that people in one city take to get to work", "minutes", 35),
    ("Four teams estimate the density of beetles in one wood", "beetles per square metre", 45),
    ("Four clinics estimate how much one drug lowers blood pressure", "mmHg", 12),
    ("Four inspectors measure the radon in one cellar", "becquerels per cubic metre", 240),
    ("Four field stations estimate the extra yield from one fertiliser", "kilograms per hectare", 520),
    ("Four interviewers estimate the mean weekly spending on fuel in one region", "dollars", 48),
]
#: What the observations are, x, Y, the unit of x, and the slope's usual size.
PROPORTIONS = [
    ("four stretches of road", "length in kilometres", "cost of repairs in thousands of dollars", "kilometre", 28),
    ("four orchards", "area in hectares", "crop in tonnes", "hectare", 32),
    ("four fishing trips", "length in days", "catch in kilograms", "day", 55),
    ("four translation jobs", "length in pages", "time taken in minutes", "page", 42),
    ("four cleaning jobs", "number of rooms", "time taken in minutes", "room", 24),
    ("four loads of ore", "weight in tonnes", "silver recovered in grams", "tonne", 140),
    ("four days at a market stall", "opening time in hours", "income in dollars", "hour", 65),
]


def wrong_weights(known: Known) -> dict[float, str]:
    """Each wrong choice of weights, as the power to which it raises the variance."""
    backwards = "one over the group's size" if known is Known.GROUP_SIZE else "the variance"
    reversed_weights = (
        f"You gave more weight to the less precise observations. Weights in proportion to {backwards} do that, and so "
        "does a ratio of weights that is upside down."
    )
    mistakes = {
        1: reversed_weights,
        0: "You gave every observation the same weight. That is ordinary least squares, which ignores that some "
        "observations are more precise than others.",
        -0.5: "You used weights of one over the standard deviation. That factor rescales the data, but a weight "
        "multiplies a *squared* residual.",
    }
    if PATTERNS[known].power == 2:
        mistakes[0.5] = (
            "You used weights in proportion to the standard deviation. That gives most weight to the least precise "
            "observation. Start from the variance."
        )
    elif known is not Known.GROUP_SIZE:
        mistakes[-2] = (
            "You squared a variance, as if it were a standard deviation. Read again which of the two the question "
            "describes."
        )
    return mistakes


def weighted_slope(x: Array, y: Array, w: Array) -> Array:
    """Through the origin, for each row of y. With a column of ones for x, it is the weighted mean."""
    return y @ (w * x) / np.sum(w * x**2)


def known_column(rng: Generator, known: Known, x: Array, typical_y: float) -> tuple[Array, Array]:
    """The column that sets the variances, and the errors' standard deviations."""
    if known is Known.GROUP_SIZE:
        sizes = np.array(pick_several(rng, [pick(rng, [2, 3]), 5, pick(rng, [8, 10]), pick(rng, [15, 20])], 4), float)
        return sizes, 0.4 * typical_y / np.sqrt(sizes)
    if known is Known.SD:
        sds = rounded(0.05 * typical_y, 1) * np.array(pick_several(rng, [1, 2, 3, 4, 5], 4))
        return sds, sds
    if known is Known.VARIANCE:
        variances = rounded((0.08 * typical_y) ** 2, 1) * np.array(pick_several(rng, [1, 2, 4, 5, 8, 10], 4))
        return variances, np.sqrt(variances)
    return x, 0.17 * typical_y * (x / x.mean()) ** (PATTERNS[known].power / 2)


def responses_that_tell_weights_apart(rng: Generator, known: Known, x: Array, slope: float, sds: Array) -> Array:
    errors = np.clip(rng.normal(size=(CANDIDATES, 4)), -2, 2) * sds
    candidates = np.round(slope * x + errors, 1 if slope * x.max() < 70 else 0)
    estimates = [weighted_slope(x, candidates, sds ** (2 * power)) for power in (-1, *wrong_weights(known))]
    gaps = np.diff(np.sort(estimates, axis=0), axis=0).min(axis=0)
    return first_suitable(candidates, (gaps > 0.025 * slope) & (candidates > 0.4 * slope * x).all(axis=1))


def ratio_of_weights(known: Known, column: Array, i: int, j: int) -> Number:
    pattern = PATTERNS[known]
    ratio = (column[i] / column[j]) ** pattern.power
    w_i, w_j = (pattern.weight.replace(pattern.symbol, digits(column[row])) for row in (i, j))
    return number(
        f"Choose the weights $w_i$ that give the best linear unbiased estimator. What is the ratio "
        f"$w_{i + 1} / w_{j + 1}$?",
        1 / ratio,
        working=rf"""A weight is proportional to one over the variance. {pattern.reason}, and we can take
$w_i = {pattern.weight}$. Then

$$\frac{{w_{i + 1}}}{{w_{j + 1}}} = \frac{{{w_i}}}{{{w_j}}} = {digits(1 / ratio)}.$$

Observation {i + 1} is {"less" if ratio > 1 else "more"} precise than observation {j + 1}, so it counts for
{"less" if ratio > 1 else "more"}.""",
        mistakes=[(ratio**power, explanation) for power, explanation in wrong_weights(known).items()],
    )


def estimate_from_ratio(x: Array, y: Array, variances: Array, i: int, j: int) -> str:
    """The estimate, if the weights are the power of the variances that the answer to part 1 implies."""
    exponents = np.log(variances / variances[j]) / np.log(variances[i] / variances[j])

    def total(values: Array) -> str:
        return " + ".join(f"{value:.6g} * part1^({power:.6f})" for value, power in zip(values, exponents, strict=True))

    return f"({total(x * y)}) / ({total(x**2)})"


def wrong_divisor(x: Array, y: Array, w: Array) -> tuple[float, str]:
    total = float(np.sum(w * x * y))
    if (x == 1).all():
        return total / len(y), (
            "You divided by n in place of the sum of the weights. That works only if the weights average 1."
        )
    return total / w.sum(), (
        r"You divided by the sum of the weights alone. That suits a mean, but a slope needs $\sum w_i x_i^2$."
    )


def weighted_estimate_working(x: Array, y: Array, w: Array, weight: str, units: str) -> str:
    is_mean = (x == 1).all()
    headings = ["$i$", "$w_i$", "$w_i Y_i$"] if is_mean else ["$i$", "$w_i$", "$w_i x_i Y_i$", "$w_i x_i^2$"]
    columns = [range(1, 5), w, w * x * y, w * x**2][: len(headings)]
    symbol = r"\hat\mu_w" if is_mean else r"\hat\beta_w"
    return rf"""Only the ratios of the weights matter, so take $w_i = {weight}$.

{table(headings, zip(*columns, strict=True))}

Divide the sum of the column {headings[2]} by the sum of the column {headings[1 if is_mean else 3]}:

$${symbol} = \frac{{{digits(np.sum(w * x * y), 5)}}}{{{digits(np.sum(w * x**2), 5)}}}
= {digits(float(weighted_slope(x, y, w)))}.$$

The estimate is in {units}. With equal weights it would be {digits(float(weighted_slope(x, y, np.ones(4))))}. That
estimator is also unbiased, but has a larger variance."""


@drill("Choosing weights and using them", see="lecture 15, Weighted least squares", minutes=6)
def weighted_mean_or_slope(rng: Generator) -> Question:
    if rng.random() < 0.5:
        story, units, size = pick(rng, COMMON_MEANS)
        known, x = pick(rng, [Known.GROUP_SIZE, Known.SD, Known.VARIANCE]), np.ones(4)
        story = rf"{story}. Their results $Y_i$ are in {units}. The model is $Y_i = \mu + \varepsilon_i$."
        formula, columns = r"\hat\mu_w = \sum w_i Y_i / \sum w_i", {}
    else:
        rows, x_meaning, y_meaning, x_unit, size = pick(rng, PROPORTIONS)
        known = pick(rng, [Known.SD_GROWS_WITH_X, Known.VARIANCE_GROWS_WITH_X])
        x = np.array([pick(rng, values) for values in ([1, 2], [3, 4], [5, 6], [8, 9, 10])], float)
        units = f"{y_meaning.split(' in ')[1]} per {x_unit}"
        story = (
            rf"For {rows}, $x_i$ is the {x_meaning}, and $Y_i$ is the {y_meaning}. The model is a line through the "
            r"origin, $Y_i = \beta x_i + \varepsilon_i$."
        )
        formula, columns = r"\hat\beta_w = \sum w_i x_i Y_i / \sum w_i x_i^2", {"$x_i$": x}
    pattern, truth = PATTERNS[known], size * rng.uniform(0.8, 1.25)
    column, sds = known_column(rng, known, x, truth * x.mean())
    y = responses_that_tell_weights_apart(rng, known, x, truth, sds)
    variances = column**pattern.power
    w = 1 / variances
    # Rounding in the ratio of two similar weights would be magnified in the other weights.
    least_ratio = np.sqrt(w.max() / w.min())
    i, j = pick(rng, [(i, j) for i, j in permutations(range(4), 2) if max(w[i] / w[j], w[j] / w[i]) > least_ratio])

    columns |= {"$Y_i$": y, f"${pattern.symbol}$": column}
    shown = table(["$i$", *columns], zip(range(1, 5), *columns.values(), strict=True))
    short = to_three_figures(w)
    estimate = number(
        f"With the weights that give the best linear unbiased estimator, what is the estimate ${formula}$?",
        float(weighted_slope(x, y, w)),
        points=3,
        tolerance=0.005,
        also=[rounded(to_three_figures(short * x * y).sum(), 3) / rounded(to_three_figures(short * x**2).sum(), 3)],
        from_earlier=estimate_from_ratio(x, y, variances, i, j),
        working=weighted_estimate_working(x, y, w, pattern.weight, units),
        mistakes=[
            *((float(weighted_slope(x, y, variances**power)), why) for power, why in wrong_weights(known).items()),
            wrong_divisor(x, y, w),
        ],
    )
    text = f"{story} {pattern.assumption} The data are simulated.\n\n{shown}"
    return Question(text, [ratio_of_weights(known, column, i, j), estimate])


def sandwich(deviations: Array, residuals: Array) -> Array:
    """The slope's standard error, for each row of residuals."""
    return np.sqrt(residuals**2 @ deviations**2) / np.sum(deviations**2)


def five_observations(rng: Generator, data: Study) -> tuple[Array, Array]:
    """x and Y, such that HC3 is as likely to be below the usual standard error as above it."""
    (predictor,), response = data.predictors, data.response
    z = np.array([-1.3, -0.6, 0, 0.6, 1.3]) + rng.uniform(-0.3, 0.3, 5)
    x = predictor.from_standard(z)
    noise = np.clip(rng.normal(size=(CANDIDATES, 5)), -2, 2)
    candidates = response.from_standard(0.7 * predictor.direction * z + 0.6 * noise)
    X = np.column_stack([np.ones(5), x])
    H = X @ np.linalg.pinv(X)
    e, deviations = candidates - candidates @ H, x - x.mean()
    usual = np.sqrt(np.sum(e**2, axis=1) / 3 / np.sum(deviations**2))
    hc3 = sandwich(deviations, e / (1 - np.diag(H)))
    low, high = pick(rng, [(0.6, 0.9), (1.15, 1.7)])
    has_slope = predictor.direction * candidates @ deviations / np.sum(deviations**2) > usual
    return x, first_suitable(candidates, (low * usual < hc3) & (hc3 < high * usual) & has_slope)


def sandwich_mistakes(se: float, sxx: float, usual: float) -> list[tuple[float, str]]:
    return [
        (se**2, "You gave a variance, and not a standard error. Take the square root of your answer."),
        (
            se * np.sqrt(sxx),
            "You divided by Sxx once, and not by its square. Each $a_i = (x_i - \\bar x) / S_{xx}$ is squared, and "
            "that squares its denominator too.",
        ),
        (
            usual,
            "You gave the usual standard error. It puts the same $s^2$ in place of every variance, where a sandwich "
            "estimator uses each observation's own residual.",
        ),
    ]


def by_hand(deviations: Array, residuals: Array) -> list[float]:
    """What two routes give if each step is rounded to three figures."""
    sxx, residuals = np.sum(deviations**2), to_three_figures(residuals)
    products = to_three_figures(to_three_figures(deviations * residuals) ** 2)
    terms = to_three_figures(to_three_figures(to_three_figures(deviations / sxx) ** 2) * residuals**2)
    return [np.sqrt(rounded(products.sum(), 3)) / rounded(sxx, 3), np.sqrt(rounded(terms.sum(), 3))]


def sandwich_working(name: str, symbol: str, deviations: Array, residuals: Array) -> str:
    terms = (deviations * residuals) ** 2
    # A term that is tiny beside the others needs no more decimals than they do.
    shown = np.round(terms, 5 - int(np.floor(np.log10(terms.sum()))))
    headings = [r"$x_i - \bar x$", f"${symbol}$", rf"$(x_i - \bar x)^2 {symbol}^2$"]
    return rf"""{table(headings, zip(deviations, residuals, shown, strict=True))}

The last column adds up to {digits(terms.sum(), 5)}, so

$$\mathrm{{se}}_\text{{{name}}} = \frac{{\sqrt{{{digits(terms.sum(), 5)}}}}}{{{digits(np.sum(deviations**2), 6)}}}
= {digits(float(sandwich(deviations, residuals)))}.$$"""


def hc0_part(deviations: Array, e: Array, usual: float) -> Number:
    se = float(sandwich(deviations, e))
    return number(
        "What is the HC0 standard error of the slope?",
        se,
        points=4,
        also=by_hand(deviations, e),
        working=rf"""The slope is $\sum a_i Y_i$, with $a_i = (x_i - \bar x) / S_{{xx}}$. Its variance is
$\sum a_i^2 \sigma_i^2$, and HC0 puts $e_i^2$ in place of $\sigma_i^2$:

$$\mathrm{{se}}_\text{{HC0}} = \frac{{\sqrt{{\sum (x_i - \bar x)^2 e_i^2}}}}{{S_{{xx}}}}.$$

{sandwich_working("HC0", "e_i", deviations, e)}""",
        mistakes=[
            *sandwich_mistakes(se, np.sum(deviations**2), usual),
            (
                se * np.sqrt(5 / 3),
                "You gave HC1, which has a correction for the degrees of freedom. HC0 uses the squared residuals as "
                "they are, with no factor $n / (n - p - 1)$.",
            ),
            (
                np.sqrt(np.mean(e**2) / np.sum(deviations**2)),
                "You pooled the squared residuals into one variance. That assumes equal variances. HC0 multiplies "
                r"each $e_i^2$ by its own $(x_i - \bar x)^2$.",
            ),
        ],
    )


def hc3_part(deviations: Array, e: Array, h: Array, usual: float) -> Number:
    deleted = e / (1 - h)
    se, hc0 = float(sandwich(deviations, deleted)), float(sandwich(deviations, e))
    use_leverage = "HC3 corrects each residual by its own leverage."
    return number(
        "What is the HC3 standard error of the slope?",
        se,
        points=4,
        also=by_hand(deviations, deleted),
        working=rf"""HC3 puts the square of the deleted residual $d_i = e_i / (1 - h_{{ii}})$ in place of each variance:

$$\mathrm{{se}}_\text{{HC3}} = \frac{{\sqrt{{\sum (x_i - \bar x)^2 d_i^2}}}}{{S_{{xx}}}}.$$

{sandwich_working("HC3", "d_i", deviations, deleted)}

It is larger than HC0, because it allows for the fitted line being pulled towards each observation.""",
        mistakes=[
            *sandwich_mistakes(se, np.sum(deviations**2), usual),
            (
                float(sandwich(deviations, e / np.sqrt(1 - h))),
                "You divided each squared residual by 1 − h only once. That is HC2. HC3 divides the residual by "
                "$1 - h_{ii}$ *before* squaring it.",
            ),
            (
                float(sandwich(deviations, e * (1 - h))),
                "You multiplied each residual by 1 − h. Residuals tend to be smaller than errors, so the correction "
                "must make them larger.",
            ),
            (hc0, f"You gave HC0, which does not correct the residuals. {use_leverage}"),
            (hc0 * np.sqrt(5 / 3), f"You gave HC1, which has a correction for the degrees of freedom. {use_leverage}"),
        ],
    )


def effect_of_switching(slope: float, usual: float, hc3: float) -> Choice:
    nearer, further = "its $t$ value moves nearer to zero.", "its $t$ value moves further from zero."
    stays, changes = "The estimated slope is unchanged, and ", "The estimated slope is corrected, and "
    right, wrong = (nearer, further) if hc3 > usual else (further, nearer)
    changed_estimate = (
        "You thought that a robust standard error changes the estimate. Weights would change it, but HC3 only "
        "measures the uncertainty of the least squares fit in another way."
    )
    wrong_way = (
        "You moved the t value the wrong way. It is the estimate divided by its standard error, and HC3 can be "
        "either larger or smaller than the usual one. Compare the two."
    )
    return choice(
        "You report HC3 in place of the usual standard error. What happens to the estimated slope and its $t$ value?",
        stays + right,
        wrong=[(stays + wrong, wrong_way), (changes + right, changed_estimate), (changes + wrong, changed_estimate)],
        from_earlier=Decision("part2", usual, above=stays + nearer, below=stays + further),
        working=rf"""The fit is still least squares, so the slope stays at ${digits(slope)}$. Only the denominator of
$t$ changes. With the usual standard error, $t = {digits(slope / usual, 3)}$. With HC3, which is
{"larger" if hc3 > usual else "smaller"} here,

$$t = \frac{{{digits(slope)}}}{{{digits(hc3)}}} = {digits(slope / hc3, 3)}.$$""",
    )


@drill("Robust standard errors by hand", see="lecture 15, The sandwich estimator", minutes=13)
def robust_standard_errors(rng: Generator) -> Question:
    data = study(rng, n=5, p=1, simulated=True)
    x, y = five_observations(rng, data)
    fit = lm("y ~ x", {"x": x, "y": y})
    slope, usual = rounded(fit.coef["x"], 3), rounded(fit.std_error["x"], 3)
    decimals = decimals_for(np.abs(fit.residuals).max())
    e, h = np.round(np.asarray(fit.residuals), decimals) + 0.0, np.round(np.asarray(fit.leverage), 3)
    deviations = np.round(x - x.mean(), 6) + 0.0
    rows = [
        (f"{value:.{data.predictors[0].decimals}f}", f"{residual:.{decimals}f}", f"{leverage:.3f}")
        for value, residual, leverage in zip(x, e, h, strict=True)
    ]
    text = rf"""{data.story()} Five observations are enough to practise the arithmetic, but not to trust the result.

The least squares line has the slope ${digits(slope)}$, with a usual standard error of ${digits(usual)}$. The table
gives the predictor, the residuals and the leverages. The predictor has $\bar x = {digits(x.mean(), 6)}$ and
$S_{{xx}} = \sum (x_i - \bar x)^2 = {digits(np.sum(deviations**2), 6)}$.

{table(["$x_i$", "$e_i$", "$h_{ii}$"], rows)}"""
    hc3 = hc3_part(deviations, e, h, usual)
    return Question(text, [hc0_part(deviations, e, usual), hc3, effect_of_switching(slope, usual, hc3.answer)])


def responses_with_statistic(rng: Generator, data: Study, limits: Array) -> Array:
    """Responses whose variance changes with the first predictor, and whose nR² lies between the limits."""
    z = np.column_stack([(data.data[x.name] - x.mean) / x.sd for x in data.predictors])
    sds = np.exp(np.outer(rng.uniform(0, 0.5, CANDIDATES), z[:, 0]))
    mean = z @ [0.65 * x.direction for x in data.predictors] / np.sqrt(data.p)
    responses = mean + 0.6 * sds * rng.normal(size=sds.shape)
    candidates = data.response.from_standard(responses)
    X = np.column_stack([np.ones(data.n), z])
    H = X @ np.linalg.pinv(X)
    squares = (candidates - candidates @ H) ** 2
    statistics = data.n * (squares @ H).var(axis=1) / squares.var(axis=1)
    is_believable = np.abs(responses).max(axis=1) < 3
    return first_suitable(candidates, (limits[0] < statistics) & (statistics < limits[1]) & is_believable)


def variance_conclusion(rng: Generator, level: float, statistic: float, critical: float, p: int) -> Choice:
    reject = "Reject $H_0$. There is evidence that the variance of the errors depends on some predictor."
    retain = "Do not reject $H_0$. The data are consistent with errors that all have the same variance."
    rejects = statistic > critical
    df = f"{p} degree{'' if p == 1 else 's'} of freedom"
    wrong_decision = (
        f"You made the wrong decision from nR² and the table. Use the {1 - level:g} quantile on {df}, and reject only "
        "if the statistic is above it."
    )
    # Which misreadings are offered does not depend on the result, or they would give the result away.
    says_biased = (
        "Reject $H_0$. There is evidence that the least squares estimates of the slopes are biased.",
        "You thought that unequal variances bias the estimates. Unbiasedness does not need equal variances. It is the "
        "usual standard errors that can go wrong.",
    )
    says_proved = (
        "Do not reject $H_0$. The test has shown that the errors all have the same variance.",
        "You took a failure to reject as proof of the null hypothesis. This test can have low power in a small "
        "sample, and looks only for a linear trend in the variance.",
    )
    reversed_hypotheses = (
        "Reject $H_0$. There is evidence that the variance of the errors is the same for every observation.",
        "You swapped the null and the alternative hypotheses. The null hypothesis of this test is that the "
        "variances are equal.",
    )
    if rejects:
        verdict = "We reject $H_0$. The estimates are still unbiased, but their usual standard errors may be wrong."
    else:
        verdict = "We do not reject $H_0$. The variances may still be unequal, so HC3 is still a reasonable choice."
    return choice(
        f"What do you conclude from the Breusch–Pagan test at the {level:.0%} level?",
        reject if rejects else retain,
        wrong=[
            (retain if rejects else reject, wrong_decision),
            says_proved,
            pick(rng, [says_biased, reversed_hypotheses]),
        ],
        working=f"""$H_0$ is that the errors have equal variances, and only a large statistic counts against it.
With $p = {p}$, the critical value is the {1 - level:g} quantile on {df}, which is {digits(critical)}. Our
{digits(statistic)} is {"above" if rejects else "below"} it. {verdict}""",
        from_earlier=Decision("part1", critical, above=reject, below=retain),
    )


@drill("The Breusch–Pagan test", see="lecture 15, The Breusch-Pagan test", minutes=4)
def breusch_pagan_test(rng: Generator) -> Question:
    data = study(rng, n=(45, 80), p=(2, 4), simulated=True)
    n, p, y = data.n, data.p, data.response.name
    level = pick(rng, [0.05, 0.05, 0.01])
    quantiles = chi_squared_table(rng, p, p + 1, probabilities=(0.05, 0.95, 0.975, 0.99))
    critical = quantiles.at(1 - level, p)
    limits = critical * np.array(pick(rng, [(0.45, 0.92), (1.08, 1.6)]))
    rows = data.data.assign(**{y: responses_with_statistic(rng, data, limits)})
    terms = " + ".join(x.name for x in data.predictors)
    fit = lm(f"{y} ~ {terms}", rows)
    # The F statistic's p-value would give the conclusion away.
    hidden = ["Coefficients", "F-statistic"]
    main = printout(fit, without=hidden)
    second = printout(lm(f"e2 ~ {terms}", rows.assign(e2=fit.residuals**2)), without=hidden)

    r_squared = second.r_squared
    text = (
        f"{data.story()} Here are some lines from the summaries of two fits. The column `e2` holds the squared "
        f"residuals of the regression of `{y}`.\n\n{main}\n\n{second}\n\nThe Breusch–Pagan test compares $nR^2$, from "
        "one of these fits, with the $\\chi^2_p$ distribution, where $p$ counts the slopes. Suppose that the model "
        "for the mean is correct, that the errors are independent, and that the sample is large enough for the test."
        f"\n\n{quantiles}"
    )
    statistic = number(
        "What is the Breusch–Pagan statistic?",
        n * r_squared,
        points=2,
        working=rf"""If the variances are equal, the predictors cannot help to predict the squared residuals. So we
take $R^2$ from the regression of `e2`:

$$nR^2 = {n} \times {digits(r_squared)} = {digits(n * r_squared)}.$$""",
        mistakes=[
            (
                n * main.r_squared,
                "You used the main fit's R² in the Breusch–Pagan statistic. That measures how well the predictors "
                f"explain `{y}`. The test asks whether they explain the size of the errors.",
            ),
            (
                n * second.adj_r_squared,
                "You used adjusted R² in place of R². The statistic needs `Multiple R-squared`.",
            ),
            (
                second.df * r_squared,
                "You multiplied R² by the residual degrees of freedom. The statistic uses the number of observations.",
            ),
            (n * r_squared**2, "You squared R² again. The number in the printout is already $R^2$."),
        ],
    )
    return Question(text, [statistic, variance_conclusion(rng, level, n * r_squared, critical, p)])
