"""Answers to the exercises of lecture 0."""

import numpy as np

from mlrlib import load_nyc


def gradient_by_differences():
    def f(b):
        return b[0] ** 2 + 3 * b[0] * b[1]

    return [(f([1, 2] + step) - f([1, 2] - step)) / 2 for step in np.eye(2)]


def sd_by_double_sum(a, V):
    return sum(a[i] * a[j] * V[i, j] for i in range(len(a)) for j in range(len(a))) ** 0.5


RIGHT = {
    "restaurant_count": [lambda: load_nyc().shape[0], lambda: 168],
    "largest_miss": [
        lambda prices, guesses: max(abs(price - guess) for (price,), guess in zip(prices, guesses, strict=True)),
        lambda prices, guesses: np.max(np.abs(prices - guesses.reshape(-1, 1))),
    ],
    "gradient_by_hand": [gradient_by_differences, lambda: (8, 3)],
    "weighted_sum_sd": [sd_by_double_sum, lambda a, V: np.linalg.norm(a @ np.linalg.cholesky(V))],
}

WRONG = {
    "restaurant_count": [
        (lambda: 167, "counts from 0"),
        (lambda: len(load_nyc().columns), "number of columns"),
        (lambda: load_nyc().size, "number of cells"),
    ],
    "largest_miss": [
        (lambda prices, guesses: np.max(abs(guesses - prices)), "every price with every guess"),
        (lambda prices, guesses: max(prices[:, 0] - guesses), "too low"),
        (lambda prices, guesses: max(guesses - prices[:, 0]), "too high"),
    ],
    "gradient_by_hand": [
        (lambda: [3, 8], "wrong order"),
        (lambda: [2, 3], "contains b₀ too"),
        (lambda: [7, 6], "swapped"),
    ],
    "weighted_sum_sd": [
        (lambda a, V: a.T @ V @ a, "is the variance"),
        (lambda a, V: np.sqrt(np.sum(a**2 * V.diagonal())), "covariances count"),
        (lambda a, V: np.sum(a * V.diagonal() ** 0.5), "do not add"),
        (lambda a, V: np.sqrt(a.T * V * a), "entry by entry"),
    ],
}
