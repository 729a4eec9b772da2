"""Find a step that is true, but that is exactly what a false rule gives, and is true only because of some fact."""

from collections import Counter
from collections.abc import Iterator

from autograder.checking.derivations.evaluation import Undefined
from autograder.checking.derivations.facts import RULES, Equation, OperatorRule
from autograder.checking.derivations.false_rules import COMMUTE, LUCKY_RULES, FalseRule
from autograder.checking.derivations.reasons import Justification
from autograder.checking.derivations.steps import StepChecker, holds
from autograder.checking.derivations.tree import Kind, Node, edited_once, factors_of, negated, product, terms_of, wrap
from autograder.checking.derivations.values import is_diagonal

_SQUARE = "The square of a difference is not the difference of the squares: (A − B)² = A² − AB − BA + B²."


def rule_behind_lucky_step(step: Equation, justification: Justification | None, checker: StepChecker) -> str:
    """The correction of the false rule, or "" if the step is sound. It has no justification if it is too large."""
    if justification and (justification.results or not justification.facts):
        return ""
    if justification and _only_reorders(step, justification):
        return COMMUTE
    for rule in (*LUCKY_RULES, FalseRule(lambda node: _difference_of_squares(node, checker), _SQUARE)):
        for result in edited_once(step.left, rule.rewrite):
            if checker.equal_by_algebra(result, step.right) and not _is_valid_here(step.left, result, checker):
                return rule.message
    return ""


def _only_reorders(step: Equation, justification: Justification) -> bool:
    """Whether the step moves the factors of a product, which happen to cancel in both orders."""
    only_cancels = all(fact.rules == {OperatorRule.INVERSE} for fact in justification.facts)
    return only_cancels and Counter(factors_of(step.left)) == Counter(factors_of(step.right))


def _is_valid_here(left: Node, result: Node, checker: StepChecker) -> bool:
    """Whether the false rule does hold for things of this kind, such as numbers or diagonal matrices."""
    if holds(Equation(left, result), checker.evaluator(checker.setting.makers[0], RULES)):
        return True
    try:
        return all(is_diagonal(checker.evaluate(factor).array) for factor in factors_of(result))
    except Undefined:
        return False


def _difference_of_squares(node: Node, checker: StepChecker) -> Iterator[Node]:
    """(A − B)² becomes A² − B². For vectors that may be Pythagoras' theorem, so this is only for square matrices."""
    factors = [node.inner] * 2 if node.kind is Kind.POWER else factors_of(node)
    for i in range(len(factors) - 1):
        terms = terms_of(factors[i])
        is_difference = len(terms) == 2 and terms[1].kind is Kind.MINUS
        if is_difference and checker.seem_equal_by_algebra(factors[i], factors[i + 1]):
            first, second = terms[0], terms[1].inner
            squares = wrap(Kind.SUM, product(first, first), negated(product(second, second)))
            yield product(*factors[:i], squares, *factors[i + 2 :])
