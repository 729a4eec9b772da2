"""Draw the story and the data of a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from autograder.questions.drill import require
from autograder.questions.settings import REAL, SIMULATED, Factor, Setting, Variable
from autograder.questions.words import joined
from mlrlib import Fit, lm

Item = TypeVar("Item")
_PROPORTION_REAL = 0.25


def pick(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    """One of the items, as it is. `rng.choice` would turn it into one of NumPy's types."""
    return items[int(rng.integers(len(items)))]


def pick_several(rng: np.random.Generator, items: Sequence[Item], how_many: int) -> list[Item]:
    """Different items, in a random order."""
    return [items[position] for position in rng.choice(len(items), how_many, replace=False)]


@dataclass(frozen=True, eq=False)
class Study:
    setting: Setting
    predictors: Sequence[Variable]
    #: A column for the response and for each predictor. A simulated table has the setting's two factors as well.
    data: pd.DataFrame

    @property
    def response(self) -> Variable:
        return self.setting.response

    @property
    def n(self) -> int:
        return len(self.data)

    @property
    def p(self) -> int:
        return len(self.predictors)

    def fit(self, terms: Sequence[Variable | Factor | str] | None = None) -> Fit:
        """The regression on these terms, or else on all the predictors."""
        names = [term if isinstance(term, str) else term.name for term in (self.predictors if terms is None else terms)]
        return lm(f"{self.response.name} ~ {' + '.join(names) or '1'}", self.data)

    def story(self, terms: Sequence[Variable | Factor] | None = None, *, with_n: bool = True) -> str:
        """A paragraph that introduces the data, and these terms or else all the predictors."""
        setting = self.setting
        size = f"{self.n} " if with_n else "a sample of "
        sentences = [f"{setting.analyst} has data on {size}{setting.subjects}."]
        sentences.append(f"The response is {self.response.description}.")
        descriptions = [term.description for term in (self.predictors if terms is None else terms)]
        if len(descriptions) == 1:
            sentences.append(f"The predictor is {descriptions[0]}.")
        elif descriptions:
            sentences.append(f"The predictors are {joined(descriptions)}.")
        return " ".join([*sentences, setting.source_note])


def study(
    rng: np.random.Generator,
    *,
    n: int | tuple[int, int] = (20, 60),
    p: int | tuple[int, int] = (2, 4),
    strengths: Sequence[float] | None = None,
    correlation: float | None = None,
    simulated: bool = False,
) -> Study:
    """A setting with n observations on p predictors. Give each as a number, or as the least and the greatest.

    One study in four is a sample from one of the course's real tables, unless `simulated` is set or implied.
    `strengths` sets p, and gives about the size of each predictor's t value: 0 is no effect, and 5 is a clear one.
    `correlation` is that between any two predictors.
    """
    rows = _whole_number(rng, n)
    slopes = _whole_number(rng, p) if strengths is None else len(strengths)
    most = min(len(setting.predictors) for setting in SIMULATED)
    if not 1 <= slopes <= most:
        raise ValueError(f"a study has from 1 to {most} predictors, and not {slopes}")
    real = [setting for setting in REAL if len(setting.predictors) >= slopes]
    may_be_real = bool(real) and not simulated and strengths is None and correlation is None
    setting = pick(rng, real if may_be_real and rng.random() < _PROPORTION_REAL else SIMULATED)
    predictors = pick_several(rng, setting.predictors, slopes)
    if setting.load:
        columns = [variable.name for variable in (setting.response, *predictors)]
        whole = setting.load()[columns].dropna()
        require(rows <= len(whole), "the real table has too few rows")
        data = whole.iloc[np.sort(rng.choice(len(whole), rows, replace=False))].reset_index(drop=True)
    else:
        if strengths is None:
            strengths = list(rng.uniform(0.5, 4.5, slopes))
        if correlation is None:
            correlation = rng.uniform(0, 0.35)
        data = _simulated(rng, setting, predictors, rows, strengths, correlation)
    if rows > slopes + 1:
        X = np.column_stack([np.ones(rows), *(data[predictor.name] for predictor in predictors)])
        require(np.linalg.matrix_rank(X) == slopes + 1, "the predictors were collinear")
    return Study(setting, predictors, data)


def _whole_number(rng: np.random.Generator, wanted: int | tuple[int, int]) -> int:
    return int(rng.integers(*wanted, endpoint=True)) if isinstance(wanted, tuple) else int(wanted)


def _simulated(
    rng: np.random.Generator,
    setting: Setting,
    predictors: Sequence[Variable],
    n: int,
    strengths: Sequence[float],
    correlation: float,
) -> pd.DataFrame:
    common, own = rng.normal(size=(n, 1)), rng.normal(size=(n, len(predictors)))
    z = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own
    slopes = np.array([predictor.direction for predictor in predictors]) * strengths / np.sqrt(n)
    # The errors have variance 1, and the response is then scaled to its usual standard deviation.
    variance = 1 + (1 - correlation) * slopes @ slopes + correlation * slopes.sum() ** 2
    response = (z @ slopes + rng.normal(size=n)) / np.sqrt(variance)

    columns = {setting.response.name: setting.response.from_standard(response)}
    for predictor, values in zip(predictors, z.T, strict=True):
        columns[predictor.name] = predictor.from_standard(values)
    for factor in setting.factors:
        columns[factor.name] = rng.permutation(np.resize(factor.levels, n))
    return pd.DataFrame(columns)
