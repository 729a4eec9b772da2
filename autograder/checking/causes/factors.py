"""The factors by which a wrong answer often differs from the right one, such as n / (n − p − 1)."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from autograder.materials.route import section_on
from mlrlib.arrays import Array

#: With fewer cases, a factor that depends on the data could match by chance.
FEWEST_CASES = 3
#: The powers of s² in a variance, a standard error, t and F.
VARIANCE_POWERS = (1, 0.5, -0.5, -1)
#: In every message, {} names the answer or one part of it.
_CONSTANT_FACTORS = {
    2: "{} is twice what it should be.",
    0.5: "{} is half of what it should be.",
    100: "{} is 100 times what it should be. Did you give a percentage instead of a proportion?",
    0.01: "{} is a hundredth of what it should be. Did you give a proportion instead of a percentage?",
    2**0.5: "{} is √2 times what it should be.",
    0.5**0.5: "{} is too small by a factor of √2.",
}
_TOO_LARGE = "is too large by a factor of {0}. Did you multiply by that, or forget to divide by it?"
_TOO_SMALL = "is too small by a factor of {0}. Did you divide by that, or forget to multiply by it?"


@dataclass(frozen=True, eq=False)
class Factor:
    #: The wrong answer divided by the right one, in each case.
    values: Array
    message: str
    #: Whether it is common enough to be looked for together with another mistake.
    is_common: bool = False
    #: The lecture section to reread.
    see: str = ""


def possible_factors(
    cases: Sequence[Mapping[str, Any]], variance_powers: Sequence[float] = VARIANCE_POWERS
) -> list[Factor]:
    """The factors to look for. Each case gives the exercise's arguments by name.

    A wrong estimate of σ² is blamed only if the answer is proportional to one of the `variance_powers` of it.
    """
    factors = [
        Factor(np.full(len(cases), value), message, is_common=value in (2, 0.5))
        for value, message in _CONSTANT_FACTORS.items()
    ]
    if len(cases) < FEWEST_CASES:
        return factors
    by_case = [_quantities(case) for case in cases]
    quantities = {
        name: np.array([of_case[name] for of_case in by_case], dtype=float)
        for name in by_case[0]
        if all(name in of_case for of_case in by_case)
    }
    with np.errstate(all="ignore"):
        factors += _variance_factors(quantities, variance_powers)
        factors += _prediction_factors(quantities)
        factors += _quantile_factors(quantities)
        factors += _powers_of(quantities)
    return [factor for factor in factors if np.isfinite(factor.values).all() and not np.allclose(factor.values, 1)]


def _variance_factors(quantities: Mapping[str, Array], powers: Sequence[float]) -> Iterator[Factor]:
    """The factors that result from a wrong estimate of σ²."""
    if "n − p − 1" not in quantities:
        return
    n = quantities["n"]
    p = quantities["p"]
    df = quantities["n − p − 1"]
    wrong_divisors = {"n": n, "n − 1": n - 1, "n − 2": n - 2, "n − p": n - p, "n − p − 2": n - p - 2}
    for name, divisor in wrong_divisors.items():
        message = f"{{}} is what you get if you divide SSE by {name}, instead of by its degrees of freedom."
        yield from _effects_of_wrong_variance(df / divisor, powers, message, is_common=True)
    if "SST" in quantities:
        s_squared = quantities["s²"]
        message = (
            "{} is what you get if you estimate σ² from the deviations of y from its mean, not from the residuals."
        )
        for divisor in (n, n - 1, df):
            yield from _effects_of_wrong_variance(quantities["SST"] / divisor / s_squared, powers, message)
        yield from _effects_of_wrong_variance(
            s_squared**-0.5, powers, "{} is what you get if you use s where s² is needed."
        )


def _effects_of_wrong_variance(
    ratio: Array, powers: Sequence[float], message: str, is_common: bool = False
) -> Iterator[Factor]:
    """If the estimate of σ² is multiplied by `ratio`: the effect on an answer that has each of these powers of it."""
    for power in powers:
        yield Factor(ratio**power, message, is_common=is_common, see=section_on("variance_estimator"))


def _prediction_factors(quantities: Mapping[str, Array]) -> Iterator[Factor]:
    """The factors in an interval's width that result from a wrong variance at a new point."""
    if "h₀" not in quantities:
        return
    h = quantities["h₀"]
    n = quantities["n"]
    variance_ratios = [
        (
            1 / n / h,
            "{} is right only at the means of the predictors. The variance of a fitted value is larger elsewhere.",
        ),
        (
            (1 + 1 / n) / (1 + h),
            "{} is right only at the means of the predictors. The variance of a prediction error is larger elsewhere.",
        ),
        (h / (1 + h), "{} includes the variance of the fitted value, but not the new observation's own error."),
        ((1 + h) / h, "{} includes a new observation's own error, which an interval for the mean should leave out."),
    ]
    for ratio, message in variance_ratios:
        yield Factor(np.sqrt(ratio), message, is_common=True, see=section_on("prediction_interval"))


def _quantile_factors(quantities: Mapping[str, Array]) -> Iterator[Factor]:
    """The factor in an interval's width that results from the normal quantile."""
    df = quantities.get("n − p − 1", quantities.get("`df`"))
    if df is not None and "`level`" in quantities:
        probability = (1 + quantities["`level`"]) / 2
        ratio = scipy.special.ndtri(probability) / scipy.special.stdtrit(df, probability)
        yield Factor(ratio, "{} is what you get from the normal quantile, in place of the t quantile.", is_common=True)


def _powers_of(quantities: Mapping[str, Array]) -> Iterator[Factor]:
    """Each quantity, its square root and its square, and the reciprocals of these."""
    for name, values in quantities.items():
        square_root = f"√({name})" if " " in name else f"√{name}"
        for power, factor_name in ((1, name), (0.5, square_root), (2, f"({name})²")):
            is_common = factor_name == "n"  # a mean for a sum, or the reverse
            yield Factor(values**power, "{} " + _TOO_LARGE.format(factor_name), is_common)
            yield Factor(values**-power, "{} " + _TOO_SMALL.format(factor_name), is_common)


def _quantities(case: Mapping[str, Any]) -> dict[str, float]:
    """The numbers that describe one case, such as n and SSE, under the names that the messages use."""
    designs = [value for value in case.values() if is_design_matrix(value)]
    vectors = [value for value in case.values() if isinstance(value, np.ndarray) and value.ndim == 1]
    quantities: dict[str, float] = {}
    if designs:
        quantities = _regression_quantities(case, designs)
    elif vectors:
        quantities = {"n": len(vectors[0]), "n − 1": len(vectors[0]) - 1}
    return quantities | {f"`{name}`": float(value) for name, value in case.items() if isinstance(value, numbers.Real)}


def _regression_quantities(case: Mapping[str, Any], designs: Sequence[Array]) -> dict[str, float]:
    X = max(designs, key=lambda design: design.shape[1])
    n, k = X.shape
    quantities: dict[str, float] = {"n": n, "n − 1": n - 1, "p": k - 1, "p + 1": k, "n − p − 1": n - k}
    widths = {design.shape[1] for design in designs}
    if len(widths) == 2:
        quantities["the number of extra columns"] = k - min(widths)
    new = case.get("new", case.get("x0"))
    if np.shape(new) in ((k,), (k - 1,)):
        x0 = np.append(1, new)[-k:]  # with the intercept's 1, whether or not it was given
        quantities["h₀"] = float(x0 @ np.linalg.solve(X.T @ X, x0))
    y = case.get("y")
    if isinstance(y, np.ndarray) and y.shape == (n,) and n > k:
        sse = float(np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2))
        quantities |= {"s²": sse / (n - k), "SSE": sse, "SST": float(np.var(y) * n)}
    return quantities


def with_residuals_doubled(case: Mapping[str, Any]) -> dict[str, Any]:
    """The same case, but with an s² that is four times as large. It must have a design matrix and `y`."""
    X = max(filter(is_design_matrix, case.values()), key=lambda design: design.shape[1])
    y = case["y"]
    return {**case, "y": 2 * y - X @ np.linalg.lstsq(X, y)[0]}


def is_design_matrix(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and bool((value[:, 0] == 1).all())
