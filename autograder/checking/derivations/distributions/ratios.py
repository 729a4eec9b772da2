"""Find the random numerator and denominator of a t or F statistic, however its factors are arranged."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autograder.checking.derivations.distributions.claims import Family
from autograder.checking.derivations.evaluation import Evaluator
from autograder.checking.derivations.tree import TWO, Kind, Node, product, wrap


class Ratio(NamedTuple):
    """Apart from fixed factors, a t statistic is numerator / √denominator, and F is numerator / denominator."""

    numerator: Node
    denominator: Node


def as_ratio(node: Node, family: Family, evaluate: Evaluator) -> Ratio | None:
    powers: dict[Node, float] = defaultdict(float)
    for factor, power in _random_factors(node, 1, evaluate):
        powers[factor] += power
    denominator_power = -2 if family is Family.T else -1
    above = [_raised(factor, power) for factor, power in powers.items() if power > 0]
    below = [_raised(factor, denominator_power * power) for factor, power in powers.items() if power < 0]
    return Ratio(product(*above), product(*below)) if above and below else None


def _random_factors(node: Node, power: float, evaluate: Evaluator) -> Iterator[tuple[Node, float]]:
    """The random numbers whose powers multiply to give this number, apart from a fixed factor."""
    if not evaluate(node).is_random:
        return
    match node.kind:
        case Kind.BRACKETS | Kind.ABBREVIATION | Kind.MINUS:
            yield from _random_factors(node.inner, power, evaluate)
        case Kind.DIVISOR | Kind.INVERSE:
            yield from _random_factors(node.inner, -power, evaluate)
        case Kind.ROOT:
            yield from _random_factors(node.inner, power / 2, evaluate)
        case Kind.POWER:
            yield from _random_factors(node.inner, power * evaluate(node.parts[1]).array.real.item(0), evaluate)
        case Kind.NORM:
            yield wrap(Kind.POWER, node, TWO), power / 2
        case Kind.PRODUCT:
            matrices = [part for part in node.parts if not evaluate(part).is_number]
            for part in node.parts:
                if part not in matrices:
                    yield from _random_factors(part, power, evaluate)
            if matrices and evaluate(product(*matrices)).is_random:
                yield product(*matrices), power
        case _:
            yield node, power


def _raised(node: Node, power: float) -> Node:
    return node if power == 1 else wrap(Kind.POWER, node, Node(Kind.NUMBER, text=f"{power:g}"))
