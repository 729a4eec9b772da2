"""Grade one repaired notebook. The student's process only supplies answers: every verdict is made here.

The cells run first, then the visible cases, and the hidden cases last. Nothing that the process says after it has
seen a hidden case is shown to the student.
"""

import builtins
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from autograder.checking.attempt import Attempt, Failure, StandIns
from autograder.checking.calls import Check
from autograder.checking.causes.explain import explain
from autograder.checking.causes.repairs import Report
from autograder.checking.compare import in_brief
from autograder.checking.diagnose import failed, with_hidden
from autograder.checking.exercise import Case, Exercise
from autograder.checking.follow_through import EarlierAnswer, assess, right_functions
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict
from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.ids import plain_id
from autograder.grading.doubts import doubt_about, doubt_about_versions, passed_when_saved
from autograder.grading.result import Question, Result, ShownCell
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.matching import defined_names
from autograder.notebooks.repair import Placed, Repaired
from autograder.records.reasons import Cause, Reason
from autograder.sandbox import remote
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.remote import CellRun
from autograder.sandbox.session import OutOfTime, Session, Stopped

_END = " end"  # no grade id has a space
_RIGHT = Verdict(Outcome.RIGHT, credit=1.0)
_FROM_SAVED_OUTPUT = "[The grader's run did not draw this. It is from the output that was saved with the notebook.]\n"


def exercises_of(assignment: Assignment, find: Callable[[str], Exercise]) -> dict[str, Exercise]:
    try:
        exercises = {check.name: find(check.name) for part in assignment.parts for check in part.checks}
        return exercises | {earlier: find(earlier) for each in exercises.values() for earlier in each.builds_on}
    except LookupError as problem:
        raise CourseError(f"A test in {assignment.name} cannot be run. {problem}") from None


class Judge:
    """Grades any number of submissions to one problem set, computing each right answer once."""

    def __init__(
        self, assignment: Assignment, find: Callable[[str], Exercise], secret: str, launcher: Launcher
    ) -> None:
        self.assignment, self.launcher = assignment, launcher
        exercises = self.exercises = exercises_of(assignment, find)
        self.visible = {name: Trial(name, exercise) for name, exercise in exercises.items()}
        self.hidden = {name: Trial(name, exercise, secret) for name, exercise in exercises.items() if exercise.cases}
        #: By its code, what a supplied cell shows, if that is a figure which is the same for everyone.
        self.supplied_figures: Mapping[str, Sequence[tuple[str, str]]] = {}

    def grade(self, submission: Repaired) -> Result:
        """Each of an assignment's notebooks runs in a process of its own, as under nbgrader."""
        notebooks, results = self.assignment.notebooks, []
        for name, assignment in notebooks.items():
            cells = [placed for placed in submission.cells if len(notebooks) == 1 or placed.cell.notebook == name]
            code = "\n".join(placed.cell.source for placed in cells if placed.cell.kind == "code")
            files = assignment.packing
            with closing(Session(self.launcher, code, files.handed_out, files.for_tests)) as session:
                results.append(_Grading(self, assignment, replace(submission, cells=cells), session).result())
        return Result(
            questions=[question for result in results for question in result.questions],
            cells=[cell for result in results for cell in result.cells],
            repairs=submission.repairs,
            data_id=next((result.data_id for result in results if result.data_id), ""),
            partners=submission.partners,
            was_interrupted=any(result.was_interrupted for result in results),
        )


@dataclass
class _Grading:
    """The grading of one notebook."""

    judge: Judge
    assignment: Assignment
    notebook: Repaired
    session: Session
    runs: dict[Placed, CellRun] = field(default_factory=dict)
    #: For each test, the verdict on each of its checks, and under None the verdict on its assertions.
    verdicts: dict[Part, dict[Check | None, Verdict]] = field(default_factory=dict)
    #: The point in the notebook at which each check found its answer.
    found_at: dict[tuple[Part, Check], str] = field(default_factory=dict)
    #: What each answer did on the visible cases, for finding its cause.
    attempts: dict[tuple[Part, Check], tuple[Trial, Attempt, StandIns]] = field(default_factory=dict)
    values: dict[Part, str] = field(default_factory=dict)
    #: The trial of each check, with whatever the student gave it, such as their id.
    trials: dict[Check, Trial] = field(default_factory=dict)
    #: The answers so far, by the exercise's name.
    judged: dict[str, EarlierAnswer] = field(default_factory=dict)
    #: The tests that fail here in a part which the student could run too.
    visibly_failed: set[Part] = field(default_factory=set)
    test_failures: dict[Part, Failure] = field(default_factory=dict)
    cut_off: set[Part] = field(default_factory=set)
    data_id: str = ""

    def result(self) -> Result:
        self._run_cells()
        checks = [(part, check) for part in self.assignment.questions for check in part.checks]
        for part, check in checks:
            self.verdicts[part][check] = self._visible_verdict(part, check)
            self._note_outcome(part, check)
            if not self.verdicts[part][check].is_right:
                self.visibly_failed.add(part)
        self._try_visible_assertions()
        for part, check in checks:
            if check.name in self.judge.hidden and (visible := self.verdicts[part][check]).credit:
                self.attempts.pop((part, check), None)  # any fault from here on lies in the hidden cases
                hidden = self._verdict(part, check, self.judge.hidden[check.name], self.found_at[part, check])
                self.verdicts[part][check] = with_hidden(visible, hidden)
                self._note_outcome(part, check)
        # The scores and the doubts are settled before any edited code is run.
        questions = {part: self._question(part) for part in self.assignment.questions}
        was_interrupted = self.session.was_interrupted
        self.session.close()  # a new process replays the notebook, so the edits meet nothing of the hidden cases
        return Result(
            questions=[self._with_its_cause(part, question) for part, question in questions.items()],
            cells=[self._shown(placed) for placed in self.notebook.cells],
            data_id=self.data_id,
            was_interrupted=was_interrupted,
        )

    def _with_its_cause(self, part: Part, question: Question) -> Question:
        check = next(
            (each for each, verdict in self.verdicts.get(part, {}).items() if verdict is question.verdict), None
        )
        if check is None or question.verdict is None or (part, check) not in self.attempts:
            return question
        trial, attempt, stand_ins = self.attempts[part, check]
        key, spared = self.found_at[part, check], trial.exercise.builds_on

        def try_edits(cases: Sequence[Case], chosen: Sequence[int] | None) -> Report:
            try:
                return remote.try_edits(self.session, key, check, stand_ins, spared, cases, chosen)
            except Stopped:
                return Report()

        return replace(question, verdict=explain(trial, attempt, question.verdict, try_edits))

    def _run_cells(self) -> None:
        room, written = limits.OUTPUT_BYTES, set()
        for placed in self.notebook.cells:
            part = placed.part
            if part and part.role is Role.TEST:
                self.verdicts[part] = {None: self._assertions_verdict(part, part.assertions)} if part.assertions else {}
                remote.remember(self.session, part.grade_id, part.checks)
            elif placed.cell.kind == "code":
                names = defined_names(placed.cell.source)
                if not placed.is_untouched:
                    written |= names
                elif placed.role in (Role.ANSWER, Role.DROPPED) and names and names <= written:
                    continue  # a blank stub would undo the answer that was written above it
                run = self.runs[placed] = self._run_cell(placed, written)
                run.outputs += _saved_figures(placed, run)
                room -= sum(len(content) for _, content in run.outputs)
                if room < 0 and run.outputs:
                    run.outputs = [("text/plain", "[output dropped: the notebook has shown too much]")]
        remote.remember(self.session, _END, ())

    def _run_cell(self, placed: Placed, written: set[str]) -> CellRun:
        """`written` are the names that the student has defined so far. Drawing is the slowest part of grading."""
        code = placed.cell.source
        drawn = self.judge.supplied_figures.get(code) if placed.role is Role.LOCKED else None
        if drawn is None or written.intersection(re.findall(r"\w+", code)):
            return remote.run_cell(self.session, code)
        run = remote.run_cell(self.session, code, draws=False)
        if not (run.failures or run.stopped):
            run.outputs = list(drawn)
        return run

    def _try_visible_assertions(self) -> None:
        """A test that passed for the student may fail only in its hidden part, and that is no cause for doubt."""
        for part, verdicts in self.verdicts.items():
            if None in verdicts and not verdicts[None].is_right:
                needs_running = self.notebook.witness.saw_pass(part) and part.visible_assertions != part.assertions
                code = part.visible_assertions
                if not needs_running or (code and not self._assertions_verdict(part, code).is_right):
                    self.visibly_failed.add(part)

    def _assertions_verdict(self, part: Part, code: str) -> Verdict:
        assignment = self.assignment
        asked_for = {name for each in assignment.parts for name in defined_names(each.source)}
        try:
            failure, value = remote.run_assertions(self.session, assignment.tools, code, asked_for)
        except Stopped as stopped:
            return self._stopped(part, stopped)
        if failure and (failure.kind == "NotImplementedError" or self._is_blank(part)):
            return Verdict(Outcome.NOT_ATTEMPTED)
        if failure:
            self.test_failures.setdefault(part, failure)
            # The student is told only its standard name, as its message could hold a hidden test.
            kind = failure.kind if hasattr(builtins, failure.kind) else "an exception"
            is_visible = failure.line in map(str.strip, part.visible_assertions.split("\n"))
            message = f"The instructor's test stopped with {kind}."
            return Verdict(Outcome.WRONG, message, example=failure.line if is_visible else "")
        if (credit := _share_earned(value, part.points or 0)) < 1:
            return Verdict(Outcome.WRONG, "Your answer did not pass all of the instructor's test.", credit=credit)
        return _RIGHT

    def _visible_verdict(self, part: Part, check: Check) -> Verdict:
        """An answer counts as it stood at its test, unless there was none by then, or a better one is added below."""
        trial, self.found_at[part, check] = self.judge.visible[check.name], part.grade_id
        verdict = self._verdict(part, check, trial, part.grade_id)
        is_blank = verdict.outcome is Outcome.NOT_ATTEMPTED
        if is_blank or (not verdict.is_right and self._is_answered_again(part, check)):
            attempts, values = dict(self.attempts), dict(self.values)
            later = self._verdict(part, check, trial, _END)
            if later.credit > verdict.credit or (is_blank and later.outcome is not Outcome.NOT_ATTEMPTED):
                self.found_at[part, check] = _END
                self.notebook.repairs.append(f"`{check.answer}` was answered below its test, and was found there.")
                return later
            self.attempts, self.values = attempts, values
        if not is_blank:
            return verdict
        run = self._answer_run(part)
        if run.stopped:
            return self._stopped(part, run.stopped)
        errors = [failure for failure in run.failures if failure.kind != "NotImplementedError"]
        return failed(errors[0], is_from_scratch=trial.exercise.is_from_scratch) if errors else verdict

    def _is_answered_again(self, part: Part, check: Check) -> bool:
        below = self.notebook.cells[self.notebook.cells.index(self.notebook.cell_of(part)) :]
        return any(each.role is Role.ADDED and check.answer in defined_names(each.cell.source) for each in below)

    def _verdict(self, part: Part, check: Check, trial: Trial, key: str) -> Verdict:
        earlier = self._earlier_than(check, trial)
        functions = right_functions(trial, earlier)

        def run(stand_ins: StandIns) -> Attempt:
            attempt, _ = remote.try_answer(self.session, key, check, trial.plain_cases, stand_ins)
            if trial.secret:
                return replace(attempt, global_data=())
            attempt = _blank_if_undefined(attempt)
            if stand_ins == functions:
                self.attempts[part, check] = trial, attempt, stand_ins
            self._note_value(part, trial, attempt)
            return attempt

        try:
            if check.given:
                _, given = remote.try_answer(self.session, key, check, None, {})
                if given and isinstance(given[0], str | int):
                    self.data_id = plain_id(given[0])[:100]
                trial = replace(trial, given=given or ("",))
            verdict = assess(trial, run, earlier)
            if verdict.note and trial.cases is None and part not in self.values:
                run({})  # for the value that the student saw
        except Stopped as stopped:
            return self._stopped(part, stopped)
        self.trials[check] = trial
        return verdict

    def _note_value(self, part: Part, trial: Trial, attempt: Attempt) -> None:
        is_asked = trial.cases is None and not trial.exercise.derivation
        if is_asked and attempt.answers and attempt.answers[0] is not ... and not attempt.stand_ins_used:
            self.values[part] = in_brief(attempt.answers[0])

    def _earlier_than(self, check: Check, trial: Trial) -> list[EarlierAnswer]:
        """The other answers that have been judged. A function that this one builds on, and that has not, is blank."""
        unjudged = {
            name: EarlierAnswer(name, self.judge.visible[name], Outcome.NOT_ATTEMPTED)
            for name in trial.exercise.builds_on
        }
        return [answer for name, answer in (unjudged | self.judged).items() if name != check.name]

    def _stopped(self, part: Part, stopped: Stopped) -> Verdict:
        if isinstance(stopped, OutOfTime):
            self.cut_off.add(part)
        return Verdict(Outcome.STOPPED, f"Your code {stopped}.")

    def _note_outcome(self, part: Part, check: Check) -> None:
        variable = check.answer if check.answer.isidentifier() else check.name
        trial = self.trials.get(check, self.judge.visible[check.name])
        self.judged[check.name] = EarlierAnswer(variable, trial, self.verdicts[part][check].outcome)

    def _answer_run(self, part: Part) -> CellRun:
        answer = self.assignment.answer_to(part)
        return self.runs.get(self.notebook.cell_of(answer), CellRun()) if answer else CellRun()

    def _is_blank(self, part: Part) -> bool:
        answer = self.assignment.answer_to(part)
        return answer is not None and self.notebook.cell_of(answer).is_untouched

    def _question(self, part: Part) -> Question:
        answer, verdict = self.assignment.answer_to(part), None
        if part.role is Role.TEST:
            verdict = min(self.verdicts[part].values(), key=lambda each: each.credit, default=_RIGHT)
        elif self._is_blank(part):
            verdict = Verdict(Outcome.NOT_ATTEMPTED)
        is_blank = verdict is not None and verdict.outcome is Outcome.NOT_ATTEMPTED
        doubt = self._doubt(part, verdict) if part.points else None
        if part.is_marked_by_hand and doubt:
            verdict = None
        answer_id = answer.grade_id if answer else ""
        return Question(
            grade_id=part.grade_id,
            points=part.points or 0.0,
            by_hand=part.is_marked_by_hand,
            verdict=verdict,
            answer_id=answer_id,
            is_blank=is_blank,
            doubt=doubt,
            value=self.values.get(part, ""),
            test_failure=self.test_failures.get(part),
        )

    def _doubt(self, part: Part, verdict: Verdict | None) -> Reason | None:
        answer, from_repair = self.assignment.answer_to(part), self.notebook.doubts.get(part.grade_id)
        if verdict is None:
            return from_repair
        if verdict.is_right:
            return None
        if part in self.cut_off:
            return Reason(Cause.OUT_OF_TIME)
        if from_repair and from_repair.cause is Cause.OLDER_HANDOUT:
            return from_repair
        # A statement that was skipped may have been needed by any answer.
        if (self.session.was_cut_short or self.session.was_interrupted) and not self._is_blank(part):
            return Reason(Cause.CUT_SHORT)
        witness = self.notebook.witness
        saw_pass = witness.saw_pass(part) if part.role is Role.TEST else None
        if saw_pass and part in self.visibly_failed and not self._is_blank(part):
            return passed_when_saved(verdict, witness)
        if from_repair and from_repair.cause is Cause.NOTEBOOK_MISSING:
            return from_repair
        by_versions = None if saw_pass is False else doubt_about_versions(verdict, self._answer_run(part))
        return by_versions or doubt_about(part, answer, verdict, self.notebook, self.runs) or from_repair

    def _shown(self, placed: Placed) -> ShownCell:
        run = self.runs.get(placed, CellRun())
        notes = [str(failure) for failure in run.failures if failure.kind != "NotImplementedError"]
        notes += [f"Code in this cell {run.stopped}."] if run.stopped else []
        outputs = [*run.outputs, *(("text/plain", f"{note}\n") for note in notes)]
        cell, grade_id = placed.cell, placed.part.grade_id if placed.part else ""
        return ShownCell(
            kind=cell.kind,
            role=placed.role,
            grade_id=grade_id,
            source=cell.source,
            outputs=outputs,
            attachments=cell.attachments,
            has_failed=bool(notes),
            notebook=cell.notebook,
            failures=run.failures,
        )


def _saved_figures(placed: Placed, run: CellRun) -> list[tuple[str, str]]:
    """For the marker, where the student's code could not draw its figure here, or could not finish it."""
    is_students = placed.role in (Role.ANSWER, Role.ADDED) and not placed.is_untouched
    is_drawn = run.has_figure and not (run.failures or run.stopped)
    if not is_students or is_drawn or not placed.cell.saved_figures:
        return []
    return [("text/plain", _FROM_SAVED_OUTPUT), *placed.cell.saved_figures]


def _share_earned(last_value: object, points: float) -> float:
    """By nbgrader's convention, a number on a test's last line is its score."""
    if isinstance(last_value, bool):
        return float(last_value)
    if not isinstance(last_value, int | float) or not points:
        return 1.0
    return min(last_value, points) / points if last_value > 0 else 0.0


def _blank_if_undefined(attempt: Attempt) -> Attempt:
    is_undefined = attempt.failure and attempt.failure.kind == "NameError" and not attempt.is_function
    return Attempt([...]) if is_undefined else attempt
