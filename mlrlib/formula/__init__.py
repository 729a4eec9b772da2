"""From an R formula and a table to a design matrix.

`syntax` reads the text, `terms` expands it, `variables` evaluates its parts, and `encoding` builds the columns.
"""

from mlrlib.formula.candidates import Candidates
from mlrlib.formula.encoding import formula_of, from_formula, from_source
from mlrlib.formula.predictors import factor_columns, factor_levels, predictor_columns
from mlrlib.formula.terms import Formula, Term, has_dot, term_label, updated, without_dot
from mlrlib.formula.variables import require_known_names
from mlrlib.formula.weighting import weights_for

__all__ = [
    "Candidates",
    "Formula",
    "Term",
    "factor_columns",
    "factor_levels",
    "formula_of",
    "from_formula",
    "from_source",
    "has_dot",
    "predictor_columns",
    "require_known_names",
    "term_label",
    "updated",
    "weights_for",
    "without_dot",
]
