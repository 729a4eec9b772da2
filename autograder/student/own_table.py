"""Read a student's own CSV file in a notebook, and point out what may have been misread."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from autograder.common import limits
from autograder.notebooks.own_table import file_name, has_table_ending, is_same_name

#: pandas would add "None", which is as often the name of a category.
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_SEPARATORS = ",;\t|"
_SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAVE_AGAIN = 'Open it in a spreadsheet program, and save it as "CSV UTF-8".'
_ONE_TABLE = (
    "The file must have one line of column names, and then one line for each observation. Delete any title or notes. "
    "To skip two lines at the top, you can add skiprows=2."
)
_NUMBER_WITH_COMMA = r"[-+]?[\d.]*,[\d,.]+"
_NUMBER_WITH_SIGNS = r"[-+−(]?[$€£¥]?\s?[-+−]?\d[\d\s,.']*\s?(?:[%$€£¥)-]|[A-Za-z]{1,3})?"


class TableError(ValueError):
    """The file cannot be read as a table. The message says what to do."""


def own_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read your CSV file, which should be in the same folder as this notebook.

    The columns may be separated by commas, semicolons or tabs. The `options` are those of `pandas.read_csv`, such as
    `decimal=","`, `thousands=","`, `na_values=["?", -999]`, `skiprows=2` and `encoding="cp1252"`.
    """
    file = _find(Path(path))
    text = _text_of(file, options.pop("encoding", "utf-8-sig"))
    table = _tidied(_parsed(text, file.name, options))
    _require_column_names(table, file.name)
    print(f"Read {file.name}: {len(table):,} rows and {len(table.columns):,} columns.")
    for caution in _cautions(table):
        print(f"Check: {caution}")
    return table


def _find(path: Path) -> Path:
    """A path that worked on another computer is looked for beside the notebook, in any letter case."""
    if path.is_file():
        return path
    name = file_name(str(path))
    beside = sorted(file for file in Path().iterdir() if file.is_file())
    for file in beside:
        if is_same_name(file.name, name):
            return file
    tables = ", ".join(file.name for file in beside if has_table_ending(file.name))
    found = f"The tables there are: {tables}." if tables else "There is no CSV file there now."
    raise FileNotFoundError(f"There is no file {name}. Put it in the same folder as this notebook. {found}")


def _text_of(file: Path, encoding: str) -> str:
    if file.stat().st_size > limits.OWN_TABLE_BYTES:
        raise TableError(
            f"{file.name} is over {limits.OWN_TABLE_BYTES // limits.MB} MB. Keep only the columns that you need, or "
            "a random sample of the rows, and save that as a new file."
        )
    if file.read_bytes().startswith(_SPREADSHEET_SIGNATURES):
        raise TableError(f"{file.name} is a spreadsheet or a zip, and not a CSV file. {_SAVE_AGAIN}")
    if not file.name.lower().endswith((".csv", ".tsv", ".txt")):
        raise TableError(f"Rename {file.name} so that it ends in .csv. It could not be handed in as it is.")
    advice = f'{_SAVE_AGAIN} Or name its encoding, as in encoding="cp1252" or encoding="utf-16".'
    try:
        text = file.read_text(encoding=encoding)
    except UnicodeError:
        raise TableError(f"{file.name} is not text in the encoding {encoding}. {advice}") from None
    if "\0" in text:
        raise TableError(f"{file.name} is not text in the encoding {encoding}. {advice}")
    return text


def _parsed(text: str, name: str, options: dict[str, Any]) -> pd.DataFrame:
    skipped = options["skiprows"] if isinstance(options.get("skiprows"), int) else 0
    header = next((line for line in text.split("\n")[skipped:] if line.strip()), "")
    defaults = {"skipinitialspace": True, "keep_default_na": False, "low_memory": False, "index_col": False}
    separator = {} if "delimiter" in options else {"sep": max(_SEPARATORS, key=header.count)}
    options = defaults | separator | options
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            return pd.read_csv(io.StringIO(text), **options | {"na_values": _missing_codes(text, options)})
    except pd.errors.EmptyDataError:
        raise TableError(f"{name} is empty. Download or save it again.") from None
    except pd.errors.ParserWarning:  # pandas would drop the values that have no name
        raise TableError(f"The rows of {name} have more values than its first line has names. {_ONE_TABLE}") from None
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise TableError(f"{name} cannot be read ({cause}). {_ONE_TABLE}") from None


def _missing_codes(text: str, options: dict[str, Any]) -> list[Any] | dict[str, list[Any]]:
    """The usual codes for a missing value, and the student's own, which may be given column by column."""
    own = options.get("na_values", [])
    if not isinstance(own, dict):
        return [*_MISSING, *pd.Series(own)]
    columns = pd.read_csv(io.StringIO(text), **options | {"nrows": 0}).columns
    return {column: [*_MISSING, *pd.Series(own.get(column, []))] for column in columns}


def _tidied(table: pd.DataFrame) -> pd.DataFrame:
    """Without the stray spaces, empty rows and empty columns that a spreadsheet leaves."""
    table = table.rename(columns=lambda name: str(name).strip())
    if table.columns.has_duplicates:
        raise TableError(f"Two columns are called {table.columns[table.columns.duplicated()][0]}. Rename one.")
    for name in _text_columns(table):
        stripped = table[name].map(lambda value: value.strip() if isinstance(value, str) else value)
        table[name] = stripped.mask(stripped == "")
    unused = [name for name in table if name.startswith("Unnamed: ") and table[name].isna().all()]
    table = table.drop(columns=unused).dropna(how="all")
    return table.reset_index(drop=True) if table.index.name is None else table


def _require_column_names(table: pd.DataFrame, name: str) -> None:
    if table.empty:
        raise TableError(f"{name} has no rows of data. {_ONE_TABLE}")
    if len(table.columns) < 2:
        raise TableError(
            f'{name} seems to have only one column. If spaces separate them, add sep=r"\\s+". {_ONE_TABLE}'
        )
    not_names = [column for column in table if re.fullmatch(r"Unnamed: \d+|[-+\d.,]+", column)]
    if len(not_names) > len(table.columns) / 2:
        raise TableError(f"The first line of {name} does not seem to name the columns. {_ONE_TABLE}")


def _cautions(table: pd.DataFrame) -> list[str]:
    cautions = [_why_not_numbers(name, table[name].dropna().astype(str)) for name in _text_columns(table)]
    for name in table:
        original = name.removesuffix(".1")
        if original != name and original in table:
            cautions.append(f"two columns are called {original}, so the second is now {name}.")
        if name.startswith("Unnamed: "):
            cautions.append(f'a column has no name, so it is now "{name}". If it only labels the rows, do not use it.')
    last_row = table.iloc[-1]
    if last_row.astype(str).str.fullmatch(r"(?i)(grand )?(totals?|sum|mean|average):?").any():
        cautions.append("the last row seems to be a total. If it is not an observation, delete it from the file.")
    elif last_row.count() == 1 and len(last_row) > 2:
        cautions.append("the last row has only one value. If it is a note, delete it from the file.")
    return [caution for caution in cautions if caution]


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if pd.api.types.is_string_dtype(table[name].dtype)]


def _why_not_numbers(name: str, values: pd.Series) -> str:
    """Empty unless most of the values look like numbers. Whether 1,234 is about 1 or 1000 is not for us to guess."""
    others = values[pd.to_numeric(values, errors="coerce").isna()]
    words = others[~others.str.fullmatch(_NUMBER_WITH_SIGNS)]
    if others.empty or len(words) > len(values) / 2:
        return ""
    example = others.iloc[0] if words.empty else words.iloc[0]
    if not words.empty:
        advice = f"If that means a missing value, add na_values=[{example!r}]. If not, correct it in the file."
    elif re.fullmatch(_NUMBER_WITH_COMMA, example):
        advice = 'Add decimal="," if the comma is a decimal point, or thousands="," if it separates thousands.'
    else:
        advice = "If the column should be numbers, remove the units, signs and spaces from them in the file."
    return f"{name} was read as text, because it has values such as {example!r}. {advice}"
