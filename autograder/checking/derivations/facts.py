"""The facts that a step may use: the rules of the operators, definitions, assumptions and earlier results."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from autograder.checking.derivations.tree import ZERO, Kind, Node, kinds_in, name, names_in, product, transposed, wrap
from autograder.checking.derivations.typeset import typeset

#: E, Var and Cov.
MOMENTS = {Kind.MEAN, Kind.COVARIANCE}


class OperatorRule(Enum):
    """What an operator obeys, such as A⁻¹A = I or E[AU] = A E[U]. Each can be switched off in an example."""

    INVERSE = auto()
    MEAN = auto()
    VARIANCE = auto()
    TRACE = auto()
    GRADIENT = auto()


class Form(Enum):
    """What an equation has on its left side. This decides how an example is made to satisfy it."""

    #: U
    DEFINITION = auto()
    #: E[U]
    MEAN = auto()
    #: Var(U)
    VARIANCE = auto()
    #: E[U U'], for a U with mean 0
    SECOND_MOMENT = auto()
    #: Cov(U, V), with 0 on the right side
    UNCORRELATED = auto()
    #: Any other mean, variance or covariance, such as E[SSE]. It is used by substituting it into the step.
    OTHER_MOMENT = auto()
    #: Anything else, such as H X
    CONSTRAINT = auto()


#: The forms that state the mean, variance or covariance of a single random name.
MOMENTS_OF_A_NAME = (Form.MEAN, Form.VARIANCE, Form.SECOND_MOMENT, Form.UNCORRELATED)


@dataclass(frozen=True)
class Equation:
    left: Node
    right: Node

    def __str__(self) -> str:
        return f"{typeset(self.left)} = {typeset(self.right)}"

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

    @cached_property
    def form(self) -> Form:
        left = self.left
        if left.kind is Kind.NAME:
            return Form.DEFINITION
        if not kinds_in(left) & MOMENTS:
            return Form.CONSTRAINT
        subject = name(self.subject)
        simple_forms = {
            wrap(Kind.MEAN, subject): Form.MEAN,
            wrap(Kind.MEAN, product(subject, transposed(subject))): Form.SECOND_MOMENT,
            wrap(Kind.COVARIANCE, subject): Form.VARIANCE,
        }
        if left in simple_forms and not kinds_in(self.right) & MOMENTS:
            return simple_forms[left]
        if left.kind is Kind.COVARIANCE and left.inner == subject and self.right == ZERO:
            return Form.UNCORRELATED
        return Form.OTHER_MOMENT

    @cached_property
    def subject(self) -> str:
        """The first name on the left side."""
        node = self.left
        while node.parts:
            node = node.inner
        return node.text

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.left, self.right)


@dataclass(frozen=True, eq=False)
class ProofFact:
    """One thing that a step may use. It is a few equations, or the rules of some operators."""

    #: Its name in the column of reasons.
    label: str
    equations: tuple[Equation, ...] = ()
    rules: frozenset[OperatorRule] = frozenset()
    #: A fact with rules is tried only on a step that contains all of these operators.
    operators: frozenset[Kind] = frozenset()
    #: Which of the assumptions A1 to A5 it states.
    assumptions: frozenset[str] = frozenset()


def equations_of(facts: Iterable[ProofFact], *forms: Form) -> list[Equation]:
    """The facts' equations that have one of these forms. With no forms given, all their equations."""
    return [equation for fact in facts for equation in fact.equations if not forms or equation.form in forms]


def in_a_sentence(label: str) -> str:
    """A label for the middle of a sentence. One that begins with a symbol, such as H or A1, is unchanged."""
    first_word = label.split()[0]
    is_capitalised_word = first_word[0].isupper() and first_word[1:].isalpha() and first_word[1:].islower()
    return label[0].lower() + label[1:] if is_capitalised_word else label


def _rule(label: str, rules: set[OperatorRule], *operators: Kind) -> ProofFact:
    return ProofFact(label, rules=frozenset(rules), operators=frozenset(operators))


RULE_FOR_VARIANCES = _rule("The rule for variances", {OperatorRule.VARIANCE}, Kind.COVARIANCE)
RULES = (
    _rule("An inverse cancels", {OperatorRule.INVERSE}, Kind.INVERSE),
    _rule("The rule for means", {OperatorRule.MEAN}, Kind.MEAN),
    RULE_FOR_VARIANCES,
    _rule("The rules of the trace", {OperatorRule.TRACE}, Kind.TRACE),
    _rule("The rules for gradients", {OperatorRule.GRADIENT}, Kind.GRADIENT),
    _rule("The definition of variance", {OperatorRule.MEAN, OperatorRule.VARIANCE}, Kind.MEAN, Kind.COVARIANCE),
)
