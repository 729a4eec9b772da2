"""Where a handout's shared exercises are. This is apart from shared.py, which needs NumPy to read them."""

from pathlib import Path

ENDING = "-checks.json"


def shared_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*{ENDING}"))
