"""The time to check a derivation of ten lines, beside the time to check an ordinary function exercise.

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
ANSWERS = {
    "Right": (TEN_LINES, "RIGHT"),
    "A false last step that no rule explains": (TEN_LINES.replace("(n - p - 1)", "(n + 7)"), "WRONG"),
    "Too large a step, which tries every pair of facts": (
        TEN_LINES.partition("= E[eps'(I - H) eps]")[0] + "= sigma^2 (n - p - 1)",
        "MISTAKE",
    ),
}


def sigma2_hat(X: Any, y: Any) -> float:
    e = y - X @ np.linalg.lstsq(X, y)[0]
    return float(e @ e / (len(y) - X.shape[1]))


def seconds(work: Any, *arguments: Any) -> float:
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    declared = find("derive_expected_sse").derivation
    assert declared
    function_check = median(seconds(check, "sigma2_hat", sigma2_hat) for _ in range(9))
    print("| Derivation | First check | Later checks | First, over a function's check |\n|---|---|---|---|")
    for title, (text, outcome) in ANSWERS.items():
        assert judge(declared, text).outcome.name == outcome
        first = median(seconds(judge, replace(declared), text) for _ in range(9))  # a copy has no examples yet
        later = median(seconds(judge, declared, text) for _ in range(9))
        print(f"| {title} | {1000 * first:.0f} ms | {1000 * later:.0f} ms | {first / function_check:.0f}× |")


if __name__ == "__main__":
    main()
