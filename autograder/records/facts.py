"""Everything that the record can say. Files are named by their digests.

A fact is stored as its class's name and its fields. So a new field needs a default, and any other change needs a
migration. `tests/test_schema.py` notices both.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from autograder.common.files import digest
from autograder.records.reasons import Reason
from autograder.records.values import EditionQuestion, Origin, SavedResult, Seen


@dataclass(frozen=True)
class Fact:
    pass


# Who is who. These hold for the whole course, and `directory` explains how their ids are written.


@dataclass(frozen=True)
class Identified(Fact):
    """A row of a sheet, or a download, shows that these ids are one person's."""

    ids: Sequence[str]
    name: str = ""


@dataclass(frozen=True)
class Linked(Fact):
    """The instructor says whether two ids are one person's. This overrules any sheet."""

    one: str
    other: str
    is_same_person: bool


@dataclass(frozen=True)
class Contested(Fact):
    """A sheet gave one person an id of another's. It may be a slip, or they may be one, so their totals wait."""

    one: str
    other: str


# About the whole class.


@dataclass(frozen=True)
class Edition(Fact):
    """The problem set, as its source stood from then on."""

    #: Of every byte that it was made from.
    source_digest: str
    #: Of all that could change an automatic score: the cells, the points, the data and the instructor's exercises.
    grading_digest: str
    #: Of the data and the set-up code, which decide what a student's cells show.
    inputs_digest: str
    #: The file name of the notebook, or of the first of several. Each file below is then a bundle of them.
    notebook: str
    #: Three files: the instructor's notebook, the copy from which nbgrader restores tests, and the students'.
    source: str
    master: str
    handout: str
    questions: Sequence[EditionQuestion]
    #: The seconds that nbgrader_config.py allows a cell, if it says.
    cell_timeout: float | None = None

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def auto_max(self) -> float:
        return sum(question.points for question in self.questions if not question.by_hand)

    def question(self, grade_id: str) -> EditionQuestion | None:
        return next((question for question in self.questions if question.grade_id == grade_id), None)


@dataclass(frozen=True)
class HandoutFound(Fact):
    """A handout that students may have, though no edition made it."""

    handout: str


@dataclass(frozen=True)
class SolutionsRun(Fact):
    """The instructor's solutions were run, so that markers can see their figures."""

    grading_digest: str
    cells: str


@dataclass(frozen=True)
class Controlled(Fact):
    """The instructor's solution and the blank handout were graded, to check the grader itself."""

    grading_digest: str
    checker_digest: str
    was_confined: bool
    #: By grade id, the questions that the solution fails or the blank passes.
    failures: Mapping[str, Reason]


@dataclass(frozen=True)
class DueDate(Fact):
    #: With its time zone. Empty if there is none.
    due: str
    #: False if it was set through nbgrader, which keeps only the instant.
    is_zone_known: bool = True


@dataclass(frozen=True)
class LatePolicy(Fact):
    #: Per cent of the points lost for each day, or part of one.
    per_day: float = 0.0
    at_most: float = 100.0
    grace_minutes: float = 0.0


@dataclass(frozen=True)
class LimitsSet(Fact):
    step_seconds: float
    total_seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Downloaded(Fact):
    """A download was graded. If it is graded again, it says nothing new about which attempt is the latest."""

    download: str


@dataclass(frozen=True)
class NotGraded(Fact):
    """The files of the latest download that were not graded, with the reason."""

    files: Mapping[str, str]


@dataclass(frozen=True)
class GroupWork(Fact):
    """The instructor has said whether this is a group assignment in Canvas, which no download shows for sure."""

    is_group_work: bool


@dataclass(frozen=True)
class ExportedTo(Fact):
    """The id of the assignment in Canvas that last took the grades. Its title may change."""

    assignment: str


@dataclass(frozen=True)
class Promised(Fact):
    """An extension for an id that is in no download or roster yet. Until it is, this is a fact about the class."""

    who: str
    extension: "Extended"
    #: Then its days are an accommodation.
    is_for_all_sets: bool = False


@dataclass(frozen=True)
class Migrated(Fact):
    from_format: int


# About one person's work. In a team, these count for every member.


@dataclass(frozen=True)
class Received(Fact):
    #: The id, as it was spelled.
    student: str
    file: str
    #: Where it was in the download.
    path: str
    origin: Origin
    #: Why this may not be the file that the student meant.
    caveat: Reason | None = None
    #: Why the file's contents could not be had, if they could not.
    problem: str = ""
    is_notebook: bool = True
    #: It was put in submitted/, in place of whatever counted. So it is the latest attempt, whatever its time.
    is_placed: bool = False
    #: Format 1 kept a replaced file, but not when or how it came. Such an attempt counts only if it is chosen.
    is_superseded: bool = False
    #: Of the notebook's code and text, which saving it again does not change. Empty if it cannot be read.
    cells_digest: str = ""
    #: Files with the same value here came together, so neither is a correction of the other.
    download: str = ""
    #: The files of the pictures that came beside the notebook, by the address that its text gives each.
    pictures: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The same whenever the same attempt comes again, whatever it is called."""
        origin = self.origin
        return digest(f"{self.file} {origin.time} {origin.unread_time} {origin.attempt} {origin.is_marked_late}")


@dataclass(frozen=True)
class ReceivedAgain(Fact):
    """A new download holds an attempt that another had replaced, and does not say when it was handed in."""

    attempt: str


@dataclass(frozen=True)
class Retimed(Fact):
    """An attempt's time was given or corrected: in timestamp.txt, by Moodle's worksheet, or by `mlr time`."""

    attempt: str
    time: str
    unread_time: str = ""
    timestamp: str = ""
    minutes_late: float | None = None


@dataclass(frozen=True)
class Retracted(Fact):
    """An attempt was not this student's, and counts for nothing."""

    attempt: str
    is_retracted: bool


@dataclass(frozen=True)
class Chose(Fact):
    #: The attempt's key. Empty to undo a choice.
    attempt: str
    #: The keys of all the attempts that there were to choose from.
    candidates: Sequence[str] = ()


@dataclass(frozen=True)
class Judged(Fact):
    file: str
    #: That of the edition which it was judged against.
    grading_digest: str
    #: Of the edition, the checker's code, the libraries' versions, the secret and the limits.
    checker_digest: str
    result: SavedResult
    #: A file of `SavedCell`s.
    cells: str = ""
    #: By the grade id of each question and each answer.
    seen: Mapping[str, Seen] = field(default_factory=dict)


@dataclass(frozen=True)
class Marked(Fact):
    question: str
    seen: Seen
    #: None leaves the automatic score.
    score: float | None
    out_of: float
    #: The cause of the doubt that the marker saw. With no `score`, they accepted the automatic one.
    settles: str | None = None
    #: Set if the source already gave these points while the gradebook still showed `out_of`. Either may be meant.
    or_out_of: float | None = None
    #: The ids of the rubric's items, if it was marked by them. Then `score` is only what they came to at the time.
    ticked: Sequence[int] | None = None
    #: What the marker added to the items' total.
    adjustment: float = 0.0
    is_from_full: bool = False
    #: For a mark from a packet: the assistant, and when they made it.
    assistant: str = ""
    made_at: str = ""
    #: Format 1 kept a mark on an earlier answer only as a sentence.
    description: str = ""


@dataclass(frozen=True)
class Unmarked(Fact):
    """The marks on this answer are taken back, as far as any doubt that they settled."""

    question: str
    seen: Seen


@dataclass(frozen=True)
class ExtraCredit(Fact):
    question: str
    seen: Seen
    #: 0 takes it away.
    points: float


@dataclass(frozen=True)
class Disputed(Fact):
    """A mark disagrees with the one that stood. Neither counts until the answer is marked again."""

    mark: Marked
    comment: str = ""
    #: The comment that went with the mark that stood.
    other_comment: str = ""


@dataclass(frozen=True)
class Seconded(Fact):
    """A mark from a packet agrees with the one that stood. It decides nothing, unless that one is revised."""

    mark: Marked
    comment: str = ""


@dataclass(frozen=True)
class Commented(Fact):
    answer: str
    seen: Seen
    text: str
    assistant: str = ""


@dataclass(frozen=True)
class Dealt(Fact):
    """An answer went out in an assistant's packet."""

    question: str
    seen: Seen
    assistant: str


@dataclass(frozen=True)
class Extended(Fact):
    """With nothing set, it ends an extension."""

    until: str = ""
    #: If it was given in days, it also follows a due date that is put back.
    days: float = 0.0
    is_waiver: bool = False

    @property
    def is_active(self) -> bool:
        return bool(self.until or self.days or self.is_waiver)


@dataclass(frozen=True)
class ExtendedInLms(Fact):
    """Moodle's worksheet gives this student a later due date than the class."""

    #: In ISO form, in the due date's zone.
    until: str


@dataclass(frozen=True)
class Accommodated(Fact):
    """This student has so many more days for every problem set. 0 ends that."""

    days: float


# About one person alone.


@dataclass(frozen=True)
class Joined(Fact):
    """Those whose latest such fact names one team are that team."""

    #: Empty to leave one.
    team: str
    #: The name of the group, if the team is one in Canvas or Moodle.
    group: str = ""
    #: Moodle files a team's work under the group's own id, which is then a member but no person.
    is_group_itself: bool = False
    #: A partner's notebook counts in place of any that this student has handed in so far.
    gives_way: bool = False


@dataclass(frozen=True)
class Excused(Fact):
    is_excused: bool


@dataclass(frozen=True)
class Withdrawn(Fact):
    is_withdrawn: bool


@dataclass(frozen=True)
class Enrolled(Fact):
    """This student is expected to hand in."""

    student: str
    name: str = ""


@dataclass(frozen=True)
class Named(Fact):
    """A student who was added or renamed in nbgrader's own list."""

    student: str
    first: str
    last: str


@dataclass(frozen=True)
class Published(Fact):
    """The final grade that the results showed from then on. It decides nothing, but lets a change be reported."""

    score: float | None
    out_of: float


@dataclass(frozen=True)
class Corrected(Fact):
    """An upgrade has fixed a fault in the grade that was last published. It explains the change."""

    reason: str


@dataclass(frozen=True)
class Entry:
    """A fact as it stands in the record."""

    number: int
    #: The id that it is filed under. Empty for a fact about the class.
    student: str
    fact: Fact
    #: In UTC.
    at: str = ""
    #: Who added it.
    who: str = ""


F = TypeVar("F", bound=Fact)


def every(kind: type[F], facts: Iterable[Fact]) -> list[F]:
    return [fact for fact in facts if isinstance(fact, kind)]


def latest(kind: type[F], facts: Sequence[Fact]) -> F | None:
    return next((fact for fact in reversed(facts) if isinstance(fact, kind)), None)
