"""A second route to the key of each drill of lecture 0, from what the student is shown. See tests/shown.py."""

import re

import numpy as np

from tests.shown import matrices, orthonormal_columns


def mean_and_variance_of_a_linear_map(shown):
    mu, V = matrices(shown.text)
    # Ten equally likely outcomes that have this mean and this covariance matrix.
    outcomes = mu.ravel() + np.sqrt(10) * orthonormal_columns(10, 3) @ np.linalg.cholesky(V).T
    *weights, sign, constant = re.search(r"W = (\d) U_1 \+ (\d) U_2 \+ (\d) U_3 ([-+]) (\d+)", shown.text).groups()
    first, second = (int(entry) - 1 for entry in re.search(r"D = U_(\d) - U_(\d)", shown.text).groups())
    w = outcomes @ np.array(weights, dtype=float) + float(sign + constant)
    d = outcomes[:, first] - outcomes[:, second]
    return [w.mean(), w.var(), d.std(), np.cov(w, d, ddof=0)[0, 1]]
