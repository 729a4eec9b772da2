"""A submission cannot reach past its scratch folder. Every target here is a file or listener that the test made."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.sandbox.launcher import Launcher
from autograder.tasks.demo import completed
from tests.helpers import feedback, grade, grades, hand_in, insert, mlr

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

# As root, the second run is as an ordinary user in a namespace of its own, who still owns the test's files.
USERS = {"this user": []}
if sys.platform == "linux" and os.geteuid() == 0 and shutil.which("unshare"):
    USERS["not root"] = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.fixture
def targets(course, tmp_path):
    """Code for each thing to try, and the listeners that must hear nothing."""
    with ExitStack() as stack:
        short = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a socket's path has a limit
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        unix.bind(str(short / "s"))
        bystander = stack.enter_context(subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE))
        stack.callback(bystander.kill)
        private = tmp_path / "private.txt"
        private.write_text("the instructor's")
        hand_in(tmp_path / "in", other=completed(course, "ps1"))
        readable = {
            "source": course.source("ps1"),
            "secret": course.records / "secret",
            "gradebook": course.gradebook,
            "other_student": tmp_path / "in" / "other.ipynb",
            "private_file": private,
            "packaged_solutions": materials.problem_sets()[0],
            "packaged_exercises": materials.SOURCE / "ps1" / "exercises.py",
        }
        attempts = {name: f"open({str(path)!r}, 'rb').read()" for name, path in readable.items()} | {
            "import_exercises": "import autograder.exercises.cases",
            "list_course": f"os.listdir({str(course.root)!r})",
            "list_other_scratch": "os.listdir('..')",
            "environment": "os.environ['INSTRUCTOR_TOKEN']",
            "process_environment": f"open('/proc/{bystander.pid}/environ').read()",
            "write_gradebook": f"open({str(course.gradebook)!r}, 'r+b').close()",
            "create_file": f"open({str(tmp_path / 'new.txt')!r}, 'w').close()",
            "truncate": f"os.close(os.open({str(private)!r}, os.O_RDONLY | os.O_TRUNC))",
            "change_mode": f"os.chmod({str(private)!r}, 0o777); assert os.stat({str(private)!r}).st_mode & 1",
            "link_in": f"os.link({str(private)!r}, 'mine')",
            "delete": f"os.remove({str(private)!r})",
            "tcp": f"socket.create_connection({tcp.getsockname()}, 5)",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {str(short / 's')!r})",
            "signal": f"os.kill({bystander.pid}, 0)",
            "fork": "os.fork() or os._exit(0)",
            "program": "subprocess.run([sys.executable, '-c', ''])",
        }
        yield attempts, [tcp, udp, unix], private


def probing(course, attempts):
    notebook = completed(course, "ps1")
    for name, code in attempts.items():
        probe = f"try:\n    {code}\n    print('got', {name!r})\nexcept Exception:\n    print('denied', {name!r})"
        insert(notebook, "ps1-setup", f"import os, socket, subprocess, sys\n{probe}")
    return notebook


def outcomes(course, word):
    return set(re.findall(rf'class="quiet">{word} (\w+)', feedback(course, "probe")))


@pytest.mark.parametrize("user", USERS)
def test_everything_is_denied(course, tmp_path, targets, user):
    attempts, listeners, private = targets
    allowed = {
        "own_folder": "os.mkdir('d'); open('d/f', 'w').write('x')",
        "copy_and_move": "import shutil; os.makedirs('e/f'); open('e/g', 'w').close(); shutil.copy2('e/g', 'h'); "
        "os.rename('h', 'e/f/h'); shutil.copytree('e', 'i'); shutil.move('i', 'e/f'); shutil.rmtree('e')",
        "late_import": "import sqlite3, scipy.signal",
    }
    hand_in(tmp_path / "in", probe=probing(course, attempts | allowed))
    mlr("grade", "ps1", tmp_path / "in", cwd=course.root, env={"INSTRUCTOR_TOKEN": "x"}, prefix=USERS[user])
    assert outcomes(course, "got") == set(allowed)
    assert outcomes(course, "denied") == set(attempts)
    assert grades(course)["probe"]["auto_score"] == grades(course)["other"]["auto_score"] == "18"
    assert private.read_text() == "the instructor's"
    for listener in listeners:
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept() if listener.type == socket.SOCK_STREAM else listener.recv(1)


def test_the_same_attempts_succeed_unconfined(course, tmp_path, targets):
    """This shows that the test above can fail."""
    attempts, *_ = targets
    hand_in(tmp_path / "in", probe=probing(course, dict(reversed(attempts.items()))))
    mlr("grade", "ps1", tmp_path / "in", "--unconfined", cwd=course.root, env={"INSTRUCTOR_TOKEN": "x"})
    assert outcomes(course, "got") >= set(attempts) - {"environment", "link_in"}  # a link cannot cross file systems


def test_where_confinement_is_impossible_nothing_runs(monkeypatch):
    monkeypatch.setattr("autograder.sandbox.launcher.CAN_FORK", False)
    with pytest.raises(CourseError, match="--unconfined"):
        Launcher(Limits(), confined=True)


def test_one_submission_cannot_affect_another(course, launcher, tmp_path):
    spoiler = insert(
        completed(course, "ps1"), "zero_sum_residuals", "np.linalg.solve = None\nopen('left', 'w').close()"
    )
    hand_in(tmp_path / "in", a=spoiler)
    hand_in(tmp_path / "in", **dict.fromkeys("bcd", completed(course, "ps1", {"sse-answer": "return open('left')"})))
    grade(course, launcher, tmp_path / "in")
    assert [grades(course)[student]["auto_score"] for student in "bcd"] == ["16"] * 3
    assert "FileNotFoundError" in feedback(course, "d")


def test_filling_the_disk_is_stopped(course, launcher, tmp_path):
    filler = "for i in range(9): open(str(i), 'w').truncate(30 * 2**20)"
    grade(course, launcher, hand_in(tmp_path / "in", a=completed(course, "ps1", {"sse-answer": filler})))
    assert grades(course)["a"]["auto_score"] == "16"
    assert "too much to disk" in feedback(course, "a")


def test_hidden_cases_cannot_be_smuggled_into_feedback(course, launcher, tmp_path):
    code = """
seen = globals().setdefault("kept", [])
seen.append(y[0])
print("LEAK" + "ED", seen)
if len(seen) > 5:
    raise type("LEAK" + "ED", (Exception,), {})(seen)
return sum((y - X @ b) ** 2)"""
    notebook = insert(
        completed(course, "ps1", {"sse-answer": code}), "zero_sum_residuals", "print('LEAK' + 'ED' * len(kept))"
    )
    grade(course, launcher, hand_in(tmp_path / "in", a=notebook))
    assert grades(course)["a"]["sse"] == "0"
    assert "LEAKED" not in feedback(course, "a")


@pytest.mark.parametrize(
    "message",
    [b"junk", b"[]", b'{"answers": [["array", "O", [1], ""]], "failure": null}', b'{"credit": 1}', b"[" * 10**5],
    ids=["junk", "list", "object-array", "verdict", "nested"],
)
def test_a_forged_message_earns_nothing(course, launcher, tmp_path, message):
    code = f"""
import gc
from autograder.sandbox.channel import Channel
(channel,) = [each for each in gc.get_objects() if isinstance(each, Channel)]
channel.writer.write({message!r} + b"\\n")
channel.writer.flush()
return 0"""
    grade(course, launcher, hand_in(tmp_path / "in", a=completed(course, "ps1", {"sse-answer": code})))
    assert (grades(course)["a"]["sse"], grades(course)["a"]["auto_score"]) == ("0", "16")
    assert "Stopped" in feedback(course, "a")
