"""Expand the right side of a formula into terms, as R's terms() does. Only there do +, -, *, / and ^ act on terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

from mlrlib.design import MAX_COLUMNS
from mlrlib.errors import FormulaError
from mlrlib.formula.expressions import (
    NA,
    Brackets,
    Call,
    Chain,
    Constant,
    Expression,
    Name,
    Prefix,
    names_in,
    printed,
    walk,
)
from mlrlib.formula.syntax import read_formula

#: A product of variables. A variable is a column, or an expression in columns such as log(x).
Term: TypeAlias = tuple[Expression, ...]
#: A term while the formula is being expanded: the numbers of its variables.
_Product: TypeAlias = frozenset[int]

DOT = Name(".")
_TERM_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%")
_MAX_PRODUCTS = 10**6


@dataclass(frozen=True)
class Formula:
    response: Expression
    has_intercept: bool
    #: Main effects come first, then two-way interactions and so on, each in the order written.
    terms: tuple[Term, ...]
    offsets: tuple[Expression, ...]
    #: Variables that were named and then subtracted. As in R, a missing value in one still drops the row.
    subtracted: tuple[Expression, ...] = ()

    @property
    def predictors(self) -> list[Expression]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @property
    def right_side(self) -> str:
        """The terms, written out one by one."""
        terms = [":".join(map(_as_operand, term)) for term in (*self.terms, *((each,) for each in self.offsets))]
        return (" + ".join(terms) or "1") + ("" if self.has_intercept else " - 1")

    def __str__(self) -> str:
        return f"{printed(self.response, backticks=True)} ~ {self.right_side}"


def term_label(term: Term) -> str:
    return ":".join(map(printed, term))


@lru_cache(maxsize=256)
def parse(text: str, columns: tuple[str, ...]) -> Formula:
    response, right = read_formula(text)
    if response is None:
        raise FormulaError(f"The formula {text!r} has no response. Write it like 'y ~ x + z'.")
    formula = _expand(response, right, _in_dot(response, columns))
    interacting = {variable for term in formula.terms if len(term) > 1 for variable in term}
    if DOT in walk(right) and interacting & set(map(Name, names_in(response))):
        raise FormulaError("R misreads a dot beside an interaction with a column of the response. Write the dot out.")
    return formula


def without_dot(text: str, columns: tuple[str, ...]) -> str:
    """The formula with its dot written out, so that it means the same with another table, or in `updated`."""
    response, right = read_formula(text)
    if response is None or DOT not in walk(right):
        return text
    names = [printed(Name(name), backticks=True) for name in _in_dot(response, columns)]
    _, total = read_formula(f"~ {' + '.join(names) or '1'}")
    match right:
        case Name():
            right = total
        case Chain(Name("."), rest) if rest[0][0] in ("+", "-"):  # a sum needs no brackets at the start of a sum
            right = Chain(total, rest)
    right = _with_dot_as(_bracketed(total), right)
    return f"{printed(response, backticks=True)} ~ {printed(right, backticks=True)}"


def has_dot(text: str) -> bool:
    return DOT in walk(read_formula(text)[1])


def _in_dot(response: Expression, columns: Sequence[str]) -> list[str]:
    in_response = names_in(response)
    return [name for name in columns if name not in in_response]


def updated(old: Formula, change: str) -> Formula:
    """The formula `change`, in which a dot stands for the same side of `old`."""
    left, right = read_formula(change)
    response = old.response if left in (None, DOT) else _with_dot_as(_bracketed(old.response), left)
    if DOT not in walk(right):
        return _expand(response, right, [])
    # The old intercept and offsets stay as they are, outside any interaction that the dot takes part in.
    _, old_terms = read_formula(f"~ {replace(old, has_intercept=True, offsets=()).right_side}")
    additions = [_with_dot_as(Brackets(old_terms), right), *old.offsets]
    intercept = Constant(1.0, "1") if old.has_intercept else Constant(0.0, "0")
    return _expand(response, Chain(intercept, tuple(("+", each) for each in additions)), [])


def _expand(response: Expression, right: Expression, in_dot: Sequence[str]) -> Formula:
    expansion = _Expansion(response, in_dot)
    products = sorted(expansion.sum(right, is_added=True), key=len)
    variables = list(expansion.numbers)
    # Within an interaction, R lists the variables in the order of their first appearance.
    terms = [tuple(variables[i] for i in sorted(product)) for product in products]
    used = {variable for term in terms for variable in term}
    if response in used:
        raise FormulaError(f"{printed(response)!r} is on both sides of the ~. Remove it from the right.")
    offsets = tuple(filter(_is_offset, variables[1:]))
    for offset in offsets:
        if [term for term in terms if offset in term] != [(offset,)]:
            raise FormulaError(
                f"{printed(offset)} can only be added, on its own. To leave it out, write a new formula."
            )
    subtracted = tuple(variable for variable in variables[1:] if variable not in used)
    terms = [term for term in terms if term[0] not in offsets]
    return Formula(response, expansion.has_intercept, tuple(terms), offsets, subtracted)


class _Expansion:
    """Numbers the variables as it meets them, and records whether the intercept was last added or removed."""

    def __init__(self, response: Expression, in_dot: Sequence[str]) -> None:
        self.numbers = {response: 0}
        self.in_dot = in_dot
        self.has_intercept = True

    def sum(self, expression: Expression, is_added: bool | None) -> list[_Product]:
        """`is_added` is false under a minus sign, and None inside an interaction, where 0 and 1 have no meaning."""
        flipped = None if is_added is None else not is_added
        match expression:
            case Brackets(inner) | Prefix("+", inner):
                return self.sum(inner, is_added)
            case Prefix("-", inner):
                self.sum(inner, flipped)
                return []
            case Chain(first, rest) if rest[0][0] in ("+", "-"):
                terms = dict.fromkeys(self.sum(first, is_added))
                for operator, operand in rest:
                    if operator == "+":
                        terms.update(dict.fromkeys(self.sum(operand, is_added)))
                    else:
                        for term in self.sum(operand, flipped):
                            terms.pop(term, None)
                return _distinct(terms)
            case Chain(first, (("^", power),)):
                return _power(self._factors(first), power)
            case Chain(first, rest) if all(operator in _TERM_OPERATORS for operator, _ in rest):
                products = self._factors(first)
                for operator, operand in rest:
                    products = _combined(products, operator, self._factors(operand))
                return products
            case Chain(first, rest) if rest[-1][0] == "%in%":
                left = Chain(first, rest[:-1])
                return _combined(self._factors(left), "%in%", self._factors(rest[-1][1]))
            case Constant():
                self._set_intercept(expression, is_added)
                return []
        if expression in self.numbers and NA in walk(expression):
            raise FormulaError(
                f"{printed(expression)} has an NA in it, so R treats each mention of it as another variable. "
                "Compute it as a column first."
            )
        variables = [Name(name) for name in self.in_dot] if expression == DOT else [expression]
        return [frozenset([self.numbers.setdefault(variable, len(self.numbers))]) for variable in variables]

    def _factors(self, expression: Expression) -> list[_Product]:
        terms = self.sum(expression, is_added=None)
        if not terms:
            raise FormulaError(f"{printed(expression)} leaves no term to interact with. For arithmetic, use I(...).")
        return terms

    def _set_intercept(self, constant: Constant, is_added: bool | None) -> None:
        if constant.printed in ("0", "1") and is_added is None:
            raise FormulaError("The intercept cannot be part of an interaction. Name terms there, or use I(...).")
        if constant.printed not in ("0", "1") or is_added is None:
            raise FormulaError(
                f"{constant.printed} cannot be part of a term. For arithmetic, wrap it: I(2 * x). "
                "For a column of that name, use `backticks`."
            )
        self.has_intercept = is_added == (constant.printed == "1")


def _combined(left: list[_Product], operator: str, right: list[_Product]) -> list[_Product]:
    if operator == "%in%":
        within = frozenset().union(*right)
        return _distinct(term | within for term in left)
    if operator == "/":
        return _distinct([*left, *_combined(right, "%in%", left)])
    if len(left) * len(right) > _MAX_PRODUCTS:
        raise _too_many_terms()
    interactions = _distinct(a | b for a in left for b in right)
    return interactions if operator == ":" else _distinct([*left, *right, *interactions])


def _power(terms: list[_Product], power: Expression) -> list[_Product]:
    if not (isinstance(power, Constant) and isinstance(power.value, float) and power.value in range(2, 100)):
        raise FormulaError(
            f"Between terms, ^{printed(power)} asks for interactions, and needs a whole number from 2 to 99. "
            f"For a power, wrap it: I(x^{printed(power)})."
        )
    products = terms
    for _ in range(int(power.value) - 1):
        products = _combined(terms, ":", products)
    return products


def _distinct(products: Iterable[_Product]) -> list[_Product]:
    distinct: dict[_Product, None] = {}
    for product in products:
        distinct[product] = None
        if len(distinct) > MAX_COLUMNS:
            raise _too_many_terms()
    return list(distinct)


def _too_many_terms() -> FormulaError:
    return FormulaError(f"The formula expands past the limit of {MAX_COLUMNS:,} terms. Ask for fewer interactions.")


def _is_offset(variable: Expression) -> bool:
    return isinstance(variable, Call) and variable.function == "offset"


def _bracketed(expression: Expression) -> Expression:
    return Brackets(expression) if isinstance(expression, Chain | Prefix) else expression


def _as_operand(variable: Expression) -> str:
    return printed(_bracketed(variable), backticks=True)


def _with_dot_as(old: Expression, expression: Expression) -> Expression:
    match expression:
        case Call(function, ((None, Name(".")),)) if isinstance(old, Brackets):
            return Call(function, ((None, old.inner),))
        case Call(function, arguments):
            return Call(function, tuple((name, _with_dot_as(old, argument)) for name, argument in arguments))
        case Chain(first, rest):
            return Chain(_with_dot_as(old, first), tuple((op, _with_dot_as(old, operand)) for op, operand in rest))
        case Prefix(operator, operand):
            return Prefix(operator, _with_dot_as(old, operand))
        case Brackets(inner):
            return Brackets(_with_dot_as(old, inner))
    return old if expression == DOT else expression
