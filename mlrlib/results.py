"""The outcomes of tests. Each prints as one line, and shows as a table in Jupyter."""

from dataclasses import asdict, dataclass

import pandas as pd

from mlrlib.other_names import ExplainsOtherNames


@dataclass(frozen=True)
class _Result(ExplainsOtherNames):
    def _repr_html_(self) -> str:
        return str(pd.DataFrame([asdict(self)]).to_html(index=False, border=0, float_format="{:.5g}".format))


@dataclass(frozen=True)
class TTest(_Result):
    """A test of H₀: the coefficient of `term` equals `value`."""

    term: str
    estimate: float
    value: float
    alternative: str
    statistic: float
    df: int
    p_value: float

    def __str__(self) -> str:
        return f"t = {self.statistic:.4g} on {self.df} df, p-value = {self.p_value:.4g} ({self.alternative})"


@dataclass(frozen=True)
class FTest(_Result):
    """A test of H₀: `df_num` linear restrictions all hold. For example, `df_num` coefficients are all 0."""

    statistic: float
    df_num: int
    df_den: int
    p_value: float

    def __str__(self) -> str:
        return f"F = {self.statistic:.4g} on {self.df_num} and {self.df_den} df, p-value = {self.p_value:.4g}"


@dataclass(frozen=True)
class ShapiroWilk(_Result):
    """A test of H₀: the sample comes from a normal distribution. The statistic is W."""

    statistic: float
    p_value: float

    def __str__(self) -> str:
        return f"W = {self.statistic:.5f}, p-value = {self.p_value:.4g}"


@dataclass(frozen=True)
class BreuschPagan(_Result):
    """A test of H₀: the variance of the errors does not change with the predictors."""

    statistic: float
    df: int
    p_value: float

    def __str__(self) -> str:
        return f"BP = {self.statistic:.5g} on {self.df} df, p-value = {self.p_value:.4g}"


@dataclass(frozen=True)
class DurbinWatson(_Result):
    """A test of H₀: each error is uncorrelated with the one before. The alternative is about that correlation."""

    statistic: float
    alternative: str
    p_value: float

    def __str__(self) -> str:
        return f"DW = {self.statistic:.5g}, p-value = {self.p_value:.4g} ({self.alternative})"
