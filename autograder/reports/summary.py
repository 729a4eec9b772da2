"""A standing in words: all that the class-wide pages need to know of one student."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.lms.moodle import DEFAULT_GROUP
from autograder.records.facts import Joined, latest
from autograder.records.reasons import Cause, Reason
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing, Status
from autograder.records.values import SavedCell, SavedOutcome, SavedRole


@dataclass(frozen=True)
class Summary:
    """Plain JSON data throughout, so that a large class's are quick to keep and to load."""

    student: str
    name: str
    status: str
    auto_score: float | None
    score: float | None
    penalty: float
    #: By grade id, for work that could be read. None while a question waits.
    scores: dict[str, float | None]
    blanks: list[str]
    #: The grade id, the message and the section to reread, for each recognised mistake.
    mistakes: list[list[str]]
    #: By grade id, the ids of the rubric items that cost marks.
    missed_items: dict[str, list[int]]
    #: Why this submission needs a look, beyond the ordinary marking of written answers.
    concerns: list[str]
    #: The same, with the questions' titles in place of their ids.
    titled_concerns: list[str]
    #: Those of them that keep the whole grade from being final.
    holds: list[str]
    repairs: list[str]
    lateness: str
    data_id: str
    is_anonymous: bool
    #: Whether `mlr grade` has yet to bring it up to date.
    is_stale: bool
    #: Whether every answer is blank.
    is_blank: bool
    #: The written answers, by grade id.
    prose: dict[str, str]
    #: The id that the work is filed under, which a whole team shares. With no work, it is the student's own.
    holder: str
    #: Says who handed it in, if this student did not.
    teamwork: str
    #: How the work is like someone else's.
    likeness: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student

    @property
    def is_waiting(self) -> bool:
        return self.status == Status.NEEDS_MARKING and None in self.scores.values()


def summarise(standing: Standing, cells: Sequence[SavedCell]) -> Summary:
    is_excused = standing.status is Status.EXCUSED
    answers = standing.result.answers
    verdicts = {answer.grade_id: answer.verdict for answer in answers if answer.verdict}
    written = {answer.answer_id: answer.grade_id for answer in answers if answer.by_hand and not answer.is_blank}
    return Summary(
        student=standing.person.student,
        name=standing.person.name,
        status=standing.status,
        auto_score=standing.auto_score,
        score=standing.score,
        penalty=standing.penalty,
        scores={scored.question.grade_id: scored.score for scored in standing.questions} if answers else {},
        blanks=[name for name, verdict in verdicts.items() if verdict.outcome is SavedOutcome.NOT_ATTEMPTED],
        mistakes=[
            [name, verdict.cause or verdict.message, verdict.see]
            for name, verdict in verdicts.items()
            if verdict.outcome is SavedOutcome.MISTAKE
        ],
        missed_items={scored.question.grade_id: items for scored in standing.questions if (items := _missed(scored))},
        concerns=[] if is_excused else concerns(standing),
        titled_concerns=[] if is_excused else concerns(standing, by_title=True),
        holds=[] if is_excused else [str(hold) for hold in standing.holds],
        repairs=repairs(standing),
        lateness="" if is_excused else lateness(standing),
        data_id=standing.result.data_id,
        is_anonymous=bool(standing.attempts) and all(attempt.origin.is_anonymous for attempt in standing.attempts),
        is_stale=standing.is_stale,
        is_blank=bool(answers) and all(answer.is_blank for answer in answers if answer.answer_id),
        prose={
            written[cell.grade_id]: cell.source
            for cell in cells
            if cell.kind == "markdown" and cell.role is SavedRole.ANSWER and cell.grade_id in written
        },
        holder=(standing.holder or standing.person).student,
        teamwork=_teamwork(standing),
    )


def concerns(standing: Standing, *, by_title: bool = False) -> list[str]:
    if standing.attempt is None:
        return ["Has an extension, and has handed in nothing yet."] if standing.deadline.is_extended else []
    if standing.status is Status.UNREADABLE:
        return [standing.result.unreadable]
    waiting: dict[str, list[str]] = {}
    for scored in standing.questions:
        name = scored.question.title if by_title else scored.question.grade_id
        if scored.score is None and scored.doubt:
            waiting.setdefault(str(scored.doubt), []).append(name)
        elif scored.score is None and (note := earlier_mark(standing, scored)):
            waiting.setdefault(f"Changed since it was marked. {note}", []).append(name)
    lines = [f"{_some(names)}: {reason}" for reason, names in waiting.items()]
    remarks = [*standing.holds, standing.attempt.received.caveat, _unknown_time(standing)]
    lines += dict.fromkeys(str(reason) for reason in remarks if reason and str(reason) not in waiting)
    for later in standing.attempts[standing.attempts.index(standing.attempt) + 1 :]:
        if later.result.is_other_notebook and not later.is_retracted:
            lines.append(f"Attempt {later.number} does not count. {later.result.unreadable}")
    if standing.person.student == DEFAULT_GROUP and len(standing.team.members) == 1:
        lines.append(
            "Someone who is in no group handed this in, and Moodle does not say who. Give it to them with `mlr pair`, "
            f"naming {DEFAULT_GROUP} first."
        )
    if partners := unanswered_partners(standing):
        lines.append(f"Names {', '.join(partners)} as a partner. To accept that, use `mlr pair`.")
    return lines


def unanswered_partners(standing: Standing) -> Sequence[str]:
    """Those whom the notebook names, until the instructor has paired its author or undone that."""
    return () if latest(Joined, standing.team.facts_of(standing.person)) else standing.result.partners


def repairs(standing: Standing) -> list[str]:
    caveat = standing.attempt.received.caveat if standing.attempt else None
    return [*standing.result.repairs, *([str(caveat)] if caveat else [])]


def lateness(standing: Standing) -> str:
    late = standing.lateness
    if not (late.days and standing.attempt and standing.timing) or late.doubt:
        return ""
    days = f"{late.days} {'day' if late.days == 1 else 'days'} late"
    if late.handed_in:
        sentence = f"Handed in at {late.handed_in:%Y-%m-%d %H:%M}: {days}."
    elif standing.timing.origin.minutes_late is not None:
        sentence = f"By Moodle's worksheet, {days}."
    else:
        sentence = "Marked late in the download, which gives no time, so it counts as 1 day."
    if standing.attempt.is_plain:
        return f"{sentence} The copy that was graded has no time of its own."
    return sentence


def earlier_mark(standing: Standing, scored: QuestionScore) -> str:
    """What a person said of an answer that has since changed. Empty if they said nothing."""
    mark, extra_credit = scored.outdated_mark, scored.outdated_extra_credit
    comment = standing.outdated_comments.get(scored.comment_id)
    if mark and mark.description:
        return mark.description
    if mark:
        marked = f"marked {(mark.score or 0) + (extra_credit or 0):g} of {mark.out_of:g}"
    elif extra_credit:
        marked = f"given {extra_credit:g} of extra credit"
    elif comment:
        marked = "not marked"
    else:
        return ""
    remark = f', with the comment "{comment}"' if comment else ""
    return f"An earlier version of this answer was {marked}{remark}."


def earlier_marks(standing: Standing) -> dict[str, str]:
    """By the grade id of the cell that holds the answer."""
    return {scored.comment_id: note for scored in standing.questions if (note := earlier_mark(standing, scored))}


def _missed(scored: QuestionScore) -> list[int]:
    """The gains that were not given, and the deductions that were."""
    if scored.mark is None or scored.mark.ticked is None:
        return []
    ticked, question = scored.mark.ticked, scored.question
    deductions = [item.id for item in question.rubric if item.written_points < 0 and item.id in ticked]
    gains = [item.id for item in question.rubric if item.written_points > 0 and item.id not in ticked]
    return deductions if question.starts_from_full else [*gains, *deductions]


def _teamwork(standing: Standing) -> str:
    holder = standing.holder
    if holder is None or standing.is_holder:
        return ""
    if holder.is_group:
        return f"Handed in by their group, {holder.name}."
    return f"Handed in by their {'teammate' if standing.team.group else 'partner'}, {holder.student}."


def _unknown_time(standing: Standing) -> Reason | None:
    if standing.timing and standing.timing.origin.unread_time and not standing.deadline.is_waived:
        return Reason(Cause.TIME_UNKNOWN, (standing.timing.origin.unread_time,))
    return None


def _some(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) < 4 else f"{len(names)} questions"
