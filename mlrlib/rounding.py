"""Choose the digits that R would print, so that a summary can be compared with R's digit by digit."""

from collections.abc import Iterable
from math import floor, isfinite, log10

import numpy as np

from mlrlib.arrays import Array

_SMALLEST_P = float(np.finfo(float).eps)


def in_common(values: Iterable[float], digits: int) -> list[str]:
    """One notation for all the values, with enough decimals to give each up to `digits` significant ones."""
    numbers = [float(value) + 0.0 for value in values]  # adding 0 turns −0 into 0
    shapes = [_significant(number, digits) for number in numbers if isfinite(number)] or [(1, 0)]
    decimals = max(0, *(count - exponent - 1 for count, exponent in shapes))
    mantissa = max(count for count, _ in shapes) - 1
    fixed = [_text(number, f".{decimals}f") for number in numbers]
    scientific = [_text(number, f".{mantissa}e") for number in numbers]
    return min(fixed, scientific, key=lambda texts: max(map(len, texts), default=0))


def significant(value: float, digits: int = 4) -> str:
    return in_common([float(f"{value:.{digits}g}")], digits)[0]


def as_r_prints(value: float) -> str:
    """One number as R turns it into text: with up to 15 digits, in the shorter notation."""
    return in_common([value], 15)[0]


def residual_quantiles(quantiles: Array) -> list[str]:
    largest = np.abs(quantiles).max()
    decimals = max(0, floor(5.5 - log10(largest))) if largest else 5
    return in_common((round(float(value), decimals) for value in quantiles), 4)


def estimates(coef: Array, std_error: Array) -> tuple[list[str], list[str]]:
    """Estimates and standard errors have the same number of decimals, which depends on the smallest of them."""
    values = [*map(float, coef), *map(float, std_error)]
    smallest = min((abs(value) for value in values if value), default=1.0)
    decimals = max(1, 3 - floor(log10(smallest)))
    texts = in_common((round(value, decimals) for value in values), 4)
    return texts[: len(coef)], texts[len(coef) :]


def t_values(values: Array) -> list[str]:
    return in_common((round(float(value), 3) for value in values), 4)


def p_values(values: Array, digits: int) -> list[str]:
    """Ordinary and small p-values each get their own notation, and those below 2.2e-16 become a bound."""
    texts = np.full(len(values), "NaN", dtype=object)
    for group in (values >= 1e-4, (values >= _SMALLEST_P) & (values < 1e-4)):
        texts[group] = in_common(values[group], digits)
    width = max((len(text) for text in texts[values >= _SMALLEST_P]), default=0)
    texts[values < _SMALLEST_P] = "< 2.2e-16" if digits > 3 else "< 2e-16" if width > 6 else "<2e-16"
    return list(texts)


def _significant(number: float, digits: int) -> tuple[int, int]:
    """How many of its first `digits` digits the number needs, and its power of 10."""
    mantissa, exponent = f"{abs(number):.{digits - 1}e}".split("e")
    return max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent)


def _text(number: float, style: str) -> str:
    return format(number, style).replace("inf", "Inf").replace("nan", "NaN")
