"""`check` runs some of a student's statements again, and must leave everything of theirs as it was."""

import random

import matplotlib.pyplot as plt
import numpy as np
import pytest

from autograder.checking.trial import Trial
from autograder.exercises import find
from benchmarks.notebook import Notebook
from mlrlib import load_nyc
from tests.helpers import grade, grades, hand_in, undrawn_ps1

WRONG_FUNCTION = "def ols_coefficients(X, y):\n    return X.T @ y / len(y)"
DATA = """\
nyc = load_nyc()
X = np.column_stack([np.ones(168), nyc[["Decor", "Service", "East"]]])
y = nyc["Price"].to_numpy(float, copy=True)
"""
ANSWER = "restaurant_coefficients = ols_coefficients(X, y)"
CHECK = 'check("restaurant_coefficients", restaurant_coefficients)'
PRICES = load_nyc()["Price"].to_numpy()


def notebook_after(*cells):
    notebook = Notebook()
    for cell in (WRONG_FUNCTION, DATA, *cells):
        notebook.run(cell)
    return notebook


def visible_cases(name):
    return Trial(name, find(name)).cases


def test_prices_are_not_doubled_again():
    notebook = notebook_after(
        "%time nyc = load_nyc()",
        'nyc["Price"] = nyc["Price"] * 2',
        'restaurant_coefficients = ols_coefficients(X, nyc["Price"] / 2)',
    )
    for _ in range(2):
        verdict = notebook.run(CHECK)
        assert verdict.is_right and "stood in" in verdict.note
        assert (notebook.user_ns["nyc"]["Price"] == 2 * PRICES).all()


#: Each doubles `y` in its own way.
DOUBLINGS = {
    "augmented assignment": "y *= 2",
    "alias": "z = y\nz *= 2",
    "view": "z = y[:]\nz[:] = 2 * z",
    "container": "parts = {'y': y}\nparts['y'] *= 2",
    "out": "np.multiply(y, 2, out=y)",
    "argument": "def double(v):\n    v *= 2\ndouble(y)",
    "global": "def double():\n    global y\n    y = 2 * y\ndouble()",
    "method of a class": "class Box:\n    def double(self):\n        self.v *= 2\nb = Box()\nb.v = y\nb.double()",
    "line magic": "%time y *= 2",
    "cell magic": "%%capture\ny *= 2",
    "loop": "for i in range(168):\n    y[i] *= 2",
}


@pytest.mark.parametrize("doubling", DOUBLINGS.values(), ids=DOUBLINGS)
def test_a_change_is_made_once(doubling):
    """The change comes both before and after the answer, so the notebook no longer holds the value that it used."""
    notebook = notebook_after(doubling, "restaurant_coefficients = ols_coefficients(X, y / 2)", doubling)
    assert notebook.run(CHECK).is_right
    assert (notebook.user_ns["y"] == 4 * PRICES).all()


@pytest.mark.parametrize("change", ["y.__imul__(2)", "np.add(y, y, y)", "y.byteswap(True)"])
@pytest.mark.parametrize("rows", [168, 2_000_000])
def test_a_change_that_cannot_be_seen_in_the_code_touches_only_a_copy(change, rows):
    notebook = notebook_after(
        f"y = np.resize(y, {rows})", f"restaurant_coefficients = ols_coefficients(X, {change}[:168])"
    )
    before = notebook.user_ns["y"].tobytes()
    notebook.run(CHECK)
    assert notebook.user_ns["y"].tobytes() == before


def test_nothing_is_written_drawn_or_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    notebook = notebook_after(
        "import matplotlib.pyplot as plt\nfrom pathlib import Path\nlog = open('log', 'w')\nseen = []",
        "def ols_coefficients(X, y):\n    seen.append(1)\n    np.save('y', y)\n    return X.T @ y / len(y)",
        "for _ in range(1):\n"
        f"    {ANSWER}\n"
        "    figure, axes = plt.subplots()\n"
        "    axes.plot(restaurant_coefficients)\n"
        "    nyc.plot()\n"
        "    nyc.to_csv('table')\n"
        "    nyc.to_string('listing')\n"
        "    Path('text').write_text('x')\n"
        "    print('again', file=log, flush=True)\n"
        "    print('shown')\n"
        "    with open('other', 'w') as other:\n"
        "        other.write('x')",
    )
    plt.close("all")
    for name in ("table", "listing", "text", "other", "y.npy"):
        (tmp_path / name).unlink()
    assert eval(CHECK, notebook.user_ns).is_right
    notebook.user_ns["log"].close()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"log": "again\n"}
    assert notebook.user_ns["seen"] == [1] and not plt.get_fignums() and "shown" not in capsys.readouterr().out


def test_generators_and_iterators_stay_where_they_were():
    notebook = notebook_after(
        "import random\nrng = np.random.default_rng(1)\nsteps = iter([0, 5])\nlazy = (k for k in [0, 7])",
        f"{ANSWER} + 0 * (rng.normal() + np.random.normal() + random.random()) + next(steps) + next(lazy)",
    )
    states = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    assert notebook.run(CHECK).is_right
    assert states == (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2])
    assert notebook.run("rng.normal(), next(steps), next(lazy)") == (np.random.default_rng(1).normal(size=2)[1], 5, 7)


def test_an_answer_that_is_an_iterator_is_not_used_up():
    notebook = notebook_after("restaurant_coefficients = (b for b in np.linalg.lstsq(X, y)[0])")
    assert notebook.run(CHECK).is_right and notebook.run(CHECK).is_right
    assert notebook.run("len(list(restaurant_coefficients))") == 4


def test_a_function_that_is_checked_does_not_change_the_notebook():
    notebook = notebook_after(
        "calls = 0\ndef sse(X, y, b):\n    global calls\n    calls += 1\n    nyc['Price'] *= 2\n    return 1.0"
    )
    notebook.run('check("sse", sse)')
    assert notebook.user_ns["calls"] == 0 and (notebook.user_ns["nyc"]["Price"] == PRICES).all()


#: Each is a wrong `sse`, which reaches the notebook's list `seen` in its own way.
WAYS_TO_A_VARIABLE = {
    "lambda": "note = lambda: seen.append(1)\ndef sse(X, y, b):\n    note()\n    return y @ X @ b",
    "default": "def sse(X, y, b, log=seen):\n    log.append(1)\n    return y @ X @ b",
    "closure": "def make(log):\n    def sse(X, y, b):\n        log.append(1)\n    return sse\nsse = make(seen)",
    "partial": "from functools import partial\nsse = partial(lambda X, y, b, k: seen.append(k), k=1)",
    "method": "class Model:\n    def sse(self, X, y, b):\n        seen.append(1)\nsse = Model().sse",
}


@pytest.mark.parametrize("cell", WAYS_TO_A_VARIABLE.values(), ids=WAYS_TO_A_VARIABLE)
def test_a_function_has_copies_however_it_reaches_a_variable(cell):
    notebook = notebook_after("seen = []", cell)
    assert not notebook.run('check("sse", sse)').is_right
    assert notebook.user_ns["seen"] == []


def test_edits_do_not_repeat_the_side_effects_of_a_right_helper(tmp_path):
    helper = "def ols_coefficients(X, y):\n    {}\n    return np.linalg.lstsq(X, y)[0]"
    wrong = "def residuals(X, y):\n    return y + X @ ols_coefficients(X, y)"
    notebook = notebook_after("seen = []", helper.format("seen.append(1)"), wrong)
    assert "sign is wrong" in notebook.run('check("residuals", residuals)').message
    assert notebook.user_ns["seen"] == []
    log = tmp_path / "log"
    notebook.run(helper.format(f"with open({str(log)!r}, 'a') as log: log.write('.')"))
    notebook.run('check("residuals", residuals)')
    assert len(log.read_text()) == len(visible_cases("ols_coefficients")) + len(visible_cases("residuals"))


def test_a_line_that_changed_the_data_is_blamed_for_what_it_did():
    notebook = notebook_after(
        'nyc["Price"] = nyc["Price"] * 2', 'restaurant_coefficients = ols_coefficients(X, nyc["Price"])'
    )
    assert "factor of 2" in notebook.run(CHECK).message


def test_slow_work_that_the_wrong_function_did_not_affect_is_not_repeated(monkeypatch):
    notebook = notebook_after("y = np.flip(np.flip(y))", ANSWER)
    monkeypatch.delattr(np, "flip")
    assert notebook.run(CHECK).is_right


def test_the_lines_below_a_check_have_not_run_yet():
    notebook = notebook_after(f"{ANSWER}\nverdict = {CHECK}\nrestaurant_coefficients = 0")
    assert notebook.user_ns["verdict"].is_right


def test_the_grader_does_not_change_the_data_for_a_later_answer(course, launcher, tmp_path):
    answers = {
        "ols_coefficients-answer": "return X.T @ y / len(y)",
        "restaurant_coefficients-answer": (
            "%time nyc = load_nyc()\n"
            'nyc["Price"] = nyc["Price"] * 2\n'
            'X = design_matrix(nyc, ["Decor", "Service", "East"])\n'
            'restaurant_coefficients = ols_coefficients(X, nyc["Price"].to_numpy() / 2)'
        ),
        "renovation_gap-answer": (
            'nyc["Price"] *= 2\n'
            'renovation_gap = np.array([0, 4, -1, 1]) @ ols_coefficients(X, nyc["Price"].to_numpy() / 4) + 5'
        ),
    }
    grade(course, launcher, hand_in(tmp_path / "in", a=undrawn_ps1(course, answers)))
    row = grades(course)["a"]
    assert (row["ols_coefficients"], row["restaurant_coefficients"]) == ("0", "2")
    assert float(row["renovation_gap"]) > 0
