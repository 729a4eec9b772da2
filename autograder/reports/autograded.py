"""Write the notebook that Formgrader shows.

Formgrader trusts a notebook, so what a student wrote is made inert: it can be read, but it cannot run or load anything.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from autograder.checking.display import verdict_card
from autograder.common import limits
from autograder.common.prices import with_prices_escaped
from autograder.notebooks.assignment import Assignment, Part
from autograder.notebooks.bundle import as_one_file
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing
from autograder.records.values import SavedCell, SavedRole
from autograder.reports import summary
from autograder.storage.judgements import as_verdict

Json = dict[str, Any]
#: A cell's output, as its media type and its content.
Output = Sequence[str]

#: Commands with which MathJax makes links, sets styles, loads code, or could build any of these.
_ACTIVE_TEX = re.compile(
    r"\\(?=(?:href|url|style|class|cssId|data|require|unicode|bbox|mmlToken|csname|g?def|let|"
    r"(?:re)?new(?:command|environment)|DeclareMathOperator)(?![A-Za-z]))"
)
_ATTACHED_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\(attachment:([^)\n]{1,200})\)")


def inert_markdown(text: str) -> str:
    """Break HTML tags, links and remote pictures with a space, which leaves prose, code and maths readable."""
    text = re.sub(r"<(?=[A-Za-z/!?])", "< ", text)  # HTML tags
    text = re.sub(r"\](?=[(:])", "] ", text)  # Markdown links and pictures
    text = text.replace("://", ":\N{ZERO WIDTH SPACE}//")  # bare addresses
    text = re.sub(r"(?m)(```|~~~)(?!python$)[^\S\n]*(?=[^\s`~])", r"\1\n", text)  # a fence's label can pick a renderer
    return _ACTIVE_TEX.sub(r"\\ ", text)


def as_notebooks(standing: Standing, cells: Sequence[SavedCell], assignment: Assignment) -> bytes:
    """A graded notebook for each of the assignment's notebooks. If there are several, they come as one bundle."""
    is_only_notebook = len(assignment.notebooks) == 1
    files = {}
    for file_name, notebook in assignment.notebooks.items():
        own_cells = [cell for cell in cells if is_only_notebook or cell.notebook == file_name]
        files[file_name] = _as_notebook(standing, own_cells, notebook).encode()
    return as_one_file(files)


def _as_notebook(standing: Standing, saved_cells: Sequence[SavedCell], assignment: Assignment) -> str:
    parts = {part.grade_id: part for part in assignment.parts if part.grade_id}
    questions = {scored.question.grade_id: scored for scored in standing.questions}
    earlier_marks = summary.earlier_marks(standing)

    cells = [note_cell(note) for note in _opening_notes(standing)]
    for saved in saved_cells:
        scored = questions.get(saved.grade_id)
        if saved.grade_id in earlier_marks:
            cells.append(note_cell(earlier_marks[saved.grade_id]))
        if scored and scored.doubt:
            cells.append(note_cell(str(scored.doubt)))
        cell = inert_cell(saved, verdict_outputs(scored))
        if saved.grade_id in parts:
            cell["metadata"] = _nbgrader_metadata(parts[saved.grade_id])
        cells.append(cell)
    return notebook_json(cells)


def _opening_notes(standing: Standing) -> list[str]:
    """What the marker should know about the submission as a whole."""
    notes = [str(hold) for hold in standing.holds]
    if lateness := summary.lateness(standing):  # Formgrader has no place of its own for a penalty
        notes.append(f"{lateness} The penalty is {100 * standing.lateness.share:g}% of the points.")
    if repairs := summary.repairs(standing):
        notes.append("Repairs: " + " ".join(repairs))
    return notes


def _nbgrader_metadata(part: Part) -> Json:
    """In a bundle a grade id starts with its notebook's name, but nbgrader knows it without that."""
    _, _, grade_id = part.grade_id.rpartition("/")
    return {"nbgrader": {**part.handout.nbgrader, "grade_id": grade_id}}


def notebook_json(cells: Sequence[Json]) -> str:
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return json.dumps({"cells": numbered, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def note_cell(text: str, opening: str = "> **From the grader.** ") -> Json:
    # Jupyter would take the text between two prices for a formula, unless each sign is in an element of its own.
    source = opening + with_prices_escaped(inert_markdown(text), r"<span>\$</span>")
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def verdict_outputs(scored: QuestionScore | None) -> list[Output]:
    """The checker's verdict as a cell's output. The list is empty if there is no verdict."""
    if not (scored and scored.answer and scored.answer.verdict):
        return []
    return [("text/plain", verdict_card(scored.question.title, as_verdict(scored.answer.verdict)).text())]


def inert_cell(saved: SavedCell, more_outputs: Sequence[Output]) -> Json:
    """The cell in a notebook's JSON. A code cell gets `more_outputs` after its own."""
    cell: Json = {"cell_type": saved.kind, "metadata": {}, "source": saved.source}
    if saved.kind == "code":
        outputs = [_output_json(media_type, content) for media_type, content in (*saved.outputs, *more_outputs)]
        return cell | {"execution_count": None, "outputs": outputs}
    is_instructors_text = saved.role in (SavedRole.GIVEN, SavedRole.LOCKED, SavedRole.TEST)
    if is_instructors_text:
        return cell | {"attachments": saved.attachments}

    text = inert_markdown(_ATTACHED_PICTURE.sub("", saved.source))
    if text.count("|") > limits.MARKDOWN_TABLE_CELLS:
        text = text.replace("|", "\N{BROKEN BAR}")
    # A student chooses the names of the pictures, so they get new names, and each is shown once after the text.
    pictures = {f"picture-{number}": picture for number, picture in enumerate(saved.attachments.values())}
    for name in pictures:
        text += f"\n\n![Pasted picture](attachment:{name})"
    return cell | {"source": text, "attachments": pictures}


def _output_json(media_type: str, content: str) -> Json:
    if media_type == "text/plain":
        return {"output_type": "stream", "name": "stdout", "text": content}
    data = {media_type: content}
    if media_type not in ("image/png", "image/jpeg"):  # Formgrader would put an SVG into its page as it is
        data = {"text/html": f'<img src="data:{media_type};base64,{content}" alt="A figure">'}
    return {"output_type": "display_data", "data": data, "metadata": {}}
