"""Try each method of finding a cause, and stop at the first that explains the answer on every case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import AnswerRun, Failure
from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.exceptions import in_plain_words
from autograder.checking.causes.factors import (
    VARIANCE_POWERS,
    Factor,
    is_design_matrix,
    possible_factors,
    with_residuals_doubled,
)
from autograder.checking.causes.finding import Finding
from autograder.checking.causes.other_inputs import SPECIAL_DESIGNS, misreadings
from autograder.checking.causes.parts import are_close, split_alike, with_parts_left_out, wrong_container, wrong_parts
from autograder.checking.causes.properties import broken_property
from autograder.checking.causes.relations import find_relation
from autograder.checking.causes.repairs import Repair, Report
from autograder.checking.compare import Misshapen, as_array, is_same
from autograder.checking.diagnose import SAME_ANSWER
from autograder.checking.exercise import Case, Mistake, Tolerance
from autograder.checking.plain import plain_copy
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict

#: Runs edits of the student's function on some cases: the edits with the given numbers, or all of them.
TryEdits = Callable[[Sequence[Case], Sequence[int] | None], Report]
#: How many of the edits that work on one case are then tried on every case.
_MOST_EDITS_CONFIRMED = 40
#: The mistakes that may be reported together with a listed mistake. Any other edit could turn a single mistake into a
#: listed one, and the reply would then wrongly say that there are two.
_SECOND_SLIPS = {
    CodeMistake.AXIS,
    CodeMistake.BRACKETS,
    CodeMistake.CARET,
    CodeMistake.EARLY_RETURN,
    CodeMistake.ELEMENTWISE,
    CodeMistake.FACTOR_OF_2,
    CodeMistake.FIXED_NUMBER,
    CodeMistake.GLOBAL,
    CodeMistake.LOG_AS_PERCENTAGE,
    CodeMistake.NO_ABS,
    CodeMistake.NO_INVERSE,
    CodeMistake.NO_ROOT,
    CodeMistake.NO_SQUARE,
    CodeMistake.NOT_ACCUMULATED,
    CodeMistake.NOT_CALLED,
    CodeMistake.RECIPROCAL,
    CodeMistake.TAIL,
    CodeMistake.UNSORTED,
    CodeMistake.WHOLE_NUMBERS,
    CodeMistake.WHOLE_RESULT,
}
#: What the edits for some of those mistakes can do to a whole answer.
_EFFECTS_OF_EDITS: dict[CodeMistake, list[Callable[[Any], Any]]] = {
    CodeMistake.FACTOR_OF_2: [lambda answer: 2 * answer, lambda answer: answer / 2],
    CodeMistake.NO_ABS: [np.abs],
    CodeMistake.NO_ROOT: [np.sqrt],
    CodeMistake.NO_SQUARE: [np.square],
    CodeMistake.TAIL: [lambda answer: 1 - answer],
}
#: The symptoms that can lead to an exception on a later line.
_CAUSES_OF_EXCEPTIONS = {CodeMistake.COLUMN, CodeMistake.SECOND_INTERCEPT, CodeMistake.LIST_COMPARED}
#: An answer that is this near to the right one does not have two large mistakes.
_NEAR = Tolerance(relative=0.02, of_largest=0.02)
_NAMES_OF_SIZES = ("n", "p", "k", "m", "df")


def explain(trial: Trial, attempt: AnswerRun, verdict: Verdict, try_edits: TryEdits) -> Verdict:
    """The verdict with its cause named, if one can be found. `trial` must hold the visible cases."""
    lacks_a_cause = verdict.outcome in (Outcome.WRONG, Outcome.ERROR, Outcome.MISSHAPEN) and not verdict.credit
    lacks_a_function = trial.cases is not None and not attempt.is_function
    is_constant = verdict.message == SAME_ANSWER
    if not (lacks_a_cause or is_constant) or lacks_a_function or trial.exercise.derivation:
        return verdict
    try:
        search = _CauseSearch(trial, attempt, try_edits)
        finding = next(filter(None, search.findings_in_code() if is_constant else search.findings()), None)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        finding = None  # an answer or an exercise of an unexpected form keeps its plain verdict
    if finding is None:
        return verdict
    return replace(
        verdict,
        outcome=Outcome.MISTAKE,
        message=finding.message,
        cause=finding.cause,
        see=finding.see or trial.exercise.see,
        example=_example(finding, verdict, attempt.failure),
    )


def _example(finding: Finding, verdict: Verdict, failure: Failure | None) -> str:
    """The line that the finding points to, followed by the exception if there was one."""
    if not finding.example:
        return verdict.example
    if not failure:
        return finding.example
    return verdict.example if finding.example in verdict.example else f"{finding.example}\n{failure}"


@dataclass
class _CauseSearch:
    trial: Trial
    attempt: AnswerRun
    try_edits: TryEdits

    def findings(self) -> Iterator[Finding | None]:
        """What each method finds, from the most specific method to the least."""
        answers = self.attempt.answers
        expected = self.trial.expected
        failure = self.attempt.failure
        if not failure and (surplus := self._more_than_was_asked_for()):
            whole_results = [repair for repair in self.report.repairs if repair.kind is CodeMistake.WHOLE_RESULT]
            yield _most_specific(self._repairs_that_give(expected, whole_results)) or surplus
        yield self._symptom(only_certain=True)
        yield self._one_edit(is_general=False)
        if not failure:
            yield self._right_for_another_input()
            yield find_relation(answers, expected, self.factors)
        yield self._one_edit(is_general=True)
        if failure or not all(is_same(*pair, _NEAR) for pair in zip(answers, expected, strict=True)):
            if not failure:
                yield self._listed_mistake_and_a_relation()
            yield self._listed_mistake_and_an_edit()
        yield self._symptom(only_certain=False)
        yield self._ignored_argument()
        if failure:
            yield in_plain_words(failure)
        else:
            yield self._right_in_a_special_case()
            yield broken_property(
                self.trial.exercise.properties,
                answers=answers,
                expected=expected,
                cases=self.arguments,
                shown_case=self.first_wrong_case,
            )
            yield wrong_parts(answers, expected)
            yield wrong_container(answers[0], expected[0])

    def findings_in_code(self) -> Iterator[Finding | None]:
        """The methods that read the code, for answers that say nothing in themselves."""
        yield self._one_edit(is_general=False)
        yield self._symptom(only_certain=False)

    @cached_property
    def arguments(self) -> list[dict[str, Any]]:
        """For each case, its arguments by name."""
        names = self.trial.exercise.parameters
        return [dict(zip(names, case, strict=False)) for case in self.trial.cases or [()]]

    @cached_property
    def factors(self) -> list[Factor]:
        return possible_factors(self.arguments, self._variance_powers())

    def _variance_powers(self) -> Sequence[float]:
        """The powers of s² to which a part of the right answer is proportional. R², for example, has none."""
        case = self.arguments[0]
        if "y" not in case or not any(map(is_design_matrix, case.values())):
            return VARIANCE_POWERS if len(case) > 1 else ()
        noisier = self.trial.exercise.reference(*with_residuals_doubled(case).values())
        after, before = split_alike([noisier, *self.trial.expected[1:]], self.trial.expected)
        return [
            power
            for power in VARIANCE_POWERS
            if any(are_close(after[part][:1], [4**power * before[part][0]]) for part in before)
        ]

    @cached_property
    def listed_mistakes(self) -> list[tuple[Mistake, list[Any]]]:
        """The exercise's listed mistakes that raise no exception, each with its answers."""
        return [
            (mistake, results)
            for mistake, results in self.trial.mistaken
            if not any(isinstance(result, Failure) for result in results)
        ]

    @cached_property
    def first_wrong_case(self) -> int:
        """The index of the first case that gives a wrong answer or an exception."""
        for i, (answer, expected) in enumerate(zip(self.attempt.answers, self.trial.expected, strict=False)):
            if not self._is_same(answer, expected):
                return i
        return len(self.attempt.answers)

    @cached_property
    def report(self) -> Report:
        """The results of every edit on the first wrong case."""
        if not self.trial.cases:
            return Report()
        return self.try_edits([self.trial.cases[self.first_wrong_case]], None)

    @cached_property
    def edited_answers(self) -> dict[int, Any]:
        """Each edit's answer on the first wrong case, by the edit's number."""
        right = self.trial.expected[self.first_wrong_case]
        return {repair.number: _as_array_if_table(repair.answers[0], right) for repair in self.report.repairs}

    def _is_same(self, answer: Any, result: Any) -> bool:
        return is_same(answer, result, self.trial.exercise.tolerance)

    def _repairs_that_give(self, results: Sequence[Any], candidates: Sequence[Repair]) -> list[Repair]:
        """The edits after which the function gives these results on every case. Edits of a helper come second."""
        result = _as_array_if_table(results[self.first_wrong_case], self.trial.expected[self.first_wrong_case])
        if result is None:
            return []
        numbers = [repair.number for repair in candidates if self._is_same(self.edited_answers[repair.number], result)]
        if not numbers or not self.trial.cases:
            return []
        order = sorted(range(len(results)), key=lambda i: i != self.first_wrong_case)
        repairs = self.try_edits([self.trial.cases[i] for i in order], numbers[:_MOST_EDITS_CONFIRMED]).repairs
        results = [results[i] for i in order]
        confirmed = [repair for repair in repairs if all(map(self._is_same, repair.answers, results))]
        return [repair for repair in confirmed if not repair.is_in_helper] or confirmed

    def _one_edit(self, is_general: bool) -> Finding | None:
        candidates = [repair for repair in self.report.repairs if repair.kind.is_general == is_general]
        return _most_specific(self._repairs_that_give(self.trial.expected, candidates))

    def _symptom(self, only_certain: bool) -> Finding | None:
        seen = [symptom for symptom in self.report.symptoms if symptom.kind.is_certain or not only_certain]
        if failure := self.attempt.failure:
            seen = [symptom for symptom in seen if symptom.kind.is_certain or symptom.kind in _CAUSES_OF_EXCEPTIONS]
            if failure.kind in ("NameError", "AttributeError"):
                return None
        return _most_specific(seen)

    def _more_than_was_asked_for(self) -> Finding | None:
        """Find the right answer, or a listed mistake, among the several things that the function returns."""
        if not self.trial.cases:
            return None
        extra = Finding("Your function returns more than the question asks for.")
        for answers in with_parts_left_out(self.attempt.answers):
            if all(map(self._is_same, answers, self.trial.expected)):
                return Finding(f"{extra.message} The right answer is a part of it. Return only that part.")
            for mistake, results in self.listed_mistakes:
                if all(map(self._is_same, answers, results)):
                    return Finding(mistake.message, see=mistake.see).with_another(extra)
        return None

    def _right_for_another_input(self) -> Finding | None:
        """Find a small change of one argument for which the student's answers would be right."""
        if not self.trial.cases:
            return None
        for position, (name, value) in enumerate(self.arguments[0].items()):
            for change, message in misreadings(name, value):
                results = self.trial.results(partial(self._reference_with, position, change))
                if all(map(self._is_same, self.attempt.answers, results)):
                    return Finding(message)
        return None

    def _reference_with(self, position: int, change: Callable[[Any], Any], *case: Any) -> Any:
        arguments = list(case)
        arguments[position] = change(arguments[position])
        return self.trial.exercise.reference(*arguments)

    def _right_in_a_special_case(self) -> Finding | None:
        """For a function that is wrong whenever there are several predictors."""
        designs = [name for name, value in self.arguments[0].items() if is_design_matrix(value)]
        if len(designs) != 1:
            return None
        (name,) = designs
        numbers = [i for i, case in enumerate(self.arguments) if case[name].shape[1] > 2]
        if not numbers or any(self._is_same(self.attempt.answers[i], self.trial.expected[i]) for i in numbers):
            return None
        for change, message in SPECIAL_DESIGNS:
            cases = (self.arguments[i] | {name: change(self.arguments[i][name])} for i in numbers)
            if all(self._is_right_on(tuple(case.values())) for case in cases):
                return Finding(message)
        return None

    def _is_right_on(self, case: Case) -> bool:
        try:
            right = self.trial.exercise.reference(*plain_copy(case))
        except Exception:  # the question may not make sense for this input
            return False
        return any(self._is_same(answer, right) for answer in self.try_edits([case], []).unedited_answers)

    def _listed_mistake_and_a_relation(self) -> Finding | None:
        if not self.trial.cases:
            return None
        for mistake, results in self.listed_mistakes:
            if _shape(results[0]) not in (_shape(self.trial.expected[0]), _shape(self.attempt.answers[0])):
                continue  # two changes of shape can contradict each other
            if relation := find_relation(self.attempt.answers, results, self.factors, is_second_mistake=True):
                message = f"Apart from that, {relation.message[0].lower()}{relation.message[1:]}"
                return Finding(mistake.message, see=mistake.see).with_another(replace(relation, message=message))
        return None

    def _listed_mistake_and_an_edit(self) -> Finding | None:
        # A 1 or a 2 is usually part of the formula, and another number in its place could cancel a term by chance.
        candidates = [
            repair for repair in self.report.repairs if repair.kind in _SECOND_SLIPS and repair.quoted not in ("1", "2")
        ]
        for mistake, results in self.listed_mistakes:
            if self._is_same(results[self.first_wrong_case], self.trial.expected[self.first_wrong_case]):
                continue  # this case cannot tell the mistake from the right answer
            causes = _edits_that_turn(self.trial.expected, results)
            others = [repair for repair in candidates if repair.kind not in causes]
            if edit := _most_specific(self._repairs_that_give(results, others)):
                return Finding(mistake.message, see=mistake.see).with_another(edit)
        return None

    def _ignored_argument(self) -> Finding | None:
        if self.report.unused_arguments and not self.attempt.failure:
            name = self.report.unused_arguments[0]
            return Finding(f"Your function never uses `{name}`, but the answer depends on it.")
        for name in self.report.global_numbers:
            if name in _NAMES_OF_SIZES or name in self.arguments[0]:
                return Finding(
                    f"Your function reads `{name}` from the notebook, so it does not change with the data. "
                    "Compute it from the arguments.",
                    cause=CodeMistake.GLOBAL.value.format("A number"),
                )
        return None


def _edits_that_turn(expected: Sequence[Any], mistaken: Sequence[Any]) -> set[CodeMistake]:
    """The kinds of edit that could bring in this listed mistake. The student's own code then need not have it."""
    try:
        right, wrong = ([as_array(value) for value in values] for values in (expected, mistaken))
    except (TypeError, ValueError):
        return set()
    with np.errstate(all="ignore"):
        return {
            kind
            for kind, effects in _EFFECTS_OF_EDITS.items()
            if any(are_close(wrong, list(map(effect, right))) for effect in effects)
        }


def _shape(value: Any) -> tuple[int, ...] | None:
    try:
        return np.squeeze(as_array(value)).shape
    except (TypeError, ValueError):
        return None


def _as_array_if_table(value: Any, right: Any) -> Any:
    """Tables are slow to compare, and each edit's answer is compared many times."""
    if not isinstance(right, pd.DataFrame):
        return value
    try:
        return as_array(value, right)
    except (Misshapen, TypeError, ValueError):
        return None


def _most_specific(repairs: Sequence[Repair]) -> Finding | None:
    """Choose among edits that each fix the function. For example, the wrong tail is also a missing `1 - p`."""
    if not repairs:
        return None
    kinds = list(CodeMistake)

    def rank(repair: Repair) -> tuple[int, bool, int]:
        # If a sign can be corrected where it is written, an earlier line that could make up for it is not at fault.
        # A count is defined before it is used, and the definition is at fault only if no use of it is.
        line = -repair.line_number if repair.kind is CodeMistake.COUNT else repair.line_number
        return kinds.index(repair.kind), repair.only_adds, line

    best = min(repairs, key=rank)
    is_ambiguous = any(repair.kind is best.kind and repair.quoted != best.quoted for repair in repairs)
    if best.kind.is_general and is_ambiguous:
        return None
    return Finding(
        message=f"Look at line {best.line_number}. {best.kind.value.format(best.quoted)}",
        cause=best.kind.value.format("…"),
        example=f"line {best.line_number}:  {best.line}",
    )
