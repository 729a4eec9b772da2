"""The grader's checks on itself: the solution, the blank handout, and the outputs that a student saved."""

import base64
import io
import json

import pytest
from PIL import Image

from autograder.common.errors import CourseError
from autograder.tasks.demo import completed
from tests.helpers import cell, feedback, grade, grades, hand_in, labelled, mlr, write_source
from tests.small_course import work

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def write(small, test, solution="x = 10"):
    answer = labelled(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", "answer", solution=True)
    write_source(small.course, "q1", [answer, labelled(test, "test", grade=True, points=10)])


def saved(source, *, passed):
    """As Jupyter leaves a notebook that was run."""
    error = {"output_type": "error", "ename": "AssertionError", "evalue": "", "traceback": []}
    test = labelled("", "test", grade=True) | {"execution_count": 2, "outputs": [] if passed else [error]}
    cells = [labelled(source, "answer", solution=True), test]
    return {"cells": cells, "metadata": {"language_info": {"version": "3.13.1"}}}


def doubt(small, student, question="test", name="q1"):
    return str(small.sheet(student, name, question)[1])


def test_a_test_that_the_blank_handout_passes_is_refused_and_held(small):
    write(small, "assert globals().get('x', 10) == 10")
    with pytest.raises(CourseError, match="blank handout earns points for 'test'"):
        small("release", "q1")
    assert not small.course.handout("q1").exists()
    with pytest.raises(CourseError, match="earns points for 'test', so nothing was built"):
        small("export", "q1", "--to", "gradescope")
    small("grade", "q1", {"s1.ipynb": work(10), "s2.ipynb": work(3)})
    assert small.scores() == {"s1": None, "s2": None}
    write(small, "assert x == 10")
    small("grade", "q1")
    assert small.scores() == {"s1": 10, "s2": 0}


def test_a_test_that_the_solution_fails_is_held_for_the_whole_class(small):
    write(small, "assert x == 11")
    small("grade", "q1", {"s1.ipynb": work(10), "s2.ipynb": work(11)})
    assert small.scores() == {"s1": None, "s2": None}
    assert "own solution does not pass" in doubt(small, "s2")


def test_a_package_that_confined_code_cannot_read_stops_the_release(small, tmp_path):
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra" / "elsewhere.py").write_text("TEN = 10\n")
    write(small, "import elsewhere\nassert x == elsewhere.TEN")
    run = mlr("release", "q1", cwd=small.course.root, env={"PYTHONPATH": str(tmp_path / "extra")}, ok=False)
    assert "Your own solution does not pass 'test'" in run.stderr


def test_a_test_may_delete_a_helper_to_see_that_it_is_used(small):
    test = "f()\ndel helper\ntry:\n    f()\nexcept NameError:\n    pass\nelse:\n    assert False"
    uses, ignores = "def helper(): return 1\ndef f(): return helper()", "def helper(): return 1\ndef f(): return 1"
    write(small, test, uses)
    small("grade", "q1", {"s1.ipynb": work(f"0\n{uses}"), "s2.ipynb": work(f"0\n{ignores}")})
    assert small.scores() == {"s1": 10, "s2": 0}


def test_saved_output_calls_a_person_and_never_earns_a_point(small):
    write(small, "assert x == 10")
    files = {"passed": saved("x = 9", passed=True), "failed": saved("x = 9", passed=False), "unrun": work(9)}
    small("grade", "q1", {f"{name}.ipynb": notebook for name, notebook in files.items()})
    assert small.scores() == {"passed": None, "failed": 0, "unrun": 0}
    assert "shows this passing, with Python 3.13.1. Here, with Python 3." in doubt(small, "passed")


def test_failing_only_a_hidden_test_is_no_cause_for_doubt(small):
    write(small, "assert x > 5\n### BEGIN HIDDEN TESTS\nassert x == 10\n### END HIDDEN TESTS")
    small("grade", "q1", {"hidden.ipynb": saved("x = 9", passed=True), "visible.ipynb": saved("x = 1", passed=True)})
    assert small.scores() == {"hidden": 0, "visible": None}


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\ne = np.ones((10, 1))\nx = float(e.T @ e)",
        "import pandas as pd\nframe = pd.DataFrame({'a': [1]})\nframe.values[0, 0] = 10\nx = frame.a[0]",
        'nyc = {"Price": 10}\nx = int(f"{nyc["Price"]}")',
    ],
)
def test_code_that_works_in_colab_never_loses_marks_for_good(small, code):
    write(small, "assert x == 10")
    small("grade", "q1", {"s1.ipynb": work(f"0\n{code}")})
    assert small.scores()["s1"] in (None, 10)  # which of them depends on the versions that run this test


def test_a_check_that_passed_in_the_saved_notebook_goes_to_a_person(course, launcher, tmp_path):
    notebook = completed(course, "ps1", {"sse-answer": "return 0.0"})
    card = {"text/plain": "✓ Right: sse", "text/html": '<span data-versions="Python 3.13, NumPy 2.1"></span>'}
    cell(notebook, "sse")["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": card}]
    grade(course, launcher, hand_in(tmp_path / "in", s1=notebook))
    assert "shows this passing, with Python 3.13, NumPy 2.1." in grades(course)["s1"]["notes"]


def test_doubts_with_one_cause_are_settled_together_and_can_be_put_back(small):
    write(small, "assert x == 10")
    files = {f"s{number}.ipynb": saved(f"x = {number}", passed=True) for number in (1, 2, 3)}
    small("grade", "q1", files | {"other.ipynb": work("0\nimport not_installed")})
    small.mark("s3", question="test", score=4)
    desk, sheet = small.sheet("s1", question="test")
    settled = desk.settle(sheet | {"score": 10})
    assert small.scores() == {"s1": 10, "s2": 10, "s3": 4, "other": None}
    desk.unsettle(settled | {"question": "test"})
    assert small.scores() == {"s1": None, "s2": None, "s3": 4, "other": None}


def test_an_exercise_for_next_week_changes_no_earlier_grade(small):
    small("grade", "q1", {"s1.ipynb": work(7)})
    before = grades(small.course, "q1")
    (small.course.root / "exercises").mkdir(exist_ok=True)
    (small.course.root / "exercises" / "next_week.py").write_text("raise RuntimeError('half written')\n")
    assert small.rows() == before
    small("grade", "q1")
    assert small.rows() == before


def test_a_picture_that_came_beside_the_notebook_is_shown_to_the_marker(small):
    small.write("q1", essay_points=4)
    png = base64.b64decode(PNG)
    small("grade", "q1", {"s1/hw.ipynb": work(6, "See ![sketch](sketch.png)."), "s1/sketch.png": png})
    assert PNG in doubt(small, "s1", "essay")


def test_a_supplied_figure_is_the_same_for_everyone_who_has_not_changed_its_data(small):
    plot = labelled("import matplotlib.pyplot as plt\nplt.plot(heights);", "plot", locked=True)
    cells = [
        labelled("heights = [1, 2]", "setup", locked=True),
        labelled("### BEGIN SOLUTION\nx = 10\n### END SOLUTION", "answer", solution=True),
        plot,
        labelled("assert x == 10", "test", grade=True, points=10),
    ]
    write_source(small.course, "q1", cells)
    answers = {"a": "x = 10", "b": "x = 9", "c": "x = 10\nheights = [5, 1]"}
    files = {
        f"{name}.ipynb": {"cells": [cells[0], cells[1] | {"source": code}, *cells[2:]]}
        for name, code in answers.items()
    }
    small("grade", "q1", files)
    paths = [small.course.root / "autograded" / name / "q1" / "q1.ipynb" for name in answers]
    a, b, c = (cell(json.loads(path.read_bytes()), "plot")["outputs"][0]["data"]["image/png"] for path in paths)
    assert a == b != c


def test_a_value_from_a_package_that_the_grader_lacks_goes_to_a_person(course, launcher, tmp_path):
    code = "from absent import statsmodels as sm\nrestaurant_coefficients = sm.OLS(y_nyc, X_nyc).fit().params"
    notebook = completed(course, "ps1")
    answer = cell(notebook, "restaurant_coefficients-answer")
    answer["source"] += f"\ndel restaurant_coefficients\n{code}"
    grade(course, launcher, hand_in(tmp_path / "in", s1=notebook))
    assert grades(course)["s1"]["restaurant_coefficients"] == ""


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_text_beyond_the_edge_of_a_figure_is_not_cut_off(small, layout):
    write(small, "assert x == 10")
    plot = f"import matplotlib.pyplot as plt\nx = 10\nplt.subplots(figsize=(4, 3), dpi=100, layout={layout!r})"
    answers = {"inside": plot, "outside": f"{plot}\nplt.figtext(1.5, 0.5, 'Far out')"}
    notebooks = {f"{name}.ipynb": [labelled(code, "answer", solution=True)] for name, code in answers.items()}
    small("grade", "q1", {name: {"cells": cells} for name, cells in notebooks.items()})

    def width(student):
        outputs = cell(json.loads(small.course.autograded("q1", student).read_bytes()), "answer")["outputs"]
        return Image.open(io.BytesIO(base64.b64decode(outputs[-1]["data"]["image/png"]))).width

    assert width("inside") == 400
    assert width("outside") > 600


@pytest.mark.parametrize(
    ("solution", "test", "shown"),
    [
        ("y = 0\nx = 10 / y", "assert x == 10", ["line 3:  x = 10 / y", "ZeroDivisionError: division by zero"]),
        ("x = 10", "assert x > 0\nassert x == 11, 'too small'", ["assert x == 11", "AssertionError: too small"]),
    ],
)
def test_a_solution_that_fails_is_shown_with_its_exception_and_line(small, solution, test, shown):
    write(small, test, solution)
    (small.course.source("q1").parent / "answers.txt").write_text("10")
    with pytest.raises(CourseError) as refusal:
        small("release", "q1")
    assert all(words in str(refusal.value) for words in shown)
    assert "answers.txt" not in str(refusal.value)


def test_a_student_is_shown_the_line_that_failed_only_if_it_is_not_hidden(small):
    write(small, "assert x > 2 + 3\n### BEGIN HIDDEN TESTS\nassert x == 4 + 6\n### END HIDDEN TESTS")
    notebooks = {f"s{x}.ipynb": {"cells": [labelled(f"x = {x}", "answer", solution=True)]} for x in (1, 7)}
    small("grade", "q1", notebooks)
    assert "2 + 3" in feedback(small.course, "s1", "q1")
    assert "4 + 6" not in feedback(small.course, "s7", "q1")
