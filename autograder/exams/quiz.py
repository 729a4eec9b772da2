"""An exam as a file that an LMS imports, and what the formats for Moodle and Canvas have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from autograder.common.files import digest
from autograder.exams.exam import Exam, Version, to_json

_NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Quiz:
    file_name: str
    content: bytes
    #: How to import the file, and what the instructor must do or know. Plain text, with one step in each.
    next_steps: Sequence[str]


def quiz_code(exam: Exam, versions: Sequence[Version]) -> str:
    """A short code that changes with the contents, so that an LMS never mixes the pools of two different files."""
    lines = [to_json(exam), *(to_json(replace(version, student=None)) for version in versions)]
    return digest("\n".join(lines))[:8]


def exact(value: float) -> Decimal:
    """The number as it is written, so that arithmetic on it adds no binary error."""
    return Decimal(str(value))


def written_out(value: float | Decimal) -> str:
    """With all its digits, and no exponent."""
    return f"{Decimal(str(value)).normalize():f}"


def add(parent: Element, path: str, text: str = "", /, **attributes: str) -> Element:
    """Add new elements, each inside the last, along a path such as "name/text". The innermost is returned."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib.update(attributes)
    return parent


def xml_file(root: Element) -> bytes:
    ElementTree.indent(root, space="")
    text = _NOT_ALLOWED_IN_XML.sub(" ", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
