"""The two real data tables of the course. Their sources and terms are in the data card beside them."""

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
}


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


@cache
def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA_FOLDER / f"{name}.csv")
