"""The neighbours of a right value: what the exercise's own reference gives after one small change."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
import scipy

import mlrlib
from autograder.checking.attempt import Failure
from autograder.checking.causes.finding import Finding
from autograder.checking.causes.of_values.other_fits import (
    LOG_BASE,
    NORMAL_FOR_T,
    WRONG_DF,
    FitChange,
    fit_changes,
    other_column,
    with_attributes,
)
from autograder.checking.causes.of_values.other_results import other_results
from autograder.checking.causes.of_values.quantities import LEVELS, mistaken_for
from autograder.checking.causes.of_values.rebuilding import Reference, WithAttributes
from autograder.checking.trial import Trial
from mlrlib import Fit

#: The work allowed for one exercise, where a fit of a small table counts 1. It is a count and not a time, so that the
#: same value gets the same reply on any computer.
_MOST_WORK = 150
_ROWS_OF_SMALL_TABLE = 5000
#: Only a reference that is slow for some other reason reaches this limit on CPU time.
SECONDS = 0.6
_TAIL = Finding("You took the wrong tail of the distribution.")
_DENSITY = Finding("You used the height of the density. A probability is an area under it.")
#: For a function that the reference uses: what a student may have used instead.
_OTHER_FUNCTIONS = {
    "log": {"log10": LOG_BASE, "log2": LOG_BASE, "positive": Finding("A logarithm is missing.")},
    "log10": {"log": Finding("You used natural logarithms, but the question needs base 10.")},
    "exp": {"positive": Finding("Your answer is still on the log scale. Transform it back to the original units.")},
    "sqrt": {"positive": Finding("A square root is missing. For example, a variance is used for a standard error.")},
    "sf": {"cdf": _TAIL, "pdf": _DENSITY},
    "cdf": {"sf": _TAIL, "pdf": _DENSITY},
    "ppf": {"isf": _TAIL},
    "isf": {"ppf": _TAIL},
}
_Reference = Callable[..., Any]


@dataclass(frozen=True)
class Neighbour:
    #: Neighbours of one topic may have the same value without disagreeing about its cause.
    topic: str
    finding: Finding
    value: Any


@dataclass(frozen=True)
class Neighbourhood:
    neighbours: Sequence[Neighbour] = ()
    #: The other results of the reference's models.
    results: Sequence[Neighbour] = ()
    #: The models that the reference fits, and the variables and attributes that it uses.
    fits: Sequence[Fit] = ()
    names: frozenset[str] = frozenset()


def neighbourhood_of(trial: Trial) -> Neighbourhood:
    """It is remembered, since every student's wrong value is compared with the same neighbours."""
    if known := trial.exercise.neighbours:
        neighbours = [Neighbour(topic, Finding(message, cause), value) for topic, message, cause, value in known]
        return Neighbourhood(neighbours)
    if not isinstance(trial.exercise.reference, FunctionType):
        return Neighbourhood()
    return _remembered(_ByInputs((trial.exercise.reference, trial.table, repr(trial.given)), trial))


@dataclass(frozen=True)
class _ByInputs:
    inputs: tuple[Any, ...]
    trial: Trial = field(compare=False)


@lru_cache(maxsize=64)
def _remembered(key: _ByInputs) -> Neighbourhood:
    try:
        return _Search(key.trial, Reference(key.inputs[0])).neighbourhood()
    except Exception:  # an instructor's reference may be any code, and it needs no neighbours to be graded
        return Neighbourhood()


@dataclass
class _Search:
    trial: Trial
    reference: Reference
    fits: list[Fit] = field(default_factory=list)
    work: float = 0

    def neighbourhood(self) -> Neighbourhood:
        start = time.thread_time()
        if self._value(self.reference.rebuilt(variable=partial(_with_fits_changed, self._recorded))) is None:
            return Neighbourhood()
        usual_seconds = time.thread_time() - start
        neighbours = []
        for topic, finding, changed_reference in self._changes():
            if self.work > _MOST_WORK or time.thread_time() + usual_seconds > start + SECONDS:
                break
            self.work += 0.3 + sum(map(_work_of, self.fits)) / 3
            if (value := self._value(changed_reference)) is not None:
                neighbours.append(Neighbour(topic, finding, value))
        results = [
            Neighbour(words, Finding(f"This is {words}. The question asks for something else."), value)
            for words, value in other_results(self.fits)
        ]
        return Neighbourhood(neighbours=neighbours, results=results, fits=self.fits, names=self.reference.names)

    def _recorded(self, make: Callable[[], Fit]) -> Fit:
        self.fits.append(make())
        return self.fits[-1]

    def _value(self, reference: _Reference) -> Any:
        (result,) = self.trial.results(reference)
        return None if isinstance(result, Failure) else result

    def _changes(self) -> Iterator[tuple[str, Finding, _Reference]]:
        yield from self._other_names()
        yield from self._other_distributions()
        yield from self._other_constants()
        is_personal = bool(self.trial.exercise.parameters)
        for change in fit_changes(self.fits, self.reference.names, may_name_terms=not is_personal) if self.fits else ():
            yield from self._with_other_fits(change)

    def _other_names(self) -> Iterator[tuple[str, Finding, _Reference]]:
        for name in sorted(self.reference.names):
            for other, finding in _OTHER_FUNCTIONS.get(name, {}).items():
                yield "scale", finding, self._refitted(names={name: other})
            for other, words in mistaken_for(name):
                finding = Finding(f"You used {words}, where the question needs another quantity.")
                is_of_fit = hasattr(Fit, name) or name == "statistic"
                rebuilt = partial(self._with_fits, self.fits) if is_of_fit else self._refitted
                yield "quantity", finding, rebuilt(names={name: other})

    def _other_distributions(self) -> Iterator[tuple[str, Finding, _Reference]]:
        if "t" not in self.reference.names:
            return
        yield "level", NORMAL_FOR_T, self._with_t(lambda method, x, df: method(x, np.inf))
        for extra in (1, -1, 2, 3, 4, 5):
            yield "df", WRONG_DF, self._with_t(lambda method, x, df, extra=extra: method(x, df + extra))
        if not self.reference.names.isdisjoint(("sf", "cdf")):
            finding = Finding("This is the t statistic. The question asks for the probability that goes with it.")
            yield "quantity", finding, self._with_t(lambda method, x, df: x)

    def _other_constants(self) -> Iterator[tuple[str, Finding, _Reference]]:
        has_quantile = not self.reference.names.isdisjoint(("ppf", "isf", "interval", "t_critical"))
        finding = Finding("Your quantile is for the wrong probability. Check the level, and how much is in each tail.")
        for constant in self.reference.constants:
            if has_quantile and constant in LEVELS:
                for level in LEVELS:
                    yield "level", finding, self._with_fits(self.fits, constants={constant: level})
            elif constant in self._columns and not self.fits:
                for column in self._columns:
                    yield "column", other_column(column), self.reference.rebuilt(constants={constant: column})

    @cached_property
    def _columns(self) -> list[str]:
        """Those of the tables that the reference is given, loads or finds in its file."""
        variables = self.reference.function.__globals__
        values = [variables.get(name) for name in sorted(self.reference.names)]
        values += [value() for value in values if getattr(value, "__module__", "") == "mlrlib.data" and callable(value)]
        values += self.trial.results(lambda *arguments: next(iter(arguments), None))
        return [str(column) for value in values if isinstance(value, pd.DataFrame) for column in value.columns]

    def _with_other_fits(self, change: FitChange) -> Iterator[tuple[str, Finding, _Reference]]:
        try:
            changed = [change.apply(fit) for fit in self.fits]
        except (ArithmeticError, LookupError, TypeError, ValueError, mlrlib.RegressionError):
            return
        pairs = list(zip(changed, self.fits, strict=True))
        if all(new is old for new, old in pairs):
            return
        self.work += sum(_work_of(new) for new, old in pairs if new.design is not old.design)
        yield change.topic, change.finding, self._with_fits(changed)
        # The reference may take the coefficients by position, where a student would take them by name.
        is_by_position = not self.reference.names.isdisjoint(("to_numpy", "iloc", "values"))
        if is_by_position and len(pairs) == 1 and len(changed[0].design.columns) != len(self.fits[0].design.columns):
            with suppress(ValueError):
                yield change.topic, change.finding, self._with_fits([_with_terms_of(self.fits[0], changed[0])])

    def _with_fits(self, fits: Sequence[Fit], **changes: Any) -> _Reference:
        """The reference, with these in place of the fits that it makes."""
        remaining = iter(fits)
        return self.reference.rebuilt(variable=partial(_with_fits_changed, lambda _: next(remaining)), **changes)

    def _refitted(self, **changes: Any) -> _Reference:
        self.work += sum(map(_work_of, self.fits))
        return self.reference.rebuilt(**changes)

    def _with_t(self, use: Callable[..., Any]) -> _Reference:
        return self._refitted(variable=partial(_with_t_changed, use))


def _work_of(fit: Fit) -> float:
    return 0.6 + len(fit.design.columns) / 6 + fit.n / _ROWS_OF_SMALL_TABLE


def _with_fits_changed(fit_for: Callable[[Callable[[], Fit]], Fit], variable: Any) -> Any:
    """`fit_for` takes a function that makes the reference's fit, and returns the fit to use."""
    if variable is mlrlib.lm or variable is mlrlib.ols:
        return lambda *args, **kwargs: fit_for(lambda: variable(*args, **kwargs))
    if variable is mlrlib:
        fitters = {name: _with_fits_changed(fit_for, getattr(mlrlib, name)) for name in ("lm", "ols")}
        return WithAttributes(mlrlib, **fitters)
    return fit_for(lambda: variable) if isinstance(variable, Fit) else variable


def _with_terms_of(original: Fit, fit: Fit) -> Fit:
    """The fit, with one entry for each of the original's terms. A term that it lacks has 0."""
    terms = list(original.design.columns)
    return with_attributes(
        fit,
        coef=fit.coef.reindex(terms, fill_value=0),
        std_error=fit.std_error.reindex(terms, fill_value=0),
        cov=fit.cov.reindex(index=terms, columns=terms, fill_value=0),
    )


def _with_t_changed(use: Callable[..., Any], variable: Any) -> Any:
    """The variable, with `use(method, x, df)` in place of each method of any t distribution that it holds."""
    t = scipy.stats.t
    if variable is scipy:
        return WithAttributes(scipy, stats=_with_t_changed(use, scipy.stats))
    if variable is scipy.stats:
        return WithAttributes(scipy.stats, t=_with_t_changed(use, t))
    if variable is t:
        return WithAttributes(t, **{name: partial(use, getattr(t, name)) for name in ("sf", "cdf", "ppf", "isf")})
    return variable
