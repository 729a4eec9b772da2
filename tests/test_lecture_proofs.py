"""The lectures' proof tables, read from their own text and run through the derivation checker.

A table or a row that is not here only quotes a definition or a result, or is about something that the checker cannot
express: probabilities, eigenvectors, approximations, random draws of rows, block matrices, entries picked out by
words, or an inequality that does more than drop a sum of squares.
"""

import re
from pathlib import Path

import pytest

from autograder.checking.derivations.judge import judge
from autograder.checking.derivations.setting import Derivation
from autograder.exercises.results import (
    COVARIANCE,
    DISTRIBUTIONS,
    ESTIMATE_OF_SIGMA,
    EXTRA_SUM_OF_SQUARES,
    GEOMETRY,
    HAT_MATRIX,
    INDEPENDENCE,
    MEAN,
    MODEL,
    MOMENTS,
    NESTED,
    NEW_ROW,
    NEW_SURVEY,
    PARTIAL_F_TEST,
    PARTS_OF_F,
    PIVOT,
    PREDICTION,
    RESIDUAL_FORM,
    TWO_HATS,
    TWO_SURVEYS,
)

LECTURES = Path(__file__).resolve().parents[1] / "notebooks" / "source"
SQUARES = {"model": None, "fixed": {"A": "n x n", "B": "n x n", "c": "n x 1"}, "random": {"U": "n x 1"}}
MAPS = SQUARES | {"short": ["mu = E[U]"]}
QR = {"fixed": {"Q": "n x p + 1", "R": "p + 1 x p + 1"}, "define": ["X = Q R"], "given": ["Q'Q = I"]}
SUMS = ["Y_bar = ones'Y / n", "SST = ||Y - Y_bar ones||^2", "SSR = ||Y_hat - Y_bar ones||^2"]
HATS = NESTED | {"short": ["D = H - H_red", "SSE_red = Y'(I - H_red) Y"], "known": TWO_HATS}
PROJECTION = HATS | {"short": ["SSE_red = Y'(I - H_red) Y"], "define": [*NESTED["define"], "D = H - H_red"]}
PROJECTION["known"] = (*TWO_HATS, "D D = D", "D X_red = 0", "D (I - H) = 0")
PARTS = {"Z": "n x p + 1", "W": "n x q", "beta_Z": "p + 1 x 1", "beta_W": "q x 1"}
TWO_BLOCKS = {"fixed": PARTS, "model": "Y = Z beta_Z + W beta_W + eps"}
FWL = TWO_BLOCKS | {
    "define": ["M = I - Z (Z'Z)^-1 Z'", "beta_hat_W = (W'M W)^-1 W'M Y", "e = M Y - M W beta_hat_W"],
    "short": ["W_tilde = M W", "Y_tilde = M Y", "A = (W_tilde'W_tilde)^-1 W_tilde'"],
    "known": ["M M = M", "Z'e = 0", "W'e = 0", "Var(Y) = sigma^2 I"],
}
ONE_OUT = {
    "short": ["u = I_n", "d_i = e_i / (1 - h_ii)", "beta_hat_out = (X'X)^-1 X'(Y - d_i u_i)"],
    "known": GEOMETRY,
}
SHARES = {
    "model": None,
    "fixed": {"SSE": "1 x 1", "SST": "1 x 1"},
    "short": ["s = sqrt(SSE / (n - p - 1))", "s_Y = sqrt(SST / (n - 1))", "R = sqrt(1 - SSE / SST)"],
}
SHARES["short"] += ["R_adj = sqrt(1 - s^2 / s_Y^2)"]
GAP = {"fixed": {"L": "q x p + 1", "d": "q x 1"}, "short": ["g = L beta_hat - d", "G = L C L'"]}
UNDER_THE_NULL = {
    "fixed": {"L": "q x p + 1"},
    "define": ["d = L beta", "B = X C L'"],
    "short": GAP["short"],
    "known": MOMENTS,
}
RESTRICTED = GAP | {"define": ["beta_tilde = beta_hat - C L'G^-1 g"]}
ANOTHER_THAT_OBEYS = RESTRICTED | {"fixed": GAP["fixed"] | {"w": "p + 1 x 1"}, "given": ["L w = 0"]}
ONE_RESTRICTION = {
    "fixed": {"a": "p + 1 x 1", "d": "1 x 1", "s": "1 x 1"},
    "short": ["L = a'", *GAP["short"], "F = g'G^-1 g / s^2"],
}
#: What lectures 3 and 4 proved without A3.
WITHOUT_A3 = (*GEOMETRY, "beta_hat = beta + W eps", "e = (I - H) eps", "E[e] = 0")
UNEQUAL = {"fixed": {"Omega": "diagonal n x n"}, "errors": "Var(eps) = Omega", "known": WITHOUT_A3}
ENTRIES = UNEQUAL | {"short": ["sigma_i = sqrt(Omega_ii)"]}
MULTIPLIERS = ENTRIES | {"fixed": {"Omega": "diagonal n x n", "a": "n x 1"}, "before": "a'Omega a"}
WEIGHTED = {
    "fixed": {"S": "diagonal n x n"},
    "errors": "Var(eps) = sigma^2 (S S)^-1",
    "short": ["Lambda = S S", "X_tilde = S X", "Y_tilde = S Y", "eps_tilde = S eps"],
}
WEIGHTED_FIT = WEIGHTED | {
    "define": ["beta_hat_w = (X_tilde'X_tilde)^-1 X_tilde'Y_tilde"],
    "known": ["Var(beta_hat_w) = sigma^2 (X_tilde'X_tilde)^-1"],
}
RESAMPLE = {"fixed": {"N": "diagonal n x n"}, "define": ["beta_hat_N = (X'N X)^-1 X'N Y"]}
OPTIMISM = NEW_SURVEY | {"short": ["SSE_new = ||Y_new - Y_hat||^2"], "known": TWO_SURVEYS}
TWO_SUMS = {
    "model": None,
    "fixed": {"SSE": "1 x 1", "SSE_red": "1 x 1", "r": "1 x 1"},
    "short": ["F = ((SSE_red - SSE) / r) / (SSE / (n - p - 1))"],
}
ONE_ROW = {"fixed": {"u": "n x 1"}, "short": ["h = u'H u"], "given": ["u'u = 1"], "known": INDEPENDENCE}
INTERCEPT_ONLY = {
    "define": ["H_red = ones (ones'ones)^-1 ones'"],
    "short": [*SUMS, "Y_hat_red = H_red Y", "SSE_red = ||Y - Y_hat_red||^2"],
}
ONE_COLUMN = {
    "fixed": {"u": "p + 1 x 1"},
    "short": [*ESTIMATE_OF_SIGMA, "v = X C u", "D = v v' / (v'v)", "SSE_red = SSE + Y'D Y"],
    "spell": {r"\hat\beta_j": "(u'beta_hat)", "C_{jj}": "(u'C u)", "t_j": "t", "F =": "(SSE_red - SSE) / s^2 ="},
}
ONE_COLUMN["short"] += ["t = u'beta_hat / (s sqrt(u'C u))"]
NEW_COLUMN = {
    "fixed": {"z": "n x 1"},
    "short": ["u = (I - H) z", "c = u'e / (u'u)", "v = e - c u"],
    "known": GEOMETRY,
    "spell": {r"\mathrm{SSE}_+": "v'v", r"/ u^\top u": "/ (u'u)"},
}
TWO_SIZES = {
    "model": None,
    "fixed": {"s": "1 x 1", "s_1": "1 x 1", "s_Y": "1 x 1"},
    "short": ["SSE = (n - p - 1) s^2", "SSE_1 = (n - p - 2) s_1^2", "t = sqrt((SSE - SSE_1) / s_1^2)"],
    "spell": {"_+": "_1", r"R^2_{\mathrm{adj},+}": "(1 - s_1^2 / s_Y^2)", "R_adj^2": "(1 - s^2 / s_Y^2)"},
}
INFLUENCE = ONE_OUT | {"short": [*ONE_OUT["short"], *ESTIMATE_OF_SIGMA, "r_i = e_i / (s sqrt(1 - h_ii))"]}
DFFITS = ONE_OUT | {
    "fixed": {"s_out": "1 x 1"},
    "short": [*ONE_OUT["short"], "t_i = e_i / (s_out sqrt(1 - h_ii))"],
    "spell": {r"\mathrm{DFFITS}_i =": ""},
}
BIASED_ROW = NEW_ROW | {"fixed": NEW_ROW["fixed"] | {"delta": "1 x 1"}, "given": ["Y_0 = x_0'beta + delta + eps_0"]}
THREE_MODELS = {
    "model": None,
    "fixed": dict.fromkeys(["SSE_red", "SSE_full", "SSE_pub", "s"], "1 x 1"),
    "short": ["t_W = sqrt((SSE_full - SSE_pub) / s^2)", "F = (SSE_red - SSE_pub) / (2 s^2)"],
}
TWO_VECTORS = {"model": None, "fixed": {"u": "n x 1", "v": "n x 1"}, "short": ["c = u'v / ||v||^2"]}

#: The lecture, words from the table, the rows that are algebra, and the names and results that it may use. "before"
#: has lines that the table takes from its context, "from" the first line of a chain of equations, and "spell" the
#: checker's spelling of some symbols.
PROOFS = [
    (0, "Transposing swaps the indices", slice(None), SQUARES),
    (0, "Add the same numbers in another order", slice(None), SQUARES),
    (0, "Recognise the product", slice(None), MAPS),
    (0, "each on its own side", slice(None), MAPS),
    (0, "Reverse the transposed product", slice(None), MAPS),
    (0, "Substitute for $c$", slice(1, 3), TWO_VECTORS | {"before": "||u - c v||^2"}),
    (1, "Collect the terms in $X$", slice(None), {}),
    (2, "keeping the factors in order", slice(None), {}),
    (2, "Differentiate the expansion", slice(3), {}),
    (2, "is the SSE of", slice(None), {"short": ["d = b - beta_hat"], "known": ["X'e = 0"]}),
    (3, "Add and subtract $X\\hat\\beta$", slice(3), {"known": ["X'e = 0"]}),
    (3, "A matrix times its inverse is $I$", slice(None), {}),
    (3, "Write out the second", slice(None), {"known": ["H X = X"]}),
    (3, "is the inverse of the transpose", slice(None), {}),
    (3, "one row and one column for each coefficient", slice(None), {}),
    (3, "$I - H$ is symmetric |", slice(None), {"known": HAT_MATRIX}),
    (3, "Multiply out the squared length", slice(None), {"short": SUMS, "known": [*GEOMETRY, "ones'e = 0"]}),
    (3, "is invertible, so cancel it", slice(1), QR),
    (
        3,
        "is invertible, so cancel it",
        slice(1, 3),
        QR | {"random": {"beta_hat": "p + 1 x 1"}, "from": "R'R beta_hat = R'Q'Y"},
    ),
    (3, "Both pairs cancel", slice(None), QR | {"before": "H = X (X'X)^-1 X' = Q R (R'Q'Q R)^-1 R'Q'"}),
    (3, "they stretch every vector equally", slice(1), QR | {"fixed": QR["fixed"] | {"v": "p + 1 x 1"}}),
    (4, "A matrix times its inverse |", slice(None), {"known": MODEL}),
    (4, "Cancel one inverse", slice(None), {"known": MEAN}),
    (4, "is symmetric and idempotent", slice(None), {"known": COVARIANCE}),
    (4, "has mean zero", slice(None), {"known": MOMENTS}),
    (6, "as in result 4 of lecture 5", slice(3), {"fixed": {"a": "p + 1 x 1"}, "known": MOMENTS}),
    (7, "This is where we use nesting", slice(None), HATS | {"known": (*INDEPENDENCE, "H_red H_red = H_red")}),
    (7, "Both hat matrices leave", slice(None), HATS | {"short": ["D = H - H_red", "r = p + 1 - q"]}),
    (7, "The identity matrices cancel", slice(None), PROJECTION),
    (7, "The definition of SST", slice(3), INTERCEPT_ONLY),
    (7, "picks out entry $j$", slice(3), ONE_COLUMN),
    (7, "picks out entry $j$", slice(4, None), ONE_COLUMN),
    (8, "The numerator of the fraction", slice(None), SHARES),
    (8, "This $c$ makes", slice(1, None), NEW_COLUMN),
    (8, "Each SSE is its degrees of freedom", slice(None), TWO_SIZES),
    (9, "The normal equations of the full regression", slice(None), FWL | {"known": [*FWL["known"], "W'M e = 0"]}),
    (9, "cancels one inverse", slice(None), FWL | {"known": [*FWL["known"], "beta_hat_W = A Y"]}),
    (
        9,
        "Substitute the long model",
        slice(None),
        TWO_BLOCKS | {"short": ["beta_hat_short = (Z'Z)^-1 Z'Y", "D = (Z'Z)^-1 Z'W"]},
    ),
    (9, "It is a regression on $Z$ alone", slice(1, 3), FWL | {"fixed": PARTS | {"b": "q x 1"}}),
    (10, "Both are linear maps of $Y$", slice(None), {"known": INDEPENDENCE}),
    (10, "first identity**", slice(None), ONE_OUT),
    (
        10,
        "third identity**",
        slice(None),
        ONE_OUT | {"short": [*ONE_OUT["short"], "SSE_out = ||(I - H)(Y - d_i u_i)||^2"]},
    ),
    (10, "Cancel, and recognise the leverage", slice(1, None), INFLUENCE),
    (10, "The definition of $t_i$", slice(None), DFFITS),
    (11, "is fixed, and $\\hat\\beta$ is unbiased", slice(None), NEW_ROW | {"known": INDEPENDENCE}),
    (11, "even in a difference", slice(None), NEW_ROW | {"known": PREDICTION, "allowed": 3}),
    (11, "The other two parts still have mean zero", slice(1), BIASED_ROW),
    (12, "Divide the first line by", slice(None), THREE_MODELS),
    (13, "Solve for $s_Y$", slice(None), SHARES),
    (
        13,
        "Invert each factor, and reverse",
        slice(2, 4),
        {"model": None, "fixed": {"S": "symmetric q x q", "D": "diagonal q x q"}, "short": ["K = (D S D)^-1"]},
    ),
    (14, "meets its own inverse", slice(None), {"fixed": {"T": "p + 1 x p + 1"}}),
    (14, "plays no part", slice(None), GAP | {"known": MOMENTS}),
    (14, "the only use of $H_0$", slice(None), UNDER_THE_NULL),
    (14, "The standard error of a combination", slice(1), ONE_RESTRICTION),
    (14, "which cancels one inverse", slice(None), RESTRICTED),
    (14, "The cross term is zero", slice(4), ANOTHER_THAT_OBEYS),
    (15, "This is where lecture 4 put", slice(None), UNEQUAL),
    (15, "Multiply and divide by", slice(1, 2), MULTIPLIERS),
    (15, "Cycle the trace", slice(None), ENTRIES),
    (15, "The weights are right", slice(None), WEIGHTED),
    (15, "Least squares on the rescaled data", slice(None), WEIGHTED_FIT),
    (15, "A row that is drawn twice", slice(2), RESAMPLE),
    (15, "Move both copies of $C$", slice(None), ONE_OUT | {"spell": {r"\mathrm{HC3} =": ""}}),
    (16, "Add 1 to each side", slice(1, 3), TWO_SUMS),
    (16, "A number is its own trace", slice(None), {"known": INDEPENDENCE}),
    # Only the algebra: the rows with expectations are argued in words, or are too large for one check.
    (16, "The means cancel", slice(0, 3, 2), OPTIMISM),
    (16, "Equate the two", slice(2, 4), ONE_OUT),
    (16, "A fixed linear map of $e$", slice(None), ONE_ROW),
]


ANOTHER_ESTIMATOR = {
    "fixed": {"B": "p + 1 x n", "a": "p + 1 x 1"},
    "given": ["B X = I"],
    "short": ["D = B - W", "beta_tilde = B Y"],
    "known": MOMENTS,
}
COMBINATION = {"fixed": {"a": "p + 1 x 1"}, "short": ESTIMATE_OF_SIGMA, "known": DISTRIBUTIONS}
ONE_TEST = COMBINATION | {"given": ["c = a'beta  # H0"], "known": PIVOT}
ONE_TEST["short"] = [*ESTIMATE_OF_SIGMA, "t = (a'beta_hat - c) / (s sqrt(a'C a))"]
PREDICTING = NEW_ROW | {"short": [*NEW_ROW["short"], *ESTIMATE_OF_SIGMA]}
PREDICTING["known"] = [*dict.fromkeys([*PREDICTION, *DISTRIBUTIONS])]
U_AND_V = "let U = (SSE_red - SSE) / sigma^2\nlet V = SSE / sigma^2"
T = "t(n - p - 1)"

#: Tables that end in a distribution, an independence or an inequality. Each entry has the lecture, words from the
#: table, the rows, the goal and the setting. "before" and "spell" are as above.
WHOLE_PROOFS = [
    (0, "It is a sum of squares", slice(None), "v'Z'Z v >= 0", {"fixed": {"Z": "n x q", "v": "q x 1"}}),
    (1, "a normal vector plus a constant", slice(None), "Y ~ N(X beta, sigma^2 I)", {}),
    (
        4,
        "Both estimators are unbiased",
        slice(None),
        "Var(a'beta_tilde) >= Var(a'beta_hat)",
        ANOTHER_ESTIMATOR,
    ),
    (5, "The least squares formula", slice(None), "beta_hat ~ N(beta, sigma^2 C)", {"known": MODEL}),
    (5, "is idempotent and symmetric", slice(None), "SSE / sigma^2 ~ chi2(n - p - 1)", {"known": RESIDUAL_FORM}),
    (
        5,
        "Both are fixed matrices times",
        slice(1, None),
        "beta_hat and sigma_hat^2 are independent",
        {"short": ESTIMATE_OF_SIGMA, "known": MOMENTS},
    ),
    (5, "Result 1, standardized", slice(1, 6), f"(a'beta_hat - a'beta) / (s sqrt(a'C a)) ~ {T}", COMBINATION),
    (
        6,
        "The first term is the pivot",
        slice(None),
        f"t ~ {T}",
        ONE_TEST
        | {
            "before": "let T = (a'beta_hat - a'beta) / (s sqrt(a'C a))",
            "spell": {r"\mathrm{se}(\hat\beta_j)": "s sqrt(a'C a)", r"\hat\beta_j": "a'beta_hat", r"\beta_j": "a'beta"},
        },
    ),
    (
        7,
        "so the reduced model holds",
        slice(None),
        "(SSE_red - SSE) / sigma^2 ~ chi2(r)",
        PARTIAL_F_TEST | {"known": [*EXTRA_SUM_OF_SQUARES, "tr(D) = r", "SSE_red - SSE = ||D Y||^2"]},
    ),
    (
        7,
        "Both are linear transformations of the normal vector",
        slice(None),
        "SSE_red - SSE and SSE are independent",
        PARTIAL_F_TEST | {"known": [*TWO_HATS, "D (I - H) = 0", "SSE_red - SSE = ||D Y||^2"], "before": U_AND_V},
    ),
    (
        7,
        "Substitute for the two sums of squares",
        slice(None),
        "((SSE_red - SSE) / r) / (SSE / (n - p - 1)) ~ F(r, n - p - 1)",
        PARTIAL_F_TEST
        | {
            "known": PARTS_OF_F,
            "before": f"{U_AND_V}\nlet F = ((SSE_red - SSE) / r) / s^2\nU ~ chi2(r)  # H0\nU and V are independent",
        },
    ),
    (
        10,
        "applied to the other $n - 1$ observations",
        slice(None),
        "t ~ t(n - p - 2)",
        {
            "fixed": {"u": "n x 1"},
            "given": ["u'u = 1"],
            "short": [
                *("h = u'H u", "d = u'e / (1 - h)", "s_out = sqrt((SSE - d^2 (1 - h)) / (n - p - 2))"),
                "t = u'e / (s_out sqrt(1 - h))",
            ],
            "known": [*MOMENTS, "e is normal", "(n - p - 2) s_out^2 / sigma^2 ~ chi2(n - p - 2)", "d indep s_out"],
            "spell": {"d_i": "d", "t_i": "t", "h_{ii}": "h", "s_{(i)}": "s_out"},
        },
    ),
    (11, "with the mean and variance above", slice(4), f"(Y_hat_0 - mu_0) / (s sqrt(h_0)) ~ {T}", PREDICTING),
    (
        11,
        "so the same degrees of freedom",
        slice(3),
        f"(Y_0 - Y_hat_0) / (s sqrt(1 + h_0)) ~ {T}",
        PREDICTING
        | {
            "known": [*PREDICTING["known"], "Var(Y_0 - Y_hat_0) = sigma^2 (1 + h_0)", "eps_0 and eps are independent"],
            "before": "let V = SSE / sigma^2",
        },
    ),
    (
        14,
        "for a design matrix with $r$ columns",
        slice(None),
        "g'G^-1 g / (r s^2) ~ F(r, n - p - 1)",
        {
            "fixed": {"L": "q x p + 1"},
            "short": ["r = q", *GAP["short"], "B = X C L'", "P = B (B'B)^-1 B'", *ESTIMATE_OF_SIGMA],
            "given": ["d = L beta  # H0"],
            "known": DISTRIBUTIONS,
            "before": "let F = g'G^-1 g / (r s^2)\ng = L (beta_hat - beta)  # H0\n= B'eps\ng'G^-1 g = eps'P eps",
        },
    ),
]


def steps_and_reasons(lecture, words, rows):
    (path,) = LECTURES.glob(f"{lecture:02}-*/text.md")
    tables = re.findall(r"^\| \w+ \| Reason \|\n\|-.*\n((?:\|.*\n)+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    (table,) = [table for table in tables if words in table]
    return [row.split("|")[1:3] for row in table.splitlines()[rows]]


def respelled(text, spellings):
    for printed, typed in spellings.items():
        text = text.replace(printed, typed)
    return text


def as_derivation(lecture, words, rows):
    lines = []
    for step, reason in steps_and_reasons(lecture, words, rows):
        for maths in re.findall(r"\$([^$]*=[^$]*)\$", step):
            # The checker's names have no brackets in them, and it reads a subscript before a power.
            maths = re.sub(r"R\^2_\{\\mathrm\{adj\}\}", "R_adj^2", maths.replace("_{(i)}", "_out"))
            lines.append(f"{maths}  # {reason}")
    return "\n".join(lines)


@pytest.mark.parametrize(("lecture", "words", "rows", "setting"), PROOFS, ids=[f"{p[0]} {p[1]}" for p in PROOFS])
def test_every_step_of_a_lectures_proof_passes(lecture, words, rows, setting):
    setting = dict(setting)
    text = f"{setting.pop('before', '')}\n{as_derivation(lecture, words, rows)}".strip()
    text = respelled(text, setting.pop("spell", {}))
    start = setting.pop("from", "n")
    # No one start and goal suits a table of several chains, so the test is of the steps.
    verdict = judge(Derivation(start, start, **setting), text)
    assert [row for row in verdict.proof if row.is_fault or not row.reason] == [], verdict.message
    assert verdict.proof[-1].line == len(text.splitlines())


def as_whole_proof(lecture, words, rows):
    lines = []
    for step, reason in steps_and_reasons(lecture, words, rows):
        is_sentence = re.search(r"independent|jointly normal|idempotent|\$ is ", step)
        claims = [step.replace("$", "")] if is_sentence else re.findall(r"\$([^$]*(?:=|\\sim|\\ge)[^$]*)\$", step)
        lines += [f"{claim.strip()}  # {reason}" for claim in claims]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("lecture", "words", "rows", "goal", "setting"), WHOLE_PROOFS, ids=[f"{p[0]} {p[1]}" for p in WHOLE_PROOFS]
)
def test_a_lectures_proof_reaches_its_goal(lecture, words, rows, goal, setting):
    setting = dict(setting)
    text = f"{setting.pop('before', '')}\n{as_whole_proof(lecture, words, rows)}".strip()
    text = respelled(text, setting.pop("spell", {}))
    verdict = judge(Derivation("", goal, **setting), text)
    assert verdict.credit == 1, f"{text}\n{verdict.message}"
