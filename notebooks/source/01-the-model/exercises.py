"""Exercises of lecture 1: interpreting coefficients, coding a factor, and telling the assumptions apart."""

import numpy as np
import pandas as pd

from autograder import Case, Exercise, Mistake, Option, choice, derivation, multiple_choice
from autograder.exercises.cases import row_labels, with_ones
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array

recall_matrix_times_vector = multiple_choice(
    Option(
        "Twice the first row of $A$ minus the third: 3 numbers",
        "There are five rows and only three weights. What does A have three of?",
    ),
    Option(
        "The matrix $A$ with its columns rescaled: 15 numbers",
        "That is what A * v gives in NumPy. The matrix product goes on to add the rescaled columns together.",
    ),
    Option("Twice the first column of $A$ minus the third: 5 numbers", is_right=True),
    Option(
        "The sum of all the rescaled entries of $A$: 1 number",
        "A dot product is one number, but Av holds a separate dot product for every row of A.",
    ),
    hints=[
        "A 5 × 3 matrix times a 3 × 1 column has what shape?",
        "Each entry of v is the weight for one part of A.",
    ],
    solution='recall_matrix_times_vector = "c"',
    remark="Av is a linear combination of the columns of A. We are about to build fitted values in just this way.",
    see="lecture 0, A matrix times a vector",
)

recall_adding_a_constant = multiple_choice(
    Option("$c$ and $V$", is_right=True),
    Option(
        r"$c$ and $V + cc^\top$",
        "V + ccᵀ is the mean of (c + U)(c + U)ᵀ. A covariance matrix first subtracts the mean, which is now c.",
    ),
    Option(
        "$0$ and $V$",
        "Every draw is moved by the same c, so the average of the draws cannot stay where it was.",
    ),
    Option(
        r"$c$ and $c^\top V c$",
        "cᵀVc is the variance of the weighted sum cᵀU, a single number. Here c is added, and multiplies nothing.",
    ),
    hints=[
        "Picture a cloud of draws of U, and slide the whole cloud by c.",
        "Use the rules for AU + c, with A = I.",
    ],
    solution='recall_adding_a_constant = "a"',
    remark="Adding a fixed vector changes the mean and leaves the covariance matrix unchanged. "
    "Our model will be a fixed vector plus a random one.",
    see="lecture 0, Linear maps",
)

# In the order of the design matrix: ones, Food, Decor, Service.
_FIRST_ROW = np.array([1, 23, 16, 21])
_SECOND_ROW = np.array([1, 19, 21, 18])
_ROW_DIFFERENCE = _FIRST_ROW - _SECOND_ROW


def _coefficients() -> Array:
    return lm("Price ~ Food + Decor + Service", load_nyc()).coef.to_numpy()


def _simple_slopes() -> Array:
    nyc = load_nyc()
    return np.array([lm(f"Price ~ {rating}", nyc).coef[rating] for rating in ("Food", "Decor", "Service")])


fitted_price_gap = Exercise(
    reference=lambda: _ROW_DIFFERENCE @ _coefficients(),
    mistakes=[
        Mistake(
            lambda: -_ROW_DIFFERENCE @ _coefficients(),
            "The absolute value is right, but the sign is reversed. "
            "Subtract the second restaurant's price from the first's.",
        ),
        Mistake(
            lambda: _ROW_DIFFERENCE @ _coefficients() + _coefficients()[0],
            "You kept the intercept. Both restaurants have it, so it cancels from their difference.",
        ),
        Mistake(
            lambda: _ROW_DIFFERENCE[1:] @ _simple_slopes(),
            "You used the slopes of three simple regressions. Each already partly reflects the other two ratings, "
            "so adding them counts the same dollars more than once.",
            see="lecture 1, One predictor at a time",
        ),
        Mistake(
            lambda: _ROW_DIFFERENCE[1:] @ _coefficients()[:-1],
            "Your ratings and coefficients are misaligned by one place. The first coefficient is the intercept, "
            "and it multiplies the 1 at the start of a row.",
        ),
        Mistake(
            lambda: _FIRST_ROW @ _coefficients(),
            "This is the fitted price of the first restaurant alone. The question asks for a difference.",
        ),
        Mistake(
            lambda: np.array([_FIRST_ROW, _SECOND_ROW]) @ _coefficients(),
            "These are the two fitted prices. The question asks for their difference.",
        ),
    ],
    hints=[
        "Write down the row that each restaurant would have in the design matrix. What comes before the ratings?",
        "A fitted price is a row times `beta_hat`. Find both, or subtract the rows first and multiply once.",
    ],
    see="lecture 1, The design matrix",
    remark="The first restaurant is better on two of the three ratings, yet its fitted price is 2.61 dollars lower. "
    "Five points of decor outweigh four of food and three of service.",
    solution="""
        beta_hat = lm("Price ~ Food + Decor + Service", nyc).coef.to_numpy()
        first = np.array([1, 23, 16, 21])
        second = np.array([1, 19, 21, 18])
        fitted_price_gap = (first - second) @ beta_hat
    """,
)

#: No list is in alphabetical order, so that sorting the levels is seen as a mistake.
_FACTORS = (
    ["near", "middle", "far"],
    ["west", "east"],
    ["spring", "summer", "autumn", "winter"],
    ["Mon", "Tue", "Wed", "Thu", "Fri"],
)


def _factors(rng: np.random.Generator) -> list[Case]:
    """(labels, levels), with every level present and the baseline never in the first row."""
    cases: list[Case] = []
    for number, levels in enumerate(_FACTORS):
        labels = [levels[-1], *rng.permutation([*levels, *rng.choice(levels, 2 * number + 1)])]
        cases.append((pd.Series(labels, row_labels(rng, len(labels), number)), list(levels)))
    return cases


def _indicators(labels: pd.Series, levels: list[str]) -> Array:
    return np.column_stack([labels == level for level in levels]).astype(float)


indicator_columns = Exercise(
    cases=_factors,
    reference=lambda labels, levels: _indicators(labels, levels[1:]),
    mistakes=[
        Mistake(
            _indicators,
            "You made a column for every level. They add up to the column of ones, "
            "which is the dummy variable trap. The baseline gets no column.",
            see="lecture 1, The dummy variable trap",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, levels[:-1]),
            "You left out the last level. That is a valid coding, but the baseline here is the first level.",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, sorted(levels)[1:]),
            "Your levels are in alphabetical order, which changes the baseline. Keep the order given in `levels`.",
        ),
        Mistake(
            lambda labels, levels: with_ones(_indicators(labels, levels[1:])),
            "You included the column of ones. It belongs to the whole model, so return only the factor's columns.",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, levels) @ np.arange(len(levels)),
            "You numbered the levels 0, 1, 2, … in one column. That forces their means to be equally spaced. "
            "Each level but the baseline needs a column of its own.",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, levels[1:]).T,
            "Your matrix is transposed. It needs a row for each observation and a column for each indicator.",
        ),
    ],
    hints=[
        'Comparing a Series with one value, as in `labels == "far"`, gives True or False for every row.',
        "Make that comparison for each level in `levels[1:]`, and set the results side by side with `np.column_stack`.",
    ],
    see="lecture 1, Indicator variables",
    remark="A row of zeros marks the baseline. It needs no column, because the intercept already describes it.",
    solution="""
        def indicator_columns(labels, levels):
            return np.column_stack([labels == level for level in levels[1:]]).astype(float)
    """,
)

assumption_broken_by_averaging = choice(
    "A3",
    {
        "A1": "An average of errors with mean 0 still has mean 0, so the mean response is still linear.",
        "A2": "A2 concerns only X, and the buildings' design matrix has independent columns and plenty of rows.",
        "A4": "No sale belongs to two buildings, so averages of independent errors are still independent.",
        "A5": "An average of independent normal errors is itself normal, however few of them there are.",
    },
    hints=[
        "The error for a building is the average of the errors of its sales.",
        "What are the mean and the variance of the average of m independent errors? Does either depend on m?",
    ],
    see="lecture 1, The assumptions",
    remark="The average of m errors has variance σ²/m. A building with 2 sales has 25 times the error variance of "
    "one with 50, so the errors do not all have the same variance.",
    solution='assumption_broken_by_averaging = "A3"',
)


derive_residual_error = derivation(
    "e",
    "eps - X (beta_hat - beta)",
    allowed=1,
    outline="""
        e
        = Y - X beta_hat
        = ...
        = eps - X (beta_hat - beta)
    """,
    see="lecture 1, Errors and residuals",
    hints=[
        "The model says what Y is.",
        "Put Xβ + ε for Y. That is assumption A1, so end the line with # A1.",
    ],
    remark=(
        "A residual is the error minus the estimation error in the mean response. The vectors e and ε are"
        " equal only if β̂ = β."
    ),
    solution='''
        derive_residual_error = r"""
        e
        = Y - X beta_hat
        = X beta + eps - X beta_hat    # A1
        = eps - X (beta_hat - beta)
        """
    ''',
)

derive_response_variance = derivation(
    "Var(Y)",
    "sigma^2 I",
    allowed=1,
    outline="""
        Var(Y)
        = Var(X beta + eps)
        = ...
        = sigma^2 I
    """,
    see="lecture 1, The assumptions",
    hints=[
        "Xβ is a constant. What does adding a constant do to a variance?",
        "After Var(eps), two assumptions are needed: one for the diagonal, and one for everything off it.",
    ],
    remark=("A1, A3 and A4 were each used once, and normality not at all. Y has the same covariance matrix as ε."),
    solution='''
        derive_response_variance = r"""
        Var(Y)
        = Var(X beta + eps)    # A1
        = Var(eps)
        = sigma^2 I    # A3 A4
        """
    ''',
)
