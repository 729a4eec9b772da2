"""What a notebook's saved outputs say of its checks. They never earn a point, but may show that the grader is wrong."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.notebooks.assignment import Part
from autograder.notebooks.bundle import id_prefix, unbundled

#: The first line of the result of a `check`: its sign, its outcome in words, and the exercise's name.
_CARD = re.compile(r"([✓✗○]) [A-Z][\w ]{1,30}: (\w+)")
#: The line that `personal_data` prints.
_TABLE = re.compile(r"Loaded \w+, table ([0-9a-f]+):")
_VERSIONS = re.compile(r"""data-versions="([\w ,.+-]{1,120})\"""")


@dataclass(frozen=True)
class Witness:
    """The results that the student saw on their own computer."""

    #: Whether each passed when the notebook was saved: a `check` by its exercise's name, a test by its grade id.
    checks: Mapping[str, bool] = field(default_factory=dict)
    tests: Mapping[str, bool] = field(default_factory=dict)
    #: The versions of Python and the libraries that ran the notebook, as far as it gives them.
    versions: str = ""
    #: The codes of the personal tables that it loaded.
    tables: Collection[str] = ()

    def saw_pass(self, test: Part) -> bool | None:
        """Whether the test passed in the saved notebook. None if it was not run there."""
        if not test.checks:
            return self.tests.get(test.grade_id)
        results = [self.checks.get(check.name) for check in test.checks]
        return None if None in results else all(results)


def witness_in(data: bytes) -> Witness:
    """`data` must be a file that `read_cells` can read."""
    checks: dict[str, bool] = {}
    tests: dict[str, bool] = {}
    tables: set[str] = set()
    versions = ""
    for file_name, content in unbundled(data, "").items():
        notebook = json.loads(content, strict=False)
        prefix = id_prefix(file_name) if file_name else ""
        versions = versions or _python_version(notebook)
        for cell in notebook["cells"]:
            outputs = cell.get("outputs") if isinstance(cell, dict) else None
            if not isinstance(outputs, list):
                continue
            text = _shown(outputs, "text/plain")
            tables.update(_TABLE.findall(text))
            for sign, exercise in _CARD.findall(text):
                checks[exercise] = sign == "✓"
            if in_card := _VERSIONS.search(_shown(outputs, "text/html")):
                versions = in_card[1]
            match cell:
                case {"execution_count": int(), "metadata": {"nbgrader": {"grade_id": str(grade_id)}}}:
                    has_error = any(isinstance(output, dict) and "ename" in output for output in outputs)
                    tests[prefix + grade_id] = not has_error
    return Witness(checks, tests, versions, tables)


def _python_version(notebook: dict[str, Any]) -> str:
    match notebook.get("metadata"):
        case {"language_info": {"version": str(version)}} if re.fullmatch(r"[\w.+-]{1,20}", version):
            return f"Python {version}"
    return ""


def _shown(outputs: list[Any], media_type: str) -> str:
    """The outputs of this media type, and all printed text, since outside Jupyter a check prints its result."""
    texts = []
    for output in outputs:
        match output:
            case {"data": {**bundle}}:
                texts.append(bundle.get(media_type))
            case {"text": text}:
                texts.append(text)
    return "\n".join("".join(map(str, text)) if isinstance(text, list) else str(text) for text in texts)
