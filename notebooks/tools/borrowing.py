"""Copy a rubric or a solution from a problem set's text into another text, so that each is written only once.

<!-- rubric: project -->               a table of the items of every written question
<!-- solution: project, grade_id -->   that cell's code or model answer
"""

import re

import jupytext
from nbformat import NotebookNode

from autograder.materials.route import SOURCE
from autograder.notebooks.rubrics import answer_key_in, items_in

_RUBRIC = re.compile(r"^<!-- rubric: ([\w-]+) -->$", re.MULTILINE)
_SOLUTION = re.compile(r"^<!-- solution: ([\w-]+), ([\w-]+) -->$", re.MULTILINE)


def with_borrowed_text(text: str) -> str:
    text = _RUBRIC.sub(lambda match: _rubric_table(match[1]), text)
    return _SOLUTION.sub(lambda match: _solution(match[1], match[2]), text)


def _cells(folder: str) -> list[NotebookNode]:
    return jupytext.reads((SOURCE / folder / "text.md").read_text(encoding="utf-8"), fmt="md:myst").cells


def _rubric_table(folder: str) -> str:
    rows = ["| Step | Points | Item |", "|---|---|---|"]
    heading = ""
    for cell in _cells(folder):
        heading = next(reversed(re.findall(r"(?m)^## (.*)", cell.source)), heading)
        for position, item in enumerate(items_in(cell.source, cell.cell_type)):
            step = "" if position else f"**{heading}**"
            rows.append(f"| {step} | {item.points:g} | {item.text[0].upper()}{item.text[1:]} |")
    return "\n".join(rows)


def _solution(folder: str, grade_id: str) -> str:
    for cell in _cells(folder):
        if cell.metadata.get("nbgrader", {}).get("grade_id") == grade_id:
            return answer_key_in(cell.source, cell.cell_type).model_answer.removeprefix("**Model answer.** ")
    raise SystemExit(f"{folder} has no cell with the grade id {grade_id}.")
