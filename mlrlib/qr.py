"""The R of a QR factorisation of [X y], computed a block of rows at a time so that Q is never stored."""

import numpy as np
from scipy.linalg import lapack

from mlrlib.arrays import Array, Matrix, cross_products, row_blocks, sum_over_row_blocks

_TALL_ENTRIES = 1_000_000
_WELL_CONDITIONED = 1e4
# Factorising XᵀX costs a relative error of about ε × condition², which up to here is 2e-12.
_ONE_PASS_CONDITION = 100


def triangularise(X: Matrix, y: Array) -> Array:
    """R for X, with one more column that holds Qᵀy and then ‖e‖."""
    triangle = _by_cholesky(X, y) if len(X) * X.shape[1] >= _TALL_ENTRIES else None
    return _by_reflections(X, y) if triangle is None else triangle


def _by_reflections(X: Matrix, y: Array) -> Array:
    """Householder's method, for any X. Each block is stacked under the current R, and the stack is factorised again."""
    width = X.shape[1] + 1
    block_rows = min(len(X), max(100_000 // width, 8 * width))  # about what the cache holds
    stack = np.zeros((width + block_rows, width), order="F")
    for rows in row_blocks(len(X), block_rows):
        end = width + rows.stop - rows.start
        stack[width:end, :-1] = X[rows]
        stack[width:end, -1] = y[rows]
        stack[end:] = 0
        # The reflections are 0 below the diagonal of the top triangle, so it stays a triangle.
        stack = lapack.dgeqrt(min(width, max(4, width // 8), 32), stack, overwrite_a=True)[0]
    return np.triu(stack[:width])


def _by_cholesky(X: Matrix, y: Array) -> Array | None:
    """CholeskyQR2, which takes half the time on a tall matrix. It gives None unless [X y] is well conditioned.

    A rough R from XᵀX makes the columns nearly orthonormal. Factorising those recovers the digits that XᵀX lost.
    """

    def products(rows: slice) -> Array:
        block, result = X[rows], np.empty((X.shape[1] + 1,) * 2)
        result[-1, :-1] = result[:-1, -1] = y[rows] @ block  # first, as it brings the block into the cache faster
        result[:-1, :-1] = cross_products(block, block)
        result[-1, -1] = y[rows] @ y[rows]
        return result

    def second_products(rows: slice) -> Array:
        nearly_q = X[rows] @ inverse[:-1]
        nearly_q[:, -1] += y[rows] * inverse[-1, -1]
        return cross_products(nearly_q, nearly_q)

    gram = sum_over_row_blocks(products, len(X))
    lengths = np.sqrt(np.diag(gram))
    if not ((lengths > 1e-100) & (lengths < 1e100)).all():
        return None
    condition = np.sqrt(np.linalg.cond(gram / np.outer(lengths, lengths)))
    if condition > _WELL_CONDITIONED:
        return None
    rough = np.asarray(np.linalg.cholesky(gram).T, dtype=float)
    if condition <= _ONE_PASS_CONDITION:
        return rough
    inverse = np.linalg.inv(rough / lengths) / lengths[:, None]
    return np.linalg.cholesky(sum_over_row_blocks(second_products, len(X))).T @ rough
