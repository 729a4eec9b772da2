"""A second route to the key of each drill of lecture 13, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import patsy
from scipy import stats

from tests.shown import as_number, numbers_after, tables


def printed_model(text):
    """The names of the three predictors, and a function from their values to the fitted log."""
    right_side = re.search(r"~ ([^`]+)`", text)[1]
    names = re.fullmatch(r"log\((\w+)\) \+ (\w+) \+ (\w+)", right_side).groups()
    estimates = [as_number(value) for _, value in tables(text)[0][1:]]

    def fitted(*values):
        case = {name: [value] for name, value in zip(names, values, strict=True)}
        return float(patsy.dmatrix(right_side.replace("log(", "np.log("), case)[0] @ estimates)

    return names, fitted


def indicator_of(phrase, text):
    one, zero = re.search(r"is 1 for (.*) and 0 for (.*?)\.", text).groups()
    return {one: 1, zero: 0}[phrase]


def multiplier_in(prompt):
    if found := re.search(r"(\d+)% (larger|smaller)", prompt):
        return 1 + int(found[1]) / {"larger": 100, "smaller": -100}[found[2]]
    return {"twice": 2, "three times": 3, "half": 0.5}[re.search(r"` is (.*) as large", prompt)[1]]


def per_cent_changes_in_a_log_model(shown):
    _, fitted = printed_model(shown.text)

    def compare(case, reference):
        new, old = (stats.lognorm(0.4, scale=np.exp(fitted(*values))).median() for values in (case, reference))
        return 100 * (new - old) / old

    (step,) = numbers_after("higher by", shown.prompts[0])
    phrases = re.search(r"median for (.*) differ from that for (.*)\?", shown.prompts[2]).groups()
    first, second = (indicator_of(phrase, shown.text) for phrase in phrases)
    return [
        compare((30, 5 + step, 0), (30, 5, 0)),
        compare((30 * multiplier_in(shown.prompts[1]), 5, 0), (30, 5, 0)),
        compare((30, 5, first), (30, 5, second)),
    ]


def median_and_mean_from_a_log_model(shown):
    names, fitted = printed_model(shown.text)
    values = [numbers_after(f"`{name}` =", shown.text)[0] for name in names[:2]]
    fit = fitted(*values, indicator_of(re.search(r"A new case is (.*), with `", shown.text)[1], shown.text))
    (s,) = numbers_after("residual standard error is", shown.text)
    (margin,) = numbers_after("plus or minus", shown.prompts[3])
    response = stats.lognorm(s, scale=np.exp(fit))
    lower, upper = stats.lognorm(margin / stats.norm.ppf(0.975), scale=np.exp(fit)).interval(0.95)
    return [fit, response.median(), response.mean(), lower if "lower" in shown.prompts[3] else upper]
