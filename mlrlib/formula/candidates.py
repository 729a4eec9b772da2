"""The columns that a term would add to a model, for selection to try without building the whole design again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod

from mlrlib.arrays import Array, Mask
from mlrlib.design import Source, require_size_limits
from mlrlib.errors import NotNestedError
from mlrlib.formula.encoding import as_predictor, column_values, columns_of, pieces_of, require_finite
from mlrlib.formula.expressions import Expression, printed
from mlrlib.formula.terms import Formula, Term
from mlrlib.formula.values import Value
from mlrlib.formula.variables import learn, require_usable


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each variable is evaluated only once, for the rows that are `kept`."""

    source: Source
    kept: Mask
    _values: dict[Expression, Value] = field(default_factory=dict)

    def columns(self, term: Term, formula: Formula) -> Sequence[Array]:
        """The columns that `term` would have if it were added to `formula`."""
        earlier = [set(other) for other in formula.terms if len(other) <= len(term)]
        spans_constant = formula.has_intercept or any(
            self._value(variable).kind == "factor" for other in earlier for variable in other
        )
        values = {variable: self._value(variable) for variable in term}
        choices = pieces_of(term, values, earlier, spans_constant)
        require_size_limits(len(values[term[0]].data), prod(map(len, choices)))
        return [column_values(pieces, values) for pieces in columns_of(choices)]

    def _value(self, variable: Expression) -> Value:
        if variable not in self._values:
            value, _ = learn(variable, self.source.table)
            if value.missing[self.kept].any():
                raise NotNestedError(
                    f"{printed(variable)!r} is missing in some of the fit's rows, so the models would be on "
                    "different rows. Drop the incomplete rows first."
                )
            require_usable(variable, value)
            value = as_predictor(variable, value, self.kept)
            value = replace(value, data=value.data[self.kept])
            require_finite({variable: value}, self.source.table.index[self.kept])
            self._values[variable] = value
        return self._values[variable]
