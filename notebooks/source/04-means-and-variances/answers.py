"""Answers to the exercises of lecture 4."""

import numpy as np

from mlrlib import load_nyc
from tests.by_hand import design, ones_first


def covariance(recode=lambda nyc: nyc):
    nyc = recode(load_nyc())
    X = design(nyc, ["Food", "Decor", "East"])
    (sse,) = np.linalg.lstsq(X, nyc["Price"])[1]
    return sse / (len(X) - 4) * np.linalg.inv(X.T @ X)


def difference_by_recoding():
    # Beside Food + Decor, the coefficient of Decor is the difference between the two slopes.
    return np.sqrt(covariance(lambda nyc: nyc.assign(Food=nyc["Food"] + nyc["Decor"]))[2, 2])


def se(j):
    return np.sqrt(covariance()[j, j])


def variance_of(a):
    return a @ covariance() @ a


def ratio_from_weights(x):
    two_point = np.zeros(len(x))
    two_point[[x.argmin(), x.argmax()]] = np.array([-1, 1]) / np.ptp(x)
    least_squares = np.linalg.pinv(ones_first(x))[1]
    return two_point @ two_point / (least_squares @ least_squares)


def sxx(x):
    return len(x) * x.var()


RIGHT = {
    "decor_food_gap_se": [difference_by_recoding, lambda: round(difference_by_recoding(), 2)],
    "endpoint_variance_ratio": [ratio_from_weights, lambda x: 2 * sxx(x) / (max(x) - min(x)) ** 2],
}

WRONG = {
    "decor_food_gap_se": [
        (lambda: np.hypot(se(1), se(2)), "as uncorrelated"),
        (lambda: np.sqrt(variance_of([0, 1, 1, 0])), "sum of the slopes"),
        (lambda: np.sqrt(se(1) ** 2 + se(2) ** 2 - covariance()[1, 2]), "counts twice"),
        (lambda: variance_of([0, -1, 1, 0]), "variance of the difference"),
        (lambda: se(2) + se(1), "do not add"),
        (lambda: se(2) - se(1), "do not add"),
        (lambda: se(1) - se(2), "do not add"),
    ],
    "endpoint_variance_ratio": [
        (lambda x: sxx(x) / np.ptp(x) ** 2, "half the ratio"),
        (lambda x: np.ptp(x) ** 2 / (2 * sxx(x)), "upside down"),
        (lambda x: 2 * sxx(x) / np.ptp(x), "square of that constant"),
        (lambda x: 2 * sxx(x) / (x[-1] - x[0]) ** 2, "not sorted"),
        (lambda x: 2 * (x @ x) / np.ptp(x) ** 2, "about its mean"),
    ],
}
