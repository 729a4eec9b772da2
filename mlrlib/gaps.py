"""Which columns' missing values caused rows to be dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_MOST_NAMED = 6


@dataclass(frozen=True)
class Gaps:
    #: How many rows were dropped for a missing value.
    n_rows: int = 0
    #: How many of those rows each column is missing in. A row may count for several columns.
    by_column: Mapping[str, int] = field(default_factory=dict)
    #: Whether any of those columns holds categories.
    in_categories: bool = False

    def __str__(self) -> str:
        worst_first = sorted(self.by_column.items(), key=lambda item: -item[1])
        counts = [f"{count} in {column}" for column, count in worst_first[:_MOST_NAMED]]
        if len(worst_first) > _MOST_NAMED:
            counts.append(f"and some in {len(worst_first) - _MOST_NAMED} more")
        return f"missing values: {', '.join(counts)}"
