"""The processor time to check a derivation of ten lines, beside that to check an ordinary function exercise.

python benchmarks/derivations.py
"""

import contextlib
import io
import time
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from autograder import check
from autograder.checking.derivations.judge import judge
from autograder.exercises import find

TEN_LINES = """
E[e'e]
= E[((I - H) eps)'((I - H) eps)]    # A1
= E[eps'(I - H)(I - H) eps]
= E[eps'(I - H) eps]
= E[tr((I - H) eps eps')]
= tr((I - H) E[eps eps'])
= sigma^2 tr(I - H)    # A3 A4
= sigma^2 (n - tr(X (X'X)^-1 X'))
= sigma^2 (n - tr(I_{p+1}))
= sigma^2 (n - p - 1)
"""
T_RATIO = """
let Z = (a'beta_hat - a'beta) / (sigma sqrt(a'C a))
let V = SSE / sigma^2
a'beta_hat ~ N(a'beta, sigma^2 a'C a)
Z ~ N(0, 1)
V ~ chi2(n - p - 1)
beta_hat and SSE are independent
Z and V are independent
(a'beta_hat - a'beta) / (s sqrt(a'C a))
= Z / sqrt(V / (n - p - 1))
~ t(n - p - 1)
"""
GENERAL_F = """
g = L (beta_hat - beta)  # H0
= B'eps  # A1
let P = B G^-1 B'
P P = P
tr(P) = tr(G^-1 B'B) = r
g'G^-1 g / sigma^2 = eps'P eps / sigma^2
~ chi2(r)  # A5
SSE / sigma^2 ~ chi2(n - p - 1)
g and SSE are independent
g'G^-1 g / (r s^2) ~ F(r, n - p - 1)
"""
IN_SENTENCES = """
Suppose that the null hypothesis is true, so that the reduced model holds.
By the model, D Y = D (X_red beta_red + eps),
= D eps, because D X_red = 0.
The extra sum of squares is a squared length: SSE_red - SSE = ||D Y||^2.
Substituting, we get ||D Y||^2 = ||D eps||^2
= eps'D'D eps (multiplying out)
= eps'D eps, since D is symmetric and idempotent.
We also know that tr(D) = r, which is the number of columns that were dropped.
The errors are normal, so eps ~ N(0, sigma^2 I).
By the projection lemma, (SSE_red - SSE) / sigma^2 is chi-squared with r degrees of freedom.
"""
#: Each has its exercise, its text and the outcome that it must get.
ANSWERS = {
    "Right": ("derive_expected_sse", TEN_LINES, "RIGHT"),
    "A false last step that no rule explains": (
        "derive_expected_sse",
        TEN_LINES.replace("(n - p - 1)", "(n + 7)"),
        "WRONG",
    ),
    "Too large a step, which tries every pair of facts": (
        "derive_expected_sse",
        TEN_LINES.partition("= E[eps'(I - H) eps]")[0] + "= sigma^2 (n - p - 1)",
        "MISTAKE",
    ),
    "The t distribution": ("derive_t", T_RATIO, "RIGHT"),
    "The general F-test": ("derive_general_f", GENERAL_F, "RIGHT"),
    "A χ² distribution, in sentences": ("derive_extra_chi_squared", IN_SENTENCES, "RIGHT"),
}


def sigma2_hat(X: Any, y: Any) -> float:
    e = y - X @ np.linalg.lstsq(X, y)[0]
    return float(e @ e / (len(y) - X.shape[1]))


def seconds(work: Any, *arguments: Any) -> float:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        work(*arguments)
    return time.process_time() - start


def main() -> None:
    function_check = median(seconds(check, "sigma2_hat", sigma2_hat) for _ in range(9))
    print("| Derivation | First check | Later checks | First, over a function's check |\n|---|---|---|---|")
    for title, (name, text, outcome) in ANSWERS.items():
        declared = find(name).derivation
        assert declared
        assert judge(declared, text).outcome.name == outcome
        first = median(seconds(judge, replace(declared), text) for _ in range(9))  # a copy has no examples yet
        later = median(seconds(judge, declared, text) for _ in range(9))
        print(f"| {title} | {1000 * first:.0f} ms | {1000 * later:.0f} ms | {first / function_check:.0f}× |")


if __name__ == "__main__":
    main()
