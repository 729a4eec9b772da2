"""A drill, and how a fair question is drawn from it."""

import re
import traceback
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from string import ascii_lowercase

import numpy as np

from autograder.questions import arithmetic
from autograder.questions.figures import PICTURE
from autograder.questions.numbers import Range, is_within, range_around, rounded
from autograder.questions.question import Choice, Number, Part, Question

#: A drill is given up if it cannot draw a fair question in this many tries.
MOST_TRIES = 200
#: An accepted range may reach this far from the answer, as a proportion of it.
_WIDEST_TOLERANCE = 0.05
#: A number that is not a subscript, a power or a piece of a name.
_PRINTED_NUMBER = re.compile(r"(?<![\w.^])(?<![_^]\{)-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")

DrillFunction = Callable[[np.random.Generator], Question]


class DrillError(Exception):
    """A drill cannot be found, or cannot give a question. The message is for the user."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class _Unfair(Exception):
    """These numbers do not make a fair question, so others must be drawn."""


def require(condition: object, reason: str = "a condition of the drill was not met") -> None:
    """Draw the question again, with other numbers, unless `condition` holds."""
    if not condition:
        raise _Unfair(reason)


@dataclass(frozen=True)
class Drill:
    name: str
    title: str
    function: DrillFunction
    see: str
    #: About how long one question takes on paper.
    minutes: float
    #: Whether an exam should ask this before the other skills of its lecture.
    is_essential: bool = False

    def draw(self, seed: int) -> Question:
        """The same seed always gives the same question."""
        return self.draw_with_rejections(seed)[0]

    def draw_with_rejections(self, seed: int) -> tuple[Question, Counter[str]]:
        """A fair question, and the reasons for which earlier draws were rejected."""
        # With the name, two drills that are given one seed do not tell the same story.
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), seed])
        rejections: Counter[str] = Counter()
        for _ in range(MOST_TRIES):
            try:
                return self._finished(self.function(rng), rng), rejections
            except _Unfair as unfair:
                rejections[str(unfair)] += 1
            except Exception as error:
                raise DrillError(self._error_message(error, seed)) from error
        ((reason, _),) = rejections.most_common(1)
        raise DrillError(
            f"The drill {self.name!r} could not draw a fair question with seed {seed}, in {MOST_TRIES} tries. "
            f"Most often, {reason}. Change the numbers that it draws, or its tolerance."
        )

    def _finished(self, question: Question, rng: np.random.Generator) -> Question:
        if not isinstance(question, Question) or not question.parts:
            raise TypeError("a drill must return Question(text, parts), with at least one part")
        parts: list[Part] = []
        for part in question.parts:
            label = f"part {len(parts) + 1}"
            if not isinstance(part, Number | Choice):
                raise TypeError(f"{label} must be made by number, count or choice")
            if not part.points > 0:
                raise ValueError(f"{label} must be worth more than 0 points")
            try:
                if isinstance(part, Number):
                    part = _allowing_for_earlier_rounding(part, parts, label)
                    _require_distinct_answers(part, label)
                else:
                    _require_clear_decision(part, parts, label)
                    part = _shuffled(part, rng)
            except arithmetic.NoValue:
                raise ValueError(
                    f"from_earlier in {label} cannot be worked out. It must be arithmetic on the numbers of earlier "
                    "parts, which are called part1, part2 and so on"
                ) from None
            parts.append(part)
        _require_nothing_to_copy(question.text, parts)
        return Question(question.text.strip(), tuple(parts), question.see or self.see, self.name, self.title)

    def _error_message(self, error: Exception, seed: int) -> str:
        own_file = self.function.__code__.co_filename
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == own_file]
        place = f"line {lines[-1]} of {own_file}" if lines else own_file
        cause = str(error).rstrip(".")
        return f"The drill {self.name!r} failed with seed {seed}. {type(error).__name__}: {cause}. See {place}."


def drill(
    title: str, *, see: str = "", minutes: float = 4, essential: bool = False
) -> Callable[[DrillFunction], Drill]:
    """Make a function into a drill, which has the function's name. `see` is the section to reread."""
    if not isinstance(title, str):
        raise TypeError('Give the drill a title, as in @drill("The standard error of a slope")')
    if not minutes > 0:
        raise ValueError(f"The drill {title!r} must take more than 0 minutes")
    return lambda function: Drill(function.__name__, title, function, see, minutes, essential)


def _results_over_ranges(formula: str, earlier: Sequence[Part]) -> list[float]:
    """What the formula gives from the right answers, and then from each combination of the ends of their ranges."""
    numbers = {f"part{position}": part for position, part in enumerate(earlier, 1) if isinstance(part, Number)}
    used = {name: numbers[name] for name in arithmetic.names_in(formula) if name in numbers}
    results = [arithmetic.evaluate(formula, {name: part.answer for name, part in used.items()})]
    for ends in product(*(part.accepted for part in used.values())):
        try:
            results.append(arithmetic.evaluate(formula, dict(zip(used, ends, strict=True))))
        except arithmetic.NoValue:
            raise _Unfair("an accepted answer makes a later part impossible") from None
    return results


def _allowing_for_earlier_rounding(part: Number, earlier: Sequence[Part], label: str) -> Number:
    """A student who goes on from any accepted answer must arrive at an accepted answer."""
    if not part.from_earlier:
        return part
    results = _results_over_ranges(part.from_earlier, earlier)
    if not is_within(results[0], part.accepted):
        raise ValueError(f"from_earlier gives {results[0]:g} in {label}, whose answer is {part.answer:g}")
    if part.is_count:
        return part
    low, high = part.accepted
    least, greatest = range_around(results, 0)
    return replace(part, accepted=(min(low, least), max(high, greatest)))


def _require_distinct_answers(part: Number, label: str) -> None:
    furthest = max(abs(end - part.answer) for end in part.accepted)
    is_narrow = not part.answer or furthest <= _WIDEST_TOLERANCE * abs(part.answer)
    require(is_narrow, f"rounding could change the answer to {label} by more than {_WIDEST_TOLERANCE:.0%}")
    for wrong, explanation in part.mistakes.items():
        is_apart = not _overlap(part.range_near(wrong), part.accepted)
        require(is_apart, f"in {label}, the right answer was too near the mistake {mistake_name(explanation)!r}")
    for (first, one), (second, other) in combinations(part.mistakes.items(), 2):
        is_apart = one == other or not _overlap(part.range_near(first), part.range_near(second))
        require(is_apart, f"in {label}, the mistake {mistake_name(one)!r} was too near {mistake_name(other)!r}")


def _require_nothing_to_copy(text: str, parts: Sequence[Part]) -> None:
    """Copying a number from the question must not earn the points for working one out."""
    options = [option for part in parts if isinstance(part, Choice) for option in part.options]
    shown = "\n".join([text, *(part.prompt for part in parts), *options])
    printed = {float(found) for found in _PRINTED_NUMBER.findall(PICTURE.sub("", shown).replace("−", "-"))}
    for position, part in enumerate(parts, 1):
        if isinstance(part, Number) and not part.is_count and not part.may_be_printed:
            low, high = part.accepted
            require(
                not any(low <= value <= high for value in printed),
                f"part {position} accepted a number that the question prints (if it should, set may_be_printed=True)",
            )


def _require_clear_decision(part: Choice, earlier: Sequence[Part], label: str) -> None:
    decision = part.from_earlier
    if decision is None:
        return
    if not {decision.above, decision.below} <= set(part.options):
        raise ValueError(f"the decision in {label} must name two of its options, word for word")
    results = _results_over_ranges(decision.formula, earlier)
    sides = {result > decision.limit for result in results}
    is_on_limit = any(rounded(result, 3) == rounded(decision.limit, 3) for result in results)
    require(len(sides) == 1 and not is_on_limit, f"rounding could change the decision in {label}")
    if (decision.above if sides.pop() else decision.below) != part.by_letter[part.answer]:
        raise ValueError(f"from_earlier leads to a wrong option in {label}")


def _shuffled(part: Choice, rng: np.random.Generator) -> Choice:
    order = rng.permutation(len(part.options))
    new_letter = {ascii_lowercase[old]: ascii_lowercase[new] for new, old in enumerate(order)}
    return replace(
        part,
        options=tuple(part.options[old] for old in order),
        answer=new_letter[part.answer],
        mistakes=dict(sorted((new_letter[letter], explanation) for letter, explanation in part.mistakes.items())),
    )


def _overlap(first: Range, second: Range) -> bool:
    return first[0] <= second[1] and second[0] <= first[1]


def mistake_name(explanation: str) -> str:
    """Its first sentence, under which a learner's mistakes are counted."""
    sentence, stop, _ = explanation.partition(". ")
    return sentence + stop.strip()
