"""An expression as a tree. Every kind of node has the same class, so one function can walk or edit any tree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property


class Kind(Enum):
    NAME = auto()
    NUMBER = auto()
    #: The identity matrix. Its part, if it has one, is its size.
    IDENTITY = auto()
    #: The name in `text` stands for the first part. A second part is its argument, as in SSE(b).
    ABBREVIATION = auto()
    BRACKETS = auto()
    SUM = auto()
    MINUS = auto()
    PRODUCT = auto()
    #: A factor that divides. The product a / b has the parts a and DIVISOR(b).
    DIVISOR = auto()
    TRANSPOSE = auto()
    INVERSE = auto()
    POWER = auto()
    ROOT = auto()
    NORM = auto()
    RANK = auto()
    #: A second part is the size of an I inside the trace, if that size is not n.
    TRACE = auto()
    MEAN = auto()
    #: Var has one part, and Cov two.
    COVARIANCE = auto()
    GRADIENT = auto()
    #: An entry or a row of a matrix. `text` holds its one or two indices.
    ENTRY = auto()
    #: A sum over the index in `text`. A second part is the number of terms, if its limits were written.
    SUMMATION = auto()


@dataclass(frozen=True)
class Node:
    kind: Kind
    parts: tuple["Node", ...] = ()
    text: str = ""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.kind, self.parts, self.text))

    @property
    def inner(self) -> "Node":
        """The first part, which for most kinds is the only one."""
        return self.parts[0]

    @property
    def without_brackets(self) -> "Node":
        """The expression without any brackets that enclose the whole of it."""
        return self.inner.without_brackets if self.kind is Kind.BRACKETS else self


ZERO = Node(Kind.NUMBER, text="0")
ONE = Node(Kind.NUMBER, text="1")
TWO = Node(Kind.NUMBER, text="2")
IDENTITY = Node(Kind.IDENTITY)


def name(text: str) -> Node:
    return Node(Kind.NAME, text=text)


def wrap(kind: Kind, *parts: Node) -> Node:
    return Node(kind, parts)


def transposed(node: Node) -> Node:
    return wrap(Kind.TRANSPOSE, node)


def negated(node: Node) -> Node:
    return wrap(Kind.MINUS, node)


def product(*factors: Node) -> Node:
    if len(factors) > 1:
        return Node(Kind.PRODUCT, factors)
    return factors[0] if factors else ONE


def factors_of(node: Node) -> list[Node]:
    """The factors of a product, ignoring brackets: A, B and C for A(BC). Any other expression is a single factor."""
    if node.without_brackets.kind is not Kind.PRODUCT:
        return [node]
    return [factor for part in node.without_brackets.parts for factor in factors_of(part)]


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.without_brackets.parts if node.without_brackets.kind is Kind.SUM else (node,)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        yield from walk(part)


def names_in(*nodes: Node) -> set[str]:
    return {part.text for node in nodes for part in walk(node) if part.kind is Kind.NAME}


def kinds_in(*nodes: Node) -> set[Kind]:
    return {part.kind for node in nodes for part in walk(node)}


def parts_of_kind(kind: Kind, node: Node) -> list[Node]:
    return [part for part in walk(node) if part.kind is kind]


def substituted(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    return replace(node, parts=tuple(substituted(part, old, new) for part in node.parts))


def edited_once(node: Node, edit: Callable[[Node], Iterator[Node]]) -> Iterator[Node]:
    """Every tree that results from applying `edit` in one place."""
    yield from edit(node)
    if node.kind is Kind.ABBREVIATION:
        return  # the student did not write what the abbreviation stands for
    for i, part in enumerate(node.parts):
        for new in edited_once(part, edit):
            yield replace(node, parts=(*node.parts[:i], new, *node.parts[i + 1 :]))
