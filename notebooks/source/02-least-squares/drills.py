"""The drills of lecture 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Choice,
    Number,
    Question,
    Study,
    Variable,
    bracketed,
    choice,
    count,
    digits,
    drill,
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

#: Enough significant figures to write a sum of recorded values exactly.
EXACT = 9


# Estimates from the normal equations

#: Who ran the experiment, what they measured, and the two things that they set.
EXPERIMENTS = [
    ("A bakery", "the height of a loaf, in centimetres", "proving time", "oven temperature"),
    ("A plant nursery", "the height of a seedling, in centimetres", "amount of fertiliser", "amount of light"),
    ("A chemist", "the yield of a reaction, in grams", "temperature", "amount of catalyst"),
    ("A glue factory", "the strength of a joint, in megapascals", "clamping pressure", "drying time"),
    ("A paper mill", "the force that tears a strip, in newtons", "share of hardwood", "pressing time"),
    ("A coffee company", "the mass extracted from the beans, in grams", "water temperature", "brewing time"),
    ("A paint shop", "the thickness of a coat, in micrometres", "spray pressure", "speed of the nozzle"),
    ("A machine shop", "the life of a cutting tool, in minutes", "cutting speed", "flow of coolant"),
    ("A fish farm", "the gain in weight of a fish, in grams", "amount of feed", "water temperature"),
    ("A brewery", "the height of the foam, in millimetres", "gas pressure", "serving temperature"),
    ("A pottery", "the shrinkage of a tile, in millimetres", "kiln temperature", "moisture of the clay"),
    ("A laundry", "the whiteness of a cloth, in points", "dose of detergent", "washing time"),
]
ENTRY_BY_ENTRY = (
    r"You divided entry by entry, and did not solve the equations together. That ignores the entries of $X^\top X$ off "
    "its diagonal, which are not zero. Each normal equation contains all the estimates."
)
MEAN_FOR_INTERCEPT = (
    r"You took the mean response for the intercept. The first entry of $X^\top Y$ divided by the first of $X^\top X$ "
    r"is $\bar Y$. That is the intercept when the predictors have mean 0, and here they do not."
)
THROUGH_ORIGIN = (
    r"You found the slope of a line through the origin. That is what one entry of $X^\top Y$ divided by one of "
    r"$X^\top X$ gives. This model has an intercept, so there are two equations to solve together."
)
NOT_INVERTED = "You multiplied by the matrix itself, and not by its inverse."


def sum_of_products(row: np.ndarray, column: np.ndarray) -> str:
    first, *others = zip(row, column, strict=True)
    terms = [rf"{signed(left)} \cdot {bracketed(right)}" for left, right in others]
    return " ".join([rf"{digits(first[0])} \cdot {bracketed(first[1])}", *terms])


def multiple_of(coefficient: int, symbol: str) -> str:
    """A term with its sign, such as "+ 3 b_0" or "- b_0"."""
    return f"{signed(coefficient)} {symbol}".replace(" 1 ", " ")


def estimate_from_inverse(
    prompt: str, j: int, XtX: np.ndarray, XtY: np.ndarray, scaled_inverse: np.ndarray, divisor: int, meaning: str
) -> Number:
    """Entry j of the estimates. The inverse is printed as whole numbers over a divisor, so that it is exact."""
    row = scaled_inverse[j]
    total = row @ XtY
    require(total != 0, "an estimate was zero")
    mistakes = [
        (XtY[j] / XtX[j, j], ENTRY_BY_ENTRY if j > 0 else MEAN_FOR_INTERCEPT),
        (
            XtX[j] @ XtY,
            rf"{NOT_INVERTED} The normal equations are $X^\top X \hat\beta = X^\top Y$, "
            r"so it takes the inverse to leave $\hat\beta$ alone on the left.",
        ),
        (
            row[j] * XtY[j] / divisor,
            "You used only the diagonal entry of the inverse. Multiply each of the three entries in the row by the "
            r"matching entry of $X^\top Y$, and add the products.",
        ),
        (total, f"You left out the fraction in front of the inverse. Every entry must be divided by {divisor}."),
    ]
    if j > 0:
        mistakes.append(
            (
                scaled_inverse[j - 1] @ XtY / divisor,
                "You used the wrong row of the inverse. The first row belongs to the intercept, so the slopes begin in "
                "the second.",
            )
        )
    if j == 0:
        idea = r"The estimates are $\hat\beta = (X^\top X)^{-1} X^\top Y$, in the order of the columns of $X$. So"
    else:
        idea = "The intercept comes first, so"
    return number(
        prompt,
        total / divisor,
        also=[
            sum(rounded(product, 3) for product in row * XtY) / divisor,
            sum(rounded(rounded(entry / divisor, 3) * value, 3) for entry, value in zip(row, XtY, strict=True)),
        ],
        working=rf"""{idea} $\hat\beta_{j}$ is the {("first", "second", "third")[j]} row of the inverse times
$X^\top Y$. Multiply the whole numbers, and then divide by {divisor}:

$${sum_of_products(row, XtY)}$$

$$= {total},$$

$$\hat\beta_{j} = \frac{{{total}}}{{{divisor}}} = {digits(total / divisor)}.$$

{meaning}""",
        mistakes=mistakes,
    )


def slope_in_smaller_model(j: int, XtX: np.ndarray, XtY: np.ndarray, inverse: np.ndarray) -> Number:
    kept, dropped = [0, j], 3 - j
    (n, sum_x), (_, sum_xx) = XtX[np.ix_(kept, kept)]
    sum_y, sum_xy = XtY[kept]
    numerator, determinant = n * sum_xy - sum_x * sum_y, n * sum_xx - sum_x**2
    require(numerator != 0, "the slope in the smaller model was zero")
    operation = "subtract" if sum_x > 0 else "add"
    times = "" if abs(sum_x) == 1 else f"{abs(sum_x)} times "
    return number(
        f"In a smaller model, $Y$ is regressed on $x_{j}$ alone, with an intercept. What is the estimate of its slope?",
        numerator / determinant,
        points=2,
        also=[
            (rounded(n * sum_xy, 3) - rounded(sum_x * sum_y, 3)) / determinant,
            rounded(n / determinant, 3) * sum_xy - rounded(sum_x / determinant, 3) * sum_y,
        ],
        working=rf"""Each entry of $X^\top X$ is the dot product of two columns. So dropping $x_{dropped}$ only deletes
its row and column from $X^\top X$, and its entry from $X^\top Y$. Write $b_0$ and $b_1$ for the new intercept and
slope. Two normal equations remain:

$${n} b_0 {multiple_of(sum_x, "b_1")} = {sum_y},$$

$${multiple_of(sum_x, "b_0").removeprefix("+ ")} + {sum_xx} b_1 = {sum_xy}.$$

To remove $b_0$, multiply the second by {n}, and {operation} {times}the first:

$${determinant} b_1 = {numerator},$$

$$b_1 = {digits(numerator / determinant)}.$$

This differs from the slope in the larger model, because $x_1$ and $x_2$ are correlated in these runs.""",
        mistakes=[
            (sum_xy / sum_xx, THROUGH_ORIGIN),
            (
                inverse[j] @ XtY,
                "You kept the slope from the larger model. The two predictors are correlated, so dropping one changes "
                "the slope of the other. Write down the normal equations of the smaller model, and solve them.",
            ),
            (
                inverse[j, kept] @ XtY[kept],
                r"You deleted a row and a column of the inverse. Delete them from $X^\top X$ itself, and then solve. A "
                "part of the inverse is not the inverse of that part.",
            ),
            (
                sum_x * sum_y + sum_xx * sum_xy,
                rf"{NOT_INVERTED} Solve the two normal equations, $X^\top X b = X^\top Y$, of the smaller model.",
            ),
        ],
    )


def unbalanced_design(rng: Generator, n: int) -> np.ndarray:
    """A design matrix in which no two columns are orthogonal, so that every entry of X'X matters."""
    levels = rng.integers(-2, 3, size=(100, n, 2))
    sums = levels.sum(axis=1)
    products = (levels[..., 0] * levels[..., 1]).sum(axis=1)
    is_suitable = np.isin(abs(sums), [1, 2, 3]).all(axis=1) & np.isin(abs(products), range(4, 10))
    require(is_suitable.any(), "no design was suitable")
    X = np.column_stack([np.ones(n, int), levels[is_suitable.argmax()]])
    require(np.linalg.matrix_rank(X) == 3, "the predictors were collinear")
    return X


@drill("Estimates from the normal equations", see="lecture 2, The normal equations", minutes=6)
def estimates_from_matrices(rng: Generator) -> Question:
    analyst, response, *predictors = pick(rng, EXPERIMENTS)
    n = int(rng.integers(7, 12))
    X = unbalanced_design(rng, n)
    beta = [rng.uniform(12, 22), *(rng.uniform(1.2, 3, 2) * rng.choice([-1, 1], 2))]
    y = np.round(X @ beta + rng.normal(size=n)).astype(int)
    require(y.min() > 0, "a response was not positive")
    XtX, XtY = X.T @ X, X.T @ y
    inverse, determinant = np.linalg.inv(XtX), round(np.linalg.det(XtX))
    adjugate = np.round(inverse * determinant).astype(int)
    common = int(np.gcd.reduce([determinant, *adjugate.flat]))
    scaled_inverse, divisor = adjugate // common, determinant // common
    j = pick(rng, [1, 2])

    text = rf"""{analyst} makes {n} runs of an experiment. The response $Y$ is {response}. The predictors are the
{predictors[0]}, $x_1$, and the {predictors[1]}, $x_2$. Each is coded in equal steps from $-2$ to $2$, where 0 is the
usual setting. The data are simulated.

The columns of $X$ are the ones, $x_1$ and $x_2$, in that order.

$$X^\top X = {matrix(XtX)}$$

$$X^\top Y = {matrix(XtY)}$$

The inverse of $X^\top X$ is

$$\frac{{1}}{{{divisor}}} {matrix(scaled_inverse)}.$$"""
    printed = (XtX, XtY, scaled_inverse, divisor)
    intercept = estimate_from_inverse(
        r"In the model with both predictors, what is the least squares estimate of the intercept, $\hat\beta_0$?",
        0,
        *printed,
        "This is the fitted response when both predictors are at their usual settings.",
    )
    slope = estimate_from_inverse(
        f"In the model with both predictors, what is the least squares estimate of the slope for $x_{j}$?",
        j,
        *printed,
        f"This is the change in the fitted response for one step up in the {predictors[j - 1]}, with the "
        f"{predictors[2 - j]} held fixed.",
    )
    return Question(text, [intercept, slope, slope_in_smaller_model(j, XtX, XtY, inverse)])


# Simple regression


def simple_story(data: Study) -> str:
    return f"{data.story()} Write $x$ for `{data.predictors[0].name}` and $Y$ for `{data.response.name}`."


def slope_in_words(data: Study, slope: float) -> str:
    (predictor,) = data.predictors
    size = digits(abs(slope), 3)
    units = data.response.unit if size == "1" or data.response.units.startswith("thousands") else data.response.units
    return (
        f"Where `{predictor.name}` is one {predictor.unit} greater, the fitted `{data.response.name}` is "
        f"{size} {units} {'higher' if slope > 0 else 'lower'}."
    )


def intercept_of_line(
    slope: float, x_mean: float, y_mean: float, other_mistakes: Sequence[tuple[float, str]] = ()
) -> Number:
    """The intercept of a line whose slope was asked for in part 1."""
    intercept = y_mean - slope * x_mean
    return number(
        r"What is the intercept, $\hat\beta_0$?",
        intercept,
        also=[rounded(y_mean, 3) - rounded(rounded(slope, 3) * rounded(x_mean, 3), 3)],
        from_earlier=f"{digits(y_mean, EXACT)} - part1 * {bracketed(x_mean, EXACT)}",
        working=rf"""The first normal equation says that the line passes through the point of means. So

$$\hat\beta_0 = \bar Y - \hat\beta_1 \bar x$$

$$= {digits(y_mean, 5)} - {bracketed(slope, 5)} \times {digits(x_mean, 5)}$$

$$= {digits(intercept)}.$$

This is the height of the line at $x = 0$. It has a practical meaning only if the data come near to $x = 0$.""",
        mistakes=[
            (
                y_mean + slope * x_mean,
                "You added the slope times the predictor's mean, where you should subtract it. Start from "
                r"$\bar Y = \hat\beta_0 + \hat\beta_1 \bar x$, and take care with the sign of the slope.",
            ),
            (
                x_mean - slope * y_mean,
                r"You swapped the two means in the intercept. The slope multiplies $\bar x$, as it multiplies $x$ in "
                "the line.",
            ),
            (
                y_mean,
                r"You took the mean response for the intercept. That is the height of the line at $x = \bar x$, and "
                "the intercept is its height at $x = 0$.",
            ),
            *other_mistakes,
        ],
    )


BACKWARDS = "You swapped the response and the predictor. The slope of $Y$ on $x$ is in units of $Y$ per unit of $x$"


@drill("A least squares line from sums", see="lecture 2, Simple regression as a special case", minutes=5)
def line_from_sums(rng: Generator) -> Question:
    data = study(rng, n=pick(rng, [8, 10, 12]), strengths=[6])
    n, x, y = data.n, data.data[data.predictors[0].name].to_numpy(), data.data[data.response.name].to_numpy()
    sum_x, sum_y, sum_xx, sum_xy, sum_yy = (rounded(total.sum(), EXACT) for total in (x, y, x * x, x * y, y * y))
    x_mean, y_mean = sum_x / n, sum_y / n
    s_xx, s_xy, s_yy = sum_xx - n * x_mean**2, sum_xy - n * x_mean * y_mean, sum_yy - n * y_mean**2
    require(s_xx > 0.02 * sum_xx and s_yy > 0, "the data hardly varied")
    slope = s_xy / s_xx

    def slope_from_rounded_means(figures: int) -> float:
        x_near, y_near = rounded(x_mean, figures), rounded(y_mean, figures)
        return (sum_xy - n * x_near * y_near) / (sum_xx - n * x_near**2)

    # No centring, centring without n, and centring with sums for means all give nearly the same number.
    not_centred = (
        r"You did not centre the sums correctly. Subtract $n \bar x \bar Y$ from the numerator and $n \bar x^2$ from "
        f"the denominator. Each is $n = {n}$ times a product of two *means*. With no centring, you get the slope of a "
        "line through the origin."
    )
    mistakes = [
        *(((sum_xy - k * x_mean * y_mean) / (sum_xx - k * x_mean**2), not_centred) for k in (0, 1, n**3)),
        (
            s_xy / sum_xx,
            r"You centred only the numerator. Subtract $n \bar x^2$ from $\sum x_i^2$ as well.",
        ),
        (s_xy / s_yy, f"{BACKWARDS}, so the denominator is $S_{{xx}}$."),
        (s_xx / s_xy, "You turned the ratio of sums upside down. The denominator is $S_{xx}$."),
    ]
    # Both differences cancel most of their digits. So rough working is accepted if it does little harm, or else named.
    routes = [slope_from_rounded_means(4)]
    rough = (rounded(sum_xy, 3) - rounded(n * x_mean * y_mean, 3)) / (rounded(sum_xx, 3) - rounded(n * x_mean**2, 3))
    for result in (slope_from_rounded_means(3), rough):
        if abs(result - slope) < 0.025 * abs(slope):
            routes.append(result)
        else:
            explanation = (
                "You rounded before you subtracted. The two terms of each sum are nearly equal, so their difference "
                "depends on the later digits. Keep them all until the end."
            )
            mistakes.append((result, explanation))

    sums = {"x_i": sum_x, "Y_i": sum_y, "x_i^2": sum_xx, "x_i Y_i": sum_xy, "Y_i^2": sum_yy}
    rows = [[rf"$\sum {term}$", digits(value, EXACT)] for term, value in sums.items()]
    text = rf"""{simple_story(data)}

{table(["Sum", "Value"], rows)}

Find the least squares line, which has an intercept. Its slope is $S_{{xY}} / S_{{xx}}$, where

$$S_{{xY}} = \sum x_i Y_i - n \bar x \bar Y,$$

$$S_{{xx}} = \sum x_i^2 - n \bar x^2.$$

In each, the two terms nearly cancel, so do not round until you have subtracted."""
    slope_part = number(
        r"What is the slope, $\hat\beta_1$?",
        slope,
        points=2,
        also=routes,
        tolerance=0.005,
        working=rf"""The means are $\bar x = {digits(x_mean, 6)}$ and $\bar Y = {digits(y_mean, 6)}$. Then
$n \bar x \bar Y = {digits(n * x_mean * y_mean, 7)}$ and $n \bar x^2 = {digits(n * x_mean**2, 7)}$, so

$$S_{{xY}} = {digits(sum_xy, EXACT)} - {digits(n * x_mean * y_mean, 7)} = {digits(s_xy, 5)},$$

$$S_{{xx}} = {digits(sum_xx, EXACT)} - {digits(n * x_mean**2, 7)} = {digits(s_xx, 5)},$$

$$\hat\beta_1 = \frac{{{digits(s_xy, 5)}}}{{{digits(s_xx, 5)}}} = {digits(slope)}.$$

{slope_in_words(data, slope)} We did not need $\sum Y_i^2$.""",
        mistakes=mistakes,
    )
    with_totals = (sum_y - slope * sum_x, f"You used the sums in place of the means. Divide each by $n = {n}$.")
    return Question(text, [slope_part, intercept_of_line(slope, x_mean, y_mean, [with_totals])])


@drill("A least squares line from a correlation", see="lecture 2, Simple regression as a special case", minutes=3)
def line_from_correlation(rng: Generator) -> Question:
    data = study(rng, n=(15, 40), p=1)
    x, y = data.data[data.predictors[0].name].to_numpy(), data.data[data.response.name].to_numpy()
    x_mean, y_mean, s_x, s_y = (rounded(value, 3) for value in (x.mean(), y.mean(), x.std(ddof=1), y.std(ddof=1)))
    r = round(float(np.corrcoef(x, y)[0, 1]), 2)
    require(0.25 <= abs(r) <= 0.92, "the correlation was very weak or very strong")
    require(r * data.predictors[0].direction > 0, "the correlation went against common sense")
    slope = r * s_y / s_x

    text = f"""{simple_story(data)}

{table(["Variable", "Mean", "Standard deviation"], [["$x$", x_mean, s_x], ["$Y$", y_mean, s_y]])}

Their correlation is $r = {digits(r)}$. Find the least squares line, which has an intercept.

The slope is the sample covariance divided by the sample variance of the predictor. The correlation is the same
covariance divided by the product of the two standard deviations."""
    slope_part = number(
        r"What is the slope, $\hat\beta_1$?",
        slope,
        working=rf"""The covariance is $r s_x s_Y$, where $s_x$ and $s_Y$ are the standard deviations. Divide it by
$s_x^2$:

$$\hat\beta_1 = r \frac{{s_Y}}{{s_x}}$$

$$= {digits(r)} \times \frac{{{digits(s_y)}}}{{{digits(s_x)}}} = {digits(slope)}.$$

{slope_in_words(data, slope)}""",
        mistakes=[
            (r * s_x / s_y, f"{BACKWARDS}, so the standard deviation of $x$ belongs in the denominator."),
            (
                r,
                "You took the correlation for the slope. They are equal only if the two standard deviations are. A "
                "correlation has no units, and a slope is in units of $Y$ per unit of $x$.",
            ),
            (
                np.sign(r) * s_y / s_x,
                "You left the correlation out of the slope. The ratio of the standard deviations gives the slope only "
                "if all the points lie exactly on a line.",
            ),
            (
                r * s_y**2 / s_x**2,
                "You multiplied the correlation by a ratio of variances. Write the covariance in terms of $r$ first, "
                "and see what cancels when you divide it by $s_x^2$.",
            ),
            (
                r / s_x**2,
                "You used the correlation as the covariance. The covariance is $r$ times the product of the two "
                "standard deviations.",
            ),
            (r * s_y, "You divided the covariance by a standard deviation. Divide it by the variance, $s_x^2$."),
        ],
    )
    return Question(text, [slope_part, intercept_of_line(slope, x_mean, y_mean)])


# New units, and centring


class Conversion(NamedTuple):
    units: str
    #: What every value is multiplied by.
    factor: float
    #: Empty if the names of the units say it all.
    fact: str = ""


#: By the old units.
CONVERSIONS = {
    "centimetres": [
        Conversion("millimetres", 10, "1 centimetre is 10 millimetres"),
        Conversion("metres", 1 / 100, "1 metre is 100 centimetres"),
        Conversion("inches", 1 / 2.54, "1 inch is 2.54 centimetres"),
    ],
    "days": [Conversion("weeks", 1 / 7, "1 week is 7 days")],
    "dollars": [Conversion("cents", 100, "1 dollar is 100 cents")],
    "euros": [Conversion("hundreds of euros", 1 / 100)],
    "hours": [Conversion("minutes", 60, "1 hour is 60 minutes")],
    "kilograms": [Conversion("pounds", 2.2, "1 kilogram is taken as 2.2 pounds")],
    "kilometres": [Conversion("miles", 1 / 1.61, "1 mile is taken as 1.61 kilometres")],
    "litres": [Conversion("gallons", 1 / 4.55, "1 gallon is taken as 4.55 litres")],
    "megapascals": [Conversion("bars", 10, "1 megapascal is 10 bars")],
    "megawatt-hours": [Conversion("gigajoules", 3.6, "1 megawatt-hour is 3.6 gigajoules")],
    "metres": [Conversion("feet", 3.28, "1 metre is taken as 3.28 feet")],
    "minutes": [Conversion("hours", 1 / 60, "1 hour is 60 minutes")],
    "mmHg": [Conversion("kilopascals", 1 / 7.5, "1 kilopascal is taken as 7.5 mmHg")],
    "quintals": [Conversion("tonnes", 1 / 10, "1 tonne is 10 quintals")],
    "square metres": [Conversion("square feet", 10.8, "1 square metre is taken as 10.8 square feet")],
    "thousands of dollars": [Conversion("dollars", 1000)],
    "weeks": [Conversion("days", 7, "1 week is 7 days")],
    "years": [
        Conversion("months", 12, "1 year is 12 months"),
        Conversion("decades", 1 / 10, "1 decade is 10 years"),
    ],
}


def scaled_by(factor: float) -> str:
    return f"multiplied by {digits(factor)}" if factor > 1 else f"divided by {digits(1 / factor)}"


def scaling(value: str, factor: float) -> str:
    """LaTeX for the value times the factor, with a division where a person would divide."""
    return rf"{value} \times {digits(factor)}" if factor > 1 else f"{value} / {digits(1 / factor)}"


@dataclass(frozen=True)
class Recoding:
    """One variable gets new units, and one predictor, which may be the same variable, is centred."""

    converted: Variable
    is_response: bool
    factor: float
    centred: Variable
    centre: float

    @property
    def slope_factor(self) -> float:
        return self.factor if self.is_response else 1 / self.factor


def recoded_intercept(change: Recoding, intercept: float, slope: float) -> Number:
    """`slope` is that of the centred predictor, in the first fit."""
    shift = slope * change.centre
    height = intercept + shift
    factor = change.factor if change.is_response else 1
    mistakes = [
        (
            intercept * factor,
            "You thought that centring leaves the intercept unchanged. The intercept is the fitted value where "
            f"every predictor is 0, and 0 now stands for an old `{change.centred.name}` of {digits(change.centre)}.",
        ),
        (
            (intercept - shift) * factor,
            f"You moved the intercept the wrong way. The new 0 is an old `{change.centred.name}` of "
            f"{digits(change.centre)}, so put that value into the first fit.",
        ),
    ]
    if change.is_response:
        explanation = "You left the intercept in the old units. It is a fitted value, so it has the response's units."
        one_term = (
            "You converted only one of the two terms. The old intercept, and the old slope times "
            f"{digits(change.centre)}, are both in {change.converted.units}."
        )
        mistakes += [(height, explanation), (intercept * factor + shift, one_term)]
        mistakes.append((intercept + shift * factor, one_term))
        units = f"That is in the old units of the response, so\n\n$$A = {scaling(digits(height, 5), factor)}"
        units += f" = {digits(height * factor)}.$$"
    else:
        explanation = (
            "You rescaled the intercept with a predictor. It has the response's units, which have not changed."
        )
        mistakes += [(height * change.factor, explanation), (height / change.factor, explanation)]
        if change.converted is change.centred:
            explanation = (
                "You multiplied the new slope by a value in the old units. The value that was subtracted is in "
                f"{change.centred.units}, so it goes with the slope of the first fit."
            )
            mistakes.append((intercept + shift / change.factor, explanation))
        units = "New units for a predictor do not move its zero, so they make no difference to the intercept."
    return number(
        "What is A, the new intercept?",
        height * factor,
        also=[(rounded(intercept, 3) + rounded(rounded(slope, 3) * change.centre, 3)) * factor],
        working=rf"""The intercept is the fitted value where both predictors are 0. After centring, that is where the
old `{change.centred.name}` is {digits(change.centre)} and the other predictor is 0. There the first fit gives

$${digits(intercept)} {signed(slope)} \times {digits(change.centre)} = {digits(height, 5)}.$$

{units}""",
        mistakes=mistakes,
    )


def recoded_slope(change: Recoding, name: str, slope: float) -> Number:
    if change.is_response:
        reason = "It is the response, so every fitted value and every slope changes in the same way."
    else:
        reason = "The slope times the predictor must stay as it was, so the slope changes in the opposite way."
    return number(
        f"What is B, the new slope of `{name}`?",
        slope * change.slope_factor,
        working=f"""Centring changes no slope. With the new units, each value of `{change.converted.name}` is
{scaled_by(change.factor)}. {reason}

$$B = {scaling(digits(slope), change.slope_factor)} = {digits(slope * change.slope_factor)}.$$""",
        mistakes=[
            (
                slope / change.slope_factor,
                f"You scaled the slope the wrong way. Each value of `{change.converted.name}` is "
                f"{scaled_by(change.factor)}. {reason}",
            ),
            (
                slope,
                "You thought that new units leave the slope unchanged. A slope is in units of the response per "
                "unit of the predictor, so it changes when either of those does.",
            ),
        ],
    )


def recoded_standard_error(change: Recoding, name: str, slope: float, se: float) -> Number:
    factor = change.slope_factor
    same_units = "A standard error has the same units as its estimate."
    return number(
        f"What is C, the new standard error of the slope of `{name}`?",
        se * factor,
        from_earlier=f"abs(part2) * {digits(se / abs(slope), EXACT)}",
        working=f"""In every possible sample, the new estimate would be the old one {scaled_by(factor)}. So its standard
deviation changes in the same way:

$$C = {scaling(digits(se), factor)} = {digits(se * factor)}.$$""",
        mistakes=[
            (se, f"You thought that new units leave the standard error unchanged. {same_units}"),
            (se / factor, f"You scaled the standard error the wrong way. {same_units}"),
            (se * factor**2, f"You scaled the standard error as if it were a variance. {same_units}"),
        ],
    )


def recoded_t_value(change: Recoding, name: str, t: float) -> Number:
    explanation = (
        "You thought that new units change the t value. Think what happens to the ratio of an estimate to its "
        "standard error, when both have the same units."
    )
    return number(
        f"What is D, the new $t$ value of the slope of `{name}`?",
        t,
        may_be_printed=True,
        from_earlier="part2 / part3",
        working=f"""The estimate and its standard error are both {scaled_by(change.slope_factor)}, so their ratio is
still ${digits(t)}$. The evidence about a slope cannot depend on the units that we choose.""",
        mistakes=[(t * change.factor, explanation), (t / change.factor, explanation)],
    )


def recoded_r_squared(change: Recoding, r_squared: float) -> Number:
    if change.is_response:
        reason = "The new units multiply SSE and SST by the same number, which cancels in their ratio."
    else:
        reason = "Nor do new units for a predictor. The response is the same too, so SSE and SST are unchanged."
    explanation = (
        "You thought that new units change R². It is a ratio of two sums of squares that have the same units, "
        "and so it has no units itself."
    )
    return number(
        "What is the new $R^2$, as a proportion?",
        r_squared,
        may_be_printed=True,
        working=f"""Centring does not change the fitted values, because the intercept makes up for it. {reason} So $R^2$
is still {digits(r_squared)}.""",
        mistakes=[(r_squared * change.factor**power, explanation) for power in (-2, -1, 1, 2)],
    )


@drill("New units and centring", see="lecture 2, Reading the housing fit", minutes=7)
def new_units_and_centring(rng: Generator) -> Question:
    data = study(rng, n=(25, 80), strengths=rng.uniform(2.5, 5, 2).tolist())
    asked = pick(rng, data.predictors)
    converted = pick(rng, [asked, data.response])
    require(converted.units in CONVERSIONS, "the variable had no other units")
    conversion = pick(rng, CONVERSIONS[converted.units])
    centred = pick(rng, data.predictors)
    centre = rounded(data.data[centred.name].mean(), 2)
    change = Recoding(converted, converted is data.response, conversion.factor, centred, centre)

    fit = data.fit()
    estimate = {term: rounded(value) for term, value in fit.coef.items()}
    se = {term: rounded(value) for term, value in fit.std_error.items()}
    t = {term: rounded(estimate[term] / se[term], 3) for term in estimate}
    r_squared = round(fit.r_squared, 3)
    require(all(t[x.name] * x.direction > 1 for x in data.predictors), "a slope was nearly zero, or had an odd sign")

    fact = f", where {conversion.fact}" if conversion.fact else ""
    headings = ["Term", "Estimate", "Std. error", "$t$"]
    text = rf"""{data.story()} The least squares fit has $R^2 = {digits(r_squared)}$.

{table(headings, [[term, estimate[term], se[term], t[term]] for term in estimate])}

The data are now changed in two steps, and the model is fitted again.

- First, `{centred.name}` is centred near its mean, by subtracting {digits(centre)} from every value.
- Then `{converted.name}` is converted from {converted.units} to {conversion.units}{fact}.

Here is part of the new table.

{table(headings, [["(Intercept)", "A", "…", "…"], [asked.name, "B", "C", "D"]])}

A standard error estimates the standard deviation of an estimate over repeated samples. The $t$ value is the estimate
divided by its standard error. $R^2$ is $1 - \mathrm{{SSE}}/\mathrm{{SST}}$, where
$\mathrm{{SST}} = \sum (Y_i - \bar Y)^2$."""
    parts = [
        recoded_intercept(change, estimate["(Intercept)"], estimate[centred.name]),
        recoded_slope(change, asked.name, estimate[asked.name]),
        recoded_standard_error(change, asked.name, estimate[asked.name], se[asked.name]),
        recoded_t_value(change, asked.name, t[asked.name]),
        recoded_r_squared(change, r_squared),
    ]
    return Question(text, parts)


# Full column rank


class Survey(NamedTuple):
    """Four families of variables, each of which can give dependent columns. A family has names and a description."""

    story: str
    #: One quantity in two units, with a typical value in the first.
    measure: tuple[str, str, int]
    #: Two parts and their total.
    amounts: tuple[str, str]
    #: Three percentages of one whole.
    shares: tuple[str, str]
    #: The indicators of a factor's three levels.
    levels: tuple[str, str]


SURVEYS = [
    Survey(
        "A letting agent models the rents of {n} flats",
        ("km miles", "the distance from the centre, in kilometres and in miles", 5),
        ("indoor balcony space", "the areas indoors and on the balcony"),
        ("owners tenants empty", "the street's homes that are occupied by owners, occupied by tenants, and empty"),
        ("gas oil electric", "kinds of heating"),
    ),
    Survey(
        "An agronomist models the harvests of {n} fields",
        ("hectares acres", "the area, in hectares and in acres", 10),
        ("rain irrigation water", "the amounts of water from rain and from irrigation"),
        ("sand silt clay", "the soil that is sand, silt and clay"),
        ("wheat barley oats", "crops"),
    ),
    Survey(
        "A college models the final marks of {n} students",
        ("hours minutes", "the weekly study time, in hours and in minutes", 12),
        ("verbal maths entry", "the scores in the two halves of the entrance test"),
        ("present online absent", "classes that were attended in person, attended online and missed"),
        ("arts science law", "faculties"),
    ),
    Survey(
        "A clinic models the blood pressures of {n} patients",
        ("kg pounds", "the body weight, in kilograms and in pounds", 75),
        ("walking sport exercise", "the weekly hours of walking and of sport"),
        ("fat protein carbs", "dietary energy that comes from fat, protein and carbohydrate"),
        ("never former current", "smoking histories"),
    ),
    Survey(
        "A courier firm models the times of {n} delivery rounds",
        ("km miles", "the distance driven, in kilometres and in miles", 50),
        ("letters parcels items", "the numbers of letters and of parcels"),
        ("urban rural motorway", "the route that is on urban roads, rural roads and motorways"),
        ("early middle late", "shifts"),
    ),
    Survey(
        "A chain of cafés models the profits of {n} branches",
        ("years months", "the time since opening, in years and in months", 8),
        ("inside outside seats", "the numbers of seats inside and outside"),
        ("cash card app", "bills that are paid in cash, by card and by app"),
        ("mall station street", "kinds of site"),
    ),
    Survey(
        "An ecologist models the clarity of {n} lakes",
        ("metres feet", "the depth, in metres and in feet", 15),
        ("nitrate ammonium nitrogen", "the amounts of nitrogen in two forms"),
        ("forest farm other", "the shore that is forest, farmland and other land"),
        ("chalk granite slate", "kinds of bedrock"),
    ),
    Survey(
        "An economist models the savings of {n} households",
        ("years months", "the time at the present address, in years and in months", 10),
        ("earned unearned income", "the earned and the unearned income"),
        ("housing food other", "spending that goes on housing, food and other things"),
        ("city town village", "kinds of place"),
    ),
    Survey(
        "A running club models the race times of {n} runners",
        ("cm inches", "the height, in centimetres and in inches", 170),
        ("road trail distance", "the weekly distances run on roads and on trails"),
        ("easy steady hard", "training that is easy, steady and hard"),
        ("junior senior veteran", "age groups"),
    ),
    Survey(
        "A hotel group models the revenues of {n} hotels",
        ("km miles", "the distance from an airport, in kilometres and in miles", 20),
        ("singles doubles rooms", "the numbers of single and of double rooms"),
        ("direct agent website", "bookings that are made directly, by an agent and on a travel website"),
        ("budget standard luxury", "classes of hotel"),
    ),
    Survey(
        "A laboratory models the strengths of {n} batches of concrete",
        ("days weeks", "the curing time, in days and in weeks", 28),
        ("cement ash binder", "the masses of cement and of ash"),
        ("fine medium coarse", "the stone that is fine, medium and coarse"),
        ("air_cured steam_cured water_cured", "ways of curing"),
    ),
    Survey(
        "A dairy adviser models the milk yields of {n} cows",
        ("kg pounds", "the body weight, in kilograms and in pounds", 600),
        ("forage grain feed", "the daily masses of forage and of grain"),
        ("lying standing walking", "the day spent lying, standing and walking"),
        ("ayrshire holstein jersey", "breeds"),
    ),
]


class Columns(NamedTuple):
    """Columns from one family. In the templates, {a}, {b} and {c} are its variables and {k} is a typical value."""

    family: str
    templates: Sequence[str]
    is_dependent: bool
    #: Names the mistake of a student who judges these columns wrongly.
    mistake: str
    reason: str
    has_ones: bool = True


ONES = r"$\mathbf{1}$"
PAIRS = "You checked only pairs of columns."
FORGOT_ONES = "You forgot the column of ones."
UNITS = "You took one quantity in two units for independent columns."
UNSIMPLIFIED = "You overlooked that a column which looks nonlinear can be simplified."
NONLINEAR = "You took a nonlinear relation for linear dependence."
CORRELATED = "You took correlated columns for dependent ones."
ASSUMED_ONES = "You counted a column of ones that is not there."
CONSTANT_WEIGHTS = "The weights in a weighted sum must be the same in every row"

COLUMNS = [
    Columns("measure", ["{a}", "{b}"], True, UNITS, "{b} is a constant multiple of {a}."),
    Columns(
        "measure", ["{a}", "({a} − {k})"], True, FORGOT_ONES, "({a} − {k}) is {a} minus {k} times the column of ones."
    ),
    Columns(
        "measure",
        ["{a}", "{a}²", "({a} − {k})²"],
        True,
        UNSIMPLIFIED,
        "Multiplied out, ({a} − {k})² is a weighted sum of {a}², {a} and the ones.",
    ),
    Columns("measure", ["log({a})", "log({a}²)"], True, UNSIMPLIFIED, "log({a}²) is 2 times log({a})."),
    Columns("measure", ["{a}", "{a}²"], False, NONLINEAR, "{a}² is a curved function of {a}, not a straight line."),
    Columns("measure", ["{a}", "{a}²", "{a}³"], False, NONLINEAR, "No power of {a} is a weighted sum of lower powers."),
    Columns("measure", ["{a}", "log({a})"], False, NONLINEAR, "log({a}) is a curved function of {a}."),
    Columns(
        "measure",
        ["{a}", "({a} − {k})²"],
        False,
        NONLINEAR,
        "Multiplied out, ({a} − {k})² contains {a}², which cannot be made from the other columns.",
    ),
    Columns("amounts", ["{a}", "{b}", "{c}"], True, PAIRS, "{c} is {a} plus {b}."),
    Columns(
        "amounts",
        ["{a}", "{b}", "({a} − {b})"],
        True,
        PAIRS,
        "The column ({a} − {b}) is the column {a} minus the column {b}.",
    ),
    Columns("amounts", ["{a}", "{c}", "({a} − {b})"], True, PAIRS, "({a} − {b}) is 2 times {a}, minus {c}."),
    Columns("amounts", ["{a}", "{b}", "{c}"], True, PAIRS, "{c} is {a} plus {b}.", has_ones=False),
    Columns(
        "amounts",
        ["log({a})", "log({b})", "log({a} / {b})"],
        True,
        UNSIMPLIFIED,
        "log({a} / {b}) is log({a}) minus log({b}).",
    ),
    Columns("amounts", ["{a}", "{c}"], False, CORRELATED, "{c} cannot be built from {a} without {b}."),
    Columns(
        "amounts",
        ["{a}", "{b}", "({a} × {b})"],
        False,
        NONLINEAR,
        f"{CONSTANT_WEIGHTS}, so the product of {{a}} and {{b}} is not such a sum.",
    ),
    Columns(
        "amounts",
        ["{a}", "{c}", "({a} / {c})"],
        False,
        NONLINEAR,
        f"{CONSTANT_WEIGHTS}, so the ratio of {{a}} to {{c}} is not such a sum.",
    ),
    Columns(
        "amounts",
        ["log({a})", "log({b})", "log({c})"],
        False,
        NONLINEAR,
        "{a} and {b} add up to {c}, but their logarithms do not add up to its logarithm.",
    ),
    Columns(
        "shares", ["{a}", "{b}", "{c}"], True, FORGOT_ONES, "{a}, {b} and {c} add up to 100 times the column of ones."
    ),
    Columns("shares", ["{a}", "{b}"], False, CORRELATED, "Without {c}, the sum of {a} and {b} is not constant."),
    Columns(
        "shares",
        ["{a}", "{b}", "{c}"],
        False,
        ASSUMED_ONES,
        "{a}, {b} and {c} add up to 100, but no other column is constant.",
        has_ones=False,
    ),
    Columns("levels", ["{a}", "{b}", "{c}"], True, FORGOT_ONES, "{a}, {b} and {c} add up to the column of ones."),
    Columns("levels", ["{a}", "{a}²"], True, UNSIMPLIFIED, "{a} is always 0 or 1, so it equals its own square."),
    Columns("levels", ["{a}", "{b}"], False, CORRELATED, "Without {c}, the sum of {a} and {b} is not constant."),
    Columns(
        "levels",
        ["{a}", "{b}", "{c}"],
        False,
        ASSUMED_ONES,
        "{a}, {b} and {c} add up to 1, but no other column is constant.",
        has_ones=False,
    ),
]
FAMILIES = ["measure", "amounts", "shares", "levels"]


def filled_in(template: str, survey: Survey, family: str) -> str:
    names = [f"`{name}`" for name in getattr(survey, family)[0].split()]
    return template.format(**dict(zip("abc", names, strict=False)), k=survey.measure[2])


def column_names(columns: Columns, survey: Survey) -> list[str]:
    return [filled_in(template, survey, columns.family) for template in columns.templates]


def reason_for(columns: Columns, survey: Survey) -> str:
    return filled_in(columns.reason, survey, columns.family)


def four_columns(rng: Generator, columns: Columns, survey: Survey) -> str:
    """These columns, with harmless ones from other families, so that every option is as long."""
    names = [ONES] * columns.has_ones + column_names(columns, survey)
    others = pick_several(rng, [family for family in FAMILIES if family != columns.family], 4 - len(names))
    return ", ".join([*names, *(filled_in("{a}", survey, family) for family in others)])


def odd_design_out(rng: Generator, survey: Survey, odd: Columns, others: Sequence[Columns]) -> Choice:
    verdict = {True: "These columns are dependent.", False: "These columns are independent."}
    options = [(four_columns(rng, columns, survey), columns) for columns in (odd, *others)]
    right, *wrong = (f"- {option}: {reason_for(kind, survey)}" for option, kind in options)
    rank = {True: "dependent", False: "independent"}
    return choice(
        "Each option lists all the columns of a design matrix. Which one "
        f"{'does **not** have' if odd.is_dependent else '**has**'} full column rank?",
        options[0][0],
        wrong=[
            (option, f"{kind.mistake} {reason_for(kind, survey)} {verdict[kind.is_dependent]}")
            for option, kind in options[1:]
        ],
        points=2,
        working="\n".join(
            [
                "A matrix has full column rank if no column is a weighted sum of the others, counting the ones. "
                f"Only this option has {rank[odd.is_dependent]} columns:\n",
                right,
                f"\nThe other three have {rank[not odd.is_dependent]} columns:\n",
                *wrong,
            ]
        ),
    )


def columns_to_remove(rng: Generator, survey: Survey, unused: Sequence[Columns]) -> Number:
    dependences = pick(rng, [0, 1, 2])
    groups = []
    for position, family in enumerate(pick_several(rng, FAMILIES, 3)):
        kind = (family, position < dependences, True)
        suitable = [columns for columns in unused if (columns.family, columns.is_dependent, columns.has_ones) == kind]
        require(suitable, "the second part would have repeated the first")
        groups.append(pick(rng, suitable))
    groups.sort(key=lambda columns: FAMILIES.index(columns.family))
    names = [ONES, *(name for columns in groups for name in column_names(columns, survey))]
    action = {True: "Remove one of these columns.", False: "These columns are independent."}
    steps = "\n".join(
        f"- {', '.join(column_names(columns, survey))}: {reason_for(columns, survey)} {action[columns.is_dependent]}"
        for columns in groups
    )
    if dependences:
        result = r"so $X^\top X$ has no inverse. Removing the redundant columns does not change the fitted values"
    else:
        result = r"which is full column rank. So $X^\top X$ has an inverse, and the estimates are unique"
    too_few = (
        "You missed a linear dependence. Look beyond pairs of columns, remember the ones, and simplify any square or "
        "logarithm that you can."
    )
    too_many = (
        "You removed more columns than you need to. Only an exact weighted sum counts, and not a correlation or a "
        "curved relation. One dependence costs one column, however many columns it involves."
    )
    if any("log({c})" in columns.templates for columns in groups):
        too_many += " The logarithm of a sum is not the sum of the logarithms."
    return count(
        f"A design matrix has the columns {', '.join(names)}. What is the smallest number of columns that you "
        "must remove to have full column rank? The answer may be 0.",
        dependences,
        points=2,
        working=f"""Check each group of related columns, together with the column of ones.

{steps}

The {len(names)} columns have rank {len(names) - dependences}, {result}.""",
        mistakes=[(wrong, too_few if wrong < dependences else too_many) for wrong in range(5) if wrong != dependences],
    )


@drill("Full column rank", see="lecture 2, When the inverse exists", minutes=6)
def full_column_rank(rng: Generator) -> Question:
    survey = pick(rng, SURVEYS)
    odd = pick(rng, COLUMNS)
    others = pick_several(rng, [columns for columns in COLUMNS if columns.is_dependent != odd.is_dependent], 3)
    is_twin = [(columns.family, columns.templates) == (odd.family, odd.templates) for columns in others]
    require(not any(is_twin), "two options differed only in the ones, which points to the answer")
    unused = [columns for columns in COLUMNS if columns not in (odd, *others)]

    definitions = {
        "measure": f"{{a}} and {{b}} are {survey.measure[1]}, converted without rounding.",
        "amounts": f"{{a}} and {{b}} are {survey.amounts[1]}, and {{c}} is their total.",
        "shares": f"{{a}}, {{b}} and {{c}} are the percentages of {survey.shares[1]}. They add up to 100.",
        "levels": f"{{a}}, {{b}} and {{c}} are indicators of the three {survey.levels[1]}. Each observation is in "
        "exactly one of these groups.",
    }
    variables = "\n".join(f"- {filled_in(definition, survey, family)}" for family, definition in definitions.items())
    text = f"""{survey.story.format(n=int(rng.integers(60, 200)))}, in an invented study.

{variables}

Every group occurs often. The other variables are positive and take many values, and there are no exact relations except
those that follow from these definitions. {ONES} is the column of ones."""
    return Question(text, [odd_design_out(rng, survey, odd, others), columns_to_remove(rng, survey, unused)])
