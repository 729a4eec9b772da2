"""The lectures and problem sets that come with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks inside the package; a checkout keeps them at its top level.
FOLDER = _PACKAGE / "_notebooks" if (_PACKAGE / "_notebooks").is_dir() else _PACKAGE.parent / "notebooks"


def lectures() -> list[Path]:
    return sorted((FOLDER / "lectures").glob("*.ipynb"))


def problem_sets() -> list[Path]:
    """nbgrader source notebooks, with their solutions."""
    return sorted((FOLDER / "assignments").glob("*.ipynb"))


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
