"""A second route to the key of each drill of lecture 3, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm

from tests.shown import as_number, numbers_after, tables


def missing_residuals(shown):
    groups, x, y, printed = zip(*tables(shown.text)[0][1:], strict=True)
    X = np.column_stack([np.ones(len(x)), np.array(x, float), np.array(groups) == groups[0]])
    residuals = sm.OLS(np.array(y, float), X).fit().resid
    for cell, residual in zip(printed, residuals, strict=True):
        assert cell.isalpha() or np.isclose(as_number(cell), residual)
    return [residuals[printed.index(letter)] for letter in "ABC"]


def any_fit(text):
    """A fit to random numbers, with as many observations and predictors as the story has."""
    n = int(numbers_after("has data on", text)[0])
    p = len(re.findall(r"`\w+`", text)) - 1
    values = np.random.default_rng(0).normal(size=(n, p + 1))
    return sm.OLS(values[:, 0], sm.add_constant(values[:, 1:])).fit()


class Matrix(np.ndarray):
    """An array for which * and ** are the matrix product and power."""

    def __mul__(self, other):
        return self @ other

    def __pow__(self, power):
        return np.linalg.matrix_power(self, power)


def value_of(latex, fit):
    """Work out an expression by turning its LaTeX into Python."""
    X, identity = fit.model.exog, np.eye(int(fit.nobs))
    hat = np.column_stack([X @ np.linalg.lstsq(X, column)[0] for column in identity])
    vectors = {"Y": fit.model.endog, "F": fit.fittedvalues, "e": fit.resid, "b": fit.params}
    symbols = {"X": X, "I": identity, "H": hat} | {name: vector[:, None] for name, vector in vectors.items()}
    code = re.sub(r"\\lVert(.*?)\\rVert\^2", r"(\1)^\\top(\1)", latex)
    for old, new in [
        (r"\hat Y", "F"),
        (r"\hat\beta", "b"),
        (r"^\top", ".T"),
        ("^{-1}", "**-1"),
        ("^", "**"),
        (" ", ""),
    ]:
        code = code.replace(old, new)
    code = re.sub(r"(?<=[\w)])(?=[A-Za-z(])", "*", code)
    return np.asarray(eval(code, {name: value.view(Matrix) for name, value in symbols.items()}))


def hat_matrix_algebra(shown):
    fit = any_fit(shown.text)
    *values, last = (value_of(prompt.split("$")[1], fit) for prompt in shown.prompts)
    letters = []
    for value, options in zip(values, shown.options, strict=False):
        (letter,) = (key for key in options if np.allclose(value_of(options[key].strip("$"), fit), value))
        letters.append(letter)
    return [*letters, round(np.trace(last))]


def missing_leverage(shown):
    cells = [cell for _, cell in tables(shown.text)[0][1:]]
    total = any_fit(shown.text).get_influence().hat_matrix_diag.sum()
    leverage = total - sum(float(cell) for cell in cells if cell != "?")
    assert numbers_after("observation", shown.prompts[0]) == [cells.index("?") + 1]
    # A regression through the origin whose first observation has this leverage, and whose responses were all zero.
    (rise,) = numbers_after("by adding", shown.prompts[1])
    fit = sm.OLS([rise, 0], np.sqrt([leverage, 1 - leverage])).fit()
    return [leverage, fit.resid[0] if "residual" in shown.prompts[1] else fit.fittedvalues[0]]
