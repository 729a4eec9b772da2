"""Tests that the errors are normal, have constant variance, and are uncorrelated. A weighted fit tests √wᵢ εᵢ."""

import numpy as np
import scipy

from mlrlib.arrays import Array
from mlrlib.design import Design
from mlrlib.diagnostics import is_exact
from mlrlib.errors import RegressionError
from mlrlib.inference import Alternative, p_for
from mlrlib.results import BreuschPagan, DurbinWatson, ShapiroWilk
from mlrlib.solver import Solution, solve

#: As in R's lmtest, the Durbin–Watson p-value is exact if n is below this, and otherwise a normal approximation.
_APPROXIMATE_FROM = 100


def shapiro_wilk(design: Design, solution: Solution, sigma: float) -> ShapiroWilk:
    n = len(design.y)
    if not 3 <= n <= 5000:
        raise RegressionError(f"Shapiro–Wilk needs 3 to 5,000 observations, and there are {n:,}. Use a Q–Q plot.")
    statistic, p_value = scipy.stats.shapiro(_scaled_residuals(design, solution, sigma))
    return ShapiroWilk(float(statistic), float(p_value))


def breusch_pagan(design: Design, solution: Solution, sigma: float) -> BreuschPagan:
    """Koenker's form: nR² from the regression of e² on X, compared with χ² on p degrees of freedom."""
    squares = _scaled_residuals(design, solution, sigma) ** 2
    deviations, df = squares - squares.mean(), len(design.columns) - 1
    if df == 0 or not _spans_constant(design):
        raise RegressionError("Breusch–Pagan needs an intercept and at least one predictor. Refit with both.")
    if np.abs(deviations).max() < 1e-9:
        raise RegressionError("Every residual has the same absolute value, so Breusch–Pagan has nothing to test.")
    explained = deviations - solve(design.X, deviations, design.columns).residuals
    statistic = float(len(squares) * np.sum(explained**2) / np.sum(deviations**2))
    return BreuschPagan(statistic, df, float(scipy.special.chdtrc(df, statistic)))


def durbin_watson(design: Design, solution: Solution, sigma: float, alternative: Alternative) -> DurbinWatson:
    """d = Σ(eᵢ − eᵢ₋₁)² / Σeᵢ² = eᵀDᵀDe / eᵀe, where D takes differences. Its distribution depends on X."""
    e = _scaled_residuals(design, solution, sigma)
    if len(e) - len(design.columns) < 2:
        raise RegressionError(
            "With one residual degree of freedom, d depends on X alone. Durbin–Watson needs more observations."
        )
    d = float(np.sum(np.diff(e) ** 2) / np.sum(e**2))
    Q = solution.factor.whiten(design.weighted_X)
    below, above = _exact_tails(d, Q) if len(e) < _APPROXIMATE_FROM else _normal_tails(d, Q)
    return DurbinWatson(d, alternative, p_for(alternative, greater=below, less=above))


def _scaled_residuals(design: Design, solution: Solution, sigma: float) -> Array:
    if is_exact(design, sigma):
        raise RegressionError("The fit is exact, so there are no residuals to test. Check how the response was made.")
    return solution.residuals / sigma


def _spans_constant(design: Design) -> bool:
    if design.intercept is not None:
        return True
    return bool(np.abs(solve(design.X, np.ones(len(design.y)), design.columns).residuals).max() < 1e-9)


def _exact_tails(d: float, Q: Array) -> tuple[float, float]:
    """The probabilities that the statistic is below d and above d.

    It is below d when Σ(λⱼ − d) zⱼ² < 0, where the λⱼ are the eigenvalues of DᵀD on the space of the residuals.
    """
    differences = np.diff(scipy.linalg.null_space(Q.T), axis=0)
    weights = np.linalg.eigvalsh(differences.T @ differences) - d
    if weights.sum() > 0:
        below = _probability_negative(weights)
        return below, 1 - below
    above = _probability_negative(-weights)
    return 1 - above, above


def _probability_negative(weights: Array) -> float:
    """P(Σ aⱼzⱼ² < 0), by inverting the moment generating function m(s) = Π(1 − 2aⱼs)^(−½).

    It is the integral of m(s) / (−2πi s) up any vertical line left of 0 on which m exists. The line through the
    saddle point has little cancellation, so even a small probability is accurate.
    """
    if weights.min() > -1e-13:
        return 0.0

    def log_integrand(s: complex) -> complex:
        return complex(-np.log(1 - 2 * weights * s).sum() / 2 - np.log(-s))

    edge = 1 / (2 * weights.min())
    saddle = edge * scipy.optimize.fminbound(lambda fraction: log_integrand(fraction * edge).real, 1e-9, 1 - 1e-9)

    def integrand(log_height: float) -> float:
        # As a function of the logarithm of the height, the integrand decays quickly at both ends.
        return float(np.exp(log_integrand(complex(saddle, np.exp(log_height))) + log_height).real)

    centre = np.log(-saddle)
    area = scipy.integrate.quad(integrand, centre - 40, centre + 60, points=[centre], epsabs=0, epsrel=1e-10, limit=200)
    return float(area[0] / np.pi)


def _normal_tails(d: float, Q: Array) -> tuple[float, float]:
    """Durbin and Watson's (1950) exact mean and variance, from the traces of (I − H)DᵀD and of its square."""
    n, k = Q.shape
    differences = np.diff(Q, axis=0)
    inner = differences.T @ differences
    second_differences = np.sum(np.diff(differences, axis=0) ** 2) + np.sum(differences[[0, -1]] ** 2)
    trace = 2 * (n - 1) - np.trace(inner)
    trace_of_square = 2 * (3 * n - 4) - 2 * second_differences + np.sum(inner**2)
    mean = trace / (n - k)
    z = (d - mean) / np.sqrt(2 * (trace_of_square - trace * mean) / ((n - k) * (n - k + 2)))
    return float(scipy.special.ndtr(z)), float(scipy.special.ndtr(-z))
