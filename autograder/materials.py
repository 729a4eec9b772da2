"""The lectures and problem sets that come with the package."""

import json
import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks inside the package; a checkout keeps them at its top level.
FOLDER = _PACKAGE / "_notebooks" if (_PACKAGE / "_notebooks").is_dir() else _PACKAGE.parent / "notebooks"
WELCOME = FOLDER / "welcome.ipynb"
_FOLLOWS_LECTURE = {"ps1": 3, "ps2": 5, "ps3": 6, "ps4": 8, "ps5": 11, "ps6": 13}
_HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)
_SOLUTION_MARKERS = re.compile(r"^(\w+ = \.\.\.\n)? *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def lectures() -> list[Path]:
    return sorted((FOLDER / "lectures").glob("*.ipynb"))


def problem_sets() -> list[Path]:
    """nbgrader source notebooks, with their solutions."""
    return sorted((FOLDER / "assignments").glob("*.ipynb"))


def route() -> list[Path]:
    """The lectures and problem sets, in the order in which to take them."""
    return sorted(lectures() + problem_sets(), key=lambda path: _FOLLOWS_LECTURE.get(path.stem) or int(path.name[:2]))


def worked_version(source: Path) -> str:
    """A problem set with its solutions and model answers in place."""
    notebook = json.loads(source.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = _SOLUTION_MARKERS.sub("", _HIDDEN_TESTS.sub("", "".join(cell["source"]))).strip()
    return json.dumps(notebook, indent=1)


def student_version(source: Path) -> str:
    """A problem set as nbgrader releases it: no solutions, hidden tests or marking schemes."""
    import nbformat  # these take seconds to import, and most commands do without them
    from nbgrader import preprocessors as steps

    notebook = nbformat.read(source, as_version=4)
    for step in (
        steps.LockCells,
        steps.ClearSolutions,
        steps.ClearOutput,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
        steps.ComputeChecksums,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return str(nbformat.writes(notebook))
