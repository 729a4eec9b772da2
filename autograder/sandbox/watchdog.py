"""Stop a process that passes a limit. Time that the machine kept it waiting is not held against it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from autograder.common import limits
from autograder.sandbox.launcher import Child

_TICK = 0.1


class Overrun(Enum):
    COMPUTING = auto()
    #: It slept, or waited for something. Only the wall clock shows this.
    WAITING = auto()
    #: The machine gave it too little time to finish.
    STARVED = auto()
    DISK = auto()


@dataclass
class Step:
    """The seconds that one step may use, and those that it has."""

    allowed: float
    computing: float = 0.0
    waiting: float = 0.0
    elapsed: float = 0.0
    overrun: Overrun | None = None


class Watchdog:
    def __init__(self, child: Child, scratch: Path, handed_out_bytes: int) -> None:
        self._child, self._scratch, self._handed_out_bytes = child, scratch, handed_out_bytes
        self._step: Step | None = None
        self._lock, self._finished = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._finished.set()

    @contextmanager
    def step(self, allowed: float) -> Iterator[Step]:
        step = self._step = Step(allowed)
        try:
            yield step
        finally:
            with self._lock:
                self._step = None
        if not step.overrun and self._is_overfull():  # a quick step may end between two ticks
            step.overrun = Overrun.DISK

    def _watch(self) -> None:
        clock, cpu = time.monotonic(), 0.0
        while not self._finished.wait(_TICK):
            now, activity = time.monotonic(), self._child.activity()
            tick = min(now - clock, 2 * _TICK)  # any more, and the machine was asleep or busy
            computed = max(activity.cpu_seconds - cpu, 0)
            clock, cpu = now, activity.cpu_seconds
            with self._lock:
                if (step := self._step) and not step.overrun:
                    step.elapsed += tick
                    step.computing += computed
                    if activity.is_waiting:
                        step.waiting += max(tick - computed, 0)
                    step.overrun = self._overrun(step)
                    if step.overrun:
                        self._child.kill()

    def _overrun(self, step: Step) -> Overrun | None:
        if step.computing >= step.allowed:
            return Overrun.COMPUTING
        if step.waiting >= step.allowed:
            return Overrun.WAITING
        if step.elapsed >= max(limits.PATIENCE * step.allowed, limits.LEAST_PATIENCE_SECONDS):
            return Overrun.STARVED
        return Overrun.DISK if self._is_overfull() else None

    def _is_overfull(self) -> bool:
        count, size, pending = 0, -self._handed_out_bytes, [(str(self._scratch), 0)]
        while pending:
            path, depth = pending.pop()
            with suppress(OSError), os.scandir(path) as entries:
                for entry in entries:
                    count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                    if count > limits.SCRATCH_FILES or size > limits.SCRATCH_BYTES or depth > 12:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth + 1))
        return False
