"""Answers to the exercises of lecture 13."""

import math

import numpy as np

from mlrlib import load_housing

STD_ERRORS = np.array([1.591e-03, 3.932e-05, 3.555e-07])
NAMES = ["price_per_unit_area", "age", "distance_to_transit", "num_stores"]
REAL_PREDICTORS = ["date", "age", "distance_to_transit"]


def holding(*columns):
    return dict(zip(NAMES, columns, strict=True))


def price_ratio(b, c, start, end):
    return math.exp(b * end + c * end**2) / math.exp(b * start + c * start**2)


RIGHT = {
    "spreads_behind_printout": [lambda: [0.28, 11.4, 1260], lambda: load_housing()[REAL_PREDICTORS].std().tolist()],
    "columns_really_fitted": [
        lambda: holding("long", *REAL_PREDICTORS),
        lambda: {name: load_housing().columns[load_housing().columns.get_loc(name) - 1] for name in sorted(NAMES)},
    ],
    "age_gap_in_percent": [lambda b, c, start, end: 100 * price_ratio(b, c, start, end) - 100],
}

WRONG = {
    "spreads_behind_printout": [
        (lambda: 0.0091**2 / STD_ERRORS**2 / 413, "variances"),
        (lambda: 0.0091 / STD_ERRORS, "sum of squares"),
        (lambda: 0.0091 / STD_ERRORS / 413, "under the square root"),
        (lambda: STD_ERRORS * 413**0.5 / 0.0091, "upside down"),
    ],
    "columns_really_fitted": [
        (lambda: holding(*NAMES), "what the formula claims"),
        (lambda: holding("lat", *REAL_PREDICTORS), "intercept"),
        (lambda: holding("long", *NAMES[1:]), "found the response"),
        (lambda: holding(NAMES[0], *REAL_PREDICTORS), "question the response"),
    ],
    "age_gap_in_percent": [
        (lambda b, c, start, end: 100 * (price_ratio(b, 0, start, end) - 1), "squared term fixed"),
        (lambda b, c, start, end: 100 * (price_ratio(b, c, 0, end - start) - 1), "squared the difference"),
        (lambda b, c, start, end: 100 * math.log(price_ratio(b, c, start, end)), "difference in log price"),
        (price_ratio, "ratio of the two prices"),
        (lambda b, c, start, end: price_ratio(b, c, start, end) - 1, "fraction"),
        (lambda b, c, start, end: 100 * (price_ratio(b, c, end, start) - 1), "other way round"),
    ],
}
