"""What an expression evaluates to: R's kinds of vector, and R's rules for turning one kind into another."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, Mask
from mlrlib.rounding import as_r_prints

Kind: TypeAlias = Literal["logical", "numbers", "text", "factor", "dates", "matrix"]
#: What a function learnt from the training data. It is empty at the start of the fit, and reused for new data.
Memory: TypeAlias = dict[str, Any]

_DESCRIPTIONS = {"logical": "true or false", "factor": "categories", "matrix": "several columns"}
#: The order in which R sorts these in an English locale. Digits and then letters come after them.
_SYMBOLS = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class Misuse(Exception):
    """An operator or function cannot take what it was given. The evaluator adds the expression to the message."""


@dataclass(frozen=True, eq=False)
class Value:
    kind: Kind
    #: NaN is R's NA. True and false are 1 and 0. Text, factors and dates are positions in `levels`.
    data: Array
    #: Whether there is an entry for each row of the table. Otherwise it is a constant, such as 2 or c(1, 2).
    per_row: bool = False
    levels: tuple[Any, ...] = ()
    #: Whether the levels can be compared with < and >.
    is_ordered: bool = False
    #: Whether a model gives it polynomial contrasts, in place of indicators.
    has_polynomial_contrasts: bool = False

    @property
    def missing(self) -> Mask:
        return np.isnan(self.data) if self.data.ndim == 1 else np.asarray(np.isnan(self.data).any(axis=1))

    @property
    def description(self) -> str:
        return _DESCRIPTIONS.get(self.kind, self.kind)

    @property
    def level_texts(self) -> list[str]:
        return [as_r_text(level) for level in self.levels]

    @property
    def used_positions(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.data[~self.missing].astype(int))).tolist()

    def recoded(self, new_codes: Sequence[float] | Array) -> Array:
        """The data, with each level replaced by its entry in `new_codes`."""
        return np.append(new_codes, np.nan)[np.where(self.missing, -1, self.data).astype(int)]

    def with_levels(self, levels: Sequence[Any]) -> "Value":
        """The same values on other levels, matched as R matches them: as text. The rest become NA."""
        positions = {as_r_text(level): float(i) for i, level in enumerate(levels)}
        data = self.recoded([positions.get(text, np.nan) for text in self.level_texts])
        return replace(self, data=data, levels=tuple(levels))


def constant(value: float | str | bool | None) -> Value:
    if isinstance(value, str):
        return Value("text", np.zeros(1), levels=(value,))
    return Value("numbers" if isinstance(value, float) else "logical", np.array([value], dtype=float))


TRUE, FALSE = constant(True), constant(False)


def as_r_text(level: Any) -> str:
    if isinstance(level, bool):
        return str(level).upper()
    return as_r_prints(level) if isinstance(level, float | int) else str(level)


def level_name(level: Any) -> str:
    """A level as a coefficient's name shows it. True and False keep the spelling that the user's table has."""
    return str(level) if isinstance(level, int) else as_r_text(level)


def alphabetical(text: str) -> tuple[Any, ...]:
    """A key that sorts as R does in an English locale: by letter, then by accent, then lower case first."""
    spelt = unicodedata.normalize("NFD", text)
    letters = [character for character in spelt.casefold() if not unicodedata.combining(character)]
    ranks = [(0, _SYMBOLS.index(each)) if each in _SYMBOLS else (1 + each.isalnum(), ord(each)) for each in letters]
    return ranks, spelt.casefold(), spelt.swapcase()


def numbers(value: Value) -> Array:
    """The data for arithmetic, in which true and false are 1 and 0."""
    if value.kind not in ("numbers", "logical"):
        raise Misuse(f"it needs numbers, and was given {value.description}")
    return value.data


def with_own_levels(value: Value) -> Value:
    """Any vector as positions in a list of levels. Numbers that R prints alike are one level."""
    if value.kind == "matrix":
        raise Misuse("it needs one column, and was given several")
    if value.kind == "logical":
        return replace(value, kind="factor", levels=(False, True))
    if value.kind != "numbers":
        return value
    codes, distinct = pd.factorize(value.data, sort=True)
    coded = Value("factor", np.where(codes < 0, np.nan, codes), value.per_row, tuple(distinct.tolist()))
    return coded.with_levels(list({as_r_text(level): level for level in coded.levels}.values()))


def as_common_text(values: Sequence[Value]) -> list[Value]:
    """The values as text, all on the same levels."""
    coded = [with_own_levels(value) for value in values]
    levels = list(dict.fromkeys(text for value in coded for text in value.level_texts))
    return [Value("text", value.with_levels(levels).data, value.per_row, tuple(levels)) for value in coded]


def row_by_row(kind: Kind, compute: Callable[..., Any], *values: Value) -> Value:
    """Apply `compute` to the values' data. R would recycle a short vector down the rows, which is seldom intended."""
    per_row = any(value.per_row for value in values)
    lengths = {len(value.data) for value in values if not value.per_row} - {1}
    if lengths and (per_row or len(lengths) > 1):
        raise Misuse(f"a list of {max(lengths)} values cannot be paired with the rows. To look among them, use %in%")
    return Value(kind, np.asarray(compute(*(value.data for value in values)), dtype=float), per_row)


def arithmetic(compute: Callable[..., Any], *values: Value) -> Value:
    for value in values:
        numbers(value)
    return row_by_row("numbers", compute, *values)


def one_number(value: Value, name: str) -> float:
    if value.kind not in ("numbers", "logical") or value.per_row or len(value.data) != 1 or value.missing[0]:
        raise Misuse(f"{name} must be one number")
    return float(value.data[0])


def whole_number(value: Value, name: str) -> int:
    number = one_number(value, name)
    if not number.is_integer() or abs(number) > 1e9:
        raise Misuse(f"{name} must be a whole number, at most 10⁹ in absolute value")
    return int(number)


def flag(value: Value, name: str) -> bool:
    if value.kind != "logical" or value.per_row or len(value.data) != 1 or value.missing[0]:
        raise Misuse(f"{name} must be TRUE or FALSE")
    return bool(value.data[0])
