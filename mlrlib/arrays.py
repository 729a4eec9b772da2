"""Short names for the array types, and ways to process a tall matrix in blocks without copying it."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
_Result = TypeVar("_Result")

_RUN, _NARROW = 256, 40


@dataclass(frozen=True, eq=False)
class ScaledRows:
    """A matrix with each row multiplied by a number. Only the rows that are asked for are computed."""

    matrix: Array
    multipliers: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: slice) -> Array:
        return self.matrix[rows] * self.multipliers[rows, None]

    def __matmul__(self, vector: Array) -> Array:
        return self.multipliers * (self.matrix @ vector)


Matrix: TypeAlias = Array | ScaledRows


def row_blocks(n_rows: int, size: int = 2048) -> Iterator[slice]:
    """Consecutive runs of rows, short enough to stay in the processor's cache."""
    return (slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


def for_row_blocks(work: Callable[[slice], None], n_rows: int) -> None:
    """Do `work` on each block of rows, in two threads if there are many."""
    _in_halves(lambda blocks: list(map(work, blocks)), n_rows)


def sum_over_row_blocks(work: Callable[[slice], Array], n_rows: int) -> Array:
    """Add up `work` over blocks of rows, in two threads if there are many. The order of the sum is always the same."""

    def total(blocks: list[slice]) -> Array:
        with np.errstate(all="ignore"):  # the caller sees any overflow in the result
            return reduce(np.add, map(work, blocks))

    return reduce(np.add, _in_halves(total, n_rows))


def _in_halves(work: Callable[[list[slice]], _Result], n_rows: int) -> list[_Result]:
    blocks = list(row_blocks(n_rows, 4096))
    if len(blocks) < 32:
        return [work(blocks)]
    middle = len(blocks) // 2
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, [blocks[:middle], blocks[middle:]]))


def cross_products(left: Array, right: Array) -> Array:
    """leftᵀ right. BLAS's threads are slow on a narrow product, so it is given blocks too short to use them on."""
    if len(left) % _RUN or max(left.shape[1], right.shape[1]) > _NARROW:
        return left.T @ right
    runs = len(left) // _RUN
    return (left.reshape(runs, _RUN, -1).mT @ right.reshape(runs, _RUN, -1)).sum(axis=0)


def row_sums_of_squares(matrix: Array) -> Array:
    """The diagonal of M Mᵀ, without forming the rest of it."""
    return np.einsum("ij,ij->i", matrix, matrix)
