"""The lectures and problem sets that come with the package."""

import json
import re
from pathlib import Path

from autograder.route import ROUTE, Stage

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks inside the package; a checkout keeps them at its top level.
FOLDER = _PACKAGE / "_notebooks" if (_PACKAGE / "_notebooks").is_dir() else _PACKAGE.parent / "notebooks"
# mlrlib finds these too, but importing it would slow the start of every command.
DATASETS = _PACKAGE.with_name("mlrlib") / "_datasets"
if not DATASETS.is_dir():
    DATASETS = _PACKAGE.with_name("datasets")
WELCOME = FOLDER / "welcome.ipynb"
EDITIONS = _PACKAGE / "editions.json"
_HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)
_SOLUTION_MARKERS = re.compile(r"^(\w+ = \.\.\.\n)? *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def route() -> list[Path]:
    """The lectures and problem sets, in the order in which to take them."""
    return [_path(stage) for stage in ROUTE]


def lectures() -> list[Path]:
    return [_path(stage) for stage in ROUTE if not stage.is_problem_set]


def reference_pages() -> list[Path]:
    return sorted((FOLDER / "reference").glob("*.ipynb"))


def problem_sets() -> list[Path]:
    """nbgrader source notebooks, with their solutions."""
    return [_path(stage) for stage in ROUTE if stage.is_problem_set]


def earlier_editions(source: Path) -> list[list[str]]:
    """The questions that a notebook had in each earlier release, oldest first."""
    releases = json.loads(EDITIONS.read_bytes())
    return [release[source.stem] for release in releases.values() if source.stem in release]


def _path(stage: Stage) -> Path:
    return FOLDER / f"{stage.notebook}.ipynb"


def worked_version(source: Path) -> str:
    """A problem set with its solutions and model answers in place."""
    notebook = json.loads(source.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = _SOLUTION_MARKERS.sub("", _HIDDEN_TESTS.sub("", "".join(cell["source"]))).strip()
    return json.dumps(notebook, indent=1)
