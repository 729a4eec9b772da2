"""From an R formula and a table to a design matrix: parse the text, evaluate its variables, encode its terms."""

from mlrlib.formula.encoding import from_formula

__all__ = ["from_formula"]
