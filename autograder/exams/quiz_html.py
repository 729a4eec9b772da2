"""A question's Markdown as HTML for an LMS, which has no stylesheet of ours.

Maths is LaTeX, which Moodle and Canvas typeset with MathJax. Both have sanitisers that can remove MathML.
"""

import base64
import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from autograder.common.files import digest
from autograder.common.markup import new_parser
from autograder.common.prices import with_prices_escaped
from autograder.questions import rendering
from autograder.questions.question import Number, Part

_PICTURE_SOURCE = re.compile(r'src="data:image/png;base64,([^"]+)"')
#: Each way in which the parser opens these elements, and what takes its place.
_STYLED = {
    "<pre>": '<pre style="font-family:monospace;white-space:pre;overflow-x:auto">',
    "<table>": '<table style="border-collapse:collapse;margin-bottom:1em">',
    "<tr>": '<tr style="border-bottom:1px solid gray">',
    '<th style="': '<th style="padding:2px 10px;',
    '<td style="': '<td style="padding:2px 10px;',
    "<th>": '<th style="padding:2px 10px;text-align:left">',
    "<td>": '<td style="padding:2px 10px">',
}


def block_html(text: str) -> str:
    return rendering.to_html(text, _markdown)


def option_html(letter: str, option: str) -> str:
    """With its letter, by which the worked solution names it."""
    return f"({letter}) {rendering.to_inline_html(option, _markdown)}"


def heading_html(words: str) -> str:
    return f"<p><strong>{html.escape(words)}</strong></p>"


def part_heading(position: int, parts: Sequence[Part]) -> str:
    return heading_html(f"Part {position}") if len(parts) > 1 else ""


def mistakes_html(part: Part) -> str:
    """The common wrong numbers, with their explanations. A wrong option carries its own."""
    if not isinstance(part, Number) or not part.mistakes:
        return ""
    return block_html(f"Common wrong answers:\n\n{rendering.mistakes_text(part)}")


def with_picture_files(text: str, folder: str) -> tuple[str, dict[str, bytes]]:
    """The HTML with each picture as a link to a file in `folder`, and those files by their names."""
    files = {}

    def link(found: re.Match[str]) -> str:
        png = base64.b64decode(found[1])
        name = f"{digest(png)[:16]}.png"
        files[name] = png
        return f'src="{folder}/{name}" style="max-width:100%;height:auto"'

    return _PICTURE_SOURCE.sub(link, text), files


@lru_cache(maxsize=4096)  # explanations and options recur in many versions
def _markdown(text: str) -> str:
    rendered = str(_PARSER.render(with_prices_escaped(text)))
    for plain, styled in _STYLED.items():
        rendered = rendered.replace(plain, styled)
    return rendered


def _render_text(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    """MathJax takes no sign for the start of a formula if it stands in an element of its own."""
    return re.sub(r"[\\$]", r"<span>\g<0></span>", html.escape(tokens[index].content))


def _render_inline_maths(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    formula = rf"\({html.escape(tokens[index].content.strip())}\)"
    is_matrix = r"\begin" in formula  # without a margin, the matrices of two options would touch
    return f'<span style="display:inline-block;margin:0.4em 0">{formula}</span>' if is_matrix else formula


def _render_displayed_maths(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    """Canvas does not load MathJax for a formula in square brackets, so this too is in round ones."""
    formula = rf"\(\displaystyle {html.escape(tokens[index].content.strip())}\)"
    return f'<span style="display:block;margin:1em 0;text-align:center">{formula}</span>'


_PARSER = new_parser()
_PARSER.add_render_rule("text", _render_text)
_PARSER.add_render_rule("math_inline", _render_inline_maths)
_PARSER.add_render_rule("math_inline_double", _render_displayed_maths)
_PARSER.add_render_rule("math_block", _render_displayed_maths)
