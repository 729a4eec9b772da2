"""The drills of lecture 6."""

from dataclasses import dataclass
from math import sqrt

from numpy.random import Generator
from scipy import special

from autograder.questions import (
    Choice,
    Decision,
    Number,
    Printout,
    Quantiles,
    Question,
    Study,
    Variable,
    bracketed,
    choice,
    critical_t,
    digits,
    drill,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    signed,
    study,
    t_table,
    table,
    with_zeros,
)
from autograder.questions.critical_values import NORMAL_QUANTILE, ONE_TAIL

#: A wrong number with its explanation, and a statement with the reason why it is right or wrong.
Mistake = tuple[float, str]
Claim = tuple[str, str]

LAST_LINES = ("Residual standard error", "Multiple R-squared", "F-statistic")
ASSUMPTIONS = "Suppose that the model is right, with independent normal errors of constant variance."

ROOT_N_AGAIN = (
    "You divided the standard error by √n again. A standard error already allows for the size of the sample, so use "
    "it as it is."
)
BY_THE_VARIANCE = "You divided by the variance to get t. Divide by its square root, which is the standard error."
NO_CRITICAL_VALUE = (
    r"You left out the critical value. The margin of error is $t^\ast$ standard errors, and not one standard error."
)
#: Ways to claim too much. They differ in length, so that the length of an option is no clue.
PROOFS = ("This proves", "The test has proved", "The test has shown for certain")
TAKEN_AS_PROOF = "You took a failure to reject as proof of the null hypothesis."
TAKEN_AS_CERTAIN = (
    "You took a rejection as proof that the null hypothesis is false. A test sometimes rejects a true $H_0$, which is "
    "a Type I error. It gives evidence, and never certainty."
)


def limit_after_rounding(estimate: float, critical: float, se: float) -> list[float]:
    """What estimate + critical × se comes to, for a student who rounds to three figures."""
    margin = rounded(rounded(critical, 3) * rounded(se, 3), 3)
    return [estimate + margin, rounded(estimate, 3) + margin]


def size_of_t(rng: Generator, critical: float) -> float:
    """As often above the critical value as below it, and never very near it or very far from it."""
    return critical * rng.uniform(*pick(rng, [(0.45, 0.92), (1.08, 1.6)]))


# The coefficient table


def missing_t_value(shown: Printout, term: str, n: int) -> Number:
    estimate, se = shown.estimate[term], shown.std_error[term]
    t = estimate / se
    mistakes = [
        (se / estimate, "You divided the standard error by the estimate. The estimate goes in the numerator."),
        (
            estimate * se,
            "You multiplied the estimate by its standard error. The t value counts how many standard errors the "
            "estimate is from zero, so divide.",
        ),
        (t * sqrt(n), ROOT_N_AGAIN),
        (estimate / se**2, BY_THE_VARIANCE),
    ]
    if t < 0:
        mistakes.append((-t, "You lost the sign of t. A t value has the same sign as its estimate."))
    return number(
        f"What is A, the t value of `{term}`?",
        t,
        also=[rounded(estimate, 3) / rounded(se, 3)],
        working=rf"""In every row, the t value is the estimate divided by its standard error:

$$t = \frac{{{digits(estimate, 7)}}}{{{digits(se, 7)}}} = {digits(t)}.$$

The estimate is {digits(abs(t), 3)} standard errors {"below" if t < 0 else "above"} zero.""",
        mistakes=mistakes,
    )


def missing_standard_error(shown: Printout, term: str) -> Number:
    estimate, t = shown.estimate[term], shown.t_value[term]
    se = estimate / t
    rearrange = r"Start from $t = \hat\beta_j / \mathrm{se}$, and solve for $\mathrm{se}$."
    mistakes = [
        (estimate * t, f"You multiplied the estimate by t to get the standard error. {rearrange}"),
        (t / estimate, f"You divided t by the estimate to get the standard error. {rearrange}"),
    ]
    if t < 0:
        mistakes.append((-se, "You gave a negative standard error. The signs of the estimate and of $t$ cancel."))
    return number(
        f"What is B, the standard error of `{term}`?",
        se,
        also=[rounded(estimate, 3) / rounded(t, 3)],
        working=rf"""Solve $t = \hat\beta_j / \mathrm{{se}}$ for the standard error, which is always positive:

$$\mathrm{{se}} = \frac{{\hat\beta_j}}{{t}} = \frac{{{digits(estimate, 7)}}}{{{digits(t, 7)}}} = {digits(se)}.$$""",
        mistakes=mistakes,
    )


def missing_estimate(shown: Printout, term: str, n: int) -> Number:
    se, t = shown.std_error[term], shown.t_value[term]
    estimate = t * se
    divided = (
        "You divided where you should multiply to get the estimate. The estimate lies $t$ standard errors from zero."
    )
    mistakes = [(t / se, divided), (se / t, divided), (estimate / sqrt(n), ROOT_N_AGAIN)]
    if t < 0:
        mistakes.append((-estimate, "You lost the sign of t. An estimate has the same sign as its t value."))
    return number(
        f"What is C, the estimate for `{term}`?",
        estimate,
        also=[rounded(t, 3) * rounded(se, 3)],
        working=rf"""The estimate lies $t$ standard errors from zero, so it is $t \times \mathrm{{se}}$:

$$\hat\beta_j = {digits(t, 7)} \times {digits(se, 7)} = {digits(estimate)}.$$""",
        mistakes=mistakes,
    )


def missing_p_value(shown: Printout, term: str, quantiles: Quantiles) -> Choice:
    size = abs(shown.t_value[term])
    row = quantiles.values[(shown.df,)]
    require(all(abs(size - value) > 0.04 for value in row.values()), "the t value was too near a quantile")
    bands = ["Above 0.2", "Between 0.1 and 0.2", "Between 0.05 and 0.1", "Between 0.01 and 0.05", "Below 0.01"]
    one_tail = ["above 0.1", "between 0.05 and 0.1", "between 0.025 and 0.05", "between 0.005 and 0.025", "below 0.005"]
    position = sum(size > value for value in row.values())
    # The quantiles on each side of |t|. There is only one if it lies beyond an end of the row.
    neighbours = [
        f"{'above' if size > value else 'below'} the {probability:g} quantile, {digits(value)}"
        for probability, value in list(row.items())[max(position - 1, 0) : position + 1]
    ]
    method = rf"Find where $\lvert t \rvert$ falls in the row for {shown.df} degrees of freedom."
    explanations = dict.fromkeys(bands, f"You read the wrong tail area from the t table. {method} Count both tails.")
    if position < 3:
        explanations[bands[position + 1]] = (
            "You gave the area of one tail as a two-sided p-value. The table of quantiles gives the area of one tail, "
            "and `Pr(>|t|)` is the area of both."
        )
    return choice(
        f"Where does D, the p-value of `{term}`, lie?",
        bands[position],
        wrong=[(band, explanations[band]) for band in bands if band != bands[position]],
        working=rf"""On {shown.df} degrees of freedom, $\lvert t \rvert = {digits(size)}$ is
{", and ".join(neighbours)}. So the area of one tail is {one_tail[position]}. The printed p-value is two-sided, so it is
twice that: {bands[position].lower()}.""",
    )


@drill("Blanks in a coefficient table", see="lecture 6, The coefficient table", minutes=5, essential=True)
def coefficient_table_blanks(rng: Generator) -> Question:
    data = study(rng, n=(20, 45), strengths=[*rng.uniform(2, 4.5, 3), 1.9])
    fit = data.fit(pick_several(rng, data.predictors, 4))
    no_t, no_se, no_estimate, no_p = (predictor.name for predictor in data.predictors)
    require(min(fit.coef[no_t], fit.coef[no_estimate]) < 0, "no answer was negative")
    blanks = {
        (no_t, "t value"): "A",
        (no_se, "Std. Error"): "B",
        (no_estimate, "Estimate"): "C",
        (no_p, "Pr(>|t|)"): "D",
    }
    shown = printout(fit, blanks=blanks, without=LAST_LINES[1:])
    require(all(abs(t) > 0.4 for term, t in shown.t_value.items() if term != "(Intercept)"), "a t value was near 0")
    quantiles = t_table(rng, shown.df)
    return Question(
        f"{data.story()} Four entries of the coefficient table have been replaced by letters. {ASSUMPTIONS}\n\n"
        f"{shown}\n\n{quantiles}",
        [
            missing_t_value(shown, no_t, data.n),
            missing_standard_error(shown, no_se),
            missing_estimate(shown, no_estimate, data.n),
            missing_p_value(shown, no_p, quantiles),
        ],
    )


# A confidence interval


def wrong_margins(shown: Printout, term: str, n: int, alpha: float, quantiles: Quantiles) -> list[Mistake]:
    se = shown.std_error[term]
    return [
        (quantiles.at(1 - alpha / 2, shown.df) * se / sqrt(n), ROOT_N_AGAIN),
        (quantiles.at(1 - alpha, shown.df) * se, ONE_TAIL),
        (special.ndtri(1 - alpha / 2) * se, NORMAL_QUANTILE),
        (se, NO_CRITICAL_VALUE),
        (
            abs(shown.t_value[term]) * se,
            "You used the printed t value as the critical value. The printed one is the statistic for testing zero. "
            r"The critical value $t^\ast$ comes from the table of quantiles.",
        ),
    ]


@drill("Confidence interval for a coefficient", see="lecture 6, Confidence intervals", minutes=4, essential=True)
def interval_for_a_coefficient(rng: Generator) -> Question:
    data = study(rng, n=(12, 20), p=(2, 3))
    shown = printout(data.fit(), without=LAST_LINES)
    predictor = pick(rng, data.predictors)
    estimate, se = shown.estimate[predictor.name], shown.std_error[predictor.name]
    alpha = pick(rng, [0.1, 0.05, 0.05, 0.01])
    prompt = rf"What is the critical value $t^\ast$ for the {1 - alpha:.0%} interval?"
    critical, quantiles = critical_t(rng, prompt, n=data.n, p=data.p, alpha=alpha)
    margin = critical.answer * se
    low, high = estimate - margin, estimate + margin
    mistaken = wrong_margins(shown, predictor.name, data.n, alpha, quantiles)
    swapped = "You swapped the two limits. The lower limit is the one further to the left on the number line."

    lower = number(
        "What is the lower limit of the interval?",
        low,
        also=limit_after_rounding(estimate, -critical.answer, se),
        absolute_tolerance=0.005 * margin,
        from_earlier=f"{bracketed(estimate, 7)} - part1 * {digits(se, 7)}",
        working=rf"""The interval is $\hat\beta_j \pm t^\ast \, \mathrm{{se}}(\hat\beta_j)$. Its margin of error is

$${digits(critical.answer)} \times {digits(se, 7)} = {digits(margin, 5)},$$

so the lower limit is

$${digits(estimate, 7)} - {digits(margin, 5)} = {digits(low)}.$$""",
        mistakes=[*((estimate - wrong, why) for wrong, why in mistaken), (high, swapped)],
    )
    upper = number(
        "What is the upper limit of the interval?",
        high,
        also=limit_after_rounding(estimate, critical.answer, se),
        absolute_tolerance=0.005 * margin,
        from_earlier=f"2 * {bracketed(estimate, 7)} - part2",
        working=f"""Add the margin of error to the estimate:

$${digits(estimate, 7)} + {digits(margin, 5)} = {digits(high)}.$$

Suppose that {predictor.description} is higher by 1, with {other_predictors(data)} held fixed. With
{1 - alpha:.0%} confidence, the mean of `{data.response.name}` then differs by between ${digits(low, 3)}$ and
${digits(high, 3)}$, in {data.response.units}. Zero is {"inside" if low < 0 < high else "outside"} the interval, so a
two-sided test at the {alpha:.0%} level {"does not reject" if low < 0 < high else "rejects"} a coefficient of zero.""",
        mistakes=[*((estimate + wrong, why) for wrong, why in mistaken), (low, swapped)],
    )
    text = (
        f"{data.story()}\n\n{shown}\n\nFind a {1 - alpha:.0%} confidence interval for the coefficient of "
        f"`{predictor.name}`. {ASSUMPTIONS}\n\n{quantiles}"
    )
    return Question(text, [critical, lower, upper])


def other_predictors(data: Study) -> str:
    return "the other predictor" if data.p == 2 else "the other predictors"


# A test of any value


@dataclass(frozen=True)
class Alternative:
    words: str
    symbol: str
    null_symbol: str
    #: 1 or −1 for the side on which the evidence lies, and 0 if both sides count.
    side: int
    #: When to reject, with {} for the critical value.
    rule: str
    #: What the critical value is compared with, as arithmetic on the t statistic of part 1.
    evidence: str


DIFFERENT = Alternative("different from", r"\ne", "=", 0, r"\lvert t \rvert > {}", "abs(part1)")
GREATER = Alternative("greater than", ">", r"\le", 1, "t > {}", "part1")
LESS = Alternative("less than", "<", r"\ge", -1, "t < -{}", "-part1")


def statistic_for_a_value(shown: Printout, term: str, value: float, n: int, alternative: Alternative) -> Number:
    estimate, se = shown.estimate[term], shown.std_error[term]
    t = (estimate - value) / se
    wrong_order = (
        "You divided by the standard error before you subtracted. Subtract the hypothesised value from the estimate "
        "first, and then divide. On a calculator, put brackets round the difference."
    )
    wrong_orders = [(estimate - value / se, wrong_order)]
    # Subtracting a small value from the printed t value hardly changes it, and that mistake has its own reply.
    if abs(value) > 0.05 * abs(shown.t_value[term]):
        wrong_orders.append((shown.t_value[term] - value, wrong_order))
    return number(
        f"What is the $t$ statistic for the test of the coefficient of `{term}`, with its sign?",
        t,
        also=[(rounded(estimate, 3) - value) / rounded(se, 3)],
        working=rf"""Write $\beta_j$ for the coefficient of `{term}`. The hypotheses are
$H_0: \beta_j {alternative.null_symbol} {digits(value)}$ and $H_1: \beta_j {alternative.symbol} {digits(value)}$. The
printed t value tests zero, so we need our own. It is the distance from the hypothesised value to the estimate, in
standard errors:

$$t = \frac{{{digits(estimate, 7)} - {bracketed(value)}}}{{{digits(se, 7)}}} = {digits(t)}.$$""",
        mistakes=[
            (
                shown.t_value[term],
                "You used the printed t value, which tests zero. First subtract the hypothesised value, "
                f"${digits(value)}$, from the estimate.",
            ),
            (-t, "You gave t the wrong sign. The numerator is the estimate minus the hypothesised value."),
            (
                (estimate + value) / se,
                f"You added the hypothesised value to the estimate. Subtract ${digits(value)}$, and mind the signs.",
            ),
            (t * sqrt(n), ROOT_N_AGAIN),
            (t / se, BY_THE_VARIANCE),
            *wrong_orders,
        ],
    )


def conclusion_about_a_value(
    rng: Generator, term: str, value: float, alternative: Alternative, t: float, critical: float
) -> Choice:
    subject, c = f"the coefficient of `{term}`", f"${digits(value)}$"
    reject = f"Reject $H_0$. There is evidence that {subject} is {alternative.words} {c}."
    retain = f"Do not reject $H_0$. There is too little evidence that {subject} is {alternative.words} {c}."
    rejects = (alternative.side * t if alternative.side else abs(t)) > critical
    if alternative.side * t < -critical:
        wrong_decision = (
            "You rejected although the estimate is on the wrong side for the alternative. In a one-sided test, a $t$ "
            "in the other tail is no evidence for $H_1$, however far out it is."
        )
    else:
        wrong_decision = (
            "You made the wrong decision from t and the table. With a positive critical value $k$, this test rejects "
            f"exactly when ${alternative.rule.format('k')}$."
        )
    says_proved = (
        f"Do not reject $H_0$. {pick(rng, PROOFS)} that the true value of {subject} is equal to {c}.",
        f"{TAKEN_AS_PROOF} Many other values would not be rejected either, so a test can never show that a "
        "coefficient equals one of them.",
    )
    says_certain = (f"Reject $H_0$. {pick(rng, PROOFS)} that {subject} is {alternative.words} {c}.", TAKEN_AS_CERTAIN)
    statistic = f"t = {digits(t)}" if alternative.side else rf"\lvert t \rvert = {digits(abs(t))}"
    relation, limit = ("below", -critical) if alternative is LESS else ("above", critical)
    if rejects:
        verdict = f"we reject $H_0$. That is evidence, and not proof, that {subject} is {alternative.words} {c}."
    else:
        verdict = "we do not reject $H_0$. That does not show that $H_0$ is true."
    return choice(
        f"What do you conclude from the test of {subject}?",
        reject if rejects else retain,
        wrong=[(retain if rejects else reject, wrong_decision), says_proved, says_certain],
        working=f"We reject $H_0$ if the statistic satisfies ${alternative.rule.format(digits(critical))}$. Our "
        f"${statistic}$ is {'' if rejects else 'not '}{relation} ${digits(limit)}$, so {verdict}",
        from_earlier=Decision(f"{alternative.evidence} - abs(part2)", 0, above=reject, below=retain),
    )


def one_sided_p_value(shown: Printout, predictor: Variable) -> Number:
    printed, t = shown.p_value[predictor.name], shown.t_value[predictor.name]
    half = printed / 2
    alternative = GREATER if predictor.direction > 0 else LESS
    if t * alternative.side > 0:
        answer = half
        step = (
            f"The estimate is on the side of the alternative, so we want just that tail. The p-value is {digits(half)}."
        )
        wrong_tail = (
            1 - half,
            "You took the wrong tail for a one-sided p-value. Compare the sign of the estimate with the alternative. "
            "When they agree, the p-value is below a half.",
        )
    else:
        answer = 1 - half
        step = (
            "The estimate is on the opposite side from the alternative, so we want all the area except that tail:\n\n"
            f"$$1 - {digits(half)} = {digits(answer)}.$$\n\nThe data give no evidence for this alternative."
        )
        wrong_tail = (
            half,
            "You halved the p-value although the estimate points the other way. An estimate on the wrong side of zero "
            "is no evidence for the alternative, and its p-value is above a half.",
        )
    return number(
        f"You also planned in advance to test for evidence that the coefficient of `{predictor.name}` is "
        f"{alternative.words} zero. What is the p-value of that test? Give a proportion, to three significant figures.",
        answer,
        absolute_tolerance=0.01 * half,
        working=f"""The printed p-value, {digits(printed, 7)}, is the area of two equal tails. So the tail beyond
$t = {digits(t)}$ has area

$${digits(printed, 7)} / 2 = {digits(half)}.$$

{step}""",
        mistakes=[
            wrong_tail,
            (printed, "You gave the two-sided p-value for a one-sided test. The printed value counts both tails."),
            (2 * printed, "You doubled a p-value that was already two-sided. The printed value counts both tails."),
            (
                1 - printed,
                "You subtracted the two-sided p-value from 1. That is the area between the two tails. Find the area "
                "of one tail first, and then decide which side of $t$ you need.",
            ),
        ],
    )


@drill("One-sided and two-sided t-tests", see="lecture 6, Testing one coefficient", minutes=6, essential=True)
def t_test_of_a_value(rng: Generator) -> Question:
    data = study(rng, n=(13, 20), strengths=[rng.uniform(4, 5.5), 0, 0])
    tested, *others = data.predictors
    shown = printout(data.fit(pick_several(rng, data.predictors, 3)), without=LAST_LINES)
    weak = [predictor for predictor in others if 0.02 < shown.p_value[predictor.name] < 0.62]
    require(weak, "no p-value was suitable for halving")

    alternative = pick(rng, [DIFFERENT, GREATER, LESS])
    alpha = pick(rng, [0.1, 0.05, 0.05, 0.01])
    prompt = f"What is the critical value for the test of the coefficient of `{tested.name}`? Give a positive number."
    critical, quantiles = critical_t(rng, prompt, n=data.n, p=data.p, alpha=alpha, tails=1 if alternative.side else 2)

    side = alternative.side or pick(rng, [1, -1])
    size = size_of_t(rng, critical.answer)
    # Some of the one-sided tests that do not reject have an estimate on the wrong side, and perhaps far out.
    if alternative.side and size < critical.answer and rng.random() < 0.35:
        size = -size_of_t(rng, critical.answer)
    distance = side * size * shown.std_error[tested.name]
    value = rounded(shown.estimate[tested.name] - distance, 2)
    require(value * tested.direction > 0, "the hypothesised value had an unlikely sign")
    statistic = statistic_for_a_value(shown, tested.name, value, data.n, alternative)
    require(abs(statistic.answer) < 1.8 * critical.answer, "the result of the test was obvious")

    source = pick(rng, ["An earlier study", "A rule of thumb", "A published report"])
    text = (
        f"{data.story()}\n\n{shown}\n\n{source} puts the coefficient of `{tested.name}` at ${digits(value)}$. Before "
        f"seeing the data, you decided to test at the {alpha:.0%} level for evidence that the coefficient is "
        f"**{alternative.words}** ${digits(value)}$. {ASSUMPTIONS}\n\n{quantiles}"
    )
    conclusion = conclusion_about_a_value(rng, tested.name, value, alternative, statistic.answer, critical.answer)
    return Question(text, [statistic, critical, conclusion, one_sided_p_value(shown, pick(rng, weak))])


# A sum or a difference of two coefficients


@dataclass(frozen=True)
class Pair:
    """An invented setting with two predictors in the same units, so that their slopes can be compared."""

    #: With {} for the number of observations.
    opening: str
    response: str
    names: tuple[str, str]
    meaning: str
    #: A usual size for each slope.
    slope: float
    #: The sign of the correlation between the two predictors.
    correlation: int


PAIRS = [
    Pair(
        "A retailer has data on {} regions.",
        "weekly sales, in thousands of dollars",
        ("radio", "online"),
        "the spending on radio and on online advertising, in thousands of dollars",
        3.2,
        1,
    ),
    Pair(
        "A college has data on {} students.",
        "the score in the final exam, in points",
        ("alone", "group"),
        "the weekly hours of study alone and in a group",
        1.8,
        -1,
    ),
    Pair(
        "An agronomist has data on {} fields of wheat.",
        "the yield per hectare, in kilograms",
        ("early", "late"),
        "the kilograms of nitrogen per hectare that were applied early and late in the season",
        14,
        -1,
    ),
    Pair(
        "A valuer has data on {} houses.",
        "the price, in thousands of euros",
        ("downstairs", "upstairs"),
        "the floor areas of the two storeys, in square metres",
        2.4,
        1,
    ),
    Pair(
        "A labour economist has data on {} workers.",
        "the hourly wage, in dollars",
        ("current", "earlier"),
        "the years worked for the current employer and for earlier ones",
        0.7,
        -1,
    ),
    Pair(
        "A courier firm has data on {} delivery rounds.",
        "the time taken, in minutes",
        ("deliveries", "collections"),
        "the numbers of parcels delivered and collected",
        3.5,
        -1,
    ),
    Pair(
        "A clinic has data on {} young adults.",
        "height, in centimetres",
        ("mother", "father"),
        "the heights of the two parents, in centimetres",
        0.42,
        1,
    ),
    Pair(
        "A dairy adviser has data on {} cows.",
        "the daily yield of milk, in litres",
        ("grain", "silage"),
        "the daily amounts of two kinds of feed, in kilograms",
        1.1,
        -1,
    ),
    Pair(
        "A bus company has data on {} daily bus shifts.",
        "the fuel used, in litres",
        ("north", "south"),
        "the distances driven north and south of the river, in tens of kilometres",
        3.6,
        -1,
    ),
    Pair(
        "A water company has data on {} years at one reservoir.",
        "the yearly inflow, in millions of cubic metres",
        ("winter", "spring"),
        "the rainfall in those two seasons, in centimetres",
        1.5,
        1,
    ),
    Pair(
        "A hotel has data on {} days.",
        "the time spent on cleaning, in minutes",
        ("east", "west"),
        "the numbers of rooms that were occupied in its east and west wings",
        27,
        1,
    ),
    Pair(
        "A restaurant guide has data on {} restaurants.",
        "the price of a dinner, in dollars",
        ("food", "decor"),
        "ratings of the food and of the decor, each out of 30 points",
        1.7,
        1,
    ),
]


@dataclass(frozen=True)
class Combination:
    """The first of two slopes, plus or minus the second, with the numbers that are printed."""

    sign: int
    estimates: tuple[float, float]
    errors: tuple[float, float]
    covariance: float

    @property
    def operator(self) -> str:
        return "+" if self.sign > 0 else "-"

    @property
    def symbols(self) -> str:
        return rf"\beta_1 {self.operator} \beta_2"

    @property
    def estimate(self) -> float:
        return self.estimates[0] + self.sign * self.estimates[1]

    @property
    def se(self) -> float:
        return self.se_with(2 * self.sign)

    def se_with(self, covariances: int) -> float:
        """The standard error, if the covariance is counted so many times."""
        return sqrt(self.errors[0] ** 2 + self.errors[1] ** 2 + covariances * self.covariance)


def combination_and_value(rng: Generator, pair: Pair, critical: float) -> tuple[Combination, float]:
    """A sum or a difference, and a value for it that is about as far from the estimate as a test can detect."""
    sign = pick(rng, [-1, -1, 1])
    first, second = (rounded(pair.slope * rng.uniform(0.07, 0.14), 3) for _ in range(2))
    # When two predictors rise together, the estimates of their slopes are negatively correlated.
    covariance = rounded(-pair.correlation * rng.uniform(0.25, 0.65) * first * second, 3)
    se = sqrt(first**2 + second**2 + 2 * sign * covariance)
    distance = pick(rng, [1, -1]) * size_of_t(rng, critical) * se
    if sign > 0:
        value = rounded(2 * pair.slope * rng.uniform(0.9, 1.1), 2)
        total, gap = value + distance, pair.slope * rng.uniform(-0.4, 0.4)
    else:
        value = 0
        total, gap = 2 * pair.slope * rng.uniform(0.9, 1.1), distance
    estimates = (rounded((total + gap) / 2, 3), rounded((total - gap) / 2, 3))
    return Combination(sign, estimates, (first, second), covariance), value


def error_of_combination(both: Combination) -> Number:
    first, second = both.errors
    variance, cross = both.se**2, 2 * both.sign * both.covariance
    variances_add = "Square each standard error first, and then allow for the covariance."
    mistakes = [
        (
            both.se_with(0),
            "You left out the covariance. The two estimates come from the same data, and are correlated. The "
            "variance of their sum or difference has a term for that.",
        ),
        (
            both.se_with(-2 * both.sign),
            "You gave the covariance term the wrong sign. Twice the covariance is added for a sum and subtracted for "
            "a difference, and the covariance keeps its own sign.",
        ),
        (both.se_with(both.sign), "You counted the covariance once, and not twice. Its term has a factor of 2."),
        (first + second, f"You added standard errors, and not variances. {variances_add}"),
        (variance, "You gave the variance, and not the standard error. Take its square root."),
    ]
    if both.sign < 0:
        mistakes.append((abs(first - second), f"You subtracted one standard error from the other. {variances_add}"))
    return number(
        rf"What is the standard error of $\hat\beta_1 {both.operator} \hat\beta_2$?",
        both.se,
        points=2,
        tolerance=0.003,
        also=[sqrt(rounded(first**2, 3) + rounded(second**2, 3) + rounded(cross, 3))],
        working=rf"""Add the two variances, and {"add" if both.sign > 0 else "subtract"} twice the covariance. The
variances are the squares of the standard errors:

$${digits(first)}^2 + {digits(second)}^2 = {digits(first**2 + second**2, 5)}.$$

The covariance term is

$${digits(2 * both.sign)} \times {bracketed(both.covariance)} = {digits(cross)}.$$

So the estimated variance is ${digits(first**2 + second**2, 5)} {signed(cross)} = {digits(variance)}$, and

$$\mathrm{{se}} = \sqrt{{{digits(variance)}}} = {digits(both.se)}.$$""",
        mistakes=mistakes,
    )


def statistic_of_combination(both: Combination, value: float, n: int) -> Number:
    distance = both.estimate - value
    t = distance / both.se
    mistakes = [
        (-t, "You gave t the wrong sign. The numerator is the estimate minus the hypothesised value."),
        (distance / both.se**2, BY_THE_VARIANCE),
        (t * sqrt(n), ROOT_N_AGAIN),
    ]
    if value:
        tests_zero = f"You tested zero, and not the hypothesised value. Subtract {digits(value)} from the estimate."
        mistakes.append((both.estimate / both.se, tests_zero))
    return number(
        f"What is the $t$ statistic for $H_0: {both.symbols} = {digits(value)}$, with its sign?",
        t,
        also=[(rounded(both.estimate, 3) - value) / both.se],
        from_earlier=f"{bracketed(distance, 7)} / part1",
        working=rf"""The estimate of ${both.symbols}$ is

$${digits(both.estimates[0])} {both.operator} {digits(both.estimates[1])} = {digits(both.estimate)}.$$

Subtract the hypothesised value, and divide by the standard error:

$$t = \frac{{{digits(both.estimate)} - {digits(value)}}}{{{digits(both.se)}}} = {digits(t)}.$$""",
        mistakes=mistakes,
    )


def conclusion_about_combination(rng: Generator, both: Combination, value: float, critical: float, df: int) -> Choice:
    if both.sign > 0:
        null, alternative = f"add up to {digits(value)}", f"do not add up to {digits(value)}"
    else:
        null, alternative = "are equal", "are not equal"
    reject = f"Reject $H_0$. There is evidence that the two coefficients {alternative}."
    retain = f"Do not reject $H_0$. It is plausible that the two coefficients {null}."
    says_certain = (f"Reject $H_0$. {pick(rng, PROOFS)} that the two coefficients {alternative}.", TAKEN_AS_CERTAIN)
    if both.sign < 0 and rng.random() < 0.5:
        require(abs(both.estimate) < critical * sum(both.errors), "the separate intervals did not overlap")
        on_overlap = (
            "Two separate intervals can overlap although the difference is significant. That check ignores the "
            "covariance, and adds standard errors in place of variances."
        )
        misreading = (
            "Do not reject $H_0$. Two coefficients never differ significantly if their 95% intervals overlap.",
            f"You judged a difference by whether two intervals overlap. {on_overlap}",
        )
    else:
        on_overlap = ""
        misreading = (
            f"Do not reject $H_0$. {pick(rng, PROOFS)} that the two coefficients {null}.",
            f"{TAKEN_AS_PROOF} The test would not reject any value in the confidence interval.",
        )
    size = abs(both.estimate - value) / both.se
    rejects = size > critical
    wrong_decision = (
        f"You made the wrong decision from t and the table. Use the 0.975 quantile on {df} degrees of freedom, and "
        r"reject only if $\lvert t \rvert$ is above it."
    )
    verdict = f"There is evidence that the coefficients {alternative}." if rejects else "That does not prove $H_0$."
    return choice(
        f"What do you conclude from a two-sided test of $H_0: {both.symbols} = {digits(value)}$ at the 5% level?",
        reject if rejects else retain,
        wrong=[(retain if rejects else reject, wrong_decision), misreading, says_certain],
        working=rf"""The test has $n - p - 1 = {df}$ degrees of freedom, as it would for one coefficient. The 0.975
quantile is $t^\ast = {digits(critical)}$. Our $\lvert t \rvert = {digits(size)}$ is {"above" if rejects else "below"}
it, so we {"reject" if rejects else "do not reject"} $H_0$. {verdict} {on_overlap}""".strip(),
        from_earlier=Decision("abs(part2)", critical, above=reject, below=retain),
    )


def margin_of_combination(both: Combination, pair: Pair, n: int, critical_part: Number) -> Number:
    critical = critical_part.answer
    margin = critical * both.se
    first, second = pair.names
    if both.sign > 0:
        meaning = f"the difference in the mean response that goes with one more unit of both `{first}` and `{second}`"
    else:
        meaning = f"the slope of `{first}` minus the slope of `{second}`"
    return number(
        f"A 95% confidence interval for ${both.symbols}$ is the estimate plus or minus a margin of error. What is that "
        "margin?",
        margin,
        tolerance=0.003,
        also=[rounded(critical, 3) * rounded(both.se, 3)],
        from_earlier=f"{digits(critical)} * part1",
        working=rf"""The margin of error is $t^\ast$ standard errors:

$${digits(critical)} \times {digits(both.se)} = {digits(margin)}.$$

So with 95% confidence, {meaning} is between ${digits(both.estimate - margin, 3)}$ and
${digits(both.estimate + margin, 3)}$.""",
        mistakes=[
            *((wrong * both.se, why) for wrong, why in critical_part.mistakes.items()),
            (2 * margin, "You gave the whole width of the interval. The margin of error is half of it."),
            (margin / sqrt(n), ROOT_N_AGAIN),
            (both.se, NO_CRITICAL_VALUE),
        ],
    )


@drill("Sum or difference of two coefficients", see="lecture 6, Comparing two coefficients", minutes=7, essential=True)
def sum_or_difference_of_coefficients(rng: Generator) -> Question:
    pair = pick(rng, PAIRS)
    n, p = int(rng.integers(11, 15)), pick(rng, [2, 3])
    # The critical value is not asked for, but its mistakes carry over to the margin of error.
    critical, quantiles = critical_t(rng, "", n=n, p=p, alpha=0.05)
    both, value = combination_and_value(rng, pair, critical.answer)

    first, second = pair.names
    rows = [(rf"`{name}` ($\beta_{j + 1}$)", both.estimates[j], both.errors[j]) for j, name in enumerate(pair.names)]
    if both.sign > 0:
        aim = f"An earlier study put the sum of the two coefficients at {digits(value)}, and you want to test this."
    else:
        aim = "You want to know whether the two coefficients differ."
    text = (
        f"{pair.opening.format(n)} The response is {pair.response}. The predictors `{first}` and `{second}` are "
        f"{pair.meaning}. The model has an intercept, and {'no' if p == 2 else 'one'} other predictor. The numbers are "
        f"invented.\n\n{table(['Predictor', 'Estimate', 'Standard error'], rows)}\n\nThe estimated covariance of these "
        f"two estimates is ${digits(both.covariance)}$. {aim} {ASSUMPTIONS}\n\n{quantiles}"
    )
    return Question(
        text,
        [
            error_of_combination(both),
            statistic_of_combination(both, value, n),
            conclusion_about_combination(rng, both, value, critical.answer, n - p - 1),
            margin_of_combination(both, pair, n, critical),
        ],
    )


# What a p-value and an interval mean


@dataclass(frozen=True)
class Finding:
    """A slope's two-sided p-value and its 95% interval, as they are printed."""

    data: Study
    predictor: Variable
    estimate: float
    p_value: float
    low: float
    high: float


def true_of_p_value(rng: Generator, found: Finding) -> list[Claim]:
    x, y, p = found.predictor.name, found.data.response.name, digits(found.p_value)
    per_cent, rest = f"{digits(100 * found.p_value)}%", f"{digits(100 * (1 - found.p_value))}%"
    # Two options that say the same thing could both be ruled out without thought, so only one of these is offered.
    definitions = [
        (
            f"If the true slope were 0, about {per_cent} of samples would give a $t$ at least this far from 0.",
            "That is the definition of a two-sided p-value.",
        ),
        (
            f"If the true slope were 0, about {rest} of samples would give a $t$ closer to 0 than this one.",
            "The p-value is the probability of the two tails, and the rest of the probability lies between them.",
        ),
        (
            f"If the true slope were 0, about {per_cent} of samples would give a p-value of {p} or less.",
            "Under $H_0$, the p-value is uniformly distributed.",
        ),
    ]
    return [
        pick(rng, definitions),
        (
            f"These data reject a slope of 0 at significance levels above {p}, and not at levels below it.",
            "A test rejects when its p-value is below its significance level.",
        ),
        (
            f"The p-value is a probability that was computed by supposing that the true slope of `{x}` is 0.",
            "We assume $H_0$, and then find a probability for the data.",
        ),
        (
            f"The p-value is for a test of whether `{x}` adds anything, given the other predictors.",
            "A t-test concerns one coefficient, with all the other predictors still in the model.",
        ),
        (
            f"The p-value would be the same if every value of `{y}` were multiplied by 100.",
            "The estimate and its standard error would change by the same factor, so $t$ would not change.",
        ),
    ]


def false_of_p_value(rng: Generator, found: Finding) -> list[Claim]:
    x, y = found.predictor.name, found.data.response.name
    per_cent, rest = f"{digits(100 * found.p_value)}%", f"{digits(100 * (1 - found.p_value))}%"
    of_hypothesis = (
        "You took a p-value for the probability that a hypothesis is true. A p-value is found by assuming $H_0$, so "
        "it cannot say how likely $H_0$ or $H_1$ is."
    )
    if found.p_value > 0.05:
        overstated = (
            f"The p-value is above 0.05, which shows that `{x}` has no effect on the mean of `{y}`.",
            f"{TAKEN_AS_PROOF} A result that is not significant is also consistent with slopes that are not zero.",
        )
    else:
        overstated = (
            f"The p-value is below 0.05, which shows that a change in `{x}` causes a change in `{y}`.",
            "You took a significant slope as proof of a cause. The test concerns an association, which a variable "
            "outside the model could produce.",
        )
    chances_of_hypotheses = [
        f"Given these data, the probability that the true slope of `{x}` is 0 is about {per_cent}.",
        f"Given these data, the probability that the true slope of `{x}` is not 0 is about {rest}.",
        f"The probability is about {per_cent} that the estimate is due to chance alone, with no true slope.",
    ]
    return [
        overstated,
        (pick(rng, chances_of_hypotheses), of_hypothesis),
        (
            f"If the true slope were 0, about {per_cent} of samples would give exactly this value of $t$.",
            "You took a p-value for the probability of the observed result alone. Any exact value of $t$ has "
            "probability zero. A p-value is the area of the tails.",
        ),
        (
            f"If the true slope were not 0, about {per_cent} of samples would give a $t$ at least this far from 0.",
            "You took a p-value to be computed under the alternative. A p-value assumes a slope of 0. With any other "
            "slope, the probability would depend on the size of that slope, which we do not know.",
        ),
        (
            f"If the study were repeated many times, about {rest} of the repeats would give a significant slope.",
            "You took one minus the p-value for the power of the test. One minus the p-value is not the chance that a "
            "repeat is significant. That chance depends on the true slope, which we do not know.",
        ),
        (
            f"The p-value is for a test of whether `{x}` is related to `{y}`, ignoring the other predictors.",
            "You forgot that a t-test depends on the other predictors in the model. A regression on this predictor "
            "alone would test a different hypothesis, and could give a very different p-value.",
        ),
        (
            f"The p-value measures the size of the slope, so any predictor with a smaller one matters more than `{x}`.",
            "You took a p-value for a measure of the size of a slope. A p-value depends on the standard error too. A "
            "tiny slope that is estimated precisely can have a very small p-value.",
        ),
    ]


def claims_about_interval(rng: Generator, found: Finding) -> tuple[list[Claim], list[Claim]]:
    """True statements, and false ones."""
    x, y, subjects = found.predictor.name, found.data.response.name, found.data.setting.subjects
    between = f"between ${with_zeros(found.low)}$ and ${with_zeros(found.high)}$"
    margin = (found.high - found.low) / 2
    inside, outside = (
        digits(found.estimate + pick(rng, [1, -1]) * rng.uniform(*margins) * margin, 2)
        for margins in [(0.3, 0.7), (1.3, 1.8)]
    )
    a_test = "A two-sided test at the 5% level"
    duality = "The interval contains exactly the values that the two-sided test at the 5% level does not reject."
    is_inside, is_outside = f"{duality} Here ${inside}$ is {between}.", f"{duality} Here ${outside}$ is not {between}."
    wrong_way = "You misread the link between an interval and a test."
    more_confidence = "More confidence needs a larger critical value, and so a wider interval."
    root_n = r"A standard error shrinks roughly like $1/\sqrt{n}$."
    coverages = [
        (
            "In repeated samples, about 95% of the intervals made in this way would contain the true slope.",
            "The 95% is the coverage, which is the success rate of the method.",
        ),
        (
            "In about 5% of repeated samples, the interval made in this way would miss the true slope.",
            "The method has a coverage of 95%, so it fails in the other 5% of samples.",
        ),
    ]
    true = [
        pick(rng, coverages),
        (
            f"The true slope is a fixed number, and we cannot be sure whether it is {between}.",
            "It is the ends of the interval that are random. Any one interval may be among the 5% that fail.",
        ),
        (f"{a_test} would not reject the hypothesis that the slope is ${inside}$.", is_inside),
        (f"{a_test} would reject the hypothesis that the slope is ${outside}$.", is_outside),
        ("A 90% confidence interval from the same data would be narrower than this one.", more_confidence),
        (f"With four times as many {subjects} like these, the interval would be about half as wide.", root_n),
    ]
    false = [
        (
            f"In repeated samples, 95% of the estimates of the slope would lie {between}.",
            "You took a confidence interval for a range of future estimates. Estimates vary around the true slope, "
            "and this interval is centred on our own estimate, which has an error too.",
        ),
        (
            f"The true slope is a random number, which falls {between} with probability 0.95.",
            "You treated the true slope as random and the interval as fixed. The slope is one fixed number. It is the "
            "interval that changes from sample to sample.",
        ),
        (
            f"For 95% of {subjects}, one more unit of `{x}` would change `{y}` by {between}.",
            "You took a confidence interval for a range of individual cases. The interval concerns one coefficient, "
            "which describes the mean response. It does not say how single cases vary.",
        ),
        (
            "In repeated samples, about 95% of the intervals made in this way would contain their own estimate, and 5% "
            "would not.",
            "You took the estimate for the target of a confidence interval. Every interval is centred on its own "
            "estimate, and so always contains it.",
        ),
        (
            f"Since the assumptions hold, the true slope of `{x}` is certain to be {between}.",
            "You took a confidence interval to be certain. Even when every assumption holds, the method sometimes "
            "fails.",
        ),
        (f"{a_test} would reject the hypothesis that the slope is ${inside}$.", f"{wrong_way} {is_inside}"),
        (f"{a_test} would not reject the hypothesis that the slope is ${outside}$.", f"{wrong_way} {is_outside}"),
        (
            "A 99% confidence interval from the same data would be narrower than this one.",
            f"You took a higher confidence level to give a narrower interval. {more_confidence}",
        ),
        (
            f"With twice as many {subjects} like these, the interval would be about half as wide.",
            f"You took the width of an interval to fall in proportion to the sample size. {root_n}",
        ),
    ]
    return true, false


def odd_one_out(rng: Generator, topic: str, idea: str, true: list[Claim], false: list[Claim]) -> Choice:
    """One true statement among false ones, or one false statement among true ones."""
    if rng.random() < 0.6:
        statement, reason = pick(rng, true)
        return choice(
            f"Which statement about the {topic} is **true**?",
            statement,
            wrong=pick_several(rng, false, 3),
            working=f"{idea}\n\nThis statement is true: “{statement}” {reason}",
        )
    statement, explanation = pick(rng, false)
    _, _, reason = explanation.partition(". ")
    return choice(
        f"Three of these statements about the {topic} are true. Which one is **false**?",
        statement,
        wrong=[
            (other, f"You took a true statement about a {topic} to be false. {why}")
            for other, why in pick_several(rng, true, 3)
        ],
        working=f"{idea}\n\nThis statement is false: “{statement}” {reason}",
    )


def what_to_report(rng: Generator, found: Finding) -> Choice:
    significant = found.p_value < 0.05
    near, far = sorted([abs(found.low), abs(found.high)])
    negligible, matters, unsure = "it is negligible", "it is not negligible", "it may or may not be negligible"
    limits = {negligible: far * rng.uniform(1.2, 1.7), unsure: near + (far - near) * rng.uniform(0.3, 0.7)}
    if significant:
        limits[matters] = near * rng.uniform(0.5, 0.8)
    size = pick(rng, list(limits))
    limit = rounded(limits[size], 2)
    require(all(abs(limit / end - 1) > 0.05 for end in (near, far)), "the limit was too near an end of the interval")

    def report(is_significant: bool, its_size: str) -> str:
        if its_size == unsure:
            opening = "There is evidence that the slope is not 0" if is_significant else "The slope could be 0"
            return f"{opening}, and {unsure}."
        if is_significant:
            return f"There is evidence that the slope is not 0, and that {its_size}."
        return f"The slope could be 0, and there is evidence that {its_size}."

    def explanation(is_significant: bool, its_size: str) -> str:
        if is_significant != significant:
            return "You misjudged whether the slope is significant. Look at whether the interval contains 0."
        mistakes = {
            (False, negligible): "You took a slope that is not significant to be negligible. It may only be imprecise.",
            (False, unsure): "You left the size of a slope open although its interval settles it. A slope that is not "
            "significant can still be shown to be small.",
            (True, negligible): "You called a slope negligible although its interval has values that would matter.",
            (True, matters): "You took a significant slope to be a large one. A small p-value does not show that.",
            (True, unsure): "You left the size of a slope open although its interval settles it. The size is open only "
            "if the interval has both negligible values and larger ones.",
        }
        compare = f"Compare the whole interval with the range from ${digits(-limit)}$ to ${digits(limit)}$."
        return f"{mistakes[is_significant, its_size]} {compare}"

    reports = [(True, negligible), (True, matters), (True, unsure), (False, negligible), (False, unsure)]
    position = {negligible: "wholly inside", matters: "wholly outside", unsure: "partly inside and partly outside"}
    return choice(
        f"The slope would be negligible in practice if it were between ${digits(-limit)}$ and ${digits(limit)}$. "
        "Going by the 95% interval, what should the report say?",
        report(significant, size),
        wrong=[(report(*other), explanation(*other)) for other in reports if other != (significant, size)],
        working=f"""There are two separate questions. Zero is {"outside" if significant else "inside"} the interval, so
the slope is {"" if significant else "not "}significant at the 5% level. To judge its size, compare the interval with
the range from ${digits(-limit)}$ to ${digits(limit)}$. The interval is {position[size]} that range. So we report:
“{report(significant, size)}” The p-value alone could not have told us this.""",
    )


@drill("What a p-value and an interval mean", see="lecture 6, What a large p-value does not show", minutes=4)
def meaning_of_p_values_and_intervals(rng: Generator) -> Question:
    data = study(rng, n=(80, 300), p=3, simulated=True)
    predictor, fit = pick(rng, data.predictors), data.fit()
    # Adding a multiple of a predictor to the response changes its slope and not its standard error, so t can be chosen.
    t = rng.uniform(*pick(rng, [(0.85, 1.7), (2.3, 3.3)]))
    se = fit.std_error[predictor.name]
    estimate, margin = predictor.direction * t * se, special.stdtrit(fit.df_resid, 0.975) * se
    found = Finding(
        data,
        predictor,
        estimate=rounded(estimate, 3),
        p_value=rounded(2 * special.stdtr(fit.df_resid, -t), 2),
        low=rounded(estimate - margin, 3),
        high=rounded(estimate + margin, 3),
    )
    text = (
        f"{data.story()} In the model with all three predictors, the estimated slope of `{predictor.name}` is "
        f"${with_zeros(found.estimate)}$. The two-sided t-test of a slope of 0 has a p-value of "
        f"{digits(found.p_value)}, and the 95% confidence interval runs from ${with_zeros(found.low)}$ to "
        f"${with_zeros(found.high)}$. {ASSUMPTIONS}"
    )
    p_value_idea = (
        "A p-value is the probability, if $H_0$ is true, of a statistic at least as extreme as ours. Here $H_0$ says "
        f"that the slope of `{predictor.name}` is 0 in the model that also has the other predictors."
    )
    interval_idea = (
        "The true slope is fixed, and the interval changes from sample to sample. The method gives an interval that "
        "contains the true slope in 95% of samples."
    )
    return Question(
        text,
        [
            odd_one_out(rng, "p-value", p_value_idea, true_of_p_value(rng, found), false_of_p_value(rng, found)),
            odd_one_out(rng, "confidence interval", interval_idea, *claims_about_interval(rng, found)),
            what_to_report(rng, found),
        ],
    )
