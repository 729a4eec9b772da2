"""A student's notebook in a real IPython shell, run as far as one exercise."""

import ast
import io
import json
import tempfile
import textwrap
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.checking.calls import checked_names
from autograder.exercises import find

_NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
#: What a student who needs these would import.
_IMPORTS = """\
import numpy as np
import pandas as pd
from scipy import stats
from autograder import check
from mlrlib import anova, lm, load_engel, load_housing, load_nyc, load_penguins, ols, partial_f_test
"""


class Notebook(InteractiveShell):
    def __init__(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            super().__init__(config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=folder)
        self.run(_IMPORTS)

    def init_sys_modules(self) -> None:
        """Leave `__main__` alone, so that there can be several notebooks in one program."""

    def init_virtualenv(self) -> None:
        pass

    def atexit_operations(self) -> None:
        pass

    def run(self, cell: str) -> Any:
        """The value of the cell's last line. An exception in the cell is raised here."""
        with redirect_stdout(io.StringIO()):
            result = self.run_cell(cell, store_history=True)
        result.raise_error()
        return result.result


def notebook_before(exercise: str) -> Notebook:
    """The exercise's notebook, after its earlier cells with right answers. What the last caller ran is forgotten."""
    notebook, variables, cell_count = _run_until(exercise)
    notebook.user_ns.clear()
    notebook.user_ns.update({name: _fresh(value) for name, value in variables.items()})
    del notebook.user_ns["_ih"][cell_count:]
    return notebook


def _fresh(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray | pd.DataFrame | pd.Series) else value


@cache
def _run_until(exercise: str) -> tuple[Notebook, dict[str, Any], int]:
    notebook = Notebook()
    for cell in _cells_before(exercise):
        earlier = [find(name) for name in checked_names(cell) if name != exercise]
        solutions = [textwrap.dedent(other.solution) for other in earlier if not other.derivation]
        for code in filter(None, [_without_output(cell), *solutions]):
            notebook.run(code)
    plt.close("all")
    return notebook, dict(notebook.user_ns), len(notebook.user_ns["_ih"])


def _cells_before(exercise: str) -> list[str]:
    for path in [*_NOTEBOOKS.glob("*.ipynb"), *_NOTEBOOKS.glob("[al]*/*.ipynb")]:
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        for position, cell in enumerate(code):
            if exercise in checked_names(cell):
                # A problem set has its solution in the cell before. A lecture has a blank in the same cell.
                return code[: position + 1] if f"{exercise} =" in cell else code[: position - 1]
    raise LookupError(f"No notebook checks {exercise}.")


def _without_output(cell: str) -> str:
    """Leave out the lines that only show something, since drawing every figure is slow."""
    return "\n".join(ast.unparse(node) for node in ast.parse(cell).body if not isinstance(node, ast.Expr))
