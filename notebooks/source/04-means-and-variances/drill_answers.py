"""A second route to the key of each drill of lecture 4, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm
from scipy import optimize

from tests.shown import matrices, numbers_after, orthonormal_columns, tables


def fit_with_sse(n, p, sse):
    columns = orthonormal_columns(n, p + 1)
    return sm.OLS(np.sqrt(sse) * columns[:, p], sm.add_constant(columns[:, :p])).fit()


def residual_standard_error(shown):
    n = int(numbers_after("has data on", shown.text)[0])
    p = re.search(r"The predictors are .*", shown.text)[0].count("`") // 2
    (sse,) = numbers_after(r"\\mathrm\{SSE\} =", shown.text)
    (s,) = numbers_after("Residual standard error:", shown.text)
    kept = re.search(r"Call: .*", shown.text)[0].count("+") + 1
    smaller = optimize.brentq(lambda guess: fit_with_sse(n, kept, guess).scale - s**2, sse, 1000 * sse, rtol=1e-6)
    return [np.sqrt(fit_with_sse(n, p, sse).scale), smaller]


def standard_error_from_a_matrix(shown):
    (C,) = matrices(shown.text)
    (s,) = numbers_after("The residual standard error is", shown.text)
    # A design with this C, and one residual degree of freedom, which is in the last row.
    X = np.vstack([np.linalg.cholesky(np.linalg.inv(C)).T, np.zeros(3)])
    fit = sm.OLS([0, 0, 0, s], X).fit()
    name = re.search(r"`\w+`", shown.prompts[0])[0]
    j = int(re.search(rf"x_(\d)\$ is {name}", shown.text)[1])
    return [fit.bse[j], fit.cov_params()[1, 2]]


def rival_linear_estimator(shown):
    x = np.array(tables(shown.text)[0][1][1:], float)
    intercept, slope, sigma = (numbers_after(rf"\$\\{name} =", shown.text)[0] for name in ("beta_0", "beta_1", "sigma"))
    numerator, divisor = re.search(r"\\frac\{(.*)\}\{(\d+)\}", shown.text).groups()
    terms = re.findall(r"(-?)(\d?)Y_(\d)", numerator.replace(" ", ""))

    def rival(y):
        return sum(int(sign + (size or "1")) * y[int(i) - 1] for sign, size, i in terms) / int(divisor)

    # Errors of plus or minus sigma satisfy A1 to A4, and there are only 16 equally likely samples.
    samples = [intercept + slope * x + sigma * (2 * np.array(signs) - 1) for signs in np.ndindex(2, 2, 2, 2)]
    rivals = [rival(y) for y in samples]
    least_squares = [np.polyfit(x, y, 1)[0] for y in samples]
    is_unbiased = np.allclose([rival(np.ones(4)), rival(x)], [0, 1])
    statement = ("is unbiased", "at least") if is_unbiased else ("is biased", "does not compare")
    return [np.mean(rivals), np.var(rivals), np.var(least_squares), shown.option(4, *statement)]


def fewest_assumptions(prompt):
    if re.search("normal distribution|chance", prompt):
        return "A1 to A5"
    if re.search(r"variance|sigma|best", prompt):
        return "A1 to A4"
    if re.search("unbiased|mean zero|repeated samples", prompt):
        return "A1 and A2"
    return "A2 alone"


def assumptions_behind_a_result(shown):
    situation, *claims = re.split(r"\(i+\)", shown.prompts[2])
    if re.search("curved|not in the model|positive mean", situation):
        still_true = []
    elif re.search("variance of the errors|less precise|spread out|error.* correlated", situation):
        still_true = ["A1 and A2"]
    else:
        still_true = ["A1 and A2", "A1 to A4"]
    holds = tuple(fewest_assumptions(claim) in still_true for claim in claims)
    options = {(True, True): "Both", (True, False): r"^\(i\)", (False, True): r"^\(ii\)", (False, False): "Neither"}
    lists = [shown.option(part, fewest_assumptions(shown.prompts[part - 1])) for part in (1, 2)]
    return [*lists, shown.option(3, options[holds])]
