"""A lecture's notebook as a list of blocks, some of which have labels for a deck to use."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.markup import new_parser
from autograder.lms.archive import read_file
from autograder.notebooks.cells import Unreadable, read_cells

_LABEL = re.compile(r"<!-- label: ([\w-]+) -->")
#: The share of its words that a block must have in common with ours to count as the same block. Two different
#: formulas in one lecture can reach 0.6.
_LEAST_LIKENESS = 0.61
_PARSER = new_parser().enable("html_block")
_PARSER.options["html"] = True


@dataclass(frozen=True)
class Block:
    #: "code" for a code cell. Otherwise markdown-it's name: "heading", "paragraph", "table", "blockquote" and so on.
    kind: str
    text: str
    label: str = ""
    #: What a code cell's figure shows, in words.
    alt: str = ""


@dataclass(frozen=True)
class Lecture:
    path: Path
    blocks: tuple[Block, ...]

    @property
    def title(self) -> str:
        return next((block.text.lstrip("# ") for block in self.blocks if block.kind == "heading"), self.path.stem)

    @property
    def positions(self) -> dict[str, int]:
        """The index of each label's block. If a cell has been copied with its label, the first one counts."""
        return {block.label: i for i, block in reversed(list(enumerate(self.blocks))) if block.label}


def read_lecture(path: Path) -> Lecture:
    notebook = read_file(path.resolve())
    try:
        cells = read_cells(notebook)
    except Unreadable as problem:
        raise CourseError(f"{path}: {problem}") from None
    saved_cells = [cell for cell in json.loads(notebook, strict=False)["cells"] if isinstance(cell, dict)]
    blocks: list[Block] = []
    for cell, saved in zip(cells, saved_cells, strict=True):
        metadata = saved.get("metadata") or {}
        if cell.kind == "code":
            blocks.append(Block("code", cell.source, str(metadata.get("label", "")), str(metadata.get("alt", ""))))
        else:
            blocks += _markdown_blocks(cell.source)
    return Lecture(path, tuple(blocks))


def _markdown_blocks(source: str) -> Iterator[Block]:
    lines, label = source.split("\n"), ""
    for token in _PARSER.parse(source):
        if token.level or not token.map:
            continue
        text = "\n".join(lines[slice(*token.map)]).strip()
        if marker := _LABEL.fullmatch(text):
            label = marker[1]
        elif not text.startswith("<!--"):
            yield Block(token.type.removesuffix("_open"), text, label)
            label = ""


def with_lost_labels(copy: Lecture, original: Lecture) -> Lecture:
    """Label the blocks of a copy that has lost some labels, or was made before the lecture had them."""
    blocks, labels = list(copy.blocks), copy.positions
    for ours in original.blocks:
        if not ours.label or ours.label in labels:
            continue
        candidates = [i for i, block in enumerate(blocks) if block.kind == ours.kind and not block.label]
        likeness = {i: SequenceMatcher(None, ours.text.split(), blocks[i].text.split()).ratio() for i in candidates}
        if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= _LEAST_LIKENESS:
            blocks[best] = replace(blocks[best], label=ours.label)
    return replace(copy, blocks=tuple(blocks))
