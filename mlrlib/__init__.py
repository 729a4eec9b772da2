"""Linear regression by least squares, written to be read beside the lectures. Start with `model.py`.

Figures are in `mlrlib.plots`, which is imported only when asked for.
"""

from importlib import import_module
from types import ModuleType

from mlrlib import other_names
from mlrlib.comparison import anova, partial_f_test
from mlrlib.data import load_engel, load_housing, load_nyc, load_penguins
from mlrlib.errors import CollinearityError, DataError, FormulaError, NotNestedError, RegressionError
from mlrlib.model import Fit, lm, ols
from mlrlib.selection import step
from mlrlib.simulation import Simulation, simulate

__all__ = [
    "CollinearityError",
    "DataError",
    "Fit",
    "FormulaError",
    "NotNestedError",
    "RegressionError",
    "Simulation",
    "anova",
    "lm",
    "load_engel",
    "load_housing",
    "load_nyc",
    "load_penguins",
    "ols",
    "partial_f_test",
    "simulate",
    "step",
]


def __getattr__(name: str) -> ModuleType:
    if name == "plots":
        return import_module("mlrlib.plots")
    advice = other_names.advice_on_function(name, __all__)
    raise AttributeError(f"module 'mlrlib' has no attribute {name!r}. {advice}", name=None)
