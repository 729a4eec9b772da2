"""Grade one repaired notebook.

The cells run first, then the visible cases, and the hidden cases last. Nothing that the student's process says after it
has seen a hidden case is shown to the student.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.checking.attempt import AnswerRun, Failure, StandIns
from autograder.checking.calls import Check
from autograder.checking.causes.explain import explain
from autograder.checking.causes.of_values.explain import explain_value
from autograder.checking.causes.of_values.statements import ValueReport
from autograder.checking.causes.repairs import Report
from autograder.checking.compare import in_brief
from autograder.checking.diagnose import failed, with_hidden
from autograder.checking.exercise import Case
from autograder.checking.follow_through import EarlierAnswer, assess, right_functions, right_variables
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict
from autograder.common.ids import plain_id
from autograder.grading.assertions import run_assertions
from autograder.grading.doubts import doubt_about, doubt_about_own_table, doubt_about_versions, passed_when_saved
from autograder.grading.personal import TableLoader
from autograder.grading.result import Question, Result
from autograder.grading.running import CellRunner
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.matching import defined_names
from autograder.notebooks.repair import Repaired
from autograder.records.reasons import Cause, Reason
from autograder.sandbox import remote
from autograder.sandbox.remote import CellRun
from autograder.sandbox.session import OutOfTime, Session, Stopped

#: The variables are remembered at each test, under its grade id, and at the end under this. No grade id has a space.
_END_OF_NOTEBOOK = " end"
_NOT_JUDGED = Verdict(Outcome.STOPPED, "This answer could not be checked against your table, so a person looks at it.")


@dataclass(frozen=True)
class Trials:
    """By the exercise's name. Only a function has hidden cases."""

    visible: Mapping[str, Trial]
    hidden: Mapping[str, Trial]


@dataclass
class _Checked:
    """What is known of one `check` in one test cell."""

    test: Part
    check: Check
    #: The point in the notebook from which the answer was taken.
    found_at: str
    #: With whatever the student gave the check, such as their id.
    trial: Trial
    verdict: Verdict = Verdict(Outcome.NOT_ATTEMPTED)
    #: What the answer did on the visible cases, and the functions that stood in. These serve to find its cause.
    attempt: AnswerRun | None = None
    stand_ins: StandIns = field(default_factory=dict)
    #: The variables that hold right answers to earlier questions. They are never blamed for a wrong value.
    spared: Sequence[str] = ()
    #: The student's own value as text, for the marker.
    value: str = ""


@dataclass
class NotebookGrader:
    trials: Trials
    assignment: Assignment
    notebook: Repaired
    session: Session
    runner: CellRunner
    loader: TableLoader
    #: The names of the personal data that the problem set uses.
    table_names: Collection[str]
    _checks: list[_Checked] = field(default_factory=list)
    #: For each test that has assertions of the instructor's own: their verdict, and any exception.
    _assertion_verdicts: dict[Part, Verdict] = field(default_factory=dict)
    _assertion_failures: dict[Part, Failure] = field(default_factory=dict)
    #: The tests that fail here in a part which the student could run too.
    _visibly_failed: set[Part] = field(default_factory=set)
    _out_of_time: set[Part] = field(default_factory=set)
    #: The tests that cannot be judged, for want of a table or of a right answer for it.
    _unjudged: dict[Part, Reason] = field(default_factory=dict)
    _data_id: str = ""

    def result(self) -> Result:
        self._run_cells()
        self._try_visible_cases()
        self._try_visible_assertions()
        self._try_hidden_cases()
        # The scores and the doubts are settled before any edited code is run.
        questions = [self._question(part) for part in self.assignment.questions]
        was_interrupted = self.session.was_interrupted
        self.session.close()  # a new process replays the notebook, so the edits meet nothing of the hidden cases
        return Result(
            questions=[self._with_its_cause(question) for question in questions],
            cells=[self.runner.shown(placed) for placed in self.notebook.cells],
            data_id=self._data_id,
            was_interrupted=was_interrupted,
        )

    # The steps, in order.

    def _run_cells(self) -> None:
        for placed in self.notebook.cells:
            part = placed.part
            if part and part.role is Role.TEST:
                if part.assertions:
                    self._assertion_verdicts[part] = self._run_assertions(part, part.assertions)
                remote.remember(self.session, part.grade_id, part.checks)
            elif placed.cell.kind == "code":
                self.runner.run(placed)
        remote.remember(self.session, _END_OF_NOTEBOOK, ())

    def _try_visible_cases(self) -> None:
        for test in self.assignment.questions:
            for check in test.checks:
                checked = self._best_answer(test, check)
                self._checks.append(checked)
                if not checked.verdict.is_right:
                    self._visibly_failed.add(test)

    def _try_visible_assertions(self) -> None:
        """A test that passed for the student may fail only in its hidden part, and that is no cause for doubt."""
        for test, verdict in self._assertion_verdicts.items():
            if verdict.is_right:
                continue
            visible = test.visible_assertions
            may_fail_only_hidden = self.notebook.witness.saw_pass(test) and visible != test.assertions
            if not may_fail_only_hidden or (visible and not self._run_assertions(test, visible).is_right):
                self._visibly_failed.add(test)

    def _try_hidden_cases(self) -> None:
        for checked in self._checks:
            trial = self.trials.hidden.get(checked.check.name)
            if trial and checked.verdict.credit:
                hidden = self._judge(checked.test, checked.check, trial, checked.found_at)
                checked.verdict = with_hidden(checked.verdict, hidden.verdict)
                checked.attempt = None  # any new fault lies in the hidden cases, which are never explained

    def _question(self, part: Part) -> Question:
        answer = self.assignment.answer_to(part)
        code = self.assignment.code_behind(part)
        checks = [checked for checked in self._checks if checked.test is part]
        verdict = None
        if part.role is Role.TEST:
            verdicts = [self._assertion_verdicts[part]] if part in self._assertion_verdicts else []
            verdicts += [checked.verdict for checked in checks]
            verdict = min(verdicts, key=lambda one: one.credit, default=Verdict(Outcome.RIGHT, credit=1.0))
        elif self._is_blank(part):
            verdict = Verdict(Outcome.NOT_ATTEMPTED)
        doubt = self._doubt(part, verdict) if part.points else None
        return Question(
            grade_id=part.grade_id,
            points=part.points or 0.0,
            by_hand=part.is_marked_by_hand,
            verdict=None if part.is_marked_by_hand and doubt else verdict,
            answer_id=answer.grade_id if answer else "",
            is_blank=verdict is not None and verdict.outcome is Outcome.NOT_ATTEMPTED,
            doubt=doubt,
            value=next((checked.value for checked in reversed(checks) if checked.value), ""),
            test_failure=self._assertion_failures.get(part),
            may_use_table=bool(part.points and self._tables_behind(part)),
            code_id=code.grade_id if code else "",
        )

    def _with_its_cause(self, question: Question) -> Question:
        own_checks = (checked for checked in self._checks if checked.test.grade_id == question.grade_id)
        checked = next((checked for checked in own_checks if checked.verdict is question.verdict), None)
        if checked is None or checked.attempt is None:
            return question
        if checked.trial.exercise.is_value:
            return replace(question, verdict=self._with_cause_of_value(checked, checked.attempt))

        def try_edits(cases: Sequence[Case], chosen: Sequence[int] | None) -> Report:
            builds_on = checked.trial.exercise.builds_on
            try:
                return remote.try_edits(
                    self.session, checked.found_at, checked.check, checked.stand_ins, builds_on, cases, chosen
                )
            except Stopped:
                return Report()

        return replace(question, verdict=explain(checked.trial, checked.attempt, checked.verdict, try_edits))

    def _with_cause_of_value(self, checked: _Checked, attempt: AnswerRun) -> Verdict:
        def study() -> ValueReport:
            value = attempt.answers[0]
            try:
                return remote.study_statements(
                    self.session, checked.found_at, checked.check, checked.stand_ins, checked.spared, value
                )
            except Stopped:
                return ValueReport()

        return explain_value(checked.trial, attempt, checked.verdict, study)

    # One test.

    def _run_assertions(self, test: Part, code: str) -> Verdict:
        try:
            verdict, failure = run_assertions(self.session, self.assignment, test, code)
        except Stopped as stopped:
            return self._stopped(test, stopped)
        if failure and self._is_blank(test):
            return Verdict(Outcome.NOT_ATTEMPTED)
        if failure:
            self._assertion_failures.setdefault(test, failure)
        return verdict

    def _best_answer(self, test: Part, check: Check) -> _Checked:
        """An answer counts as it stood at its test, unless there was none by then, or a better one is added below."""
        trial = self.trials.visible[check.name]
        if trial.exercise.data:
            trial = replace(trial, table=self.loader.text_to_judge_by(trial.exercise.data))
            if reason := _why_unjudged(trial):
                self._unjudged[test] = reason
                return _Checked(test, check, test.grade_id, trial, _NOT_JUDGED)
        at_test = self._judge(test, check, trial, test.grade_id)
        is_blank = at_test.verdict.outcome is Outcome.NOT_ATTEMPTED
        if is_blank or (not at_test.verdict.is_right and self._is_answered_again(test, check)):
            at_end = self._judge(test, check, trial, _END_OF_NOTEBOOK)
            is_first_answer = is_blank and at_end.verdict.outcome is not Outcome.NOT_ATTEMPTED
            if is_first_answer or at_end.verdict.credit > at_test.verdict.credit:
                self.notebook.repairs.append(f"`{check.answer}` was answered below its test, and was found there.")
                return at_end
        if is_blank:  # perhaps only because its cell did not get as far as the answer
            run = self._run_of_answer(test)
            if run.stopped:
                at_test.verdict = self._stopped(test, run.stopped)
            elif run.errors:
                at_test.verdict = failed(run.errors[0], is_from_scratch=trial.exercise.is_from_scratch)
        return at_test

    def _judge(self, test: Part, check: Check, trial: Trial, found_at: str) -> _Checked:
        earlier = self._other_answers(check, trial)
        checked = _Checked(
            test, check, found_at, trial, stand_ins=right_functions(trial, earlier), spared=right_variables(earlier)
        )

        def run(stand_ins: StandIns) -> AnswerRun:
            attempt, _ = remote.try_answer(self.session, found_at, check, trial.plain_cases, stand_ins)
            if trial.secret:
                return replace(attempt, global_data=())
            attempt = _blank_if_undefined(attempt)
            if stand_ins == checked.stand_ins:
                checked.attempt = attempt
            checked.value = _own_value(trial, attempt) or checked.value
            return attempt

        try:
            if check.given and not trial.table:
                checked.trial = replace(trial, given=self._given(check, found_at))
            checked.verdict = assess(checked.trial, run, earlier)
            if checked.verdict.note and trial.cases is None and not checked.value:
                run({})  # for the value that the student saw
        except Stopped as stopped:
            checked.verdict = self._stopped(test, stopped)
        return checked

    def _given(self, check: Check, found_at: str) -> Case:
        """The check's further arguments. The first is the id from which the student made their own data."""
        _, given = remote.try_answer(self.session, found_at, check, None, {})
        if given and isinstance(given[0], str | int):
            self._data_id = plain_id(given[0])[:100]
        return given or ("",)

    def _other_answers(self, check: Check, trial: Trial) -> list[EarlierAnswer]:
        """Those judged so far. A function that this one builds on counts as blank until it has been judged."""
        answers = {
            name: EarlierAnswer(name, self.trials.visible[name], Outcome.NOT_ATTEMPTED)
            for name in trial.exercise.builds_on
        }
        for checked in self._checks:
            if checked.verdict is _NOT_JUDGED:
                continue
            other = checked.check
            variable = other.answer if other.answer.isidentifier() else other.name
            answers[other.name] = EarlierAnswer(variable, checked.trial, checked.verdict.outcome)
        return [answer for name, answer in answers.items() if name != check.name]

    def _stopped(self, test: Part, stopped: Stopped) -> Verdict:
        if isinstance(stopped, OutOfTime):
            self._out_of_time.add(test)
        return Verdict(Outcome.STOPPED, f"Your code {stopped}.")

    def _doubt(self, part: Part, verdict: Verdict | None) -> Reason | None:
        """Why a person should look at marks that were lost. The first reason that applies is given."""
        from_repair = self.notebook.doubts.get(part.grade_id)
        if verdict is not None and verdict.is_right:
            return None
        may_need_own_table = self.assignment.takes_own_table and not self._is_blank(part)
        if may_need_own_table and (about_own_table := doubt_about_own_table(self.notebook, self.runner.runs)):
            return about_own_table
        if verdict is None:
            return from_repair
        if part in self._unjudged:
            return self._unjudged[part]
        if about_table := self._doubt_about_table(part, verdict):
            return about_table
        if part in self._out_of_time:
            return Reason(Cause.OUT_OF_TIME)
        if from_repair and from_repair.cause is Cause.OLDER_HANDOUT:
            return from_repair
        # A statement that was skipped may have been needed by any answer.
        if (self.session.was_cut_short or self.session.was_interrupted) and not self._is_blank(part):
            return Reason(Cause.CUT_SHORT)
        witness = self.notebook.witness
        saw_pass = witness.saw_pass(part) if part.role is Role.TEST else None
        if saw_pass and part in self._visibly_failed and not self._is_blank(part):
            return passed_when_saved(verdict, witness)
        if from_repair and from_repair.cause is Cause.NOTEBOOK_MISSING:
            return from_repair
        failed_for_student_too = saw_pass is False
        by_versions = None if failed_for_student_too else doubt_about_versions(verdict, self._run_of_answer(part))
        answer = self.assignment.answer_to(part)
        return by_versions or doubt_about(part, answer, verdict, self.notebook, self.runner.runs) or from_repair

    def _doubt_about_table(self, part: Part, verdict: Verdict) -> Reason | None:
        if self.loader.tables.from_handout:  # `mlr check` reports such problems itself
            return None
        for name in sorted(self._tables_behind(part)):
            if not self.loader.text_to_judge_by(name):
                return Reason(Cause.NO_TABLE)
            if name not in self.loader.names_with_known_id and verdict.outcome is not Outcome.NOT_ATTEMPTED:
                return Reason(Cause.TABLE_NOT_LOADED, (name,))
        return None

    def _tables_behind(self, part: Part) -> Collection[str]:
        """The personal data that this answer may depend on. Only an exercise says for sure."""
        if part.is_marked_by_hand or part.assertions:
            return self.table_names
        return {self.trials.visible[check.name].exercise.data for check in part.checks} - {""}

    # The student's cells.

    def _is_answered_again(self, test: Part, check: Check) -> bool:
        cells = self.notebook.cells
        added_below = [
            placed for placed in cells[cells.index(self.notebook.cell_of(test)) :] if placed.role is Role.ADDED
        ]
        return any(check.answer in defined_names(placed.cell.source) for placed in added_below)

    def _run_of_answer(self, part: Part) -> CellRun:
        answer = self.assignment.answer_to(part)
        return self.runner.runs.get(self.notebook.cell_of(answer), CellRun()) if answer else CellRun()

    def _is_blank(self, part: Part) -> bool:
        if code := self.assignment.code_behind(part):
            placed = self.notebook.cell_of(code)
            if not placed.is_untouched or self.notebook.added_beside(placed):
                return False
        answer = self.assignment.answer_to(part)
        return answer is not None and self.notebook.cell_of(answer).is_untouched


def _why_unjudged(trial: Trial) -> Reason | None:
    if not trial.table:
        return Reason(Cause.NO_TABLE)
    fault = trial.fault_in_reference()
    return Reason(Cause.REFERENCE_FAILS, (fault,)) if fault else None


def _own_value(trial: Trial, attempt: AnswerRun) -> str:
    """Empty unless this is the answer to a value or a choice, worked out with no stand-in."""
    is_shown = trial.cases is None and not trial.exercise.derivation
    is_answered = bool(attempt.answers) and attempt.answers[0] is not ...
    return in_brief(attempt.answers[0]) if is_shown and is_answered and not attempt.stand_ins_used else ""


def _blank_if_undefined(attempt: AnswerRun) -> AnswerRun:
    is_undefined = attempt.failure and attempt.failure.kind == "NameError" and not attempt.is_function
    return AnswerRun([...]) if is_undefined else attempt
