import numpy as np
import pandas as pd
from numpy.linalg import inv, pinv
from scipy import stats

from mlrlib import load_housing
from tests.by_hand import MULTIPLIERS, beta, design, df, each, hat_diagonal, s2, sse, sst, t_star


def scaled(C, power=0.5):
    D = np.diag(np.diag(C) ** -power)
    return D @ C @ D


def tolerances(X, total=sst):
    return np.array([sse(np.delete(X, j, 1), X[:, j]) / total(X[:, j]) for j in range(1, X.shape[1])])


def pairwise_vif(X):
    r = np.corrcoef(X[:, 1:], rowvar=False)
    return [1 / (1 - max(np.delete(row, j) ** 2)) for j, row in enumerate(r)]


def interval(se_factor, X, y, new, level, multiplier=t_star, row=lambda new: np.insert(new, 0, 1)):
    x0 = row(new)
    centre = x0 @ beta(X, y)
    margin = multiplier(X, level) * s2(X, y) ** 0.5 * se_factor(x0 @ inv(X.T @ X) @ x0)
    return centre - margin, centre + margin


def miscounted(se_factor, X, y, new, level):
    x0, used = np.r_[1, new], df(X) - 1
    return stats.t.interval(level, used, x0 @ beta(X, y), (sse(X, y) / used) ** 0.5 * se_factor(x0 @ inv(X.T @ X) @ x0))


def single(h):
    return np.sqrt(1 + h)


def interval_mistakes(se_factor):
    return [
        *each(MULTIPLIERS, lambda multiplier, *case: interval(se_factor, *case, multiplier=multiplier)),
        (lambda *case: interval(se_factor, *case, row=np.asarray), "no 1 in front"),
        (lambda *case: interval(se_factor, *case, row=lambda new: np.insert(new, 0, 0)), "no 1 in front"),
        (lambda *case: interval(se_factor, *case, row=lambda new: np.append(new, 1)), "at the end"),
        (lambda *case: miscounted(se_factor, *case), "off by one"),
    ]


def house(se_factor):
    housing = load_housing().eval("log_distance = log(distance_to_transit)")
    X = design(housing, ["age", "log_distance", "num_stores"])
    return interval(se_factor, X, np.log(housing.price_per_unit_area), np.array([12, np.log(650), 5]), 0.9)


RIGHT = {
    "estimate_correlations": [lambda X: scaled(inv(X.T @ X))],
    "vif": [lambda X: 1 / tolerances(X), lambda X: np.diag(inv(np.corrcoef(X[:, 1:].T)))],
    "leverage": [hat_diagonal, lambda X: (np.linalg.qr(X).Q ** 2).sum(axis=1)],
    "mean_interval": [lambda *case: interval(np.sqrt, *case)],
    "prediction_interval": [lambda *case: interval(single, *case)],
    "asking_price_range": [lambda: np.exp(house(single))],
}

WRONG = {
    "estimate_correlations": [
        (lambda X: pd.DataFrame(X[:, 1:]).corr(), "between the predictors"),
        (lambda X: np.corrcoef(X, rowvar=False), "between the predictors"),
        (lambda X: inv(X.T @ X), "covariance matrix"),
        (lambda X: scaled(inv(X.T @ X), 1), "by the variances"),
    ],
    "vif": [
        (pairwise_vif, "pairwise"),
        (tolerances, "1 − Rⱼ²"),
        (lambda X: 1 - tolerances(X), "That is Rⱼ²"),
        (lambda X: 1 / tolerances(X, lambda x: x @ x), "uncentred"),
    ],
    "leverage": [
        (lambda X: X @ pinv(X), "all of H"),
        (lambda X: 1 - hat_diagonal(X), "I − H"),
        (lambda X: (X @ pinv(X)).sum(axis=1), "each row of H"),
        (lambda X: hat_diagonal(X[:, 1:]), "column of ones"),
    ],
    "mean_interval": [
        *interval_mistakes(np.sqrt),
        (lambda *case: interval(single, *case), "is the prediction interval"),
        (lambda *case: interval(lambda h: h, *case), "under the square root"),
    ],
    "prediction_interval": [
        *interval_mistakes(single),
        (lambda *case: interval(np.sqrt, *case), "is the confidence interval"),
        (lambda *case: interval(lambda h: 1, *case), "estimation error"),
        (lambda *case: interval(lambda h: 1 + h**0.5, *case), "variances that add"),
    ],
    "asking_price_range": [
        (lambda: house(single), "log of the price"),
        (lambda: np.exp(house(np.sqrt)), "selling one"),
        (lambda: np.exp([np.mean(house(single)), *house(single)]), "two ends"),
    ],
}
