"""The normal likelihood of a fit, and Box and Cox's (1964) use of it to choose a power for the response."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy

from mlrlib.arrays import Array
from mlrlib.design import Design
from mlrlib.errors import DataError, RegressionError, require_level
from mlrlib.other_names import ExplainsOtherNames
from mlrlib.solver import Solution

#: The powers that are searched, and the part of them that the profile shows.
_POWERS = np.arange(-50, 51) / 10
_SHOWN = np.abs(_POWERS) <= 2


@dataclass(frozen=True, eq=False)
class BoxCox(ExplainsOtherNames):
    """The maximum likelihood λ for the response (Y^λ − 1) / λ. λ = 1 is no change, and λ = 0 is the logarithm."""

    power: float
    #: The likelihood interval. An end that lies beyond ±5 is infinite.
    lwr: float
    upr: float
    level: float
    #: The log-likelihood at λ = −2, −1.9, …, 2. At λ = 1 it equals the log-likelihood of the original fit.
    profile: pd.Series = field(repr=False)

    def __str__(self) -> str:
        return f"λ = {self.power:.3f}, {100 * self.level:g}% interval {self.lwr:.3f} to {self.upr:.3f}"


def log_likelihood(sse: float, design: Design) -> float:
    """The normal log-likelihood at its maximum, where σ² = SSE / n."""
    n = len(design.y)
    log_weights = 0.0 if design.weights is None else np.log(design.weights).sum()
    with np.errstate(divide="ignore"):  # infinite for an exact fit
        return float((log_weights - n * (np.log(2 * np.pi * sse / n) + 1)) / 2)


def box_cox(design: Design, solution: Solution, level: float) -> BoxCox:
    require_level(level)
    if design.offset is not None or design.intercept is None:
        raise RegressionError("Box–Cox changes the response's scale, so it needs an intercept and no offset. Refit.")
    if design.y.min() <= 0:
        raise DataError(
            f"Box–Cox needs a positive response, and {design.response!r} is {design.y.min():g} in row "
            f"{design.rows[design.y.argmin()]}. Add a constant to it, or choose a transformation from the plots."
        )
    Q = solution.factor.whiten(design.weighted_X)
    log_mean = np.log(design.y).mean()
    # Dividing Y by its geometric mean makes the transformation's Jacobian the same for every λ.
    relative = np.exp(np.log(design.y) - log_mean)

    def profile(power: float) -> float:
        with np.errstate(all="ignore"):
            z = design.centred(scipy.special.boxcox(relative, power))
            value = log_likelihood(np.sum((z - Q @ (Q.T @ z)) ** 2), design) - len(z) * log_mean
        return -np.inf if np.isnan(value) else float(value)

    heights: Array = np.array([profile(power) for power in _POWERS])
    top = int(heights.argmax())
    if top in (0, len(_POWERS) - 1):
        raise RegressionError(
            f"The likelihood still rises at λ = {_POWERS[top]:g}, so no usual power suits {design.response!r}. "
            "It may vary too little, compared with its mean, for the power to matter."
        )
    best = float(scipy.optimize.fminbound(lambda power: -profile(power), *_POWERS[[top - 1, top + 1]], xtol=1e-9))
    cutoff = profile(best) - scipy.special.chdtri(1, 1 - level) / 2

    def end(direction: int) -> float:
        outside = _POWERS[(heights < cutoff) & (direction * (_POWERS - best) > 0)]
        if not outside.size:
            return direction * np.inf
        nearest = outside[np.abs(outside - best).argmin()]
        return float(scipy.optimize.brentq(lambda power: profile(power) - cutoff, best, nearest, xtol=1e-10))

    shown = pd.Series(heights[_SHOWN], pd.Index(_POWERS[_SHOWN], name="power"), name="log_likelihood")
    return BoxCox(best, end(-1), end(1), level, shown)
