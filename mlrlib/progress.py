"""Show how far a slow computation has got. A quick one shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: In processor time, so that a quick computation stays silent on a busy machine too.
QUIET_SECONDS = 3.0
_SECONDS_BETWEEN_LINES = 1.0


@contextmanager
def progress(task: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of repeats that are done. It rewrites one line on stderr."""
    start, processor_start = time.monotonic(), time.process_time()
    shown_at: float | None = None

    def report(done: int) -> None:
        nonlocal shown_at
        now = time.monotonic()
        if shown_at is None:
            is_due = done < total and time.process_time() - processor_start >= QUIET_SECONDS
        else:
            is_due = done == total or now - shown_at >= _SECONDS_BETWEEN_LINES
        if is_due:
            shown_at = now
            left = f", about {(now - start) * (total - done) / done:.0f} s left" if done < total else ""
            print(f"\r{task}: {done:,} of {total:,} repeats{left}".ljust(70), end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if shown_at is not None:
            print(file=sys.stderr)
