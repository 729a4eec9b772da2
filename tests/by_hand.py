"""Textbook formulas that the answers share."""

import numpy as np
from numpy.linalg import inv
from scipy import stats

RIGHT = WRONG = {}  # every module in this folder is read for these two tables


def ones_first(columns):
    return np.c_[np.ones(len(columns)), columns]


def design(table, columns):
    return ones_first(table[columns])


def beta(X, y):
    return np.linalg.lstsq(X, y)[0]


def residuals(X, y):
    return y - X @ beta(X, y)


def hat_diagonal(X):
    return np.diag(X @ np.linalg.pinv(X))


def sse(X, y):
    return np.sum(residuals(X, y) ** 2)


def sst(y):
    return np.sum((y - np.mean(y)) ** 2)


def df(X):
    return X.shape[0] - X.shape[1]


def s2(X, y, divisor=df):
    return sse(X, y) / divisor(X)


def se(X, y, divisor=df):
    return np.sqrt(s2(X, y, divisor) * np.diag(inv(X.T @ X)))


def t_star(X, level):
    return stats.t.ppf(1 - (1 - level) / 2, df(X))


DIVISORS = [
    (lambda X: len(X), "by n."),
    (lambda X: len(X) - 1, "by n − 1"),
    (lambda X: len(X) - 2, "by n − 2"),
    (lambda X: len(X) - (X.shape[1] - 1), "forgets the intercept"),
    (lambda X: len(X) - X.shape[1] - 1, "intercept twice"),
]
MULTIPLIERS = [
    (lambda X, level: stats.norm.interval(level)[1], "normal quantile"),
    (lambda X, level: 1.96, "1.96"),
    (lambda X, level: stats.t.ppf(level, df(X)), "1 − α quantile"),
    (lambda X, level: stats.t.isf(level / 2, df(X)), "level as α"),
    (lambda X, level: stats.t.ppf((1 - level) / 2, df(X)), "wrong way round"),
    (lambda X, level: stats.t.interval(level, len(X) - 1)[1], "degrees of freedom"),
    (lambda X, level: stats.t.interval(level, df(X) + 1)[1], "degrees of freedom"),
]


def each(slips, answer):
    """One wrong answer for each slip, which `answer` takes as its first argument."""
    return [(lambda *case, slip=slip: answer(slip, *case), phrase) for slip, phrase in slips]
