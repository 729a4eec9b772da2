"""Change a model's terms. A term is never dropped while an interaction that contains it stays."""

from collections.abc import Sequence
from dataclasses import replace

from mlrlib.design import Design, Source
from mlrlib.errors import FormulaError, RegressionError
from mlrlib.formula import Formula, Term, formula_of, from_source, require_known_names, term_label, updated


def require_source(design: Design) -> Source:
    if design.source is None:
        raise RegressionError("A fit from ols() has no formula to change. Fit it with lm(), or give ols() another X.")
    return design.source


def changed_formula(design: Design, change: str) -> Formula:
    source = require_source(design)
    if not isinstance(change, str) or "~" not in change:
        raise FormulaError("Give the change as a formula in which a dot stands for the old side, such as '. ~ . - x'.")
    formula = updated(formula_of(source), change)
    for variable in formula.subtracted:  # otherwise a misspelt name would be silently ignored
        require_known_names(variable, source.table)
    return formula


def changed_design(design: Design, change: str) -> Design:
    return from_source(replace(require_source(design), formula=str(changed_formula(design, change))))


def outermost(terms: Sequence[Term]) -> list[Term]:
    """The terms that are part of no other."""
    interactions = [set(term) for term in terms if len(term) > 1]
    return [term for term in terms if not any(set(term) < other for other in interactions)]


def innermost(terms: Sequence[Term]) -> list[Term]:
    """The terms that contain no other."""
    return [term for term in terms if len(term) == 1 or not any(set(other) < set(term) for other in terms)]


def droppable(design: Design) -> dict[str, list[int]]:
    """The terms that can be dropped, each with its columns."""
    if design.source is None:
        return design.slope_terms
    labels = map(term_label, outermost(formula_of(design.source).terms))
    return {label: list(design.terms[label]) for label in labels}
