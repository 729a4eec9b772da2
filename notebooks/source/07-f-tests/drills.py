"""The drills of lecture 7."""

from numpy.random import Generator

from autograder.questions import (
    Choice,
    Decision,
    Question,
    choice,
    digits,
    drill,
    f_table,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    study,
)


def listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def joint_conclusion(
    rng: Generator, level: float, f: float, critical: float, df: tuple[int, int], terms: list[str]
) -> Choice:
    """The conclusion of an F-test of these terms, whose statistic was asked for in part 1."""
    names = listed(terms)
    reject = f"Reject $H_0$. There is evidence that at least one of {names} has a nonzero coefficient."
    retain = f"Do not reject $H_0$. The data are consistent with {names} having coefficients of zero."
    rejects = f > critical
    wrong_decision = (
        f"You made the wrong decision from F and the table. Use the {1 - level:g} quantile on {df[0]} and {df[1]} "
        "degrees of freedom, and reject only if $F$ is above it."
    )
    # Which misreading is offered does not depend on the result, or it would give the result away.
    says_all = (
        f"Reject $H_0$. There is evidence that each and every one of {names} has a nonzero coefficient.",
        "You took a rejection to mean that every coefficient is nonzero. One is enough to make $H_0$ false, and the "
        "test does not say which one.",
    )
    says_proved = (
        f"Do not reject $H_0$. The test has shown that {names} have coefficients of zero.",
        "You took a failure to reject as proof of the null hypothesis. Small effects are often missed, so the test "
        "can never show that a coefficient is zero.",
    )
    if rejects:
        verdict = "We reject $H_0$. At least one of the coefficients is not zero, but the test does not say which."
    else:
        verdict = "We do not reject $H_0$. That does not show that the coefficients are zero."
    return choice(
        f"What do you conclude at the {level:.0%} level?",
        reject if rejects else retain,
        wrong=[(retain if rejects else reject, wrong_decision), pick(rng, [says_all, says_proved])],
        working=rf"""Only a large $F$ counts against $H_0$, so the critical value is the {1 - level:g} quantile of
$F_{{{df[0]},\, {df[1]}}}$, which is {digits(critical)}. Our $F = {digits(f)}$ is {"above" if rejects else "below"} it.
{verdict}""",
        from_earlier=Decision("part1", critical, above=reject, below=retain),
    )


@drill("Partial F-test from two printouts", see="lecture 7, The partial F-test", minutes=6)
def partial_f_from_printouts(rng: Generator) -> Question:
    kept, r = pick(rng, [(1, 2), (2, 2), (3, 2), (1, 3), (2, 3)])
    data = study(rng, n=(18, 45), p=kept + r)
    kept_terms = pick_several(rng, data.predictors, kept)
    dropped = [term.name for term in data.predictors if term not in kept_terms]
    reduced = printout(data.fit(kept_terms), without=["Coefficients"])
    full = printout(data.fit(), without=["Coefficients"])

    sse_reduced, sse = reduced.s**2 * reduced.df, full.s**2 * full.df
    extra = sse_reduced - sse
    f = extra / r / full.s**2
    level = pick(rng, [0.05, 0.05, 0.01])
    quantiles = f_table(rng, (r, full.df))
    critical = quantiles.at(1 - level, r, full.df)
    require(0.3 * critical < f < 1.9 * critical, "the result of the test was obvious")

    text = (
        f"{data.story()} Here are the last lines of the summaries of two fits.\n\n{reduced}\n\n{full}\n\n"
        f"You want to test whether {listed(dropped)} can {'both' if r == 2 else 'all'} be dropped from the larger "
        f"model. Suppose that A1 to A5 hold.\n\n{quantiles}"
    )
    statistic = number(
        "What is the partial $F$ statistic?",
        f,
        points=3,
        also=[
            (full.r_squared - reduced.r_squared) / r / ((1 - full.r_squared) / full.df),
            (rounded(sse_reduced, 3) - rounded(sse, 3)) / r / full.s**2,
        ],
        working=rf"""A printout gives $s$, and $\mathrm{{SSE}} = s^2 \times \text{{df}}$. So

$$\mathrm{{SSE}}_\text{{red}} = {digits(reduced.s)}^2 \times {reduced.df} = {digits(sse_reduced, 5)},$$

$$\mathrm{{SSE}} = {digits(full.s)}^2 \times {full.df} = {digits(sse, 5)}.$$

The reduced model drops $r = {r}$ columns. The denominator is $s^2$ from the *full* model, which estimates $\sigma^2$
whether or not $H_0$ is true:

$$F = \frac{{({digits(sse_reduced, 5)} - {digits(sse, 5)}) / {r}}}{{{digits(full.s)}^2}} = {digits(f)}.$$""",
        mistakes=[
            (
                extra / full.s**2,
                f"You did not divide the extra sum of squares by the number of columns dropped. Here $r = {r}$, and "
                "$F$ compares the decrease in SSE *per column* with $s^2$.",
            ),
            (
                extra / r / reduced.s**2,
                "You used the reduced model's s² in the denominator. It is too large when $H_0$ is false, so $F$ uses "
                f"the full model's, which is ${digits(full.s)}^2$.",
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
                f"You did not divide SSE by its degrees of freedom. The denominator is $\\mathrm{{SSE}} / {full.df}$, "
                "which is $s^2$.",
            ),
            (
                full.f,
                "You gave the full model's overall F. That tests all the slopes, and we want to test only "
                f"{listed(dropped)}.",
            ),
        ],
    )
    return Question(text, [statistic, joint_conclusion(rng, level, f, critical, (r, full.df), dropped)])
