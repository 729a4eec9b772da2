"""The factors by which a regression's answers go wrong, worked out for each case from its arguments."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.materials.route import section_on
from mlrlib.arrays import Array

_DIVISORS = {"n": (0, 0), "n − 1": (0, 1), "n − 2": (0, 2), "n − p": (1, 0), "n − p − 2": (1, 2)}


@dataclass(frozen=True, eq=False)
class Factor:
    #: Its value in each case.
    values: Array
    message: str
    #: Whether it is so common that it is looked for beside another fault.
    combines: bool = False
    see: str = ""


def factors(cases: Sequence[Mapping[str, Any]]) -> list[Factor]:
    """Each case has the exercise's arguments by name. A factor that varies needs three cases, to rule out chance."""
    found = [
        Factor(np.full(len(cases), value), f"{{}} is {words}.", combines=value in (2, 0.5))
        for value, words in (
            (2, "twice what it should be"),
            (0.5, "half of what it should be"),
            (100, "100 times what it should be, as a percentage is beside a proportion"),
            (0.01, "a hundredth of what it should be, as a proportion is beside a percentage"),
            (2**0.5, "√2 times what it should be"),
            (0.5**0.5, "what it should be, divided by √2"),
        )
    ]
    if len(cases) < 3:
        return found
    quantities = [_quantities(case) for case in cases]
    known = {
        name: np.array([each[name] for each in quantities], dtype=float)
        for name in quantities[0]
        if all(name in each for each in quantities)
    }
    with np.errstate(all="ignore"):
        found += [*_variance_factors(known), *_prediction_factors(known)]
        for name, values in known.items():
            for power, spelt in ((1, name), (0.5, f"√({name})" if " " in name else f"√{name}"), (2, f"({name})²")):
                found.append(
                    Factor(
                        values**power,
                        f"{{}} is too large by a factor of {spelt}: it is multiplied by that, or not divided by it.",
                    )
                )
                found.append(
                    Factor(
                        values**-power,
                        f"{{}} is too small by a factor of {spelt}: it is divided by that, or not multiplied by it.",
                    )
                )
    return [each for each in found if np.isfinite(each.values).all() and not np.allclose(each.values, 1)]


def _variance_factors(known: Mapping[str, Array]) -> Iterator[Factor]:
    """A wrong σ̂² reaches a variance as itself, a standard error as its root, and t and F upside down."""
    if "n − p − 1" not in known:
        return
    n, p, df = known["n"], known["p"], known["n − p − 1"]
    wrong = [
        (
            df / (n - slopes * p - rest),
            f"is off by the factor that comes of dividing SSE by {divisor}, and not by its degrees of freedom.",
            True,
        )
        for divisor, (slopes, rest) in _DIVISORS.items()
    ]
    if "SST" in known:
        spread = "is what comes of estimating σ² from the spread of y about its mean, and not from the residuals."
        wrong += [(known["SST"] / divisor / known["s²"], spread, False) for divisor in (n, n - 1, df)]
        wrong.append((known["s²"] ** -0.5, "is what comes of using s where s² is needed.", False))
    for ratio, why, combines in wrong:
        for power in (1, 0.5, -0.5, -1):
            yield Factor(ratio**power, f"{{}} {why}", combines, section_on("variance_estimator"))


def _prediction_factors(known: Mapping[str, Array]) -> Iterator[Factor]:
    if "h₀" not in known:
        return
    h, n = known["h₀"], known["n"]
    wrong = [
        (1 / n / h, "treats the new row as the average one. The error of a fitted mean depends on where the row is."),
        (
            (1 + 1 / n) / (1 + h),
            "treats the new row as the average one. The error of its fitted mean depends on where it is.",
        ),
        (h / (1 + h), "allows for the error in the fit, and not for the new response's own error."),
        ((1 + h) / h, "allows for a new response's own error, which a mean does not have."),
    ]
    for ratio, why in wrong:
        yield Factor(np.sqrt(ratio), f"{{}} {why}", combines=True, see=section_on("prediction_interval"))


def _quantities(case: Mapping[str, Any]) -> dict[str, float]:
    found: dict[str, float] = {}
    designs = [value for value in case.values() if is_design(value)]
    if designs:
        X = max(designs, key=lambda each: each.shape[1])
        n, k = X.shape
        found |= {"n": n, "n − 1": n - 1, "p": k - 1, "p + 1": k, "n − p − 1": n - k}
        if len({each.shape[1] for each in designs}) == 2:
            found["the number of extra columns"] = k - min(each.shape[1] for each in designs)
        new = case.get("new", case.get("x0"))
        if np.shape(new) in ((k,), (k - 1,)):
            row = np.append(1, new)[-k:]
            found["h₀"] = float(row @ np.linalg.solve(X.T @ X, row))
        y = case.get("y")
        if isinstance(y, np.ndarray) and y.shape == (n,) and n > k:
            sse = float(np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2))
            found |= {"s²": sse / (n - k), "SSE": sse, "SST": float(np.var(y) * n)}
    elif vectors := [value for value in case.values() if isinstance(value, np.ndarray) and value.ndim == 1]:
        found |= {"n": len(vectors[0]), "n − 1": len(vectors[0]) - 1}
    return found | {f"`{name}`": float(value) for name, value in case.items() if isinstance(value, numbers.Real)}


def is_design(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and bool((value[:, 0] == 1).all())
