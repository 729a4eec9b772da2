"""Courses that were written for stock nbgrader, which gives the expected scores. All submissions are generated."""

import json
import shutil

import pytest

from autograder.common.errors import CourseError
from autograder.storage.course import Course
from tests.helpers import (
    cell,
    copy_course,
    download,
    edit_source,
    feedback,
    gradebook,
    grades,
    hand_in,
    labelled,
    nbgrader,
    write_source,
)
from tests.small_course import SmallCourse

SQUARES = "def squares(n):\n    if n < 1:\n        raise ValueError\n    return [i * i for i in range(1, n + 1)]"
SUM = "def sum_of_squares(n):\n    return sum(squares(n))"
ANSWERS = {
    "right": {"squares": SQUARES, "sum_of_squares": SUM, "part-a": "It gives the Fibonacci numbers."},
    "blank": {},
    "mixed": {
        "squares": "def squares(n):\n    return [i * i for i in range(1, n + 1)]",
        "sum_of_squares": "def sum_of_squares(n):\n    return n * (n + 1) * (2 * n + 1) // 6",
    },
}


def answered(course, answers):
    notebooks = {path.name: json.loads(path.read_bytes()) for path in (course.root / "release/ps1").glob("*.ipynb")}
    for notebook in notebooks.values():
        for each in notebook["cells"]:
            each["source"] = answers.get(each["metadata"].get("nbgrader", {}).get("grade_id"), each["source"])
    return notebooks


def automatic_scores(course):
    with gradebook(course) as book:
        return {
            (submission.student_id, notebook.name, grade.name): grade.score
            for submission in book.assignment_submissions("ps1")
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


@pytest.mark.parametrize("options", [[], ["--autotest"]])
def test_the_quickstart_course_gets_the_scores_of_stock_nbgrader(tmp_path, shared_launcher, options):
    nbgrader(tmp_path, "quickstart", "course", *options)
    course = Course(tmp_path / "course")
    run = SmallCourse(course, tmp_path)
    assert "problem2.ipynb" in run("release", "ps1")
    stock = Course(shutil.copytree(course.root, tmp_path / "stock"))
    files = {
        f"{student}/{name}": notebook
        for student, answers in ANSWERS.items()
        for name, notebook in answered(course, answers).items()
    }
    for path, notebook in files.items():
        student, name = path.split("/")
        (stock.root / "submitted" / student / "ps1").mkdir(parents=True, exist_ok=True)
        (stock.root / "submitted" / student / "ps1" / name).write_text(json.dumps(notebook))
    nbgrader(stock.root, "autograde", "ps1")
    run("grade", "ps1", files)
    assert automatic_scores(course) == automatic_scores(stock)
    assert sum(score for key, score in automatic_scores(course).items() if key[0] == "right") == 3
    assert sum(score for key, score in automatic_scores(course).items() if key[0] == "mixed") == 1.5

    task = "problem1/cell-938593c4a215c6cc"
    run.mark("right", name="ps1", question=task, score=3.5)
    run.mark("right", name="ps1", question="problem2/part-a", score=1, comment="Well put.")
    assert run.scores("ps1")["right"] == 7.5
    assert "Well put." in feedback(course, "right")
    with gradebook(course) as book:
        assert book.find_submission("ps1", "right").score == 7.5
    nbgrader(course.root, "generate_feedback", "ps1", "--force")


def test_a_notebook_that_was_left_out_waits_for_a_person(tmp_path, shared_launcher):
    nbgrader(tmp_path, "quickstart", "course")
    run = SmallCourse(Course(tmp_path / "course"), tmp_path)
    run("release", "ps1")
    run("grade", "ps1", {"s1/renamed.ipynb": answered(run.course, ANSWERS["right"])["problem1.ipynb"]})
    assert sum(automatic_scores(run.course).values()) == 3
    assert "problem2.ipynb was not among" in str(run.sheet("s1", "ps1", "problem2/part-a")[1])
    assert "problem2.ipynb was not among" in feedback(run.course, "s1")
    assert 'class="own"' not in feedback(run.course, "s1").partition("<code>problem2.ipynb")[2]


def test_a_second_notebook_is_refused_once_work_has_been_handed_in(tmp_path, shared_launcher):
    nbgrader(tmp_path, "quickstart", "course")
    run = SmallCourse(Course(tmp_path / "course"), tmp_path)
    second = run.course.root / "source/ps1/problem2.ipynb"
    set_aside = second.rename(tmp_path / second.name)
    run("release", "ps1")
    run("grade", "ps1", {"s1.ipynb": answered(run.course, ANSWERS["right"])["problem1.ipynb"]})
    run.mark("s1", name="ps1", question="cell-938593c4a215c6cc", score=3.5)
    set_aside.rename(second)
    with pytest.raises(CourseError, match=r"problem2\.ipynb is new"):
        run("grade", "ps1")
    second.unlink()
    run("grade", "ps1")
    assert run.scores("ps1")["s1"] == 6.5


def test_a_mark_scheme_is_not_handed_out(small):
    scheme = "Draw the plot.\n\n=== BEGIN MARK SCHEME ===\nOne point for the axes.\n=== END MARK SCHEME ==="
    write_source(small.course, "q1", [labelled(scheme, "plot", "markdown", task=True, locked=True, points=2)])
    small("release", "q1")
    assert "Draw the plot." in small.course.release("q1").read_text()
    assert "axes" not in small.course.release("q1").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "c.LateSubmissionPlugin.penalty_method = 'zero'",
        "c.CourseDirectory.db_url = 'sqlite:///other.db'",
        "c.CourseDirectory.submitted_directory = 'in'",
        "c.Execute.timeout = 123",
    ],
)
def test_a_setting_that_is_not_followed_is_refused_by_name(small, line):
    with (small.course.root / "nbgrader_config.py").open("a") as file:
        file.write(f"\n{line}\n")
    with pytest.raises(CourseError, match=line[2:].split()[0]):
        small("grade", "q1", {"s1.ipynb": {"cells": []}})
    assert not (small.course.results("q1") / "grades.csv").exists()


def test_a_notebook_in_r_is_refused_as_such(small):
    def in_r(notebook):
        notebook["metadata"]["kernelspec"] = {"name": "ir", "language": "R", "display_name": "R"}
        cell(notebook, "test")["source"] = "stopifnot(x %in% 1:10)"

    edit_source(small.course, in_r, "q1")
    with pytest.raises(CourseError, match="a notebook in R, and mlr grades only Python"):
        small("release", "q1")


def test_a_helper_module_is_handed_out_when_it_is_named_without_its_suffix(small):
    solution = "### BEGIN SOLUTION\nimport toolbox\nx = toolbox.TEN\n### END SOLUTION"
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": "Use the `toolbox` module."},
        labelled(solution, "answer", solution=True),
        labelled("assert x == 10", "test", grade=True, points=10),
    ]
    (write_source(small.course, "q1", cells) / "toolbox.py").write_text("TEN = 10\n")
    assert "toolbox.py" in small("release", "q1")
    notebook = json.loads(small.course.release("q1").read_bytes())
    cell(notebook, "answer")["source"] = "from toolbox import TEN as x"
    small.email("q1", "s1", notebook)
    assert grades(small.course, "q1")["s1"]["score"] == "10"


def test_a_wholly_hidden_test_is_not_reported_as_edited(small):
    hidden = "### BEGIN HIDDEN TESTS\nassert x == 10\n### END HIDDEN TESTS"
    edit_source(small.course, lambda notebook: cell(notebook, "test").update(source=hidden), "q1")
    small("release", "q1")
    notebook = json.loads(small.course.release("q1").read_bytes())
    cell(notebook, "answer")["source"] = "x = 10"
    small.email("q1", "s1", notebook)
    assert [grades(small.course, "q1")["s1"][column] for column in ("score", "notes")] == ["10", ""]


@pytest.fixture(scope="module")
def quickstart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quickstart")
    nbgrader(folder, "quickstart", "course")
    nbgrader(folder / "course", "generate_assignment", "ps1")
    return Course(folder / "course")


@pytest.fixture
def several(quickstart, tmp_path, shared_launcher):
    """The quickstart course, whose ps1 has two notebooks."""
    return SmallCourse(copy_course(quickstart, tmp_path / "course"), tmp_path)


@pytest.mark.parametrize("given", ["mail", "mail/s104", "mail/s104.zip", "mail/zipped"])
def test_one_students_notebooks_are_not_taken_for_several_students(several, tmp_path, given):
    notebooks = answered(several.course, ANSWERS["right"])
    notebooks["problem2 (1).ipynb"] = notebooks.pop("problem2.ipynb")
    if "zip" in given:
        (tmp_path / "mail/zipped").mkdir(parents=True)
        download(tmp_path / ("mail/zipped/s104.zip" if given == "mail/zipped" else given), notebooks)
    else:
        hand_in(tmp_path / "mail/s104", **{name.removesuffix(".ipynb"): book for name, book in notebooks.items()})
    several("grade", "ps1", tmp_path / given)
    assert list(grades(several.course)) == ["s104"]
    assert "Fibonacci numbers." in feedback(several.course, "s104")


def test_a_notebook_that_is_sent_later_joins_those_that_came_first(several, tmp_path):
    notebooks = answered(several.course, ANSWERS["right"])
    first = download(tmp_path / "first.zip", {"one_104_1_problem1.ipynb": notebooks["problem1.ipynb"]})
    several("grade", "ps1", first)
    email = hand_in(tmp_path / "mail", **{"104": notebooks["problem2.ipynb"]}) / "104.ipynb"
    assert "problem1.ipynb this time, so that is kept from attempt 1" in several("grade", "ps1", email)
    for again in (first, email):
        several("grade", "ps1", again)
    assert "attempt 3" not in several("history", "ps1", "104").lower()
    assert sum(automatic_scores(several.course).values()) == 3
    assert "Fibonacci numbers." in feedback(several.course, "104")


def test_a_damaged_notebook_is_not_replaced_by_an_earlier_one(several):
    notebooks = answered(several.course, ANSWERS["right"])
    several("grade", "ps1", {f"s1/{name}": notebook for name, notebook in notebooks.items()})
    cell(notebooks["problem1.ipynb"], "squares")["source"] += "\n# tidied"
    said = several("grade", "ps1", {"s1/problem1.ipynb": notebooks["problem1.ipynb"], "s1/problem2.ipynb": b'{"cel'})
    assert "problem2.ipynb: The notebook is damaged" in said
    assert "kept from" not in said


def test_written_answers_are_found_in_a_notebook_that_has_lost_its_labels(several):
    notebooks = answered(several.course, ANSWERS["right"])
    for stripped in notebooks["problem2.ipynb"]["cells"]:
        stripped["metadata"] = {}
        stripped.pop("id", None)
    several("grade", "ps1", {f"s1/{name}": notebook for name, notebook in notebooks.items()})
    assert "Fibonacci numbers." in str(several.sheet("s1", "ps1", "problem2/part-a")[1])


def test_a_tasks_mark_outlasts_a_change_to_another_notebook(several):
    notebooks = answered(several.course, ANSWERS["right"])
    several("grade", "ps1", {f"s1/{name}": notebook for name, notebook in notebooks.items()})
    several.mark("s1", name="ps1", question="problem1/cell-938593c4a215c6cc", score=3.5)
    cell(notebooks["problem2.ipynb"], "part-a")["source"] = "Another answer."
    several("grade", "ps1", {f"s1/{name}": notebook for name, notebook in notebooks.items()})
    several.mark("s1", name="ps1", question="problem2/part-a", score=1)
    assert several.scores("ps1")["s1"] == 7.5
