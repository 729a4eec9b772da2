"""Compute the value of an expression in one numerical example.

If an operator's rule is switched off in the example, the operator is replaced by a similar one that breaks the rule.
For example, the trace becomes a weighted sum of the diagonal.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checking.derivations.facts import OperatorRule
from autograder.checking.derivations.parser import VARIABLE
from autograder.checking.derivations.tree import Kind, Node, kinds_in, parts_of_kind, product
from autograder.checking.derivations.typeset import typeset
from autograder.checking.derivations.values import OUTCOMES, TOLERANCE, Value, difference, fingerprints

SHAPES_DO_NOT_FIT = "Matrices whose shapes do not fit."
_OUT_OF_RANGE = "Numbers out of range."
_LARGEST = 1e6
#: The row that each index stands for.
Indices = tuple[tuple[str, int], ...]
_INDICES_OUTSIDE_SUMS: Indices = (("i", 1), ("j", 2), ("k", 0), ("l", 3))


class Undefined(Exception):
    """An expression with no value, such as a product of matrices that do not fit. `cause` is the kind of mistake."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class NoExample(Exception):
    """No example satisfies the chosen facts."""


class TooMuchWork(Exception):
    """A check has used up its `Budget`."""


@dataclass(frozen=True, eq=False)
class Example:
    """A numerical example: a value or a definition for every name, and the rules that the operators obey."""

    #: n, p and q.
    sizes: Mapping[str, int]
    #: The value of each name. It is used only if the name has no definition.
    values: Mapping[str, Any]
    definitions: Mapping[str, Node]
    rules: frozenset[OperatorRule]
    #: The `fingerprints` of the random entries whose mean or variance is stated by a fact.
    #: E and Var give the true result for these entries, even if their rule is switched off.
    stated: Mapping[OperatorRule, Any] = field(default_factory=dict)


@dataclass
class Budget:
    """How many more nodes one check may evaluate. Unlike a time limit, this gives the same verdict on any machine."""

    remaining: float = np.inf

    def spend(self, evaluations: float) -> None:
        self.remaining -= evaluations
        if self.remaining < 0:
            raise TooMuchWork


class Evaluator:
    """Call it with an expression to get the value. `overrides` replaces the example's values for some names."""

    def __init__(
        self, example: Example, budget: Budget | None = None, overrides: Mapping[str, Any] | None = None
    ) -> None:
        self.example = example
        self.budget = budget or Budget()
        self.overrides = overrides or {}
        self._values: dict[Any, Value] = {}

    def __call__(self, node: Node, indices: Indices = _INDICES_OUTSIDE_SUMS) -> Value:
        key = (node, indices)
        if key not in self._values:
            self.budget.spend(1)
            self._values[key] = self._value(node, indices)
        return self._values[key]

    def shape_in_words(self, value: Value) -> str:
        """The shape in the words of a message, such as "n × (p + 1)"."""
        if value.form == "identity":
            return "a square matrix"
        names = {size: name for name, size in self.example.sizes.items() if name != "p"}
        names |= {1: "1", self.example.sizes["p"] + 1: "(p + 1)"}
        names.setdefault(self.example.sizes["p"], "p")
        return "a number" if value.is_number else " × ".join(names.get(size, "?") for size in value.shape)

    def _value(self, node: Node, indices: Indices) -> Value:
        match node.kind:
            case Kind.NAME:
                if node.text in self.example.definitions:
                    return self(self.example.definitions[node.text])
                if node.text in self.overrides:
                    return Value(self.overrides[node.text])
                return Value(self.example.values[node.text])
            case Kind.NUMBER:
                return Value(np.full((1, 1, 1), float(node.text)), "matrix" if float(node.text) else "zero")
            case Kind.ABBREVIATION | Kind.BRACKETS:
                return self(node.inner, indices)
            case Kind.SUMMATION:
                return self._summation(node, indices)
            case Kind.GRADIENT:
                return self._gradient(node.inner, indices)
        parts = [self(part, indices) for part in node.parts]
        match node.kind:
            case Kind.IDENTITY:
                return Value(np.eye(self._size(parts[0]))[None]) if parts else Value(np.ones((1, 1, 1)), "identity")
            case Kind.SUM:
                return self._sum(list(node.parts), parts)
            case Kind.MINUS:
                return Value(-parts[0].array, parts[0].form)
            case Kind.PRODUCT:
                return self._product(node.parts, parts)
            case Kind.DIVISOR:
                if not parts[0].is_number:
                    shape = self.shape_in_words(parts[0])
                    raise Undefined(
                        f"{typeset(node.inner)} is {shape}, and you cannot divide by a matrix. "
                        "Multiply by its inverse instead, on the correct side.",
                        "Dividing by a matrix.",
                    )
                return self._inverse(node.inner, parts[0])
            case Kind.TRANSPOSE:
                return Value(parts[0].array.swapaxes(1, 2), parts[0].form)
            case Kind.INVERSE:
                return self._inverse(node.inner, parts[0])
            case Kind.POWER:
                return self._power(node.inner, *parts)
            case Kind.ROOT:
                return self._power(node.inner, parts[0], Value(np.full((1, 1, 1), 0.5)))
            case Kind.NORM:
                return Value(np.emath.sqrt((parts[0].array ** 2).sum(axis=(1, 2), keepdims=True)))
            case Kind.RANK:
                if parts[0].form == "identity":
                    raise _shape_error("Give I its size here, as in I_n.")
                return Value(np.linalg.matrix_rank(parts[0].array, tol=TOLERANCE).astype(float)[:, None, None])
            case Kind.TRACE:
                return self._trace(node.inner, *parts)
            case Kind.MEAN:
                outcomes = self._distorted_if_off(OperatorRule.MEAN, parts[0].array)
                return Value(outcomes.mean(axis=0, keepdims=True), parts[0].form)
            case Kind.COVARIANCE:
                return self._covariance(node, parts)
        return self._entry(node, parts[0], [dict(indices)[index] for index in node.text])

    def _summation(self, node: Node, indices: Indices) -> Value:
        terms = []
        for row in range(self._number_of_terms(node)):
            with_row = dict(indices) | {node.text: row}
            terms.append(self(node.inner, tuple(with_row.items())))
        return self._sum([node.inner] * len(terms), terms)

    def _number_of_terms(self, summation: Node) -> int:
        """A sum runs over all the entries of what it indexes. With no such entries and no limits, it has n terms."""
        counts = {self._size(self(limits)) for limits in summation.parts[1:]}
        for entry in parts_of_kind(Kind.ENTRY, summation.inner):
            value = self(entry.inner)
            pairs = zip(entry.text, value.shape, strict=False)
            counts |= {size for index, size in pairs if index == summation.text and value.form == "matrix"}
        if len(counts) > 1:
            raise _shape_error(f"The sum over {summation.text} and the vectors or matrices in it differ in length.")
        return counts.pop() if counts else self.example.sizes["n"]

    def _size(self, value: Value) -> int:
        size = value.array.flat[0]
        if not value.is_number or value.is_random or size not in range(1, 30):
            raise _shape_error("A size must be a whole number, such as n or p + 1.")
        return int(size.real)

    def _sum(self, nodes: list[Node], terms: list[Value]) -> Value:
        total = terms[0]
        # 0 has no shape of its own, so it is never the term to blame.
        first = next((node for node, term in zip(nodes, terms, strict=True) if term.form != "zero"), nodes[0])
        for node, term in zip(nodes[1:], terms[1:], strict=True):
            if not max(np.abs(total.array).max(), np.abs(term.array).max()) < _LARGEST:
                raise Undefined("These numbers are too large to check. Use smaller ones.", _OUT_OF_RANGE)
            added = difference(total, Value(-term.array, term.form))
            if added is None:
                advice = " For the identity, write I." if total.is_number != term.is_number else ""
                if total.shape == term.shape[::-1] and 1 in total.shape:
                    advice = f" {typeset(first if total.shape[0] == 1 else node).lstrip('−')} is a row. Transpose it."
                raise _shape_error(
                    f"{typeset(first).lstrip('−')} is {self.shape_in_words(total)} and {typeset(node).lstrip('−')} is "
                    f"{self.shape_in_words(term)}, so they cannot be added.{advice}"
                )
            keeps_form = total.form == "matrix" or term.form == "zero"
            total = Value(added, total.form if keeps_form else term.form)
        return total

    def _product(self, nodes: tuple[Node, ...], factors: list[Value]) -> Value:
        left = factors[0]
        for i, right in enumerate(factors[1:], 1):
            if "zero" in (left.form, right.form):
                left = Value(np.zeros((1, 1, 1)), "zero")
            elif (1, 1) in (left.shape, right.shape):
                is_identity = left.shape == right.shape and "identity" in (left.form, right.form)
                left = Value(left.array * right.array, "identity" if is_identity else "matrix")
            elif left.shape[1] == right.shape[0]:
                left = Value(left.array @ right.array)
            else:
                raise _shape_error(
                    f"{typeset(product(*nodes[:i]))} is {self.shape_in_words(left)} and {typeset(nodes[i])} is "
                    f"{self.shape_in_words(right)}, so they cannot be multiplied in this order."
                )
        return left

    def _inverse(self, node: Node, value: Value) -> Value:
        self._require_square(node, value, "inverse", "Only a square matrix has an inverse.")
        # A number may have thousands of outcomes, and the routines for matrices are slow on each.
        is_one_by_one = value.shape == (1, 1)
        singular_values = np.abs(value.array) if is_one_by_one else np.linalg.svd(value.array, compute_uv=False)
        if singular_values.min() < 1 / _LARGEST:
            why = "is 0, so you cannot divide by it" if value.is_number else "is singular, so it has no inverse"
            raise Undefined(f"{typeset(node)} {why}.", "Inverting a singular matrix.")
        if is_one_by_one:
            return Value(1 / value.array, value.form)
        inverse = np.linalg.inv(value.array)
        if OperatorRule.INVERSE not in self.example.rules:
            inverse = inverse + 0.4 * np.eye(value.shape[0]) / np.linalg.norm(value.array, axis=(1, 2), keepdims=True)
        return Value(inverse, value.form)

    def _power(self, node: Node, base: Value, exponent: Value) -> Value:
        power = exponent.array.flat[0]
        if not exponent.is_number or exponent.is_random or power.imag or abs(power) > 8:
            raise _shape_error("A power must be a fixed number from −8 to 8.")
        rows, columns = base.shape
        if rows > 1 and columns == 1:
            text = typeset(node)
            raise _shape_error(f"{text} is a vector, so it has no powers. Its squared length is {text}ᵀ{text}.")
        self._require_square(node, base, "powers", "Only a square matrix has powers.")
        array = self._inverse(node, base).array if power.real < 0 else base.array
        power = abs(power.real)
        if not np.abs(array).max() ** power < _LARGEST:
            raise Undefined("This power is too large to check. Use a smaller one.", _OUT_OF_RANGE)
        if float(power).is_integer():
            return Value(np.linalg.matrix_power(array, int(power)), base.form)
        if rows == 1:
            return Value(np.emath.power(array, power), base.form)
        eigenvalues, eigenvectors = np.linalg.eig(array)
        powers = np.emath.power(eigenvalues, power)
        return Value(eigenvectors * powers[:, None] @ np.linalg.pinv(eigenvectors), base.form)

    def _trace(self, node: Node, value: Value, size: Value | None = None) -> Value:
        if value.form == "identity":
            return Value(value.array * (self._size(size) if size else self.example.sizes["n"]))
        self._require_square(node, value, "trace", "Only a square matrix has a trace.")
        rows = value.shape[0]
        is_true_trace = OperatorRule.TRACE in self.example.rules or rows == 1
        # With unequal weights, tr(I) is still the size of I, but tr(AB) is no longer tr(BA).
        weights = np.ones(rows) if is_true_trace else np.linspace(0.5, 1.5, rows)
        return Value((np.diagonal(value.array, axis1=1, axis2=2) @ weights)[:, None, None])

    def _covariance(self, node: Node, parts: list[Value]) -> Value:
        for part, value in zip(node.parts, parts, strict=True):
            if value.shape[1] > 1 or value.form == "identity":
                raise _shape_error(
                    f"{typeset(part)} is {self.shape_in_words(value)}. Var and Cov take numbers and column vectors."
                )
        if any(len(value.array) == 1 for value in parts):
            return Value(np.zeros((1, 1, 1)), "zero")
        samples = [self._distorted_if_off(OperatorRule.VARIANCE, value.array)[:, :, 0] for value in parts]
        centred = [sample - sample.mean(axis=0) for sample in samples]
        return Value((centred[0].T @ centred[-1] / OUTCOMES)[None])

    def _distorted_if_off(self, rule: OperatorRule, array: Any) -> Any:
        """If the rule is off, apply a nonlinear function to each entry. Then no factor can come out of E or Var."""
        if rule in self.example.rules:
            return array
        distorted = array * (1 + 0.3 * np.sin(np.log(np.abs(array) + 1e-300)))
        if rule not in self.example.stated or len(array) == 1:
            return distorted
        distances = np.abs(fingerprints(array)[..., None] - self.example.stated[rule])
        is_stated = distances.min(axis=-1) < TOLERANCE
        return np.where(is_stated, array, distorted)

    def _gradient(self, node: Node, indices: Indices) -> Value:
        if VARIABLE.text not in self.example.values or Kind.GRADIENT in kinds_in(node):
            raise _shape_error("A gradient is taken once, over b.")
        value = self(node, indices)
        if not value.is_number:
            raise _shape_error(f"{typeset(node)} is {self.shape_in_words(value)}. Only a number has a gradient.")
        b = self(VARIABLE).array
        slopes = []
        for step in np.eye(b.shape[1])[:, None, :, None] / 100:
            moved = [Evaluator(self.example, self.budget, {VARIABLE.text: b + k * step}) for k in (-2, -1, 1, 2)]
            f = [evaluate(node, indices).array for evaluate in moved]
            # The five-point formula for a derivative, which is exact for polynomials up to degree 4.
            slopes.append((f[0] - 8 * f[1] + 8 * f[2] - f[3]) * 100 / 12)
        gradient = np.concatenate(slopes, axis=1)
        return Value(gradient if OperatorRule.GRADIENT in self.example.rules else 1.3 * gradient)

    def _entry(self, node: Node, value: Value, places: list[int]) -> Value:
        if value.form != "matrix" and len(places) == 2:
            return Value(value.array * (places[0] == places[1]))
        if any(place >= size or size == 1 for place, size in zip(places, value.shape, strict=False)):
            raise _shape_error(f"{typeset(node.inner)} is {self.shape_in_words(value)}, so it has no such entry.")
        row = value.array[:, places[0], :, None]
        return Value(row if len(places) == 1 else row[:, places[1], None])

    def _require_square(self, node: Node, value: Value, what: str, cause: str) -> None:
        if value.shape[0] != value.shape[1]:
            raise Undefined(
                f"{typeset(node)} is {self.shape_in_words(value)}. It is not square, so it has no {what}.", cause
            )


def _shape_error(message: str) -> Undefined:
    return Undefined(message, SHAPES_DO_NOT_FIT)
