"""Read and check the weights of a weighted fit. Observation i has error variance σ² / wᵢ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, Mask
from mlrlib.errors import DataError, unknown_name
from mlrlib.inputs import as_matrix, shared_index


@dataclass(frozen=True, eq=False)
class Weights:
    #: One for each row of the user's data.
    values: Array
    #: The column's name or the arithmetic that they came from, if they were given as text.
    text: str | None

    def rows_that_count(self, complete: Mask, rows: pd.Index) -> Mask:
        """The complete rows whose weight is not 0. A row that is dropped anyway needs no weight."""
        faults = {"missing": np.isnan(self.values), "negative": self.values < 0, "infinite": np.isinf(self.values)}
        for fault, at in faults.items():
            if (at & complete).any():
                raise DataError(
                    f"The weight of row {rows[at & complete][0]} is {fault}. "
                    "Give each row a positive weight, or 0 to leave it out."
                )
        counts = complete & (self.values > 0)
        if complete.any() and not counts.any():
            raise DataError("Every weight is 0, so no row is left to fit. Check how the weights were made.")
        return counts


def read_weights(weights: Any, data: Any, n_rows: int) -> Weights | None:
    """`weights` is one number for each row of `data`, or the name of one of its columns."""
    if weights is None:
        return None
    column = weights if isinstance(weights, str) else None
    if column is not None:
        if not isinstance(data, pd.DataFrame | Mapping):
            raise DataError(f"The data have no named columns, so there is no {column!r}. Give the weights themselves.")
        if column not in data and not column.isidentifier():
            raise DataError(
                f"There is no column {column!r}, and only a fit from lm() computes weights from text. "
                "Give the weights themselves, as in weights=1 / data['x']."
            )
        if column not in data:
            raise DataError(unknown_name("column of weights", column, data))
        weights = data[column]
    values = as_matrix(weights if np.ndim(weights) else [weights], "weights")
    if values.shape != (n_rows, 1):
        raise DataError(
            f"There are {values.size} weights for {n_rows} rows. Give one for each row of the data. "
            "If they come from a fit that dropped rows, use weights.reindex(data.index)."
        )
    shared_index([*(data.values() if isinstance(data, Mapping) else [data]), weights], n_rows)
    return Weights(values[:, 0].copy(), column)
