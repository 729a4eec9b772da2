"""A question, as plain data. All of its text is Markdown, with maths between dollar signs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from autograder.questions.numbers import Range, range_around


@dataclass(frozen=True, kw_only=True)
class Number:
    """A part whose answer is a number."""

    prompt: str
    answer: float
    #: The lowest and the highest answer that is right.
    accepted: Range
    #: Each wrong answer that is recognised, with its explanation.
    mistakes: Mapping[float, str]
    #: This part's share of the worked solution.
    working: str
    points: float
    #: Whether rounding errors grow with the answer, as in a product. In a difference they do not.
    has_relative_error: bool = True
    #: The answer as arithmetic on earlier answers, which are called part1, part2 and so on.
    from_earlier: str = ""
    #: Whether the answer may be a number that the question prints, as when the task is to find it in a table.
    may_be_printed: bool = False

    @property
    def is_count(self) -> bool:
        """Whether only the answer itself is accepted."""
        return self.accepted[0] == self.accepted[1]

    def range_near(self, value: float) -> Range:
        """What a student who aims at `value` may get, if they round as freely as the accepted range allows."""
        if self.is_count and value == round(value):
            return value, value
        low, high = self.accepted
        margin = (high - low) / 2
        if self.has_relative_error and self.answer:
            margin *= abs(value / self.answer)
        return range_around([value], margin)


@dataclass(frozen=True)
class Decision:
    """How a choice follows from earlier answers: it is the option `above` if `formula` exceeds `limit`."""

    formula: str
    limit: float
    above: str
    below: str


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A part whose answer is the letter of one option."""

    prompt: str
    options: Sequence[str]
    answer: str
    #: The letter of each wrong option, with its explanation.
    mistakes: Mapping[str, str]
    working: str
    points: float
    from_earlier: Decision | None = None

    @property
    def by_letter(self) -> dict[str, str]:
        return dict(zip(ascii_lowercase, self.options, strict=False))


Part = Number | Choice


@dataclass(frozen=True)
class Question:
    text: str
    parts: Sequence[Part]
    #: The section to reread. By default it is the drill's.
    see: str = ""
    #: The drill that drew it, and that drill's title. Drawing fills these in.
    name: str = ""
    title: str = ""

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)
