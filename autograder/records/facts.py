"""Everything that the record can say. Files are named by their digests.

A fact is stored as its class's name and its fields. So a new field needs a default, and any other change needs a
migration. `tests/test_schema.py` notices both.

To add a kind of fact:

1. Write its class here, as a direct subclass of `Fact`. Set `decision_name` if only the latest one counts.
2. Use it in `standing.py`, or in one of the modules that `standing` calls.
3. Give it a sentence in `reports/history.py`.
4. List it in `tests/data/schema.json`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from autograder.common.files import digest
from autograder.records.reasons import Reason
from autograder.records.values import EditionQuestion, Origin, SavedResult, Seen


@dataclass(frozen=True)
class Fact:
    """The two settings below describe a kind of fact. They are not fields, and are not stored."""

    #: For a decision that replaces any earlier one of its kind: what an instructor would call it.
    #: If two copies of the record disagree on it, `mlr recover` keeps the later decision, and reports it by this name.
    decision_name: ClassVar[str] = ""
    #: False if `standing` never reads it. Adding such a fact does not cause any results to be written again.
    affects_grades: ClassVar[bool] = True


# Who is who. These hold for the whole course, and `directory` explains how their ids are written.


@dataclass(frozen=True)
class Identified(Fact):
    """A row of a sheet, or a download, shows that these ids are one person's."""

    ids: Sequence[str]
    name: str = ""


@dataclass(frozen=True)
class Linked(Fact):
    """The instructor says whether two ids are one person's. This overrules any sheet."""

    decision_name = "link"

    one: str
    other: str
    is_same_person: bool


@dataclass(frozen=True)
class Contested(Fact):
    """A sheet gave one person another's id. It may be a mistake, or they may be one person, so their totals wait."""

    one: str
    other: str


# About the whole class.


@dataclass(frozen=True)
class Edition(Fact):
    """A version of the problem set. It holds until the source changes again."""

    #: The digest of every byte that the edition was made from.
    source_digest: str
    #: The digest of all that could change an automatic score: the cells, points, data and the instructor's exercises.
    grading_digest: str
    #: The digest of the data and the set-up code, which decide what a student's cells show.
    inputs_digest: str
    #: The file name of the notebook, or of the first of several. Each file below is then a bundle of them.
    notebook: str
    #: The file of the instructor's notebook.
    source: str
    #: The file from which nbgrader restores the tests.
    master: str
    #: The file of the notebook that students get.
    handout: str
    questions: Sequence[EditionQuestion]
    #: The seconds that nbgrader_config.py allows a cell, if it says.
    cell_timeout: float | None = None

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def auto_max(self) -> float:
        """The points of the questions that are graded automatically."""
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

    affects_grades = False

    grading_digest: str
    #: A file of `SavedCell`s.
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
    decision_name = "due date"

    #: The date and time, with its zone. Empty if there is no due date.
    due: str
    #: False if it was set through nbgrader, which keeps only the instant.
    is_zone_known: bool = True


@dataclass(frozen=True)
class LatePolicy(Fact):
    decision_name = "late policy"

    #: Per cent of the points lost for each day, or part of one.
    per_day: float = 0.0
    #: The most that can be lost, in per cent.
    at_most: float = 100.0
    grace_minutes: float = 0.0


@dataclass(frozen=True)
class LimitsSet(Fact):
    """The time and memory that a student's code may use."""

    decision_name = "limit on time or memory"

    step_seconds: float
    total_seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Downloaded(Fact):
    """A download was graded, or a sheet of scores was read. If it is given again, it says nothing new."""

    affects_grades = False

    download: str


@dataclass(frozen=True)
class NotGraded(Fact):
    """The files of the latest download that were not graded, with the reason."""

    affects_grades = False

    files: Mapping[str, str]


@dataclass(frozen=True)
class GroupWork(Fact):
    """The instructor has said whether this is a group assignment in Canvas, which no download shows for sure."""

    decision_name = "setting for group work"
    affects_grades = False

    is_group_work: bool


@dataclass(frozen=True)
class ExportedTo(Fact):
    """The id of the assignment in Canvas that last took the grades. Its title may change."""

    affects_grades = False

    assignment: str


@dataclass(frozen=True)
class Promised(Fact):
    """An extension for an id that is in no download or roster yet. Until it is, this is a fact about the class."""

    who: str
    extension: "Extended"
    #: If this is set, the extension's days are an accommodation for every problem set.
    is_for_all_sets: bool = False


@dataclass(frozen=True)
class Migrated(Fact):
    """The problem set has been brought in from an earlier format."""

    from_format: int


# About an exam, or anything else that was marked elsewhere. Its name stands in place of a problem set's.


@dataclass(frozen=True)
class MaximumSet(Fact):
    """What the exam is out of. This fact is what makes a name an exam's."""

    decision_name = "maximum score"

    #: None removes the exam.
    out_of: float | None


@dataclass(frozen=True)
class Scored(Fact):
    """One student's score in the exam."""

    decision_name = "score"

    #: None takes their score back.
    score: float | None
    out_of: float
    #: The name of the file that it came from.
    sheet: str = ""
    #: Their other ids, if this takes the place of scores that came with those.
    replaces: Sequence[str] = ()


# About one person's work. In a team, these count for every member.


@dataclass(frozen=True)
class Received(Fact):
    """A student's file has come in. It is a new attempt, unless it repeats one with the same `key`."""

    #: The id, as it was spelled.
    student: str
    file: str
    #: Where it was in the download.
    path: str
    origin: Origin
    #: Why this may not be the file that the student meant.
    caveat: Reason | None = None
    #: Why we have no copy of the file's contents, if we have none.
    problem: str = ""
    is_notebook: bool = True
    #: It was put in submitted/, in place of whatever counted. So it is the latest attempt, whatever its time.
    is_placed: bool = False
    #: Format 1 kept a replaced file, but not when or how it came. Such an attempt counts only if it is chosen.
    is_superseded: bool = False
    #: The digest of the notebook's code, text and own table, which saving does not change. Empty if it cannot be read.
    cells_digest: str = ""
    #: Files with the same value here came together, so neither is a correction of the other.
    download: str = ""
    #: The files of the pictures that came beside the notebook, by the address that its text gives each.
    pictures: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """Other facts name the attempt by this. It is the same if the attempt comes again under another name."""
        origin = self.origin
        return digest(f"{self.file} {origin.time} {origin.unread_time} {origin.attempt} {origin.is_marked_late}")


@dataclass(frozen=True)
class ReceivedAgain(Fact):
    """A new download holds an attempt that another had replaced, and does not say when it was handed in."""

    attempt: str


@dataclass(frozen=True)
class Retimed(Fact):
    """An attempt's time was given or corrected: in timestamp.txt, by Moodle's worksheet, or by `mlr time`."""

    decision_name = "time of handing in"

    attempt: str
    #: This and the fields below replace those of the attempt's `Origin`.
    time: str
    unread_time: str = ""
    timestamp: str = ""
    minutes_late: float | None = None


@dataclass(frozen=True)
class Retracted(Fact):
    """An attempt was not this student's, and counts for nothing."""

    decision_name = "retraction"

    attempt: str
    is_retracted: bool


@dataclass(frozen=True)
class Chose(Fact):
    """The instructor has said which attempt counts."""

    decision_name = "choice of attempt"

    #: The attempt's key. Empty to undo a choice.
    attempt: str
    #: The keys of all the attempts that there were to choose from.
    candidates: Sequence[str] = ()


@dataclass(frozen=True)
class Judged(Fact):
    """The automatic checker has run a file."""

    file: str
    #: The `grading_digest` of the edition that the file was judged against.
    grading_digest: str
    #: The digest of the edition, the checker's code, the libraries' versions, the secret and the limits.
    checker_digest: str
    result: SavedResult
    #: A file of `SavedCell`s.
    cells: str = ""
    #: What a marker sees, by the grade id of each question and each answer.
    seen: Mapping[str, Seen] = field(default_factory=dict)


@dataclass(frozen=True)
class Marked(Fact):
    """A person has marked one answer. The mark counts while the answer is still as they saw it."""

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
    #: Whether the rubric started from full marks at the time, and not from 0.
    is_from_full: bool = False
    #: For a mark from a packet: the assistant, and when they made it.
    assistant: str = ""
    made_at: str = ""
    #: Format 1 kept a mark on an earlier answer only as a sentence.
    description: str = ""


@dataclass(frozen=True)
class Unmarked(Fact):
    """The marks on this answer are taken back. If they had settled a doubt, that doubt returns."""

    question: str
    seen: Seen


@dataclass(frozen=True)
class ExtraCredit(Fact):
    decision_name = "extra credit"

    question: str
    seen: Seen
    #: 0 takes it away.
    points: float


@dataclass(frozen=True)
class Disputed(Fact):
    """A mark disagrees with the one that was there. Neither counts until the answer is marked again."""

    mark: Marked
    comment: str = ""
    #: The comment that went with the mark that was there.
    other_comment: str = ""


@dataclass(frozen=True)
class Seconded(Fact):
    """A mark from a packet agrees with the one that was there. It matters only if that one is revised."""

    mark: Marked
    comment: str = ""


@dataclass(frozen=True)
class Commented(Fact):
    decision_name = "comment"

    #: The grade id of the answer's cell.
    answer: str
    seen: Seen
    #: Empty to remove the comment.
    text: str
    assistant: str = ""


@dataclass(frozen=True)
class Dealt(Fact):
    """An answer went out in an assistant's packet."""

    affects_grades = False

    question: str
    seen: Seen
    assistant: str


@dataclass(frozen=True)
class Extended(Fact):
    """This student has an extension, or their lateness is waived. With no field set, it ends an extension."""

    decision_name = "extension"

    until: str = ""
    #: An extension that was given in days also moves if the class's due date is made later.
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
    """This student has extra days for every problem set. 0 days ends the accommodation."""

    decision_name = "accommodation"

    days: float


@dataclass(frozen=True)
class TablesGiven(Fact):
    """This student's personal tables went into the handout. Work on any that they were given earlier still counts.

    As a fact about the class, it holds the example tables that the controls are run on.
    """

    #: The student's name and id.
    owner: str
    #: The ids that load these tables in a notebook, as `ids.id_key` writes them.
    ids: Sequence[str]
    #: By the name of the personal data, the file of the table.
    files: Mapping[str, str]
    #: The student's number in Moodle's worksheet, if that was the roster.
    participant: str = ""


# About one person alone.


@dataclass(frozen=True)
class Joined(Fact):
    """This student has joined a team. Its members are all those whose latest `Joined` names it."""

    decision_name = "team"

    #: Empty to leave a team.
    team: str
    #: The name of the group, if the team is one in Canvas or Moodle.
    group: str = ""
    #: Moodle files a team's work under the group's own id, which is then a member but not a person.
    is_group_itself: bool = False
    #: A partner's notebook counts in place of any that this student has handed in so far.
    gives_way: bool = False


@dataclass(frozen=True)
class Excused(Fact):
    """This student need not hand in the problem set. They stay in the results, with no score."""

    decision_name = "excuse"

    is_excused: bool


@dataclass(frozen=True)
class Withdrawn(Fact):
    """This student is left out of the results."""

    decision_name = "withdrawal"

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
    """The final grade that the results showed from then on. It is kept only so that a change can be reported."""

    affects_grades = False

    score: float | None
    out_of: float


@dataclass(frozen=True)
class Corrected(Fact):
    """An upgrade has fixed a fault in the grade that was last published. It explains the change."""

    affects_grades = False

    reason: str


@dataclass(frozen=True)
class Entry:
    """A fact in the record, with whom it is about and when it was added."""

    #: Its position in the record. A later fact has a higher number.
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
    """The facts of one kind, in order."""
    return [fact for fact in facts if isinstance(fact, kind)]


def latest(kind: type[F], facts: Sequence[Fact]) -> F | None:
    """The last fact of one kind, or None if there is none."""
    for fact in reversed(facts):
        if isinstance(fact, kind):
            return fact
    return None
