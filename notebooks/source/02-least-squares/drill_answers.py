"""A second route to the key of each drill of lecture 2, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm

from tests.shown import as_number, matrices, numbers_after, orthonormal_columns, tables


def estimates_from_matrices(shown):
    XtX, XtY, scaled_inverse = matrices(shown.text)
    (divisor,) = numbers_after(r"\\frac\{1\}\{", shown.text)
    assert np.allclose(XtX @ scaled_inverse / divisor, np.eye(3))
    # Three rows with the same cross products as the experiment.
    X = np.linalg.cholesky(XtX).T
    y = np.linalg.solve(X.T, XtY.ravel())
    (asked,) = numbers_after("x_", shown.prompts[1])
    (kept,) = numbers_after(r"regressed on \$x_", shown.prompts[2])
    full = sm.OLS(y, X).fit().params
    return [full[0], full[int(asked)], sm.OLS(y, X[:, [0, int(kept)]]).fit().params[1]]


def sample_size(text):
    return int(numbers_after("has data on", text)[0])


def line_through(n, means, covariance):
    """The slope and the intercept for data that have exactly these moments."""
    x, y = (means + np.sqrt(n - 1) * orthonormal_columns(n, 2) @ np.linalg.cholesky(covariance).T).T
    return list(sm.OLS(y, sm.add_constant(x)).fit().params[::-1])


def line_from_sums(shown):
    n = sample_size(shown.text)
    x, y, xx, xy, yy = (as_number(value) for _, value in tables(shown.text)[0][1:])
    X = np.linalg.cholesky([[n, x, y], [x, xx, xy], [y, xy, yy]]).T
    return list(sm.OLS(X[:, 2], X[:, :2]).fit().params[::-1])


def line_from_correlation(shown):
    means, sds = np.array([[as_number(cell) for cell in row[1:]] for row in tables(shown.text)[0][1:]]).T
    (r,) = numbers_after(r"\$r =", shown.text)
    return line_through(sample_size(shown.text), means, np.outer(sds, sds) * [[1, r], [r, 1]])


def conversion_factor(text):
    """What the values are multiplied by, from a fact such as "1 hour is 60 minutes", or from the units' names."""
    if "from thousands of dollars to dollars." in text:
        return 1000
    if "from euros to hundreds of euros." in text:
        return 0.01
    old, new, size, smaller = re.search(r"from (.+) to (.+), where 1 .+ is \D*([\d.]+) (.+)\.", text).groups()
    assert smaller in (old, new)
    return float(size) if smaller == new else 1 / float(size)


def new_units_and_centring(shown):
    before, after = tables(shown.text)
    names = [row[0] for row in before[2:]]
    estimates, ses, _ = np.array([[as_number(cell) for cell in row[1:]] for row in before[1:]]).T
    (r_squared,) = numbers_after(r"has \$R\^2 =", shown.text)
    # Data with the printed estimates and slopes' standard errors. Their R² is not the printed one, since the
    # predictors' correlation is not shown, so we carry over only the ratio by which it changes.
    n = sample_size(shown.text)
    basis = orthonormal_columns(n, 3)
    X = basis[:, :2] / ses[1:]
    y = estimates[0] + X @ estimates[1:] + np.sqrt(n - 3) * basis[:, 2]
    first = sm.OLS(y, sm.add_constant(X)).fit()

    centred, centre = re.search(r"`(\w+)` is centred.*subtracting ([\d.]+)", shown.text).groups()
    X[:, names.index(centred)] -= float(centre)
    converted = re.search(r"`(\w+)` is converted", shown.text)[1]
    if converted in names:
        X[:, names.index(converted)] *= conversion_factor(shown.text)
    else:
        y = y * conversion_factor(shown.text)
    fit, j = sm.OLS(y, sm.add_constant(X)).fit(), 1 + names.index(after[2][0])
    return [fit.params[0], fit.params[j], fit.bse[j], fit.tvalues[j], r_squared * fit.rsquared / first.rsquared]


def variables_as_defined(text):
    rng, n, variables = np.random.default_rng(0), 90, {}
    for line in re.findall(r"(?m)^- .*", text):
        first, second = rng.uniform(1, 9, (2, n))
        if "converted" in line:
            values = [first, 1.7 * first]
        elif "their total" in line:
            values = [first, second, first + second]
        elif "percentages" in line:
            values = 100 * rng.dirichlet([3, 3, 3], n).T
        else:
            assert "indicators" in line
            values = np.eye(3)[np.arange(n) % 3].T
        names = re.findall(r"`(\w+)`", line)
        assert not variables.keys() & names
        variables.update(zip(names, values, strict=True))
    return variables | {"ones": np.ones(n), "log": np.log}


def redundant_columns(listed, variables):
    code = listed.replace(r"$\mathbf{1}$", "ones")
    code = code.translate(str.maketrans({"`": "", "−": "-", "×": "*", "²": "**2", "³": "**3"}))
    X = np.column_stack(eval(code, dict(variables)))
    return X.shape[1] - np.linalg.matrix_rank(X / np.linalg.norm(X, axis=0), tol=1e-11)


def full_column_rank(shown):
    variables = variables_as_defined(shown.text)
    wants_dependent = "**not**" in shown.prompts[0]
    options = shown.options[0]
    (letter,) = (key for key in options if (redundant_columns(options[key], variables) > 0) == wants_dependent)
    return [letter, redundant_columns(re.search(r"the columns (.*)\. What", shown.prompts[1])[1], variables)]
