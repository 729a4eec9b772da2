"""A written question's rubric, which lives in the instructor's version of its cell.

An item is a line such as `- 1 point: the data are observational`. In a code cell it is a comment.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.records.rubrics import WrittenItem

_ITEM = r"{0}[-*] +(?P<points>[-−]?\d*\.?\d+) +(?:point|pt|mark)s?: *(?P<text>\S.*(?:\n{0}  +(?![-*] )\S.*)*)"
_ITEMS = {
    "markdown": re.compile(rf"(?m)^{_ITEM.format('')}\n?"),
    "code": re.compile(rf"(?m)^{_ITEM.format(' *# ')}\n?"),
}
_HEADING = re.compile(r"(?mi)^[ #*]*Rubric\b[.:* ]*")
_MARKER = re.compile(r"(?m)^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME).*\n?")
_END = re.compile(r"(?m)^.*END (?:SOLUTION|MARK SCHEME)")


@dataclass(frozen=True)
class Key:
    """What a marker needs of the instructor's cell, besides the items."""

    model_answer: str
    #: Whatever the rubric says in prose.
    notes: str


def items_in(source: str, kind: str) -> list[WrittenItem]:
    def one_line(text: str) -> str:
        return " ".join((re.sub(r"\n *#", " ", text) if kind == "code" else text).split())

    found = _ITEMS[kind].finditer(source)
    return [WrittenItem(float(each["points"].replace("−", "-")), one_line(each["text"])) for each in found]


def key_in(source: str, kind: str) -> Key:
    text = _MARKER.sub("", _ITEMS[kind].sub("", source))
    heading = _HEADING.search(text)
    if heading is None:
        return Key(text.strip(), "")
    before, after = text[: heading.start()], text[heading.end() :]
    if kind == "markdown":
        return Key(before.strip(), after.strip())
    notes = re.match(r".*\n?(?: *#.*\n?)*", after)  # the rest of that comment
    assert notes
    return Key((before + after[notes.end() :]).strip(), " ".join(re.sub(r"(?m)^ *#", "", notes[0]).split()))


def without_rubric(source: str, kind: str) -> str:
    """The part that could bear on an automatic score, or on what a student's cells show."""
    return "".join(key_in(source, kind).model_answer.split())


def with_items(source: str, kind: str, items: Sequence[WrittenItem], *, is_task: bool) -> str:
    """The cell with these items in place of its own."""
    start = "# " if kind == "code" else ""
    lines = "".join(
        f"{start}- {each.points:g} point{'' if abs(each.points) == 1 else 's'}: {each.text}\n" for each in items
    )
    rest = _ITEMS[kind].sub("", source)
    if first := _ITEMS[kind].search(source):
        return rest[: first.start()] + lines + rest[first.start() :]
    if not _HEADING.search(source):
        lines = f"# Rubric:\n{lines}" if kind == "code" else f"**Rubric.**\n\n{lines}"
    if ends := list(_END.finditer(source)):
        return f"{source[: ends[-1].start()]}\n{lines}\n{source[ends[-1].start() :]}"
    if is_task:  # whose text is handed out, apart from a mark scheme
        return f"{source}\n{start}=== BEGIN MARK SCHEME ===\n\n{lines}\n{start}=== END MARK SCHEME ==="
    return f"{source}\n\n{lines}"
