"""A second route to the key of each drill of lecture 16, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm
from scipy import optimize, stats

from tests.shown import as_number, numbers_after, orthonormal_columns, tables


def _sse_for(log_likelihood, n):
    """Found by search, from the normal density."""

    def gap(log_sd):
        return n * stats.norm.logpdf(np.exp(log_sd), scale=np.exp(log_sd)) - log_likelihood

    return n * np.exp(2 * optimize.brentq(gap, -20, 20))


def aic_bic_and_a_stepwise_move(shown):
    n = int(numbers_after("has data on", shown.text)[0])
    ((_, (_, slopes, full), *rows),) = tables(shown.text)
    p, sse = int(slopes), _sse_for(as_number(full), n)
    # Orthogonal columns, so that each term has its own extra sum of squares.
    columns = orthonormal_columns(n, p + 1)
    y, owners = np.sqrt(sse) * columns[:, p], []
    for model, slopes, log_likelihood in rows:
        y = y + np.sqrt(_sse_for(as_number(log_likelihood), n) - sse) * columns[:, len(owners)]
        owners += [model.removeprefix("Without ")] * (p - int(slopes))
    fits = {
        dropped: sm.OLS(y, sm.add_constant(columns[:, :p][:, np.array(owners) != dropped])).fit()
        for dropped in ["Keep", *owners]
    }
    ratio, _, _ = fits["Keep"].compare_lr_test(fits[re.search(r"`\w+`", shown.prompts[2])[0]])
    criterion = re.search("[AB]IC", shown.prompts[3])[0].lower()
    move = min(fits, key=lambda dropped: getattr(fits[dropped], criterion))
    aic, bic = (fits["Keep"].info_criteria(name, dk_params=1) for name in ("aic", "bic"))
    return [aic, bic, ratio, shown.option(4, move)]


def _prediction_error(e, h):
    """By refitting a line through the origin, in which the first of two points has this residual and leverage."""
    x = np.sqrt([h, 1 - h])
    y = np.array([e, -e * x[0] / x[1]])
    return y[0] - x[0] * sm.OLS(y[1:], x[1:]).fit().params[0]


def leave_one_out_error(shown):
    ((_, *rows),) = tables(shown.text)
    errors = {int(i): _prediction_error(as_number(e), float(h)) for i, e, h in rows}
    (asked,) = numbers_after("without observation", shown.prompts[0])
    (rival,) = numbers_after(r"CV\} =", shown.text)
    cv = np.mean(np.square(list(errors.values())))
    return [errors[asked], cv, shown.option(3, "line" if cv < rival else "quadratic", "CV is lower")]


def box_cox_plot_reading(shown):
    (axes,) = shown.axes
    powers, profile = axes.lines[0].get_data()

    def is_rejected(power):
        return stats.chi2.sf(2 * (profile.max() - np.interp(power, powers, profile)), 1) < 0.05

    names = {-1: "reciprocal,", -0.5: "reciprocal square", 0: "logarithm", 0.5: "the square root", 1: "no transf"}
    (supported,) = (name for power, name in names.items() if not is_rejected(power))
    (tested,) = numbers_after("lambda =", shown.prompts[1])

    # Responses with this sum of logarithms and this AIC, which are then given a lognormal density.
    n = int(numbers_after("has data on", shown.text)[0])
    (own,), (total,) = numbers_after(r"AIC as \$", shown.prompts[2]), numbers_after("Y_i =", shown.prompts[2])
    penalty = 2 * 3
    sse = _sse_for((penalty - own) / 2, n)
    y = np.exp(total / n + np.sqrt(sse) * orthonormal_columns(n, 1)[:, 0])
    aic = penalty - 2 * stats.lognorm.logpdf(y, np.sqrt(sse / n), scale=np.exp(total / n)).sum()
    return [shown.option(1, supported), shown.option(2, "too far" if is_rejected(tested) else "near enough"), aic]


def comparable_scores(shown):
    answers = []
    for part, ((*_, score), *rows) in enumerate(tables(shown.text), 1):
        responses = {model.strip("`").split(" ~ ")[0] for _, model, _, _ in rows}
        is_r_squared = "R^2" in score
        if is_r_squared:
            responses = {re.sub(r"I\((\w+)/\d+\)", r"\1", response) for response in responses}
        if len(responses) > 1 or len({n for _, _, n, _ in rows}) > 1:
            answers.append(shown.option(part, "not a fair"))
        else:
            best, *_ = (max if is_r_squared else min)(rows, key=lambda row: as_number(row[-1]))
            answers.append(shown.option(part, f"favours fit {best}"))
    return answers
