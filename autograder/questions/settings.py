"""The settings in which questions are told. The simulated ones are invented, with sizes that are only believable."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mlrlib


@dataclass(frozen=True)
class Variable:
    #: The column's name, such as "area".
    name: str
    #: Such as "floor area".
    meaning: str
    #: Such as "square metres", and "square metre".
    units: str
    unit: str
    #: Its usual mean and standard deviation, and the decimals to which it is recorded.
    mean: float
    sd: float
    decimals: int = 0
    #: 1 if the response usually rises with it, and -1 if it falls.
    direction: int = 1

    @property
    def description(self) -> str:
        if self.meaning.startswith("number of"):
            return f"`{self.name}` ({self.meaning})"
        if self.meaning == self.name:
            return f"`{self.name}` (in {self.units})"
        return f"`{self.name}` ({self.meaning}, in {self.units})"

    @property
    def axis_label(self) -> str:
        return self.name if self.name == self.units else f"{self.name} ({self.units})"

    def from_standard(self, z: Any) -> Any:
        """Values that lie z standard deviations from the mean, as they would be recorded. None is 0 or less."""
        return np.maximum(np.round(self.mean + self.sd * z, self.decimals), 10.0**-self.decimals)


@dataclass(frozen=True)
class Factor:
    name: str
    meaning: str
    #: In alphabetical order, so that the first is R's baseline.
    levels: Sequence[str]

    @property
    def description(self) -> str:
        levels = f"{', '.join(self.levels[:-1])} or {self.levels[-1]}"
        return f"`{self.name}` ({levels})" if self.meaning == self.name else f"`{self.name}` ({self.meaning}: {levels})"


@dataclass(frozen=True)
class Setting:
    #: Who has the data, such as "A letting agent".
    analyst: str
    #: What one row is, such as "flat", and its plural, which may say more.
    subject: str
    subjects: str
    response: Variable
    predictors: Sequence[Variable]
    #: A simulated setting has a factor with two levels, and then one with four. Neither affects the response.
    factors: Sequence[Factor] = ()
    #: Gives the table, if the setting is a real one.
    load: Callable[[], pd.DataFrame] | None = None

    @property
    def source_note(self) -> str:
        return "The data are a sample from a real data set." if self.load else "The data are simulated."


def _read_settings() -> list[Setting]:
    file = Path(__file__).with_name("settings.toml")
    return [
        Setting(
            analyst=fields["analyst"],
            subject=fields["subject"],
            subjects=fields["subjects"],
            response=Variable(*fields["response"]),
            predictors=[Variable(*row) for row in fields["predictors"]],
            factors=[Factor(*row) for row in fields.get("factors", [])],
            load=getattr(mlrlib, fields["load"]) if "load" in fields else None,
        )
        for fields in tomllib.loads(file.read_text(encoding="utf-8"))["setting"]
    ]


_ALL = _read_settings()
SIMULATED = [setting for setting in _ALL if not setting.load]
REAL = [setting for setting in _ALL if setting.load]
