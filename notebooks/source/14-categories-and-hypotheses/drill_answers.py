"""A second route to the key of each drill of lecture 14, from what the student is shown. See tests/shown.py."""

import re
from itertools import combinations, product

import numpy as np
import pandas as pd
import patsy
import statsmodels.formula.api as smf

from tests.shown import coefficient_tables, matrices, numbers_after, numbers_in


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def levels_in(text):
    return list(re.search(r"(\w+), (\w+), (\w+) or (\w+)\)", text).groups())


def quantity(words, fit, levels):
    """What an option names, in a fit of y on x and g."""
    level = [name for name in re.findall(r"[`\[](\w+)[`\]]", words) if name in levels]
    if "as a whole" in words:
        return fit.compare_f_test(smf.ols("y ~ x", fit.model.data.frame).fit())[0]
    if "residual standard error" in words:
        return fit.scale
    if "R^2" in words:
        return fit.rsquared
    if "fitted values" in words:
        return fit.fittedvalues[fit.model.data.frame["g"] == level[0]]
    if "gap" in words:
        return np.diff(fit.predict(pd.DataFrame({"x": 0, "g": level})))
    term = "Intercept" if "intercept" in words else "x"
    if level:
        term = f"g[T.{level[0]}]"
    if "interval" in words:
        return fit.conf_int().loc[term]
    return np.log(fit.pvalues[term]) if "p-value" in words else fit.tvalues[term]


def change_of_baseline(shown):
    (table,) = coefficient_tables(shown.text)
    intercept, slope, *effects = (float(cells[0]) for cells in table.values())
    levels = levels_in(shown.text)
    (new,) = re.findall(r"with `(\w+)` as the baseline", shown.text)
    # Each point is there twice, with opposite residuals, so the fit has exactly the printed estimates.
    rows = [
        (level, x, intercept + slope * x + effect + sign * max(map(abs, effects)))
        for (level, effect), x, sign in product(zip(levels, [0, *effects], strict=True), range(3), (-1, 1))
    ]
    data = pd.DataFrame(rows, columns=["g", "x", "y"])
    before, after = (
        smf.ols("y ~ x + g", data.assign(g=pd.Categorical(data["g"], order))).fit()
        for order in (levels, sorted(levels, key=lambda level: level != new))
    )
    asked = [re.search(r"\[(\w+)\]", prompt)[1] for prompt in shown.prompts[1:3]]
    (letter,) = (
        letter
        for letter, words in shown.options[3].items()
        if np.allclose(quantity(words, before, levels), quantity(words, after, levels)) == ("same" in shown.prompts[3])
    )
    return [after.params["Intercept"], *(after.params[f"g[T.{level}]"] for level in asked), letter]


def degrees_of_freedom_for_factors(shown):
    (n,) = numbers_after("has data on", shown.text)
    sizes = dict(re.findall(r"factor `(\w+)` has (\d+) levels", shown.text))
    formula = names_in(shown.text)[-1]
    y, x = re.findall(r"\w+", formula)[:2]
    cells = list(product(*([f"level{j}" for j in range(int(size))] for size in sizes.values())))
    data = pd.DataFrame(np.resize(cells, (int(n), 2)), columns=list(sizes))
    data[[y, x]] = np.random.default_rng(0).normal(size=(int(n), 2))
    first = smf.ols(formula, data).fit()
    factor, slopes, crossed = (names_in(prompt)[0] for prompt in shown.prompts[:3])
    without, separate, full = (
        smf.ols(f"{formula} {change}", data).fit() for change in (f"- {factor}", f"+ {slopes}", f"+ {crossed}")
    )
    tests = [first.compare_f_test(without), separate.compare_f_test(first), full.compare_f_test(first)]
    return [*(df for _, _, df in tests), full.df_resid]


def equations_of_claim(claim, levels):
    """Rows of L with d at the end, from the rows of the design matrix at the points that the claim speaks of."""

    def mean(level, x=0.0):
        # patsy puts the factor before the slope.
        return np.asarray(patsy.dmatrix(f"x + C(g, levels={levels})", {"x": [x], "g": [level]}))[0][[0, 4, 1, 2, 3]]

    named, values = [name for name in names_in(claim) if name in levels], numbers_in(claim)
    if "same mean" in claim:
        return [[*(mean(one) - mean(other)), 0] for one, other in combinations(named, 2)]
    if "exceeds" in claim:
        return [[*(mean(named[0]) - mean(named[1])), values[0]]]
    if claim.startswith("When"):
        return [[*mean(named[0], values[0]), values[1]]]
    return [[*(mean(levels[0], values[1]) - mean(levels[0])), -values[0] if "falls" in claim else values[0]]]


def linear_hypothesis_from_words(shown):
    rank, levels = np.linalg.matrix_rank, levels_in(shown.text)
    claims = re.findall(r"(?m)^- (.*)", shown.prompts[0])
    wanted = np.array([row for claim in claims for row in equations_of_claim(claim, levels)])

    def is_usable_and_equivalent(option):
        rows = np.hstack(matrices(option))
        return rows.shape[1] == 6 and len(rows) == rank(rows) == rank(wanted) == rank(np.vstack([rows, wanted]))

    (letter,) = (letter for letter, option in shown.options[0].items() if is_usable_and_equivalent(option))
    (k,) = numbers_after("which has", shown.prompts[1])
    differences = [one - other for one, other in combinations(np.eye(int(k)), 2)]
    return [letter, rank(differences), len(differences)]


#: In a sentence with one of these, the effect is named before its cause.
EFFECT_FIRST = r"depends? on|according to|\b(is|are) .*\bby\b|in return for|\bgives? .*` for "


def arrows_in(text):
    arrows = re.findall(r"from (\w+) to (\w+)", "".join(re.findall(r"A causal diagram.*", text)))
    for line in re.findall(r"two causal links\. (.*)", text):
        for sentence in line.split(". "):
            first, second = names_in(sentence)
            arrows.append((second, first) if re.search(EFFECT_FIRST, sentence) else (first, second))
    return arrows


def slope_and_effects(arrows, x, y, adjusted):
    """In a linear system with these arrows: the population slope of x, its total effect and its direct effect."""
    arrows = sorted({*arrows, (x, y)})
    names = sorted({name for arrow in arrows for name in arrow})
    direct = pd.DataFrame(0.0, names, names)
    for (cause, effect), size in zip(arrows, np.random.default_rng(0).uniform(0.5, 1.5, len(arrows)), strict=True):
        direct.loc[effect, cause] = size
    total = pd.DataFrame(np.linalg.inv(np.eye(len(names)) - direct), names, names)
    covariance, columns = total @ total.T, [x, *adjusted]
    slope = np.linalg.solve(covariance.loc[columns, columns], covariance.loc[columns, y])[0]
    return slope, total.loc[y, x], direct.loc[y, x]


def variables_to_adjust_for(shown):
    x, y = names_in(shown.text)[:2]

    def is_unbiased(option):
        slope, total, direct = slope_and_effects(arrows_in(shown.text), x, y, names_in(option))
        return np.isclose(slope, direct if "*direct*" in shown.prompts[0] else total)

    (letter,) = (letter for letter, option in shown.options[0].items() if is_unbiased(option))
    slope, total, direct = slope_and_effects(arrows_in(shown.prompts[1]), x, y, names_in(shown.prompts[1])[:1])
    if np.isclose(slope, total):
        return [letter, shown.option(2, "^Yes", "common cause")]
    return [letter, shown.option(2, "^No", "carries part" if np.isclose(slope, direct) else "false association")]
