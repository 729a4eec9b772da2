"""Build a self-contained Gradescope autograder. The zip holds this package, and runs this module on each submission."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import autograder
import mlrlib.data
from autograder.checking.display import verdict_card
from autograder.course import Course
from autograder.errors import CourseError
from autograder.exercises import private_files
from autograder.files import write_whole, zipped
from autograder.grading.judge import Judge
from autograder.grading.result import Question
from autograder.grading.submission import Submission, choose
from autograder.limits import Limits
from autograder.lms.archive import open_files
from autograder.lms.download import without_litter
from autograder.notebooks.cells import Unreadable
from autograder.records.loading import load_assignment, with_handout
from autograder.sandbox.launcher import Launcher

_NEEDED = ("formulaic", "ipython", "matplotlib", "numpy", "pandas", "py-landlock", "pyseccomp", "scipy")
# Gradescope's default container has 768 MB, and the loaded libraries take some of that.
_LIMITS = Limits(memory_mb=400)
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -m pip --version; then apt-get update && apt-get install -y python3-pip; fi
python3 -m pip install --quiet --target tools uv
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
    with course.locked():
        load_assignment(course, name)
        own = [*course.source(name).parent.rglob("*"), course.release(name), *private_files(course.root)]
        files = {
            f"course/{path.relative_to(course.root).as_posix()}": path.read_bytes() for path in own if path.is_file()
        }
        files["course/.mlr/secret"] = course.secret().encode()
    for package in (autograder, mlrlib):
        folder = Path(package.__path__[0])
        files |= {
            f"packages/{path.relative_to(folder.parent).as_posix()}": path.read_bytes() for path in folder.rglob("*.py")
        }
    files |= {f"packages/mlrlib/_datasets/{path.name}": path.read_bytes() for path in mlrlib.data.DATA_FOLDER.iterdir()}
    files["settings.json"] = json.dumps({"name": name, "confined": confined}).encode()
    files["requirements.txt"] = "".join(f"{_pinned(package)}\n" for package in _NEEDED).encode()
    scripts = {"setup.sh": _SETUP.format(python="{}.{}".format(*sys.version_info)), "run_autograder": _RUN}

    path = course.export_path(name, "gradescope.zip", out)
    write_whole(path, zipped(files | {script: text.encode() for script, text in scripts.items()}, executable=scripts))
    return path


def grade_submission(root: Path) -> dict[str, Any]:
    """The contents of results.json. Work that could not be graded gets its cause and no score."""
    settings, course = json.loads((root / "source" / "settings.json").read_bytes()), Course(root / "source" / "course")
    name = settings["name"]
    assignment = with_handout(course, name, course.release(name).read_bytes())
    with open_files(root / "submission") as files:
        files, _ = without_litter(files)
        choice = choose(Submission("student", files), assignment) if files else None
    if choice is None or isinstance(choice.notebook, Unreadable):
        return {"output": f"Not graded. {choice.notebook if choice else 'No file was handed in.'}", "tests": []}
    with Launcher(_LIMITS, confined=settings["confined"], private=[course.root]) as launcher:
        result = Judge(assignment, course.secret(), launcher).grade(choice.notebook)
    by_hand = [question.grade_id for question in result.questions if question.by_hand]
    notes = [f"Marked by hand later: {', '.join(by_hand)}."] * bool(by_hand) + [*result.repairs, choice.caveat]
    tests = [_test(question) for question in result.questions if not question.by_hand]
    return {"output": "\n".join(filter(None, notes)), "output_format": "text", "tests": tests}


def _test(question: Question) -> dict[str, Any]:
    card = verdict_card(question.grade_id, question.verdict).text() if question.verdict is not None else ""
    return {
        "name": question.grade_id,
        "score": question.score,
        "max_score": question.points,
        "output": f"{card}\n{question.doubt}".strip(),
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
        results = {"output": f"Not graded, through no fault of yours. Tell your instructor: {error}", "tests": []}
    write_whole(folder / "results" / "results.json", json.dumps(results, indent=1))
