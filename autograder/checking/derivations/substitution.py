"""Substitute a result into a step, wherever the step has something that equals one side of the result by algebra."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.tree import Kind, Node, factors_of, names_in, product, transposed, wrap


def substitute(step: Equation, old: Node, new: Node, checker: StepChecker) -> Equation:
    """Put `new` in place of every part, or run of factors, that equals `old`. Do the same for their transposes."""
    if not names_in(old):
        return step
    are_equal = checker.seem_equal_by_algebra
    longest_run = len(factors_of(old)) + 4

    def replaced(node: Node) -> Node:
        if are_equal(node, old):
            return new
        if are_equal(node, transposed(old)):
            return transposed(new)
        factors = factors_of(node)
        for start, end in _runs(len(factors), longest_run):
            run = product(*factors[start:end])
            if are_equal(run, old) or are_equal(transposed(run), old):
                return product(replaced(product(*factors[:start])), replaced(run), replaced(product(*factors[end:])))
        return replace(node, parts=tuple(map(replaced, node.parts)))

    return Equation(replaced(step.left), replaced(step.right))


def with_fixed_factors_out(node: Node, checker: StepChecker) -> Node:
    """Write every Var(AU) as A Var(U) Aᵀ, where that is true."""
    if node.kind is Kind.COVARIANCE and len(node.parts) == 1:
        *fixed, last = factors_of(node.inner)
        expanded = product(product(*fixed), wrap(Kind.COVARIANCE, last), transposed(product(*fixed)))
        return expanded if fixed and checker.is_true(Equation(node, expanded)) else node
    return replace(node, parts=tuple(with_fixed_factors_out(part, checker) for part in node.parts))


def _runs(count: int, longest: int) -> Iterator[tuple[int, int]]:
    """The start and end of each run of two or more factors, apart from the whole product."""
    for length in range(2, min(count, longest + 1)):
        for start in range(count - length + 1):
            yield start, start + length
