"""What a check concluded."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    RIGHT = "right"
    NOT_ATTEMPTED = "not attempted"
    MISSHAPEN = "wrong shape or type"
    ERROR = "error"
    MISTAKE = "recognised mistake"
    WRONG = "wrong"
    NOT_FROM_SCRATCH = "not from scratch"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    #: Prose, with `backticks` round code.
    message: str = ""
    #: The lecture section to reread.
    see: str = ""
    #: Preformatted text: an input that shows the fault, or the line that raised an exception.
    example: str = ""
    #: The share of the points earned.
    credit: float = 0.0
    #: Says which earlier functions were replaced by right ones.
    note: str = ""

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.RIGHT

    def __bool__(self) -> bool:
        """For students, who may write `if check(...)`."""
        return self.is_right

    def _ipython_display_(self) -> None:
        """`check` has shown it already, so Jupyter must not show it again as the cell's value."""
