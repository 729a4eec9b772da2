"""Find a drill by its name: one of the course's, or one in an instructor's exercises/ folder."""

import re
import runpy
from functools import cache
from pathlib import Path

from autograder.checking.stock import private_files
from autograder.exercises import load
from autograder.materials.skills import skills
from autograder.questions.drill import Drill, DrillError
from mlrlib.errors import unknown_name


def find_drill(name: str, course: Path | None = None) -> Drill:
    if name in skills():
        return getattr(load(skills()[name].file), name)
    own = own_drills(course) if course else {}
    if name not in own:
        known = [*own, *skills()]
        containing = [other for other in known if name and name.lower() in other]
        raise DrillError(unknown_name("drill", name, containing or known))
    return own[name]


def own_drills(course: Path) -> dict[str, Drill]:
    """The instructor's drills. Only the files that mention a drill are run."""
    found: dict[str, Drill] = {}
    for path in private_files(course):
        content = path.read_bytes()
        if not re.search(rb"\bdrill\b", content):
            continue
        for drill in _drills_in(path, content):
            if drill.name in found or drill.name in skills():
                owner = "another file in exercises/" if drill.name in found else "the lectures"
                raise DrillError(f"A drill is already called {drill.name!r}, in {owner}. Rename the one in {path}.")
            found[drill.name] = drill
    return found


@cache
def _drills_in(path: Path, content: bytes) -> list[Drill]:
    """The file's content is an argument so that the file is run again once it has changed."""
    try:
        variables = runpy.run_path(str(path))
    except Exception as error:
        raise DrillError(f"{path} raised {type(error).__name__}: {error}. Correct that file.") from error
    return list(dict.fromkeys(value for value in variables.values() if isinstance(value, Drill)))
