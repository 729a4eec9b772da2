"""Build a self-contained Gradescope autograder. The zip holds this package, and runs this module on each submission."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import autograder
import mlrlib.data
from autograder import materials
from autograder.checking.display import verdict_card
from autograder.common.errors import CourseError
from autograder.common.files import write_whole, zipped
from autograder.common.limits import Limits
from autograder.exercises import find
from autograder.grading.controls import failed_controls, grade_controls
from autograder.grading.judge import Judge
from autograder.grading.result import Question, Result
from autograder.grading.submission import choose
from autograder.lms.archive import expanded, open_files
from autograder.lms.download import without_litter
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.bundle import read_notebooks, unbundled
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.repair import Repaired
from autograder.notebooks.versions import Version
from autograder.sandbox.launcher import CannotConfine, Launcher
from autograder.storage.course import Course
from autograder.storage.encoding import rebuilder, to_json
from autograder.sync.source import assemble, load_assignment

_NEEDED = ("filelock", "ipython", "matplotlib", "numpy", "pandas", "py-landlock", "pyseccomp", "scipy")
# Gradescope's default container has 768 MB, and the loaded libraries take some of that.
_MEMORY_MB = 400
_NOBODY = 65534
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -m pip --version; then apt-get update && apt-get install -y python3-pip; fi
python3 -m pip install --quiet --target tools uv
export UV_PYTHON_INSTALL_DIR="$PWD/python"  # where an account without privileges can read it
tools/bin/uv venv --python {python} venv
tools/bin/uv pip install --python venv --compile-bytecode -r requirements.txt
venv/bin/python -c "import matplotlib.pyplot"  # builds the font cache now, and not for each submission
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
PYTHONPATH="$root/source/packages" exec "$root/source/venv/bin/python" -P -m autograder.tasks.gradescope "$root"
"""


def build(course: Course, name: str, out: Path | None, *, confined: bool) -> Path:
    # Gradescope's container has no need of what these import.
    from autograder.tasks.record import saved_limits
    from autograder.tasks.term import open_term

    with open_term(course, name) as term:
        ledger, source = term.ledger, course.source(name)
        edition, assignment = ledger.edition, load_assignment(ledger)
        _require_controls(course, assignment, saved_limits(ledger))
        packed = assignment.packing.handed_out | assignment.packing.for_tests
        own = {source.parent / path: content for path, content in packed.items()}
        for path, file in ((source, edition.source), (course.release(name), edition.handout)):
            own |= {
                path.with_name(notebook): data for notebook, data in unbundled(ledger.file(file), path.name).items()
            }
        own |= {path: path.read_bytes() for path in course.own_exercises()}
        files = {f"course/{path.relative_to(course.root).as_posix()}": content for path, content in own.items()}
        files["course/.mlr/secret"] = course.secret().encode()
        earlier = [{"handout": each.handout, "sources": each.sources} for each in assignment.earlier]
        files["course/earlier.json"] = to_json(earlier).encode()
        limits = saved_limits(ledger)
    if limits.memory_mb == Limits.memory_mb:
        limits = replace(limits, memory_mb=_MEMORY_MB)
    for package in (autograder, mlrlib):
        folder = Path(package.__path__[0])
        files |= {
            f"packages/{path.relative_to(folder.parent).as_posix()}": path.read_bytes() for path in folder.rglob("*.py")
        }
    for path in materials.files_for_checking():
        files[f"packages/autograder/_notebooks/{path.relative_to(materials.FOLDER).as_posix()}"] = path.read_bytes()
    files |= {f"packages/mlrlib/_datasets/{path.name}": path.read_bytes() for path in mlrlib.data.DATA_FOLDER.iterdir()}
    files["settings.json"] = to_json({"name": name, "confined": confined, "limits": limits}).encode()
    files["requirements.txt"] = "".join(f"{_pinned(package)}\n" for package in _NEEDED).encode()
    scripts = {"setup.sh": _SETUP.format(python="{}.{}".format(*sys.version_info)), "run_autograder": _RUN}

    path = course.export_path(name, "gradescope.zip", out)
    write_whole(path, zipped(files | {script: text.encode() for script, text in scripts.items()}, executable=scripts))
    return path


def _require_controls(course: Course, assignment: Assignment, limits: Limits) -> None:
    """On Gradescope a score cannot wait for a person, so a question that fails a control must not get there."""
    from autograder.tasks.controls import require_passed  # the container has no need of what this imports

    with Launcher(limits, confined=False) as launcher:  # the code is the instructor's own
        judge = Judge(assignment, partial(find, course=course.root), course.secret(), launcher)
        solved, blank = grade_controls(judge)
    require_passed(failed_controls(solved, blank), solved, judge, "nothing was built")


def grade_submission(root: Path) -> dict[str, Any]:
    """The contents of results.json. Work that could not be graded gets its cause."""
    settings, course = json.loads((root / "source" / "settings.json").read_bytes()), Course(root / "source" / "course")
    name = settings["name"]
    source, handout = (
        read_notebooks(path.parent, course.notebooks(name)) for path in (course.source(name), course.release(name))
    )
    assignment = assemble(course, name, source, handout)
    earlier = rebuilder(Sequence[Version])(json.loads((course.root / "earlier.json").read_bytes()))
    assignment = replace(assignment, earlier=earlier)
    with open_files(root / "submission") as files:
        files, _ = without_litter(expanded(files))
        choice = choose(files, assignment) if files else None
    if choice is None or isinstance(choice.notebook, Unreadable):
        return _not_graded(f"Not graded. {choice.notebook if choice else 'No file was handed in.'}")
    result = _judge(course, assignment, choice.notebook, Limits(**settings["limits"]), confined=settings["confined"])
    notes = [*result.repairs, str(choice.caveat or "")]
    if by_hand := [question.grade_id for question in result.questions if question.by_hand]:
        notes.insert(0, f"Marked by hand later: {', '.join(by_hand)}.")
    tests = [_test(question) for question in result.questions if not question.by_hand]
    score = sum(test["score"] for test in tests)
    return {"score": score, "output": "\n".join(filter(None, notes)), "output_format": "text", "tests": tests}


def _not_graded(cause: str) -> dict[str, Any]:
    """Gradescope refuses results that have no score, and would then show the student no cause."""
    return {"score": 0, "output": f"{cause} The 0 only stands in for a score.", "output_format": "text", "tests": []}


def _judge(course: Course, assignment: Assignment, notebook: Repaired, limits: Limits, *, confined: bool) -> Result:
    """Where the container cannot confine code, it runs as an account that can read no answer and write no result."""

    def grade(launcher: Launcher) -> Result:
        with launcher:
            judge = Judge(assignment, partial(find, course=course.root), course.secret(), launcher)
            return judge.grade(notebook)

    try:
        return grade(Launcher(limits, confined=confined, private=[course.root]))
    except CannotConfine:
        if os.geteuid() != 0:
            raise
    for private in (course.root, course.root.with_name("packages") / "autograder"):
        private.chmod(0o700)
    return grade(Launcher(limits, confined=False, user=_NOBODY))


def _test(question: Question) -> dict[str, Any]:
    card = verdict_card(question.grade_id, question.verdict).text() if question.verdict is not None else ""
    return {
        "name": question.grade_id,
        "score": (question.credit or 0) * question.points,
        "max_score": question.points,
        "output": f"{card}\n{question.doubt or ''}".strip(),
        "output_format": "text",
        "visibility": "visible",
    }


def _pinned(package: str) -> str:
    """At the instructor's own version. The two for confinement are installed only on Linux."""
    return package if package.startswith("py") else f"{package}=={version(package)}"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    try:
        results = grade_submission(folder)
    except CourseError as error:
        results = _not_graded(f"Not graded, through no fault of yours. Tell your instructor: {error}")
    write_whole(folder / "results" / "results.json", json.dumps(results, indent=1))
