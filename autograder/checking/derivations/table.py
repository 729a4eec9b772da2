"""Show a checked proof as a table of steps and reasons, in text or in HTML. The HTML needs no script or network."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape

from autograder.checking.derivations.spelling import SUBSCRIPTS
from autograder.checking.derivations.tokens import in_plain_letters
from autograder.checking.verdict import Row

_FROM_SUPERSCRIPT = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", "0123456789−⊤", strict=True))
_ACCENTS = {"\u0302": "ˆ", "\u0303": "˜", "\u0304": "¯"}
_PIECE = re.compile(
    rf"(?P<superscript>[{''.join(_FROM_SUPERSCRIPT)}]+)"
    rf"|(?P<subscript>[{''.join(SUBSCRIPTS.values())}]+|_[A-Za-z0-9]+|_\([^()]*\))"
    r"|(?P<upright>Var|Cov|SSE|rank|tr(?=\()|E(?=\[)|and|are|is|independent|jointly|normal)|(?P<letter>[^\W\d_𝟏][\u0300-\u036f]?)|.",
)
_CELL = "padding:0.25em 1.2em 0.25em 0.3em;text-align:left;vertical-align:baseline;border:0;background:none"
_MATHS = "font-family:'STIX Two Text',Cambria,'Times New Roman','Liberation Serif',serif;font-size:1.25em"


def table_text(rows: Sequence[Row]) -> str:
    def width(text: str) -> int:
        return sum(not unicodedata.combining(character) for character in text)

    column = min(max((width(row.step) for row in rows), default=0), 60)
    lines = []
    for row in rows:
        cross = "✗" if row.is_fault else " "
        padding = " " * (column - width(row.step))
        if row.line:
            lines.append(f"{cross}{row.line:>2}  {row.step}{padding}   {row.reason}".rstrip())
        if row.comment:
            lines.append(f"{' ' if row.line else cross}    # {row.comment}")
    return "\n".join(lines)


def table_html(rows: Sequence[Row], fault_colour: str) -> str:
    if not rows:
        return ""
    heads = "".join(f'<th style="{_CELL}">{title}</th>' for title in ("Line", "Step", "Reason"))
    body = "".join(_row(row, fault_colour) for row in rows)
    style = "border-collapse:collapse;table-layout:auto;width:auto;margin:0;color:inherit;font-size:1em"
    header = f'<tr style="border-bottom:1px solid #8888;background:none">{heads}</tr>'
    return f'<div style="overflow-x:auto"><table style="{style}">{header}{body}</table></div>'


def _row(row: Row, fault_colour: str) -> str:
    reason = f"<strong>✗ {escape(row.reason)}</strong>" if row.is_fault else escape(row.reason)
    step = f'<span style="{_MATHS}">{_PIECE.sub(_marked_up, row.step)}</span>'
    if row.is_as_typed:
        step = f"<code>{escape(row.step)}</code>"
    if row.comment:
        step += f'<div style="font-style:italic;opacity:0.75">{escape(row.comment)}</div>'
    cells = "".join(f'<td style="{_CELL}">{cell}</td>' for cell in (row.line or "", step, reason))
    background = f"{fault_colour}33" if row.is_fault else "none"
    return f'<tr style="background:{background};opacity:{1 if row.reason or not row.line else 0.6}">{cells}</tr>'


def _marked_up(piece: re.Match[str]) -> str:
    text = piece[0]
    match piece.lastgroup:
        case "superscript":
            return f"<sup>{''.join(_FROM_SUPERSCRIPT[character] for character in text)}</sup>"
        case "subscript":
            plain = in_plain_letters(text).strip("_()")
            return f"<sub>{escape(plain)}</sub>"
        case "letter":
            letter, *accent = list(unicodedata.normalize("NFD", text))
            if not accent or accent[0] not in _ACCENTS:
                return f"<i>{text}</i>"
            # Many fonts draw a combining accent inside a tall letter, so that β̂ looks like β.
            lift = -0.3 if letter.isupper() or letter in "βθδλbdfhklt" else -0.05
            mark = f'<span style="position:absolute;left:0.15em;top:{lift}em">{_ACCENTS[accent[0]]}</span>'
            return f'<span style="position:relative;display:inline-block"><i>{letter}</i>{mark}</span>'
    return escape(text)
