"""The drills of lecture 3."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Choice,
    Number,
    Question,
    Variable,
    bracketed,
    choice,
    count,
    digits,
    drill,
    number,
    pick,
    require,
    rounded,
    signed,
    study,
    table,
)

# Missing residuals

WRONG_SIGN = (
    "You lost a sign when you solved for the residual. The known terms and the unknown ones must add up to zero."
)


class SmallFit(NamedTuple):
    """Residual A is the only one missing from its group. B and C are both in the other."""

    x: np.ndarray
    y: np.ndarray
    e: np.ndarray
    #: For each row, the level of the factor.
    group: np.ndarray
    #: The rows of A, B and C.
    hidden: list[int]

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isin(np.arange(len(self.e)), self.hidden)

    def known_beside(self, row: int) -> np.ndarray:
        """The printed residuals in this row's group."""
        return self.e[self.is_known & (self.group == self.group[row])]

    def solve_for_b(self, column: np.ndarray, other_terms: float) -> float:
        """B, from its group's zero sum and from one dot product, of which all but B's and C's terms are given."""
        _, b, c = self.hidden
        require(column[b] != column[c], "the equations for B and C had no single solution")
        return (self.known_beside(b).sum() * column[c] - other_terms) / (column[b] - column[c])


def whole_residuals(rng: Generator, x: np.ndarray, size: float) -> np.ndarray:
    """Whole numbers that are orthogonal to x, and sum to zero in the first three rows and in the last four."""
    e = np.round(rng.normal(0, size, (3000, 7)))
    e[:, 0], e[:, 3] = -e[:, 1:3].sum(axis=1), -e[:, 4:].sum(axis=1)
    is_suitable = (e @ x == 0) & (e != 0).all(axis=1) & (abs(e).max(axis=1) < 2.5 * size)
    require(is_suitable.any(), "no whole residuals were found")
    return e[is_suitable.argmax()]


def small_fit(rng: Generator, response: Variable, predictor: Variable, levels: Sequence[str]) -> SmallFit:
    """The coefficients and residuals have few digits, so the printed table is exactly a least squares fit."""
    x = np.maximum(np.round(rng.normal(predictor.mean, predictor.sd, 7)), 1)
    require(x[3] != x[4], "B and C had the same value of the predictor")
    step = 10.0 ** math.floor(math.log10(response.sd / 15))
    spread = response.sd / step
    e = whole_residuals(rng, x, min(0.4 * spread, 14))
    slope = predictor.direction * max(1, round(0.7 * spread / predictor.sd))
    in_second_group = np.arange(7) >= 3
    gap = round(rng.normal(0, 0.4 * spread))
    y = round(response.mean / step - slope * predictor.mean) + slope * x + gap * in_second_group + e
    require(y.min() > 0, "a response was not positive")
    group = np.where(in_second_group, *rng.permutation(levels))
    order = np.concatenate([rng.permutation(3), 3 + rng.permutation(4)])
    hidden = np.flatnonzero(np.isin(order, [0, 3, 4])).tolist()
    return SmallFit(x[order], step * y[order], step * e[order], group[order], hidden)


def added(values: Sequence[float] | np.ndarray) -> str:
    """Terms that follow another, each with its sign."""
    return " ".join(signed(value, 6) for value in values)


def residual_from_its_group(fit: SmallFit) -> Number:
    a = fit.hidden[0]
    all_known = fit.e[fit.is_known].sum()
    only_zero_sum = (
        r"You used only the zero sum of all the residuals. That is one equation, and there are three unknowns. "
        r"$X^\top e = 0$ has an equation for every column. Use the equation for the indicator's column."
    )
    return number(
        "What is residual A?",
        rounded(fit.e[a]),
        # The arithmetic is exact, and any slack here would be magnified in B.
        tolerance=0.0005,
        working=f"""The residuals are orthogonal to the indicator, so they sum to zero in the group that is coded 1.
They are orthogonal to the ones as well, so they sum to zero in the other group too. In the {fit.group[a]} group,

$$A {added(fit.known_beside(a))} = 0,$$

and so $A = {digits(fit.e[a])}$.""",
        mistakes=[
            (round(-all_known, 6), only_zero_sum),
            (round(-all_known / 3, 6), only_zero_sum),
            (-fit.e[a], WRONG_SIGN),
        ],
    )


def residual_from_the_predictor(fit: SmallFit, name: str) -> Number:
    x, y, e, (a, b, c) = fit.x, fit.y, fit.e, fit.hidden
    pair = round(e[b] + e[c], 6)
    products = (x * e)[fit.is_known]
    known = round(products.sum(), 6)
    others = round(known + x[a] * e[a], 6)
    in_own_group = (x * e)[fit.is_known & (fit.group == fit.group[b])].sum()
    return number(
        "What is residual B?",
        rounded(e[b]),
        points=3,
        also=[(rounded(-pair * x[c], 3) - sum(rounded(term, 3) for term in [*products, x[a] * e[a]])) / (x[b] - x[c])],
        from_earlier=f"({digits(-pair * x[c] - known, 9)} - {digits(x[a])} * part1) / {bracketed(x[b] - x[c])}",
        working=f"""Two unknowns need two equations. The residuals of the {fit.group[b]} group sum to zero, which gives

$$B + C = {digits(pair)}.$$

The residuals are also orthogonal to `{name}`. Multiply each by its value of `{name}`. The four printed residuals give

$${digits(products[0], 6)} {added(products[1:])} = {digits(known, 6)},$$

and A gives ${digits(x[a])} \\times {bracketed(e[a])} = {digits(x[a] * e[a], 6)}$. All seven products sum to zero, so

$${digits(x[b])} B + {digits(x[c])} C = {digits(-others, 6)}.$$

Subtract {digits(x[c])} times the first equation, to remove $C$:

$$({digits(x[b])} - {digits(x[c])}) B = {digits(-others, 6)} {signed(-pair * x[c], 6)},$$

and so $B = {digits(e[b])}$.""",
        mistakes=[
            (
                pair / 2,
                "You shared a zero sum equally between the missing residuals. They need not be equal. The column "
                f"`{name}` gives another equation.",
            ),
            (
                pair,
                "You used only a zero sum, and left out the other missing residual. That sum gives $B + C$. The column "
                f"`{name}` gives another equation.",
            ),
            (
                fit.solve_for_b(y, y @ e - y[b] * e[b] - y[c] * e[c]),
                "You made the residuals orthogonal to the response. They are orthogonal to the columns of $X$, and $Y$ "
                r"is not one of them. In fact $Y^\top e = \mathrm{SSE}$.",
            ),
            (
                fit.solve_for_b(x, in_own_group),
                "You made the residuals orthogonal to the predictor within one group. The two groups share one slope, "
                f"so the dot product with `{name}` is zero only over all seven rows.",
            ),
            (
                fit.solve_for_b(x, known),
                "You left a residual out of the dot product with the predictor. The sum is over all seven rows, so it "
                "includes residual A.",
            ),
            (-e[b], WRONG_SIGN),
        ],
    )


def last_residual(fit: SmallFit) -> Number:
    _, b, c = fit.hidden
    pair = round(fit.e[b] + fit.e[c], 6)
    return number(
        "What is residual C?",
        rounded(fit.e[c]),
        from_earlier=f"{digits(pair)} - part2",
        working=f"""The residuals of the {fit.group[c]} group sum to zero, so

$$C = {digits(pair)} - {bracketed(fit.e[b])} = {digits(fit.e[c])}.$$

We never needed the response. The three equations of $X^\\top e = 0$ leave only $7 - 3 = 4$ residuals free, which is why
this fit has 4 residual degrees of freedom.""",
        mistakes=[(-fit.e[c], WRONG_SIGN)],
    )


@drill("Missing residuals", see="lecture 3, Residuals are orthogonal to the columns", minutes=7)
def missing_residuals(rng: Generator) -> Question:
    data = study(rng, n=7, p=1, simulated=True)
    # Small whole numbers keep the products short.
    suitable = [variable for variable in data.setting.predictors if variable.mean < 30 and variable.sd > 1.8]
    require(suitable, "no predictor had small values")
    predictor, factor = pick(rng, suitable), data.setting.factors[0]
    fit = small_fit(rng, data.response, predictor, factor.levels)

    letters = dict(zip(fit.hidden, "ABC", strict=True))
    rows = [[fit.group[i], fit.x[i], fit.y[i], letters.get(i, fit.e[i])] for i in range(data.n)]
    text = f"""{data.story([predictor, factor])}

The model has an intercept, a slope for `{predictor.name}` and an indicator that is 1 where `{factor.name}` is
{factor.levels[1]}. It is fitted by least squares. Three of the residuals are missing from the table, and the others are
exact. You can find the missing ones without fitting the model.

{table([factor.name, predictor.name, data.response.name, "Residual"], rows)}"""
    parts = [residual_from_its_group(fit), residual_from_the_predictor(fit, predictor.name), last_residual(fit)]
    return Question(text, parts)


# Algebra with the hat matrix

WRITTEN_OUT = r"X(X^\top X)^{-1}X^\top"
SPLIT_INVERSE = (
    "You treated the hat matrix as the identity matrix. $H$ leaves a vector unchanged only if it is in the column "
    r"space. And $(X^\top X)^{-1}$ cannot be split into $X^{-1}(X^\top)^{-1}$, because $X$ is not square."
)
SWAPPED = (
    "You mixed up H and I − H. $H$ keeps the part of a vector that is in the column space, and $I - H$ keeps the part "
    "that is orthogonal to it."
)


class Rule(NamedTuple):
    statement: str
    mistake: str


PRODUCTS = Rule(
    rf"The hat matrix $H = {WRITTEN_OUT}$ is symmetric and idempotent: $H^\top = H$ and $H^2 = H$.",
    "You did not simplify the products of the hat matrix correctly. Multiply out any brackets, and keep track of the "
    r"signs. Then use $H^\top = H$ and $H^2 = H$.",
)
POWERS = Rule(f"The hat matrix $H = {WRITTEN_OUT}$ is idempotent: $H^2 = H$.", PRODUCTS.mistake)
COLUMNS = Rule(
    rf"The hat matrix $H = {WRITTEN_OUT}$ leaves the columns of $X$ unchanged: $HX = X$.",
    "You did not use the fact that the hat matrix leaves the design matrix unchanged. Look for $HX$, and replace it "
    "with $X$.",
)
RIGHT_ANGLE = Rule(
    r"We have $Y = \hat Y + e$, with $\hat Y = HY$ and $e = (I - H)Y$. The two parts are orthogonal: "
    r"$\hat Y^\top e = 0$.",
    r"You did not split the response correctly into its two orthogonal parts. Write everything in terms of $\hat Y$ "
    "and $e$, and multiply out. Those two are orthogonal to each other, but neither need be orthogonal to $Y$.",
)
FITS = r"The projection of $Y$ is $HY = \hat Y$."
KEEPS = r"The vector $\hat Y$ is already in the column space, so $H\hat Y = \hat Y$."
REMOVES = "The vector $e$ is orthogonal to the column space, so $He = 0$."


def projection(*facts: str) -> Rule:
    return Rule(
        " ".join([f"The hat matrix $H = {WRITTEN_OUT}$ projects on the column space of $X$.", *facts]),
        "You lost track of what the hat matrix does to the fitted values and the residuals. Write "
        r"$Y = \hat Y + e$, and ask of each vector whether it is in the column space or orthogonal to it.",
    )


class Identity(NamedTuple):
    #: Expressions that are all equal. The first is the question and the last is the answer.
    steps: Sequence[str]
    rule: Rule
    #: The wrong option, if there is one, that comes of putting I in place of H.
    if_identity: str = ""


FIT, FIT_SQUARED, RESIDUAL_SQUARED, RESPONSE_SQUARED = r"\hat Y", r"\hat Y^\top \hat Y", r"e^\top e", r"Y^\top Y"

MATRICES = [
    Identity([r"H^\top H", "H^2", "H"], PRODUCTS, "I"),
    Identity([rf"{WRITTEN_OUT} H", "H^2", "H"], POWERS, "I"),
    Identity(["I - (I - H)^2", "2H - H^2", "H"], POWERS, "I"),
    Identity(["H(2I - H)", "2H - H^2", "H"], POWERS, "I"),
    Identity([r"X(X^\top H X)^{-1}X^\top", WRITTEN_OUT, "H"], COLUMNS, "I"),
    Identity([r"(I - H)^\top (I - H)", "I - 2H + H^2", "I - H"], PRODUCTS, "0"),
    Identity(["(I + H)(I - H)", "I - H^2", "I - H"], POWERS, "0"),
    Identity([rf"I - H{WRITTEN_OUT}", f"I - {WRITTEN_OUT}", "I - H"], COLUMNS, "0"),
    Identity(["(I - H)(I - 2H)", "I - 3H + 2H^2", "I - H"], POWERS, "0"),
    Identity([r"I - H H^\top H", "I - H^3", "I - H"], PRODUCTS, "0"),
    Identity(["(I - 2H)^2", "I - 4H + 4H^2", "I"], POWERS),
    Identity(["H^2 + (I - H)^2", "I - 2H + 2H^2", "I"], POWERS),
    Identity([r"(I + H)(I - H) + H^\top", "I - H^2 + H", "I"], PRODUCTS),
    Identity([rf"I - H^2 + {WRITTEN_OUT}", "I - H + H", "I"], POWERS),
    Identity([r"H^\top (I - H)", "H - H^2", "0"], PRODUCTS),
    Identity([f"(I - H){WRITTEN_OUT}", r"(X - HX)(X^\top X)^{-1}X^\top", "0"], COLUMNS),
    Identity([r"(I - H) X X^\top", r"(X - HX) X^\top", "0"], COLUMNS),
    Identity(["H(I + H)(I - H)", "H - H^3", "0"], POWERS),
]
VECTORS = [
    Identity(["H^2 Y", r"H \hat Y", FIT], projection(FITS, KEEPS), "Y"),
    Identity([f"{WRITTEN_OUT} Y", "HY", FIT], projection(FITS), "Y"),
    Identity([r"HX\hat\beta", r"X\hat\beta", FIT], COLUMNS),
    Identity(["H(Y + e)", "HY + He", FIT], projection(FITS, REMOVES)),
    Identity([r"H(\hat Y + e)", r"H \hat Y + He", FIT], projection(KEEPS, REMOVES), "Y"),
    Identity(["(I - H)e", "e - He", "e"], projection(REMOVES), "0"),
    Identity([r"Y - H\hat Y", r"Y - \hat Y", "e"], projection(KEEPS)),
    Identity([f"Y - {WRITTEN_OUT} Y", "Y - HY", "e"], projection(FITS), "0"),
    Identity([r"(I - H)(Y + \hat Y)", r"Y + \hat Y - 2\hat Y", "e"], projection(FITS, KEEPS), "0"),
    Identity([f"{WRITTEN_OUT} e", "He", "0"], projection(REMOVES), "e"),
    Identity([r"(I - H)\hat Y", r"\hat Y - H\hat Y", "0"], projection(KEEPS)),
    Identity([r"(I - H)X\hat\beta", r"(X - HX)\hat\beta", "0"], COLUMNS),
    Identity([r"H(Y - X\hat\beta)", "He", "0"], projection(REMOVES), "e"),
    Identity([r"H\hat Y + (I - H)e", r"\hat Y + e", "Y"], projection(KEEPS, REMOVES), FIT),
    Identity(["Y - He", "Y - 0", "Y"], projection(REMOVES), FIT),
    Identity([r"(I - H)Y + HX\hat\beta", r"e + X\hat\beta", "Y"], COLUMNS, FIT),
    Identity([f"Y - {WRITTEN_OUT} e", "Y - He", "Y"], projection(REMOVES), FIT),
    Identity([r"H(2Y - \hat Y)", r"2\hat Y - \hat Y", FIT], projection(FITS, KEEPS)),
    Identity(["Y - (I - H)e", "Y - e", FIT], projection(REMOVES), "Y"),
    Identity([r"(I - H)(e - \hat Y)", r"e - He - \hat Y + H\hat Y", "e"], projection(KEEPS, REMOVES), "0"),
    Identity([r"H(Y - e) - \hat Y", r"H\hat Y - \hat Y", "0"], projection(KEEPS)),
    Identity([r"HY - H\hat Y", r"\hat Y - \hat Y", "0"], projection(FITS, KEEPS), "e"),
    Identity(["H(Y + e) + e", r"\hat Y + e", "Y"], projection(FITS, REMOVES)),
]
SCALARS = [
    Identity([r"Y^\top H Y", r"(\hat Y + e)^\top \hat Y", FIT_SQUARED], RIGHT_ANGLE, RESPONSE_SQUARED),
    Identity([r"Y^\top X \hat\beta", r"(\hat Y + e)^\top \hat Y", FIT_SQUARED], RIGHT_ANGLE),
    Identity([r"\hat Y^\top (Y + e)", r"\hat Y^\top (\hat Y + 2e)", FIT_SQUARED], RIGHT_ANGLE),
    Identity([r"Y^\top (I - H) Y", r"(\hat Y + e)^\top e", RESIDUAL_SQUARED], RIGHT_ANGLE, "0"),
    Identity([r"Y^\top e", r"(\hat Y + e)^\top e", RESIDUAL_SQUARED], RIGHT_ANGLE),
    Identity([r"Y^\top Y - Y^\top \hat Y", r"Y^\top e", r"(\hat Y + e)^\top e", RESIDUAL_SQUARED], RIGHT_ANGLE),
    Identity([r"e^\top H Y", r"e^\top \hat Y", "0"], RIGHT_ANGLE, RESIDUAL_SQUARED),
    Identity([r"\hat Y^\top (I - H) Y", r"\hat Y^\top e", "0"], RIGHT_ANGLE),
    Identity([r"(Y - e)^\top (Y - HY)", r"\hat Y^\top e", "0"], RIGHT_ANGLE),
    Identity([r"\lVert \hat Y - e \rVert^2", rf"{FIT_SQUARED} + e^\top e", RESPONSE_SQUARED], RIGHT_ANGLE),
    Identity([r"Y^\top H Y + Y^\top e", r"Y^\top (\hat Y + e)", RESPONSE_SQUARED], RIGHT_ANGLE),
    Identity([r"\lVert HY \rVert^2 + e^\top Y", rf"{FIT_SQUARED} + e^\top e", RESPONSE_SQUARED], RIGHT_ANGLE),
    Identity([r"Y^\top (Y - e)", r"(\hat Y + e)^\top \hat Y", FIT_SQUARED], RIGHT_ANGLE),
    Identity([r"Y^\top Y - e^\top Y", r"\hat Y^\top Y", r"\hat Y^\top (\hat Y + e)", FIT_SQUARED], RIGHT_ANGLE),
    Identity([r"e^\top (Y + \hat Y)", r"e^\top (2\hat Y + e)", RESIDUAL_SQUARED], RIGHT_ANGLE),
    Identity([r"(Y - HY)^\top Y", r"e^\top (\hat Y + e)", RESIDUAL_SQUARED], RIGHT_ANGLE, "0"),
    Identity([r"e^\top (Y - e)", r"e^\top \hat Y", "0"], RIGHT_ANGLE),
    Identity([r"\hat Y^\top Y - \hat Y^\top H Y", r"\hat Y^\top (Y - \hat Y)", r"\hat Y^\top e", "0"], RIGHT_ANGLE),
    Identity([r"Y^\top (HY + e)", r"Y^\top (\hat Y + e)", RESPONSE_SQUARED], RIGHT_ANGLE),
    Identity([r"\hat Y^\top Y + e^\top e", rf"{FIT_SQUARED} + e^\top e", RESPONSE_SQUARED], RIGHT_ANGLE),
]


def simplification(rng: Generator, noun: str, identities: Sequence[Identity], swappable: set[str]) -> Choice:
    """The options are the answers of all the identities. `swappable` has the two that belong to H and to I − H."""
    identity = pick(rng, identities)
    expression, *steps = identity.steps
    answer = steps[-1]

    def explanation(option: str) -> str:
        if option == identity.if_identity:
            return SPLIT_INVERSE
        if {option, answer} == swappable and "H" in expression:
            return SWAPPED
        return identity.rule.mistake

    options = dict.fromkeys(other.steps[-1] for other in identities)
    lines = "\n\n".join(f"$$= {step}$$" for step in steps)
    return choice(
        f"Simplify the {noun} ${expression}$.",
        f"${answer}$",
        wrong=[(f"${option}$", explanation(option)) for option in options if option != answer],
        working=f"{identity.rule.statement} This gives\n\n$${expression}$$\n\n{lines}",
    )


TRACE_IS_P = (
    "You left the intercept out of the trace of the hat matrix. The trace is the number of columns of $X$, and not the "
    "number of slopes."
)
TRACE_IS_N = (
    r"You took the trace of the hat matrix to be the sample size. $H$ is $n \times n$, but it is not the identity "
    "matrix. Its trace is the dimension of the column space."
)
#: Each matrix, and its multiples of I and of H.
TRACES = [
    ("I - H", 1, -1),
    (f"I - {WRITTEN_OUT}", 1, -1),
    ("I + H", 1, 1),
    (f"I + {WRITTEN_OUT}", 1, 1),
    ("I - 2H", 1, -2),
    ("2I - H", 2, -1),
    ("I + 3H", 1, 3),
    ("I + 2H", 1, 2),
    ("2I + H", 2, 1),
    ("3I - H", 3, -1),
    ("3I - 2H", 3, -2),
    (f"2I - {WRITTEN_OUT}", 2, -1),
]


def trace_part(rng: Generator, n: int, p: int) -> Number:
    expression, of_i, of_h = pick(rng, TRACES)
    first = f"{n}" if of_i == 1 else rf"{of_i} \times {n}"
    second = signed(of_h * (p + 1)) if abs(of_h) == 1 else rf"{signed(of_h)} \times {p + 1}"
    trace = of_i * n + of_h * (p + 1)
    from_habit = (
        "You gave the residual degrees of freedom. Those are the trace of $I - H$, and this is another matrix. Take "
        "its trace term by term, with each sign and multiple."
    )
    return count(
        f"What is the trace of ${expression}$?",
        trace,
        working=rf"""The trace of $H = {WRITTEN_OUT}$ is the number of columns of $X$, $p + 1 = {p + 1}$.
Here $I$ is $n \times n$, so its trace is {n}. A trace is a sum of diagonal entries, so take it term by term:

$${first} {second} = {trace}.$$""",
        mistakes=[
            (of_i * n + of_h * p, TRACE_IS_P),
            ((of_i + of_h) * n, TRACE_IS_N),
            *([(n - p - 1, from_habit)] if (of_i, of_h) != (1, -1) else []),
            (
                of_i + of_h * (p + 1),
                r"You took the trace of the identity matrix to be 1. It has a 1 in each of its $n$ diagonal places.",
            ),
        ],
    )


@drill("Algebra with the hat matrix", see="lecture 3, Properties of the hat matrix", minutes=6)
def hat_matrix_algebra(rng: Generator) -> Question:
    data = study(rng, n=(15, 60), p=(2, 4))
    text = rf"""{data.story()}

The model has an intercept and one slope for each predictor, and $X$ has full column rank. $H$ is the hat matrix, and
$I$ is the identity matrix of the same size. Least squares gives the estimates $\hat\beta$, the fitted values $\hat Y$
and the residuals $e$."""
    parts: list[Choice | Number] = [
        simplification(rng, "matrix", MATRICES, {"H", "I - H"}),
        simplification(rng, "vector", VECTORS, {FIT, "e"}),
        simplification(rng, "number", SCALARS, {FIT_SQUARED, RESIDUAL_SQUARED}),
        trace_part(rng, data.n, data.p),
    ]
    return Question(text, parts)


# A missing leverage

LEVERAGES_SUM_TO_ONE = (
    "You made the leverages add up to 1. They add up to the trace of $H$, which is the number of columns of $X$, "
    "counting the intercept's column."
)
NOT_NEGATIVE = "A leverage cannot be negative."


def effect_of_correction(rng: Generator, response: Variable, row: int, leverage: float) -> Number:
    """What a change in one response does to its own fit. Its leverage was asked for in part 1."""
    rise = rounded(response.sd * rng.uniform(0.5, 1.5), 2)
    idea = (
        rf"Row {row} of $\hat Y = HY$ gives $Y_{row}$ the weight $h_{{{row}{row}}}$. The correction does not "
        "change $H$, which depends only on $X$."
    )
    if rng.random() < 0.5:
        quantity, share, formula = "fitted value", leverage, "part1"
        working = rf"""{idea} So the fitted value rises by

$${digits(leverage)} \times {digits(rise)} = {digits(share * rise)}.$$"""
        whole = "You moved the fitted value as far as the response. That happens only if the leverage is 1."
    else:
        quantity, share, formula = "residual", 1 - leverage, "(1 - part1)"
        working = rf"""{idea} So the fitted value rises by $h_{{{row}{row}}}$ times the correction, and the residual
rises by the remainder:

$$(1 - {digits(leverage)}) \times {digits(rise)} = {digits(share * rise)}.$$"""
        whole = "You took the fit to stay where it was. A least squares fit moves towards a response that is changed."
    return number(
        f"The `{response.name}` of observation {row} was recorded wrongly. It is corrected by adding {digits(rise)}, "
        f"and the model is fitted again. By how much does the {quantity} of observation {row} rise? Both amounts are "
        f"in the units of `{response.name}`.",
        share * rise,
        from_earlier=f"{formula} * {digits(rise)}",
        working=f"{working}\n\nThe higher its leverage, the more an observation pulls the fit towards itself.",
        mistakes=[
            ((1 - share) * rise, r"You mixed up H and I − H. The fitted values are $HY$, and $e = (I - H)Y$."),
            (rise, whole),
        ],
    )


@drill("A missing leverage", see="lecture 3, What the entries of the hat matrix mean", minutes=4)
def missing_leverage(rng: Generator) -> Question:
    n, p = pick(rng, [(6, 1), (7, 1), (7, 2), (8, 2), (9, 3)])
    data = study(rng, n=n, p=p)
    leverages = np.round(np.diag(data.fit().hat_matrix()), 3)
    hidden = int(rng.integers(n))
    printed = round(leverages.sum() - leverages[hidden], 3)
    leverage = round(p + 1 - printed, 3)
    require(0.15 < leverage < 0.85 and leverages.max() < 0.99, "a leverage was extreme")

    rows = [[i + 1, "?" if i == hidden else f"{value:.3f}"] for i, value in enumerate(leverages)]
    text = f"""{data.story()}

The model has an intercept and {"one slope" if p == 1 else "one slope for each predictor"}. The table has the diagonal
entries of its hat matrix, with one missing.

{table(["Observation $i$", "Leverage $h_{ii}$"], rows)}"""
    missing = number(
        f"What is the leverage of observation {hidden + 1}?",
        leverage,
        points=2,
        absolute_tolerance=0.002,
        also=[p + 1 - rounded(printed, 3)],
        working=rf"""The leverages add up to the trace of $H$, which is the number of columns of $X$. With the intercept
that is $p + 1 = {p + 1}$. The printed leverages add up to {digits(printed)}, so

$$h_{{{hidden + 1}{hidden + 1}}} = {p + 1} - {digits(printed)} = {digits(leverage)}.$$

This is {"above" if leverage > (p + 1) / n else "below"} the average leverage, which is
${p + 1}/{n} = {digits((p + 1) / n, 3)}$.""",
        mistakes=[
            (1 - printed, f"{LEVERAGES_SUM_TO_ONE} {NOT_NEGATIVE}"),
            # With one slope, this is the same number as the mistake above, whose explanation covers both.
            *([(p - printed, f"{TRACE_IS_P} {NOT_NEGATIVE}")] if p > 1 else []),
            (n - printed, f"{TRACE_IS_N} A leverage cannot be more than 1."),
            (
                n - p - 1 - printed,
                "You mixed up H and I − H. The residual degrees of freedom, $n - p - 1$, are the trace of $I - H$.",
            ),
            (
                (p + 1) / n,
                "You gave the average leverage. The leverages differ from each other, so use their total, which is "
                "the trace of $H$.",
            ),
        ],
    )
    return Question(text, [missing, effect_of_correction(rng, data.response, hidden + 1, leverage)])
