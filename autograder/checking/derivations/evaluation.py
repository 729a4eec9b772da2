"""The value of an expression in one world.

A value is an array of shape (outcomes, rows, columns). There are a few equally likely outcomes, so E and Var are exact
sums. A fixed value has just one. Where a law is switched off, its operation is replaced by one that looks alike, and
does not obey it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from autograder.checking.derivations.facts import Law
from autograder.checking.derivations.parser import VARIABLE
from autograder.checking.derivations.tree import Kind, Node, kinds_in, product, walk
from autograder.checking.derivations.typeset import typeset

OUTCOMES = 24
#: Values stay near 1, so this is far above rounding error and far below any real difference.
TOLERANCE = 1e-8
_LARGEST = 1e6
_PROBE = np.random.default_rng(0).normal(size=OUTCOMES)
#: The rows that i, j, k and l stand for outside a sum.
_FREE_INDICES = (("i", 1), ("j", 2), ("k", 0), ("l", 3))


class Meaningless(Exception):
    """An expression with no value, such as a product of matrices that do not fit. `cause` is the kind of fault."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class TooMuchWork(Exception):
    pass


class Value(NamedTuple):
    array: Any
    #: I, its multiples and 0 are held as 1 × 1, and take whatever size their place needs.
    form: Literal["sized", "identity", "zero"] = "sized"

    @property
    def shape(self) -> tuple[int, int]:
        return self.array.shape[1:]

    @property
    def is_number(self) -> bool:
        return self.form != "identity" and self.shape == (1, 1)

    @property
    def is_random(self) -> bool:
        return bool(np.abs(self.array - self.array[0]).max() > TOLERANCE)


@dataclass(frozen=True, eq=False)
class World:
    #: n, p and the other sizes, by name.
    sizes: Mapping[str, int]
    #: The value of each name that has no definition here.
    free: Mapping[str, Any]
    definitions: Mapping[str, Node]
    laws: frozenset[Law]
    #: The `signatures` of the entries whose mean, or variance, is right even with its law off, as a fact states it.
    stated: Mapping[Law, Any] = field(default_factory=dict)


@dataclass
class Effort:
    """How many more nodes one check may evaluate. A count, unlike a clock, gives the same verdict everywhere."""

    left: float = np.inf

    def spend(self, evaluations: float) -> None:
        self.left -= evaluations
        if self.left < 0:
            raise TooMuchWork


def signatures(array: Any) -> Any:
    """One number for each entry of a random matrix, by which to know it again."""
    return (_PROBE @ array.reshape(OUTCOMES, -1)).reshape(array.shape[1:])


def difference(a: Value, b: Value) -> Any | None:
    """a − b, or None if their shapes do not allow it."""
    if a.form != "sized" and b.form == "sized":
        gap = difference(b, a)
        return None if gap is None else -gap
    if b.form == "identity" and a.form == "sized":
        rows, columns = a.shape
        return a.array - b.array * np.eye(rows) if rows == columns > 1 else None
    return a.array - b.array if b.form == "zero" or a.shape == b.shape else None


def are_equal(a: Value, b: Value) -> bool:
    gap = difference(a, b)
    return gap is not None and bool(np.abs(gap).max() < TOLERANCE * max(1, np.abs(a.array).max()))


class Evaluator:
    def __init__(self, world: World, effort: Effort | None = None, fixed: Mapping[str, Any] | None = None) -> None:
        self.world, self.effort, self.fixed = world, effort or Effort(), fixed or {}
        self._values: dict[Any, Value] = {}

    def __call__(self, node: Node, indices: tuple[tuple[str, int], ...] = _FREE_INDICES) -> Value:
        key = (node, indices)
        if key not in self._values:
            self.effort.spend(1)
            self._values[key] = self._value(node, indices)
        return self._values[key]

    def size_of(self, value: Value) -> str:
        if value.form == "identity":
            return "a square matrix"
        names = {size: name for name, size in self.world.sizes.items() if name != "p"}
        names |= {1: "1", self.world.sizes["p"] + 1: "(p + 1)"}
        names.setdefault(self.world.sizes["p"], "p")
        return "a number" if value.is_number else " × ".join(names.get(size, "?") for size in value.shape)

    def _value(self, node: Node, indices: tuple[tuple[str, int], ...]) -> Value:
        match node.kind:
            case Kind.NAME:
                if node.text in self.world.definitions:
                    return self(self.world.definitions[node.text])
                return Value(self.fixed[node.text] if node.text in self.fixed else self.world.free[node.text])
            case Kind.NUMBER:
                return Value(np.full((1, 1, 1), float(node.text)), "sized" if float(node.text) else "zero")
            case Kind.SHORT | Kind.BRACKETS:
                return self(node.inner, indices)
            case Kind.TOTAL:
                rows = range(self._count(node))
                terms = [self(node.inner, tuple((dict(indices) | {node.text: row}).items())) for row in rows]
                return self._sum([node.inner] * len(terms), terms)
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
            case Kind.OVER:
                if not parts[0].is_number:
                    raise Meaningless(
                        f"{typeset(node.inner)} is {self.size_of(parts[0])}, and nothing can be divided by a matrix. "
                        "Multiply by an inverse, on the side where it belongs.",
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
                    raise _shape_fault("Give I its size here, as in I_n.")
                return Value(np.linalg.matrix_rank(parts[0].array, tol=TOLERANCE).astype(float)[:, None, None])
            case Kind.TRACE:
                return self._trace(node.inner, *parts)
            case Kind.MEAN:
                return Value(self._unless_lawful(Law.MEAN, parts[0].array).mean(axis=0, keepdims=True), parts[0].form)
            case Kind.COVARIANCE:
                return self._covariance(node, parts)
        return self._entry(node, parts[0], [dict(indices)[index] for index in node.text])

    def _count(self, total: Node) -> int:
        """A sum runs over all the entries that its index picks from, or else over the n rows."""
        entries = [each for each in walk(total.inner) if each.kind is Kind.ENTRY]
        counts = {self._size(self(limits)) for limits in total.parts[1:]}
        for entry in entries:
            value = self(entry.inner)
            pairs = zip(entry.text, value.shape, strict=False)
            counts |= {size for index, size in pairs if index == total.text and value.form == "sized"}
        if len(counts) > 1:
            raise _shape_fault(f"The sum over {total.text} and the things that it indexes differ in length.")
        return counts.pop() if counts else self.world.sizes["n"]

    def _size(self, value: Value) -> int:
        size = value.array.flat[0]
        if not value.is_number or value.is_random or size not in range(1, 30):
            raise _shape_fault("A size must be a whole number, such as n or p + 1.")
        return int(size.real)

    def _sum(self, nodes: list[Node], terms: list[Value]) -> Value:
        total = terms[0]
        for node, term in zip(nodes[1:], terms[1:], strict=True):
            if not max(np.abs(total.array).max(), np.abs(term.array).max()) < _LARGEST:
                raise Meaningless("These numbers are too large to check. Use smaller ones.", "Numbers out of range.")
            added = difference(total, Value(-term.array, term.form))
            if added is None:
                advice = " For the identity, write I." if total.is_number != term.is_number else ""
                raise _shape_fault(
                    f"{typeset(nodes[0])} is {self.size_of(total)} and {typeset(node).lstrip('−')} is "
                    f"{self.size_of(term)}, so they cannot be added.{advice}"
                )
            forms = {total.form, term.form}
            total = Value(added, "sized" if "sized" in forms else "identity" if "identity" in forms else "zero")
        return total

    def _product(self, nodes: tuple[Node, ...], factors: list[Value]) -> Value:
        left = factors[0]
        for i, right in enumerate(factors[1:], 1):
            if "zero" in (left.form, right.form):
                left = Value(np.zeros((1, 1, 1)), "zero")
            elif (1, 1) in (left.shape, right.shape):
                is_identity = left.shape == right.shape and "identity" in (left.form, right.form)
                left = Value(left.array * right.array, "identity" if is_identity else "sized")
            elif left.shape[1] == right.shape[0]:
                left = Value(left.array @ right.array)
            else:
                raise _shape_fault(
                    f"{typeset(product(*nodes[:i]))} is {self.size_of(left)} and {typeset(nodes[i])} is "
                    f"{self.size_of(right)}, so they cannot be multiplied in this order."
                )
        return left

    def _inverse(self, node: Node, value: Value) -> Value:
        self._require_square(node, value, "inverse")
        if np.linalg.svd(value.array, compute_uv=False).min() < 1 / _LARGEST:
            why = "is 0, so nothing can be divided by it" if value.is_number else "is singular, so it has no inverse"
            raise Meaningless(f"{typeset(node)} {why}.", "Inverting a singular matrix.")
        inverse = np.linalg.inv(value.array)
        if Law.INVERSE not in self.world.laws and value.shape != (1, 1):
            inverse = inverse + 0.4 * np.eye(value.shape[0]) / np.linalg.norm(value.array, axis=(1, 2), keepdims=True)
        return Value(inverse, value.form)

    def _power(self, node: Node, base: Value, exponent: Value) -> Value:
        power = exponent.array.flat[0]
        if not exponent.is_number or exponent.is_random or power.imag or abs(power) > 8:
            raise _shape_fault("A power must be a fixed number from −8 to 8.")
        if base.shape[1] == 1 < base.shape[0]:
            text = typeset(node)
            raise _shape_fault(f"{text} is a vector, so it has no powers. Its squared length is {text}ᵀ{text}.")
        self._require_square(node, base, "powers")
        array, power = (self._inverse(node, base).array, -power.real) if power.real < 0 else (base.array, power.real)
        if not np.abs(array).max() ** power < _LARGEST:
            raise Meaningless("This power is too large to check. Use a smaller one.", "Numbers out of range.")
        if float(power).is_integer():
            return Value(np.linalg.matrix_power(array, int(power)), base.form)
        values, axes = np.linalg.eig(array)
        return Value(axes * np.emath.power(values, power)[:, None] @ np.linalg.pinv(axes), base.form)

    def _trace(self, node: Node, value: Value, size: Value | None = None) -> Value:
        if value.form == "identity":
            return Value(value.array * (self._size(size) if size else self.world.sizes["n"]))
        self._require_square(node, value, "trace")
        rows = value.shape[0]
        # These weights still give tr(I) its size, but tr(AB) is no longer tr(BA).
        weights = np.ones(rows) if Law.TRACE in self.world.laws or rows == 1 else np.linspace(0.5, 1.5, rows)
        return Value((np.diagonal(value.array, axis1=1, axis2=2) @ weights)[:, None, None])

    def _covariance(self, node: Node, parts: list[Value]) -> Value:
        for part, value in zip(node.parts, parts, strict=True):
            if value.shape[1] > 1 or value.form == "identity":
                raise _shape_fault(f"{typeset(part)} is {self.size_of(value)}. Var and Cov take numbers and columns.")
        if any(len(value.array) == 1 for value in parts):
            return Value(np.zeros((1, 1, 1)), "zero")
        samples = [self._unless_lawful(Law.VARIANCE, value.array)[:, :, 0] for value in parts]
        centred = [sample - sample.mean(axis=0) for sample in samples]
        return Value((centred[0].T @ centred[-1] / OUTCOMES)[None])

    def _unless_lawful(self, law: Law, array: Any) -> Any:
        """With the law off, each entry is bent before it is averaged, so nothing can be taken outside."""
        if law in self.world.laws:
            return array
        bent = array * (1 + 0.3 * np.sin(np.log(np.abs(array) + 1e-300)))
        if law not in self.world.stated or len(array) == 1:
            return bent
        is_stated = np.abs(signatures(array)[..., None] - self.world.stated[law]).min(axis=-1) < TOLERANCE
        return np.where(is_stated, array, bent)

    def _gradient(self, node: Node, indices: tuple[tuple[str, int], ...]) -> Value:
        if VARIABLE.text not in self.world.free or Kind.GRADIENT in kinds_in(node):
            raise _shape_fault("A gradient is taken once, over b.")
        if not self(node, indices).is_number:
            raise _shape_fault(f"{typeset(node)} is {self.size_of(self(node, indices))}. Only a number has a gradient.")
        b, slopes = self(VARIABLE).array, []
        for step in np.eye(b.shape[1])[:, None, :, None] / 100:
            moved = [Evaluator(self.world, self.effort, {VARIABLE.text: b + k * step}) for k in (-2, -1, 1, 2)]
            f = [each(node, indices).array for each in moved]
            slopes.append((f[0] - 8 * f[1] + 8 * f[2] - f[3]) * 100 / 12)  # exact up to the fourth degree
        return Value(np.concatenate(slopes, axis=1) * (1 if Law.GRADIENT in self.world.laws else 1.3))

    def _entry(self, node: Node, value: Value, places: list[int]) -> Value:
        if value.form != "sized" and len(places) == 2:
            return Value(value.array * (places[0] == places[1]))
        if any(place >= size or size == 1 for place, size in zip(places, value.shape, strict=False)):
            raise _shape_fault(f"{typeset(node.inner)} is {self.size_of(value)}, so it has no such entry.")
        row = value.array[:, places[0], :, None]
        return Value(row if len(places) == 1 else row[:, places[1], None])

    def _require_square(self, node: Node, value: Value, what: str) -> None:
        if value.shape[0] != value.shape[1]:
            raise Meaningless(
                f"{typeset(node)} is {self.size_of(value)}. It is not square, so it has no {what}.",
                f"Only a square matrix has {'an' if what == 'inverse' else 'a' if what == 'trace' else 'any'} {what}.",
            )


def _shape_fault(message: str) -> Meaningless:
    return Meaningless(message, "Matrices whose shapes do not fit.")
