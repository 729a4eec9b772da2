"""Write the notebook that Formgrader shows. Formgrader trusts a notebook, so what a student wrote is made inert."""

import json
import re
from pathlib import Path
from typing import Any

from autograder.checking.display import verdict_card
from autograder.grading.result import Question, Result, ShownCell
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.cells import Unreadable, read_cells

# Commands with which MathJax makes links, sets styles, loads code, or could build any of these.
_ACTIVE_TEX = re.compile(
    r"\\(?=(?:href|url|style|class|cssId|data|require|unicode|bbox|mmlToken|csname|g?def|let|"
    r"(?:re)?new(?:command|environment)|DeclareMathOperator)(?![A-Za-z]))"
)
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\(attachment:([^)\n]{1,200})\)")


def inert_markdown(text: str) -> str:
    """Break HTML tags, links and remote pictures with a space, which leaves prose, code and maths readable."""
    text = re.sub(r"<(?=[A-Za-z/!?])", "< ", text)
    text = re.sub(r"\](?=[(:])", "] ", text).replace("://", ":\N{ZERO WIDTH SPACE}//")
    text = re.sub(r"(?m)(```|~~~)(?!python$)[^\S\n]*(?=[^\s`~])", r"\1\n", text)  # a fence's label can pick a renderer
    return _ACTIVE_TEX.sub(r"\\ ", text)


def as_notebook(result: Result, assignment: Assignment, notes: dict[str, str]) -> str:
    """`notes` are for the marker, by the grade id of the cell that they go above."""
    parts = {part.grade_id: part for part in assignment.parts if part.grade_id}
    questions = {question.grade_id: question for question in result.questions}
    cells = [_note("Repairs: " + " ".join(result.repairs))] if result.repairs else []
    for shown in result.cells:
        question = questions.get(shown.grade_id)
        remarks = (notes.get(shown.grade_id), question.doubt if question else "")
        cells += [_note(remark) for remark in remarks if remark]
        cells.append(_cell(shown, parts.get(shown.grade_id), question))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def changed_answers(autograded: Path, result: Result) -> set[str]:
    """The answers that differ from those in an earlier autograded notebook, such as stock nbgrader's."""
    try:
        seen = {cell.grade_id: cell.source.strip() for cell in read_cells(autograded.read_bytes())}
    except (FileNotFoundError, Unreadable):
        return set()
    answers = (cell for cell in result.cells if cell.role == Role.ANSWER)
    return {cell.grade_id for cell in answers if seen.get(cell.grade_id) != cell.source.strip()}


def _inert_text(shown: ShownCell) -> str:
    """A cell's text as Formgrader has it."""
    if shown.kind == "code" or shown.role in (Role.GIVEN, Role.LOCKED):
        return shown.source
    pictures = [f"\n\n![Pasted picture](attachment:picture-{i})" for i in range(len(shown.attachments))]
    return inert_markdown(_PICTURE.sub("", shown.source)) + "".join(pictures)


def _note(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": f"> **From the grader.** {inert_markdown(text)}"}


def _cell(shown: ShownCell, part: Part | None, question: Question | None) -> dict[str, Any]:
    metadata = {"nbgrader": dict(part.handout.nbgrader)} if part else {}
    cell: dict[str, Any] = {"cell_type": shown.kind, "metadata": metadata, "source": _inert_text(shown)}
    if shown.kind == "markdown":
        is_students = shown.role in (Role.ANSWER, Role.ADDED)
        renamed = {f"picture-{i}": image for i, image in enumerate(shown.attachments.values())}
        return cell | {"attachments": renamed if is_students else shown.attachments}
    outputs = list(shown.outputs)
    if question and question.verdict is not None:
        outputs.append(("text/plain", verdict_card(question.grade_id, question.verdict).text()))
    return cell | {"execution_count": None, "outputs": [_output(*each) for each in outputs]}


def _output(media_type: str, content: str) -> dict[str, Any]:
    if media_type == "text/plain":
        return {"output_type": "stream", "name": "stdout", "text": content}
    return {"output_type": "display_data", "data": {media_type: content}, "metadata": {}}
