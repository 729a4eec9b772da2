"""The names that are often used for one another. Both the student's code and the reference are tried with each."""

from collections.abc import Iterator

#: In each group, any name may be mistaken for any other. Each has the words by which a reply calls it.
_GROUPS = (
    {"coef": "the estimate", "std_error": "the standard error", "t_value": "the t statistic", "p_value": "the p-value"},
    {"statistic": "the test statistic", "p_value": "the p-value"},
    {"adj_r_squared": "adjusted R²", "r_squared": "R² without the adjustment"},
    {"aic": "AIC", "bic": "BIC", "log_likelihood": "the log-likelihood"},
    {"sse": "SSE", "ssr": "the regression sum of squares", "sst": "the total sum of squares", "sigma": "s"},
    {"loo_error": "the leave-one-out error", "sse": "SSE", "sigma": "s"},
    {"df_resid": "the residual degrees of freedom", "n": "n", "df_model": "the number of slopes", "df_total": "n − 1"},
    {"cov": "the covariance matrix", "xtx_inverse": "(XᵀX)⁻¹ without s²", "corr": "the correlation matrix"},
    {
        "cooks_distance": "Cook's distance",
        "leverage": "the leverage",
        "dffits": "DFFITS",
        "residuals": "the residuals",
        "standardized_residuals": "the standardised residuals",
        "studentized_residuals": "the studentised residuals",
    },
    {"fitted": "the fitted values", "residuals": "the residuals", "y": "the response"},
    {"mean": "the mean", "median": "the median", "sum": "the sum", "max": "the maximum", "min": "the minimum"},
    {"max": "the maximum", "idxmax": "the label of the largest entry", "argmax": "the position of the largest entry"},
    {"std": "the standard deviation", "var": "the variance", "sem": "the standard error of the mean"},
    # The same in statsmodels, where `ssr` is the residual sum of squares.
    {"params": "the estimate", "bse": "the standard error", "tvalues": "the t statistic", "pvalues": "the p-value"},
    {"rsquared_adj": "adjusted R²", "rsquared": "R² without the adjustment"},
    {"ssr": "SSE", "ess": "the regression sum of squares", "mse_resid": "s²"},
    {f"cov_HC{kind}": f"the HC{kind} covariance" for kind in range(4)},
    {f"HC{kind}_se": f"the HC{kind} standard error" for kind in range(4)},
)
#: The levels of intervals and tests, and the probabilities of their quantiles.
LEVELS = (0.95, 0.9, 0.99, 0.975, 0.995, 0.05, 0.1, 0.01, 0.025, 0.005)


def mistaken_for(name: str) -> Iterator[tuple[str, str]]:
    """The other names in this one's groups, each with its words."""
    for group in _GROUPS:
        if name in group:
            yield from ((other, words) for other, words in group.items() if other != name)
