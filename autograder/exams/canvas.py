"""An exam as a QTI 1.2 package, in the form that Canvas itself exports.

A Canvas question holds only one number, and each group draws without regard to the others. So each part of a question
is a group, whose items each hold one version of that part with all that is needed to answer it.
"""

import math
from collections.abc import Sequence
from decimal import Context, Decimal
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element

from autograder.common.errors import CourseError
from autograder.common.files import zipped
from autograder.exams.exam import Exam, Version, WrittenQuestion
from autograder.exams.quiz import Quiz, add, exact, quiz_code, written_out, xml_file
from autograder.exams.quiz_html import (
    block_html,
    heading_html,
    mistakes_html,
    option_html,
    part_heading,
    with_picture_files,
)
from autograder.questions.question import Choice, Number, Part, Question
from autograder.questions.rendering import worked_solution

#: Canvas puts an error message in place of a text of more than 16,384 characters, after rewriting it a little.
_LONGEST_QUESTION = 15_000
_LONGEST_TITLE = 254
#: For each part, a student must read new data, and may have to repeat the work of earlier parts.
_TIME_MULTIPLIER = 2
_FIGURES_IN_PRECISE_ANSWER = 8
_RESPONSE = "response1"
_PICTURES = "images"
_HOW_TO_TYPE = "<p><em>Type only a number. Give at least three significant figures.</em></p>"
_ABOUT_PARTS = (
    "<p>Each question on this quiz has its own data, even where it looks like the one before. "
    "Use only the numbers in the question that you are answering.</p>"
)


def quiz_file(exam: Exam, versions: Sequence[Version]) -> Quiz:
    ident = f"quiz_{quiz_code(exam, versions)}"
    has_parts = any(isinstance(question, Question) and len(question.parts) > 1 for question in versions[0].questions)
    minutes = math.ceil(exam.minutes * (_TIME_MULTIPLIER if has_parts else 1))
    description = block_html(exam.instructions) + (_ABOUT_PARTS if has_parts else "")

    assessment = _assessment(exam, versions, ident)
    settings = _settings(exam, ident, description, minutes)
    pictures = _take_out_pictures([assessment, settings])
    _check_lengths(assessment)
    files = {
        "imsmanifest.xml": xml_file(_manifest(ident, list(pictures))),
        f"{ident}/{ident}.xml": xml_file(assessment),
        f"{ident}/assessment_meta.xml": xml_file(settings),
    }
    return Quiz(f"{exam.name}-canvas.zip", zipped(files | pictures), _next_steps(exam, versions[0], has_parts, minutes))


def _next_steps(exam: Exam, version: Version, has_parts: bool, minutes: int) -> list[str]:
    steps = [
        'In your Canvas course, open Settings, Import Course Content, and upload the file as a "QTI .zip file". '
        "Do not choose to import it into New Quizzes."
    ]
    if has_parts:
        steps.append(
            "Canvas draws each part of a question separately, so a student gets new data for each part. That takes "
            f"longer, so the time limit is {minutes} minutes, and not {written_out(exam.minutes)}. You can change it."
        )
    steps.append(
        "The quiz is unpublished, allows one attempt, and hides its results. Set its dates, and publish it. When "
        'everyone has finished, tick "Let Students See Their Quiz Responses" to show the worked solutions.'
    )
    if any(isinstance(question, WrittenQuestion) for question in version.questions):
        steps.append(
            "Mark the written questions in SpeedGrader, from the exam's key. "
            "Your model answers are not in the quiz, since Canvas has no place that only graders see."
        )
    return [*steps, "Preview the quiz before students sit it. This export has not been tried on a live Canvas."]


def _assessment(exam: Exam, versions: Sequence[Version], ident: str) -> Element:
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    assessment = add(root, "assessment", ident=ident, title=exam.title[:_LONGEST_TITLE])
    section = add(assessment, "section", ident="root_section")
    for position, first in enumerate(versions[0].questions, 1):
        if isinstance(first, WrittenQuestion):
            group = _add_group(section, f"{ident}_q{position}", f"Question {position}", exact(first.points))
            _make_essay(_add_item(group, 1, "essay_question"), first)
            continue
        for index, points in enumerate(_points_in_hundredths(first.parts)):
            title = f"Question {position}, part {index + 1}"
            group = _add_group(section, f"{ident}_q{position}_p{index + 1}", title, points)
            for version in versions:
                question = version.questions[position - 1]
                assert isinstance(question, Question)
                _add_part(group, version.number, question, index)
    return root


def _points_in_hundredths(parts: Sequence[Part]) -> list[Decimal]:
    """SpeedGrader rounds each score to two decimal places. Rounding the running total keeps the sum right."""
    *subtotals, total = accumulate(exact(part.points) for part in parts)
    totals = [Decimal(0), *(round(subtotal, 2) for subtotal in subtotals), round(total, 6)]
    return [after - before for before, after in pairwise(totals)]


def _add_group(section: Element, ident: str, title: str, points: Decimal) -> Element:
    group = add(section, "section", ident=ident, title=title)
    selection = add(group, "selection_ordering/selection")
    add(selection, "selection_number", "1")
    add(selection, "selection_extension/points_per_item", written_out(points))
    return group


def _add_item(group: Element, version: int, kind: str) -> Element:
    item = add(
        group, "item", ident=f"{group.get('ident')}_v{version}", title=f"{group.get('title')}, version {version}"
    )
    metadata = add(item, "itemmetadata/qtimetadata")
    for label, entry in {"question_type": kind, "points_possible": group.findtext(".//points_per_item", "")}.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    return item


def _make_essay(item: Element, question: WrittenQuestion) -> None:
    _add_box(_add_presentation(item, block_html(question.text)), "String")
    add(add(_add_marking(item), "respcondition", **{"continue": "No"}), "conditionvar/other")


def _add_part(group: Element, version: int, question: Question, index: int) -> None:
    part = question.parts[index]
    item = _add_item(group, version, "multiple_choice_question" if isinstance(part, Choice) else "numerical_question")
    presentation = _add_presentation(item, _part_with_context(question, index))
    marking = _add_marking(item)
    add(_add_feedback(item, marking, "general_fb", _solution_so_far(question, index)), "other")
    if isinstance(part, Choice):
        _add_options(item, presentation, marking, part)
        return
    _add_box(presentation, "Decimal")
    _add_right_numbers(marking, part)
    # Canvas gives full points for every number that is listed, so a mistake cannot have an answer of its own.
    if part.mistakes:
        add(_add_feedback(item, marking, "general_incorrect_fb", mistakes_html(part)), "other")


def _part_with_context(question: Question, index: int) -> str:
    """A prompt may refer to earlier ones, so they are shown. Their answers are not, since other items ask for them."""
    text = block_html(question.text)
    if index:
        earlier = "".join(
            part_heading(position, question.parts) + _prompt_and_options(part)
            for position, part in enumerate(question.parts[:index], 1)
        )
        text += "<p>These earlier parts are for reference. You may need to work them out with the data above.</p>"
        text += f'<div style="border-left:3px solid gray;padding-left:1em">{earlier}</div>'
        text += heading_html(f"Answer only this part, part {index + 1}")
    part = question.parts[index]
    return text + block_html(part.prompt) + (_HOW_TO_TYPE if isinstance(part, Number) else "")


def _prompt_and_options(part: Part) -> str:
    options = part.by_letter if isinstance(part, Choice) else {}
    return block_html(part.prompt) + "".join(f"<div>{option_html(*option)}</div>" for option in options.items())


def _solution_so_far(question: Question, index: int) -> str:
    return "".join(
        part_heading(position, question.parts) + block_html(worked_solution(part))
        for position, part in enumerate(question.parts[: index + 1], 1)
    )


def _add_options(item: Element, presentation: Element, marking: Element, part: Choice) -> None:
    labels = add(add(presentation, "response_lid", ident=_RESPONSE, rcardinality="Single"), "render_choice")
    idents = {letter: str(number) for number, letter in enumerate(part.by_letter, 1)}
    for letter, option in part.by_letter.items():
        _add_html(add(labels, "response_label", ident=idents[letter]), option_html(letter, option))
    for letter, explanation in part.mistakes.items():
        condition = _add_feedback(item, marking, f"{idents[letter]}_fb", block_html(explanation))
        add(condition, "varequal", idents[letter], respident=_RESPONSE)
    add(_add_right_answer(marking), "varequal", idents[part.answer], respident=_RESPONSE)


def _add_right_numbers(marking: Element, part: Number) -> None:
    low, high = part.accepted
    in_range = _add_right_answer(marking)
    add(in_range, "vargte", written_out(low), respident=_RESPONSE)
    add(in_range, "varlte", written_out(high), respident=_RESPONSE)

    # Canvas rounds what a student types to four decimal places, which can make a right answer wrong. It does not if
    # the question has an "answer with precision". So we add one, which must be written in exactly this way.
    value = Context(prec=_FIGURES_IN_PRECISE_ANSWER).create_decimal(exact(part.answer or high))
    if not value:
        return
    half_of_last_place = Decimal(5).scaleb(value.adjusted() - _FIGURES_IN_PRECISE_ANSWER)
    precise = add(_add_right_answer(marking), "or")
    add(precise, "varequal", written_out(value), respident=_RESPONSE)
    limits = add(precise, "and")
    add(limits, "vargt", written_out(value - half_of_last_place), respident=_RESPONSE)
    add(limits, "varlte", written_out(value + half_of_last_place), respident=_RESPONSE)


def _add_presentation(item: Element, text: str) -> Element:
    presentation = add(item, "presentation")
    _add_html(presentation, f"<div>{text}</div>")
    return presentation


def _add_box(presentation: Element, kind: str) -> None:
    response = add(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
    add(add(response, "render_fib", fibtype=kind), "response_label", ident="answer1")


def _add_marking(item: Element) -> Element:
    marking = add(item, "resprocessing")
    add(marking, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return marking


def _add_right_answer(marking: Element) -> Element:
    """Returns the empty condition under which an answer earns full points."""
    rule = add(marking, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar")
    add(rule, "setvar", "100", action="Set", varname="SCORE")
    return condition


def _add_feedback(item: Element, marking: Element, ident: str, text: str) -> Element:
    """Returns the empty condition under which the feedback is shown."""
    _add_html(add(add(item, "itemfeedback", ident=ident), "flow_mat"), text)
    rule = add(marking, "respcondition", **{"continue": "Yes"})
    condition = add(rule, "conditionvar")
    add(rule, "displayfeedback", feedbacktype="Response", linkrefid=ident)
    return condition


def _add_html(parent: Element, text: str) -> None:
    add(parent, "material/mattext", text, texttype="text/html")


def _take_out_pictures(documents: Sequence[Element]) -> dict[str, bytes]:
    """Put a link in place of each picture, and return the pictures by their paths in the package."""
    pictures: dict[str, bytes] = {}
    for document in documents:
        for element in (*document.iter("mattext"), *document.iter("description")):
            element.text, files = with_picture_files(element.text or "", f"%24IMS-CC-FILEBASE%24/{_PICTURES}")
            pictures |= {f"{_PICTURES}/{name}": png for name, png in files.items()}
    return pictures


def _check_lengths(assessment: Element) -> None:
    for item in assessment.iter("item"):
        length = len(item.findtext("presentation/material/mattext", ""))
        if length > _LONGEST_QUESTION:
            raise CourseError(
                f"{item.get('title')} is too long for Canvas. It has {length:,} characters of HTML, and the limit is "
                f"{_LONGEST_QUESTION:,}. Shorten its text or its tables, or take it out of the exam's plan."
            )


def _settings(exam: Exam, ident: str, description: str, minutes: int) -> Element:
    root = Element("quiz", identifier=ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    settings = {
        "title": exam.title[:_LONGEST_TITLE],
        "description": description,
        "quiz_type": "assignment",
        "points_possible": written_out(exam.points),
        "time_limit": str(minutes),
        "allowed_attempts": "1",
        "shuffle_answers": "false",
        # Hiding only the correct answers would still show the worked solutions.
        "hide_results": "always",
        "show_correct_answers": "false",
        "available": "false",
    }
    for tag, value in settings.items():
        add(root, tag, value)
    return root


def _manifest(ident: str, pictures: Sequence[str]) -> Element:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    root = Element("manifest", identifier=f"{ident}_manifest", xmlns=namespace)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")

    assessment = add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
    add(assessment, "file", href=f"{ident}/{ident}.xml")
    add(assessment, "dependency", identifierref=f"{ident}_settings")
    settings_type = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    _add_resource(resources, f"{ident}_settings", settings_type, f"{ident}/assessment_meta.xml")
    for number, path in enumerate(pictures, 1):
        _add_resource(resources, f"{ident}_picture{number}", "webcontent", path)
    return root


def _add_resource(resources: Element, ident: str, kind: str, path: str) -> None:
    add(add(resources, "resource", identifier=ident, type=kind, href=path), "file", href=path)
