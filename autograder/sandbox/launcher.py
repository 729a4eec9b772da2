"""Start and stop the processes that run students' code."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.common.temporary import temporary_folder
from autograder.sandbox.channel import Broken, Channel

# macOS has fork, but its system libraries are not safe to use after one.
CAN_FORK = sys.platform == "linux"
# Loading libraries makes no garbage, so looking for it only slows that down.
_START = "import gc; gc.disable(); from autograder.sandbox.child.server import main; main()"
_SERVER = [sys.executable, "-P", "-c", _START]
_SLOW_TO_LOAD = re.compile(r"\b(scipy|lm|plots)\b")
# All that Python and matplotlib need to start. The rest of the instructor's environment stays behind.
_PASSED_ON = ["HOME", "USERPROFILE", "SYSTEMROOT", "APPDATA", "LD_LIBRARY_PATH", "PYTHONPATH", "OPENBLAS_CORETYPE"]
if not CAN_FORK:
    _PASSED_ON += ["PATH", "WINDIR", "LOCALAPPDATA"]
_FIXED = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class CannotConfine(CourseError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Students' code cannot be confined here ({cause}), so none was run. Grade on Linux 5.13 or later, "
            "such as WSL on Windows, or add --unconfined to let it run with your own access to files and the network."
        )


@dataclass(frozen=True)
class Activity:
    """The defaults are for a system that does not say, where only the wall clock can limit a process."""

    cpu_seconds: float = 0.0
    is_waiting: bool = True
    #: By SIGKILL, which is how the system ends a process when memory runs short.
    was_killed: bool = False


@dataclass(frozen=True)
class Child:
    channel: Channel
    #: Ends the process, and wakes anything that is waiting on its channel. Safe to call from any thread.
    kill: Callable[[], None]
    activity: Callable[[], Activity] = Activity


class Launcher:
    """Use it in a `with` block. The server loads in the background from then on, and ends with the block."""

    def __init__(
        self, limits: Limits, *, confined: bool, private: Sequence[Path] = (), user: int | None = None
    ) -> None:
        """`private` is hidden from confined code. `user` is an account to run the code as, which needs root."""
        if confined and not CAN_FORK:
            raise CannotConfine("that needs Linux")
        self.limits, self.is_confined = limits, confined
        self._settings = {"confined": confined, "private": list(map(str, private)), "user": user}
        self._lock = threading.Lock()
        self._children: set[Child] = set()
        self._is_closed = False

    def __enter__(self) -> "Launcher":
        self._cleanup = ExitStack()
        self.folder = self._cleanup.enter_context(temporary_folder())
        # At ../datasets from each scratch folder, as in a study folder.
        shutil.copytree(materials.DATASETS, self.folder / "datasets", copy_function=shutil.copyfile)
        if CAN_FORK:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs, (self.folder / "server.log").open("wb") as log:
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "pass_fds": [theirs.fileno()]}
                self._server = self._start({"control": theirs.fileno()}, self.folder, **streams)
            self._cleanup.callback(self._stop_server)
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        self._cleanup.close()

    def cancel(self) -> None:
        """End every child, and start no more."""
        self._is_closed = True
        for child in list(self._children):
            child.kill()

    @contextmanager
    def child(self, scratch: Path, code: str = "") -> Iterator[Child]:
        """`code` is what it will run, so that the libraries for that can be loaded once for all."""
        with self._forked(scratch, set(_SLOW_TO_LOAD.findall(code))) if CAN_FORK else self._spawned(scratch) as child:
            self._children.add(child)
            try:
                self.require_open()
                try:
                    greeting = child.channel.receive()
                except Broken:
                    raise CourseError("The process that runs submissions did not start. Try again.") from None
                if "error" in greeting:
                    raise CannotConfine(greeting["error"])
                yield child
            finally:
                self._children.discard(child)
                child.kill()

    def require_working(self) -> None:
        """Wait for the server, and raise an error if it cannot run code as it was asked to."""
        if CAN_FORK:
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch, self.child(Path(scratch)):
                pass

    def require_open(self) -> None:
        """Once grading is interrupted, a child's death says nothing about the student's code."""
        if self._is_closed:
            raise CourseError("Grading was interrupted.")

    @contextmanager
    def _forked(self, scratch: Path, words: set[str]) -> Iterator[Child]:
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as reader, suppress(BrokenPipeError), ours.makefile("wb") as writer:
            with theirs, self._lock:
                if "error" in self._greeting:
                    raise CannotConfine(self._greeting["error"])
                request = json.dumps(
                    {"scratch": str(scratch), "memory_mb": self.limits.memory_mb, "words": list(words)}
                )
                with suppress(OSError):  # a dead server is reported by the line after
                    socket.send_fds(self._control, [request.encode()], [theirs.fileno()])
                pid = self._reply()["pid"]
            is_alive = threading.Lock()

            def kill() -> None:
                if is_alive.acquire(blocking=False):
                    with suppress(OSError):
                        ours.shutdown(socket.SHUT_RDWR)
                    with suppress(OSError):
                        self._control.send(json.dumps({"stop": pid}).encode())

            def activity() -> Activity:
                # A child dies with its server, and is then gone before it can be asked why.
                return Activity(was_killed=True) if self._server.poll() is not None else _activity(pid)

            yield Child(Channel(reader, writer), kill, activity)

    @contextmanager
    def _spawned(self, scratch: Path) -> Iterator[Child]:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with suppress(BrokenPipeError), self._start({}, scratch, **streams) as process:
            assert process.stdout and process.stdin
            yield Child(Channel(process.stdout, process.stdin), process.kill)

    def _start(self, settings: dict[str, Any], folder: Path, **streams: Any) -> subprocess.Popen[bytes]:
        options = json.dumps(self._settings | settings | {"folder": str(self.folder)})
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | _FIXED
        # In its own session, so that Ctrl+C reaches only the grader and is never taken for a student's crash.
        return subprocess.Popen([*_SERVER, options], cwd=folder, env=environment, start_new_session=True, **streams)

    def _stop_server(self) -> None:
        if "_greeting" not in vars(self):
            self._server.kill()  # it has no children to end, and may still be loading
        self._control.close()
        self._server.wait()

    @cached_property
    def _greeting(self) -> dict[str, Any]:
        return self._reply()

    def _reply(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._control.recv(8192)))
        except (OSError, ValueError):
            last_words = (self.folder / "server.log").read_text(errors="replace").strip().rpartition("\n")[2]
            raise CourseError(f"The process that runs submissions stopped. {last_words} Try again.") from None


def _activity(pid: int) -> Activity:
    """The fields are listed in proc_pid_stat(5). A dead child can be read until its server is told to stop it."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()
    except OSError:
        return Activity()
    state, cpu_ticks, exit_status = fields[0], int(fields[11]) + int(fields[12]), fields[49:50]
    was_killed = exit_status == [b"%d" % signal.SIGKILL]
    return Activity(cpu_ticks / os.sysconf("SC_CLK_TCK"), is_waiting=state == b"S", was_killed=was_killed)
