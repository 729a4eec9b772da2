"""Try each way of finding a cause, and stop at the first that explains the answer on every case."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checking.attempt import Attempt, Failure
from autograder.checking.causes.exceptions import in_plain_words
from autograder.checking.causes.factors import Factor, factors, is_design
from autograder.checking.causes.finding import Finding
from autograder.checking.causes.properties import broken_property
from autograder.checking.causes.relations import related, wrong_container, wrong_parts
from autograder.checking.causes.repairs import Repair, Report
from autograder.checking.causes.slips import Slip
from autograder.checking.compare import is_same
from autograder.checking.exercise import Case, Mistake
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict

#: Runs edits of the student's function on some cases: the edits with these numbers, or all of them.
TryEdits = Callable[[Sequence[Case], Sequence[int] | None], Report]
_MOST_CONFIRMED = 40
#: Any other edit could turn one fault into a listed mistake, and so seem to show two.
_PLAINLY_SLIPS = {
    *(Slip.CARET, Slip.NOT_CALLED, Slip.ELEMENTWISE, Slip.RECIPROCAL, Slip.NO_INVERSE, Slip.WHOLE_RESULT, Slip.GLOBAL),
    *(Slip.TAIL, Slip.NO_ROOT, Slip.NO_ABS, Slip.FACTOR_OF_2, Slip.FIXED_NUMBER),
    *(Slip.EARLY_RETURN, Slip.NOT_ACCUMULATED, Slip.UNSORTED, Slip.BRACKETS, Slip.AXIS, Slip.NO_SQUARE),
}


def lacks_a_cause(verdict: Verdict) -> bool:
    return verdict.outcome in (Outcome.WRONG, Outcome.ERROR, Outcome.MISSHAPEN) and not verdict.credit


def explain(trial: Trial, attempt: Attempt, verdict: Verdict, try_edits: TryEdits) -> Verdict:
    """The verdict with its cause named, if the evidence shows one. `trial` must have the visible cases."""
    if not lacks_a_cause(verdict) or trial.exercise.derivation or (trial.cases is not None and not attempt.is_function):
        return verdict
    try:
        finding = next(filter(None, _Inquiry(trial, attempt, try_edits).findings()), None)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        finding = None  # an answer or an exercise of a form that nobody foresaw keeps its plain verdict
    if finding is None:
        return verdict
    example, see = finding.example or verdict.example, finding.see or trial.exercise.see
    if finding.example and attempt.failure:
        example = verdict.example if finding.example in verdict.example else f"{finding.example}\n{attempt.failure}"
    return replace(
        verdict, outcome=Outcome.MISTAKE, message=finding.message, cause=finding.cause, see=see, example=example
    )


@dataclass
class _Inquiry:
    trial: Trial
    attempt: Attempt
    try_edits: TryEdits

    def findings(self) -> Iterator[Finding | None]:
        answers, expected, failure = self.attempt.answers, self.trial.expected, self.attempt.failure
        yield self._one_edit(is_general=False)
        if not failure:
            yield self._other_input()
            yield related(answers, expected, self.factors, alone=True)
        yield self._one_edit(is_general=True)
        if not failure:
            yield self._mistake_and_a_slip()
        yield self._mistake_and_an_edit()
        yield self._ignored_argument()
        if failure:
            yield in_plain_words(failure)
        else:
            yield broken_property(self.trial.exercise.properties, answers, expected, self.arguments, self.probe)
            yield wrong_parts(answers, expected)
            yield wrong_container(answers[0], expected[0])

    @cached_property
    def arguments(self) -> list[dict[str, Any]]:
        names = inspect.signature(self.trial.exercise.reference).parameters
        return [dict(zip(names, case, strict=False)) for case in self.trial.cases or [()]]

    @cached_property
    def factors(self) -> list[Factor]:
        return factors(self.arguments)

    @cached_property
    def mistaken(self) -> list[tuple[Mistake, list[Any]]]:
        """The listed mistakes that give answers, and not exceptions."""
        return [pair for pair in self.trial.mistaken if not any(isinstance(each, Failure) for each in pair[1])]

    @cached_property
    def probe(self) -> int:
        """The case to try all the edits on: the first that goes wrong."""
        pairs = enumerate(zip(self.attempt.answers, self.trial.expected, strict=False))
        return next((i for i, pair in pairs if not self._same(*pair)), len(self.attempt.answers))

    @cached_property
    def report(self) -> Report:
        return self.try_edits([self.trial.cases[self.probe]], None) if self.trial.cases else Report()

    def _same(self, answer: Any, result: Any) -> bool:
        return is_same(answer, result, self.trial.exercise.tolerance)

    def _giving(self, results: Sequence[Any], among: Sequence[Repair]) -> list[Repair]:
        """The edits after which the function gives these results, on every case."""
        numbers = [each.number for each in among if self._same(each.answers[0], results[self.probe])]
        if not numbers or not self.trial.cases:
            return []
        repairs = self.try_edits(self.trial.cases, numbers[:_MOST_CONFIRMED]).repairs
        confirmed = [each for each in repairs if all(map(self._same, each.answers, results))]
        return [each for each in confirmed if not each.is_in_helper] or confirmed

    def _one_edit(self, is_general: bool) -> Finding | None:
        among = [each for each in self.report.repairs if each.slip.is_general == is_general]
        return _clearest(self._giving(self.trial.expected, among))

    def _other_input(self) -> Finding | None:
        """Whether it is the right answer to a slightly different question."""
        for change, finding in _other_inputs(self.arguments[0]) if self.trial.cases else ():
            results = self.trial.results(lambda *case, change=change: self.trial.exercise.reference(*change(case)))
            if all(map(self._same, self.attempt.answers, results)):
                return finding
        return None

    def _mistake_and_a_slip(self) -> Finding | None:
        for mistake, results in self.mistaken if self.trial.cases else ():
            if slip := related(self.attempt.answers, results, self.factors, alone=False):
                return _listed(mistake).with_another(
                    replace(slip, message=f"Allowing for that, {_lowered(slip.message)}")
                )
        return None

    def _mistake_and_an_edit(self) -> Finding | None:
        among = [each for each in self.report.repairs if each.slip in _PLAINLY_SLIPS]
        for mistake, results in self.mistaken:
            if not self._same(results[self.probe], self.trial.expected[self.probe]) and (
                edit := _clearest(self._giving(results, among))
            ):
                return _listed(mistake).with_another(edit)
        return None

    def _ignored_argument(self) -> Finding | None:
        if self.report.unused_arguments and not self.attempt.failure:
            return Finding(
                f"Your function never uses `{self.report.unused_arguments[0]}`, and the answer depends on it."
            )
        for name in self.report.global_numbers:
            if name in ("n", "p", "k", "m", "df", *self.arguments[0]):
                message = f"Your function reads `{name}` from the notebook, so it is the same whatever the data."
                return Finding(f"{message} Work it out from the arguments.", Slip.GLOBAL.value.format("A number"))
        return None


def _clearest(repairs: Sequence[Repair]) -> Finding | None:
    """Edits that all mend the function describe one fault, as a wrong tail is also a missing 1 − p."""
    if not repairs:
        return None
    order = list(Slip)
    repair = min(repairs, key=lambda each: (order.index(each.slip), each.line_number))
    if repair.slip.is_general and any(each.slip is repair.slip and each.quoted != repair.quoted for each in repairs):
        return None
    words = repair.slip.value.format(repair.quoted)
    example = f"line {repair.line_number}:  {repair.line}"
    return Finding(f"Look at line {repair.line_number}. {words}", repair.slip.value.format("…"), example=example)


def _listed(mistake: Mistake) -> Finding:
    return Finding(mistake.message, see=mistake.see)


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _other_inputs(arguments: dict[str, Any]) -> Iterator[tuple[Callable[[Case], Case], Finding]]:
    def at(place: int, change: Callable[[Any], Any]) -> Callable[[Case], Case]:
        return lambda case: (*case[:place], change(case[place]), *case[place + 1 :])

    for place, (name, value) in enumerate(arguments.items()):
        if is_design(value):
            message = f"This is the answer for `{name}` without its column of ones: a fit with no intercept."
            yield at(place, lambda X: X[:, 1:]), Finding(message)
        elif isinstance(value, int | np.integer):
            for step, word in ((1, "more"), (-1, "less")):
                message = f"This is the right answer for a `{name}` that is one {word}. Use it as it is given."
                yield at(place, lambda each, step=step: each + step), Finding(message)  # type: ignore[misc]
        elif isinstance(value, float) and 0 < value < 1:
            yield at(place, lambda each: 1 - each), Finding(f"This treats `{name}` as 1 minus what it is.")
