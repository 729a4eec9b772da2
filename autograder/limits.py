"""How much one submission, or one download, may take. Each limit is far above honest use."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from autograder.files import write_whole

MB = 2**20

NOTEBOOK_BYTES = 25 * MB
NOTEBOOK_CELLS = 2_000
NOTEBOOK_TEXT = 1 * MB
#: Lists and objects in a notebook's JSON. Each costs the reader far more memory than its two bytes.
NOTEBOOK_BRACKETS = 1_000_000

DOWNLOAD_FILES = 20_000
DOWNLOAD_BYTES = 4_096 * MB
INNER_ZIP_BYTES = 200 * MB
NOTEBOOKS_PER_STUDENT = 50

#: Printed text is kept up to this many characters a cell, and the rest is dropped.
CELL_TEXT = 10_000
CELL_FIGURE_BYTES = 2 * MB
OUTPUT_BYTES = 10 * MB
MESSAGE_BYTES = 8 * MB
#: The arguments of one call to a stand-in, which the grader itself must compute on.
STAND_IN_BYTES = 20_000

FILE_BYTES = 32 * MB
OPEN_FILES = 32
SCRATCH_BYTES = 256 * MB
SCRATCH_FILES = 2_000


@dataclass(frozen=True)
class Limits:
    #: Seconds for one cell or one check.
    step_seconds: float = 30.0
    total_seconds: float = 180.0
    memory_mb: int = 2_048

    def seconds_after(self, overruns: int) -> float:
        """The allowance halves with each overrun, so that even a notebook full of hangs is graded to its end."""
        return max(self.step_seconds / 2**overruns, min(self.step_seconds, 2))


def course_limits(records: Path, timeout: float | None = None, memory_mb: int | None = None) -> Limits:
    """A course remembers the limits that it was given, or a later run without them would take marks away again."""
    path = records / "limits.json"
    limits = Limits(**json.loads(path.read_bytes())) if path.exists() else Limits()
    if timeout:
        limits = replace(limits, step_seconds=timeout, total_seconds=max(Limits.total_seconds, 6 * timeout))
    if memory_mb:
        limits = replace(limits, memory_mb=memory_mb)
    if timeout or memory_mb:
        write_whole(path, json.dumps(asdict(limits)))
    return limits
