"""Write files so that an interruption never leaves half of one."""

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
