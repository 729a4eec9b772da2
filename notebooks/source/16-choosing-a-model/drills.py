"""The drills of lecture 16."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.questions import (
    Choice,
    Decision,
    Number,
    Question,
    bracketed,
    choice,
    digits,
    drill,
    figure,
    new_axes,
    number,
    pick,
    pick_several,
    require,
    rounded,
    study,
    table,
    with_zeros,
)
from mlrlib.arrays import Array


def least_squares(columns: list[Array], y: Array) -> tuple[Array, Array]:
    """The residuals and the leverages of a fit with an intercept."""
    Q, _ = np.linalg.qr(np.column_stack([np.ones(len(y)), *columns]))
    return y - Q @ (Q.T @ y), np.sum(Q**2, axis=1)


def sum_of_squares(values: Array) -> float:
    return float(values @ values)


def log_likelihood(sse: float, n: int) -> float:
    return float(-n / 2 * (np.log(2 * np.pi * sse / n) + 1))


# AIC, BIC and the likelihood ratio


@dataclass(frozen=True)
class Removal:
    term: str
    columns: int
    #: The maximised log-likelihood of the model without the term.
    log_likelihood: float


def miscounted_parameters(fit: float, penalty: float, p: int) -> list[tuple[float, str]]:
    return [
        (
            -2 * fit + penalty * (p + 1),
            "You counted one parameter too few in AIC or BIC. As in R's `AIC` and `BIC`, count both the intercept and "
            r"$\sigma^2$, as well as the slopes.",
        ),
        (
            -2 * fit + penalty * p,
            r"You counted only the slopes as parameters in AIC or BIC. The intercept and $\sigma^2$ are estimated too.",
        ),
        (
            2 * fit + penalty * (p + 2),
            r"You lost the minus sign in front of the log-likelihood. The first term is $-2\hat\ell$, so that a better "
            r"fit gives a lower score. Here $\hat\ell$ is itself negative.",
        ),
        (
            -fit + penalty * (p + 2),
            r"You did not double the log-likelihood in AIC or BIC. The first term is $-2\hat\ell$.",
        ),
    ]


def aic_part(fit: float, p: int) -> Number:
    k = p + 2
    aic = -2 * fit + 2 * k
    return number(
        r"What is the AIC of the full model? Count every estimated parameter, including $\sigma^2$.",
        aic,
        absolute_tolerance=0.15,
        working=rf"""The parameters are the {p} slopes, the intercept and $\sigma^2$, so $k = p + 2 = {k}$.

$$\mathrm{{AIC}} = -2\hat\ell + 2k$$

$$= {-2 * fit:.2f} + 2 \times {k} = {aic:.2f}.$$

This number means nothing alone. It is for comparing models of the same responses, and lower is better.""",
        mistakes=[
            *miscounted_parameters(fit, 2, p),
            (-2 * fit + k, "You did not double the number of parameters in AIC. The penalty is 2 for each."),
        ],
    )


def bic_part(fit: float, p: int, n: int) -> Number:
    k = p + 2
    bic = -2 * fit + k * np.log(n)
    return number(
        r"What is the BIC of the full model? Count every estimated parameter, including $\sigma^2$.",
        bic,
        absolute_tolerance=0.15,
        # With the number of parameters that the student's own AIC implies.
        from_earlier=f"{-2 * fit:.2f} + (part1 - {-2 * fit:.2f}) / 2 * log({n})",
        working=rf"""The penalty for each parameter is the natural logarithm of $n$, which is
$\log {n} = {np.log(n):.3f}$.

$$\mathrm{{BIC}} = -2\hat\ell + k \log n$$

$$= {-2 * fit:.2f} + {k} \times {np.log(n):.3f} = {bic:.2f}.$$""",
        mistakes=[
            *miscounted_parameters(fit, np.log(n), p),
            (
                -2 * fit + 2 * k * np.log(n),
                r"You doubled the penalty of BIC. The factor $\log n$ replaces the 2 of AIC, and does not multiply it.",
            ),
            (
                -2 * fit + k * np.log10(n),
                r"You used a logarithm to base 10. In statistics, $\log$ is the natural logarithm, which is the key "
                "marked ln on a calculator.",
            ),
        ],
    )


def likelihood_ratio_part(fit: float, removal: Removal) -> Number:
    reduced, r = removal.log_likelihood, removal.columns
    ratio = 2 * (fit - reduced)
    return number(
        f"What is the likelihood ratio statistic, LR, for dropping `{removal.term}` from the full model?",
        ratio,
        working=rf"""The models are nested. LR is twice the difference between their maximised log-likelihoods:

$$\mathrm{{LR}} = 2(\hat\ell - \hat\ell_\text{{red}})$$

$$= 2({fit:.2f} + {-reduced:.2f}) = {ratio:.2f}.$$

If `{removal.term}` had no effect, then in a large sample LR would be approximately $\chi^2_{r}$.""",
        mistakes=[
            (
                ratio / 2,
                "You left the factor 2 out of the likelihood ratio statistic. It is *twice* the difference between the "
                r"log-likelihoods that has approximately a $\chi^2$ distribution.",
            ),
            (
                -ratio,
                "You subtracted the log-likelihoods in the wrong order. The full model's is never the lower, so LR "
                "cannot be negative.",
            ),
            *(
                (
                    quotient,
                    "You divided one log-likelihood by the other. The logarithm of a ratio of likelihoods is a "
                    "*difference* of log-likelihoods.",
                )
                for quotient in (reduced / fit, fit / reduced)
            ),
            (
                ratio - 2 * r,
                "You gave the difference in AIC for the likelihood ratio statistic. LR has no penalty for parameters.",
            ),
        ],
    )


def misjudged_removal(removal: Removal, change: float, removals: list[Removal], criterion: str) -> str:
    if change < 0:
        return (
            f"You dropped a term that does not lower the score most. Its removal does lower {criterion}, but work out "
            "the change for every term, and allow for the number of columns in each."
        )
    if removal.log_likelihood == min(other.log_likelihood for other in removals):
        return (
            "You dropped the term whose removal harms the fit most. A higher log-likelihood, here one that is closer "
            f"to zero, means a better fit. For {criterion}, lower is better."
        )
    return (
        f"You dropped a term whose removal raises the score. Compare its LR with the penalty that {criterion} gives "
        "to the columns that are dropped. A term can go only if its LR is the smaller."
    )


def move_part(fit: float, removals: list[Removal], criterion: str, penalty: float) -> Choice:
    ratios = {each: 2 * (fit - each.log_likelihood) for each in removals}
    changes = {each: ratios[each] - penalty * each.columns for each in removals}
    best = min(removals, key=changes.__getitem__)
    stop = "Keep every term."
    wrong = [
        (f"Drop `{each.term}`.", misjudged_removal(each, changes[each], removals, criterion))
        for each in removals
        if each != best or changes[best] > 0
    ]
    if changes[best] > 0:
        right, verdict = stop, f"Every removal raises {criterion}, so the search stops at the full model."
    else:
        right = f"Drop `{best.term}`."
        verdict = f"Dropping `{best.term}` lowers {criterion} most. The search would then start again from that model."
        wrong.append(
            (
                stop,
                "You stopped the search although a removal lowers the score. The full model always has the highest "
                f"log-likelihood, but it also has the largest penalty, which for {criterion} is {digits(penalty, 3)} "
                "for each parameter.",
            )
        )
    steps = table(
        ["Drop", "LR", "Penalty saved", "Change"],
        [
            (f"`{each.term}`", f"{ratios[each]:.2f}", f"{penalty * each.columns:.2f}", f"{changes[each]:.2f}")
            for each in removals
        ],
    )
    return choice(
        f"Backward elimination by {criterion} starts from the full model. What is its first step?",
        right,
        wrong=wrong,
        points=2,
        working=rf"Dropping a term raises $-2\hat\ell$ by its LR, and lowers the penalty by {digits(penalty, 3)} for "
        f"each of its columns. The change in {criterion} is the difference.\n\n{steps}\n\n{verdict}",
    )


def drawn_ratios(rng: Generator, columns: Array, penalty: float) -> Array:
    """The LR for dropping each term. One removal is clearly the best, though it may still raise the score."""
    best = pick(rng, range(len(columns)))
    best_change = -rng.uniform(0.35, 0.9) * min(penalty * columns[best], 4)
    if rng.random() < 0.22:
        best_change = rng.uniform(0.6, 2)
    changes = np.maximum(best_change, -0.6 * penalty * columns) + rng.uniform(0.7, 8, len(columns))
    changes[best] = best_change
    require(np.abs(changes).min() > 0.4, "a removal hardly changed the score")
    return changes + penalty * columns


@drill("AIC, BIC and one step of backward elimination", see="lecture 16, AIC and BIC", minutes=7)
def aic_bic_and_a_stepwise_move(rng: Generator) -> Question:
    data = study(rng, n=(35, 70), p=3, simulated=True)
    n, factor = data.n, data.setting.factors[1]
    names = [term.name for term in data.predictors] + [factor.name]
    columns = np.array([1, 1, 1, len(factor.levels) - 1])
    p = int(columns.sum())
    criterion, penalty = pick(rng, [("AIC", 2.0), ("BIC", float(np.log(n)))])
    ratios = drawn_ratios(rng, columns, penalty)
    # The SSE at which terms with these LRs would give the response its usual standard deviation.
    sse = (n - 1) * data.response.sd**2 / (1 + np.expm1(ratios / n).sum())
    fit = round(log_likelihood(sse * rng.uniform(0.8, 1.1), n), 2)
    require(fit < 0, "the log-likelihood was positive")
    removals = [
        Removal(name, int(r), round(fit - ratio / 2, 2)) for name, r, ratio in zip(names, columns, ratios, strict=True)
    ]

    rows = [(f"Without `{each.term}`", p - each.columns, f"{each.log_likelihood:.2f}") for each in removals]
    listing = table(["Model", "Slopes", r"$\hat\ell$"], [("Full", p, f"{fit:.2f}"), *rows])
    text = (
        f"{data.story([*data.predictors, factor])} The full model has all four terms. Every model has an intercept and "
        r"independent normal errors, and $\hat\ell$ is its maximised log-likelihood. Keep two decimal places in your "
        f"working.\n\n{listing}"
    )
    tested = pick(rng, [each for each, ratio in zip(removals, ratios, strict=True) if ratio > 2.5])
    return Question(
        text,
        [
            aic_part(fit, p),
            bic_part(fit, p, n),
            likelihood_ratio_part(fit, tested),
            move_part(fit, removals, criterion, penalty),
        ],
    )


# Leave-one-out cross-validation


def prediction_error_part(row: int, e: float, h: float) -> Number:
    d = e / (1 - h)
    return number(
        f"The line is fitted again without observation {row}, and used to predict that observation's response. What "
        "is the prediction error, observed minus predicted?",
        d,
        working=rf"""This is the deleted residual, and it needs no refit:

$$d_{row} = \frac{{e_{row}}}{{1 - h_{{{row}{row}}}}} = \frac{{{digits(e)}}}{{{digits(1 - h)}}} = {digits(d)}.$$

It is further from zero than $e_{row}$, because the observation pulled the line towards itself when it was
included in the fit.""",
        mistakes=[
            (
                e,
                "You gave the ordinary residual for the error in a new prediction. That residual is from a line that "
                "used this observation, and so is too close to zero.",
            ),
            (
                e / np.sqrt(1 - h),
                "You put a square root in the formula for a deleted residual. The root belongs to the standardized "
                "residual, where it comes from a variance.",
            ),
            (
                e * (1 - h),
                "You multiplied by the leverage factor, where you should divide. An observation pulls the fit towards "
                "itself, so its deleted residual is further from zero than its ordinary one.",
            ),
            (-d, "You took predicted minus observed. A deleted residual has the same sign as the ordinary residual."),
        ],
    )


def cv_part(e: Array, h: Array, row: int) -> Number:
    n, d = len(e), e / (1 - h)
    press = sum_of_squares(d)
    rough = sum(rounded(rounded(each, 3) ** 2, 3) for each in d)
    steps = table(["$i$", "$d_i$", "$d_i^2$"], [(i, each, each**2) for i, each in enumerate(d, 1)])
    return number(
        "What is the line's leave-one-out error, CV? Give the mean square, and not its root.",
        press / n,
        points=3,
        also=[rounded(rough, 3) / n],
        from_earlier=f"(part1**2 + {digits(press - d[row - 1] ** 2, 7)}) / {n}",
        working=rf"""Find each deleted residual, $d_i = e_i / (1 - h_{{ii}})$, and square it.

{steps}

The squares add up to {digits(press, 5)}, which is PRESS. Their average is

$$\mathrm{{CV}} = {digits(press, 5)} / {n} = {digits(press / n)}.$$""",
        mistakes=[
            (
                float(np.mean(e**2 / (1 - h))),
                "You squared the residual, but not its divisor. Each term is the square of the whole deleted residual, "
                "so $1 - h_{ii}$ is squared too.",
            ),
            (
                sum_of_squares(e) / n,
                "You averaged the squares of the ordinary residuals. That is $\\mathrm{SSE} / n$, which is too "
                "optimistic, because each observation helped to choose its own fitted value.",
            ),
            (press, "You gave the sum of the squared prediction errors, and not their mean. The sum is PRESS."),
            (
                press / (n - 1),
                "You divided by one less than the number of observations in CV. Each fit uses $n - 1$ observations, "
                "but there are $n$ prediction errors to average.",
            ),
            (
                press / (n - 2),
                "You divided by the residual degrees of freedom in CV. Each $d_i$ is already a true prediction error, "
                "so take a plain average.",
            ),
            (np.sqrt(press / n), "You gave the square root of CV. That is the RMSE of the predictions."),
        ],
    )


def better_predictor_part(cv: float, rival_cv: float) -> Choice:
    line, quadratic = "The straight line, because its CV is lower.", "The quadratic, because its CV is lower."
    line_wins = cv < rival_cv
    by_sse = (
        "The quadratic, because its SSE is lower.",
        "You chose between models by SSE. Adding a column never raises SSE, even if the column is useless, so SSE "
        "cannot show that a model predicts better.",
    )
    return choice(
        "Is the straight line or the quadratic favoured for predicting new observations, and why?",
        line if line_wins else quadratic,
        wrong=[
            (
                quadratic if line_wins else line,
                f"You compared the two leave-one-out errors wrongly. Compare the line's CV with {digits(rival_cv)}.",
            ),
            by_sse,
        ],
        working=f"The larger model's SSE is never higher, so SSE cannot decide. The line's CV of {digits(cv)} is "
        f"{'below' if line_wins else 'above'} the quadratic's {digits(rival_cv)}, so the "
        f"{'line' if line_wins else 'quadratic'} predicted the left-out observations better. With so few observations, "
        "this is only weak evidence.",
        from_earlier=Decision("part2", rival_cv, above=quadratic, below=line),
    )


@drill("Leave-one-out error from one fit", see="lecture 16, Leave-one-out cross-validation", minutes=7)
def leave_one_out_error(rng: Generator) -> Question:
    n = 6
    data = study(rng, n=n, p=1, simulated=True)
    (predictor,), response = data.predictors, data.response
    z = rng.permutation(np.array([-1.5, -1.1, -0.35, 0.35, 1.1, 1.5]) + rng.uniform(-0.2, 0.2, n))
    curve = pick(rng, [-1, 1]) * rng.uniform(0.04, 0.46) * (z**2 - 1.2)
    x = predictor.from_standard(z)
    y = response.from_standard(0.7 * predictor.direction * z + curve + rng.normal(0, 0.35, n))
    exact_e, exact_h = least_squares([x], y)
    e, h = exact_e.round(response.decimals + 1), exact_h.round(2)
    rival_e, rival_h = least_squares([x, x**2], y)
    rival_cv = rounded(sum_of_squares(rival_e / (1 - rival_h)) / n, 3)

    sse, rival_sse = sum_of_squares(e), sum_of_squares(rival_e)
    require(rival_sse < 0.97 * sse, "rounding could make the quadratic seem to have the higher SSE")

    row = int(np.argmax(np.abs(e) * h)) + 1
    cv = cv_part(e, h, row)
    require(0.25 < cv.answer / rival_cv < 4, "the better model was obvious")
    rows = [(i + 1, f"{e[i]:z.{response.decimals + 1}f}", f"{h[i]:.2f}") for i in range(n)]
    text = (
        f"{data.story()} A straight line is fitted by least squares. It has $\\mathrm{{SSE}} = {digits(sse, 3)}$, "
        f"and these residuals and leverages.\n\n{table(['$i$', '$e_i$', '$h_{ii}$'], rows)}\n\n"
        f"A quadratic in `{predictor.name}`, fitted to the same data, has "
        f"$\\mathrm{{SSE}} = {digits(rival_sse, 3)}$ and the leave-one-out error "
        f"$\\mathrm{{CV}} = {digits(rival_cv)}$."
    )
    return Question(
        text, [prediction_error_part(row, e[row - 1], h[row - 1]), cv, better_predictor_part(cv.answer, rival_cv)]
    )


# Transforming the response


@dataclass(frozen=True)
class WideSetting:
    """A setting whose response is positive, and varies enough for its scale to matter."""

    analyst: str
    subjects: str
    response: str
    meaning: str
    units: str
    typical: float
    #: How many of the units make a larger unit, such as 60 minutes in an hour.
    in_larger_unit: int
    #: All are positive.
    predictors: tuple[str, str, str]

    def story(self, n: int) -> str:
        meaning = "" if self.meaning == self.response else f"{self.meaning}, "
        return (
            f"{self.analyst} has data on {n} {self.subjects}. The response is `{self.response}` ({meaning}in "
            f"{self.units}), which is always positive. The data are simulated."
        )


WIDE_SETTINGS = [
    WideSetting("An insurer", "claims", "cost", "cost of the repair", "euros", 2400, 1000, ("speed", "value", "age")),
    WideSetting("A fishery", "trout", "mass", "body mass", "grams", 650, 1000, ("length", "girth", "age")),
    WideSetting("A garage", "repairs", "time", "time taken", "minutes", 110, 60, ("parts", "mileage", "age")),
    WideSetting("A water company", "homes", "use", "daily use", "litres", 380, 1000, ("people", "garden", "income")),
    WideSetting("A hydrologist", "streams", "flow", "flow per second", "litres", 900, 1000, ("basin", "rain", "slope")),
    WideSetting("A hospital", "patients", "stay", "length of stay", "hours", 70, 24, ("age", "severity", "weight")),
    WideSetting("An auction house", "prints", "price", "sale price", "pounds", 1500, 1000, ("size", "age", "bidders")),
    WideSetting("A grower", "apple trees", "crop", "mass of fruit", "grams", 9000, 1000, ("girth", "light", "water")),
    WideSetting("A help desk", "calls", "length", "time taken", "seconds", 300, 60, ("queries", "wait", "steps")),
    WideSetting(
        "An economist", "families", "food", "yearly food bill", "dollars", 7000, 1000, ("income", "size", "age")
    ),
    WideSetting("A factory", "drill bits", "life", "working life", "minutes", 240, 60, ("speed", "feed", "hardness")),
    WideSetting("A botanist", "shrubs", "height", "height", "centimetres", 130, 100, ("age", "light", "moisture")),
]

#: By the power, its option.
TRANSFORMATIONS = {
    -1.0: "Use the reciprocal, $1 / Y$.",
    -0.5: r"Use the reciprocal square root, $1 / \sqrt{Y}$.",
    0.0: r"Use the logarithm, $\log Y$.",
    0.5: r"Use the square root, $\sqrt{Y}$.",
    1.0: "Use $Y$, with no transformation.",
}
#: Half the 0.95 quantile of the chi-squared distribution on 1 degree of freedom.
DROP = 1.92


def profile_log_likelihood(x: Array, y: Array, powers: Array) -> Array:
    n = len(y)
    transformed = special.boxcox(y[:, None], powers)
    _, sse, *_ = np.polyfit(x, transformed, 1, full=True)
    return -n / 2 * (np.log(2 * np.pi * sse / n) + 1) + (powers - 1) * np.log(y).sum()


def misread_power(seen: float, power: float) -> str:
    if (seen, power) == (1, 0):
        return (
            "You took a power of 0 to mean no transformation. It is $\\lambda = 1$ that leaves the response as it is, "
            "apart from a shift. What does $(y^\\lambda - 1) / \\lambda$ tend to as $\\lambda$ tends to 0?"
        )
    if seen == -power:
        return "You lost the sign of the Box–Cox power. A negative power is a reciprocal: $y^{-a} = 1 / y^a$."
    return (
        f"You chose a transformation whose power is outside the Box–Cox interval. Yours is $\\lambda = {seen:g}$. Look "
        "for a simple power at which the curve is above the dashed line."
    )


def transformation_part(power: float, peak: float, low: float, high: float) -> Choice:
    meanings = {
        -1.0: "This is the reciprocal, since $Y^{-1} = 1 / Y$.",
        -0.5: r"This is the reciprocal square root, since $Y^{-0.5} = 1 / \sqrt{Y}$.",
        0.0: r"This is the logarithm, since $(Y^\lambda - 1) / \lambda$ tends to $\log Y$ as $\lambda$ tends to 0.",
        0.5: r"This is the square root, since $Y^{0.5} = \sqrt{Y}$.",
        1.0: "With this power the transformation is $Y - 1$, which gives the same slope and residuals as $Y$.",
    }
    return choice(
        "Which of these does the Box–Cox plot support?",
        TRANSFORMATIONS[power],
        wrong=[(option, misread_power(seen, power)) for seen, option in TRANSFORMATIONS.items() if seen != power],
        working=f"The peak is near $\\lambda = {peak:z.2f}$. The curve is above the dashed line from about "
        f"${low:z.2f}$ to ${high:z.2f}$, which is an approximate 95% confidence interval. We prefer a power in it that "
        f"is easy to interpret, and that is $\\lambda = {power:g}$. {meanings[power]}",
    )


def power_test_part(rng: Generator, peak: float, low: float, high: float) -> Choice:
    rejects = pick(rng, [True, False])
    tenths = [tenth / 10 for tenth in range(-20, 21) if tenth % 5 and abs(tenth / 10 - peak) > 0.04]
    inside = [power for power in tenths if low + 0.06 < power < high - 0.06]
    outside = [power for power in tenths if 0.06 < max(low - power, power - high) < 0.25]
    require(inside and outside, "no power was clearly inside the interval")
    power = pick(rng, outside if rejects else inside)
    reject = "Reject it. The curve there is too far below its maximum."
    retain = "Do not reject it. The curve there is near enough to its maximum."
    misreading = pick(
        rng,
        [
            (
                "Reject it. Every power is rejected except the one at the maximum.",
                "You took the estimated power for the only acceptable one. It is an estimate, and would be different "
                "in another sample, which is why we find an interval.",
            ),
            (
                "Do not reject it. The test has shown that this is the true power.",
                "You took a failure to reject as proof of the null hypothesis. There is a whole interval of powers "
                "that are not rejected, and they cannot all be the true one.",
            ),
        ],
    )
    wrong_decision = (
        "You made the wrong decision from the Box–Cox plot. Find the power on the horizontal axis, and go up to the "
        "curve. The power is rejected only if the curve there is below the dashed line."
    )
    return choice(
        f"What does a likelihood ratio test at the 5% level say of the power $\\lambda = {power:g}$?",
        reject if rejects else retain,
        wrong=[(retain if rejects else reject, wrong_decision), misreading],
        working="The test rejects a power if twice the fall from the maximum exceeds 3.84, the 0.95 quantile of "
        f"$\\chi^2_1$. That is a fall of more than {DROP}. At $\\lambda = {power:g}$ the curve is "
        f"{'below' if rejects else 'above'} the dashed line, so this power is {'' if rejects else 'not '}rejected.",
    )


def jacobian_part(setting: WideSetting, x: Array, y: Array) -> Number:
    e, _ = least_squares([x], np.log(y))
    own, total = round(-2 * log_likelihood(sum_of_squares(e), len(y)) + 2 * 3, 1), round(np.log(y).sum(), 1)
    aic = own + 2 * total
    return number(
        f"As one of several fits, `log({setting.response}) ~ {setting.predictors[0]}` is tried. Software prints "
        rf"its AIC as ${own:z.1f}$, and $\sum_i \log Y_i = {total:.1f}$. What is its AIC as a model for "
        f"`{setting.response}` itself, in {setting.units}?",
        aic,
        absolute_tolerance=1.0,
        also=[rounded(own, 3) + rounded(2 * rounded(total, 3), 3)],
        working=rf"""The printed AIC uses a density of $\log Y$. To make it a density of $Y$, add the log of the
Jacobian to the log-likelihood. The derivative of $\log y$ is $1 / y$, so this adds $-\sum_i \log Y_i$. AIC has $-2$
times the log-likelihood, and so becomes

$${own:z.1f} + 2 \times {bracketed(total, 6)} = {aic:.1f}.$$

This can be compared with the AIC of any model for `{setting.response}` on the same observations.""",
        mistakes=[
            (
                own + total,
                r"You did not double the log of the Jacobian. It is added to $\hat\ell$, and AIC has $-2\hat\ell$.",
            ),
            (
                own - 2 * total,
                "You gave the log of the Jacobian the wrong sign. The derivative of $\\log y$ is $1 / y$, whose "
                "logarithm is $-\\log y$, and AIC multiplies the log-likelihood by $-2$.",
            ),
            (
                own - total,
                "You added the log of the Jacobian to AIC, and not to the log-likelihood. AIC multiplies the "
                "log-likelihood by $-2$, and so it multiplies this term by $-2$ as well.",
            ),
            (
                own,
                "You left AIC unchanged when the scale of the response changed. A density of $\\log Y$ is not a "
                "density of $Y$, until it is multiplied by the Jacobian.",
            ),
        ],
    )


@drill("Choosing a power from a Box–Cox plot", see="lecture 16, The Box-Cox transformation", minutes=4)
def box_cox_plot_reading(rng: Generator) -> Question:
    setting, n, power = pick(rng, WIDE_SETTINGS), int(rng.integers(50, 90)), pick(rng, list(TRANSFORMATIONS))
    bottom, top = special.boxcox([0.45, 2.2], power)
    x = rng.uniform(bottom, top, n)
    y = setting.typical * special.inv_boxcox(x + rng.normal(0, 0.11, n), power)
    require(np.all(y > 0), "a response was not positive")
    powers = np.linspace(-2, 2, 401)
    profile = profile_log_likelihood(x, y, powers)
    peak, cut_off = powers[profile.argmax()], profile.max() - DROP
    low, *_, high = powers[profile > cut_off]
    require(low + 0.07 < power < high - 0.07, "the simple power was not clearly inside the interval")
    require(power - 0.42 < low and high < power + 0.42, "a second simple power was in or near the interval")
    parts: list[Number | Choice] = [
        transformation_part(power, peak, low, high),
        power_test_part(rng, peak, low, high),
        jacobian_part(setting, x, y),
    ]

    axes = new_axes("Power, λ", "Profile log-likelihood")
    axes.plot(powers, profile, color="#0072B2", linewidth=2)
    axes.axhline(cut_off, color="black", linewidth=1, linestyle="--")
    # The window is not centred on the answer, so the middle of the axis does not give it away.
    start = power - pick(rng, [0.75, 1.0, 1.25])
    axes.set_xticks(np.arange(np.ceil(2 * start) / 2, start + 2.01, 0.5))
    axes.set(xlim=(start, start + 2), ylim=(cut_off - 12, cut_off + 3.5))
    axes.vlines(np.arange(-20, 21) / 10, cut_off - 12, cut_off + 3.5, color="#CCCCCC", linewidth=0.6, zorder=0)
    axes.locator_params(axis="y", integer=True)
    plot = figure(
        axes, "The profile log-likelihood against the power. It is an arch, which a dashed line cuts near its top."
    )
    text = (
        f"{setting.story(n)} Here is the Box–Cox plot for the regression of this response, $Y$, on "
        f"`{setting.predictors[0]}`. The dashed line is {DROP} below the maximum, and the vertical grid lines are 0.1 "
        f"apart.\n\n{plot}"
    )
    return Question(text, parts)


@dataclass(frozen=True)
class Candidate:
    #: Such as "log(cost)".
    response: str
    terms: tuple[str, ...]
    n: int

    @property
    def formula(self) -> str:
        return f"{self.response} ~ {' + '.join(self.terms)}"


@dataclass(frozen=True)
class Score:
    name: str
    heading: str
    higher_is_better: bool
    #: The differences between two fits that stop their scores from being compared.
    obstacles: tuple[str, ...]


AIC = Score("AIC", "AIC", False, ("scale", "units", "observations"))
BIC = Score("BIC", "BIC", False, ("scale", "units", "observations"))
ADJUSTED = Score("adjusted $R^2$", "Adj. $R^2$", True, ("scale",))
CV = Score("CV (the leave-one-out error)", "CV", False, ("scale", "units"))


def simulated_columns(rng: Generator, setting: WideSetting, n: int) -> dict[str, Array]:
    """Every response and every term that a candidate may have, by its name in a formula."""
    logs = rng.normal(0, 0.6, (3, n))
    y = setting.typical * np.exp(rng.permutation([0.55, 0.35, 0.15]) @ logs + rng.normal(0, 0.22, n))
    name, larger = setting.response, setting.in_larger_unit
    columns = {name: y, f"log({name})": np.log(y), f"sqrt({name})": np.sqrt(y), f"I({name}/{larger})": y / larger}
    for predictor, values in zip(setting.predictors, logs, strict=True):
        columns |= {predictor: np.exp(values), f"log({predictor})": values}
    return columns


def score_of(candidate: Candidate, score: Score, columns: dict[str, Array]) -> float:
    """Rounded as it is printed."""
    n, p = candidate.n, len(candidate.terms)
    y = columns[candidate.response][:n]
    e, h = least_squares([columns[term][:n] for term in candidate.terms], y)
    if score == ADJUSTED:
        return round(1 - sum_of_squares(e) / (n - p - 1) / y.var(ddof=1), 3)
    if score == CV:
        return rounded(sum_of_squares(e / (1 - h)) / n, 3)
    penalty = 2 if score == AIC else np.log(n)
    return round(-2 * log_likelihood(sum_of_squares(e), n) + penalty * (p + 2), 1)


def two_candidates(rng: Generator, setting: WideSetting, n: int, difference: str) -> list[Candidate]:
    """Two fits that differ in their predictors, or in the way that is named, or in both."""
    a, b, c = pick_several(rng, setting.predictors, 3)
    name = setting.response
    scales = pick_several(rng, [name, f"log({name})", f"sqrt({name})"], 2)
    responses = {"scale": scales, "units": [name, f"I({name}/{setting.in_larger_unit})"]}.get(
        difference, scales[:1] * 2
    )
    terms = [((a, b), (a, c)), ((a,), (b, c)), ((a, b), (f"log({a})", f"log({b})")), ((a, b), (f"log({a})", c))]
    if difference == "scale":
        terms += [((a, b), (a, b))] * 2
    sizes = [n, n - int(rng.integers(6, 15)) if difference == "observations" else n]
    candidates = [Candidate(*fields) for fields in zip(responses, pick(rng, terms), sizes, strict=True)]
    return pick_several(rng, candidates, 2)


@dataclass(frozen=True)
class Pair:
    score: Score
    #: A letter for each fit.
    labels: str
    difference: str
    candidates: list[Candidate]
    values: list[float]

    @property
    def is_fair(self) -> bool:
        return self.difference not in self.score.obstacles


def obstacle(pair: Pair, divisor: int) -> tuple[str, str]:
    """The mistake of comparing the two scores, and the reason that they cannot be compared."""
    if pair.difference == "observations":
        return (
            "You compared the scores of fits to different observations.",
            "The two values of $n$ differ. A log-likelihood has a term for each observation, so leaving some out "
            "changes it, whichever model is better. Both models must be fitted to the same observations.",
        )
    if pair.difference == "units":
        reason, remedy = "A density changes with its units", rf"raised by $2n \log {divisor}$"
        if pair.score == CV:
            reason, remedy = "CV is in the squared units of the response", f"multiplied by ${divisor}^2$"
        return (
            "You compared scores that depend on the units, for responses in different units.",
            f"One response is the other divided by {divisor}. {reason}, so the division alone lowers the score, "
            f"without making the fit any better. The score of the divided response must first be {remedy}.",
        )
    first, second = (f"`{candidate.response}`" for candidate in pair.candidates)
    reasons = {
        ADJUSTED: f"One value is a proportion of the variance of {first}, and the other of the variance of {second}.",
        CV: f"One value averages squared errors in {first}, and the other in {second}, so their units differ.",
    }
    of_likelihoods = (
        f"One likelihood is for {first}, and the other for {second}. They can be compared only after the Jacobian "
        "correction."
    )
    return (
        "You compared scores across different transformations of the response.",
        f"The responses are on different scales. {reasons.get(pair.score, of_likelihoods)}",
    )


def why_comparable(pair: Pair) -> str:
    if pair.difference == "units":
        reason = (
            "The responses differ only by a constant factor. It cancels in $R^2$ and in adjusted $R^2$, which have no "
            "units."
        )
    else:
        reason = (
            "The fits have the same response, on the same scale, and the same observations. The models need not be "
            "nested."
        )
    if any(term.startswith("log(") for candidate in pair.candidates for term in candidate.terms):
        reason += " Transforming a *predictor* does not stop the scores from being compared."
    return reason


def comparison_part(pair: Pair, divisor: int) -> Choice:
    score, labels, values = pair.score, pair.labels, pair.values
    prompt = f"What does {score.name}, as it is printed, say about fits {labels[0]} and {labels[1]}?"
    favours = [f"It is a fair comparison, and it favours fit {label}." for label in labels]
    unfair = "It is not a fair comparison of these two fits."
    if not pair.is_fair:
        mistake, reason = obstacle(pair, divisor)
        wrong = [(option, f"{mistake} {reason}") for option in favours]
        return choice(prompt, unfair, wrong=wrong, working=f"The values cannot be compared as printed. {reason}")

    least_gap = {ADJUSTED: 0.015, CV: 0.04 * min(values)}.get(score, 2.5)
    require(abs(values[0] - values[1]) > least_gap, "two scores were nearly equal")
    best = int(np.argmax(values) if score.higher_is_better else np.argmin(values))
    direction = "higher" if score.higher_is_better else "lower"
    wrong = [
        (favours[1 - best], f"You read a score in the wrong direction. For {score.name}, {direction} is better."),
        (unfair, f"You refused a comparison of scores that is fair. {why_comparable(pair)}"),
    ]
    working = f"{why_comparable(pair)} For {score.name}, {direction} is better, so it favours fit {labels[best]}."
    return choice(prompt, favours[best], wrong=wrong, working=working)


def written(value: float, score: Score) -> str:
    if score == CV:
        return with_zeros(value)
    return f"{value:z.3f}" if score == ADJUSTED else f"{value:z.1f}"


def listing_of(pair: Pair, setting: WideSetting, n: int) -> str:
    """The table of two fits, and a note on anything in it that needs one."""
    rows, notes = [], []
    for label, candidate, value in zip(pair.labels, pair.candidates, pair.values, strict=True):
        rows.append((label, f"`{candidate.formula}`", candidate.n, written(value, pair.score)))
        if candidate.n < n:
            notes.append(f"Fit {label} was made before the last {n - candidate.n} observations were collected.")
        if candidate.response.startswith("I("):
            notes.append(f"`{candidate.response}` means `{setting.response}` divided by {setting.in_larger_unit}.")
    return "\n\n".join([table(["Fit", "Model", "$n$", pair.score.heading], rows), *notes])


@drill("Which scores can be compared", see="lecture 16, Comparing scales", minutes=4)
def comparable_scores(rng: Generator) -> Question:
    setting, n = pick(rng, WIDE_SETTINGS), int(rng.integers(60, 150))
    columns = simulated_columns(rng, setting, n)
    questions = [
        (pick(rng, [AIC, BIC]), "AB", ["predictors"] * 6 + ["scale", "scale", "units", "observations"]),
        (ADJUSTED, "CD", ["predictors", "predictors", "units", "scale", "scale"]),
        (CV, "EF", ["predictors"] * 5 + ["scale", "scale", "units"]),
    ]
    pairs = []
    for score, labels, differences in questions:
        difference = pick(rng, differences)
        candidates = two_candidates(rng, setting, n, difference)
        values = [score_of(candidate, score, columns) for candidate in candidates]
        pairs.append(Pair(score, labels, difference, candidates, values))
    require({pair.is_fair for pair in pairs} == {True, False}, "the comparisons were all fair, or all unfair")
    models = {frozenset((each.response, frozenset(each.terms)) for each in pair.candidates) for pair in pairs}
    require(len(models) == len(pairs), "two pairs had the same models")
    introduction = (
        f"{setting.story(n)} Three pairs of models are fitted by least squares, each to $n$ of the observations. Each "
        "score is as software prints it for that fit, with no correction."
    )
    return Question(
        "\n\n".join([introduction, *(listing_of(pair, setting, n) for pair in pairs)]),
        [comparison_part(pair, setting.in_larger_unit) for pair in pairs],
    )
