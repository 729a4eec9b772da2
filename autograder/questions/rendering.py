"""A question's text as HTML that needs no script or network, and as plain text."""

import base64
import html
import re
import struct
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from autograder.common.markup import markdown
from autograder.questions.figures import DOTS_PER_INCH, PICTURE
from autograder.questions.judging import Reply, Result
from autograder.questions.numbers import digits
from autograder.questions.question import Choice, Part, Question

_PIXELS_PER_INCH = 96
_MATHS_BEFORE_PUNCTUATION = re.compile(r'<span class="math inline">((?:(?!</span>).)*)</span>([.,;:?)]+)')
#: A symbol and a word go with each colour, so that nothing rests on colour alone.
HEADINGS = {
    Result.RIGHT: "✓ Right.",
    Result.FOLLOWS: "✓ Right method.",
    Result.MISTAKE: "✗ A mistake.",
    Result.WRONG: "✗ Not right yet.",
    Result.BLANK: "○ Not checked.",
    Result.UNREADABLE: "○ Not checked.",
}


def stylesheet() -> str:
    """For an element of the class mlr-question, and all that is in it."""
    return Path(__file__).with_name("question.css").read_text(encoding="utf-8")


def to_html(text: str, render: Callable[[str], str] = markdown) -> str:
    """Markdown with figures. Any HTML in it stays text."""
    before, *rest = PICTURE.split(text)
    pieces = [str(render(before))]
    for alt, png, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [_image(alt, png), str(render(after))]
    # A printout's formula may wrap on a phone, though its table may not. And no line should start with a full stop.
    rendered = re.sub(r"<pre>(Call: [^<\n]*)", r'<pre><span style="white-space:pre-wrap">\1</span>', "".join(pieces))
    return _MATHS_BEFORE_PUNCTUATION.sub(r'<span style="white-space:nowrap">\1\2</span>', rendered)


def to_inline_html(text: str, render: Callable[[str], str] = markdown) -> str:
    """For an option, which stands on the same line as its letter."""
    rendered = to_html(text, render).strip()
    return rendered.removeprefix("<p>").removesuffix("</p>") if rendered.count("<p>") == 1 else rendered


def part_html(position: int, part: Part) -> str:
    """The prompt under its number, and any options under their letters."""
    body = to_html(part.prompt)
    if isinstance(part, Choice):
        for letter, option in part.by_letter.items():
            body += (
                f'<div class="mlr-prompt mlr-option"><span>({letter})</span><div>{to_inline_html(option)}</div></div>'
            )
    return f'<div class="mlr-prompt"><b>{position}.</b><div>{body}</div></div>'


def reply_text(reply: Reply, label: str = "") -> str:
    """Markdown."""
    return f"**{label}{HEADINGS[reply.result]}** {reply.message}".strip()


def reply_html(reply: Reply, label: str = "") -> str:
    return f'<div class="mlr-reply {reply.result}">{to_html(reply_text(reply, label))}</div>'


def solution_html(part: Part, heading: str = "Solution") -> str:
    return f'<div class="mlr-reply solution"><p><b>{heading}</b></p>{to_html(worked_solution(part))}</div>'


def answer_text(part: Part) -> str:
    """The right answer as Markdown, with its accepted range."""
    if isinstance(part, Choice):
        return f"({part.answer}) {part.by_letter[part.answer]}"
    if part.is_count:
        return with_minus(part.answer)
    low, high = part.accepted
    return f"{with_minus(part.answer)} (accepted from {with_minus(low, 5)} to {with_minus(high, 5)})"


def with_minus(value: float, figures: int = 4) -> str:
    return digits(value, figures).replace("-", "−")


def worked_solution(part: Part) -> str:
    """Markdown."""
    return f"{part.working.strip()}\n\n**Answer:** {answer_text(part)}"


def mistakes_text(part: Part) -> str:
    """Each wrong answer that is recognised, with its explanation, as a Markdown list."""
    labels: defaultdict[str, list[str]] = defaultdict(list)
    for wrong, explanation in part.mistakes.items():
        labels[" ".join(explanation.split())].append(f"({wrong})" if isinstance(wrong, str) else with_minus(wrong))
    return "\n".join(f"- **{' or '.join(own)}:** {explanation}" for explanation, own in labels.items())


def question_text(question: Question) -> str:
    """The whole question as Markdown, with each figure's description in its place."""
    blocks = [PICTURE.sub(r"[Figure: \1]", question.text)]
    for position, part in enumerate(question.parts, 1):
        lines = [f"{position}. {part.prompt}"]
        if isinstance(part, Choice):
            lines += [f"   ({letter}) {option}" for letter, option in part.by_letter.items()]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def solution_text(question: Question) -> str:
    return "\n\n".join(f"{position}. {worked_solution(part)}" for position, part in enumerate(question.parts, 1))


def _image(alt: str, png: str) -> str:
    """With its size, so that the page does not move when the picture appears."""
    size_in_header = struct.unpack(">II", base64.b64decode(png[:32])[16:24])
    width, height = (round(pixels * _PIXELS_PER_INCH / DOTS_PER_INCH) for pixels in size_in_header)
    return f'<p><img src="data:image/png;base64,{png}" alt="{html.escape(alt)}" width="{width}" height="{height}"></p>'
