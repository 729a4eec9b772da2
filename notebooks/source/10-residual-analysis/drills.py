"""The drills of lecture 10."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from scipy import special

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
    figure,
    joined,
    new_axes,
    number,
    pick,
    pick_several,
    require,
    rounded,
    study,
    t_table,
    table,
    with_zeros,
)
from mlrlib.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS: dict[str, Any] = {"color": "#0072B2", "alpha": 0.8, "linewidths": 0}
GUIDE: dict[str, Any] = {"color": "#555555", "linewidth": 1, "linestyle": "--", "zorder": 1}


def standard(values: Array) -> Array:
    return (values - values.mean()) / values.std(ddof=1)


def residuals_of(y: Array, x: Array, degree: int = 1) -> Array:
    return y - np.polyval(np.polyfit(x, y, degree), x)


def correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def typical_sample(rng: Generator, n: int, shape: str = "normal") -> Array:
    """A sample with mean 0 and standard deviation 1, which shows its shape more clearly than most samples do."""
    # An average of several sorted samples varies less than one does.
    probabilities = np.sort(rng.uniform(size=(5, n))).mean(axis=0)
    skewed = special.gammaincinv(rng.uniform(1, 1.8), probabilities)
    quantiles = {
        "normal": special.ndtri(probabilities),
        "right": skewed,
        "left": -skewed,
        "heavy": special.stdtrit(2, probabilities),
        "light": probabilities,
    }
    return rng.permutation(standard(quantiles[shape]))


# Residual plots


@dataclass(frozen=True)
class Pattern:
    option: str
    #: What a plot with this pattern looks like, to follow "the plot has".
    look: str
    #: What it says about the assumptions.
    meaning: str


PATTERNS = {
    "none": Pattern(
        "No assumption is clearly violated.",
        "a horizontal band, centred on zero, with about the same spread all along it",
        "Chance alone gives this much pattern. It is no evidence against the model, though no proof of it either.",
    ),
    "curvature": Pattern(
        "The model misses curvature in the mean.",
        "a band whose centre bends, so that it is on one side of zero at both ends and on the other side in the middle",
        "This is curvature. The errors do not have mean zero everywhere, so the model for the mean is wrong.",
    ),
    "funnel": Pattern(
        "The errors have unequal variances.",
        "a band that is centred on zero, but whose spread changes steadily from one end to the other",
        "This funnel shape shows heteroscedasticity: the variance of the errors is not constant.",
    ),
    "skew": Pattern(
        "The errors are skewed, and so not normal.",
        "a sharp edge on one side of zero and a long tail on the other, all along the band",
        "The errors are skewed, so they are not normal. A normal Q–Q plot would be curved.",
    ),
    "outlier": Pattern(
        "One observation is an outlier.",
        "a single point far from an otherwise even band",
        "The model suits the other observations, but it does not seem to suit this one.",
    ),
    "runs": Pattern(
        "The errors are serially correlated.",
        "long runs above zero and below it, in which each residual is close to the one before",
        "Each error is positively correlated with the one before, so the errors are not independent.",
    ),
}


def errors_with(rng: Generator, pattern: str, x: Array) -> Array:
    """Errors that show the pattern when they are plotted against x."""
    n, side = len(x), pick(rng, [-1, 1])
    errors = typical_sample(rng, n)
    if pattern == "curvature":
        return errors + side * rng.uniform(1.3, 1.9) * standard(x**2)
    if pattern == "funnel":
        return errors * np.interp(x, [x.min(), x.max()], pick(rng, [(1, 9), (1, 9), (9, 1)]))
    if pattern == "skew":
        return typical_sample(rng, n, pick(rng, ["right", "right", "left"]))
    if pattern == "outlier":
        errors[rng.integers(n)] = side * rng.uniform(6, 8)
    if pattern == "runs":
        for i in range(1, n):
            errors[i] = 0.92 * errors[i - 1] + 0.4 * errors[i]
    return errors


def require_one_reading(pattern: str, x: Array, e: Array, *, in_order: bool) -> None:
    """The pattern must be strong, and every other pattern weak. x is sorted."""
    about_curve = residuals_of(e, x, 2)
    second_largest, largest = np.sort(np.abs(e))[-2:]
    usual = np.abs(e) < largest
    # Each measure, with the most that looks like chance and the least that is beyond doubt.
    measures = {
        "curvature": (abs(correlation(e, residuals_of(x**2, x))), 0.13, 0.7),
        "funnel": (abs(correlation(np.abs(about_curve[usual]), x[usual])), 0.12, 0.45),
        "skew": (abs(np.mean(standard(about_curve[usual]) ** 3)), 0.45, 1.1),
        "outlier": (largest / second_largest, 1.3, 2),
    }
    if in_order:
        # A slow drift also bends the band, and curvature is not then an option.
        measures["runs"] = (abs(correlation(e[1:], e[:-1])), 0.15, 0.8)
        if pattern == "runs":
            del measures["curvature"]
    for name, (measure, weak, strong) in measures.items():
        require(measure > strong if name == pattern else measure < weak, f"it was unclear whether there was {name}")


def uneven_sample(rng: Generator, n: int) -> tuple[Array, Array]:
    """Sorted fitted values that thin out towards one end, and residuals whose spread is the same everywhere."""
    everywhere = np.linspace(0, 1, 36) + rng.uniform(-0.012, 0.012, 36)
    x = standard(np.sort(np.append(everywhere, 0.7 * rng.beta(1.3, 3.5, n - 36))))
    # The sparse end has samples of its own, since a few points are often all small by chance.
    errors = np.concatenate([typical_sample(rng, size) for size in (n - 18, 12, 6)])
    e = standard(residuals_of(errors, x))
    last_third = e[x > x.max() - np.ptp(x) / 3]
    require(len(last_third) >= 12, "the sparse end of the plot had too few points")
    for end, size in [(last_third, 1.5), (e[-6:], 1.1)]:
        require(min(end.max(), -end.min()) > size, "the sparse end of the plot lacked large residuals of both signs")
    return pick(rng, [(x, e), (-x[::-1], e[::-1])])


def spreads_of_halves(x: Array, e: Array) -> tuple[float, float]:
    """The standard deviation of the residuals in the left half of the plot, and in the right half."""
    is_left = x < (x.min() + x.max()) / 2
    return float(e[is_left].std(ddof=1)), float(e[~is_left].std(ddof=1))


def misread_pattern(seen: str, pattern: str, n: int, *, is_uneven: bool) -> str:
    needed = f"If you were right, the plot would have {PATTERNS[seen].look}."
    if seen == "none":
        return (
            "You missed a clear pattern in a residual plot. From left to right, does the centre stay at zero, and does "
            "the spread stay the same? Do the two sides of zero look alike, and is any point far from the rest?"
        )
    if seen == "funnel" and is_uneven:
        return (
            "You saw a funnel where the points are only denser. A region with many points is more likely to include "
            "a large residual. Compare the *typical* distance from zero at the two ends, and not the largest."
        )
    if seen == "outlier":
        return (
            "You took the largest residual for an outlier. An outlier would be much further out than all the others. "
            f"Among {n} residuals, even one near 3 standard deviations is not surprising."
        )
    if pattern == "none":
        return f"You read a fault into the chance pattern of a residual plot. {needed}"
    if (seen, pattern) == ("skew", "outlier"):
        return (
            "You put a pattern in the residuals down to non-normality. Skewness would show in many points, all along "
            "the band. How many are far out here?"
        )
    if seen == "skew":
        return (
            "You put a pattern in the residuals down to non-normality. Check the other assumptions first, since their "
            f"violations also distort the residuals. Skewed errors give {PATTERNS[seen].look}."
        )
    return f"You took one pattern in a residual plot for another. {needed}"


def pattern_part(pattern: str, x: Array, e: Array, *, in_order: bool, is_uneven: bool) -> Choice:
    offered = ["none", "runs" if in_order else "curvature", "funnel", "skew", "outlier"]
    working = (
        "Read the plot from left to right, and look at the centre of the band, at its spread, and for points far from "
        f"the rest. This plot has {PATTERNS[pattern].look}. {PATTERNS[pattern].meaning}"
    )
    if is_uneven:
        left, right = spreads_of_halves(x, e)
        working += (
            "\n\nThe band may look wider at one end, but only because it has more points there. The standard deviation "
            f"of the residuals is {digits(left, 2)} in the left half of the plot, and {digits(right, 2)} in the right."
        )
    return choice(
        "Which is the best reading of the residual plot?",
        PATTERNS[pattern].option,
        wrong=[
            (PATTERNS[seen].option, misread_pattern(seen, pattern, len(e), is_uneven=is_uneven))
            for seen in offered
            if seen != pattern
        ],
        working=working,
    )


#: Findings that are no evidence of a violation, each with the reason.
HARMLESS = {
    "one predictor has a skewed histogram": "The model makes no assumption about the distribution of a predictor.",
    "the response has a skewed histogram, and the residuals have a symmetric one": (
        "A skewed predictor can make the response skewed. It is the errors that are assumed to be normal."
    ),
    "the residuals tend to rise with the *observed* response": (
        "The observed response is the fitted value plus the residual, so this happens even when the model is right."
    ),
}
#: Ways of reporting what the checks of a regression found.
FINDINGS = {
    "curvature": [
        "the residuals make a clear U against a column of $X$",
        "the residuals make a clear arch against the fitted values",
        "the residuals are negative at the lowest and the highest fitted values, and positive in between",
    ],
    "funnel": [
        "the residuals fan out as the fitted values increase",
        "the spread of the residuals falls steadily as one predictor increases",
        "the residuals have four times the spread at high fitted values that they have at low ones",
    ],
    "runs": [
        "the residuals make long runs of one sign when they are plotted in order of time",
        "each day's residual is usually close to that of the day before",
    ],
    "skew": [
        "the residuals have a sharp lower edge and a long upper tail, at all fitted values",
        "a histogram of the residuals is strongly skewed to the right",
    ],
    "outlier": [
        "the largest residual lies far above all the others",
        "the lowest studentized residual is below −6, and the rest are between −3 and 3",
    ],
    "none": list(HARMLESS),
}
DIAGNOSES = {
    "curvature": "This is curvature: the model for the mean is wrong.",
    "funnel": "The errors have unequal variances.",
    "runs": "The errors are serially correlated.",
    "skew": "The errors are skewed, and so are not normal.",
    "outlier": "That observation is an outlier.",
}


def diagnosis(finding: str, report: str) -> str:
    return HARMLESS[report] if finding == "none" else DIAGNOSES[finding]


#: For each kind of harm, its option and the reason for it.
HARMS = {
    "bias": (
        "The fitted values are biased, and more data would not remove the bias.",
        "The fit is too high in some places and too low in others, however large the sample is.",
    ),
    "standard errors": (
        "The estimates are unbiased, but their usual standard errors are not valid.",
        "Unbiasedness needs only the right model for the mean. But the formula "
        r"$\mathrm{Var}(\hat\beta) = \sigma^2 (X^\top X)^{-1}$ also needs uncorrelated errors with equal variances, so "
        "the printed standard errors, tests and intervals cannot be trusted.",
    ),
    "prediction": (
        "The estimates are unbiased, with valid standard errors, but prediction intervals are not valid.",
        "The means and variances of the estimates do not need normality. With several hundred observations, tests and "
        "confidence intervals are nearly right too, by the central limit theorem. But a prediction interval is about a "
        "single new error. It is symmetric, and these errors are not.",
    ),
    "nothing": (
        "The estimates, standard errors and prediction intervals can all be used.",
        "The assumptions are about the errors, and the residuals give no reason to doubt them.",
    ),
}
HARM_OF = {
    "curvature": "bias",
    "funnel": "standard errors",
    "runs": "standard errors",
    "skew": "prediction",
    "none": "nothing",
}


def misjudged_harm(harm: str, finding: str) -> str:
    if finding == "none":
        return (
            "You took a harmless feature of the data for a violation. The assumptions are about the errors. Ask what "
            "you would see here if they all held."
        )
    if finding == "curvature":
        return (
            "You trusted the estimates although the model for the mean is wrong. They are unbiased only if the errors "
            "have mean zero at all values of the predictors."
        )
    if harm == "bias":
        return (
            "You thought that unequal variances, correlation or skewness in the errors biases the fit. Unbiasedness "
            "needs only the right model for the mean, and nothing here suggests that it is wrong."
        )
    if finding != "skew":
        return (
            "You trusted the usual standard errors although the errors are correlated or have unequal variances. "
            r"Their formula starts from $\mathrm{Var}(\varepsilon) = \sigma^2 I$."
        )
    if harm == "standard errors":
        return "You thought that standard errors need normal errors. Their formula uses only variances and covariances."
    return (
        "You thought that a large sample makes normality unnecessary for everything. The central limit theorem is "
        "about sums of many errors. Which result is about just one error?"
    )


def harm_part(rng: Generator, finding: str) -> Choice:
    report = pick(rng, FINDINGS[finding])
    right, reason = HARMS[HARM_OF[finding]]
    return choice(
        f"In a different regression, with several hundred observations, {report}. The other checks find nothing "
        "wrong. What does this mean for the results of that regression?",
        right,
        wrong=[
            (option, misjudged_harm(harm, finding)) for harm, (option, _) in HARMS.items() if harm != HARM_OF[finding]
        ],
        working=f"{diagnosis(finding, report)} {reason}",
    )


#: For each finding, the option that suits it and what that does.
REMEDIES = {
    "curvature": (
        "Add the square of a predictor, or replace it by its logarithm.",
        "A square or a logarithm of a predictor lets the fitted mean bend.",
    ),
    "funnel": (
        "Give the observations weights, and use weighted least squares.",
        "Weighted least squares gives less weight to the observations whose errors have larger variances.",
    ),
    "runs": (
        "Add a term for a trend or a season, and fit again.",
        "A term for a trend or a season removes what errors that are close in time have in common.",
    ),
    "skew": (
        "Model the logarithm or the square root of the response.",
        "A logarithm or a square root of the response shortens a long upper tail.",
    ),
    "outlier": (
        "Check one record, and report the fit with and without it.",
        "Checking a record, and fitting with and without it, shows whether one unusual observation is a mistake and "
        "whether it matters.",
    ),
    "none": ("Keep the model and its usual standard errors as they are.", "There is nothing to fix."),
}
#: Remedies that a careful analyst might also try, and which are therefore not offered as wrong.
ALSO_SENSIBLE = {"curvature": ["skew"], "funnel": ["skew"], "skew": ["none"], "outlier": ["skew", "none"]}


def misplaced_remedy(remedy: str, finding: str) -> str:
    if finding == "none":
        return misjudged_harm("bias", finding)
    if remedy == "none":
        return "You left a clear violation untreated. Decide which assumption fails, and choose what would restore it."
    return f"You chose the remedy for a different violation. {REMEDIES[remedy][1]} That is not the problem here."


def remedy_part(rng: Generator, finding: str) -> Choice:
    report = pick(rng, FINDINGS[finding])
    right, reason = REMEDIES[finding]
    if finding == "skew":
        reason += (
            " That tail matters here because prediction intervals are needed. Check the plots again afterwards, since "
            "a transformation also changes the mean and the spread."
        )
    unsuitable = [remedy for remedy in REMEDIES if remedy not in [finding, *ALSO_SENSIBLE.get(finding, [])]]
    wrong = [(REMEDIES[remedy][0], misplaced_remedy(remedy, finding)) for remedy in unsuitable]
    wrong.append(
        (
            "Delete whatever has a large residual, and fit the model again.",
            "You deleted observations only because they fit badly. That makes $s$ too small, and the model then seems "
            "to predict better than it does. A large residual is a reason to investigate.",
        )
    )
    return choice(
        f"Another regression has a positive response, and is to be used for prediction intervals. One check finds "
        f"that {report}. The other checks find nothing wrong. Which of these is the best next step?",
        right,
        wrong=pick_several(rng, wrong, 3),
        working=f"{diagnosis(finding, report)} {reason}",
    )


@drill("Reading a residual plot", see="lecture 10, A gallery of violations", minutes=4, essential=True)
def residual_plot_reading(rng: Generator) -> Question:
    # A pattern is listed more often if more of its draws are rejected as unclear.
    against_fitted = ["none"] + ["uneven"] * 12 + ["curvature"] * 5 + ["funnel"] * 6 + ["skew"] * 6 + ["outlier"] * 3
    against_order = ["none"] * 2 + ["runs"] * 10 + ["funnel", "outlier"]
    case, in_order = pick(rng, [(case, False) for case in against_fitted] + [(case, True) for case in against_order])
    is_uneven = case == "uneven"
    pattern = "none" if is_uneven else case
    n = int(rng.integers(100, 150))
    if is_uneven:
        x, e = uneven_sample(rng, n)
    else:
        x = standard(np.arange(n, dtype=float)) if in_order else np.sort(typical_sample(rng, n, "light"))
        e = standard(residuals_of(errors_with(rng, pattern, x), x))
    require_one_reading(pattern, x, e, in_order=in_order)
    if is_uneven:
        left, right = spreads_of_halves(x, e)
        require(0.87 < left / right < 1.15, "the sparse end of the plot really had a different spread")

    data = study(rng, n=n, p=(2, 3), simulated=True)
    response, r_squared = data.response, rng.uniform(0.55, 0.8)
    e = e * response.sd * np.sqrt(1 - r_squared)
    if in_order:
        across, label = np.arange(1.0, n + 1), "Order of collection"
        against = "the order in which the observations were collected"
    else:
        across, label = response.mean + response.sd * np.sqrt(r_squared) * x, f"Fitted {response.axis_label}"
        against = "the fitted values"
    # Each part is about a different finding, so that none hints at another.
    findings = ["curvature", "curvature", "funnel", "funnel", "runs", "skew", "skew", "none"]
    second = pick(rng, [finding for finding in findings if finding != pattern])
    third = pick(rng, [finding for finding in REMEDIES if finding not in (pattern, second)])
    reading = pattern_part(pattern, x, e, in_order=in_order, is_uneven=is_uneven)
    parts = [reading, harm_part(rng, second), remedy_part(rng, third)]

    axes = new_axes(label, "Residual")
    axes.axhline(0, **GUIDE)
    axes.scatter(across, e, s=14, **POINTS)
    axes.set_ylim(-1.2 * np.abs(e).max(), 1.2 * np.abs(e).max())
    plot = figure(axes, f"A scatter plot of {n} residuals against {against}, with a dashed line at zero.")
    return Question(
        f"{data.story()} Here are the residuals of the least squares fit, against {against}.\n\n{plot}", parts
    )


# Normal Q–Q plots


@dataclass(frozen=True)
class Shape:
    option: str
    #: Where the ends of its Q–Q plot lie.
    look: str
    meaning: str
    #: The shape with which it is most often confused.
    opposite: str = ""


SHAPES = {
    "normal": Shape(
        "Their distribution is close to normal.",
        "stays close to the line, apart from small wobbles",
        "The residuals are about as large as those of a normal sample, so there is no evidence against normality.",
    ),
    "right": Shape(
        "They are skewed to the right.",
        "is curved, with both ends above the line",
        "The largest residuals are further from zero than in a normal sample, and the smallest are closer to zero. So "
        "the long tail is on the right.",
        opposite="left",
    ),
    "left": Shape(
        "They are skewed to the left.",
        "is curved, with both ends below the line",
        "The smallest residuals are further from zero than in a normal sample, and the largest are closer to zero. So "
        "the long tail is on the left.",
        opposite="right",
    ),
    "heavy": Shape(
        "They have heavy tails on both sides.",
        "falls below the line on the left and rises above it on the right",
        "At both ends the residuals are further from zero than in a normal sample, so both tails are heavy.",
        opposite="light",
    ),
    "light": Shape(
        "They have light tails on both sides.",
        "is flat at both ends, above the line on the left and below it on the right",
        "At both ends the residuals are closer to zero than in a normal sample, so both tails are light.",
        opposite="heavy",
    ),
}


def theoretical_quantiles(n: int) -> Array:
    return special.ndtri((np.arange(1, n + 1) - 0.5) / n)


def clear_shape(values: Array) -> str:
    """The shape that the Q–Q plot of these standardized values shows beyond doubt, or "" if there is none."""
    gaps = np.sort(values) - theoretical_quantiles(len(values))
    left, right = gaps[:3].mean(), gaps[-3:].mean()
    if max(abs(left), abs(right)) < 0.22 and np.abs(gaps).max() < 0.4:
        return "normal"
    if min(abs(left), abs(right)) < 0.45:
        return ""
    if left * right > 0:
        return "right" if right > 0 else "left"
    if not 0.5 < abs(left / right) < 2:
        return ""
    if right < 0:
        return "light"
    return "heavy" if min(-left, right) > 0.65 else ""


def misread_shape(seen: str, shape: str, response_shape: str) -> str:
    if seen == response_shape:
        return (
            "You judged the response, and not the residuals. It is the errors that are assumed to be normal. The "
            "response also varies with the predictors, so its distribution can have almost any shape."
        )
    if seen == SHAPES[shape].opposite:
        mistake = "left and right skew" if shape in ("left", "right") else "heavy and light tails"
        return (
            f"You swapped {mistake} in a Q–Q plot. At each end, ask whether the residuals (vertical axis) are further "
            "from zero than the theoretical quantiles (horizontal axis). If they are, that tail is long."
        )
    if seen == "normal":
        return (
            "You missed a clear departure from the line in a Q–Q plot. Look at the two ends, and not only the middle."
        )
    if shape == "normal":
        return (
            "You read a fault into the chance wobbles of a Q–Q plot. No sample lies exactly on the line. Your choice "
            f"needs a clear pattern: a plot that {SHAPES[seen].look}."
        )
    return (
        "You confused skewness with the weight of the tails in a Q–Q plot. Skewness puts both ends on the same side "
        "of the line. Heavy or light tails put them on opposite sides."
    )


GAUSS_MARKOV = "least squares is the best linear unbiased estimator"
#: For each way in which a result can depend on normality: its option, such results, and the reason.
RELIANCE = {
    "not at all": (
        "It holds exactly, because it does not need normal errors.",
        [
            "the least squares slopes are unbiased",
            r"$s^2$ is an unbiased estimator of $\sigma^2$",
            r"the covariance matrix of $\hat\beta$ is $\sigma^2 (X^\top X)^{-1}$",
            GAUSS_MARKOV,
        ],
        "Its proof uses only the means, variances and covariances of the errors. So it holds for errors of any shape, "
        "at any $n$.",
    ),
    "in small samples": (
        "It is not exact, but is nearly true in so large a sample.",
        [
            "a 95% confidence interval for a slope contains the true slope 95% of the time",
            "a t-test of a slope at the 5% level rejects a true null hypothesis 5% of the time",
            "a 90% confidence interval for a mean response contains the true mean 90% of the time",
            "each estimated slope has a normal distribution",
        ],
        "The exact result needs normal errors. But the estimate is a weighted sum of many errors, so by the central "
        "limit theorem it is close to normal, and the result is nearly true.",
    ),
    "always": (
        "It can be far from true, however large the sample is.",
        [
            "a new response falls outside its 99% prediction interval 1% of the time",
            "a new response is as likely to fall below its prediction interval as above it",
            "a new response exceeds the upper limit of its 95% prediction interval 2.5% of the time",
            "a new response is as likely to be below its true mean as above it",
        ],
        "This is about a single new error, and not a sum of many. The central limit theorem does not help, and that "
        "error stays skewed however much data we have.",
    ),
}


def misjudged_reliance(reliance: str) -> str:
    if reliance == "not at all":
        return (
            "You thought that a result about means and variances needs normal errors. Recall which assumptions its "
            "proof used."
        )
    if reliance == "always":
        return (
            "You trusted a result about one new response although the errors are not normal. The statement depends on "
            "the distribution of that response's own error, and a large sample does not change that distribution."
        )
    return (
        "You misjudged how tests and confidence intervals depend on normality. Their exact levels were derived from "
        "normal errors. But what is the distribution of a weighted sum of many errors?"
    )


def reliance_part(rng: Generator) -> Choice:
    reliance = pick(rng, list(RELIANCE))
    right, results, reason = RELIANCE[reliance]
    result = pick(rng, results)
    if result == GAUSS_MARKOV:
        reason = (
            "This is the Gauss–Markov theorem. It needs the right model for the mean, a design matrix of full rank, "
            f"and uncorrelated errors with equal variances. {reason}"
        )
    return choice(
        f"Another regression has {100 * rng.integers(4, 10)} observations, none with high leverage. Its model for the "
        "mean is right. Its errors are independent and all have the same distribution, which is clearly skewed. If "
        f"they were normal, we could say that {result}. What becomes of this result with the skewed errors?",
        right,
        wrong=[(option, misjudged_reliance(reliance)) for option, _, _ in RELIANCE.values() if option != right],
        working=reason,
    )


def draw_qq(axes: "Axes", values: Array, title: str) -> None:
    axes.axline((0, 0), slope=1, **GUIDE)
    axes.scatter(theoretical_quantiles(len(values)), np.sort(values), s=10, **POINTS)
    reach = max(3.0, 1.08 * np.abs(values).max())
    axes.set(xlim=(-3, 3), ylim=(-reach, reach), xticks=[-2, 0, 2])
    axes.set_yticks([tick for tick in range(-6, 7, 2) if abs(tick) < reach])
    axes.set_xlabel("Theoretical quantile", fontsize=10)
    axes.set_title(title, fontsize=10.5, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color("#8A8A8A")
    axes.tick_params(labelsize=9)


def two_qq_plots(panels: list[tuple[str, Array]]) -> str:
    left = new_axes(y_label="Standardized value", size=(4.6, 2.8))
    left.set_position((0.12, 0.18, 0.39, 0.72))
    right = left.figure.add_axes((0.59, 0.18, 0.39, 0.72))
    for axes, (title, values) in zip((left, right), panels, strict=True):
        draw_qq(axes, values, title)
    first, second = (title.lower() for title, _ in panels)
    return figure(left, f"Normal Q–Q plots of the {first} and of the {second}, each with a dashed diagonal line.")


@drill("Reading a normal Q–Q plot", see="lecture 10, Checking normality", minutes=3, essential=True)
def normal_qq_plot_reading(rng: Generator) -> Question:
    # A shape is listed more often if more of its draws are rejected as unclear.
    shape = pick(rng, ["normal", "right", "left", "heavy"] * 3 + ["heavy"] * 2 + ["light"] * 2)
    response_shape = pick(rng, [other for other in SHAPES if other not in (shape, SHAPES[shape].opposite)])
    n = int(rng.integers(80, 140))
    means = typical_sample(rng, n, response_shape)
    y = means + 0.25 * typical_sample(rng, n, shape)
    e = residuals_of(y, means)
    r = e / np.sqrt(e @ e / (n - 2) * (1 - 1 / n - means**2 / (n - 1)))
    require(clear_shape(r) == shape, "the shape of the residuals was unclear")
    require(clear_shape(standard(y)) == response_shape, "the shape of the response was unclear")

    reading = choice(
        "What do the plots suggest about the errors of the model?",
        SHAPES[shape].option,
        wrong=[(SHAPES[seen].option, misread_shape(seen, shape, response_shape)) for seen in SHAPES if seen != shape],
        working="The residuals estimate the errors, so read their plot. The plot of the response also reflects the "
        f"values of the predictors, which need not be normal.\n\nThe plot of the residuals {SHAPES[shape].look}. "
        f"{SHAPES[shape].meaning}",
    )
    parts = [reading, reliance_part(rng)]
    story = study(rng, n=n, p=(2, 3), simulated=True).story()
    panels = pick_several(rng, [("Response", standard(y)), ("Residuals", r)], 2)
    first, second = (title.lower() for title, _ in panels)
    text = (
        f"{story} After a least squares fit, the plot of the residuals against the fitted values shows no curvature "
        f"and no funnel. Here are normal Q–Q plots of the standardized {first} and of the standardized {second}."
        f"\n\n{two_qq_plots(panels)}"
    )
    return Question(text, parts)


# The outlier test


def standardized_part(e: float, h: float, s: float) -> Number:
    root = np.sqrt(1 - h)
    r = e / (s * root)
    return number(
        r"What is this observation's standardized residual, $r_i$, with $\sigma$ estimated from all the observations?",
        r,
        tolerance=0.004,
        also=[e / rounded(s * rounded(root, 3), 3), rounded(e / s, 3) / rounded(root, 3)],
        working=rf"""A residual has variance $\sigma^2 (1 - h_{{ii}})$. Divide it by its estimated standard
deviation:

$$r_i = \frac{{e_i}}{{s \sqrt{{1 - h_{{ii}}}}}}$$

$$= \frac{{{digits(e)}}}{{{digits(s)} \sqrt{{{digits(1 - h)}}}}} = {digits(r)}.$$""",
        mistakes=[
            (
                e / s,
                "You divided the residual by s alone. That estimates the standard deviation of an *error*. The "
                "standard deviation of a residual is smaller, by a factor that depends on the leverage.",
            ),
            (
                e / (s * (1 - h)),
                "You left out the square root in a residual's standard deviation. It is the *variance* of $e_i$ that "
                r"is $\sigma^2 (1 - h_{ii})$.",
            ),
            (
                e / (s * np.sqrt(1 + h)),
                "You added the leverage to 1, where you should subtract it. The factor $1 + h$ is for the error in "
                "predicting a new observation. A residual has $1 - h_{ii}$.",
            ),
            (
                e * root / s,
                "You multiplied by the leverage factor, where you should divide. The whole of the residual's standard "
                "deviation goes in the denominator.",
            ),
        ],
    )


def deleted_part(e: float, h: float, data: Study) -> Number:
    d = e / (1 - h)
    return number(
        f"What is this observation's deleted residual, $d_i$, in {data.response.units}?",
        d,
        working=rf"""The deleted residual is the error in predicting this observation from a fit to the others. No refit
is needed:

$$d_i = \frac{{e_i}}{{1 - h_{{ii}}}} = \frac{{{digits(e)}}}{{{digits(1 - h)}}} = {digits(d)}.$$

So the response, in {data.response.units}, is {digits(abs(d))} {"above" if d > 0 else "below"} what the other
observations predict. The ordinary residual is closer to zero, because the observation pulls the fit towards itself.""",
        mistakes=[
            (
                e / np.sqrt(1 - h),
                "You put a square root in the formula for a deleted residual. The root belongs to the standardized "
                "residual, where it comes from a variance.",
            ),
            (
                e * (1 - h),
                "You multiplied by the leverage factor, where you should divide. An observation pulls the fit towards "
                "itself, so its deleted residual is further from zero than its ordinary one.",
            ),
            (
                e / h,
                "You divided by the leverage, and not by 1 minus the leverage. With no leverage, $d_i$ equals $e_i$.",
            ),
        ],
    )


def studentized(e: float, h: float, sse_without: float, df: int) -> float:
    return float(e / np.sqrt(sse_without / df * (1 - h)))


def studentized_part(e: float, h: float, s: float, df: int) -> Number:
    sse = s**2 * df
    sse_without = sse - e**2 / (1 - h)
    s_without = np.sqrt(sse_without / (df - 1))
    t = studentized(e, h, sse_without, df - 1)
    rough_sse = rounded(rounded(s**2, 3) * df, 3) - rounded(rounded(e**2, 3) / (1 - h), 3)
    rough_s = rounded(np.sqrt(rounded(rough_sse / (df - 1), 3)), 3)
    return number(
        r"What is this observation's studentized residual, $t_i$, with $\sigma$ estimated from the other observations?",
        t,
        points=2,
        tolerance=0.006,
        also=[e / rounded(rough_s * rounded(np.sqrt(1 - h), 3), 3)],
        from_earlier=f"part1 * sqrt({df - 1} / ({df} - part1**2))",
        working=rf"""The fit has $n - p - 1 = {df}$ degrees of freedom, so

$$\mathrm{{SSE}} = {digits(s)}^2 \times {df} = {digits(sse, 5)}.$$

Leaving the observation out lowers SSE by $e_i^2 / (1 - h_{{ii}})$, and costs one degree of freedom:

$$\mathrm{{SSE}}_{{(i)}} = {digits(sse, 5)} - \frac{{{bracketed(e)}^2}}{{{digits(1 - h)}}} = {digits(sse_without)},$$

$$s_{{(i)}} = \sqrt{{{digits(sse_without)} / {df - 1}}} = {digits(s_without)}.$$

Use this in place of $s$:

$$t_i = \frac{{{digits(e)}}}{{{digits(s_without)} \sqrt{{{digits(1 - h)}}}}} = {digits(t)}.$$""",
        mistakes=[
            (
                studentized(e, h, sse, df),
                "You used s from the whole sample in a studentized residual. An outlier inflates $s$, so $t_i$ uses "
                "$s_{(i)}$, from the fit without it.",
            ),
            (
                studentized(e, h, sse_without, df),
                "You kept the old degrees of freedom after leaving an observation out. The fit without it has only "
                "$n - 1$ observations.",
            ),
            (
                studentized(e, h, sse - e**2, df - 1),
                "You lowered SSE by only the squared residual. The other observations are also fitted better without "
                "this one, so SSE falls by $e_i^2 / (1 - h_{ii})$.",
            ),
            (
                studentized(e, h, sse_without + s**2, df),
                "You left the intercept out of the degrees of freedom. The fit to all the observations has "
                "$n - p - 1$, where $p$ counts the slopes, and the fit without this one has one fewer.",
            ),
            (
                e / (1 - h) / s_without,
                "You divided the deleted residual by s alone, or left out a square root. Both give this number. The "
                r"standard error of $d_i$ is $s_{(i)} / \sqrt{1 - h_{ii}}$, and that of $e_i$ is "
                r"$s_{(i)} \sqrt{1 - h_{ii}}$.",
            ),
            (
                e / s_without,
                "You divided the residual by s alone. Even with $s_{(i)}$ in place of $s$, the standard deviation of "
                "a residual has a factor that depends on the leverage.",
            ),
        ],
    )


def outlier_conclusion(rng: Generator, t: float, critical: float, probability: float, n: int, df: int) -> Choice:
    reject = "Reject $H_0$. This residual is too large to be put down to chance."
    retain = "Do not reject $H_0$. Chance could well give a residual this large."
    says_delete = (
        "Reject $H_0$. This record is a mistake, and so it must be deleted.",
        "You took an outlier test as proof that a record is wrong. At most, it says that the model does not suit the "
        "observation. That is a reason to investigate, and not by itself a reason to delete.",
    )
    says_proved = (
        "Do not reject $H_0$. This observation is shown to follow the model.",
        "You took a failure to reject as proof of the null hypothesis. The test often misses a moderate outlier, so "
        "it can never show that an observation follows the model.",
    )
    rejects = abs(t) > critical
    if rejects:
        wrong_decision = (
            retain,
            f"You made the wrong decision from t and the table. Test at the level $0.05 / {n}$, with half of that in "
            rf"each tail, on {df} degrees of freedom. Reject if $\lvert t_i \rvert$ is above the critical value.",
        )
        verdict = "We reject $H_0$. The observation is an outlier, and should be investigated."
    else:
        wrong_decision = (
            reject,
            "You did not allow fully for having picked the largest of many residuals. A cut-off near 2 is for one "
            f"observation that was chosen in advance. Test at the level $0.05 / {n}$, with half of that in each tail.",
        )
        verdict = f"We do not reject $H_0$. The largest of {n} residuals can be this large by chance."
    return choice(
        "The null hypothesis $H_0$ is that every observation follows the model, with independent normal errors of "
        "equal variance. What does a two-sided outlier test of this observation conclude, if the chance of any Type I "
        f"error over all {n} observations must be at most 5%?",
        reject if rejects else retain,
        wrong=[wrong_decision, pick(rng, [says_delete, says_proved])],
        working=rf"""We picked the most extreme of {n} residuals, so in effect we ran {n} tests. The Bonferroni
correction runs each at the level $0.05 / {n}$, with half of that in each tail. The probability below the critical
value is

$$1 - \frac{{0.05}}{{2 \times {n}}} \approx {probability}.$$

On $n - p - 2 = {df}$ degrees of freedom, that quantile is {digits(critical)}. Our
$\lvert t_i \rvert = {digits(abs(t))}$ is {"above" if rejects else "below"} it. {verdict}""",
        from_earlier=Decision("abs(part3)", critical, above=reject, below=retain),
    )


@drill("Scaled residuals and the outlier test", see="lecture 10, Studentized residuals", minutes=8)
def residuals_and_outlier_test(rng: Generator) -> Question:
    data = study(rng, n=(13, 19), p=(2, 3), simulated=True)
    n, df = data.n, data.n - data.p - 1
    two_sided, one_sided = round(1 - 0.025 / n, 5), round(1 - 0.05 / n, 5)
    quantiles = t_table(rng, df - 1, df, probabilities=(0.95, 0.975, one_sided, two_sided))
    critical = quantiles.at(two_sided, df - 1)

    wanted_t = critical * pick(rng, [rng.uniform(0.68, 0.93), rng.uniform(1.07, 1.3)])
    wanted_r = wanted_t * np.sqrt(df / (df - 1 + wanted_t**2))
    s, h = rounded(data.response.sd * rng.uniform(0.5, 0.8), 3), round(rng.uniform(0.17, 0.42), 2)
    e = rounded(pick(rng, [-1, 1]) * wanted_r * s * np.sqrt(1 - h), 3)

    text = (
        f"{data.story()} The least squares fit has an intercept, and a residual standard error of $s = {digits(s)}$. "
        "The observation whose studentized residual is furthest from zero has the residual "
        f"$e_i = {digits(e)}$ and the leverage $h_{{ii}} = {digits(h)}$.\n\n{quantiles}"
    )
    t = studentized_part(e, h, s, df)
    conclusion = outlier_conclusion(rng, t.answer, critical, two_sided, n, df - 1)
    return Question(text, [standardized_part(e, h, s), deleted_part(e, h, data), t, conclusion])


# Leverage and influence


@dataclass(frozen=True)
class Observation:
    row: int
    r: float
    h: float

    def cook(self, p: int) -> float:
        return self.r**2 / (p + 1) * self.h / (1 - self.h)


def cook_part(observation: Observation, p: int) -> Number:
    r, h, cook = observation.r, observation.h, observation.cook(p)
    return number(
        f"What is Cook's distance for observation {observation.row}?",
        cook,
        also=[rounded(rounded(r**2, 3) / (p + 1), 3) * rounded(h / (1 - h), 3)],
        working=rf"""Cook's distance has a factor for the residual and a factor for the leverage. There are
$p + 1 = {p + 1}$ coefficients.

$$D_i = \frac{{r_i^2}}{{p + 1}} \times \frac{{h_{{ii}}}}{{1 - h_{{ii}}}}$$

$$= \frac{{{bracketed(r)}^2}}{{{p + 1}}} \times \frac{{{digits(h)}}}{{{digits(1 - h)}}} = {digits(cook)}.$$

This is below 1, the value that marks a very influential observation. But values above 1 are rare, so it is also worth
asking whether a distance is much larger than those of the other observations.""",
        mistakes=[
            (
                cook * (p + 1) / p,
                "You divided by the number of slopes in Cook's distance. Divide by the number of coefficients, which "
                "includes the intercept.",
            ),
            (
                cook * (p + 1),
                "You did not divide by the number of coefficients in Cook's distance. It is a squared change in the "
                "fitted values, divided by $(p + 1) s^2$.",
            ),
            *(
                (
                    cook / divisor,
                    "You did not square the residual in Cook's distance. It is a *squared* length, so it grows with "
                    "$r_i^2$ and is never negative.",
                )
                for divisor in {r, abs(r)}
            ),
            (
                cook * (1 - h),
                "You used the leverage alone as the second factor of Cook's distance. That factor is "
                "$h_{ii} / (1 - h_{ii})$, which grows without limit as the leverage approaches 1.",
            ),
            (
                cook / (1 - h),
                "You used the formula for an ordinary residual with a standardized one. The square of $1 - h_{ii}$ "
                "goes with $e_i^2 / s^2$. In $r_i^2$, one of those two factors has been used already.",
            ),
        ],
    )


def misjudged_influence(chosen: Observation, observations: list[Observation]) -> str:
    advice = "Influence depends on both the residual and the leverage, so compare $r_i^2 h_{ii} / (1 - h_{ii})$."
    if abs(chosen.r) == max(abs(other.r) for other in observations):
        return f"You took the largest residual for the greatest influence. {advice}"
    if chosen.h == max(other.h for other in observations):
        return f"You took the highest leverage for the greatest influence. {advice}"
    return f"You did not compare the observations by Cook's distance. {advice}"


def most_influential_part(observations: list[Observation], p: int) -> Choice:
    *_, second, first = sorted(observations, key=lambda observation: observation.cook(p))
    require(first.cook(p) > 1.25 * second.cook(p), "two observations were about equally influential")
    distances = table(["Observation", "$D_i$"], [(each.row, f"{each.cook(p):.3f}") for each in observations])
    return choice(
        "Removing which one of the four observations would change the fitted values most?",
        f"Observation {first.row}",
        points=2,
        wrong=[
            (f"Observation {each.row}", misjudged_influence(each, observations))
            for each in observations
            if each != first
        ],
        working=f"Cook's distance measures that change, so work it out for each.\n\n{distances}\n\nObservation "
        f"{first.row} has the largest. Influence depends on the residual and the leverage together.",
    )


def wrong_cut_offs(n: int, p: int) -> list[tuple[float, str]]:
    by_numerator = {
        p + 1: "You gave the mean leverage as the cut-off. Many ordinary observations are above the mean.",
        2 * p: "You left the intercept out of the sum of the leverages. They add up to the number of columns of $X$, "
        "which includes the column of ones.",
        3 * (p + 1): "You used three times the mean leverage as the cut-off. Some books and programs do, but the more "
        "usual rule, which this course follows, uses twice the mean.",
    }
    if 4 in by_numerator:
        by_numerator[4] += " Or you used $4 / n$, which gives the same number. That rule is for Cook's distance."
    else:
        by_numerator[4] = "You used a cut-off for Cook's distance. The one for leverage depends on $p$ as well as $n$."
    return [(numerator / n, explanation) for numerator, explanation in by_numerator.items()]


def leverage_cut_off_part(n: int, p: int, observations: list[Observation]) -> Number:
    cut_off = 2 * (p + 1) / n
    require(all(abs(each.h - cut_off) > 0.005 for each in observations), "a leverage was on the cut-off")
    high = [str(each.row) for each in observations if each.h > cut_off]
    above = f"observations {joined(high)} are" if len(high) > 1 else f"only observation {joined(high)} is"
    return number(
        "By the usual rule, above what value does a leverage count as high in this regression?",
        cut_off,
        working=rf"""The leverages add up to $p + 1 = {p + 1}$. It is usual to look at any that is more than
twice their mean:

$$\frac{{2(p + 1)}}{{n}} = \frac{{{2 * (p + 1)}}}{{{n}}} = {digits(cut_off)}.$$

Of the four, {above} above this cut-off. High leverage means that the values of the predictors are unusual. It says
nothing about the response.""",
        mistakes=wrong_cut_offs(n, p),
    )


@drill("Cook's distance from residuals and leverages", see="lecture 10, Cook's distance", minutes=6)
def cooks_distance_from_a_table(rng: Generator) -> Question:
    data = study(rng, n=(28, 60), p=(2, 4), simulated=True)
    # The larger a residual is, the lower its leverage, so that neither column settles the question.
    sizes = rng.uniform([2.7, 1.8, 1.3, 0.5], [3.4, 2.5, 1.8, 1.3])
    leverages = rng.uniform([0.04, 0.15, 0.23, 0.36], [0.135, 0.23, 0.35, 0.58])
    rows = rng.choice(np.arange(1, data.n + 1), 4, replace=False)
    by_residual = [
        Observation(int(row), round(pick(rng, [-1, 1]) * float(size), 2), round(float(h), 2))
        for row, size, h in zip(rows, sizes, leverages, strict=True)
    ]
    require(sizes**2 @ (1 - leverages) < 0.7 * (data.n - data.p - 1), "four residuals made up nearly all of SSE")
    observations = sorted(by_residual, key=lambda observation: observation.row)
    listing = table(
        ["Observation", "$r_i$", "$h_{ii}$"], [(each.row, f"{each.r:.2f}", f"{each.h:.2f}") for each in observations]
    )
    text = (
        f"{data.story()} The least squares fit has an intercept. Here are the standardized residuals $r_i$ and the "
        f"leverages $h_{{ii}}$ of four of the observations.\n\n{listing}"
    )
    parts: list[Number | Choice] = [
        leverage_cut_off_part(data.n, data.p, observations),
        cook_part(pick(rng, by_residual[:3]), data.p),
        most_influential_part(observations, data.p),
    ]
    return Question(text, parts)


#: By whether the point is an outlier, and whether it has high leverage.
KINDS_OF_POINT = {
    (True, True): "It is an outlier, and it has high leverage.",
    (True, False): "It is an outlier, but it has low leverage.",
    (False, True): "It is not an outlier, but it has high leverage.",
    (False, False): "It is not an outlier, and it has low leverage.",
}
EFFECTS = {
    "steeper": "The line would become clearly steeper.",
    "flatter": "The line would become clearly less steep.",
    "only s": "The slope would hardly change, but $s$ would fall a lot.",
    "nothing": "Neither the slope nor $s$ would change much.",
}


def misread_point(seen: tuple[bool, bool], kind: tuple[bool, bool]) -> str:
    leverage = "Leverage depends only on how far the value of the predictor is from the mean of its values."
    outlier = "An outlier has a response that is far from what the *other* observations would predict for it."
    if seen[0] == kind[0]:
        return f"You misjudged the leverage of a point. {leverage}"
    if seen[1] == kind[1]:
        return f"You misjudged whether a point is an outlier. {outlier} Cover the point, and follow the others' trend."
    return f"You mixed up an outlier and a point of high leverage. {leverage} {outlier}"


def misjudged_effect(seen: str, effect: str, *, has_leverage: bool) -> str:
    tilts = ("steeper", "flatter")
    if seen in tilts and effect in tilts:
        return (
            "You mixed up a steeper line and a less steep one. Steeper means further from horizontal, whatever the "
            "sign of the slope. The point pulls the line towards itself, so without it the line moves away from it."
        )
    if effect in tilts:
        return (
            "You missed the influence of one point on the slope. An influential point pulls the line towards itself, "
            "which makes its residual look small. Cover it, and imagine a line through the rest."
        )
    if seen in tilts and has_leverage:
        return (
            "You took high leverage for influence. Such a point *can* move the line, but does so only if it lies off "
            "the trend of the others."
        )
    if seen in tilts:
        return (
            "You thought that a point near the mean of the predictor changes the slope. It can raise or lower the "
            "whole line, but it can hardly tilt it."
        )
    return (
        "You misjudged how much one point adds to SSE. Removing it lowers SSE by $e_i^2 / (1 - h_{ii})$, so compare "
        "its vertical distance from the line with those of the others."
    )


def slope_and_s(x: Array, y: Array) -> tuple[float, float]:
    return float(np.polyfit(x, y, 1)[0]), float(residuals_of(y, x).std(ddof=2))


def effect_of_first_point(x: Array, y: Array) -> str:
    """What removing it does, or "" if that is not beyond doubt."""
    (slope, s), (slope_without, s_without) = slope_and_s(x, y), slope_and_s(x[1:], y[1:])
    steepening = slope_without / slope
    if steepening > 1.6:
        return "steeper"
    if 0 < steepening < 0.6:
        return "flatter"
    if abs(steepening - 1) < 0.05 and s_without < 0.65 * s:
        return "only s"
    return "nothing" if abs(steepening - 1) < 0.05 and s_without > 0.95 * s else ""


def points_with_one_marked(rng: Generator, data: Study, kind: tuple[bool, bool]) -> tuple[Array, Array]:
    """The predictor and the response. The marked point comes first."""
    (predictor,), side = data.predictors, pick(rng, [-1, 1])
    is_outlier, has_leverage = kind
    others = 0.65 * typical_sample(rng, data.n - 1, "light")
    if has_leverage:
        x = side * (np.append(rng.uniform(3.1, 3.6), others) - 0.9)
    else:
        # A gap in the middle leaves room for the marked point and its label.
        others += 0.13 * np.sign(others)
        x = np.append(rng.uniform(-0.04, 0.04), others)
    error, slope = rng.uniform(-0.1, 0.1), rng.uniform(0.3, 0.6)
    if is_outlier:
        steepens = pick(rng, [True, False])
        error = predictor.direction * side * (1 if steepens else -1) * rng.uniform(1.5, 1.9)
        # A point that makes the line steeper shows clearly only if the others' trend is gentle.
        slope = 0.28 if steepens else 0.6
    errors = np.append(error, 0.17 * residuals_of(typical_sample(rng, data.n - 1), others))
    y = predictor.direction * slope * x + errors
    return predictor.from_standard(x), data.response.from_standard(y)


def point_parts(x: Array, y: Array, kind: tuple[bool, bool]) -> list[Choice]:
    is_outlier, has_leverage = kind
    effect = effect_of_first_point(x, y)
    expected = {(True, True): ("steeper", "flatter"), (True, False): ("only s",)}.get(kind, ("nothing",))
    require(effect in expected, "the effect of the marked point was unclear")
    n = len(x)
    (slope, s), (slope_without, s_without) = slope_and_s(x, y), slope_and_s(x[1:], y[1:])
    h = 1 / n + standard(x)[0] ** 2 / (n - 1)
    t = residuals_of(y, x)[0] / (s_without * np.sqrt(1 - h))
    require(abs(t) > 4.5 if is_outlier else abs(t) < 1, "it was unclear whether the point was an outlier")

    description = choice(
        "Which describes the point A?",
        KINDS_OF_POINT[kind],
        wrong=[(option, misread_point(seen, kind)) for seen, option in KINDS_OF_POINT.items() if seen != kind],
        working=f"""For leverage, look along the horizontal axis. A is {"far from" if has_leverage else "close to"}
the mean of the predictor, so its leverage is {"high" if has_leverage else "low"}. Software gives {h:.2f}, and the usual
cut-off is $2(p + 1) / n = 4 / {n} = {4 / n:.2f}$.

For an outlier, compare the response with the trend of the *other* points. A is
{"far from" if is_outlier else "close to"} that trend, so it is {"an" if is_outlier else "not an"} outlier.
Its studentized residual is ${t:z.1f}$.""",
    )
    reasons = {
        "only s": "An outlier near the mean of the predictor shifts the line a little, and hardly tilts it. But its "
        "squared residual is a large part of SSE.",
        "nothing": "A lies close to the line that the other points give, so it hardly pulls on the fit, whatever its "
        "leverage is.",
    }
    influential = "An outlier with high leverage is influential. It pulls its end of the line towards itself."
    before, after = with_zeros(slope), with_zeros(slope_without)
    change = f"leaves the slope at ${before}$" if before == after else f"takes the slope from ${before}$ to ${after}$"
    removal = choice(
        "What would happen if the model were fitted without A?",
        EFFECTS[effect],
        wrong=[
            (option, misjudged_effect(seen, effect, has_leverage=has_leverage))
            for seen, option in EFFECTS.items()
            if seen != effect
        ],
        working=f"{reasons.get(effect, influential)} Refitting without A {change}. The value of $s$ is "
        f"{with_zeros(s)} with A, and {with_zeros(s_without)} without it.",
    )
    return [description, removal]


@drill("Outlier, high leverage or influential", see="lecture 10, Leverage and influence", minutes=3)
def unusual_point_in_a_plot(rng: Generator) -> Question:
    data = study(rng, n=(16, 22), p=1, simulated=True)
    kind = pick(rng, [(True, True)] * 3 + [(True, False), (False, True)] * 2 + [(False, False)])
    x, y = points_with_one_marked(rng, data, kind)
    is_apart = (np.abs(x[1:] - x[0]) > 0.04 * np.ptp(x)) | (np.abs(y[1:] - y[0]) > 0.2 * np.ptp(y))
    require(is_apart.all(), "another point was too near the marked one")
    parts = point_parts(x, y, kind)

    (predictor,) = data.predictors
    axes = new_axes(predictor.axis_label, data.response.axis_label)
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color="#555555", linewidth=1.2, zorder=1)
    axes.scatter(x[1:], y[1:], s=20, **POINTS)
    axes.scatter(x[:1], y[:1], s=60, marker="^", color="black")
    away_from_line = (0, 8 if residuals_of(y, x)[0] > 0 else -16)
    axes.annotate("A", (x[0], y[0]), away_from_line, textcoords="offset points", ha="center", size=11, weight="bold")
    axes.margins(0.07, 0.16)
    plot = figure(
        axes, f"A scatter plot of {data.response.name} against {predictor.name}, with a line and a point marked A."
    )
    text = (
        f"{data.story()} The line is the least squares fit to all the points, including the triangle A. Its residual "
        f"standard error is called $s$.\n\n{plot}"
    )
    return Question(text, parts)
