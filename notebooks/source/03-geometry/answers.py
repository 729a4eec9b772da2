"""Answers to the exercises of lecture 3."""

import numpy as np
from scipy.linalg import null_space, solve_triangular


def by_unit_vector(v, y):
    unit = v / np.linalg.norm(v)
    return np.dot(unit, y) * unit


def by_null_space(X, known):
    basis = null_space(X.T)
    return basis[len(known) :] @ np.linalg.solve(basis[: len(known)], known)


def by_inverse(X, known):
    k = X.shape[1]
    return -(known @ X[:-k]) @ np.linalg.inv(X[-k:])


def substitution(order=reversed, sign=-1, divide=True):
    def back_substitute(R, z):
        b = np.zeros(len(z))
        for i in order(range(len(z))):
            total = z[i] + sign * sum(R[i, j] * b[j] for j in range(i + 1, len(z)))
            b[i] = total / R[i, i] if divide else total
        return b

    return back_substitute


RIGHT = {
    "projection_on_line": [by_unit_vector, lambda v, y: np.outer(v, v) @ y / np.sum(v**2)],
    "hidden_residuals": [by_null_space, by_inverse],
    "back_substitute": [substitution(), lambda R, z: solve_triangular(R, z)],
}

WRONG = {
    "projection_on_line": [
        (lambda v, y: np.sum(v * y) / np.sum(v * v), "the coefficient"),
        (lambda v, y: np.dot(v, y) * v, "length 1"),
        (lambda v, y: np.dot(v, y) / np.sqrt(np.sum(v**2)) * v, "squared length"),
        (lambda v, y: by_unit_vector(y, v), "multiple of v"),
        (lambda v, y: y - by_unit_vector(v, y), "the residual"),
    ],
    "hidden_residuals": [
        (lambda X, known: np.linalg.solve(X[len(known) :].T, known @ X[: len(known)]), "sign is reversed"),
        (lambda X, known: -np.linalg.inv(X[len(known) :]) @ (known @ X[: len(known)]), "transpose"),
        (lambda X, known: [-sum(known) / X.shape[1]] * X.shape[1], "Every other column"),
    ],
    "back_substitute": [
        (substitution(order=list), "last row up"),
        (substitution(divide=False), "Divide by that entry"),
        (substitution(sign=1), "You added"),
        (lambda R, z: list(reversed(substitution()(R, z))), "reverse order"),
    ],
}
