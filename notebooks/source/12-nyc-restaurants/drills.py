"""The drills of lecture 12."""

from collections.abc import Sequence

from numpy.random import Generator

from autograder.questions import (
    Factor,
    Number,
    Question,
    count,
    digits,
    drill,
    listed,
    number,
    pick_several,
    require,
    rounded,
    study,
    table,
)

FACTOR_AS_ONE = (
    "You counted a factor as one column. Each of its indicators has a coefficient, and takes a degree of freedom."
)


def about(value: float) -> str:
    return digits(rounded(value, 3))


def sample_size(df: int, p: int, factor: Factor) -> Number:
    indicators = len(factor.levels) - 1
    return count(
        "How many observations were used?",
        df + p + 1,
        working=f"""The table has an intercept and $p = {p}$ slopes, of which {indicators} belong to the indicators of
`{factor.name}`. The residual degrees of freedom are $n - p - 1$, so

$$n = {df} + {p} + 1 = {df + p + 1}.$$""",
        mistakes=[
            (df + p, "You forgot that the intercept takes a degree of freedom. The residual df are $n - p - 1$."),
            (df, "You took the residual degrees of freedom for n. They are $n$ minus the number of coefficients."),
            *(
                (
                    df + lost,
                    "You used the degrees of freedom of a simpler model. They are $n - 1$ for a mean, and $n - 2$ "
                    "for a line. Here one is lost for every coefficient in the table.",
                )
                for lost in (1, 2)
            ),
            (df + p + 2 - indicators, FACTOR_AS_ONE),
            (
                df + p + 2,
                "You counted one coefficient too many. The intercept is not one of the $p$ slopes, and the baseline "
                "level has no coefficient.",
            ),
        ],
    )


def residual_sum_of_squares(s: float, df: int, n: int) -> Number:
    sse = s**2 * df
    wrong_multiplier = (
        "You multiplied s² by the wrong degrees of freedom. It was found by dividing SSE by the *residual* degrees "
        "of freedom, and not by $n$ or $n - 1$."
    )
    return number(
        "What is the residual sum of squares, SSE?",
        sse,
        also=[rounded(s**2, 3) * df],
        working=rf"""The residual standard error is $s$, and $s^2 = \mathrm{{SSE}} / (n - p - 1)$. So

$$\mathrm{{SSE}} = {digits(s)}^2 \times {df} = {digits(sse)}.$$

The published $s$ is rounded, so we can say only that SSE is about {about(sse)}.""",
        mistakes=[
            (
                s,
                "You took the residual standard error for SSE. It is $s$, so square it and multiply by its degrees "
                "of freedom.",
            ),
            (s**2, "You gave s², the mean squared error, and not SSE. It is SSE divided by its degrees of freedom."),
            (
                s * df,
                "You took the residual standard error for the mean squared error. It is $s$, and not $s^2$, so "
                "square it first.",
            ),
            (s**2 * n, wrong_multiplier),
            (s**2 * (n - 1), wrong_multiplier),
            (
                s**2 / df,
                "You divided s² by its degrees of freedom. SSE has been divided by them already, to give $s^2$.",
            ),
        ],
    )


def total_sum_of_squares(sse: float, r_squared: float) -> Number:
    unexplained = 1 - r_squared
    sst = sse / unexplained
    return number(
        "What is the total sum of squares, SST?",
        sst,
        from_earlier=f"part2 / {digits(unexplained)}",
        working=rf"""Since $R^2 = 1 - \mathrm{{SSE}} / \mathrm{{SST}}$,

$$\mathrm{{SST}} = \frac{{\mathrm{{SSE}}}}{{1 - R^2}} = \frac{{{digits(sse)}}}{{{digits(unexplained)}}}
= {digits(sst)}.$$

That is about {about(sst)}. SST depends on the responses alone, so two fits to the same responses must have the
same SST.""",
        mistakes=[
            (sse / r_squared, "You took R² to be SSE/SST. That ratio is the proportion that is *not* explained."),
            (sse * unexplained, "You multiplied SSE by 1 − R², and did not divide. SST cannot be less than SSE."),
            (sse / (1 - r_squared**2), "You squared R² again. The number in the report is already $R^2$."),
            (sst - sse, "You gave the regression sum of squares, and not the total. The total includes SSE too."),
        ],
    )


def df_of_reduced_model(df: int, p: int, dropped: Sequence[str], factor: Factor) -> Number:
    indicators = len(factor.levels) - 1
    r = len(dropped) + indicators
    n = df + p + 1
    names = listed(dropped)
    columns = "1 column" if len(dropped) == 1 else f"{len(dropped)} columns"
    return count(
        f"The report also fits a model without {', '.join(f'`{name}`' for name in dropped)} and `{factor.name}` to "
        "the same observations. How many residual degrees of freedom does that model have?",
        df + r,
        from_earlier=f"part1 - {p - r + 1}",
        working=f"""Dropping {names} removes {columns}, and dropping `{factor.name}` removes its {indicators}
indicators, so {r} columns are removed. That leaves {p - r} of the {p} slopes, and the residual degrees of freedom are

$${n} - {p - r} - 1 = {df + r}.$$

Each column that is dropped gives one degree of freedom back to the residuals.""",
        mistakes=[
            (df + len(dropped) + 1, FACTOR_AS_ONE),
            (
                df - r,
                "You lowered the residual degrees of freedom for a smaller model. It estimates fewer coefficients, "
                "so more are left for the residuals.",
            ),
            (df, "You gave both models the same residual degrees of freedom. They depend on $p$ as well as on $n$."),
            (
                df + r + 1,
                "You gave the smaller model one degree of freedom too many. It still has an intercept, and the "
                "factor's baseline level never had a column.",
            ),
        ],
    )


@drill("Sample size and sums of squares from a report", see="lecture 12, Reading a published table", minutes=6)
def sizes_from_a_published_summary(rng: Generator) -> Question:
    data = study(rng, n=(24, 60), strengths=list(rng.uniform(3, 6.5, rng.integers(3, 5))))
    factor = data.setting.factors[1]
    fit = data.fit([*data.predictors, factor])
    df, p = fit.df_resid, fit.df_model
    s, r_squared = rounded(fit.sigma, 3), round(fit.r_squared, 3)
    require(0.3 < r_squared < 0.9, "R² was too near 0 or 1")

    rows = [
        [f"`{term}`", rounded(estimate, 3), rounded(std_error, 3)]
        for (term, estimate), std_error in zip(fit.coef.items(), fit.std_error, strict=True)
    ]
    text = (
        f"{data.story([*data.predictors, factor], with_n=False)} You do not have the data, but only this table from "
        f"a report.\n\n{table(['Term', 'Estimate', 'Std. error'], rows)}\n\n"
        f"The report gives a residual standard error of {digits(s)} on {df} degrees of freedom, and "
        f"$R^2 = {r_squared:.3f}$."
    )
    sse = residual_sum_of_squares(s, df, data.n)
    dropped = [variable.name for variable in pick_several(rng, data.predictors, int(rng.integers(1, 3)))]
    sst = total_sum_of_squares(sse.answer, r_squared)
    return Question(text, [sample_size(df, p, factor), sse, sst, df_of_reduced_model(df, p, dropped, factor)])
