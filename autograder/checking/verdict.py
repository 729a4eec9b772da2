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
    #: A derivation that the checker cannot follow. When it is graded, a person reads it.
    UNREADABLE = "cannot be read"


@dataclass(frozen=True)
class Row:
    """One step of a derivation, as the checker read it."""

    #: 0 for a row that has only a comment.
    line: int
    step: str
    reason: str
    is_fault: bool = False
    #: Whether the step could not be read, and so is not typeset.
    is_as_typed: bool = False
    #: The student's own words.
    comment: str = ""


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
    #: Says which earlier functions were replaced by right ones, and which arguments the function overwrites.
    note: str = ""
    #: What the class report counts a mistake under, if its message is particular to one answer.
    cause: str = ""
    proof: tuple[Row, ...] = ()
    #: Whether a derivation leaves out something that its sentences may say. When it is graded, a person reads it.
    may_rest_on_words: bool = False

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.RIGHT

    def __bool__(self) -> bool:
        """For students, who may write `if check(...)`."""
        return self.is_right

    def _ipython_display_(self) -> None:
        """`check` has shown it already, so Jupyter must not show it again as the cell's value."""
