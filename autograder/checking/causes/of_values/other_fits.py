"""The fits that a student may have used in place of the reference's: another level, variance, model or table."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd
import scipy

from autograder.checking.causes.finding import Finding
from autograder.checking.diagnose import listed
from mlrlib import Fit, lm
from mlrlib.design import INTERCEPT
from mlrlib.model import fit_design

_MOST_LEVELS_OF_A_FACTOR = 10
_LEVELS = (0.95, 0.9, 0.99, 0.8, 0.98, 0.975, 0.995)
#: A reference that uses one of these depends on the estimate of σ².
_USES_VARIANCE = {"std_error", "cov", "sigma", "conf_int", "t_value", "p_value", "statistic", "cooks_distance"}
_USES_INTERVAL = {"conf_int", "predict", "interval_ends"}
NORMAL_FOR_T = Finding("You used the normal distribution where the t distribution is needed. σ is only estimated.")
NO_LOG_OF_RESPONSE = Finding("Your model does not take the log of the response.")
LOG_BASE = Finding("You used logarithms to another base. The question needs natural logarithms.")
WRONG_DF = Finding(
    "The degrees of freedom are wrong. Count the observations, and every coefficient with the intercept."
)


@dataclass(frozen=True)
class FitChange:
    #: Changes of one topic may give the same value without disagreeing about its cause.
    topic: str
    finding: Finding
    #: It returns the fit itself if the change does not apply to it.
    apply: Callable[[Fit], Fit]


@dataclass(frozen=True)
class Model:
    """What a formula's fit was made from."""

    response: str
    terms: tuple[str, ...]
    table: pd.DataFrame
    weights: Any
    has_intercept: bool

    def fitted(self) -> Fit:
        terms = " + ".join(["1" if self.has_intercept else "0", *self.terms])
        return lm(f"{self.response} ~ {terms}", self.table, weights=self.weights)

    def columns_in(self, *texts: str) -> list[str]:
        words = set(re.findall(r"\w+", " ".join(texts)))
        return [column for column in self.table.columns if column in words]


def model_of(fit: Fit) -> Model | None:
    """None for a fit that has no formula."""
    source = fit.design.source
    if source is None:
        return None
    return Model(
        response=fit.design.response,
        terms=tuple(term for term in fit.design.terms if term != INTERCEPT),
        table=source.table,
        weights=source.weights.values if source.weights else None,
        has_intercept=fit.has_intercept,
    )


def fit_changes(fits: Sequence[Fit], names: Collection[str], may_name_terms: bool) -> Iterator[FitChange]:
    """The most likely come first. `names` are those that the reference uses.

    Where students choose their own models, the name of a term could give an answer away.
    """
    models = [model for fit in fits if (model := model_of(fit))]
    if not _USES_INTERVAL.isdisjoint(names):
        yield from _other_intervals()
    yield from _other_weights(models)
    yield from _other_scales(models)
    if models:
        finding = Finding("You coded a category's levels as numbers, so it has one slope. It needs indicator columns.")
        yield _refit("model", finding, _with_levels_as_numbers)
    if "loo_error" in names:
        yield from _other_errors()
    yield from _other_terms(models, may_name_terms)
    if not (_USES_VARIANCE | _USES_INTERVAL).isdisjoint(names):
        yield from _other_variances(is_robust="robust" in names)
    if len(fits) == 1:
        yield from _other_coefficients(fits[0])
        yield from _other_units()
    yield from _other_rows()
    yield from _replaced_terms(models, may_name_terms)


def with_attributes(fit: Fit, **attributes: Any) -> Fit:
    """The same fit, with other values for some of its properties and methods."""
    changed = type("Fit", (type(fit),), attributes)
    return changed(fit.design, fit.solution, fit.sandwich)  # type: ignore[no-any-return]


# Intervals


def _other_intervals() -> Iterator[FitChange]:
    def change(finding: Finding, level_for: Callable[[float, int], float]) -> FitChange:
        return FitChange("level", finding, partial(_at_level, level_for))

    yield change(
        Finding("You gave α where the confidence level is needed, or the reverse. The level is 1 − α."),
        lambda level, df: 1 - level,
    )
    yield change(
        Finding("Your interval has the wrong level, as it leaves all of α in each tail. Each should have half of α."),
        lambda level, df: 2 * level - 1,
    )
    for other in _LEVELS:
        message = f"This is a {100 * other:g}% interval, which is not the level that the question asks for."
        yield change(Finding(message, cause="The interval has the wrong level."), lambda *_, other=other: other)  # type: ignore[misc]
    yield change(NORMAL_FOR_T, lambda level, df: _level_of(scipy.special.ndtri((1 + level) / 2), df))
    for multiplier in (1.96, 2, 1.645, 1.65, 2.576, 2.58, 1):
        message = f"You used {multiplier} standard errors on each side. Use the t quantile for the question's level."
        finding = Finding(message, cause="A fixed number is used for the t quantile.")
        yield change(finding, lambda _, df, multiplier=multiplier: _level_of(multiplier, df))  # type: ignore[misc]
    for extra in (1, -1, 2):
        yield FitChange("df", WRONG_DF, partial(_at_level, partial(_level_with_more_df, extra)))
    yield FitChange(
        "kind of interval",
        Finding("You mixed up the confidence interval for the mean and the prediction interval for one observation."),
        _with_other_kind_of_interval,
    )


def _level_of(multiplier: float, df: int) -> float:
    return float(2 * scipy.special.stdtr(df, multiplier) - 1)


def _level_with_more_df(extra: int, level: float, df: int) -> float:
    return _level_of(scipy.special.stdtrit(df + extra, (1 + level) / 2), df)


def _at_level(level_for: Callable[[float, int], float], fit: Fit) -> Fit:
    def conf_int(self: Fit, level: float = 0.95) -> pd.DataFrame:
        return Fit.conf_int(self, level_for(level, self.df_resid))

    def predict(self: Fit, new: Any = None, interval: Any = None, level: float = 0.95, **options: Any) -> Any:
        return Fit.predict(self, new, interval, level_for(level, self.df_resid), **options)

    return with_attributes(fit, conf_int=conf_int, predict=predict)


def _with_other_kind_of_interval(fit: Fit) -> Fit:
    def predict(self: Fit, new: Any = None, interval: Any = None, *arguments: Any, **options: Any) -> Any:
        other: Any = {"confidence": "prediction", "prediction": "confidence"}.get(interval)
        return Fit.predict(self, new, other, *arguments, **options)

    return with_attributes(fit, predict=predict)


# Variances and errors


def _other_variances(is_robust: bool) -> Iterator[FitChange]:
    if is_robust:
        for kind in ("HC0", "HC1", "HC2", "HC3"):
            finding = Finding(f"You used the {kind} sandwich estimator. The question asks for another kind.")
            yield FitChange("covariance", finding, partial(_with_sandwich, kind))
        finding = Finding("You used the usual covariance s²(XᵀX)⁻¹. The question asks for a sandwich estimator.")
        yield FitChange("covariance", finding, partial(_with_sandwich, None))
        return
    finding = Finding("You used a sandwich estimator. The question needs the usual covariance, s²(XᵀX)⁻¹.")
    yield FitChange("covariance", finding, Fit.robust)
    divisors: dict[str, Callable[[Fit], int]] = {
        "n − p": lambda fit: fit.df_resid + 1,
        "n": lambda fit: fit.n,
        "n − 1": lambda fit: fit.n - 1,
        "n − 2": lambda fit: fit.n - 2,
        "n − p − 2": lambda fit: fit.df_resid - 1,
    }
    for name, divisor in divisors.items():
        finding = Finding(f"This is what you get if you divide SSE by {name}, instead of by its degrees of freedom.")
        yield FitChange("df", finding, partial(_with_property, "sigma", partial(_sigma_with, divisor)))
        yield FitChange("df", finding, partial(_with_property, "df_resid", divisor))
    wrong_sigmas: dict[str, Callable[[Fit], float]] = {
        "You left out the factor s², the estimate of the error variance.": lambda fit: 1.0,
        "You used s where s² is needed.": lambda fit: (fit.sse / fit.df_resid) ** 0.25,
        "You used s² where s is needed.": lambda fit: fit.sse / fit.df_resid,
        "You estimated σ² from the spread of the response, and not from the residuals.": lambda fit: fit.y.std(),
    }
    for message, sigma in wrong_sigmas.items():
        yield FitChange("df", Finding(message), partial(_with_property, "sigma", sigma))


def _sigma_with(divisor: Callable[[Fit], int], fit: Fit) -> float:
    return float(np.sqrt(fit.sse / divisor(fit)))


def _other_errors() -> Iterator[FitChange]:
    errors: dict[str, Callable[[Fit], Any]] = {
        "This is the sum of the squared errors. The question asks for their mean.": lambda fit: np.sum(
            fit.loo_residuals**2
        ),
        "This is s², from the residuals of the whole fit. No observation has been left out.": lambda fit: fit.sigma**2,
        "This is the mean absolute error. The errors should be squared.": lambda fit: fit.loo_residuals.abs().mean(),
        "You divided the squared residuals by 1 − h. That factor should be squared too.": lambda fit: np.mean(
            fit.loo_residuals * fit.residuals
        ),
    }
    for message, error in errors.items():
        yield FitChange("error", Finding(message), partial(_with_property, "loo_error", error))


def _with_property(name: str, value: Callable[[Fit], Any], fit: Fit) -> Fit:
    return with_attributes(fit, **{name: property(value)})


def _with_sandwich(kind: str | None, fit: Fit) -> Fit:
    return with_attributes(fit, robust=lambda self, *_, **__: Fit.robust(self, kind) if kind else self)


# Models


def _refit(topic: str, finding: Finding, change: Callable[..., Model], *arguments: Any) -> FitChange:
    def apply(fit: Fit) -> Fit:
        model = model_of(fit)
        changed = model and change(model, *arguments)
        return fit if changed is None or changed is model else changed.fitted()

    return FitChange(topic, finding, apply)


def _other_weights(models: Sequence[Model]) -> Iterator[FitChange]:
    if all(model.weights is None for model in models):
        return
    powers = {
        0: "Your fit has no weights.",
        -1: "Your weights are upside down. A weight is 1 divided by the variance.",
        2: "Your weights are the squares of the right ones. If you rescale the rows, as `np.polyfit` does with its "
        "`w`, each row's factor is the square root of its weight.",
        0.5: "Your weights are the square roots of the right ones. A weight is 1 divided by the variance.",
        -2: "Your weights are upside down, and squared. A weight is 1 divided by the variance.",
        -0.5: "Your weights are standard deviations. A weight is 1 divided by the variance.",
    }
    for power, message in powers.items():
        yield _refit("weights", Finding(message), _with_power_of_weights, power)
    finding = Finding("You rescaled the rows, but not the column of ones. It must be rescaled with the other columns.")
    yield FitChange("weights", finding, _with_ones_not_rescaled)


def _with_ones_not_rescaled(fit: Fit) -> Fit:
    design = fit.design
    if design.weights is None or design.intercept is None:
        return fit
    X = design.X.copy()
    X[:, design.intercept] /= design.root_weights
    return fit_design(replace(design, X=X))


def _with_power_of_weights(model: Model, power: float) -> Model:
    return model if model.weights is None else replace(model, weights=model.weights**power)


def _other_scales(models: Sequence[Model]) -> Iterator[FitChange]:
    text = " ".join(part for model in models for part in (model.response, *model.terms))
    if "log(" in text:
        for base in ("log10(", "log2("):
            yield _refit("scale", LOG_BASE, _rewritten, base, base)
        yield _refit("scale", LOG_BASE, _rewritten, "log(", "log10(")
        yield _refit(
            "scale", Finding("Your model does not take the log of a predictor that needs it."), _rewritten, "log(", "I("
        )
        yield _refit("scale", NO_LOG_OF_RESPONSE, _rewritten, "I(", "log(")
        yield _refit(
            "scale", Finding("Your model takes no logs, but the question's model does."), _rewritten, "I(", "I("
        )
    elif models:
        finding = Finding("You took the log of the response, which the question's model does not.")
        yield _refit("scale", finding, lambda model: replace(model, response=f"log({model.response})"))


def _rewritten(model: Model, in_response: str, in_terms: str) -> Model:
    """With other functions in place of "log("."""
    terms = tuple(term.replace("log(", in_terms) for term in model.terms)
    return replace(model, response=model.response.replace("log(", in_response), terms=terms)


def _other_terms(models: Sequence[Model], may_name_terms: bool) -> Iterator[FitChange]:
    if not models:
        return
    finding = Finding("Your fit has no intercept. Its design matrix needs a column of ones.")
    yield _refit("model", finding, lambda model: replace(model, has_intercept=False))
    terms = _terms_of(models)
    for term in terms:
        yield _refit("model", left_out([term] if may_name_terms else []), _without, [term])
    spare = _spare_columns(models)
    for column in spare:
        yield _refit("model", added([column] if may_name_terms else []), _with, [column])
    if len(spare) > 1:
        yield _refit(
            "model",
            Finding("Your model has all of the table's predictors. The question needs a smaller model."),
            _with,
            spare,
        )
    if len(terms) > 2 and len(models) == 1:
        finding = Finding(
            "This comes from a simple regression. The question needs the other predictors in the model too."
        )
        for term in terms:
            yield _refit("model", finding, _without, [other for other in terms if other != term])


def left_out(terms: Sequence[str]) -> Finding:
    cause = "Your model leaves out a term that the question's model has."
    return Finding(f"Your model leaves out {listed(terms)}." if terms else cause, cause=cause)


def added(terms: Sequence[str]) -> Finding:
    cause = "Your model has a term that the question's model does not."
    return Finding(
        f"Your model has {listed(terms)}, which the question's model does not." if terms else cause, cause=cause
    )


def _replaced_terms(models: Sequence[Model], may_name_terms: bool) -> Iterator[FitChange]:
    if len(models) == 1:
        (model,) = models
        if len(model.terms) == 1:
            finding = Finding("The response and the predictor are swapped. The response goes on the left of `~`.")
            yield _refit("model", finding, lambda old: replace(old, response=old.terms[0], terms=(old.response,)))
        if not model.terms:
            for column in _spare_columns(models):
                yield _refit("model", other_column(column), lambda old, new: replace(old, response=new), column)
    else:
        if len(models) == 2:
            smaller, larger = sorted((model.terms for model in models), key=len)
            finding = Finding("Your smaller model keeps a term that it should leave out.")
            tested = [term for term in larger if term not in smaller]
            for term in tested:
                yield _refit("model", finding, _with_in_one_model, smaller, term)
            if len(tested) > 1:
                finding = Finding("You added the predictors up into one column. Each needs a coefficient of its own.")
                yield _refit("model", finding, _with_sum_of, tested)
        else:
            finding = Finding("One of your models keeps a term from the model before it, which it should not have.")
            for before, model in pairwise(models):
                for term in [term for term in before.terms if term not in model.terms]:
                    yield _refit("model", finding, _with_in_one_model, model.terms, term)
        for terms in dict.fromkeys(model.terms for model in models):
            for term in terms:
                finding = Finding("One of your models leaves out a term that it should have.")
                yield _refit("model", finding, _without_in_one_model, terms, term)
    for term in _terms_of(models):
        for column in _spare_columns(models):
            cause = "Your model has one predictor in place of another."
            message = f"Your model has `{column}` in place of `{term}`." if may_name_terms else cause
            yield _refit("model", Finding(message, cause=cause), _with_in_place_of, term, column)


def other_column(column: str) -> Finding:
    return Finding(f"You used the column `{column}`, where another is needed.", cause="You used the wrong column.")


def _terms_of(models: Sequence[Model]) -> list[str]:
    return list(dict.fromkeys(term for model in models for term in model.terms))


def _spare_columns(models: Sequence[Model]) -> list[str]:
    """Those of the table that could be predictors, and that no model uses."""
    first = models[0]
    used = first.columns_in(first.response, *_terms_of(models))
    return [
        name
        for name, column in first.table.items()
        if isinstance(name, str) and name.isidentifier() and name not in used
        if pd.api.types.is_numeric_dtype(column) or column.nunique() <= _MOST_LEVELS_OF_A_FACTOR
    ]


def _without(model: Model, terms: Collection[str]) -> Model:
    kept = tuple(term for term in model.terms if term not in terms and not set(term.split(":")) & set(terms))
    return model if kept == model.terms else replace(model, terms=kept)


def _without_in_one_model(model: Model, its_terms: tuple[str, ...], term: str) -> Model:
    return _without(model, [term]) if model.terms == its_terms else model


def _with_in_one_model(model: Model, its_terms: tuple[str, ...], term: str) -> Model:
    return _with(model, [term]) if model.terms == its_terms else model


def _with(model: Model, columns: Sequence[str]) -> Model:
    return replace(model, terms=(*model.terms, *columns))


def _with_sum_of(model: Model, terms: Sequence[str]) -> Model:
    rest = _without(model, terms)
    return model if rest is model else _with(rest, [f"I({' + '.join(terms)})"])


def _with_in_place_of(model: Model, old: str, new: str) -> Model:
    return replace(model, terms=tuple(new if term == old else term for term in model.terms))


# Tables


def _other_units() -> Iterator[FitChange]:
    finding = Finding("You standardised the predictors, so your slopes are per standard deviation. Keep their units.")
    for ddof in (1, 0):
        yield _refit("units", finding, _with_predictors, lambda x, ddof=ddof: (x - x.mean()) / x.std(ddof=ddof))
    finding = Finding("You centred the predictors, which changes the meaning of the intercept. Use them as they are.")
    yield _refit("units", finding, _with_predictors, lambda x: x - x.mean())


def _other_rows() -> Iterator[FitChange]:
    for which, rows in (("first", slice(1, None)), ("last", slice(-1))):
        message = f"Your fit leaves out the table's {which} row. Python counts from 0, and a slice leaves out its end."
        yield _refit("rows", Finding(message), _with_rows, rows)
    finding = Finding("You dropped every row with a missing value, even in a column that the model does not use.")
    yield _refit("rows", finding, _with_complete_rows)


def _with_predictors(model: Model, change: Callable[[pd.Series], pd.Series]) -> Model:
    columns = model.table[model.columns_in(*model.terms)].select_dtypes("number")
    return replace(model, table=model.table.assign(**{str(name): change(column) for name, column in columns.items()}))


def _with_levels_as_numbers(model: Model) -> Model:
    factors = model.table[model.columns_in(*model.terms)].select_dtypes(exclude="number")
    codes = {str(name): pd.Categorical(column).codes for name, column in factors.items() if column.nunique() > 2}
    return replace(model, table=model.table.assign(**codes)) if codes else model


def _with_rows(model: Model, rows: Any) -> Model:
    return replace(model, table=model.table[rows], weights=None if model.weights is None else model.weights[rows])


def _with_complete_rows(model: Model) -> Model:
    is_complete = model.table.notna().all(axis=1).to_numpy()
    return model if is_complete.all() else _with_rows(model, is_complete)


# Coefficients


def _other_coefficients(fit: Fit) -> Iterator[FitChange]:
    finding = Finding("You used rounded coefficients. Keep their full precision: take them from the fit by code.")
    for decimals in (1, 2, 3, 4):
        rounded = partial(lambda places, fit: Fit.coef.fget(fit).round(places), decimals)  # type: ignore[attr-defined]
        yield FitChange("rounding", finding, partial(_with_property, "coef", rounded))
    finding = Finding(
        "Your numbers belong to the wrong terms of the model. Check each label or index, and where the intercept is."
    )
    positions = list(range(len(fit.design.columns)))
    orders = [positions[1:] + positions[:1], positions[-1:] + positions[:-1]]
    for i, j in sorted(combinations(positions, 2), key=lambda pair: pair[1] - pair[0]):
        orders.append([{i: j, j: i}.get(position, position) for position in positions])
    for order in orders:
        yield FitChange("term", finding, partial(_with_columns_in_order, order))


def _with_columns_in_order(order: list[int], fit: Fit) -> Fit:
    """The columns move and their labels stay, so each label gets another term's numbers."""
    return fit_design(replace(fit.design, X=fit.design.X[:, order]))
