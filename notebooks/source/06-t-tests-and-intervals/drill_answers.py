"""A second route to the key of each drill of lecture 6, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm
from scipy import optimize, stats

from tests.shown import as_number, coefficient_tables, numbers_after, numbers_in, orthonormal_columns, tables


def fit_with(estimates, covariance, df):
    """A fit to made-up data, whose slopes have these estimates, this covariance matrix and this df."""
    k = len(estimates)
    columns = orthonormal_columns(df + k + 1, k + 1)
    X = columns[:, :k] @ np.linalg.cholesky(np.linalg.inv(covariance)).T
    return sm.OLS(X @ estimates + np.sqrt(df) * columns[:, k], sm.add_constant(X, prepend=False)).fit()


def one_slope(estimate, se, df):
    return fit_with([estimate], [[se**2]], df)


def term_in(text):
    return re.findall(r"`(\w+)`", text)[-1]


def rows_and_df(text):
    (rows,) = coefficient_tables(text)
    (n,) = numbers_after("has data on", text)
    return rows, int(n) - len(rows)


def coefficient_table_blanks(shown):
    rows, df = rows_and_df(shown.text)
    a, b, c, d = (rows[term_in(prompt)] for prompt in shown.prompts)
    t = one_slope(float(a[0]), float(a[1]), df).tvalues[0]
    se = optimize.brentq(lambda se: one_slope(float(b[0]), se, df).tvalues[0] - float(b[2]), 1e-5, 1e4)
    estimate = optimize.brentq(lambda slope: one_slope(slope, float(c[1]), df).tvalues[0] - float(c[2]), -1e4, 1e4)
    p_value = one_slope(float(d[0]), float(d[1]), df).pvalues[0]

    def holds(option):
        ends = sorted(numbers_in(option) + {"Above": [1], "Below": [0], "Between": []}[option.split()[0]])
        return ends[0] < p_value < ends[1]

    (letter,) = (letter for letter, option in shown.options[3].items() if holds(option))
    return [t, se, estimate, letter]


def interval_for_a_coefficient(shown):
    rows, df = rows_and_df(shown.text)
    estimate, se = map(float, rows[term_in(shown.text)][:2])
    (level,) = numbers_after("Find a", shown.text)
    low, high = one_slope(estimate, se, df).conf_int(1 - level / 100)[0]
    return [(high - low) / 2 / se, low, high]


def t_test_of_a_value(shown):
    rows, df = rows_and_df(shown.text)
    estimate, se = map(float, rows[term_in(shown.text)][:2])
    words, value = re.search(r"\*\*(\w+) \w+\*\* \$(.+?)\$", shown.text).groups()
    alpha = numbers_after("test at the", shown.text)[0] / 100
    test = one_slope(estimate, se, df).t_test(([1, 0], float(value)))
    t = test.tvalue.item()
    p_value = {"different": test.pvalue, "greater": stats.t.sf(t, df), "less": stats.t.cdf(t, df)}[words]
    critical = stats.t.isf(alpha / 2 if words == "different" else alpha, df)

    _, _, printed_t, printed_p = map(float, rows[term_in(shown.prompts[3])])
    second_t = np.sign(printed_t) * stats.t.isf(printed_p / 2, df)
    tail = stats.t.sf if "greater" in shown.prompts[3] else stats.t.cdf
    return [t, critical, shown.option(3, "There is evidence" if p_value < alpha else "too little"), tail(second_t, df)]


def sum_or_difference_of_coefficients(shown):
    estimates, errors = np.array([[as_number(cell) for cell in row[1:]] for row in tables(shown.text)[0][1:]]).T
    (covariance,) = numbers_after(r"two estimates is \$", shown.text)
    (n,) = numbers_after("has data on", shown.text)
    df = int(n) - (3 if "no other predictor" in shown.text else 4)
    fit = fit_with(estimates, np.diag(errors**2) + covariance * (1 - np.eye(2)), df)
    (value,) = numbers_after(r"beta_2 =", shown.prompts[1])
    test = fit.t_test(([1, 1 if "+" in shown.prompts[1] else -1, 0], value))
    conclusion = shown.option(3, "There is evidence" if test.pvalue < 0.05 else "plausible")
    return [test.sd.item(), test.tvalue.item(), conclusion, np.ptp(test.conf_int()) / 2]


def is_true_of_p_value(statement, p_value):
    if statement.startswith("If the true slope were 0"):
        (per_cent,) = numbers_after("about", statement)
        events = {"at least this far": p_value, "or less": p_value, "closer to 0": 1 - p_value, "exactly": 0}
        (probability,) = (events[event] for event in events if event in statement)
        return np.isclose(per_cent / 100, probability)
    if "significance levels above" in statement:
        return numbers_after("levels above", statement) == [p_value]
    return bool(re.search("by supposing that .* is 0|given the other predictors|same if .* multiplied", statement))


def is_true_of_interval(statement, low, high):
    if "two-sided test" in statement:
        (value,) = numbers_after(r"slope is \$", statement)
        return (low < value < high) == ("not reject" in statement)
    if "narrower" in statement:
        return numbers_in(statement)[0] < 95
    if "half as wide" in statement:
        return np.sqrt(4 if "four times" in statement else 2) == 2
    if "made in this way" in statement:
        return bool(re.search("95% .* contain the true slope| 5% .* miss the true slope", statement))
    return "fixed number" in statement


def meaning_of_p_values_and_intervals(shown):
    (p_value,) = numbers_after("p-value of", shown.text)
    low, high = map(float, re.search(r"runs from \$(.+?)\$ to \$(.+?)\$", shown.text).groups())
    rules = [lambda text: is_true_of_p_value(text, p_value), lambda text: is_true_of_interval(text, low, high)]
    letters = []
    for rule, prompt, options in zip(rules, shown.prompts, shown.options, strict=False):
        (letter,) = (letter for letter in options if rule(options[letter]) == ("**true**" in prompt))
        letters.append(letter)

    is_small = np.abs(np.linspace(low, high, 1001)) < numbers_in(shown.prompts[2])[1]
    size = {(True, True): "it is negligible", (True, False): "may or may not", (False, False): "is not negligible"}
    evidence = "could be 0" if low < 0 < high else "is not 0"
    return [*letters, shown.option(3, evidence, size[is_small.any(), is_small.all()])]
