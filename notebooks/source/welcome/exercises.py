"""The first check, on the welcome page."""

from autograder import Exercise, Mistake
from mlrlib import lm, load_nyc

mean_price = Exercise(
    reference=lambda: lm("Price ~ 1", load_nyc()).coef.iloc[0],
    mistakes=[
        Mistake(
            lambda: load_nyc()["Price"].median(),
            "That is the median, the price in the middle of the list. The mean adds up all the prices and divides "
            "the total by the number of prices.",
        ),
    ],
    hints=['`nyc["Price"]` is the column of prices.', "A column has a method called `mean`."],
    see="lecture 0, Vectors",
    remark="About 42.70 dollars. That was your first least squares fit: the mean is the number with the smallest "
    "sum of squared differences from the prices.",
    solution='mean_price = nyc["Price"].mean()',
)
