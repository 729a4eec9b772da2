"""An expression as a function of z, a vector of independent standard normal variables.

Under A5 the errors are a linear function of z: in the usual model, ε = σz. So the distribution of an expression depends
only on what kind of function it is, and that can be read from its values and gradients at a few points.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checking.derivations.evaluation import SHAPES_DO_NOT_FIT, Evaluator, Indices, Undefined
from autograder.checking.derivations.facts import MOMENTS
from autograder.checking.derivations.tree import Node
from autograder.checking.derivations.typeset import typeset
from autograder.checking.derivations.values import OUTCOMES, Value

#: The change in z with which a gradient is estimated.
_DELTA = 1e-5
#: Far above the error in such a gradient.
_TOLERANCE = 1e-6


def are_close(a: Any, b: Any) -> bool:
    return bool(np.abs(a - b).max() < _TOLERANCE * max(1, np.abs(a).max()))


def multiple(a: Any, b: Any) -> float | None:
    """The number c for which a = cb, if there is one and neither array is zero."""
    if a.shape != b.shape or are_close(a, 0) or are_close(b, 0):
        return None
    factor = np.vdot(b, a) / np.vdot(b, b)
    return float(factor.real) if are_close(a, factor * b) else None


@dataclass(frozen=True, eq=False)
class Variable:
    """A random vector, with one row of each array for each point z."""

    points: Any
    values: Any
    #: Its shape is (points, entries of the vector, entries of z).
    gradients: Any

    @property
    def length(self) -> int:
        return self.values.shape[1]

    @property
    def is_fixed(self) -> bool:
        return are_close(self.values, self.values[0])

    @cached_property
    def is_linear(self) -> bool:
        """Whether it is c + Az, and so is normal."""
        return are_close(self.gradients, self.gradients[0]) and are_close(
            self.values, self.mean + self.points @ self.gradients[0].T
        )

    @property
    def mean(self) -> Any:
        """The mean, if it is linear."""
        return self.values[0] - self.gradients[0] @ self.points[0]

    @property
    def variance(self) -> Any:
        """The covariance matrix, if it is linear."""
        return self.gradients[0] @ self.gradients[0].T

    @cached_property
    def quadratic_part(self) -> Any | None:
        """The symmetric A, if it is a number of the form zᵀAz + bᵀz + c."""
        if self.length != 1 or self.is_linear:
            return None
        with_ones = np.column_stack([self.points, np.ones(len(self.points))])
        coefficients = np.linalg.lstsq(with_ones, self.gradients[:, 0])[0]
        return coefficients[:-1] / 2 if are_close(self.gradients[:, 0], with_ones @ coefficients) else None

    @property
    def is_quadratic_form(self) -> bool:
        """Whether it is zᵀAz alone."""
        matrix = self.quadratic_part
        return matrix is not None and are_close(self.values[:, 0], np.sum(self.points @ matrix * self.points, axis=1))

    @cached_property
    def as_chi_squared(self) -> tuple[float, int] | None:
        """The c and k for which it is c times a χ² variable on k degrees of freedom, if there are any."""
        matrix = self.quadratic_part
        if matrix is None or not self.is_quadratic_form:
            return None
        factor = multiple(matrix @ matrix, matrix)
        return None if factor is None else (factor, round(np.trace(matrix) / factor))

    @cached_property
    def directions(self) -> Any:
        """Orthonormal rows that span the directions of z on which it depends."""
        return _row_space(np.vstack(self.gradients))

    def is_independent_of(self, other: "Variable") -> bool:
        """Whether the two depend on orthogonal parts of z."""
        return bool(np.all(np.abs(self.directions @ other.directions.T) < 10 * _TOLERANCE))

    def is_function_of(self, *others: "Variable") -> bool:
        """Whether, at every point, it can change only when one of the others changes."""
        if self.is_linear:  # Z is not a function of Z², although each changes only with the other
            others = tuple(other for other in others if other.is_linear)
        if not others:
            return False
        for own, theirs in zip(self.gradients, np.hstack([other.gradients for other in others]), strict=True):
            basis = _row_space(theirs)
            if not are_close(own, own @ basis.T @ basis):
                return False
        return True


def _row_space(matrix: Any) -> Any:
    _, singular_values, rows = np.linalg.svd(matrix, full_matrices=False)
    return rows[singular_values > _TOLERANCE * singular_values[0]]


class Variables:
    """Call it with expressions to get the `Variable` that stacks them, in one numerical example."""

    def __init__(self, evaluate: Evaluator) -> None:
        #: Evaluates in the example itself, where E and Var are exact.
        self.evaluate = evaluate
        example = evaluate.example
        outcomes = {
            name: array
            for name, array in example.values.items()
            if len(array) == OUTCOMES and name not in example.definitions
        }
        #: The random names that are not defined by others. A5 makes them jointly normal.
        self.errors = frozenset(outcomes)

        stacked = np.hstack([array.reshape(OUTCOMES, -1) for array in outcomes.values()]).real
        size = stacked.shape[1]
        self._points = np.random.default_rng(size).normal(size=(size + 3, size))
        moves = _DELTA * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
        z = (self._points[:, None] + moves).reshape(-1, size)
        eigenvalues, eigenvectors = np.linalg.eigh(np.atleast_2d(np.cov(stacked.T, bias=True)))
        errors = stacked.mean(axis=0) + z @ (eigenvectors * np.sqrt(eigenvalues.clip(0))) @ eigenvectors.T

        ends = np.cumsum([array[0].size for array in outcomes.values()])
        blocks = zip(outcomes.items(), np.split(errors, ends[:-1], axis=1), strict=True)
        overrides = {name: block.reshape(-1, *array.shape[1:]) for (name, array), block in blocks}
        self._at_points = _EvaluatorAtPoints(evaluate, overrides)
        self._variables: dict[tuple[Node, ...], Variable] = {}

    def __call__(self, *nodes: Node) -> Variable:
        if nodes not in self._variables:
            count, size = self._points.shape
            values = np.concatenate([self._values(node).reshape(count, 2 * size + 1, -1) for node in nodes], axis=2)
            gradients = (values[:, 1 : size + 1] - values[:, size + 1 :]).swapaxes(1, 2) / (2 * _DELTA)
            self._variables[nodes] = Variable(self._points, values[:, 0], gradients)
        return self._variables[nodes]

    def _values(self, node: Node) -> Any:
        value = self._at_points(node)
        if value.shape[1] > 1 or value.form == "identity":
            raise Undefined(
                f"{typeset(node)} is {self.evaluate.shape_in_words(value)}, and not a number or a column vector.",
                SHAPES_DO_NOT_FIT,
            )
        if not np.isfinite(value.array).all() or not are_close(value.array, value.array.real):
            raise Undefined(f"{typeset(node)} is not always a real number.", "The root of a negative number.")
        count, size = self._points.shape
        return np.broadcast_to(value.array.real, (count * (2 * size + 1), *value.shape))


class _EvaluatorAtPoints(Evaluator):
    """Evaluates at chosen values of the errors. E and Var are still taken over the example's own outcomes."""

    def __init__(self, exact: Evaluator, errors: dict[str, Any]) -> None:
        super().__init__(exact.example, exact.budget, errors)
        self._exact = exact

    def _value(self, node: Node, indices: Indices) -> Value:
        return self._exact(node, indices) if node.kind in MOMENTS else super()._value(node, indices)
