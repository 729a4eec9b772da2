"""The functions that make categories: factor, relevel and cut. Each takes R's arguments, and remembers its levels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from mlrlib.arrays import Array
from mlrlib.design import MAX_COLUMNS
from mlrlib.errors import DataError, unknown_name
from mlrlib.formula.values import (
    FALSE,
    TRUE,
    Memory,
    Misuse,
    Value,
    alphabetical,
    as_r_text,
    constant,
    flag,
    level_name,
    whole_number,
    with_own_levels,
)


def as_factor(x: Value, *, memory: Memory) -> Value:
    return x if x.kind == "factor" else factor(x, memory=memory)


def factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = None,
    ordered: Value | None = None,
    *,
    memory: Memory,
) -> Value:
    """Treat x as categories. The first level is the reference level."""
    coded = with_own_levels(x)
    if levels is None:
        result = on_known_levels(coded, memory.setdefault("levels", _levels_in_use(coded)), None)
    else:
        result = coded.with_levels(_listed(levels, "levels"))
        if len(set(result.level_texts)) < len(result.levels):
            raise Misuse("a level is listed twice")
        if not memory:
            _refuse_misspelt_level(coded, result)
            memory["checked"] = True
    if exclude is not None:
        if levels is None and x.missing.any() and not exclude.missing.any():
            raise Misuse("R would make the missing values a level. To drop them, list NA too: exclude = c(NA, 1)")
        excluded = set(map(as_r_text, _listed(exclude, "exclude")))
        result = result.with_levels([level for level in result.levels if as_r_text(level) not in excluded])
    if labels is not None:
        names = list(map(as_r_text, _listed(labels, "labels")))
        if len(names) == 1 and len(result.levels) > 1:
            names = [f"{names[0]}{i + 1}" for i in range(len(result.levels))]
        result = _labelled(result, names)
    return _as_ordered(replace(result, kind="factor"), ordered)


def ordered(x: Value, levels: Value | None = None, labels: Value | None = None, *, memory: Memory) -> Value:
    return factor(x, levels, labels, ordered=TRUE, memory=memory)


def relevel(x: Value, ref: Value, *, memory: Memory) -> Value:
    """Treat x as categories, with `ref` as the reference level."""
    if x.has_polynomial_contrasts:
        raise Misuse("an ordered factor has no reference level. Leave out ordered")
    x = as_factor(x, memory=memory)
    listed = _listed(ref, "ref")
    if len(listed) != 1:
        raise Misuse("ref must be one level")
    levels = list(x.levels)
    levels.insert(0, levels.pop(_baseline_position(x, listed[0])))
    return replace(x.with_levels(levels), is_ordered=False)


def cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value = FALSE,
    right: Value = TRUE,
    dig_lab: Value | None = None,
    ordered_result: Value = FALSE,
    *,
    memory: Memory,
) -> Value:
    """The interval that each x falls in. `breaks` is their ends, or their number. Outside them all, it is NA."""
    if x.kind != "numbers":
        raise Misuse(f"it needs numbers, and was given {x.description}")
    if "ends" not in memory:
        memory["ends"] = _interval_ends(x, breaks)
    ends, closed_right, closed_outer = memory["ends"], flag(right, "right"), flag(include_lowest, "include.lowest")
    codes = np.searchsorted(ends, x.data, side="left" if closed_right else "right").astype(float) - 1
    if closed_outer:
        codes[x.data == ends[0]] = 0
        codes[x.data == ends[-1]] = len(ends) - 2
    outside = (codes < 0) | (codes > len(ends) - 2)
    if len(breaks.data) == 1 and (outside & ~x.missing).any():
        raise Misuse(f"the fit's intervals run only from {ends[0]:g} to {ends[-1]:g}. Refit with wider breaks")
    codes[outside] = np.nan
    if labels is not None and labels.kind == "logical" and not flag(labels, "labels"):
        return Value("numbers", codes + 1, x.per_row)

    digits = whole_number(dig_lab or constant(3.0), "dig.lab")
    result = Value("factor", codes, x.per_row, _interval_names(ends, digits, closed_right, closed_outer))
    if labels is not None:
        result = _labelled(result, list(map(as_r_text, _listed(labels, "labels"))))
    return _as_ordered(result, ordered_result)


def on_known_levels(x: Value, levels: Sequence[Any], label: str | None) -> Value:
    """x on the levels of the training data. R would also stop at a level that they lack."""
    known = set(map(as_r_text, levels))
    unseen = [x.levels[i] for i in x.used_positions if as_r_text(x.levels[i]) not in known]
    if unseen:
        choices = ", ".join(map(level_name, levels[:20]))
        cause = f"has the level {level_name(unseen[0])!r}, which the fit never saw. Use one of: {choices}."
        raise DataError(f"{label} {cause}") if label else Misuse(f"it {cause}")
    return x.with_levels(levels)


def _levels_in_use(x: Value) -> list[Any]:
    levels = [x.levels[i] for i in x.used_positions]
    return sorted(levels, key=alphabetical) if x.kind == "text" else levels


def _listed(value: Value, name: str) -> list[Any]:
    """The entries of a constant such as c("a", "b"), without any NA."""
    if value.per_row:
        raise Misuse(f'{name} must be written out, as in c("a", "b")')
    coded = with_own_levels(value)
    return [coded.levels[int(code)] for code in coded.data[~coded.missing]]


def _refuse_misspelt_level(x: Value, result: Value) -> None:
    """If a listed level is in no row, and some row's level is not listed, assume a misspelling. R drops those rows."""
    present = [as_r_text(level) for level in _levels_in_use(x)]
    unlisted = [text for text in present if text not in result.level_texts]
    absent = [text for text in result.level_texts if text not in present]
    if absent and unlisted:
        raise Misuse(f"no row has the level {absent[0]!r}, and {unlisted[0]!r} is not listed. Correct the levels")


def _labelled(x: Value, names: list[str]) -> Value:
    """Rename the levels. Those that are given one name become one level."""
    if len(names) != len(x.levels):
        raise Misuse(f"there are {len(x.levels)} levels but {len(names)} labels. Give one for each")
    return replace(x, levels=tuple(names)).with_levels(list(dict.fromkeys(names)))


def _as_ordered(x: Value, ordered: Value | None) -> Value:
    if ordered is None:
        return x
    is_ordered = flag(ordered, "ordered")
    return replace(x, is_ordered=is_ordered, has_polynomial_contrasts=is_ordered)


def _baseline_position(x: Value, ref: Any) -> int:
    """R reads a number as a position among the levels. A number that could mean two levels is refused."""
    text = as_r_text(ref)
    by_name = x.level_texts.index(text) if text in x.level_texts else None
    if isinstance(ref, float) and ref in range(1, len(x.levels) + 1):
        by_position = int(ref) - 1
        if by_name not in (None, by_position):
            raise Misuse(
                f"in R, the number {text} means the level in place {text}, which is {x.level_texts[by_position]!r}. "
                f'For the level called {text}, write ref = "{text}"'
            )
        return by_position
    if by_name is None:
        raise Misuse(unknown_name("level", text, x.level_texts))
    if isinstance(x.levels[by_name], str) and not isinstance(ref, str):
        raise Misuse(f'the level is the text "{text}", not the number {text}. Write ref = "{text}"')
    return by_name


def _interval_ends(x: Value, breaks: Value) -> Array:
    if breaks.per_row or breaks.kind != "numbers" or breaks.missing.any():
        raise Misuse("breaks must be a number of intervals, or their ends, as in c(0, 10, Inf)")
    if len(breaks.data) > 1:
        if len(set(breaks.data)) < len(breaks.data):
            raise Misuse("two of the breaks are equal")
        return np.sort(breaks.data)
    count, present = whole_number(breaks, "breaks"), x.data[~x.missing]
    if not 2 <= count <= MAX_COLUMNS:
        raise Misuse(f"the number of intervals must be from 2 to {MAX_COLUMNS:,}")
    if not present.size or not 0 < np.ptp(present) < np.inf:
        raise Misuse("x must vary, and be finite")
    ends = np.linspace(present.min(), present.max(), count + 1)
    margin = np.ptp(present) / 1000
    ends[0] -= margin
    ends[-1] += margin
    return ends


def _interval_names(ends: Array, digits: int, closed_right: bool, closed_outer: bool) -> tuple[str, ...]:
    if not 1 <= digits <= 22:
        raise Misuse("dig.lab must be from 1 to 22")
    for precision in range(digits, max(12, digits) + 1):
        texts = [f"{end + 0:.{precision}g}".replace("inf", "Inf") for end in ends]
        if len(set(texts)) == len(texts):
            break
    else:
        return tuple(f"Range_{i}" for i in range(1, len(ends)))
    if np.isinf(ends).sum() == 2:
        texts[-1] = " Inf"  # R pads it to the width of -Inf
    names = [f"({low},{high}]" if closed_right else f"[{low},{high})" for low, high in pairwise(texts)]
    if closed_outer:
        names[0] = "[" + names[0][1:]
        names[-1] = names[-1][:-1] + "]"
    return tuple(names)
