"""Read text by R's grammar. Nothing is evaluated here, and anything outside the grammar raises an error naming it."""

import re
from dataclasses import dataclass

from mlrlib.errors import FormulaError
from mlrlib.formula.expressions import (
    NA,
    NAME,
    Brackets,
    Call,
    Chain,
    Constant,
    Expression,
    Name,
    Prefix,
    parts,
    quoted,
)
from mlrlib.rounding import as_r_prints

MAX_LENGTH = 200_000
MAX_DEPTH = 100

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
#: From the loosest to the tightest, as in R's ?Syntax. The two empty places belong to ! and to a sign.
_LEVELS = (("|",), ("&",), (), _COMPARISONS, ("+", "-"), ("*", "/"), ("%%", "%/%", "%in%"), (":",), (), ("^",))
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_PREFIX_PRECEDENCE = {"!": 2, "+": 8, "-": 8}

_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)
    |(?P<name>{NAME.pattern})
    |(?P<backticks>`(?:[^`\\]|\\.)+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%[^%\s]*%|\*\*|//|::|<-|->|&&|\|\||[=!<>]=|\S)""",
    re.VERBOSE,
)
_CONSTANTS = {
    "TRUE": Constant(True, "TRUE"),
    "FALSE": Constant(False, "FALSE"),
    "NA": NA,
    "Inf": Constant(float("inf"), "Inf"),
}
_ADVICE = {
    "&&": "Use &, which works row by row.",
    "and": "Use &.",
    "||": "Use |, which works row by row.",
    "or": "Use |.",
    "%": "The remainder is %%.",
    "//": "Whole-number division is %/%.",
    "=": "To compare, use ==.",
    "<-": "In R that assigns. To compare with a negative number, leave a space: x < -1.",
    "[": "A formula cannot index. Write a list of values as c(1, 2), and choose rows before you fit.",
    "::": "Leave out the package's name.",
    "$": "Name the column alone, and give its table as the data.",
}
_GENERAL_ADVICE = "Write it like 'y ~ x + log(z)', with `backticks` round any name that has spaces or symbols."


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int


def read_formula(text: str) -> tuple[Expression | None, Expression]:
    """The two sides of `left ~ right`. The left may be empty."""
    reader = Reader(text)
    if not any(token.text == "~" for token in reader.tokens):
        raise FormulaError(f"The formula {text!r} has no response. Write it like 'y ~ x + z'.")
    left = None if reader.next.text == "~" else reader.whole_expression()
    reader.expect("~")
    right = reader.whole_expression()
    reader.expect("")
    return left, right


class Reader:
    """A precedence-climbing parser."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise FormulaError(f"The formula is past the limit of {MAX_LENGTH:,} characters. A dot names all columns.")
        self.text = text
        self.tokens = [_token(match) for match in _TOKEN.finditer(text)] + [Token("end", "", len(text))]
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, text: str) -> None:
        if self.next.text != text:
            raise self._unexpected()
        self.take()

    def whole_expression(self) -> Expression:
        expression = self._expression(0, 0)
        layer = [expression]
        for _ in range(MAX_DEPTH):
            layer = [part for each in layer for part in parts(each)]
        if layer:
            raise _too_deep()
        return expression

    def _expression(self, loosest: int, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise _too_deep()
        left = self._operand(depth)
        while (level := _PRECEDENCE.get(self.next.text, -1)) >= loosest:
            rest: list[tuple[str, Expression]] = []
            while _PRECEDENCE.get(self.next.text) == level:
                if rest and self.next.text in _COMPARISONS:
                    raise self._unexpected("Join two comparisons with &, as in 1 < x & x < 3.")
                operator = self.take().text
                # Powers alone group from the right.
                rest.append((operator, self._expression(level if operator == "^" else level + 1, depth + 1)))
            left = Chain(left, tuple(rest))
        return left

    def _operand(self, depth: int) -> Expression:
        token = self.next
        if token.text in _PREFIX_PRECEDENCE:
            self.take()
            return Prefix(token.text, self._expression(_PREFIX_PRECEDENCE[token.text], depth + 1))
        if token.text == "(":
            self.take()
            inner = self._expression(0, depth + 1)
            self.expect(")")
            return Brackets(inner)
        if token.kind in ("symbol", "end") or token.text in ("NULL", "NaN"):
            raise self._unexpected()
        self.take()
        if token.kind == "name" and self.next.text == "(":
            return Call(token.text, self._arguments(depth))
        return _single(token)

    def _arguments(self, depth: int) -> tuple[tuple[str | None, Expression], ...]:
        self.expect("(")
        arguments: list[tuple[str | None, Expression]] = []
        while self.next.text != ")":
            if arguments:
                self.expect(",")
            name = None
            if self.next.kind == "name" and self.tokens[self.position + 1].text == "=":
                name = self.take().text
                self.take()
            arguments.append((name, self._expression(0, depth + 1)))
        self.take()
        return tuple(arguments)

    def _unexpected(self, advice: str | None = None) -> FormulaError:
        token = self.next
        cause = f"{token.text!r} cannot stand at character {token.start + 1}" if token.text else "it ends too soon"
        return FormulaError(f"Cannot read {self.text!r}: {cause}. {advice or _ADVICE.get(token.text, _GENERAL_ADVICE)}")


def _token(match: re.Match[str]) -> Token:
    return Token(str(match.lastgroup), "^" if match[0] == "**" else match[0], match.start())


def _single(token: Token) -> Expression:
    if token.kind == "number":
        value = float(token.text.removesuffix("L"))
        return Constant(value, as_r_prints(value))
    if token.kind == "name":
        return _CONSTANTS.get(token.text, Name(token.text))
    if any(character not in "\\'\"`" for character in re.findall(r"\\(.)", token.text)):
        raise FormulaError(f"In {token.text}, a backslash may come only before a quote or another backslash.")
    text = re.sub(r"\\(.)", r"\1", token.text[1:-1])
    return Name(text) if token.kind == "backticks" else Constant(text, quoted(text, '"'))


def _too_deep() -> FormulaError:
    return FormulaError(f"The formula is nested past the limit of {MAX_DEPTH} levels. Compute a column first.")
