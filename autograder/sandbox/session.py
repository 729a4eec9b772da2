"""One running notebook, which outlasts any hang or crash of the process behind it.

When a step has to be stopped, a fresh process replays the steps that succeeded, and grading goes on from there.
"""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from autograder.checking.plain import to_plain
from autograder.common.files import write_whole
from autograder.exercises import make_data
from autograder.sandbox.channel import Broken
from autograder.sandbox.launcher import Child, Launcher
from autograder.sandbox.watchdog import Overrun, Watchdog

Message = dict[str, Any]
#: Hears what the child says in the middle of a step, and returns any answer to it.
Listener = Callable[[Message], Message | None]


class Stopped(Exception):
    """A step did not finish. The message completes the sentence "Your code …"."""


class OutOfTime(Stopped):
    """The submission's total time is used up, so this step had no fair chance."""

    def __init__(self) -> None:
        super().__init__("could not be run, because the notebook had used up its total time")


class _Interrupted(Stopped):
    def __init__(self) -> None:
        super().__init__("was stopped by the grading computer, which was busy or short of memory")


class Session:
    def __init__(
        self,
        launcher: Launcher,
        code: str,
        files: Mapping[str, bytes],
        test_files: Mapping[str, bytes],
        load_table: Callable[[str, object], str],
    ) -> None:
        """`files` are in the notebook's folder throughout, and `test_files` only while the instructor's tests run.

        `load_table` takes the arguments of `personal_data`, and returns the text of the table.
        """
        self._load_table = load_table
        self._launcher, self._code, self._files, self._test_files = launcher, code, files, test_files
        self._seconds_left = launcher.limits.total_seconds
        self._overruns = 0
        self._history: list[Message] = []
        self._postponed: list[Message] = []
        self._process = ExitStack()
        self._child: Child | None = None
        #: Whether a step was lost to the machine, even when it was tried again.
        self.was_interrupted = False
        #: Whether a step was stopped by the wall clock, or could not be replayed or given its files.
        self.was_cut_short = False

    def do(self, request: Message, listener: Listener = lambda _: None) -> Message:
        """The step is kept for replay only if `keep` is then called."""
        request, self._postponed = request | {"first": self._postponed}, []
        try:
            with suppress(_Interrupted):
                return self._try(request, listener)
            return self._try(request, listener)
        except _Interrupted:
            self.was_interrupted = True
            raise
        finally:
            self._history += request["first"]

    def keep(self, request: Message) -> None:
        """Replay this finished step in any later process."""
        self._history.append(request)

    def do_with_next(self, request: Message) -> None:
        """For a quick step that has no result, and is kept. Each exchange wakes two processes, which is slow."""
        self._postponed.append(request)

    def close(self) -> None:
        """End the process. A later step starts another."""
        self._child = None
        self._process.close()

    def _try(self, request: Message, listener: Listener) -> Message:
        if self._seconds_left <= 0:
            raise OutOfTime
        child = self._child or self._start()
        return self._exchange(child, request, listener, self._launcher.limits.seconds_after(self._overruns))

    def _start(self) -> Child:
        while True:
            folder = tempfile.TemporaryDirectory(dir=self._launcher.folder, ignore_cleanup_errors=True)
            self._scratch = Path(self._process.enter_context(folder))
            for name, content in self._files.items():
                write_whole(self._scratch / name, content)
            child = self._child = self._process.enter_context(self._launcher.child(self._scratch, self._code))
            ours = sum(map(len, [*self._files.values(), *self._test_files.values()]))
            self._watchdog = Watchdog(child, self._scratch, ours)
            self._process.callback(self._watchdog.close)
            for request in list(self._history):
                try:
                    self._exchange(child, request, lambda _: None, self._launcher.limits.step_seconds)
                except (OutOfTime, _Interrupted):
                    raise
                except Stopped:
                    self._history.remove(request)  # it worked once, but cannot be relied on
                    self.was_cut_short = True
                    break
            else:
                return child

    def _exchange(self, child: Child, request: Message, listener: Listener, allowed: float) -> Message:
        seconds = min(allowed, self._seconds_left)
        reply: Message | None = None
        with self._files_for(request), self._watchdog.step(seconds) as step, suppress(Broken):
            child.channel.send(**request)
            while (message := child.channel.receive()).keys() & {"statement", "stand_in", "data"}:
                if (response := (self._data if "data" in message else listener)(message)) is not None:
                    child.channel.send(**response)
            reply = message
        self._seconds_left -= step.computing + step.waiting
        if reply is not None and not step.overrun:
            return reply
        was_killed = not step.overrun and child.activity().was_killed
        self.close()
        self._launcher.require_open()
        if was_killed or step.overrun is Overrun.STARVED:
            raise _Interrupted
        if not step.overrun:
            raise Stopped("crashed Python, or gave a result too large to check")
        if step.overrun is Overrun.DISK:
            raise Stopped("wrote too much to disk, so it was stopped")
        if seconds < allowed:
            raise OutOfTime
        self._overruns += 1
        self.was_cut_short |= step.overrun is Overrun.WAITING
        raise Stopped(f"was still running after {allowed:g} seconds, so it was stopped")

    def _data(self, message: Message) -> Message:
        try:
            if message.get("is_personal"):
                return {"value": self._load_table(message["data"], message["student_id"])}
            return {"value": to_plain(make_data(message["data"], message["student_id"]))}
        except (LookupError, TypeError, ValueError) as error:
            return {"error": str(error)}

    @contextmanager
    def _files_for(self, request: Message) -> Iterator[None]:
        lent = self._test_files if request["do"] == "test" else {}
        try:
            for name, content in lent.items():
                write_whole(self._scratch / name, content)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):  # one of the student's is in the way
            self.was_cut_short = True
        yield
        for name in lent:
            with suppress(OSError):
                (self._scratch / name).unlink()
