"""A second route to the key of each drill of lecture 5, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
from scipy import optimize, stats

from tests.shown import numbers_after, numbers_in

REPEATS = 100_000
#: A simulated distribution function is this near the true one, and is further from each of the others.
NEAR = 0.006


def size_of_model(text):
    n = int(numbers_after("has data on", text)[0])
    return n, re.search(r"The predictors are .*", text)[0].count("`") // 2


def follows(values, distribution):
    probabilities = np.linspace(0.01, 0.99, 99)
    return np.abs(distribution.cdf(np.quantile(values, probabilities)) - probabilities).max() < NEAR


def distribution_of_a_quantity(shown):
    """Simulate both quantities, and compare them with the options."""
    n, p = size_of_model(shown.text)
    beta = np.ones(p + 1)
    for j, value in re.findall(r"\\beta_(\d) = ([-\d.]+)", shown.text):
        beta[int(j)] = float(value)
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(n), rng.normal(size=(n, p))])
    sigma = np.abs(beta[beta != 0]).min() / 2  # so that a slope that is not subtracted shows
    errors = rng.normal(0, sigma, (n, REPEATS))
    weights = np.linalg.pinv(X)
    estimates = weights @ (errors + (X @ beta)[:, None])
    fitted_errors = X @ (estimates - beta[:, None])
    residuals = errors - fitted_errors
    df = n - np.linalg.matrix_rank(X)
    s = np.sqrt((residuals**2).sum(axis=0) / df)

    numerator, denominator = re.search(r"\\frac\{(.*?)\}\{(.*)\}", shown.prompts[0]).groups()
    if r"a^\top" in numerator:
        a = rng.normal(size=p + 1)
        constant = -a @ beta
    else:
        j, *rest = numbers_in(numerator.replace(" ", ""))
        a, constant = np.eye(p + 1)[int(j)], sum(rest)
    scale = sigma if denominator.startswith(r"\sigma") else s
    ratio = (a @ estimates + constant) / (scale * np.linalg.norm(a @ weights))
    ratios = {
        r"^\$N": stats.norm(),
        f"on {df} df": stats.t(df),
        "Normal, but": stats.norm(ratio.mean(), ratio.std()),
    }
    first = next((option for option, distribution in ratios.items() if follows(ratio, distribution)), "Some other")

    vectors = {
        r"\\bar": errors - errors.mean(axis=0),
        r"X\\hat\\beta|e_i\^2|e\^\\top e|\\hat Y_i": residuals,
        r"H \\varepsilon|\\hat Y - X": fitted_errors,
        r"varepsilon_i|Y - X": errors,
        r"s\^2|\\hat\\sigma": s[None],
    }
    vector = next(vector for pattern, vector in vectors.items() if re.search(pattern, shown.prompts[1]))
    squares = (vector**2).sum(axis=0) / sigma**2
    k = round(squares.mean())
    second = f"on {k} df" if follows(squares, stats.chi2(k)) else "Some other"
    return [shown.option(1, first), shown.option(2, second)]


def interval_for_sigma(shown):
    """The values of sigma at which the observed s is just in a tail of its distribution."""
    n, p = size_of_model(shown.text)
    (sse,) = numbers_after(r"\{SSE\} =", shown.text)
    (level,) = numbers_after("to find a", shown.text)
    df, tail = n - p - 1, (1 - level / 100) / 2
    s = np.sqrt(sse / df)

    def sigma_with(probability):
        def excess(sigma):
            return stats.chi.cdf(s, df, scale=sigma / np.sqrt(df)) - probability

        return optimize.brentq(excess, s / 10, s * 10)

    limits = sorted([sigma_with(tail), sigma_with(1 - tail)])
    first, second = (limits["upper" in prompt] for prompt in shown.prompts)
    return [sse / first**2, second]
