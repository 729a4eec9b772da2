"""No wrong function passes: not a right one with a small change, nor one that assumes more than its question says."""

import json
from pathlib import Path

import numpy as np
import pytest

from autograder import check
from autograder.checking.forms import form_of, remark_on
from autograder.checking.verdict import Outcome
from benchmarks.causes import checked, run_cell
from benchmarks.mutants import equivalent_changes, function_exercises, mutants, passes, survivors, trials

ASSUMPTIONS = json.loads((Path(__file__).parent / "data" / "false_assumptions.json").read_bytes())
#: The tests try one mutant in this many. `python -m benchmarks.mutants` tries them all.
STEP = 10


@pytest.mark.parametrize("name", function_exercises()[::4])
def test_a_mutant_passes_only_if_it_is_equivalent(name):
    sample = list(mutants(name))[::STEP]
    assert sample
    assert {survivor.change for survivor in survivors(sample, trials(name, 2))} <= equivalent_changes(name)


def test_an_equivalent_mutant_is_seen_to_pass():
    passed = {survivor.change for survivor in survivors(list(mutants("sse")), trials("sse", 1))}
    assert "y - X @ b → X @ b - y" in passed
    assert "y - X @ b → y + X @ b" not in passed


@pytest.mark.parametrize("answer", ASSUMPTIONS, ids=lambda answer: f"{answer['exercise']}: {answer['assumes']}")
def test_a_false_assumption_fails_on_every_seed(answer):
    function = run_cell(answer["source"])[answer["exercise"]]
    assert not any(passes(function, trial) for trial in trials(answer["exercise"], 5))


@pytest.mark.parametrize("body", ["e = np.zeros_like(y); e[:] = y - fitted", "e = y.copy(); e -= fitted"])
def test_a_function_that_needs_floats_is_told_so(body):
    source = f"def residuals(X, y):\n    fitted = X @ np.linalg.lstsq(X, y)[0]\n    {body}\n    return e"
    verdict = checked("residuals", source)
    assert "integers in `y`" in verdict.message
    assert "\ny = [" in verdict.example


def test_an_exception_on_a_later_case_shows_that_input():
    source = "def design_matrix(data, columns):\n    return [[1, *data.loc[i, columns]] for i in range(len(data))]"
    assert "\ndata = " in checked("design_matrix", source).example


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("data.insert(0, 'one', 1)", "`data`."),
        ("data.reset_index(drop=True, inplace=True)", "`data`."),
        ("data.iloc[0, 0] = 99", "`data`."),
        ("columns.insert(0, 'one')", "`columns`."),
        ("data['one'] = 1; columns.clear()", "`data` and `columns`."),
        ("data = data.copy(); data['one'] = 1", None),
    ],
)
def test_overwriting_an_argument_draws_a_remark_and_costs_nothing(change, named, capsys):
    source = f"def f(data, columns):\n    X = np.c_[np.ones(len(data)), data[columns]]\n    {change}\n    return X"
    assert check("design_matrix", run_cell(source)["f"], hidden=True).credit == 1
    shown = capsys.readouterr().out
    assert f"overwrites {named}" in shown if named else "overwrites" not in shown


def test_a_wrong_answer_draws_the_remark_too():
    verdict = checked("hat_matrix", "def hat_matrix(X):\n    X -= X.mean(axis=0)\n    return X @ np.linalg.pinv(X)")
    assert verdict.outcome is not Outcome.RIGHT
    assert "`X = X.copy()`" in verdict.note


def test_the_remark_needs_only_the_form_of_the_answer():
    form = form_of(*trials("hat_matrix", 2))
    assert "overwrites `X`" in remark_on(form, lambda X: X.fill(0))
    assert not remark_on(form, lambda X: X @ X.T)


def test_what_a_stand_in_returns_can_be_overwritten_without_harm():
    source = "def residuals(X, y):\n    b = ols_coefficients(X, y)\n    b *= -1\n    return y + X @ b"
    assert checked("residuals", source)
    assert checked("residuals", source)
    assert check("residuals", lambda X, y: y - X @ np.linalg.lstsq(X, y)[0])
