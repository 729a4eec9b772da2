"""Generate a sample class: right answers, a blank, typical mistakes, and damaged notebooks."""

import json
import re
import textwrap
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder import materials
from autograder.common.files import write_whole
from autograder.notebooks.rubrics import answer_key_in
from autograder.storage.course import Course

Notebook = dict[str, Any]

_SOLUTION = re.compile(r"^ *### BEGIN SOLUTION\n(?P<code>.*?)\n *### END SOLUTION", re.DOTALL | re.MULTILINE)
#: What a handout has in place of a solution: nbgrader's two lines, or one such as `slope = ...  # YOUR CODE HERE`.
_PLACEHOLDER = re.compile(
    r"^(?P<indent> *)"
    r"(?:# YOUR CODE HERE\n *raise NotImplementedError\(\)|(?P<assignment>\w+ = \.\.\.)  # YOUR CODE HERE.*)",
    re.MULTILINE,
)
(_DEMO_FILE,) = materials.SOURCE.glob("*/demo.toml")
_DEMO = tomllib.loads(_DEMO_FILE.read_text(encoding="utf-8"))

PROBLEM_SET = _DEMO_FILE.parent.name
#: For each generated student, the answers that differ from the instructor's.
MISTAKES: dict[str, dict[str, str]] = _DEMO["mistakes"]


def completed(course: Course, name: str, answers: Mapping[str, str] | None = None) -> Notebook:
    """The handout filled in as a student would, with `answers` by grade id, and elsewhere the instructor's code."""
    answers = answers or {}
    source: Notebook = json.loads(course.source(name).read_bytes())
    instructors_texts = {_grade_id(cell): "".join(cell["source"]) for cell in source["cells"]}
    notebook: Notebook = json.loads(course.release(name).read_bytes())
    for cell in notebook["cells"]:
        is_answer = cell["metadata"].get("nbgrader", {}).get("solution")
        if not is_answer:
            continue
        grade_id = _grade_id(cell)
        if cell["cell_type"] == "markdown":
            cell["source"] = answers.get(grade_id, _DEMO["written_answer"])
        else:
            _fill_in_code(cell, instructors_texts[grade_id], answers.get(grade_id))
    return notebook


def write_class(course: Course) -> Path:
    """Returns the folder of the generated submissions."""
    notebooks = {label: completed(course, PROBLEM_SET, answers) for label, answers in MISTAKES.items()}
    notebooks["right"] = completed(course, PROBLEM_SET)
    notebooks["blank"] = json.loads(course.release(PROBLEM_SET).read_bytes())
    notebooks["right-but-untidy"] = _untidy(completed(course, PROBLEM_SET))

    folder = course.root / "generated-class"
    for label, notebook in notebooks.items():
        write_whole(folder / f"sample-{label}.ipynb", json.dumps(notebook, indent=1))
    write_whole(folder / "sample-cut-short.ipynb", json.dumps(notebooks["right"])[:2000])
    return folder


def _fill_in_code(cell: dict[str, Any], instructors_text: str, answer: str | None) -> None:
    """Put `answer` in place of the cell's placeholder or, if there is no answer, the instructor's solution."""
    handout_text = "".join(cell["source"])
    solution = _SOLUTION.search(instructors_text)
    placeholder = _PLACEHOLDER.search(handout_text)
    if not solution or not placeholder:
        return
    if answer is None:
        answer = answer_key_in(textwrap.dedent(solution["code"]), "code").model_answer
    if placeholder["assignment"]:
        answer = f"{placeholder['assignment']}\n{answer}"
    cell["source"] = handout_text.replace(placeholder[0], textwrap.indent(answer, placeholder["indent"]))


def _untidy(notebook: Notebook) -> Notebook:
    """With one cell deleted and another there twice."""
    cells = [cell for cell in notebook["cells"] if _grade_id(cell) != _DEMO["deleted_cell"]]
    position = [_grade_id(cell) for cell in cells].index(_DEMO["doubled_cell"])
    cells.insert(position, cells[position])
    return notebook | {"cells": cells}


def _grade_id(cell: dict[str, Any]) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))
