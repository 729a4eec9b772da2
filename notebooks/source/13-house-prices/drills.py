"""The drills of lecture 13."""

from dataclasses import dataclass
from math import exp, log, log10, sqrt

from numpy.random import Generator
from scipy import special

from autograder.questions import Number, Question, bracketed, digits, drill, number, pick, rounded, signed, table

BASE_TEN = "You used base 10, and not natural logarithms. On a calculator, the keys that you need are ln and eˣ."


@dataclass(frozen=True)
class Column:
    name: str
    meaning: str
    #: In the plural.
    units: str
    typical: float
    #: About the size of its coefficient, if it is a predictor.
    slope: float = 0

    @property
    def description(self) -> str:
        return f"`{self.name}` ({self.meaning}, in {self.units})"


@dataclass(frozen=True)
class Indicator:
    name: str
    #: One subject for which it is 1, and one for which it is 0.
    one: str
    zero: str
    slope: float


@dataclass(frozen=True)
class Story:
    analyst: str
    subjects: str
    response: Column
    #: The predictor that enters as a logarithm, and the one that enters as it is.
    logged: Column
    plain: Column
    indicator: Indicator


STORIES = [
    Story(
        "A motoring magazine",
        "used cars",
        Column("price", "sale price", "dollars", 9000),
        Column("power", "engine power", "kilowatts", 110, 0.65),
        Column("age", "time since it was built", "years", 8, -0.11),
        Indicator("damaged", "a car that has been in a crash", "a car that has not been in a crash", -0.36),
    ),
    Story(
        "A labour economist",
        "workers",
        Column("pay", "weekly earnings", "dollars", 900),
        Column("hours", "weekly working time", "hours", 28, 0.7),
        Column("schooling", "time in education", "years", 13, 0.085),
        Indicator("manager", "a manager", "a worker who is not a manager", 0.38),
    ),
    Story(
        "An insurer",
        "claims for flood damage",
        Column("cost", "cost of the claim", "euros", 7000),
        Column("area", "floor area flooded", "square metres", 50, 0.62),
        Column("depth", "depth of the water", "centimetres", 35, 0.018),
        Indicator("barrier", "a home with a flood barrier", "a home with no flood barrier", -0.45),
    ),
    Story(
        "An ecologist",
        "lakes",
        Column("algae", "concentration of chlorophyll", "micrograms per litre", 14),
        Column("phosphorus", "concentration in the water", "micrograms per litre", 30, 0.68),
        Column("depth", "mean depth", "metres", 12, -0.055),
        Indicator("farmed", "a lake in farmland", "a lake outside farmland", 0.42),
    ),
    Story(
        "A hospital",
        "stays after surgery",
        Column("stay", "time in hospital", "hours", 110),
        Column("duration", "length of the operation", "minutes", 120, 0.5),
        Column("age", "the patient's age", "years", 55, 0.014),
        Indicator("keyhole", "a patient who had keyhole surgery", "a patient who had open surgery", -0.48),
    ),
    Story(
        "An auction house",
        "paintings",
        Column("price", "sale price", "pounds", 2500),
        Column("width", "width of the canvas", "centimetres", 70, 0.6),
        Column("age", "time since it was painted", "years", 80, 0.008),
        Indicator("signed", "a signed painting", "an unsigned painting", 0.52),
    ),
    Story(
        "A city council",
        "streets",
        Column("soot", "concentration in the air", "nanograms per cubic metre", 1200),
        Column("distance", "distance from a motorway", "metres", 400, -0.36),
        Column("width", "width of the street", "metres", 20, -0.035),
        Indicator("buses", "a street on a bus route", "a street with no buses", 0.4),
    ),
    Story(
        "A water company",
        "households",
        Column("water", "use of water", "litres a day", 380),
        Column("plot", "area of the plot", "square metres", 400, 0.36),
        Column("price", "price of water", "cents per cubic metre", 180, -0.0035),
        Indicator("pool", "a household with a pool", "a household with no pool", 0.42),
    ),
    Story(
        "A forester",
        "oak trees",
        Column("acorns", "weight of the year's acorns", "kilograms", 18),
        Column("crown", "area of the crown", "square metres", 60, 0.7),
        Column("altitude", "height above the sea", "metres", 400, -0.0016),
        Indicator("shaded", "a shaded tree", "a tree in full light", -0.55),
    ),
    Story(
        "A transport planner",
        "bus stops",
        Column("takings", "daily fares paid there", "euros", 260),
        Column("wait", "time between buses", "minutes", 16, -0.55),
        Column("distance", "distance from the centre", "kilometres", 9, -0.075),
        Indicator("station", "a stop at a railway station", "a stop away from any station", 0.55),
    ),
    Story(
        "A software firm",
        "reported bugs",
        Column("time", "time taken to fix it", "minutes", 150),
        Column("size", "size of the module", "lines", 900, 0.4),
        Column("experience", "the programmer's experience", "years", 9, -0.07),
        Indicator("example", "a bug reported with an example", "a bug reported with no example", -0.46),
    ),
    Story(
        "A food laboratory",
        "cartons of juice",
        Column("vitamin", "concentration of vitamin C", "milligrams per litre", 190),
        Column("storage", "time in storage", "days", 40, -0.38),
        Column("warmth", "temperature of the store", "degrees Celsius", 16, -0.042),
        Indicator("foil", "a carton lined with foil", "a carton with no foil", 0.36),
    ),
]


@dataclass(frozen=True)
class LogModel:
    """Invented estimates, rounded as they are printed."""

    story: Story
    n: int
    intercept: float
    b_logged: float
    b_plain: float
    b_indicator: float

    def __str__(self) -> str:
        story, indicator = self.story, self.story.indicator
        terms = ["(Intercept)", f"log({story.logged.name})", story.plain.name, indicator.name]
        estimates = [self.intercept, self.b_logged, self.b_plain, self.b_indicator]
        rows = [[f"`{term}`", estimate] for term, estimate in zip(terms, estimates, strict=True)]
        return (
            f"{story.analyst} has data on {self.n} {story.subjects}. The response is the natural logarithm of "
            f"{story.response.description}. One predictor is the natural logarithm of {story.logged.description}. "
            f"The others are {story.plain.description} and `{indicator.name}`, which is 1 for {indicator.one} and 0 "
            f"for {indicator.zero}. "
            f"Suppose that the model `log({story.response.name}) ~ {' + '.join(terms[1:])}` is right, with independent "
            "normal errors of constant variance. The estimates are invented."
            f"\n\n{table(['Term', 'Estimate'], rows)}"
        )


def log_model(rng: Generator) -> LogModel:
    story = pick(rng, STORIES)
    b_logged, b_plain, b_indicator = (
        rounded(term.slope * rng.uniform(0.8, 1.2), 3) for term in (story.logged, story.plain, story.indicator)
    )
    at_typical = b_logged * log(story.logged.typical) + b_plain * story.plain.typical + b_indicator / 2
    intercept = round(log(story.response.typical) - at_typical + rng.uniform(-0.15, 0.15), 2)
    return LogModel(story, int(rng.integers(60, 301)), intercept, b_logged, b_plain, b_indicator)


# Differences in per cent

SHORTCUT = (
    "You used a shortcut for percentages that holds only for small changes. Differences on the log scale multiply the "
    "response, so find the whole difference in the log, and then exponentiate it."
)


def per_cent(d: float) -> float:
    return 100 * (exp(d) - 1)


def difference_in_per_cent(prompt: str, d: float, finding_d: str, mistakes: list[tuple[float, str]]) -> Number:
    """The part that asks for a difference of d in the log as a percentage. `finding_d` begins the solution."""
    answer = per_cent(d)
    return number(
        prompt,
        answer,
        also=[100 * (rounded(exp(value), 3) - 1) for value in (d, rounded(d, 3))],
        working=rf"""{finding_d}

The ratio of the two medians is $\exp(d) = {digits(exp(d))}$. As a percentage, the difference is

$$100 \times ({digits(exp(d))} - 1) = {digits(answer)}.$$

So the estimated median is {digits(abs(answer), 3)}% {"higher" if d > 0 else "lower"}.""",
        mistakes=[
            (
                100 * exp(d),
                "You gave the ratio as a percentage, and not the difference. A ratio of 1 is no difference, so "
                "subtract 1 before you multiply by 100.",
            ),
            (exp(d), "You gave the ratio of the medians, and not a percentage. Subtract 1, and multiply by 100."),
            (answer / 100, "You gave a proportion, and not a percentage. Multiply by 100."),
            *mistakes,
        ],
    )


def step_in_plain_predictor(rng: Generator, model: LogModel) -> Number:
    x, b = model.story.plain, model.b_plain
    step = rounded(rng.uniform(0.32, 0.6) / abs(b), 1)
    # For a small slope, 100 times the slope is nearly the exact percentage for one unit, so one reply must suit both.
    added = (
        "You multiplied a percentage for one unit by the number of units. Percentage changes multiply, and do not add. "
        "Find the whole difference in the log, and then exponentiate it."
    )
    return difference_in_per_cent(
        f"By what percentage does the median differ when `{x.name}` is higher by {digits(step)} {x.units}?",
        b * step,
        rf"""`{x.name}` enters the model as it is, so the difference in the log is its slope times the step:

$$d = {digits(b)} \times {digits(step)} = {digits(b * step)}.$$""",
        [
            (100 * b * step, added),
            (step * per_cent(b), added),
            *(
                (one_unit, f"You gave the difference for one unit only. The step here is {digits(step)} {x.units}.")
                for one_unit in (per_cent(b), 100 * b)
            ),
        ],
    )


def multiple_of_logged_predictor(rng: Generator, model: LogModel) -> Number:
    x, b = model.story.logged, model.b_logged
    k, words = pick(
        rng,
        [
            (2, "twice as large"),
            (3, "three times as large"),
            (0.5, "half as large"),
            (1.8, "80% larger"),
            (0.4, "60% smaller"),
        ],
    )
    not_logged = (
        "You treated a logged predictor as if it had not been logged. Multiplying it by $k$ adds $\\log(k)$ to its "
        "column, and it is this step that the slope multiplies."
    )
    wrong_multiples = []
    if "%" in words:
        change = abs(k - 1)
        wrong_multiple = (
            f"You took a percentage change for the multiplier. To be {words} is to be multiplied by "
            f"$1 {signed(k - 1)}$, and not by {digits(change)}."
        )
        wrong_multiples.append((per_cent(b * log(change)), wrong_multiple))
    return difference_in_per_cent(
        f"By what percentage does the median differ when `{x.name}` is {words}?",
        b * log(k),
        rf"""Multiplying `{x.name}` by {digits(k)} adds $\log({digits(k)}) = {digits(log(k))}$ to its logarithm,
whatever the starting value was. So

$$d = {digits(b)} \times {bracketed(log(k))} = {digits(b * log(k))}.$$""",
        [
            (100 * b * log(k), SHORTCUT),
            (100 * b * (k - 1), SHORTCUT),
            (per_cent(b * k), not_logged),
            (per_cent(b * (k - 1)), not_logged),
            (per_cent(b * log10(k)), BASE_TEN),
            *wrong_multiples,
        ],
    )


def change_of_indicator(rng: Generator, model: LogModel) -> Number:
    indicator, b = model.story.indicator, model.b_indicator
    sign, first, second = pick(rng, [(1, indicator.one, indicator.zero), (-1, indicator.zero, indicator.one)])
    start, end = (0, 1) if sign > 0 else (1, 0)
    return difference_in_per_cent(
        f"By what percentage does the median for {first} differ from that for {second}?",
        sign * b,
        rf"""We compare with {second}, so `{indicator.name}` goes from {start} to {end}:

$$d = {digits(b)} \times ({end} - {start}) = {digits(sign * b)}.$$""",
        [
            (100 * sign * b, SHORTCUT),
            (
                per_cent(-sign * b),
                f"You compared the two groups in the wrong order. Start from {second}, whose indicator is {start}.",
            ),
            (
                -per_cent(-sign * b),
                "You reversed a comparison by changing the sign of the percentage. A rise of 100% is undone by a fall "
                "of only 50%. Change the sign on the log scale, before you exponentiate.",
            ),
        ],
    )


@drill(
    "Differences in per cent from a log model",
    see="lecture 13, Reading the model in per cent",
    minutes=5,
    essential=True,
)
def per_cent_changes_in_a_log_model(rng: Generator) -> Question:
    model = log_model(rng)
    text = (
        f"{model}\n\nYou want to know how the estimated median of `{model.story.response.name}` depends on each "
        "predictor, with the others held fixed. Give a percentage with its sign: for 10% lower, answer −10."
    )
    parts = [step_in_plain_predictor, multiple_of_logged_predictor, change_of_indicator]
    return Question(text, [part(rng, model) for part in parts])


# Back to the original scale

STILL_A_LOG = "You left the answer on the log scale. Exponentiate it, to return to the original units."


def fitted_log(model: LogModel, logged: float, plain: float, indicator: int) -> Number:
    story = model.story
    from_logged, from_plain = model.b_logged * log(logged), model.b_plain * plain
    terms = [model.intercept, from_logged, from_plain, model.b_indicator * indicator]
    fit = sum(terms)
    without_logged = fit - from_logged
    its_term = digits(model.b_indicator * indicator)
    if indicator:
        forgot = "You left out the indicator of the observation's level. It is 1 here, so add its coefficient."
        wrong_indicator = (fit - model.b_indicator, forgot)
    else:
        added = "You used the indicator of a level that the observation does not have. It is 0 here, and adds nothing."
        wrong_indicator = (fit + model.b_indicator, added)
    return number(
        f"What is the fitted value of `log({story.response.name})`?",
        fit,
        points=2,
        # An error of 0.005 here is an error of 0.5% in every later part.
        absolute_tolerance=0.005,
        also=[
            sum(rounded(term, 3) for term in terms),
            without_logged + rounded(model.b_logged * rounded(log(logged), 3), 3),
        ],
        working=rf"""The column for `{story.logged.name}` holds $\log({digits(logged)}) = {digits(log(logged), 6)}$.
Multiply the predictors by their slopes:

$${digits(model.b_logged)} \times {digits(log(logged), 6)} = {digits(from_logged, 6)},$$

$${digits(model.b_plain)} \times {digits(plain)} = {digits(from_plain, 6)}.$$

`{story.indicator.name}` is {indicator}, so its term is ${its_term}$. With the intercept, the terms add up to

$${digits(model.intercept)} {" ".join(signed(term, 6) for term in terms[1:] if term)}$$

$$= {digits(fit, 6)}.$$""",
        mistakes=[
            (
                without_logged + model.b_logged * logged,
                "You treated a logged predictor as if it had not been logged. Take the natural logarithm of "
                f"{digits(logged)} before you multiply by the slope.",
            ),
            (without_logged + model.b_logged * log10(logged), BASE_TEN),
            (fit - model.intercept, "You left out the intercept. It is a part of every fitted value."),
            wrong_indicator,
        ],
    )


def median_response(y: Column, fit: float, s: float) -> Number:
    return number(
        f"Estimate the median of `{y.name}` for cases like the new one, in {y.units}.",
        exp(fit),
        from_earlier="exp(part1)",
        working=rf"""Half of the errors are below 0, so the fitted value estimates the median of the log. Exponentiating
keeps values in order, and so turns the median of the log into the median of `{y.name}`:

$$\exp({digits(fit, 6)}) = {digits(exp(fit))}.$$""",
        mistakes=[
            (fit, STILL_A_LOG),
            (10**fit, BASE_TEN),
            (
                exp(fit + s**2 / 2),
                "You gave the mean, and not the median. The median needs no correction for the variance of the errors.",
            ),
        ],
    )


def mean_response(y: Column, fit: float, s: float) -> Number:
    median, factor = exp(fit), exp(s**2 / 2)
    wrong_factor = (
        "You used the wrong factor to turn the median into the mean. The exponent is half of the *variance* of the "
        "errors, so square $s$ and then halve it."
    )
    return number(
        f"Estimate the mean of `{y.name}` for cases like the new one, in {y.units}.",
        median * factor,
        also=[rounded(median, 3) * rounded(factor, 3), exp(rounded(fit + s**2 / 2, 3))],
        from_earlier=f"part2 * {digits(factor, 6)}",
        working=rf"""Exponentiating stretches the positive errors more than it shrinks the negative ones, so the mean is
above the median. With normal errors, their ratio is $\exp(\sigma^2 / 2)$, which we estimate by

$$\exp({digits(s)}^2 / 2) = {digits(factor, 6)}.$$

So the estimated mean is

$${digits(median, 6)} \times {digits(factor, 6)} = {digits(median * factor)}.$$""",
        mistakes=[
            (
                median,
                "You took the exponential of the fitted value for the mean. It estimates the median. On the original "
                "scale the distribution is skewed to the right, and its mean is higher.",
            ),
            *((median * exp(exponent), wrong_factor) for exponent in (s**2, s / 2, s)),
            (fit + s**2 / 2, STILL_A_LOG),
        ],
    )


def end_of_interval(rng: Generator, y: Column, fit: float, s: float, margin: float) -> Number:
    sign, end = pick(rng, [(-1, "lower"), (1, "upper")])
    on_log_scale = fit + sign * margin
    added_afterwards = (
        "You applied the margin of error after leaving the log scale. It is in units of the log, so find the end of "
        "the interval there, and then exponentiate that end."
    )
    return number(
        f"On the log scale, the 95% prediction interval for the new case is the fitted value plus or minus "
        f"{digits(margin)}. What is the {end} end of the interval for `{y.name}`, in {y.units}?",
        exp(on_log_scale),
        also=[exp(rounded(on_log_scale, 3))],
        from_earlier=f"exp(part1 {signed(sign * margin)})",
        working=rf"""A value lies between two limits exactly when its logarithm lies between their logarithms. So we
exponentiate the end of the interval for the log:

$$\exp({digits(fit, 6)} {signed(sign * margin)}) = {digits(exp(on_log_scale))}.$$

The whole interval runs from {digits(exp(fit - margin))} to {digits(exp(fit + margin))} {y.units}. It reaches
further above the median than below it.""",
        mistakes=[
            (on_log_scale, STILL_A_LOG),
            (10**on_log_scale, BASE_TEN),
            (
                exp(on_log_scale + s**2 / 2),
                "You applied the correction for the mean to a prediction interval. The factor $\\exp(s^2 / 2)$ is for "
                "the mean only. Exponentiate the end of the interval for the log, with no correction.",
            ),
            (exp(fit) + sign * exp(margin), added_afterwards),
            (exp(fit) + sign * margin, added_afterwards),
            (exp(fit - sign * margin), f"You gave the other end of the interval. We want the {end} end."),
        ],
    )


@drill("Median and mean from a log model", see="lecture 13, Transforming back to a price", minutes=7)
def median_and_mean_from_a_log_model(rng: Generator) -> Question:
    model = log_model(rng)
    story, y = model.story, model.story.response
    s, df = round(rng.uniform(0.38, 0.6), 3), model.n - 4
    logged, plain = (round(rounded(x.typical * rng.uniform(0.7, 1.3), 2)) for x in (story.logged, story.plain))
    indicator = int(rng.integers(2))
    leverage = rng.uniform(2, 6) / model.n
    margin = rounded(special.stdtrit(df, 0.975) * s * sqrt(1 + leverage), 3)

    text = (
        f"{model}\n\nThe residual standard error is {digits(s)}. A new case is "
        f"{story.indicator.one if indicator else story.indicator.zero}, with `{story.logged.name}` = {logged} "
        f"and `{story.plain.name}` = {plain}."
    )
    fitted = fitted_log(model, logged, plain, indicator)
    fit = fitted.answer
    centres = [median_response(y, fit, s), mean_response(y, fit, s)]
    return Question(text, [fitted, *centres, end_of_interval(rng, y, fit, s, margin)])
