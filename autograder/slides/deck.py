"""Put a deck's own lines and what it takes from the lecture together, as a page for reveal.js."""

import base64
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.common.errors import CourseError
from autograder.common.markup import markdown
from autograder.reports import mathjax
from autograder.reports.pages import page
from autograder.slides.lecture import Block, Lecture
from autograder.slides.notes import speakers_notes
from autograder.slides.outline import NUMBER, CannotFill, Directive, Number, Pause, Slide
from autograder.slides.running import Computed, Output, run_lecture

Row = TypeVar("Row")
_MOST_COLUMNS_IN_LARGE_TYPE = 80


@dataclass(frozen=True)
class _RenderedSlide:
    title: Markup
    #: The first is shown at once, and each of the others after a pause.
    steps: list[Markup]
    #: A figure that has the text beside it.
    side: Markup
    notes: str
    is_question: bool


def deck(lecture: Lecture, slides: list[Slide]) -> tuple[str, dict[str, str]]:
    """The page, and why each slide that it lacks could not be made, by the slide's place.

    This runs the lecture, so call it in a process of its own.
    """
    _require_right_kinds(lecture, slides)
    computed = run_lecture(lecture, slides)
    notes = speakers_notes(lecture, slides)
    rendered, problems = [], dict(computed.problems)
    for slide, text in zip(slides, notes, strict=True):
        if slide.place not in problems:
            try:
                rendered.append(_slide(slide, text, lecture, computed))
            except CannotFill as problem:
                problems[slide.place] = str(problem)
    return page("slides.html", title=_inline(lecture.title), slides=rendered, mathjax=mathjax), problems


def _require_right_kinds(lecture: Lecture, slides: list[Slide]) -> None:
    cells = {label for label, i in lecture.positions.items() if lecture.blocks[i].kind == "code"}
    for slide in slides:
        as_text = {directive.label for directive in slide.directives if directive.kind == "show"}
        as_cell = {directive.label for directive in slide.directives if directive.kind not in ("show", "notes")}
        as_cell |= {number.label for number in slide.numbers}
        if wrong := as_text & cells:
            raise CourseError(f"{slide.place}: `{min(wrong)}` is a code cell. Take its `output`, `figure` or `code`.")
        if wrong := as_cell - cells:
            raise CourseError(f"{slide.place}: `{min(wrong)}` is not a code cell. Take it with `show`.")


def _slide(slide: Slide, notes: str, lecture: Lecture, computed: Computed) -> _RenderedSlide:
    steps, side = [Markup()], Markup()
    for piece in slide.pieces:
        if isinstance(piece, Pause):
            steps.append(Markup())
        elif isinstance(piece, str):
            steps[-1] += _html(_with_numbers(piece, computed))
        elif piece.width:
            side += _taken(piece, lecture, computed)
        else:
            steps[-1] += _taken(piece, lecture, computed)
    return _RenderedSlide(
        title=_inline(_with_numbers(slide.title, computed)),
        steps=steps,
        side=side,
        notes=str(markdown(notes)).replace("\n", " "),  # the speaker's window keeps line breaks
        is_question=slide.title.startswith("Question for the room"),
    )


def _with_numbers(text: str, computed: Computed) -> str:
    return NUMBER.sub(lambda match: computed.numbers[Number(**match.groupdict())], text)


def _taken(directive: Directive, lecture: Lecture, computed: Computed) -> Markup:
    block = lecture.blocks[lecture.positions[directive.label]]
    match directive.kind:
        case "show":
            return _shown(block, directive)
        case "code":
            return _preformatted(_chosen(block.text.split("\n"), directive))
        case "output":
            return _output(computed.outputs[directive.label], directive)
        case "figure":
            picture = computed.pictures[directive]
            source = f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
            image = Markup('<img src="{}" alt="{}" width="{}" height="{}">')
            return image.format(source, block.alt, picture.width, picture.height)
    return Markup()


def _shown(block: Block, directive: Directive) -> Markup:
    """`rows` counts the rows of a table, the items of a list, or the paragraphs of a quotation."""
    if block.kind == "table":
        header, rule, *rows = block.text.split("\n")
        if header.endswith("| Reason |"):
            return _proof(header, rule, _chosen(list(enumerate(rows, 1)), directive))
        return _html("\n".join([header, rule, *_chosen(rows, directive)]))
    if block.kind.endswith("list"):
        return _html("\n".join(_chosen(re.split(r"\n(?=- |\d+\. )", block.text), directive)))
    return _html("\n>\n".join(_chosen(block.text.split("\n>\n"), directive)))


def _proof(header: str, rule: str, steps: list[tuple[int, str]]) -> Markup:
    """Each step appears at a key press. It has its number, since a reason may refer to a step on an earlier slide."""
    table = _html("\n".join([f"| {header}", f"|---{rule}", *(f"| {number} {step}" for number, step in steps)]))
    head, body_tag, body = str(table).replace("<table>", '<table class="proof">').partition("<tbody>")
    return Markup(head + body_tag + body.replace("<tr>", '<tr class="fragment">'))


def _output(output: Output, directive: Directive) -> Markup:
    """`rows` counts the printed lines, and then the rows of the table."""
    printed, table = output
    lines = printed.rstrip().split("\n") if printed.strip() else []
    if not lines and table is None:
        raise CannotFill(f"the cell `{directive.label}` prints nothing.")
    chosen = _chosen(range(len(lines) + (0 if table is None else len(table))), directive)
    shown = _preformatted([lines[i] for i in chosen if i < len(lines)])
    if table is not None and (rows := [i - len(lines) for i in chosen if i >= len(lines)]):
        shown += _table(table.iloc[rows])
    return shown


def _table(table: pd.DataFrame) -> Markup:
    if table.index.name and table.columns.names == [None]:  # pandas would give the index's name a row to itself
        table = table.rename_axis(index=None, columns=table.index.name)
    with_minus_signs = re.sub(r"<td>-(?=\d)", "<td>−", table.to_html(border=0))
    return Markup(with_minus_signs)


def _chosen(rows: Sequence[Row], directive: Directive) -> list[Row]:
    if max(directive.parts, default=0) > len(rows):
        raise CannotFill(f"`{directive.label}` has only {len(rows)} rows, and the slide's `rows` asks for more.")
    return [rows[number - 1] for number in directive.parts] or list(rows)


def _preformatted(lines: list[str]) -> Markup:
    if not lines:
        return Markup()
    size = "wide" if max(map(len, lines)) > _MOST_COLUMNS_IN_LARGE_TYPE else "large"
    return Markup('<pre class="{}">{}</pre>').format(size, "\n".join(lines))


def _html(text: str) -> Markup:
    return Markup(_PARSER.render(text))


def _inline(text: str) -> Markup:
    return Markup(_PARSER.renderInline(text))


def _for_mathjax(latex: str, options: dict[str, Any]) -> str:
    return rf"\[{html.escape(latex)}\]" if options["display_mode"] else rf"\({html.escape(latex)}\)"


def _render_text(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    """A line must not break inside a word such as p-value, or a range such as A1 to A4."""
    return re.sub(
        r"\b[A-Za-z]-\w+|\b[A-Z]\d to [A-Z]\d",
        r'<span class="unbroken">\g<0></span>',
        html.escape(tokens[index].content),
    )


_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_PARSER.use(dollarmath_plugin, renderer=_for_mathjax, allow_labels=False, double_inline=True)
_PARSER.add_render_rule("text", _render_text)
for _rule in ("link_open", "link_close", "image"):
    _PARSER.add_render_rule(_rule, lambda *_: "")
