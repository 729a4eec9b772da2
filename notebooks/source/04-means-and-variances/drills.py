"""The drills of lecture 4."""

from math import isclose, sqrt
from typing import NamedTuple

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
    digits,
    drill,
    matrix,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    signed,
    study,
    table,
)

WrongNumbers = list[tuple[float, str]]


def only_wrong(answer: float, mistakes: WrongNumbers) -> WrongNumbers:
    """In some designs a wrong method gives the right answer."""
    return [(value, explanation) for value, explanation in mistakes if not isclose(value, answer)]


def wrong_degrees_of_freedom(n: int, p: int) -> WrongNumbers:
    reason = "One degree of freedom is lost for each estimated coefficient, and the intercept is one of them."
    mistakes: WrongNumbers = [
        (n, f"You used n in place of the residual degrees of freedom. {reason}"),
        (n - 1, f"You used n − 1 in place of the residual degrees of freedom. That suits a sample variance. {reason}"),
    ]
    if p == 2:
        # Forgetting the intercept and using the formula for one predictor both give n − 2.
        return [*mistakes, (n - 2, f"You used n − 2 in place of the residual degrees of freedom. {reason}")]
    return [
        *mistakes,
        (n - p, f"You forgot the intercept when you counted the degrees of freedom. {reason}"),
        (n - 2, f"You used n − 2 in place of the residual degrees of freedom. That suits one predictor. {reason}"),
    ]


def s_from_sse(prompt: str, data: Study, sse: float, smaller_s: float) -> Number:
    n, p = data.n, data.p
    df = n - p - 1
    s = sqrt(sse / df)
    return number(
        prompt,
        s,
        points=2,
        tolerance=0.004,
        also=[sqrt(rounded(sse / df, 3)), sqrt(rounded(sse, 3) / df)],
        working=rf"""The model has $p = {p}$ slopes and an intercept, so the residual degrees of freedom are

$$n - p - 1 = {n} - {p} - 1 = {df}.$$

Dividing SSE by them gives an unbiased estimate of $\sigma^2$:

$$s^2 = \frac{{{digits(sse)}}}{{{df}}} = {digits(sse / df)},$$

$$s = \sqrt{{{digits(sse / df)}}} = {digits(s)}.$$

This is the residual standard error. Among {data.setting.subjects} with the same values of the predictors, we estimate
that the standard deviation of `{data.response.name}`, in {data.response.units}, is {digits(s, 3)}.""",
        mistakes=[
            *((sqrt(sse / wrong), why) for wrong, why in wrong_degrees_of_freedom(n, p)),
            (
                smaller_s,
                "You gave the other model's s. The printout is of the smaller model.",
            ),
            (sse / df, "You gave s² in place of s. That is in squared units, so take its square root."),
            (sqrt(sse), "You did not divide SSE by its degrees of freedom. SSE is a total, which grows with $n$."),
            (
                sqrt(sse) / df,
                "You took the square root before you divided. Divide SSE first, and take the root of the result.",
            ),
        ],
    )


def sse_from_s(s: float, n: int, df: int, larger_df: int) -> Number:
    sse = s**2 * df
    return number(
        "What is SSE for the smaller model?",
        sse,
        tolerance=0.004,
        also=[rounded(s**2, 3) * df, rounded(s, 3) ** 2 * df, rounded(rounded(s, 3) ** 2, 3) * df],
        working=rf"""The printout gives this model's $s$ and its residual degrees of freedom. Since
$s^2 = \mathrm{{SSE}} / (n - p - 1)$, square $s$ and multiply:

$$\mathrm{{SSE}} = {digits(s)}^2 \times {df} = {digits(sse)}.$$

It is above the larger model's SSE, as dropping predictors can never lower SSE.""",
        mistakes=[
            *((s**2 * wrong, why) for wrong, why in wrong_degrees_of_freedom(n, n - df - 1)),
            (
                s**2 * larger_df,
                "You used the other model's degrees of freedom. Each model has its own, and the printout gives those "
                "of the smaller model.",
            ),
            (s * df, "You used s in place of s². The residual standard error in the printout is $s$, so square it."),
            (s**2, "You gave s² in place of SSE. It is a mean square, which is SSE divided by its degrees of freedom."),
            (
                (s * df) ** 2,
                r"You squared the degrees of freedom as well as s. Start from $s^2 = \mathrm{SSE} / (n - p - 1)$.",
            ),
        ],
    )


@drill("The residual standard error and SSE", see="lecture 4, The variance estimator", minutes=4, essential=True)
def residual_standard_error(rng: Generator) -> Question:
    data = study(rng, n=(11, 22), p=(3, 5))
    sse = float(digits(data.fit().sse))
    kept = pick_several(rng, data.predictors, int(rng.integers(2, data.p)))
    smaller = printout(data.fit(kept), without=["Coefficients", "Multiple R-squared", "F-statistic"])
    require(smaller.s**2 * smaller.df > 1.05 * sse, "the two models had nearly the same SSE")

    text = (
        f"{data.story()}\n\nA model with an intercept and all these predictors has a residual sum of squares of "
        f"$\\mathrm{{SSE}} = {digits(sse)}$. Here is part of the summary of a smaller model, fitted to the same data."
        f"\n\n{smaller}"
    )
    prompts = [
        "What is the residual standard error of the larger model",
        r"From the larger model, what is the usual estimate of $\sigma$",
        "From the larger model, what is the usual estimate of the standard deviation of the errors",
    ]
    prompt = f"{pick(rng, prompts)}, in {data.response.units}?"
    smaller_sse = sse_from_s(smaller.s, data.n, smaller.df, data.n - data.p - 1)
    return Question(text, [s_from_sse(prompt, data, sse, smaller.s), smaller_sse])


def standard_error_of_slope(name: str, j: int, s: float, C: np.ndarray) -> Number:
    entry = C[j, j]
    se = s * sqrt(entry)
    wrong_entry = (
        "You used the wrong entry of C. Its first row and column belong to the intercept, and the slopes follow in "
        "the order of the model."
    )
    return number(
        f"What is the standard error of the slope of `{name}`?",
        se,
        points=2,
        also=[s * rounded(sqrt(entry), 3)],
        working=rf"""The estimated covariance matrix of $\hat\beta$ is $s^2 C$, and a standard error is the square root
of a diagonal entry. Rows and columns are numbered from 0, which is the intercept. So `{name}` has
$C_{{{j}{j}}} = {digits(entry)}$, and

$$\mathrm{{se}}(\hat\beta_{j}) = s \sqrt{{C_{{{j}{j}}}}}$$

$$= {digits(s)} \sqrt{{{digits(entry)}}} = {digits(se)}.$$

This estimates the standard deviation of $\hat\beta_{j}$ over repeated samples with the same $X$.""",
        mistakes=[
            *((s * sqrt(C[k, k]), wrong_entry) for k in range(len(C)) if k != j),
            (
                s**2 * entry,
                "You gave the variance in place of the standard error. A standard error estimates a standard "
                "deviation, so take the square root.",
            ),
            (
                s * entry,
                "You did not take the square root of the entry of C. The estimated variance is $s^2 C_{jj}$, and the "
                "root applies to both factors.",
            ),
            (
                sqrt(s * entry),
                "You used s in place of s². The residual standard error is $s$, so square it before you put it under "
                "the root.",
            ),
            (
                s**2 * sqrt(entry),
                "You used s² in place of s. The estimated variance is $s^2 C_{jj}$, and the root applies to both "
                "factors.",
            ),
            (
                sqrt(entry),
                "You left out the size of the errors. $C$ depends only on the predictors, and the covariance matrix "
                r"of $\hat\beta$ is $\sigma^2 C$.",
            ),
        ],
    )


def covariance_of_slopes(first: str, second: str, s: float, C: np.ndarray) -> Number:
    entry = C[1, 2]
    wrong_entry = (
        "You used the wrong entry of C. Its first row and column belong to the intercept. You need the row of one "
        "slope and the column of the other."
    )
    return number(
        "What is the estimated covariance of the two estimated slopes?",
        s**2 * entry,
        also=[rounded(s**2, 3) * entry],
        working=rf"""Covariances are the entries of $s^2 C$ that are off the diagonal. Rows and columns are numbered
from 0, which is the intercept. Use the row of `{first}` (1) and the column of `{second}` (2):

$$s^2 C_{{12}} = {digits(s)}^2 \times {bracketed(entry)}$$

$$= {digits(s**2 * entry)}.$$

A sample that overestimates one slope tends to {"overestimate" if entry > 0 else "underestimate"} the other.""",
        mistakes=[
            (s**2 * C[0, 1], wrong_entry),
            (s**2 * C[0, 2], wrong_entry),
            (
                s * entry,
                "You used s in place of s². The residual standard error is $s$, and the covariance matrix is "
                "estimated by $s^2 C$.",
            ),
            (
                entry,
                "You left out the size of the errors. $C$ depends only on the predictors, and the covariance matrix "
                r"of $\hat\beta$ is $\sigma^2 C$.",
            ),
            (-(s**2) * entry, "You lost the sign of the covariance. It has the same sign as its entry of $C$."),
        ],
    )


@drill("A standard error from s and the matrix C", see="lecture 4, Standard errors", minutes=4)
def standard_error_from_a_matrix(rng: Generator) -> Question:
    data = study(rng, n=(10, 24), p=2)
    fit = data.fit()
    X = fit.X.to_numpy()
    C = np.vectorize(rounded)(np.linalg.inv(X.T @ X), 3)
    require(np.abs(C).min() >= 1e-5, "an entry of C had too many zeros to copy")
    require(np.linalg.eigvalsh(C).min() > 0, "after rounding, no design matrix could have given C")
    s, j = rounded(fit.sigma, 3), pick(rng, [1, 2])

    first, second = (predictor.name for predictor in data.predictors)
    text = rf"""{data.story()} The model is

$$Y = \beta_0 + \beta_1 x_1 + \beta_2 x_2 + \varepsilon,$$

where $x_1$ is `{first}` and $x_2$ is `{second}`. Suppose that the errors are uncorrelated, with mean zero and a common
variance $\sigma^2$. The residual standard error is {digits(s)}, and the matrix $C = (X^\top X)^{{-1}}$ is

$${matrix(C)}.$$"""
    covariance = covariance_of_slopes(first, second, s, C)
    return Question(text, [standard_error_of_slope(data.predictors[j - 1].name, j, s, C), covariance])


class Experiment(NamedTuple):
    plan: str
    y: str
    x: str
    #: The values of x are multiples of this.
    step: int
    intercept: float
    slope: float


EXPERIMENTS = [
    Experiment("A traveller will take four taxis", "fare in euros", "distance in kilometres", 2, 5, 2),
    Experiment("A student will load a spring four times", "length in centimetres", "load in newtons", 1, 8, 3),
    Experiment("A workshop will time four repairs", "time in minutes", "number of parts replaced", 1, 25, 12),
    Experiment("A botanist will measure four seedlings", "height in millimetres", "age in days", 3, 12, 4),
    Experiment("A printer will time four jobs", "time in seconds", "number of pages", 5, 15, 2),
    Experiment("A driver will make four trips", "charge used in watt-hours", "distance in kilometres", 1, 200, 150),
    Experiment("A chemist will test four solutions", "signal in millivolts", "mass of dye in milligrams", 2, 20, 6),
    Experiment("A caterer will serve four dinners", "cost in dollars", "number of guests", 5, 150, 18),
    Experiment("A cook will roast four turkeys", "cooking time in minutes", "weight in kilograms", 1, 45, 28),
    Experiment("A farmer will weigh four lambs", "weight in kilograms", "age in weeks", 2, 5, 1.8),
    Experiment("A depot will time four deliveries", "unloading time in minutes", "number of pallets", 2, 10, 3),
    Experiment("An engineer will send four files", "time in milliseconds", "size in megabytes", 2, 60, 25),
]
#: Multiples of the four responses. Only those that add up to zero remove the intercept.
CONTRASTS = [(-1, 0, 0, 1), (-1, -1, 1, 1), (-2, 0, 1, 1), (-1, -1, 0, 2), (-2, -1, 1, 2), (-1, -2, 1, 2)]
OTHER_MULTIPLES = [(1, 1, 1, 1), (0, 0, 1, 1), (0, 1, 1, 2), (-1, 0, 1, 1), (-1, -1, 1, 2), (-1, 0, 0, 2)]


class Rival(NamedTuple):
    """An estimator of the slope: the sum of these multiples of the responses, over the divisor."""

    multiples: np.ndarray
    divisor: int

    def fraction(self, terms: list[str]) -> str:
        """LaTeX for the estimator, with these terms in place of the responses."""
        signs = {-2: "- 2", -1: "- ", 1: "+ ", 2: "+ 2"}
        pairs = list(zip(self.multiples, terms, strict=True))
        total = " ".join(f"{signs[multiple]}{term}" for multiple, term in reversed(pairs) if multiple)
        return rf"\frac{{{total.removeprefix('+ ')}}}{{{self.divisor}}}"


def draw_rival(rng: Generator, x: np.ndarray) -> Rival:
    kind = pick(rng, ["unbiased", "unbiased", "wrong divisor", "keeps the intercept"])
    multiples = np.array(pick(rng, OTHER_MULTIPLES if kind == "keeps the intercept" else CONTRASTS))
    scale = pick(rng, [0.8, 1.25, 1.5]) if kind == "wrong divisor" else 1
    return Rival(multiples, round(scale * (multiples @ x)))


def mean_of_rival(rival: Rival, x: np.ndarray, intercept: float, slope: float) -> Number:
    multiples, divisor = rival
    total, moment = int(multiples.sum()), int(multiples @ x)
    mean = (total * intercept + moment * slope) / divisor
    is_unbiased = total == 0 and moment == divisor
    require(is_unbiased or 0.1 < abs(mean / slope - 1) < 1, "the bias was too small to see, or absurdly large")
    if is_unbiased:
        conclusion = rf"So the mean is $\beta_1 = {digits(slope)}$. The bias is 0, whatever the true values are."
    else:
        conclusion = rf"""With the true values, this is

$$\frac{{{total} \times {digits(intercept)} + {moment} \times {digits(slope)}}}{{{divisor}}} = {digits(mean)}.$$

The bias is ${digits(mean)} - {digits(slope)} = {digits(mean - slope, 3)}$."""
    products = " ".join(rf"{signed(c)} \times {value}" for c, value in zip(multiples[::-1], x[::-1], strict=True) if c)
    method = r"Put $\beta_0 + \beta_1 x_i$ in place of each $Y_i$, and simplify."
    mistakes = [
        (slope, f"You assumed that the estimator is unbiased. Not every linear estimator is. {method}"),
        (mean - slope, r"You gave the bias in place of the mean. The bias is the mean minus $\beta_1$."),
        (mean * divisor, "You left out the estimator's divisor. A constant factor multiplies the mean too."),
        (
            intercept + slope * moment / divisor,
            rf"You did not apply the weights to the intercept. Every response has $\beta_0$ in its mean. {method}",
        ),
    ]
    return number(
        r"What is the mean of $\tilde\beta_1$?",
        mean,
        may_be_printed=True,
        points=2,
        working=rf"""The errors have mean zero, so $\mathrm{{E}}[Y_i] = \beta_0 + \beta_1 x_i$. Put this in place of
each $Y_i$ in the numerator. The coefficient of $\beta_0$ is the sum of the multiples of the responses, which is
{total}. The coefficient of $\beta_1$ is the sum of each multiple times its $x_i$:

$${products.removeprefix("+ ")} = {moment}.$$

Then divide by {divisor}:

$$\mathrm{{E}}[\tilde\beta_1] = \frac{{{total}\,\beta_0 + {moment}\,\beta_1}}{{{divisor}}}.$$

{conclusion}""",
        mistakes=only_wrong(mean, mistakes),
    )


def variance_of_rival(rival: Rival, sigma: float) -> Number:
    multiples, divisor = rival
    squares = int(multiples @ multiples)
    variance = sigma**2 * squares / divisor**2
    not_squared = (
        r"You did not square the weights. Since $\mathrm{Var}(cY) = c^2\,\mathrm{Var}(Y)$, square each multiple and "
        "also the divisor. Then every term adds to the variance, even one that is subtracted."
    )
    subtracted = "You subtracted variances for a difference. The square of a negative weight is positive, so they add."
    # Weights that are not squared can cancel, and so can variances that are subtracted.
    cancelled = (
        "You let the variances of the terms cancel. Only a constant has variance 0. Square each weight, with its "
        "sign, so that every term adds to the variance."
    )
    unsquared_total, signed_squares = multiples.sum(), multiples @ abs(multiples)
    mistakes = [
        (sigma**2 * unsquared_total / divisor, not_squared if unsquared_total else cancelled),
        (sigma**2 * abs(multiples).sum() / divisor, not_squared),
        (sigma**2 * abs(multiples).sum() / divisor**2, not_squared),
        (sigma**2 * squares / divisor, not_squared),
        (sigma**2 * signed_squares / divisor**2, subtracted if signed_squares else cancelled),
        (sigma**2 * abs(signed_squares) / divisor**2, subtracted if signed_squares else cancelled),
        (variance / sigma, r"You used σ in place of σ². Each response has variance $\sigma^2$."),
        (sqrt(variance), "You gave the standard deviation in place of the variance. Do not take the square root."),
    ]
    return number(
        r"What is the variance of $\tilde\beta_1$?",
        variance,
        also=[sigma**2 * sum(rounded(multiple / divisor, 3) ** 2 for multiple in multiples)],
        working=rf"""The responses are uncorrelated, and each has variance $\sigma^2$. So the variance of a weighted sum
is $\sigma^2$ times the sum of the squared weights:

$${digits(sigma)}^2 \times \frac{{{" + ".join(f"{bracketed(c)}^2" for c in multiples[::-1] if c)}}}{{{divisor}^2}}$$

$$= {digits(sigma**2)} \times \frac{{{squares}}}{{{divisor**2}}} = {digits(variance)}.$$""",
        mistakes=only_wrong(variance, mistakes),
    )


def variance_of_least_squares(x: np.ndarray, sigma: float) -> Number:
    sxx = float(np.sum((x - x.mean()) ** 2))
    variance = sigma**2 / sxx
    by_variance = "You divided by the sample variance of x. Divide by the whole sum of squared deviations instead."
    mistakes = [
        (sigma**2 / (x @ x), r"You did not centre x. Add up the squares of $x_i - \bar x$, and not those of $x_i$."),
        (sigma**2 / x.var(ddof=1), by_variance),
        (sigma**2 / x.var(), by_variance),
        (variance / sigma, r"You used σ in place of σ². Each response has variance $\sigma^2$."),
        (sqrt(variance), "You gave the standard deviation in place of the variance. Do not take the square root."),
    ]
    return number(
        r"What is the variance of the least squares slope $\hat\beta_1$?",
        variance,
        working=rf"""Here $\bar x = {digits(x.mean())}$, so

$$S_{{xx}} = \sum_i (x_i - \bar x)^2 = {digits(sxx, 6)},$$

$$\mathrm{{Var}}(\hat\beta_1) = \frac{{\sigma^2}}{{S_{{xx}}}} = \frac{{{digits(sigma**2)}}}{{{digits(sxx, 6)}}}
= {digits(variance)}.$$""",
        mistakes=only_wrong(variance, mistakes),
    )


def what_gauss_markov_says(slope: float, mean: float, is_less_variable: bool) -> Choice:
    applies = "It is unbiased, so by the theorem its variance is at least that of least squares."
    is_silent = "It is biased, so the theorem does not compare its variance with that of least squares."
    misread = r"You misjudged whether the estimator is biased. Compare its mean with the true $\beta_1$."
    if isclose(mean, slope):
        right, opposite = applies, is_silent
        working = (
            r"The estimator is linear, and its mean is $\beta_1$ for every $\beta$. So the theorem applies, and "
            "least squares has the smaller variance."
        )
    else:
        right, opposite = is_silent, applies
        outcome = "smaller, which does not contradict" if is_less_variable else "larger, but that does not follow from"
        working = (
            r"The theorem compares least squares only with linear *unbiased* estimators, and the mean of this one is "
            rf"not $\beta_1$. Of the two variances, that of $\tilde\beta_1$ "
            f"happens to be {outcome} the theorem."
        )
    return choice(
        r"Which statement about $\tilde\beta_1$ and the Gauss–Markov theorem is true?",
        right,
        wrong=[
            (opposite, misread),
            (
                "It is biased, so by the theorem its variance is at least that of least squares.",
                "You cited Gauss–Markov for a biased estimator. The theorem does not cover those. An estimator that "
                "always gives the same number is biased, and has no variance at all.",
            ),
            (
                "It is unbiased, but without normal errors the theorem does not compare it with least squares.",
                "You thought that the result needs normal errors. The proof uses only means, variances and "
                "covariances.",
            ),
        ],
        working=working,
        from_earlier=Decision(f"abs(part1 - {digits(slope)})", 0.04 * slope, above=is_silent, below=applies),
    )


@drill("Bias and variance of a rival estimator", see="lecture 4, The Gauss-Markov theorem", minutes=8)
def rival_linear_estimator(rng: Generator) -> Question:
    experiment = pick(rng, EXPERIMENTS)
    x = experiment.step * np.sort(pick_several(rng, range(2, 11), 4))
    intercept = rounded(experiment.intercept * rng.uniform(0.8, 1.2), 2)
    slope = rounded(experiment.slope * rng.uniform(0.8, 1.2), 2)
    sigma = rounded(slope * experiment.step * rng.uniform(0.4, 0.9), 1)
    require(sigma != 1, "σ could not be told from σ²")
    rival = draw_rival(rng, x)

    text = rf"""{experiment.plan}. The response $Y$ is the {experiment.y}, and $x$ is the {experiment.x}. All the
numbers are invented.

{table(["$i$", "1", "2", "3", "4"], [["$x_i$", *x]])}

Suppose that $Y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$, with $\beta_0 = {digits(intercept)}$ and
$\beta_1 = {digits(slope)}$. The errors are uncorrelated, and each has mean zero and standard deviation
$\sigma = {digits(sigma)}$. Someone who does not know these values proposes to estimate the slope by

$$\tilde\beta_1 = {rival.fraction(["Y_1", "Y_2", "Y_3", "Y_4"])}.$$"""
    mean, variance = mean_of_rival(rival, x, intercept, slope), variance_of_rival(rival, sigma)
    least_squares = variance_of_least_squares(x, sigma)
    require(abs(variance.answer / least_squares.answer - 1) > 0.04, "the rival was nearly least squares")
    theorem = what_gauss_markov_says(slope, mean.answer, variance.answer < least_squares.answer)
    return Question(text, [mean, variance, least_squares, theorem])


ALGEBRA, MEANS, VARIANCES, SHAPES = LISTS = ("A2 alone", "A1 and A2", "A1 to A4", "A1 to A5")
#: By the shortest list that is enough: each result, and the step of its proof that shows this.
RESULTS = {
    ALGEBRA: [
        ("The residuals add up to zero.", r"The normal equations give $X^\top e = 0$, and $X$ has a column of ones."),
        ("The residuals are orthogonal to the column of `{x}`.", r"The normal equations give $X^\top e = 0$."),
        ("Exactly one set of coefficients minimises the sum of squares.", r"Full rank makes $X^\top X$ invertible."),
        ("The leverages add up to the number of coefficients.", "Their sum is the trace of the hat matrix."),
        (
            "The estimated slope of `{x}` is a weighted sum of the responses.",
            r"Its weights are one row of $(X^\top X)^{-1} X^\top$.",
        ),
        ("The fitted values have the same average as the observed `{y}`.", "The residuals add up to zero."),
    ],
    MEANS: [
        ("The estimated slope of `{x}` is unbiased.", ""),
        ("The estimated intercept is unbiased.", ""),
        ("Over repeated samples, the estimates of the slope of `{x}` average to the true slope.", ""),
        ("The estimation error of the slope of `{x}` has mean zero.", ""),
        (
            "Each fitted value is an unbiased estimate of that {subject}'s mean response.",
            r"Then $\mathrm{E}[\hat Y] = X\,\mathrm{E}[\hat\beta] = X\beta = \mathrm{E}[Y]$.",
        ),
        (
            "Over repeated samples, the first {subject}'s residual has mean zero.",
            r"The residuals are $Y - X\hat\beta$, so their mean is $X\beta - X\beta = 0$.",
        ),
    ],
    VARIANCES: [
        (r"The covariance matrix of $\hat\beta$ is $\sigma^2 (X^\top X)^{{-1}}$.", ""),
        (r"$s^2$ is an unbiased estimator of $\sigma^2$.", "The mean of SSE is the sum of the residuals' variances."),
        (r"The mean of SSE is $\sigma^2 (n - p - 1)$.", "The mean of SSE is the sum of the residuals' variances."),
        (
            r"The residual of a {subject} with leverage $h$ has variance $\sigma^2 (1 - h)$.",
            r"The residuals are $(I - H)\varepsilon$, where $H$ is the hat matrix.",
        ),
        ("Least squares is the best linear unbiased estimator.", "This is the Gauss–Markov theorem."),
        (
            "Among linear unbiased estimators of the slope of `{x}`, least squares has the smallest variance.",
            "This is the Gauss–Markov theorem.",
        ),
        (
            "The squared standard error of the slope of `{x}` is an unbiased estimate of that slope's variance.",
            r"It is a diagonal entry of $s^2 (X^\top X)^{-1}$.",
        ),
    ],
    SHAPES: [
        (
            "The estimated slope of `{x}` has exactly a normal distribution.",
            "An estimated slope is a constant plus a weighted sum of the errors.",
        ),
        (
            "The first {subject}'s residual has exactly a normal distribution.",
            "A residual is a weighted sum of the errors.",
        ),
        (
            "Each fitted value has exactly a normal distribution.",
            "A fitted value is a constant plus a weighted sum of the errors.",
        ),
        (
            "The estimated slope of `{x}` has a 95% chance of being within 1.96 of its standard deviations of the true "
            "slope.",
            "The figure 1.96 belongs to the normal distribution. An estimated slope is a constant plus a weighted sum "
            "of the errors.",
        ),
    ],
}
WHY_ENOUGH = {
    ALGEBRA: "This is algebra. It holds for any responses, so it needs no assumption about the errors.",
    MEANS: r"""By A1 and A2, $\hat\beta = \beta + (X^\top X)^{-1} X^\top \varepsilon$ and
$\mathrm{E}[\varepsilon] = 0$. Whatever the variances, the correlations and the shape of the errors are, it follows that
$\mathrm{E}[\hat\beta] = \beta$.""",
    VARIANCES: r"""The proof needs $\mathrm{Var}(\varepsilon) = \sigma^2 I$, which is A3 and A4, as well as A1 and A2.
It uses only means, variances and covariances, so it does not need normality.""",
    SHAPES: """A1 to A4 give only means, variances and covariances, and these do not determine a distribution. With A5,
any weighted sum of the errors is normal.""",
}
#: By the list that was chosen, when a shorter one is enough.
TOO_MANY = {
    MEANS: "You thought that a fact of algebra needs a correct model. Ask whether it could fail for any responses.",
    VARIANCES: "You thought that the result needs equal variances and uncorrelated errors. Ask whether its proof ever "
    r"uses $\mathrm{Var}(\varepsilon)$.",
    SHAPES: "You thought that the result needs normal errors. Ask whether its proof ever uses the shape of their "
    "distribution.",
}
#: By the list that is needed, when a shorter one was chosen.
TOO_FEW = {
    MEANS: "You chose too few assumptions for a result about means. Full rank says nothing about the errors.",
    VARIANCES: "You chose too few assumptions for a result about variances. Your list does not say how much the errors "
    "vary, or how they are related.",
    SHAPES: "You chose too few assumptions for a result about a distribution. A mean and a variance do not determine "
    "its shape.",
}


def assumptions_needed(needed: str, result: str, step: str, words: dict[str, str]) -> Choice:
    steps = [WHY_ENOUGH[needed], step] if needed == MEANS else [step, WHY_ENOUGH[needed]]
    position = LISTS.index(needed)
    return choice(
        f"“{result.format(**words)}” Which of these lists has the fewest assumptions that are enough to prove this?",
        needed,
        wrong=[
            *((shorter, TOO_FEW[needed]) for shorter in LISTS[:position]),
            *((longer, TOO_MANY[longer]) for longer in LISTS[position + 1 :]),
        ],
        working=" ".join(steps).strip(),
    )


#: By the assumption that fails, if any does.
SITUATIONS = {
    "A1": [
        "the true mean of `{y}` is a curved function of `{x}`",
        "the mean of `{y}` also depends on a variable that is related to `{x}` and is not in the model",
        "the errors have a positive mean where `{x}` is high, and a negative mean where it is low",
    ],
    "A3": [
        "the variance of the errors grows with `{x}`",
        "half of the responses were recorded by a less precise method, which adds noise with mean zero",
        "the errors are more spread out at low values of `{x}` than at high values",
    ],
    "A4": [
        "the data were collected in groups, and the errors within a group are correlated",
        "each error is correlated with the error of the {subject} that was recorded just before",
    ],
    "A5": [
        "the errors are strongly skewed to the right",
        "the errors have heavier tails than a normal distribution, but a finite variance",
        "the errors have a uniform distribution",
    ],
    "": [
        "`{x}` and `{other}` are strongly, but not perfectly, correlated",
        "the values of `{x}` are strongly skewed",
    ],
}
#: Claims, by a phrase that marks any result in RESULTS that says the same.
ABOUT_MEANS = {
    "slope": "the estimated slope of `{x}` is unbiased",
    "intercept": "the estimated intercept is unbiased",
}
ABOUT_VARIANCES = {
    "linear unbiased": "least squares is the best linear unbiased estimator",
    "standard error": "the squared standard errors are unbiased estimates of the variances of the estimated slopes",
}


def new_claim(rng: Generator, claims: dict[str, str], already_asked: str) -> str:
    return pick(rng, [claim for phrase, claim in claims.items() if phrase not in already_asked])


def results_that_survive(rng: Generator, unbiased: str, about_variances: str, words: dict[str, str]) -> Choice:
    fails = pick(rng, ["A1", "A1", "A3", "A3", "A3", "A4", "A5", "A5", ""])
    claims = pick_several(rng, [unbiased, about_variances], 2)
    both, neither = "Both (i) and (ii)", "Neither (i) nor (ii)"
    only = ["(i), but not (ii)", "(ii), but not (i)"]
    only_unbiased, only_other = only if claims[0] == unbiased else only[::-1]

    if fails == "A1":
        right = neither
        why = (
            "You trusted a result although the model's mean is wrong. Ask whether the errors still have mean zero, "
            "and which proofs use that."
        )
        wrong = dict.fromkeys([both, only_unbiased, only_other], why)
        working = r"""A1 fails, because the mean of $Y$ is not $X\beta$. Both proofs use A1. The estimates may be
biased, and the part of the mean that the model misses can also make $s^2$ too large."""
    elif fails in ("A3", "A4"):
        right = only_unbiased
        fault = "unequal variances" if fails == "A3" else "correlated errors"
        why = (
            f"You thought that {fault} bias the estimates. Ask whether the proof of unbiasedness ever uses "
            r"$\mathrm{Var}(\varepsilon)$."
        )
        trusted = (
            rf"You trusted a result about variances despite {fault}. Ask what $\mathrm{{Var}}(\varepsilon)$ is now."
        )
        wrong = {neither: why, only_other: why, both: trusted}
        working = rf"""{fails} fails. Unbiasedness needs only A1 and A2, so it still holds. The other result needs
$\mathrm{{Var}}(\varepsilon) = \sigma^2 I$, which is false with {fault}."""
    else:
        right = both
        if fails:
            why, finding = TOO_MANY[SHAPES], "Only A5 fails, and neither proof uses normality."
        else:
            why = (
                "You assumed more about the predictors than full rank. No assumption is about the shape of a "
                "predictor's distribution, or forbids a correlation that is not perfect. Does any of the five fail?"
            )
            finding = "No assumption fails, since $X$ still has full rank."
        wrong = dict.fromkeys([neither, only_unbiased, only_other], why)
        working = f"{finding} Unbiasedness needs A1 and A2, and the other result needs A1 to A4."

    prompt = (
        f"Suppose that {pick(rng, SITUATIONS[fails])}. Each of A1 to A5 holds unless this contradicts it. "
        f"Which of these results are guaranteed: (i) {claims[0]}; (ii) {claims[1]}?"
    )
    return choice(prompt.format(**words), right, wrong=wrong, working=working)


@drill("The assumptions that a result needs", see="lecture 4, Recap", minutes=4)
def assumptions_behind_a_result(rng: Generator) -> Question:
    data = study(rng, p=(2, 3), simulated=True)
    x, other = pick_several(rng, data.predictors, 2)
    words = {"y": data.response.name, "x": x.name, "other": other.name, "subject": data.setting.subject}
    text = (
        f"{data.story()}\n\nA model with an intercept and these predictors is fitted by least squares, and $X$ is "
        "treated as fixed. The assumptions are A1 (linearity, with errors of mean zero), A2 (full rank), A3 (constant "
        r"variance $\sigma^2$), A4 (uncorrelated errors) and A5 (normal errors). There are $n$ observations and $p$ "
        "slopes, and $s$ is the residual standard error."
    )
    # One result needs A3 and A4 and the other does not, but their order must not show which.
    needs = pick_several(rng, [pick(rng, [ALGEBRA, MEANS, MEANS]), pick(rng, [VARIANCES, VARIANCES, SHAPES])], 2)
    results = {needed: pick(rng, RESULTS[needed]) for needed in needs}
    asked = {needed: result for needed, (result, _) in results.items()}
    unbiased = new_claim(rng, ABOUT_MEANS, asked.get(MEANS, ""))
    about_variances = new_claim(rng, ABOUT_VARIANCES, asked.get(VARIANCES, ""))
    parts = [assumptions_needed(needed, result, step, words) for needed, (result, step) in results.items()]
    return Question(text, [*parts, results_that_survive(rng, unbiased, about_variances, words)])
