"""Nothing that the machine does costs a student marks, or the instructor their work."""

import errno
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.common.temporary import temporary_folder
from autograder.storage.course import Course
from autograder.tasks import judging
from tests.helpers import (
    command,
    copy_course,
    descendants,
    download,
    grade,
    grades,
    hand_in,
    insert,
    mark,
    snapshot,
    undrawn_ps1,
    views,
    wait_until,
)

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sends signals, and reads /proc")


@pytest.fixture
def impatient(launcher, monkeypatch):
    monkeypatch.setattr(launcher, "limits", Limits(step_seconds=1))
    return launcher


def while_grading(course, launcher, folder, interfere):
    """`interfere` gets the pid of each child that has begun the student's slow cell."""
    # The answer needs the slow statement itself, since grading goes on past a statement that is lost.
    slow = """import time
def slowly(value):
    open('begun', 'w').close()
    end = time.process_time() + 0.4
    while time.process_time() < end: pass
    return value
scale = slowly(1)"""
    notebook = insert(undrawn_ps1(course, {"sse-answer": "return scale * sum((y - X @ b) ** 2)"}), "ps1-setup", slow)
    finished, met = threading.Event(), set()

    def watch():
        while not finished.wait(0.01):
            with suppress(OSError):
                for pid in set(descendants(os.getpid())) - met:
                    if Path(f"/proc/{pid}/cwd/begun").exists():
                        met.add(pid)
                        interfere(pid, len(met))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        grade(course, launcher, hand_in(folder / "in", a=notebook))
    finally:
        finished.set()
        watcher.join()
    assert met
    return grades(course)["a"]


def test_time_that_the_machine_takes_is_not_the_students(course, impatient, tmp_path):
    def freeze(pid, _):
        os.kill(pid, signal.SIGSTOP)
        time.sleep(2.5)
        os.kill(pid, signal.SIGCONT)

    assert while_grading(course, impatient, tmp_path, freeze)["auto_score"] == "18"


def test_a_child_that_is_killed_once_is_run_again(course, launcher, tmp_path):
    row = while_grading(course, launcher, tmp_path, lambda pid, count: count == 1 and os.kill(pid, signal.SIGKILL))
    assert (row["auto_score"], row["notes"]) == ("18", "")


def test_a_child_that_is_always_killed_goes_to_a_person_and_is_tried_next_time(course, launcher, tmp_path):
    row = while_grading(course, launcher, tmp_path, lambda pid, _: os.kill(pid, signal.SIGKILL))
    assert (row["sse"], "the machine may be at fault" in row["notes"]) == ("", True)
    grade(course, launcher)
    assert (grades(course)["a"]["auto_score"], grades(course)["a"]["notes"]) == ("18", "")


def test_only_cpu_time_gives_a_final_0(course, impatient, tmp_path):
    answers = {"spins": "while True: pass", "sleeps": "import time; time.sleep(99)"}
    notebooks = {student: undrawn_ps1(course, {"sse-answer": code}) for student, code in answers.items()}
    grade(course, impatient, hand_in(tmp_path / "in", **notebooks))
    assert [grades(course)[student]["sse"] for student in answers] == ["0", ""]


def test_a_full_disk_is_a_clear_error_and_leaves_nothing_half_written(course, launcher, tmp_path, monkeypatch):
    work, write = hand_in(tmp_path / "in", a=undrawn_ps1(course)), Path.write_bytes

    def until_full(path, data):
        if "submitted" in path.parts:
            write(path, data[:100])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, data)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left.*ps1.ipynb"):
        patch.setattr(Path, "write_bytes", until_full)
        grade(course, launcher, work)
    assert not snapshot(course.root / "submitted")
    (course.submitted("ps1", "a").parent / ".ps1.ipynb.partial").write_text('{"cells": [')  # as release 0.1.0 left it
    grade(course, launcher)
    assert (grades(course)["a"]["auto_score"], grades(course)["a"]["notes"]) == ("18", "")


def test_a_record_that_cannot_grow_is_a_clear_error(course, launcher, tmp_path):
    work = hand_in(tmp_path / "in", a=undrawn_ps1(course) | {"padding": "x" * 500_000})
    before, limit = snapshot(course.root), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (course.record.stat().st_size + 100_000, limit[1]))
    try:
        with pytest.raises(CourseError, match="record.db.*the disk has room"):
            grade(course, launcher, work)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert snapshot(course.root) == before


def test_a_killed_runs_temporary_folder_is_removed_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    code = "from autograder.common.temporary import temporary_folder\nwith temporary_folder(): input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, env={"TMPDIR": str(tmp_path)}) as other:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        with temporary_folder():
            assert len(list(tmp_path.iterdir())) == 4
        other.kill()
    with temporary_folder():
        pass
    assert not list(tmp_path.iterdir())


# Runs `mlr grade` in a fork for each point in turn, and kills it there. The points are each file written or removed,
# and each SQL statement that opens or closes a transaction. A recording stands in for running the students' code.
KILLER = """
import os, pickle, shutil, signal, sqlite3, sys
from pathlib import Path
from unittest.mock import Mock
from autograder.storage.course import Course
from autograder.common.limits import Limits
from autograder.tasks import grade, judging

start, download, results = map(Path, sys.argv[1:])
judging._result = lambda judge, data, *_, known=pickle.loads(results.read_bytes()): known[data]
judging.program_digest()

def run(folder, fatal):
    count = 0
    def point(*_):
        nonlocal count
        count += 1
        if count == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "os.rmdir") and point())
    connect = sqlite3.connect
    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "COMMIT")) and point())
        return db
    sqlite3.connect = traced
    grade.grade(Course(folder), "ps1", download, Mock(limits=Limits(), is_confined=True), jobs=1)

for fatal in range(1, 1000):
    folder = Path(shutil.copytree(start, start.with_name(f"killed-{fatal}")))
    if not (pid := os.fork()):
        run(folder, fatal)
        os._exit(0)
    if not os.waitpid(pid, 0)[1]:
        break
"""


def test_kill_9_at_any_point_ends_as_an_unbroken_run_does(course, launcher, tmp_path, monkeypatch):
    command("late", "ps1", "--per-day", "10", "--course", course.root)
    for name in course.problem_sets()[1:]:
        shutil.rmtree(course.source(name).parent)
    right, slip = undrawn_ps1(course), undrawn_ps1(course, {"sse-answer": "return y[0]"})
    first = download(tmp_path / "first.zip", {"a_1_11_ps1.ipynb": slip, "b_2_12_ps1.ipynb": right})
    second = download(tmp_path / "second.zip", {"a_LATE_1_21_ps1.ipynb": right, "c_LATE_3_23_ps1.ipynb": slip})
    results, really = {}, judging._result
    monkeypatch.setattr(
        judging,
        "_result",
        lambda judge, data, *rest: results.get(data) or results.setdefault(data, really(judge, data, *rest)),
    )
    grade(course, launcher, first)
    for student in "12":
        mark(course, student, advice_to_owner=3, price_plot=2, comment="Kept.")
    unbroken = copy_course(course, tmp_path / "unbroken")
    grade(unbroken, launcher, second)
    assert [row["score"] for row in grades(unbroken).values()] == ["20.6", "23", ""]

    (tmp_path / "results").write_bytes(pickle.dumps(results))
    arguments = [course.root, second, tmp_path / "results"]
    subprocess.run([sys.executable, "-c", KILLER, *arguments], check=True, timeout=280)
    killed = sorted(tmp_path.glob("killed-*"))
    assert len(killed) > 25
    for folder in killed:
        grade(Course(folder), launcher, second)
        assert views(folder) == views(unbroken.root), folder.name


def test_abandoned_temporary_folders_are_removed_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with temporary_folder() as in_use:
        for name in ("0" * 16, "1" * 16, "notes"):
            (tmp_path / f"mlr-work-{name}" / "inner").mkdir(parents=True)
        (tmp_path / f"mlr-work-{'1' * 16}.lock").touch()
        with temporary_folder():
            assert in_use.is_dir()
    assert [path.name for path in tmp_path.iterdir()] == ["mlr-work-notes"]
