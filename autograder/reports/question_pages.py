"""Pages that show drawn questions. They need no script, network or other file."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from autograder.questions import rendering
from autograder.questions.question import Question
from autograder.reports.pages import page


def sample_page(samples: Sequence[tuple[int, Question]]) -> str:
    """Each question, under its seed, with its solution and the mistakes that it recognises."""
    return _question_page("drill.html", samples=samples)


def _question_page(template: str, **values: Any) -> str:
    return page(
        template,
        stylesheet=Markup(rendering.stylesheet()),
        html=lambda text: Markup(rendering.to_html(text)),
        part_html=lambda position, part: Markup(rendering.part_html(position, part)),
        solution_html=lambda part: Markup(rendering.solution_html(part)),
        mistakes_text=rendering.mistakes_text,
        **values,
    )
