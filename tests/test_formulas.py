"""Formulas mean what they mean in R. The answers come from data/formulas.R."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlrlib import lm, load_nyc

ANSWERS = json.loads((Path(__file__).parent / "data" / "formulas.json").read_text())
DATA = load_nyc().drop(columns="Restaurant")
DATA["zone"] = np.array(["mid", "down", "up"])[(DATA.index + 1) % 3]  # made up, to have a factor of three levels
DATA["side"] = np.where(DATA.East == 1, "east", "west")


def as_r_spells(name):
    """We put a level in brackets, and write the code inside a name as Python does."""
    for ours, theirs in {
        "[": "",
        "]": "",
        " ": "",
        "True": "TRUE",
        "as_factor": "as.factor",
        "100000.0": "1e+05",
    }.items():
        name = name.replace(ours, theirs)
    return name


@pytest.mark.parametrize("formula", ANSWERS)
def test_agrees_with_r(formula):
    fit, r = lm(formula, DATA), ANSWERS[formula]
    assert list(map(as_r_spells, fit.coef.index)) == r["names"].replace(" ", "").split("|")
    assert_allclose(fit.coef, r["coef"], rtol=1e-8)
    assert_allclose(fit.cov.iloc[0], r["cov"], rtol=1e-8, atol=1e-12 * r["cov"][0])
    assert_allclose(fit.anova().sum_sq, r["sum_sq"], rtol=1e-8)
    assert_allclose(fit.predict(DATA.iloc[[4, 99]], "prediction").T.to_numpy().ravel(), r["predicted"], rtol=1e-8)
    printed = str(fit.summary()).partition("Residuals:")[2]
    assert re.findall(r"(?m)(?<=[ <])-?[0-9][0-9.e+-]*(?=[ ,]|$)", printed) == r["printed"].split()
