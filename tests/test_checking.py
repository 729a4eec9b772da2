"""What `check`, `hint` and `solution` tell a student."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest

from autograder import Exercise, check, hint, solution
from autograder.checking.attempt import attempt
from autograder.checking.diagnose import diagnose
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome
from autograder.exercises import find
from mlrlib import lm, load_nyc
from mlrlib import ols as renamed

y = np.arange(6.0)


def lstsq(X, y):
    return np.linalg.lstsq(X, y)[0]


def blank(X, y):
    raise NotImplementedError


def prints(X, y):
    print(lstsq(X, y))


def warns(X, y):
    warnings.warn("harmless", stacklevel=1)
    print("so is this", file=sys.stderr)
    return lstsq(X, y)


def overwrites_its_arguments(X, y):
    beta = lstsq(X, y)
    X[:], y[:] = 0, 0
    return beta


def value_verdict(expected, answer):
    return diagnose(Trial("q", Exercise(reference=lambda: expected)), attempt(answer, None, {}))


@pytest.mark.parametrize(
    ("answer", "outcome", "phrase"),
    [
        (lstsq, Outcome.RIGHT, ""),
        (warns, Outcome.RIGHT, ""),
        (overwrites_its_arguments, Outcome.RIGHT, ""),
        (lambda X, y: np.matrix(lstsq(X, y)), Outcome.RIGHT, ""),
        (lambda X, y: dict(enumerate(lstsq(X, y))), Outcome.RIGHT, ""),
        (lambda X, y: (b for b in lstsq(X, y)), Outcome.RIGHT, ""),
        (blank, Outcome.NOT_ATTEMPTED, ""),
        (..., Outcome.NOT_ATTEMPTED, ""),
        (lambda X, y: X[:, 1] + y, Outcome.MISSHAPEN, "Expected a vector of 3 numbers, but got a vector of 6"),
        (lambda X, y: f"{X}{y}", Outcome.MISSHAPEN, "got text"),
        (np.linalg.lstsq, Outcome.MISTAKE, "more than the question asks"),
        (np.ones(3), Outcome.MISSHAPEN, "the function itself"),
        (lambda X, y: X @ y, Outcome.MISTAKE, "`X` has shape (6, 3), `y` has shape (6,)"),
        (lambda X, y: int("six"), Outcome.ERROR, 'lambda X, y: int("six")'),
        (lambda X, y: sys.exit(), Outcome.ERROR, "SystemExit"),
        (lambda X, y: lstsq(X[:, 1:], y), Outcome.MISTAKE, "Reread lecture 1, The design matrix"),
        (prints, Outcome.MISTAKE, "prints its answer"),
        (lambda X, response: lstsq(X, y), Outcome.MISTAKE, "reads `y` from the notebook"),
        (lambda X, y: [1, 2, 3], Outcome.MISTAKE, "same answer whatever"),
        (lambda X, y: 2 * lstsq(X, y), Outcome.MISTAKE, "factor of 2"),
        (lambda X, y: np.sin(lstsq(X, y)), Outcome.WRONG, "X = [["),
        (lambda X, y: lstsq(X, y) * np.nan, Outcome.MISTAKE, "NaN"),
        (lambda X, y: lstsq(X, y).round(4), Outcome.MISTAKE, "This rounds"),
        (lambda X, y: [float(f"{b:.4f}") for b in lstsq(X, y)], Outcome.WRONG, "keep its full precision"),
        (lambda X, y: renamed(X, y).coef, Outcome.NOT_FROM_SCRATCH, "mlrlib"),
    ],
)
@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_outcomes(answer, outcome, phrase, capsys):
    assert check("ols_coefficients", answer).outcome is outcome
    shown = capsys.readouterr()
    assert phrase in shown.out
    assert not shown.err


def test_hidden_cases_catch_memorised_answers_and_stay_hidden(capsys):
    seen = {y.tobytes(): lstsq(X, y) for X, y in Trial("ols_coefficients", find("ols_coefficients")).cases}

    def memorised(X, y):
        return seen[y.tobytes()]

    assert check("ols_coefficients", memorised)
    capsys.readouterr()
    assert check("ols_coefficients", memorised, hidden=True).credit == 0
    assert "KeyError" not in capsys.readouterr().out


def test_an_earlier_error_does_not_fail_a_later_function():
    notebook = {}
    exec(
        "def ols_coefficients(X, y): return X.T @ y\ndef residuals(X, y): return y - X @ ols_coefficients(X, y)",
        notebook,
    )
    own = notebook["ols_coefficients"]
    verdict = check("residuals", notebook["residuals"])
    assert verdict
    assert "`ols_coefficients` stood in" in verdict.note
    assert notebook["ols_coefficients"] is own


def test_nothing_stands_in_for_a_helper_that_is_right():
    notebook = {"lstsq": lstsq}
    exec("def ols_coefficients(X, y): return lstsq(X, y)[:, None]", notebook)
    exec("def residuals(X, y): return y - X @ ols_coefficients(X, y)", notebook)
    assert "n × n table" in check("residuals", notebook["residuals"]).message


@pytest.mark.parametrize("expected", [1e-69, np.array([42.98, -1e-9]), {"F": 161.0, "p": 1e-69}])
def test_a_tiny_number_cannot_pass_as_zero(expected):
    numbers = np.array(list(expected.values()) if isinstance(expected, dict) else expected)
    assert value_verdict(expected, numbers * (1 + 1e-9))
    assert not value_verdict(expected, numbers.round(8))


TABLE = pd.DataFrame({"lwr": [1.0, 2, 3], "upr": [4.0, 5, 6]})


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (2.5, [np.float32(2.5), [2.5], np.array([[2.5]]), pd.Series([2.5])], ["2.5", [2.5, 2.5], np.inf, None]),
        (pd.Series({"a": 1.0, "b": 2.0}), [{"b": 2, "a": 1}, (1, 2), [[1], [2]]], [{"b": 1, "a": 2}, 1]),
        (TABLE, [TABLE[["upr", "lwr"]], TABLE.to_numpy(), (TABLE.lwr, TABLE.upr), TABLE.to_dict("list")], [TABLE.T]),
        ({"F": 1.0, "p": 0.5}, [(1, 0.5), {"P": 0.5, "f": 1}, pd.Series({"p": 0.5, "F": 1})], [{"p": 1, "F": 0.5}]),
        ("b", [" B ", "(b)", ["b"]], ["a", 2]),
        ({"x1", "x2"}, [["x2", "X1"], "x1, x2", pd.Index(["x1", "x2"]), np.array(["x1", "x2"])], [["x1"], [], 3]),
        (False, [np.False_, 0, "no"], [True, 0.5, "maybe"]),
    ],
)
def test_any_natural_container(expected, right, wrong):
    assert all(value_verdict(expected, answer) for answer in right)
    assert not any(value_verdict(expected, answer) for answer in wrong)


def test_a_problem_sets_answers_are_never_shown(capsys):
    check("restaurant_coefficients", [1, 2, 3, 4])
    solution("restaurant_coefficients")
    solution("ols_coefficients")
    shown = capsys.readouterr().out
    assert f"{lm('Price ~ Decor + Service + East', load_nyc()).coef['Service']:.2f}" not in shown
    assert shown.count("No solution here") == 2


def test_hints_come_one_at_a_time(capsys):
    hint("sse")
    first = capsys.readouterr().out
    hint("sse", 2)
    assert 'hint("sse", 2)' in first
    assert "add them up" not in first
    assert "add them up" in capsys.readouterr().out


def test_a_misspelt_exercise_suggests_the_nearest(capsys):
    assert not check("hatmatrix", lstsq)
    assert "Did you mean 'hat_matrix'" in capsys.readouterr().out


def test_importing_check_loads_no_grader_plotting_or_answers():
    code = "import sys; from autograder import check; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    unwanted = ("nbgrader", "matplotlib", "typer", "autograder.cli", "autograder.grading", "exercises of ")
    assert "autograder.student.checks" in loaded
    assert not [module for module in loaded if module.startswith(unwanted)]
