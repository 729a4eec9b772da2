"""How often the checker names the cause of a wrong answer, and how long it takes.

    python -m benchmarks.causes tests/data/answers_mixed.json [--replies] [--values-alone]

An answer with `is_value` is a cell that leaves its value in `ans`. It runs in IPython, after the earlier cells of its
notebook. With `--values-alone`, the checker gets that value without its statements, as it does in a script.

A program cannot tell whether a named cause is the true one. `--replies` prints each reply beside the answer's label, so
that the two can be compared. If the reply is true, store its identity with the answer, and the tests will require it.
"""

import argparse
import io
import json
import linecache
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from autograder import check
from autograder.checking.verdict import Outcome, Verdict
from autograder.exercises import find
from benchmarks.notebook import notebook_before


def run_cell(source: str) -> dict[str, Any]:
    """Run a cell, and return the notebook's variables. The cell's text goes in `linecache`, as it does in Jupyter."""
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    notebook: dict[str, Any] = {"np": np, "pd": pd, "stats": stats, "__name__": "__main__"}
    exec(compile(source, name, "exec"), notebook)
    return notebook


def checked(exercise: str, source: str) -> Verdict:
    """The verdict on the function that a cell defines."""
    notebook = run_cell(source)
    with redirect_stdout(io.StringIO()):
        verdict = check(exercise, notebook[exercise])
    assert isinstance(verdict, Verdict)
    return verdict


def checked_value(exercise: str, source: str, with_statements: bool = True) -> tuple[Verdict, float]:
    """The verdict on the value that a cell leaves in `ans`, and the CPU time of the check."""
    notebook = notebook_before(exercise)
    notebook.run(source)
    given = [notebook.user_ns[name] for name in find(exercise).parameters]
    caller = notebook.user_ns if with_statements else {"check": check, "ans": notebook.user_ns["ans"]}
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        verdict = eval(f"check({exercise!r}, ans, *{given!r})", caller)
    return verdict, time.process_time() - start


def identity(exercise: str, verdict: Verdict) -> str:
    """The cause that a verdict names, in the words of the class report.

    The exercise's own messages are replaced by their positions, such as <mistakes[2]>, so that they can be reworded.
    """
    if verdict.outcome is Outcome.NOT_FROM_SCRATCH:
        return "<not from scratch>"
    if verdict.outcome is not Outcome.MISTAKE:
        return "<right>" if verdict.is_right else "<no cause named>"
    declared = find(exercise)
    positions = [(mistake.message, f"<mistakes[{i}]>") for i, mistake in enumerate(declared.mistakes)]
    positions += [(rule.message, f"<properties[{i}]>") for i, rule in enumerate(declared.properties)]
    text = verdict.cause or verdict.message
    for message, position in sorted(positions, key=lambda pair: -len(pair[0])):  # one message may contain another
        text = text.replace(message, position)
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--replies", action="store_true")
    parser.add_argument("--values-alone", action="store_true")
    options = parser.parse_args()
    right: list[Outcome] = []
    wrong: list[Outcome] = []
    times_of_wrong = []
    for number, answer in enumerate(json.loads(options.answers.read_bytes())):
        if answer.get("is_value"):
            verdict, seconds = checked_value(answer["exercise"], answer["source"], not options.values_alone)
        else:
            start = time.perf_counter()
            verdict = checked(answer["exercise"], answer["source"])
            seconds = time.perf_counter() - start
        if answer["kind"] == "right":
            right.append(verdict.outcome)
        else:
            wrong.append(verdict.outcome)
            times_of_wrong.append(seconds)
        is_rightly_passed = answer["kind"] == "right" and verdict.is_right
        if options.replies and not is_rightly_passed:
            print(f"{number} {answer['exercise']}, {answer['kind']}: {answer['cause']}")
            print(f"    {verdict.outcome} ({seconds:.2f} s): {verdict.message}")
            print(f"    identity: {identity(answer['exercise'], verdict)}")
    print(f"{len(wrong)} wrong answers: {wrong.count(Outcome.MISTAKE)} named, {wrong.count(Outcome.RIGHT)} passed")
    print(f"{len(right)} right answers: {right.count(Outcome.RIGHT)} passed")
    print(
        f"A wrong answer took {np.median(times_of_wrong):.2f} s at the median, and {max(times_of_wrong):.2f} s at most"
    )


if __name__ == "__main__":
    main()
