"""When lost marks may not be the student's fault, so that a person should look before they stand."""

import re
from collections.abc import Mapping

from autograder.checking.display import library_versions
from autograder.checking.verdict import Outcome, Verdict
from autograder.common import limits
from autograder.notebooks.assignment import Part, Role
from autograder.notebooks.repair import Placed, Repaired
from autograder.notebooks.witness import Witness
from autograder.records.reasons import Cause, Reason
from autograder.sandbox.remote import CellRun

# Code that fails like this may well work on the student's own computer.
_LOCAL_TROUBLE = re.compile(r"^(?:ModuleNotFoundError|FileNotFoundError|PermissionError|OSError).*", re.MULTILINE)
# NumPy 2.4, pandas 3 and Python 3.11 refuse these, where the versions in Colab do not.
_BY_VERSION = re.compile(
    r"(?m)^(?:TypeError: only 0-dimensional arrays.*|ValueError: .*read-only.*|SyntaxError: f-string.*"
    r"|AttributeError: module 'numpy' has no attribute '(?:trapz|in1d)'.*|AttributeError: .*'applymap'.*"
    r"|TypeError: Invalid value .* for dtype .*)|ChainedAssignmentError"
)
_UNDEFINED = re.compile(r"^NameError: name '(\w+)'", re.MULTILINE)
_NOT_WORK = re.compile(r"^[ \t]*(?:hint|check|solution)\(.*", re.MULTILINE)


def doubt_about(
    question: Part, answer: Part | None, verdict: Verdict, notebook: Repaired, runs: Mapping[Placed, CellRun]
) -> Reason | None:
    """The reason for a person to look at a verdict that is short of full marks, if there is one."""
    own = notebook.cell_of(answer) if answer else None
    if own and verdict.outcome is Outcome.NOT_ATTEMPTED and not verdict.proof:
        if not own.is_untouched:
            return Reason(Cause.MISNAMED)
        return Reason(Cause.ELSEWHERE) if _has_stray_work(question, own, notebook, runs) else None
    if verdict.outcome is Outcome.UNREADABLE or verdict.may_rest_on_words:
        return Reason(Cause.PROOF_UNREADABLE)
    if verdict.outcome is Outcome.NOT_FROM_SCRATCH:
        return None

    errors = "\n".join([verdict.example, *map(str, runs[own].failures if own and own in runs else [])])
    if trouble := _LOCAL_TROUBLE.search(errors):
        return Reason(Cause.LACKING, (trouble[0],))
    others = "\n".join(placed.cell.source for placed in runs if placed is not own and not placed.is_untouched)
    for name in dict.fromkeys(_UNDEFINED.findall(errors)):
        binding = re.compile(rf"[^#(]*(?:\bimport\b.*\b{name}\b|\b{name}\b[\w, ]*=(?!=))")
        if any(binding.match(line[:300]) for line in others.split("\n") if name in line):
            return Reason(Cause.BORROWED_NAME, (name,))
    return None


def doubt_about_own_table(notebook: Repaired, runs: Mapping[Placed, CellRun]) -> Reason | None:
    """None if the student's code had its data, whether from their table or from somewhere else, such as a package."""
    failures = [failure for placed, run in runs.items() if not placed.is_untouched for failure in run.failures]
    if failures and notebook.table is None:
        return Reason(Cause.OWN_TABLE_MISSING, (str(limits.OWN_TABLE_BYTES // limits.MB),))
    unread = next((failure for failure in failures if failure.kind in ("FileNotFoundError", "TableError")), None)
    return Reason(Cause.OWN_TABLE_UNREAD, (str(unread)[:300],)) if unread else None


def passed_when_saved(verdict: Verdict, witness: Witness) -> Reason:
    theirs = witness.versions or "unknown versions"
    return Reason(Cause.PASSED_WHEN_SAVED, (theirs, library_versions(), str(verdict.outcome)))


def doubt_about_versions(verdict: Verdict, run: CellRun) -> Reason | None:
    """For a notebook whose saved outputs do not say how the check went."""
    printed = [content for media_type, content in run.outputs if media_type == "text/plain"]
    found = _BY_VERSION.search("\n".join([verdict.example, *map(str, run.failures), *printed]))
    return Reason(Cause.DEPENDS_ON_VERSIONS, (library_versions(), found[0][:200])) if found else None


def _has_stray_work(question: Part, own: Placed, notebook: Repaired, runs: Mapping[Placed, CellRun]) -> bool:
    nearby = [*notebook.added_beside(own), *notebook.added_beside(notebook.cell_of(question))]
    if any(_NOT_WORK.sub("", placed.cell.source).strip() or placed.cell.attachments for placed in nearby):
        return True
    if not question.is_marked_by_hand:
        return False
    # No name tells us where an essay or a figure belongs, so one anywhere in the notebook might be this answer.
    if own.cell.kind == "markdown":
        return any(placed.role is Role.ADDED and placed.cell.kind == "markdown" for placed in notebook.cells)
    students = [placed for placed in runs if placed.role in (Role.ANSWER, Role.ADDED)]
    return any(runs[placed].has_figure or placed.cell.saved_figures for placed in students)
