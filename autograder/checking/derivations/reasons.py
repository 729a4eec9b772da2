"""Whether a step is true, which assumptions it needs, and the fewest facts that it follows from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from autograder.checking.derivations.evaluation import (
    OUTCOMES,
    TOLERANCE,
    Effort,
    Evaluator,
    Meaningless,
    Value,
    World,
    are_equal,
    difference,
)
from autograder.checking.derivations.facts import MOMENTS, RULE_FOR_VARIANCES, Equation, Fact, Form
from autograder.checking.derivations.setting import Setting
from autograder.checking.derivations.tree import Kind, Node, factors_of, kinds_in, names_in, product, wrap
from autograder.checking.derivations.worlds import Worlds

#: About two seconds' work. The longest proof in the tests takes a small part of it.
_MOST_EVALUATIONS = 200_000
#: How many ways of using the writer's own earlier results are tried on one step.
_MOST_REWRITINGS, _MOST_IDENTITIES = 6, 3


@dataclass(frozen=True)
class Shown:
    """An equation that earlier lines have proved."""

    equation: Equation
    line: int
    assumptions: frozenset[str]


@dataclass(frozen=True)
class Reason:
    facts: tuple[Fact, ...]
    shown: tuple[Shown, ...] = ()


class Examiner:
    """Answers questions about the steps of one derivation. A step is an equation."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self._effort = setting, Effort(_MOST_EVALUATIONS)
        self._evaluators: dict[World, Evaluator] = {}
        self.true = [self._evaluator(worlds, setting.axioms) for worlds in setting.worlds]
        #: Here no fact holds, so what is equal is so by algebra alone.
        self.free = [self._evaluator(worlds, []) for worlds in setting.worlds]

    def is_true(self, step: Equation) -> bool:
        return all(_holds(step, each) for each in self.true)

    def is_same(self, a: Node, b: Node) -> bool:
        return all(_holds(Equation(a, b), each) for each in self.free)

    def assumptions(self, step: Equation) -> frozenset[str]:
        """Those without which the step would be false. A2 is always granted, and nothing here can need A5."""
        worlds, axioms = self.setting.worlds[0], self.setting.axioms
        stated = {each for fact in axioms for each in fact.assumptions}
        return frozenset(each for each in stated if not _holds(step, self._evaluator(worlds, axioms, each)))

    def reason(self, step: Equation, shown: Sequence[Shown]) -> Reason | None:
        """The smallest set of facts, within the allowance, that the step follows from. What is `shown` is free."""
        reason, evaluations = _searched(self.setting, step, tuple(shown))
        self._effort.spend(evaluations)
        return reason

    def _search(self, step: Equation, shown: Sequence[Shown]) -> Reason | None:
        premises = [each.equation for each in shown] if self.setting.is_about_equations else []
        ways = {step: Reason(())} | ({} if premises else self._rewritings(step, shown))
        ways = self._with_results_quoted(ways)
        relevant = {each: self._relevant([each, *premises]) for each in ways}
        for count in range(self.setting.declared.allowed + 1):
            for rewritten, begun in ways.items():
                if count < len(begun.facts):
                    continue
                for chosen in _choices(relevant[rewritten], count - len(begun.facts)):
                    if self._follows(rewritten, chosen, premises):
                        return Reason(tuple(dict.fromkeys(begun.facts + chosen)), begun.shown)
        return None if premises else self._reason_by_matrix_identities(step, shown)

    def _reason_by_matrix_identities(self, step: Equation, shown: Sequence[Shown]) -> Reason | None:
        """A result such as HH = H may apply only after multiplying out, so it is made to hold in the worlds."""
        random = self.setting.worlds[0].random
        usable = [each for each in shown if each.equation.form is Form.CONSTRAINT and not each.equation.names & random]
        usable = [each for each in usable if each.equation.names & step.names - set(self.setting.worlds[0].still)]
        if not usable:
            return None
        own = Fact("", tuple(each.equation for each in usable[-_MOST_IDENTITIES:]))
        scratch, facts = [worlds.scratch_copy() for worlds in self.setting.worlds], self._relevant([step])
        for count in range(self.setting.declared.allowed + 1):
            for chosen in _choices(facts, count):
                if all(_holds(step, self._evaluator(worlds, [*chosen, own])) for worlds in scratch):
                    return Reason(chosen, tuple(usable[-_MOST_IDENTITIES:]))
        return None

    def _evaluator(self, worlds: Worlds, facts: Sequence[Fact], without: str = "") -> Any:
        world = worlds.where(facts, without)
        if world is None:
            return None
        if world not in self._evaluators:
            self._evaluators[world] = Evaluator(world, self._effort)
        return self._evaluators[world]

    def _follows(self, step: Equation, facts: Sequence[Fact], premises: Sequence[Equation]) -> bool:
        evaluators = (self._evaluator(worlds, facts) for worlds in self.setting.worlds)
        return all(_is_implied(step, premises, each) if premises else _holds(step, each) for each in evaluators)

    def _relevant(self, equations: Sequence[Equation]) -> list[Fact]:
        """The facts about the step's names, about the names in those facts, and so on."""
        nodes = [side for each in equations for side in (each.left, each.right)]
        names, kinds = names_in(*nodes), kinds_in(*nodes)
        if Kind.POWER in kinds:
            kinds.add(Kind.INVERSE)  # the power may be negative
        operators, still = kinds & MOMENTS, self.setting.worlds[0].still

        def bears_on_it(equation: Equation) -> bool:
            if equation.form is Form.CONSTRAINT:
                return bool(names & equation.names.difference(still))
            if equation.form is Form.OTHER_MOMENT:
                return False
            return equation.subject in names and (equation.form is Form.DEFINITION or bool(operators))

        found: list[Fact] = []
        while new := [
            fact for fact in self.setting.facts if fact not in found and any(map(bears_on_it, fact.equations))
        ]:
            found += new
            sides = [side for fact in new for each in fact.equations for side in (each.left, each.right)]
            names |= names_in(*sides)
            kinds |= kinds_in(*sides) - MOMENTS
        return [fact for fact in self.setting.facts if fact in found or (fact.laws and fact.concerns <= kinds)]

    def _rewritings(self, step: Equation, shown: Sequence[Shown]) -> dict[Equation, Reason]:
        """The step with one of the writer's results put in, either way round, or with all of them in turn."""
        ways: dict[Equation, Reason] = {}
        for each in reversed(shown):
            ways.setdefault(self._using(step, each.equation.left, each.equation.right), Reason((), (each,)))
            ways.setdefault(self._using(step, each.equation.right, each.equation.left), Reason((), (each,)))
        ways.pop(step, None)
        ways = dict(list(ways.items())[:_MOST_REWRITINGS])
        # A result about Var(U) may apply only once a fixed factor has come out of Var(AU).
        opened = Equation(self._with_fixed_factors_out(step.left), self._with_fixed_factors_out(step.right))
        for start, facts in ((step, ()), (opened, (RULE_FOR_VARIANCES,))):
            for order in (shown, shown[::-1]):
                current, used = start, []
                for each in order:
                    rewritten = self._using(current, each.equation.left, each.equation.right)
                    if rewritten != current:
                        current = rewritten
                        used.append(each)
                if used:
                    ways.setdefault(current, Reason(facts, tuple(used)))
        return ways

    def _with_results_quoted(self, ways: Mapping[Equation, Reason]) -> dict[Equation, Reason]:
        """Each way of writing the step, and again with known results such as E[SSE] = (n − p − 1)σ² put in."""
        found = dict(ways)
        for fact in self.setting.facts:
            for equation in (each for each in fact.equations if each.form is Form.OTHER_MOMENT):
                for step, begun in list(found.items()):
                    if len(begun.facts) < self.setting.declared.allowed:
                        found.setdefault(self._using(step, *equation.sides), replace(begun, facts=(*begun.facts, fact)))
        return found

    def _using(self, step: Equation, old: Node, new: Node) -> Equation:
        return Equation(self._replaced(step.left, old, new), self._replaced(step.right, old, new))

    def _with_fixed_factors_out(self, node: Node) -> Node:
        if node.kind is Kind.COVARIANCE and len(node.parts) == 1:
            *fixed, last = factors_of(node.inner)
            outside = product(product(*fixed), wrap(Kind.COVARIANCE, last), wrap(Kind.TRANSPOSE, product(*fixed)))
            return outside if fixed and self.is_true(Equation(node, outside)) else node
        return replace(node, parts=tuple(map(self._with_fixed_factors_out, node.parts)))

    def _replaced(self, node: Node, old: Node, new: Node) -> Node:
        """Put `new` for each part, or run of factors, that is the same as `old` or its transpose by algebra alone."""
        if not names_in(old):
            return node
        for before, after in ((old, new), (wrap(Kind.TRANSPOSE, old), wrap(Kind.TRANSPOSE, new))):
            if _holds(Equation(node, before), self.free[0]):
                return after
        factors = factors_of(node)
        for start, end in _runs(len(factors), longest=len(factors_of(old)) + 4):
            run = product(*factors[start:end])
            if _holds(Equation(run, old), self.free[0]) or _holds(
                Equation(wrap(Kind.TRANSPOSE, run), old), self.free[0]
            ):
                rest = [self._replaced(product(*each), old, new) for each in (factors[:start], factors[end:])]
                return product(rest[0], self._replaced(run, old, new), rest[1])
        return replace(node, parts=tuple(self._replaced(part, old, new) for part in node.parts))


@lru_cache(maxsize=4096)  # many proofs in a class share a step, and a learner checks the same lines again and again
def _searched(setting: Setting, step: Equation, shown: tuple[Shown, ...]) -> tuple[Reason | None, float]:
    """The step's reason, and how many evaluations it took. These are charged to every proof that has the step."""
    examiner = Examiner(setting)
    reason = examiner._search(step, shown)
    return reason, _MOST_EVALUATIONS - examiner._effort.left


def _choices(facts: Sequence[Fact], count: int) -> list[tuple[Fact, ...]]:
    """Those made of early facts come first, so that a law or a definition is named before a result."""
    return [chosen[::-1] for chosen in combinations(facts[::-1], count)][::-1]


def _runs(count: int, longest: int) -> Iterator[tuple[int, int]]:
    """Two or more factors in a row, but not all."""
    return (
        (start, start + length) for length in range(2, min(count, longest + 1)) for start in range(count - length + 1)
    )


def _holds(step: Equation, evaluate: Evaluator | None) -> bool:
    try:
        return evaluate is not None and are_equal(evaluate(step.left), evaluate(step.right))
    except Meaningless:
        return False


def _is_implied(step: Equation, premises: Sequence[Equation], evaluate: Evaluator | None) -> bool:
    """Whether the step's two sides differ by a fixed matrix times what the premises' sides differ by."""
    if evaluate is None:
        return False
    try:
        gaps = [_gap(evaluate(each.left), evaluate(each.right)) for each in (step, *premises)]
    except Meaningless:
        return False
    earlier = np.hstack(gaps[1:])
    return bool(np.abs(gaps[0] - earlier @ np.linalg.lstsq(earlier, gaps[0], rcond=1e-9)[0]).max() < 100 * TOLERANCE)


def _gap(left: Value, right: Value) -> Any:
    gap = difference(left, right)
    assert gap is not None  # the step is known to be true
    return np.broadcast_to(gap, (OUTCOMES, *gap.shape[1:])).reshape(OUTCOMES, -1)
