"""The lectures and problem sets that come with the package."""

import hashlib
import json
import re
from pathlib import Path

from autograder.materials.route import FOLDER, PACKAGE, ROUTE_FILE, SOURCE, reference_folders, stages

# mlrlib finds these too, but importing it would slow the start of every command.
DATASETS = PACKAGE.with_name("mlrlib") / "_datasets"
if not DATASETS.is_dir():
    DATASETS = PACKAGE.with_name("datasets")
WELCOME = FOLDER / "welcome.ipynb"
EDITIONS = SOURCE / "editions.json"
_HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)
_SOLUTION_MARKERS = re.compile(r"^(\w+ = \.\.\.\n)? *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def in_order() -> list[Path]:
    """The lectures and problem sets, in the order in which to take them."""
    return [FOLDER / stage.notebook for stage in stages()]


def lectures() -> list[Path]:
    return [FOLDER / stage.notebook for stage in stages() if not stage.is_problem_set]


def reference_pages() -> list[Path]:
    return [FOLDER / "reference" / f"{folder}.ipynb" for folder in reference_folders()]


def problem_sets() -> list[Path]:
    """nbgrader source notebooks, with their solutions."""
    return [FOLDER / stage.notebook for stage in stages() if stage.is_problem_set]


def exercise_files() -> list[Path]:
    return sorted(SOURCE.glob("*/exercises.py"))


def files_for_checking() -> list[Path]:
    """All that the checker reads of the course."""
    return [ROUTE_FILE, *exercise_files()]


def cell_id(source: str, occurrence: int = 1) -> str:
    """Our cells' ids follow from their text. So a cell that still has its id and its text is known to be ours."""
    return hashlib.sha256(f"{occurrence}{source}".encode()).hexdigest()[:12]


def earlier_editions(source: Path) -> list[list[str]]:
    """The questions that a notebook had in each earlier release, oldest first."""
    releases = json.loads(EDITIONS.read_bytes())
    return [release[source.stem] for release in releases.values() if source.stem in release]


def worked_version(source: Path) -> str:
    """A problem set with its solutions and model answers in place."""
    notebook = json.loads(source.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = _SOLUTION_MARKERS.sub("", _HIDDEN_TESTS.sub("", "".join(cell["source"]))).strip()
    return json.dumps(notebook, indent=1)
