"""One submission's running notebook, which outlasts any hang or crash of the process behind it.

When a step has to be stopped, a fresh process replays the steps that succeeded, and grading goes on from there.
"""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from autograder import limits
from autograder.checking.plain import to_plain
from autograder.exercises import make_data
from autograder.files import write_whole
from autograder.sandbox.channel import Broken
from autograder.sandbox.launcher import Child, Launcher

Message = dict[str, Any]
#: Hears what the child says in the middle of a step, and returns any answer to it.
Listener = Callable[[Message], Message | None]


class Stopped(Exception):
    """A step did not finish. The message completes the sentence "Your code …"."""


class OutOfTime(Stopped):
    """The submission's total time is used up, so this step had no fair chance."""

    def __init__(self) -> None:
        super().__init__("could not be run, because the notebook had used up its total time")


class Session:
    def __init__(self, launcher: Launcher, files: Mapping[str, bytes]) -> None:
        self._launcher, self._files = launcher, files
        self._seconds_left = launcher.limits.total_seconds
        self._overruns = 0
        self._history: list[Message] = []
        self._process = ExitStack()
        self._child: Child | None = None

    def do(self, request: Message, listener: Listener = lambda _: None) -> Message:
        if self._seconds_left <= 0:
            raise OutOfTime
        child = self._child or self._start()
        return self._exchange(child, request, listener, self._launcher.limits.seconds_after(self._overruns))

    def keep(self, request: Message) -> None:
        """Replay this finished step in any later process."""
        self._history.append(request)

    def close(self) -> None:
        """End the process. A later step starts another."""
        self._child = None
        self._process.close()

    def _start(self) -> Child:
        while True:
            folder = tempfile.TemporaryDirectory(dir=self._launcher.folder, ignore_cleanup_errors=True)
            self._scratch = Path(self._process.enter_context(folder))
            for name, content in self._files.items():
                write_whole(self._scratch / name, content)
            child = self._child = self._process.enter_context(self._launcher.child(self._scratch))
            for request in list(self._history):
                try:
                    self._exchange(child, request, lambda _: None, self._launcher.limits.step_seconds)
                except OutOfTime:
                    raise
                except Stopped:
                    self._history.remove(request)  # it worked once, but cannot be relied on
                    break
            else:
                return child

    def _exchange(self, child: Child, request: Message, listener: Listener, allowed: float) -> Message:
        started, seconds = time.monotonic(), min(allowed, self._seconds_left)
        reply: Message | None = None
        with self._watched(child, started + seconds) as reasons, suppress(Broken):
            child.channel.send(**request)
            while (message := child.channel.receive()).keys() & {"statement", "stand_in", "data"}:
                if (response := (_practice_data if "data" in message else listener)(message)) is not None:
                    child.channel.send(**response)
            reply = message
        elapsed = time.monotonic() - started
        self._seconds_left -= elapsed
        if reply is not None and not reasons:
            return reply
        self.close()
        self._launcher.require_open()
        if elapsed < seconds:
            raise Stopped(reasons[0] if reasons else "crashed Python, or gave a result too large to check")
        if seconds < allowed:
            raise OutOfTime
        self._overruns += 1
        raise Stopped(f"was still running after {allowed:g} seconds, so it was stopped")

    @contextmanager
    def _watched(self, child: Child, deadline: float) -> Iterator[list[str]]:
        """Kill the child if it passes the deadline or fills its folder. The list then holds the reason."""
        reasons: list[str] = []
        finished = threading.Event()

        def watch() -> None:
            is_finished = False
            while not (reasons or is_finished):
                is_finished = finished.wait(min(0.1, max(0, deadline - time.monotonic())))
                if _is_overfull(self._scratch, sum(map(len, self._files.values()))):  # after a quick step too
                    reasons.append("wrote too much to disk, so it was stopped")
                elif not is_finished and time.monotonic() >= deadline:
                    reasons.append("ran out of time")
            if reasons:
                child.kill()

        watchdog = threading.Thread(target=watch, daemon=True)
        watchdog.start()
        try:
            yield reasons
        finally:
            finished.set()
            watchdog.join()


def _practice_data(message: Message) -> Message:
    try:
        return {"value": to_plain(make_data(message["data"], message["student_id"]))}
    except (LookupError, TypeError, ValueError) as error:
        return {"error": str(error)}


def _is_overfull(folder: Path, handed_out: int) -> bool:
    count, size, pending = 0, 0, [(str(folder), 0)]
    while pending:
        path, depth = pending.pop()
        with suppress(FileNotFoundError, PermissionError), os.scandir(path) as entries:
            for entry in entries:
                count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                if count > limits.SCRATCH_FILES or size > limits.SCRATCH_BYTES + handed_out or depth > 12:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    pending.append((entry.path, depth + 1))
    return False
