"""What a line can claim, apart from an equality. `str` typesets a claim."""

from dataclasses import dataclass
from enum import Enum

from autograder.checking.derivations.tree import Kind, Node, negated, product, wrap
from autograder.checking.derivations.typeset import typeset


class Family(Enum):
    NORMAL = "N"
    CHI_SQUARED = "χ²"
    T = "t"
    F = "F"


@dataclass(frozen=True)
class Distribution:
    family: Family
    #: The mean and the variance, or the degrees of freedom.
    parameters: tuple[Node, ...]
    #: The number of entries, if it is written, as in N_n(0, I).
    length: Node | None = None
    #: A factor that multiplies the distribution, as in σ²χ²(k).
    factor: Node | None = None

    def __str__(self) -> str:
        text = f"{self.family.value}({', '.join(map(typeset, self.parameters))})"
        return f"{typeset(self.factor)} · {text}" if self.factor else text


@dataclass(frozen=True)
class Distributed:
    written: Node
    distribution: Distribution

    def __str__(self) -> str:
        return f"{typeset(self.written)} ∼ {self.distribution}"

    @property
    def first(self) -> Node:
        """The expression with which the claim begins."""
        return self.written

    @property
    def subject(self) -> Node:
        """What has the distribution. It is SSE / σ² in the claim SSE ∼ σ²χ²(k)."""
        factor = self.distribution.factor
        return product(self.written, wrap(Kind.DIVISOR, factor)) if factor else self.written

    @property
    def family(self) -> Family:
        return self.distribution.family

    @property
    def parameters(self) -> tuple[Node, ...]:
        return self.distribution.parameters


#: One or more random vectors, taken together.
Group = tuple[Node, ...]


@dataclass(frozen=True)
class Independent:
    left: Group
    right: Group

    def __str__(self) -> str:
        return f"{typeset_group(self.left)} and {typeset_group(self.right)} are independent"

    @property
    def first(self) -> Node:
        return self.left[0]


@dataclass(frozen=True)
class JointlyNormal:
    parts: Group

    def __str__(self) -> str:
        verb = "is normal" if len(self.parts) == 1 else "are jointly normal"
        return f"{' and '.join(map(typeset, self.parts))} {verb}"

    @property
    def first(self) -> Node:
        return self.parts[0]


@dataclass(frozen=True)
class Inequality:
    larger: Node
    smaller: Node
    is_strict: bool = False

    def __str__(self) -> str:
        return f"{typeset(self.larger)} {'>' if self.is_strict else '≥'} {typeset(self.smaller)}"

    @property
    def first(self) -> Node:
        return self.larger

    @property
    def difference(self) -> Node:
        return wrap(Kind.SUM, self.larger, negated(self.smaller))


def inequality(left: Node, sign: str, right: Node) -> Inequality:
    larger, smaller = (left, right) if sign in "≥>" else (right, left)
    return Inequality(larger, smaller, is_strict=sign in "<>")


Claim = Distributed | Independent | JointlyNormal | Inequality


def typeset_group(group: Group) -> str:
    return typeset(group[0]) if len(group) == 1 else f"({', '.join(map(typeset, group))})"
