"""The checker names the cause of a wrong value, from its statements and from the neighbours of the right value."""

import json
from pathlib import Path

import numpy as np
import pytest

from autograder import check
from autograder.checking.verdict import Outcome
from autograder.exercises import file_of, find
from benchmarks.causes import checked_value, identity
from benchmarks.notebook import Notebook
from tests.helpers import command, feedback, grade, hand_in, labelled, undrawn_ps1, write_source
from tests.test_own_questions import unpack


def labelled_values():
    """Values that a model wrote and labelled. `cause` is the label, and `identity` is what the checker must name.

    The reference and mixed sets were written without sight of the checker, and are run whole. The tuning set is long,
    so only its first answer with each identity is run, and only in a problem set. `benchmarks/causes.py` runs the rest.
    """
    folder = Path(__file__).parent / "data"
    answers = [
        answer
        for name in ("reference", "mixed")
        for answer in json.loads((folder / f"values_{name}.json").read_bytes())
    ]
    for answer in json.loads((folder / "values_tuning.json").read_bytes()):
        is_new = all(answer["identity"] != other.get("identity") for other in answers)
        if is_new and file_of(answer["exercise"]).parent.name.startswith("ps"):
            answers.append(answer)
    return [pytest.param(answer, id=f"{answer['exercise']}: {answer['cause']}") for answer in answers]


@pytest.fixture(autouse=True)
def no_time_limit(monkeypatch):
    """So that a slow machine tries as much as a fast one."""
    monkeypatch.setattr("autograder.checking.causes.of_values.neighbours.SECONDS", 60)
    monkeypatch.setattr("autograder.checking.causes.of_values.statements.SECONDS", 3)


@pytest.mark.parametrize("answer", labelled_values())
def test_model_written_values(answer):
    verdict, _ = checked_value(answer["exercise"], answer["source"])
    expected = answer.get("identity", "<right>")
    assert identity(answer["exercise"], verdict) == expected, f"Label: {answer['cause']}. Reply: {verdict.message}"


@pytest.mark.parametrize("name", ["stores_standard_error", "decade_interval", "engel_two_thirds_f"])
def test_a_number_with_no_cause_is_given_none(name):
    right = np.asarray(find(name).reference())
    rng = np.random.default_rng(0)
    verdicts = [check(name, right * rng.uniform(0.7, 1.4, right.shape)) for _ in range(40)]
    assert {verdict.outcome for verdict in verdicts} == {Outcome.WRONG}


def test_a_reply_does_not_name_a_predictor_that_the_student_must_find():
    verdict, _ = checked_value(
        "my_largest_cooks_distance", "ans = reduced.update('. ~ . - ' + reduced.coef.index[1]).cooks_distance.max()"
    )
    assert verdict.outcome is Outcome.MISTAKE and "`" not in verdict.message


def test_a_function_that_passed_its_own_check_is_not_blamed():
    """Here r is 2, so squaring it inside `general_f` would halve the value too."""
    call = "general_f(np.c_[np.ones(235), np.log(income)], np.log(food), np.eye(2), np.array([np.log(2 / 3), 1]))"
    verdict, _ = checked_value("engel_two_thirds_f", f"ans = 2 * {call}")
    assert "factor of 2" in verdict.message and "general_f" in verdict.example


def test_an_edit_that_would_never_end_is_given_up(monkeypatch):
    monkeypatch.setattr("autograder.checking.causes.of_values.statements.SECONDS", 0.1)
    notebook = Notebook()
    notebook.run("mean_price, i = 0.1, 0\nwhile i != 3:\n    mean_price += 1 / 7\n    i = i + 1")
    assert notebook.run('check("mean_price", mean_price)').outcome is Outcome.WRONG


def test_the_grader_names_the_cause_of_a_value(course, launcher, tmp_path):
    fit = 'restaurant_coefficients = ols_coefficients(design_matrix(nyc, {}), nyc["{}"].to_numpy())'
    work = {
        "a": {"restaurant_coefficients-answer": fit.format(["Decor", "Service"], "Price")},
        "b": {
            "ols_coefficients-answer": "return X.T @ y / len(y)",
            "restaurant_coefficients-answer": fit.format(["Decor", "Service", "East"], "Food"),
        },
    }
    grade(course, launcher, hand_in(tmp_path / "in", **{name: undrawn_ps1(course, work[name]) for name in work}))
    assert "Your model leaves out <code>East</code>" in feedback(course, "a")
    assert "<code>Food</code> is not the column" in feedback(course, "b")
    assert f"{find('restaurant_coefficients').reference()[1]:.3f}"[:-1] not in feedback(course, "b")


OWN = """
import numpy as np
from scipy import stats
from autograder import Exercise
from mlrlib import lm, load_nyc

TABLE = load_nyc()
FIT = lm("Price ~ Food + Decor", TABLE)

def _margin():
    TABLE["logs"] = np.log(TABLE["Price"])
    return stats.t.ppf(0.95, 167) * TABLE["logs"].std() / np.sqrt(168)

food_range = Exercise(reference=lambda: FIT.conf_int(0.9).loc["Food"], shared=True)
log_margin = Exercise(reference=_margin, shared=True)
"""
RIGHT_OWN = {
    "food_range": "lm('Price ~ Food + Decor', nyc).conf_int(0.9).iloc[1]",
    "log_margin": "stats.t.ppf(0.95, 167) * np.log(nyc.Price).sem()",
}
WRONG_OWN = [
    ("food_range", "lm('Price ~ Food + Decor', nyc).conf_int().loc['Food']", "95% interval"),
    ("food_range", "lm('Price ~ Food + Decor + East', nyc).conf_int(0.9).loc['Food']", "has `East`"),
    ("log_margin", "stats.t.ppf(0.95, 167) * np.log10(nyc.Price).sem()", "another base"),
    ("log_margin", "stats.t.ppf(0.975, 167) * np.log(nyc.Price).sem()", "wrong probability"),
    ("log_margin", "stats.norm.ppf(0.95) * np.log(nyc.Price).sem()", "normal distribution"),
    ("log_margin", "stats.t.ppf(0.95, 167) * np.log(nyc.Food).sem()", "`Food`"),
    ("log_margin", "stats.t.ppf(0.95, 167) * np.std(np.log(nyc.Price)) / 168**0.5", "`ddof`"),
]


def test_an_instructors_shared_value_gets_causes_without_its_code(course, tmp_path, monkeypatch):
    (course.root / "exercises").mkdir(exist_ok=True)
    (course.root / "exercises" / "mine.py").write_text(OWN)
    setup = "import numpy as np\nfrom scipy import stats\nfrom mlrlib import lm, load_nyc\nnyc = load_nyc()"
    cells = [labelled(f"from autograder import check\n{setup}", "setup", locked=True)]
    for name, code in RIGHT_OWN.items():
        solution = f"### BEGIN SOLUTION\n{name} = {code}\n### END SOLUTION"
        cells.append(labelled(solution, f"{name}-answer", solution=True))
        cells.append(labelled(f'check("{name}", {name})', name, grade=True, points=1))
    write_source(course, "hw", cells)
    command("release", "hw", "--course", course.root)
    unpack(course, "hw", tmp_path / "student", monkeypatch)
    notebook = Notebook()
    notebook.run(setup)
    for name, code, words in WRONG_OWN:
        assert words in check(name, notebook.run(code)).message, code
