"""The model answer to a proof on an exam, checked and set out with the reason for each step."""

import re
from pathlib import Path

from autograder.checking.derivations.judge import judge
from autograder.exercises import find


def proof_for_key(name: str, own_proof: str, course: Path | None) -> str:
    """A Markdown table, of `own_proof` or else of the exercise's solution. Raises LookupError if there is none."""
    exercise = find(name, course)
    if not exercise.derivation:
        raise LookupError(f"The exercise {name!r} is not a derivation.")
    in_solution = re.search(r'"""(.*)"""', exercise.solution, re.DOTALL)
    proof = own_proof or (in_solution[1] if in_solution else "")
    if not proof:
        raise LookupError(f"{name!r} has no solution. Give your proof as the answer, with one step on each line.")
    verdict = judge(exercise.derivation, proof)
    if not verdict.is_right:
        raise LookupError(f"The answer is not a right proof of {name!r}. {verdict.message}")
    rows = [f"| {_as_text(row.step)} | {_as_text(row.reason)} |" for row in verdict.proof]
    return "\n".join(["| Step | Reason |", "|---|---|", *rows])


def _as_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$<])", r"\\\1", text)
