"""Answers to the exercises of lecture 5."""

import math

import numpy as np
from scipy import stats


def sd(X, sigma, j):
    return sigma * np.linalg.norm(np.linalg.pinv(X)[j])


def quantiles(df, level=0.95):
    return np.array(stats.chi2.interval(level, df))


RIGHT = {
    "chance_of_wrong_sign": [
        lambda X, beta, sigma, j: math.erfc(abs(beta[j]) / sd(X, sigma, j) / math.sqrt(2)) / 2,
        lambda X, beta, sigma, j: stats.norm(abs(beta[j]), sd(X, sigma, j)).cdf(0),
    ],
    "limits_for_sigma": [
        lambda s, df: sorted(np.sqrt(df * s**2 / quantiles(df))),
        lambda s, df: tuple(np.sqrt(stats.invgamma(df / 2, scale=df * s**2 / 2).interval(0.95))),
    ],
}

WRONG = {
    "chance_of_wrong_sign": [
        (lambda X, beta, sigma, j: stats.norm(beta[j], sd(X, sigma, j)).cdf(0), "negative estimate"),
        (lambda X, beta, sigma, j: stats.norm.cdf(abs(beta[j]) / sd(X, sigma, j)), "right sign"),
        (lambda X, beta, sigma, j: 2 * stats.norm.cdf(-abs(beta[j]) / sd(X, sigma, j)), "both tails"),
        (lambda X, beta, sigma, j: stats.norm(abs(beta[j]), sd(X, sigma, j) ** 2).cdf(0), "variance as the scale"),
        (
            lambda X, beta, sigma, j: stats.t(len(X) - len(beta)).cdf(-abs(beta[j]) / sd(X, sigma, j)),
            "the t distribution",
        ),
    ],
    "limits_for_sigma": [
        (lambda s, df: sorted(df * s**2 / quantiles(df)), "for the variance"),
        (lambda s, df: np.sqrt(df * s**2 / quantiles(df)), "wrong order"),
        (lambda s, df: s * np.sqrt(quantiles(df) / df), "would fall"),
        (lambda s, df: sorted(np.sqrt(df * s**2 / quantiles(df, 0.9))), "90% interval"),
    ],
}
