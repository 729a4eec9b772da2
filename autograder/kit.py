"""The kit: mlrlib and the student's side of the checker, for where the course is not installed."""

from pathlib import Path
from typing import Any

from autograder import materials
from autograder.files import zipped

NAME = "mlr-kit.zip"
_PACKAGE = Path(__file__).resolve().parent
_STUDENTS_SIDE = (
    "__init__.py",
    "student.py",
    "notebook_progress.py",
    "route.py",
    "ids.py",
    "checking/**/*.py",
    "exercises/*.py",
)
_CELL = f"""\
# @title Run this cell first. If the course is not installed, as in Colab, it loads the kit from the handout.
import importlib.util
import pathlib
import sys

if not getattr(importlib.util.find_spec("mlrlib"), "origin", None):
    _kits = sorted(pathlib.Path().glob("mlr-kit*.zip"))
    if not _kits:
        raise FileNotFoundError(
            "Upload {NAME} from your handout, with any other files in it, to this notebook's folder. "
            "In Colab, that is the Files panel on the left. Then run this cell again."
        )
    sys.path.insert(0, str(_kits[-1].resolve()))
    importlib.import_module("mlr_kit").load()"""


def kit() -> bytes:
    library = _PACKAGE.with_name("mlrlib")
    paths = [*(path for pattern in _STUDENTS_SIDE for path in _PACKAGE.glob(pattern)), *library.rglob("*.py")]
    files = {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in sorted(paths)}
    files |= {f"mlrlib/_datasets/{path.name}": path.read_bytes() for path in sorted(materials.DATASETS.iterdir())}
    return zipped(files | {"mlr_kit.py": (_PACKAGE / "kit_loader.py").read_bytes()})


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
