"""What a notebook's saved outputs say of its checks. They never earn a point, but may show that the grader is wrong."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.notebooks.assignment import Part
from autograder.notebooks.bundle import id_prefix, unbundled

_CARD = re.compile(r"([✓✗○]) [A-Z][\w ]{1,30}: (\w+)")
_VERSIONS = re.compile(r"""data-versions="([\w ,.+-]{1,120})\"""")


@dataclass(frozen=True)
class Witness:
    #: Whether each passed when the notebook was saved: a `check` by its exercise's name, a test by its grade id.
    checks: Mapping[str, bool] = field(default_factory=dict)
    tests: Mapping[str, bool] = field(default_factory=dict)
    #: Those of Python and the libraries that ran it, as far as it says.
    versions: str = ""

    def saw_pass(self, test: Part) -> bool | None:
        """None if it was not run there."""
        seen = [self.checks.get(check.name) for check in test.checks] or [self.tests.get(test.grade_id)]
        return None if None in seen else all(seen)


def witness_in(data: bytes) -> Witness:
    """`data` must be a file that `read_cells` can read."""
    checks: dict[str, bool] = {}
    tests: dict[str, bool] = {}
    versions = ""
    for file_name, content in unbundled(data, "").items():
        notebook = json.loads(content, strict=False)
        match notebook.get("metadata"):
            case {"language_info": {"version": str(python)}} if re.fullmatch(r"[\w.+-]{1,20}", python):
                versions = versions or f"Python {python}"
        for cell in notebook["cells"]:
            match cell:
                case {"outputs": list(outputs)}:
                    checks |= {name: sign == "✓" for sign, name in _CARD.findall(_shown(outputs, "text/plain"))}
                    versions = next(iter(_VERSIONS.findall(_shown(outputs, "text/html"))), versions)
            match cell:
                case {
                    "outputs": list(outputs),
                    "execution_count": int(),
                    "metadata": {"nbgrader": {"grade_id": str(name)}},
                }:
                    has_failed = any(isinstance(output, dict) and "ename" in output for output in outputs)
                    tests[f"{id_prefix(file_name) if file_name else ''}{name}"] = not has_failed
    return Witness(checks, tests, versions)


def _shown(outputs: list[Any], media_type: str) -> str:
    """A check shows its card. Outside Jupyter it prints it."""
    texts = []
    for output in outputs:
        match output:
            case {"data": {**bundle}}:
                texts.append(bundle.get(media_type))
            case {"text": text}:
                texts.append(text)
    return "\n".join("".join(map(str, text)) if isinstance(text, list) else str(text) for text in texts)
