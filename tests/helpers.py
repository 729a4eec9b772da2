"""Ways to drive the product as its users do."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from nbgrader.api import Gradebook
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course import Course
from autograder.tasks import grade as grading

SCRIPTS = Path(sys.executable).parent


def mlr(*arguments, cwd=None, ok=True, prefix=(), **options):
    """Run the command with its environment not activated."""
    environment = os.environ | {"PATH": os.defpath} | options.pop("env", {})
    command = [*prefix, shutil.which("mlr", path=SCRIPTS), *map(str, arguments)]
    run = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=280, **options)
    assert (run.returncode == 0) == ok, run.stdout + run.stderr
    return run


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


def cell(notebook, grade_id):
    return next(each for each in notebook["cells"] if each["metadata"].get("nbgrader", {}).get("grade_id") == grade_id)


def new_cell(source, kind="code"):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **extra}


def insert(notebook, after, source, kind="code"):
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, after)) + 1, new_cell(source, kind))
    return notebook


def edit_source(course, change):
    notebook = json.loads(course.source("ps1").read_bytes())
    change(notebook)
    course.source("ps1").write_text(json.dumps(notebook))


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
