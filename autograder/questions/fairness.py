"""Try a drill on many seeds, and look for faults that no single question shows."""

import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from autograder.questions.drill import Drill, mistake_name
from autograder.questions.figures import PICTURE
from autograder.questions.question import Choice, Number, Part, Question
from autograder.questions.rendering import question_text, to_html

#: The proportion of questions in which one fixed number may be accepted. A count has few sensible values.
_MOST_FOR_ONE_NUMBER = 0.15
_MOST_FOR_ONE_COUNT = 0.4
#: How much better than chance a rule for guessing may do.
_MOST_ABOVE_CHANCE = 0.15
_LEAST_DIFFERENT = 0.8
_MOST_TRIES_ON_AVERAGE = 10
_UNFINISHED_TEXT = re.compile(r"\bnp\.\w+|\bnan\b|\d\.\d{9,}|[-+] -\d|[\x00-\x09\x0b-\x1f]")
_UNSET_MATHS = re.compile(r"\\[A-Za-z]+|\$(?!\d)")


@dataclass(frozen=True)
class DrillReport:
    questions: Sequence[Question]
    #: Sentences, one for each fault that was found.
    faults: Sequence[str]
    #: Why draws were rejected, and how often.
    rejections: Counter[str]
    #: To draw one question and render it as HTML.
    median_seconds: float


def try_drill(drill: Drill, seeds: Sequence[int]) -> DrillReport:
    """Raises DrillError if any seed gives no question."""
    questions, seconds = [], []
    rejections: Counter[str] = Counter()
    faults_in_text: dict[str, str] = {}
    for seed in seeds:
        start = time.perf_counter()
        question, rejected = drill.draw_with_rejections(seed)
        for text in _shown_texts(question):
            to_html(text)
        seconds.append(time.perf_counter() - start)
        questions.append(question)
        rejections += rejected
        for kind, example in _faults_in_text(question):
            faults_in_text.setdefault(kind, f"With seed {seed}, {kind}: {example!r}.")

    faults = [*faults_in_text.values(), *_faults_in_variety(questions)]
    if drill.draw(seeds[0]) != questions[0]:
        faults.append("One seed gives different questions. Take every random number from `rng`.")
    if rejections.total() > _MOST_TRIES_ON_AVERAGE * (len(seeds) + 10):
        faults.append("Nearly every draw is rejected, so some seed may give no question. Draw fairer numbers.")
    return DrillReport(questions, faults, rejections, statistics.median(seconds))


def _shown_texts(question: Question) -> Iterator[str]:
    yield question.text
    for part in question.parts:
        yield part.prompt
        yield from part.options if isinstance(part, Choice) else ()


def _faults_in_text(question: Question) -> Iterator[tuple[str, str]]:
    """The kind of each fault, and the text that shows it."""
    texts = list(_shown_texts(question))
    for part in question.parts:
        texts += [part.working, *part.mistakes.values()]
        if not part.working.strip():
            yield "a part has no worked solution", part.prompt
    for text in texts:
        without_figures = PICTURE.sub("", text)
        if found := _UNFINISHED_TEXT.search(without_figures):
            yield "the text has a number or a character that was not meant to be shown", _surroundings(found)
        if found := _UNSET_MATHS.search(to_html(without_figures)):
            yield "some maths cannot be typeset", _surroundings(found)


def _surroundings(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 30) : found.end() + 30]


def _faults_in_variety(questions: Sequence[Question]) -> Iterator[str]:
    shapes = {tuple((type(part), part.points) for part in question.parts) for question in questions}
    if len(shapes) > 1:
        yield "The parts or their points differ between seeds, so the versions of an exam would not be alike."
        return
    different = {(question.text, *(part.prompt for part in question.parts)) for question in questions}
    if len(different) < _LEAST_DIFFERENT * min(len(questions), 300):
        yield f"Only {len(different)} of {len(questions)} questions are different."
    if len({question_text(question) for question in questions}) == 1:
        return
    for position, parts in enumerate(zip(*(question.parts for question in questions), strict=True), 1):
        for fault in _faults_in_part(parts):
            yield f"In part {position}, {fault}"


def _faults_in_part(parts: Sequence[Part]) -> Iterator[str]:
    """`parts` has the same part of every question."""
    # Two and a half standard errors of a proportion, so that a few seeds do not condemn a fair drill.
    slack = 2.5 * 0.5 / len(parts) ** 0.5
    numbers = [part for part in parts if isinstance(part, Number)]
    choices = [part for part in parts if isinstance(part, Choice)]
    if numbers:
        yield from _faults_in_numbers(numbers, slack)
    if choices:
        yield from _faults_in_choices(choices, slack)
    names = Counter(mistake_name(explanation) for part in parts for explanation in part.mistakes.values())
    if len(names) > max(30, len(parts) / 4):
        yield "the first sentence of a mistake's explanation keeps changing. Put the question's numbers after it."


def _faults_in_numbers(parts: Sequence[Number], slack: float) -> Iterator[str]:
    def hits(guess: float) -> int:
        return sum(part.accepted[0] <= guess <= part.accepted[1] for part in parts)

    guess = max((part.answer for part in parts[:300]), key=hits)
    is_count = all(part.is_count for part in parts)
    if hits(guess) / len(parts) > (_MOST_FOR_ONE_COUNT if is_count else _MOST_FOR_ONE_NUMBER) + slack:
        yield f"the answer {guess:g} is right in {hits(guess) / len(parts):.0%} of questions."


def _faults_in_choices(parts: Sequence[Choice], slack: float) -> Iterator[str]:
    chance = statistics.mean(1 / len(part.options) for part in parts)
    rules: dict[str, Callable[[Choice, str], float]] = {
        "the longest option": lambda _, option: len(option),
        "the shortest option": lambda _, option: -len(option),
        "the option that is most like the others": _words_shared,
    }
    for rule, score in rules.items():
        success = statistics.mean(_success_of_rule(part, score) for part in parts)
        if success > chance + _MOST_ABOVE_CHANCE + slack:
            yield f"{rule} is right in {success:.0%} of questions, where chance gives {chance:.0%}."

    ((option, times),) = Counter(part.by_letter[part.answer] for part in parts).most_common(1)
    if times / len(parts) > 0.5 + slack + _MOST_ABOVE_CHANCE / 2:
        yield f"the option {option!r} is right in {times / len(parts):.0%} of questions."
    decisions = [part.by_letter[part.answer] == part.from_earlier.above for part in parts if part.from_earlier]
    if len(decisions) == len(parts) and abs(statistics.mean(decisions) - 0.5) > slack + _MOST_ABOVE_CHANCE / 2:
        yield f"the limit is exceeded in {statistics.mean(decisions):.0%} of questions. Aim for half."


def _success_of_rule(part: Choice, score: Callable[[Choice, str], float]) -> float:
    """The chance of being right by taking the option with the highest score. A tie is settled by guessing."""
    scores = {letter: score(part, option) for letter, option in part.by_letter.items()}
    best = [letter for letter in scores if scores[letter] == max(scores.values())]
    return (part.answer in best) / len(best)


def _words_shared(part: Choice, option: str) -> float:
    words = set(option.split())
    others = [set(other.split()) for other in part.options if other != option]
    return sum(len(words & other) / len(words | other) for other in others)
