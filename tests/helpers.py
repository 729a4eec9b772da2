"""Ways to drive the product as its users do."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from nbgrader.api import Gradebook
from typer.testing import CliRunner

from autograder.cli import app
from autograder.common.files import zipped
from autograder.jupyter import commands as jupyter
from autograder.sandbox.launcher import CAN_FORK
from autograder.storage.course import Course
from autograder.tasks import grade as grading
from autograder.tasks.demo import completed

SCRIPTS = Path(sysconfig.get_path("scripts"))
#: A PATH without our scripts. Python on Windows may need the rest of it.
BARE_PATH = os.defpath if os.name != "nt" else os.environ["PATH"].replace(str(SCRIPTS), "")
#: What `mlr grade` needs where it cannot confine students' code.
IF_UNCONFINED = [] if CAN_FORK else ["--unconfined"]


def mlr(*arguments, cwd=None, ok=True, prefix=(), **options):
    """Run the command with its environment not activated."""
    environment = os.environ | {"PATH": BARE_PATH} | options.pop("env", {})
    command = [*prefix, shutil.which("mlr", path=SCRIPTS), *map(str, arguments)]
    run = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=280, **options
    )
    assert (run.returncode == 0) == ok, run.stdout + run.stderr
    return run


def nbgrader(folder, *arguments):
    """Stock nbgrader's command. Hiding a checker of web addresses, which it never uses, saves two seconds."""
    code = "import sys; sys.modules['rfc3987_syntax'] = None; from nbgrader.apps.nbgraderapp import main; main()"
    command = [sys.executable, "-P", "-c", code, *arguments]
    run = subprocess.run(command, cwd=folder, env=jupyter.environment(), capture_output=True, errors="replace")
    assert run.returncode == 0, run.stderr


def command(*arguments, ok=True):
    """Run the command in this process, which is quicker, and return what it printed."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code == 0) == ok, result.output
    return result.output


def grade(course, launcher, submissions=None, name="ps1", **options):
    """`mlr grade`, without starting Python and the launcher anew."""
    return grading.grade(course, name, submissions, launcher, **options)


def copy_course(course, folder):
    return Course(Path(shutil.copytree(course.root, folder)))


def undrawn_ps1(course, answers=None):
    """ps1 completed, with its plot's points printed. Drawing them takes as long as the rest of the grading."""
    return completed(course, "ps1", {"price_plot": "print(X_nyc @ restaurant_coefficients, y_nyc)"} | (answers or {}))


def hand_in(folder, **notebooks):
    folder.mkdir(parents=True, exist_ok=True)
    for student, notebook in notebooks.items():
        data = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        (folder / f"{student}.ipynb").write_bytes(data)
    return folder


def grades(course, name="ps1"):
    with (course.results(name) / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def feedback(course, student, name="ps1"):
    return course.feedback(name, student).read_text(encoding="utf-8")


def gradebook(course):
    """The gradebook, through nbgrader's own API."""
    return Gradebook(f"sqlite:///{course.gradebook}")


def auto_scores(course, student, name="ps1"):
    with gradebook(course) as book:
        return {grade.name: grade.auto_score for grade in book.find_submission(name, student).notebooks[0].grades}


def mark(course, student, name="ps1", comment=None, **scores):
    """Enter marks as Formgrader does."""
    with gradebook(course) as book:
        for question, score in scores.items():
            grade = book.find_grade(question, name, name, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(question, name, name, student).manual_comment = comment
        book.db.commit()


def snapshot(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "lock"]
    return {path: path.read_bytes() for path in files}


def views(root):
    """The files that are made from the record."""
    folders = ("results", "feedback", "submitted", "autograded", ".mlr/earlier")
    files = {path: data for folder in folders for path, data in snapshot(root / folder).items()}
    return {path.relative_to(root): data for path, data in files.items() if path != Course(root).stamp}


def descendants(pid):
    children = [int(each) for task in Path(f"/proc/{pid}/task").glob("*/children") for each in task.read_text().split()]
    return children + [grandchild for child in children for grandchild in descendants(child)]


def cell(notebook, grade_id):
    return next(each for each in notebook["cells"] if each["metadata"].get("nbgrader", {}).get("grade_id") == grade_id)


def new_cell(source, kind="code"):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **extra}


def insert(notebook, after, source, kind="code"):
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, after)) + 1, new_cell(source, kind))
    return notebook


def edit_source(course, change, name="ps1"):
    notebook = json.loads(course.source(name).read_bytes())
    change(notebook)
    course.source(name).write_text(json.dumps(notebook))


def set_points(course, **points):
    for grade_id, worth in points.items():
        edit_source(
            course, lambda notebook, g=grade_id, w=worth: cell(notebook, g)["metadata"]["nbgrader"].update(points=w)
        )


def labelled(source, grade_id, kind="code", **settings):
    defaults = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": grade_id}
    return new_cell(source, kind) | {"id": grade_id, "metadata": {"nbgrader": defaults | settings}}


def write_source(course, name, cells, file=None):
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    cells = [{"id": f"cell-{i}"} | each for i, each in enumerate(cells)]
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    return hand_in(course.root / "source" / name, **{file or name: notebook})


def download(path, files):
    """A zip of notebooks or bytes, by name."""
    contents = {name: each if isinstance(each, bytes) else json.dumps(each).encode() for name, each in files.items()}
    path.write_bytes(zipped(contents))
    return path


def printed_numbers(cell):
    outputs = [output for output in cell.get("outputs", []) if "image/png" not in output.get("data", {})]
    text = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    return [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e[+-]\d+)?", text.replace("−", "-"))]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
