"""Answers to the exercises of lecture 8."""

import numpy as np


def predict(X, y, X_new):
    return X_new @ np.linalg.lstsq(X, y)[0]


def remaining(y_new, predictions, baseline):
    return np.mean((y_new - predictions) ** 2) / np.mean((y_new - baseline) ** 2)


RIGHT = {
    "t_from_two_summaries": [lambda: (25 * (0.40 / 0.37 - 1)) ** 0.5, lambda: 1.42],
    "r_squared_on_new_rows": [lambda X, y, A, b: 1 - remaining(b, predict(X, y, A), np.mean(y))],
}

WRONG = {
    "t_from_two_summaries": [
        (lambda: (0.63 * 25 / 4 / 0.37) ** 0.5, "model F"),
        (lambda: (0.0369 * 25 / 0.6031) ** 0.5, "R² already"),
        (lambda: 2.03, "partial F"),
        (lambda: (0.03 * 26 / 0.37) ** 0.5, "26 degrees"),
        (lambda: (0.03 * 25 / 0.40) ** 0.5, "smaller model"),
    ],
    "r_squared_on_new_rows": [
        (lambda X, y, A, b: 1 - np.mean((b - predict(X, y, A)) ** 2) / np.var(b), "mean of the new"),
        (lambda X, y, A, b: 1 - remaining(b, predict(A, b, A), np.mean(y)), "refitted"),
        (lambda X, y, A, b: remaining(b, predict(X, y, A), np.mean(y)), "remains"),
        (lambda X, y, A, b: np.corrcoef(predict(X, y, A), b)[1, 0] ** 2, "squared correlation"),
    ],
}
