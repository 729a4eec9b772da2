"""A second route to the key of each drill of lecture 1, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import pandas as pd
import patsy
import statsmodels.api as sm

from tests.shown import as_number, matrices, numbers_after, tables


def names_in(text):
    return re.findall(r"`(\w+)`", text)


def formula_in(text):
    """The response, and the right-hand side."""
    return re.search(r"`(\w+) ~ ([^`]+)`", text).groups()


def as_frame(rows):
    """A table whose last column is a factor."""
    headings, *cells = rows
    return pd.DataFrame([[*map(as_number, row[:-1]), row[-1]] for row in cells], columns=names_in(" ".join(headings)))


def levels_of(factor, text):
    return re.split(", | or ", re.search(rf"`{factor}` \((?:[^:)]+: )?([^)]+)\)", text)[1])


def predictor_of(text):
    """A function that predicts from the printed estimates, on a design matrix that patsy builds."""
    right_side = formula_in(text)[1]
    factor = right_side.split()[-1]
    printed = {term.strip("`"): as_number(value) for term, value in tables(text)[0][1:]}

    def predict(rows):
        X = patsy.dmatrix(right_side, rows.astype({factor: pd.CategoricalDtype(levels_of(factor, text))}))
        terms = [name.replace("[T.", "[") for name in X.design_info.column_names[1:]]
        return np.asarray(X) @ [printed[term] for term in ["(Intercept)", *terms]]

    return predict


def design_matrix_with_an_interaction(shown):
    rows = as_frame(tables(shown.text)[0])
    _, x, factor = rows.columns
    baseline = re.search(r"with (\w+) as the baseline", shown.text)[1]
    X = patsy.dmatrix(f"{x} * C({factor}, Treatment('{baseline}'))", rows)
    X = np.asarray(X)[:, [0, 3, 1, 2, 4, 5]]  # patsy puts the indicators before the numerical column
    (letter,) = (letter for letter, option in shown.options[0].items() if np.array_equal(matrices(option)[0], X))

    paragraph, rng = shown.text.partition("Model 2")[2], np.random.default_rng(0)
    right_side = formula_in(paragraph)[1]
    larger = {name: rng.normal(size=100) for name in re.findall(r"\w+", right_side)}
    for name, levels in re.findall(r"`(\w+)` (?:has|is a factor with) (\w+) levels", paragraph):
        larger[name] = rng.choice(list("abcd"[: {"two": 2, "four": 4}[levels]]), 100)
    model = sm.OLS(rng.normal(size=100), patsy.dmatrix(right_side, larger)).fit()
    return [letter, len(model.params), round(model.df_model)]


def faults_of(sentence, prompt, response, models):
    """What is wrong with a sentence about the slope that the prompt names."""
    x, model = re.search(r"slope of `(\w+)` in model (\d)", prompt).groups()
    slopes = models[int(model) - 1]
    openings = "With .*? held equal(?:, measured or not)?|Among .*? (?:taken together|and `[^`]+`)"
    opening, claim = re.fullmatch(f"({openings}), (.*)", sentence).groups()
    assert abs(slopes[x]) in [float(found) for found in re.findall(r"\d+\.?\d*", claim)]
    assert ("lower" in claim) == (slopes[x] < 0)
    checks = {
        "held equal": "everything" in opening or set(names_in(opening)) != set(slopes) - {x},
        "a cause": re.search("would|causes", claim),
        "single cases": not re.search("mean|average", claim),
        "units": "per cent " in claim or "per cent." in claim or f"mean `{x}`" in claim or response not in claim,
    }
    return [fault for fault, is_there in checks.items() if is_there]


def slope_in_words(shown):
    response = re.search(r"response is `(\w+)`", shown.text)[1]
    rows = tables(shown.text)[0][2:]
    models = [{row[0].strip("`"): as_number(row[column]) for row in rows if row[column]} for column in (1, 2)]
    # The right model is the one whose predictors are exactly those that the comparison mentions.
    x, *equal, _ = names_in(shown.prompts[0])
    (slopes,) = (model for model in models if set(model) == {x, *equal})
    (step,) = numbers_after(f"`{x}` is", shown.prompts[0])
    second = dict.fromkeys(slopes, 10.0)
    first = second | {x: 10 + step}
    difference = sum(slopes[name] * first[name] - slopes[name] * second[name] for name in slopes)

    options = shown.options[1]
    (letter,) = (letter for letter in options if not faults_of(options[letter], shown.prompts[1], response, models))
    (fault,) = faults_of(re.search("“(.*)”", shown.prompts[2])[1], shown.prompts[2], response, models)
    return [difference, letter, shown.option(3, fault)]


def group_lines_from_an_interaction(shown):
    x, _, factor = formula_in(shown.text)[1].split()
    predict = predictor_of(shown.text)
    (level,) = re.findall(r"the level (\w+)", shown.prompts[0])
    grid = np.arange(5.0)
    slope, intercept = np.polyfit(grid, predict(pd.DataFrame({x: grid, factor: level})), 1)
    (at,) = numbers_after(f"`{x}` is", shown.prompts[2])
    first, second = predict(pd.DataFrame({x: at, factor: re.findall(r"the level (\w+)", shown.prompts[2])}))
    return [slope, intercept, first - second]


def fitted_value_and_residual(shown):
    row = as_frame(tables(shown.text)[1])
    (fitted,), observed = predictor_of(shown.text)(row), row.iloc[0, 0]
    return [fitted, observed - fitted, shown.option(3, "estimated", "higher" if observed > fitted else "lower")]
