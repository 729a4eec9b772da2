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
    """The file is a valid notebook, but it is not this problem set."""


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
    #: The text among those outputs.
    saved_text: str = ""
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
    def is_answer(self) -> bool:
        """Whether the student is to write in it. nbgrader calls this a solution cell."""
        return bool(self.nbgrader.get("solution"))

    @property
    def is_test(self) -> bool:
        return bool(self.nbgrader.get("grade")) and not self.is_answer


def read_cells(data: bytes) -> list[Cell]:
    """The cells of a notebook, or of every notebook in a bundle. Raises Unreadable if the file is neither."""
    cells = []
    for name, notebook in unbundled(data, "").items():
        cells += [_in_bundle(cell, name) if name else cell for cell in _read_notebook(notebook)]
    return cells


def _in_bundle(cell: Cell, notebook: str) -> Cell:
    renamed = {"grade_id": id_prefix(notebook) + cell.grade_id} if cell.grade_id else {}
    return replace(cell, nbgrader={**cell.nbgrader, **renamed}, notebook=notebook)


def _read_notebook(data: bytes) -> list[Cell]:
    if _is_too_large(data):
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


def _is_too_large(data: bytes) -> bool:
    """Each bracket may become a list or a dict, which takes far more memory than it does in the file."""
    return len(data) > limits.NOTEBOOK_BYTES or data.count(b"[") + data.count(b"{") > limits.NOTEBOOK_BRACKETS


def with_one_placeholder(source: str) -> str:
    """A value that starts as `name = ...` has no need of nbgrader's stub as well."""
    if "# YOUR CODE HERE" not in source:  # much quicker than the pattern, and this runs on every cell of a class
        return source
    return _TWO_PLACEHOLDERS.sub(r"\1  # YOUR CODE HERE, in place of the dots", source)


def normalised(text: str) -> str:
    """The text in a form for comparing: with no white space, one kind of quotation mark, and one placeholder."""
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
    pictures = {name: _picture(formats) for name, formats in _mapping(raw.get("attachments")).items()}
    if kind == "markdown":
        source, pasted = as_attachments(source)
        pictures |= pasted
    outputs = raw["outputs"] if isinstance(raw.get("outputs"), list) else []
    figures = [_picture(_mapping(output).get("data")) for output in outputs]
    return Cell(
        kind=kind,
        source=source,
        id=_text(raw.get("id") or metadata.get("id")),  # Colab keeps the id in the metadata
        nbgrader=_mapping(metadata.get("nbgrader")),
        attachments={name: dict([picture]) for name, picture in pictures.items() if picture},
        saved_figures=[figure for figure in figures if figure],
        saved_text=_printed([output for output, figure in zip(outputs, figures, strict=True) if not figure]),
    )


def _printed(outputs: Sequence[Any]) -> str:
    """What a cell printed or displayed as text, without its warnings and errors."""
    shown = [output for output in map(_mapping, outputs) if output.get("name") != "stderr"]
    texts = [_text(output.get("text") or _mapping(output.get("data")).get("text/plain")) for output in shown]
    return "\n".join(text for text in texts if text)[: limits.CELL_TEXT].encode(errors="replace").decode()


def _picture(formats: Any) -> Picture | None:
    """The first valid picture in an attachment or an output, which holds its content by media type."""
    for media_type, content in _mapping(formats).items():
        if media_type.startswith("image/") and (picture := checked_picture(_text(content))):
            return picture
    return None


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    """A notebook keeps a text as a string or as a list of lines. Anything else is dropped."""
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str))
