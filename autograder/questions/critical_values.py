"""The part of a question that asks for a critical value of t, with the table from which it is read."""

from typing import Literal

import numpy as np
from scipy import special

from autograder.questions.numbers import digits
from autograder.questions.parts import number
from autograder.questions.question import Number
from autograder.questions.tables import Quantiles, t_table

WRONG_DF = (
    "You used the wrong degrees of freedom. They are $n - p - 1$: subtract one from $n$ for each slope, and one more "
    "for the intercept."
)
NORMAL_QUANTILE = (
    "You used a normal quantile in place of a t quantile. The standard error uses $s$, which is only an estimate of "
    r"$\sigma$, so the critical value must come from the t distribution."
)
ONE_TAIL = r"You put all of α in one tail. Here both tails count, and each of them has probability $\alpha/2$."
TWO_TAILS = (
    "You split α between two tails in a one-sided test. Only one tail counts against $H_0$, so all of "
    r"$\alpha$ goes in that tail."
)


def critical_t(
    rng: np.random.Generator, prompt: str, *, n: int, p: int, alpha: float, tails: Literal[1, 2] = 2
) -> tuple[Number, Quantiles]:
    """The part, and the table to print, for a model with an intercept and p slopes.

    Keep n − p − 1 below about 20. Beyond that, neighbouring rows agree to three significant figures.
    """
    df, probability = n - p - 1, 1 - alpha / tails
    wrong_dfs = sorted({n - p, n - 2, n - 1} - {df})
    # Only four columns fit on a phone.
    columns = {1 - alpha, 1 - alpha / 2}
    for usual in (0.95, 0.975, 0.995, 0.9, 0.99):
        if len(columns) < 4 and not np.isclose(usual, list(columns)).any():
            columns.add(usual)
    quantiles = t_table(rng, df, *wrong_dfs, probabilities=list(columns))
    answer = quantiles.at(probability, df)
    if tails == 2:
        where = rf"Each tail has probability $\alpha/2 = {alpha / 2:g}$"
        wrong_tails = (quantiles.at(1 - alpha, df), ONE_TAIL)
    else:
        where = rf"The test is one-sided, so one tail has all of $\alpha = {alpha:g}$"
        wrong_tails = (quantiles.at(1 - alpha / 2, df), TWO_TAILS)
    part = number(
        prompt,
        answer,
        tolerance=0.001,
        may_be_printed=True,
        working=f"""With {n} observations and {p} {"slope" if p == 1 else "slopes"}, the degrees of freedom are

$$n - p - 1 = {n} - {p} - 1 = {df}.$$

{where}. We need the {probability:g} quantile of $t_{{{df}}}$, which is {digits(answer)}.""",
        mistakes=[
            wrong_tails,
            (special.ndtri(probability), NORMAL_QUANTILE),
            *((quantiles.at(probability, wrong_df), WRONG_DF) for wrong_df in wrong_dfs),
        ],
    )
    return part, quantiles
