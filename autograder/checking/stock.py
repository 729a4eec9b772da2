"""How `check` scores when stock nbgrader runs the notebook.

nbgrader gives a test cell 0 if it raises, the cell's value if that is a plain float, and otherwise full marks.
"""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path

from autograder.checking.calls import checked_names
from autograder.checking.display import verdict_card
from autograder.checking.verdict import Verdict


class CheckFailed(AssertionError):
    """An answer that earns nothing."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def is_running() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def is_grading() -> bool:
    """As against validating, which students do too."""
    return is_running() and os.environ["NBGRADER_EXECUTION"] != "validate"


def course() -> Path | None:
    """The course whose nbgrader_config.py started this kernel, if any."""
    return Path(os.environ["MLR_COURSE"]) if is_running() and "MLR_COURSE" in os.environ else None


def course_of_source() -> Path | None:
    """The instructor's course, if this notebook lies in its source/."""
    source = Path.cwd().parent
    is_in_source = source.name == "source" and (source.parent / "nbgrader_config.py").is_file()
    return source.parent if is_in_source else None


def enclosing_course(start: Path) -> Path | None:
    """The instructor's course that `start` is, or is in."""
    start = start.resolve()
    return next((folder for folder in [start, *start.parents] if (folder / "nbgrader_config.py").is_file()), None)


def private_files(course: Path) -> list[Path]:
    """The modules that hold an instructor's own exercises."""
    return sorted((course / "exercises").glob("*.py"))


def files_for(names: Collection[str], course: Path) -> list[Path]:
    """Those that define these exercises, or that such a file mentions. A file for next week's set is not among them."""
    texts = {path: path.read_text(encoding="utf-8", errors="replace") for path in private_files(course)}
    defined = {path: set(re.findall(r"(?m)^(\w+) *(?::.*)?= *(?:\w+\.)?\w+\(", text)) for path, text in texts.items()}
    if not set(names) <= {name for own in defined.values() for name in own}:
        return list(texts)  # such as one that is made in a loop
    used = [path for path in texts if defined[path] & set(names)]
    for path in used:  # which grows as we go
        quoted = set(re.findall(r"[\"'](\w+)[\"']", texts[path]))  # as in builds_on
        imported = set(re.findall(r"(?:import|from) (\w+)|\b(\w+)\.py\b", texts[path]))
        stems = {stem for pair in imported for stem in pair}
        used += [other for other in texts if other not in used and (defined[other] & quoted or other.stem in stems)]
    return sorted(used)


def secret() -> str:
    """Outside a course, the hidden cases still differ from the visible ones."""
    root = course()
    return (root / ".mlr" / "secret").read_text(encoding="utf-8").strip() if root else "no course"


def score(name: str, verdict: Verdict) -> float | None:
    if verdict.credit == 1:
        return None
    if verdict.credit == 0 or os.environ["NBGRADER_EXECUTION"] != "autograde":
        raise CheckFailed(verdict_card(name, verdict).text())
    return float(verdict.credit * _points(name))


def _points(name: str) -> float:
    """What the cell that checks `name` is worth. nbgrader runs in the folder of a copy with the true points."""
    for path in sorted(Path().glob("*.ipynb")):
        for cell in json.loads(path.read_bytes())["cells"]:
            settings = cell["metadata"].get("nbgrader", {})
            is_test = settings.get("grade") and not settings.get("solution")
            if is_test and name in checked_names("".join(cell["source"])):
                return float(settings["points"])
    raise CheckFailed(f"No test cell in {Path.cwd()} checks {name!r}, so its partial credit cannot be worked out.")
