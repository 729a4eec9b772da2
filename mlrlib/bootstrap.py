"""The pairs bootstrap: draw n observations with replacement, refit, and see how much β̂ varies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, row_blocks
from mlrlib.design import Design
from mlrlib.errors import RegressionError, require_level, require_repeats, require_seed
from mlrlib.inference import labelled_if_unusual
from mlrlib.other_names import ExplainsOtherNames, explains_other_arguments
from mlrlib.progress import progress
from mlrlib.solver import Solution

#: If more than this proportion of the resamples cannot be fitted, the rest are not representative.
_MOST_SKIPPED = 0.05
#: Resamples are refitted in batches, which is quicker. These limit a batch's size, and so its memory.
_BATCH_RESAMPLES, _BATCH_COUNTS, _BATCH_PRODUCTS = 128, 50_000_000, 16_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(ExplainsOtherNames):
    #: β̂ in each resample that could be fitted.
    coef: pd.DataFrame
    #: The number of resamples with collinear columns, as when no observation of a rare level was drawn.
    n_skipped: int

    @property
    def std_error(self) -> pd.Series:
        """The standard deviation of each coefficient over the resamples."""
        size = self.coef.abs().max().replace(0, 1)  # so that extreme units cannot overflow when squared
        return ((self.coef / size).std() * size).rename("std_error")

    @explains_other_arguments
    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """The percentile interval, in columns lwr and upr."""
        require_level(level)
        ends = {"lwr": self.coef.quantile((1 - level) / 2), "upr": self.coef.quantile((1 + level) / 2)}
        return labelled_if_unusual(pd.DataFrame(ends), level)

    def __repr__(self) -> str:
        skipped = f", and {self.n_skipped:,} that could not be fitted" if self.n_skipped else ""
        table = pd.concat([self.std_error, self.conf_int()], axis=1)
        return f"{len(self.coef):,} resamples{skipped}, with 95% intervals\n{table}"


def pairs_bootstrap(design: Design, solution: Solution, repeats: int, seed: int) -> Bootstrap:
    """If observation i is drawn cᵢ times, the refit is β̂ + R⁻¹(QᵀCQ)⁻¹QᵀCe, where C = diag(c)."""
    n, k = design.X.shape
    require_repeats(repeats, k, fewest=2)
    require_seed(seed)
    rng = np.random.default_rng(seed)
    Q_and_e = np.column_stack([solution.factor.whiten(design.weighted_X), solution.residuals])
    steps, fitted = np.empty((repeats, k)), np.zeros(repeats, dtype=bool)
    batch_size = max(1, min(_BATCH_RESAMPLES, _BATCH_COUNTS // n, _BATCH_PRODUCTS // k**2))
    with progress("bootstrap", repeats) as report:
        for batch in row_blocks(repeats, batch_size):
            counts = np.empty((batch.stop - batch.start, n), dtype=np.uint8)  # no row is ever drawn 256 times
            for resample in counts:
                resample[:] = np.bincount(rng.integers(n, size=n), minlength=n)
            products = _counted_products(Q_and_e, counts)
            sizes, axes = np.linalg.eigh(products[:, :k, :k], UPLO="U")
            fitted[batch] = sizes[:, 0] > 1e-12 * sizes[:, -1]
            sizes[~fitted[batch]] = 1  # these are left out below
            steps[batch] = (axes @ (axes.mT @ products[:, :k, k:] / sizes[:, :, None]))[:, :, 0]
            report(batch.stop)
    n_skipped = int((~fitted).sum())
    if n_skipped > _MOST_SKIPPED * repeats:
        raise RegressionError(
            f"{n_skipped:,} of {repeats:,} resamples have collinear columns, because some coefficient depends on very "
            "few observations. Merge the rare levels, or use fewer predictors."
        )
    coef = solution.coef + steps[fitted] @ solution.factor.r_inverse.T
    return Bootstrap(pd.DataFrame(coef, np.flatnonzero(fitted), list(design.columns)), n_skipped)


def _counted_products(A: Array, counts: Any) -> Array:
    """The upper triangle of AᵀCA for each row of `counts`. Entry (j, l) is Σ cᵢ aᵢⱼ aᵢₗ."""
    width = A.shape[1]
    products = np.zeros((len(counts), width, width))
    for rows in row_blocks(len(A), 512):
        c, columns = counts[:, rows].astype(float), A[rows].T.copy()
        for j in range(width):
            products[:, j, j:] += c @ (columns[j:] * columns[j]).T
    return products
