"""Answers to the exercises of lecture 2."""

import numpy as np

from mlrlib import load_nyc
from tests.by_hand import design

OTHER_PREDICTORS = ["Food", "Decor", "East"]


def gradient_by_differences(X, y, b):
    # A central difference is exact for a quadratic, whatever the step.
    return [(np.sum((y - X @ (b + step)) ** 2) - np.sum((y - X @ (b - step)) ** 2)) / 2 for step in np.eye(len(b))]


def slope(response, predictor):
    nyc = load_nyc()
    return np.polyfit(nyc[predictor], nyc[response], 1)[0]


def multiple_slopes():
    nyc = load_nyc()
    X = design(nyc, [*OTHER_PREDICTORS, "Service"])
    return np.linalg.solve(X.T @ X, X.T @ nyc["Price"])[1:4]


def slopes_on_service():
    return np.array([slope(name, "Service") for name in OTHER_PREDICTORS])


RIGHT = {
    "sse_gradient": [lambda X, y, b: 2 * (X.T @ X @ b - X.T @ y), gradient_by_differences],
    "borrowed_by_service": [
        lambda: multiple_slopes() * slopes_on_service(),
        lambda: dict(zip(OTHER_PREDICTORS, (multiple_slopes() * slopes_on_service()).round(2), strict=True)),
    ],
}

WRONG = {
    "sse_gradient": [
        (lambda X, y, b: 2 * X.T @ (y - X @ b), "points where SSE decreases"),
        (lambda X, y, b: X.T @ X @ b - X.T @ y, "half the gradient"),
        (lambda X, y, b: (y - X @ b) @ X, "candidate's residuals"),
        (lambda X, y, b: X.T @ (X @ b - 2 * y), "quadratic term"),
        (lambda X, y, b: X.T @ (2 * X @ b - y), "linear term"),
    ],
    "borrowed_by_service": [
        (multiple_slopes, "must be multiplied"),
        (
            lambda: multiple_slopes() * load_nyc().cov(numeric_only=True).loc[OTHER_PREDICTORS, "Service"],
            "by covariances",
        ),
        (lambda: multiple_slopes() * [slope("Service", name) for name in OTHER_PREDICTORS], "wrong way round"),
        (
            lambda: multiple_slopes() * load_nyc().corr(numeric_only=True).loc[OTHER_PREDICTORS, "Service"],
            "correlations",
        ),
        (lambda: slopes_on_service() * [slope("Price", name) for name in OTHER_PREDICTORS], "simple regression slope"),
        (slopes_on_service, "into dollars"),
    ],
}
