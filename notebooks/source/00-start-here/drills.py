"""The drills of lecture 0."""

from dataclasses import dataclass
from itertools import combinations
from math import sqrt

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Number,
    Question,
    bracketed,
    digits,
    drill,
    matrix,
    number,
    pick,
    pick_several,
    require,
    rounded,
    signed,
)


@dataclass(frozen=True)
class Story:
    #: What the three entries of U are.
    entries: str
    #: What their weighted sum is.
    total: str
    #: -1 if the constant in the weighted sum is taken away.
    sign_of_constant: int


STORIES = [
    Story("the numbers of teas, coffees and juices that a kiosk sells in an hour", "The profit, in euros,", -1),
    Story("the numbers of pens, folders and notebooks that a shop sells in a day", "The profit, in dollars,", -1),
    Story("the numbers of small, medium and large parcels on a van", "The charge for the load, in dollars,", 1),
    Story("the hours for which three machines run in a week", "The weekly bill for power, in dollars,", 1),
    Story("the numbers of roses, tulips and lilies that a stall sells in a day", "The profit, in pounds,", -1),
    Story("the numbers of cars, vans and buses that cross a toll bridge in an hour", "The profit, in euros,", -1),
    Story("the minutes that a cyclist spends on three parts of a route", "The energy used, in kilocalories,", 1),
    Story("the numbers of shirts, skirts and coats that a laundry cleans in a day", "The profit, in dollars,", -1),
    Story("the kilograms of three kinds of fish that a boat lands in a day", "The day's profit, in euros,", -1),
    Story("the numbers of children, students and adults who enter a pool in an hour", "The profit, in euros,", -1),
    Story("the numbers of calls, emails and chats at a help desk in a day", "The day's work, in minutes,", 1),
    Story("the numbers of visitors to three small museums in an hour", "The owner's profit, in pounds,", -1),
]
PAIRS = list(combinations(range(3), 2))
#: The arithmetic is on small whole numbers, so only the final answer may be rounded.
TOLERANCE = 0

NO_COVARIANCES = (
    "You left out the covariances. The variances alone are enough only when the entries are uncorrelated, and here "
    "the matrix is not zero off its diagonal."
)
COUNTED_ONCE = (
    "You counted each covariance once, and not twice. It stands both above and below the diagonal, and the quadratic "
    "form adds a term for every entry."
)


def covariance_matrix(rng: Generator) -> np.ndarray:
    V = np.diag(rng.integers(6, 26, size=3))
    for i, j in PAIRS:
        correlation = pick(rng, [1, 1, -1]) * rng.uniform(0.2, 0.6)
        V[i, j] = V[j, i] = round(correlation * sqrt(V[i, i] * V[j, j]))
    require(np.linalg.eigvalsh(V)[0] > 1, "the matrix was not clearly positive definite")
    return V


def sum_of_products(weights: np.ndarray, values: np.ndarray) -> str:
    return " + ".join(rf"{weight} \times {bracketed(value)}" for weight, value in zip(weights, values, strict=True))


def mean_of_total(a: np.ndarray, c: int, mu: np.ndarray) -> Number:
    return number(
        r"What is $\mathrm{E}[W]$?",
        a @ mu + c,
        tolerance=TOLERANCE,
        working=rf"""Write $W = a^\top U + c$, with the weights $a = ({a[0]}, {a[1]}, {a[2]})^\top$ and $c = {c}$. The
mean of a weighted sum is the same weighted sum of the means, $a^\top \mu$:

$${sum_of_products(a, mu)} = {a @ mu},$$

$$\mathrm{{E}}[W] = {a @ mu} {signed(c)} = {a @ mu + c}.$$""",
        mistakes=[
            (
                a @ mu,
                "You left the constant out of the mean. A constant changes no variance, but it moves every value of "
                "$W$, and so it moves the mean.",
            ),
            (mu.sum() + c, "You added the means without their weights. Multiply each mean by its weight in $W$."),
            (a**2 @ mu + c, "You squared the weights in a mean. They are squared only in a variance."),
        ],
    )


def variance_of_total(a: np.ndarray, c: int, V: np.ndarray) -> Number:
    variances = np.diag(V)
    products, covariances = np.array([[a[i] * a[j], V[i, j]] for i, j in PAIRS]).T
    diagonal, above = a**2 @ variances, products @ covariances
    variance = diagonal + 2 * above
    return number(
        r"What is $\mathrm{Var}(W)$?",
        variance,
        points=2,
        tolerance=TOLERANCE,
        also=[rounded(diagonal, 3) + 2 * above],
        working=rf"""The constant changes no variance, so $\mathrm{{Var}}(W) = a^\top V a$. This quadratic form adds
$a_i a_j V_{{ij}}$ over all nine entries of $V$. On the diagonal, each variance is multiplied by its weight squared:

$${sum_of_products(a**2, variances)} = {diagonal}.$$

Above the diagonal, each covariance is multiplied by its two weights:

$${sum_of_products(products, covariances)} = {above}.$$

The entries below the diagonal give the same again, so

$$\mathrm{{Var}}(W) = {diagonal} + 2 \times {bracketed(above)} = {variance}.$$""",
        mistakes=[
            (diagonal, NO_COVARIANCES),
            (diagonal + above, COUNTED_ONCE),
            *(
                (
                    a @ variances + from_covariances,
                    "You did not square the weights in a variance. Multiplying a variable by $k$ multiplies its "
                    "variance by $k^2$.",
                )
                for from_covariances in (0, 2 * above)
            ),
            (
                variance + c,
                "You put the constant into the variance. It moves every value of $W$ by the same amount, so the "
                "spread does not change.",
            ),
        ],
    )


def sd_of_difference(i: int, j: int, V: np.ndarray) -> Number:
    first, second, covariance = V[i, i], V[j, j], V[i, j]
    variance = first + second - 2 * covariance
    subtracted = (
        "You subtracted the variances for a difference. The weight $-1$ is squared, so both variances are added."
    )
    wrong_variances = [
        (first - second, subtracted),
        (first - second - 2 * covariance, subtracted),
        (first + second, NO_COVARIANCES),
        (first + second - covariance, COUNTED_ONCE),
        (
            first + second + 2 * covariance,
            "You gave the covariance term the wrong sign. It is multiplied by both weights, which are $1$ and $-1$.",
        ),
    ]
    if covariance > 0:
        meaning = "The two entries tend to be high together, so their deviations partly cancel in the difference."
    else:
        meaning = "One entry tends to be high when the other is low, which makes their difference vary more."
    return number(
        "What is the standard deviation of $D$?",
        sqrt(variance),
        tolerance=0.004,
        working=rf"""The weights are $1$ and $-1$. The square of each is 1, and their product is $-1$, so

$$\mathrm{{Var}}(D) = V_{{{i + 1}{i + 1}}} + V_{{{j + 1}{j + 1}}} - 2 V_{{{i + 1}{j + 1}}}$$

$$= {first} + {second} - 2 \times {bracketed(covariance)} = {variance}.$$

The standard deviation is $\sqrt{{{variance}}} = {digits(sqrt(variance))}$. {meaning}""",
        mistakes=[
            *((sqrt(wrong), explanation) for wrong, explanation in wrong_variances if wrong > 0),
            *(
                (
                    abs(sqrt(first) + sign * sqrt(second)),
                    "You added or subtracted standard deviations. Combine the variances and the covariance first, and "
                    "take the square root last.",
                )
                for sign in (1, -1)
            ),
            (variance, "You gave the variance, and not the standard deviation. Take its square root."),
        ],
    )


def covariance_of_maps(a: np.ndarray, b: np.ndarray, V: np.ndarray) -> Number:
    covariance = a @ V @ b
    require(covariance != 0, "the two weighted sums were uncorrelated")
    return number(
        r"$W$ and $D$ make a random vector. What is the entry off the diagonal of its covariance matrix, "
        r"$\mathrm{Cov}(W, D)$?",
        covariance,
        points=2,
        tolerance=TOLERANCE,
        working=rf"""Write $D = b^\top U$, with $b = ({b[0]}, {b[1]}, {b[2]})^\top$. The covariance of the weighted
sums $a^\top U$ and $b^\top U$ is $a^\top V b$, and the constant does not change it. First find $Vb$, which is
column {b.argmax() + 1} of $V$ minus column {b.argmin() + 1}:

$$Vb = {matrix(V @ b)}.$$

Its dot product with $a$ is

$${sum_of_products(a, V @ b)} = {covariance}.$$

So $D$ tends to be {"high" if covariance > 0 else "low"} when $W$ is high.""",
        mistakes=[
            (a * b @ np.diag(V), NO_COVARIANCES),
            (
                a @ V @ np.abs(b),
                "You lost the minus sign of a weight. $D$ is a difference, so one of its weights is $-1$.",
            ),
            (-covariance, "You took a difference in the wrong order. Check which entry of $U$ is subtracted in $D$."),
        ],
    )


@drill("Mean and variance of a linear map", see="lecture 0, Linear maps", minutes=9)
def mean_and_variance_of_a_linear_map(rng: Generator) -> Question:
    story = pick(rng, STORIES)
    mu, V = rng.integers(15, 41, size=3), covariance_matrix(rng)
    a = np.sort(pick_several(rng, range(2, 7), 3))
    c = story.sign_of_constant * 5 * int(rng.integers(4, 13))
    i, j = pick_several(rng, range(3), 2)
    b = np.zeros(3, dtype=int)
    b[i], b[j] = 1, -1

    text = rf"""The entries $U_1$, $U_2$ and $U_3$ of a random vector $U$ are {story.entries}. The mean $\mu$ and the
covariance matrix $V$ of $U$ are below. The numbers are invented.

$$\mu = {matrix(mu)}, \quad V = {matrix(V)}$$

{story.total} is

$$W = {a[0]} U_1 + {a[1]} U_2 + {a[2]} U_3 {signed(c)}.$$

We also want to study the difference $D = U_{i + 1} - U_{j + 1}$."""
    parts = [mean_of_total(a, c, mu), variance_of_total(a, c, V), sd_of_difference(i, j, V)]
    return Question(text, [*parts, covariance_of_maps(a, b, V)])
