"""Weigh the evidence about a wrong value. One number can be matched by chance, so a doubtful cause is not named."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from autograder.checking.attempt import AnswerRun, Failure
from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.explain import explain
from autograder.checking.causes.factors import possible_factors
from autograder.checking.causes.finding import Finding
from autograder.checking.causes.of_values import comparison, methods
from autograder.checking.causes.of_values.comparison import EXACT, digits_in, is_rounded_from
from autograder.checking.causes.of_values.neighbours import Neighbour, Neighbourhood, neighbourhood_of
from autograder.checking.causes.of_values.statements import ValueReport
from autograder.checking.causes.relations import find_relation
from autograder.checking.causes.repairs import Repair, Report
from autograder.checking.compare import is_same
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict

#: The significant digits that must match. The more values are compared with the answer, the more are needed.
_DIGITS_FOR_RIGHT_VALUE = 2
_DIGITS_FOR_LISTED_MISTAKE = 3
_DIGITS_FOR_NEIGHBOUR = 4
_DIGITS_UNLIKE_RIGHT_VALUE = 3
_DIGITS_FOR_EDIT = 3
_DIGITS_FOR_TWO_MISTAKES = 9
#: These can undo many different mistakes, so they give way to any other edit that works.
_VAGUE = (
    *(CodeMistake.FACTOR_OF_2, CodeMistake.PERCENTAGE, CodeMistake.SIGN, CodeMistake.COMPLEMENT),
    *(CodeMistake.UPSIDE_DOWN, CodeMistake.TIMES_FOR_DIVIDE, CodeMistake.PLACE, CodeMistake.INTERCEPT),
    *(CodeMistake.INDEX, CodeMistake.COUNT, CodeMistake.ONE),
)


def explain_value(trial: Trial, attempt: AnswerRun, verdict: Verdict, study: Callable[[], ValueReport]) -> Verdict:
    """The verdict with its cause named, if one can be found. `study` reads and edits the student's statements."""
    is_wrong = verdict.outcome in (Outcome.WRONG, Outcome.MISSHAPEN, Outcome.MISTAKE) and not verdict.credit
    has_its_id = all(isinstance(value, str | int) and str(value).strip() for value in trial.given)
    if is_wrong and has_its_id and attempt.answers:
        search = _CauseSearch(trial, attempt.answers[0], study)
        findings = search.exact_findings() if verdict.outcome is Outcome.MISTAKE else search.findings()
        try:
            with np.errstate(all="ignore"):
                finding = next(filter(None, findings), None)
        except Exception:
            finding = None  # an answer or an exercise of an unexpected form keeps its plain verdict
        if finding:
            return replace(
                verdict,
                outcome=Outcome.MISTAKE,
                message=finding.message,
                cause=finding.cause,
                see=finding.see or trial.exercise.see,
                example=finding.example,
            )
    return explain(trial, attempt, verdict, lambda *_: Report())


@dataclass
class _CauseSearch:
    trial: Trial
    answer: Any
    study: Callable[[], ValueReport]

    def findings(self) -> Iterator[Finding | None]:
        """From the surest to the least sure. The statements come late, since the grader must run them again."""
        answer = self.answer
        right = self.trial.expected[0]
        yield comparison.wrong_form(answer, right)
        yield comparison.wrong_words(answer, right)
        yield self._rounded()
        yield self._match_among(self.reference.neighbours)
        yield self._one_edit(is_general=False)
        yield self._match_among(self.reference.results)
        yield methods.wrong_method(self.report, self.reference)
        yield methods.wrong_distribution(self.report, self.reference)
        yield comparison.wrong_factor(answer, right, self.reference.names)
        yield methods.wrong_model(self.report.models, self.reference.fits, not self.trial.exercise.parameters)
        yield find_relation([answer], [right], possible_factors([{}]))
        yield self._one_edit(is_general=True)
        yield methods.inexact_method(self.report, self.reference, answer, right)
        yield self._mistake_and_a_last_step()
        yield self._two_listed_mistakes()
        yield comparison.misplaced_number(answer, right)
        yield comparison.wrong_interval(answer, right)
        yield comparison.wrong_entries(answer, right, self.trial.exercise.tolerance)

    def exact_findings(self) -> Iterator[Finding | None]:
        """For a value that is only near a listed mistake. An exact match with something else is better evidence."""
        listed = [mistake.value for mistake in self.listed_mistakes]
        if not any(is_same(self.answer, value, EXACT) or is_rounded_from(self.answer, value) for value in listed):
            yield self._match_among(self.reference.neighbours, may_be_rounded=False)
            yield self._one_edit(is_general=False)

    @cached_property
    def reference(self) -> Neighbourhood:
        return neighbourhood_of(self.trial)

    @cached_property
    def report(self) -> ValueReport:
        return self.study()

    @cached_property
    def listed_mistakes(self) -> list[Neighbour]:
        return [
            Neighbour(mistake.message, Finding(mistake.message, see=mistake.see), value)
            for mistake, (value,) in self.trial.mistaken
            if not isinstance(value, Failure)
        ]

    def _rounded(self) -> Finding | None:
        """The right value or a listed mistake, rounded. If it could be either, the statements must decide."""
        digits = digits_in(self.answer)
        mistakes = [mistake for mistake in self.listed_mistakes if is_rounded_from(self.answer, mistake.value)]
        if is_rounded_from(self.answer, self.trial.expected[0]):
            if digits >= _DIGITS_FOR_RIGHT_VALUE and self.trial.exercise.decimals is None:
                return comparison.ROUNDED
            return None
        return _agreed(mistakes) if digits >= _DIGITS_FOR_LISTED_MISTAKE else None

    def _match_among(self, neighbours: Sequence[Neighbour], may_be_rounded: bool = True) -> Finding | None:
        if digits_in(self.answer) < _DIGITS_FOR_NEIGHBOUR:
            return None
        if exact := [neighbour for neighbour in neighbours if is_same(self.answer, neighbour.value, EXACT)]:
            return _agreed(exact)
        if not may_be_rounded:
            return None
        # Many neighbours lie close to the right value, so the digits that it shares with them are no evidence.
        if comparison.digits_that_differ(self.answer, self.trial.expected[0]) < _DIGITS_UNLIKE_RIGHT_VALUE:
            return None
        rounded = [neighbour for neighbour in neighbours if is_rounded_from(self.answer, neighbour.value)]
        return _agreed(rounded) if all(is_same(other.value, rounded[0].value, EXACT) for other in rounded) else None

    def _one_edit(self, is_general: bool) -> Finding | None:
        """An edit must give the right value exactly, even where the exercise allows an error."""
        right = self.trial.expected[0]
        if digits_in(right) < _DIGITS_FOR_EDIT or isinstance(right, int | np.integer):
            return None
        repairs = [repair for repair in self.report.repairs if is_same(repair.answers[0], right, EXACT)]
        if (comparison.all_numbers(right) < 0).any():  # an absolute value would only change a sign
            repairs = [repair for repair in repairs if repair.kind is not CodeMistake.NO_ABS]
        if is_general and not all(repair.kind.is_general for repair in repairs):
            return None  # the specific edits disagreed
        return _best_edit([repair for repair in repairs if repair.kind.is_general == is_general])

    def _mistake_and_a_last_step(self) -> Finding | None:
        """A listed mistake or a neighbour, with a slip in the last step too."""
        if digits_in(self.answer) < _DIGITS_FOR_TWO_MISTAKES:
            return None
        undone = list(comparison.with_last_step_undone(self.answer))
        for candidates in (self.listed_mistakes, self.reference.neighbours):
            matches = [
                Neighbour(candidate.topic + slip, candidate.finding.with_another(Finding(slip)), candidate.value)
                for candidate in candidates
                if (wanted := comparison.all_numbers(candidate.value)).size == undone[0][1].size
                for slip, given in undone
                if (np.abs(given - wanted) < 1e-8 * np.abs(wanted)).all()
            ]
            if matches:
                return _agreed(matches)
        return None

    def _two_listed_mistakes(self) -> Finding | None:
        """Each mistake adds its own error to the right value."""
        given = comparison.all_numbers(self.answer)
        right = comparison.all_numbers(self.trial.expected[0])
        if digits_in(self.answer) < _DIGITS_FOR_TWO_MISTAKES or given.size != right.size:
            return None
        errors = [
            (mistake, numbers - right)
            for mistake in self.listed_mistakes
            if (numbers := comparison.all_numbers(mistake.value)).size == right.size
        ]
        matches = [
            Neighbour(first.topic + second.topic, first.finding.with_another(second.finding), self.answer)
            for (first, first_error), (second, second_error) in combinations(errors, 2)
            if first.topic != second.topic and np.allclose(right + first_error + second_error, given, rtol=1e-8, atol=0)
        ]
        return _agreed(matches)


def _agreed(matches: Sequence[Neighbour]) -> Finding | None:
    return matches[0].finding if len({match.topic for match in matches}) == 1 else None


def _best_edit(repairs: Sequence[Repair]) -> Finding | None:
    """The most specific edit, unless another that is as specific blames something else."""
    changes_a_sign = any(repair.kind is CodeMistake.SIGN and not repair.only_adds for repair in repairs)
    if changes_a_sign:  # moving a bracket or taking an absolute value may change the same sign
        repairs = [repair for repair in repairs if repair.kind not in (CodeMistake.BRACKETS, CodeMistake.NO_ABS)]
    repairs = [repair for repair in repairs if repair.kind not in _VAGUE] or repairs
    if not repairs:
        return None
    kinds = [*(kind for kind in CodeMistake if kind not in _VAGUE), *_VAGUE]
    best = min(repairs, key=lambda repair: kinds.index(repair.kind))
    rivals = [repair for repair in repairs if repair.kind is best.kind]
    has_other_line = any(repair.line != best.line for repair in rivals)
    if any(repair.kind is not best.kind and repair.line not in [rival.line for rival in rivals] for repair in repairs):
        return None
    if best.kind.is_general and any(repair.quoted != best.quoted for repair in rivals):
        return None
    message = best.kind.value.format(best.quoted)
    cause = best.kind.value.format("…")
    if has_other_line:
        return Finding(message, cause=cause)
    return Finding(
        f"Look at line {best.line_number}. {message}", cause=cause, example=f"line {best.line_number}:  {best.line}"
    )
