"""Read a deck's Markdown: its slides, and what each one takes from the lecture. docs/slides.md describes the format."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.common.errors import CourseError

#: A number that the lecture computes, such as {{ two-fits: full.sse:.1f }}. After the label it is an f-string.
NUMBER = re.compile(r"\{\{ (?P<label>[\w-]+): (?P<expression>.+?) \}\}")
#: The options that each directive may have.
_OPTIONS = {
    "show": {"rows"},
    "output": {"rows"},
    "code": {"rows"},
    "figure": {"panels", "height", "width"},
    "notes": set(),
}
_COMMENT = re.compile(r"<!--\s*(.*?)\s*-->")
_DIRECTIVE = re.compile(r"(?P<kind>\w+): (?P<label>[\w-]+)(?P<options>(?: \w+=\d{1,4}(?:[-,]\d{1,4})*)*)")


@dataclass(frozen=True)
class Number:
    """An expression, to be worked out just after the labelled cell has run."""

    label: str
    expression: str


@dataclass(frozen=True)
class Directive:
    """Something to take from the lecture."""

    kind: str
    label: str
    #: The rows or panels to keep, counted from 1. Empty for all.
    parts: tuple[int, ...] = ()
    #: The room for a figure, in pixels of a 1280 × 720 slide.
    width: int | None = None
    height: int | None = None


class CannotFill(CourseError):
    """The lecture does not have what one slide takes from it. The message does not say which slide."""


@dataclass(frozen=True)
class Pause:
    """What follows appears at the next key press."""


#: A string is the deck's own Markdown.
Piece = str | Directive | Pause


@dataclass(frozen=True)
class Slide:
    title: str
    pieces: tuple[Piece, ...]
    #: The file and line of its heading, for messages.
    place: str

    @property
    def directives(self) -> list[Directive]:
        return [piece for piece in self.pieces if isinstance(piece, Directive)]

    @property
    def numbers(self) -> list[Number]:
        texts = [self.title, *(piece for piece in self.pieces if isinstance(piece, str))]
        return [Number(**match.groupdict()) for text in texts for match in NUMBER.finditer(text)]

    @property
    def labels(self) -> set[str]:
        return {directive.label for directive in self.directives} | {number.label for number in self.numbers}


def read_outline(path: Path) -> list[Slide]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not in UTF-8. Save it again with that encoding.") from None
    starts = [i for i, line in enumerate(lines) if line.startswith("## ")]
    if not starts or any(map(str.strip, lines[: starts[0]])):
        raise CourseError(f"{path} must begin with its first slide's heading, such as `## The question`.")
    ends = [*starts[1:], len(lines)]
    return [_slide(path, lines[start:end], start + 1) for start, end in zip(starts, ends, strict=True)]


def _slide(path: Path, lines: list[str], first_line: int) -> Slide:
    pieces: list[Piece] = []
    for number, line in enumerate(lines[1:], first_line + 1):
        if "<!--" in line:
            pieces.append(_directive(line.strip(), f"{path}, line {number}"))
        elif pieces and isinstance(pieces[-1], str):
            pieces[-1] += f"\n{line}"
        elif line.strip():
            pieces.append(line)
    return Slide(lines[0].removeprefix("## ").strip(), tuple(pieces), f"{path}, line {first_line}")


def _directive(line: str, place: str) -> Directive | Pause:
    comment = _COMMENT.fullmatch(line)
    if comment and comment[1] == "pause":
        return Pause()
    match = _DIRECTIVE.fullmatch(comment[1]) if comment else None
    if not match or match["kind"] not in _OPTIONS:
        raise CourseError(
            f"{place}: cannot read `{line}`. A directive has a line to itself, as in `<!-- show: label rows=1-3 -->`. "
            f"It is one of {', '.join(_OPTIONS)} or pause."
        )
    options = dict(option.split("=") for option in match["options"].split())
    if unknown := sorted(options.keys() - _OPTIONS[match["kind"]]):
        raise CourseError(f"{place}: `{match['kind']}` has no option `{unknown[0]}`. Remove it.")
    parts = _listed(options.get("rows") or options.get("panels") or "", place)
    width = _pixels(options.get("width"), 1200, place)
    height = _pixels(options.get("height"), 620, place)
    return Directive(match["kind"], match["label"], parts, width, height)


def _listed(ranges: str, place: str) -> tuple[int, ...]:
    """From "1,3-5" to (1, 3, 4, 5)."""
    numbers: list[int] = []
    for ends in (item.split("-") for item in ranges.split(",") if item):
        first, last = int(ends[0]), int(ends[-1])
        if not 1 <= first <= last:
            raise CourseError(f"{place}: `{ranges}` must count upwards from 1, as in `1,3-5`.")
        numbers += range(first, last + 1)
    return tuple(numbers)


def _pixels(typed: str | None, most: int, place: str) -> int | None:
    if typed is None:
        return None
    if not typed.isdigit() or not 150 <= int(typed) <= most:
        raise CourseError(f"{place}: `{typed}` must be a number of pixels from 150 to {most}.")
    return int(typed)
