"""Derivations as students write them, with words among the formulas.

In the files of `data/derivations`, each proof begins with `@@ exercise | expected | note`. What is expected is
"passes", or the first line that is marked and the reason beside it. If no line is marked, it is part of the message.
"""

import re
from pathlib import Path

import pytest

from autograder import check
from autograder.checking.display import verdict_card


def written_proofs():
    for path in sorted((Path(__file__).parent / "data" / "derivations").glob("*.txt")):
        for entry in re.split(r"(?m)^@@ ", path.read_text(encoding="utf-8"))[1:]:
            heading, _, text = entry.partition("\n")
            name, expected, note = heading.split(" | ", 2)
            yield pytest.param(f"derive_{name}", text, expected, id=f"{path.stem} {name}: {note}")


@pytest.mark.parametrize(("name", "text", "expected"), list(written_proofs()))
def test_a_proof_passes_or_is_marked_at_its_fault(name, text, expected):
    verdict = check(name, text)
    assert verdict.is_right == (expected == "passes"), verdict.message
    fault = next((row for row in verdict.proof if row.is_fault), None)
    if fault:
        assert f"line {fault.line}: {fault.reason}" == expected, verdict.message
    elif not verdict.is_right:
        assert expected in verdict.message


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "fit_follows_errors",
            "E[eps'H eps] = tr(H Var(eps))",
            "the rules of the trace; the definition of variance; A1",
        ),
        ("mean", "E[beta_hat] = E[W Y]\n= E[W (X beta + e)]  # A1", "Line 2: The residuals e are not the errors"),
        ("residual_error", "Y - Y_hat = eps", "The residuals e are not the errors"),
        ("mean", "E[W Y] = W X beta  # A1\n= W X beta + W eps", "The estimate β̂ is not the true β"),
        ("gradient", "grad SSE(b)\n= 0 - 2Y'X + 2X'Xb", "2YᵀX is a row. Transpose it."),
        (
            "estimates",
            "-2X'Y + 2X'X beta_hat = 0\n= X'X beta_hat = X'Y",
            "Line 2: In this proof each line is an equation",
        ),
        ("general_f", "tr(B G^-1 B') = p + 1", "The trace of a projection matrix is its rank"),
        ("mean", "E[b] = E[W Y]", "write `beta_hat` in place of `b`"),
        ("mean", "E[beta_hat] = E[W Y]\nW E[Y]\n= W X beta  # A1\n= beta", "Line 2: Nothing joins this"),
        ("sandwich_form", "Var(Y) = sigma^2 I", "Constant variance (A3) has been given up"),
        ("idempotent", "H H = H I  # H is idempotent\n= H", "to quote it is circular"),
        ("product_inverse", "(AB)(B^-1 A^-1) = A A^-1 B B^-1", "only by luck here. Matrices do not commute"),
        ("difference_of_hats", "(H - H_red)^2 = H^2 - H_red^2", "only by luck here. The square of a difference"),
        ("fitted_variance", "Var(HY) = H^2 Var(Y)", "only by luck here. A fixed matrix comes out"),
        ("mean", "E[beta_hat] = W E[Y]\n= W X betta by A1", "`betta` is not a name"),
    ],
)
def test_the_reply_says_what_to_change(name, text, words):
    verdict = check(f"derive_{name}", text)
    assert verdict.credit == 0 and words in verdict.message


def test_words_are_shown_as_comments_and_as_text():
    text = "We use the <b>model</b>.\nVar（𝑌） = Var(X beta + eps) by A1\n= Var(eps)\n= 𝜎² 𝐼 since A3 and A4 hold"
    verdict = check("derive_response_variance", text)
    assert verdict.is_right
    assert [(row.line, row.comment) for row in verdict.proof] == [
        (0, "We use the <b>model</b>."),
        (1, "by A1"),
        (2, ""),
        (3, "since A3 and A4 hold"),
    ]
    assert "&lt;b&gt;model" in verdict_card("derive_response_variance", verdict).html()
