"""Write files so that an interruption never leaves half of one, and pack them."""

import hashlib
import io
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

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


def keep_copy(file: Path, folder: Path, ending: str = ".ipynb") -> None:
    """Named by its contents, so that one version never replaces another."""
    data = file.read_bytes()
    write_whole(folder / f"{digest(data)[:12]}{ending}", data)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in executable else 0o100644) << 16  # Unix
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _as_bytes(content: bytes | str) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
