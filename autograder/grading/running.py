"""Run the cells of a student's notebook, other than its tests, and keep what they show."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.common import limits
from autograder.grading.result import ShownCell
from autograder.notebooks.assignment import Role
from autograder.notebooks.matching import defined_names
from autograder.notebooks.repair import Placed
from autograder.sandbox import remote
from autograder.sandbox.remote import CellRun
from autograder.sandbox.session import Session

#: By its code, the output of each locked cell that draws the same figure for everyone.
SuppliedFigures = Mapping[str, Sequence[tuple[str, str]]]
_FROM_SAVED_OUTPUT = "[The grader's run did not draw this. It is from the output that was saved with the notebook.]\n"
_TEXT_FROM_SAVED_OUTPUT = "[This output was saved with the notebook. The error after it is from the grader's run.]\n"


@dataclass
class CellRunner:
    session: Session
    supplied_figures: SuppliedFigures
    #: If so, a cell that fails here shows what it printed for the student, who may have had data that we lack.
    takes_own_table: bool = False
    runs: dict[Placed, CellRun] = field(default_factory=dict)
    #: The names that the student's own code has defined so far.
    _students_names: set[str] = field(default_factory=set)
    _output_bytes: int = 0

    def run(self, placed: Placed) -> None:
        """Call this for each code cell, in order."""
        names = defined_names(placed.cell.source)
        if not placed.is_untouched:
            self._students_names |= names
        elif placed.role in (Role.ANSWER, Role.DROPPED) and names and names <= self._students_names:
            return  # this blank stub would undo the answer that was written above it
        run = self.runs[placed] = self._run_code(placed)
        # A leftover `raise NotImplementedError()` is no failure in a project. In a problem set it must stay one, as
        # stored marks name the figures that the marker saw.
        has_failed = bool(run.stopped or (run.errors if self.takes_own_table else run.failures))
        figures = [] if run.has_figure and not has_failed else _saved_figures(placed)
        if self.takes_own_table and has_failed and placed.cell.saved_text:
            run.outputs.append(("text/plain", _TEXT_FROM_SAVED_OUTPUT + placed.cell.saved_text))
        run.outputs += figures
        self._output_bytes += sum(len(content) for _, content in run.outputs)
        if self._output_bytes > limits.OUTPUT_BYTES and run.outputs:
            run.outputs = [("text/plain", "[output dropped: the notebook has shown too much]")]

    def shown(self, placed: Placed) -> ShownCell:
        """The cell with its outputs and errors, as the student and the marker will see it."""
        run = self.runs.get(placed, CellRun())
        errors = [str(failure) for failure in run.errors]
        if run.stopped:
            errors.append(f"Code in this cell {run.stopped}.")
        return ShownCell(
            kind=placed.cell.kind,
            role=placed.role,
            grade_id=placed.part.grade_id if placed.part else "",
            source=placed.cell.source,
            outputs=[*run.outputs, *(("text/plain", f"{error}\n") for error in errors)],
            attachments=placed.cell.attachments,
            has_failed=bool(errors),
            notebook=placed.cell.notebook,
            failures=run.failures,
        )

    def _run_code(self, placed: Placed) -> CellRun:
        """Drawing is the slowest part of grading, so a supplied figure is drawn only if it might differ."""
        code = placed.cell.source
        supplied = self.supplied_figures.get(code) if placed.role is Role.LOCKED else None
        if supplied is None or self._students_names.intersection(re.findall(r"\w+", code)):
            return remote.run_cell(self.session, code)
        run = remote.run_cell(self.session, code, draws=False)
        if not (run.failures or run.stopped):
            run.outputs = list(supplied)
        return run


def _saved_figures(placed: Placed) -> list[tuple[str, str]]:
    """For the marker, where the student's code could not draw its figure here, or could not finish it."""
    is_students = placed.role in (Role.ANSWER, Role.ADDED) and not placed.is_untouched
    if not is_students or not placed.cell.saved_figures:
        return []
    return [("text/plain", _FROM_SAVED_OUTPUT), *placed.cell.saved_figures]
