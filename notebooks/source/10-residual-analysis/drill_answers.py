"""A second route to the key of each drill of lecture 10, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson

from tests.shown import as_number, numbers_after, orthonormal_columns, tables


def _size(text):
    (n,) = numbers_after("has data on", text)
    predictors = re.search(r"The predictors are (.*?)\. The data", text)[1]
    return int(n), predictors.count("`") // 2


def _points(axes, layer=0):
    return np.asarray(axes.collections[layer].get_offsets()).T


def _first_match(text, rules):
    return next(result for pattern, result in rules if re.search(pattern, text))


def _pattern(x, e, in_order):
    x = stats.zscore(x)
    line = sm.OLS(e, sm.add_constant(x)).fit()
    curve = sm.OLS(e, np.vander(x, 3)).fit()
    if in_order and durbin_watson(e) < 1:
        return "serially"
    if curve.compare_f_test(line)[1] < 1e-6:
        return "curvature"
    worst = np.abs(e).argmax()
    if het_breuschpagan(np.delete(e, worst), sm.add_constant(np.delete(x, worst)))[1] < 0.005:
        return "unequal"
    if stats.skewtest(np.delete(e, worst)).pvalue < 0.001:
        return "skewed"
    return "outlier" if line.outlier_test()[:, 2].min() < 0.001 else "No assumption"


def residual_plot_reading(shown):
    (axes,) = shown.axes
    harmless = "predictor has a skewed|response has a skewed|observed"
    harms = [
        (harmless, "can all be used"),
        ("clear U|arch|in between", "fitted values are biased"),
        ("fan out|spread|runs|day before", "usual standard errors are not"),
        ("tail|skewed", "prediction intervals are not"),
    ]
    remedies = [
        (harmless, "Keep the model"),
        ("clear U|arch|in between", "square of a predictor"),
        ("fan out|spread", "weighted"),
        ("runs|day before", "trend or a season"),
        ("tail|skewed", "root of the response"),
        ("largest residual|lowest studentized", "with and without"),
    ]
    return [
        shown.option(1, _pattern(*_points(axes), in_order="Order" in axes.get_xlabel())),
        shown.option(2, _first_match(shown.prompts[1], harms)),
        shown.option(3, _first_match(shown.prompts[2], remedies)),
    ]


def _shape(values):
    if stats.shapiro(values).pvalue > 0.3:
        return "close to normal"
    # Pearson's second coefficient of skewness, which one extreme value hardly changes.
    skewness = 3 * (values.mean() - np.median(values)) / values.std()
    if abs(skewness) > 0.45 and stats.skewtest(values).pvalue < 0.01 and min(-values.min(), values.max()) < 2.3:
        return "to the right" if skewness > 0 else "to the left"
    return "heavy" if stats.kurtosis(values) > 0 else "light"


def normal_qq_plot_reading(shown):
    (axes,) = (axes for axes in shown.axes if axes.get_title(loc="left") == "Residuals")
    _, residuals = _points(axes)
    needs = [("new response", "far from true"), ("unbiased|covariance", "holds exactly"), ("", "nearly true")]
    return [shown.option(1, _shape(residuals)), shown.option(2, _first_match(shown.prompts[1], needs))]


def _fit_with_first_observation(n, p, e, h, s):
    """A fit with this s, whose first observation has this residual and this leverage."""
    others = np.vstack([np.zeros(p + 1), orthonormal_columns(n - 1, p + 1)])
    first = np.eye(n)[0]
    centred = (first - 1 / n) / np.sqrt(1 - 1 / n)
    share = (h - 1 / n) / (1 - 1 / n)
    X = np.column_stack([np.ones(n), np.sqrt(share) * centred + np.sqrt(1 - share) * others[:, 0], others[:, 1:p]])
    own = sm.OLS(first, X).fit().resid
    y = own * e / own[0]
    y += np.sqrt(s**2 * (n - p - 1) - y @ y) * others[:, p]
    return sm.OLS(y, X).fit()


def residuals_and_outlier_test(shown):
    (s,), (e,), (h,) = (numbers_after(rf"\${name} =", shown.text) for name in ("s", "e_i", r"h_\{ii\}"))
    fit = _fit_with_first_observation(*_size(shown.text), e, h, s)
    X, y = fit.model.exog, fit.model.endog
    deleted = y[0] - X[0] @ sm.OLS(y[1:], X[1:]).fit().params
    t, _, corrected_p = fit.outlier_test(method="bonf")[0]
    conclusion = shown.option(4, "too large" if corrected_p < 0.05 else "could well")
    return [fit.get_influence().resid_studentized_internal[0], deleted, t, conclusion]


def cooks_distance_from_a_table(shown):
    n, p = _size(shown.text)
    ((_, *rows),) = tables(shown.text)
    distances = {}
    for row, r, h in rows:
        fit = _fit_with_first_observation(n, p, as_number(r) * np.sqrt(1 - float(h)), float(h), s=1)
        influence = fit.get_influence()
        distances[int(row)] = influence.cooks_distance[0][0]
    (asked,) = numbers_after("observation", shown.prompts[1])
    most = shown.option(3, f" {max(distances, key=distances.get)}$")
    return [2 * influence.hat_matrix_diag.mean(), distances[asked], most]


def unusual_point_in_a_plot(shown):
    (axes,) = shown.axes
    x, y = np.hstack([_points(axes, 1), _points(axes, 0)])
    fit, without = sm.OLS(y, sm.add_constant(x)).fit(), sm.OLS(y[1:], sm.add_constant(x[1:])).fit()
    influence = fit.get_influence()
    outlier = "is an outlier" if fit.outlier_test()[0, 2] < 0.05 else "not an outlier"
    leverage = "high" if influence.hat_matrix_diag[0] > 2 * influence.hat_matrix_diag.mean() else "low"
    if abs(influence.dfbetas[0, 1]) > 2:
        effect = "steeper" if abs(without.params[1]) > abs(fit.params[1]) else "less steep"
    else:
        effect = "fall a lot" if without.scale < 0.6 * fit.scale else "Neither"
    return [shown.option(1, outlier, leverage), shown.option(2, effect)]
