"""Change an example's values as little as possible, so that equations such as H X = X hold."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from autograder.checking.derivations.evaluation import Evaluator, Example, NoExample
from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.values import OUTCOMES, difference, is_symmetric

_MOST_NEWTON_STEPS = 30
#: The change in one entry with which a derivative is estimated.
_DELTA = 1e-6


def solve(
    equations: Sequence[Equation], example: Example, unknowns: Collection[str], is_random: bool
) -> dict[str, Any]:
    """New values for the unknowns that satisfy the equations, found by Newton's method.

    If the unknowns are random, each outcome is solved for separately.
    """
    names = sorted({name for equation in equations for name in equation.names if name in unknowns})
    values = {name: example.values[name] for name in names}
    symmetric = [name for name in names if is_symmetric(values[name])]
    entry_counts = [values[name][0].size for name in names]
    outcomes = OUTCOMES if is_random else 1

    def errors_at(trial: dict[str, Any], count: int) -> Any:
        """Left side minus right side, for every entry of every equation. There is one row for each outcome."""
        evaluate = Evaluator(example, overrides=trial)
        blocks = []
        for equation in equations:
            block = difference(evaluate(equation.left), evaluate(equation.right))
            if block is None:
                raise NoExample
            blocks.append(np.broadcast_to(block, (count, *block.shape[1:])).reshape(count, -1))
        return np.hstack(blocks)

    def moved_by(steps: Any) -> dict[str, Any]:
        """The values after a step. A row of `steps` has one number for every entry of every unknown."""
        moved = {}
        for name, block in zip(names, np.split(steps, np.cumsum(entry_counts)[:-1], axis=1), strict=True):
            step = block.reshape(-1, *values[name].shape[1:])
            if name in symmetric:
                step = (step + step.swapaxes(1, 2)) / 2
            moved[name] = values[name] + step
        return moved

    for _ in range(_MOST_NEWTON_STEPS):
        errors = errors_at(values, outcomes)
        largest_error = np.abs(errors).max()
        if largest_error < 1e-12:
            return values
        if not names or largest_error > 1e6:
            break
        deltas = _DELTA * np.eye(sum(entry_counts))
        if is_random:
            changes = [errors_at(moved_by(delta[None]), outcomes) - errors for delta in deltas]
            jacobians = np.stack(changes, axis=2) / _DELTA
        else:  # a fixed value does not need the axis of outcomes, so all the deltas are tried at once along it
            change = errors_at(moved_by(deltas), len(deltas)) - errors_at(moved_by(-deltas), len(deltas))
            jacobians = change.T[None] / (2 * _DELTA)
        values = moved_by(_minimum_norm_solutions(jacobians, -errors))
    raise NoExample


def _minimum_norm_solutions(matrices: Any, targets: Any) -> Any:
    """The least squares solution of each system in a stack, by the conjugate gradient method.

    LAPACK is not used, because it divides even a small problem among threads, which takes seconds on a busy machine.
    """
    solutions = np.zeros((matrices.shape[0], matrices.shape[2]))
    residuals = targets
    gradient = np.einsum("smk,sm->sk", matrices.conj(), residuals)
    direction = gradient
    squared_norm = np.sum(np.abs(gradient) ** 2)
    small_enough = 1e-12 * squared_norm
    for _ in range(200):
        if squared_norm <= small_enough:
            break
        image = np.einsum("smk,sk->sm", matrices, direction)
        length = squared_norm / np.sum(np.abs(image) ** 2)
        solutions = solutions + length * direction
        residuals = residuals - length * image
        gradient = np.einsum("smk,sm->sk", matrices.conj(), residuals)
        previous_squared_norm = squared_norm
        squared_norm = np.sum(np.abs(gradient) ** 2)
        direction = gradient + squared_norm / previous_squared_norm * direction
    return solutions
