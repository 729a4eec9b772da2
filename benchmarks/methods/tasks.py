"""What is timed: the same task in mlrlib, R and statsmodels. A peer that has no equivalent is left out.

In each library, `fit` has every predictor, `small` lacks the last two numeric ones, `numeric` lacks the factor, and
`null` has only the intercept. `new` is the table itself. `repeats` and `draws` depend on the table's size.
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, fields

import mlrlib
from mlrlib import Fit, plots

#: How a fit holds its results for the library's own use. The reference does not offer these.
_INTERNAL = {"covariance", "influence", *(field.name for field in fields(Fit))}


@dataclass(frozen=True)
class Task:
    mlrlib: str
    r: str | None
    statsmodels: str | None = None
    #: For a method with a limit on the rows, the large table is cut to this many.
    most_rows: int | None = None
    #: Whether statsmodels refits without each row in turn, which would take hours on the large table.
    statsmodels_refits: bool = False
    #: A plot is also rendered as a PNG of 900 × 700.
    is_a_plot: bool = False


_INFLUENCE = "fit.get_influence()"
_PREDICTION = "fit.get_prediction(new)"
TASKS = [
    Task("fit.formula", "formula(fit)", "fit.model.formula"),
    Task("fit.X", "model.matrix(fit)", "fit.model.exog"),
    Task("fit.y", "model.response(model.frame(fit))", "fit.model.endog"),
    Task("fit.weights", "weights(fit)", "fit.model.weights"),
    Task("fit.n", "nobs(fit)", "fit.nobs"),
    Task("fit.has_intercept", "attr(terms(fit), 'intercept')", "fit.k_constant"),
    Task("fit.coef", "coef(fit)", "fit.params"),
    Task("fit.fitted", "fitted(fit)", "fit.fittedvalues"),
    Task("fit.residuals", "resid(fit)", "fit.resid"),
    Task("fit.weighted_residuals", "weighted.residuals(fit)", "fit.wresid"),
    Task("fit.xtx_inverse", "chol2inv(qr.R(fit$qr))", "fit.normalized_cov_params"),
    Task("fit.hat_matrix()", "tcrossprod(qr.Q(fit$qr))", "fit.model.exog @ fit.model.pinv_wexog", most_rows=2_000),
    Task("fit.sse", "deviance(fit)", "fit.ssr"),
    Task("fit.sst", "sum((table$y - mean(table$y))^2)", "fit.centered_tss"),
    Task("fit.ssr", "sum((fitted(fit) - mean(table$y))^2)", "fit.ess"),
    Task("fit.df_resid", "df.residual(fit)", "fit.df_resid"),
    Task("fit.df_total", "nobs(fit) - 1", "fit.nobs - 1"),
    Task("fit.df_model", "fit$rank - 1", "fit.df_model"),
    Task("fit.r_squared", "summary(fit)$r.squared", "fit.rsquared"),
    Task("fit.adj_r_squared", "summary(fit)$adj.r.squared", "fit.rsquared_adj"),
    Task("fit.sigma", "sigma(fit)", "np.sqrt(fit.scale)"),
    Task("fit.cov", "vcov(fit)", "fit.cov_params()"),
    Task("fit.corr", "cov2cor(vcov(fit))", "fit.cov_params() / np.outer(fit.bse, fit.bse)"),
    Task("fit.std_error", "coef(summary(fit))[, 2]", "fit.bse"),
    Task("fit.t_value", "coef(summary(fit))[, 3]", "fit.tvalues"),
    Task("fit.p_value", "coef(summary(fit))[, 4]", "fit.pvalues"),
    Task("fit.t_test('x1', 1)", "linearHypothesis(fit, 'x1 = 1')", "fit.t_test('x1 = 1')"),
    Task("fit.conf_int()", "confint(fit)", "fit.conf_int()"),
    Task("fit.f_test()", "summary(fit)$fstatistic", "fit.f_pvalue"),
    Task("fit.anova()", "anova(fit)", "sm.stats.anova_lm(fit)"),
    Task("fit.predict(new)", "predict(fit, new)", "fit.predict(new)"),
    Task(
        "fit.predict(new, 'prediction')",
        "predict(fit, new, interval = 'prediction')",
        f"{_PREDICTION}.conf_int(obs=True)",
    ),
    Task("fit.predict_std_error(new)", "predict(fit, new, se.fit = TRUE)", f"{_PREDICTION}.se_mean"),
    Task("fit.leverage", "hatvalues(fit)", f"{_INFLUENCE}.hat_matrix_diag"),
    Task("fit.standardized_residuals", "rstandard(fit)", f"{_INFLUENCE}.resid_studentized_internal"),
    Task(
        "fit.studentized_residuals",
        "rstudent(fit)",
        f"{_INFLUENCE}.resid_studentized_external",
        statsmodels_refits=True,
    ),
    Task("fit.cooks_distance", "cooks.distance(fit)", f"{_INFLUENCE}.cooks_distance"),
    Task("fit.dffits", "dffits(fit)", f"{_INFLUENCE}.dffits", statsmodels_refits=True),
    Task("fit.dfbetas", "dfbetas(fit)", f"{_INFLUENCE}.dfbetas", statsmodels_refits=True),
    Task("fit.loo_residuals", "rstandard(fit, type = 'predictive')", f"{_INFLUENCE}.resid_press"),
    Task("fit.loo_error", "mean(rstandard(fit, type = 'predictive')^2)", f"{_INFLUENCE}.ess_press"),
    Task("fit.vif", "diag(solve(cov2cor(vcov(fit)[-1, -1])))"),
    Task("fit.gvif", "vif(fit)"),
    Task("fit.shapiro_wilk()", "shapiro.test(resid(fit))", "scipy.stats.shapiro(fit.resid)", most_rows=5_000),
    Task("fit.robust().std_error", "sqrt(diag(vcovHC(fit)))", "fit.HC3_se"),
    Task("numeric.bootstrap(repeats)", "vcovBS(numeric, R = repeats)"),
    Task("fit.breusch_pagan()", "bptest(fit)", "sm.stats.het_breuschpagan(fit.resid, fit.model.exog)"),
    Task("fit.durbin_watson()", "dwtest(fit)"),  # statsmodels gives no p-value
    Task("fit.box_cox()", "summary(powerTransform(fit))"),
    Task("fit.linear_hypothesis('x1 = x2')", "linearHypothesis(fit, 'x1 = x2')", "fit.f_test('x1 = x2')"),
    Task("fit.drop1()", "drop1(fit, test = 'F')", "sm.stats.anova_lm(fit, typ=2)"),
    Task(
        "fit.update('. ~ . - x1')",
        "update(fit, . ~ . - x1)",
        "smf.ols(fit.model.formula + ' - x1', new).fit()",
    ),
    Task("fit.log_likelihood", "logLik(fit)", "fit.llf"),
    Task("fit.aic", "AIC(fit)", "fit.aic"),
    Task("fit.bic", "BIC(fit)", "fit.bic"),
    Task("str(fit.summary())", "capture.output(summary(fit))", "str(fit.summary())"),
    Task("anova(small, fit)", "anova(small, fit)", "sm.stats.anova_lm(small, fit)"),
    Task("partial_f_test(small, fit)", "anova(small, fit)", "fit.compare_f_test(small)"),
    Task("step(numeric)", "step(numeric, trace = 0)"),
    Task("step(null, numeric, direction='forward')", "step(null, formula(numeric), direction = 'forward', trace = 0)"),
    Task("step(null, numeric)", "step(null, formula(numeric), trace = 0)"),
    Task("simulate(numeric, repeats=draws)", "lm.fit(model.matrix(numeric), as.matrix(simulate(numeric, draws)))"),
    Task("fit.plot()", "{par(mfrow = c(2, 2)); plot(fit)}", is_a_plot=True),
    Task("plots.residuals_vs_fitted(fit)", "plot(fit, which = 1)", is_a_plot=True),
    Task("plots.histogram(fit)", "hist(resid(fit))", is_a_plot=True),
    Task("plots.qq(fit)", "plot(fit, which = 2)", "sm.qqplot(fit.resid, line='q')", is_a_plot=True),
    Task("plots.influence(fit)", "plot(fit, which = 5)", is_a_plot=True),
    Task("plots.added_variable(fit, 'x1')", "avPlot(fit, 'x1')", is_a_plot=True),
    Task("plots.coefficient_intervals(numeric)", None, is_a_plot=True),
    Task("plots.prediction_bands(numeric, new, 'x1')", None, is_a_plot=True),
]


def untimed() -> list[str]:
    """The public methods of a fit, and public functions that take one, that no task uses."""
    wanted = {f".{name}" for name in dir(Fit) if not name.startswith("_") and name not in _INTERNAL}
    for module, prefix in ((mlrlib, ""), (plots, "plots.")):
        functions = [name for name in module.__all__ if inspect.isfunction(getattr(module, name))]
        wanted |= {f"{prefix}{name}" for name in functions if _takes_a_fit(getattr(module, name))}
    return sorted(wanted - {_subject(task) for task in TASKS})


def _takes_a_fit(function: Callable[..., object]) -> bool:
    return any("Fit" in str(parameter.annotation) for parameter in inspect.signature(function).parameters.values())


def _subject(task: Task) -> str:
    """Such as .coef, step or plots.qq."""
    return re.split(r"(?<=\w)\.(?<!plots\.)|\(", re.sub(r"^(str\()?(fit|numeric)(?=\.)", "", task.mlrlib))[0]
