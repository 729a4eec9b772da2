"""Write the notebook that Formgrader shows. Formgrader trusts a notebook, so what a student wrote is made inert."""

import json
import re
from collections.abc import Sequence
from typing import Any

from autograder.checking.display import verdict_card
from autograder.common import limits
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.bundle import as_one_file
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing
from autograder.records.values import SavedCell, SavedRole
from autograder.reports import summary
from autograder.reports.prices import with_prices_escaped
from autograder.storage.judgements import as_verdict

Json = dict[str, Any]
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


def as_notebooks(standing: Standing, cells: Sequence[SavedCell], assignment: Assignment) -> bytes:
    """One for each of the assignment's notebooks, as one file."""
    is_alone = len(assignment.notebooks) == 1
    return as_one_file(
        {
            name: _as_notebook(standing, [cell for cell in cells if is_alone or cell.notebook == name], own).encode()
            for name, own in assignment.notebooks.items()
        }
    )


def _as_notebook(standing: Standing, shown_cells: Sequence[SavedCell], assignment: Assignment) -> str:
    parts = {part.grade_id: part for part in assignment.parts if part.grade_id}
    questions = {scored.question.grade_id: scored for scored in standing.questions}
    notes, repairs = summary.earlier_marks(standing), summary.repairs(standing)
    cells = [note_cell(str(hold)) for hold in standing.holds]
    if late := summary.lateness(standing):  # Formgrader has no place of its own for a penalty
        cells.append(note_cell(f"{late} The penalty is {100 * standing.lateness.share:g}% of the points."))
    if repairs:
        cells.append(note_cell("Repairs: " + " ".join(repairs)))
    for shown in shown_cells:
        scored, part = questions.get(shown.grade_id), parts.get(shown.grade_id)
        remarks = (notes.get(shown.grade_id), scored.doubt if scored else None)
        cells += [note_cell(str(remark)) for remark in remarks if remark]
        metadata = {"nbgrader": {**part.handout.nbgrader, "grade_id": part.grade_id.rpartition("/")[2]}} if part else {}
        cells.append(plain_cell(shown, verdict_output(scored)) | {"metadata": metadata})
    return notebook_json(cells)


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


def verdict_output(scored: QuestionScore | None) -> list[Sequence[str]]:
    if not (scored and scored.answer and scored.answer.verdict):
        return []
    return [("text/plain", verdict_card(scored.question.title, as_verdict(scored.answer.verdict)).text())]


def plain_cell(shown: SavedCell, more_outputs: Sequence[Sequence[str]]) -> Json:
    cell: Json = {"cell_type": shown.kind, "metadata": {}, "source": shown.source}
    if shown.kind == "code":
        outputs = (*shown.outputs, *more_outputs)
        return cell | {"execution_count": None, "outputs": [_output(*output) for output in outputs]}
    if shown.role in (SavedRole.GIVEN, SavedRole.LOCKED, SavedRole.TEST):
        return cell | {"attachments": shown.attachments}
    pictures = {f"picture-{i}": picture for i, picture in enumerate(shown.attachments.values())}
    text = inert_markdown(_PICTURE.sub("", shown.source))
    if text.count("|") > limits.MARKDOWN_TABLE_CELLS:
        text = text.replace("|", "\N{BROKEN BAR}")
    source = text + "".join(f"\n\n![Pasted picture](attachment:{name})" for name in pictures)
    return cell | {"source": source, "attachments": pictures}


def _output(media_type: str, content: str) -> Json:
    if media_type == "text/plain":
        return {"output_type": "stream", "name": "stdout", "text": content}
    data = {media_type: content}
    if media_type not in ("image/png", "image/jpeg"):  # Formgrader would put an SVG into its page as it is
        data = {"text/html": f'<img src="data:{media_type};base64,{content}" alt="A figure">'}
    return {"output_type": "display_data", "data": data, "metadata": {}}
