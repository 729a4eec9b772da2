"""What to tell someone who uses a name from statsmodels, R or scikit-learn. None of these names works here.

Each table has several names in one key, separated by spaces.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, NoReturn, ParamSpec, TypeVar

from mlrlib.errors import misspelling_of

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _lacks(method: str, in_statsmodels: str) -> str:
    return f"mlrlib does not offer {method}. In statsmodels, see {in_statsmodels}."


def _by_name(table: Mapping[str, str]) -> dict[str, str]:
    return {name: advice for names, advice in table.items() for name in names.split()}


CONTRASTS = (
    "mlrlib does not offer a choice of contrasts: each level is compared with a reference level. To choose that level, "
    'write relevel(g, ref="b"). For other contrasts, use statsmodels.'
)
RANDOM_EFFECTS = _lacks("random effects", "mixedlm")
_SPLINES = _lacks("splines or smoothers", "bs, cr and GLMGam") + " For a curve here, try poly(x, 3)."
_GLM = _lacks("logistic, Poisson or other generalised linear models", "glm")
_PENALTIES = _lacks("ridge, lasso or elastic net fits", "OLS.fit_regularized")
_COVARIANCES = _lacks("standard errors for correlated or clustered errors", 'fit(cov_type="HAC") or "cluster"')

#: Our name for an attribute of a fit or a result. Each value is written after a dot.
_OUR_ATTRIBUTES = _by_name(
    {
        "params coef_ coefs coefficients beta_hat": "coef",
        "intercept_ intercept": 'coef["(Intercept)"]',
        "bse se stderr std_err std_errors": "std_error",
        "tvalues t_values": "t_value",
        "pvalues pvalue p_values": "p_value",
        "nobs": "n",
        "resid": "residuals",
        "wresid": "weighted_residuals",
        "fittedvalues fitted_values": "fitted",
        "rsquared r2 score": "r_squared",
        "rsquared_adj adj_r2": "adj_r_squared",
        "deviance rss": "sse",
        "ess": "ssr",
        "centered_tss tss": "sst",
        "scale mse_resid mse sigma2": "sigma ** 2",
        "df_residual": "df_resid",
        "fvalue fstatistic f_statistic": "f_test().statistic",
        "f_pvalue": "f_test().p_value",
        "llf logLik loglik": "log_likelihood",
        "cov_params vcov": "cov",
        "normalized_cov_params": "xtx_inverse",
        "confint": "conf_int()",
        "summary2": "summary()",
        "get_prediction summary_frame": 'predict(new, interval="confidence"), or "prediction"',
        "get_robustcov_results vcovHC coeftest": "robust()",
        **{f"HC{i}_se": f'robust("HC{i}").std_error' for i in range(4)},
        **{f"cov_HC{i}": f'robust("HC{i}").cov' for i in range(4)},
        "wald_test linearHypothesis": 'linear_hypothesis("x = z")',
        "wald_test_terms Anova": "drop1()",
        "anova_lm": "anova()",
        "get_influence": "leverage, .studentized_residuals, .cooks_distance, .dffits or .dfbetas",
        "hatvalues hat_matrix_diag": "leverage",
        "rstandard resid_studentized_internal": "standardized_residuals",
        "rstudent resid_studentized_external outlier_test": "studentized_residuals",
        "resid_press": "loo_residuals",
        "exog model_matrix": "X",
        "endog": "y",
        "model": "X, .y or .formula",
        "exog_names feature_names_in_ terms": "coef.index",
        "variance_inflation_factor": "vif",
        "bptest het_breuschpagan": "breusch_pagan()",
        "dwtest": "durbin_watson()",
        "shapiro shapiro_test": "shapiro_wilk()",
        "boxcox powerTransform": "box_cox()",
        "boot Boot": "bootstrap()",
    }
)
#: The same, for the result of a test and for a summary.
_OUR_RESULT_ATTRIBUTES = _by_name(
    {"fvalue tvalue stat": "statistic", "df_denom": "df_den", "tables params coef": "coefficients"}
)
#: Other advice about an attribute of a fit, or of mlrlib itself.
_OTHER_ATTRIBUTES = _by_name(
    {
        "fit": "lm and ols return a model that is already fitted, so leave out .fit().",
        "OLS LinearRegression": 'Use lm("y ~ x", data), or ols(X, y) with a column of ones in X.',
        "WLS wls": 'Use lm("y ~ x", data, weights=w).',
        "add_constant": 'lm("y ~ x", data) adds the intercept. For ols, put a column of ones in X.',
        "compare_f_test partial_f_test": "Use the function partial_f_test(reduced, full).",
        "step stepAIC add1": "Use the function step(fit).",
        "simulate": "Use the function simulate(fit).",
        "fit_regularized Ridge Lasso ridge lasso glmnet": _PENALTIES,
        "glm GLM logit Logit probit poisson LogisticRegression predict_proba": _GLM,
        "lmer mixedlm MixedLM": RANDOM_EFFECTS,
        "gls GLS GLSAR": _lacks("generalised least squares", "GLS"),
        "rlm RLM quantreg rq": _lacks("fits that resist outliers", "rlm and quantreg"),
        "compare_lr_test compare_lm_test": _lacks("this test", "the method of the same name"),
        "t_test_pairwise TukeyHSD": _lacks("pairwise comparisons", "t_test_pairwise"),
        "condition_number eigenvals": "mlrlib measures collinearity by .vif and .gvif. statsmodels has this one too.",
    }
)
_ARGUMENTS = _by_name(
    {
        "alpha": "Give the confidence level, which is 1 − α, as in level=0.95.",
        "formula data": 'For a formula, use lm("y ~ x", data). ols takes a design matrix and a response.',
        "newdata exog": "Give the new rows first, as in fit.predict(new).",
        "obs": 'For one new response, use fit.predict(new, interval="prediction").',
        "se_fit return_std": "For standard errors, use fit.predict_std_error(new).",
        "sample_weight": "Use weights=.",
        "cov_type vcov robust": 'For robust standard errors, use fit.robust("HC3").',
        "groups cov_kwds cluster maxlags": _COVARIANCES,
        "typ": "anova() is sequential (type I). To test each term given the others, use fit.drop1().",
        "subset": "Choose the rows first, as in data[data.x > 0].",
        "missing na_action": "Rows with a missing value are always dropped.",
        "fit_intercept": "lm fits an intercept unless the formula has - 1. ols uses X as it is given.",
        "offset": "Write it in the formula, as in y ~ x + offset(z).",
        "family": _GLM,
        "contrasts": CONTRASTS,
        "nsim n_resamples R": "Use repeats=.",
        "random_state": "Use seed=.",
        "trace": "step prints nothing, and returns the chosen fit.",
    }
)
#: Methods that take an argument elsewhere, and none here.
_WITHOUT_ARGUMENTS = {
    "Fit.f_test": 'It tests all the slopes. For another hypothesis, use fit.linear_hypothesis("x = z").',
    "Fit.anova": "To compare two fits, use the function anova(reduced, full).",
}
#: Functions that a formula may have in R or statsmodels.
FUNCTIONS = _by_name(
    {
        "bs ns cr cc te ti s lo rcs spline pspline": _SPLINES,
        "lag lead shift diff L d": _lacks("time series models", "AutoReg and ARDL")
        + " To use an earlier row's value here, add it as a column, as in data['x'].shift().",
        "logit probit qlogis plogis expit": f"{_GLM} For the log odds of a proportion, write log(p / (1 - p)).",
        "cbind": _lacks("several responses at once", "MANOVA") + " Fit one at a time.",
        "Error": RANDOM_EFFECTS,
        "Treatment Sum Helmert Diff Poly contrasts": CONTRASTS,
        "contr.treatment contr.sum contr.helmert contr.poly contr.SAS": CONTRASTS,
        "boxcox bcPower": "Choose a power with fit.box_cox(), and write it out, as in y^0.5.",
        "Q": "Put `backticks` round a name that has spaces or symbols.",
        "standardize standardise zscore": "Use scale(x).",
        "ln": "Use log(x), which is the natural logarithm.",
        "pow": "Write a power as I(x^2).",
        "interaction": "Write an interaction as a:b.",
        "as.character as.category": "For categories, use factor(x).",
        "as.integer as.double float int": "Use as.numeric(x), or floor(x) to round down.",
    }
)
#: Kinds of robust covariance, in capitals.
COVARIANCES = _by_name(
    {
        "HAC NEWEY-WEST NEWEYWEST CLUSTER CLUSTERED CL CR0 CR1 CR2 HAC-PANEL HAC-GROUPSUM": _COVARIANCES,
        "HC4 HC4M HC5": "mlrlib offers only HC0 to HC3, as statsmodels does. R's sandwich package has the others.",
        "NONROBUST CONST": "For the usual standard errors, use the fit without robust().",
    }
)


def advice_on_attribute(name: str, known: list[str]) -> str:
    """What to use in place of `name`, on an object whose attributes are `known`."""
    for table in (_OUR_ATTRIBUTES, _OUR_RESULT_ATTRIBUTES):
        if name in table and _first_name(table[name]) in known:
            return f"Use .{table[name]}."
    if name in _OTHER_ATTRIBUTES:
        return _OTHER_ATTRIBUTES[name]
    if meant := misspelling_of(name, known):
        return f"Did you mean {meant!r}?"
    return f"Choose from: {', '.join(known)}."


def advice_on_function(name: str, known: list[str]) -> str:
    """The same for mlrlib itself. Many of R's functions are attributes of a fit here."""
    if name in _OUR_ATTRIBUTES:
        return f"Use fit.{_OUR_ATTRIBUTES[name]}."
    return advice_on_attribute(name, known)


def _first_name(code: str) -> str:
    return re.split(r"\W", code)[0]


class ExplainsOtherNames:
    """Asking an object of this class for an attribute that it lacks gives an error with our name for it."""

    if not TYPE_CHECKING:  # or a type checker would accept any attribute

        def __getattr__(self, name: str) -> NoReturn:
            message = f"{type(self).__name__!r} object has no attribute {name!r}."
            if not name.startswith("_"):
                public = [known for known in dir(self) if not known.startswith("_")]
                message += f" {advice_on_attribute(name, public)}"
            # With no name, Python adds no guess of its own, such as 'sse' for 'bse'.
            raise AttributeError(message, name=None)


def explains_other_arguments(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Add advice to the error for an argument that belongs to another library."""
    foreign = _ARGUMENTS.keys() - inspect.signature(function).parameters.keys()
    called = f"{function.__name__}()"

    @wraps(function)
    def explaining(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        for name in kwargs:
            if name in foreign:
                raise TypeError(f"{called} got an unexpected keyword argument {name!r}. {_ARGUMENTS[name]}")
        if len(args) > 1 and function.__qualname__ in _WITHOUT_ARGUMENTS:
            raise TypeError(f"{called} takes no arguments. {_WITHOUT_ARGUMENTS[function.__qualname__]}")
        return function(*args, **kwargs)

    return explaining
