"""Short names for the array types, and a way to walk a tall matrix without copying it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


def row_blocks(n_rows: int, size: int = 2048) -> Iterator[slice]:
    """Consecutive runs of rows, short enough to stay in the processor's cache."""
    return (slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


def row_sums_of_squares(matrix: Array) -> Array:
    """The diagonal of M Mᵀ, without forming the rest of it."""
    return np.einsum("ij,ij->i", matrix, matrix)
