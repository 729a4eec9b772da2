"""Answers to the exercises of lecture 15."""

import numpy as np
from numpy.linalg import inv
from scipy import stats

from mlrlib import load_nyc
from tests.by_hand import ones_first


def slope_variance(x, variances):
    X = ones_first(x)
    return (inv(X.T @ X) @ X.T @ np.diag(variances) @ X @ inv(X.T @ X))[1, 1]


def sd_by_weighted_average(x, sds):
    squares = (x - np.mean(x)) ** 2
    return np.sqrt(np.average(sds**2, weights=squares) / squares.sum())


def variance_of_difference(groups, power):
    return sum(np.sum((g - g.mean()) ** 2) / (1 - 1 / len(g)) ** power / len(g) ** 2 for g in groups)


def from_t_test(first, second, equal_var):
    return (first.mean() - second.mean()) / stats.ttest_ind(first, second, equal_var=equal_var).statistic


def slope_of_averages(multiplier):
    """polyfit's w multiplies the rows, so it is the square root of the weight."""
    prices = load_nyc().groupby("Decor")["Price"]
    return np.polyfit(prices.mean().index, prices.mean(), 1, w=multiplier(prices.size().to_numpy()))[0]


RIGHT = {
    "real_sd_of_slope": [lambda x, sds: np.sqrt(slope_variance(x, sds**2)), sd_by_weighted_average],
    "hc2_for_two_groups": [
        lambda first, second: np.sqrt(variance_of_difference([first, second], 1)),
        lambda first, second: from_t_test(first, second, equal_var=False),
    ],
    "decor_slope_from_averages": [
        lambda: slope_of_averages(np.sqrt),
        lambda: round(np.polyfit(load_nyc()["Decor"], load_nyc()["Price"], 1)[0], 4),
    ],
}

WRONG = {
    "real_sd_of_slope": [
        (lambda x, sds: np.sqrt(np.mean(sds**2) / (len(x) * np.var(x))), "plain average"),
        (lambda x, sds: np.polyfit(x, x, 1, w=1 / sds, cov="unscaled")[1][0, 0] ** 0.5, "weighted least squares"),
        (lambda x, sds: slope_variance(x, sds**2), "variance of the slope"),
        (lambda x, sds: np.sqrt(slope_variance(x, sds)), "variances that add"),
        (lambda x, sds: np.sqrt(np.sum(x**2 * sds**2)) / np.sum(x**2), "did not centre"),
    ],
    "hc2_for_two_groups": [
        (lambda first, second: np.sqrt(np.var(first) / len(first) + np.var(second) / len(second)), "This is HC0"),
        (lambda first, second: np.sqrt(variance_of_difference([first, second], 2)), "This is HC3"),
        (lambda first, second: from_t_test(first, second, equal_var=True), "pools"),
        (lambda first, second: variance_of_difference([first, second], 1), "its square root"),
        (lambda first, second: stats.sem(first) + stats.sem(second), "Add their variances"),
    ],
    "decor_slope_from_averages": [
        (lambda: slope_of_averages(np.ones_like), "no weights"),
        (lambda: slope_of_averages(lambda count: 1 / np.sqrt(count)), "Use the reciprocals"),
        (lambda: slope_of_averages(lambda count: count**0.25), "one over the standard deviation"),
        (lambda: slope_of_averages(lambda count: count), "squares of the right ones"),
    ],
}
