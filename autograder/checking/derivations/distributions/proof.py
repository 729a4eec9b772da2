"""Judge the claims of one proof in turn, and say whether they reach its goal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.checking.derivations.distributions.claims import (
    Claim,
    Distributed,
    Family,
    Independent,
    Inequality,
    JointlyNormal,
)
from autograder.checking.derivations.distributions.established import Established, Premise, Reason
from autograder.checking.derivations.distributions.inequalities import reason_for_inequality
from autograder.checking.derivations.distributions.mistakes import FalseClaim, mistake_in
from autograder.checking.derivations.distributions.rules import Gap, reasons
from autograder.checking.derivations.distributions.variables import Variables, are_close, multiple
from autograder.checking.derivations.evaluation import Undefined
from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.faults import ProofFault
from autograder.checking.derivations.goal import Chain
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.tree import ZERO, Kind, Node, parts_of_kind
from autograder.checking.derivations.typeset import typeset
from autograder.checking.verdict import Outcome

QUOTES_THE_GOAL = "The result that is to be proved is quoted."
NOT_A_SUM_OF_SQUARES = "What an inequality drops is not shown to be a sum of squares."
COVARIANCE_OF_SQUARES = "A covariance is taken of a quantity that is not linear in the errors."
NORMALITY_NOT_CITED = "Normality is used, but not cited."
UNCORRELATED_IS_NOT_INDEPENDENT = "Independence is concluded from zero covariance, without joint normality."
NULL_HYPOTHESIS_NOT_CITED = "A result that holds only under H0 is stated without it."
STRICT_INEQUALITY = "An inequality is strict, although its sides can be equal."

NEEDS_H0 = ProofFault(
    Outcome.MISTAKE,
    "This holds only if the null hypothesis is true. End the line with `# H0`.",
    label="Holds only under H0",
    cause=NULL_HYPOTHESIS_NOT_CITED,
    is_an_omission=True,
)
_NEEDS_NORMALITY = ProofFault(
    Outcome.MISTAKE,
    "This is true, but it needs an assumption about the distribution of the errors. End the line with `#` and its "
    "label, from A1 to A5.",
    label="Needs an assumption",
    cause=NORMALITY_NOT_CITED,
    is_an_omission=True,
)
_NEEDS_JOINT_NORMALITY = replace(
    _NEEDS_NORMALITY,
    message="Zero covariance alone does not give independence, even if each vector is normal. Cite the assumption "
    "that makes them jointly normal, after a `#`.",
    cause=UNCORRELATED_IS_NOT_INDEPENDENT,
)
_NOT_NEEDED = ProofFault(
    Outcome.UNREADABLE,
    "This exercise needs only equalities. Remove this line, or put it after a `#`.",
    label="Not an equality",
)
_CAN_BE_EQUAL = ProofFault(
    Outcome.MISTAKE,
    "A sum of squares can be 0, so the two sides can be equal. Write `>=` or `<=`.",
    label="False",
    cause=STRICT_INEQUALITY,
)
_NO_SQUARES = ProofFault(
    Outcome.MISTAKE,
    "No line shows that the difference between these two sides is a sum of squares. Write the larger side as the "
    "smaller one plus a term such as vᵀv.",
    label="A line is missing",
    cause=NOT_A_SUM_OF_SQUARES,
    is_an_omission=True,
)


@dataclass(frozen=True)
class Accepted:
    """A claim that is true and follows by one rule. It may still lack a citation."""

    reason: str
    citation_fault: ProofFault | None = None


class ClaimChecker:
    def __init__(self, checker: StepChecker, chains: Sequence[Chain]) -> None:
        self.checker = checker
        self.setting = checker.setting
        self.established = Established(checker, chains)

    def judge(self, claim: Claim, line: int, cited: frozenset[str]) -> Accepted | ProofFault:
        """Judge a claim, and remember it if it is accepted."""
        if self.setting.is_about_equations or not self.setting.random_names:
            return _NOT_NEEDED
        if isinstance(claim, Inequality) and claim.is_strict and isinstance(self.setting.claim, Inequality):
            return _CAN_BE_EQUAL
        for variables in self.established.examples:
            if mistake := self._mistake(claim, variables):
                return ProofFault(Outcome.MISTAKE, mistake.message, label="False", cause=str(mistake.cause))
        reason = self._reason(claim, cited)
        if isinstance(reason, ProofFault):
            return reason
        self.established.premises.insert(0, Premise(claim, line))

        needs_h0 = self._needs_null_hypothesis(claim)
        assumptions = ["A3, A4, A5"] * reason.needs_normality + ["H0"] * needs_h0
        words = _in_words(reason, line) + (f" ({', '.join(assumptions)})" if assumptions else "")
        if reason.needs_normality and "A5" not in cited:
            return Accepted(words, _NEEDS_JOINT_NORMALITY if isinstance(claim, Independent) else _NEEDS_NORMALITY)
        return Accepted(words, NEEDS_H0 if needs_h0 and "H0" not in cited else None)

    def unfinished(self) -> ProofFault | None:
        """What is missing from a proof whose lines are all true, if its goal is a claim."""
        own = [premise.claim for premise in self.established.premises if premise.is_own]
        goal = self.setting.claim
        if self._reaches_inequality(goal, own) if isinstance(goal, Inequality) else any(map(self._is_goal, own)):
            return None
        reached = f"the proof stops at “{own[0]}”" if own else "the proof has only equalities"
        message = f"Every step is true, but {reached}. Continue to “{goal}”."
        return ProofFault(Outcome.WRONG, message, is_an_omission=True)

    def fault_in_covariance(self, step: Equation) -> ProofFault | None:
        """The examples have the right variances but are not normal, so they cannot test a step about Var(SSE)."""
        if not isinstance(self.setting.claim, Distributed | Independent):
            return None
        parts = [part for side in step.sides for node in parts_of_kind(Kind.COVARIANCE, side) for part in node.parts]
        try:
            nonlinear = next((part for part in parts if not self._is_linear(part)), None)
        except Undefined:
            return None
        if nonlinear is None:
            return None
        message = (
            f"{typeset(nonlinear)} is not linear in the errors, so the rules for variances do not apply to it. It is "
            "not normal either, so a zero covariance would not make it independent of anything."
        )
        return ProofFault(Outcome.MISTAKE, message, label="No rule gives this", cause=COVARIANCE_OF_SQUARES)

    def is_a_moment_of_a_normal(self, node: Node) -> bool:
        """A proof of a distribution may state such a mean or variance in one step, as it may in U ~ N(m, V)."""
        is_a_moment = node.kind in (Kind.MEAN, Kind.COVARIANCE) and len(node.parts) == 1
        try:
            return is_a_moment and isinstance(self.setting.claim, Distributed) and self._is_linear(node.inner)
        except Undefined:
            return False

    def _is_linear(self, node: Node) -> bool:
        return self.established.variables(node).is_linear

    def _mistake(self, claim: Claim, variables: Variables) -> FalseClaim | None:
        forms = self.established.forms(claim.subject) if isinstance(claim, Distributed) else {}
        return mistake_in(claim, variables, list(forms))

    def _needs_null_hypothesis(self, claim: Claim) -> bool:
        axioms = self.setting.axioms
        if not any("H0" in fact.assumptions for fact in axioms):
            return False
        evaluate = self.checker.evaluator(self.setting.makers[1], axioms, without="H0")
        return evaluate is None or self._mistake(claim, Variables(evaluate)) is not None

    def _reason(self, claim: Claim, cited: frozenset[str]) -> Reason | ProofFault:
        """The first reason that needs no more citations than the line has, or else the first of any kind."""
        if isinstance(claim, Inequality):
            return reason_for_inequality(claim, self.established) or _NO_SQUARES
        restates_goal = self._restates_goal(claim)
        uncited = None
        gaps = []
        for reason in reasons(claim, self.established):
            if isinstance(reason, Gap):
                gaps.append(reason)
            elif restates_goal and not any(isinstance(source, int) for source in reason.sources):
                continue
            elif reason.needs_normality and "A5" not in cited:
                uncited = uncited or reason
            else:
                return reason
        if uncited:
            return uncited
        has_claims_above = any(premise.is_own for premise in self.established.premises)
        has_steps_above = any(len(chain.expressions) > 1 for chain in self.established.chains)
        is_a_ratio = isinstance(claim, Distributed) and claim.family in (Family.T, Family.F)
        is_begun = has_claims_above or (has_steps_above and not is_a_ratio)  # equalities alone lead to no t or F
        if not gaps or (restates_goal and not is_begun):
            missing = gaps[0][0].upper() + gaps[0][1:] if gaps else "First write the result that it follows from."
            message = f"This is the result that you must prove, so it cannot be quoted. {missing}"
            return ProofFault(Outcome.MISTAKE, message, label="Circular", cause=QUOTES_THE_GOAL, is_an_omission=True)
        cause = f"A line is missing: {gaps[0].name.lower().replace('_', ' ').replace('chi squared', 'χ²')}."
        message = f"This is true, but {gaps[0]}"
        return ProofFault(Outcome.MISTAKE, message, label="A line is missing", cause=cause, is_an_omission=True)

    def _restates_goal(self, claim: Claim) -> bool:
        """Whether it is the goal under another name, or the goal multiplied by a number such as 2."""
        goal = self.setting.claim
        if not isinstance(claim, Distributed) or not isinstance(goal, Distributed):
            return self._is_goal(claim)
        if not self.established.are_alike(claim.subject, goal.subject):
            return False
        factors = [
            multiple(variables(claim.subject).values, variables(goal.subject).values) or 0.0
            for variables in self.established.examples
        ]
        return all(factor and are_close(factor, factors[0]) for factor in factors)

    def _is_goal(self, claim: Claim) -> bool:
        goal = self.setting.claim
        if isinstance(claim, Distributed) and isinstance(goal, Distributed):
            return (
                claim.family is goal.family
                and self.checker.is_true(Equation(claim.subject, goal.subject))
                and self.established.link(claim.subject, goal.subject) is not None
                and all(map(self.checker.equal_by_algebra, claim.parameters, goal.parameters))
            )
        if isinstance(claim, Independent) and isinstance(goal, Independent):
            return self.established.says_as_much(claim, goal)
        if isinstance(claim, JointlyNormal) and isinstance(goal, JointlyNormal):
            return self.established.includes(claim.parts, goal.parts)
        return False

    def _reaches_inequality(self, goal: Inequality, own: Sequence[Claim]) -> bool:
        inequalities = [claim for claim in own if isinstance(claim, Inequality)]
        are_equal = self.checker.equal_by_algebra

        def next_to(node: Node) -> Iterator[Node]:
            for chain in self.established.chains:
                if any(are_equal(node, expression) for expression in chain.expressions):
                    yield from chain.expressions
            yield from (claim.smaller for claim in inequalities if are_equal(node, claim.larger))

        for start, end in ((goal.larger, goal.smaller), (goal.difference, ZERO)):
            reached = [start]
            for node in reached:
                reached += [new for new in dict.fromkeys(next_to(node)) if new not in reached]
            if any(are_equal(node, end) for node in reached):
                return True
        return False


def _in_words(reason: Reason, line: int) -> str:
    """The rule, and then what it is applied to."""
    numbers = [str(number) for number in sorted({n for n in reason.sources if isinstance(n, int)} - {line})]
    known = list(dict.fromkeys(source for source in reason.sources if isinstance(source, str)))
    lines = [f"line {numbers[0]}"] if len(numbers) == 1 else []
    if len(numbers) > 1:
        lines = [f"lines {', '.join(numbers[:-1])} and {numbers[-1]}"]
    return "; ".join([reason.rule, *lines, *known])
