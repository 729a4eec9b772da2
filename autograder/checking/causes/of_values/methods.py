"""What is certainly wrong with a student's method, from what their statements call and fit."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from autograder.checking.causes.finding import Finding
from autograder.checking.causes.of_values.comparison import all_numbers, digits_in, is_rounded_from
from autograder.checking.causes.of_values.neighbours import Neighbourhood
from autograder.checking.causes.of_values.other_fits import NO_LOG_OF_RESPONSE, Model, added, left_out, model_of
from autograder.checking.causes.of_values.statements import OwnModel, ValueReport
from mlrlib import Fit

_FILLING = ("fillna", "ffill", "bfill", "interpolate")
#: Functions that have no part in a regression, with what they do.
_OTHER_METHODS = {
    **dict.fromkeys(("ttest_rel", "ttest_ind", "f_oneway"), "compares the means of columns or groups"),
    **dict.fromkeys(("mannwhitneyu", "wilcoxon", "kruskal"), "compares the ranks in columns or groups"),
    "ttest_1samp": "tests the mean of one column",
    "sem": "gives the standard error of a mean",
    "chi2_contingency": "tests a table of counts",
    **dict.fromkeys(("Ridge", "Lasso", "RidgeCV", "LassoCV"), "shrinks the coefficients, which least squares does not"),
    **dict.fromkeys(_FILLING, "makes up values for those that are missing"),
    "bootstrap": "gives an estimate from random samples",
    "train_test_split": "sets some of the rows aside",
}
_ONE_PREDICTOR_AT_A_TIME = ("pearsonr", "spearmanr", "linregress", "corr", "corrwith", "corrcoef", "polyfit")
_SOLVERS = {
    "lm",
    "ols",
    "OLS",
    "WLS",
    "wls",
    "fit",
    "lstsq",
    "solve",
    "inv",
    "pinv",
    "qr",
    "dot",
    "matmul",
    "curve_fit",
    "minimize",
}
_USES_T_OR_F = {"conf_int", "interval_ends", "t_critical", "t_test", "f_test", "partial_f_test", "linear_hypothesis"}
_USES_OF_DISTRIBUTION = ("cdf", "sf", "ppf", "isf", "interval")
_SIMULATION_ERROR = 0.3
_RETYPING_ERROR = 0.01


def wrong_method(report: ValueReport, reference: Neighbourhood) -> Finding | None:
    if not reference.fits:
        return None
    calls = set(report.calls) - reference.names
    if not any(model.table.isna().any(axis=None) for fit in reference.fits if (model := model_of(fit))):
        calls -= set(_FILLING)  # they change nothing in these data
    for name, purpose in _OTHER_METHODS.items():
        if name in calls:
            return Finding(
                f"`{name}` {purpose}. The question needs a result of the regression model, fitted to the data."
            )
    is_multiple = all(len(fit.design.terms) > 2 for fit in reference.fits)
    if not is_multiple or report.models or _SOLVERS.intersection(report.calls):
        return None
    for name in _ONE_PREDICTOR_AT_A_TIME:
        if name in calls and (report.uses_columns_alone or name in ("pearsonr", "linregress")):
            return Finding(
                f"`{name}` looks at one predictor at a time, and ignores the others. "
                "The question needs them together, in one model."
            )
    if report.uses_columns_alone:
        return Finding(
            "Your value comes straight from the table's columns, and no regression is fitted. "
            "The question needs a result of the model, which allows for the other predictors."
        )
    return None


def wrong_distribution(report: ValueReport, reference: Neighbourhood) -> Finding | None:
    """Only where no identity, such as t² = F, could make the student's distribution give the right value."""
    distributions = {"norm", "t", "f", "chi2", "ncf", "nct"}
    own = {name for name in distributions for use in _USES_OF_DISTRIBUTION if f"{name}.{use}" in report.calls}
    needed = distributions & reference.names if "stats" in reference.names else set()
    if not needed and reference.names & _USES_T_OR_F:
        needed = {"t", "f"}
    if own == {"norm"} and needed and "norm" not in needed:
        return Finding("You used the normal distribution, which is at best an approximation here. Use the exact one.")
    if len(own) == 1 and needed and "norm" not in needed and ("chi2" in own) != ("chi2" in needed):
        return Finding(f"`{own.pop()}` is not the distribution that this question needs.")
    return None


def wrong_model(own: Sequence[OwnModel], fits: Sequence[Fit], may_name_terms: bool) -> Finding | None:
    """A difference between all of the student's models and all of the reference's."""
    models = [model for fit in fits if (model := model_of(fit))]
    if not own or not models or len(models) < len(fits):
        return None
    columns = set(models[0].table.columns)
    own_columns = [_variables_in(model.terms) for model in own]
    own_responses = {model.response for model in own}
    if not columns.issuperset(_variables_in(own_responses).union(*own_columns)):
        return None  # the student has made columns of their own, which may hold anything
    right_columns = [_variables_in(model.terms) for model in models]
    responses = {model.response for model in models}
    if own_responses.isdisjoint(responses):
        return _other_response(own_responses, models[0]) if len(own_responses) == len(responses) == 1 else None
    sizes = {fit.n for fit in fits}
    if all(model.n not in sizes and model.n < 2 * max(sizes) for model in own):
        message = f"Your model is fitted to {own[0].n} rows, which are not the rows that the question needs."
        return Finding(message, cause="The model is fitted to the wrong rows.")
    if missing := sorted(set().union(*right_columns).difference(*own_columns)):
        return left_out(missing if may_name_terms else [])
    if extra := sorted(set.intersection(*own_columns).difference(*right_columns)):
        return added(extra if may_name_terms else [])
    return None


def inexact_method(report: ValueReport, reference: Neighbourhood, answer: Any, right: Any) -> Finding | None:
    """Why a value is near the right one, but not equal to it."""
    given = all_numbers(answer)
    wanted = all_numbers(right)
    if given.size != wanted.size or not given.size:
        return None
    error = np.max(np.abs(given / wanted - 1))
    if report.is_random and error < _SIMULATION_ERROR and "random" not in reference.names:
        return Finding("Your value comes from random numbers, so it is only an estimate. Work out the exact value.")
    if error < _RETYPING_ERROR:
        printed = [number for fit in reference.fits for number in _printed_numbers(fit)]
        for typed in report.typed_numbers:
            if digits_in(typed) >= 3 and any(is_rounded_from(abs(typed), abs(number)) for number in printed):
                return Finding(
                    f"You typed in {abs(typed)}, which is a rounded result. Take such numbers from the fit by code.",
                    cause="A rounded result is typed in.",
                )
    return None


def _other_response(own: set[str], right: Model) -> Finding | None:
    (response,) = own
    if _variables_in([response]) == _variables_in([right.response]) and response.startswith("I("):
        return None  # a hypothesis may be tested by subtracting it from the response
    if right.response == f"log({response})":
        return NO_LOG_OF_RESPONSE
    if len(_variables_in([response])) > 1:
        return None
    message = f"Your model's response is `{response}`, which is not the one that the question needs."
    return Finding(message, cause="The model has the wrong response.")


def _variables_in(terms: Iterable[str]) -> set[str]:
    """The names in these terms, apart from those of functions and their options."""
    return set(re.findall(r"\b(?!TRUE\b|FALSE\b)[^\W\d]\w*\b(?!\s*[(=])", " ".join(terms)))


def _printed_numbers(fit: Fit) -> list[float]:
    return [*fit.coef, *fit.std_error, *fit.cov.to_numpy().ravel(), fit.sse, fit.sigma, fit.r_squared, fit.aic]
