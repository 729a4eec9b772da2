"""Show a verdict, a hint or a solution: as a card in Jupyter, and as plain text anywhere else."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from autograder.checking.derivations.table import table_html, table_text
from autograder.checking.verdict import Outcome, Row, Verdict
from autograder.materials.route import section_address

WIDGET = "application/vnd.jupyter.widget-view+json"
_GREEN, _GREY, _ORANGE, _BLUE = "#009E73", "#8A8A8A", "#D55E00", "#3C8DD0"
_PREFORMATTED = "margin:0;padding:0.4em;overflow-x:auto;font-family:monospace;font-size:0.92em;line-height:1.35"
# A symbol and a word go with each colour, so that nothing rests on colour alone.
_HEADINGS = {
    Outcome.RIGHT: ("✓ Right", _GREEN),
    Outcome.NOT_ATTEMPTED: ("○ Not attempted", _GREY),
    Outcome.MISSHAPEN: ("✗ Wrong shape or type", _ORANGE),
    Outcome.ERROR: ("✗ Error", _ORANGE),
    Outcome.MISTAKE: ("✗ A mistake", _ORANGE),
    Outcome.WRONG: ("✗ Not right yet", _ORANGE),
    Outcome.NOT_FROM_SCRATCH: ("✗ Not from scratch", _ORANGE),
    Outcome.STOPPED: ("✗ Stopped", _ORANGE),
    Outcome.UNREADABLE: ("✗ Cannot be read", _ORANGE),
}


@dataclass(frozen=True)
class Card:
    heading: str
    name: str
    message: str = ""
    preformatted: str = ""
    footer: str = ""
    colour: str = _BLUE
    proof: Sequence[Row] = ()
    #: The section of a lecture that the footer names.
    see: str = ""

    def text(self) -> str:
        parts = [f"{self.heading}: {self.name}", table_text(self.proof), self.message, self.preformatted, self.footer]
        return "\n".join(filter(None, parts))

    def html(self, lectures: str = "") -> str:
        """The text takes the page's own colour over a faint tint, so it suits light and dark themes alike.

        `lectures` is the path from the page to the lectures, if it has one.
        """
        heading = f"<strong>{escape(self.heading)}</strong>"
        if self.name:
            heading += f": <code>{escape(self.name)}</code>"
        blocks = [heading, table_html(self.proof, _ORANGE), prose(self.message)]
        if self.preformatted:
            blocks.append(f'<pre style="{_PREFORMATTED}">{escape(self.preformatted)}</pre>')
        footer, address = prose(self.footer), section_address(self.see)
        if lectures and address:
            link = f'<a href="{lectures}/{address}" style="text-decoration:underline">{prose(self.see)}</a>'
            footer = footer.replace(prose(self.see), link)
        blocks.append(footer)
        body = "".join(f'<div style="margin:0.35em 0">{block}</div>' for block in blocks if block)
        style = f"border-left:4px solid {self.colour};background:{self.colour}1A;padding:0.3em 0.9em;max-width:52em"
        return f'<div class="mlr-card tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def verdict_card(name: str, verdict: Verdict) -> Card:
    heading, colour = _HEADINGS[verdict.outcome]
    footer = f"Reread {verdict.see.rstrip('.')}{'' if verdict.see.endswith('?') else '.'}" if verdict.see else ""
    return Card(
        heading,
        name,
        f"{verdict.message} {verdict.note}".strip(),
        verdict.example,
        footer,
        colour,
        verdict.proof,
        verdict.see,
    )


def library_versions() -> str:
    """Those that most often make code behave differently in two places."""
    import numpy
    import pandas

    return f"Python {sys.version.split()[0]}, NumPy {numpy.__version__}, pandas {pandas.__version__}"


def lectures_folder() -> str:
    """The path from the notebook that is running to the lectures."""
    return "lectures" if Path("lectures").is_dir() else "../lectures"


def show(card: Card) -> None:
    html = card.html(lectures_folder()) if _is_in_ipython() else ""
    if html and card.colour == _GREEN:  # if the grader disagrees, it shows the marker these
        html += f'<span data-versions="{library_versions()}"></span>'
    show_page(card.text(), html)


def show_page(text: str, html: str, widget_id: str = "") -> None:
    """Jupyter shows the widget if there is one and it can, or else the HTML. Anywhere else the text is printed."""
    if _is_in_ipython():
        from IPython.display import display

        forms: dict[str, object] = {"text/plain": text, "text/html": html}
        if widget_id:
            forms[WIDGET] = {"version_major": 2, "version_minor": 0, "model_id": widget_id}
        display(forms, raw=True)
    else:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        if not "✓".encode(encoding, "ignore"):  # as in a pipe on Windows
            text = text.translate(str.maketrans("✓✗○−", "+xo-"))
        print(text.encode(encoding, "replace").decode(encoding))


def _is_in_ipython() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and ipython.get_ipython())


def prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
