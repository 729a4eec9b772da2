"""Write files so that an interruption never leaves half of one, pack them, and keep temporary folders tidy."""

import hashlib
import io
import re
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

#: What a file is called until it is whole. One name for each folder, so that interruptions leave no pile.
PARTIAL = ".mlr.partial"


def digest(content: bytes | str) -> str:
    return hashlib.sha256(_as_bytes(content)).hexdigest()


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace the file in one step, and leave it alone if it already holds `content`."""
    data, partial = _as_bytes(content), path.with_name(PARTIAL)
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def keep_copy(notebook: Path, folder: Path) -> None:
    """Named by its contents, so that one version never replaces another."""
    data = notebook.read_bytes()
    write_whole(folder / f"{digest(data)[:12]}.ipynb", data)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in executable else 0o100644) << 16  # Unix
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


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


def _as_bytes(content: bytes | str) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
