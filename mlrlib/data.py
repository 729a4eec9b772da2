"""The real data tables of the course. Their sources and terms are in the data card beside them."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import pandas as pd

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the tables inside the package; a checkout keeps them at its top level.
DATA_FOLDER = _PACKAGE / "_datasets" if (_PACKAGE / "_datasets").is_dir() else _PACKAGE.parent / "datasets"

#: What to write on an axis for each column.
LABELS = {
    "date": "Date of sale (year)",
    "age": "Age (years)",
    "distance_to_transit": "Distance to transit (m)",
    "num_stores": "Stores nearby (count)",
    "lat": "Latitude (°N)",
    "long": "Longitude (°E)",
    "price_per_unit_area": "Price (10,000 NT$ per ping)",
    "Price": "Price (US$)",
    "Food": "Food (out of 30)",
    "Decor": "Decor (out of 30)",
    "Service": "Service (out of 30)",
    "East": "East of Fifth Avenue (1 = yes)",
    "bill_length_mm": "Bill length (mm)",
    "bill_depth_mm": "Bill depth (mm)",
    "flipper_length_mm": "Flipper length (mm)",
    "body_mass_g": "Body mass (g)",
    "income": "Income (francs a year)",
    "foodexp": "Spending on food (francs a year)",
}
#: A table with one of these columns is taken for one of ours. Anyone's table may have an `age` or an `income`.
_DISTINCTIVE_COLUMNS = {"price_per_unit_area", "distance_to_transit", "Decor", "bill_length_mm", "foodexp"}


def labels_for(columns: Iterable[str]) -> Mapping[str, str]:
    """The axis labels for a table with these columns. We know the units of our own tables only."""
    return {} if _DISTINCTIVE_COLUMNS.isdisjoint(columns) else LABELS


def load_housing() -> pd.DataFrame:
    """414 house sales in New Taipei City, 2012–2013 (I-Cheng Yeh, UCI Machine Learning Repository, CC BY 4.0).

    The response is `price_per_unit_area`, in 10,000 New Taiwan dollars per ping (3.3 m²).
    The column `no` numbers the sales from 1, and is not a predictor.

    >>> list(load_housing())
    ['no', 'date', 'age', 'distance_to_transit', 'num_stores', 'lat', 'long', 'price_per_unit_area']
    """
    return _table("housing").copy()


def load_nyc() -> pd.DataFrame:
    """168 Italian restaurants in Manhattan, 2001 (Zagat survey, from Sheather's *A Modern Approach to Regression*).

    The response is `Price`, in US dollars. `Food`, `Decor` and `Service` are ratings out of 30.

    >>> list(load_nyc())
    ['Restaurant', 'Price', 'Food', 'Decor', 'Service', 'East']
    """
    return _table("nyc").copy()


def load_penguins() -> pd.DataFrame:
    """344 adult penguins of three species near Palmer Station, Antarctica (Gorman, Williams and Fraser 2014, CC0).

    Eleven rows have missing values: two birds were not measured, and the sex of nine more is unknown.

    >>> list(load_penguins())
    ['species', 'island', 'bill_length_mm', 'bill_depth_mm', 'flipper_length_mm', 'body_mass_g', 'sex', 'year']
    """
    return _table("penguins").copy()


def load_engel() -> pd.DataFrame:
    """Income and spending on food of 235 Belgian households, from Engel's study of 1857 (Koenker and Bassett 1982).

    Both are in francs a year.

    >>> list(load_engel())
    ['income', 'foodexp']
    """
    return _table("engel").copy()


@cache
def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA_FOLDER / f"{name}.csv")
