"""The derivation checker: what it accepts, what it refuses, and what it says."""

import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder import check, derivation, materials
from autograder.checking.derivations.judge import judge
from autograder.checking.derivations.setting import BadDerivation, Derivation
from autograder.checking.display import verdict_card
from autograder.checking.verdict import Outcome
from autograder.exercises import catalogue
from autograder.notebooks.cells import read_cells

DERIVATIONS = {name: exercise for name, exercise in catalogue().items() if exercise.derivation}
MEAN = "E[beta_hat]\n= E[W Y]\n= W E[Y]\n= W X beta  # A1\n= beta"


def long_sum(k):
    return "+".join(f"{k}.{m} h_ij" for m in range(40))


def first_fault(verdict):
    return next((row for row in verdict.proof if row.is_fault), None)


@pytest.mark.parametrize(
    "text",
    [
        "E(beta_hat) = E(inv(X.T @ X) @ X.T @ y) = np.linalg.solve(X.T @ X, X.T) @ E(y)\n= W @ X @ beta  # a1\n= beta",
        "E[β̂] = E[(XᵀX)⁻¹XᵀY]\n\n  = (XᵀX)⁻¹XᵀE[Y]\n  = (XᵀX)⁻¹XᵀXβ  # by A1 and A2\n  = β.",
        r"""\mathrm{E}\left[\hat{\boldsymbol\beta}\right] &= \mathbb{E}[(X^\top X)^{-1} X^{T} \mathbf{Y} \mid X] \\
            &= (X^\top X)^{-1}X^\top\,\mathrm{E}[Y] \\ &= W X \beta \quad \text{by A1}""".replace("\\ &", "\\\n&")
        + "\n= \\beta",
        # Without an r before the quotes.
        "E[\\hat\beta] = E[(X^\top X)^{-1} X^\top (X\beta + \varepsilon)] # A1\n"
        "= \beta + W E[\varepsilon]\n= \beta # A1",
        "1. Ebetahat =\nE[(XTX)^(-1)XTY] =\n2. (XtX)**-1 XtE[Y] = WXbeta (A1)\nso = beta QED",
        "beta\n= W X beta\n= W E[Y]  # A1\n= E[beta_hat]",
        "let A = (X'X)^-1 X'\nA X = I\nE[Y] = X beta # A1\nE[beta_hat] = A E[Y] = beta",
        "E[beta_hat] = E[W (X beta\n+ eps)] # A1\nE[beta_hat] = beta + W E[eps]\nE[beta_hat] = beta # A1",
        MEAN.splitlines(),
    ],
)
def test_any_spelling_and_layout_is_read(text):
    verdict = check("derive_mean", text)
    assert verdict.is_right, verdict.message


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("derive_mean", "E[beta_hat]\n= E[X^-1 Y]", "Line 2: X is n × (p + 1). It is not square"),
        ("derive_mean", "E[beta_hat]\n= E[Y]", "These two sides are (p + 1) × 1 and n × 1"),
        ("derive_mean", "E[beta_hat]\n= W Y", "Y is random, and E[Y] is not"),
        ("derive_mean", "E[beta_hat]\n= E[X'Y / (X'X)]", "divide by a matrix"),
        ("derive_mean", "E[beta_hat]\n= beta # A1", "uses more than two facts in one step"),
        ("derive_mean", MEAN.replace("# A1", ""), "Line 4: This step is true, but it needs an assumption."),
        ("derive_mean", MEAN.replace("A1", "A1 A5"), "Normality (A5) is not needed"),
        ("derive_mean", MEAN.replace("A1", "A1-A4"), "Constant variance (A3) is not needed"),
        ("derive_mean", "E[Y]\n= X beta # A1", "Begin with E[β̂]"),
        ("derive_mean", MEAN.partition("\n")[2], "Begin with E[β̂]"),
        ("derive_mean", MEAN.rpartition("\n")[0], "stops at WXβ"),
        ("derive_mean", "let beta_hat = beta\nE[beta_hat] = E[beta] = beta", "Begin with E[β̂]"),
        ("derive_mean", "E[beta_hat]\nE[W Y]", "Begin it with `=`"),
        ("derive_mean", "E[beta_hat]\n= E[W Z]", "Line 2: This cannot be read, at character 7. `Z` is not a name"),
        ("derive_mean", "E[beta_hat]\n= E[(W Y]", "This `(` has no `)`"),
        ("derive_covariance", "Var(beta_hat)\n= Var(W Y)\n= W Var(Y)", "on both sides: Var(AU) = A Var(U) Aᵀ"),
        ("derive_covariance", "Var(beta_hat)\n= W Var(Y) W'\n= sigma^2 W W' # A3", "needs another assumption"),
        ("derive_covariance", "Var(beta_hat)\n= W Var(Y) W'\n= sigma W W' # A3 A4", "σ², and not σ"),
        ("derive_idempotent", "H H = H", "more than one fact"),
        ("derive_idempotent", "H = X (X'X)^-1 X'\nH H = H", "more than one fact"),
        ("derive_expected_sse", "E[e'e] = sum_{i=1}^p E[e_i^2]", "differ in length"),
        ("derive_covariance", "Var(beta_hat) = W Var(Y) W' = W Var(e) W'", "not the errors"),
        ("derive_estimates", "2 X'X beta_hat - 2 X'Y = 0\n0 = 0\nbeta_hat = W Y", "at least 2 steps"),
        ("derive_idempotent", "H H = H^-1 H H H", "H is singular"),
        ("derive_expected_sse", "E[e'e] = E[eps'eps]", "not the errors"),
        ("derive_expected_sse", "E[e'e] = E[e^2]", "Its squared length is eᵀe"),
        ("derive_residuals", "e = (1 - H) Y", "For the identity, write I"),
        ("derive_sse_expansion", "(Y - X b)'(Y - X b) = (Y' - X'b')(Y - X b)", "(AB)ᵀ is BᵀAᵀ"),
        ("derive_sse_expansion", "(Y - X b)'(Y - X b) = Y'Y + b'X'X b", "cross terms"),
        ("derive_sse_expansion", "(Y - X b)'(Y - X b) = Y'Y - 2 Y'X b + b'X'X b", "at least 2 steps"),
        ("derive_estimates", "-2 X'Y + 2 X'X beta_hat = 0\nbeta_hat = X'Y (X'X)^-1", "do not commute"),
    ],
)
def test_the_reply_names_the_fault(name, text, words):
    verdict = check(name, text)
    assert not verdict.is_right
    assert words in verdict.message


def test_the_reply_is_the_writers_own_proof_with_reasons():
    assert [(row.step, row.reason) for row in check("derive_mean", MEAN).proof] == [
        ("E[β̂]", "The start"),
        ("= E[WY]", "The definition of β̂"),
        ("= W E[Y]", "The rule for means"),
        ("= WXβ", "E[Y] = Xβ (A1)"),
        ("= β", "An inverse cancels"),
    ]


def test_only_a_whole_proof_with_faulty_citations_earns_part_marks():
    uncited = MEAN.replace("# A1", "")
    assert [check("derive_mean", text).credit for text in (uncited, uncited + " + b", uncited[:-7])] == [0.5, 0, 0]


def test_a_step_that_holds_for_correlated_errors_needs_only_a3():
    route = "E[e'e] = E[eps'(I - H) eps] # A1\n= E[eps'eps] - E[eps'H eps]\n= n sigma^2 - E[eps'H eps] # {}"
    assert [first_fault(check("derive_expected_sse", route.format(cited))) for cited in ("A3", "A3, A4")] == [None] * 2


@pytest.mark.parametrize("name", [name for name, exercise in DERIVATIONS.items() if exercise.derivation.start])
def test_no_exercise_is_passed_by_asserting_its_result(name):
    declared = DERIVATIONS[name].derivation
    joint = "\n" if "=" in declared.start else " = "
    for comment in ("", "# A1", "# A3 A4", "# A1 A3 A4"):
        assert check(name, f"{declared.start}{joint}{declared.goal}  {comment}").credit == 0


def test_a_lectures_starting_text_is_not_attempted_and_its_gaps_must_be_filled():
    code = "\n".join(cell.source for path in materials.lectures() for cell in read_cells(path.read_bytes()))
    starting_texts = dict(re.findall(r'^(derive_\w+) = r"""(.*?)"""', code, re.MULTILINE | re.DOTALL))
    assert set(starting_texts) == {name for name, exercise in DERIVATIONS.items() if exercise.solution}
    for name, text in starting_texts.items():
        assert check(name, text).outcome is Outcome.NOT_ATTEMPTED, name
        without_gaps = "\n".join(line for line in text.splitlines() if "..." not in line)
        assert not check(name, without_gaps + "\n# fixed").is_right, name


def test_text_stays_text_and_is_never_run(tmp_path):
    made = tmp_path / "made"
    for line in (f"__import__('pathlib').Path({str(made)!r}).touch()", "<img src=x onerror=alert(1)>"):
        html = verdict_card("derive_mean", check("derive_mean", f"E[beta_hat]\n= {line}")).html()
        assert "Cannot be read" in html and "<img" not in html
    assert not made.exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("H H" + " " * 10_000 + "= H", "under 10,000 characters"),
        ("H H\n" + "= H H\n" * 70, "up to 60 lines"),
        ("H H = " + "(" * 300 + "H" + ")" * 300, "limit of"),
        ("H H = H" + "'" * 100, "20 levels"),
        ("H H = " + "H " * 2000, "600 symbols"),
        ("let A = H H\n" + "let A = A A A A\n" * 30 + "H H = A", "500 parts"),
        ("H H = sum_i sum_j sum_k h_ij h_jk H", "two deep"),
        (
            "H H\n" + "".join(f"= H H + 0 sum_i sum_j ({long_sum(k)})\n" for k in range(15)),
            "too much to check",
        ),
        ("H H = H H + 999999 * 999999 H - 999999 * 999999 H", "too large"),
        ("H H = H^(8^8)", "power"),
    ],
    ids=lambda text: text[:20],
)
def test_limits(text, words):
    assert words in check("derive_idempotent", text).message


@pytest.mark.parametrize(
    ("name", "proof"),
    [
        (
            "deleted_variance",
            "Var(d_i) = Var(e_i)/(1 - h)^2\n= sigma^2 (1 - h_ii)/(1 - h)^2 # A3 A4\n= sigma^2/(1 - h)",
        ),
        ("sandwich_form", "Var(beta_hat) = W Var(Y) W'\n= W Omega W'  # A1"),
        ("rescaled_errors", "Var(S Y) = S Var(Y) S\n= S Omega S  # A1\n= sigma^2 S Lambda^-1 S = sigma^2 I"),
        ("sandwich_form", "Var(beta_hat) = W Var(Y) W'\n= W Var(eps) W'  # A1\n= W Omega W'  # in place of A3 and A4"),
        ("sandwich_form", "Var(beta_hat) = W Var(Y) W'\n= W Omega W'  # A1 and the given instead of A3"),
    ],
)
def test_a_proof_may_use_the_words_and_results_of_its_prompt(name, proof):
    verdict = check(f"derive_{name}", proof)
    assert verdict.is_right, verdict.message


@pytest.mark.parametrize(
    ("name", "step", "cause"),
    [
        ("deleted_variance", "Var(u'e / (1 - h)) = u'Var(e) u / (1 - h)", "comes out of a variance squared"),
        ("misweighted_variance", "Var(beta_hat) = Var((X'Lambda X)^-1 X'Lambda Y)", "`beta_hat` is not `beta_hat_w`"),
        ("new_survey", "Var(Y_new - Y_hat) = Var(X beta + eps - Y_hat)", "`Y` is not `Y_new`"),
    ],
)
def test_a_mistake_is_not_blamed_on_a_coincidence(name, step, cause):
    assert cause in check(f"derive_{name}", step).message


def test_the_advice_links_to_its_section():
    html = verdict_card("derive_mean", check("derive_mean", "E[beta_hat] = beta")).html("../lectures")
    assert 'href="../lectures/04-means-and-variances.ipynb#The-mean-of-the-estimates"' in html


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"goal": "2 H"}, "does not follow"),
        ({"goal": "Q"}, "`Q` is not a name"),
        ({"known": ["H = I"]}, "H = I does not follow"),
        ({"known": "H X = X"}, "must be a list"),
        ({"allowed": 0}, "1, 2 or 3"),
        ({"define": ["B = B + W"]}, "in terms of itself"),
        ({"fixed": {"A": "3 x 3"}}, "not a shape"),
        ({"fixed": {"A": "n x n"}, "given": ["A X = 0", "A X = X"]}, "cannot all hold"),
        ({"random": {"U": "n x 1"}, "given": ["Var(H U) = H"]}, "cannot be given"),
    ],
)
def test_an_author_is_told_of_a_faulty_declaration(details, words):
    with pytest.raises(BadDerivation, match=words):
        _ = derivation(**{"start": "H H", "goal": "H"} | details).derivation.setting


@pytest.mark.parametrize(
    ("result", "proof"),
    [
        ("E[SSE] = (n - p - 1) sigma^2", "E[SSE / n] = E[e'e] / n = (n - p - 1) sigma^2 / n"),
        ("Var(H Y) = sigma^2 H", "Var(Y_hat) = Var(H Y) = sigma^2 H"),
        ("Cov(beta_hat, Y) = sigma^2 W", "Cov(X beta_hat, Y) = X Cov(beta_hat, Y) = sigma^2 X W"),
        ("Cov(H Y, e) = 0", "Cov(Y_hat, e) = Cov(H Y, e) = 0"),
        ("Var(Y) = Var(eps)", "Var(H Y) = H Var(Y) H = H Var(eps) H"),
    ],
)
def test_any_known_mean_or_variance_counts_as_one_fact(result, proof):
    start, middle, goal = proof.split(" = ")
    plain = Derivation(start, goal, allowed=1, known=["Y_hat = H Y"])
    cited = "A1" if "Var(eps)" in result else "A1, A3, A4"
    text = f"{start}\n= {middle}\n= {goal}  # {cited}"
    assert first_fault(judge(plain, text)).reason == "Too large a step"
    knowing = replace(plain, known=[*plain.known, result])
    assert judge(knowing, text).is_right
    assert first_fault(judge(knowing, f"{start} = {goal}  # {cited}")).reason == "Circular"


def test_a_false_step_gets_a_reply_where_the_models_names_are_only_short():
    own = Derivation("H H", "H", model=None, fixed={"X": "n x q"}, short=["H = X (X'X)^-1 X'", "sigma = 2"])
    assert first_fault(judge(own, "H H H = X X'X X'")).reason == "False"


def test_the_sandwich_and_weighted_least_squares_can_be_declared():
    unequal = {"fixed": {"V": "diagonal n x n"}, "errors": "Var(eps) = V", "known": ["Var(Y) = V"]}
    sandwich = Derivation("Var(beta_hat)", "C X'V X C", **unequal)
    assert judge(sandwich, "Var(beta_hat) = W Var(Y) W' = C X'V X C  # A1").is_right
    assert "A3" in judge(sandwich, "Var(beta_hat) = W Var(Y) W' = C X'V X C  # A1 A3").message
    rescaled = Derivation("Var(V^(-1/2) eps)", "I", **unequal)
    assert judge(rescaled, "Var(V^(-1/2) eps) = V^(-1/2) Var(eps) V^(-1/2) = V^(-1/2) V V^(-1/2) = I").is_right


# Random chains. A line is a list of factors, worked out here by plain NumPy.

RNG = np.random.default_rng(0)
X = RNG.normal(size=(11, 4))
VALUES = {"X": X, "Xt": X.T, "C": np.linalg.inv(X.T @ X), "H": X @ np.linalg.pinv(X), "A": RNG.normal(size=(11, 11))}
VALUES |= {"At": VALUES["A"].T, "beta": RNG.normal(size=(4, 1)), "2": 2 * np.eye(11)}
VALUES["EY"] = X @ VALUES["beta"]
SPELLINGS = {
    "X": ["X", r"\mathbf{X}", "(X')'"],
    "Xt": ["X'", "X.T", "Xᵀ", r"X^\top"],
    "C": ["(X'X)^-1", "inv(X.T @ X)", "(XᵀX)⁻¹", r"\left(X^\top X\right)^{-1}"],
    "H": ["H", "H'"],
    "A": ["A"],
    "At": ["A'", "A^{T}"],
    "beta": ["beta", "β", r"\beta"],
    "EY": ["E[Y]", "E(y)", r"\mathrm{E}[Y]"],
    "2": ["2"],
}
REWRITES = [
    (["H"], ["X", "C", "Xt"]),
    (["H"], ["H", "H"]),
    (["X"], ["H", "X"]),
    (["X"], ["X", "C", "Xt", "X"]),
    (["Xt"], ["Xt", "X", "C", "Xt"]),
    (["EY"], ["X", "beta"]),
]
REWRITES += [(new, old) for old, new in REWRITES]


@st.composite
def chains(draw):
    """Each line after the first comes from the one above by one true rule."""
    lines = [draw(st.lists(st.sampled_from(["H", "A", "At"]), min_size=1, max_size=3)) + ["EY"]]
    for _ in range(draw(st.integers(2, 5))):
        line = lines[-1]
        places = [(i, old, new) for old, new in REWRITES for i in range(len(line)) if line[i : i + len(old)] == old]
        i, old, new = draw(st.sampled_from(places))
        lines.append(line[:i] + new + line[i + len(old) :])
    return lines


def judged(lines, sound_lines, data):
    def written(line):
        return data.draw(st.sampled_from([" ", " @ "])).join(
            data.draw(st.sampled_from(SPELLINGS[factor])) for factor in line
        )

    start, goal = (" ".join(SPELLINGS[factor][0] for factor in sound_lines[i]) for i in (0, -1))
    cited = [("EY" in a) != ("EY" in b) for a, b in zip(sound_lines, sound_lines[1:], strict=False)]
    steps = [f"= {written(line)}" + ("  # A1" if cites else "") for line, cites in zip(lines[1:], cited, strict=True)]
    known = ["H H = H", "H X = X", "E[Y] = X beta"]
    exercise = Derivation(start, goal, fixed={"A": "n x n"}, known=known, allowed=1, fewest_steps=1)
    return judge(exercise, "\n".join([written(lines[0]), *steps]))


@given(chains(), st.data())
def test_a_random_chain_of_true_rules_passes(lines, data):
    verdict = judged(lines, lines, data)
    assert verdict.is_right, verdict.message


@given(chains(), st.data())
def test_one_corrupted_line_is_the_line_reported(lines, data):
    number = data.draw(st.integers(1, len(lines) - 1))
    line = list(lines[number])
    i = data.draw(st.integers(0, len(line) - 2))
    line[i : i + 2] = data.draw(
        st.sampled_from([[line[i + 1], line[i]], [line[i + 1]], ["2", *line[i : i + 2]], ["A", line[i + 1]]])
    )
    try:
        wrong, right = (reduce(np.matmul, [VALUES[factor] for factor in factors]) for factors in (line, lines[number]))
        assume(wrong.shape != right.shape or not np.allclose(wrong, right))
    except ValueError:
        pass  # its shapes do not fit, so it is false
    verdict = judged([*lines[:number], line, *lines[number + 1 :]], lines, data)
    assert (first_fault(verdict).line, first_fault(verdict).reason, verdict.credit) == (number + 1, "False", 0)


PIECES = [
    *["E", "Var", "Cov", "tr", "inv", "grad", "sum_i", "sqrt", r"\frac", "SSE", "let ", "||", "np.eye"],
    *["X", "Y", "H", "e", "I", "I_n", "I_{p-9}", "b", "beta_hat", "sigma", "n", "0", "1", ".5", "ones", "h_ii", "_i"],
    *"()[]{}'^=+-*/,# \n\\.",
    *["^-1", "^2", "...", "A1", "ᵀ", "̂", "\x00", "\ud800"],
]
ATOMS = st.sampled_from(["X", "Y", "H", "e", "I", "I_n", "b", "beta_hat", "sigma", "n", "0", "1", "e_i", "h_ij", "W"])
FORMS = ["{} {}", "({} + {})", "({} - {})", "{}/{}", "({})^({})", "Cov({}, {})", "({})'{}", "E[{}]{}", "Var({}){}"]
FORMS += ["tr({}){}", "inv({}){}", "grad({}){}", "sum_i({}){}", "||{}||{}", "sqrt(-{}){}", "SSE({}){}", "({})_i {}"]
EXPRESSIONS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=6
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | EXPRESSIONS | st.text(max_size=20), st.booleans())
def test_any_text_gets_a_reply_and_no_pass(text, is_first):
    verdict = check("derive_expected_sse", f"{text} = {text}" if is_first else f"E[e'e]\n= {text}")
    assert verdict.message and verdict.credit == 0
    assert verdict_card("derive_expected_sse", verdict).html()
