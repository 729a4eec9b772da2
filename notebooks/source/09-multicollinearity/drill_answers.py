"""A second route to the key of each drill of lecture 9, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.stats import outliers_influence

from tests.shown import as_number, coefficient_tables, numbers_after, numbers_in, orthonormal_columns, tables


def regress(y, x):
    return sm.OLS(y, sm.add_constant(x)).fit()


def names_in(text):
    return re.findall(r"`(\w+)`", text)


def added_variable_plot(shown):
    # The marked point is drawn last.
    scatter, added = (np.vstack([points.get_offsets().data for points in axes.collections]) for axes in shown.axes)
    simple, partial = (regress(points[:, 1], points[:, 0]) for points in (scatter, added))
    # What the other predictor explains of x is a linear function of that predictor, and so can stand in for it.
    full = regress(scatter[:, 1], np.column_stack([scatter[:, 0], scatter[:, 0] - added[:, 0]]))
    assert np.allclose(full.resid, partial.resid)
    slopes = [simple.params[1], full.params[1]]
    (letter,) = (key for key, option in shown.options[0].items() if np.allclose(numbers_in(option), slopes, atol=1e-6))
    side, sign = "above" if added[-1, 0] > 0 else "below", "positive" if full.resid[-1] > 0 else "negative"
    return [letter, shown.option(2, side, sign)]


def variance_inflation_factor(shown):
    (name,) = names_in(shown.prompts[0])
    (r_squared,) = (float(row[1]) for row in tables(shown.text)[0] if row[0].startswith(f"`{name} ~"))
    other, third, own, y = orthonormal_columns(30, 4).T
    x = np.sqrt(r_squared) * other + np.sqrt(1 - r_squared) * own
    collinear, uncorrelated = (regress(y, np.column_stack([column, other, third])) for column in (x, own))
    ratio = collinear.bse[1] / uncorrelated.bse[1]
    (given,) = numbers_after("standard error of", shown.prompts[1])
    vif = outliers_influence.variance_inflation_factor(collinear.model.exog, 1)
    return [vif, given * ratio if "actual" in shown.prompts[1] else given / ratio]


def data_with_printout(text):
    """Predictors and a response that have the printed correlations, estimates, standard errors and s."""
    (coefficients,) = coefficient_tables(text)
    names = list(coefficients)[1:]
    estimates, errors = np.array([[float(cell) for cell in coefficients[name][:2]] for name in names]).T
    correlations = pd.DataFrame(np.eye(3), names, names)
    for pair, value in tables(text)[0][1:]:
        first, second = names_in(pair)
        correlations.loc[first, second] = correlations.loc[second, first] = as_number(value)
    (s,), n = numbers_after("Residual standard error:", text), int(numbers_after("has data on", text)[0])
    columns = orthonormal_columns(n, 4)
    lengths = s * np.sqrt(np.diag(np.linalg.inv(correlations))) / errors
    X = pd.DataFrame(columns[:, :3] @ np.linalg.cholesky(correlations).T * lengths, columns=names)
    return X, X @ estimates + s * np.sqrt(n - 4) * columns[:, 3]


def quantity_asked(prompt, fit):
    question = prompt.partition("happen to")[2]
    if "R^2" in question:
        return fit.rsquared
    if "residual standard error" in question:
        return np.sqrt(fit.scale)
    by_phrase = {"standard error": fit.bse, "t value": fit.tvalues, "estimate": fit.params}
    (values,) = (values for phrase, values in by_phrase.items() if phrase in question)
    return values[names_in(question)[0]]


def large_f_with_small_t_values(shown):
    X, y = data_with_printout(shown.text)
    full = regress(y, X)
    assert full.f_pvalue < 0.001 and full.pvalues.iloc[1:].min() > 0.05
    # Collinearity costs precision and nothing else, and a t-test that does not reject proves nothing.
    false_claims = r"dropped|\binvalid|\bbiased|fewer than 95|t-tests show|must be|every slope|Taken alone|interaction"
    (sound,) = (letter for letter, option in shown.options[0].items() if not re.search(false_claims, option))

    smaller = regress(y, X.drop(columns=names_in(shown.prompts[1].partition(". ")[0])))
    ratio = quantity_asked(shown.prompts[1], smaller) / quantity_asked(shown.prompts[1], full)
    change = ["falls", "less than", "rises"][np.searchsorted([0.75, 1.25], ratio)]

    aim, step = shown.prompts[2], "as they are"
    if "p-value" in aim:
        step = "partial F-test"
    elif "the slope for" in aim:
        position = 1 + list(X).index(names_in(aim)[0])
        if outliers_influence.variance_inflation_factor(full.model.exog, position) > 5:
            step = "Collect"
    return [sound, shown.option(2, change), shown.option(3, step)]


def bias_without_errors(slope, coefficient):
    """With no errors, an estimate is equal to its mean. The kept predictor's own coefficient is 1."""
    kept, own = orthonormal_columns(20, 2).T
    return regress(kept + coefficient * (slope * kept + own), kept).params[1] - 1


def omitted_variable_bias(shown):
    text = " ".join(shown.text.split())
    omitted, coefficient = re.search(r"true coefficient of `(\w+)` in it is \$(\S+)\$", text).groups()
    (slope,) = (as_number(row[2]) for row in tables(shown.text)[0] if row[0].startswith(f"`{omitted} ~"))
    bias = bias_without_errors(slope, float(coefficient))
    (given,) = numbers_in(shown.prompts[1])

    story = shown.prompts[2]
    relation = ("to be higher" in story) - ("to be lower" in story)
    effect = (" rises as" in story) - (" falls as" in story)
    direction = ["less", "equal", "greater"][1 + round(bias_without_errors(relation, effect))]
    return [bias, given - bias if "Correct it" in shown.prompts[1] else given + bias, shown.option(3, direction)]
