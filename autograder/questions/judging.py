"""Judge a student's answers to a question."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from numbers import Real

import numpy as np

from autograder.questions import arithmetic
from autograder.questions.numbers import FIGURES_ASKED, Range, is_within, rounded
from autograder.questions.question import Choice, Number, Part, Question


class Result(StrEnum):
    RIGHT = "right"
    #: Wrong only because an earlier answer is.
    FOLLOWS = "follows"
    MISTAKE = "mistake"
    WRONG = "wrong"
    BLANK = "blank"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Reply:
    """What is said of the answer to one part."""

    result: Result
    #: Markdown.
    message: str = ""

    @property
    def earns_points(self) -> bool:
        return self.result in (Result.RIGHT, Result.FOLLOWS)


RIGHT = Reply(Result.RIGHT)
BLANK = Reply(Result.BLANK, "There is no answer yet.")
NOT_RECOGNISED = Reply(Result.WRONG, "The checker has not found the cause. Check your method and your arithmetic.")
_ROUNDED_TOO_MUCH = Reply(Result.WRONG, "It is close, but rounded too much. Give at least three significant figures.")
_FOLLOWS = Reply(Result.FOLLOWS, "It follows from your earlier answer, so that error costs nothing more here.")


def known_answers(part: Number) -> list[tuple[Range, Reply]]:
    """Each range of answers that has a reply of its own. The right one is first, and the first that fits is used."""
    known = [(part.accepted, RIGHT)]
    for wrong, explanation in part.mistakes.items():
        known.append((part.range_near(wrong), Reply(Result.MISTAKE, explanation)))
    too_short = rounded(part.answer, FIGURES_ASKED - 1)
    if not part.is_count and not is_within(too_short, part.accepted):
        known.append(((too_short, too_short), _ROUNDED_TOO_MUCH))
    return known


def judge(question: Question, answers: Sequence[object]) -> list[Reply]:
    """One reply for each part. `answers` has a number, a text or None for each."""
    replies = []
    numbers_given: dict[str, float] = {}
    for position, (part, answer) in enumerate(zip(question.parts, answers, strict=True), 1):
        if answer is None or answer is ... or (isinstance(answer, str) and not answer.strip()):
            replies.append(BLANK)
        elif isinstance(part, Choice):
            replies.append(_judge_choice(part, answer, numbers_given))
        else:
            reply, value = _judge_number(part, answer, numbers_given)
            replies.append(reply)
            if value is not None:
                numbers_given[f"part{position}"] = value
    return replies


def _judge_number(part: Number, answer: object, earlier: Mapping[str, float]) -> tuple[Reply, float | None]:
    """The reply, and the number that the answer was taken to mean."""
    try:
        values = _readings(answer)
    except arithmetic.NoValue as problem:
        return Reply(Result.UNREADABLE, str(problem)), None
    # A text with two readings is given the benefit of the doubt.
    judged = [(_reply_to_value(part, value, earlier), value) for value in values]
    return min(judged, key=lambda pair: (list(Result).index(pair[0].result), abs(pair[1] - part.answer)))


def _readings(answer: object) -> list[float]:
    if isinstance(answer, str):
        return arithmetic.readings(answer)
    if isinstance(answer, np.ndarray) and answer.size == 1:
        answer = answer.item()
    if isinstance(answer, Real) and not isinstance(answer, bool):
        with suppress(OverflowError):
            if math.isfinite(answer):
                return [float(answer)]
    raise arithmetic.NoValue("This part needs one finite number, such as 4.92.")


def _reply_to_value(part: Number, value: float, earlier: Mapping[str, float]) -> Reply:
    known = known_answers(part)
    own_result = _from_earlier(part, earlier)
    if own_result is not None and not is_within(own_result, part.accepted):
        known.insert(1, (part.range_near(own_result), _FOLLOWS))
    return next((reply for limits, reply in known if is_within(value, limits)), NOT_RECOGNISED)


def _judge_choice(part: Choice, answer: object, earlier: Mapping[str, float]) -> Reply:
    letter = _letter(part, answer)
    if letter is None:
        return Reply(Result.UNREADABLE, f'This part needs one letter, from "a" to "{max(part.by_letter)}".')
    if letter == part.answer:
        return RIGHT
    own_result, decision = _from_earlier(part, earlier), part.from_earlier
    if decision and own_result is not None:
        own_option = decision.above if own_result > decision.limit else decision.below
        if part.by_letter[letter] == own_option:
            return _FOLLOWS
    return Reply(Result.MISTAKE, part.mistakes[letter])


def _letter(part: Choice, answer: object) -> str | None:
    if not isinstance(answer, str):
        return None
    found = re.fullmatch(r"""["'(]*([a-z])[)."']*""", answer.strip().lower())
    if found and found[1] in part.by_letter:
        return found[1]
    return next((letter for letter, option in part.by_letter.items() if option == answer.strip()), None)


def _from_earlier(part: Part, earlier: Mapping[str, float]) -> float | None:
    """What this part's formula gives from the student's own answers, if it has a formula and they gave them."""
    if not part.from_earlier:
        return None
    formula = part.from_earlier if isinstance(part.from_earlier, str) else part.from_earlier.formula
    try:
        return arithmetic.evaluate(formula, earlier)
    except arithmetic.NoValue:
        return None
