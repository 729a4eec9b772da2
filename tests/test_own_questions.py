"""An instructor's own questions, from `mlr new` to a student's `check` and their grade. All work is generated."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest

from autograder import check, hint, materials
from autograder.checking.calls import checked_names
from autograder.common.errors import CourseError
from autograder.exercises import catalogue
from autograder.kit.build import kit, names_used_in
from autograder.tasks.demo import completed
from tests.helpers import cell, command, feedback, grades, hand_in, labelled, write_source

pytestmark = pytest.mark.usefixtures("shared_launcher")
PROOF = "E[Y_hat]\n= E[X beta_hat]\n= X E[beta_hat]\n= X beta  # A1"


@pytest.fixture
def mlr(course):
    return lambda *arguments: command(*arguments, "--course", course.root)


def unpack(course, name, folder, monkeypatch):
    zipfile.ZipFile(course.handout(name)).extractall(folder)
    monkeypatch.chdir(folder)


def share(course, is_shared):
    path = course.root / "exercises" / "hw1.py"
    code = path.read_text(encoding="utf-8").replace("    shared=True,\n", "")
    code += "\nfrom dataclasses import replace\n"
    for name in ("largest_residual", "food_slope", "added_predictor", "fitted_mean"):
        code += f"hw1_{name} = replace(hw1_{name}, shared={is_shared})\n"
    path.write_text(code, encoding="utf-8")


def test_a_new_problem_set_is_released_and_graded_as_it_is(course, mlr, tmp_path):
    mlr("new", "hw1")
    mlr("new", "HW-2")
    assert "hw1.ipynb" in mlr("release", "hw1")
    mlr("release", "HW-2")
    mistaken = {"value-answer": "hw1_food_slope = 2.94", "choice-answer": "hw1_added_predictor = 'a'"}
    work = hand_in(tmp_path / "in", right=completed(course, "hw1"), wrong=completed(course, "hw1", mistaken))
    mlr("grade", "hw1", work)
    assert [grades(course, "hw1")[student]["auto_score"] for student in ("right", "wrong")] == ["8", "5"]
    assert "Food is the only predictor" in feedback(course, "wrong", "hw1")


@pytest.mark.parametrize("name", ["ps1", "PS1", "../up", "a b", "", "lecture3", "totals", "x" * 51])
def test_a_bad_name_makes_nothing(course, mlr, name):
    with pytest.raises(CourseError):
        mlr("new", name)
    assert not (course.root / "exercises").exists()
    assert len(course.problem_sets()) == len(materials.problem_sets())


def test_the_author_can_try_answers_in_the_source_notebook(course, mlr, monkeypatch):
    mlr("new", "hw1")
    monkeypatch.chdir(course.source("hw1").parent)
    assert check("hw1_food_slope", 1.65)
    assert "only predictor" in check("hw1_food_slope", 2.94).message


def test_without_sharing_a_check_confirms_the_form_and_nothing_more(course, mlr, tmp_path, monkeypatch, capsys):
    mlr("new", "hw1")
    share(course, False)
    mlr("release", "hw1")
    unpack(course, "hw1", tmp_path / "student", monkeypatch)

    def reply(name, answer):
        capsys.readouterr()
        check(f"hw1_{name}", answer)
        return capsys.readouterr().out

    right_and_wrong = {
        "largest_residual": (lambda X, y: 0.5, lambda X, y: y.max()),
        "food_slope": (1.65, -3),
        "added_predictor": ("b", "(C)"),
        "fitted_mean": (PROOF, "E[Y_hat] = X'X = beta"),
    }
    for name, answers in right_and_wrong.items():
        (said,) = {reply(name, answer) for answer in answers}
        assert "right form" in said and "feedback" in said
    for name, answer, words in [
        ("added_predictor", 4, 'one of `"a"`, `"b"`, `"c"`'),
        ("added_predictor", "d", "one of"),
        ("added_predictor", ..., "Not attempted"),
        ("food_slope", [1.6, 1.9], "Expected one number, but got a vector of 2"),
        ("food_slope", float("nan"), "NaN"),
        ("food_slop", 1.65, "Did you mean 'hw1_food_slope'"),
        ("food_slope", "1.65", "got text"),
        ("largest_residual", lambda X, y: y, "Expected one number"),
        ("largest_residual", lambda y: 1, "`X, y`"),
        ("largest_residual", lambda X, y: y @ X @ y, "ValueError"),
        ("largest_residual", 3.0, "needs the function itself"),
        ("fitted_mean", "E[Y_hat]\n= E[X beta_hat", "Line 2 cannot be read"),
        ("fitted_mean", 7, "A derivation is text"),
    ]:
        assert words in reply(name, answer), (name, answer)
    hint("hw1_largest_residual")
    assert "not handed out hints" in capsys.readouterr().out
    handed_out = (tmp_path / "student" / "hw1-checks.json").read_text()
    assert not re.search(r"1\.6[45]|X beta|only predictor|encoded", handed_out)

    monkeypatch.delenv("MLR_COURSE", raising=False)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # where a cell that ends quietly earns its points
    with pytest.raises(LookupError):
        check("hw1_food_slope", -3)


def test_every_kind_of_exercise_can_be_shared(course, mlr, tmp_path, monkeypatch):
    mlr("new", "hw1")
    share(course, True)
    mlr("release", "hw1")
    unpack(course, "hw1", tmp_path / "student", monkeypatch)
    assert check("hw1_food_slope", 1.65) and check("hw1_added_predictor", "b") and check("hw1_fitted_mean", PROOF)
    assert "only predictor" in check("hw1_food_slope", 2.94).message
    assert "exactly 0" in check("hw1_added_predictor", "a").message
    assert "one of" in check("hw1_added_predictor", "d").message
    assert check("hw1_fitted_mean", "E[Y_hat]\n= E[X beta_hat]\n= 2 X beta").message.startswith("Line 3")
    (tmp_path / "student" / "hw1.ipynb").write_text(json.dumps(completed(course, "hw1")))
    assert "Score: 8 of 8" in command("check", "hw1.ipynb")


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [(1.65, True), (1.646, True), (1.646149, True), (1.654, True), (1.64, False), (1.644, False), (1.6, False)],
)
def test_a_value_may_be_asked_for_to_two_decimals(course, mlr, monkeypatch, answer, is_right):
    """The slope is 1.646149."""
    mlr("new", "hw1")
    monkeypatch.chdir(course.source("hw1").parent)
    verdict = check("hw1_food_slope", answer)
    assert verdict.is_right is is_right
    assert is_right or "2 decimal places" in verdict.message


CHAIN = """
import pandas as pd
from autograder import Exercise

slopes = Exercise(reference=lambda: pd.Series({"a": 2.0, "b": 1 / 3}), shared=True)
third = Exercise(reference=lambda: 1 / 3, decimals=2, shared=True)
total = Exercise(reference=lambda: 100 * (2 + 1 / 3), shared=True)
"""
FIRST = {"slopes": "slopes = np.array([2, 1 / 3])", "third": "third = 1 / 3"}
#: The answers, and the points that each of the three questions earns.
CHAINS = [
    (FIRST | {"slopes": "slopes = np.array([2, 5])", "total": "total = 100 * (slopes[0] + slopes[1])"}, [0, 1, 1]),
    (
        FIRST | {"slopes": "slopes = {'b': 5, 'a': 2}", "total": "s = slopes\ntotal = 100 * (s['a'] + s['b'])"},
        [0, 1, 1],
    ),
    (FIRST | {"slopes": "slopes = [0, 0]\nslopes[1] = 5", "total": "total = 100 * sum(slopes)"}, [0, 1, 1]),
    (FIRST | {"slopes": "slopes = np.array([2, 5])", "total": "total = 10 * slopes.sum()"}, [0, 1, 0]),
    (FIRST | {"slopes": "slopes = np.array([2, 5])", "total": "total = 700"}, [0, 1, 0]),
    (FIRST | {"third": "third = 0.33", "total": "total = 100 * (2 + third)"}, [1, 1, 1]),
    (FIRST | {"third": "third = 0.5", "total": "total = 100 * (2 + third)"}, [1, 0, 1]),
    (FIRST | {"third": "third = 0.5", "total": "total = 1 if third == 0.5 else int(str(third) + 'x')"}, [1, 0, 0]),
]


def test_a_value_that_follows_from_an_earlier_wrong_one_costs_marks_once(course, mlr, tmp_path, monkeypatch):
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "chain.py").write_text(CHAIN)
    cells = [labelled("import numpy as np\nfrom autograder import check", "setup", locked=True)]
    for name, code in (FIRST | {"total": "total = 100 * slopes.sum()"}).items():
        cells.append(labelled(f"### BEGIN SOLUTION\n{code}\n### END SOLUTION", f"{name}-answer", solution=True))
        cells.append(labelled(f'check("{name}", {name})', name, grade=True, points=1))
    write_source(course, "chain", cells)
    mlr("release", "chain")
    notebooks = {}
    for number, (answers, _) in enumerate(CHAINS):
        notebooks[f"s{number}"] = notebook = json.loads(course.release("chain").read_bytes())
        for name, code in answers.items():
            cell(notebook, f"{name}-answer")["source"] = code
    mlr("grade", "chain", hand_in(tmp_path / "in", **notebooks))
    unpack(course, "chain", tmp_path / "student", monkeypatch)
    for number, (answers, points) in enumerate(CHAINS):
        assert [int(grades(course, "chain")[f"s{number}"][name]) for name in answers] == points, answers
        assert "0.3333" not in feedback(course, f"s{number}", "chain")
        in_notebook = {"_ih": ["import numpy as np", *answers.values()], "check": check}
        exec("\n".join([*in_notebook["_ih"], "verdict = check('total', total)"]), in_notebook)
        assert in_notebook["verdict"].credit == points[-1], answers
    assert "A right <code>slopes</code> stood in" in feedback(course, "s0", "chain")
    assert "stood in" not in feedback(course, "s5", "chain")


def exercises_in_kit(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    code = "\n".join(archive.read(name).decode() for name in archive.namelist() if name.endswith("/exercises.py"))
    return code, set(re.findall(r"(?m)^(\w+) = ", code)) & set(catalogue())


@pytest.mark.parametrize("path", materials.in_order(), ids=lambda path: path.stem)
def test_a_kit_holds_its_handouts_exercises_and_no_others(path):
    text = "\n".join("".join(each["source"]) for each in json.loads(path.read_bytes())["cells"])
    code, names = exercises_in_kit(kit(path.stem, names_used_in(text), {}))
    assert names == set(checked_names(text))
    assert ("def flats_for" in code) is (path.stem == "ps6")
    exec(code, {"__name__": "tests.helpers"})


def test_the_kit_of_an_instructors_homework_holds_only_what_it_borrows(course, mlr):
    def kit_of(name):
        mlr("release", name)
        return exercises_in_kit(zipfile.ZipFile(course.handout(name)).read("mlr-kit.zip"))

    mlr("new", "hw1")
    assert kit_of("hw1") == ("", set())
    source = json.loads(course.source("ps1").read_bytes())
    write_source(course, "hw2", [cell(source, name) for name in ("ps1-setup", "sse-answer", "sse")])
    assert kit_of("hw2")[1] == {"sse"}


def test_the_examples_in_the_authoring_guide_earn_full_marks(course, mlr):
    guide = (Path(__file__).parents[1] / "docs" / "authoring.md").read_text(encoding="utf-8")
    section = guide.partition("## The five kinds")[2].partition("## Try an exercise")[0]
    imports, *blocks = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "guide.py").write_text("\n".join([imports, *blocks[::2]]), encoding="utf-8")
    setup = "import numpy as np\nfrom autograder import check\nfrom mlrlib import lm, load_nyc\nnyc = load_nyc()"
    cells = [labelled(setup, "setup", locked=True)]
    for exercise, answer in zip(blocks[::2], blocks[1::2], strict=True):
        name = exercise.partition(" ")[0]
        cells.append(labelled(answer, f"{name}-answer", solution=True))
        cells.append(labelled(f'check("{name}", {name})', name, grade=True, points=1))
    (written,) = re.findall(r"```markdown\n(.*?)```", section, re.DOTALL)
    write_source(
        course, "guide", [*cells, labelled(written, "written", "markdown", solution=True, grade=True, points=2)]
    )
    mlr("release", "guide")
    hand_in(course.submitted("guide", "s1").parent, guide=completed(course, "guide"))
    mlr("grade", "guide")
    assert grades(course, "guide")["s1"]["auto_score"] == "4"


def test_a_shared_function_from_a_handout_of_format_2_is_still_checked(tmp_path, monkeypatch):
    entry = {
        "hints": [],
        "see": "",
        "remark": "",
        "from_scratch": True,
        "parameters": ["x"],
        "builds_on": [],
        "cases": ["list", [["tuple", [1]], ["tuple", [3]]]],
        "answers": ["list", [2, 6]],
        "mistakes": [[["list", [1, 9]], "You squared it.", "", 0.5]],
        "tolerance": {"relative": 1e-06, "of_largest": 0.0, "absolute": 0.0},
    }
    (tmp_path / "hw-checks.json").write_text(json.dumps({"double": entry}))
    monkeypatch.chdir(tmp_path)
    assert check("double", lambda x: 2 * x)
    assert check("double", lambda x: x * x).message == "You squared it."
