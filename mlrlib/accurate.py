"""Matrix products with about 28 correct digits, from ordinary floating-point products.

The solver needs these where large terms cancel. The method is that of Ozaki, Ogita, Oishi and Rump (2012): cut each
number into slices with so few bits that the products of slices, and their sums, have no rounding error.
"""

import numpy as np

from mlrlib.arrays import Array, row_blocks

# Two slices multiply to 40 bits, which leaves room in a 53-bit float to add up a block of 2,048 such products.
_SLICE_BITS = 20


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """a + b as a float, and its exact rounding error (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def product(left: Array, right: Array) -> tuple[Array, Array]:
    """left @ right as the sum of two matrices: the rounded product, and a correction."""
    high = np.zeros((left.shape[0], right.shape[1]))
    low = np.zeros_like(high)
    for inner in row_blocks(right.shape[0]):
        a1, a2, a3 = _slices(left[:, inner], axis=1)
        b1, b2, b3 = _slices(right[inner], axis=0)
        for exact in (a1 @ b1, a1 @ b2 + a2 @ b1):
            high, lost = two_sum(high, exact)
            low += lost
        low += a1 @ b3 + a2 @ (b2 + b3) + a3 @ right[inner]
    return two_sum(high, low)


def _slices(matrix: Array, axis: int) -> tuple[Array, Array, Array]:
    """The leading bits of each entry, the next bits, and the rest, on a grid shared along `axis`."""
    _, exponent = np.frexp(np.abs(matrix).max(axis=axis, keepdims=True))
    # Adding a large number and subtracting it again rounds to that number's last bit.
    rounder = np.ldexp(1.5, exponent + 52 - _SLICE_BITS)
    first = (matrix + rounder) - rounder
    rest = matrix - first
    rounder = rounder / 2**_SLICE_BITS
    second = (rest + rounder) - rounder
    return first, second, rest - second
