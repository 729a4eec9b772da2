from contextlib import nullcontext

import pytest

from autograder.course import Course
from autograder.grading.launcher import CAN_FORK, Launcher
from autograder.grading.limits import Limits
from tests.helpers import copy_course, mlr


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """A course straight from `mlr init`. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("new") / "course"
    mlr("init", folder)
    return Course(folder)


@pytest.fixture(scope="session")
def launcher():
    with Launcher(Limits(), confined=CAN_FORK) as started:
        yield started


@pytest.fixture
def shared_launcher(launcher, monkeypatch):
    """Commands run in this process use the launcher that is already loaded."""
    monkeypatch.setattr("autograder.cli.Launcher", lambda *_, **__: nullcontext(launcher))


@pytest.fixture
def course(new_course, tmp_path):
    return copy_course(new_course, tmp_path / "course")
