"""Pages that show drawn questions. They need no script, network or other file."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from autograder.questions import rendering
from autograder.questions.question import Question
from autograder.reports.pages import page


def sample_page(samples: Sequence[tuple[int, Question]]) -> str:
    """Each question, under its seed, with its solution and the mistakes that it recognises."""
    return question_page("drill.html", samples=samples)


def question_page(template: str, **values: Any) -> str:
    """Fill a template that shows questions. It is given the functions that render them."""
    return page(
        template,
        stylesheet=Markup(rendering.stylesheet()),
        html=lambda text: Markup(rendering.to_html(text)),
        part_html=lambda position, part: Markup(rendering.part_html(position, part)),
        solution_html=lambda part: Markup(rendering.solution_html(part)),
        inline_html=lambda text: Markup(rendering.to_inline_html(text)),
        answer_text=rendering.answer_text,
        mistakes_text=rendering.mistakes_text,
        **values,
    )
