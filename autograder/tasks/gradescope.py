"""Build a self-contained Gradescope autograder. The zip holds this package, and its script runs `gradescope_run`."""

import sys
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import autograder
import mlrlib.data
from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole, zipped
from autograder.common.limits import Limits
from autograder.exercises import find
from autograder.grading.controls import failed_controls, grade_controls
from autograder.grading.judge import Judge
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.bundle import unbundled
from autograder.sandbox.launcher import Launcher
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.ledger import Ledger
from autograder.sync.source import load_assignment
from autograder.tasks.controls import require_passed
from autograder.tasks.problem_set import open_problem_set
from autograder.tasks.record import saved_limits

#: The container gets the instructor's own versions of these.
_PINNED_PACKAGES = ("filelock", "ipython", "matplotlib", "numpy", "pandas", "scipy")
#: These confine students' code. The instructor has them only on Linux, so there may be no version to copy.
_LINUX_PACKAGES = ("py-landlock", "pyseccomp")
# Gradescope's default container has 768 MB, and the loaded libraries take some of that.
_MEMORY_MB = 400
_SETUP_SCRIPT = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -m pip --version; then apt-get update && apt-get install -y python3-pip; fi
python3 -m pip install --quiet --target tools uv
export UV_PYTHON_INSTALL_DIR="$PWD/python"  # where an account without privileges can read it
tools/bin/uv venv --python {python} venv
tools/bin/uv pip install --python venv --compile-bytecode -r requirements.txt
venv/bin/python -c "import matplotlib.pyplot"  # builds the font cache now, and not for each submission
"""
_RUN_SCRIPT = """#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
PYTHONPATH="$root/source/packages" exec "$root/source/venv/bin/python" -P -m autograder.tasks.gradescope_run "$root"
"""


def build(course: Course, name: str, out: Path | None, *, confined: bool) -> Path:
    """Write the zip, and return its path."""
    with open_problem_set(course, name) as open_set:
        assignment = load_assignment(open_set.ledger)
        limits = saved_limits(open_set.ledger)
        _require_controls_pass(course, assignment, limits)
        files = _course_files(open_set.ledger, assignment)
    is_default_memory = limits.memory_mb == Limits.memory_mb
    if is_default_memory:
        limits = replace(limits, memory_mb=_MEMORY_MB)

    files |= _package_files()
    files["settings.json"] = to_json({"name": name, "confined": confined, "limits": limits}).encode()
    files["requirements.txt"] = _requirements().encode()
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    scripts = {"setup.sh": _SETUP_SCRIPT.format(python=python).encode(), "run_autograder": _RUN_SCRIPT.encode()}

    path = course.export_path(name, "gradescope.zip", out)
    write_whole(path, zipped(files | scripts, executable=scripts))
    return path


def _require_controls_pass(course: Course, assignment: Assignment, limits: Limits) -> None:
    """On Gradescope a score cannot wait for a person, so a question that fails a control must not get there."""
    with Launcher(limits, confined=False) as launcher:  # the code is the instructor's own
        judge = Judge(assignment, partial(find, course=course.root), course.secret(), launcher)
        if judge.table_names:
            raise CourseError(
                f"{assignment.name} has personal data, so nothing was built. On Gradescope, work on another student's "
                "table could not wait for a person. Grade it with `mlr grade`."
            )
        solved, blank = grade_controls(judge)
    require_passed(failed_controls(solved, blank), solved, judge, "nothing was built")


def _course_files(ledger: Ledger, assignment: Assignment) -> dict[str, bytes]:
    """A small course with this one problem set and no students, by each file's path in the zip."""
    course = ledger.course
    source = course.source(ledger.name)
    handout = course.release(ledger.name)
    contents: dict[Path, bytes] = {}
    for file_name, content in (assignment.packing.handed_out | assignment.packing.for_tests).items():
        contents[source.parent / file_name] = content
    for path, stored_file in ((source, ledger.edition.source), (handout, ledger.edition.handout)):
        for file_name, content in unbundled(ledger.file(stored_file), path.name).items():
            contents[path.with_name(file_name)] = content
    for path in course.own_exercises():
        contents[path] = path.read_bytes()

    files = {f"course/{path.relative_to(course.root).as_posix()}": content for path, content in contents.items()}
    files["course/.mlr/secret"] = course.secret().encode()
    earlier_versions = [{"handout": earlier.handout, "sources": earlier.sources} for earlier in assignment.earlier]
    files["course/earlier.json"] = to_json(earlier_versions).encode()
    return files


def _package_files() -> dict[str, bytes]:
    """Our own code, exercises and data sets, by each file's path in the zip."""
    files = {}
    for package in (autograder, mlrlib):
        folder = Path(package.__path__[0])
        for path in folder.rglob("*.py"):
            files[f"packages/{path.relative_to(folder.parent).as_posix()}"] = path.read_bytes()
    for path in materials.files_for_checking():
        files[f"packages/autograder/_notebooks/{path.relative_to(materials.FOLDER).as_posix()}"] = path.read_bytes()
    for path in mlrlib.data.DATA_FOLDER.iterdir():
        files[f"packages/mlrlib/_datasets/{path.name}"] = path.read_bytes()
    return files


def _requirements() -> str:
    pinned = [f"{package}=={version(package)}" for package in _PINNED_PACKAGES]
    return "".join(f"{line}\n" for line in sorted([*pinned, *_LINUX_PACKAGES]))
