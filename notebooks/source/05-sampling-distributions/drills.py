"""The drills of lecture 5."""

from math import sqrt
from typing import NamedTuple

from numpy.random import Generator

from autograder.questions import (
    Choice,
    Number,
    Quantiles,
    Question,
    Study,
    chi_squared_table,
    choice,
    digits,
    drill,
    number,
    pick,
    pick_several,
    require,
    rounded,
    signed,
    study,
)

NONE = "None of these"
USED_N = "You used n in place of the residual degrees of freedom."
USED_N_MINUS_1 = "You used n − 1 in place of the residual degrees of freedom."
ONE_FOR_EACH = "One degree of freedom is lost for each estimated coefficient, and the intercept is one of them."


class Numerator(NamedTuple):
    """The numerator of a ratio. All the text is LaTeX."""

    text: str
    #: The estimator in it, and the multiple of σ² that is its variance.
    estimator: str
    entry: str
    mean: float


def draw_numerator(rng: Generator, j: int, slope: float, zero: int) -> Numerator:
    """Slope j has the true value `slope`, and slope number `zero` has the true value 0."""
    estimator, entry = rf"\hat\beta_{j}", f"C_{{{j}{j}}}"
    other_value = rounded(slope * pick(rng, [0.5, 2]), 1)
    true_value_subtracted = Numerator(f"{estimator} {signed(-slope)}", estimator, entry, 0)
    nothing_subtracted = Numerator(estimator, estimator, entry, slope)
    return pick(
        rng,
        [
            true_value_subtracted,
            true_value_subtracted,
            Numerator(rf"\hat\beta_{zero}", rf"\hat\beta_{zero}", f"C_{{{zero}{zero}}}", 0),
            Numerator(r"a^\top \hat\beta - a^\top \beta", r"a^\top \hat\beta", r"a^\top C a", 0),
            nothing_subtracted,
            nothing_subtracted,
            Numerator(f"{estimator} {signed(-other_value)}", estimator, entry, slope - other_value),
        ],
    )


def distribution_of_ratio(rng: Generator, numerator: Numerator, n: int, p: int) -> Choice:
    df = n - p - 1
    uses_s, is_centred = rng.random() < 0.6, numerator.mean == 0
    root = rf"\sqrt{{{numerator.entry}}}"
    with_s = [f"s {root}", rf"\hat\sigma {root}", rf"\mathrm{{se}}({numerator.estimator})"]
    denominator = pick(rng, with_s) if uses_s else rf"\sigma {root}"

    standard, shifted, t, other_t = "$N(0, 1)$", "Normal, but not $N(0, 1)$", f"$t$ on {df} df", f"$t$ on {n - 1} df"
    kept_normal = (
        r"You kept the normal distribution after s replaced σ. This denominator varies from sample to sample, and "
        "is sometimes too small. That gives the ratio heavier tails."
    )
    needless_t = (
        r"You used a t distribution although σ is not estimated. This denominator is a constant, and a $t$ "
        "distribution comes from dividing by an estimate."
    )
    not_centred = (
        "You overlooked that the true value is not subtracted. That distribution is centred on zero. Use the true "
        "slopes to find the mean of this numerator."
    )
    is_an_error = (
        "You did not recognise a standardized estimation error. Use the true values to find the mean of the "
        "numerator, and compare the denominator with its standard deviation."
    )
    if uses_s and is_centred:
        right = t
        wrong = {standard: kept_normal, shifted: kept_normal, other_t: f"{USED_N_MINUS_1} {ONE_FOR_EACH}"}
        wrong[NONE] = is_an_error
        reason = rf"""The denominator is its standard error, with the estimate $s$ in place of $\sigma$. By result 4,
the ratio has a $t$ distribution, with

$$n - p - 1 = {n} - {p} - 1 = {df}$$

degrees of freedom."""
    elif uses_s:
        right = NONE
        wrong = {standard: kept_normal, shifted: kept_normal, t: not_centred, other_t: not_centred}
        reason = f"""The denominator is random, so the ratio is not normal. It would be {t} if the numerator had mean 0,
but the true value has not been subtracted. (Its distribution is called a noncentral $t$.)"""
    elif is_centred:
        right = standard
        wrong = {shifted: is_an_error, t: needless_t, other_t: needless_t, NONE: is_an_error}
        reason = "The denominator is its true standard deviation, which is a constant. So the ratio is standard normal."
    else:
        right = shifted
        wrong = {standard: not_centred, t: needless_t, other_t: needless_t}
        wrong[NONE] = (
            "You overlooked that this is a linear transformation of the estimates. The denominator is a constant, so "
            "start from the distribution of the numerator."
        )
        reason = """The denominator is its true standard deviation, which is a constant. So the ratio is normal with
variance 1, but its mean is not 0."""

    definition = "Let $a$ be a fixed vector that is not zero. " if r"a^\top" in numerator.text else ""
    return choice(
        f"{definition}What is the exact distribution of this ratio?\n\n$$\\frac{{{numerator.text}}}{{{denominator}}}$$",
        right,
        wrong=wrong,
        working=rf"""By result 1, the numerator is normal, with variance $\sigma^2 {numerator.entry}$. With the true
coefficients, its mean is ${digits(numerator.mean)}$. {reason}""",
    )


def sum_of_squared_residuals(rng: Generator, n: int, p: int) -> tuple[str, int, str]:
    """The sum in LaTeX, its degrees of freedom, and the reason for them."""
    spellings = [r"\mathrm{SSE}", r"\mathrm{SSE}", r"\sum_i e_i^2", r"e^\top e", r"\sum_i (Y_i - \hat Y_i)^2"]
    reason = (
        r"The numerator is SSE, which is $\varepsilon^\top (I - H) \varepsilon$. The trace of $I - H$ is $n - p - 1$."
    )
    return pick(rng, spellings), n - p - 1, reason


def other_sum_of_squares(rng: Generator, n: int, p: int) -> tuple[str, int, str]:
    of_errors = r"These are errors, not residuals. Their sum of squares is $\varepsilon^\top I \varepsilon$."
    fitted = r"Since $\hat Y - X\beta = H\varepsilon$, the numerator is $\varepsilon^\top H \varepsilon$."
    return pick(
        rng,
        [
            (r"\sum_i \varepsilon_i^2", n, f"{of_errors} The trace of $I$ is $n$."),
            (r"\lVert Y - X\beta \rVert^2", n, rf"The true $\beta$ is used. {of_errors} The trace of $I$ is $n$."),
            (r"\varepsilon^\top H \varepsilon", p + 1, "The trace of $H$ is $p + 1$."),
            (r"\lVert \hat Y - X\beta \rVert^2", p + 1, f"{fitted} The trace of $H$ is $p + 1$."),
            (
                r"\sum_i (\varepsilon_i - \bar\varepsilon)^2",
                n - 1,
                "Subtracting the mean is fitting an intercept alone. So the numerator is "
                r"$\varepsilon^\top (I - H_0) \varepsilon$, where $H_0$ is that fit's hat matrix. The trace of "
                "$I - H_0$ is $n - 1$.",
            ),
        ],
    )


def distribution_of_squares(rng: Generator, n: int, p: int) -> Choice:
    df = n - p - 1
    options = {k: rf"$\chi^2$ on {k} df" for k in (n, n - 1, df, p + 1)}
    require(len(options) == 4, "two of the degrees of freedom were equal")
    prompt = "What is the exact distribution of this quantity?\n\n$$\\frac{{{}}}{{\\sigma^2}}$$"
    kind = pick(rng, ["residuals", "residuals", "residuals", "other", "other", "other", "mean square"])
    if kind == "mean square":
        not_a_sum = (
            "You took a mean square for a sum of squares. A chi-squared variable has its degrees of freedom as its "
            "mean. What is the mean of this quantity?"
        )
        return choice(
            prompt.format(pick(rng, ["s^2", r"\hat\sigma^2"])),
            NONE,
            wrong=dict.fromkeys(options.values(), not_a_sum),
            working=rf"""By result 2, ${df}\,s^2 / \sigma^2$ is {options[df]}. Without the factor {df}, the quantity has
mean 1, while $\chi^2_k$ has mean $k$. It is a chi-squared variable divided by {df}.""",
        )

    use_lemma = r"Write the numerator as $\varepsilon^\top P \varepsilon$, and find the trace of the projection $P$."
    explanations = dict.fromkeys(options, f"You miscounted the independent squares. {use_lemma}")
    if kind == "residuals":
        squares, k, reason = sum_of_squared_residuals(rng, n, p)
        explanations[n] = f"{USED_N} The residuals are not independent. {ONE_FOR_EACH}"
        explanations[n - 1] = f"{USED_N_MINUS_1} {ONE_FOR_EACH}"
    else:
        squares, k, reason = other_sum_of_squares(rng, n, p)
        explanations[df] = f"You used the residual degrees of freedom for a sum that is not SSE. {use_lemma}"
    return choice(
        prompt.format(squares),
        options[k],
        wrong=[
            *((options[other], why) for other, why in explanations.items() if other != k),
            (NONE, f"You did not see that the projection lemma applies. {use_lemma}"),
        ],
        working=rf"""By the projection lemma, if $P$ is symmetric and idempotent, then
$\varepsilon^\top P \varepsilon / \sigma^2$ is chi-squared on $\mathrm{{tr}}\,P$ degrees of freedom. {reason} With
$n = {n}$ and $p = {p}$, that is {k}.""",
    )


@drill("The distribution of a quantity", see="lecture 5, Recap", minutes=3)
def distribution_of_a_quantity(rng: Generator) -> Question:
    data = study(rng, n=(10, 20), p=(2, 4), simulated=True)
    j, zero = pick_several(rng, range(1, data.p + 1), 2)
    predictor = data.predictors[j - 1]
    slope = rounded(predictor.direction * rng.uniform(0.25, 0.6) * data.response.sd / predictor.sd, 2)
    text = rf"""{data.story()}

A model with an intercept and these predictors is fitted, and A1 to A5 hold. The true slope of `{predictor.name}` is
$\beta_{j} = {digits(slope)}$, and that of `{data.predictors[zero - 1].name}` is $\beta_{zero} = 0$. As usual,
$C = (X^\top X)^{{-1}}$, $H$ is the hat matrix, and $s = \hat\sigma$ is the residual standard error."""
    ratio = distribution_of_ratio(rng, draw_numerator(rng, j, slope, zero), data.n, data.p)
    return Question(text, [ratio, distribution_of_squares(rng, data.n, data.p)])


def limit_for_sigma(end: str, data: Study, s: float, tail: float, quantiles: Quantiles) -> Number:
    """The "lower" or the "upper" limit of an interval that leaves the probability `tail` on each side."""
    n, df = data.n, data.n - data.p - 1
    sse = df * s**2
    probability, one_sided = (1 - tail, 1 - 2 * tail) if end == "lower" else (tail, 2 * tail)
    quantile, opposite = quantiles.at(probability, df), quantiles.at(1 - probability, df)
    limit = sqrt(sse / quantile)
    if end == "lower":
        idea = rf"""By result 2, $\mathrm{{SSE}} / \sigma^2$ is chi-squared on ${n} - {data.p} - 1 = {df}$ degrees of
freedom. So with probability {1 - 2 * tail:g},

$${digits(opposite)} \le \frac{{\mathrm{{SSE}}}}{{\sigma^2}} \le {digits(quantile)}.$$

Here $\mathrm{{SSE}} = {df} \times {digits(s)}^2 = {digits(sse, 5)}$. Since $\sigma^2$ is in the denominator, the
*larger* quantile gives the lower limit:"""
        meaning = ""
    else:
        idea = "The *smaller* quantile gives the upper limit:"
        meaning = f"""We are {1 - 2 * tail:.0%} confident that the standard deviation of the errors is between
{digits(sqrt(sse / opposite), 3)} and {digits(limit, 3)} {data.response.units}. The interval reaches further above $s$
than below it. It relies on normal errors, even in a large sample."""
    return number(
        f"What is the {end} limit, in {data.response.units}?",
        limit,
        points=2,
        tolerance=0.003,
        also=[
            sqrt(rounded(rounded(df * rounded(s**2, 3), 3) / rounded(quantile, 3), 3)),
            s * rounded(sqrt(rounded(df / quantile, 3)), 3),
        ],
        working=rf"""{idea}

$$\sqrt{{\frac{{{digits(sse, 5)}}}{{{digits(quantile)}}}}} = {digits(limit)}.$$

{meaning}""",
        mistakes=[
            (
                sqrt(sse / opposite),
                "You used the quantiles at the wrong ends. The quantile is a divisor, so a larger one gives a smaller "
                "limit. The interval should contain $s$.",
            ),
            (sse / quantile, "You gave a limit for σ² and not for σ. Take the square root."),
            (
                s * sqrt(opposite / df),
                r"You multiplied by the quantile and did not divide. The pivot has $\sigma^2$ in its denominator, so "
                "take reciprocals when you solve for it.",
            ),
            (
                sqrt(sse / quantiles.at(one_sided, df)),
                f"You put the whole error rate in each tail. A {1 - 2 * tail:.0%} interval leaves {2 * tail:.0%} in "
                "the two tails together.",
            ),
            (s * sqrt((n - 1) / quantiles.at(probability, n - 1)), f"{USED_N_MINUS_1} {ONE_FOR_EACH}"),
            (
                sqrt(df * s / quantile),
                "You took the residual standard error for s². It is $s$, so square it before you multiply by the "
                "degrees of freedom.",
            ),
        ],
    )


@drill("A confidence interval for sigma", see="lecture 5, The distribution of the variance estimator", minutes=6)
def interval_for_sigma(rng: Generator) -> Question:
    data = study(rng, n=(10, 17), p=(3, 4))
    s = rounded(data.fit().sigma, 3)
    tail = pick(rng, [0.025, 0.025, 0.05])
    probabilities = (tail, 2 * tail, 1 - 2 * tail, 1 - tail)
    quantiles = chi_squared_table(rng, data.n - data.p - 1, data.n - 1, probabilities=probabilities)
    text = rf"""{data.story()}

A model with an intercept and these predictors has a residual standard error of {digits(s)}. Suppose that A1 to A5 hold.
Use the distribution of $\mathrm{{SSE}} / \sigma^2$ to find a {1 - 2 * tail:.0%} confidence interval for $\sigma$, the
standard deviation of the errors. Leave equal probabilities in the two tails.

{quantiles}"""
    return Question(text, [limit_for_sigma(end, data, s, tail, quantiles) for end in ("lower", "upper")])
