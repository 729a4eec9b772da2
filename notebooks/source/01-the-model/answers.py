"""Answers to the exercises of lecture 1."""

import numpy as np
import pandas as pd

from mlrlib import load_nyc
from tests.by_hand import beta, design, ones_first

RATINGS = ["Food", "Decor", "Service"]


def beta_hat():
    nyc = load_nyc()
    return beta(design(nyc, RATINGS), nyc["Price"])


def price(food, decor, service):
    return beta_hat() @ [1, food, decor, service]


def simple_slopes():
    nyc = load_nyc()
    return np.array([np.polyfit(nyc[rating], nyc["Price"], 1)[0] for rating in RATINGS])


def by_loop(labels, levels):
    columns = np.zeros((len(labels), len(levels) - 1))
    for i, label in enumerate(labels):
        if label != levels[0]:
            columns[i, levels.index(label) - 1] = 1
    return columns


def stacked(labels, levels):
    return np.column_stack([labels == level for level in levels])


RIGHT = {
    "fitted_price_gap": [lambda: price(23, 16, 21) - price(19, 21, 18), lambda: beta_hat()[1:] @ [4, -5, 3]],
    "indicator_columns": [
        by_loop,
        lambda labels, levels: stacked(labels, levels[1:]),
        lambda labels, levels: pd.get_dummies(pd.Categorical(labels, levels), drop_first=True),
    ],
}

WRONG = {
    "fitted_price_gap": [
        (lambda: [price(23, 16, 21), price(19, 21, 18)], "two fitted prices"),
        (lambda: price(19, 21, 18) - price(23, 16, 21), "sign is reversed"),
        (lambda: price(4, -5, 3), "kept the intercept"),
        (lambda: simple_slopes() @ [4, -5, 3], "three simple regressions"),
        (lambda: 4 * beta_hat()[0] - 5 * beta_hat()[1] + 3 * beta_hat()[2], "misaligned"),
        (lambda: price(23, 16, 21), "first restaurant alone"),
    ],
    "indicator_columns": [
        (stacked, "dummy variable trap"),
        (lambda labels, levels: stacked(labels, levels)[:, :-1], "left out the last level"),
        (lambda labels, levels: pd.get_dummies(labels, drop_first=True), "alphabetical"),
        (lambda labels, levels: ones_first(by_loop(labels, levels)), "included the column of ones"),
        (lambda labels, levels: [levels.index(label) for label in labels], "numbered the levels"),
        (lambda labels, levels: np.array([labels == level for level in levels[1:]]), "transposed"),
    ],
}
