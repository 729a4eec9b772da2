"""An exam as Moodle XML. Each position is a category, which holds one Cloze question for each version."""

import base64
import html
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from autograder.exams.exam import Exam, Version, WrittenQuestion
from autograder.exams.quiz import Quiz, add, exact, quiz_code, written_out, xml_file
from autograder.exams.quiz_html import block_html, mistakes_html, option_html, part_heading, with_picture_files
from autograder.questions.judging import known_answers
from autograder.questions.numbers import Range, digits
from autograder.questions.question import Choice, Number, Part, Question
from autograder.questions.rendering import worked_solution

#: PHP's own limit on an upload, unless a site has raised it.
_SMALLEST_UPLOAD_LIMIT = 2 * 1024**2
_LARGEST_MULTIPLIER = 100
#: A box is as wide as its longest listed answer. With this one, its width says nothing of the right one.
_LONG_WRONG_ANSWER = "-99999999999"
#: In English, Moodle reads 4,92 as 492. It reads 4.92 rightly in every language.
_HOW_TO_TYPE = (
    "<p><em>Type only a number in each box, with a decimal point and no commas. "
    "Give at least three significant figures.</em></p>"
)
#: These have a meaning to Cloze or to Moodle's MathJax filter. A browser displays their codes as the signs themselves.
_SPECIAL_SIGNS = str.maketrans({"{": "&#123;", "}": "&#125;", "~": "&#126;"})


def quiz_file(exam: Exam, versions: Sequence[Version]) -> Quiz:
    category = f"{exam.name}, edition {exam.edition} ({quiz_code(exam, versions)})"
    root = Element("quiz")
    _add_category(root, category)
    if exam.instructions.strip():
        _add_question(root, "description", "Instructions", _html(exam.instructions))
    for position, first in enumerate(versions[0].questions, 1):
        name = f"Question {position:02}"
        _add_category(root, category, f"{name} (maximum mark {digits(first.points, 7)})")
        if isinstance(first, WrittenQuestion):
            _add_essay(root, name, first)
            continue
        for version in versions:
            question = version.questions[position - 1]
            assert isinstance(question, Question)
            _add_cloze(root, f"{name}, version {version.number}", question)
    content = xml_file(root)
    return Quiz(f"{exam.name}-moodle.xml", content, _next_steps(exam, versions[0], category, len(content)))


def _next_steps(exam: Exam, version: Version, category: str, size: int) -> list[str]:
    marks = ", ".join(digits(question.points, 7) for question in version.questions)
    add_instructions = 'add "Instructions" from the question bank. Then ' if exam.instructions.strip() else ""
    steps = [
        "In your Moodle course, open the question bank, choose Import, and upload the file as Moodle XML format. "
        'Leave "Get category from file" ticked.',
        f"Add a quiz, with a time limit of {digits(exam.minutes)} minutes, one attempt, deferred feedback, and a "
        'closing time. Under Review options, clear every box in "Immediately after the attempt" and in "Later, while '
        'the quiz is still open". If you do not, those who finish first will see the answers.',
        f'On its Questions page, {add_instructions}choose Add, "a random question", once for each category inside '
        f'"{category}".',
        f"Moodle makes each of them worth 1. Set their maximum marks to {marks}, "
        f"and the maximum grade to {digits(exam.points, 7)}.",
    ]
    if any(isinstance(question, WrittenQuestion) for question in version.questions):
        steps.append("Mark the written questions under Results, Manual grading, which shows your model answers.")
    if size > _SMALLEST_UPLOAD_LIMIT:
        steps.append(
            f"The file is {size / 1024**2:.1f} MB. If the import page allows less, ask your administrator to raise "
            "the limit, or make an exam with fewer versions."
        )
    return [*steps, "Preview the quiz before students sit it. This export has not been tried on a live Moodle."]


def _add_category(root: Element, *names: str) -> None:
    path = "/".join(name.replace("/", "//") for name in ("top", *names))
    add(add(root, "question", type="category"), "category/text", path)


def _add_question(root: Element, kind: str, name: str, text: str) -> Element:
    question = add(root, "question", type=kind)
    add(question, "name/text", name)
    _add_html(question, "questiontext", text)
    return question


def _add_essay(root: Element, name: str, question: WrittenQuestion) -> None:
    essay = _add_question(root, "essay", name, _html(question.text))
    add(essay, "defaultgrade", digits(question.points, 7))
    add(essay, "responseformat", "editor")
    # A proof is easier to write on paper, so a student may attach photographs in place of typing.
    add(essay, "responserequired", "0")
    add(essay, "attachments", "-1")
    _add_html(essay, "graderinfo", _html(question.answer))


def _add_cloze(root: Element, name: str, question: Question) -> None:
    text = _html(question.text)
    solution = ""
    for position, (part, weight) in enumerate(zip(question.parts, _weights(question.parts), strict=True), 1):
        heading = part_heading(position, question.parts)
        text += heading + _html(part.prompt)
        field = _choice_field(part, weight) if isinstance(part, Choice) else _number_field(part, weight)
        text += f'<div style="margin-bottom:1em">{field}</div>'
        # A box shows its own feedback only in a small pop-up, so the mistakes are listed here too.
        solution += heading + block_html(worked_solution(part)) + mistakes_html(part)
    if any(isinstance(part, Number) for part in question.parts):
        text += _HOW_TO_TYPE
    cloze = _add_question(root, "cloze", name, text)
    _add_html(cloze, "generalfeedback", solution.translate(_SPECIAL_SIGNS))


def _weights(parts: Sequence[Part]) -> list[int]:
    """Whole numbers in proportion to the points, since a Cloze field takes no other."""
    for multiplier in range(1, _LARGEST_MULTIPLIER + 1):
        weights = [part.points * multiplier for part in parts]
        if all(abs(weight - round(weight)) < 1e-6 for weight in weights):
            break
    return [max(1, round(weight)) for weight in weights]


def _number_field(part: Number, weight: int) -> str:
    """Moodle uses the first answer that fits. It displays the first right one, which is not the range's middle."""
    answers = [f"={digits(part.answer, 5)}:0"]
    for limits, reply in known_answers(part):
        if reply.earns_points:
            answers.append(f"={_value_and_tolerance(limits)}")
        else:
            answers.append(f"%0%{_value_and_tolerance(limits)}#{_in_field(block_html(reply.message))}")
    answers.append(f"%0%{_LONG_WRONG_ANSWER}:0")
    return f"{{{weight}:NUMERICAL:{'~'.join(answers)}}}"


def _value_and_tolerance(limits: Range) -> str:
    low, high = map(exact, limits)
    return f"{written_out((low + high) / 2)}:{written_out((high - low) / 2)}"


def _choice_field(part: Choice, weight: int) -> str:
    """Radio buttons, since a drop-down list cannot display maths."""
    answers = []
    for letter, option in part.by_letter.items():
        label = _in_field(option_html(letter, option))
        if letter == part.answer:
            answers.append(f"={label}")
        else:
            answers.append(f"%0%{label}#{_in_field(block_html(part.mistakes[letter]))}")
    return f"{{{weight}:MULTICHOICE_V:{'~'.join(answers)}}}"


def _html(text: str) -> str:
    return block_html(text).translate(_SPECIAL_SIGNS)


def _in_field(text: str) -> str:
    """On import, Moodle decodes a field's HTML entities once, and removes the backslash before each #."""
    # With its quotes escaped, a picture is not later made into a file, which a field could not display.
    return html.escape(_unfiltered(text).translate(_SPECIAL_SIGNS)).replace("#", r"\#")


def _unfiltered(text: str) -> str:
    """Without this, Moodle's emoticon filter may put a picture in place of the end of log(y)."""
    return f'<span class="nolink">{text}</span>'


def _add_html(question: Element, tag: str, text: str) -> None:
    linked, files = with_picture_files(text, "@@PLUGINFILE@@")
    element = add(question, tag, format="html")
    add(element, "text", _unfiltered(linked))
    for name, png in files.items():
        add(element, "file", base64.b64encode(png).decode(), name=name, path="/", encoding="base64")
