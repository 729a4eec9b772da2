"""The drills of lecture 1."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.questions import (
    Choice,
    Decision,
    Factor,
    Number,
    Question,
    Study,
    Variable,
    bracketed,
    choice,
    count,
    digits,
    drill,
    listed,
    matrix,
    number,
    pick,
    pick_several,
    require,
    rounded,
    signed,
    study,
    table,
)
from mlrlib import Fit

Estimates = Mapping[str, float]
INTERCEPT = "(Intercept)"
#: The levels from the lowest response to the highest, for the factors about which a reader has an opinion.
USUAL_ORDER = {
    "breed": ["Jersey", "Guernsey", "Ayrshire", "Holstein"],
    "industry": ["transport", "building", "health", "finance"],
    "job": ["retail", "office", "factory", "driving"],
    "season": ["autumn", "spring", "winter", "summer"],
    "soil": ["sand", "chalk", "clay", "loam"],
    "type": ["terrace", "cottage", "bungalow", "villa"],
}


def amount(value: float, variable: Variable) -> str:
    """Such as "1 year", "2.5 years" or "3 thousand dollars"."""
    is_singular = abs(value) == 1 or variable.units.startswith("thousands")
    return f"{digits(value).replace('-', '−')} {variable.unit if is_singular else variable.units}"


def higher_or_lower(difference: float) -> str:
    return "higher" if difference > 0 else "lower"


def estimates(fit: Fit) -> Estimates:
    """The coefficients as they are printed."""
    return {str(term): rounded(value, 3) for term, value in fit.coef.items()}


def sum_by_hand(terms: Iterable[float]) -> float:
    """What a student gets who rounds each term, and then their sum, to three significant figures."""
    return rounded(sum(rounded(term, 3) for term in terms), 3)


def with_three_levels(rng: Generator, data: Study) -> tuple[Study, Factor]:
    """The study with three of the levels of its larger factor, and that factor."""
    whole = data.setting.factors[1]
    factor = replace(whole, levels=sorted(pick_several(rng, whole.levels, 3)))
    column = rng.permutation(np.resize(factor.levels, data.n))
    return replace(data, data=data.data.assign(**{factor.name: column})), factor


def with_added_effect(data: Study, effect: np.ndarray) -> Study:
    """`effect` is in standard deviations of the response."""
    y = data.response
    standard = (data.data[y.name].to_numpy() - y.mean) / y.sd
    return replace(data, data=data.data.assign(**{y.name: y.from_standard(0.7 * standard + effect - effect.mean())}))


def by_level(data: Study, factor: Factor, values: Sequence[float]) -> np.ndarray:
    return np.array([values[factor.levels.index(level)] for level in data.data[factor.name]])


def group_effects(rng: Generator, factor: Factor, least_step: float) -> list[float]:
    """One effect for each of three levels, in standard deviations of the response, and in a believable order."""
    order = USUAL_ORDER.get(factor.name) or pick_several(rng, factor.levels, 3)
    effects = np.cumsum(rng.uniform(least_step, 1.1, 3))
    ranked = sorted(factor.levels, key=order.index)
    return [effects[ranked.index(level)] for level in factor.levels]


def indicator(factor: Factor, level: str) -> str:
    return f"{factor.name}[{level}]"


def fitted_model(formula: str, b: Estimates, factor: Factor) -> str:
    level = factor.levels[1]
    return (
        f"Here are the estimates for the model `{formula}`. The term `{indicator(factor, level)}` is the indicator "
        f"of the level {level}, and so on.\n\n{table(['Term', 'Estimate'], [[f'`{term}`', b[term]] for term in b])}"
    )


# The design matrix

DESIGN_MISTAKES = {
    "every level": "You gave every level an indicator, as well as keeping the column of ones. The indicators then add "
    "up to the ones, which is the dummy variable trap. The baseline has no column.",
    "one column": "You coded the levels of a factor as numbers in one column. That forces equal steps from each level "
    "to the next. Use indicators, which are 0 or 1.",
    "other baseline": "You took the wrong level as the baseline. An observation at the baseline has 0 in every "
    "indicator column.",
    "no ones": "You left out the column of ones. The intercept needs a column too, and it comes first.",
    "no products": "You left out the columns of the interaction. Each is the product of a numerical predictor and one "
    "indicator.",
    "response": "You put the response into the design matrix. It belongs in $Y$, on the other side of the equation.",
}


def design_rows(
    rows: pd.DataFrame, y: str, x: str, factor: Factor, baseline: str, faults: Sequence[str] = ()
) -> np.ndarray:
    """The rows of X, as written by a student who makes these mistakes."""
    others = [level for level in factor.levels if level != baseline]
    labels, values = rows[factor.name].to_numpy(), rows[x].to_numpy()
    if "one column" in faults:
        codes = [np.array([[baseline, *others].index(label) + 1 for label in labels])]
    elif "every level" in faults:
        codes = [labels == level for level in factor.levels]
    elif "other baseline" in faults:
        codes = [labels == level for level in factor.levels if level != others[0]]
    else:
        codes = [labels == level for level in others]
    response = [rows[y].to_numpy()] if "response" in faults else []
    ones = [] if "no ones" in faults else [np.ones(len(rows))]
    products = [] if "no products" in faults else [values * code for code in codes]
    return np.column_stack([*ones, values, *codes, *products, *response])


def choice_of_design(rng: Generator, rows: pd.DataFrame, y: str, x: str, factor: Factor, baseline: str) -> Choice:
    def option(*faults: str) -> str:
        return f"${matrix(design_rows(rows, y, x, factor, baseline, faults))}$"

    # Two faults are offered alone and together, so that the right matrix is not the one most like the others.
    coding, other = pick(
        rng,
        [
            *(("every level", other) for other in ["no products", "no products", "response"]),
            *(("one column", other) for other in ["no ones", "no products", "response"]),
            *(("other baseline", other) for other in ["no ones", "response"]),
        ],
    )
    first, second = (level for level in factor.levels if level != baseline)
    return choice(
        "Which matrix has the first four rows of the design matrix $X$ for model 1?",
        option(),
        points=2,
        wrong=[
            (option(coding), DESIGN_MISTAKES[coding]),
            (option(other), DESIGN_MISTAKES[other]),
            (option(coding, other), f"{DESIGN_MISTAKES[coding]} This matrix has a second fault too."),
        ],
        working=f"""The formula is short for `{y} ~ {x} + {factor.name} + {x}:{factor.name}`. The column of ones comes
first, and then `{x}`. The factor has three levels, so it takes two indicators, one for {first} and one for {second}.
Both are 0 for the baseline, {baseline}. The interaction multiplies `{x}` by each indicator, so the last two columns
repeat `{x}` where the indicator is 1, and are 0 elsewhere.""",
    )


def larger_design(rng: Generator, data: Study) -> tuple[str, list[Number]]:
    """A paragraph about a second model, and the parts that ask for its size."""
    two, four = data.setting.factors
    numerical = data.predictors[: pick(rng, [2, 3, 4])]
    crossed = numerical[: pick(rng, [1, 2])]
    factors = [four, two]
    # Each term, with its number of columns.
    widths = {variable.name: 1 for variable in numerical}
    widths |= {factor.name: len(factor.levels) - 1 for factor in factors}
    widths |= {f"{variable.name}:{four.name}": 3 for variable in crossed}
    p = sum(widths.values())
    paragraph = (
        f"Model 2 is `{data.response.name} ~ {' + '.join(widths)}`, also with an intercept. It is fitted to another, "
        f"larger sample. There `{four.name}` has four levels, and `{two.name}` has two levels. The predictors "
        f"{listed(variable.name for variable in numerical)} are numerical."
    )
    columns = count(
        "How many columns does the design matrix of model 2 have?",
        p + 1,
        working="A numerical predictor takes one column, and a factor with $k$ levels takes $k - 1$. An interaction "
        "takes one product for each of the factor's indicators.\n\n"
        + table(["Term", "Columns"], [["The ones", 1], *([f"`{term}`", width] for term, width in widths.items())])
        + f"\n\nThese add up to {p + 1}.",
        mistakes=[
            (p, DESIGN_MISTAKES["no ones"]),
            (p + 1 + len(factors) + len(crossed), DESIGN_MISTAKES["every level"]),
            (p + 1 + len(factors), DESIGN_MISTAKES["every level"]),
            (
                1 + len(widths),
                "You counted one column for each term of the formula. A factor cannot be coded as 1, 2, 3, 4 in one "
                "column, since that forces equal steps. Count its indicators, and their products.",
            ),
            (
                p + 1 - 2 * len(crossed),
                "You counted only one column for an interaction with a factor. Each indicator has its own product.",
            ),
        ],
    )
    slopes = count(
        "What is $p$, the number of slopes, for model 2?",
        p,
        from_earlier="part2 - 1",
        working=f"$p$ counts the columns other than the ones, so $p = {p + 1} - 1 = {p}$.",
        mistakes=[
            (p + 1, "You counted the intercept as a slope. With the column of ones, $X$ has $p + 1$ columns."),
            (
                len(numerical) + len(factors),
                "You counted the variables, and not their columns. Every indicator and every product adds 1 to $p$.",
            ),
            (
                len(widths),
                "You counted one column for each term of the formula. Every indicator and every product adds 1 to $p$.",
            ),
        ],
    )
    return paragraph, [columns, slopes]


@drill("Design matrix with a factor and an interaction", see="lecture 1, Interactions", minutes=6)
def design_matrix_with_an_interaction(rng: Generator) -> Question:
    data, factor = with_three_levels(rng, study(rng, n=(24, 60), p=4, simulated=True))
    x, y = data.predictors[0], data.response
    labels = rng.permutation([*factor.levels, pick(rng, factor.levels)])
    rows = data.data[[y.name, x.name]].drop_duplicates(x.name).head(4).assign(**{factor.name: labels})
    require(rows[x.name].min() > 1, "the numerical column could be taken for an indicator")
    baseline = pick(rng, factor.levels)
    second_model, sizes = larger_design(rng, data)

    text = (
        f"{data.story([x, factor])} Here are the first four observations.\n\n"
        f"{table([f'`{name}`' for name in rows], rows.to_numpy().tolist())}\n\n"
        f"Model 1 is `{y.name} ~ {x.name} * {factor.name}`, with an intercept, and with {baseline} as the baseline. "
        f"Take the other levels in alphabetical order.\n\n{second_model}"
    )
    design = choice_of_design(rng, rows, y.name, x.name, factor, baseline)
    return Question(text, [design, *sizes])


# A slope in words


@dataclass(frozen=True)
class Slope:
    data: Study
    predictor: Variable
    #: The model's number in the table, and its other predictors.
    model: int
    others: Sequence[str]
    value: float

    @property
    def label(self) -> str:
        return f"the slope of `{self.predictor.name}` in model {self.model}"

    @property
    def left_out(self) -> list[str]:
        used = [self.predictor.name, *self.others]
        return [variable.name for variable in self.data.predictors if variable.name not in used]


#: Ways to put a slope into words. Only the first kind is right.
READINGS = {
    "mean": [
        "{subjects} whose {x} is higher by {one_x} have a mean {y} that is {higher} by about {b_y}",
        "a value of {x} that is higher by {one_x} is associated with a mean {y} about {b_y} {higher}",
        "we estimate that mean {y} is {b_y} {higher} among {subjects} whose {x} is higher by {one_x}",
    ],
    "cause": [
        "raising the {x} of {subjects} by {one_x} would make their mean {y} {higher} by about {b_y}",
        "an increase of {one_x} in {x} causes the mean {y} of {subjects} to be about {b_y} {higher}",
        "we estimate that mean {y} would become {b_y} {higher} if we made {x} higher by {one_x}",
    ],
    "individual": [
        "every {subject} whose {x} is {one_x} above another's has a {y} value {higher} by exactly {b_y}",
        "of any two {subjects} {one_x} apart in {x}, {y} is always {b_y} {higher} for the one with more",
    ],
    "reversed": [
        "{subjects} whose {y} is higher by {one_y} have a mean {x} that is {higher} by about {b_x}",
        "a value of {y} that is higher by {one_y} is associated with a mean {x} about {b_x} {higher}",
    ],
    "per cent": [
        "{subjects} whose {x} is higher by {one_x} have a mean {y} that is {higher} by about {b} per cent",
        "a value of {x} that is higher by 1 per cent is associated with a mean {y} about {b_y} {higher}",
    ],
}
MISREADINGS = {
    "cause": "You read a slope as a cause. It compares different observations as we found them. Nobody assigned the "
    "predictor at random, so a confounder may explain the difference.",
    "individual": "You applied a slope to single observations, and not to their mean. Each observation has its own "
    "error, so two of them can differ by much more or much less.",
    "reversed": "You swapped the response and the predictor. A slope is in units of the response per unit of the "
    "predictor.",
    "per cent": "You read a slope in per cent. It is in the units of the response, per unit of the predictor.",
}
NOT_HELD_EQUAL = (
    "You did not hold the model's other predictors equal. A slope compares observations that have the same values of "
    "all the other predictors in its model."
)
HELD_TOO_MUCH = (
    "You held equal something that is not in the model. A slope adjusts only for the other predictors of its own "
    "model, so check which those are."
)


def held_equal(names: Sequence[str]) -> str:
    if not names:
        return "With no other predictor held equal"
    return f"With {listed(names)} held equal"


def wrong_comparison(slope: Slope) -> tuple[str, str]:
    """An opening of a sentence that holds the wrong predictors equal, and its explanation."""
    if slope.left_out:
        return held_equal([*slope.others, *slope.left_out]), HELD_TOO_MUCH
    return held_equal([]), NOT_HELD_EQUAL


def reading(slope: Slope, kind: str, wording: int) -> str:
    return filled_in(READINGS[kind][wording % len(READINGS[kind])], slope)


def filled_in(template: str, slope: Slope) -> str:
    x, y, size = slope.predictor, slope.data.response, abs(slope.value)
    require("1 per cent" not in template or x.unit != "percentage point", "a per cent could be read as the unit")
    return template.format(
        subject=slope.data.setting.subject,
        subjects=slope.data.setting.subjects,
        x=f"`{x.name}`",
        y=f"`{y.name}`",
        one_x=amount(1, x),
        one_y=amount(1, y),
        b=digits(size),
        b_x=amount(size, x),
        b_y=amount(size, y),
        higher=higher_or_lower(slope.value),
    )


def what_is_compared(slope: Slope) -> str:
    if not slope.others:
        return f"Model {slope.model} has no other predictor, so its slope holds nothing else equal."
    return (
        f"Besides `{slope.predictor.name}`, model {slope.model} has {listed(slope.others)}. So the slope holds those "
        "equal, and nothing else."
    )


def choice_of_sentence(rng: Generator, slope: Slope, kind: str) -> Choice:
    """`kind` is the misreading that is offered."""
    wording = int(rng.integers(6))
    opening, (wrong_opening, why) = held_equal(slope.others), wrong_comparison(slope)
    if rng.random() < 0.25:
        wrong_opening, why = "With everything else held equal, measured or not", HELD_TOO_MUCH
    right, wrong = reading(slope, "mean", wording), reading(slope, kind, wording)
    return choice(
        f"Which sentence is a correct reading of {slope.label}?",
        f"{opening}, {right}.",
        wrong=[
            (f"{wrong_opening}, {right}.", why),
            (f"{opening}, {wrong}.", MISREADINGS[kind]),
            (f"{wrong_opening}, {wrong}.", f"{MISREADINGS[kind]} Check also what the sentence holds equal."),
        ],
        working=f"""A slope is a difference in the *mean* response, in the response's units, between observations that
differ by one unit of the predictor. Here that unit is {amount(1, slope.predictor)}. {what_is_compared(slope)} The
data are observational, so the slope describes an association, and need not be the effect of a change.""",
    )


#: For each fault: the option that names it, and the reply when the sentence does not have it.
FAULTS = {
    "cause": (
        "It claims a cause, and not an association.",
        "You saw a causal claim in a sentence that makes none. It compares observations, and does not say what would "
        "happen if we changed one.",
    ),
    "individual": (
        "It is about single cases, and not the mean.",
        "You overlooked that a sentence is about the mean. It makes no promise about any single observation.",
    ),
    "comparison": (
        "It is wrong about what is held equal.",
        "You objected to a sentence that holds the right predictors equal. They are the other predictors of that "
        "model, if it has any.",
    ),
    "units": (
        "It gives the slope in the wrong units.",
        "You objected to units that are right. A slope is in units of the response per unit of the predictor.",
    ),
}


#: What a report may claim. These are worded unlike READINGS, so that one part is no model for the other.
CLAIMS = {
    "mean": [
        "the average {y} is about {b_y} {higher} for each step of {one_x} in {x}",
        "each step of {one_x} in {x} goes with an average {y} that is about {b_y} {higher}",
    ],
    "cause": [
        "adding {one_x} to {x} would leave the average {y} about {b_y} {higher}",
        "each step of {one_x} in {x} causes the average {y} to be about {b_y} {higher}",
    ],
    "individual": [
        "{y} is always exactly {b_y} {higher} for each step of {one_x} in {x}",
        "in every pair that differ by {one_x} in {x}, the one with more has {y} exactly {b_y} {higher}",
    ],
    "per cent": [
        "the average {y} is about {b} per cent {higher} for each step of {one_x} in {x}",
        "each step of {one_x} in {x} goes with an average {y} that is about {b} per cent {higher}",
    ],
}
KIND_OF_CLAIM = {"cause": "cause", "individual": "individual", "comparison": "mean", "units": "per cent"}


def report(slope: Slope, equal: Sequence[str], claim: str) -> str:
    subjects = slope.data.setting.subjects
    among = f"Among {subjects} with the same {listed(equal)}" if equal else f"Among all {subjects} taken together"
    return f"“{among}, {filled_in(claim, slope)}.”"


def choice_of_fault(rng: Generator, slope: Slope, fault: str) -> Choice:
    """The report always has a fault, since a sound one could be matched with an option of the part before."""
    wording = int(rng.integers(2))
    wrongly_equal = [*slope.others, *slope.left_out] if slope.left_out else []
    equal = wrongly_equal if fault == "comparison" else slope.others
    diagnosis = {
        "cause": "The sentence says what a change would do, which observational data like these cannot show.",
        "individual": "The sentence forgets the errors, by which single observations differ from their means.",
        "comparison": "The sentence describes another comparison, which would have another slope.",
        "units": "The sentence speaks of per cent, but the model uses each variable in its own units.",
    }[fault]
    diagnosis += f" A correct reading is: {report(slope, slope.others, CLAIMS['mean'][wording])}"
    return choice(
        f"A report misreads {slope.label}: {report(slope, equal, CLAIMS[KIND_OF_CLAIM[fault]][wording])} What is "
        "wrong with this?",
        FAULTS[fault][0],
        wrong=[FAULTS[other] for other in FAULTS if other != fault],
        working=f"{what_is_compared(slope)} {diagnosis}",
    )


def difference_in_means(rng: Generator, slope: Slope, rival: Slope, intercept: float) -> Number:
    x, y, setting = slope.predictor, slope.data.response, slope.data.setting
    step = max(2, rounded(x.sd * rng.uniform(0.8, 2), 1))
    difference = step * slope.value
    known = f"They have the same {listed(slope.others)}." if slope.others else "You know nothing else about them."
    return number(
        f"Compare two {setting.subjects}. The value of `{x.name}` is {amount(step, x)} higher for {setting.subject} A "
        f"than for {setting.subject} B. {known} Use the model that suits this comparison to predict `{y.name}` for A "
        f"minus that for B, in {y.units}.",
        difference,
        working=rf"""Use model {slope.model}. {what_is_compared(slope)} That is the comparison that we want. The
intercept is in both predictions, and cancels, which leaves the slope times the difference in `{x.name}`:

$${digits(slope.value)} \times {digits(step)} = {digits(difference)}.$$

We predict that `{y.name}` is {amount(abs(difference), y)} {higher_or_lower(difference)} for A than for B.""",
        mistakes=[
            (
                step * rival.value,
                "You took the slope from the wrong model. A slope holds equal the other predictors of its own model, "
                "and no others. Ask what is known to be equal here.",
            ),
            (slope.value, f"You gave the difference for one unit only. These two differ by {amount(step, x)}."),
            (
                intercept + difference,
                "You added the intercept to a difference. It is in both predictions, and cancels.",
            ),
            (-difference, "You took a difference in the wrong order. We want A minus B."),
        ],
    )


@drill("A slope in words", see="lecture 1, What a coefficient means", minutes=5, essential=True)
def slope_in_words(rng: Generator) -> Question:
    data = study(rng, n=(60, 150), strengths=list(rng.uniform(4, 7, 3)), correlation=0.45)
    names = [variable.name for variable in data.predictors]
    simple, multiple = estimates(data.fit(names[:1])), estimates(data.fit())
    alone = Slope(data, data.predictors[0], 1, [], simple[names[0]])
    together = [
        Slope(data, x, 2, [name for name in names if name != x.name], multiple[x.name]) for x in data.predictors
    ]
    rows = [[f"`{term}`", simple.get(term, ""), value] for term, value in multiple.items()]
    text = (
        f"{data.story()} Treat them as observational: no predictor was assigned at random. Here are "
        f"the estimates for two models. A blank means that the predictor is not in that model.\n\n"
        f"{table(['Term', 'Model 1', 'Model 2'], rows)}"
    )
    if rng.random() < 0.5:
        difference = difference_in_means(rng, alone, together[0], simple[INTERCEPT])
        to_read = pick_several(rng, together, 2)
    else:
        difference = difference_in_means(rng, together[0], alone, multiple[INTERCEPT])
        to_read = pick_several(rng, [alone, *together[1:]], 2)
    # The two parts have different misreadings, so that neither hints at the other.
    fault = pick(rng, list(FAULTS))
    kinds = ["cause", "cause", "individual", "individual", "reversed", "per cent"]
    kind = pick(rng, [kind for kind in kinds if kind != KIND_OF_CLAIM[fault]])
    readings = [choice_of_sentence(rng, to_read[0], kind), choice_of_fault(rng, to_read[1], fault)]
    return Question(text, [difference, *readings])


# The lines of an interaction

WRONG_LEVEL = "You used the coefficients of another level. Match the level's name with the names of the terms."


def slope_of_group(b: Estimates, x: Variable, y: Variable, factor: Factor, level: str, other: str) -> Number:
    base, extra = b[x.name], b[f"{x.name}:{indicator(factor, level)}"]
    slope = base + extra
    return number(
        f"What is the slope of the fitted line for the level {level}?",
        slope,
        working=f"""The baseline is {factor.levels[0]}, which has no indicator. The coefficient of `{x.name}` is the
baseline's slope, and that of `{x.name}:{indicator(factor, level)}` is the difference from it:

$${digits(base)} {signed(extra)} = {digits(slope)}.$$

In the {level} group, we estimate that mean `{y.name}` is {amount(abs(slope), y)} {higher_or_lower(slope)} where
`{x.name}` is higher by {amount(1, x)}.""",
        mistakes=[
            (
                extra,
                "You took the interaction's coefficient for the group's slope. It is the *difference* between this "
                "group's slope and the baseline's.",
            ),
            (
                base,
                "You gave the baseline's slope for another group. In a model with an interaction, the coefficient of "
                f"`{x.name}` is the slope for {factor.levels[0]} only.",
            ),
            (
                base + b[indicator(factor, level)],
                "You added an indicator's coefficient to a slope. That coefficient changes the intercept. Look for "
                f"the terms that are multiplied by `{x.name}`.",
            ),
            (base + b[f"{x.name}:{indicator(factor, other)}"], WRONG_LEVEL),
        ],
    )


def intercept_of_group(b: Estimates, x: Variable, factor: Factor, level: str, other: str) -> Number:
    base, extra = b[INTERCEPT], b[indicator(factor, level)]
    if base + extra < 0:
        caution = "The response cannot be negative, so the line does not describe anything so far from the data."
    else:
        caution = "It has a practical meaning only if the data come near to that value."
    return number(
        f"What is the intercept of the fitted line for the level {level}?",
        base + extra,
        tolerance=0.005,
        working=f"""Put the indicator `{indicator(factor, level)}` equal to 1, and collect the terms that do not contain
`{x.name}`:

$${digits(base)} {signed(extra)} = {digits(base + extra)}.$$

This is the height of the line where `{x.name}` is 0. {caution}""",
        mistakes=[
            (
                extra,
                "You took an indicator's coefficient for the group's intercept. It is the *difference* between this "
                "group's intercept and the baseline's.",
            ),
            (
                base,
                "You gave the baseline's intercept for another group. This group's indicator is 1, so its "
                "coefficient counts too.",
            ),
            (base + b[indicator(factor, other)], WRONG_LEVEL),
        ],
    )


def gap_between_groups(
    b: Estimates, x: Variable, y: Variable, factor: Factor, level: str, other: str, at: float
) -> Number:
    baseline = factor.levels[0]
    shift, tilt = b[indicator(factor, level)], b[f"{x.name}:{indicator(factor, level)}"]
    gap = shift + tilt * at
    on_baseline = [b[INTERCEPT], b[x.name] * at]
    on_own_line = [b[INTERCEPT] + shift, (b[x.name] + tilt) * at]
    # The gaps at 0 and at 1 are often too close to tell apart, so one explanation covers both.
    wrong_place = (
        "You gave the gap between the groups at the wrong value of the predictor. The indicator's coefficient alone is "
        f"the gap where `{x.name}` is 0, and adding the interaction's coefficient gives the gap where it is 1. The "
        f"lines have different slopes, so multiply the interaction's coefficient by {digits(at)} before you add it."
    )
    return number(
        f"Suppose that `{x.name}` is {amount(at, x)}. What is the fitted `{y.name}` for the level {level} minus that "
        f"for the level {baseline}, in {y.units}?",
        gap,
        points=2,
        also=[
            sum_by_hand([shift, tilt * at]),
            sum_by_hand(on_own_line) - sum_by_hand(on_baseline),
            sum_by_hand([*on_baseline, shift, tilt * at]) - sum_by_hand(on_baseline),
        ],
        working=rf"""The intercept and the term for `{x.name}` are in both fitted values, and cancel. What is left is
the indicator's coefficient, plus the interaction's coefficient times `{x.name}`:

$${digits(shift)} + {bracketed(tilt)} \times {digits(at)} = {digits(gap)}.$$

At this value of `{x.name}`, the line for {level} is {amount(abs(gap), y)} {"above" if gap > 0 else "below"} the line
for {baseline}. The lines are not parallel, so the gap is different at other values.""",
        mistakes=[
            (shift, wrong_place),
            (shift + tilt, wrong_place),
            (
                tilt * at,
                "You left the difference between the intercepts out of the gap. The lines are already apart where "
                f"`{x.name}` is 0.",
            ),
            (
                shift + (b[x.name] + tilt) * at,
                "You used the group's whole slope in the gap. The baseline's line has a slope too, so only the "
                "difference between the slopes counts.",
            ),
            (b[indicator(factor, other)] + b[f"{x.name}:{indicator(factor, other)}"] * at, WRONG_LEVEL),
            (sum(on_own_line), f"You gave one group's fitted value, and not a gap. Subtract the value for {baseline}."),
            (-gap, f"You took a difference in the wrong order. We want {level} minus {baseline}."),
        ],
    )


@drill("Group lines from an interaction", see="lecture 1, Interactions", minutes=6, essential=True)
def group_lines_from_an_interaction(rng: Generator) -> Question:
    data, factor = with_three_levels(rng, study(rng, n=(90, 150), strengths=[11]))
    (x,), y = data.predictors, data.response
    z = (data.data[x.name].to_numpy() - x.mean) / x.sd
    shifts = group_effects(rng, factor, 0.7)
    tilts = [0, *(x.direction * rng.permutation([rng.uniform(-0.35, -0.2), rng.uniform(0.25, 0.6)]))]
    data = with_added_effect(data, by_level(data, factor, shifts) + by_level(data, factor, tilts) * z)
    term = f"{x.name} * {factor.name}"
    b = estimates(data.fit([term]))
    level, other = pick_several(rng, factor.levels[1:], 2)
    at = rounded(x.from_standard(rng.uniform(-1.3, 1.3)), 2)

    text = f"{data.story([x, factor])}\n\n{fitted_model(f'{y.name} ~ {term}', b, factor)}"
    line = [slope_of_group(b, x, y, factor, level, other), intercept_of_group(b, x, factor, level, other)]
    require(all(part.answer for part in line), "two coefficients cancelled exactly")
    return Question(text, [*line, gap_between_groups(b, x, y, factor, other, level, at)])


# A fitted value and its residual


def fitted_value(b: Estimates, data: Study, factor: Factor, row: pd.Series) -> Number:
    level = row[factor.name]
    products = [b[x.name] * row[x.name] for x in data.predictors]
    shifts = {other: b[indicator(factor, other)] for other in factor.levels[1:]}
    shift = shifts.get(level, 0)
    terms = [b[INTERCEPT], *products, shift]
    fitted = sum(terms)

    wrong_indicators = (
        "You used the indicator of a level that the observation does not have. That indicator is 0, so its "
        "coefficient adds nothing."
    )
    wrong_shifts = [*(shifts[other] for other in shifts if other != level), sum(shifts.values())]
    mistakes = [(fitted - shift + wrong, wrong_indicators) for wrong in wrong_shifts]
    mistakes.append(
        (fitted - b[INTERCEPT], "You left out the intercept. Every row of $X$ begins with a 1, which multiplies it.")
    )
    lost_sign = "You dropped the minus sign of a coefficient. A negative term lowers the fitted value."
    mistakes += [(fitted - 2 * product, lost_sign) for product in products if product < 0]
    if level in shifts:
        forgot = f"You left out the indicator of the observation's level. It is 1 for {level}, so add its coefficient."
        mistakes.append((fitted - shift, forgot))
        about_level = f"The indicator for {level} is 1, and the other is 0."
    else:
        about_level = f"The level {level} is the baseline, so both indicators are 0."
    steps = "\n\n".join(
        rf"$${digits(b[x.name])} \times {digits(row[x.name])} = {digits(product, 6)}$$"
        for x, product in zip(data.predictors, products, strict=True)
    )
    return number(
        f"What is the fitted value for this {data.setting.subject}, in {data.response.units}?",
        fitted,
        points=2,
        # The residual is found from this by subtraction, so it must be accurate.
        absolute_tolerance=0.001 * abs(fitted),
        also=[sum(rounded(term, 3) for term in terms), sum_by_hand(terms)],
        working=f"""A fitted value is the observation's row of $X$ times the estimates. Multiply
{listed(x.name for x in data.predictors)} by their slopes:

{steps}

{about_level} Add the terms, beginning with the intercept:

$${digits(b[INTERCEPT])} {" ".join(signed(term, 6) for term in terms[1:] if term)}$$

$$= {digits(fitted, 6)}.$$

This estimates the mean `{data.response.name}` of all {data.setting.subjects} with these predictor values.""",
        mistakes=mistakes,
    )


def meaning_of_residual(data: Study, residual: float) -> Choice:
    # These are equally long, so that an option's length is no clue.
    estimated, true = "model's estimated", "population's true"

    def option(side: float, reference: str) -> str:
        return (
            f"The observed `{data.response.name}` is {higher_or_lower(side)} than the {reference} mean for "
            f"{data.setting.subjects} with the same predictor values."
        )

    wrong_side = (
        "You misread the sign of a residual. A residual is positive when the observed value is above the fitted value."
    )
    error = (
        "You confused a residual with an error. An error is measured from the true mean, which depends on the unknown "
        "coefficients, so we cannot be certain even of its sign."
    )
    return choice(
        f"What does the residual for this {data.setting.subject} tell us for certain?",
        option(residual, estimated),
        wrong=[
            (option(-residual, estimated), wrong_side),
            (option(residual, true), error),
            (option(-residual, true), error),
        ],
        working=rf"""The residual is {"positive" if residual > 0 else "negative"}, so the observed value is
{higher_or_lower(residual)} than the fitted value, which is the *estimated* mean. The difference from the *true* mean is
the error $\varepsilon_i$. We never see it, because we do not know $\beta$.""",
        from_earlier=Decision("part2", 0, above=option(1, estimated), below=option(-1, estimated)),
    )


@drill("Fitted value and residual of one observation", see="lecture 1, Errors and residuals", minutes=6)
def fitted_value_and_residual(rng: Generator) -> Question:
    data, factor = with_three_levels(rng, study(rng, n=(40, 90), strengths=[4, 4]))
    shifts = group_effects(rng, factor, 0.4)
    data = with_added_effect(data, by_level(data, factor, shifts))
    y, names = data.response, [*(x.name for x in data.predictors), factor.name]
    fit = data.fit(names)
    b = estimates(fit)
    # A small residual would be lost in the rounding of the fitted value.
    row = data.data.iloc[pick(rng, np.argsort(np.abs(fit.residuals.to_numpy()))[-3:].tolist())]

    fitted = fitted_value(b, data, factor, row)
    observed = float(row[y.name])
    e = observed - fitted.answer
    residual = number(
        f"What is the residual for this {data.setting.subject}, in {y.units}?",
        e,
        absolute_tolerance=0.005 * abs(e),
        from_earlier=f"{digits(observed, 6)} - part1",
        working=f"""A residual is the observed value minus the fitted value:

$${digits(observed, 6)} - {bracketed(fitted.answer, 6)} = {digits(e)}.$$""",
        mistakes=[
            (-e, "You subtracted the observed value from the fitted value. A residual is observed minus fitted."),
        ],
    )
    columns = [y.name, *names]
    text = (
        f"{data.story([*data.predictors, factor])}\n\n{fitted_model(f'{y.name} ~ ' + ' + '.join(names), b, factor)}"
        f"\n\nOne {data.setting.subject} in the data has these values.\n\n"
        f"{table([f'`{name}`' for name in columns], [[row[name] for name in columns]])}"
    )
    return Question(text, [fitted, residual, meaning_of_residual(data, e)])
