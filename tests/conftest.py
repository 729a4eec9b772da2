import os
import shutil
from contextlib import nullcontext

import pytest

from autograder.common.limits import Limits
from autograder.exercises import find
from autograder.grading.judge import Judge
from autograder.sandbox.launcher import CAN_FORK, Launcher
from autograder.storage.course import Course
from autograder.sync.source import load_assignment
from autograder.tasks.controls import run_controls
from autograder.tasks.judging import checker_digest
from autograder.tasks.record import open_record
from tests.helpers import copy_course, mlr, wait_until
from tests.small_course import SmallCourse


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """A course straight from `mlr init`. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    try:
        (shared / "claimed").mkdir()  # the first worker makes it for all
    except FileExistsError:
        wait_until((shared / "ready").exists)
    else:
        mlr("init", shared / "course")
        with Launcher(Limits(), confined=CAN_FORK) as own, open_record(Course(shared / "course"), "ps1") as ledger:
            judge = Judge(load_assignment(ledger), find, ledger.course.secret(), own)
            run_controls(ledger, judge, checker_digest(ledger, own))  # or every copy's first grading would
            ledger.commit()
        (shared / "ready").touch()
    return Course(shared / "course")


@pytest.fixture(scope="session")
def launcher():
    with Launcher(Limits(), confined=CAN_FORK) as started:
        yield started


@pytest.fixture
def shared_launcher(launcher, monkeypatch):
    """Commands run in this process use the launcher that is already loaded."""
    monkeypatch.setattr("autograder.cli.opening.Launcher", lambda *_, **__: nullcontext(launcher))


@pytest.fixture
def course(new_course, tmp_path):
    return copy_course(new_course, tmp_path / "course")


@pytest.fixture
def small(course, tmp_path, shared_launcher):
    """With the sets q1 and q2, each out of 10, in place of the course's own."""
    for name in course.problem_sets():
        shutil.rmtree(course.source(name).parent)
    made = SmallCourse(course, tmp_path)
    for name in ("q1", "q2"):
        made.write(name)
    return made
