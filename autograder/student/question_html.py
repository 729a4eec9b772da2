"""The pieces of HTML that show a practice question in a notebook."""

from collections.abc import Sequence
from html import escape

from autograder.checking.display import lectures_folder
from autograder.materials.route import section_address
from autograder.questions import rendering
from autograder.questions.judging import Reply
from autograder.questions.question import Question


def whole(html: str) -> str:
    """With its styles, for an output that stands alone."""
    return f"<style>{rendering.stylesheet()}</style>{wrapped(html)}"


def wrapped(html: str) -> str:
    # The maths is typeset already, so MathJax must not look for more.
    return f'<div class="mlr-question tex2jax_ignore mathjax_ignore" style="max-width:52em">{html}</div>'


def heading_html(question: Question, call: str) -> str:
    """`call` is the code that gives this question again."""
    return f'<p><strong>{escape(question.title)}</strong> <code style="opacity:0.7">{escape(call)}</code></p>'


def question_html(question: Question) -> str:
    parts = [rendering.part_html(position, part) for position, part in enumerate(question.parts, 1)]
    return rendering.to_html(question.text) + "".join(parts)


def replies_html(replies: Sequence[Reply], see: str, note: str) -> str:
    cards = [rendering.reply_html(reply, f"Part {position}: ") for position, reply in enumerate(replies, 1)]
    return "".join(cards) + footer_html(see, note)


def solution_html(question: Question) -> str:
    cards = [rendering.solution_html(part, f"Part {position}") for position, part in enumerate(question.parts, 1)]
    return "".join(cards) + footer_html(question.see, "")


def footer_html(see: str, note: str) -> str:
    section = escape(see)
    if address := section_address(see):
        section = f'<a href="{lectures_folder()}/{address}" style="text-decoration:underline">{section}</a>'
    reread = f"Reread {section}. " if see else ""
    return f"<p>{reread}{escape(note)}</p>" if see or note else ""
