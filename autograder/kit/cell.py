"""The cell at the top of a handout that loads the kit."""

from typing import Any

KIT_NAME = "mlr-kit.zip"
_CELL = f"""\
# @title Run this cell first. If the course is not installed, as in Colab, it loads the kit from the handout.
import importlib.util
import pathlib
import sys

if not getattr(importlib.util.find_spec("mlrlib"), "origin", None):
    _kits = sorted(pathlib.Path().glob("mlr-kit*.zip"))
    if not _kits:
        raise FileNotFoundError(
            "Upload {KIT_NAME} from your handout, with any other files in it, to this notebook's folder. "
            "In Colab, that is the Files panel on the left. Then run this cell again."
        )
    sys.path.insert(0, str(_kits[-1].resolve()))
    importlib.import_module("mlr_kit").load()"""


def is_kit_cell(source: str) -> bool:
    return source.strip() == _CELL


def add_kit_cell(cells: list[dict[str, Any]]) -> None:
    """Before a notebook's first code, if it uses the course's packages and has no such cell yet."""
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    text = "".join("".join(cell["source"]) for cell in code)
    if "mlr_kit" not in text and ("autograder" in text or "mlrlib" in text):
        folded = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in JupyterLab
        cell = {"cell_type": "code", "execution_count": None, "metadata": folded, "outputs": [], "source": [_CELL]}
        cells.insert(cells.index(code[0]), cell | ({"id": "mlr-kit"} if "id" in code[0] else {}))
