"""The pictures that a notebook may hold. One is shown only in an <img>, where even an SVG can run nothing."""

import base64
import re
from collections.abc import Mapping
from typing import Any

from autograder.common.files import digest

#: (media type, base64)
Picture = tuple[str, str]

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb".{4}ftypavif",
    "image/bmp": rb"BM.{4}\0{4}",
    "image/svg+xml": rb".{0,1000}?<svg\b",
}
MEDIA_TYPES = tuple(_SIGNATURES)
_DATA_URL = r"data:[\w.+/-]{1,80};base64,(?P<content>[A-Za-z0-9+/=\n]*[A-Za-z0-9+/=])"
# Colab pastes the first form. The others are HTML's, and that of a Markdown reference.
_PASTED = [
    re.compile(rf"!\[[^\]\n]{{0,200}}\]\(<?{_DATA_URL}[^)\n]{{0,200}}\)?"),
    re.compile(rf"<img\b[^<>]{{0,300}}?{_DATA_URL}[^<>]{{0,300}}>?", re.IGNORECASE),
    re.compile(rf"^\[[^\]\n]{{1,200}}\]: ?<?{_DATA_URL}>?", re.MULTILINE),
]
_ADDRESS = r"(?P<address>[^:()<>\"'\n]{1,200}?\.\w{3,4})"
_LINKED = [
    re.compile(rf"""!\[[^\]\n]{{0,200}}\]\(<?{_ADDRESS}>?(?: +["'][^)\n]{{0,200}})?\)"""),
    re.compile(rf"""<img\b[^<>]{{0,300}}?src=["']{_ADDRESS}["'][^<>]{{0,300}}>""", re.IGNORECASE),
]


def checked_picture(content: Any) -> Picture | None:
    """The picture's type is taken from its own bytes. An SVG may be text, and any other is base64."""
    if not isinstance(content, str):
        return None
    try:
        data = content.encode() if content.lstrip().startswith("<") else base64.b64decode(content)
    except ValueError:
        return None
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return media_type, base64.b64encode(data).decode()
    return None


def as_attachments(markdown: str) -> tuple[str, Mapping[str, Picture]]:
    """Move the pictures that were pasted into the text out of it, to where Jupyter itself would have put them."""
    found: dict[str, Picture] = {}

    def moved(match: re.Match[str]) -> str:
        picture = checked_picture(match["content"])
        if picture is None:
            return "[a pasted picture that is damaged, or of a kind that browsers cannot show]"
        name = _attachment_name(picture)
        found[name] = picture
        return f"![Pasted picture](attachment:{name})"

    if ";base64," in markdown:
        for pattern in _PASTED:
            markdown = pattern.sub(moved, markdown)
    return markdown, found


def linked_addresses(markdown: str) -> list[str]:
    """The address of each picture that the text expects to find in files beside the notebook."""
    return [match["address"] for pattern in _LINKED for match in pattern.finditer(markdown)]


def with_linked_pictures(markdown: str, files: Mapping[str, bytes]) -> tuple[str, dict[str, dict[str, str]]]:
    """Turn links to picture files into attachments. Returns the text and its attachments. `files` are by address."""
    attached = {}

    def pasted(match: re.Match[str]) -> str:
        data = files.get(match["address"], b"")
        picture = checked_picture(base64.b64encode(data).decode())
        if picture is None:
            return match[0]
        name = _attachment_name(picture)
        attached[name] = dict([picture])
        return f"![Picture](attachment:{name})"

    for pattern in _LINKED:
        markdown = pattern.sub(pasted, markdown)
    return markdown, attached


def _attachment_name(picture: Picture) -> str:
    """It is made from the content, so that the names in different cells cannot clash."""
    _, content = picture
    return f"pasted-{digest(content)[:12]}"
