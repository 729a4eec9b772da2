"""Cut the student's version from the instructor's notebook, with nbgrader's own steps."""

import json
import logging
import re
import sys
from contextlib import chdir, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from autograder.common.errors import CourseError
from autograder.notebooks.cells import with_one_placeholder
from autograder.notebooks.settings import cell_timeout, refuse_what_is_not_followed


@dataclass(frozen=True)
class Cut:
    """The versions of one notebook that nbgrader's steps give."""

    #: With no solutions, hidden tests or marking schemes.
    handout: bytes
    #: With its hidden tests and their checksums, which is what nbgrader keeps in the gradebook.
    master: bytes
    #: The instructor's notebook, with the tests that nbgrader wrote for any AUTOTEST.
    solved: bytes
    cell_timeout: float | None


def cut(source: Path, course: Path | None = None) -> Cut:
    """Make the student version of `source`, by the settings in the `course`'s nbgrader_config.py.

    `nbgrader generate_assignment` would do, but it takes a name for a pattern, and hands out every file in the folder.
    """
    try:
        with chdir(course) if course else nullcontext():  # a header's path is relative to the course
            return _cut(source, course)
    except (OSError, CourseError):
        raise
    except Exception as error:  # nbgrader and nbformat raise many kinds, for a stray marker or bad metadata
        cause = str(error).strip().partition("\n")[0]
        advice = ". Back up the course, and run `nbgrader update source` in it." if "Outdated schema" in cause else ""
        raise CourseError(f"Cannot make the student version of {source.name}: {cause}{advice}") from None


def _cut(source: Path, course: Path | None) -> Cut:
    # nbgrader takes seconds to import, so most commands do without it. It never uses this slow checker of addresses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import nbformat
    from nbgrader.converters import GenerateAssignment
    from nbgrader.preprocessors import SaveCells
    from traitlets.config import Config, PyFileConfigLoader

    config = PyFileConfigLoader("nbgrader_config.py", str(course)).load_config() if course else Config()
    if course:
        refuse_what_is_not_followed(config, course)
    steps = config.GenerateAssignment.get("preprocessors")
    if not isinstance(steps, list):
        steps = GenerateAssignment.preprocessors.default()
    notebook = nbformat.read(source, as_version=4)
    _require_python(source.name, notebook.metadata)
    resources = {"metadata": {"path": str(source.parent)}}
    silent = logging.Logger("cut")
    silent.addHandler(logging.NullHandler())  # a step logs what it then raises
    master = ""
    for step in map(_as_class, steps):
        if step is SaveCells:  # which would store the notebook, as it is at this point, in the gradebook
            master = nbformat.writes(notebook)
        else:
            notebook, resources = step(config=config, log=silent)(notebook, resources)
    for cell in notebook.cells:
        _drop_unused_attachments(cell)
        cell.source = with_one_placeholder(cell.source)
    notebook.metadata.pop("widgets", None)  # the saved state of the solutions' widgets
    return Cut(
        handout=f"{nbformat.writes(notebook)}\n".encode(),
        master=master.encode(),
        solved=_with_written_tests(source.read_bytes(), master),
        cell_timeout=cell_timeout(config),
    )


def _require_python(name: str, metadata: Any) -> None:
    kernel = metadata.get("kernelspec", {})
    language = kernel.get("language") or metadata.get("language_info", {}).get("name") or "python"
    if kernel.get("name") == "ir":
        language = "R"
    if "python" not in language.casefold():
        raise CourseError(f"{name} is a notebook in {language}, and mlr grades only Python. Use stock nbgrader for it.")


def _with_written_tests(source: bytes, master: str) -> bytes:
    """The source, with the tests that nbgrader has written in `master` in place of its AUTOTEST lines."""
    if b"AUTOTEST" not in source or not master:
        return source
    notebook = json.loads(source)
    written = {_grade_id(cell): cell["source"] for cell in json.loads(master)["cells"]}
    for cell in notebook["cells"]:
        settings = cell["metadata"].get("nbgrader", {})
        if settings.get("grade") and not settings.get("solution"):
            cell["source"] = written.get(_grade_id(cell), cell["source"])
    return json.dumps(notebook).encode()


def _grade_id(cell: Any) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def _as_class(step: Any) -> Any:
    from traitlets import import_item

    return import_item(step) if isinstance(step, str) else step


def _drop_unused_attachments(cell: Any) -> None:
    """A picture that was pasted into a solution stays with its cell when the solution is cut out."""
    for name in list(cell.get("attachments", {})):
        spellings = "|".join(map(re.escape, {name, quote(name), name.replace(" ", "%20"), quote(name, safe="()")}))
        if not re.search(rf"""(?m)attachment:({spellings})([)"'>]| ["']|[ ]*$)""", cell.source):
            del cell.attachments[name]
