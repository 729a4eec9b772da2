"""Decide whether a proof whose steps are all true gets from the start to the goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.tree import Node, terms_of
from autograder.checking.derivations.typeset import typeset


@dataclass
class Chain:
    """Expressions that are joined by equals signs."""

    expressions: list[Node]
    last_line: int
    #: The assumptions that its steps need.
    assumptions: frozenset[str] = frozenset()
    first_line: int = 0
    begins_in_a_sentence: bool = False


@dataclass(frozen=True)
class ProofProgress:
    #: The last thing that follows from the start, typeset.
    reached: str
    is_complete: bool
    #: The number of different steps that do something.
    steps: int


def progress_of_equations(equations: Sequence[Equation], checker: StepChecker) -> ProofProgress | None:
    """For a proof that leads from one equation to another. The result is None if the proof has no start."""
    if not equations:
        return None
    steps = {equation for equation in equations[1:] if not checker.equal_by_algebra(*equation.sides)}
    is_complete = any(is_same_equation(step, checker.setting.goal, checker) for step in steps)
    return ProofProgress(reached=str(equations[-1]), is_complete=is_complete, steps=len(steps))


def progress_of_chains(chains: Sequence[Chain], checker: StepChecker) -> ProofProgress | None:
    """For a proof that two expressions are equal. The result is None if no chain contains the start."""
    joined = _joined_to_the_start(chains, checker)
    if not joined:
        return None
    steps = {
        (left, right)
        for i, chain in enumerate(chains)
        for left, right in pairwise(chain.expressions)
        if left.without_brackets != right.without_brackets
        if not any(left in above.expressions and right in above.expressions for above in chains[:i])  # a summing up
    }
    is_complete = any(_is_same_expression(expression, checker.setting.goal[0], checker) for expression in joined)
    return ProofProgress(reached=typeset(joined[-1]), is_complete=is_complete, steps=len(steps))


def is_same_equation(written: Equation, wanted_sides: Sequence[Node], checker: StepChecker) -> bool:
    """Whether the equation has the wanted sides, in either order."""
    return any(
        checker.equal_by_algebra(written.left, left) and checker.equal_by_algebra(written.right, right)
        for left, right in (wanted_sides, wanted_sides[::-1])
    )


def is_the_result(step: Equation, checker: StepChecker) -> bool:
    """Whether the step states the very result that is to be proved."""
    setting = checker.setting
    if setting.is_about_equations:
        return is_same_equation(step, setting.goal, checker)
    return any(
        _is_same_expression(left, setting.start[0], checker) and _is_same_expression(right, setting.goal[0], checker)
        for left, right in (step.sides, step.sides[::-1])
    )


def chain_without_equals_sign(chains: Sequence[Chain], checker: StepChecker) -> Chain | None:
    """The first chain that seems to carry on from the one above, though no equals sign joins them."""
    joined = _joined_to_the_start(chains, checker)
    for above, chain in pairwise(chains):
        end = above.expressions[-1]
        first = chain.expressions[0]
        is_where_it_stops = end in joined and first not in joined and not chain.begins_in_a_sentence
        if is_where_it_stops and (len(chain.expressions) == 1 or checker.is_true(Equation(end, first))):
            return chain
    return None


def _joined_to_the_start(chains: Sequence[Chain], checker: StepChecker) -> list[Node]:
    """Every expression that the chains show to equal the start. A chain joins another at either of its ends."""
    joined: list[Node] = []
    ends = [checker.setting.start[0]]
    remaining = list(chains)

    def contains_an_end(chain: Chain) -> bool:
        return any(_is_same_expression(expression, end, checker) for expression in chain.expressions for end in ends)

    while chain := next(filter(contains_an_end, remaining), None):
        remaining.remove(chain)
        joined += chain.expressions
        ends += [chain.expressions[0], chain.expressions[-1]]
    return joined


def _is_same_expression(written: Node, wanted: Node, checker: StepChecker) -> bool:
    """Whether they are equal by algebra. If the whole exercise is algebra, they must also have the same terms."""
    are_equal = checker.equal_by_algebra
    if not are_equal(written, wanted):
        return False
    is_only_algebra = are_equal(checker.setting.start[0], checker.setting.goal[0])
    if not is_only_algebra:
        return True
    written_terms = terms_of(written)
    wanted_terms = terms_of(wanted)
    if len(written_terms) != len(wanted_terms):
        return False
    return all(any(are_equal(term, wanted_term) for term in written_terms) for wanted_term in wanted_terms)
