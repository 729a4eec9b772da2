import numpy as np
import pandas as pd
from scipy import stats

from mlrlib import load_housing, load_nyc
from tests.by_hand import DIVISORS, MULTIPLIERS, beta, design, df, each, s2, se, t_star


def intervals(multiplier, X, y, level):
    return np.c_[beta(X, y) - multiplier(X, level) * se(X, y), beta(X, y) + multiplier(X, level) * se(X, y)]


def miscounted(error):
    return lambda X: df(X) + error


def miscounted_intervals(divisor, X, y, level):
    return np.transpose(stats.t.interval(level, divisor(X), beta(X, y), se(X, y, divisor)))


def table(X, y, tails=2, distribution=lambda X: stats.t(df(X)), divisor=df, absolute=abs):
    errors = se(X, y, divisor)
    t = beta(X, y) / errors
    return pd.DataFrame(
        {"estimate": beta(X, y), "std_error": errors, "t": t, "p": tails * distribution(X).cdf(-absolute(t))}
    )


def decor_t(variance=None):
    """With Decor + Service in place of Service, the slope of Decor is the difference between the two."""
    nyc = load_nyc().eval("Both = Decor + Service")
    X, original = design(nyc, ["Decor", "Both", "East"]), design(nyc, ["Decor", "Service", "East"])
    V = s2(original, nyc.Price) * np.linalg.inv(original.T @ original)[1:3, 1:3]
    return beta(X, nyc.Price)[1] / (np.sqrt(variance(V)) if variance else se(X, nyc.Price)[1])


def age(level):
    X = design(load_housing(), ["age", "distance_to_transit", "num_stores", "lat"])
    return intervals(t_star, X, load_housing().price_per_unit_area, level)[1]


RIGHT = {
    "t_statistics": [lambda X, y, null: (beta(X, y) - null) / se(X, y)],
    "p_values": [lambda t, df: 2 * stats.t.cdf(-abs(t), df), lambda t, df: stats.f.sf(t**2, 1, df)],
    "confidence_intervals": [
        lambda X, y, level: intervals(t_star, X, y, level),
        lambda X, y, level: stats.t.interval(level, df(X), beta(X, y), se(X, y)),
    ],
    "coefficient_table": [table, lambda X, y: table(X, y).iloc[:, ::-1], lambda X, y: table(X, y).to_numpy()],
    "decor_claim_p_value": [lambda: 1 - stats.t.cdf(decor_t(), 164)],
    "decade_interval": [lambda: tuple(10 * age(0.9))],
}

WRONG = {
    "t_statistics": [
        *each(DIVISORS, lambda divisor, X, y, null: (beta(X, y) - null) / se(X, y, divisor)),
        (lambda X, y, null: beta(X, y) / se(X, y), "against 0"),
        (lambda X, y, null: (null - beta(X, y)) / se(X, y), "reversed"),
        (lambda X, y, null: abs(beta(X, y) - null) / se(X, y), "dropped the signs"),
        (lambda X, y, null: (beta(X, y) - null) / se(X, y) ** 2, "by the variance"),
        (lambda X, y, null: (beta(X, y) - null) / (se(X, y) / s2(X, y) ** 0.5), "leave out σ̂"),
    ],
    "p_values": [
        (lambda t, df: stats.t.sf(abs(t), df), "one-sided"),
        (lambda t, df: 2 * (1 - stats.t.cdf(t, df)), "absolute value"),
        (lambda t, df: 2 * stats.t.cdf(t, df), "absolute value"),
        (lambda t, df: 2 * stats.norm.cdf(-abs(t)), "normal distribution"),
        (lambda t, df: 2 * (1 - stats.norm.cdf(abs(t))), "normal distribution"),
        (lambda t, df: 1 - stats.t.cdf(abs(t), df), "one-sided"),
        (lambda t, df: 2 - 2 * stats.t.cdf(abs(t), df), "exactly 0"),
        (lambda t, df: 2 * stats.t.sf(abs(t), df - 1), "subtracted 1"),
    ],
    "confidence_intervals": [
        *each([*MULTIPLIERS, (lambda X, level: 1, "one standard error")], intervals),
        *each([(miscounted(1), "off by one"), (miscounted(-1), "off by one")], miscounted_intervals),
    ],
    "coefficient_table": [
        (lambda X, y: table(X, y, tails=1), "one-sided"),
        (lambda X, y: table(X, y, distribution=lambda X: stats.norm), "normal distribution"),
        (lambda X, y: table(X, y, distribution=lambda X: stats.t(len(X) - 1)), "degrees of freedom"),
        (lambda X, y: table(X, y, distribution=lambda X: stats.t(df(X) + 1)), "degrees of freedom"),
        (lambda X, y: table(X, y, distribution=lambda X: stats.t(df(X) - 1), divisor=miscounted(-1)), "off by one"),
        (lambda X, y: table(X, y, absolute=np.asarray), "absolute value"),
    ],
    "decor_claim_p_value": [
        (lambda: stats.t.sf(decor_t(lambda V: np.sqrt(np.diag(V)).sum() ** 2), 164), "do not add"),
        (lambda: 2 * stats.t.sf(decor_t(), 164), "two-sided"),
        (lambda: stats.t.cdf(decor_t(), 164), "wrong tail"),
        (lambda: stats.t.sf(decor_t(np.trace), 164), "uncorrelated"),
        (lambda: stats.t.sf(decor_t(np.sum), 164), "slopes' sum"),
        (lambda: stats.t.sf(decor_t(lambda V: V[0, 0]), 164), "fixed number"),
    ],
    "decade_interval": [
        (lambda: age(0.9), "one year"),
        (lambda: 10 * age(0.95), "95%"),
        (lambda: 10 * age(0.8), "80%"),
    ],
}
