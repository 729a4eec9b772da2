"""Generate a sample class: right answers, a blank, and typical mistakes and mishaps."""

import json
import re
import textwrap
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder import materials
from autograder.common.files import write_whole
from autograder.notebooks.rubrics import key_in
from autograder.storage.course import Course

Notebook = dict[str, Any]

_SOLUTION = re.compile(r"^ *### BEGIN SOLUTION\n(.*?)\n *### END SOLUTION", re.DOTALL | re.MULTILINE)
_STUB = re.compile(
    r"^( *)(?:# YOUR CODE HERE\n *raise NotImplementedError\(\)|(\w+ = \.\.\.)  # YOUR CODE HERE.*)", re.MULTILINE
)
(_DEMO_FILE,) = materials.SOURCE.glob("*/demo.toml")
_DEMO = tomllib.loads(_DEMO_FILE.read_text(encoding="utf-8"))

PROBLEM_SET = _DEMO_FILE.parent.name
#: For each generated student, the answers that differ from the instructor's.
MISTAKES: dict[str, dict[str, str]] = _DEMO["mistakes"]


def completed(course: Course, name: str, answers: Mapping[str, str] | None = None) -> Notebook:
    """The handout filled in as a student would, with `answers` by grade id, and elsewhere the instructor's code."""
    sources = {
        _grade_id(cell): "".join(cell["source"]) for cell in json.loads(course.source(name).read_bytes())["cells"]
    }
    notebook: Notebook = json.loads(course.release(name).read_bytes())
    for cell in notebook["cells"]:
        if not cell["metadata"].get("nbgrader", {}).get("solution"):
            continue
        answer = (answers or {}).get(_grade_id(cell))
        if cell["cell_type"] == "markdown":
            cell["source"] = _DEMO["written_answer"] if answer is None else answer
            continue
        handout = "".join(cell["source"])
        solution, stub = _SOLUTION.search(sources[_grade_id(cell)]), _STUB.search(handout)
        if solution and stub:
            code = key_in(textwrap.dedent(solution[1]), "code").model_answer if answer is None else answer
            cell["source"] = handout.replace(
                stub[0], textwrap.indent(f"{stub[2]}\n{code}" if stub[2] else code, stub[1])
            )
    return notebook


def write_class(course: Course) -> Path:
    notebooks = {label: completed(course, PROBLEM_SET, answers) for label, answers in MISTAKES.items()}
    notebooks |= {
        "right": completed(course, PROBLEM_SET),
        "blank": json.loads(course.release(PROBLEM_SET).read_bytes()),
    }
    untidy = notebooks["right-but-untidy"] = completed(course, PROBLEM_SET)
    untidy["cells"] = [cell for cell in untidy["cells"] if _grade_id(cell) != _DEMO["deleted_cell"]]
    first = next(i for i, cell in enumerate(untidy["cells"]) if _grade_id(cell) == _DEMO["doubled_cell"])
    untidy["cells"].insert(first, untidy["cells"][first])

    folder = course.root / "generated-class"
    for label, notebook in notebooks.items():
        write_whole(folder / f"sample-{label}.ipynb", json.dumps(notebook, indent=1))
    write_whole(folder / "sample-cut-short.ipynb", json.dumps(notebooks["right"])[:2000])
    return folder


def _grade_id(cell: dict[str, Any]) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))
