"""Lecture 0: a first check, broadcasting, a gradient, and the variance of a weighted sum."""

import numpy as np

from autograder import Case, Exercise, Mistake, derivation
from autograder.exercises.cases import coefficients
from autograder.exercises.properties import (
    MADE_OF_SQUARES,
)
from mlrlib import load_nyc

restaurant_count = Exercise(
    reference=lambda: len(load_nyc()),
    mistakes=[
        Mistake(
            lambda: len(load_nyc()) - 1,
            "That is the label of the last row. Python counts from 0, so there is one more row than that.",
        ),
        Mistake(lambda: load_nyc().shape[1], "That is the number of columns. Each restaurant is a row."),
        Mistake(lambda: load_nyc().size, "That is the number of cells, rows times columns. Each restaurant is a row."),
    ],
    hints=["The table is called `nyc`, and it has one row for each restaurant.", "`len` counts the rows of a table."],
    solution="restaurant_count = len(nyc)",
    remark="There are 168 restaurants. Throughout the course, the number of observations is called n.",
    see="lecture 0, How the course works",
)


def _prices_and_guesses(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    # The worst guess is too high or too low, and comes first, last or between, so that nothing can be ignored.
    for n, worst, row, unit in ((3, 9, 1, 1), (6, -12, 0, 0.05), (20, 15, 19, 1)):
        prices = rng.choice(np.arange(20.0, 66), n, replace=False) + unit
        extreme = prices.argmax() if worst > 0 else prices.argmin()
        prices[[row, extreme]] = prices[[extreme, row]]  # so that the sign counts even in a table of every pair
        errors = unit * np.insert(rng.integers(-5, 6, n - 1), row, worst)
        cases.append((prices[:, None], prices + errors))
    return cases


largest_miss = Exercise(
    cases=_prices_and_guesses,
    reference=lambda prices, guesses: np.abs(prices.ravel() - guesses).max(),
    mistakes=[
        Mistake(
            lambda prices, guesses: np.abs(prices - guesses).max(),
            "A column minus a flat array is an n × n table, so you compared every price with every guess. "
            "Give the two the same shape before you subtract.",
        ),
        Mistake(
            lambda prices, guesses: (prices.ravel() - guesses).max(),
            "You looked only for guesses that are too low. A distance ignores the sign of the difference.",
        ),
        Mistake(
            lambda prices, guesses: (guesses - prices.ravel()).max(),
            "You looked only for guesses that are too high. A distance ignores the sign of the difference.",
        ),
    ],
    hints=[
        "What shape would `prices - guesses` have? You want n differences.",
        "Flatten the prices with `.ravel()`. Then you need `np.abs` and `.max()`.",
    ],
    solution="""
        def largest_miss(prices, guesses):
            return np.abs(prices.ravel() - guesses).max()
    """,
    remark="`.ravel()` leaves a flat array as it is, so it is safe to use when you are not sure which kind you have.",
    see="lecture 0, Two traps in NumPy",
)


def _gradient(b0: float, b1: float) -> list[float]:
    return [2 * b0 + 3 * b1, 3 * b0]


gradient_by_hand = Exercise(
    reference=lambda: _gradient(1, 2),
    mistakes=[
        Mistake(
            lambda: _gradient(1, 2)[::-1], "The entries are in the wrong order. The derivative for b₀ comes first."
        ),
        Mistake(
            lambda: [_gradient(1, 0)[0], _gradient(1, 2)[1]],
            "The term 3b₀b₁ contains b₀ too. Treating b₁ as a constant makes it a multiplier, and does not make it 0.",
        ),
        Mistake(lambda: _gradient(2, 1), "Your derivatives are right, but you swapped the values of b₀ and b₁."),
    ],
    hints=[
        "For the first entry, pretend that b₁ is a fixed number and differentiate with respect to b₀.",
        "Both terms contain b₀, but only the second contains b₁. Differentiate first, and put in the numbers last.",
    ],
    solution="""
        b0, b1 = 1, 2
        gradient_by_hand = [2 * b0 + 3 * b1, 3 * b0]
    """,
    remark="Because of the product b₀b₁, the rate of change in each entry depends on the other. "
    "The function that least squares minimises has such products, so the coefficients must be found together.",
    see="lecture 0, Gradients",
)


def _weights_and_covariances(rng: np.random.Generator) -> list[Case]:
    # With no negative entry, code that takes square roots entry by entry gives a recognisable wrong answer.
    factors = [rng.integers(1, 4, (k, k)) / 2 for k in (2, 3, 5)]
    factors[-1][0] *= -1  # but a covariance can be negative
    weights = [np.abs(coefficients(rng, len(F))) for F in factors]
    weights[1][0] *= -1
    weights[2] /= 100
    return [(a, F @ F.T + np.eye(len(F))) for a, F in zip(weights, factors, strict=True)]


weighted_sum_sd = Exercise(
    cases=_weights_and_covariances,
    reference=lambda a, V: np.sqrt(a @ V @ a),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(lambda a, V: a @ V @ a, "This is the variance. The standard deviation is its square root."),
        Mistake(
            lambda a, V: np.sqrt(a**2 @ np.diag(V)),
            "You used only the variances on the diagonal. The ratings are correlated, so their covariances count too.",
        ),
        Mistake(
            lambda a, V: a @ np.sqrt(np.diag(V)),
            "Standard deviations do not add. Find the variance of the sum, and take the square root last.",
        ),
        Mistake(
            lambda a, V: np.sqrt(a * V * a),
            "`*` multiplies entry by entry, so you got a matrix. A quadratic form needs matrix products.",
            see="lecture 0, Two traps in NumPy",
        ),
    ],
    hints=[
        "The overall rating is a linear map of U whose matrix is the single row aᵀ. What is its variance?",
        "The variance is the quadratic form aᵀVa. A flat array needs no transpose on either side of `@`.",
    ],
    solution="""
        def weighted_sum_sd(a, V):
            return np.sqrt(a @ V @ a)
    """,
    remark="The standard error of a regression slope is this calculation, with an estimated covariance matrix for V.",
    see="lecture 0, Random vectors",
)


derive_product_inverse = derivation(
    "(A B)(B^-1 A^-1)",
    "I",
    model=None,
    fixed={"A": "n x n", "B": "n x n"},
    fewest_steps=3,
    outline="""
        (A B)(B^-1 A^-1)
        = A (B B^-1) A^-1
        = ...
        = I
    """,
    see="lecture 0, Writing a derivation",
    hints=[
        "Brackets in a product may be moved. Which two factors then stand side by side?",
        "The middle pair is B times its inverse. Write the line that is left when they cancel.",
    ],
    remark=("So B⁻¹A⁻¹ is the inverse of AB. The order had to be reversed, to put each matrix next to its inverse."),
    solution='''
        derive_product_inverse = r"""
        (A B)(B^-1 A^-1)
        = A (B B^-1) A^-1
        = A A^-1
        = I
        """
    ''',
)

derive_rotation = derivation(
    "Var(A U + c)",
    "sigma^2 I",
    model=None,
    fixed={"A": "q x n", "c": "q x 1", "sigma": "1 x 1"},
    random={"U": "n x 1"},
    given=["Var(U) = sigma^2 I", "A A' = I"],
    flawed="""
        Var(A U + c)
        = A' Var(U) A
        = sigma^2 A' A
        = sigma^2 I
    """,
    see="lecture 0, Linear maps",
    hints=[
        "Read each equals sign on its own. Which one does not follow from a rule of this section?",
        "A comes out of a variance twice. On which side does its transpose go? Fix that line, and the lines after it.",
    ],
    remark=(
        "Uncorrelated entries with equal variances keep both properties after a rotation. Lecture 5 uses this to "
        "write the errors in other coordinates."
    ),
    solution='''
        derive_rotation = r"""
        Var(A U + c)
        = A Var(U) A'
        = sigma^2 A A'
        = sigma^2 I
        """
    ''',
)
