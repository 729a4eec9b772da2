"""Draw seeded random numbers for a name, in the right shape."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checking.derivations.values import OUTCOMES, is_symmetric


@dataclass(frozen=True)
class Symbol:
    """What is declared about a name that has no definition."""

    #: The numbers of rows and columns. Each is "1", "n", "p + 1" or "q".
    rows: str
    columns: str
    is_random: bool = False
    #: "symmetric" (which is also positive definite), "diagonal", "design", "ones", or empty for any matrix.
    structure: str = ""


def draw(rng: np.random.Generator, symbol: Symbol, sizes: Mapping[str, int]) -> Any:
    lengths = {"1": 1, "p + 1": sizes["p"] + 1, **sizes}
    rows = lengths[symbol.rows]
    columns = lengths[symbol.columns]
    if symbol.is_random:
        return _random_matrix(rng, rows, columns)
    if symbol.structure == "ones":
        return np.ones((1, rows, columns))
    if symbol.structure == "diagonal" or rows == columns == 1:
        return np.diag(rng.uniform(1.1, 1.9, rows))[None]
    if symbol.structure == "symmetric":
        return _symmetric_matrix(rng, rows, eigenvalues=rng.uniform(0.6, 1.8, rows))
    matrix = _fixed_matrix(rng, rows, columns)
    if symbol.structure == "design":
        matrix[0, :, 0] = 1
    return matrix


def draw_like(rng: np.random.Generator, array: Any) -> Any:
    """An unrelated value of the same shape. A symmetric matrix stays symmetric, because transposing needs no reason."""
    outcomes, rows, columns = array.shape
    if outcomes > 1:
        return _random_matrix(rng, rows, columns)
    if not is_symmetric(array):
        return _fixed_matrix(rng, rows, columns)
    rank = np.linalg.matrix_rank(array[0], tol=1e-8)
    # With eigenvalues on both sides of ½, the nearest idempotent matrix is not 0, and does not have the true rank.
    return _symmetric_matrix(rng, rows, eigenvalues=np.linspace(0.85, 0.25, rank))


def _random_matrix(rng: np.random.Generator, rows: int, columns: int) -> Any:
    return rng.normal(size=(OUTCOMES, rows, columns)) + rng.normal(size=(rows, columns))


def _fixed_matrix(rng: np.random.Generator, rows: int, columns: int) -> Any:
    """A well-conditioned matrix, so that rounding error never decides a comparison."""
    left, singular_values, right = np.linalg.svd(rng.normal(size=(rows, columns)), full_matrices=False)
    return (left * rng.uniform(0.8, 1.8, len(singular_values)) @ right)[None]


def _symmetric_matrix(rng: np.random.Generator, rows: int, eigenvalues: Any) -> Any:
    eigenvectors = np.linalg.qr(rng.normal(size=(rows, len(eigenvalues)))).Q
    return (eigenvectors * eigenvalues @ eigenvectors.T)[None]
