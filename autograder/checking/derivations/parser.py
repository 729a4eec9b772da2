"""Read a line's tokens as expressions with equals signs between them. Nothing in the text is ever run."""

import re
from collections.abc import Mapping

from autograder.checking.derivations.tokens import ParseError, Token, in_plain_letters, tokens
from autograder.checking.derivations.tree import (
    ONE,
    TWO,
    ZERO,
    Kind,
    Node,
    kinds_in,
    name,
    negated,
    parts_of_kind,
    product,
    substituted,
    transposed,
    walk,
    wrap,
)

MAX_DEPTH = 20
MAX_PARTS = 500
#: The name that a gradient is taken over, and that stands for the argument in SSE(b).
VARIABLE = name("b")

#: What each name stands for. A name that can take an argument has a second entry, with "()" after it.
Vocabulary = Mapping[str, Node]

_OPERATORS = {
    "mean": Kind.MEAN,
    "covariance": Kind.COVARIANCE,
    "trace": Kind.TRACE,
    "inv": Kind.INVERSE,
    "t": Kind.TRANSPOSE,
    "root": Kind.ROOT,
    "norm": Kind.NORM,
    "rank": Kind.RANK,
    "gradient": Kind.GRADIENT,
}
#: The kinds of token that can begin a factor.
_FACTOR_STARTS = {
    *_OPERATORS,
    "name",
    "number",
    "open",
    "identity",
    "eye",
    "frac",
    "summation",
    "solve",
    "sigma squared",
    "s squared",
    "row name",
}
#: The kinds of token that follow a factor and change it.
_SUFFIXES = ("transpose", "bare T", "inverse", "inverse transpose", "^", "superscript", "index")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def sides(text: str, vocabulary: Vocabulary) -> list[Node | None]:
    """The expressions between the equals signs. If the text begins or ends with `=`, that side is None."""
    parser = _Parser(text, vocabulary)
    found = [None if parser.next.kind == "=" else parser.side()]
    while parser.accept("="):
        found.append(None if parser.next.kind == "end" else parser.side())
    if parser.next.kind != "end":
        raise parser.unexpected()
    return found


def expression(text: str, vocabulary: Vocabulary) -> Node:
    found = sides(text, vocabulary)
    if len(found) > 1 or found[0] is None:
        raise ParseError("One expression is needed here, with no `=`.", text.find("="))
    return found[0]


class _Parser:
    """Reads a side as a sum of terms, a term as a product of factors, and a factor as an atom with suffixes."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tokens = tokens(text, [word for word in vocabulary if not word.endswith("()")])
        self.position = 0
        self.depth = 0
        self.is_in_norm = False

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def accept(self, *kinds: str) -> Token | None:
        """Take the next token, if it is of one of these kinds."""
        if self.next.kind not in kinds:
            return None
        self.position += 1
        return self.tokens[self.position - 1]

    def unexpected(self) -> ParseError:
        if self.next.kind == "end":
            return ParseError("The line ends too soon.", self.next.place)
        if self.next.kind == "close":
            return ParseError(
                f"This `{self.next.text}` has no opening bracket, or something is missing before it.", self.next.place
            )
        return ParseError(f"`{self.next.text}` is not expected here.", self.next.place)

    def side(self) -> Node:
        place = self.next.place
        node = self._sum()
        # One abbreviation can contain others, so a short line can make a huge tree.
        if any(count > MAX_PARTS for count, _ in enumerate(walk(node))):
            raise ParseError(f"Written out, this is over the limit of {MAX_PARTS} parts. Simplify it.", place)
        return node

    def _sum(self) -> Node:
        terms = [self._term(self.accept("+", "-"))]
        while sign := self.accept("+", "-"):
            terms.append(self._term(sign))
        return terms[0] if len(terms) == 1 else Node(Kind.SUM, tuple(terms))

    def _term(self, sign: Token | None) -> Node:
        factors = [self._factor()]
        while True:
            if self.accept("/"):
                factors.append(wrap(Kind.DIVISOR, self._factor()))
            elif self.accept("*") or self._is_at_a_factor():
                factors.append(self._factor())
            else:
                break
        term = product(*factors)
        return negated(term) if sign and sign.kind == "-" else term

    def _is_at_a_factor(self) -> bool:
        opens_a_norm = self.next.kind == "bars" and not self.is_in_norm
        return opens_a_norm or self.next.kind in _FACTOR_STARTS

    def _factor(self) -> Node:
        outer_depth = self.depth
        self._go_deeper()
        node = wrap(Kind.BRACKETS, negated(self._factor())) if self.accept("-") else self._atom()
        while suffix := self.accept(*_SUFFIXES):
            self._go_deeper()
            node = self._with_suffix(node, suffix)
        self.depth = outer_depth
        return node

    def _go_deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ParseError(f"This is nested beyond the limit of {MAX_DEPTH} levels. Simplify it.", self.next.place)

    def _with_suffix(self, node: Node, suffix: Token) -> Node:
        match suffix.kind:
            case "transpose" | "bare T":
                # Nobody transposes the number 1, so 1' means the vector of ones.
                return transposed(self.vocabulary.get("ones", node) if node == ONE else node)
            case "inverse":
                return wrap(Kind.INVERSE, node)
            case "inverse transpose":
                return transposed(wrap(Kind.INVERSE, node))
            case "index":
                indices = re.sub("[^ijkl]", "", in_plain_letters(suffix.text))
                is_leverage = len(indices) == 1 and self.tokens[self.position - 2].text == "h"
                return Node(Kind.ENTRY, (node,), indices * 2 if is_leverage else indices)
            case "superscript":
                return wrap(Kind.POWER, node, Node(Kind.NUMBER, text=str("²³⁴".index(suffix.text) + 2)))
        return wrap(Kind.POWER, node, negated(self._atom()) if self.accept("-") else self._atom())

    def _atom(self) -> Node:
        if self.next.kind == "open":
            is_braces = self.next.text == "{"
            (inner,) = self._bracketed()
            return inner if is_braces and inner.kind is not Kind.SUM else wrap(Kind.BRACKETS, inner)
        token = self.accept(*_FACTOR_STARTS, "bars")
        if token is None:
            raise self.unexpected()
        match token.kind:
            case "number":
                return self._number(token)
            case "name":
                return self._named(token.text)
            case "row name":
                return self._known(token.text.upper(), token)
            case "sigma squared" | "s squared":
                return wrap(Kind.POWER, self._known(token.kind.split()[0], token), TWO)
            case "identity":
                size = re.search(r"[npqr0-9][npqr0-9+ -]*", in_plain_letters(token.text))
                return wrap(Kind.IDENTITY, expression(size[0], self.vocabulary)) if size else wrap(Kind.IDENTITY)
            case "eye":
                return wrap(Kind.IDENTITY, *self._bracketed())
            case "frac":
                return self._fraction()
            case "solve":
                matrix, *right = self._bracketed(most=2)
                return wrap(Kind.BRACKETS, product(wrap(Kind.INVERSE, matrix), *right))
            case "summation":
                return self._summation(token)
            case "bars":
                return self._norm(token)
        if self.next.kind != "open":
            return wrap(_OPERATORS[token.kind], self._factor())
        return wrap(_OPERATORS[token.kind], *self._bracketed(most=2 if token.kind == "covariance" else 1))

    def _bracketed(self, most: int = 1) -> list[Node]:
        """The expressions in a pair of brackets, with commas between them."""
        opening = self.accept("open")
        if opening is None:
            raise self.unexpected()
        was_in_norm = self.is_in_norm
        self.is_in_norm = False
        parts = [self._sum()]
        while len(parts) < most and self.accept(","):
            parts.append(self._sum())
        self.is_in_norm = was_in_norm
        if self.next.kind not in ("close", "end", "="):
            raise self.unexpected()
        closer = _CLOSERS[opening.text[-1]]
        if not self.next.text.endswith(closer):
            raise ParseError(f"This `{opening.text}` has no `{closer}` to close it.", opening.place)
        self.accept("close")
        return parts

    def _number(self, token: Token) -> Node:
        if len(token.text) > 6:
            raise ParseError("A number may have up to six characters. Use a fraction, or a name.", token.place)
        return Node(Kind.NUMBER, text=f"{float(token.text):g}")

    def _named(self, text: str) -> Node:
        function = self.vocabulary.get(f"{text}()")
        if function is None or self.next.text != "(":
            return self.vocabulary[text]
        (argument,) = self._bracketed()
        return Node(Kind.ABBREVIATION, (substituted(function, VARIABLE, argument), argument), text)

    def _known(self, text: str, token: Token) -> Node:
        if text not in self.vocabulary:
            raise ParseError(f"This exercise has no `{token.text}`.", token.place)
        return self.vocabulary[text]

    def _fraction(self) -> Node:
        if self.next.kind == "number" and len(self.next.text) == 2:  # as in \frac12
            numerator, denominator = (Node(Kind.NUMBER, text=digit) for digit in self.next.text.replace(".", "0"))
            self.accept("number")
        else:
            (numerator,) = self._bracketed()
            (denominator,) = self._bracketed()
        return wrap(Kind.BRACKETS, product(numerator, wrap(Kind.DIVISOR, denominator)))

    def _summation(self, token: Token) -> Node:
        is_call = token.text.lower() == "sum" and self.next.kind == "open"
        outer_depth = self.depth
        self._go_deeper()
        body = self._bracketed()[0] if is_call else self._term(None)
        self.depth = outer_depth
        if any(Kind.SUMMATION in kinds_in(nested.inner) for nested in parts_of_kind(Kind.SUMMATION, body)):
            raise ParseError("Sums may be nested only two deep. Write the rest as a matrix product.", token.place)
        written_indices = re.findall("[ijkl]", in_plain_letters(token.text))
        used_indices = [entry.text[0] for entry in parts_of_kind(Kind.ENTRY, body)]
        index = [*written_indices, *used_indices, "i"][0]
        lower_limit, _, upper_limit = token.text.partition("^")
        if not upper_limit:
            return Node(Kind.SUMMATION, (body,), index)
        count = wrap(Kind.SUM, expression(upper_limit, self.vocabulary), ONE if "0" in lower_limit else ZERO)
        return Node(Kind.SUMMATION, (body, count), index)

    def _norm(self, opening: Token) -> Node:
        was_in_norm = self.is_in_norm
        self.is_in_norm = True
        inner = self._sum()
        self.is_in_norm = was_in_norm
        if not self.accept("bars"):
            raise ParseError("This norm has no closing bars.", opening.place)
        return wrap(Kind.NORM, inner)
