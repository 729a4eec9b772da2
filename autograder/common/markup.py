"""Markdown with maths, as HTML that needs no script or network and in which nothing that a student wrote is active."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.common import limits
from autograder.common.prices import with_prices_escaped

_LONGEST_FORMULA = 2_000
_LONGEST_MARKDOWN = 50_000
_MATHML_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "columnalign", "linethickness"}
_WIDTH_OF_A_SPACE = re.compile(r"(0?\.\d{1,4}|[12])em")
#: LaTeX that a browser would set wrongly, or that latex2mathml does not know, with what to use in its place.
_REWRITTEN = (
    (re.compile(r"\{aligned\}"), "{align*}"),
    (re.compile(r"(?<=[=(<>]) ?-([0-9]+(?:\.[0-9]+)?)(?![0-9.]*[\^_])"), r"{-\1}"),
    (re.compile(r"(?<!\\)\|([A-Za-z])\|"), r"{|\1|}"),
    (re.compile(r"\\lVert((?:(?!\\[lr]Vert).)*)\\rVert"), r"\\left\\|\1\\right\\|"),
    (re.compile(r"(H_[01]) ?:"), r"\1\\,:\\;"),
    (re.compile(r"\\mathrm\{([A-Za-z])\}"), r"\\text{\1}"),
    (re.compile(r"(?<!\w\w)(?<=[0-9a-z]) ?(?=\\(log|ln|exp)\b)"), r"\\,"),
    (re.compile(r"\\(log|ln|exp)\b(?= ?[0-9A-Za-z\\])(?! ?\\(left|[,;!]))"), r"\\\1\\,"),
)


def markdown(text: str, pictures: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """Raw HTML and links stay text. The only pictures shown are those pasted into the cell."""
    # Rendering takes out of this each picture that the text uses, so none is shown twice. The rest go at the end.
    unshown = dict(pictures or {})
    if len(text) > _LONGEST_MARKDOWN or text.count("|") > limits.MARKDOWN_TABLE_CELLS:
        rendered = f"<pre>{html.escape(text)}</pre>"
    elif unshown:
        rendered = _rendered(text, unshown)
    else:
        rendered = _rendered_without_pictures(text)
    return Markup(rendered + "".join(_image(picture, "A pasted picture") for picture in unshown.values()))


@lru_cache(maxsize=1024)  # the questions are the same on every student's page
def _rendered_without_pictures(text: str) -> str:
    return _rendered(text, {})


def _rendered(text: str, pictures: dict[str, Mapping[str, str]]) -> str:
    return str(_PARSER.render(with_prices_escaped(text), {"pictures": pictures}))


def _render_maths(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, "block" if options["display_mode"] else "inline")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    """MathML, or the formula as it was typed if it cannot be converted safely."""
    may_define_macro = "command" in latex or r"\def" in latex  # macros can expand without end
    if len(latex) > _LONGEST_FORMULA or may_define_macro:
        return _as_code(latex)
    rewritten = latex
    for pattern, replacement in _REWRITTEN:
        rewritten = pattern.sub(replacement, rewritten)
    try:
        return _serialised(convert_to_element(rewritten, display=display))
    except Exception:  # latex2mathml has a dozen unrelated errors for bad LaTeX
        return _as_code(latex)


def _as_code(text: str) -> str:
    return f"<code>{html.escape(text)}</code>"


def _serialised(element: Element) -> str:
    """The MathML as text, with all content escaped, and with only the attributes that are known to be harmless."""
    kept = {name: value for name, value in element.attrib.items() if name in _MATHML_ATTRIBUTES}
    if element.tag == "mspace" and _WIDTH_OF_A_SPACE.fullmatch(element.get("width", "")):
        kept["width"] = element.attrib["width"]
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    content = html.escape(html.unescape(element.text or "")) + "".join(map(_serialised, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"


def _render_code_block(_renderer: Any, tokens: Any, index: int, _options: Any, _env: Any) -> str:
    return f"<pre>{html.escape(tokens[index].content)}</pre>"


def _render_nothing(*_: Any) -> str:
    return ""


def _render_picture(_renderer: Any, tokens: Any, index: int, _options: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    name = _PARSER.normalizeLinkText(token.attrs["src"]).removeprefix("attachment:")
    if picture := env.get("pictures", {}).pop(name, None):
        return _image(picture, token.content)
    return html.escape(f"[picture: {token.content}]")


def _image(picture: Mapping[str, str], description: str) -> str:
    ((media_type, data),) = picture.items()
    return f'<img src="data:{media_type};base64,{data}" alt="{html.escape(description)}">'


def new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=_render_maths, allow_labels=False, double_inline=True)
    parser.add_render_rule("fence", _render_code_block)
    parser.add_render_rule("image", _render_picture)
    parser.add_render_rule("link_open", _render_nothing)
    parser.add_render_rule("link_close", _render_nothing)
    return parser


_PARSER = new_parser()
