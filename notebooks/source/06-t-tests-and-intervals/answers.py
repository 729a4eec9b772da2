"""Answers to the exercises of lecture 6."""

import numpy as np
from scipy import optimize, special, stats


def upper_tail_by_beta_function(estimate, std_error, value, df):
    t = (estimate - value) / std_error
    beyond = special.betainc(df / 2, 0.5, df / (df + t**2)) / 2
    return beyond if t > 0 else 1 - beyond


def p_by_stretching(lower, upper, level, df):
    # The p-value is the α at which the interval just touches zero.
    centre, unit = (lower + upper) / 2, (upper - lower) / np.ptp(stats.t.interval(level, df))
    return optimize.brentq(lambda alpha: stats.t.isf(alpha / 2, df) * unit - abs(centre), 1e-9, 1)


def from_interval(width_in_errors, tails=2):
    def answer(lower, upper, level, df):
        std_error = (upper - lower) / width_in_errors(level, df)
        return tails * stats.t.cdf(-abs(lower + upper) / 2 / std_error, df)

    return answer


def t_star(level, df):
    return stats.t.isf((1 - level) / 2, df)


RIGHT = {
    "p_value_for_greater": [lambda b, se, c, df: stats.t.cdf((c - b) / se, df), upper_tail_by_beta_function],
    "p_value_from_interval": [from_interval(lambda level, df: 2 * t_star(level, df)), p_by_stretching],
    "contrast_with_error": [
        lambda b, cov, a: (np.sum(a * b), np.sum(np.outer(a, a) * cov) ** 0.5),
        lambda b, cov, a: [b.dot(a), np.linalg.norm(a @ np.linalg.cholesky(cov))],
    ],
}

WRONG = {
    "p_value_for_greater": [
        (lambda b, se, c, df: 2 * stats.t.cdf(-abs(b - c) / se, df), "two-sided"),
        (lambda b, se, c, df: stats.t.cdf(-abs(b - c) / se, df), "dropped the sign"),
        (lambda b, se, c, df: stats.t(df).cdf((b - c) / se), "lower tail"),
        (lambda b, se, c, df: stats.t(df).sf(b / se), "against zero"),
        (lambda b, se, c, df: stats.norm.sf(b, loc=c, scale=se), "normal distribution"),
        (lambda b, se, c, df: 1 - stats.t(df).cdf((b - c) / se), "rounded it to 0"),
    ],
    "p_value_from_interval": [
        (from_interval(lambda level, df: 2 * stats.t.ppf(level, df)), "all of α"),
        (from_interval(t_star), "twice what it should be"),
        (from_interval(lambda level, df: 2 * stats.norm.isf((1 - level) / 2)), "normal distribution"),
        (from_interval(lambda level, df: 2 * t_star(level, df), tails=1), "one tail"),
    ],
    "contrast_with_error": [
        (lambda b, cov, a: (a @ b, a.T @ cov @ a), "the variance"),
        (lambda b, cov, a: (a @ b, np.linalg.norm(a * np.sqrt(cov.diagonal()))), "only the diagonal"),
        (lambda b, cov, a: (a @ b, np.sum(a * cov.diagonal() ** 0.5)), "do not add"),
    ],
}
