"""Draw one student's table by the recipe that an instructor has declared with `PersonalData`."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from autograder.checking.table_text import table_as_text
from autograder.common import limits
from autograder.exercises import UnknownExercise, find_personal_data


class FaultyRecipe(UnknownExercise):
    pass


def draw_table(name: str, course: Path, seed: str) -> str:
    """The text of one table. The same `seed` gives the same table, while the recipe and the libraries stay the same."""
    recipe = find_personal_data(name, course)
    rng = np.random.default_rng(list(hashlib.sha256(f"{seed}/{name}".encode()).digest()))
    try:
        table = recipe.draw(rng)
    except Exception as error:
        raise FaultyRecipe(f"The recipe of {name!r} raised {type(error).__name__}: {error}.") from error
    if not isinstance(table, pd.DataFrame):
        returned = "nothing" if table is None else f"a value of type {type(table).__name__}"
        raise FaultyRecipe(f"The recipe of {name!r} must return a DataFrame, but returned {returned}.")
    if table.empty:
        raise FaultyRecipe(f"The recipe of {name!r} returned an empty table.")
    if table.size > limits.TABLE_VALUES:
        raise FaultyRecipe(f"A table of {name!r} has {table.size:,} values, and the limit is {limits.TABLE_VALUES:,}.")
    try:
        text = table_as_text(table)
    except ValueError as problem:
        raise FaultyRecipe(f"A table of {name!r} cannot be handed out: {problem}.") from None
    if len(text) > limits.TABLE_BYTES:
        raise FaultyRecipe(f"A table of {name!r} takes more than the limit of {limits.TABLE_BYTES // limits.MB} MB.")
    return text
