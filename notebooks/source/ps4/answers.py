import numpy as np
from scipy import stats

from mlrlib import load_housing, load_nyc
from tests.by_hand import beta, design, df, s2, sse, sst

BASE = ["age", "distance_to_transit", "num_stores"]


def r2(X, y):
    return 1 - sse(X, y) / sst(y)


def adjusted(X, y):
    return 1 - (1 - r2(X, y)) * (len(y) - 1) / df(X)


def decrease_per_column(A, B, y):
    return (sse(A, y) - sse(B, y)) / (df(A) - df(B))


def location(kept):
    A, B = (design(load_housing(), columns) for columns in (kept, [*BASE, "lat", "long"]))
    y = load_housing().price_per_unit_area
    f = decrease_per_column(A, B, y) / s2(B, y)
    return f, stats.f.sf(f, df(A) - df(B), df(B))


def location_by_hat_matrix():
    """Right in theory, though it loses digits on these columns."""
    y = load_housing().price_per_unit_area.to_numpy()
    designs = (design(load_housing(), columns) for columns in (BASE, [*BASE, "lat", "long"]))
    small, large = (np.sum((y - X @ np.linalg.inv(X.T @ X) @ X.T @ y) ** 2) for X in designs)
    f = (small - large) / 2 / (large / 408)
    return f, stats.f.sf(f, 2, 408)


def four(measure):
    nyc = load_nyc().eval("FE = Food * East").eval("DE = Decor * East")
    extras = ([], ["East"], ["Service", "East"], ["East", "FE", "DE"])
    return [measure(design(nyc, ["Food", "Decor", *extra]), nyc.Price) for extra in extras]


RIGHT = {
    "r_squared": [r2, lambda X, y: np.corrcoef(y, X @ beta(X, y))[0, 1] ** 2],
    "adjusted_r_squared": [adjusted, lambda X, y: 1 - s2(X, y) / y.var(ddof=1)],
    "partial_f": [lambda A, B, y: decrease_per_column(A, B, y) / s2(B, y)],
    "f_p_value": [stats.f.sf, lambda f, a, b: stats.f.cdf(1 / f, b, a)],
    "model_f": [lambda X, y: r2(X, y) / (1 - r2(X, y)) * df(X) / (X.shape[1] - 1)],
    "location_test": [lambda: location(BASE), location_by_hat_matrix],
    "four_adjusted": [lambda: four(adjusted)],
}

WRONG = {
    "r_squared": [
        (lambda X, y: sse(X, y) / sst(y), "SSE / SST"),
        (lambda X, y: sum((X @ beta(X, y)) ** 2) / sum(y**2), "uncentred"),
        (lambda X, y: np.corrcoef(y, X @ beta(X, y))[0, 1], "its square"),
        (adjusted, "adjusted"),
        (lambda X, y: sum(stats.pearsonr(x, y)[0] ** 2 for x in X.T[1:]), "cannot be added"),
    ],
    "adjusted_r_squared": [
        (lambda X, y: 1 - (1 - r2(X, y)) * (len(y) - 1) / (len(y) - X.shape[1] - 1), "SSE has"),
        (lambda X, y: 1 - (1 - r2(X, y)) * (len(y) - 1) / (df(X) + 1), "SSE has"),
        (lambda X, y: 1 - s2(X, y) / np.var(y), "SST has"),
        (lambda X, y: 1 - (1 - r2(X, y)) * df(X) / (len(y) - 1), "inverted"),
        (r2, "plain"),
        (lambda X, y: r2(X, y) * df(X) / (len(y) - 1), "R² itself"),
    ],
    "partial_f": [
        (lambda A, B, y: (sse(B, y) - sse(A, y)) / (df(A) - df(B)) / s2(B, y), "SSEs are swapped"),
        (lambda A, B, y: decrease_per_column(A, B, y) / s2(A, y), "in the denominator"),
        (lambda A, B, y: decrease_per_column(A, B, y) / (sse(A, y) / df(B)), "in the denominator"),
        (lambda A, B, y: (sse(A, y) - sse(B, y)) / s2(B, y), "divide by r"),
        (lambda A, B, y: ((sse(A, y) - sse(B, y)) / df(B)) / (sse(B, y) / (df(A) - df(B))), "freedom are swapped"),
        (lambda A, B, y: decrease_per_column(A, B, y) / (sse(B, y) / df(A)), "divided by its own"),
        (lambda A, B, y: decrease_per_column(B[:, : A.shape[1]], B, y) / s2(B, y), "can be anywhere"),
    ],
    "f_p_value": [
        (lambda f, a, b: stats.f(a, b).cdf(f), "area to the left"),
        (lambda f, a, b: stats.f(b, a).sf(f), "swapped"),
        (lambda f, a, b: 1 - stats.f(b, a).cdf(f), "swapped"),
        (lambda f, a, b: 2 * stats.f(a, b).sf(f), "doubled"),
        (lambda f, a, b: 1 - stats.f(a, b).cdf(f), "exactly 0"),
    ],
    "model_f": [
        (lambda X, y: (sst(y) - sse(X, y)) / X.shape[1] / s2(X, y), "by p + 1"),
        (lambda X, y: (sst(y) - sse(X, y)) / s2(X, y), "SSR by p"),
        (lambda X, y: sum((X @ beta(X, y)) ** 2) / (X.shape[1] - 1) / s2(X, y), "predicts 0"),
        (lambda X, y: r2(X, y) / (1 - r2(X, y)), "mean squares"),
        (lambda X, y: np.mean((beta(X, y) ** 2 / np.diag(np.linalg.inv(X.T @ X)))[1:]) / s2(X, y), "squared t"),
    ],
    "location_test": [(lambda: location([]), "all five"), (lambda: location([*BASE, "lat"]), "`long` alone")],
    "four_adjusted": [(lambda: four(r2), "plain")],
}
