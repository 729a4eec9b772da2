"""Random terms, played against the product and against a model that is too simple to be wrong."""

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.common import files
from autograder.records.facts import LatePolicy
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.tasks import decisions, judging
from autograder.tasks.problem_set import republish
from autograder.tasks.release import release
from tests.helpers import (
    copy_course,
    download,
    grade,
    gradebook,
    grades,
    labelled,
    mark,
    snapshot,
    views,
    write_source,
)

STUDENTS = st.sampled_from(["a", "b"])
ESSAYS = st.sampled_from(["One.", "Two."])


@dataclass(frozen=True)
class Work:
    is_right: bool
    essay: str
    #: The day in February on which it was handed in.
    day: int


@dataclass
class Student:
    attempts: list = field(default_factory=list)
    shares: dict = field(default_factory=dict)
    until: int = 0
    days: int = 0
    choice: tuple | None = None
    is_excused: bool = False
    is_withdrawn: bool = False

    @property
    def counts(self):
        return self.choice[0] if self.choice else max(self.attempts, key=lambda work: work.day)

    def score(self, due, points):
        work = self.counts
        unseen = self.attempts[self.choice[1] :] if self.choice else []
        has_rival = any(
            each.day > work.day and (each.is_right, each.essay) != (work.is_right, work.essay) for each in unseen
        )
        if self.is_excused or has_rival or (points and work.essay not in self.shares):
            return None
        first = min(each.day for each in self.attempts if (each.is_right, each.essay) == (work.is_right, work.essay))
        late = max(0, first - max(due + self.days, self.until))
        return max(0, 2 * work.is_right + points * self.shares.get(work.essay, 0) - 0.1 * late * (2 + points))


def source(points):
    return [
        labelled("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "answer", solution=True),
        labelled("assert x == 1", "test", grade=True, points=2),
        labelled("Model.", "essay", "markdown", grade=True, solution=True, points=points),
    ]


class Crash(BaseException):
    pass


class OpenProblemSet(RuleBasedStateMachine):
    template = launcher = None

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.course = copy_course(self.template, self.folder / "course")
        self.students, self.due, self.points, self.last = {}, 2, 4, None

    def teardown(self):
        shutil.rmtree(self.folder)

    def do(self, action, crash=0):
        """With `crash`, it is first cut off at that write or commit."""
        writes = iter(range(1, 1000))

        def or_crash(real):
            def write(*arguments):
                if next(writes) == crash:
                    raise Crash
                return real(*arguments)

            return write

        if crash:
            with (
                patch.object(Path, "replace", or_crash(Path.replace)),
                patch.object(Ledger, "commit", or_crash(Ledger.commit)),
                patch.object(self.launcher, "cancel"),
                suppress(Crash),
            ):
                action()
        action()
        self.last = action

    def regrade(self):
        grade(self.course, self.launcher, name="hw")

    @initialize(is_right=st.booleans(), day=st.integers(1, 5))
    def first_download(self, is_right, day):
        for student in "ab":
            self.receive(student, Work(is_right, "One.", day), 0)
        self.enter_mark("a", 0.5, is_published=False)

    @rule(who=STUDENTS, work=st.builds(Work, st.booleans(), ESSAYS, st.integers(1, 5)), crash=st.integers(0, 9))
    def receive(self, who, work, crash):
        student = self.students.setdefault(who, Student())
        work = next((each for each in student.attempts if each.day == work.day), work)  # the same attempt again
        if work not in student.attempts:
            student.attempts.append(work)
        cells = [labelled(f"x = {int(work.is_right)}", "answer", solution=True), source(0)[1]]
        notebook = {"cells": [*cells, labelled(work.essay, "essay", "markdown", solution=True)]}
        path = download(self.folder / "in.zip", {f"HW_{who}_attempt_2027-02-0{work.day}-11-00-00_hw.ipynb": notebook})
        self.do(lambda: grade(self.course, self.launcher, path, "hw"), crash)

    @precondition(lambda self: self.points)
    @rule(who=STUDENTS, share=st.sampled_from([0, 0.5, 1]), is_published=st.booleans())
    def enter_mark(self, who, share, is_published):
        if not (student := self.students[who]).is_withdrawn:
            mark(self.course, who, "hw", essay=share * self.points)
            student.shares[student.counts.essay] = share
            self.last = None
            if is_published:
                self.do(lambda: republish(self.course, "hw"))

    @rule(points=st.sampled_from([0, 4, 8]), crash=st.integers(0, 9))
    def change_points(self, points, crash):
        self.points = points
        write_source(self.course, "hw", source(points))
        self.do(self.regrade, crash)

    @rule(day=st.integers(1, 4), crash=st.integers(0, 6))
    def move_due_date(self, day, crash):
        self.due = day
        self.do(lambda: release(self.course, "hw", f"2027-02-0{day} 12:00 UTC", self.launcher), crash)

    @rule(who=STUDENTS, days=st.integers(0, 2), crash=st.integers(0, 6))
    def extend(self, who, days, crash):
        self.students[who].days, self.students[who].until = days, self.due + days if days else 0
        self.do(lambda: decisions.extend(self.course, "hw", who, None, days), crash)

    @rule(who=STUDENTS, number=st.integers(0, 3), crash=st.integers(0, 6))
    def choose(self, who, number, crash):
        student = self.students[who]
        number = min(number, len(student.attempts))
        student.choice = (student.attempts[number - 1], len(student.attempts)) if number else None
        self.do(lambda: decisions.choose(self.course, "hw", who, number or None), crash)

    @rule(who=STUDENTS)
    def excuse_or_undo(self, who):
        undo, self.students[who].is_excused = self.students[who].is_excused, not self.students[who].is_excused
        self.do(lambda: decisions.excuse(self.course, "hw", who, undo=undo))

    @rule(who=STUDENTS, crash=st.integers(0, 6))
    def withdraw_or_undo(self, who, crash):
        undo, self.students[who].is_withdrawn = self.students[who].is_withdrawn, not self.students[who].is_withdrawn
        self.do(lambda: decisions.withdraw(self.course, "hw", who, undo=undo), crash)
        self.regrade()  # nothing of theirs was run while they were out

    @precondition(lambda self: self.last)
    @rule()
    def repeating_a_command_changes_nothing(self):
        before = snapshot(self.course.root)
        self.last()
        assert snapshot(self.course.root) == before

    @precondition(lambda self: self.last)
    @rule()
    def the_views_can_be_rebuilt(self):
        before = views(self.course.root)
        for folder in ("results", "feedback", "submitted", "autograded", ".mlr/earlier", ".mlr/views"):
            shutil.rmtree(self.course.root / folder, ignore_errors=True)
        shutil.copy(self.template.gradebook, self.course.gradebook)
        republish(self.course, "hw")
        assert views(self.course.root) == before

    @precondition(lambda self: self.last)
    @invariant()
    def the_grades_are_the_models(self):
        expected = {
            who: each.score(self.due, self.points) for who, each in self.students.items() if not each.is_withdrawn
        }
        found = {who: float(row["score"]) if row["score"] else None for who, row in grades(self.course, "hw").items()}
        assert found == pytest.approx(expected)
        with gradebook(self.course) as book:
            for who in (who for who, score in expected.items() if score is not None):
                submission = book.find_submission("hw", who)
                assert submission.score - submission.late_submission_penalty == pytest.approx(expected[who])


def test_random_terms(new_course, launcher, tmp_path, monkeypatch):
    OpenProblemSet.template, OpenProblemSet.launcher = Course(tmp_path / "template"), launcher
    files.write_whole(OpenProblemSet.template.config, new_course.config.read_bytes())
    write_source(OpenProblemSet.template, "hw", source(4))
    release(OpenProblemSet.template, "hw", "2027-02-02 12:00 UTC", launcher)
    decisions.set_late_policy(OpenProblemSet.template, "hw", LatePolicy(10))

    results, really = {}, judging._result  # each notebook is run once for each edition

    def remembered(judge, data, *rest):
        key = (data, judge.assignment.max_score)
        return results.get(key) or results.setdefault(key, really(judge, data, *rest))

    monkeypatch.setattr(judging, "_result", remembered)
    terms = int(os.environ.get("MLR_TEST_TERMS", 12))
    options = settings(
        max_examples=terms, stateful_step_count=20, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(OpenProblemSet, settings=options)
