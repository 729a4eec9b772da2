"""Round numbers and write them, for the text of a question and for its accepted ranges."""

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

Range = tuple[float, float]

#: An answer that is rounded to this many significant figures is always accepted.
FIGURES_ASKED = 3
_FIGURES_IN_A_RANGE = 5
_FIGURES_TRUSTED = 12


def rounded(value: float, figures: int = 4) -> float:
    """`value` to so many significant figures. Round what the student will see, and work out the key from that."""
    return float(f"{value:.{figures}g}") + 0.0  # adding 0 turns −0 into 0


def digits(value: float, figures: int = 4) -> str:
    """`value` to so many significant figures, with no exponent and no zeros at the end. Whole digits are all kept.

    >>> digits(0.000012345678), digits(2.5), digits(123456.7)
    ('0.00001235', '2.5', '123457')
    """
    if abs(value) >= 10**figures:
        return f"{value:.0f}"
    return f"{Decimal(repr(rounded(value, figures))).normalize():f}"


def decimals_for(value: float, figures: int = 3) -> int:
    """How many decimals show `value` to so many significant figures."""
    return max(0, figures - 1 - math.floor(math.log10(abs(value) or 1)))


def with_zeros(value: float, figures: int = 3) -> str:
    """As `digits`, with any zeros at the end kept, so that 1.00 does not look less precise than its neighbours."""
    return f"{value:.{decimals_for(rounded(value, figures), figures)}f}"


def signed(value: float, figures: int = 4) -> str:
    """A term of a sum, such as "+ 2.5" or "- 2.5"."""
    return f"{'-' if value < 0 else '+'} {digits(abs(value), figures)}"


def bracketed(value: float, figures: int = 4) -> str:
    """A factor of a product, such as "2.5" or "(-2.5)"."""
    return f"({digits(value, figures)})" if value < 0 else digits(value, figures)


def range_around(values: Iterable[float], margin: float) -> Range:
    """From the least of the values to the greatest, with the margin, and with what each gives when it is rounded."""
    ends = []
    for value in values:
        ends += [value - margin, value + margin, rounded(value, FIGURES_ASKED)]
        # A value such as 0.1225 rounds up by hand, and may round down in binary.
        ends += [rounded(value * factor, FIGURES_ASKED) for factor in (1 - 1e-9, 1 + 1e-9)]
    return _shortened(min(ends), ROUND_FLOOR), _shortened(max(ends), ROUND_CEILING)


def is_within(value: float, limits: Range) -> bool:
    """Arithmetic such as 0.1 * 30 is not exact in binary, so the last digits are ignored."""
    low, high = limits
    return rounded(low, _FIGURES_TRUSTED) <= rounded(value, _FIGURES_TRUSTED) <= rounded(high, _FIGURES_TRUSTED)


def _shortened(end: float, direction: str) -> float:
    """The ends of a range are printed in a key, so they have few digits."""
    return float(Context(prec=_FIGURES_IN_A_RANGE, rounding=direction).create_decimal(f"{end:.{_FIGURES_TRUSTED}g}"))
