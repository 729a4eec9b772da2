"""Make the parts of a question: a number, a count or a choice."""

import math
from collections.abc import Iterable, Mapping
from string import ascii_lowercase
from typing import TypeVar

from autograder.questions.drill import require
from autograder.questions.numbers import Range, range_around
from autograder.questions.question import Choice, Decision, Number

Wrong = TypeVar("Wrong")
#: Wrong answers, each with its explanation. Pairs are safer than a dict, which drops one of two equal answers.
Mistakes = Iterable[tuple[Wrong, str]] | Mapping[Wrong, str]


def number(
    prompt: str,
    answer: float,
    *,
    working: str,
    mistakes: Mistakes[float] = (),
    points: float = 1,
    tolerance: float = 0.01,
    absolute_tolerance: float | None = None,
    also: Iterable[float] = (),
    from_earlier: str = "",
    may_be_printed: bool = False,
) -> Number:
    """A part that accepts `answer`, the results of other sound routes in `also`, and anything between them.

    The range is widened by `tolerance`, a proportion of the answer, or else by `absolute_tolerance`. It always holds
    the answer to three significant figures. Unless `may_be_printed`, it holds no number that the question prints.
    """
    routes = [float(answer), *map(float, also)]
    require(all(map(math.isfinite, routes)), f"the answer to {prompt!r} is not a finite number")
    margin = tolerance * abs(routes[0]) if absolute_tolerance is None else float(absolute_tolerance)
    accepted: Range = range_around(routes, margin)
    return Number(
        prompt=prompt,
        answer=routes[0],
        accepted=accepted,
        mistakes=_wrong_numbers(mistakes),
        working=working,
        points=points,
        has_relative_error=absolute_tolerance is None,
        from_earlier=from_earlier,
        may_be_printed=may_be_printed,
    )


def count(
    prompt: str,
    answer: int,
    *,
    working: str,
    mistakes: Mistakes[float] = (),
    points: float = 1,
    from_earlier: str = "",
) -> Number:
    """A part whose answer is a whole number, such as degrees of freedom. Nothing else is accepted."""
    if answer != int(answer):
        raise ValueError(f"The answer to {prompt!r} is {answer}, which is not a whole number. Use `number`.")
    return Number(
        prompt=prompt,
        answer=int(answer),
        accepted=(int(answer), int(answer)),
        mistakes=_wrong_numbers(mistakes),
        working=working,
        points=points,
        from_earlier=from_earlier,
    )


def choice(
    prompt: str,
    right: str,
    *,
    wrong: Mistakes[str],
    working: str,
    points: float = 1,
    from_earlier: Decision | None = None,
) -> Choice:
    """A part with one right option. The options are shuffled when the question is drawn, so name no letter."""
    pairs = _pairs(wrong)
    if not pairs:
        raise ValueError(f"The choice {prompt!r} needs at least one wrong option.")
    options = (right, *(option for option, _ in pairs))
    require(len(set(options)) == len(options), "two options of a choice were the same")
    explanations = [explanation for _, explanation in pairs]
    return Choice(
        prompt=prompt,
        options=options,
        answer="a",
        mistakes=dict(zip(ascii_lowercase[1:], explanations, strict=False)),
        working=working,
        points=points,
        from_earlier=from_earlier,
    )


def _wrong_numbers(mistakes: Mistakes[float]) -> dict[float, str]:
    """A wrong method that gives no number, such as the root of a negative variance, is left out."""
    explanations: dict[float, str] = {}
    for value, explanation in _pairs(mistakes):
        if math.isfinite(value):
            require(explanations.get(value, explanation) == explanation, "two mistakes give the same number")
            explanations[float(value)] = explanation
    return explanations


def _pairs(mistakes: Mistakes[Wrong]) -> list[tuple[Wrong, str]]:
    return list(mistakes.items() if isinstance(mistakes, Mapping) else mistakes)
