"""Read a notebook from its bytes, keeping only what grading needs and trusting none of its structure."""

import base64
import binascii
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder import limits

_OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page", b"{\\rtf": "an RTF file"}
_IMAGE_SIGNATURES = {"image/png": b"\x89PNG\r\n\x1a\n", "image/jpeg": b"\xff\xd8\xff"}


class Unreadable(Exception):
    """The file cannot be graded. The message says why, to the instructor and the student alike."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    nbgrader: Mapping[str, Any] = field(default_factory=dict)
    #: Pasted pictures, as {name: {media type: base64}}.
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id") or "")


def read_cells(data: bytes) -> list[Cell]:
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


def squeezed(text: str) -> str:
    """The text without the differences that editors and formatters make."""
    return "".join(text.split()).replace("'", '"')


def checked_image(media_type: str, encoded: Any) -> str | None:
    """The picture in canonical base64, if it is what it claims to be."""
    try:
        data = base64.b64decode(_text(encoded))
    except (binascii.Error, ValueError):
        return None
    is_genuine = media_type in _IMAGE_SIGNATURES and data.startswith(_IMAGE_SIGNATURES[media_type])
    return base64.b64encode(data).decode() if is_genuine else None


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
    source = re.sub(r"\r\n?", "\n", _text(raw.get("source"))).replace("\0", "")
    return Cell(
        "markdown" if raw.get("cell_type") in ("markdown", "raw") else "code",
        source.encode(errors="replace").decode(),  # JSON can hold half of a surrogate pair
        _text(raw.get("id") or metadata.get("id")),  # Colab keeps the id in the metadata
        _mapping(metadata.get("nbgrader")),
        {
            name: {media_type: image}
            for name, bundle in _mapping(raw.get("attachments")).items()
            for media_type, encoded in _mapping(bundle).items()
            if (image := checked_image(media_type, encoded))
        },
    )


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return "".join(part for part in (value if isinstance(value, list) else [value]) if isinstance(part, str))
