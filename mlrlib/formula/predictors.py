"""What the predictors of a fitted formula read from the table, for plots that hold some of them fixed."""

import pandas as pd

from mlrlib.arrays import Array
from mlrlib.design import Design
from mlrlib.formula.encoding import Encoder
from mlrlib.formula.expressions import Expression


def predictor_columns(design: Design) -> list[str]:
    return list(dict.fromkeys(name for recipe in _encoder(design).recipes.values() for name in recipe.columns))


def factor_columns(design: Design, apart_from: str) -> list[str]:
    """The columns used by the factors that do not depend on the column `apart_from`."""
    return [name for factor in _factors(design, apart_from) for name in _encoder(design).recipes[factor].columns]


def factor_levels(design: Design, table: pd.DataFrame, apart_from: str) -> list[Array]:
    """For each of those factors, the position of each row's level."""
    return [_encoder(design).value(factor, table).data for factor in _factors(design, apart_from)]


def _factors(design: Design, apart_from: str) -> list[Expression]:
    encoder = _encoder(design)
    return [factor for factor in encoder.levels if apart_from not in encoder.recipes[factor].columns]


def _encoder(design: Design) -> Encoder:
    assert isinstance(design.encode, Encoder), "the design must come from a formula"
    return design.encode
