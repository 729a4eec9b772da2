"""Tables and matrices for the text of a question, and short tables of critical values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from autograder.questions.numbers import digits, rounded


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table. Numbers get four significant figures, so give as text any that must be written otherwise."""
    lines = [[_cell(value) for value in row] for row in (headings, *rows)]
    is_text = [not any(map(_starts_with_number, column[1:])) for column in zip(*lines, strict=True)]
    lines.insert(1, ["---" if text else "--:" for text in is_text])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def matrix(rows: Iterable[Iterable[float] | float]) -> str:
    """LaTeX for a matrix, or for a column vector if the rows are single numbers."""
    lines = [" & ".join(map(digits, np.atleast_1d(np.asarray(row, float)))) for row in rows]
    return r"\begin{pmatrix}" + r" \\ ".join(lines) + r"\end{pmatrix}"


@dataclass(frozen=True)
class Quantiles:
    """A printed table of quantiles, with the rows that a question needs among some that it does not."""

    #: Markdown.
    text: str
    #: By the degrees of freedom, and then by the probability below the quantile.
    values: Mapping[tuple[int, ...], Mapping[float, float]]

    def at(self, probability: float, *df: int) -> float:
        """The quantile as it is printed."""
        return self.values[df][round(probability, 10)]

    def __str__(self) -> str:
        return self.text


def t_table(
    rng: np.random.Generator, *dfs: int, probabilities: Sequence[float] = (0.9, 0.95, 0.975, 0.995)
) -> Quantiles:
    """Give the right degrees of freedom first, then any that a mistake leads to. At least two other rows are added."""
    rows = [(df,) for df in _with_neighbours(rng, dfs, 4)]
    return _quantiles("$t$", rows, probabilities, lambda df, probability: special.stdtrit(*df, probability))


def chi_squared_table(
    rng: np.random.Generator, *dfs: int, probabilities: Sequence[float] = (0.025, 0.05, 0.95, 0.975)
) -> Quantiles:
    """The arguments are those of `t_table`."""
    rows = [(df,) for df in _with_neighbours(rng, dfs, 4)]
    return _quantiles(r"$\chi^2$", rows, probabilities, lambda df, probability: special.chdtri(*df, 1 - probability))


def f_table(
    rng: np.random.Generator, *dfs: tuple[int, int], probabilities: Sequence[float] = (0.95, 0.975, 0.99)
) -> Quantiles:
    """Give pairs of degrees of freedom, the right pair first. Others are added, so that the right one does not show."""
    numerator, denominator = dfs[0]
    neighbours = product(_with_neighbours(rng, [numerator], 2), _with_neighbours(rng, [denominator], 2))
    rows = sorted({*neighbours, *((int(top), int(bottom)) for top, bottom in dfs)})
    return _quantiles("$F$", rows, probabilities, lambda df, probability: special.fdtri(*df, probability))


def _with_neighbours(rng: np.random.Generator, dfs: Sequence[int], total: int) -> list[int]:
    """At least `total` rows. The first df is equally likely to be at any place that the other dfs leave open to it."""
    right, chosen = int(dfs[0]), {int(df) for df in dfs}
    # Even if the dfs given would fill the table, rows are added, or else the right one would have a fixed place.
    extra = max(total - len(chosen), min(len(chosen), 2))
    room_below = right - 1 - sum(df < right for df in chosen)
    below = int(rng.integers(min(extra, room_below), endpoint=True))
    for side in [-1] * below + [1] * (extra - below):
        free = {df + step for df in chosen for step in (-1, 1)} - chosen - {0}
        chosen.add(int(rng.choice(sorted(df for df in free if (df - right) * side > 0))))
    return sorted(chosen)


def _quantiles(
    distribution: str,
    rows: Sequence[tuple[int, ...]],
    probabilities: Sequence[float],
    quantile: Callable[[tuple[int, ...], float], float],
) -> Quantiles:
    columns = sorted(round(probability, 10) for probability in probabilities)
    values = {df: {probability: rounded(quantile(df, probability)) for probability in columns} for df in rows}
    lines = [[", ".join(map(str, df)), *(f"{value:#.4g}".rstrip(".") for value in values[df].values())] for df in rows]
    caption = f"Quantiles of the {distribution} distribution. Each heading is the probability below the quantile."
    return Quantiles(f"{caption}\n\n{table(['df', *(digits(column, 8) for column in columns)], lines)}", values)


def _cell(value: object) -> str:
    text = digits(float(value)) if isinstance(value, float | int | np.number) else str(value)
    if _starts_with_number(text):
        text = text.replace("-", "−")
    return text.replace("|", r"\|")


def _starts_with_number(text: str) -> bool:
    return text.lstrip("-−<> ")[:1].isdigit()
