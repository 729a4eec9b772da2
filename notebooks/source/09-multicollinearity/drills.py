"""The drills of lecture 9."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.questions import (
    Choice,
    Number,
    Question,
    Setting,
    Study,
    Variable,
    bracketed,
    choice,
    decimals_for,
    digits,
    drill,
    figure,
    listed,
    new_axes,
    number,
    pick,
    pick_several,
    printout,
    require,
    rounded,
    table,
)
from autograder.questions.settings import SIMULATED
from mlrlib import Fit, lm
from mlrlib.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: By a setting's subject: a predictor of interest, another that is related to it, and the sign of their correlation.
RELATED = {
    "flat": ("area", "distance", 1),
    "field": ("nitrogen", "depth", -1),
    "car": ("power", "age", -1),
    "patient": ("exercise", "age", -1),
    "student": ("study", "entry", 1),
    "house": ("insulation", "area", 1),
    "batch": ("cement", "water", 1),
    "shop": ("area", "people", -1),
    "tree": ("diameter", "age", 1),
    "round": ("distance", "speed", 1),
    "runner": ("pulse", "training", -1),
    "worker": ("schooling", "test", 1),
    "lake": ("farmland", "forest", -1),
    "cow": ("feed", "calving", -1),
}
#: The settings in which it is believable that the predictor of interest adds nothing to the other.
MAY_ADD_NOTHING = {"patient", "runner", "worker", "lake"}

ASSUMPTIONS = "Suppose that the errors are independent and normal, with mean zero and constant variance."


class Related(NamedTuple):
    setting: Setting
    x: Variable
    other: Variable
    sign: int


def related_predictors(rng: Generator, how_many: int = 1) -> list[Related]:
    """Each is from a different setting."""
    found = []
    for setting in pick_several(rng, [setting for setting in SIMULATED if setting.subject in RELATED], how_many):
        x, other, sign = RELATED[setting.subject]
        by_name = {predictor.name: predictor for predictor in setting.predictors}
        found.append(Related(setting, by_name[x], by_name[other], sign))
    return found


def uncorrelated_columns(rng: Generator, n: int, how_many: int) -> Array:
    """In the sample itself, their means are 0, their variances are 1 and their correlations are 0."""
    basis, _ = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, how_many))]))
    return math.sqrt(n - 1) * basis[:, 1:]


def ends_of_line(x: Array, y: Array) -> tuple[Array, Array]:
    """The horizontal and the vertical positions of the two ends of the least squares line."""
    ends = np.array([x.min(), x.max()])
    return ends, np.polyval(np.polyfit(x, y, 1), ends)


def slope_from_ends(x: Array, y: Array, slope: float) -> str:
    (left, right), (start, end) = np.round(ends_of_line(x, y), 1)
    up, across = f"{digits(end)} - {bracketed(start)}", f"{digits(right)} - {bracketed(left)}"
    return rf"$$\frac{{{up}}}{{{across}}} \approx {digits(slope)}.$$"


def plot_with_line(x: Array, y: Array, marked: int, labels: tuple[str, str]) -> tuple["Axes", str]:
    """The axes, and a description of what is on them."""
    ends, heights = ends_of_line(x, y)
    axes = new_axes(*labels, size=(4.4, 2.7))
    axes.grid(color="0.88", linewidth=0.7)
    axes.set_axisbelow(True)
    # A question has two of these plots, and it is slow to let matplotlib place their labels.
    axes.xaxis.set_label_coords(0.5, -0.14)
    axes.yaxis.set_label_coords(-0.148, 0.5)
    axes.scatter(np.delete(x, marked), np.delete(y, marked), s=14, alpha=0.6, linewidths=0)
    axes.scatter(x[marked], y[marked], s=60, marker="^", color="black", zorder=3)
    axes.plot(ends, heights, color="C1", linewidth=1.6)
    left, right, triangle = (
        f"({a:z.1f}, {b:z.1f})" for a, b in [*zip(ends, heights, strict=True), (x[marked], y[marked])]
    )
    return (
        axes,
        f"{labels[1]} against {labels[0]}. The line runs from {left} to {right}. The triangle is at {triangle}.",
    )


def two_slopes(data: Study, simple: float, partial: float, decoy: float, sums: Sequence[str]) -> Choice:
    """`decoy` is offered as well when the two slopes are the same. `sums` has the arithmetic for each slope."""
    x, other = (f"`{predictor.name}`" for predictor in data.predictors)

    def option(alone: float, with_other: float) -> str:
        return f"About ${digits(alone)}$ in the simple regression, and about ${digits(with_other)}$ with {other}."

    if simple == partial:
        misread = (
            "You misread the slope of a line. Take two points far apart on each line, and divide the vertical "
            "change by the horizontal change. The two plots have different scales."
        )
        wrong = [(option(*pair), misread) for pair in [(simple, decoy), (decoy, simple), (decoy, decoy)]]
        meaning = f"Here, holding {other} fixed makes no difference to the slope."
    else:
        wrong = [
            (
                option(partial, partial),
                "You read the added-variable plot's slope as the simple slope. Both axes of that plot are "
                f"adjusted for {other}, and the simple regression ignores {other}.",
            ),
            (
                option(simple, simple),
                f"You read the scatter plot's slope as the multiple regression slope. That plot ignores {other}, "
                f"which is correlated with {x}, so its slope mixes the contributions of the two predictors.",
            ),
            (
                option(partial, simple),
                "You swapped the simple slope and the multiple regression slope. Ask which plot has been adjusted "
                f"for {other}.",
            ),
        ]
        meaning = f"The two slopes differ because {x} is correlated with {other}, whose own coefficient is not zero."
    return choice(
        f"What is the slope for {x} in the simple regression on {x} alone, and in the model with {other} as well?",
        option(simple, partial),
        wrong=wrong,
        working=f"""The line in the scatter plot is the simple regression. Between its two ends, the vertical change
divided by the horizontal change is

{sums[0]}

By the Frisch–Waugh–Lovell theorem, the line in the added-variable plot has the slope that {x} has in the multiple
regression. Its two ends give

{sums[1]}

{meaning}""",
    )


def marked_observation(data: Study, x_residual: float, y_residual: float, residual: float) -> Choice:
    """The first two residuals are the point's position in the added-variable plot, and the last is the full model's."""
    x, other = (f"`{predictor.name}`" for predictor in data.predictors)

    def option(across: float, up: float) -> str:
        return (
            f"The value of {x} is {'above' if across > 0 else 'below'} what {other} predicts, and the residual in the "
            f"model with both predictors is {'positive' if up > 0 else 'negative'}."
        )

    horizontal = (
        f"You misread the horizontal axis of the added-variable plot. It shows {x} minus what {other} predicts for it, "
        "so see on which side of 0 the point lies. The scatter plot cannot tell you this."
    )
    vertical = (
        "You misread a residual in the added-variable plot. The full model's residual is the vertical distance from "
        "the *line* in that plot. It is not measured from 0, or in the scatter plot."
    )
    warning = ""
    if y_residual * residual < 0:
        warning = f" It is {'above' if y_residual > 0 else 'below'} 0, but that does not decide the residual's sign."
    return choice(
        f"What do the plots show about the {data.setting.subject} marked with a triangle?",
        option(x_residual, residual),
        wrong=[
            (option(-x_residual, residual), horizontal),
            (option(x_residual, -residual), vertical),
            (option(-x_residual, -residual), f"{horizontal} {vertical}"),
        ],
        working=f"""Both facts come from the added-variable plot. Its horizontal axis is the residual from
regressing {x} on {other}, and the triangle is to the {"right" if x_residual > 0 else "left"} of 0. The vertical
distances from its line are the residuals of the full model, and the triangle is
{"above" if residual > 0 else "below"} the line.{warning}""",
    )


def slopes_in_steps(rng: Generator, related: Related) -> tuple[int, int]:
    """The simple slope and the multiple regression slope. Neither is over 2, or steep lines would look alike."""
    setting, x, other, sign = related
    sizes = [0, 1, 2] if setting.subject in MAY_ADD_NOTHING else [1, 2]
    if rng.random() < 0.15:
        same = x.direction * pick(rng, [1, 2])
        return same, same
    pairs = [
        (x.direction * size + sign * other.direction * gap, x.direction * size) for size in sizes for gap in (1, 2)
    ]
    return pick(rng, [(simple, partial) for simple, partial in pairs if abs(simple) <= 2])


def columns_with_clear_point(rng: Generator, n: int, tilt: float) -> tuple[Array, list[int]]:
    """Three uncorrelated columns, and the rows that may be marked in an added-variable plot.

    That plot has `own` across and `tilt * own + noise` up. If its line is not flat, the rows are often ones that lie
    between 0 and the line, where a student who measures the residual from 0 gets the wrong sign.
    """
    wants_between = tilt != 0 and rng.random() < 0.6
    while True:
        columns = uncorrelated_columns(rng, n, 3)
        _, own, noise = columns.T
        height = tilt * own + noise
        is_clear = (np.abs(own) > 0.8) & (np.abs(noise) > 0.9) & (np.abs(height) > 0.5)
        rows = np.flatnonzero(is_clear & ((height * noise < 0) == wants_between))
        if len(rows):
            return columns, rows.tolist()


@drill("Reading an added-variable plot", see="lecture 9, Added-variable plots", minutes=3)
def added_variable_plot(rng: Generator) -> Question:
    (related,) = related_predictors(rng)
    setting, x, other, sign = related
    response, n, r = setting.response, int(rng.integers(30, 46)), sign * rng.uniform(0.65, 0.8)
    # Both slopes are multiples of one round number, so that they can be told apart by eye.
    step = rounded(0.3 * response.sd / x.sd, 1)
    simple, partial = (rounded(steps * step) for steps in slopes_in_steps(rng, related))
    decoy = rounded(x.direction * 3 * step - partial)

    spread, sigma = x.sd * math.sqrt(1 - r**2), 0.65 * step * x.sd
    columns, clear = columns_with_clear_point(rng, n, partial * spread / sigma)
    z, own, noise = columns.T
    x_tilde, residuals = spread * own, sigma * noise
    x_values = x.mean + r * x.sd * z + x_tilde
    y_tilde = partial * x_tilde + residuals
    y_values = response.mean + partial * (x_values - x.mean) + (simple - partial) / r * x.sd * z + residuals
    require(x_values.min() > 0 and y_values.min() > 0, "a value was negative")
    # Where there is one, mark a point that the scatter plot would lead a student to misjudge.
    simple_residuals = y_values - response.mean - simple * (x_values - x.mean)
    misleads = ((x_values - x.mean) * own < 0) | (simple_residuals * noise < 0)
    marked = pick(rng, [row for row in clear if misleads[row]] or clear)

    data = Study(setting, [x, other], pd.DataFrame({x.name: x_values, response.name: y_values}))
    scatter = plot_with_line(x_values, y_values, marked, (x.axis_label, response.axis_label))
    added = plot_with_line(x_tilde, y_tilde, marked, (f"residual of {x.name}", f"residual of {response.name}"))
    text = (
        f"{data.story()} Here is the scatter plot of `{response.name}` against `{x.name}`.\n\n{figure(*scatter)}\n\n"
        f"Here is the added-variable plot for `{x.name}`, in the model with both predictors.\n\n{figure(*added)}\n\n"
        f"Each plot has its least squares line, and the triangle marks the same {setting.subject} in both."
    )
    sums = [slope_from_ends(x_values, y_values, simple), slope_from_ends(x_tilde, y_tilde, partial)]
    observation = marked_observation(data, x_tilde[marked], y_tilde[marked], residuals[marked])
    return Question(text, [two_slopes(data, simple, partial, decoy, sums), observation])


def collinear_setting(analyst: str, subjects: str, *rows: tuple[str, str, str, float, float, int]) -> Setting:
    """The rows are the response, two predictors that rise together and with it, and one that is little related."""
    response, *predictors = (Variable(*row[:3], "", *row[3:]) for row in rows)
    return Setting(analyst, "", subjects, response, predictors)


COLLINEAR = [
    collinear_setting(
        "A clinic",
        "adult patients",
        ("pressure", "systolic blood pressure", "mmHg", 131, 14, 0),
        ("waist", "waist size", "centimetres", 92, 11, 0),
        ("weight", "body weight", "kilograms", 79, 12, 0),
        ("sleep", "nightly sleep", "hours", 7, 0.8, 1),
    ),
    collinear_setting(
        "A letting agent",
        "houses",
        ("rent", "monthly rent", "euros", 1650, 290, 0),
        ("area", "floor area", "square metres", 112, 24, 0),
        ("windows", "area of the windows", "square metres", 18, 4, 1),
        ("age", "age of the building", "years", 42, 13, 0),
    ),
    collinear_setting(
        "A garage",
        "used cars",
        ("repairs", "yearly cost of repairs", "dollars", 640, 140, 0),
        ("age", "age", "years", 6.5, 1.9, 1),
        ("distance", "distance driven", "thousands of kilometres", 88, 24, 0),
        ("power", "engine power", "kilowatts", 105, 22, 0),
    ),
    collinear_setting(
        "A forester",
        "trees",
        ("timber", "weight of timber", "kilograms", 820, 190, 0),
        ("diameter", "diameter of the trunk", "centimetres", 36, 6, 0),
        ("height", "height", "metres", 23, 3.8, 1),
        ("incline", "steepness of the ground", "degrees", 13, 3.8, 0),
    ),
    collinear_setting(
        "A college",
        "students",
        ("final", "score in the final exam", "points", 63, 10, 0),
        ("algebra", "score in an algebra test", "points", 66, 9, 0),
        ("calculus", "score in a calculus test", "points", 58, 11, 0),
        ("commute", "travelling time to college", "minutes", 34, 10, 0),
    ),
    collinear_setting(
        "A courier firm",
        "delivery rounds",
        ("time", "time taken", "minutes", 210, 34, 0),
        ("stops", "number of stops", "stops", 32, 7, 0),
        ("parcels", "number of parcels", "parcels", 55, 12, 0),
        ("experience", "driver's experience", "years", 7, 2.1, 1),
    ),
    collinear_setting(
        "A labour economist",
        "workers",
        ("wage", "hourly wage", "dollars", 27, 5.2, 1),
        ("age", "age", "years", 41, 6, 0),
        ("experience", "work experience", "years", 19, 5.5, 0),
        ("commute", "travelling time to work", "minutes", 33, 10, 0),
    ),
    collinear_setting(
        "An energy supplier",
        "summer days",
        ("demand", "demand for electricity", "megawatt-hours", 540, 60, 0),
        ("noon", "temperature at noon", "degrees Celsius", 29, 3.5, 1),
        ("evening", "temperature in the evening", "degrees Celsius", 24, 3, 1),
        ("wind", "mean wind speed", "knots", 10, 2.2, 1),
    ),
    collinear_setting(
        "A retailer",
        "regions",
        ("sales", "monthly sales", "thousands of dollars", 480, 85, 0),
        ("television", "spending on television advertising", "thousands of dollars", 30, 7, 1),
        ("online", "spending on online advertising", "thousands of dollars", 18, 4.5, 1),
        ("rain", "monthly rainfall", "centimetres", 8, 2, 1),
    ),
    collinear_setting(
        "A vet",
        "calves",
        ("weight", "body weight", "kilograms", 180, 28, 0),
        ("girth", "girth of the chest", "centimetres", 128, 8, 0),
        ("length", "length of the body", "centimetres", 112, 7, 0),
        ("mother", "age of the mother", "years", 5.5, 1.2, 1),
    ),
    collinear_setting(
        "An agronomist",
        "fields of wheat",
        ("harvest", "yield per hectare", "quintals", 74, 11, 1),
        ("nitrogen", "nitrogen applied per hectare", "kilograms", 150, 30, 0),
        ("potash", "potash applied per hectare", "kilograms", 60, 13, 0),
        ("incline", "steepness of the ground", "degrees", 5, 1.4, 1),
    ),
    collinear_setting(
        "A city council",
        "streets",
        ("noise", "daytime noise", "decibels", 66, 4.5, 1),
        ("cars", "cars in an hour", "hundreds", 9, 2.4, 1),
        ("vans", "vans in an hour", "tens", 14, 3.8, 1),
        ("trees", "number of trees", "trees", 24, 6, 0),
    ),
]


def collinear_study(rng: Generator, n: int, r: float, with_third: float, t_values: Sequence[float]) -> Study:
    """The first two predictors have about the correlation r, and the three slopes have about these t values."""
    setting = pick(rng, COLLINEAR)
    second_with_third = with_third + rng.uniform(-0.04, 0.04)
    correlations = np.array([[1, r, with_third], [r, 1, second_with_third], [with_third, second_with_third, 1]])
    columns = uncorrelated_columns(rng, n, 4)
    z = columns[:, :3] @ np.linalg.cholesky(correlations).T
    standard_errors = np.sqrt(np.diag(np.linalg.inv(correlations)) / (n - 4))
    y = z @ (standard_errors * t_values) + columns[:, 3]
    data = {setting.response.name: setting.response.from_standard(y / y.std(ddof=1))}
    data |= {x.name: x.from_standard(values) for x, values in zip(setting.predictors, z.T, strict=True)}
    return Study(setting, pick_several(rng, setting.predictors, 3), pd.DataFrame(data))


def vif_part(name: str, auxiliary: float, of_response: Sequence[float], of_third: float) -> Number:
    vif = 1 / (1 - auxiliary)
    uses_response = (
        "You used the R² of a model for the response. The response plays no part in a VIF, which measures how well "
        f"the other predictors can predict `{name}`."
    )
    return number(
        f"What is the variance inflation factor of `{name}`?",
        vif,
        working=rf"""We need $R_j^2$, from the regression of `{name}` on the other predictors. The response plays
no part.

$$\mathrm{{VIF}} = \frac{{1}}{{1 - {auxiliary:.3f}}} = {digits(vif)}.$$

The variance of this slope is {digits(vif, 3)} times what it would be if `{name}` were uncorrelated with the others.""",
        mistakes=[
            *((1 / (1 - r_squared), uses_response) for r_squared in of_response),
            (
                1 / (1 - of_third),
                "You found the VIF of a different predictor. Each predictor has its own, from the regression in which "
                "it is on the left side.",
            ),
            (1 / (1 - auxiliary**2), "You squared R² again. The table already gives $R^2$, and not a correlation."),
            (1 - auxiliary, "You gave 1 − R², and not its reciprocal. A VIF is never less than 1."),
        ],
    )


def standard_error_part(rng: Generator, name: str, std_error: float, vif: float) -> Number:
    """From the real standard error to the one without collinearity, or the other way."""
    uncorrelated = (
        f"`{name}` kept its variance but were uncorrelated with the other predictors, and $s$ stayed the same"
    )
    if pick(rng, [True, False]):
        given, power, operator, symbol = rounded(std_error, 3), -1, "/", "/"
        prompt = (
            f"The slope for `{name}` has a standard error of {digits(given)}. What would its standard error be if "
            f"{uncorrelated}?"
        )
    else:
        given, power, operator, symbol = rounded(std_error / math.sqrt(vif), 3), 1, "*", r"\times"
        prompt = (
            f"If {uncorrelated}, the slope for `{name}` would have a standard error of {digits(given)}. What is its "
            "actual standard error?"
        )
    answer = given * vif ** (power / 2)
    return number(
        prompt,
        answer,
        from_earlier=f"{digits(given)} {operator} sqrt(part1)",
        working=rf"""Collinearity multiplies the variance by the VIF, and so the standard error by its square root,
which is {digits(math.sqrt(vif))}. {"With" if power > 0 else "Without"} the collinearity, the standard error is

$${digits(given)} {symbol} \sqrt{{{digits(vif)}}} = {digits(answer)}.$$

The confidence interval is {math.sqrt(vif):.2f} times as wide as it would be with uncorrelated predictors.""",
        mistakes=[
            (
                given * vif**power,
                "You scaled the standard error by the VIF, and not by its square root. The VIF is a ratio of "
                "variances, and a standard error is the square root of a variance.",
            ),
            (
                given / vif ** (power / 2),
                "You scaled the standard error the wrong way. Collinearity makes a slope less precise, so the "
                "standard error is larger with it than without it.",
            ),
            (
                given**2 * vif**power,
                "You gave a variance, and not a standard error. Take the square root at the end.",
            ),
        ],
    )


@drill("The variance inflation factor", see="lecture 9, Variance inflation", minutes=3, essential=True)
def variance_inflation_factor(rng: Generator) -> Question:
    t_values = [*rng.uniform(0.8, 2.6, 2), rng.uniform(-2, 2)]
    data = collinear_study(rng, int(rng.integers(30, 81)), rng.uniform(0.75, 0.96), rng.uniform(-0.3, 0.3), t_values)
    *pair, third = (predictor.name for predictor in data.setting.predictors)
    response, name = data.response.name, pick(rng, pair)

    def regression_on_the_rest(left: str, without: str = "") -> str:
        return f"{left} ~ {' + '.join(x.name for x in data.predictors if x.name not in (left, without))}"

    formulas = [
        regression_on_the_rest(response),
        regression_on_the_rest(response, without=name),
        regression_on_the_rest(name),
        regression_on_the_rest(third),
    ]
    fits = [lm(formula, data.data) for formula in formulas]
    full, smaller, auxiliary, of_third = r_squared = [round(fit.r_squared, 3) for fit in fits]
    rows = [[f"`{formula}`", f"{value:.3f}"] for formula, value in zip(formulas, r_squared, strict=True)]
    rows[1:] = pick_several(rng, rows[1:], 3)
    text = (
        f"{data.story()} The model of interest is `{formulas[0]}`. Suppose that its errors are uncorrelated, with mean "
        "zero and constant variance. Here is $R^2$ for that regression and for three others."
        f"\n\n{table(['Regression', '$R^2$'], rows)}"
    )
    vif = vif_part(name, auxiliary, [full, smaller], of_third)
    return Question(text, [vif, standard_error_part(rng, name, fits[0].std_error[name], vif.answer)])


SOUND_READINGS = [
    "There is strong evidence that at least one slope is not zero, but the t-tests cannot say which.",
    "Both kinds of test are valid, and they differ because they test different null hypotheses.",
    "The estimates are still unbiased, although those for {a} and {b} are imprecise.",
    "Each t-test asks only whether its predictor adds anything to the other two.",
    "The slope for {a} may be far from zero, even though its t-test does not reject.",
    "The 95% confidence intervals are still valid, but those for {a} and {b} are wide.",
    "The predictors are useful as a group, although no single one is shown to be needed.",
]
DROPS_ALL = (
    "You dropped several predictors at once because of their t-tests. Each t-test asks whether one predictor "
    "can go *while the others stay*. To drop several, use a joint test."
)
TAKES_AS_ZERO = (
    "You took a failure to reject as proof of the null hypothesis. A slope with a large standard error can be far from "
    "zero and still not be significant."
)
TAKES_AS_VIOLATION = (
    "You took collinearity for a violation of the assumptions. The model does not assume uncorrelated predictors, so "
    "the estimates are unbiased, and the tests and intervals are valid."
)
UNSOUND_READINGS = [
    ("All three predictors can be dropped together, since none of them is significant.", DROPS_ALL),
    ("The t-tests show that {a} and {b} can both be dropped, with little loss of fit.", DROPS_ALL),
    ("The t-tests show that all the slopes are zero, so the F-test has made a Type I error.", TAKES_AS_ZERO),
    ("The slope for {a} must be close to zero, because its t-test does not reject.", TAKES_AS_ZERO),
    ("The F-test is still valid, but the correlation of {a} and {b} makes the t-tests invalid.", TAKES_AS_VIOLATION),
    ("The fit is good, but the estimates for {a} and {b} are biased towards zero.", TAKES_AS_VIOLATION),
    (
        "The 95% confidence intervals for {a} and {b} cover the true slopes in fewer than 95% of samples.",
        TAKES_AS_VIOLATION,
    ),
    (
        "There is strong evidence that every slope is nonzero, although the t-tests miss it.",
        "You took a rejection to mean that every coefficient is nonzero. One is enough to make the F-test's null "
        "hypothesis false.",
    ),
    (
        "Taken alone, neither {a} nor {b} would be significant, but together they are.",
        "You read a t-test as a test of the predictor taken alone. It tests what the predictor adds to the others. A "
        "simple regression on the same predictor can be highly significant.",
    ),
    (
        "The two kinds of test differ because {a} and {b} have an interaction that the model leaves out.",
        "You confused correlation between predictors with an interaction. An interaction means that one slope depends "
        "on the other predictor, and nothing in this output tests that.",
    ),
]


def reading_of_the_tests(rng: Generator, a: str, b: str) -> Choice:
    explanations = pick_several(rng, list(dict.fromkeys(why for _, why in UNSOUND_READINGS)), 3)
    wrong = [pick(rng, [reading for reading in UNSOUND_READINGS if reading[1] == why]) for why in explanations]
    return choice(
        "The F-test rejects at the 5% level, but no slope's t-test does. Which statement is right?",
        pick(rng, SOUND_READINGS).format(a=a, b=b),
        wrong=[(claim.format(a=a, b=b), why) for claim, why in wrong],
        working=f"""The F-test asks whether all the slopes are zero, and there is strong evidence that they are not.
Each t-test asks whether one predictor adds anything to the other two. Since {a} and {b} are highly correlated, either
can replace the other, and both slopes have large standard errors. No assumption is violated: the estimates are
unbiased, and the tests and intervals are valid. But the data cannot separate the two slopes well.""",
    )


class Change(NamedTuple):
    """What is dropped, the quantity that is asked about, and why it changes as it does."""

    dropped: Sequence[str]
    quantity: str
    #: The slope that it belongs to, if any.
    term: str
    reason: str
    #: For a student who expects something else.
    explanation: str

    def measure(self, fit: Fit) -> float:
        if self.term:
            by_term = {"the standard error": fit.std_error, "the t value": fit.t_value, "the estimate": fit.coef}
            return float(by_term[self.quantity][self.term])
        return fit.r_squared if self.quantity == "$R^2$" else fit.sigma


def possible_changes(a: str, b: str, third: str) -> list[Change]:
    precision = (
        "You misjudged how a correlated predictor affects a slope's precision. Ask what happens to the VIF of "
        f"`{a}` when `{b}` leaves the model."
    )
    one_goes = (
        "You misjudged what is lost when one of two correlated predictors is dropped. The t-test of "
        f"`{b}` shows how much it adds to the other predictors."
    )
    both_go = (
        "You misjudged what is lost when both of two correlated predictors are dropped. Each t-test supposes that the "
        f"other predictor stays. Ask whether `{third}` alone could account for the large $F$."
    )
    unrelated = (
        "You expected collinearity to affect a predictor that is not part of it. A slope's VIF depends on how well the "
        f"others predict *that* predictor, so look at the correlations of `{third}`."
    )
    shared_slope = (
        "You misjudged how a slope changes when a correlated predictor is dropped. The predictor that stays also "
        f"represents `{b}`. Look at the signs of their correlation and of their two slopes."
    )
    lower_vif = f"Without `{b}`, the VIF of `{a}` falls to about 1, and $s$ hardly changes."
    stands_in = f"`{a}` rises with `{b}`, so it takes over the positive slope of `{b}` as well as keeping its own."
    replaced = f"`{a}` carries nearly the same information as `{b}`, so the fit is almost as good without `{b}`."
    nothing_left = f"The large $F$ comes from `{a}` and `{b}`. Either can replace the other, but `{third}` cannot."
    apart = (
        f"`{third}` is nearly uncorrelated with the others, so its VIF is about 1 in both models, and $s$ is similar."
    )
    return [
        Change([b], "the standard error", a, lower_vif, precision),
        Change([b], "the t value", a, f"{lower_vif} So the standard error is much smaller.", precision),
        Change([b], "the estimate", a, stands_in, shared_slope),
        Change([b], "the standard error", third, apart, unrelated),
        Change([b], "$R^2$", "", replaced, one_goes),
        Change([b], "the residual standard error", "", replaced, one_goes),
        Change([a, b], "$R^2$", "", nothing_left, both_go),
        Change([a, b], "$R^2$", "", nothing_left, both_go),
        Change([a, b], "the residual standard error", "", nothing_left, both_go),
    ]


def effect_of_dropping(data: Study, fit: Fit, change: Change) -> Choice:
    smaller = data.fit([x for x in data.predictors if x.name not in change.dropped])
    before, after = change.measure(fit), change.measure(smaller)
    rises = "It rises by more than a quarter of its value."
    outcomes = {
        "It falls by more than a quarter of its value.": after < 0.55 * before,
        "It changes by less than a quarter of its value.": 0.88 * before < after < 1.12 * before,
        rises: after > 1.45 * before,
    }
    require(any(outcomes.values()), "the effect of dropping a predictor was not clear")
    decimals = decimals_for(before)
    from_to = f"from {before:.{decimals}f} to {after:.{decimals}f}"
    explanations = {outcome: change.explanation for outcome, happens in outcomes.items() if not happens}
    remark = ""
    if change.quantity == "$R^2$":
        remark = " $R^2$ can never rise when a predictor is dropped."
        explanations[rises] = (
            "You expected R² to rise when a predictor is dropped. The smaller model is a special case of the larger "
            "one, so its SSE cannot be smaller."
        )
    elif not change.term and after < before:
        remark = " It can fall a little although SSE rises, since the residuals gain a degree of freedom."
    quantity = f"{change.quantity} for `{change.term}`" if change.term else change.quantity
    return choice(
        f"The model is fitted again without {listed(change.dropped)}. What do you expect to happen to {quantity}?",
        max(outcomes, key=lambda outcome: outcomes[outcome]),
        wrong=explanations,
        working=f"{change.reason} In these data, {quantity} goes {from_to}.{remark}",
    )


def remedy(rng: Generator, data: Study, a: str, b: str, third: str) -> Choice:
    keep = "Use the printed results as they are, with no new fit and no new data."
    test = f"Compare the models with and without {a} and {b} by a partial F-test."
    collect = f"Collect new cases in which {a} is high and {b} is low, or the reverse."
    drop = f"Drop both {a} and {b} from the model, since neither is significant."
    response = f"`{data.response.name}`"
    aims = {
        keep: [
            (
                f"to predict {response} for new cases that are like those in the data",
                "Predictions for such cases depend on the combined contribution of the correlated pair, which is "
                "estimated well. It does not matter how it is divided between them.",
            ),
            (
                f"to estimate the slope for {third}, with the other two predictors held fixed",
                f"The VIF of {third} is close to 1. Collinearity among the *other* predictors does not make its slope "
                "less precise.",
            ),
        ],
        test: [
            (
                f"to get a p-value for the claim that {third} is the only predictor that the model needs",
                f"The claim is that the slopes for {a} and {b} are both zero, so it needs a joint test. The t-tests "
                f"drop one predictor at a time, and the printed F-test includes {third} as well.",
            )
        ],
        collect: [
            (
                f"to estimate the slope for {a} precisely, with the other two predictors held fixed",
                f"The slope is estimated only from the part of {a} that the other predictors do not predict, and these "
                f"data have little of that. Cases with a high value of {a} and a low value of {b}, or the reverse, "
                "give more of it.",
            )
        ],
    }
    why_not = {
        keep: "You relied on a printout that does not meet the aim. Its t-tests take one slope at a time, its "
        f"F-test takes all three, and its slopes for {a} and {b} are imprecise.",
        test: "You chose a joint test, which does not help with this aim. It says whether the pair matters, but it "
        "makes no slope or prediction more precise.",
        collect: "You asked for new data that the aim does not need. Such cases help to separate the slopes of the "
        "correlated pair. Ask whether this aim needs them to be separated.",
        drop: DROPS_ALL,
    }
    right = pick(rng, list(aims))
    aim, reason = pick(rng, aims[right])
    return choice(
        f"You have the model with all three predictors, and your aim is {aim}. What should you do?",
        right,
        wrong=[(step, why) for step, why in why_not.items() if step != right],
        working=reason,
    )


def correlation_table(data: Study) -> str:
    first, second, third = (predictor.name for predictor in data.predictors)
    pairs = [(first, second), (first, third), (second, third)]
    rows = [[f"`{x}` and `{y}`", f"{round(data.data[x].corr(data.data[y]), 2) + 0:.2f}"] for x, y in pairs]
    return table(["Predictors", "Correlation"], rows)


@drill("A large F with small t values", see="lecture 9, What to do about multicollinearity", minutes=4)
def large_f_with_small_t_values(rng: Generator) -> Question:
    t_values = [*rng.uniform(0.9, 1.6, 2), rng.uniform(-1.3, 1.3)]
    data = collinear_study(rng, int(rng.integers(24, 41)), rng.uniform(0.93, 0.97), rng.uniform(-0.12, 0.12), t_values)
    *pair, third = (predictor.name for predictor in data.setting.predictors)
    a, b = pick_several(rng, pair, 2)
    fit = data.fit()
    require(fit.p_value.iloc[1:].min() > 0.08 and fit.r_squared > 0.55, "the tests did not clearly disagree")
    dropping = effect_of_dropping(data, fit, pick(rng, possible_changes(a, b, third)))
    text = f"{data.story()} {ASSUMPTIONS}\n\n{printout(fit)}\n\n{correlation_table(data)}"
    a, b, third = f"`{a}`", f"`{b}`", f"`{third}`"
    return Question(text, [reading_of_the_tests(rng, a, b), dropping, remedy(rng, data, a, b, third)])


@dataclass(frozen=True)
class Omission:
    """The numbers are rounded as they are printed."""

    kept: str
    omitted: str
    correlation: float
    omitted_on_kept: float
    kept_on_omitted: float
    #: The true coefficient of the omitted predictor.
    coefficient: float

    @property
    def bias(self) -> float:
        return self.omitted_on_kept * self.coefficient


def size_of_bias(omission: Omission) -> Number:
    kept, omitted, bias = omission.kept, omission.omitted, omission.bias
    return number(
        f"What is the bias of the short model's slope for {kept}? Give its sign too.",
        bias,
        working=rf"""We need the slope from regressing the omitted predictor on the kept one. It says that one more
unit of {kept} goes with a change of ${digits(omission.omitted_on_kept)}$ in {omitted}. Each unit of {omitted} changes
the mean response by ${digits(omission.coefficient)}$. So the bias is

$${digits(omission.omitted_on_kept)} \times {bracketed(omission.coefficient)} = {digits(bias)}.$$

The short model assigns this change to {kept}. A larger sample would not remove the bias.""",
        mistakes=[
            (
                omission.kept_on_omitted * omission.coefficient,
                "You ran the regression between the predictors backwards. You need the change in the omitted "
                f"predictor for each unit of the kept one, so {omitted} is the response of that regression.",
            ),
            (
                omission.correlation * omission.coefficient,
                "You used the correlation of the predictors in place of a slope. A correlation has no units, so it "
                f"cannot turn units of {kept} into units of {omitted}.",
            ),
            (
                -bias,
                "You gave the bias the wrong sign. It is the mean of the short model's estimate minus the true slope, "
                "so keep the signs of both factors.",
            ),
        ],
    )


def slope_with_bias(rng: Generator, omission: Omission, true_slope: float) -> Number:
    """From the true slope to the mean of the short model's estimate, or from an estimate to a corrected one."""
    kept, bias = omission.kept, omission.bias
    if pick(rng, [True, False]):
        given, sign, operator = rounded(true_slope, 3), 1, "+"
        prompt = (
            f"Suppose that the true coefficient of {kept} in the long model is ${digits(given)}$. What is the "
            "expected value of the short model's slope?"
        )
        idea = "The mean of an estimate is the true value plus the bias"
    else:
        given, sign, operator = rounded(true_slope + bias, 3), -1, "-"
        prompt = (
            f"The short model's fitted slope is ${digits(given)}$. Correct it for omitted-variable bias, to estimate "
            f"the coefficient of {kept} in the long model."
        )
        idea = "On average the short model's slope is the true value plus the bias, so subtract the bias"
    answer = given + sign * bias
    require(min(abs(answer), abs(given)) > 0.4 * abs(bias), "the bias nearly cancelled the slope")
    return number(
        prompt,
        answer,
        absolute_tolerance=0.01 * max(abs(answer), abs(bias)),
        from_earlier=f"{digits(given)} {operator} part1",
        working=f"""{idea}:

$${digits(given)} {operator} {bracketed(bias)} = {digits(answer)}.$$

The long model's slope compares cases that have the same {omission.omitted}, and the short model's slope does not.""",
        mistakes=[
            (
                given - sign * bias,
                "You applied the bias in the wrong direction. It is the *short* model's slope that contains the bias: "
                "its mean is the long model's coefficient plus the bias.",
            ),
            (
                given,
                "You took the two models to have the same slope. That holds only if the omitted predictor has a "
                "coefficient of zero, or is uncorrelated with the kept one.",
            ),
        ],
    )


def direction_of_bias(rng: Generator, related: Related) -> Choice:
    setting, kept, omitted, relation = related
    effect = omitted.direction
    relation, effect = pick(rng, [(relation, effect)] * 5 + [(0, effect), (relation, 0)])
    x, w, y = f"`{kept.name}`", f"`{omitted.name}`", f"`{setting.response.name}`"
    moves = {1: "rises", -1: "falls", 0: "stays the same"}
    tends = {
        1: f"tends to be higher when {x} is higher",
        -1: f"tends to be lower when {x} is higher",
        0: f"is uncorrelated with {x}",
    }
    signs = {1: "positive", -1: "negative", 0: "zero"}
    options = {
        1: "On average it is greater than the true coefficient.",
        -1: "On average it is less than the true coefficient.",
        0: "On average it is equal to the true coefficient.",
    }
    bias = relation * effect
    if bias:
        towards = "away from zero" if bias == kept.direction else "towards zero, or past it"
        meaning = f" That coefficient is {signs[kept.direction]}, so this bias moves the estimate {towards}."
        why_not = {
            -bias: "You gave the bias the wrong sign. Find the sign of each of its two factors, and multiply them. "
            f"The sign of the coefficient of {x} plays no part.",
            0: "You took the two models to have the same slope. That holds only if the omitted predictor has a "
            "coefficient of zero, or is uncorrelated with the kept one.",
        }
    else:
        meaning = ""
        both_needed = (
            "You assumed that leaving out a predictor always causes bias. The bias is a product of two factors, so "
            "check each of them."
        )
        why_not = {1: both_needed, -1: both_needed}
    return choice(
        f"In a different study, of {setting.subjects}, {setting.response.description} is regressed on "
        f"{kept.description}, and {omitted.description} is left out. In the model with both, the true coefficient of "
        f"{x} is {signs[kept.direction]}, and the mean of {y} {moves[effect]} as {w} increases. In the sample, {w} "
        f"{tends[relation]}. What can you say about the estimated slope for {x} when {w} is left out? Here "
        '"greater" means further to the right on the number line.',
        options[bias],
        wrong=[(options[wrong], why) for wrong, why in why_not.items()],
        working=f"""The slope from regressing {w} on {x} is {signs[relation]}, and the coefficient of {w} is
{signs[effect]}. The bias is their product, so it is {signs[bias]}. The coefficient of {x} plays no part in this
product.{meaning}""",
    )


@drill("Omitted-variable bias", see="lecture 9, Omitted variables", minutes=5)
def omitted_variable_bias(rng: Generator) -> Question:
    (setting, kept, omitted, sign), second_study = related_predictors(rng, 2)
    response, r = setting.response, sign * rng.uniform(0.3, 0.7)
    ratio_of_sds = omitted.sd / kept.sd * rng.uniform(0.85, 1.15)
    omission = Omission(
        f"`{kept.name}`",
        f"`{omitted.name}`",
        correlation=round(r, 2),
        omitted_on_kept=rounded(r * ratio_of_sds, 3),
        kept_on_omitted=rounded(r / ratio_of_sds, 3),
        coefficient=rounded(omitted.direction * rng.uniform(0.25, 0.5) * response.sd / omitted.sd, 2),
    )
    true_slope = kept.direction * rng.uniform(0.2, 0.45) * response.sd / kept.sd

    def fitted_line(left: Variable, right: Variable, slope: float) -> list[object]:
        return [f"`{left.name} ~ {right.name}`", rounded(left.mean - slope * right.mean, 3), slope]

    lines = [fitted_line(omitted, kept, omission.omitted_on_kept), fitted_line(kept, omitted, omission.kept_on_omitted)]
    story = Study(setting, [kept, omitted], pd.DataFrame()).story(with_n=False)
    text = f"""{story} The predictors have a correlation of ${omission.correlation:.2f}$, and regressing each on
the other gives these lines.

{table(["Regression", "Intercept", "Slope"], pick_several(rng, lines, 2))}

Suppose that the long model, `{response.name} ~ {kept.name} + {omitted.name}`, has the right mean, and that the true
coefficient of `{omitted.name}` in it is ${digits(omission.coefficient)}$. A report uses the short model,
`{response.name} ~ {kept.name}`, to estimate the long model's coefficient of `{kept.name}`.

The bias of such an estimate is the product of two numbers: the slope from regressing the omitted predictor on the kept
one, and the true coefficient of the omitted predictor."""
    parts: list[Number | Choice] = [
        size_of_bias(omission),
        slope_with_bias(rng, omission, true_slope),
        direction_of_bias(rng, second_study),
    ]
    return Question(text, parts)
