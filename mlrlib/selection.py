"""Stepwise selection, as in R's step. Tests and intervals from the chosen fit do not allow for the selection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np

from mlrlib import inference, revision
from mlrlib.column_space import part_outside
from mlrlib.design import Design, with_columns
from mlrlib.diagnostics import is_exact
from mlrlib.errors import CollinearityError, RegressionError
from mlrlib.formula import Candidates, Term, formula_of, from_source, has_dot, predictor_columns, term_label
from mlrlib.formula.expressions import names_in
from mlrlib.model import Fit, fit_design
from mlrlib.other_names import explains_other_arguments

Direction = Literal["both", "backward", "forward"]
_LEAST_GAIN = 1e-7


@dataclass(frozen=True)
class _Move:
    """A term to drop or to add, and the model that would result."""

    sse: float
    n_coefficients: int
    dropped: str | None = None
    added: Term | None = None


@explains_other_arguments
def step(
    fit: Fit,
    scope: str | Fit | None = None,
    *,
    lower: str | Fit | None = None,
    direction: Direction | None = None,
    k: float = 2,
) -> Fit:
    """Drop or add the one term that lowers n log(SSE / n) + k × (number of coefficients) most, until none does.

    k = 2 is AIC, and k = log(n) is BIC. `scope` and `lower` are the largest and smallest models, as fits or as
    formulas such as "~ . + x", in which a dot stands for the terms of `fit`. The direction is "both" if there is a
    scope, and otherwise "backward". Every model is fitted to the same observations as `fit`.

    >>> step(lm("Price ~ Food + Decor + Service + East", load_nyc())).formula
    'Price ~ Food + Decor + East'
    """
    direction = direction or ("backward" if scope is None else "both")
    _require_settings(fit, direction, k)
    scope, lower = _as_formula(scope), _as_formula(lower)
    required = [] if lower is None else _terms(fit, lower)
    offered = [] if scope is None and direction == "backward" else _terms(fit, scope or "~ .")
    if required and (outside := _absent(required, _terms(fit, "~ ."))):
        raise RegressionError(f"lower has {term_label(outside[0])!r}, which the fit lacks. Add it to the fit first.")
    if scope is not None and (outside := _absent(_terms(fit, "~ ."), offered)):
        raise RegressionError(f"The fit has {term_label(outside[0])!r}, which scope lacks. Start scope with '~ . +'.")
    if direction != "backward" and not _absent(offered, _terms(fit, "~ .")):
        _refuse_empty_scope(fit, scope, direction)

    def criterion(move: _Move) -> float:
        return float(fit.n * np.log(max(move.sse, np.finfo(float).tiny)) + k * move.n_coefficients)

    candidates = None if direction == "backward" else Candidates(revision.require_source(fit.design), fit.design.kept)
    current, visited = fit, {fit.design.columns}
    while not is_exact(current.design, current.sigma):
        moves = [] if direction == "forward" else list(_drops(current, required))
        if candidates:
            moves += _additions(current, offered, candidates)
        lowest = min(map(criterion, moves), default=np.inf)
        if lowest > criterion(_Move(current.sse, len(current.coef))) - _LEAST_GAIN:
            break
        # In a tie, the first move wins, whatever the rounding error.
        best = next(move for move in moves if criterion(move) <= lowest + _LEAST_GAIN / 10)
        following = _after(current, best)
        if following.design.columns in visited:
            break
        visited.add(following.design.columns)
        current = following
    return current.robust(fit.sandwich.kind) if fit.sandwich else current


def _require_settings(fit: Fit, direction: str, k: float) -> None:
    if not isinstance(fit, Fit):
        raise RegressionError("step starts from a fit, as in step(lm('y ~ x + z', data)).")
    if direction not in ("both", "backward", "forward"):
        raise RegressionError(f"direction must be 'both', 'backward' or 'forward', not {direction!r}.")
    if not (isinstance(k, Real) and 0 <= k < np.inf):
        raise RegressionError("k is the penalty for each coefficient: 2 for AIC, or np.log(fit.n) for BIC.")
    if is_exact(fit.design, fit.sigma):
        raise RegressionError("The fit is exact, so its AIC is only rounding error. Check how the response was made.")


def _as_formula(model: str | Fit | None) -> str | None:
    if isinstance(model, Fit) and model.formula is not None:
        return model.formula
    if model is None or isinstance(model, str) and "~" in model:
        return model
    raise RegressionError("Give scope and lower as fits from lm(), or as formulas such as '~ . + x' or '~ x * z'.")


def _refuse_empty_scope(fit: Fit, scope: str | None, direction: Direction) -> None:
    """The scope has no term to add. Refuse it where the user probably expected the table's other columns."""
    advice = "To choose among all the columns, give their fit as the scope: step(fit, lm('y ~ .', data))."
    if scope is None:
        if direction == "forward":
            raise RegressionError(f"Forward selection needs a scope, with the terms that it may add. {advice}")
    elif has_dot(scope):
        source = revision.require_source(fit.design)
        used = {*predictor_columns(fit.design), *names_in(formula_of(source).response)}
        if set(source.table.columns) - used:
            raise RegressionError(
                f"In a scope, a dot stands for the terms that the fit has already, so {scope!r} adds none. {advice}"
            )


def _terms(fit: Fit, formula: str) -> list[Term]:
    return list(revision.changed_formula(fit.design, formula).terms)


def _absent(terms: Sequence[Term], among: Sequence[Term]) -> list[Term]:
    """a:b and b:a are one term."""
    present = set(map(frozenset, among))
    return [term for term in terms if frozenset(term) not in present]


def _drops(fit: Fit, required: Sequence[Term]) -> Iterator[_Move]:
    """Dropping a term raises SSE by its extra sum of squares, so no refit is needed."""
    free = set(map(term_label, _absent(_terms(fit, "~ ."), required))) if required else set(fit.design.terms)
    for label, columns in revision.droppable(fit.design).items():
        if label in free:
            extra = inference.departure_from_zero(columns, fit.solution).sum_of_squares
            yield _Move(fit.sse + extra, len(fit.design.columns) - len(columns), dropped=label)


def _additions(fit: Fit, offered: Sequence[Term], candidates: Candidates) -> Iterator[_Move]:
    """Adding a term lowers SSE by the squared length of e's projection on the part of the term that is new.

    A term that is partly collinear with the model is still compared. That is an error only if it is chosen.
    """
    formula = formula_of(revision.require_source(fit.design))
    Q, e = fit.solution.factor.whiten(fit.design.weighted_X), fit.solution.residuals
    for term in revision.innermost(_absent(offered, formula.terms)):
        new_parts = [part_outside(fit.design, Q, column) for column in candidates.columns(term, formula)]
        directions, lengths, _ = np.linalg.svd(np.transpose(new_parts), full_matrices=False)
        basis = directions[:, lengths > 1]
        residuals = e - basis @ (basis.T @ e)
        yield _Move(float(residuals @ residuals), len(fit.design.columns) + basis.shape[1], added=term)


def _after(fit: Fit, move: _Move) -> Fit:
    try:
        return fit_design(_design_after(fit, move.dropped, move.added))
    except CollinearityError as error:
        raise CollinearityError(
            f"The best step adds {term_label(move.added or ())!r}, which is collinear with the terms already in the "
            f"model. Start from a fit without those terms, or remove it from the scope. {error}"
        ) from None


def _design_after(fit: Fit, dropped: str | None = None, added: Term | None = None) -> Design:
    design = fit.design
    if design.source is None:
        return with_columns(design, [j for j, name in enumerate(design.columns) if name != dropped])
    formula = formula_of(design.source)
    terms = [term for term in formula.terms if term_label(term) != dropped]
    if added:
        terms.append(added)
    revised = from_source(replace(design.source, formula=str(replace(formula, terms=tuple(terms)))), design.kept)
    return replace(revised, gaps=design.gaps)
