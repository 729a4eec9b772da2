"""The values that facts are made of. With `facts` and `reasons`, this is the schema of what a course stores.

The `Saved` classes are the record's own copies of the checker's classes, so that the checker can change freely.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from autograder.records.reasons import Reason


class System(StrEnum):
    """Where a file came from."""

    #: A plain file, such as one that came by email.
    NONE = ""
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    NBGRADER = "nbgrader"


@dataclass(frozen=True)
class Origin:
    """What the download said about an attempt. Whatever it did not say stays empty."""

    system: System = System.NONE
    #: The name of the student, or of their group.
    name: str = ""
    #: In ISO form. Without an offset, it is in the system's own time zone.
    time: str = ""
    #: A time that was given in a form that we do not know.
    unread_time: str = ""
    #: The text of nbgrader's timestamp.txt.
    timestamp: str = ""
    is_marked_late: bool = False
    #: A number that rises with each upload, from a system that gives no time.
    attempt: int = 0
    #: How a file's name must start for the system to return it to this student.
    reply: str = ""
    #: The name that the system then gives it, if not its own.
    returned_as: str = ""
    is_anonymous: bool = False
    #: How late Moodle's worksheet says that it was. 0 means on time.
    minutes_late: float | None = None

    def is_before(self, other: "Origin") -> bool:
        """Whether this attempt is known to be the earlier one. False if the two cannot be compared."""
        if self.time and other.time:
            mine = datetime.fromisoformat(self.time)
            theirs = datetime.fromisoformat(other.time)
            are_comparable = (mine.tzinfo is None) == (theirs.tzinfo is None)
            return are_comparable and mine < theirs
        return 0 < self.attempt < other.attempt


@dataclass(frozen=True)
class RubricItem:
    #: The same in every edition, however the item is edited.
    id: int
    text: str
    #: The number in the source notebook.
    written_points: float
    #: What the whole question was worth when that number was written.
    written_out_of: float


@dataclass(frozen=True)
class EditionQuestion:
    """One graded cell, as the source notebook sets it."""

    grade_id: str
    points: float
    by_hand: bool
    #: Such as "7. The restaurants".
    title: str = ""
    rubric: Sequence[RubricItem] = ()
    #: The ids of items that are gone, but may have become other items or prose. Their marks must be made again.
    unclear_items: Sequence[int] = ()

    def worth_of(self, item: RubricItem) -> float:
        """An item's points now. They are rescaled when the question's points change: 3 of 4 becomes 6 of 8."""
        if not item.written_out_of:
            return item.written_points
        return item.written_points * self.points / item.written_out_of

    @property
    def starts_from_full(self) -> bool:
        """A rubric of deductions, with perhaps a small bonus, starts from full marks."""
        worths = [self.worth_of(item) for item in self.rubric]
        gains = sum(worth for worth in worths if worth > 0)
        has_deduction = any(worth < 0 for worth in worths)
        return has_deduction and gains < self.points / 2

    def score_of(self, ticked: Collection[int]) -> float:
        """The score of an answer that has the rubric items with these ids."""
        start = self.points if self.starts_from_full else 0.0
        total = start + sum(self.worth_of(item) for item in self.rubric if item.id in ticked)
        return min(max(total, 0.0), self.points)


@dataclass(frozen=True)
class Seen:
    """Digests of what a marker sees of one answer. `marks.is_same_answer` compares them."""

    #: The digest of the file and the problem set's data. Two such runs differ only by chance, or after an upgrade.
    run: str
    #: The digest of the automatic credit, the number of pictures, and whether the code ran. Empty for nbgrader's run.
    outcome: str = ""
    #: The digest of the text, the outputs and the verdict.
    content: str = ""


class SavedOutcome(StrEnum):
    RIGHT = "right"
    NOT_ATTEMPTED = "not attempted"
    MISSHAPEN = "wrong shape or type"
    ERROR = "error"
    MISTAKE = "recognised mistake"
    WRONG = "wrong"
    NOT_FROM_SCRATCH = "not from scratch"
    STOPPED = "stopped"
    UNREADABLE = "cannot be read"


class SavedRole(StrEnum):
    GIVEN = "given"
    LOCKED = "locked"
    ANSWER = "answer"
    TEST = "test"
    ADDED = "added"
    DROPPED = "dropped"


@dataclass(frozen=True)
class SavedProofLine:
    line: int
    step: str
    reason: str
    is_fault: bool = False
    is_as_typed: bool = False
    comment: str = ""


@dataclass(frozen=True)
class SavedVerdict:
    outcome: SavedOutcome
    message: str = ""
    #: The lecture section to reread.
    see: str = ""
    example: str = ""
    #: The fraction of the points earned.
    credit: float = 0.0
    note: str = ""
    cause: str = ""
    proof: Sequence[SavedProofLine] = ()


@dataclass(frozen=True)
class SavedAnswer:
    """What the checker made of one question."""

    grade_id: str
    points: float
    by_hand: bool
    #: None if only a person can judge the answer.
    verdict: SavedVerdict | None
    #: The cell that holds the answer.
    answer_id: str = ""
    is_blank: bool = False
    #: Why a person should look at this verdict.
    doubt: Reason | None = None
    #: The student's answer as text, if the question asks for a value.
    value: str = ""
    #: Whether the answer may depend on the student's personal table.
    may_use_table: bool = False
    #: The cell of code that is marked together with this written answer, if there is one.
    code_id: str = ""

    @property
    def credit(self) -> float | None:
        return self.verdict.credit if self.verdict else None

    @property
    def is_right(self) -> bool:
        return self.verdict is not None and self.verdict.outcome is SavedOutcome.RIGHT


@dataclass(frozen=True)
class UsedTable:
    """A personal table that a notebook was run on."""

    file: str
    #: The name and id of the student whom it was drawn for.
    owner: str


@dataclass(frozen=True)
class SavedResult:
    """What the checker made of one file."""

    #: Why it could not be graded, if it could not.
    unreadable: str = ""
    #: Whether that is because the notebook is another problem set's.
    is_other_notebook: bool = False
    answers: Sequence[SavedAnswer] = ()
    repairs: Sequence[str] = ()
    #: The id that the student made their own data from, in a problem set that asks for one.
    data_id: str = ""
    #: Whom the notebook names as partners.
    partners: Sequence[str] = ()
    #: Whether the machine got in the way, so that another try may do better.
    was_interrupted: bool = False
    tables: Sequence[UsedTable] = ()

    @property
    def auto_score(self) -> float:
        return sum((answer.credit or 0) * answer.points for answer in self.answers if not answer.by_hand)


@dataclass(frozen=True)
class SavedCell:
    """A cell of the graded notebook, as the student may see it. Cells are large, and so are kept as a file."""

    kind: str
    role: SavedRole
    grade_id: str
    source: str
    #: (media type, content), for plain text and pictures.
    outputs: Sequence[Sequence[str]] = ()
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    has_failed: bool = False
    #: Its notebook's file name, if the assignment has several.
    notebook: str = ""
