"""Each student's data for problem set 6 have one clear right answer, as statsmodels sees them."""

from collections import Counter

import statsmodels.api as sm

from autograder.exercises import file_of, load
from tests.answers import BY_FOLDER

recipe, evidence = load(file_of("my_model_f")), BY_FOLDER["ps6"].evidence
PREDICTORS, VIOLATIONS, flats_for = recipe.PREDICTORS, recipe.VIOLATIONS, recipe.flats_for


def test_a_thousand_ids():
    variants, rents = Counter(), set()
    for number in range(1000):
        flats = flats_for(f"s{number:07}")
        values = sm.add_constant(flats.table.to_numpy())
        X, y = values[:, :-1], values[:, -1]
        kept = [True, *(name in flats.useful for name in PREDICTORS)]
        full, reduced = sm.OLS(y, X).fit(), sm.OLS(y, X[:, kept]).fit()
        for p_value, is_useful in zip(full.pvalues[1:], kept[1:], strict=True):
            assert p_value < 1e-5 if is_useful else p_value > 0.2, number
        assert full.compare_f_test(reduced)[1] > 0.1, number
        for violation, p_value in evidence(X[:, kept], y).items():
            assert p_value < 1e-3 if violation == flats.violation else p_value > 0.05, (number, violation)
        variants[flats.useful, flats.violation] += 1
        rents.add(y.tobytes())
    assert len(rents) == 1000
    assert len(variants) == 20 * len(VIOLATIONS)
