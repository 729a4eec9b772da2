"""A learner's dead ends, and working where the course is not installed."""

import itertools
import json
import os
import re
import subprocess
import sys
import sysconfig
import zipfile

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from autograder import drills, materials, progress
from autograder.common.errors import CourseError
from autograder.jupyter import commands as jupyter
from autograder.tasks.demo import completed
from mlrlib import lm, load_nyc
from mlrlib.plots import f_tests, prediction
from mlrlib.plots.controls import explorer, slider
from tests.helpers import BARE_PATH, cell, command, download, feedback, grade, grades, hand_in, insert, mlr, new_cell

pytestmark = pytest.mark.usefixtures("shared_launcher")
#: Runs a notebook's cells with the libraries, but without the course: `-S` leaves out the path to a checkout.
RUN_CELLS = """
import json, sys
sys.path.append(sys.argv[2])
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]))
print(sys.modules["mlrlib"].__file__)
"""


def run_without_the_course(notebook):
    """MLR_TEST_PYTHON may name a Python with other versions of the libraries, such as Colab's."""
    python = [os.environ["MLR_TEST_PYTHON"]] if "MLR_TEST_PYTHON" in os.environ else [sys.executable, "-S"]
    libraries = "" if "MLR_TEST_PYTHON" in os.environ else sysconfig.get_path("purelib")
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONPATH": "", "PYTHONUTF8": "1"}
    environment.pop("VIRTUAL_ENV", None)  # IPython would find the course in it
    arguments = [*python, "-c", RUN_CELLS, notebook.name, libraries]
    return subprocess.run(arguments, cwd=notebook.parent, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.skipif(materials.FOLDER.name == "_notebooks", reason="an installed course cannot be left out")
def test_a_handout_brings_its_own_checker(course, launcher, tmp_path):
    command("release", "ps1", "--course", course.root)
    path = hand_in(tmp_path / "own", ps1=completed(course, "ps1")) / "ps1.ipynb"
    assert "Upload mlr-kit.zip" in run_without_the_course(path).stderr
    kit = zipfile.ZipFile(course.handout("ps1")).read("mlr-kit.zip")
    (path.parent / "mlr-kit (1).zip").write_bytes(kit)
    run = run_without_the_course(path)
    assert (run.stderr, run.stdout.count("✓ Right"), "mlr-kit-" in run.stdout) == ("", 10, True)
    assert len(kit) < 1_000_000

    command("release", "lecture3", "--course", course.root)
    zipfile.ZipFile(course.handout("lecture3")).extractall(tmp_path / "lecture")
    run = run_without_the_course(tmp_path / "lecture" / "03-geometry.ipynb")
    assert (run.stderr, "Not attempted" in run.stdout) == ("", True)
    assert (tmp_path / "lecture/datasets/nyc.csv").is_file()

    # The lecture's kit is the one that is loaded now, and the problem set's exercises come from the other.
    (path.parent / "mlr-kit.zip").write_bytes((tmp_path / "lecture" / "mlr-kit.zip").read_bytes())
    assert run_without_the_course(path).stdout.count("✓ Right") == 10
    (path.parent / "mlr-kit (1).zip").unlink()
    assert run_without_the_course(path).stdout.count("Not checked here") == 10

    (course.source("ps1").parent / "mlr-kit.zip").write_bytes(kit)
    prying = insert(
        completed(course, "ps1"), "sse", "import glob; print('kits:', glob.glob('**/*kit*', recursive=True))"
    )
    handed_in = download(tmp_path / "a.zip", {"ps1.ipynb": prying, "mlr-kit.zip": kit, "ps1-checks.json": b"{}"})
    grade(course, launcher, download(tmp_path / "all.zip", {"a_1_11_work.zip": handed_in.read_bytes()}))
    assert (grades(course)["1"]["auto_score"], grades(course)["1"]["notes"]) == ("18", "")
    assert "kits: []" in feedback(course, "1") and "mlr_kit" not in feedback(course, "1")


@pytest.mark.skipif(materials.FOLDER.name == "_notebooks", reason="an installed course cannot be left out")
def test_under_the_kit_a_figure_has_a_still_apart_from_its_controls(course, tmp_path):
    command("release", "lecture2", "--course", course.root)
    zipfile.ZipFile(course.handout("lecture2")).extractall(tmp_path / "own")
    kit_cell = next(each for each in nbformat.read(next(tmp_path.glob("own/*.ipynb")), 4).cells if each.id == "mlr-kit")
    draw = """
from mlrlib.plots.controls import explorer, plt, slider
with IPython.utils.capture.capture_output() as shown:
    IPython.display.display(explorer(lambda k: plt.figure(), k=slider("k", 1, 2, 1, 1)))
controls, still = (each.data for each in shown.outputs)
print("widget" in min(controls), "data:image/png" in still["text/html"])"""
    cells = [new_cell("import IPython; IPython.InteractiveShell.instance()"), kit_cell, new_cell(draw)]
    run = run_without_the_course(hand_in(tmp_path / "own", figure={"cells": cells}) / "figure.ipynb")
    assert run.stdout.startswith("True True"), run.stderr


@pytest.mark.skipif(materials.FOLDER.name == "_notebooks", reason="an installed course cannot be left out")
def test_every_drill_works_from_a_kit_without_the_libraries_that_typeset_it(course, tmp_path):
    command("release", "lecture2", "--course", course.root)
    zipfile.ZipFile(course.handout("lecture2")).extractall(tmp_path / "own")
    kit_cell = next(each for each in nbformat.read(next(tmp_path.glob("own/*.ipynb")), 4).cells if each.id == "mlr-kit")
    practise = """
sys.path.insert(0, sys.path.pop())  # the kit's own libraries, as if no others were installed
from autograder import drills, practice
assert practice().name in drills(2)
for name in drills():
    question = practice(name)
    assert question.check(*(part.answer for part in question.parts))
for name in ("latex2mathml", "markdown_it", "mdit_py_plugins"):
    assert "mlr-kit-" in sys.modules[name].__file__"""
    run = run_without_the_course(
        hand_in(tmp_path / "own", drills={"cells": [kit_cell, new_cell(practise)]}) / "drills.ipynb"
    )
    assert (run.stderr, run.stdout.count("1 of 3 right in a row")) == ("", len(drills()))


@pytest.fixture
def folder(tmp_path):
    command("study", tmp_path / "study", "--no-launch")
    return tmp_path / "study"


def test_every_hint_runs_with_its_sign_deleted():
    sources = [each.source for path in materials.lectures() for each in nbformat.read(path, 4).cells]
    cells = [source for source in sources if "Stuck?" in source]
    assert len(cells) > 46
    for source in cells:
        assert {"hint", "solution"} <= set(compile(re.sub(r"\n#", "\n", source), "cell", "exec").co_names)


def test_a_figure_keeps_its_own_data():
    notebook = {"plt": plt, "np": np}
    exec(
        "y, n = np.ones(3), 2\ndef power(k): return k * n\ndef draw(k): return plt.plot(y * power(k))[0].figure",
        notebook,
    )
    figure = explorer(notebook["draw"], k=slider("k", 1, 2, 1, start=1))
    before = bytes(figure.picture.value)
    exec("y[0] = 9; n = 'mine'; power = 0.8", notebook)
    figure.controls["k"].value = 2
    assert bytes(figure.picture.value) != before
    figure.controls["k"].value = 1
    assert bytes(figure.picture.value) == before


@pytest.mark.parametrize(("r", "df", "noncentrality"), list(itertools.product([1, 10], [29, 668], [0, 130])))
def test_the_power_figure_shows_the_law_at_the_ends_of_its_controls(r, df, noncentrality):
    ax = f_tests.power_picture(r, df, noncentrality, 0, np.arange(2), np.ones(2)).axes[0]
    x, density = ax.lines[1].get_data()
    assert np.trapezoid(density, x) > 0.85 and density.max() > 0.2 * ax.get_ylim()[1]


@pytest.mark.parametrize(("n", "food"), list(itertools.product([8, 168], [14, 28])))
def test_the_bands_stay_in_their_figure_at_the_ends_of_its_controls(n, food):
    fit = lm("Price ~ Food + Decor + East", load_nyc().sample(frac=1, random_state=15).head(n))
    (ax,) = prediction.bands_along_decor(fit, food, 0.99).axes
    assert ax.get_ylim()[0] <= ax.dataLim.y0 and ax.dataLim.y1 <= ax.get_ylim()[1]


def test_the_study_folders_tables_can_be_read_in_checking_and_grading(course, launcher, tmp_path):
    answer = """import pandas as pd
table = pd.read_csv("../datasets/nyc.csv")
restaurant_coefficients = ols_coefficients(design_matrix(table, ["Decor", "Service", "East"]), table.Price)"""
    work = hand_in(tmp_path / "in", a=completed(course, "ps1", {"restaurant_coefficients-answer": answer}))
    assert "✓ Right: restaurant_coefficients" in command("check", work / "a.ipynb")
    grade(course, launcher, work)
    assert grades(course)["a"]["restaurant_coefficients"] == "2"


@pytest.mark.parametrize(
    "again", ["def sse_gradient(X, y, b): return RIGHT", 'check("sse_gradient", lambda X, y, b: RIGHT)']
)
def test_wrong_and_then_right_in_a_new_cell(folder, again):
    path = folder / "lectures" / "02-least-squares.ipynb"
    notebook = json.loads(path.read_bytes())
    (own,) = [each for each in notebook["cells"] if "def sse_gradient" in "".join(each["source"])]
    own["source"] = 'def sse_gradient(X, y, b): return b\ncheck("sse_gradient", sse_gradient)'
    notebook["cells"].insert(
        notebook["cells"].index(own) + 1, new_cell(again.replace("RIGHT", "-2 * X.T @ (y - X @ b)"))
    )
    path.write_text(json.dumps(notebook))
    assert re.search(r"02-least-squares.ipynb +1 of", command("check", folder, ok=False))


def test_a_better_answer_below_its_check_counts_and_a_worse_does_not(course, launcher, tmp_path):
    right, wrong = "return np.sum((y - X @ b) ** 2)", "return 7"
    work = {
        student: insert(completed(course, "ps1", {"sse-answer": first}), "sse", f"def sse(X, y, b): {second}")
        for student, first, second in (("better", wrong, right), ("worse", right, wrong))
    }
    grade(course, launcher, hand_in(tmp_path / "in", **work))
    assert [row["sse"] for row in grades(course).values()] == ["2", "2"]


def test_written_answers_are_asked_for_and_can_be_marked_by_oneself(folder, course, monkeypatch):
    def write(**answers):
        notebook = completed(course, "ps1", answers)
        del notebook["metadata"]["mlr"]  # as in a copy that `mlr study` made
        hand_in(folder / "assignments", ps1=notebook)

    monkeypatch.chdir(folder / "lectures")
    write(advice_to_owner="YOUR ANSWER HERE")
    assert re.search(r"◐ assignments/ps1.*\n +Still to write: 12. Advice to an owner", command("check", ok=False))
    assert "observational" not in command("check", "../assignments/ps1.ipynb", "--rubrics")
    write(price_plot="# YOUR CODE HERE\n# raise NotImplementedError()\npass")
    assert re.search(r"◐ assignments/ps1.*\n +Still to write: 11", command("check", ".", ok=False))
    hand_in(folder / "assignments", ps1=completed(course, "ps1"))  # a handout has no rubrics to offer
    assert "--rubrics" not in command("check", ok=False)
    write()
    assert re.search(r"✓ assignments/ps1.*\n.*--rubrics", command("check", ok=False))
    assert "[ ] 1: the data are observational" in command("check", "../assignments/ps1.ipynb", "--rubrics")
    command("study", "--no-launch")
    command("study", ".", "--no-launch")
    assert len(list(folder.rglob("welcome.ipynb"))) == 1


def test_a_value_has_one_placeholder_and_an_older_blank_is_still_blank(course, launcher, tmp_path):
    notebook = json.loads(course.release("ps1").read_bytes())
    stub = cell(notebook, "renovation_gap-answer")
    assert "".join(stub["source"]) == "renovation_gap = ...  # YOUR CODE HERE, in place of the dots"
    stub["source"] = "renovation_gap = ...\n# YOUR CODE HERE\nraise NotImplementedError()"
    grade(course, launcher, hand_in(tmp_path / "in", a=notebook))
    assert (grades(course)["a"]["status"], grades(course)["a"]["score"]) == ("graded", "0")


def run_in_a_bare_shell(line, folder):
    run = subprocess.run(line, shell=True, cwd=folder, env=os.environ | {"PATH": BARE_PATH}, capture_output=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_a_printed_command_runs_though_mlr_is_not_on_the_path(tmp_path):
    hand_in(tmp_path / "my work", ps1=json.loads(materials.worked_version(materials.problem_sets()[0])))
    printed = re.search("written answers: (.*)", mlr("check", "my work/ps1.ipynb", cwd=tmp_path).stdout)[1]
    assert b"observational" in run_in_a_bare_shell(printed, tmp_path / "my work")


def test_the_commands_that_progress_prints_run_outside_jupyter(folder, monkeypatch, capsys):
    hand_in(folder / "assignments", ps1=json.loads(materials.worked_version(materials.problem_sets()[0])))
    (folder / "lectures/03-geometry.ipynb").unlink()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", jupyter.environment()["PATH"])
    progress()
    show_rubrics, restore = re.findall(r"To (?:mark|restore) .*?: ([^\r\n]*)", capsys.readouterr().out)
    assert b"observational" in run_in_a_bare_shell(show_rubrics, folder.parent)
    run_in_a_bare_shell(restore, folder.parent)
    assert (folder / "lectures/03-geometry.ipynb").exists()


def test_signs_survive_a_pipe_that_cannot_encode_them(folder):
    run = mlr("check", folder, ok=False, env={"PYTHONIOENCODING": "cp1252"})
    assert "○ lectures/00" in run.stdout


def test_a_lecture_takes_no_due_date(course):
    with pytest.raises(CourseError, match="Lectures are not graded"):
        command("release", "lecture2", "--due", "2027-02-01 23:59 UTC", "--course", course.root)
