"""Exercises for lecture 3, Geometry."""

import numpy as np

from autograder import SHARED_SCALE, Case, Exercise, Mistake, Option, derivation, multiple_choice
from autograder.exercises.cases import SIZES, coefficients, in_integers, regression, with_integers
from autograder.exercises.results import (
    HAT_MATRIX,
)
from mlrlib.arrays import Array
from mlrlib.model import ols

recall_normal_equations = multiple_choice(
    Option(
        "Zero, but only if the model is right",
        "The normal equations come from minimising SSE. They make no assumption about how the prices arose.",
    ),
    Option("Zero, whether or not the model is right", is_right=True),
    Option(
        "A negative number, since older houses are cheaper",
        "The fitted slope already accounts for that trend. If any were left, another slope would lower SSE.",
    ),
    Option(
        "A small number, which nears zero as $n$ grows",
        "The sum does not depend on luck or on a large sample. It is one of the equations that the fit solves.",
    ),
    hints=[
        "The sum is the dot product of e with one column of X.",
        "Write the normal equations in terms of e.",
    ],
    solution='recall_normal_equations = "b"',
    remark="Xᵀe = 0 holds for every least squares fit. This lecture interprets those equations as right angles.",
    see="lecture 2, What the normal equations say",
)

recall_trace_of_a_product = multiple_choice(
    Option("4", is_right=True),
    Option(
        "100",
        "AB is 100 × 100, but it is not the identity. Its rank is at most 4.",
    ),
    Option(
        "1",
        "The trace adds up the diagonal. It is the determinant of an identity matrix that is 1.",
    ),
    Option(
        "It depends on the entries of $A$",
        "The diagonal entries of AB do depend on A, but a rule about traces fixes their sum.",
    ),
    hints=[
        "AB and BA are different matrices. What do they have in common?",
        "How large is the identity matrix BA?",
    ],
    solution='recall_trace_of_a_product = "a"',
    remark="tr(AB) = tr(BA) lets us find the trace of a large matrix from a small one. It will count the dimensions "
    "of a fit.",
    see="lecture 0, The trace",
)


def _vector_pairs(rng: np.random.Generator) -> list[Case]:
    cases = [(coefficients(rng, n), 3 * coefficients(rng, n)) for n in (3, 5, 8, 20)]
    cases[-1][0][1] = 0  # a non-zero vector may have an entry that is 0
    # The angle between the two is acute and obtuse in turn.
    return [(v, y if (v @ y > 0) == (number % 2 == 0) else -y) for number, (v, y) in enumerate(cases)]


projection_on_line = Exercise(
    cases=with_integers(_vector_pairs),
    reference=lambda v, y: v * (v @ y) / (v @ v),
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda v, y: (v @ y) / (v @ v),
            "That is the coefficient, which says how many copies of v to take. The projection is the vector they make.",
        ),
        Mistake(
            lambda v, y: v * (v @ y),
            "That works only if v has length 1. Doubling v does not change its line, but quadruples your answer.",
        ),
        Mistake(
            lambda v, y: v * (v @ y) / np.linalg.norm(v),
            "You divided by the length of v. Since v appears twice in the numerator, divide by its squared length.",
        ),
        Mistake(
            lambda v, y: y * (v @ y) / (y @ y),
            "You projected v on the line through y. The answer has to be a multiple of v.",
        ),
        Mistake(
            lambda v, y: y - v * (v @ y) / (v @ v),
            "That is the residual, the part of y at right angles to v. The projection is the part along v.",
        ),
    ],
    hints=[
        "The answer is cv for some number c. What must be true of the angle between y − cv and v?",
        "Solve vᵀ(y − cv) = 0 for c. In NumPy, the dot product of two vectors is `v @ y`.",
    ],
    see="lecture 3, Least squares as a projection",
    remark="With v = 1, the coefficient is Σyᵢ / n. Taking a mean is projecting on the line of constant vectors.",
    solution="""
        def projection_on_line(v, y):
            c = (v @ y) / (v @ v)
            return c * v
    """,
)


def _residuals_with_last_hidden(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for n, p in SIZES:
        X, y = regression(rng, n, p)
        while np.linalg.cond(X[-p - 1 :]) > 1000:  # the last rows must determine the answer, and accurately
            X, y = regression(rng, n, p)
        cases.append((X, ols(X, y).residuals.to_numpy()[: -p - 1]))
    return cases


def _hidden_residuals(X: Array, known: Array) -> Array:
    return np.linalg.solve(X[len(known) :].T, -X[: len(known)].T @ known).astype(float)


hidden_residuals = Exercise(
    cases=_residuals_with_last_hidden,
    reference=_hidden_residuals,
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X, known: -_hidden_residuals(X, known),
            "Every sign is reversed. The hidden residuals must cancel what the known ones contribute to Xᵀe.",
        ),
        Mistake(
            lambda X, known: np.linalg.solve(X[len(known) :], -X[: len(known)].T @ known),
            "There is one equation for each column of X, so the block of last rows needs a transpose too.",
        ),
        Mistake(
            lambda X, known: np.full(X.shape[1], -known.sum() / X.shape[1]),
            "Your residuals sum to zero, which makes them orthogonal to the ones. Every other column counts too.",
        ),
    ],
    hints=[
        "Cut X into its first `len(known)` rows, A, and the rest, B. Write Xᵀe = 0 in terms of the two blocks.",
        "If u holds the hidden residuals, then Aᵀ known + Bᵀu = 0. B is square, so `np.linalg.solve` can find u.",
    ],
    see="lecture 3, Residuals are orthogonal to the columns",
    remark="You never saw Y. The last p + 1 residuals held no information that the other n − p − 1 did not.",
    solution="""
        def hidden_residuals(X, known):
            first, last = X[: len(known)], X[len(known) :]
            return np.linalg.solve(last.T, -first.T @ known)
    """,
)


def _triangular_systems(rng: np.random.Generator) -> list[Case]:
    def triangle(k: int) -> Array:
        # No diagonal entry is 1, so that forgetting to divide always shows. QR often gives negative ones.
        diagonal = rng.integers(2, 6, k) * np.resize([1, -1], k)
        return np.triu(coefficients(rng, k * k).reshape(k, k), 1) + np.diag(diagonal)

    *cases, (R, z) = [(triangle(k), coefficients(rng, k)) for k in (3, 2, 6, 4)]
    z[-1] = 3 * R[-1, -1] + 1  # so that the solution is not in integers too
    return [*cases, (in_integers(R), in_integers(z))]


back_substitute = Exercise(
    cases=_triangular_systems,
    reference=lambda R, z: np.linalg.solve(R, z),
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda R, z: z / np.diag(R),
            "Only the diagonal of R affects your answer. Each row needs the unknowns after it, so work from the last "
            "row up, and subtract the terms that you already know.",
        ),
        Mistake(
            lambda R, z: np.linalg.solve(np.triu(R, 1) + np.eye(len(z)), z),
            "After the subtraction, what is left is the unknown times its diagonal entry. Divide by that entry.",
        ),
        Mistake(
            lambda R, z: np.linalg.solve(np.tril(R) - np.triu(R, 1), z),
            "You added the known terms. They change sign when they move to the right-hand side.",
        ),
        Mistake(
            lambda R, z: np.linalg.solve(R, z)[::-1],
            "The numbers are right but in reverse order. The unknown that you find first belongs in the last place.",
        ),
    ],
    hints=[
        "The last row has one unknown. Once you know it, the row above has only one unknown too. "
        "Loop with `reversed(range(len(z)))`.",
        "Row j says that `R[j, j] * b[j] + R[j, j + 1:] @ b[j + 1:]` equals `z[j]`. Solve that for `b[j]`.",
    ],
    see="lecture 3, Why software uses QR",
    remark="With `np.linalg.qr` and this loop, you can fit a regression without forming XᵀX or inverting anything.",
    solution="""
        def back_substitute(R, z):
            b = np.zeros(len(z))
            for j in reversed(range(len(z))):
                b[j] = (z[j] - R[j, j + 1 :] @ b[j + 1 :]) / R[j, j]
            return b
    """,
)


derive_idempotent = derivation(
    "H H",
    "H",
    known=["H X = X"],
    allowed=1,
    outline="""
        H H
        = ...
        = ...
        = H
    """,
    see="lecture 3, The hat matrix",
    hints=[
        "Write out each H from its definition.",
        "In the middle, XᵀX stands next to its inverse. Cancel them in one line, and recognise H in the next.",
    ],
    remark=("Projecting twice is the same as projecting once: fitting the fitted values changes nothing."),
    solution='''
        derive_idempotent = r"""
        H H
        = X (X'X)^-1 X' X (X'X)^-1 X'
        = X (X'X)^-1 X'
        = H
        """
    ''',
)

derive_trace = derivation(
    "tr(H)",
    "p + 1",
    allowed=1,
    flawed="""
        tr(H)
        = tr(X (X'X)^-1 X')
        = tr(X X' (X X')^-1)
        = tr(I_n)
        = n
    """,
    see="lecture 3, The hat matrix",
    hints=[
        "The trace lets you move a factor from one end of a product to the other, and does not allow any other "
        "change of order.",
        "Move the last Xᵀ to the front, or the first X to the back. Then ask what size the identity is.",
    ],
    remark=("The trace of H counts the columns of X. It is the number of degrees of freedom that the fit uses up."),
    solution='''
        derive_trace = r"""
        tr(H)
        = tr(X (X'X)^-1 X')
        = tr((X'X)^-1 X'X)
        = tr(I_{p+1})
        = p + 1
        """
    ''',
)

derive_orthogonal = derivation(
    "X'e",
    "0",
    known=HAT_MATRIX,
    allowed=1,
    outline="""
        X'e
        = ...
        = 0
    """,
    see="lecture 3, Residuals are orthogonal to the columns",
    hints=[
        "Write e in terms of H and Y, and multiply out.",
        "H is symmetric, so XᵀH is the transpose of HX.",
    ],
    remark=(
        "These are the normal equations again, reached from the geometry. No assumption about the errors was needed."
    ),
    solution='''
        derive_orthogonal = r"""
        X'e
        = X'(I - H) Y
        = X'Y - (H X)'Y
        = X'Y - X'Y
        = 0
        """
    ''',
)
