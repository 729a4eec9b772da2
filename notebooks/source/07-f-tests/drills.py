"""The drills of lecture 7."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from numpy.random import Generator

from autograder.questions import (
    Choice,
    Decision,
    Number,
    Question,
    Study,
    choice,
    count,
    decimals_for,
    digits,
    drill,
    f_table,
    joined,
    listed,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    study,
    table,
)

ASSUMPTIONS = "Suppose that the errors are independent and normal, with mean zero and constant variance."

NOT_DIVIDED_BY_R = "You did not divide the extra sum of squares by its degrees of freedom."
DIVIDED_BY_P = (
    "You divided the extra sum of squares by the number of slopes in the full model. Divide it by the number of "
    "predictors that are dropped."
)
REDUCED_VARIANCE = (
    r"You used the reduced model's s² in the denominator. That $s^2$ tends to overestimate $\sigma^2$ when $H_0$ is "
    "false, so $F$ uses the full model's."
)
WRONG_RESIDUAL_DF = (
    "You used the wrong residual degrees of freedom. They are $n - p - 1$, since the full model loses one for each of "
    "its $p$ slopes and one for the intercept."
)
SSE_NOT_DIVIDED = "You did not divide SSE by its degrees of freedom."
NO_MEAN_SQUARES = "You left the degrees of freedom out of F."
TOTAL_VARIANCE = "You used SST and not SSE in the denominator of F."
INTERCEPT_COUNTED = "You counted the intercept in the regression's degrees of freedom."


class Conclusions(NamedTuple):
    """The two sound conclusions of an F-test, and the two that claim too much."""

    reject: str
    retain: str
    says_all: str
    says_proved: str


def about_coefficients(terms: Sequence[str]) -> Conclusions:
    names = listed(terms)
    return Conclusions(
        f"Reject $H_0$. There is evidence that at least one of {names} has a nonzero coefficient.",
        f"Do not reject $H_0$. The data are consistent with {names} having coefficients of zero.",
        f"Reject $H_0$. There is evidence that each and every one of {names} has a nonzero coefficient.",
        f"Do not reject $H_0$. The test has shown that {names} have coefficients of zero.",
    )


def joint_conclusion(
    rng: Generator, level: float, f: float, critical: float, df: tuple[int, int], says: Conclusions, part: str = "part1"
) -> Choice:
    """The conclusion of an F-test, whose statistic was asked for in `part`."""
    rejects = f > critical
    wrong_decision = (
        f"You made the wrong decision from F and the table. Use the {1 - level:g} quantile on {df[0]} and {df[1]} "
        "degrees of freedom, and reject only if $F$ is above it."
    )
    # Which misreading is offered does not depend on the result, or it would give the result away.
    says_all = (
        says.says_all,
        "You took a rejection to mean that every coefficient is nonzero. One is enough to make $H_0$ false, and the "
        "test does not say which one.",
    )
    says_proved = (
        says.says_proved,
        "You took a failure to reject as proof of the null hypothesis. Small effects are often missed, so the test "
        "can never show that a coefficient is zero.",
    )
    if rejects:
        verdict = (
            "We reject $H_0$. There is evidence that at least one of the tested coefficients is not zero, but the test "
            "does not say which."
        )
    else:
        verdict = "We do not reject $H_0$. That does not show that the coefficients are zero."
    return choice(
        f"What do you conclude at the {level:.0%} level?",
        says.reject if rejects else says.retain,
        wrong=[(says.retain if rejects else says.reject, wrong_decision), pick(rng, [says_all, says_proved])],
        working=rf"""Only a large $F$ counts against $H_0$, so the critical value is the {1 - level:g} quantile of
$F_{{{df[0]},\, {df[1]}}}$, which is {digits(critical)}. Our $F = {digits(f)}$ is {"above" if rejects else "below"} it.
{verdict}""",
        from_earlier=Decision(part, critical, above=says.reject, below=says.retain),
    )


#: Who runs the tests, the response, the predictor, and the places that have separate samples.
REPEATED_STUDIES = [
    ("A supermarket chain", "weekly sales", "shelf space", "shops"),
    ("A health service", "recovery time", "age", "hospitals"),
    ("An education authority", "exam score", "class size", "districts"),
    ("An agronomist", "yield", "sowing depth", "farms"),
    ("An ecologist", "the weight of fish", "water temperature", "lakes"),
    ("A manufacturer", "the strength of a weld", "air humidity", "factories"),
    ("A labour economist", "hourly wage", "height", "countries"),
    ("A bus company", "journey time", "rainfall", "cities"),
    ("A forester", "tree growth", "soil acidity", "forests"),
    ("A psychologist", "reaction time", "hours of sleep", "laboratories"),
    ("A dairy adviser", "milk yield", "hours of light", "herds"),
    ("An estate agent", "house price", "distance from a park", "towns"),
]


def chance_of_any_error(m: int, level: float) -> Number:
    none = (1 - level) ** m
    return number(
        f"Suppose that every null hypothesis is true, and that each test is run at the {level:.0%} level. What is the "
        "probability of at least one Type I error? Give it as a proportion.",
        1 - none,
        absolute_tolerance=0.001,
        working=f"""Each test avoids a Type I error with probability {1 - level:g}. The tests are independent, so these
probabilities multiply:

$$P(\\text{{none}}) = {1 - level:g}^{{{m}}} = {none:.4f}.$$

"At least one" is the complementary event:

$$1 - {none:.4f} = {1 - none:.4f}.$$

This is the family-wise error rate. It is far above the {level:g} of one test.""",
        mistakes=[
            (
                m * level,
                "You added the levels of the tests. Their sum is the expected *number* of errors, and only an upper "
                "bound for the probability of at least one. First find the probability that no test makes an error.",
            ),
            (none, "You gave the probability of no Type I error. The question asks for the complementary event."),
            (
                m * level * (1 - level) ** (m - 1),
                "You gave the probability of exactly one Type I error. At least one also includes two or more, so it "
                "is easier to start from the probability of none.",
            ),
            (level, f"You gave the error rate of a single test. Each of the {m} tests is a new chance of an error."),
            (
                1 - level**m,
                "You raised the level to a power, and not 1 minus the level. That power is the probability that "
                "*every* test makes an error. You need the probability that none does.",
            ),
            (
                1 - (1 - level / 2) ** m,
                "You halved the level of a two-sided test. The level already counts both tails, so each test makes a "
                f"Type I error with probability {level:g}.",
            ),
        ],
    )


def bonferroni_level(m: int, overall: float, uncorrected: float) -> Number:
    wrong_start = (
        "You divided the level of a single test, and not the family-wise error rate. Start from the rate that is "
        f"allowed for the whole family, which is {overall:g}."
    )
    return number(
        f"The family-wise error rate must be at most {overall:g}. At what level does the Bonferroni correction run "
        "each test? Give it as a proportion.",
        overall / m,
        tolerance=0.005,
        working=f"""The probability of at least one error is at most the sum of the {m} levels. So share the
{overall:g} equally among the tests:

$${overall:g} / {m} = {digits(overall / m)}.$$

This would work even if the tests were not independent.""",
        mistakes=[
            *([(uncorrected / m, wrong_start)] if uncorrected != overall else []),
            (
                overall / m / 2,
                "You halved the level of a two-sided test. The level already counts both tails. Halve it only to "
                "find the area in one tail.",
            ),
            (
                overall * m,
                "You multiplied the level by the number of tests. That would make errors more likely. The correction "
                "makes each test stricter.",
            ),
            (
                1 - (1 - overall) ** (1 / m),
                "You gave the exact level for independent tests, and not Bonferroni's. Yours is valid here, and is "
                "called the Šidák correction. Bonferroni's is a little smaller, and does not need independence.",
            ),
        ],
    )


def upper_tail_area(overall: float, each: float) -> Number:
    return number(
        f"With the Bonferroni correction for a family-wise error rate of {overall:g}, each test rejects when $|t|$ is "
        "above a critical value $t^*$. What area under the $t$ density lies to the right of $t^*$?",
        each / 2,
        from_earlier="part2 / 2",
        working=f"""A two-sided test puts half of its level in each tail:

$${digits(each)} / 2 = {digits(each / 2)}.$$

So $t^*$ is the {1 - each / 2:.5f} quantile of the test's $t$ distribution.""",
        mistakes=[
            (
                each,
                "You did not halve the level for the two tails. The test also rejects when $t$ is below $-t^*$, and "
                "the two areas together must equal its level.",
            ),
            (
                each / 4,
                "You halved the level twice. Divide by the number of tests to get each test's level, and then split "
                "that once between the two tails.",
            ),
            (
                each * 2,
                "You doubled the level, where you should split it between the tails. The two areas together must "
                "equal the level of the test.",
            ),
            (
                1 - each / 2,
                "You gave an area to the left of the critical value. A table of quantiles uses the area to the left, "
                "but the question asks for the small area in the right tail.",
            ),
            (
                overall / 2,
                f"You left out the Bonferroni correction. The {overall:g} is for the whole family, so find the level "
                "of each test before you split it between the tails.",
            ),
        ],
    )


def bonferroni_rejections(rng: Generator, overall: float, each: float) -> Number:
    """There are p-values on both sides of each threshold that a student may use, and none is close to one."""
    very_small, small, moderate = pick(
        rng, [(0, 1, 3), (0, 1, 2), (1, 1, 2), (0, 2, 2), (2, 1, 1), (1, 2, 1), (3, 1, 1)]
    )
    drawn = [
        *rng.uniform(0.05 * each, 0.42 * each, very_small),
        *rng.uniform(0.58 * each, 0.9 * each, small),
        *rng.uniform(1.15 * each, 0.9 * overall, moderate),
        *rng.uniform(1.15 * overall, 3 * overall, 6 - very_small - small - moderate),
    ]
    p_values = [digits(value, 2) for value in sorted(drawn)]
    rejected = very_small + small
    # Each term is 1 if that p-value is below the student's own level, and otherwise 0.
    terms = [f"(1 + (part2 - {value}) / abs(part2 - {value})) / 2" for value in p_values]
    return count(
        f"When the tests are run, the six smallest two-sided p-values are {joined(p_values)}. How many null hypotheses "
        f"are rejected with the Bonferroni correction, for a family-wise error rate of {overall:g}?",
        rejected,
        from_earlier=" + ".join(terms),
        working=f"""A two-sided p-value already counts both tails, so compare it with the level of each test,
{digits(each)}. Only {joined(p_values[:rejected])} {"is" if rejected == 1 else "are"} below that. Without the
correction, {rejected + moderate} slopes would have been significant at the {overall:.0%} level.""",
        mistakes=[
            (
                rejected + moderate,
                f"You compared the p-values with the uncorrected level. The {overall:g} is for the whole family of "
                "tests, and each p-value must be below the level of its own test.",
            ),
            (
                very_small,
                "You compared two-sided p-values with the area in one tail. They already count both tails, so compare "
                "them with the whole level of each test.",
            ),
        ],
    )


@drill("Many tests and the Bonferroni correction", see="lecture 7, Multiple testing", minutes=6)
def family_wise_error_rate(rng: Generator) -> Question:
    analyst, response, predictor, places = pick(rng, REPEATED_STUDIES)
    m = int(rng.integers(8, 36))
    # If one were twice the other, to start from the wrong one would look like halving for the two tails.
    level, overall = pick(rng, [(0.05, 0.05)] * 3 + [(0.02, 0.05), (0.01, 0.05), (0.02, 0.1), (0.01, 0.1)])
    text = (
        f"{analyst} regresses {response} on {predictor} in each of {m} {places}, and runs a two-sided t-test of "
        rf"$H_0 : \beta_1 = 0$ in each. The samples are separate, so the {m} tests are independent. {ASSUMPTIONS} "
        "The numbers are invented."
    )
    parts = [
        chance_of_any_error(m, level),
        bonferroni_level(m, overall, level),
        upper_tail_area(overall, overall / m),
        bonferroni_rejections(rng, overall, overall / m),
    ]
    return Question(text, parts)


@drill("Partial F-test from two printouts", see="lecture 7, The partial F-test", minutes=6, essential=True)
def partial_f_from_printouts(rng: Generator) -> Question:
    kept, r = pick(rng, [(1, 2), (2, 2), (3, 2), (1, 3), (2, 3)])
    data = study(rng, n=(18, 45), p=kept + r)
    kept_terms = pick_several(rng, data.predictors, kept)
    dropped = [term.name for term in data.predictors if term not in kept_terms]
    smaller, larger = data.fit(kept_terms), data.fit()
    level = pick(rng, [0.05, 0.05, 0.01])
    quantiles = f_table(rng, (r, larger.df_resid))
    critical = quantiles.at(1 - level, r, larger.df_resid)
    # Printouts are slow to make, so this comes first.
    unrounded_f = (smaller.sse - larger.sse) / r / larger.sigma**2
    require(0.3 * critical < unrounded_f < 1.9 * critical, "the result of the test was obvious")

    reduced, full = (printout(fit, without=["Coefficients"]) for fit in (smaller, larger))
    sse_reduced, sse = reduced.s**2 * reduced.df, full.s**2 * full.df
    extra = sse_reduced - sse
    f = extra / r / full.s**2
    f_from_r_squared = (full.r_squared - reduced.r_squared) / r / ((1 - full.r_squared) / full.df)

    text = (
        f"{data.story()} Here are the last lines of the summaries of two fits.\n\n{reduced}\n\n{full}\n\n"
        f"You want to test whether {listed(dropped)} can {'both' if r == 2 else 'all'} be dropped from the larger "
        f"model. {ASSUMPTIONS}\n\n{quantiles}"
    )
    statistic = number(
        "What is the partial $F$ statistic? Keep all the printed digits in your working.",
        f,
        points=3,
        also=[f_from_r_squared, (rounded(sse_reduced, 3) - rounded(sse, 3)) / r / full.s**2],
        working=rf"""A printout gives $s$, and $\mathrm{{SSE}} = s^2 \times \text{{df}}$. So

$$\mathrm{{SSE}}_\text{{red}} = {digits(reduced.s)}^2 \times {reduced.df} = {digits(sse_reduced, 5)},$$

$$\mathrm{{SSE}} = {digits(full.s)}^2 \times {full.df} = {digits(sse, 5)}.$$

The reduced model drops $r = {r}$ predictors. The denominator is $s^2$ from the *full* model, which estimates
$\sigma^2$ whether or not $H_0$ is true:

$$F = \frac{{({digits(sse_reduced, 5)} - {digits(sse, 5)}) / {r}}}{{{digits(full.s)}^2}} = {digits(f)}.$$

The two values of $R^2$ give a shorter route, with the same result apart from rounding:

$$F = \frac{{({digits(full.r_squared)} - {digits(reduced.r_squared)}) / {r}}}
{{(1 - {digits(full.r_squared)}) / {full.df}}} = {digits(f_from_r_squared)}.$$""",
        mistakes=[
            (
                extra / full.s**2,
                f"{NOT_DIVIDED_BY_R} Here {r} predictors are dropped, and $F$ compares the decrease in SSE *per "
                "predictor* with $s^2$.",
            ),
            (extra / data.p / full.s**2, DIVIDED_BY_P),
            (extra / r / reduced.s**2, REDUCED_VARIANCE),
            (
                (reduced.s * reduced.df - full.s * full.df) / r / full.s,
                "You did not square the residual standard error. The printout gives $s$, and SSE is $s^2$ times its "
                "degrees of freedom.",
            ),
            # Adjusted R² is a linear function of s², so these two wrong methods give one number.
            *(
                (
                    change / r * full.df,
                    "You used adjusted R² in place of R², or s² in place of SSE. Those already allow for the "
                    "degrees of freedom. Use Multiple R-squared, or multiply each $s^2$ by its degrees of freedom.",
                )
                for change in (
                    (full.adj_r_squared - reduced.adj_r_squared) / (1 - full.adj_r_squared),
                    (reduced.s**2 - full.s**2) / full.s**2,
                )
            ),
            (
                (reduced.s**2 - full.s**2) / r / full.s**2,
                "You subtracted the two values of s², and not the two sums of squares. First multiply each $s^2$ by "
                "its own degrees of freedom, to get SSE.",
            ),
            (
                (reduced.s - full.s) / r / (full.s / full.df),
                "You took the residual standard error for SSE. It is $s$, so square it and multiply by its degrees "
                "of freedom.",
            ),
            (
                extra / r / sse,
                f"{SSE_NOT_DIVIDED} The denominator is $\\mathrm{{SSE}} / {full.df}$, which is $s^2$.",
            ),
            (
                full.f,
                "You gave the full model's overall F. That tests all the slopes, and we want to test only "
                f"{listed(dropped)}.",
            ),
        ],
    )
    conclusion = joint_conclusion(rng, level, f, critical, (r, full.df), about_coefficients(dropped))
    return Question(text, [statistic, conclusion])


class Comparable(NamedTuple):
    """A setting whose five predictors have the same units, so that it makes sense to compare their slopes."""

    analyst: str
    subjects: str
    response: str
    #: What the predictors measure, and a word or two for each.
    measure: str
    kinds: str
    #: A believable slope, and a believable standard deviation of the errors.
    slope: float
    sigma: float


# fmt: off
COMPARABLE = [
    Comparable("A retailer", "regions", "sales, in thousands of dollars",
               "the thousands of dollars spent on advertising",
               "on television, on radio, online, in print, on posters", 4, 25),
    Comparable("A college", "students", "the score in the final exam",
               "the scores", "in homework, in quizzes, in the project, in the midterm exam, in labs", 0.2, 6),
    Comparable("A letting agent", "flats", "the monthly rent, in euros",
               "the areas, in square metres, of",
               "the bedrooms, the living room, the kitchen, the balcony, the hall", 10, 110),
    Comparable("A courier firm", "delivery rounds", "the time taken, in minutes",
               "the numbers of stops at", "houses, flats, shops, offices, factories", 4, 14),
    Comparable("An agronomist", "fields", "the yield, in quintals per hectare",
               "the centimetres of rain in", "March, April, May, June, July", 0.8, 6),
    Comparable("A dairy adviser", "cows", "the daily yield of milk, in litres",
               "the kilograms eaten each day of", "hay, silage, barley, maize, oats", 1.2, 2.5),
    Comparable("A labour economist", "workers", "the hourly wage, in dollars",
               "the years spent in", "school, college, apprenticeships, earlier jobs, the present job", 0.6, 4),
    Comparable("A restaurant guide", "restaurants", "the price of a dinner, in dollars",
               "the ratings, out of 30, of", "the food, the decor, the service, the wine, the view", 0.8, 5),
    Comparable("A haulage firm", "journeys", "the fuel used, in litres",
               "the kilometres driven on", "motorways, main roads, country lanes, city streets, tracks", 0.3, 5),
    Comparable("A hotel", "days", "the time spent on cleaning, in hours",
               "the numbers of occupied", "single rooms, double rooms, family rooms, suites, studios", 0.6, 3),
    Comparable("An ecologist", "lakes", "the phosphorus per litre, in micrograms",
               "the square kilometres nearby of", "cereals, vegetables, pasture, orchards, vineyards", 1.6, 5),
    Comparable("A sports scientist", "athletes", "the energy used in a week, in megajoules",
               "the hours spent on", "running, cycling, swimming, rowing, climbing", 2.4, 6),
]
# fmt: on

#: How many slopes the null hypothesis makes equal to each other, and how many it sets to a given number. It always
#: makes both claims, and has two, three or four restrictions equally often.
HYPOTHESES = [(2, 1), (2, 1), (3, 1), (2, 2), (3, 2), (4, 1)]
SLOPES = range(1, 6)


@dataclass(frozen=True)
class Rewriting:
    """What a student does with the columns in one statement of a null hypothesis, and what is wrong with that."""

    columns: Sequence[str] = ()
    #: What is written after Y, such as " - 2x_1".
    offset: str = ""
    fault: str = ""


def sum_of(slopes: Sequence[int]) -> str:
    terms = " + ".join(f"x_{j}" for j in slopes)
    return terms if len(slopes) == 1 else f"({terms})"


def chain_of(slopes: Sequence[int]) -> str:
    return " = ".join(rf"\beta_{j}" for j in slopes)


def rewritings_for_equal(slopes: Sequence[int]) -> list[Rewriting]:
    """The right one comes first."""
    first, *others = (f"x_{j}" for j in slopes)
    return [
        Rewriting([sum_of(slopes)]),
        Rewriting(
            fault="You dropped the columns whose slopes are equal. That sets the slopes to zero, but $H_0$ lets them "
            "share any value. Give them one symbol in the model, and collect the terms."
        ),
        Rewriting(
            [first],
            fault="You kept only one of the columns whose slopes are equal. A column that is left out has a slope of "
            "zero. Give the equal slopes one symbol in the model, and collect the terms.",
        ),
        Rewriting(
            [f"({' - '.join([first, *others])})"],
            fault="You subtracted the columns whose slopes are equal. One coefficient on a difference gives the "
            "columns slopes of opposite signs. Give the equal slopes one symbol in the model, and collect the terms.",
        ),
        Rewriting(
            ["(" + r" \times ".join([first, *others]) + ")"],
            fault="You multiplied the columns whose slopes are equal. A product is an interaction, which the full "
            "model does not have. Give the equal slopes one symbol in the model, and collect the terms.",
        ),
    ]


def rewritings_for_known(slopes: Sequence[int], value: str) -> list[Rewriting]:
    """The right one comes first. All change the response, since the question says that a term can be moved."""
    term = value + sum_of(slopes)
    return [
        Rewriting(offset=f" - {term}"),
        Rewriting(
            [f"x_{j}" for j in slopes],
            offset=f" - {term}",
            fault="You kept a column as a predictor although its slope is given. Least squares would estimate a "
            f"coefficient for it, so nothing would hold the slope at {value}.",
        ),
        Rewriting(
            offset=f" - {sum_of(slopes)}",
            fault="You moved a column to the left side without its given slope. That sets the slope to 1, and "
            f"not to {value}.",
        ),
        Rewriting(
            offset=f" + {term}",
            fault="You moved a known term across the equation with the wrong sign. It is added on the right side of "
            "the model, so think what removes it from there.",
        ),
        Rewriting(
            offset=f" - {value}",
            fault="You subtracted the given slope itself from the response. That changes only the intercept. The known "
            "term is the slope times its column.",
        ),
    ]


def offered_models(rng: Generator, equal: Sequence[int], known: Sequence[int], value: str) -> list[Sequence[Rewriting]]:
    """The right one comes first. Two faults are offered alone and together, so that it is not the most typical."""
    claims = [rewritings_for_equal(equal), rewritings_for_known(known, value)]
    return list(product(*([right, pick(rng, wrong)] for right, *wrong in claims)))


def regression_in_words(rewritings: Sequence[Rewriting], free: Sequence[int]) -> str:
    columns = [f"x_{j}" for j in free] + [column for rewriting in rewritings for column in rewriting.columns]
    columns.sort(key=lambda column: column.partition("x_")[2])
    predictors = joined([f"${column}$" for column in columns]) if columns else "the intercept alone"
    return f"Regress $Y{''.join(rewriting.offset for rewriting in rewritings)}$ on {predictors}."


def reduced_model(rng: Generator, equal: Sequence[int], known: Sequence[int], value: str) -> Choice:
    free = [j for j in SLOPES if j not in (*equal, *known)]
    slopes = "slope" if len(known) == 1 else "slopes"
    answer, *wrong_models = offered_models(rng, equal, known, value)
    return choice(
        "Which regression fits the reduced model? Each one has an intercept.",
        regression_in_words(answer, free),
        wrong=[
            (regression_in_words(model, free), " ".join(step.fault for step in model if step.fault))
            for model in wrong_models
        ],
        working=rf"""Substitute $H_0$ into the full model. Call the common slope $\gamma$. Its terms add up to
$\gamma {sum_of(equal)}$, so one column, the sum, replaces the separate ones.

The term ${value}{sum_of(known)}$ has nothing to estimate, so subtract it from both sides. In the full model,
subtracting it from $Y$ only lowers the fitted {slopes} of {joined(f"$x_{j}$" for j in known)} by {value}. That model's
SSE stays the same, so the two values of SSE can be compared.""",
    )


def number_of_restrictions(equal: Sequence[int], known: Sequence[int]) -> Number:
    r = len(equal) - 1 + len(known)
    left = 5 - r
    advice = "Count how many fewer coefficients there are to estimate when $H_0$ is true."
    # Where two wrong methods give the same count, the later explanation is kept, and it is true of both.
    mistakes = {
        left: f"You counted the slopes that are left, and not the restrictions. {advice}",
        2: "You counted too few restrictions. A statement with several equals signs makes "
        f"several restrictions. {advice}",
        len(equal) + len(known): "You counted coefficients, and not restrictions. Slopes that are equal still have "
        f"one common value, which must be estimated. {advice}",
        5: "You counted all the slopes of the full model, and not the restrictions. That is right only if $H_0$ leaves "
        f"no slope to estimate. {advice}",
    }
    return count(
        "How many degrees of freedom, $r$, does the numerator of $F$ have?",
        r,
        working=f"""The full model has 5 slopes to estimate, and under $H_0$ only {left}
{"is" if left == 1 else "are"} left to estimate. So

$$r = 5 - {left} = {r}.$$

This is the number of restrictions, which is also the number of equals signs needed to write $H_0$.""",
        mistakes=[(wrong, explanation) for wrong, explanation in mistakes.items() if wrong != r],
    )


def f_for_restrictions(rng: Generator, r: int, df: int, sigma: float) -> Number:
    sse = rounded(sigma**2 * df * rng.uniform(0.7, 1.4), 3)
    sse_reduced = rounded(sse * (1 + r * rng.uniform(1.8, 7) / df), 3)
    extra = sse_reduced - sse
    f = extra / r / (sse / df)
    mistakes = [
        (extra / r / (sse_reduced / (df + r)), REDUCED_VARIANCE),
        # These are n - p, n - 1, n, and the reduced model's degrees of freedom.
        *((extra / r / (sse / wrong), WRONG_RESIDUAL_DF) for wrong in (df + 1, df + 5, df + 6, df + r)),
        (
            sse_reduced / (df + r) / (sse / df),
            "You divided one model's s² by the other's. The numerator of $F$ uses the *difference* between the two "
            "values of SSE.",
        ),
        (extra / r / sse, f"{SSE_NOT_DIVIDED} The denominator is $s^2$, which is SSE divided by $n - p - 1$."),
        (f * r, f"{NOT_DIVIDED_BY_R} It has one for each restriction in $H_0$."),
    ]
    return number(
        f"SSE is {digits(sse)} for the full model, and {digits(sse_reduced)} for the reduced model. What is the "
        "$F$ statistic?",
        f,
        from_earlier=f"{extra / (sse / df):.6f} / part1",
        working=rf"""The reduced model is a special case of the full one, so the partial F-test applies. The full model
has ${df + 6} - 5 - 1 = {df}$ residual degrees of freedom.

$$F = \frac{{({digits(sse_reduced)} - {digits(sse)}) / {r}}}{{{digits(sse)} / {df}}} = {digits(f)}.$$

To finish the test, compare this with a quantile of $F_{{{r},\, {df}}}$.""",
        mistakes=mistakes,
    )


@drill("The reduced model for equal or given slopes", see="lecture 7, The partial F-test", minutes=5)
def reduced_model_for_a_hypothesis(rng: Generator) -> Question:
    setting, n = pick(rng, COMPARABLE), int(rng.integers(20, 46))
    n_equal, n_known = pick(rng, HYPOTHESES)
    slopes = pick_several(rng, SLOPES, n_equal + n_known)
    equal, known = sorted(slopes[:n_equal]), sorted(slopes[n_equal:])
    value = digits(setting.slope * pick(rng, [0.5, 0.75, 1, 1.5]), 2)
    require(value != "1", "a slope of 1 could not be told from a slope that was left out")

    kinds = joined([f"{kind} ($x_{j}$)" for j, kind in enumerate(setting.kinds.split(", "), 1)])
    text = rf"""{setting.analyst} has data on {n} {setting.subjects}. The response $Y$ is {setting.response}. The
predictors are {setting.measure} {kinds}. The numbers are invented. The full model is

$$Y = \beta_0 + \beta_1 x_1 + \dots + \beta_5 x_5 + \varepsilon,$$

with independent normal errors of mean zero and constant variance. You want an F-test of

$$H_0 : {chain_of(equal)} \text{{ and }} {chain_of(known)} = {value}.$$

The reduced model is what the full model becomes when $H_0$ is true. Any term that is then completely known can be moved
to the left side of the equation."""
    restrictions = number_of_restrictions(equal, known)
    statistic = f_for_restrictions(rng, int(restrictions.answer), n - 6, setting.sigma)
    return Question(text, [restrictions, reduced_model(rng, equal, known, value), statistic])


#: The ways to misstate the hypotheses of the model F-test.
HYPOTHESIS_FAULTS = {
    "intercept": "You included the intercept in the hypotheses. The reduced model keeps it, so the test says nothing "
    "about the intercept.",
    "estimates": "You wrote a hypothesis about the estimates. We can see whether they are zero. A hypothesis is about "
    "the unknown true coefficients.",
    "every": "You took the alternative to be that every coefficient is nonzero. The alternative is only that $H_0$ is "
    "false, and one nonzero slope is enough for that.",
}


def meaning_of_the_test(p: int) -> str:
    return f"""The model F-test compares the full model with one that has only an intercept. So $H_0$ says that all {p}
slopes are zero, and leaves the intercept free. It is false if even one slope is not zero."""


def choice_of_hypotheses(rng: Generator, p: int, prompt: str, written: Callable[..., str]) -> Choice:
    """Two faults are offered, alone and together, so that the right option is no more typical than the others."""
    one, other = pick_several(rng, list(HYPOTHESIS_FAULTS), 2)
    return choice(
        prompt,
        written(),
        wrong=[
            (written(*made), " ".join(HYPOTHESIS_FAULTS[name] for name in made))
            for made in ([one], [other], [one, other])
        ],
        working=rf"""{meaning_of_the_test(p)} A hypothesis is about a true coefficient $\beta_j$, and not about its
estimate $\hat\beta_j$.""",
    )


def hypotheses_in_symbols(rng: Generator, p: int) -> Choice:
    def hypotheses(*made: str) -> str:
        symbol = r"\hat\beta" if "estimates" in made else r"\beta"
        first = 0 if "intercept" in made else 1
        how_many = "every one" if "every" in made else "at least one"
        return rf"$H_0 : {symbol}_{first} = \dots = {symbol}_{p} = 0$. Alternative: {how_many} of these is nonzero."

    return choice_of_hypotheses(rng, p, "What are the null hypothesis and the alternative?", hypotheses)


def alternative_in_words(rng: Generator, p: int) -> Choice:
    def alternative(*made: str) -> str:
        how_many = "Every one" if "every" in made else "At least one"
        kind = "estimated" if "estimates" in made else "true"
        intercept = "including" if "intercept" in made else "apart from"
        return f"{how_many} of the {kind} coefficients, {intercept} the intercept, is nonzero."

    return choice_of_hypotheses(rng, p, "What does the alternative hypothesis of the model F-test say?", alternative)


def model_under_the_null(rng: Generator, p: int) -> Choice:
    terms, fault = pick(
        rng,
        [
            (
                rf"\beta_1 x_1 + \dots + \beta_{p} x_{p}",
                "You kept all the predictors in the reduced model. The model F-test asks whether they are of any use.",
            ),
            (
                r"\beta_1 x_1",
                "You kept one predictor in the reduced model. The model F-test is about all the predictors.",
            ),
            (
                rf"\beta_1 (x_1 + \dots + x_{p})",
                "You took the null hypothesis to say only that the slopes are equal. With a common slope that is not "
                "zero, the predictors are still of use.",
            ),
        ],
    )
    no_intercept = HYPOTHESIS_FAULTS["intercept"]
    return choice(
        rf"Call the response $Y$, and the predictors $x_1, \dots, x_{p}$. With which reduced model does the model "
        "F-test compare the full one?",
        r"$Y = \beta_0 + \varepsilon$",
        wrong=[
            (r"$Y = \varepsilon$", no_intercept),
            (rf"$Y = \beta_0 + {terms} + \varepsilon$", fault),
            (rf"$Y = {terms} + \varepsilon$", f"{fault} {no_intercept}"),
        ],
        working=meaning_of_the_test(p),
    )


def coefficients_under_the_null(rng: Generator, p: int) -> Choice:
    def option(intercept: int, slopes: Sequence[int]) -> str:
        return f"An intercept of {intercept}, and slopes of {joined([f'${slope}$' for slope in slopes])}."

    intercept, second, third = pick_several(rng, range(10, 60), 3)
    slope = int(rng.integers(1, 5))
    return choice(
        "Which of these true coefficients would make the null hypothesis of the model F-test true?",
        option(intercept, [0] * p),
        wrong=[
            (
                option(0, pick_several(rng, [slope] + [0] * (p - 1), p)),
                "You took the null hypothesis to be that some coefficients are zero. One nonzero slope is enough to "
                "make it false, whatever the intercept is.",
            ),
            (
                option(second, [slope] * p),
                "You took the null hypothesis to say only that the slopes are equal. With a common slope that is not "
                "zero, the predictors are still of use.",
            ),
            (
                option(third, pick_several(rng, [slope, -slope] + [0] * (p - 2), p)),
                "You took the null hypothesis to be that the slopes add up to zero. It makes a claim about each slope, "
                "and slopes of different predictors do not cancel.",
            ),
        ],
        working=meaning_of_the_test(p),
    )


def model_f(r_squared: float, n: int, p: int) -> Number:
    df = n - p - 1
    ratio = r_squared / (1 - r_squared)
    return number(
        "What is the $F$ statistic of the model F-test?",
        ratio * df / p,
        points=2,
        working=rf"""With $p$ slopes, the statistic is

$$F = \frac{{\mathrm{{SSR}} / p}}{{\mathrm{{SSE}} / (n - p - 1)}}.$$

Divide its numerator and its denominator by SST. Then SSR becomes $R^2$, and SSE becomes $1 - R^2$:

$$F = \frac{{R^2 / p}}{{(1 - R^2) / (n - p - 1)}}.$$

Here $p = {p}$ and $n - p - 1 = {df}$, so

$$F = \frac{{{r_squared:.3f} / {p}}}{{{1 - r_squared:.3f} / {df}}} = {digits(ratio * df / p)}.$$

Useless predictors would give a value near 1.""",
        mistakes=[
            (
                ratio * p / df,
                "You swapped the two degrees of freedom. The explained part goes with the number of slopes, and the "
                "unexplained part with $n - p - 1$.",
            ),
            (ratio, f"{NO_MEAN_SQUARES} Divide $R^2$ and $1 - R^2$ each by its own degrees of freedom first."),
            (ratio * df / (p + 1), f"{INTERCEPT_COUNTED} The numerator has one degree of freedom for each slope."),
            *((ratio * wrong / p, WRONG_RESIDUAL_DF) for wrong in (n, n - 1, n - p)),
            (
                r_squared**2 / (1 - r_squared**2) * df / p,
                f"You squared R² again. The {r_squared:.3f} is already the proportion of SST that is explained.",
            ),
        ],
    )


@drill("The model F-test from R²", see="lecture 7, The model F-test", minutes=6)
def model_f_from_r_squared(rng: Generator) -> Question:
    data = study(rng, n=(15, 32), p=(3, 5), simulated=True)
    p, df = data.p, data.n - data.p - 1
    level = pick(rng, [0.05, 0.05, 0.01])
    quantiles = f_table(rng, (p, df), (df, p))
    critical = quantiles.at(1 - level, p, df)
    aim = critical * pick(rng, [rng.uniform(0.5, 0.93), rng.uniform(1.07, 1.8)])
    r_squared = round(p * aim / (p * aim + df), 3)

    text = (
        f"{data.story()} The regression on all the predictors, with an intercept, has $R^2 = {r_squared:.3f}$. "
        r"Recall that $R^2 = \mathrm{SSR} / \mathrm{SST}$. "
        f"{ASSUMPTIONS} Carry out the model F-test, also called the overall F-test.\n\n{quantiles}"
    )
    statistic = model_f(r_squared, data.n, p)
    # These name no coefficients, which would give the hypotheses away.
    response = f"`{data.response.name}`"
    says = Conclusions(
        f"Reject $H_0$. There is evidence that the predictors, taken as a group, help to predict {response}.",
        f"Do not reject $H_0$. There is too little evidence that the predictors help to predict {response}.",
        f"Reject $H_0$. There is evidence that each predictor, given the others, helps to predict {response}.",
        f"Do not reject $H_0$. The test has shown that the predictors do not help to predict {response}.",
    )
    conclusion = joint_conclusion(rng, level, statistic.answer, critical, (p, df), says, "part2")
    ask = pick(rng, [hypotheses_in_symbols, alternative_in_words, model_under_the_null, coefficients_under_the_null])
    return Question(text, [ask(rng, p), statistic, conclusion])


@dataclass(frozen=True)
class Anova:
    """An ANOVA table with gaps. Its mean squares are rounded first, so that every entry is exact as printed."""

    n: int
    p: int
    msr: float
    mse: float
    #: The mean square that is shown, "MSR" or "MSE". If SST is shown too, the other row's sum of squares is asked for.
    mean_square_shown: str
    shows_sst: bool
    #: If not, the residual degrees of freedom are shown.
    shows_total_df: bool

    @property
    def df(self) -> int:
        return self.n - self.p - 1

    @property
    def sums(self) -> dict[str, float]:
        ssr, sse = self.msr * self.p, self.mse * self.df
        return {"SSR": ssr, "SSE": sse, "SST": ssr + sse}

    @property
    def sum_from_mean_square(self) -> str:
        return "SSR" if self.mean_square_shown == "MSR" else "SSE"

    @property
    def other_sum(self) -> str:
        return "SSE" if self.mean_square_shown == "MSR" else "SSR"

    def written(self, name: str) -> str:
        value = {**self.sums, "MSR": self.msr, "MSE": self.mse}[name]
        return f"{value:.{decimals_for(self.mse)}f}"

    def formula(self, name: str) -> str:
        """An entry as the student finds it, from the table and from their own A (part 1), n (2) and B (3)."""
        df = "(part2 - part1 - 1)" if self.shows_total_df else str(self.df)
        formulas = {
            "df": df,
            "SSR": f"({self.written('MSR')} * part1)",
            "SSE": f"({self.written('MSE')} * {df})",
            "SST": self.written("SST") if self.shows_sst else "part3",
            self.other_sum: "part3" if self.shows_sst else self.written(self.other_sum),
        }
        return formulas[name]

    def __str__(self) -> str:
        shown, asked = ("SST", self.other_sum) if self.shows_sst else (self.other_sum, "SST")
        cells = dict.fromkeys(["SSR", "SSE", "SST", "MSR", "MSE"], "?")
        cells |= {name: self.written(name) for name in (shown, self.mean_square_shown)} | {asked: "**B**"}
        df, total_df = ("?", self.n - 1) if self.shows_total_df else (self.df, "?")
        rows: list[list[object]] = [
            ["Regression", "**A**", cells["SSR"], cells["MSR"], "**C**"],
            ["Residuals", df, cells["SSE"], cells["MSE"], ""],
            ["Total", total_df, cells["SST"], "", ""],
        ]
        return table(["Source", "df", "SS", "MS", "F"], rows)


def regression_df(anova: Anova) -> Number:
    return count(
        "What is the entry A?",
        anova.p,
        working=f"The regression has one degree of freedom for each slope, so A is $p = {anova.p}$.",
        mistakes=[
            (anova.p + 1, f"{INTERCEPT_COUNTED} SSR measures what the slopes add to a model that already has it."),
            (
                anova.p - 1,
                "You subtracted 1 from the number of predictors. Books that write $p - 1$ count the intercept in $p$. "
                "Each slope has one degree of freedom.",
            ),
        ],
    )


def sample_size(anova: Anova) -> Number:
    n, p, df = anova.n, anova.p, anova.df
    total_is_n = "You took the total degrees of freedom for n. SST is measured about the sample mean, which uses one."
    if anova.shows_total_df:
        formula, mistakes = "", [(n - 1, total_is_n)]
        mistakes.append((n + p, "You took the total degrees of freedom for the residual ones. Check the row's name."))
        mistakes.append((n - 2, "You subtracted 1 from the total degrees of freedom. They are already less than $n$."))
        working = f"""The total degrees of freedom are $n - 1 = {n - 1}$, so $n = {n}$. That leaves
${n - 1} - {p} = {df}$ for the residuals."""
    else:
        formula, mistakes = f"{df} + part1 + 1", [(n - 1, total_is_n)]
        mistakes.append((df + 1, "You took the residual degrees of freedom for n − 1. Each slope uses one as well."))
        working = f"The degrees of freedom add up to ${p} + {df} = {n - 1}$. That total is $n - 1$, so $n = {n}$."
    return count("How many observations are there?", n, working=working, mistakes=mistakes, from_earlier=formula)


def missing_sum_of_squares(anova: Anova) -> Number:
    first = anova.sum_from_mean_square
    mean_square, df = (anova.msr, anova.p) if first == "SSR" else (anova.mse, anova.df)
    shown, asked = ("SST", anova.other_sum) if anova.shows_sst else (anova.other_sum, "SST")
    sign, operation = (-1, "-") if anova.shows_sst else (1, "+")
    start = anova.sums[shown]
    mistakes = [
        (
            start + sign * mean_square,
            "You took a mean square for a sum of squares. Mean squares do not add up. First multiply "
            f"{anova.written(anova.mean_square_shown)} by the degrees of freedom of its row.",
        ),
        (
            abs(start - sign * anova.sums[first]),
            "You combined the sums of squares with the wrong sign. The two upper rows add up to the total.",
        ),
    ]
    return number(
        "What is the entry B?",
        anova.sums[asked],
        tolerance=0.005,
        also=[rounded(start, 3) + sign * rounded(anova.sums[first], 3), start + sign * rounded(anova.sums[first], 3)],
        from_earlier=f"{anova.written(shown)} {operation} {anova.formula(first)}",
        working=rf"""A sum of squares is its mean square times its degrees of freedom:

$$\mathrm{{{first}}} = {anova.written(anova.mean_square_shown)} \times {df} = {anova.written(first)}.$$

Since $\mathrm{{SST}} = \mathrm{{SSR}} + \mathrm{{SSE}}$, the entry B is

$$\mathrm{{{asked}}} = {anova.written(shown)} {operation} {anova.written(first)} = {anova.written(asked)}.$$""",
        mistakes=mistakes,
    )


def f_from_table(anova: Anova) -> Number:
    ssr, sse, sst = anova.sums.values()
    f = anova.msr / anova.mse
    shown = anova.mean_square_shown
    missing, df = ("MSE", anova.df) if shown == "MSR" else ("MSR", anova.p)
    return number(
        "What is the entry C?",
        f,
        from_earlier=f"{anova.formula('SSR')} / part1 / ({anova.formula('SSE')} / {anova.formula('df')})",
        working=rf"""$F$ is the ratio of the two mean squares. The table gives
$\mathrm{{{shown}}} = {anova.written(shown)}$, and the other is its sum of squares divided by its degrees of freedom:

$$\mathrm{{{missing}}} = {anova.written(anova.other_sum)} / {df} = {anova.written(missing)},$$

$$F = {anova.written("MSR")} / {anova.written("MSE")} = {digits(f)}.$$""",
        mistakes=[
            (ssr / sse, f"{NO_MEAN_SQUARES} It is a ratio of mean squares, and not of sums of squares."),
            (1 / f, "You turned the F ratio upside down. The regression's mean square is the numerator."),
            (anova.msr / (sst / (anova.n - 1)), f"{TOTAL_VARIANCE} The denominator is the residuals' mean square."),
        ],
    )


def s_from_table(anova: Anova) -> Number:
    _, sse, sst = anova.sums.values()
    wrong_divisor = "You divided SSE by n or n − 1. Its divisor is the residual degrees of freedom, $n - p - 1$."
    return number(
        "What is the residual standard error, $s$?",
        math.sqrt(anova.mse),
        from_earlier=f"sqrt({anova.formula('SSE')} / {anova.formula('df')})",
        working=rf"""The residuals' mean square is $s^2$, so

$$s = \sqrt{{{anova.written("MSE")}}} = {digits(math.sqrt(anova.mse))}.$$

It estimates the standard deviation of the errors, in the units of the response.""",
        mistakes=[
            (anova.mse, "You gave s², and not s. The residuals' mean square is a variance, so take its square root."),
            (math.sqrt(sse), f"{SSE_NOT_DIVIDED} Take the root of the residuals' mean square."),
            *((math.sqrt(sse / divisor), wrong_divisor) for divisor in (anova.n, anova.n - 1)),
            (
                math.sqrt(sst / (anova.n - 1)),
                "You gave the standard deviation of the response. That comes from the Total row, and $s$ measures "
                "only the variation that the predictors leave unexplained.",
            ),
        ],
    )


def r_squared_from_table(anova: Anova) -> Number:
    ssr, sse, sst = anova.sums.values()
    return number(
        "What is $R^2$, the proportion of the total variation that the regression explains?",
        ssr / sst,
        from_earlier=f"{anova.formula('SSR')} / {anova.formula('SST')}",
        working=rf"""$$R^2 = \frac{{\mathrm{{SSR}}}}{{\mathrm{{SST}}}}
= \frac{{{anova.written("SSR")}}}{{{anova.written("SST")}}} = {digits(ssr / sst)}.$$

The predictors explain {ssr / sst:.0%} of the variation of the response about its mean.""",
        mistakes=[
            (sse / sst, "You gave SSE/SST, the proportion that is not explained. The regression explains the rest."),
            (ssr / sse, "You divided SSR by SSE, and not by SST. $R^2$ is a proportion of the total."),
            (
                1 - anova.mse / (sst / (anova.n - 1)),
                "You used mean squares, which gives adjusted R². $R^2$ itself uses only the sums of squares.",
            ),
        ],
    )


@drill("An ANOVA table with gaps", see="lecture 7, The ANOVA table", minutes=8, essential=True)
def anova_table_with_gaps(rng: Generator) -> Question:
    data = study(rng, n=(14, 30), p=(2, 5), simulated=True)
    n, p = data.n, data.p
    sst = (n - 1) * data.response.sd**2 * rng.uniform(0.7, 1.4)
    r_squared = rng.uniform(0.35, 0.8)
    msr, mse = r_squared * sst / p, (1 - r_squared) * sst / (n - p - 1)
    decimals = decimals_for(mse)
    anova = Anova(
        n,
        p,
        round(msr, decimals),
        round(mse, decimals),
        mean_square_shown=pick(rng, ["MSR", "MSE"]),
        shows_sst=pick(rng, [True, False]),
        shows_total_df=pick(rng, [True, False]),
    )
    text = (
        f"{data.story(with_n=False)} Here is the ANOVA table of the regression on all the predictors, with an "
        "intercept. SS is a sum of squares, and MS is a mean square. The entries marked with a letter or a question "
        f"mark are missing.\n\n{anova}"
    )
    makers = [regression_df, sample_size, missing_sum_of_squares, f_from_table, s_from_table, r_squared_from_table]
    return Question(text, [make(anova) for make in makers])


def sequential_sums(data: Study, order: Sequence[str]) -> dict[str, float]:
    """Each term's sum of squares, and then that of the residuals."""
    return data.fit(order).anova()["sum_sq"].to_dict()


def sequential_table(response: str, sums: dict[str, float], df: int, decimals: int) -> str:
    *terms, _ = sums
    mse = sums["Residuals"] / df
    rows = [[f"`{term}`", "1", f"{sums[term]:.{decimals}f}", f"{sums[term] / mse:.2f}"] for term in terms]
    rows.append(["Residuals", str(df), f"{sums['Residuals']:.{decimals}f}", ""])
    return f"`{response} ~ {' + '.join(terms)}`\n\n{table(['Source', 'df', 'Sum of squares', 'F'], rows)}"


def extra_sum_of_squares(tested: list[str], last: dict[str, float], other: dict[str, float]) -> Number:
    """The tested terms come at the end of `last`, and not of `other`."""
    terms = [term for term in last if term != "Residuals"]
    kept = [term for term in terms if term not in tested]
    extra = sum(last[term] for term in tested)
    *_, ends_other, _ = other
    from_both_tables = []
    if ends_other in tested and ends_other != terms[-1]:
        explanation = (
            "You added the last row of each table. Each of those rows tests one term while all the others stay in the "
            "model, so together they do not test the group. Take all the rows from one table."
        )
        from_both_tables.append((last[terms[-1]] + other[ends_other], explanation))
    return number(
        "What is the extra sum of squares for this test: the reduced model's SSE minus the full model's?",
        extra,
        tolerance=0.005,
        also=[sum(rounded(last[term], 3) for term in tested)],
        working=f"""A row shows what its term adds to the terms above it. We want what the tested terms add to
{listed(kept)}, so we need the table in which they come last. Add their rows:

$${" + ".join(digits(last[term], 7) for term in tested)} = {digits(extra, 7)}.$$

The other table starts with a tested term, whose row takes no account of {listed(kept)}.""",
        mistakes=[
            (
                sum(other[term] for term in tested),
                "You used the table in which the tested terms are not all at the end. A row shows what its term adds "
                f"to those above it, so {listed(kept)} must be above every row that you use.",
            ),
            *from_both_tables,
            (
                last[terms[-1]],
                f"You used the last row alone. It tests only `{terms[-1]}`, with all the other predictors kept. The "
                "joint test needs a row for each tested term.",
            ),
            (
                sum(last[term] for term in terms),
                "You added the rows of all the predictors. That gives SSR, which is for the model F-test. Here the "
                f"reduced model keeps {listed(kept)}.",
            ),
        ],
    )


def f_from_rows(extra: float, r: int, p: int, sse: float, df: int) -> Number:
    f = extra / r / (sse / df)
    return number(
        "What is the partial $F$ statistic?",
        f,
        points=2,
        from_earlier=f"part1 / {r} / ({digits(sse, 8)} / {df})",
        working=rf"""The test drops $r = {r}$ predictors. The Residuals row belongs to the full model, and gives

$$s^2 = {digits(sse, 7)} / {df} = {digits(sse / df)}.$$

$$F = \frac{{{digits(extra, 7)} / {r}}}{{{digits(sse / df)}}} = {digits(f)}.$$

This is also the *mean* of the F values in the {r} rows that we added.""",
        mistakes=[
            (
                f * r,
                f"{NOT_DIVIDED_BY_R} Adding the rows' F values is the same mistake. $F$ compares the decrease in SSE "
                "*per predictor dropped* with $s^2$.",
            ),
            (f * r / p, DIVIDED_BY_P),
            (extra / r / ((sse + extra) / (df + r)), f"{REDUCED_VARIANCE} Use the Residuals row as it is printed."),
            (extra / r / sse, f"{SSE_NOT_DIVIDED} The denominator is $s^2$, which is SSE divided by {df}."),
        ],
    )


@drill("Partial F-test from sequential sums of squares", see="lecture 7, The ANOVA table", minutes=6)
def partial_f_from_sequential_tables(rng: Generator) -> Question:
    n_kept, r = pick(rng, [(1, 2), (2, 2), (2, 2), (3, 2), (2, 3)])
    strengths = [*rng.uniform(2.5, 4.5, n_kept), *rng.uniform(1.2, 2.2, r)]
    data = study(rng, n=(20, 45), strengths=strengths, correlation=0.35)
    names = [predictor.name for predictor in data.predictors]
    tested, df = names[n_kept:], data.n - data.p - 1
    quantiles = f_table(rng, (r, df))
    critical = quantiles.at(0.95, r, df)

    exact = sequential_sums(data, names)
    decimals = decimals_for(exact["Residuals"] / df)
    last = {term: round(value, decimals) for term, value in exact.items()}
    statistic = f_from_rows(sum(last[term] for term in tested), r, data.p, last["Residuals"], df)
    require(0.45 * critical < statistic.answer < 2.1 * critical, "the result of the test was obvious")
    # One tested term goes first, so that the other table cannot serve.
    first, *rest = pick_several(rng, tested, r)
    other_order = [first, *pick_several(rng, names[:n_kept] + rest, data.p - 1)]
    other = {term: round(value, decimals) for term, value in sequential_sums(data, other_order).items()}

    tables = pick_several(rng, [sequential_table(data.response.name, sums, df, decimals) for sums in (last, other)], 2)
    # In the order of the alphabet, the names do not point to either table.
    story = data.story(sorted(data.predictors, key=lambda predictor: predictor.name))
    text = (
        f"{story} Here are two sequential ANOVA tables of the same model, with its terms in different orders.\n\n"
        f"{tables[0]}\n\n{tables[1]}\n\nYou want to test whether {listed(sorted(tested))} can "
        f"{'both' if r == 2 else 'all'} be dropped from this model. {ASSUMPTIONS}\n\n{quantiles}"
    )
    says = about_coefficients(sorted(tested))
    conclusion = joint_conclusion(rng, 0.05, statistic.answer, critical, (r, df), says, "part2")
    return Question(text, [extra_sum_of_squares(tested, last, other), statistic, conclusion])
