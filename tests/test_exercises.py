"""Every exercise accepts independent right answers and names each known mistake, whatever the seed."""

import inspect
import os
import textwrap

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlrlib
from autograder import check
from autograder.checking.attempt import attempt
from autograder.checking.diagnose import diagnose
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome
from autograder.exercises import catalogue
from tests.answers import RIGHT, WRONG

SEEDS = int(os.environ.get("MLR_TEST_SEEDS", 10))


def is_concept_question(exercise):
    return bool(exercise.options) and not inspect.signature(exercise.reference).parameters


CONCEPT = [name for name, exercise in catalogue().items() if is_concept_question(exercise)]
CODING = [name for name, exercise in catalogue().items() if name not in CONCEPT and not exercise.derivation]


def trials(name):
    exercise = catalogue()[name]
    if exercise.cases:
        return [Trial(name, exercise, secret) for secret in ["", *map(str, range(1, SEEDS))]]
    if inspect.signature(exercise.reference).parameters:
        return [Trial(name, exercise, given=(f"id{i}",)) for i in range(SEEDS)]
    return [Trial(name, exercise)]


def verdict(trial, answer):
    return diagnose(trial, attempt(answer if trial.cases else answer(*trial.given), trial.cases, {}))


@pytest.mark.parametrize("name", CODING)
def test_right_answers_pass_and_each_mistake_gets_its_own_message(name):
    assert RIGHT[name]
    messages = set()
    for trial in trials(name):
        for answer in RIGHT[name]:
            result = verdict(trial, answer)
            assert result.outcome is Outcome.RIGHT, (trial.secret, trial.given, result)
        for answer, phrase in WRONG.get(name, []):
            result = verdict(trial, answer)
            if trial.exercise.options and answer(*trial.given) == trial.expected[0]:
                continue  # each option is right for some students
            assert result.outcome is Outcome.MISTAKE, (trial.secret, trial.given, phrase, result)
            assert phrase in result.message, (trial.secret, trial.given)
            messages.add(result.message)
    assert messages >= {mistake.message for mistake in catalogue()[name].mistakes}


@pytest.mark.parametrize("name", CONCEPT)
def test_each_wrong_option_has_its_own_explanation(name):
    verdicts = [check(name, option) for option in catalogue()[name].options]
    assert sorted(each.outcome for each in verdicts) == [Outcome.MISTAKE] * (len(verdicts) - 1) + [Outcome.RIGHT]
    messages = {verdict.message for verdict in verdicts if verdict.message}
    assert len(messages) == len(verdicts), f"{name} needs a remark, and a different reason for each wrong option"


@pytest.mark.parametrize("name", [name for name, exercise in catalogue().items() if exercise.solution])
def test_worked_solution_passes(name):
    notebook = {"np": np, "pd": pd, "stats": stats, "housing": mlrlib.load_housing(), "nyc": mlrlib.load_nyc()}
    notebook |= {public: getattr(mlrlib, public) for public in mlrlib.__all__}
    exec(textwrap.dedent(catalogue()[name].solution), notebook)
    assert check(name, notebook[name])
