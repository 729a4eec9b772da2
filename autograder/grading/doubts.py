"""When lost marks may not be the student's fault, so that a person should look before they stand."""

import re
from collections.abc import Mapping

from autograder.checking.verdict import Outcome, Verdict
from autograder.notebooks.assignment import Part, Role
from autograder.notebooks.repair import Placed, Repaired
from autograder.sandbox.remote import CellRun

# Code that fails like this may well work on the student's own computer.
_LOCAL_TROUBLE = re.compile(r"^(?:ModuleNotFoundError|FileNotFoundError|PermissionError).*", re.MULTILINE)
_UNDEFINED = re.compile(r"^NameError: name '(\w+)'", re.MULTILINE)
_NOT_WORK = re.compile(r"^\s*(?:hint|check|solution)\(.*", re.MULTILINE)
_ELSEWHERE = "The answer cell is blank, but another cell may hold the answer."


def doubt_about(
    question: Part, answer: Part | None, verdict: Verdict, notebook: Repaired, runs: Mapping[Placed, CellRun]
) -> str:
    """The reason for a person to look at a verdict that is short of full marks, or "" if there is none."""
    own = notebook.cell_of(answer) if answer else None
    if own and verdict.outcome is Outcome.NOT_ATTEMPTED:
        if not own.is_untouched:
            return "The answer cell has work in it, but gives no answer under the name that was asked for."
        return _ELSEWHERE if _has_stray_work(question, own, notebook, runs) else ""
    if verdict.outcome is Outcome.NOT_FROM_SCRATCH:
        return ""

    errors = "\n".join([verdict.example, *map(str, runs[own].failures if own and own in runs else [])])
    if trouble := _LOCAL_TROUBLE.search(errors):
        return f"The code needs a package, file or permission that grading does not have ({trouble[0]})."
    for name in _UNDEFINED.findall(errors):
        binding = re.compile(rf"^[^#\n(]*(?:\bimport\b.*\b{name}\b|\b{name}\b[\w, ]*=(?!=))", re.MULTILINE)
        others = (each for each in notebook.cells if each is not own and not each.is_untouched)
        if any(binding.search(line[:300]) for each in others if each in runs for line in each.cell.source.split("\n")):
            return f"The answer uses `{name}`, which comes from a cell that failed here or that runs later."
    return ""


def _has_stray_work(question: Part, own: Placed, notebook: Repaired, runs: Mapping[Placed, CellRun]) -> bool:
    nearby = [*notebook.added_beside(own), *notebook.added_beside(notebook.cell_of(question))]
    if any(_NOT_WORK.sub("", each.cell.source).strip() or each.cell.attachments for each in nearby):
        return True
    if not question.is_marked_by_hand:
        return False
    # No name tells us where an essay or a figure belongs, so one anywhere in the notebook might be this answer.
    if own.cell.kind == "markdown":
        return any(each.role is Role.ADDED and each.cell.kind == "markdown" for each in notebook.cells)
    students = (run for each, run in runs.items() if each.role in (Role.ANSWER, Role.ADDED))
    return any(media_type == "image/png" for run in students for media_type, _ in run.outputs)
