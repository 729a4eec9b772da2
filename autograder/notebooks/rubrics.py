"""A written question's rubric, which lives in the instructor's version of its cell.

An item is a line such as `- 1 point: the data are observational`. In a code cell it is a comment.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.records.rubrics import WrittenItem

#: An item may go on over indented lines. {0} stands for what each line starts with, which in code is a comment sign.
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
    items = []
    for match in _ITEMS[kind].finditer(source):
        points = float(match["points"].replace("−", "-"))
        text = re.sub(r"\n *#", " ", match["text"]) if kind == "code" else match["text"]
        items.append(WrittenItem(points, _on_one_line(text)))
    return items


def answer_key_in(source: str, kind: str) -> Key:
    """The model answer comes before the heading "Rubric", and the notes after it."""
    without_items = _ITEMS[kind].sub("", source)
    text = _MARKER.sub("", without_items)
    heading = _HEADING.search(text)
    if heading is None:
        return Key(model_answer=text.strip(), notes="")
    before = text[: heading.start()]
    after = text[heading.end() :]
    if kind == "markdown":
        return Key(model_answer=before.strip(), notes=after.strip())

    # In code, the notes end with the comment that the heading is in, and the model answer may go on after them.
    comment = re.match(r".*\n?(?: *#.*\n?)*", after)
    assert comment
    code = before + after[comment.end() :]
    return Key(model_answer=code.strip(), notes=_on_one_line(re.sub(r"(?m)^ *#", "", comment[0])))


def without_rubric(source: str, kind: str) -> str:
    """The part of the cell that could affect an automatic score or a student's outputs, with no white space."""
    return "".join(answer_key_in(source, kind).model_answer.split())


def with_items(source: str, kind: str, items: Sequence[WrittenItem], *, is_task: bool) -> str:
    """The cell with these items in place of its own."""
    prefix = "# " if kind == "code" else ""
    lines = ""
    for item in items:
        unit = "point" if abs(item.points) == 1 else "points"
        lines += f"{prefix}- {item.points:g} {unit}: {item.text}\n"

    if first_item := _ITEMS[kind].search(source):
        without_items = _ITEMS[kind].sub("", source)
        return without_items[: first_item.start()] + lines + without_items[first_item.start() :]

    # The cell has had no items so far. They must go where students will not see them.
    if not _HEADING.search(source):
        lines = f"# Rubric:\n{lines}" if kind == "code" else f"**Rubric.**\n\n{lines}"
    if end_markers := list(_END.finditer(source)):
        position = end_markers[-1].start()
        return f"{source[:position]}\n{lines}\n{source[position:]}"
    if is_task:  # whose text is handed out, apart from a mark scheme
        return f"{source}\n{prefix}=== BEGIN MARK SCHEME ===\n\n{lines}\n{prefix}=== END MARK SCHEME ==="
    return f"{source}\n\n{lines}"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
