"""Pairs, totals, next year's course, and checking a set that the instructor has changed."""

import csv
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from autograder import check, hint
from autograder.common.errors import CourseError
from autograder.storage.course import Course
from autograder.tasks.demo import completed
from tests.helpers import (
    cell,
    command,
    edit_source,
    feedback,
    grade,
    grades,
    hand_in,
    labelled,
    mark,
    new_cell,
    set_points,
    snapshot,
    write_source,
)
from tests.test_authoring import ANSWER, PRIVATE

pytestmark = pytest.mark.usefixtures("shared_launcher")


def quiz(course, name, points):
    """The answer is its own score."""
    write_source(
        course,
        name,
        [labelled(f"x = {points}", "answer", solution=True), labelled("x", "test", grade=True, points=points)],
    )


def scoring(course, name, score, note=""):
    notebook = json.loads(course.source(name).read_bytes())
    cell(notebook, "answer")["source"] = f"x = {score}"
    return notebook | {"cells": [*notebook["cells"], new_cell(note, "markdown")]}


@pytest.fixture
def mlr(course):
    return lambda *arguments: command(*arguments, "--course", course.root)


def totals(course, mlr, *options):
    mlr("totals", *options)
    with (course.root / "results" / "totals.csv").open(encoding="utf-8") as file:
        return {row[0]: row[1:-4] for row in csv.reader(file)}


def test_totals(course, launcher, tmp_path, mlr):
    scores = {
        "q1": {"a": 10, "b": 5, "c": 8, "d": 1},
        "q2": {"a": 10, "b": 20, "d": 1},
        "q10": {"a": 3, "c": 2, "d": 1},
    }
    for name, points in (("q1", 10), ("q2", 20), ("q10", 4)):
        quiz(course, name, points)
        work = {student: scoring(course, name, score) for student, score in scores[name].items()}
        grade(course, launcher, hand_in(tmp_path / name, **work), name=name)
    mlr("excuse", "q10", "b")
    mlr("withdraw", "q1", "d", "--all-sets")
    assert totals(course, mlr) == {
        "student": ["q1", "q2", "q10", "total", "out_of", "percent"],
        "a": ["10", "10", "3", "23", "34", "67.65"],
        "b": ["5", "20", "", "25", "30", "83.33"],
        "c": ["8", "", "2", "", "", ""],
    }
    found = totals(course, mlr, "--weights", "q1=50,q2=30,q10=20", "--drop-lowest", "1", "--missing-as-zero")
    assert [found[student][3:5] for student in "abc"] == [["65", "70"], ["30", "30"], ["50", "70"]]
    for options in (["--weights", "q1=1"], ["--weights", "q1=x,q2=1,q10=1"], ["--drop-lowest", "3"]):
        with pytest.raises(CourseError):
            mlr("totals", *options)


def test_a_pair_through_the_term(course, launcher, tmp_path, mlr):
    def rows():
        return {student: row["score"] for student, row in grades(course, "q").items()}

    quiz(course, "q", 10)
    (tmp_path / "roster.csv").write_text("id,name\n1,Sample One\n2,Sample Two\n3,Sample Three\n4,Sample Four\n")
    work = {"1": scoring(course, "q", 6, "**Partner:** Sample Two"), "3": scoring(course, "q", 9, "Partner: nobody")}
    assert "Names Sample Two" in mlr(
        "grade", "q", hand_in(tmp_path / "in", **work), "--roster", tmp_path / "roster.csv"
    )
    assert rows()["2"] == "" and "names them as a partner" in mlr("totals")
    assert "Not paired: Sample Three" in mlr("pair", "q", "--named")
    mark(course, "1", "q", test=7)
    mlr("grade", "q")
    assert rows() == {"1": "7", "2": "7", "3": "9", "4": ""} and "for you both" in feedback(course, "2", "q")
    assert totals(course, mlr)["2"][:2] == ["7", "7"]

    sheet = "Student,ID,SIS Login ID,q (1)\nPoints Possible,,,10\nOne,1,,\nTwo,2,,\n"
    (tmp_path / "sheet.csv").write_text(sheet)
    mlr("export", "q", "--to", "canvas", "--sheet", tmp_path / "sheet.csv")
    assert "Two,2,,7" in (course.results("q") / "q-canvas.csv").read_text()

    mlr("withdraw", "q", "1")
    assert rows() == {"2": "7", "3": "9", "4": ""}
    mlr("withdraw", "q", "1", "--undo")
    mlr("grade", "q", hand_in(tmp_path / "later", **{"2": scoring(course, "q", 10)}))
    assert (rows()["1"], rows()["2"]) == ("", "") and "was marked 7 of 10" in grades(course, "q")["2"]["notes"]
    mark(course, "2", "q", test=10)
    mlr("grade", "q")
    assert (rows()["1"], rows()["2"]) == ("10", "10")
    mlr("pair", "q", "1", "--undo")
    assert (rows()["1"], rows()["2"]) == ("7", "10")

    mlr("pair", "q", "4", "3")
    assert rows()["4"] == "9"
    mlr("pair", "q", "4", "--undo")
    assert rows()["4"] == "" and not course.feedback("q", "4").exists()


def test_next_years_course(course, launcher, tmp_path):
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "mine.py").write_text(PRIVATE)
    set_points(course, sse=5)
    grade(course, launcher, hand_in(tmp_path / "in", **{"zz9plural": completed(course, "ps1")}))
    before = snapshot(course.root)
    command("init", tmp_path / "next", "--from", course.root)
    new = Course(tmp_path / "next")
    assert snapshot(course.root) == before and new.secret() != course.secret()
    assert new.source("ps1").read_bytes() == course.source("ps1").read_bytes() and new.own_exercises()
    assert not any(b"zz9plural" in content or "zz9plural" in str(path) for path, content in snapshot(new.root).items())
    assert "worth 27" in command("release", "ps1", "--course", new.root)


def unpacked(course, name, folder, notebook):
    zipfile.ZipFile(course.handout(name)).extractall(folder)
    return hand_in(folder, **{name: notebook}) / f"{name}.ipynb"


def test_a_trimmed_and_extended_set_is_checked_as_it_was_handed_out(course, tmp_path, mlr):
    def change(notebook):
        dropped = [cell(notebook, name) for name in ("zero_sum_residuals", "zero_sum_residuals-answer")]
        notebook["cells"] = [kept for kept in notebook["cells"] if kept not in dropped]
        notebook["cells"] += [
            labelled("### BEGIN SOLUTION\nz = 3\n### END SOLUTION", "z", solution=True),
            labelled("assert z > 0", "seen", grade=True, points=7),
            labelled("### BEGIN HIDDEN TESTS\nassert z == 3\n### END HIDDEN TESTS", "unseen", grade=True, points=1),
        ]

    edit_source(course, change)
    set_points(course, sse=5)
    mlr("release", "ps1")
    assert b"z == 3" not in course.release("ps1").read_bytes()
    printed = command("check", unpacked(course, "ps1", tmp_path / "own", completed(course, "ps1")))
    assert "Score: 27 of 27" in printed and "zero_sum" not in printed and "instructor can run:\n  unseen" in printed
    wrong = unpacked(course, "ps1", tmp_path / "own", completed(course, "ps1", {"z": "z = -1"}))
    assert "Score: 20 of 27" in command("check", wrong, ok=False)


@pytest.mark.parametrize("is_shared", [True, False])
def test_sharing_an_exercise_of_ones_own(course, tmp_path, mlr, monkeypatch, capsys, is_shared):
    (course.root / "exercises").mkdir()
    settings = f"    hints=['Think of signs.'], shared={is_shared},\n    cases="
    (course.root / "exercises" / "mine.py").write_text(PRIVATE.replace("    cases=", settings))
    cells = [labelled("import numpy as np\nfrom autograder import check", "setup", locked=True)]
    cells += [labelled(ANSWER, "answer", solution=True)]
    write_source(
        course, "hw", [*cells, labelled('check("largest_residual", largest_residual)', "q", grade=True, points=4)]
    )
    mlr("release", "hw")
    path = unpacked(course, "hw", tmp_path / "own", completed(course, "hw"))
    assert not any(
        b"ols(" in content or b"lambda" in content for content in snapshot(course.release("hw").parent).values()
    )
    assert ("Score: 4 of 4" if is_shared else "only your instructor") in command("check", path)

    monkeypatch.chdir(path.parent)
    verdict = check("largest_residual", lambda X, y: max(y - X @ np.linalg.lstsq(X, y)[0]))
    if is_shared:
        hint("largest_residual")
        assert "below the plane" in verdict.message and "Think of signs" in capsys.readouterr().out
    else:
        assert verdict is None


def test_the_answers_to_hidden_cases_are_not_shared_by_accident(course, mlr):
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "v.py").write_text(
        "from autograder import *\nv = Exercise(cases=lambda rng: [(1,), (2,)], reference=lambda x: x, shared=True)"
    )
    write_source(
        course,
        "hw",
        [
            labelled("### BEGIN SOLUTION\nv = lambda x: x\n### END SOLUTION", "a", solution=True),
            labelled('check("v", v)', "q", grade=True, points=1),
        ],
    )
    with pytest.raises(CourseError, match="answers to its hidden cases"):
        mlr("release", "hw")


def test_the_guides_problem_set_on_ones_own_table(course, launcher, tmp_path, mlr):
    guide = (Path(__file__).parents[1] / "docs" / "authoring.md").read_text(encoding="utf-8")
    module, answer, test = re.findall(r"```python\n(.*?)```", guide.partition("on your own table")[2], re.DOTALL)[:3]
    write_source(course, "rents", [labelled(answer, "a", solution=True), labelled(test, "slope", grade=True, points=2)])
    (course.root / "source" / "rents" / "rents.csv").write_text("rent,area\n500,20\n700,31\n820,40\n")
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "rents.py").write_text(module)
    assert "rents.csv" in mlr("release", "rents")
    work = {"a": completed(course, "rents"), "b": completed(course, "rents", {"a": "area_slope = 16"})}
    grade(course, launcher, hand_in(tmp_path / "in", **work), name="rents")
    assert [grades(course, "rents")[student]["score"] for student in "ab"] == ["2", "0"]
