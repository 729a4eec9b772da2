import numpy as np
from numpy.linalg import inv
from scipy import stats
from scipy.linalg import block_diag

from mlrlib import load_housing
from tests.by_hand import DIVISORS, beta, design, df, each, s2, se


def cov(X, y, divisor=df):
    return s2(X, y, divisor) * inv(X.T @ X)


def both(combine, shift=0):
    return lambda A, a, B, b, j: combine(se(A, a)[j + shift], se(B, b)[j + shift])


def pooled_standard_error(A, a, B, b, j):
    X = block_diag(A, B)
    V = cov(X, np.r_[a, b])
    return np.sqrt(V[j, j] + V[j + A.shape[1], j + A.shape[1]])


def refits(X, b, errors, divisor=df):
    Y = (X @ b + errors).T
    return beta(X, Y).T, np.sum((Y - X @ beta(X, Y)) ** 2, axis=0) / divisor(X)


def pivots(X, b, errors, j, centre=1, pool=np.asarray):
    estimates, variances = refits(X, b, errors)
    return (estimates[:, j] - centre * b[j]) / np.sqrt(pool(variances) * inv(X.T @ X)[j, j])


def housing_se(columns=("age", "distance_to_transit", "num_stores", "lat")):
    return se(design(load_housing(), list(columns)), load_housing().price_per_unit_area)


def housing_se_as_if_alone():
    housing = load_housing()
    X = design(housing, ["age", "distance_to_transit", "num_stores", "lat"])
    return np.sqrt(s2(X, housing.price_per_unit_area) / np.sum((X[:, 3] - X[:, 3].mean()) ** 2))


RIGHT = {
    "sigma2_hat": [s2],
    "covariance_matrix": [cov],
    "standard_errors": [se, lambda X, y: list(np.linalg.norm(np.linalg.pinv(X), axis=1) * s2(X, y) ** 0.5)],
    "difference_standard_error": [lambda A, a, B, b, j: (cov(A, a) + cov(B, b))[j, j] ** 0.5],
    "refit_many": [refits, lambda X, b, E: [[beta(X, X @ b + e) for e in E], [s2(X, X @ b + e) for e in E]]],
    "t_pivots": [pivots],
    "stores_standard_error": [lambda: housing_se()[3]],
    "chance_of_underestimate": [lambda: stats.gamma.cdf(0.5625, a=8, scale=1 / 8)],
}

WRONG = {
    "sigma2_hat": [
        *each(DIVISORS, lambda divisor, X, y: s2(X, y, divisor)),
        (lambda X, y: np.var(y - X @ beta(X, y)), "by n."),
        (lambda X, y: s2(X, y) ** 0.5, "asks for its square"),
        (lambda X, y: y.var(ddof=1), "variance of the response"),
    ],
    "covariance_matrix": [
        *each(DIVISORS, lambda divisor, X, y: cov(X, y, divisor)),
        (lambda X, y: inv(X.T @ X), "only on the design"),
        (lambda X, y: np.sqrt(s2(X, y)) * inv(X.T @ X), "σ̂, not σ̂²"),
        (lambda X, y: s2(X, y) * (X.T @ X), "left out the inverse"),
        (lambda X, y: np.diag(s2(X, y) / (X**2).sum(axis=0)), "inverted the diagonal"),
        (lambda X, y: (X - X.mean(0)).T @ (X - X.mean(0)) / (len(X) - 1), "columns of X"),
    ],
    "standard_errors": [
        *each(DIVISORS, lambda divisor, X, y: se(X, y, divisor)),
        (lambda X, y: np.diag(cov(X, y)), "are variances"),
        (lambda X, y: np.diag(inv(X.T @ X)) ** 0.5, "left out σ̂"),
        (lambda X, y: s2(X, y) * np.diag(inv(X.T @ X)) ** 0.5, "σ̂² where σ̂"),
        (lambda X, y: np.sqrt(s2(X, y) / np.diag(X.T @ X)), "inverted the diagonal"),
        (lambda X, y: np.sqrt(np.diag(cov(X, y)) / len(y)), "√n"),
        (lambda X, y: np.sqrt(X.var(0) / (len(y) - 1)), "means of the columns"),
    ],
    "difference_standard_error": [
        (both(np.add), "added the standard errors"),
        (both(np.subtract), "subtracted"),
        (both(lambda u, v: abs(u**2 - v**2) ** 0.5), "subtracted"),
        (lambda A, a, B, b, j: se(np.r_[A, B], np.r_[a, b])[j], "one model"),
        (pooled_standard_error, "pooled"),
        (both(np.hypot, -1), "off by one"),
        (both(lambda u, v: u**2 + v**2), "variance of the difference"),
    ],
    "refit_many": [
        *each(DIVISORS, lambda divisor, X, b, E: refits(X, b, E, divisor)),
        (lambda X, b, E: (refits(X, b, E)[0], [e @ e / df(X) for e in E]), "from the errors"),
        (lambda X, b, E: ([beta(X, e) for e in E], [s2(X, e) for e in E]), "errors themselves"),
        (lambda X, b, E: (beta(X, (X @ b + E).T), refits(X, b, E)[1]), "transposed"),
        (lambda X, b, E: (refits(X, b, E)[0], refits(X, b, E)[1] ** 0.5), "asks for its square"),
    ],
    "t_pivots": [
        (lambda X, b, E, j: pivots(X, b, E, j, centre=0), "subtract the true"),
        (lambda X, b, E, j: pivots(X, b, E, j, pool=np.mean), "one average"),
        (lambda X, b, E, j: beta(X, E.T)[j] / beta(X, E.T)[j].std(), "all the estimates"),
        (lambda X, b, E, j: pivots(X, b, E, j - 1), "off by one"),
    ],
    "stores_standard_error": [
        (housing_se_as_if_alone, "simple regression"),
        (lambda: housing_se()[2], "off by one"),
        (lambda: housing_se()[3] ** 2, "variance"),
        (lambda: housing_se(["age", "distance_to_transit", "num_stores"])[3], "without `lat`"),
    ],
    "chance_of_underestimate": [
        (lambda: stats.chi2(16).cdf(12), "squared"),
        (lambda: stats.chi2(16).cdf(0.5625), "Scale"),
        (lambda: 1 - stats.chi2(16).cdf(9), "other tail"),
        (lambda: stats.chi2(19).cdf(19 * 0.5625), "degrees of freedom are wrong"),
    ],
}
