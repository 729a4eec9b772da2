"""Refit a model to many simulated responses on one fixed design (lectures 4 to 7)."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlrlib import inference
from mlrlib.arrays import Array, row_blocks, row_sums_of_squares
from mlrlib.covariance import INFLATIONS
from mlrlib.design import Design
from mlrlib.errors import DataError, RegressionError, require_repeats, require_seed, unknown_name
from mlrlib.inputs import as_matrix, as_table_if_named
from mlrlib.model import Fit, ols
from mlrlib.other_names import ExplainsOtherNames, explains_other_arguments
from mlrlib.progress import progress

#: Draws an array of errors with one row for each simulated data set.
ErrorLaw = Callable[[np.random.Generator, tuple[int, int]], Array]

#: Each distribution has mean 0 and variance 1, so that only its shape differs.
ERROR_LAWS: dict[str, ErrorLaw] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
    "skewed": lambda rng, shape: rng.standard_exponential(shape) - 1,
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape) / np.sqrt(3),
}
_DRAWS_PER_BLOCK = 65_536
#: A batch has about this many repeats, unless that would be too many draws to hold.
_BATCH_REPEATS, _BATCH_DRAWS = 32, 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(ExplainsOtherNames):
    """The results of many refits, one row for each simulated data set."""

    #: The true coefficients.
    beta: pd.Series
    #: β̂ in each refit.
    coef: pd.DataFrame
    #: SSE in each refit.
    sse: pd.Series
    _template: Fit
    #: Empty unless the fit is robust.
    _robust_std_error: Array

    @property
    def df_resid(self) -> int:
        """n − p − 1."""
        return self._template.df_resid

    @property
    def sigma2(self) -> pd.Series:
        """σ̂² = SSE / (n − p − 1) in each refit."""
        return (self.sse / self.df_resid).rename("sigma2")

    @property
    def std_error(self) -> pd.DataFrame:
        """se(β̂ⱼ) = σ̂ √[(XᵀX)⁻¹]ⱼⱼ in each refit, or the robust one if the model was a robust fit."""
        values = self._robust_std_error
        if self._template.sandwich is None:
            values = np.outer(np.sqrt(self.sigma2), self._template.solution.factor.root_diagonal)
        return pd.DataFrame(values, columns=self.coef.columns)

    @property
    def t_value(self) -> pd.DataFrame:
        """β̂ⱼ / se(β̂ⱼ): the statistic for H₀: βⱼ = 0."""
        return self.coef / self.std_error

    @property
    def t_pivot(self) -> pd.DataFrame:
        """(β̂ⱼ − βⱼ) / se(β̂ⱼ), which has the t distribution when the errors are normal."""
        return (self.coef - self.beta) / self.std_error

    @property
    def p_value(self) -> pd.DataFrame:
        """The two-sided p-value for H₀: βⱼ = 0."""
        return inference.two_sided_p(self.t_value, self.df_resid)

    @explains_other_arguments
    def covers(self, level: float = 0.95) -> pd.DataFrame:
        """Whether each confidence interval contains the true βⱼ. Its mean is the coverage."""
        return self.t_pivot.abs() <= inference.t_critical(level, self.df_resid)

    def f_statistic(self, terms: Sequence[str] | None = None) -> pd.Series:
        """The F statistic for H₀: the named coefficients are all 0. By default they are all the slopes."""
        if self._template.sandwich:
            raise RegressionError("A simulation keeps no robust F statistic. Use t_value, or simulate the plain fit.")
        tested = _positions(self._template.design, terms)
        # The extra sum of squares is bᵀC⁻¹b, where b holds these estimates and C is their block of (XᵀX)⁻¹.
        root = np.linalg.qr(self._template.solution.factor.r_inverse[tested].T).R
        extra = row_sums_of_squares(np.linalg.solve(root.T, self.coef.to_numpy()[:, tested].T).T)
        return (extra / len(tested) / self.sigma2).rename("f_statistic")

    def __repr__(self) -> str:
        table = pd.DataFrame({"true": self.beta, "mean": self.coef.mean(), "sd": self.coef.std()})
        return f"{len(self.coef):,} simulated refits\n{table}"


@explains_other_arguments
def simulate(
    model: Fit | Any,
    beta: Any = None,
    sigma: Any = None,
    *,
    repeats: int = 10_000,
    errors: str | ErrorLaw = "normal",
    seed: int = 0,
) -> Simulation:
    """Draw Y = Xβ + σε many times, and refit each time.

    `model` is a design matrix, or a fit, whose estimates are then used for a `beta` or `sigma` that is not given.
    `sigma` is one number, or one for each observation. `errors` is "normal", "uniform", "skewed", "heavy-tailed", or a
    function of (rng, shape). The same seed gives the same results. The refits are weighted or robust if the fit is,
    and under weights the error of observation i is σεᵢ / √wᵢ.

    >>> refits = simulate(fit, repeats=10_000, seed=1)
    >>> print(f"{refits.covers(0.95)['Food'].mean():.2f}")
    0.95
    """
    if isinstance(model, Fit):
        fit, beta, sigma = model, model.coef if beta is None else beta, model.sigma if sigma is None else sigma
    elif beta is None or sigma is None:
        raise RegressionError("With a design matrix, give the true values too: simulate(X, beta, sigma).")
    else:
        X = as_table_if_named(model)
        fit = ols(X, np.arange(len(X)))  # only its factorisation of X is used
    true_coef = _true_coef(beta, fit)
    true_sigma = _true_sigma(sigma, fit.n)
    draw_errors = _error_distribution(errors)
    require_repeats(repeats, len(true_coef))
    require_seed(seed)

    # With X = QR: β̂ = β + R⁻¹Qᵀε, and e = ε − QQᵀε.
    Q = fit.solution.factor.whiten(fit.design.weighted_X)
    projections, sse = np.empty((repeats, Q.shape[1])), np.empty(repeats)
    contributions = _variance_contributions(fit, Q)
    robust_std_error = np.empty((0 if contributions is None else repeats, Q.shape[1]))

    repeats_per_block = max(1, _DRAWS_PER_BLOCK // fit.n)
    # On a large table, several blocks are refitted at once, so that Q is read once for them all.
    repeats_per_batch = repeats_per_block * max(1, min(_BATCH_REPEATS, _BATCH_DRAWS // fit.n) // repeats_per_block)

    def draw(first: int, count: int) -> Array:
        # Each block has its own stream, so the result does not depend on which thread draws it.
        rng = np.random.Generator(np.random.SFC64([seed, first]))
        noise = true_sigma * draw_errors(rng, (count, fit.n))
        if noise.shape != (count, fit.n):
            raise RegressionError(
                f"The errors function gave shape {noise.shape}. It must return the shape that it is given."
            )
        return noise

    def refit(batch: slice) -> int:
        noise = np.empty((batch.stop - batch.start, fit.n))
        for block in row_blocks(len(noise), repeats_per_block):
            noise[block] = draw(batch.start + block.start, block.stop - block.start)
        projections[batch] = noise @ Q
        for rows in row_blocks(fit.n):
            noise[:, rows] -= projections[batch] @ Q[rows].T
        sse[batch] = row_sums_of_squares(noise)
        if contributions is not None:
            robust_std_error[batch] = np.sqrt(noise**2 @ contributions) * fit.solution.factor.root_diagonal
        return int(batch.stop)

    with ThreadPoolExecutor(2 if isinstance(errors, str) else 1) as pool, progress("simulate", repeats) as report:
        for done in pool.map(refit, row_blocks(repeats, repeats_per_batch)):
            report(done)
    coef = true_coef.to_numpy() + projections @ fit.solution.factor.r_inverse.T
    refits = pd.DataFrame(coef, columns=true_coef.index)
    return Simulation(true_coef, refits, pd.Series(sse, name="sse"), fit, robust_std_error)


def _variance_contributions(fit: Fit, Q: Array) -> Array | None:
    """For a robust fit, what each eᵢ² adds to each Var(β̂ⱼ), in units of [(XᵀX)⁻¹]ⱼⱼ."""
    if fit.sandwich is None:
        return None
    factor = fit.solution.factor
    inflation = INFLATIONS[fit.sandwich.kind](fit.influence.leverage, fit.n, fit.df_resid)
    return np.reshape(inflation, (-1, 1)) * (Q @ (factor.r_inverse.T / factor.root_diagonal)) ** 2


def _true_coef(beta: Any, fit: Fit) -> pd.Series:
    names = list(fit.design.columns)
    if isinstance(beta, dict | pd.Series) and set(beta.keys()) & set(names):
        if set(beta.keys()) != set(names):
            raise DataError(f"beta's labels do not match the coefficients. Give one value for each of: {names}.")
        beta = [beta[name] for name in names]
    values = as_matrix(beta, "beta").ravel()
    if len(values) != len(names) or not np.isfinite(values).all():
        raise DataError(f"beta must be {len(names)} finite numbers, one for each of: {', '.join(names)}.")
    return pd.Series(values, names, name="beta", copy=True)


def _true_sigma(sigma: Any, n: int) -> Array:
    values = as_matrix(np.atleast_1d(sigma), "sigma").ravel()
    if len(values) not in (1, n) or not (np.isfinite(values) & (values > 0)).all():
        raise DataError(f"sigma must be one positive number, or {n} of them: one for each observation.")
    return values


def _error_distribution(errors: str | ErrorLaw) -> ErrorLaw:
    if callable(errors):
        return errors
    if errors not in ERROR_LAWS:
        raise RegressionError(unknown_name("error distribution", errors, ERROR_LAWS))
    return ERROR_LAWS[errors]


def _positions(design: Design, terms: Sequence[str] | None) -> list[int]:
    if terms is None:
        tested = design.slopes
    else:
        tested = sorted({design.position(term) for term in ([terms] if isinstance(terms, str) else terms)})
    if not tested:
        raise RegressionError("There is no coefficient to test. Name at least one.")
    return tested
