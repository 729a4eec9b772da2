"""Write files so that an interruption never leaves half of one, and pack them."""

import hashlib
import io
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace the file in one step, and leave it alone if it already holds `content`."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def keep_copy(notebook: Path, folder: Path) -> None:
    """Named by its contents, so that one version never replaces another."""
    data = notebook.read_bytes()
    write_whole(folder / f"{hashlib.sha256(data).hexdigest()[:12]}.ipynb", data)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in executable else 0o100644) << 16  # Unix
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
