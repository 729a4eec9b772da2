"""Read a notebook from its bytes, keeping only what grading needs and trusting none of its structure."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.common import limits
from autograder.notebooks.bundle import id_prefix, unbundled
from autograder.notebooks.pictures import Picture, as_attachments, checked_picture

_OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page", b"{\\rtf": "an RTF file"}
_TWO_PLACEHOLDERS = re.compile(r"(?m)^(\w+ = \.\.\.)\n# YOUR CODE HERE\nraise NotImplementedError\(\)$")


class Unreadable(Exception):
    """The file cannot be graded. The message says why, to the instructor and the student alike."""


class OtherNotebook(Unreadable):
    """A sound notebook, but not this problem set."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    nbgrader: Mapping[str, Any] = field(default_factory=dict)
    #: Pasted pictures, as {name: {media type: base64}}.
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: The figures among the outputs that were saved with the cell. They earn nothing, but a marker may need them.
    saved_figures: Sequence[Picture] = ()
    #: Its notebook's file name, if it was read from a bundle of several.
    notebook: str = ""

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id") or "")

    @property
    def points(self) -> float | None:
        """None if the cell is not graded. Only the instructor's cells can be trusted for this."""
        is_graded = self.nbgrader.get("grade") or self.nbgrader.get("task")
        return float(self.nbgrader.get("points", 0)) if is_graded else None

    @property
    def is_test(self) -> bool:
        return bool(self.nbgrader.get("grade")) and not self.nbgrader.get("solution")


def read_cells(data: bytes) -> list[Cell]:
    """Those of a notebook, or of each notebook in a bundle."""
    cells = []
    for name, notebook in unbundled(data, "").items():
        cells += [_in_bundle(cell, name) if name else cell for cell in _read_notebook(notebook)]
    return cells


def _in_bundle(cell: Cell, notebook: str) -> Cell:
    renamed = {"grade_id": id_prefix(notebook) + cell.grade_id} if cell.grade_id else {}
    return replace(cell, nbgrader={**cell.nbgrader, **renamed}, notebook=notebook)


def _read_notebook(data: bytes) -> list[Cell]:
    if len(data) > limits.NOTEBOOK_BYTES or data.count(b"[") + data.count(b"{") > limits.NOTEBOOK_BRACKETS:
        limit = limits.NOTEBOOK_BYTES // limits.MB
        raise Unreadable(f"The file is too large (the limit is {limit} MB). Clear its outputs and save it again.")
    try:
        notebook = json.loads(data, strict=False)
    except (ValueError, RecursionError):
        raise Unreadable(f"{_what_it_is(data)} Save the notebook as an .ipynb file and hand it in again.") from None
    raw_cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(raw_cells, list):
        raise Unreadable("The file is JSON but not a Jupyter notebook of format 4. Save it from Jupyter as .ipynb.")
    if len(raw_cells) > limits.NOTEBOOK_CELLS:
        raise Unreadable(f"The notebook has over {limits.NOTEBOOK_CELLS:,} cells. Remove those that are not needed.")
    cells = [_cell(raw) for raw in raw_cells if isinstance(raw, dict)]
    if sum(len(cell.source) for cell in cells) > limits.NOTEBOOK_TEXT:
        raise Unreadable("The notebook has over 1 MB of code and text. Remove any pasted data or pictures.")
    return cells


def with_one_placeholder(source: str) -> str:
    """A value that starts as `name = ...` has no need of nbgrader's stub as well."""
    return _TWO_PLACEHOLDERS.sub(r"\1  # YOUR CODE HERE, in place of the dots", source)


def squeezed(text: str) -> str:
    """The text without the differences that editors, formatters and the two ways of cutting a handout make."""
    return "".join(with_one_placeholder(text).split()).replace("'", '"')


def _what_it_is(data: bytes) -> str:
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        return "The file is empty."
    for signature, name in _OTHER_FORMATS.items():
        if start.startswith(signature):
            return f"The file is {name}, not a notebook."
    if start.startswith(b"{"):
        return "The notebook is damaged: it is cut short, or is not valid JSON in UTF-8."
    return "The file is not a notebook."


def _cell(raw: dict[str, Any]) -> Cell:
    metadata = _mapping(raw.get("metadata"))
    kind = "markdown" if raw.get("cell_type") in ("markdown", "raw") else "code"
    source = re.sub(r"\r\n?", "\n", _text(raw.get("source"))).replace("\0", "")
    source = source.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
    pictures = {name: _picture(bundle) for name, bundle in _mapping(raw.get("attachments")).items()}
    if kind == "markdown":
        source, pasted = as_attachments(source)
        pictures |= pasted
    outputs = raw["outputs"] if isinstance(raw.get("outputs"), list) else []
    return Cell(
        kind,
        source,
        _text(raw.get("id") or metadata.get("id")),  # Colab keeps the id in the metadata
        _mapping(metadata.get("nbgrader")),
        {name: dict([picture]) for name, picture in pictures.items() if picture},
        [figure for output in outputs if (figure := _picture(_mapping(output).get("data")))],
    )


def _picture(bundle: Any) -> Picture | None:
    contents = (_text(each) for media_type, each in _mapping(bundle).items() if media_type.startswith("image/"))
    return next(filter(None, map(checked_picture, contents)), None)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return "".join(part for part in (value if isinstance(value, list) else [value]) if isinstance(part, str))
