"""Grade submissions to one problem set. The student's process only supplies answers: every verdict is made here."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from autograder.checking.calls import loaded_tables
from autograder.checking.exercise import Exercise
from autograder.checking.trial import Trial
from autograder.common.errors import CourseError
from autograder.grading.notebook import NotebookGrader, Trials
from autograder.grading.personal import ClassTables, TableLoader
from autograder.grading.result import Result
from autograder.grading.running import CellRunner, SuppliedFigures
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.repair import Repaired
from autograder.records.reasons import Cause
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import Session


def exercises_of(assignment: Assignment, find: Callable[[str], Exercise]) -> dict[str, Exercise]:
    """Those that the problem set checks, and those that they build on."""
    try:
        checked = {check.name: find(check.name) for part in assignment.parts for check in part.checks}
        return checked | {name: find(name) for exercise in checked.values() for name in exercise.builds_on}
    except LookupError as problem:
        raise CourseError(f"A test in {assignment.name} cannot be run. {problem}") from None


class Judge:
    """Grades any number of submissions, computing each right answer once."""

    def __init__(
        self, assignment: Assignment, find: Callable[[str], Exercise], secret: str, launcher: Launcher
    ) -> None:
        self.assignment = assignment
        self.launcher = launcher
        self.exercises = exercises_of(assignment, find)
        code = "\n".join(part.source for part in assignment.parts if part.handout.kind == "code")
        #: The names of the personal data that the problem set uses.
        self.table_names = loaded_tables(code) | {
            exercise.data for exercise in self.exercises.values() if exercise.data
        }
        self.supplied_figures: SuppliedFigures = {}
        self._trials = Trials(
            visible={name: Trial(name, exercise) for name, exercise in self.exercises.items()},
            hidden={name: Trial(name, exercise, secret) for name, exercise in self.exercises.items() if exercise.cases},
        )

    def work_out_right_answers(self) -> None:
        """Work out the right answers, and those of the known mistakes, before they are needed. Some load SciPy."""
        for trial in [*self._trials.visible.values(), *self._trials.hidden.values()]:
            # One that needs a student's id or table, or has a fault, is left until it is needed.
            with suppress(Exception):
                _ = trial.exercise.derivation.setting if trial.exercise.derivation else trial.expected
                if not trial.secret:
                    _ = trial.mistaken

    def grade(self, submission: Repaired, tables: ClassTables | None = None) -> Result:
        """Work that loses marks is tried on any other tables that it may have been done on, and the best run counts."""
        first = TableLoader(tables or ClassTables(), submission.witness.tables)
        best = self._grade_once(submission, first)
        best_points = _points_within_reach(best, first)
        for alternative in first.alternatives():
            if all(question.is_right or question.by_hand for question in best.questions if question.may_use_table):
                break
            loader = TableLoader(first.tables, first.saved_codes, forced=alternative)
            result = self._grade_once(submission, loader)
            points = _points_within_reach(result, loader)
            if points > best_points:
                best, best_points = result, points
        return best

    def _grade_once(self, submission: Repaired, loader: TableLoader) -> Result:
        """Each of an assignment's notebooks runs in a process of its own, as under nbgrader."""
        submission = replace(submission, repairs=list(submission.repairs))  # each run adds its own
        results = []
        for name, assignment in self.assignment.notebooks.items():
            is_only_one = len(self.assignment.notebooks) == 1
            cells = [placed for placed in submission.cells if is_only_one or placed.cell.notebook == name]
            results.append(self._grade_notebook(assignment, replace(submission, cells=cells), loader))
        return Result(
            questions=[question for result in results for question in result.questions],
            cells=[cell for result in results for cell in result.cells],
            repairs=submission.repairs,
            data_id=next((result.data_id for result in results if result.data_id), ""),
            partners=submission.partners,
            was_interrupted=any(result.was_interrupted for result in results),
            tables=loader.used(),
        )

    def _grade_notebook(self, assignment: Assignment, notebook: Repaired, loader: TableLoader) -> Result:
        code = "\n".join(placed.cell.source for placed in notebook.cells if placed.cell.kind == "code")
        files = assignment.packing
        own_files = {notebook.table.name: notebook.table.content} if notebook.table else {}
        beside = own_files | files.handed_out
        with closing(Session(self.launcher, code, beside, files.for_tests, loader.load)) as session:
            runner = CellRunner(session, self.supplied_figures, takes_own_table=assignment.takes_own_table)
            return NotebookGrader(
                self._trials, assignment, notebook, session, runner, loader, self.table_names
            ).result()


def _points_within_reach(result: Result, loader: TableLoader) -> float:
    """An answer that the reference cannot judge may be right, unless the saved output shows another table."""
    points = 0.0
    for question in result.questions:
        is_unjudged = question.doubt is not None and question.doubt.cause is Cause.REFERENCE_FAILS
        credit = 1.0 if is_unjudged and loader.agrees_with_saved_output else question.credit or 0.0
        points += credit * question.points
    return points
