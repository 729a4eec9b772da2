"""R's poly(): polynomials in x that are orthonormal over the training data."""

import numpy as np

from mlrlib.arrays import Array
from mlrlib.formula.values import FALSE, Memory, Misuse, Value, flag, numbers, whole_number

MAX_DEGREE = 100


def poly(
    x: Value, *more: Value, degree: Value | None = None, raw: Value = FALSE, simple: Value = FALSE, memory: Memory
) -> Value:
    """As in R, the degree is the only setting that may go unnamed. `simple` changes nothing in a fit."""
    if len(more) > 1 or (more and (degree or more[0].per_row)):
        raise Misuse("it takes one column and its degree. Name the other arguments, as in poly(x, 2, raw = TRUE)")
    degree = more[0] if more else degree
    highest, data = whole_number(degree, "the degree") if degree else 1, numbers(x)
    if not 1 <= highest <= MAX_DEGREE:
        raise Misuse(f"the degree must be from 1 to {MAX_DEGREE}")
    if flag(raw, "raw"):
        columns = np.float_power(data[:, None], np.arange(1, highest + 1))
    else:
        if not memory and (highest >= len(np.unique(data[~x.missing])) or np.isinf(data).any()):
            raise Misuse("x must be finite, and the degree less than the number of distinct values")
        columns = orthonormal_polynomials(data, highest, memory)
    return Value("matrix", columns, x.per_row)


def orthonormal_polynomials(x: Array, degree: int, memory: Memory) -> Array:
    """Each is x times the one before, minus its projections on all before it, and scaled to length 1."""
    is_training, present = not memory, ~np.isnan(x)
    if is_training:
        memory.update(centre=x[present].mean(), first=present.sum() ** -0.5, steps=[])
    columns = np.empty((len(x), degree + 1))
    columns[:, 0] = memory["first"]
    for j in range(1, degree + 1):
        product, earlier = (x - memory["centre"]) * columns[:, j - 1], columns[:, :j]
        if is_training:
            projections = product[present] @ earlier[present]
            memory["steps"].append((projections, np.linalg.norm((product - earlier @ projections)[present])))
        projections, length = memory["steps"][j - 1]
        columns[:, j] = (product - earlier @ projections) / length
    return columns[:, 1:]
