"""How much one submission, or one download, may take. Each limit is far above honest use."""

from dataclasses import dataclass, replace

MB = 2**20

NOTEBOOK_BYTES = 25 * MB
NOTEBOOK_CELLS = 2_000
NOTEBOOK_TEXT = 1 * MB
#: A short row of a table is filled out to the width of its heading, so the cost is the square of this.
MARKDOWN_TABLE_CELLS = 1_000
#: Lists and objects in a notebook's JSON. Each costs the reader far more memory than its two bytes.
NOTEBOOK_BRACKETS = 1_000_000

DOWNLOAD_FILES = 20_000
DOWNLOAD_BYTES = 4_096 * MB
INNER_ZIP_BYTES = 200 * MB
INNER_ZIP_FILES = 5_000
NOTEBOOKS_PER_STUDENT = 50
PICTURES_PER_STUDENT = 20
ATTEMPTS_PER_DOWNLOAD = 50

#: Printed text is kept up to this many characters a cell, and the rest is dropped.
CELL_TEXT = 10_000
CELL_FIGURE_BYTES = 2 * MB
OUTPUT_BYTES = 10 * MB
MESSAGE_BYTES = 8 * MB
#: The arguments of one call to a stand-in, which the grader itself must compute on.
STAND_IN_BYTES = 200_000
STAND_IN_ROWS = 2_000

#: One student's personal table, and those of a whole class for one problem set.
TABLE_VALUES = 100_000
TABLE_BYTES = 3 * MB
CLASS_TABLES_BYTES = 100 * MB
#: The table that a student hands in beside a notebook.
OWN_TABLE_BYTES = 5 * MB
TABLE_PATHS_PER_NOTEBOOK = 20

COMMENT_TEXT = 10_000
RUBRIC_ITEMS = 50
TEAM_MEMBERS = 100
MARKS_FILE_BYTES = 20 * MB

#: A step that a busy machine keeps waiting is given up after this many times its allowance.
PATIENCE = 10
LEAST_PATIENCE_SECONDS = 60

FILE_BYTES = 32 * MB
OPEN_FILES = 32
SCRATCH_BYTES = 256 * MB
SCRATCH_FILES = 2_000


@dataclass(frozen=True)
class Limits:
    #: Seconds of CPU time for one cell or one check. It may also wait this long.
    step_seconds: float = 30.0
    total_seconds: float = 180.0
    memory_mb: int = 2_048

    def seconds_after(self, overruns: int) -> float:
        """The allowance halves with each overrun, so that even a notebook full of hangs is graded to its end."""
        return max(self.step_seconds / 2**overruns, min(self.step_seconds, 2))

    def changed(self, timeout: float | None, memory_mb: int | None) -> "Limits":
        limits = replace(self, memory_mb=memory_mb or self.memory_mb)
        if timeout:
            return replace(limits, step_seconds=timeout, total_seconds=max(Limits.total_seconds, 6 * timeout))
        return limits
