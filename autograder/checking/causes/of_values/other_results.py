"""The other results of the reference's own models, which a student may have copied in place of the one asked for."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mlrlib import Fit

_OF_A_MODEL: dict[str, Callable[[Fit], float]] = {
    "R²": lambda fit: fit.r_squared,
    "adjusted R²": lambda fit: fit.adj_r_squared,
    "the residual standard error s": lambda fit: fit.sigma,
    "s², the estimate of the error variance": lambda fit: fit.sigma**2,
    "SSE": lambda fit: fit.sse,
    "AIC": lambda fit: fit.aic,
    "BIC": lambda fit: fit.bic,
}
_MOST_MODELS = 5


def other_results(fits: Sequence[Fit]) -> Iterator[tuple[str, Any]]:
    """Each result in words, with its value."""
    fits = [fit for fit in fits[:_MOST_MODELS] if fit.df_model and fit.df_resid]
    for words, result in _OF_A_MODEL.items():
        values = [result(fit) for fit in fits]
        yield from ((words, value) for value in values)
        if len(fits) > 1:
            yield f"{words}, for each model", np.array(values)
    for fit in fits:
        test = fit.f_test()
        yield "the model F statistic, which tests all the slopes", test.statistic
        yield "the p-value of the model F-test, which tests all the slopes", test.p_value
        yield "the model F-test, which tests all the slopes", (test.statistic, test.p_value)
        yield "the vector of fitted values", fit.fitted
        yield "the vector of residuals", fit.residuals
        if len(fits) == 1:
            for f in fit.anova()["f_value"].dropna().iloc[:-1]:  # the last is that of a coefficient alone
                yield "the F statistic of one term in the sequential ANOVA table", f
        yield from _of_terms(fit)


def _of_terms(fit: Fit) -> Iterator[tuple[str, Any]]:
    table = np.column_stack([fit.coef, fit.std_error, fit.t_value, fit.p_value])
    for estimate, std_error, t, p in table:
        yield "the estimate of one coefficient", estimate
        yield "the standard error of one coefficient", std_error
        yield "the t statistic for one coefficient being 0", t
        yield "the F statistic for one coefficient being 0", t**2
        yield "the p-value for one coefficient being 0", p
        yield "the one-sided p-value for one coefficient being 0", p / 2
        yield "the t-test of one coefficient alone", (t, p)
        yield "the F-test of one coefficient alone", (t**2, p)
