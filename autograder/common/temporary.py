"""Temporary folders, which are tidied away even after a run has been killed."""

import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Each has a lock beside it, which dies with its process. So those of a killed run can be told, and removed."""
    _remove_abandoned()
    lock = Path(tempfile.gettempdir(), f"mlr-work-{secrets.token_hex(8)}.lock")
    with FileLock(lock, mode=0o600):
        try:
            lock.with_suffix("").mkdir(0o700)
            yield lock.with_suffix("")
        finally:
            _remove(lock)


def _remove_abandoned() -> None:
    """A folder may have no lock, as a killed run's child can make it again after it was removed."""
    for path in Path(tempfile.gettempdir()).glob("mlr-work-*"):
        if re.fullmatch(r"mlr-work-[0-9a-f]{16}(\.lock)?", path.name):
            lock = path.with_suffix(".lock")
            with suppress(Timeout, OSError), FileLock(lock, timeout=0):
                _remove(lock)


def _remove(lock: Path) -> None:
    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    with suppress(OSError):  # Windows removes it when it is released
        lock.unlink()
