"""The rule for an inequality: what is dropped from the larger side must be written as a sum of squares."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from autograder.checking.derivations.distributions.claims import Inequality
from autograder.checking.derivations.distributions.established import Established, Reason, Sources
from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.tree import (
    ONE,
    Kind,
    Node,
    edited_once,
    factors_of,
    name,
    names_in,
    negated,
    product,
    transposed,
    walk,
    wrap,
)

_MOST_CANDIDATES = 60
_RESIDUAL_DEGREES = wrap(Kind.SUM, name("n"), negated(name("p")), negated(ONE))


def reason_for_inequality(claim: Inequality, established: Established) -> Reason | None:
    checker = established.checker
    written: list[tuple[Sequence[Node], Sources]] = [([claim.larger, negated(claim.smaller)], ())]
    written += [(expressions, (source,)) for expressions, source in established.equalities()]
    written += [
        ([premise.claim.larger], (premise.source,))
        for premise in established.premises
        if isinstance(premise.claim, Inequality)
    ]
    for expressions, lines in written:
        for dropped in (part for expression in expressions for part in _parts(expression)):
            if checker.is_true(Equation(claim.difference, dropped)) and _is_sum_of_squares(dropped, checker):
                equality = established.one_step(claim.larger, wrap(Kind.SUM, claim.smaller, dropped))
                if equality is None:
                    equality = established.one_step(claim.difference, dropped)
                is_own_work = any(isinstance(source, int) for source in equality or ())
                is_rewritten = not lines and claim != established.setting.claim  # the square is in the claim itself
                if equality is not None and (is_own_work or is_rewritten or not _is_the_goal(claim, established)):
                    return Reason("A sum of squares is never negative", (*lines, *equality))
    return _from_an_earlier_inequality(claim, established)


def _is_the_goal(claim: Inequality, established: Established) -> bool:
    goal = established.setting.claim
    return isinstance(goal, Inequality) and established.checker.equal_by_algebra(claim.difference, goal.difference)


def _from_an_earlier_inequality(claim: Inequality, established: Established) -> Reason | None:
    """The sides equal those of an earlier A ≥ B, or they equal vᵀAv and vᵀBv for a fixed v."""
    vectors = [ONE, *map(name, sorted(names_in(claim.difference) - established.setting.random_names))]
    for premise in established.premises:
        if not isinstance(premise.claim, Inequality):
            continue
        for vector in vectors:
            larger, smaller = (
                product(transposed(vector), side, vector) for side in (premise.claim.larger, premise.claim.smaller)
            )
            links = [established.one_step(claim.larger, larger), established.one_step(claim.smaller, smaller)]
            if None not in links:
                rule = "An inequality above" if vector == ONE else "If A ≥ B, then vᵀAv ≥ vᵀBv"
                return Reason(rule, (premise.source, *(source for link in links for source in link or ())))
    return None


def _parts(expression: Node) -> Iterator[Node]:
    """The expression, and what is left when one of its sums keeps only some of its terms."""

    def with_fewer_terms(node: Node) -> Iterator[Node]:
        if node.kind is Kind.SUM:
            for count in range(1, len(node.parts)):
                for terms in combinations(node.parts, count):
                    yield terms[0] if count == 1 else wrap(Kind.SUM, *terms)

    yield expression
    yield from islice(edited_once(expression, with_fewer_terms), _MOST_CANDIDATES)


def _is_sum_of_squares(node: Node, checker: StepChecker) -> bool:
    # With a root, anything could be written as a square. That x equals (√x)² or √(x²) is what must be proved.
    exponents = [checker.evaluate(part.parts[1]).array.item(0) for part in walk(node) if part.kind is Kind.POWER]
    has_a_root = any(part.kind is Kind.ROOT for part in walk(node)) or any(power.real % 1 for power in exponents)
    return not has_a_root and _is_never_negative(node, checker)


def _is_never_negative(node: Node, checker: StepChecker) -> bool:
    """Whether its form shows that. For a matrix, this means positive semidefinite."""
    match node.kind:
        case Kind.NUMBER | Kind.IDENTITY:
            return True
        case Kind.NAME:
            return node.text in ("sigma", "n", "p", "q")
        case Kind.COVARIANCE:
            return len(node.parts) == 1
        case Kind.BRACKETS | Kind.ABBREVIATION | Kind.DIVISOR | Kind.INVERSE | Kind.SUMMATION:
            return _is_never_negative(node.inner, checker)
        case Kind.MEAN | Kind.TRACE | Kind.TRANSPOSE:
            return _is_never_negative(node.inner, checker)
        case Kind.MINUS:
            inner = node.inner.without_brackets
            return inner.kind is Kind.MINUS and _is_never_negative(inner.inner, checker)
        case Kind.ENTRY:
            is_on_the_diagonal = len(node.text) == 2 and node.text[0] == node.text[1]
            return is_on_the_diagonal and _is_never_negative(node.inner, checker)
        case Kind.SUM:
            is_positive_by_a2 = checker.equal_by_algebra(node, _RESIDUAL_DEGREES)
            return is_positive_by_a2 or all(_is_never_negative(term, checker) for term in node.parts)
        case Kind.POWER:
            is_even = node.parts[1].kind is Kind.NUMBER and float(node.parts[1].text) % 2 == 0
            return (is_even and checker.evaluate(node).is_number) or _is_never_negative(node.inner, checker)
        case Kind.PRODUCT:
            factors = _multiplied_out(node)
            signed = [
                factor
                for factor in factors
                if not (checker.evaluate(factor).is_number and _is_never_negative(factor, checker))
            ]
            return _is_mirrored(signed, checker)
    return False


def _multiplied_out(node: Node) -> list[Node]:
    """The factors of a product, with (AB)ᵀ written as BᵀAᵀ."""
    factors = []
    for factor in factors_of(node):
        inside = _multiplied_out(factor.inner) if factor.kind is Kind.TRANSPOSE else []
        factors += [transposed(part) for part in reversed(inside)] or [factor]
    return factors


def _is_mirrored(factors: list[Node], checker: StepChecker) -> bool:
    """Whether the product is AᵀA, or AᵀBA for a B that is never negative."""
    if len(factors) <= 1:
        return not factors or _is_never_negative(factors[0], checker)
    return any(
        checker.equal_by_algebra(transposed(product(*factors[:count])), product(*factors[-count:]))
        and _is_mirrored(factors[count:-count], checker)
        for count in range(1, len(factors) // 2 + 1)
    )
