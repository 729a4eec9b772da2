"""The `mlr` command, run as a user runs it."""

import json
import os
import re
import shutil

import pytest

from autograder.storage.course import Course
from autograder.tasks.demo import completed
from tests.helpers import IF_UNCONFINED, copy_course, feedback, grades, hand_in, mlr, snapshot


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    mlr("demo", cwd=folder)
    return Course(folder / "mlr-demo")


def test_demo_grades_its_class(demo):
    assert "wrong sign" in (demo.results("ps1") / "report.html").read_text(encoding="utf-8")
    rows = grades(demo)
    assert list(rows["sample-right"])[:6] == ["student", "status", "auto_score", "auto_max", "score", "max_score"]
    assert rows["sample-right"]["auto_score"] == rows["sample-right"]["auto_max"] == "18"
    assert (rows["sample-right"]["status"], rows["sample-right"]["score"]) == ("needs_marking", "")
    assert (rows["sample-blank"]["status"], rows["sample-blank"]["score"]) == ("graded", "0")
    assert (rows["sample-cut-short"]["status"], rows["sample-cut-short"]["auto_score"]) == ("unreadable", "")
    assert rows["sample-residual-sign"]["residuals"] == "1"


@pytest.mark.parametrize(
    ("student", "phrase"),
    [
        ("no-intercept", "no column of ones"),
        ("elementwise-inverse", "reciprocal of each entry"),
        ("one-at-a-time", "one simple regression for each column"),
        ("residual-sign", "wrong sign"),
        ("broadcasting", "n × n table"),
        ("prints-answer", "prints its answer"),
        ("uses-library", "hands the work to mlrlib"),
        ("blank", "Not attempted"),
    ],
)
def test_demo_feedback_names_each_mistake(demo, student, phrase):
    assert phrase in feedback(demo, f"sample-{student}")
    assert phrase not in feedback(demo, "sample-right")


def test_feedback_shows_no_solution_or_hidden_test(demo):
    page = feedback(demo, "sample-blank")
    assert not [secret for secret in ("hidden=True", "linalg", "Model answer", demo.secret()) if secret in page]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "ps1", "nowhere.zip"], "no file or folder nowhere.zip"),
        (["grade", "ps9"], "Choose from: ps1"),
        (["grade", "ps1", "essay.pdf"], "not a notebook"),
        (["grade", "ps1", "essay.ipynb"], "is a PDF"),
        (["grade", "ps1"], "no ps1 submissions"),
        (["grade", "ps1", "--course", "source"], "not a course"),
        (["init", "."], "not an empty folder"),
        (["demo", "."], "not an empty folder"),
        (["study", "essay.pdf"], "is a file"),
        (["check", "essay.ipynb"], "is a PDF"),
    ],
)
def test_a_bad_argument_gives_one_line_and_changes_nothing(course, arguments, cause):
    for name in ("essay.pdf", "essay.ipynb"):
        (course.root / name).write_bytes(b"%PDF-1.7")
    before = snapshot(course.root)
    options = IF_UNCONFINED if arguments[0] == "grade" else []
    (line,) = mlr(*arguments, *options, cwd=course.root, ok=False).stderr.splitlines()
    assert cause in line
    assert snapshot(course.root) == before


def test_a_zip_of_folders_is_graded_and_the_files_kept_unchanged(course, tmp_path):
    notebook = completed(course, "ps1")
    hand_in(tmp_path / "week" / "class", s1=notebook)
    hand_in(tmp_path / "week" / "class" / "s2", my_homework=notebook)
    packed = shutil.make_archive(tmp_path / "week", "zip", tmp_path / "week")
    mlr("grade", "ps1", packed, "--course", course.root, *IF_UNCONFINED)
    assert {student: row["auto_score"] for student, row in grades(course).items()} == {"s1": "18", "s2": "18"}
    assert course.submitted("ps1", "s2").read_text() == json.dumps(notebook)


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file that is open")
def test_results_that_are_open_in_a_spreadsheet_are_written_once_it_is_closed(demo, tmp_path):
    course = copy_course(demo, tmp_path / "course")
    arguments = ["excuse", "ps1", "sample-blank", "--course", course.root]
    with (course.results("ps1") / "grades.csv").open():
        assert re.search("grades.csv.*Excel", mlr(*arguments, ok=False).stderr)
    mlr(*arguments)
    assert grades(course)["sample-blank"]["status"] == "excused"
