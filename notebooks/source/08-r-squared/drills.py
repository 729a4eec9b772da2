"""The drills of lecture 8."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Choice,
    Number,
    Question,
    Study,
    choice,
    digits,
    drill,
    number,
    pick,
    pick_several,
    require,
    rounded,
    study,
    table,
)

SUMS = {
    "SSR": "a regression sum of squares",
    "SSE": "a residual sum of squares",
    "SST": "a total sum of squares",
}
#: An R² is found by subtracting from 1, so its rounding error does not grow with it.
TOLERANCE = 0.002
ADJUSTED = r"R^2_{\mathrm{adj}}"
SCALED_R_SQUARED = (
    "You adjusted R² itself and not 1 − R². The degrees of freedom divide SSE and SST, and the ratio of those two "
    "sums is $1 - R^2$."
)
FORGOT_INTERCEPT = (
    "You forgot the intercept when you counted the degrees of freedom. Here $p$ counts only the slopes, so SSE has "
    "$n - p - 1$ degrees of freedom."
)
TOTAL_ON_N = "You gave SST n degrees of freedom. It is measured from the sample mean, which costs one."
UPSIDE_DOWN = (
    "You turned the ratio of the degrees of freedom upside down. The adjustment is a penalty, so adjusted $R^2$ is "
    "below $R^2$."
)
UNEXPLAINED = "You gave the proportion that is not explained. SSE measures the variation that the model leaves."


def r_squared_from_sums(sums: dict[str, float], missing: str, response: str) -> Number:
    ssr, sse, sst = sums["SSR"], sums["SSE"], sums["SST"]
    r_squared = ssr / sst
    step = {
        "SSR": f"{digits(sst, 6)} - {digits(sse, 6)}",
        "SSE": "",
        "SST": f"{digits(ssr, 6)} + {digits(sse, 6)}",
    }[missing]
    working = "$R^2$ is the proportion of SST that the predictors explain."
    if step:
        working += rf""" Since $\mathrm{{SST}} = \mathrm{{SSR}} + \mathrm{{SSE}}$,

$$\mathrm{{{missing}}} = {step} = {digits(sums[missing], 6)}.$$"""
    not_total = "You did not divide by the total sum of squares. $R^2$ is a proportion of SST, which is SSR plus SSE."
    return number(
        "What is $R^2$ for the model with all the predictors?",
        r_squared,
        absolute_tolerance=TOLERANCE,
        also=[rounded(ssr, 3) / rounded(sst, 3), 1 - rounded(sse, 3) / rounded(sst, 3)],
        working=rf"""{working}

$$R^2 = \frac{{\mathrm{{SSR}}}}{{\mathrm{{SST}}}} = \frac{{{digits(ssr, 6)}}}{{{digits(sst, 6)}}}
= {digits(r_squared)}.$$

The model explains {r_squared:.0%} of the variation in `{response}` in this sample.""",
        mistakes=[(sse / sst, UNEXPLAINED), (ssr / sse, not_total), (1 - sse / ssr, not_total)],
    )


def adjusted_from_sums(sse: float, sst: float, n: int, p: int) -> Number:
    r_squared = 1 - sse / sst
    df, left = n - p - 1, 1 - r_squared
    adjusted = 1 - left * (n - 1) / df
    return number(
        "What is the adjusted $R^2$ of the model with all the predictors?",
        adjusted,
        absolute_tolerance=TOLERANCE,
        also=[
            1 - rounded(left, 3) * rounded((n - 1) / df, 3),
            1 - rounded(sse / df, 3) / rounded(sst / (n - 1), 3),
        ],
        from_earlier=f"1 - (1 - part1) * {n - 1} / {df}",
        working=rf"""Adjusted $R^2$ divides SSE and SST by their degrees of freedom. With $n = {n}$ and $p = {p}$, these
are {df} and {n - 1}. Since $\mathrm{{SSE}} / \mathrm{{SST}} = 1 - R^2$,

$${ADJUSTED} = 1 - (1 - R^2) \frac{{n - 1}}{{n - p - 1}}$$

$$= 1 - {digits(left)} \times \frac{{{n - 1}}}{{{df}}} = {digits(adjusted)}.$$

It is below $R^2$, because even {p} columns of noise would explain some of the variation.""",
        mistakes=[
            (r_squared * df / (n - 1), SCALED_R_SQUARED),
            (r_squared * (n - 1) / df, SCALED_R_SQUARED),
            (1 - r_squared * (n - 1) / df, SCALED_R_SQUARED),
            (1 - left * (n - 1) / (n - p), FORGOT_INTERCEPT),
            (1 - left * n / df, TOTAL_ON_N),
            (1 - left * df / (n - 1), UPSIDE_DOWN),
            (1 - adjusted, "You found 1 − adjusted R². Subtract it from 1."),
            (r_squared, "You gave R² in place of adjusted R². Divide SSE and SST by their degrees of freedom first."),
        ],
    )


def r_squared_from_adjusted(adjusted: float, n: int, p: int, larger_p: int) -> Number:
    df, left = n - p - 1, 1 - adjusted
    r_squared = 1 - left * df / (n - 1)
    return number(
        f"A smaller model for the same data keeps the intercept and {p} of the predictors. Its adjusted $R^2$ is "
        f"{adjusted:.3f}. What is its $R^2$?",
        r_squared,
        points=2,
        absolute_tolerance=TOLERANCE,
        working=rf"""This model has ${n} - {p} - 1 = {df}$ residual degrees of freedom. Solve the formula for adjusted
$R^2$ to get

$$R^2 = 1 - (1 - {ADJUSTED}) \frac{{n - p - 1}}{{n - 1}}$$

$$= 1 - {digits(left)} \times \frac{{{df}}}{{{n - 1}}} = {digits(r_squared)}.$$

As a check, this is above the model's adjusted $R^2$, and below the $R^2$ of the larger model.""",
        mistakes=[
            (adjusted * (n - 1) / df, SCALED_R_SQUARED),
            (1 - left * (n - p) / (n - 1), FORGOT_INTERCEPT),
            (1 - left * (n - 1) / df, UPSIDE_DOWN),
            (
                1 - left * (n - larger_p - 1) / (n - 1),
                f"You used the other model's degrees of freedom. The smaller model has $p = {p}$.",
            ),
            (1 - r_squared, "You found 1 − R². Subtract it from 1."),
        ],
    )


@drill("R squared and adjusted R squared", see="lecture 8, Adjusted R squared", minutes=6, essential=True)
def r_squared_and_adjusted(rng: Generator) -> Question:
    data = study(rng, n=(13, 22), p=(3, 5))
    fit = data.fit()
    require(0.45 < fit.r_squared < 0.85, "R² was too near 0 or 1 to tell the methods apart")
    # Both sums get the same decimals, so that the three add up exactly.
    decimals = max(0, 3 - int(np.log10(fit.sst)))
    sse, sst = round(fit.sse, decimals), round(fit.sst, decimals)
    sums = {"SSR": round(sst - sse, decimals), "SSE": sse, "SST": sst}
    missing = pick(rng, list(SUMS))
    first, second = (
        rf"{SUMS[name]} of $\mathrm{{{name}}} = {sums[name]:.{decimals}f}$" for name in SUMS if name != missing
    )

    # Dropping two predictors where possible keeps the wrong degrees of freedom apart from the right ones.
    kept = max(2, data.p - 2)
    smaller = data.fit(pick_several(rng, data.predictors, kept))
    require(smaller.adj_r_squared > 0.15, "the smaller model explained almost nothing")
    require(smaller.r_squared < fit.r_squared - 0.01, "the two models had nearly the same R²")

    text = (
        f"{data.story()}\n\nA model with an intercept and all these predictors has {first} and {second}. Give each "
        "answer as a proportion, to at least three decimal places."
    )
    parts = [
        r_squared_from_sums(sums, missing, data.response.name),
        adjusted_from_sums(sse, sst, data.n, data.p),
        r_squared_from_adjusted(round(smaller.adj_r_squared, 3), data.n, kept, data.p),
    ]
    return Question(text, parts)


class Candidate(NamedTuple):
    """A model and its scores, as they are printed."""

    terms: str
    r_squared: float
    s: float
    criteria: dict[str, float]


def candidate(data: Study, positions: list[int]) -> Candidate:
    predictors = [data.predictors[position] for position in sorted(positions)]
    fit = data.fit(predictors)
    terms = " + ".join(f"`{predictor.name}`" for predictor in predictors)
    criteria = {"AIC": round(fit.aic, 1), "BIC": round(fit.bic, 1)}
    return Candidate(terms, round(fit.r_squared, 4), rounded(fit.sigma), criteria)


LARGEST_R_SQUARED = (
    "You chose the model with the largest R². It never falls when a predictor is added, so it favours the largest "
    "model even when that has useless predictors."
)


def best_by_adjusted_r_squared(models: list[Candidate], response: str) -> Choice:
    best, runner_up, *_, worst = sorted(models, key=lambda model: model.s)
    require(runner_up.s > 1.003 * best.s, "two models had nearly the same s")
    same_variance = f"where $s_Y^2$ is the sample variance of {response}, which is the same for every model."
    formula = f"Use ${ADJUSTED} = 1 - s^2 / s_Y^2$, {same_variance}"

    def explanation(model: Candidate) -> str:
        if model is models[-1]:
            return f"{LARGEST_R_SQUARED} {formula}"
        if model is worst:
            return f"You chose the model with the largest s. A large $s$ means large residuals. {formula}"
        return f"You did not rank the models as adjusted R² does. AIC and BIC can rank them differently. {formula}"

    return choice(
        "Which model has the highest adjusted $R^2$?",
        best.terms,
        wrong=[(model.terms, explanation(model)) for model in models if model is not best],
        working=rf"""There is no need to compute adjusted $R^2$, because

$${ADJUSTED} = 1 - \frac{{s^2}}{{s_Y^2}},$$

{same_variance} So the highest adjusted $R^2$ goes with the smallest $s$, which is {best.s:#.4g}.""",
    )


def best_by_criterion(models: list[Candidate], name: str, other: str) -> Choice:
    best, runner_up, *_, worst = sorted(models, key=lambda model: model.criteria[name])
    lowest, highest = best.criteria[name], worst.criteria[name]
    gap = runner_up.criteria[name] - lowest
    require(gap > 0.25, "two models had nearly the same score")
    require(lowest * highest > 0, "the scores had both signs")
    require(models[-1] not in (best, worst), "the largest R² could not be told from another way of choosing")
    direction = "A closer fit lowers the score, and each parameter raises it."

    def explanation(model: Candidate) -> str:
        if model is worst and highest < 0:
            return (
                f"You chose the score nearest zero, although the scores are negative. Zero is not a target. {direction}"
            )
        if model is worst:
            return f"You chose the model with the highest AIC or BIC. {direction}"
        if model is models[-1]:
            return LARGEST_R_SQUARED
        if model.criteria[other] == min(each.criteria[other] for each in models):
            return f"You chose by a different score from the one asked for. This is the model that {other} prefers."
        if model.s == min(each.s for each in models):
            return "You chose by a different score from the one asked for. This is the model with the smallest $s$."
        return f"You did not choose the best score in the column. Compare all five, with their signs. {direction}"

    working = f"{direction} So lower is better, and the lowest {name} is ${lowest:.1f}$."
    if lowest < 0:
        working += " Among negative scores, the lowest is the one furthest from zero."
    working += f" Only differences matter, and the next model is {gap:.1f} higher."
    if gap < 2:
        working += " That is a small difference, so another sample could easily reverse their order."
    return choice(
        f"Which model does {name} prefer?",
        best.terms,
        wrong=[(model.terms, explanation(model)) for model in models if model is not best],
        working=working,
    )


def study_with_effects(rng: Generator, strengths: list[float]) -> Study:
    """Four predictors, whose t values are about `strengths`. A setting lists its most important predictors first."""
    data = study(rng, n=(30, 55), p=5, simulated=True)
    main, *others = data.setting.predictors
    predictors = [main, *(others[position] for position in sorted(pick_several(rng, range(4), 3)))]
    z = np.column_stack([x.direction * (data.data[x.name] - x.mean) / x.sd for x in predictors])
    y = z @ strengths / np.sqrt(data.n) + rng.normal(size=data.n)
    response = data.response.from_standard(y / y.std())
    return replace(data, predictors=predictors, data=data.data.assign(**{data.response.name: response}))


@drill("Choosing a model from a table of scores", see="lecture 8, Choosing among the restaurant models", minutes=3)
def best_model_by_score(rng: Generator) -> Question:
    # The number of real effects varies, so that no size of model is usually the best.
    effects = pick(rng, [[0, 0, 0]] * 5 + [[3, 0, 0]] * 2 + [[3, 2, 0]])
    data = study_with_effects(rng, [6, *effects])
    response = f"`{data.response.name}`"
    # On the log scale s is small, which makes AIC and BIC negative.
    if rng.random() < 0.7:
        data = replace(data, data=data.data.assign(**{data.response.name: np.log(data.data[data.response.name])}))
        response = f"the logarithm of {response}"
    pairs = pick_several(rng, [[0, 1], pick(rng, [[0, 2], [0, 2], [0, 3], [1, 2], [1, 3]])], 2)
    subsets = [[0], *pairs, [0, 1, 2], [0, 1, 2, 3]]
    models = [candidate(data, subset) for subset in subsets]
    require(all(model.r_squared < models[-1].r_squared for model in models[:-1]), "two models had the largest R²")

    rows = [
        [
            model.terms,
            f"{model.r_squared:.4f}",
            f"{model.s:#.4g}",
            *(f"{score:.1f}" for score in model.criteria.values()),
        ]
        for model in models
    ]
    text = rf"""{data.story()}

Five models for {response} are fitted to the same observations. Each has an intercept.

{table(["Predictors", "$R^2$", "$s$", "AIC", "BIC"], rows)}

Here $s$ is the residual standard error. AIC is $-2 \log L + 2(p + 2)$ and BIC is $-2 \log L + (p + 2) \log n$, where
$p$ counts the slopes. The likelihood $L$ is larger when the fit is closer."""
    name, other = pick(rng, [("AIC", "BIC"), ("AIC", "BIC"), ("BIC", "AIC")])
    return Question(text, [best_by_adjusted_r_squared(models, response), best_by_criterion(models, name, other)])
