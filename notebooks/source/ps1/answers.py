import numpy as np
import pandas as pd
from numpy.linalg import inv, lstsq, qr, solve

from mlrlib import load_nyc
from tests.by_hand import ones_first


def beta(X, y):
    return inv(X.T @ X) @ X.T @ y


def simple_slopes(X, y):
    slopes = [np.polyfit(x, y, 1)[0] for x in X.T[1:]]
    return [y.mean() - np.dot(slopes, X.mean(axis=0)[1:]), *slopes]


def squares(X, y, centre, add=np.sum):
    y_hat = X @ beta(X, y)
    return add((y - centre) ** 2), add((y_hat - centre) ** 2), add((y - y_hat) ** 2)


def restaurants(columns=("Decor", "Service", "East"), build=ones_first):
    nyc = load_nyc()
    return beta(build(nyc[list(columns)].to_numpy()), nyc.Price.to_numpy())


RIGHT = {
    "design_matrix": [
        lambda data, columns: ones_first(data[columns]),
        lambda data, columns: data.assign(const=1)[["const", *columns]],
        lambda data, columns: [[1, *row] for row in data[columns].values.tolist()],
    ],
    "sse": [lambda X, y, b: sum((y - X @ b) ** 2), lambda X, y, b: np.atleast_2d((y - X @ b) @ (y - X @ b))],
    "ols_coefficients": [
        beta,
        lambda X, y: lstsq(X, y)[0].tolist(),
        lambda X, y: pd.Series(solve(qr(X).R, qr(X).Q.T @ y)),
        lambda X, y: beta(X, y.reshape(-1, 1)),
    ],
    "hat_matrix": [lambda X: X @ inv(X.T @ X) @ X.T, lambda X: pd.DataFrame(qr(X).Q @ qr(X).Q.T)],
    "residuals": [lambda X, y: y - X @ beta(X, y)],
    "sums_of_squares": [
        lambda X, y: squares(X, y, y.mean()),
        lambda X, y: dict(zip(["SST", "SSR", "SSE"], squares(X, y, y.mean()), strict=True)),
    ],
    "restaurant_coefficients": [restaurants],
    "renovation_gap": [lambda: (restaurants() @ [1, 22, 19, 1] + 3) - (restaurants() @ [1, 18, 20, 0] - 2)],
}

WRONG = {
    "design_matrix": [
        (lambda data, columns: data[columns].to_numpy(), "no column of ones"),
        (lambda data, columns: data[columns].assign(one=1), "is last"),
        (lambda data, columns: ones_first(data), "every column"),
        (lambda data, columns: ones_first(data.loc[:, data.columns.isin(columns)]), "table's order"),
        (lambda data, columns: np.array([np.ones(len(data))] + [data[c] for c in columns]), "transposed"),
        (lambda data, columns: pd.concat([pd.Series([1] * len(data)), data[columns]], axis=1), "after filtering"),
        (lambda data, columns: pd.DataFrame({"one": [1] * len(data)}).assign(**data[columns]), "after filtering"),
    ],
    "sse": [
        (lambda X, y, b: ((y - X @ b) ** 2).mean(), "averaged"),
        (lambda X, y, b: np.sqrt(sum((y - X @ b) ** 2)), "squared length"),
        (lambda X, y, b: sum(y - X @ b) ** 2, "cancel"),
        (lambda X, y, b: sum(abs(y - X @ b)), "absolute"),
        (lambda X, y, b: sum((y - X @ beta(X, y)) ** 2), "smallest SSE"),
        (lambda X, y, b: ((y - X @ b.reshape(-1, 1)) ** 2).sum(), "n × n table"),
    ],
    "ols_coefficients": [
        (lambda X, y: beta(X[:, 1:], y), "no intercept"),
        (lambda X, y: beta(ones_first(X), y), "has one already"),
        (lambda X, y: lstsq(ones_first(X), y)[0], "has one already"),
        (simple_slopes, "one simple regression"),
        (lambda X, y: [x @ y / (x @ x) for x in X.T], "one simple regression"),
        (lambda X, y: (X.T @ X) ** -1 @ X.T @ y, "reciprocal"),
        (lambda X, y: inv(X.T * X) * X.T * y, "entry by entry"),
        (lambda X, y: inv(X.T @ X) * (X.T @ y), "entry by entry"),
        (lambda X, y: (X.T @ X) @ (X.T @ y), "undone"),
    ],
    "hat_matrix": [
        (lambda X: np.eye(len(X)) - X @ inv(X.T @ X) @ X.T, "I − H"),
        (lambda X: inv(X.T @ X) @ X.T, "One more step"),
        (lambda X: X @ X.T, "orthonormal"),
        (lambda X: inv(X.T @ X) @ X.T @ X, "cancel to I"),
        (lambda X: X @ (X.T @ X) ** -1 @ X.T, "reciprocal"),
        (lambda X: X[:, 1:] @ np.linalg.pinv(X[:, 1:]), "no intercept"),
    ],
    "residuals": [
        (lambda X, y: X @ beta(X, y) - y, "wrong sign"),
        (lambda X, y: X @ beta(X, y), "fitted values"),
        (lambda X, y: y - X @ beta(X, y[:, None]), "n × n table"),
        (lambda X, y: y.reshape(-1, 1) - X @ beta(X, y), "n × n table"),
        (lambda X, y: y - X[:, 1:] @ beta(X[:, 1:], y), "no intercept"),
    ],
    "sums_of_squares": [
        (lambda X, y: squares(X, y, 0), "from 0"),
        (lambda X, y: np.array(squares(X, y, y.mean()))[[0, 2, 1]], "swapped"),
        (lambda X, y: squares(X, y, y.mean(), np.mean), "averaged"),
    ],
    "restaurant_coefficients": [
        (lambda: restaurants(build=np.asarray), "no intercept"),
        (lambda: restaurants(build=lambda X: np.c_[X, np.ones(len(X))]), "intercept is last"),
        (lambda: restaurants(["Food", "Decor", "East"]), "with `Food`"),
    ],
    "renovation_gap": [
        (lambda: restaurants() @ [0, 4, -1, 1] + 3, "only the first"),
        (lambda: restaurants() @ [1, 4, -1, 1] + 5, "intercept"),
        (lambda: 4 * restaurants()[1] - restaurants()[2] + 5, "location"),
        (lambda: 4 * restaurants()[1] + restaurants()[2] + restaurants()[3] + 5, "rated lower"),
        (lambda: restaurants() @ [1, 18, 20, 0] - restaurants() @ [1, 22, 19, 1] - 5, "sign is reversed"),
        (lambda: restaurants() @ [0, 4, -1, 1], "between the fitted prices"),
        (lambda: restaurants() @ [0, 4, -1, 1] + 3 - 2, "wrong sign"),
    ],
}
