"""The checker names the cause of a mistake that no exercise lists."""

import json
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from autograder import Exercise, Mistake, check
from autograder.checking.attempt import attempt
from autograder.checking.causes.explain import explain
from autograder.checking.causes.repairs import try_edits
from autograder.checking.diagnose import diagnose
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome
from autograder.exercises import find
from autograder.tasks.demo import completed
from benchmarks.causes import checked, identity, run_cell
from tests.helpers import feedback, grade, grades, hand_in, labelled, undrawn_ps1, write_source

FIT = "n, k = X.shape\n    C = np.linalg.inv(X.T @ X)\n    b = C @ X.T @ y\n    e = y - X @ b\n    "


def reply(exercise, arguments, body, before=""):
    return checked(exercise, f"{before}\ndef {exercise}({arguments}):\n    {body}\n".lstrip())


def explained(exercise, source):
    """The verdict on the function `answer`, for an exercise that is in no course."""
    answer = run_cell(source)["answer"]
    trial = Trial("answer", exercise)
    result = attempt(answer, trial.cases, {})
    return explain(
        trial, result, diagnose(trial, result), lambda cases, chosen: try_edits(answer, cases, {}, (), chosen)
    )


def labelled_answers():
    """Answers that a model wrote and labelled. All have since been used to tune the checker.

    Those in answers_habits.json were written with sight of the checker, and the others without.

    `cause` is the label. `identity` is the cause that the checker must name. A model compared each identity with the
    answer and its label. A `note` says if the identity is less than the whole cause.
    """
    for path in sorted((Path(__file__).parent / "data").glob("answers_*.json")):
        for number, answer in enumerate(json.loads(path.read_bytes())):
            yield pytest.param(answer, id=f"{path.stem} {number} {answer['exercise']}")


@pytest.mark.parametrize("answer", list(labelled_answers()))
def test_model_written_answers(answer, monkeypatch):
    monkeypatch.setattr("autograder.checking.causes.repairs.SECONDS", 60)  # so that a slow machine tries every edit
    verdict = checked(answer["exercise"], answer["source"])
    expected = answer.get("identity", "<right>")
    assert identity(answer["exercise"], verdict) == expected, f"Label: {answer.get('cause')}. Reply: {verdict.message}"


@pytest.mark.parametrize(
    ("exercise", "arguments", "body", "phrases"),
    [
        (
            "standard_errors",
            "X, y",
            FIT + "return np.diag(C) * (e @ e) / n",
            ["two mistakes", "square root missing", "SSE by n."],
        ),
        ("sigma2_hat", "X, y", FIT + "return e @ e / n - k", ["line 6", "Brackets"]),
        ("hat_matrix", "X", "return X * np.linalg.inv(X.T * X) * X.T", ["line 2", "entry by entry"]),
        ("sse_gradient", "X, y, b", "return -2 * X @ (y - X @ b)", ["transpose"]),
        ("leverage", "X", "return (X @ np.linalg.inv(X.T @ X) * X).sum(axis=0)", ["wrong axis"]),
        ("r_squared", "X, y", FIT + "return np.round(1e2 - 1e2 * (e @ e) / n / y.var(), 9)", ["100 times"]),
        ("hat_matrix", "X", "return X @ X.T / 7", ["not idempotent"]),
        ("residuals", "X, y", "return y - np.median(X) - 3", ["not orthogonal"]),
        ("residuals", "X, y", "return X.T - np.tile(y, 3)", ["different shapes", "`X` has shape (6, 3)"]),
        ("sse", "X, y, b", "return np.inf", ["never uses `X`"]),
        ("sse", "X, y, b", "return np.inf * np.abs(y - X @ b).max()", ["infinite"]),
    ],
)
def test_causes(exercise, arguments, body, phrases):
    verdict = reply(exercise, arguments, body)
    assert (verdict.outcome, verdict.credit) == (Outcome.MISTAKE, 0)
    assert all(phrase in verdict.message for phrase in phrases), verdict.message


#: The mistakes that no labelled answer shows: a wrong function body, the right value, and words of the reply.
ONE_EDIT = [
    ("return np.linalg.inv(A) @ y", "A @ y", "should not be inverted"),
    ("return A + 1", "A + np.eye(len(A))", "only to the diagonal"),
    ("return np.append(y, 7)", "np.append(7, y)", "put together in the wrong order"),
    ("return y.reshape(-1, 1) - A @ y", "y - A @ y", "broadcasts"),
    ("return A @ np.diag(y)", "np.diag(y) @ A", "multiplied in the wrong order"),
    ("t = 0\nfor v in y:\n    w = v**3\nt += w\nreturn t", "np.sum(y**3)", "outside the loop"),
    ("t = 0\nfor v in y:\n    t = v**3\nreturn t", "np.sum(y**3)", "should add to the total"),
    ("z = y\nz[0] = 0\nreturn z + y", "np.append(y[0], 2 * y[1:])", "does not copy `y`"),
    ("return np.round(A @ y, 1)", "A @ y", "rounds"),
    ("return stats.norm.cdf(y)", "stats.norm.sf(y)", "wrong tail"),
    ("return stats.norm.pdf(y)", "stats.norm.cdf(y)", "`pdf` is the wrong function"),
    ("return np.sqrt(y @ y)", "y @ y", "square root should not be here"),
    ("return (A @ y) ** 2", "A @ y", "should not be squared"),
    ("return y @ y", "np.sqrt(y @ y)", "square root is missing"),
    ("return A @ y - y", "y - A @ y", "subtraction are in the wrong order"),
    ("return np.abs(A @ y)", "A @ y", "absolute value should not be here"),
    ("return np.diag(A)", "A", "keeps only the diagonal"),
    ("return A * y", "np.diag(A) * y", "only its diagonal is needed"),
    ("return y**3", "np.sum(y**3)", "never added up"),
    ("return np.sum(y)", "np.mean(y)", "a mean is needed"),
    ("return np.diff(y)", "np.diff(np.sort(y))", "should be sorted"),
    ("return y / (A @ y)", "A @ y / y", "numerator and the denominator"),
    ("return (A @ y)[1:]", "A @ y", "intercept's column"),
    ("return y / len(y)", "y / (len(y) - 1)", "count is off by one"),
    ("return y + A @ y", "y - A @ y", "sign is wrong"),
    ("return y * len(y)", "y / len(y)", "multiplies where it should divide"),
    ("return np.exp(y)", "1 - np.exp(y)", "where 1 − p is needed"),
    ("return A @ y + np.exp(y)", "A @ y", "`np.exp(y)` does not belong"),
    ("shift = y.max()\nreturn A @ y", "A @ y - y.max()", "`shift` is never used"),
]


@pytest.mark.parametrize(("body", "right", "words"), ONE_EDIT, ids=[words for *_, words in ONE_EDIT])
def test_a_mistake_that_one_edit_fixes_is_named(body, right, words):
    exercise = Exercise(
        cases=lambda rng: [(rng.normal(size=(n, n)), rng.normal(size=n)) for n in (4, 5, 7)],
        reference=eval(f"lambda A, y: {right}"),
    )
    assert words in explained(exercise, "def answer(A, y):\n" + textwrap.indent(body, "    ")).message


@pytest.mark.parametrize(
    ("exercise", "arguments", "body"),
    [
        ("adjusted_r_squared", "X, y", FIT + "return (1 - e @ e / n / y.var()) * (n - k) / n"),
        ("estimate_correlations", "X", "return np.cos(np.linalg.inv(X.T @ X) * (1 - np.eye(X.shape[1])))"),
        ("ols_coefficients", "X, y", "return np.linalg.inv(X.T @ X * (1 + np.eye(X.shape[1]) / 1e7)) @ X.T @ y"),
    ],
)
def test_one_odd_mistake_is_not_said_to_be_two_common_ones(exercise, arguments, body):
    verdict = reply(exercise, arguments, body)
    assert not verdict.is_right and "two mistakes" not in verdict.message


@pytest.mark.parametrize(
    ("exercise", "arguments", "body", "line"),
    [
        (
            "model_f",
            "X, y",
            "n = len(y)\n    k = X.shape[1]\n    f = X @ np.linalg.lstsq(X, y)[0]\n"
            "    mse = np.sum((y - f) ** 2) / (n - k - 1)\n    return np.sum((f - y.mean()) ** 2) / (k - 1) / mse",
            5,
        ),
        ("residuals", "X, y", "b = np.linalg.lstsq(X, y)[0]\n    fitted = X @ b\n    return y + fitted", 4),
    ],
)
def test_a_right_line_is_not_blamed_for_a_later_one(exercise, arguments, body, line):
    assert f"Look at line {line}." in reply(exercise, arguments, body).message


def test_an_edit_is_not_said_to_fix_a_mistake_that_it_brings_in():
    """With its terms squared, this function would give the mean square, which is a listed mistake."""
    exercise = Exercise(
        cases=lambda rng: [(rng.normal(size=n),) for n in (4, 5, 7)],
        reference=lambda e: np.sqrt(np.mean(e**2)),
        mistakes=[Mistake(lambda e: np.mean(e**2), "This is the mean square.")],
    )
    assert "two mistakes" not in explained(exercise, "def answer(e):\n    return np.mean(np.abs(e))").message


def test_a_function_that_needs_centred_predictors_is_told_so():
    body = "return 1 / len(X) + np.array([z @ np.linalg.solve(X[:, 1:].T @ X[:, 1:], z) for z in X[:, 1:]])"
    assert "if every predictor has mean 0" in reply("leverage", "X", body).message


def test_a_number_from_the_notebook_is_named():
    body = "e = y - X @ np.linalg.lstsq(X, y)[0]\n    return e @ e / (n - X.shape[1])"
    assert "`n` comes from the notebook" in reply("sigma2_hat", "X, y", body, before="n = 168").message


def test_an_empty_answer_is_not_said_to_ignore_its_input():
    assert (
        "same answer" not in reply("residuals", "X, y", "e = np.array([])\n    np.append(e, y)\n    return e").message
    )


def test_one_mistake_has_one_identity_wherever_it_is():
    first = reply("hat_matrix", "X", "return X * np.linalg.inv(X.T @ X) @ X.T")
    second = reply("sse", "X, y, b", "fitted = X * b\n    return np.sum((y - fitted) ** 2)")
    assert first.cause == second.cause != ""


def test_labels_that_the_student_gave_count():
    def table(*labels):
        def answer(X, y):
            C = np.linalg.inv(X.T @ X)
            b = C @ X.T @ y
            df = len(y) - len(b)
            se = np.sqrt(np.diag(C) * np.sum((y - X @ b) ** 2) / df)
            return pd.DataFrame(
                np.column_stack([b, se, b / se, 2 * stats.t.sf(abs(b / se), df)]), columns=labels or None
            )

        return check("coefficient_table", answer)

    assert table() and table("Estimate", "Std error", "t", "p")
    assert not table("estimate", "std_error", "p", "t")
    assert "A column is called `variance`" in table("estimate", "variance", "t", "p").message


def test_edits_are_not_run_on_a_function_with_side_effects(tmp_path):
    log = tmp_path / "log"
    body = f"open({str(log)!r}, 'a').write('.')\n    return X * np.linalg.inv(X.T @ X) @ X.T"
    assert "different shapes" in reply("hat_matrix", "X", body).message
    assert log.read_text() == "."


def test_an_edit_that_would_never_end_is_given_up():
    lines = ["total = 0", "i = 1", "while i < len(y):", "    total += (y[i] - X[i] @ b) ** 2", "    i = i + 1"]
    assert "off by one" in reply("sse", "X, y, b", "\n    ".join([*lines, "return total"])).message


def test_the_grader_names_causes_and_the_report_counts_them(course, launcher, tmp_path):
    work = {
        "a": undrawn_ps1(course, {"hat_matrix-answer": "return X * np.linalg.inv(X.T @ X) @ X.T"}),
        "b": undrawn_ps1(course, {"hat_matrix-answer": "C = np.linalg.inv(X.T @ X)\nreturn X @ C * X.T"}),
        "c": undrawn_ps1(course, {"sse-answer": "e = (y - X @ b).reshape(-1, 1)\nreturn float(e.T @ e)"}),
        "d": undrawn_ps1(
            course,
            {"hat_matrix-answer": "Z = X[:, 1:] - X[:, 1:].mean(0)\nreturn 1 / len(X) + Z / (Z**2).sum(0) @ Z.T"},
        ),
    }
    grade(course, launcher, hand_in(tmp_path / "in", **work))
    assert "Look at line 3. <code>*</code> multiplies entry by entry" in feedback(course, "b")
    assert "an array with one entry" in feedback(course, "c")
    assert "right if the predictors are uncorrelated" in feedback(course, "d")
    assert grades(course)["b"]["hat_matrix"] == "0"
    report = (course.results("ps1") / "report.html").read_text(encoding="utf-8")
    assert report.count("multiplies entry by entry") == 1 and "Look at line" not in report


def test_a_fault_in_the_hidden_cases_alone_is_not_explained(course, launcher, tmp_path):
    seen = [float(y[0]) for _, y, _ in Trial("sse", find("sse")).cases]
    answer = f"right = np.sum((y - X @ b) ** 2)\nreturn right if y[0] in {seen} else 2 * right"
    grade(course, launcher, hand_in(tmp_path / "in", a=undrawn_ps1(course, {"sse-answer": answer})))
    page = feedback(course, "a")
    assert "On fresh data" in page and "Look at line" not in page and "twice" not in page


def test_an_instructors_own_exercise_gets_causes(course, launcher, tmp_path):
    (course.root / "exercises").mkdir(exist_ok=True)
    (course.root / "exercises" / "mine.py").write_text(
        "from autograder import Exercise\n"
        "spread = Exercise(cases=lambda rng: [(rng.normal(size=n),) for n in (4, 9, 20)],\n"
        "                  reference=lambda x: x.std(ddof=1))\n"
    )
    cells = [
        labelled("import numpy as np\nfrom autograder import check", "setup", locked=True),
        labelled(
            "def spread(x):\n    ### BEGIN SOLUTION\n    return x.std(ddof=1)\n    ### END SOLUTION",
            "answer",
            solution=True,
        ),
        labelled('check("spread", spread)', "spread", grade=True, locked=True, points=1),
    ]
    write_source(course, "hw", cells)
    work = json.loads(course.source("hw").read_bytes())
    work["cells"][1]["source"] = "def spread(x):\n    return np.std(x)"
    grade(course, launcher, hand_in(tmp_path / "in", a=work), name="hw")
    assert "The divisor that <code>std</code> uses" in feedback(course, "a", "hw")


def test_a_value_from_a_wrong_function_costs_nothing_more(course, launcher, tmp_path):
    wrong = {"ols_coefficients-answer": "return X.T @ y / len(y)"}
    also_wrong = (
        'restaurant_coefficients = ols_coefficients(design_matrix(nyc, ["Food", "Service", "East"]), nyc.Price)'
    )
    work = {"once": wrong, "twice": wrong | {"restaurant_coefficients-answer": also_wrong}}
    notebooks = {student: undrawn_ps1(course, answers) for student, answers in work.items()}
    grade(course, launcher, hand_in(tmp_path / "in", **notebooks))
    assert [row["restaurant_coefficients"] for row in grades(course).values()] == ["2", "0"]
    assert "A right <code>ols_coefficients</code> stood in" in feedback(course, "once")


def test_a_wrong_function_costs_nothing_more_on_a_real_table(course, launcher, tmp_path):
    wrong = {f"{name}-answer": "return 1.0" for name in ("leave_one_out_mse", "sandwich_covariance")}
    grade(course, launcher, hand_in(tmp_path / "in", a=completed(course, "ps7", wrong)), name="ps7")
    row = grades(course, "ps7")["a"]
    assert float(row["auto_max"]) - float(row["auto_score"]) == 4


def test_a_hypothesis_about_the_intercept_is_among_the_cases():
    def slopes_only(X, y, L, d):
        C, K = np.linalg.inv(X.T @ X), np.column_stack([0 * d, L[:, 1:]])
        return C @ X.T @ y - C @ K.T @ np.linalg.solve(K @ C @ K.T, K @ C @ X.T @ y - d)

    assert not check("best_fit_that_obeys", slopes_only)


def test_a_broken_property_says_so_if_the_example_does_not_show_it():
    first = Trial("sse", find("sse")).cases[0][1]
    verdict = check("sse", lambda X, y, b: np.exp(X @ b / 99).sum() * (1 if len(y) == len(first) else -1))
    assert "negative" in verdict.message and "another input" in verdict.message
