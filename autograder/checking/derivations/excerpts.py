"""Cut a line into excerpts. Spaces replace the text before each, so an error can point to the right place."""

import re

_OPENING = "([{"
_CLOSING = ")]}"


def excerpt(text: str, start: int, end: int | None = None) -> str:
    return " " * start + text[start:end]


def start_of(text: str) -> int:
    return len(text) - len(text.lstrip())


def outside_brackets(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The matches of the pattern that are not inside any brackets."""

    def depth(place: int) -> int:
        return sum(text.count(bracket, 0, place) for bracket in _OPENING) - sum(
            text.count(bracket, 0, place) for bracket in _CLOSING
        )

    return [match for match in pattern.finditer(text) if depth(match.start()) == 0]


def split(pattern: re.Pattern[str], text: str) -> list[str]:
    """The excerpts between those matches."""
    matches = outside_brackets(pattern, text)
    starts = [0, *(match.end() for match in matches)]
    ends = [*(match.start() for match in matches), len(text)]
    return [excerpt(text, start, end) for start, end in zip(starts, ends, strict=True)]


def in_first_brackets(text: str) -> tuple[str, str] | None:
    """If the text begins with a pair of brackets, what is inside them and what comes after."""
    start = start_of(text)
    depth = 0
    for place, character in enumerate(text[start:], start):
        depth += (character in _OPENING) - (character in _CLOSING)
        if depth <= 0:
            return (excerpt(text, start + 1, place), excerpt(text, place + 1)) if place > start else None
    return None


def without_enclosing_brackets(text: str) -> str:
    parts = in_first_brackets(text)
    return parts[0] if parts and not parts[1].strip() else text


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces in place of every match."""
    return pattern.sub(lambda match: " " * len(match[0]), text)
