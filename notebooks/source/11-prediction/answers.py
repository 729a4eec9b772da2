"""Answers to the exercises of lecture 11."""

import numpy as np
from scipy import stats

from tests.by_hand import hat_diagonal


def t_star(df):
    return stats.t.isf(0.025, df)


def h0_by_weights(X, x0):
    # The prediction is a weighted sum of the responses, and h₀ is the sum of the squared weights.
    return np.sum((x0 @ np.linalg.pinv(X)) ** 2)


def ratio_by_centring(X, x0):
    centre, DtD = X[:, 1:].mean(axis=0), np.atleast_2d(np.cov(X[:, 1:].T)) * (len(X) - 1)
    h = [1 / len(X) + (row[1:] - centre) @ np.linalg.solve(DtD, row[1:] - centre) for row in [x0, *X]]
    return h[0] / max(h[1:])


RIGHT = {
    "margin_for_average": [
        lambda s, h0, df, m: t_star(df) * np.hypot(s / m**0.5, s * h0**0.5),
        lambda s, h0, df, m: stats.t.interval(0.95, df, scale=(s**2 / m + s**2 * h0) ** 0.5)[1],
    ],
    "extrapolation_ratio": [lambda X, x0: h0_by_weights(X, x0) / hat_diagonal(X).max(), ratio_by_centring],
}

WRONG = {
    "margin_for_average": [
        (lambda s, h0, df, m: t_star(df) * s * (1 + h0) ** 0.5 / m**0.5, "share"),
        (lambda s, h0, df, m: t_star(df) * s / m**0.5, "left out the estimation error"),
        (lambda s, h0, df, m: t_star(df) * s * (1 + h0) ** 0.5, "one new response"),
        (lambda s, h0, df, m: t_star(df) * s * h0**0.5, "for the true mean"),
        (lambda s, h0, df, m: t_star(df) * s * (m**-0.5 + h0**0.5), "variances that add"),
        (lambda s, h0, df, m: stats.t.isf(0.05, df) * s * (1 / m + h0) ** 0.5, "90% interval"),
    ],
    "extrapolation_ratio": [
        (lambda X, x0: h0_by_weights(X, x0) / (X.shape[1] / len(X)), "average leverage"),
        (lambda X, x0: (1 + h0_by_weights(X, x0)) / hat_diagonal(X).max(), "own error"),
        (lambda X, x0: hat_diagonal(np.vstack([x0, X]))[0] / hat_diagonal(X).max(), "added the new row"),
        (lambda X, x0: h0_by_weights(X[:, 1:], x0[1:]) / hat_diagonal(X[:, 1:]).max(), "dropped the column of ones"),
    ],
}
