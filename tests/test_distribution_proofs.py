"""Proofs about distributions, independence and inequalities. The proofs here are model-written and model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import check, derivation
from autograder.checking.derivations.distributions import proof
from autograder.checking.derivations.distributions.mistakes import Cause
from autograder.checking.derivations.distributions.rules import Gap
from autograder.checking.derivations.judge import judge
from autograder.checking.derivations.setting import BadDerivation
from autograder.checking.display import verdict_card
from autograder.exercises import catalogue

GOALS = {
    name.removeprefix("derive_"): exercise.derivation.goal
    for name, exercise in catalogue().items()
    if exercise.derivation and not exercise.derivation.start
}
T = "(a'beta_hat - a'beta) / (s sqrt(a'C a))"
Z_AND_V = "let Z = (a'beta_hat - a'beta) / (sigma sqrt(a'C a)) | let V = SSE / sigma^2"
T_PARTS = f"{Z_AND_V} | Z ~ N(0, 1) | V ~ chi2(n - p - 1)"
U_AND_V = "let U = (SSE_red - SSE) / sigma^2 | let V = SSE / sigma^2"
F_PARTS = f"{U_AND_V} | U ~ chi2(r) # H0 | V ~ chi2(n - p - 1)"
EXTRA = "D Y = D (X_red beta_red + eps) = D eps # A1 H0 | SSE_red - SSE = Y'D Y = (D Y)'(D Y) = eps'D eps"
GENERAL = "g = L (beta_hat - beta) = B'eps # H0 | let P = B G^-1 B' | g'G^-1 g = eps'P eps"
GAP = "Var(a'beta_tilde) - Var(a'beta_hat)"
VARIANCES = "Var(a'beta_tilde) = a'Var(beta_tilde) a = Var(a'beta_hat) + sigma^2 a'D D'a"


def checked(name, lines):
    """The lines have bars between them."""
    return check(f"derive_{name}", lines.replace(" | ", "\n"))


SOUND = [
    ("normal_estimates", "Y ~ N_n(X beta, sigma^2 I_n) # A1-A5 | beta_hat = W Y | beta_hat ~ Normal(beta, sigma^2 C)"),
    ("normal_estimates", "beta_hat = beta + W eps ~ N(beta, W sigma^2 I W') # A5 | = N(beta, sigma^2 (X'X)^-1)"),
    (
        "normal_estimates",
        "Z = eps/sigma | Z ~ N(0, I) # A5 | beta_hat = beta + sigma W Z | beta_hat ~ MVN(beta, sigma^2 C)",
    ),
    (
        "normal_estimates",
        r"\varepsilon \sim \mathcal{N}(0, \sigma^2 I) # A5"
        r" | \hat\beta - \beta = W\varepsilon \sim \mathcal N(0, \sigma^2 C)"
        r" | \hat\beta \sim N_{p+1}\left(\beta, \sigma^2 (X^\top X)^{-1}\right)",
    ),
    (
        "normal_estimates",
        "beta_hat = W Y | beta_hat is normal # A5 | E[beta_hat] = beta | Var(beta_hat) = sigma^2 C"
        " | beta_hat is distributed as N(beta, sigma^2 C)",
    ),
    ("normal_estimates", "eps_i ~ iid N(0, sigma^2) # A5 | eps ~ N(0, sigma^2 I) | β̂ ∼ N(β, σ²C)"),
    ("chi_squared", "SSE/sigma^2 = eps'M eps/sigma^2 ~ chi2(n-p-1) # A5"),
    ("chi_squared", "let Z = eps/sigma ~ N(0, I) # A5 | SSE/sigma^2 = Z'M Z | Z'M Z ~ chi^2_{n-p-1}"),
    ("chi_squared", "eps'M eps / sigma^2 ~ chisq(n - p - 1) # A5 | SSE / sigma^2 ~ χ²(n − p − 1)"),
    (
        "chi_squared",
        "SSE = eps'M eps | M is symmetric and idempotent, with trace n-p-1 | SSE ~ sigma^2 chi2_{n-p-1} # A5",
    ),
    ("chi_squared", r"SSE = eps'M eps | (n-p-1) s^2/sigma^2 \sim \chi_{n-p-1}^2 # A5"),
    (
        "chi_squared",
        "SSE/sigma^2 = eps'M eps/sigma^2 ~ chi2(tr(M)) # A5 | tr(M) = n - p - 1 | SSE/sigma^2 ~ chi2(n-p-1)",
    ),
    (
        "chi_squared",
        "e = M eps | e ~ N(0, sigma^2 M) # A5 | M^2 = M | rank(M) = n-p-1 | e'e/sigma^2 ~ chisq(df = n-p-1)",
    ),
    (
        "chi_squared",
        "Y ~ N(X beta, sigma^2 I) # A5 | SSE = (M Y)'(M Y) = Y'M Y | M X = 0"
        " | SSE/sigma^2 is chi-squared with n-p-1 degrees of freedom",
    ),
    ("independence", "beta_hat ⊥ e # A5 | beta_hat ⊥ SSE"),
    (
        "independence",
        "beta_hat and e are jointly normal # A5 | Cov(e, beta_hat) = 0 | e indep beta_hat"
        " | s is independent of beta_hat",
    ),
    (
        "independence",
        r"eps ~ N(0, sigma^2 I) # A5 | Cov(W eps, M eps) = W Var(eps) M = sigma^2 W M = 0 # A3 A4"
        r" | W eps \perp M eps | \hat\beta \perp e'e",
    ),
    ("independence", "beta_hat = W Y | SSE = eps'M eps | W M = 0 | beta_hat and SSE are independent # A5"),
    (
        "independence",
        "beta_hat and e are jointly normal and uncorrelated # A5 | beta_hat, e independent | beta_hat _||_ s^2",
    ),
    ("t", f"{T_PARTS} | Z ⊥ V | Z / sqrt(V/(n-p-1)) ~ t_{{n-p-1}}"),
    ("t", f"{T_PARTS} | beta_hat and SSE are independent | {T} ~ t(n - p - 1)"),
    (
        "t",
        "a'beta_hat ~ N(a'beta, sigma^2 a'C a) | Z = a'(beta_hat - beta)/sqrt(sigma^2 a'C a) ~ N(0,1) | k = n - p - 1"
        " | V = k s^2/sigma^2 ~ chi2(k), independent of Z | T = Z/sqrt(V/k) | = Z sigma/s | ~ t_k",
    ),
    ("t", f"{Z_AND_V} | Z ~ N(0,1) and V ~ chi2(n-p-1) are independent | {T} has a t distribution with n-p-1 df"),
    (
        "t",
        "let Z = (a'beta_hat - E[a'beta_hat])/sqrt(Var(a'beta_hat)) | Z is standard normal | Z indep of s"
        " | Z/(s/sigma) ~ t(n-p-1) | Z = (a'beta_hat - a'beta)/sqrt(Var(a'beta_hat))"
        " = (a'beta_hat - a'beta)/sqrt(sigma^2 a'C a)"
        f" | Z/(s/sigma) = {T}",
    ),
    ("t_test", f"{T} ~ t(n-p-1) | (a'beta_hat - c) / (s sqrt(a'C a)) ~ t(n-p-1) # under H_0"),
    ("extra_chi_squared", f"{EXTRA} | tr(D) = p + 1 - q = r | (SSE_red - SSE)/sigma^2 ~ chi2_r # A5"),
    (
        "extra_chi_squared",
        "SSE_red - SSE = Y'D Y | D X beta = 0 # H0 | tr(D) = r | D D = D | Y'D Y/sigma^2 ~ chi2(r) # A5",
    ),
    (
        "extra_chi_squared",
        "D Y ~ N(0, sigma^2 D) # A5 H0 | SSE_red - SSE = Y'D Y = ||D Y||^2 | tr(D) = r | ||D Y||^2/sigma^2 ~ chi2(r)",
    ),
    (
        "extra_chi_squared",
        "Y = X_red beta_red + eps # H0 | SSE_red = (X_red beta_red + eps)'(I - H_red)(X_red beta_red + eps)"
        " | = eps'(I - H_red) eps | SSE = eps'(I - H) eps | SSE_red - SSE = eps'(H - H_red) eps | tr(H - H_red) = r"
        " | (SSE_red - SSE)/sigma^2 ~ chi2(r) # A5",
    ),
    ("extra_independent", "D (I - H) = 0 | SSE_red - SSE = Y'D Y | Y'D Y and SSE are independent # A5"),
    ("f", f"{F_PARTS} | V is independent of U | (U/r)/(V/(n-p-1)) ~ F_{{r, n-p-1}}"),
    (
        "f",
        "SSE/sigma^2 ~ chi2(n-p-1) | (SSE_red - SSE)/sigma^2 ~ chi2(r) # null hypothesis | SSE_red - SSE ⊥ SSE"
        " | F = (SSE_red - SSE)/(r s^2) ~ F(r, n-p-1)",
    ),
    (
        "prediction_t",
        "Y_0 ~ N(mu_0, sigma^2) # A5 | Y_hat_0 ~ N(mu_0, sigma^2 h_0) | Y_0 and Y_hat_0 are independent"
        " | Y_0 - Y_hat_0 ~ N(0, sigma^2 + sigma^2 h_0) | Y_0 indep SSE | Y_hat_0 indep SSE | Y_0 - Y_hat_0 indep SSE"
        " | (Y_0 - Y_hat_0)/(s sqrt(1 + h_0)) ~ t(n-p-1)",
    ),
    (
        "general_f",
        "g ~ N(0, sigma^2 G) # H0 | Z = G^(-1/2) g/sigma ~ N(0, I_r) | U = Z'Z ~ chi2(r) | g and s^2 are independent"
        " | g'G^-1 g/(r s^2) ~ F(r, n-p-1)",
    ),
    (
        "general_f",
        "L beta_hat ~ N(L beta, sigma^2 G) | g'G^-1 g/sigma^2 ~ chi2(r) # H0 | g ⊥ SSE"
        " | g'G^-1 g/(r s^2) ~ F(r, n-p-1)",
    ),
    ("normal_estimates", r"Y \mid X \sim N(X\beta, \sigma^2 I_n) # A5 | beta_hat|X ~ N(beta, sigma^2 C)"),
    ("t", f"{T_PARTS} | Z ⊥ s2 | {T} ~ N(0,1) / sqrt(chi2(n-p-1) / (n-p-1)) = t(n-p-1)"),
    ("f", f"{F_PARTS} | U ⊥ V | (U/r) / (V/(n-p-1)) ~ (chi2_r/r) / (chi2_{{n-p-1}}/(n-p-1)) = F(r, n-p-1)"),
    ("extra_chi_squared", "SSE_red - SSE = Y'D Y = eps'D eps # H0 | tr(D) = r | eps'D eps ~ sigma^2 chi2(r) # A5"),
    ("gauss_markov", "Var(a'beta_tilde) = Var(a'beta_hat) + sigma^2 a'D D'a >= Var(a'beta_hat)"),
    ("gauss_markov", "D D' >= 0 | Var(beta_tilde) >= Var(beta_hat) | Var(a'beta_tilde) >= Var(a'beta_hat)"),
    ("gauss_markov", f"{VARIANCES} >= Var(a'beta_hat)"),
    ("gauss_markov", f"{VARIANCES} | a'D D'a = ||D'a||^2 ≥ 0 | Var(a'beta_hat) <= Var(a'beta_tilde)"),
    (
        "gauss_markov",
        r"Var(a'beta_tilde) - Var(a'beta_hat) = a'(Var(beta_tilde) - Var(beta_hat)) a | = sigma^2 (D'a)'(D'a) | \geq 0",
    ),
    (
        "gauss_markov",
        "Var(a'beta_tilde) = a'Var(beta_tilde) a = sigma^2 a'(C + D D') a | >= sigma^2 a'C a = Var(a'beta_hat)",
    ),
]


@pytest.mark.parametrize(("name", "lines"), SOUND)
def test_a_sound_proof_passes(name, lines):
    verdict = checked(name, lines)
    assert verdict.is_right, verdict.message


@pytest.mark.parametrize(
    ("name", "lines", "rule"),
    [
        ("chi_squared", "eps ~ N(0, sigma^2 I) # A5", "The errors are normal (A3, A4, A5)"),
        ("chi_squared", "Y ~ N(X beta, sigma^2 I) # A5", "A linear map of the normal errors is normal (A3, A4, A5)"),
        ("chi_squared", "Y is normal # A5 | e ~ N(0, sigma^2 M)", "A linear map of a normal vector is normal; line 1"),
        (
            "chi_squared",
            "eps'H eps / sigma^2 ~ chi2(p + 1) # A5",
            "The projection lemma; HH = H; tr(H) = p + 1 (A3, A4, A5)",
        ),
        ("t", "s^2 ~ sigma^2 chi2(n - p - 1) / (n - p - 1)", "A known result"),
        (
            "t",
            f"{T_PARTS} | eps'M eps / sigma^2 ~ chi2(n-p-1)",
            "Equal things have one distribution; line 4; HH = H; e = (I − H)ε",
        ),
        ("t", f"{T_PARTS} | Z^2 ~ chi2(1)", "A sum of squares of independent standard normals is χ²; line 3"),
        (
            "t",
            f"{T_PARTS} | Z^2 ~ chi2(1) | Z ⊥ V | Z^2 + V ~ chi2(n - p)",
            "Independent χ² variables add, and so do their degrees of freedom; lines 4, 5 and 6",
        ),
        (
            "prediction_t",
            "eps_0 is normal # A5 | eps_0 - Y_hat_0 is normal",
            "A sum of independent normal variables is normal; line 1; β̂ ∼ N(β, σ²C); ε₀ and ε are independent",
        ),
        ("t", f"{T_PARTS} | Z ⊥ V | {T} ~ t(n - p - 1)", "The definition of t; lines 3, 4 and 5"),
        ("f", f"{F_PARTS} | U ⊥ V | {GOALS['f']}", "The definition of F; lines 3, 4 and 5 (H0)"),
        (
            "independence",
            "Y is normal # A5 | e ⊥ beta_hat",
            "Jointly normal and uncorrelated means independent; line 1; Cov(β̂, e) = 0",
        ),
        ("independence", "e ⊥ beta_hat # A5 | s ⊥ Y_hat", "Functions of independent things are independent; line 1"),
        (
            "independence",
            "H M = 0 | eps'H eps ⊥ SSE # A5",
            "If AB = 0, then functions of Aε and of Bᵀε are independent; line 1 (A3, A4, A5)",
        ),
        ("gauss_markov", "a'C a + a'D D'a >= a'C a", "A sum of squares is never negative"),
    ],
)
def test_the_reason_names_the_rule_and_what_it_rests_on(name, lines, rule):
    assert checked(name, lines).proof[-1].reason == rule


@pytest.mark.parametrize(
    ("name", "lines", "cause"),
    [
        ("t", "beta ~ N(beta_hat, sigma^2 C)", Cause.NOT_RANDOM),
        ("t", "beta_hat ~ N(beta, s^2 C)", Cause.RANDOM_PARAMETER),
        ("t", "SSE ~ N(0, 1)", Cause.NOT_NORMAL),
        ("t", f"{T} ~ N(0, 1)", Cause.S_FOR_SIGMA),
        ("f", "(SSE_red - SSE) / s^2 ~ chi2(r) # H0", Cause.S_FOR_SIGMA),
        ("t", f"{Z_AND_V} | Z ~ t(n - p - 1)", Cause.SIGMA_FOR_S),
        ("t", "beta_hat ~ N(0, sigma^2 C)", Cause.WRONG_MEAN),
        ("t", "beta_hat ~ N(beta, sigma^2 X'X)", Cause.WRONG_VARIANCE),
        ("t", "a'beta_hat ~ N(a'beta, sigma sqrt(a'C a))", Cause.STANDARD_DEVIATION),
        ("t", "e ~ N(0, sigma^2 I) # A5", Cause.SINGULAR_VARIANCE),
        ("t", "beta_hat ~ N(beta, C)", Cause.SIGMA_SQUARED_MISSING),
        ("chi_squared", "SSE ~ chi2(n - p - 1)", Cause.SIGMA_SQUARED_MISSING),
        ("chi_squared", "eps'(I + H) eps / sigma^2 ~ chi2(n + p + 1) # A5", Cause.NOT_CHI_SQUARED),
        ("chi_squared", "Y'Y / sigma^2 ~ chi2(n) # A5", Cause.NOT_CENTRED),
        ("t", "a'beta_hat / (s sqrt(a'C a)) ~ t(n - p - 1)", Cause.NOT_CENTRED),
        ("chi_squared", "SSE / sigma^2 ~ chi2(n - p)", Cause.WRONG_DEGREES),
        # Each of these three is right at one of the sizes that the checker tries, or at two.
        ("chi_squared", "eps'M eps / sigma^2 ~ chi2(p + 1) # A5", Cause.WRONG_DEGREES),
        ("chi_squared", "eps'M eps / sigma^2 ~ chi2(3) # A5", Cause.WRONG_DEGREES),
        ("f", f"{U_AND_V} | U ~ chi2(q - 1) # H0", Cause.WRONG_DEGREES),
        ("t", f"{T_PARTS} | Z ⊥ V | {T} ~ t(n - 1)", Cause.WRONG_DEGREES),
        ("f", f"{F_PARTS} | U ⊥ V | (U/r) / (V/(n-p-1)) ~ F(n-p-1, r)", Cause.SWAPPED_DEGREES),
        ("chi_squared", "s^2 / sigma^2 ~ chi2(n - p - 1)", Cause.WRONG_FACTOR),
        ("t", f"{T_PARTS} | Z ⊥ V | Z / sqrt(V) ~ t(n - p - 1)", Cause.WRONG_FACTOR),
        ("f", f"{F_PARTS} | U ⊥ V | U / V ~ F(r, n - p - 1)", Cause.WRONG_FACTOR),
        ("t", f"{T_PARTS} | Z ⊥ V | Z / (V / (n-p-1)) ~ t(n - p - 1)", Cause.NOT_A_RATIO),
        ("independence", "Y and e are independent # A5", Cause.DEPENDENT),
        ("t", "(a'beta_hat - a'beta) / sqrt(a'C a eps'eps / n) ~ t(n)", Cause.DEPENDENT),
        ("f", "SSE_red and SSE are independent", Cause.ONE_CONTAINS_THE_OTHER),
        ("f", "((SSE_red - SSE)/r) / (SSE_red/(n - q)) ~ F(r, n - q) # H0", Cause.ONE_CONTAINS_THE_OTHER),
        ("gauss_markov", f"{VARIANCES} <= Var(a'beta_hat)", Cause.WRONG_DIRECTION),
        ("gauss_markov", "eps'H eps >= sigma^2", Cause.NO_INEQUALITY),
        ("gauss_markov", f"{VARIANCES} > Var(a'beta_hat)", proof.STRICT_INEQUALITY),
        ("gauss_markov", "Var(a'beta_tilde) = a'Var(beta_tilde) a >= Var(a'beta_hat)", proof.NOT_A_SUM_OF_SQUARES),
        ("gauss_markov", f"sigma^2 ||D'a||^2 >= 0 | {GOALS['gauss_markov']}", proof.NOT_A_SUM_OF_SQUARES),
        ("gauss_markov", f"{GAP} = sqrt({GAP})^2 >= 0", proof.NOT_A_SUM_OF_SQUARES),
        ("gauss_markov", f"{GAP} = ||{GAP}|| >= 0", proof.NOT_A_SUM_OF_SQUARES),
        ("independence", "Cov(beta_hat, SSE) = 0", proof.COVARIANCE_OF_SQUARES),
    ],
)
def test_a_mistake_is_named_on_its_own_line(name, lines, cause):
    verdict = checked(name, lines)
    assert (verdict.cause, verdict.credit) == (cause, 0), verdict.message
    assert verdict.proof[-1].is_fault


@pytest.mark.parametrize(
    ("name", "lines", "gap"),
    [
        ("normal_estimates", "Var(beta_hat) = sigma^2 C | beta_hat ~ N(beta, sigma^2 C) # A5", Gap.NORMAL_VECTOR),
        ("normal_estimates", "beta_hat - beta ~ N(0, sigma^2 C) # A5", Gap.NORMAL_VECTOR),
        ("chi_squared", "M M = M | tr(M) = n - p - 1 | SSE / sigma^2 ~ chi2(n - p - 1) # A5", Gap.QUADRATIC_FORM),
        ("extra_chi_squared", "SSE_red - SSE = Y'D Y | tr(D) = r | Y'D Y / sigma^2 ~ chi2(r) # A5 H0", Gap.ZERO_MEAN),
        ("general_f", f"{GENERAL} | tr(P) = r | eps'P eps / sigma^2 ~ chi2(r) # A5", Gap.IDEMPOTENT),
        ("general_f", f"{GENERAL} | P' = P | P P = P | eps'P eps / sigma^2 ~ chi2(r) # A5", Gap.TRACE),
        (
            "extra_chi_squared",
            f"tr(D) = r | eps'D eps / sigma^2 ~ chi2(r) # A5 | {GOALS['extra_chi_squared']} # H0",
            Gap.EQUALITY,
        ),
        ("t", f"{Z_AND_V} | V ~ chi2(n - p - 1) | Z ⊥ V | {GOALS['t']}", Gap.NORMAL_NUMERATOR),
        ("general_f", f"g ~ N(0, sigma^2 G) # H0 | g ⊥ s | {GOALS['general_f']}", Gap.CHI_SQUARED_NUMERATOR),
        ("t", f"{T_PARTS} | {GOALS['t']}", Gap.INDEPENDENCE),
        ("t", f"{T_PARTS} | Cov(beta_hat, e) = 0 | Z / sqrt(V / (n-p-1)) ~ t(n-p-1) # A5", Gap.INDEPENDENCE),
        ("f", f"{F_PARTS} | {GOALS['f']}", Gap.INDEPENDENCE),
        ("f", f"SSE_red - SSE ⊥ SSE | {GOALS['f']} # H0", Gap.CHI_SQUARED_NUMERATOR),
        ("extra_independent", f"beta_hat ⊥ SSE | {GOALS['extra_independent']}", Gap.FUNCTIONS),
        ("normal_estimates", "beta_hat and e are independent # A5", Gap.ZERO_COVARIANCE),
        ("independence", "Cov(beta_hat, e) = 0 | beta_hat and SSE are independent # A5", Gap.INDEPENDENT_VECTORS),
    ],
)
def test_a_true_line_that_no_rule_gives_is_told_what_is_missing(name, lines, gap):
    verdict = checked(name, lines)
    assert verdict.credit == 0 and verdict.proof[-1].is_fault
    assert gap[1:] in verdict.message


@pytest.mark.parametrize(
    ("name", "lines", "cause"),
    [
        ("chi_squared", "SSE / sigma^2 = eps'M eps / sigma^2 ~ chi2(n - p - 1) # A3 A4", proof.NORMALITY_NOT_CITED),
        ("independence", "Cov(beta_hat, e) = 0 | beta_hat ⊥ e | beta_hat ⊥ SSE", proof.UNCORRELATED_IS_NOT_INDEPENDENT),
        (
            "independence",
            "beta_hat is normal | e is normal # A5 | beta_hat ⊥ e | beta_hat ⊥ SSE",
            proof.UNCORRELATED_IS_NOT_INDEPENDENT,
        ),
        ("extra_independent", f"D Y ⊥ e | {GOALS['extra_independent']}", proof.UNCORRELATED_IS_NOT_INDEPENDENT),
        ("f", f"{F_PARTS.replace('# H0', '')} | U ⊥ V | {GOALS['f']}", proof.NULL_HYPOTHESIS_NOT_CITED),
        ("t_test", f"(a'beta_hat - c) / (s sqrt(a'C a)) = {T} ~ t(n - p - 1)", proof.NULL_HYPOTHESIS_NOT_CITED),
    ],
)
def test_a_whole_proof_that_lacks_a_citation_earns_half(name, lines, cause):
    verdict = checked(name, lines)
    assert (verdict.is_right, verdict.cause, verdict.credit) == (False, cause, 0.5)


@pytest.mark.parametrize("name", GOALS)
def test_the_goal_cannot_be_quoted_repeated_or_renamed(name):
    goal = GOALS[name]
    attempts = [goal, f"{goal} | {goal}", f"H H = H | {goal}"]
    subject, sign, distribution = goal.partition("~")
    if sign:
        attempts += [
            f"let Q = {subject} | Q ~ {distribution} | {goal}",
            f"let Q = 2 ({subject}) | {subject} = Q / 2 ~ {distribution}",
        ]
    for lines in attempts:
        assert checked(name, f"{lines} | ".replace(" | ", " # A5 H0 | ")).credit == 0, lines


@pytest.mark.parametrize("name", GOALS)
def test_an_outline_does_not_pass_without_its_gaps(name):
    lines = catalogue()[f"derive_{name}"].outline.splitlines()
    assert checked(name, "\n".join(line for line in lines if "..." not in line)).credit == 0


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("normal_estimates", f"2 beta_hat ~ N(2 beta, 4 sigma^2 C) # A5 | {GOALS['normal_estimates']}"),
        ("chi_squared", "SSE ~ sigma^2 chi2(n - p - 1) # A5 | SSE / sigma^2 ~ chi2(n - p - 1)"),
        ("independence", "beta_hat - beta ⊥ s^2 # A5 | beta_hat ⊥ SSE"),
    ],
)
def test_the_goal_rescaled_is_circular(name, lines):
    assert checked(name, lines).cause == proof.QUOTES_THE_GOAL


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("chi_squared", "let SSE = eps'M eps | SSE / sigma^2 ~ chi2(n - p - 1) # A5"),
        ("normal_estimates", "beta_hat = W Y ~ N(E[beta_hat], Var(beta_hat)) # A5"),
        ("independence", "beta_hat and e are independent # A5"),
        ("t", f"{T_PARTS} | Z ⊥ V"),
        ("gauss_markov", f"{VARIANCES} >= 0"),
    ],
)
def test_a_proof_that_stops_short_is_told_to_continue(name, lines):
    verdict = checked(name, lines)
    assert verdict.credit == 0 and "Continue to" in verdict.message


def test_the_new_lines_are_typeset():
    verdict = checked("t", f"{T_PARTS} | Z indep V | beta_hat, e jointly normal | 1 + a'C a >= 1 | V ~ chisq_1")
    assert [row.step for row in verdict.proof[2:]] == [
        "Z ∼ N(0, 1)",
        "V ∼ χ²(n − p − 1)",
        "Z and V are independent",
        "β̂ and e are jointly normal",
        "1 + aᵀCa ≥ 1",
        "V ∼ χ²(1)",
    ]
    assert "<i>Z</i> and <i>V</i> are independent" in verdict_card("derive_t", verdict).html()


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"goal": "SSE / sigma^2 ~ chi2(n)"}, "degrees of freedom are not n"),
        ({"goal": "Y is normal", "known": ["Y and e are independent"]}, "correlated"),
        ({"start": "Y", "goal": "Y is normal"}, "give only the goal"),
        ({"goal": "H"}, "Give a start and a goal"),
        ({"goal": "Y = X beta + eps ~ N(X beta, sigma^2 I)"}, "one claim"),
    ],
)
def test_an_author_is_told_of_a_faulty_claim(details, words):
    with pytest.raises(BadDerivation, match=words):
        _ = derivation(**details).derivation.setting


def test_errors_with_unequal_variances_can_be_normal():
    unequal = {"fixed": {"V": "diagonal n x n"}, "errors": "Var(eps) = V"}
    declared = derivation(goal="beta_hat ~ N(beta, W V W')", **unequal).derivation
    assert judge(declared, "Y ~ N(X beta, V)  # A5\nbeta_hat ~ N(beta, W V W')").is_right
    assert judge(declared, "Y ~ N(X beta, sigma^2 I)  # A5").cause == Cause.WRONG_VARIANCE


TERMS = st.sampled_from(
    ["e", "SSE", "s", "beta_hat", "H", "I", "0", "1", "n", "eps_i", "a'beta_hat", "Y'", "Var(e)", ""]
)
EXPRESSIONS = st.builds(
    str.format, st.sampled_from(["{}", "{}/{}", "{} - {}", "sqrt(-{}) {}", "({})^{}"]), TERMS, TERMS
)
CLAIMS = [
    "{} ~ N({}, {})",
    "{} ~ {} chi2({})",
    "{} ~ t_{}",
    "{} ~ F({}, {})",
    "{} ⊥ {}, {}",
    "{} >= {} < {}",
    "{} is normal",
]


@settings(max_examples=150, deadline=None)
@given(st.builds(str.format, st.sampled_from(CLAIMS), EXPRESSIONS, EXPRESSIONS, EXPRESSIONS))
def test_any_claim_gets_a_reply_and_no_pass(line):
    verdict = check("derive_t", line)
    assert verdict.message and verdict.credit == 0
