"""Write a list as part of a sentence."""

from collections.abc import Iterable


def joined(items: Iterable[str]) -> str:
    """Such as "a", "a and b" or "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def listed(names: Iterable[str]) -> str:
    """The same for the names of variables, which are set as code."""
    return joined(f"`{name}`" for name in names)
