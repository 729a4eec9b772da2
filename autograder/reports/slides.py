"""A lecture's notebook as a deck for reveal.js: its question, results, proofs, figures and recap."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.checking.calls import checked_names
from autograder.notebooks.cells import read_cells
from autograder.reports.mathjax import SCRIPT, SETTINGS
from autograder.reports.pages import page

_LEFT_OUT = ("Before you start", "In R and statsmodels", "Practice")
_SENTENCE_END = re.compile(r"(?:(?<=[.?!])|(?<=[.?!]\*\*))\s+(?=[A-Z\[*`])")
#: At the end of a paragraph that the slides need, such as one that defines a symbol.
_WANTED = "<!-- slide -->"
_DISPLAYED = re.compile(r"(?s)(\$\$.*?\$\$)")
#: Longer lists and tables go on over another slide.
_MOST_POINTS, _MOST_ROWS = 4, 7
#: In characters of Markdown.
_BRIEF, _FULL = 380, 900


@dataclass(frozen=True)
class Slide:
    title: Markup
    body: Markup
    #: A result or a formula, which may share its slide with the next.
    is_brief: bool = False


@dataclass(frozen=True)
class _Block:
    """A top-level piece of the notebook: heading, paragraph, blockquote, table, a list, formula, figure or check."""

    kind: str
    text: str


def deck(notebook: bytes) -> str:
    blocks = list(_blocks(notebook))
    title = next((each.text.lstrip("# ") for each in blocks if each.kind == "heading"), "Lecture")
    return page(
        "slides.html", title=_inline(title), slides=_in_pairs(_slides(blocks)), mathjax=SETTINGS, mathjax_script=SCRIPT
    )


def _slides(blocks: list[_Block]) -> Iterator[Slide]:
    section, heading, is_opening, is_exercise = "", "The question", True, False
    claim, nothing = "", _Block("", "")
    for before, block, after in zip([nothing, *blocks], blocks, [*blocks[1:], nothing], strict=False):
        if block.text.startswith("**Your turn"):
            claim = _claim(block)
        if block.kind == "heading" and block.text.startswith("##"):
            words, is_opening, claim = block.text.lstrip("# "), False, ""
            is_exercise = words.startswith("Your turn")
            if not is_exercise:
                section, heading = section if block.text.startswith("###") else words, words
        is_exercise = is_exercise and block.kind != "check"  # the lecture may go on under the same heading
        if block.kind == "heading" or is_exercise or section in _LEFT_OUT:
            continue
        is_recap = section == "Recap" and not block.text.startswith("**Next")
        lead = "" if is_recap or before.text.endswith(_WANTED) else _lead_in(before, block)
        if _is_proof(block):  # the lecture's answer to an exercise
            lead, claim = f"{claim}\n\n{lead}", ""
        elif block.kind in ("figure", "blockquote", "table"):
            claim = ""
        if is_opening and before.kind == "heading":
            yield Slide(_inline(heading), _html(block.text))
        elif is_opening and block.kind.endswith("list"):
            yield Slide(_inline("Where we are going"), _html(f"{lead}\n\n{block.text}"))
        elif block.kind == "figure":
            yield Slide(_inline(heading), Markup(block.text))
        elif block.kind == "blockquote":
            for part in _quotations(block.text):
                yield Slide(_inline(heading), _html(part), is_brief=len(block.text) < _BRIEF)
        elif block.kind == "formula":
            text = f"{lead}\n\n{block.text}\n\n{_end_of_sentence(block, after)}"
            yield Slide(_inline(heading), _html(text), is_brief=len(text) < _BRIEF)
        elif block.kind == "paragraph" and (block.text.endswith(_WANTED) or is_recap):
            text = block.text.removesuffix(_WANTED)
            yield Slide(_inline(heading), _html(text), is_brief=len(text) < _BRIEF)
        elif block.kind == "table":
            for part in _tables(block.text):
                yield Slide(_inline(heading), _html(lead) + _stepwise(part, r"(?<!<thead>\n)<tr>"))
                lead = ""
        elif block.kind.endswith("list") and is_recap:
            for points in _shared_out(re.split(r"\n(?=- |\d+\. )", block.text), _MOST_POINTS):
                yield Slide(_inline(heading), _stepwise("\n".join(points), "<li>"))


def _in_pairs(slides: Iterable[Slide]) -> list[Slide]:
    paired: list[Slide] = []
    for slide in slides:
        if paired and slide.is_brief and paired[-1].is_brief and paired[-1].title == slide.title:
            paired[-1] = Slide(
                slide.title, paired[-1].body + Markup('<div class="fragment">{}</div>').format(slide.body)
            )
        else:
            paired.append(slide)
    return paired


def _blocks(notebook: bytes) -> Iterator[_Block]:
    cells = read_cells(notebook)
    settings = [
        cell.get("metadata") or {} for cell in json.loads(notebook, strict=False)["cells"] if isinstance(cell, dict)
    ]
    for cell, metadata in zip(cells, settings, strict=True):
        for media_type, data in cell.saved_figures:
            words = html.escape(str(metadata.get("alt", "")))
            yield _Block("figure", f'<img src="data:{media_type};base64,{data}" alt="{words}">')
        if cell.kind != "markdown":
            if checked_names(cell.source):
                yield _Block("check", "")
            continue
        lines = cell.source.split("\n")
        for token in _PARSER.parse(cell.source):
            if token.level or not token.map:
                continue
            kind, text = token.type.removesuffix("_open"), "\n".join(lines[slice(*token.map)]).strip()
            if kind not in ("paragraph", "math_block"):
                yield _Block(kind, text)
                continue
            for piece in filter(str.strip, _DISPLAYED.split(text)):
                yield _Block("formula" if piece.startswith("$$") else "paragraph", piece.strip())


def _is_proof(block: _Block) -> bool:
    return block.kind == "table" and block.text.partition("\n")[0].endswith("| Reason |")


def _lead_in(block: _Block, after: _Block) -> str:
    """What introduces a formula or a table: a brief paragraph, or the bold opening and last sentence of a long one."""
    is_exercise = re.search(r"(?i)\byour (turn|proof|attempt|derivation)", block.text)
    if block.kind != "paragraph" or is_exercise:
        return ""
    first, *rest = _SENTENCE_END.split(block.text)
    if len(block.text) < _BRIEF or not rest:
        return block.text
    if after.kind == "table" and not _is_proof(after) and not rest[-1].endswith(":"):
        return ""  # it more likely ends the last subject
    return f"{first} {rest[-1]}" if first.startswith("**") else rest[-1]


def _end_of_sentence(formula: _Block, after: _Block) -> str:
    if not formula.text.rstrip("$ \n").endswith(",") or after.kind != "paragraph" or after.text.endswith(_WANTED):
        return ""
    rest = _SENTENCE_END.split(after.text)[0]
    return rest if rest.endswith(".") else ""


def _claim(exercise: _Block) -> str:
    """What it asks the reader to show, without how to type it."""
    if "show that" not in exercise.text.lower() or "attempt" in exercise.text:  # that one is a flawed proof to mend
        return ""
    sentences = _SENTENCE_END.split(exercise.text)[1:]
    return " ".join(sentence for sentence in sentences if "$" in sentence and "`" not in sentence)


def _tables(text: str) -> list[str]:
    header, rule, *rows = text.split("\n")
    return ["\n".join([header, rule, *part]) for part in _shared_out(rows, _MOST_ROWS)]


def _quotations(text: str) -> list[str]:
    paragraphs = text.split("\n>\n")
    most = max(1, len(paragraphs) * _FULL // len(text))
    return ["\n>\n".join(part) for part in _shared_out(paragraphs, most)]


def _shared_out(items: list[str], most: int) -> list[list[str]]:
    """In as few runs as will do, of about equal length."""
    runs = -(-len(items) // most)
    return [items[i * len(items) // runs : (i + 1) * len(items) // runs] for i in range(runs)]


def _stepwise(text: str, opening: str) -> Markup:
    return Markup(re.sub(opening, lambda tag: f'{tag[0][:-1]} class="fragment">', _html(text)))


def _html(text: str) -> Markup:
    return Markup(_PARSER.render(text))


def _inline(text: str) -> Markup:
    return Markup(_PARSER.renderInline(text))


def _for_mathjax(latex: str, options: dict[str, Any]) -> str:
    return rf"\[{html.escape(latex)}\]" if options["display_mode"] else rf"\({html.escape(latex)}\)"


_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_PARSER.use(dollarmath_plugin, renderer=_for_mathjax, allow_labels=False, double_inline=True)
for _rule in ("link_open", "link_close", "image"):
    _PARSER.add_render_rule(_rule, lambda *_: "")
