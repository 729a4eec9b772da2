"""The drills of lecture 14."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.questions import (
    Choice,
    Number,
    Question,
    Study,
    bracketed,
    choice,
    count,
    digits,
    drill,
    figure,
    joined,
    listed,
    matrix,
    new_axes,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    signed,
    study,
)
from mlrlib import lm


def new_intercept(intercept: float, shift: float, old: str, new: str, x: str) -> Number:
    return number(
        "What is the new intercept?",
        intercept + shift,
        tolerance=0.003,
        also=[rounded(intercept, 3) + rounded(shift, 3)],
        working=f"""The fit has a line for each level, and a new baseline moves none of them. The intercept is the
height of the baseline's line where `{x}` is 0. For `{new}`, that is the old intercept plus the coefficient of `{new}`:

$${digits(intercept, 7)} {signed(shift, 7)} = {digits(intercept + shift)}.$$""",
        mistakes=[
            (
                intercept,
                f"You kept the old intercept after changing the baseline. It belongs to the line for `{old}`, and the "
                f"new one belongs to the line for `{new}`.",
            ),
            (
                intercept - shift,
                "You moved the intercept in the wrong direction. The printout says that the line for "
                f"`{new}` is {'above' if shift > 0 else 'below'} the line for `{old}`.",
            ),
            (
                shift,
                "You used a level's coefficient as the intercept of its line. The coefficient is only the difference "
                f"between the lines for `{new}` and `{old}`.",
            ),
        ],
    )


def coefficient_of_old_baseline(term: str, intercept: float, shift: float, old: str, new: str) -> Number:
    return number(
        f"What is the coefficient of `{term}` in the new fit?",
        -shift,
        tolerance=0.005,
        working=f"""A level's coefficient is its difference from the baseline. The old fit says that `{new}` minus
`{old}` is ${digits(shift, 7)}$. We now want `{old}` minus `{new}`, which is ${digits(-shift, 7)}$.""",
        mistakes=[
            (
                shift,
                "You subtracted two levels in the wrong order. A coefficient is its own level minus the baseline, "
                f"and the baseline is now `{new}`.",
            ),
            (
                intercept,
                "You gave the intercept of a level's line, and not its difference from the baseline. Compare the "
                f"line for `{old}` with the line for `{new}`.",
            ),
            (
                0,
                f"You kept the old baseline's coefficient at zero. That place now belongs to `{new}`.",
            ),
        ],
    )


def coefficient_of_other_level(
    term: str, intercept: float, shift: float, own: float, other: str, new: str, units: str
) -> Number:
    return number(
        f"What is the coefficient of `{term}` in the new fit?",
        own - shift,
        tolerance=0.005,
        also=[rounded(own, 3) - rounded(shift, 3)],
        working=f"""We want `{other}` minus `{new}`. Both old coefficients are differences from the old baseline,
which cancels when we subtract them:

$${digits(own, 7)} - {bracketed(shift, 7)} = {digits(own - shift)}.$$

So the line for `{other}` is {"above" if own > shift else "below"} the line for `{new}`. The gap, in {units}, is
{digits(abs(own - shift))}.""",
        mistakes=[
            (
                own,
                f"You kept a level's old coefficient after changing the baseline. It must now compare `{other}` with "
                f"`{new}`.",
            ),
            (
                -own,
                "You only changed the sign of a level's coefficient. That works when the same two levels swap places, "
                f"but `{other}` is now compared with a different level.",
            ),
            (
                shift - own,
                "You subtracted two levels in the wrong order. A coefficient is its own level minus the baseline, "
                f"and the baseline is now `{new}`.",
            ),
            (
                own + shift,
                "You added two levels' coefficients. Both are measured from the old baseline, and you need the gap "
                "between them.",
            ),
            (
                intercept + own,
                "You gave the intercept of a level's line, and not its difference from the baseline. Compare the "
                f"line for `{other}` with the line for `{new}`.",
            ),
        ],
    )


def what_the_baseline_changes(rng: Generator, factor: str, x: str, other: str, last: str) -> Choice:
    changing = [
        f"The $t$ value of `{factor}[{other}]`",
        f"The p-value of `{factor}[{last}]`",
        "The $t$ value of the intercept",
        "The confidence interval for the intercept",
        f"The confidence interval for `{factor}[{last}]`",
    ]
    fixed = [
        f"The $t$ value of `{x}`",
        f"The confidence interval for `{x}`",
        f"The $F$ statistic for `{factor}` as a whole",
        "The residual standard error",
        "The value of $R^2$",
        f"The fitted values at the level `{other}`",
        f"The gap between the lines for `{other}` and `{last}`",
    ]
    working = f"""The two design matrices have the same hat matrix, so they give the same lines, fitted values,
residuals, $s$ and $R^2$. The slope of `{x}` and the F-test of `{factor}` stay the same too. The intercept and the
coefficients of the levels now estimate other quantities, so their tests and intervals change."""
    if rng.random() < 0.5:
        why = (
            "You thought that a new baseline changes the fit itself. It describes the same four lines in another way, "
            "so whatever depends only on those lines and their residuals stays the same."
        )
        wrong = [(option, why) for option in pick_several(rng, fixed, 3)]
        return choice("Which of these is different in the new fit?", pick(rng, changing), wrong=wrong, working=working)
    why = (
        "You thought that a result that depends on the baseline stays the same. The intercept describes the baseline, "
        "and each level's coefficient is a comparison with it. So their tests and intervals answer new questions."
    )
    wrong = [(option, why) for option in pick_several(rng, changing, 3)]
    return choice("Which of these is the same in both fits?", pick(rng, fixed), wrong=wrong, working=working)


@drill("Changing the baseline of a factor", see="lecture 14, Changing the reference level", minutes=5)
def change_of_baseline(rng: Generator) -> Question:
    data = study(rng, n=(32, 60), strengths=[4])
    (x,), y, factor = data.predictors, data.response, data.setting.factors[1]
    # The gaps between these are all different, so that each wrong subtraction gives its own number.
    effects = dict(zip(factor.levels, rng.permutation([-0.45, -0.28, 0.12, 0.45]) * y.sd, strict=True))
    z = (data.data[y.name] - y.mean) * 0.5 + data.data[factor.name].map(effects)
    fit = lm(f"{y.name} ~ {x.name} + {factor.name}", data.data.assign(**{y.name: y.from_standard(z / y.sd)}))
    shown = printout(fit, without=["Residual standard error", "Multiple R-squared", "F-statistic"])

    old, (new, other, last) = factor.levels[0], pick_several(rng, factor.levels[1:], 3)
    term = {level: f"{factor.name}[{level}]" for level in factor.levels}
    intercept, shift, own = (shown.estimate[name] for name in ("(Intercept)", term[new], term[other]))
    require(abs(2 * shown.estimate[term[last]] / shift - 1) > 0.1, "a p-value would hardly change")
    require(abs(own / shift - 2) > 0.1, "a new coefficient could be copied from the printout")
    text = (
        f"{data.story([x, factor])}\n\n{shown}\n\nThe same model is fitted to the same data again, with `{new}` as the "
        f"baseline (the reference level) of `{factor.name}`."
    )
    parts = [
        new_intercept(intercept, shift, old, new, x.name),
        coefficient_of_old_baseline(term[old], intercept, shift, old, new),
        coefficient_of_other_level(term[other], intercept, shift, own, other, new, y.units),
    ]
    return Question(text, [*parts, what_the_baseline_changes(rng, factor.name, x.name, other, last)])


#: Who has the data, on what, the response, a numeric predictor, and two factors that may have any number of levels.
TWO_FACTOR_STUDIES = [
    ("An agronomist", "plots of barley", "harvest", "rainfall", "variety", "fertiliser"),
    ("A factory", "welded joints", "strength", "thickness", "machine", "alloy"),
    ("A hospital group", "patients", "stay", "age", "hospital", "diagnosis"),
    ("A supermarket chain", "shops", "sales", "area", "region", "layout"),
    ("A school board", "pupils", "score", "attendance", "school", "textbook"),
    ("A fish farm", "tanks of trout", "growth", "temperature", "feed", "strain"),
    ("An airline", "flights", "delay", "passengers", "airport", "aircraft"),
    ("A paint maker", "test panels", "fading", "exposure", "pigment", "primer"),
    ("A call centre", "calls", "duration", "wait", "team", "topic"),
    ("A bakery", "loaves", "volume", "water", "flour", "oven"),
    ("A labour economist", "workers", "wage", "experience", "industry", "city"),
    ("A tyre maker", "tyres", "wear", "distance", "compound", "vehicle"),
]


def df_of_factor(factor: str, k: int) -> Number:
    return count(
        f"You test whether `{factor}` can be dropped from the first model. How many numerator degrees of freedom does "
        "the F-test have?",
        k - 1,
        working=f"""The numerator has one degree of freedom for each column that is dropped. `{factor}` has an
indicator for every level except the baseline, so it has ${k} - 1 = {k - 1}$ columns.""",
        mistakes=[
            (
                k,
                "You counted a column for every level of a factor. With an intercept in the model, the baseline has "
                "no column of its own.",
            ),
            (1, "You counted a term with several columns as one column. A factor is coded by several indicators."),
            (
                k * (k - 1) // 2,
                "You counted the pairs of levels, and not the columns. Once every level equals the baseline, all the "
                "other pairs are equal too.",
            ),
        ],
    )


def df_of_separate_slopes(x: str, factor: str, k: int) -> Number:
    return count(
        f"You add only `{x}:{factor}` to the first model, and test whether the slope of `{x}` is the same at every "
        f"level of `{factor}`. How many numerator degrees of freedom does this test have?",
        k - 1,
        working=f"""The interaction multiplies `{x}` by each indicator of `{factor}`, which gives ${k} - 1 = {k - 1}$
columns. Each coefficient is the difference between one level's slope and the baseline's slope.""",
        mistakes=[
            (
                k,
                "You counted a column for every level of a factor. The baseline's slope is the coefficient of "
                f"`{x}`, which is in the model already.",
            ),
            (
                1,
                f"You counted a term with several columns as one column. `{x}` is multiplied by each indicator of "
                f"`{factor}`.",
            ),
            (
                2 * (k - 1),
                "You counted the main effects as part of the interaction. Equal slopes still allow different "
                f"intercepts, so the indicators of `{factor}` are in both models.",
            ),
        ],
    )


def df_of_crossed_factors(first: str, second: str, k: int, m: int) -> Number:
    return count(
        f"You add only `{first}:{second}` to the first model, and test that interaction. How many *numerator* "
        "degrees of freedom does this test have?",
        (k - 1) * (m - 1),
        from_earlier="part1 * part2",
        working=f"""The interaction has a column for each product of an indicator of `{first}` and an indicator of
`{second}`:

$$({k} - 1)({m} - 1) = {(k - 1) * (m - 1)}.$$""",
        mistakes=[
            (
                k * m,
                "You counted a column for every combination of levels. The intercept and the main effects already "
                "account for some of those means. Count the products of two indicators.",
            ),
            (
                k * m - 1,
                "You counted the main effects as part of the interaction. They are in both models, so count only the "
                "new columns.",
            ),
            (
                k + m - 2,
                "You added the two factors' degrees of freedom. That counts their main effects. The interaction "
                "multiplies each indicator of one factor by each indicator of the other.",
            ),
            (
                1,
                "You counted a term with several columns as one column. Each indicator of one factor is multiplied by "
                "each indicator of the other.",
            ),
        ],
    )


def df_of_residuals(n: int, x: str, first: str, second: str, k: int, m: int) -> Number:
    crossed = (k - 1) * (m - 1)
    p = 1 + (k - 1) + (m - 1) + crossed
    return count(
        f"You add only `{first}:{second}` to the first model, and test that interaction. How many *denominator* "
        "degrees of freedom does this test have?",
        n - p - 1,
        from_earlier=f"{n} - 2 - part1 - part2 - part3",
        working=f"""They are the residual degrees of freedom of the larger model. Its slopes belong to `{x}`,
`{first}`, `{second}` and the interaction:

$$p = 1 + {k - 1} + {m - 1} + {crossed} = {p},$$

$$n - p - 1 = {n} - {p} - 1 = {n - p - 1}.$$""",
        mistakes=[
            (
                n - p,
                "You left one coefficient out of the residual degrees of freedom. The intercept uses one, and so does "
                f"the slope of `{x}`.",
            ),
            (
                n - p - 1 + crossed,
                "You used the reduced model's residual degrees of freedom. The denominator of $F$ is $s^2$ from the "
                "model that has the interaction.",
            ),
            (
                n - p - 1 - (m - 1),
                f"You counted a term that is not in the model. This model does not have `{x}:{second}`.",
            ),
            (
                n - 1,
                "You used n − 1 in place of the residual degrees of freedom. Every coefficient of the larger model "
                "uses one degree of freedom.",
            ),
            (n - 5, "You counted a term with several columns as one column. Each column uses one degree of freedom."),
            (
                n - 2 - k - m - k * m,
                "You counted a column for every level of a factor. A baseline has no column, in a main effect or in "
                "an interaction.",
            ),
        ],
    )


@drill("Degrees of freedom for factors and interactions", see="lecture 14, Interactions", minutes=5)
def degrees_of_freedom_for_factors(rng: Generator) -> Question:
    analyst, subjects, y, x, *factors = pick(rng, TWO_FACTOR_STUDIES)
    first, second = pick_several(rng, factors, 2)
    k, m = int(rng.integers(4, 8)), int(rng.integers(3, 7))
    require(k != m, "the two factors had the same number of levels")
    n = int(rng.integers(3 * k * m, 7 * k * m))
    text = (
        f"In an invented study, {analyst.lower()} has data on {n} {subjects}. The response `{y}` and the predictor "
        f"`{x}` are numeric. The factor `{first}` has {k} levels, and the factor `{second}` has {m} levels. Every "
        "combination of levels occurs several times, and all the models below have full rank. The first model is"
        f"\n\n`{y} ~ {x} + {first} + {second}`"
    )
    parts = [df_of_factor(first, k), df_of_separate_slopes(x, second, m), df_of_crossed_factors(first, second, k, m)]
    return Question(text, [*parts, df_of_residuals(n, x, first, second, k, m)])


@dataclass(frozen=True)
class Equation:
    """The constants that multiply the intercept, the slope and each level's coefficient, and the right-hand side."""

    intercept: float
    slope: float
    #: The baseline comes first. Its coefficient is zero, so it has no column in L.
    levels: Sequence[float]
    d: float

    @property
    def row(self) -> list[float]:
        return [self.intercept, self.slope, *self.levels[1:]]

    def __str__(self) -> str:
        terms = [
            rf"{signed(constant)}\beta_{j}".replace(" 1\\", " \\") for j, constant in enumerate(self.row) if constant
        ]
        return f"{' '.join(terms).removeprefix('+ ')} = {digits(self.d)}"


@dataclass(frozen=True)
class Claim:
    words: str
    equation: Equation
    #: How the words lead to the equation.
    reason: str
    #: An equation that students write for these words by mistake, and what is wrong with it.
    wrong: Equation
    explanation: str


def contrast(constants: dict[int, float], d: float = 0) -> Equation:
    """An equation in the levels alone. `constants` has those that are not zero, by the level's position."""
    return Equation(0, 0, [constants.get(position, 0) for position in range(4)], d)


def gap_claim(rng: Generator, data: Study, higher: int, lower: int) -> Claim:
    (x,), y, levels = data.predictors, data.response, data.setting.factors[1].levels
    gap = rounded(rng.uniform(0.3, 0.9) * y.sd, 1)
    equation = contrast({higher: 1, lower: -1}, gap)
    words = (
        f"At any given value of `{x.name}`, the mean `{y.name}` for `{levels[higher]}` exceeds that for "
        f"`{levels[lower]}` by {digits(gap)}."
    )
    reason = f"Take the mean for `{levels[higher]}` minus that for `{levels[lower]}`. The intercept and slope cancel"
    if 0 in (higher, lower):
        explanation = (
            "You used the intercept as the baseline's coefficient. The intercept is part of every level's mean, so it "
            "cancels from a difference between levels."
        )
        return Claim(words, equation, reason, replace(equation, intercept=equation.levels[0]), explanation)
    explanation = (
        f"You subtracted two levels in the wrong order. That row says that `{levels[lower]}` has the higher mean."
    )
    return Claim(words, equation, reason, contrast({higher: -1, lower: 1}, gap), explanation)


def mean_claim(rng: Generator, data: Study, level: int) -> Claim:
    (x,), y, levels = data.predictors, data.response, data.setting.factors[1].levels
    at, mean = (rounded(variable.mean + rng.uniform(-1, 1) * variable.sd, 2) for variable in (x, y))
    equation = replace(contrast({level: 1}, mean), intercept=1, slope=at)
    return Claim(
        f"When `{x.name}` is {digits(at)}, the mean `{y.name}` for `{levels[level]}` is {digits(mean)}.",
        equation,
        "This is about a mean and not a difference, so it includes the intercept",
        replace(equation, intercept=0),
        "You left the intercept out of a claim about a mean. It cancels from a difference between two means, but not "
        "from one mean.",
    )


def slope_claim(rng: Generator, data: Study) -> Claim:
    (x,), y = data.predictors, data.response
    step = rounded(x.sd, 1) if rounded(x.sd, 1) != 1 else 2
    change = rounded(x.direction * rng.uniform(0.2, 0.5) * y.sd / x.sd * step, 2)
    equation = replace(contrast({}, change), slope=step)
    return Claim(
        f"Within each level, the mean `{y.name}` {'rises' if change > 0 else 'falls'} by {digits(abs(change))} when "
        f"`{x.name}` rises by {digits(step)}.",
        equation,
        f"The change in the mean is {digits(step)} times the slope",
        replace(equation, slope=1),
        "You ignored the size of the step in a claim about a slope. The slope is the change for a step of 1 in "
        f"`{x.name}`, and this step is {digits(step)}.",
    )


def hypothesis(equations: Sequence[Equation], fault: str = "") -> str:
    """L and d as an option, with a fault in the shape of L if one is named."""
    first, second, claim = equations
    if fault == "redundant row":
        equations = [first, second, replace(first, levels=list(np.add(first.levels, second.levels))), claim]
    if fault == "missing row":
        equations = [replace(first, levels=list(np.subtract(first.levels, second.levels))), claim]
    rows = [equation.row for equation in equations]
    if fault == "no intercept":
        rows = [row[1:] for row in rows]
    if fault == "baseline column":
        rows = [[equation.intercept, equation.slope, *equation.levels] for equation in equations]
    return f"$L = {matrix(rows)}$, $d = {matrix([equation.d for equation in equations])}$"


FAULTS_OF_SHAPE = {
    "no intercept": "You left out the intercept's column of L. $L$ multiplies the whole of $\\beta$, so it needs a "
    "column for every coefficient, even if that column holds only zeros.",
    "baseline column": "You gave the baseline a column of L. The baseline has no coefficient in $\\beta$, so this $L$ "
    "has too many columns to multiply it.",
    "redundant row": "You included a row of L that follows from the others. If two pairs among three levels are equal, "
    "so is the third pair. The F-test needs linearly independent rows.",
    "missing row": "You wrote several restrictions as one row of L. That row only puts one level midway between two "
    "others, which can happen when all three differ.",
}


def hypothesis_from_claims(rng: Generator, data: Study) -> Choice:
    (x,), y, levels = data.predictors, data.response, data.setting.factors[1].levels
    *three, fourth = pick_several(rng, range(4), 4)
    a, b, c = sorted(three)
    higher, lower = pick_several(rng, [fourth, three[0]], 2)
    claim = pick(rng, [gap_claim(rng, data, higher, lower), mean_claim(rng, data, fourth), slope_claim(rng, data)])
    equal = [contrast({b: 1, a: -1}), contrast({c: 1, b: -1})]
    right, wrong = [*equal, claim.equation], [*equal, claim.wrong]
    fault = pick(rng, [*FAULTS_OF_SHAPE, "no intercept", "redundant row"])
    names = listed(levels[position] for position in (a, b, c))
    return choice(
        f"""Which $L$ and $d$ should you use in the general F-test of these two claims together?

- At any given value of `{x.name}`, the levels {names} have the same mean `{y.name}`.
- {claim.words}""",
        hypothesis(right),
        points=2,
        # Each of two errors is in half of the options, so the right one cannot be found by a vote among them.
        wrong=[
            (hypothesis(wrong), claim.explanation),
            (hypothesis(right, fault), FAULTS_OF_SHAPE[fault]),
            (hypothesis(wrong, fault), f"{FAULTS_OF_SHAPE[fault]} Check the last row as well."),
        ],
        working=rf"""Call the coefficients $\beta_0$ to $\beta_4$, in the order given. The baseline, `{levels[0]}`, has
no coefficient, since its difference from the baseline is 0. Three equal means need two equations, since the third pair
then agrees too:

$${equal[0]},$$

$${equal[1]}.$$

Now for the second claim. {claim.reason}:

$${claim.equation}.$$

Each equation gives a row of $L$, with an entry for each of the five coefficients. Its right-hand side goes in $d$. A
row for the third pair would depend on the others. Then $L (X^\top X)^{{-1}} L^\top$ would have no inverse, and the $F$
statistic needs that inverse.""",
    )


@drill("Writing claims as a linear hypothesis", see="lecture 14, The general linear hypothesis", minutes=6)
def linear_hypothesis_from_words(rng: Generator) -> Question:
    data = study(rng, n=(40, 90), p=1, simulated=True)
    (x,), factor = data.predictors, data.setting.factors[1]
    terms = ["(Intercept)", x.name, *(f"{factor.name}[{level}]" for level in factor.levels[1:])]
    text = (
        f"{data.story([x, factor])}\n\nThe model is `{data.response.name} ~ {x.name} + {factor.name}`. In order, the "
        f"entries of $\\beta$ are the coefficients of {listed(terms)}. A hypothesis is "
        "written as $L\\beta = d$, where the rows of $L$ are linearly independent."
    )
    k = int(rng.integers(5, 14))
    pairs = k * (k - 1) // 2
    larger_study = f"A larger study adds the factor `region`, which has {k} levels."
    rows = count(
        f"{larger_study} How many rows does $L$ have for the claim that all the regions have the same mean, given the "
        "other predictors?",
        k - 1,
        working=f"""It is enough to say that each of the other regions equals the baseline. That is
${k} - 1 = {k - 1}$ independent equations, and every other equality follows from them.""",
        mistakes=[
            (
                pairs,
                "You included a row of L that follows from the others. Two regions that both equal a third must equal "
                "each other, so you do not need a row for every pair.",
            ),
            (k, "You counted a restriction for every level of a factor. The baseline has no coefficient to restrict."),
            (
                1,
                "You wrote several restrictions as one row of L. A row is a single equation, and this claim needs "
                "several.",
            ),
        ],
    )
    comparisons = count(
        f"{larger_study} You compare every region with every other, with one t-test for each pair. How many tests is "
        "that?",
        pairs,
        working=rf"""Each of the {k} regions is compared with {k - 1} others, and that counts every pair twice:

$$m = \frac{{{k} \times {k - 1}}}{{2}} = {pairs}.$$

The coefficient table shows only the {k - 1} pairs that include the baseline. With so many tests, a correction such as
Bonferroni's is needed to control the probability of at least one Type I error.""",
        mistakes=[
            (
                k - 1,
                "You counted only the comparisons with the baseline. Those are the rows of the coefficient table, but "
                "the other regions must be compared with each other too.",
            ),
            (k * (k - 1), "You counted each pair of levels twice. Comparing A with B is the same test as B with A."),
            (k * (k + 1) // 2, "You counted each level as a pair with itself. A test needs two different regions."),
            (
                k * k,
                "You squared the number of levels. That counts each pair twice, and pairs each region with itself.",
            ),
        ],
    )
    return Question(text, [hypothesis_from_claims(rng, data), rows, comparisons])


class Role(StrEnum):
    CONFOUNDER = "confounder"
    MEDIATOR = "mediator"
    COLLIDER = "collider"


@dataclass(frozen=True)
class Third:
    """A variable that is linked both to the cause x and to the response y."""

    name: str
    meaning: str
    #: Its two arrows, in words.
    links: str
    role: Role

    def arrows(self, x: str, y: str) -> list[tuple[str, str]]:
        """Each arrow, as its cause and its effect."""
        with_x = (self.name, x) if self.role is Role.CONFOUNDER else (x, self.name)
        with_y = (y, self.name) if self.role is Role.COLLIDER else (self.name, y)
        return [with_x, with_y]

    def role_in_words(self, x: str, y: str) -> str:
        if self.role is Role.CONFOUNDER:
            return f"`{self.name}` affects both `{x}` and `{y}`, so it is a confounder."
        if self.role is Role.MEDIATOR:
            return f"`{self.name}` is affected by `{x}` and affects `{y}`, so it is a mediator."
        return f"`{self.name}` is affected by both `{x}` and `{y}`, so it is a collider."


@dataclass(frozen=True)
class CausalStory:
    subjects: str
    x: str
    x_meaning: str
    y: str
    y_meaning: str
    thirds: Sequence[Third]


def causal_story(text: str) -> CausalStory:
    """Read a heading, and then two confounders, two mediators and two colliders. Each takes two lines."""
    heading, *lines = (line.strip() for line in text.strip().splitlines())
    subjects, x, x_meaning, y, y_meaning = heading.replace(": ", " | ").split(" | ")
    roles = [role for role in Role for _ in range(2)]
    thirds = []
    for label, links, role in zip(lines[::2], lines[1::2], roles, strict=True):
        name, meaning = label.split(": ")
        thirds.append(Third(name, meaning, links, role))
    return CausalStory(subjects, x, x_meaning, y, y_meaning, thirds)


CAUSAL_STORIES = """
pupils | tutoring: hours with a private tutor | score: result in the final exam
income: the family's income
    A high `income` pays for more `tutoring`. A high `income` also raises the `score` directly.
ambition: the pupil's wish to go to university
    The amount of `tutoring` depends on `ambition`. More `ambition` also raises the `score` directly.
homework: exercises done each week
    More `tutoring` leads to more `homework`. The `score` depends on the `homework` done.
confidence: a rating of self-confidence
    More `tutoring` builds `confidence`. More `confidence` raises the `score`.
praise: a teacher's rating of the pupil
    Teachers give `praise` for taking `tutoring`. A high `score` earns `praise` too.
grant: money from a charity
    The `grant` depends on the hours of `tutoring`. A good `score` also increases the `grant`.

adults | exercise: hours of sport each week | pressure: blood pressure
age: age in years
    Greater `age` makes people take less `exercise`. Greater `age` also raises `pressure`.
hours: hours at work each week
    Long `hours` leave less time for `exercise`. Long `hours` also raise blood `pressure`.
weight: body weight
    More `exercise` lowers `weight`. Blood `pressure` depends on `weight`.
sleep: hours of sleep
    More `exercise` leads to more `sleep`. More `sleep` lowers `pressure`.
premium: the price of health insurance
    Insurers lower the `premium` in return for `exercise`. High `pressure` raises the `premium`.
visits: visits to a doctor
    Injuries from `exercise` lead to `visits`. The number of `visits` also depends on `pressure`.

fields | fertiliser: fertiliser spread | harvest: yield of grain
soil: quality of the soil
    Farmers choose the amount of `fertiliser` according to the `soil`. Good `soil` also raises the `harvest`.
slope: steepness of the field
    A steep `slope` limits the `fertiliser` that is spread. The `harvest` is also reduced by a steep `slope`.
leaves: leaf area in June
    More `fertiliser` gives more `leaves`. The `harvest` depends on the `leaves`.
weeds: weed cover in June
    The growth of `weeds` is encouraged by `fertiliser`. More `weeds` reduce the `harvest`.
profit: profit from the field
    Buying `fertiliser` reduces `profit`. A large `harvest` raises `profit`.
nitrate: nitrate left in the soil in autumn
    Spreading `fertiliser` adds `nitrate`. A large `harvest` removes `nitrate`.

shops | advertising: spending on advertising | sales: value of goods sold
town: population of the town
    The budget for `advertising` depends on the `town`. A larger `town` also brings more `sales`.
rivals: number of competitors nearby
    More `rivals` push a shop into more `advertising`. Its `sales` are also reduced by `rivals`.
visitors: people who enter the shop
    More `advertising` brings more `visitors`. The `sales` depend on the number of `visitors`.
clicks: visits to the shop's website
    The number of `clicks` is increased by `advertising`. More `clicks` lead to more `sales`.
profit: the shop's profit
    The cost of `advertising` reduces `profit`. Higher `sales` raise `profit`.
bonus: the manager's bonus
    The `bonus` depends on `sales`. Heavy spending on `advertising` reduces the `bonus`.

workers | training: days spent on courses | wage: hourly wage
schooling: years of education
    More `schooling` leads to more offers of `training`. The `wage` also depends on `schooling`.
size: size of the employer
    The amount of `training` depends on the employer's `size`. A greater `size` also brings a higher `wage`.
skill: result of a practical test
    More `training` improves `skill`. Greater `skill` earns a higher `wage`.
contacts: people known in the trade
    More `training` brings more `contacts`. Good `contacts` lead to a higher `wage`.
savings: money saved in a year
    Fees for `training` reduce `savings`. A higher `wage` adds to `savings`.
morale: satisfaction with the job
    A worker's `morale` is improved by `training`. A high `wage` also lifts `morale`.

houses | insulation: thickness of insulation | gas: gas used in a year
age: age of the house
    The `insulation` depends on the `age` of a house. Greater `age` also raises the use of `gas` directly.
altitude: height above the sea
    A high `altitude` leads owners to fit more `insulation`. The use of `gas` is also increased by a high `altitude`.
draught: cold air that leaks in
    More `insulation` reduces the `draught`. The use of `gas` depends on the `draught`.
rooms: number of rooms that are heated
    Better `insulation` leads owners to heat more `rooms`. Heating more `rooms` uses more `gas`.
rating: an inspector's energy rating
    The inspector gives a better `rating` for thick `insulation`. A high use of `gas` lowers the `rating`.
rebate: money back from the council
    Thick `insulation` earns a larger `rebate`. The `rebate` also depends on the use of `gas`.

lakes | farmland: farmed area around the lake | clarity: depth of clear water
altitude: height above the sea
    The area of `farmland` is limited by a high `altitude`. A high `altitude` also improves `clarity` directly.
clay: clay in the local soil
    More `clay` attracts more `farmland`. More `clay` also lowers `clarity` directly.
algae: amount of algae
    Nutrients from `farmland` feed `algae`. The `clarity` is reduced by `algae`.
silt: soil washed into the lake
    More `farmland` produces more `silt`. More `silt` reduces `clarity`.
tourists: visitors in a year
    More `farmland` keeps `tourists` away. Good `clarity` attracts `tourists`.
priority: an agency's score for urgent action
    The `priority` depends on the area of `farmland`. Poor `clarity` also raises the `priority`.

runners | distance: kilometres run in training | time: time in a marathon
age: age in years
    Greater `age` makes runners cut their `distance`. Greater `age` also lengthens the `time` directly.
talent: result of a fitness test in childhood
    More `talent` encourages a greater `distance`. More `talent` also shortens the `time` directly.
stamina: result of a treadmill test
    A greater `distance` builds `stamina`. The `time` depends on `stamina`.
weight: body weight
    A runner's `weight` is reduced by a greater `distance`. A lower `weight` shortens the `time`.
points: points in the club's league
    The club gives `points` for `distance`. A fast `time` earns `points` too.
followers: followers on a running website
    A great `distance` attracts `followers`. The number of `followers` also depends on the `time`.

cows | feed: grain eaten each day | milk: daily yield of milk
size: height of the cow
    The farmer sets the `feed` according to `size`. A greater `size` also raises the yield of `milk` directly.
age: age of the cow
    A greater `age` leads the farmer to give more `feed`. The yield of `milk` also depends on `age`.
glucose: sugar in the blood
    More `feed` raises `glucose`. The yield of `milk` is increased by `glucose`.
acidity: acidity of the stomach
    More `feed` raises `acidity`. High `acidity` reduces the yield of `milk`.
profit: profit from the cow
    The cost of `feed` reduces `profit`. A high yield of `milk` raises `profit`.
price: what a dealer offers for the cow
    A high yield of `milk` raises the `price`. More `feed` makes a cow costly to keep, and so lowers the `price`.

streets | trees: cover of trees | heat: temperature on summer afternoons
width: width of the street
    A greater `width` leaves room for more `trees`. The `width` also affects `heat` directly.
density: buildings in each hectare
    The cover of `trees` is limited by a high `density`. A high `density` also adds to `heat` directly.
shade: area of road in shade
    More `trees` give more `shade`. The `heat` is reduced by `shade`.
breeze: wind speed at street level
    The `breeze` depends on the `trees`. A stronger `breeze` reduces `heat`.
walkers: people who walk there
    The sight of `trees` attracts `walkers`. Some `walkers` are kept away by `heat`.
rent: average rent of a flat
    More `trees` push up the `rent`. Great `heat` lowers the `rent`.

machines | servicing: hours of maintenance | output: items made in a month
age: age of the machine
    The amount of `servicing` depends on `age`. Greater `age` also lowers `output` directly.
dust: dust in the workshop
    More `dust` leads to more `servicing`. More `dust` also lowers `output` directly.
faults: number of breakdowns
    More `servicing` prevents `faults`. The `output` is reduced by `faults`.
speed: running speed
    More `servicing` raises the `speed`. A higher `speed` gives more `output`.
cost: total running cost
    More `servicing` adds to the `cost`. Producing more `output` also adds to the `cost`.
grade: an auditor's mark
    The auditor gives a better `grade` for regular `servicing`. A high `output` also improves the `grade`.

hotels | staff: employees for each room | rating: the guests' average rating
wealth: the owner's wealth
    More `wealth` pays for more `staff`. More `wealth` also improves the `rating` directly.
scenery: a score for the surroundings
    Owners choose the number of `staff` according to the `scenery`. Fine `scenery` also lifts the `rating`.
queue: waiting time at reception
    More `staff` shorten the `queue`. The `rating` is lowered by a long `queue`.
hygiene: a score for clean rooms
    The `hygiene` depends on the number of `staff`. Good `hygiene` raises the `rating`.
rank: position in a travel guide
    The guide gives a better `rank` for having more `staff`. A high `rating` also improves the `rank`.
subsidy: money from the tourist board
    Employing more `staff` earns a larger `subsidy`. The `subsidy` also depends on the `rating`.
"""
STORIES = [causal_story(text) for text in CAUSAL_STORIES.split("\n\n")]


def causal_diagram(story: CausalStory, thirds: Sequence[Third]) -> str:
    """A variable's place does not depend on its role, so only the arrows tell."""
    axes = new_axes(size=(4.2, 2.9))
    axes.set(position=(0, 0, 1, 1), xlim=(-1.45, 1.45), ylim=(-1.05, 1.35))
    axes.set_axis_off()
    places = {story.x: (-1.0, 0.0), story.y: (1.0, 0.0)}
    places |= {third.name: (0.0, height) for third, height in zip(thirds, (1.15, 0.5, -0.85), strict=True)}
    box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": "black"}
    labels = {
        name: axes.text(*place, name, ha="center", va="center", size=11, color="black", bbox=box)
        for name, place in places.items()
    }
    arrows = [(story.x, story.y), *(arrow for third in thirds for arrow in third.arrows(story.x, story.y))]
    for cause, effect in arrows:
        style = {"arrowstyle": "-|>", "color": "black", "mutation_scale": 17, "linewidth": 1.2}
        ends = {"patchA": labels[cause].get_bbox_patch(), "patchB": labels[effect].get_bbox_patch()}
        axes.annotate("", places[effect], places[cause], arrowprops=style | ends)
    in_words = joined(f"from {cause} to {effect}" for cause, effect in arrows)
    return figure(axes, f"A causal diagram, with arrows {in_words}.")


def fault_in_adjustment(story: CausalStory, chosen: Sequence[Third], right: Sequence[Third]) -> str:
    x, y = story.x, story.y
    extra = [third for third in chosen if third not in right]
    if len(chosen) == 3:
        return (
            "You adjusted for every variable that was measured. More adjustment can create a bias. For each variable, "
            f"ask whether it affects `{x}` and `{y}`, or is affected by them."
        )
    if extra and extra[0].role is Role.COLLIDER:
        return (
            f"You adjusted for a collider. Both `{x}` and `{y}` affect `{extra[0].name}`, so holding it fixed "
            "creates an association between them that is not causal."
        )
    if extra:
        return (
            f"You adjusted for a mediator, though the total effect was wanted. Part of the effect of `{x}` passes "
            f"through `{extra[0].name}`, and holding it fixed removes that part."
        )
    missing = next(third for third in right if third not in chosen)
    if missing.role is Role.CONFOUNDER:
        return (
            f"You did not adjust for a confounder. `{missing.name}` affects both `{x}` and `{y}`, so without it the "
            f"slope of `{x}` has omitted-variable bias."
        )
    return (
        "You did not adjust for a mediator, though the direct effect was wanted. Unless you hold "
        f"`{missing.name}` fixed, the slope of `{x}` includes the part of the effect that passes through it."
    )


def adjustment_set(rng: Generator, story: CausalStory, thirds: Sequence[Third]) -> Choice:
    def option(chosen: Sequence[Third]) -> str:
        if not chosen:
            return "No other variable"
        return listed(third.name for third in chosen) + ("" if len(chosen) == 3 else " only")

    if any(third.role is Role.MEDIATOR for third in thirds) and rng.random() < 0.3:
        effect, roles = "*direct* effect", [Role.CONFOUNDER, Role.MEDIATOR]
        meaning = "the part of the effect that passes through none of the other three variables"
        rule = (
            "For the direct effect, adjust for confounders and mediators. Leaving out a confounder would bias the "
            "slope, and holding a mediator fixed removes the part of the effect that passes through it. Holding a "
            "collider fixed would create an association that is not causal."
        )
    else:
        effect, roles = "*total* effect", [Role.CONFOUNDER]
        meaning = "the effect along all causal paths together"
        rule = (
            "For the total effect, adjust for confounders only. Holding a mediator fixed would remove part of the "
            "effect, and holding a collider fixed would create an association that is not causal."
        )
    right = tuple(third for third in thirds if third.role in roles)
    *smaller, everything = (chosen for size in range(4) for chosen in combinations(thirds, size))
    others = pick_several(rng, [chosen for chosen in smaller if chosen != right], 4)
    if right != everything:
        others[0] = everything
    bullets = "\n".join(f"- {third.role_in_words(story.x, story.y)}" for third in thirds)
    return choice(
        f"You want the {effect} of `{story.x}` on `{story.y}`, which is {meaning}. What should the regression of "
        f"`{story.y}` on `{story.x}` adjust for?",
        option(right),
        points=2,
        wrong=[(option(chosen), fault_in_adjustment(story, chosen, right)) for chosen in others],
        working=f"Find the role of each variable from the direction of its links.\n\n{bullets}\n\n{rule}",
    )


def evidence_from_fit(rng: Generator, n: int) -> tuple[str, list[tuple[str, str]]]:
    """What adding a variable does to the fit, and two bad pieces of advice with their explanations.

    The first lets the fit decide. The second goes the other way, so that the right option is never the only Yes.
    """
    by_r_squared = (
        "You let R² decide what to adjust for. A confounder, a mediator and a collider can each improve the fit by "
        "much or by little. Only the direction of the links tells them apart."
    )
    by_p_value = (
        "You let a p-value decide what to adjust for. It measures the evidence of an association, and cannot tell a "
        "cause from an effect. Look at the direction of the links."
    )
    if rng.random() < 0.6:
        t = rng.uniform(2.7, 3.6)
        advice = [
            ("Yes, because whatever raises $R^2$ this much must reduce the bias.", by_r_squared),
            ("Yes, because every significant variable belongs in the model.", by_p_value),
        ]
        opposite = (
            "No, because predictors must not be correlated with each other.",
            "You thought that predictors must be uncorrelated. The model does not assume that, and a variable in any "
            "of the three roles is correlated with the cause. Look at the direction of the links.",
        )
    else:
        t = rng.uniform(1.0, 1.6)
        advice = [
            ("No, because only a large rise in $R^2$ can justify adjusting.", by_r_squared),
            ("No, because only significant variables belong in the model.", by_p_value),
        ]
        opposite = (
            "Yes, because adjusting for more variables cannot add bias.",
            "You adjusted for every variable that was measured. More adjustment can create a bias. Look at the "
            "direction of the links.",
        )
    df, before = n - 4, round(rng.uniform(0.2, 0.5), 3)
    after = 1 - (1 - before) / (1 + t**2 / df)
    evidence = (
        f"Adding it to the regression raises $R^2$ from {before:.3f} to {after:.3f}, and its coefficient has a p-value "
        f"of {digits(2 * special.stdtr(df, -t), 2)}."
    )
    return evidence, [pick(rng, advice), opposite]


def one_more_variable(rng: Generator, story: CausalStory, third: Third, n: int) -> Choice:
    x, y, z = story.x, story.y, third.name
    advice = {
        Role.CONFOUNDER: f"Yes, because it is a common cause of `{x}` and `{y}`.",
        Role.MEDIATOR: f"No, because it carries part of the effect of `{x}`.",
        Role.COLLIDER: "No, because holding it fixed creates a false association.",
    }
    consequence = {
        Role.CONFOUNDER: "Leaving it out would bias the slope, so adjust for it.",
        Role.MEDIATOR: "Holding it fixed would remove part of the total effect, so leave it out.",
        Role.COLLIDER: "Holding it fixed would create an association that is not causal, so leave it out.",
    }
    evidence, bad_advice = evidence_from_fit(rng, n)
    hint = f"Draw an arrow from cause to effect for each of the two sentences about `{z}`."
    return choice(
        f"Suppose that there is one more variable, `{z}` ({third.meaning}), with only two causal links. "
        f"{third.links}\n\n{evidence} To estimate the *total* effect of `{x}`, should you adjust for `{z}`?",
        advice[third.role],
        wrong=[
            *(
                (advice[role], f"You treated a variable as a {role}, but its links run another way. {hint}")
                for role in Role
                if role is not third.role
            ),
            *bad_advice,
        ],
        working=f"""{third.role_in_words(x, y)} {consequence[third.role]} Neither $R^2$ nor the p-value plays any part
in the decision, since a variable in any of the three roles could give the same numbers.""",
    )


@drill("Choosing what to adjust for", see="lecture 14, What to adjust for", minutes=4)
def variables_to_adjust_for(rng: Generator) -> Question:
    story, n = pick(rng, STORIES), int(rng.integers(50, 120))
    *thirds, fourth = pick_several(rng, story.thirds, 4)
    parts = [adjustment_set(rng, story, thirds), one_more_variable(rng, story, fourth, n)]
    meanings = joined(f"`{third.name}` ({third.meaning})" for third in thirds)
    text = (
        f"An invented observational study of {n} {story.subjects} asks how `{story.x}` ({story.x_meaning}) affects "
        f"`{story.y}` ({story.y_meaning}). It also records {meanings}. In the diagram, an arrow runs from each "
        f"cause to what it directly affects.\n\n{causal_diagram(story, thirds)}\n\n"
        f"Suppose that `{story.x}` may affect `{story.y}` directly, that these variables have no other causal links "
        "or hidden common causes, and that all effects are linear."
    )
    return Question(text, parts)
