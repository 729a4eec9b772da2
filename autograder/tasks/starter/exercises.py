"""The exercises of NAME. This file stays in your course folder, and students never get it.

An exercise's name is the name of its variable. No two exercises in a course may share a name.
Change these examples, or delete them and their cells in source/NAME/NAME.ipynb. docs/authoring.md lists every setting.
"""

from autograder import Exercise, Mistake, choice, derivation
from autograder.exercises.cases import small_regressions
from mlrlib import lm, load_nyc, ols

# A function. The student's function is called on each case, and compared with the reference.
example_largest_residual = Exercise(
    # Draws the arguments (X, y). For grading, it draws hidden cases too.
    cases=small_regressions,
    reference=lambda X, y: ols(X, y).residuals.abs().max(),
    # A mistake is a wrong method. A student whose answers match it gets its message, and its share of the points.
    mistakes=[
        Mistake(
            lambda X, y: ols(X, y).residuals.max(),
            "Negative residuals count too. Take absolute values first.",
            credit=0.5,
        ),
    ],
    hints=["Find the residuals first.", "`np.abs` takes the absolute value of each entry."],
    # Any kind of exercise may be shared. Students then learn at once whether they are right, and can ask for hints.
    # Without this line, their `check` confirms only the form of the answer, and the result comes with the feedback.
    shared=True,
)

# A value. It has no cases, so its reference takes no arguments.
example_food_slope = Exercise(
    reference=lambda: lm("Price ~ Food + Decor", load_nyc()).coef["Food"],
    # Any answer that rounds to the right one passes. Without this line, it must be right to six digits.
    decimals=2,
    mistakes=[
        Mistake(
            lambda: lm("Price ~ Food", load_nyc()).coef["Food"],
            "This is the slope when Food is the only predictor. Put Decor in the model too.",
        ),
    ],
)

# A choice. First comes the right option, and then the reason that each other option is wrong.
example_added_predictor = choice(
    "b",
    {
        "a": "SSE stays the same if the new predictor's estimated coefficient is exactly 0.",
        "c": "The larger model can always reproduce the smaller one's fit, by giving the new predictor a slope of 0.",
    },
)

# A derivation, from its start to its goal. The checker accepts any sound route between them.
example_fitted_mean = derivation("E[Y_hat]", "X beta", known=["E[beta_hat] = beta"])

# A written question needs nothing here. Its model answer and its rubric are in the notebook.
# Each line of the rubric becomes an item at the marking desk.
