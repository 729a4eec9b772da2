"""Find the reason for a true step: the fewest facts that it follows from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from autograder.checking.derivations.evaluation import Evaluator, Undefined
from autograder.checking.derivations.facts import MOMENTS, RULE_FOR_VARIANCES, Equation, Form, ProofFact, equations_of
from autograder.checking.derivations.setting import Setting
from autograder.checking.derivations.steps import MOST_EVALUATIONS, StepChecker, holds
from autograder.checking.derivations.substitution import substitute, with_fixed_factors_out
from autograder.checking.derivations.tree import Kind, kinds_in, names_in
from autograder.checking.derivations.values import OUTCOMES, TOLERANCE, difference

#: Limits on how many of the student's own earlier results are tried on one step.
_MOST_SUBSTITUTIONS = 6
_MOST_IDENTITIES = 3


@dataclass(frozen=True)
class ProvedResult:
    """An equation that the student has proved in earlier lines."""

    equation: Equation
    line: int
    assumptions: frozenset[str]


@dataclass(frozen=True)
class Justification:
    """What a step follows from. The student's own results do not count towards the limit on facts."""

    facts: tuple[ProofFact, ...] = ()
    results: tuple[ProvedResult, ...] = ()


#: Rewritten forms of one step, each with what was used to rewrite it.
_Rewritings = dict[Equation, Justification]


def justify(step: Equation, proved: Sequence[ProvedResult], checker: StepChecker) -> Justification | None:
    """The fewest facts that a true step follows from, or None if it needs more than the exercise allows."""
    justification, evaluations = _cached_search(checker.setting, step, tuple(proved))
    if (step, *proved) not in checker.paid_for:
        checker.paid_for.add((step, *proved))
        checker.budget.spend(evaluations)  # even if the search was cached, so that a verdict never depends on the cache
    return justification


def facts_of_a_leap(step: Equation, proved: Sequence[ProvedResult], checker: StepChecker) -> list[ProofFact]:
    """A small set of facts from which a step follows, however many it takes. It is empty if none is found."""
    setting = checker.setting
    premises = [result.equation for result in proved] if setting.is_about_equations else []
    relevant = _relevant_facts([step, *premises], setting)
    # Many sets of facts are tried once only, so their examples are not kept.
    maker = setting.makers[0].temporary_copy()

    def is_enough(facts: Sequence[ProofFact]) -> bool:
        return _follows_in(step, premises, checker.evaluator(maker, facts))

    def without_needless(facts: list[ProofFact]) -> list[ProofFact]:
        for fact in tuple(facts):
            others = [other for other in facts if other is not fact]
            facts = others if is_enough(others) else facts
        return facts

    basic = [fact for fact in relevant if fact not in setting.results]
    if not is_enough(basic):
        return []
    fewest = min(without_needless(basic[::-1]), without_needless(basic), key=len)
    # A known result may do the work of several basic facts, or of a definition that it contradicts when used alone.
    for result in (fact for fact in relevant if fact in setting.results):
        subjects = {equation.subject for equation in result.equations if equation.form is not Form.CONSTRAINT}
        others = [fact for fact in fewest if fact.assumptions or not any(e.subject in subjects for e in fact.equations)]
        if is_enough([result, *others]):
            fewest = min(fewest, without_needless([result, *others]), key=len)
    return [fact for fact in relevant if fact in fewest]


@lru_cache(maxsize=4096)  # many proofs in a class share a step, and a learner checks the same lines again and again
def _cached_search(
    setting: Setting, step: Equation, proved: tuple[ProvedResult, ...]
) -> tuple[Justification | None, float]:
    """The step's justification, and the number of evaluations that the search took."""
    checker = StepChecker(setting)
    justification = _search(step, proved, checker)
    return justification, MOST_EVALUATIONS - checker.budget.remaining


def _search(step: Equation, proved: Sequence[ProvedResult], checker: StepChecker) -> Justification | None:
    """Try no facts, then every single fact, then every pair, and so on up to the exercise's limit."""
    setting = checker.setting
    premises = [result.equation for result in proved] if setting.is_about_equations else []
    rewritings = {step: Justification()}
    if not premises:
        rewritings |= _with_own_results(step, proved, checker)
    rewritings = _with_known_moments(rewritings, checker)
    relevant = {rewritten: _relevant_facts([rewritten, *premises], setting) for rewritten in rewritings}
    for count in range(setting.declared.allowed + 1):
        for rewritten, used in rewritings.items():
            if count < len(used.facts):
                continue
            for chosen in _choices(relevant[rewritten], count - len(used.facts)):
                if _follows(rewritten, chosen, premises, checker):
                    return replace(used, facts=tuple(dict.fromkeys(used.facts + chosen)))
    return None if premises else _search_with_own_identities(step, proved, checker)


def _search_with_own_identities(
    step: Equation, proved: Sequence[ProvedResult], checker: StepChecker
) -> Justification | None:
    """Make the student's results such as HH = H hold in the examples. They may apply only after multiplying out."""
    setting = checker.setting

    def is_usable(equation: Equation) -> bool:
        is_identity = equation.form is Form.CONSTRAINT and not equation.names & setting.random_names
        return is_identity and bool((equation.names & step.names) - setting.never_solved_for)

    identities = [result for result in proved if is_usable(result.equation)][-_MOST_IDENTITIES:]
    if not identities:
        return None
    own_fact = ProofFact("", tuple(result.equation for result in identities))
    makers = [maker.temporary_copy() for maker in setting.makers]
    facts = _relevant_facts([step], setting)
    for count in range(setting.declared.allowed + 1):
        for chosen in _choices(facts, count):
            if all(holds(step, checker.evaluator(maker, [*chosen, own_fact])) for maker in makers):
                return Justification(chosen, tuple(identities))
    return None


def _with_own_results(step: Equation, proved: Sequence[ProvedResult], checker: StepChecker) -> _Rewritings:
    """The step with one of the student's results substituted, in either direction, or with all of them in turn."""
    rewritings: _Rewritings = {}
    for result in reversed(proved):
        left, right = result.equation.sides
        rewritings.setdefault(substitute(step, left, right, checker), Justification(results=(result,)))
        rewritings.setdefault(substitute(step, right, left, checker), Justification(results=(result,)))
    rewritings.pop(step, None)
    rewritings = dict(list(rewritings.items())[:_MOST_SUBSTITUTIONS])

    # A result about Var(U) may apply only after a fixed factor has been taken out of Var(AU).
    expanded = Equation(with_fixed_factors_out(step.left, checker), with_fixed_factors_out(step.right, checker))
    for start, facts in ((step, ()), (expanded, (RULE_FOR_VARIANCES,))):
        for results in (proved, proved[::-1]):
            current = start
            used = []
            for result in results:
                rewritten = substitute(current, *result.equation.sides, checker)
                if rewritten != current:
                    current = rewritten
                    used.append(result)
            if used:
                rewritings.setdefault(current, Justification(facts, tuple(used)))
    return rewritings


def _with_known_moments(rewritings: Mapping[Equation, Justification], checker: StepChecker) -> _Rewritings:
    """The same forms of the step, and more in which known results such as E[SSE] = (n − p − 1)σ² are substituted."""
    extended = dict(rewritings)
    for fact in checker.setting.facts:
        for equation in equations_of([fact], Form.OTHER_MOMENT):
            for step, used in list(extended.items()):
                if len(used.facts) < checker.setting.declared.allowed:
                    rewritten = substitute(step, *equation.sides, checker)
                    extended.setdefault(rewritten, replace(used, facts=(*used.facts, fact)))
    return extended


def _relevant_facts(equations: Sequence[Equation], setting: Setting) -> list[ProofFact]:
    """The facts about the names in these equations, those about the names in those facts, and so on."""
    sides = [side for equation in equations for side in equation.sides]
    names = names_in(*sides)
    kinds = kinds_in(*sides)
    if Kind.POWER in kinds:
        kinds.add(Kind.INVERSE)  # the power may be negative
    has_moments = bool(kinds & MOMENTS)

    def is_relevant(equation: Equation) -> bool:
        if equation.form is Form.CONSTRAINT:
            return bool((names & equation.names) - setting.never_solved_for)
        if equation.form is Form.OTHER_MOMENT:
            return False
        return equation.subject in names and (equation.form is Form.DEFINITION or has_moments)

    found: list[ProofFact] = []
    while new := [fact for fact in setting.facts if fact not in found and any(map(is_relevant, fact.equations))]:
        found += new
        new_sides = [side for equation in equations_of(new) for side in equation.sides]
        names |= names_in(*new_sides)
        kinds |= kinds_in(*new_sides) - MOMENTS
    return [fact for fact in setting.facts if fact in found or (fact.rules and fact.operators <= kinds)]


def _choices(facts: Sequence[ProofFact], count: int) -> list[tuple[ProofFact, ...]]:
    """Every choice of `count` facts, ordered by their last fact. So a rule or a definition is preferred to a result."""
    return [chosen[::-1] for chosen in combinations(facts[::-1], count)][::-1]


def _follows(step: Equation, facts: Sequence[ProofFact], premises: Sequence[Equation], checker: StepChecker) -> bool:
    return all(_follows_in(step, premises, checker.evaluator(maker, facts)) for maker in checker.setting.makers)


def _follows_in(step: Equation, premises: Sequence[Equation], evaluate: Evaluator | None) -> bool:
    return _is_linear_consequence(step, premises, evaluate) if premises else holds(step, evaluate)


def _is_linear_consequence(step: Equation, premises: Sequence[Equation], evaluate: Evaluator | None) -> bool:
    """Whether left side minus right side, for the step, is a fixed linear function of the same for the premises."""
    if evaluate is None:
        return False
    try:
        of_step = _left_minus_right(step, evaluate)
        of_premises = np.hstack([_left_minus_right(premise, evaluate) for premise in premises])
    except Undefined:
        return False
    coefficients = np.linalg.lstsq(of_premises, of_step, rcond=1e-9)[0]
    return bool(np.abs(of_step - of_premises @ coefficients).max() < 100 * TOLERANCE)


def _left_minus_right(equation: Equation, evaluate: Evaluator) -> Any:
    """The difference between the two sides, with one row for each outcome."""
    array = difference(evaluate(equation.left), evaluate(equation.right))
    assert array is not None  # the equation is true, so the shapes of its sides fit
    return np.broadcast_to(array, (OUTCOMES, *array.shape[1:])).reshape(OUTCOMES, -1)
