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

OTHER = "Some other distribution"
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
    #: Its mean, with the true values put in.
    mean_working: str


def draw_numerator(rng: Generator, j: int, slope: float, zero: int) -> Numerator:
    """Slope j has the true value `slope`, and slope number `zero` has the true value 0."""
    estimator, entry = rf"\hat\beta_{j}", f"C_{{{j}{j}}}"
    other_value = rounded(slope * pick(rng, [0.5, 2]), 1)

    def minus(value: float) -> Numerator:
        working = f"{digits(slope)} {signed(-value)} = {digits(slope - value)}"
        return Numerator(f"{estimator} {signed(-value)}", estimator, entry, slope - value, working)

    nothing_subtracted = Numerator(estimator, estimator, entry, slope, rf"\beta_{j} = {digits(slope)}")
    combination, true_combination = r"a^\top \hat\beta", r"a^\top \beta"
    difference = f"{true_combination} - {true_combination} = 0"
    return pick(
        rng,
        [
            minus(slope),
            minus(slope),
            Numerator(rf"\hat\beta_{zero}", rf"\hat\beta_{zero}", f"C_{{{zero}{zero}}}", 0, rf"\beta_{zero} = 0"),
            Numerator(f"{combination} - {true_combination}", combination, r"a^\top C a", 0, difference),
            nothing_subtracted,
            nothing_subtracted,
            minus(other_value),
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
        wrong[OTHER] = is_an_error
        reason = rf"""The denominator is its standard error, with the estimate $s$ in place of $\sigma$. The
estimate $s$ is independent of $\hat\beta$, and $\mathrm{{SSE}} / \sigma^2$ is chi-squared. So the ratio has a $t$
distribution, with

$$n - p - 1 = {n} - {p} - 1 = {df}$$

degrees of freedom."""
    elif uses_s:
        right = OTHER
        wrong = {standard: kept_normal, shifted: kept_normal, t: not_centred, other_t: not_centred}
        reason = f"""The denominator is random, so the ratio is not normal. It would be {t} if the numerator had mean 0,
but the true value has not been subtracted. (Its distribution is called a noncentral $t$.)"""
    elif is_centred:
        right = standard
        wrong = {shifted: is_an_error, t: needless_t, other_t: needless_t, OTHER: is_an_error}
        reason = "The denominator is its true standard deviation, which is a constant. So the ratio is standard normal."
    else:
        right = shifted
        wrong = {standard: not_centred, t: needless_t, other_t: needless_t}
        wrong[OTHER] = (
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
        working=rf"""With normal errors, $\hat\beta$ is normal, with mean $\beta$ and covariance matrix $\sigma^2 C$.
So the numerator is normal, with variance $\sigma^2 {numerator.entry}$ and mean ${numerator.mean_working}$. {reason}""",
    )


def sum_of_squared_residuals(rng: Generator, n: int, p: int) -> tuple[str, int, str]:
    """The sum in LaTeX, its degrees of freedom, and the reason for them."""
    # It is never called SSE, so that it must be recognised, as the other sums must.
    spellings = [r"\lVert Y - X\hat\beta \rVert^2", r"\sum_i e_i^2", r"e^\top e", r"\sum_i (Y_i - \hat Y_i)^2"]
    reason = (
        r"The numerator is SSE, which is $\varepsilon^\top (I - H) \varepsilon$, where $H$ is the hat matrix. The "
        f"trace of $I - H$ is $n - p - 1 = {n} - {p} - 1 = {n - p - 1}$."
    )
    return pick(rng, spellings), n - p - 1, reason


def other_sum_of_squares(rng: Generator, n: int, p: int) -> tuple[str, int, str]:
    of_errors = r"These are errors, not residuals. Their sum of squares is $\varepsilon^\top I \varepsilon$."
    fitted = r"Since $\hat Y - X\beta = H\varepsilon$, the numerator is $\varepsilon^\top H \varepsilon$."
    trace_of_i = f"The trace of $I$ is $n = {n}$."
    trace_of_h = f"The trace of the hat matrix $H$ is $p + 1 = {p + 1}$."
    return pick(
        rng,
        [
            (r"\sum_i \varepsilon_i^2", n, f"{of_errors} {trace_of_i}"),
            (r"\lVert Y - X\beta \rVert^2", n, rf"The true $\beta$ is used. {of_errors} {trace_of_i}"),
            (r"\varepsilon^\top H \varepsilon", p + 1, trace_of_h),
            (r"\lVert \hat Y - X\beta \rVert^2", p + 1, f"{fitted} {trace_of_h}"),
            (
                r"\sum_i (\varepsilon_i - \bar\varepsilon)^2",
                n - 1,
                "Subtracting the mean is fitting an intercept alone. So the numerator is "
                r"$\varepsilon^\top (I - H_0) \varepsilon$, where $H_0$ is that fit's hat matrix. The trace of "
                f"$I - H_0$ is $n - 1 = {n - 1}$.",
            ),
        ],
    )


#: By the LaTeX that shows that a sum of squares needs the definition.
DEFINITIONS = {
    " H ": "Let $H$ be the hat matrix. ",
    "e_i^2": "Let $e_i$ be the residuals. ",
    r"e^\top e": "Let $e$ be the vector of residuals. ",
    r"\hat Y": r"Let $\hat Y$ be the vector of fitted values. ",
    r"\bar": r"Let $\bar\varepsilon$ be the average of the errors. ",
}


def prompt_for_squares(squares: str) -> str:
    definition = "".join(sentence for mark, sentence in DEFINITIONS.items() if mark in squares)
    return f"{definition}What is the exact distribution of this quantity?\n\n$$\\frac{{{squares}}}{{\\sigma^2}}$$"


def distribution_of_squares(rng: Generator, n: int, p: int) -> Choice:
    df = n - p - 1
    options = {k: rf"$\chi^2$ on {k} df" for k in (n, n - 1, df, p + 1)}
    require(len(options) == 4, "two of the degrees of freedom were equal")
    kind = pick(rng, ["residuals", "residuals", "residuals", "other", "other", "other", "mean square"])
    if kind == "mean square":
        not_a_sum = (
            "You treated a mean square as a sum of squares. A chi-squared variable has its degrees of freedom as its "
            "mean. What is the mean of this quantity?"
        )
        return choice(
            prompt_for_squares(pick(rng, ["s^2", r"\hat\sigma^2"])),
            OTHER,
            wrong=dict.fromkeys(options.values(), not_a_sum),
            working=rf"""With normal errors, $\mathrm{{SSE}} / \sigma^2 = {df}\,s^2 / \sigma^2$ is {options[df]}.
Without the factor {df}, the quantity has mean 1, while $\chi^2_k$ has mean $k$. The quantity is a chi-squared
variable divided by {df}.""",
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
        prompt_for_squares(squares),
        options[k],
        wrong=[
            *((options[other], why) for other, why in explanations.items() if other != k),
            (OTHER, f"You did not recognise a sum of squares that is chi-squared. {use_lemma}"),
        ],
        working=rf"""If the errors are normal and $P$ is a projection (a symmetric, idempotent matrix), then
$\varepsilon^\top P \varepsilon / \sigma^2$ is chi-squared on $\mathrm{{tr}}\,P$ degrees of freedom. {reason}""",
    )


@drill("The distribution of a quantity", see="lecture 5, Recap", minutes=3)
def distribution_of_a_quantity(rng: Generator) -> Question:
    data = study(rng, n=(10, 20), p=(2, 4), simulated=True)
    j, zero = pick_several(rng, range(1, data.p + 1), 2)
    predictor = data.predictors[j - 1]
    slope = rounded(predictor.direction * rng.uniform(0.25, 0.6) * data.response.sd / predictor.sd, 2)
    text = rf"""{data.story()}

The model $Y = X\beta + \varepsilon$ has an intercept and these predictors, and $X$ is fixed and has full rank. The
errors are independent $N(0, \sigma^2)$. The true slope of `{predictor.name}` is $\beta_{j} = {digits(slope)}$, and that
of `{data.predictors[zero - 1].name}` is $\beta_{zero} = 0$. The residual standard error is $s = \hat\sigma$, and
$C = (X^\top X)^{{-1}}$. The rows and columns of $C$ are numbered from 0, which is the intercept."""
    ratio = distribution_of_ratio(rng, draw_numerator(rng, j, slope, zero), data.n, data.p)
    return Question(text, [ratio, distribution_of_squares(rng, data.n, data.p)])


WRONG_END = (
    "You used the quantiles at the wrong ends. The quantile is a divisor, so a larger one gives a smaller limit."
)


def probability_for(end: str, tail: float) -> float:
    """The probability below the quantile that gives the "lower" or the "upper" limit."""
    return 1 - tail if end == "lower" else tail


def wrong_quantiles(end: str, data: Study, tail: float, quantiles: Quantiles) -> list[tuple[float, str]]:
    df, probability = data.n - data.p - 1, probability_for(end, tail)
    whole_rate = (
        f"You put the whole error rate in each tail. A {1 - 2 * tail:.0%} interval leaves {2 * tail:.0%} in the two "
        "tails together."
    )
    return [
        (quantiles.at(1 - probability, df), WRONG_END),
        (quantiles.at(probability_for(end, 2 * tail), df), whole_rate),
        (quantiles.at(probability, data.n - 1), f"{USED_N_MINUS_1} {ONE_FOR_EACH}"),
    ]


def quantile_for_limit(end: str, data: Study, tail: float, quantiles: Quantiles) -> Number:
    df, probability = data.n - data.p - 1, probability_for(end, tail)
    other_rows = {
        data.n: USED_N,
        df + 1: "You forgot the intercept when you counted the degrees of freedom.",
        data.n - 2: "You used n − 2 in place of the residual degrees of freedom.",
    }
    return number(
        f"Which quantile in the table is needed for the *{end}* limit of the interval? Give its value.",
        quantiles.at(probability, df),
        may_be_printed=True,
        points=2,
        tolerance=0.001,
        working=rf"""With normal errors, $\mathrm{{SSE}} / \sigma^2$ is chi-squared on
$n - p - 1 = {data.n} - {data.p} - 1 = {df}$ degrees of freedom. So with probability {1 - 2 * tail:g},

$${digits(quantiles.at(tail, df))} \le \frac{{\mathrm{{SSE}}}}{{\sigma^2}} \le {digits(quantiles.at(1 - tail, df))}.$$

Since $\sigma^2$ is in the denominator, the {end} limit comes from the *{"larger" if end == "lower" else "smaller"}*
quantile, which is {digits(quantiles.at(probability, df))}.""",
        mistakes=[
            *wrong_quantiles(end, data, tail, quantiles),
            *(
                (quantiles.at(probability, row), f"{mistake} {ONE_FOR_EACH}")
                for row, mistake in other_rows.items()
                if (row,) in quantiles.values
            ),
        ],
    )


def limit_for_sigma(end: str, data: Study, sse: float, tail: float, quantiles: Quantiles) -> Number:
    df, probability = data.n - data.p - 1, probability_for(end, tail)
    quantile, opposite = quantiles.at(probability, df), quantiles.at(1 - probability, df)
    limit = sqrt(sse / quantile)
    low, high = (f"{value:#.3g}".rstrip(".") for value in sorted([limit, sqrt(sse / opposite)]))
    solve = r"Set $\mathrm{SSE} / \sigma^2$ equal to the quantile, and solve for $\sigma$."
    return number(
        rf"What is the *{end}* limit of the interval for $\sigma$, in {data.response.units}?",
        limit,
        tolerance=0.003,
        also=[sqrt(rounded(rounded(sse, 3) / rounded(quantile, 3), 3))],
        from_earlier=f"sqrt({digits(sse)} / part1)",
        working=rf"""Set $\mathrm{{SSE}} / \sigma^2$ equal to the {probability:g} quantile on {df} degrees of freedom,
and solve for $\sigma$:

$$\sqrt{{\frac{{{digits(sse)}}}{{{digits(quantile)}}}}} = {digits(limit)}.$$

The quantile {digits(opposite)} gives the other limit in the same way. We are {1 - 2 * tail:.0%} confident that the
standard deviation of the errors, in {data.response.units}, is between {low} and {high}. The interval is valid only if
the errors are normal, even in a large sample.""",
        mistakes=[
            *((sqrt(sse / wrong), why) for wrong, why in wrong_quantiles(end, data, tail, quantiles)),
            (sse / quantile, "You gave a limit for σ² and not for σ. Take the square root."),
            (sqrt(sse * quantile), f"You multiplied by the quantile and did not divide. {solve}"),
            (sqrt(sse) / quantile, f"You took the square root before you divided. {solve}"),
            (sqrt(sse / df / quantile), f"You used s² in place of SSE. {solve}"),
        ],
    )


@drill("A confidence interval for sigma", see="lecture 5, The distribution of the variance estimator", minutes=4)
def interval_for_sigma(rng: Generator) -> Question:
    data = study(rng, n=(10, 17), p=(3, 4))
    sse = float(digits(data.fit().sse))
    tail = pick(rng, [0.025, 0.025, 0.05])
    probabilities = (tail, 2 * tail, 1 - 2 * tail, 1 - tail)
    quantiles = chi_squared_table(rng, data.n - data.p - 1, data.n - 1, probabilities=probabilities)
    text = rf"""{data.story()}

A model with an intercept and these predictors has a residual sum of squares of $\mathrm{{SSE}} = {digits(sse)}$.
Suppose that the model is correct, with independent $N(0, \sigma^2)$ errors. You use the distribution of
$\mathrm{{SSE}} / \sigma^2$ to find a {1 - 2 * tail:.0%} confidence interval for $\sigma$, with equal probabilities in
the two tails.

{quantiles}"""
    # Only one limit is asked for, since a wrong method would spoil both and cost twice.
    end = pick(rng, ["lower", "upper"])
    parts = [quantile_for_limit(end, data, tail, quantiles), limit_for_sigma(end, data, sse, tail, quantiles)]
    return Question(text, parts)
