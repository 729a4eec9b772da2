"""Put a student's standing into words, and gather all that the files for the whole class need to know about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.lms.moodle import DEFAULT_GROUP
from autograder.records.facts import Joined, latest
from autograder.records.reasons import Cause, Reason
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing, Status
from autograder.records.values import SavedCell, SavedOutcome, SavedRole


@dataclass(frozen=True)
class Summary:
    """One student's result. Every field is plain JSON data, so that a large class is quick to save and to load."""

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
    #: The concerns that keep the whole grade from being final.
    holds: list[str]
    repairs: list[str]
    #: A sentence that says how late the work is. Empty if it was on time.
    lateness: str
    #: The id that the student made their own data from, in a problem set that asks for one.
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
        """Whether any question has yet to be marked."""
        return self.status == Status.NEEDS_MARKING and None in self.scores.values()


def summarise(standing: Standing, cells: Sequence[SavedCell]) -> Summary:
    is_excused = standing.status is Status.EXCUSED
    answers = standing.result.answers
    verdicts = {answer.grade_id: answer.verdict for answer in answers if answer.verdict}
    return Summary(
        student=standing.person.student,
        name=standing.person.name,
        status=standing.status,
        auto_score=standing.auto_score,
        score=standing.score,
        penalty=standing.penalty,
        scores={scored.question.grade_id: scored.score for scored in standing.questions} if answers else {},
        blanks=[grade_id for grade_id, verdict in verdicts.items() if verdict.outcome is SavedOutcome.NOT_ATTEMPTED],
        mistakes=[
            [grade_id, verdict.cause or verdict.message, verdict.see]
            for grade_id, verdict in verdicts.items()
            if verdict.outcome is SavedOutcome.MISTAKE
        ],
        missed_items=_missed_items_by_question(standing),
        concerns=[] if is_excused else concerns(standing),
        titled_concerns=[] if is_excused else concerns(standing, by_title=True),
        holds=[] if is_excused else [str(hold) for hold in standing.holds],
        repairs=repairs(standing),
        lateness="" if is_excused else lateness(standing),
        data_id=standing.result.data_id,
        is_anonymous=bool(standing.attempts) and all(attempt.origin.is_anonymous for attempt in standing.attempts),
        is_stale=standing.is_stale,
        is_blank=bool(answers) and all(answer.is_blank for answer in answers if answer.answer_id),
        prose=_written_answers(standing, cells),
        holder=(standing.holder or standing.person).student,
        teamwork=_teamwork(standing),
    )


def concerns(standing: Standing, *, by_title: bool = False) -> list[str]:
    """Why the instructor should look at this submission. Questions are named by their grade ids, or `by_title`."""
    if standing.attempt is None:
        return ["Has an extension, and has handed in nothing yet."] if standing.deadline.is_extended else []
    if standing.status is Status.UNREADABLE:
        return [standing.result.unreadable]

    waiting = _waiting_questions(standing, by_title=by_title)
    lines = [f"{_names_or_count(names)}: {reason}" for reason, names in waiting.items()]

    reasons_for_whole_file = [*standing.holds, standing.attempt.received.caveat, _unknown_time(standing)]
    sentences = dict.fromkeys(str(reason) for reason in reasons_for_whole_file if reason)
    lines += [sentence for sentence in sentences if sentence not in waiting]

    later_attempts = standing.attempts[standing.attempts.index(standing.attempt) + 1 :]
    for attempt in later_attempts:
        if attempt.result.is_other_notebook and not attempt.is_retracted:
            lines.append(f"Attempt {attempt.number} does not count. {attempt.result.unreadable}")
    return [*lines, *_team_concerns(standing)]


def _waiting_questions(standing: Standing, *, by_title: bool) -> dict[str, list[str]]:
    """The questions that have no score for a special reason, grouped by that reason."""
    waiting: dict[str, list[str]] = {}
    for scored in standing.questions:
        if scored.score is not None:
            continue
        name = scored.question.title if by_title else scored.question.grade_id
        if scored.doubt:
            waiting.setdefault(str(scored.doubt), []).append(name)
        elif note := earlier_mark(standing, scored):
            waiting.setdefault(f"Changed since it was marked. {note}", []).append(name)
    return waiting


def _team_concerns(standing: Standing) -> Iterator[str]:
    if standing.person.student == DEFAULT_GROUP and len(standing.team.members) == 1:
        yield (
            "Someone who is in no group handed this in, and Moodle does not say who. Give it to them with `mlr pair`, "
            f"naming {DEFAULT_GROUP} first."
        )
    if partners := unanswered_partners(standing):
        yield f"Names {', '.join(partners)} as a partner. To accept that, use `mlr pair`."


def unanswered_partners(standing: Standing) -> Sequence[str]:
    """The partners whom the notebook names. There are none once the instructor has paired or unpaired its author."""
    is_decided = latest(Joined, standing.team.facts_of(standing.person)) is not None
    return () if is_decided else standing.result.partners


def repairs(standing: Standing) -> list[str]:
    """What was changed in the copy that was graded, and any doubt about whether it is the right file."""
    sentences = list(standing.result.repairs)
    if standing.attempt and standing.attempt.received.caveat:
        sentences.append(str(standing.attempt.received.caveat))
    return sentences


def lateness(standing: Standing) -> str:
    """How late the work is, and how we know. Empty if it was on time, or if that is in doubt."""
    if standing.attempt is None or standing.timing is None:
        return ""
    late = standing.lateness
    if not late.days or late.doubt:
        return ""
    days = f"{late.days} {'day' if late.days == 1 else 'days'} late"
    if late.handed_in:
        sentence = f"Handed in at {late.handed_in:%Y-%m-%d %H:%M}: {days}."
    elif standing.timing.origin.minutes_late is not None:
        sentence = f"By Moodle's worksheet, {days}."
    else:
        sentence = "Marked late in the download, which gives no time, so it counts as 1 day."
    if standing.attempt.is_plain_file:
        return f"{sentence} The copy that was graded has no time of its own."
    return sentence


def earlier_mark(standing: Standing, scored: QuestionScore) -> str:
    """The mark and comment that an answer got before it changed, as a sentence. Empty if it got neither."""
    mark = scored.outdated_mark
    extra_credit = scored.outdated_extra_credit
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
    """The `earlier_mark` of each answer that has one, by the grade id of the cell that holds the answer."""
    notes = {}
    for scored in standing.questions:
        if note := earlier_mark(standing, scored):
            notes[scored.comment_id] = note
    return notes


def _written_answers(standing: Standing, cells: Sequence[SavedCell]) -> dict[str, str]:
    """The text of each answer in Markdown that is not blank, by its question's grade id."""
    written = [answer for answer in standing.result.answers if answer.by_hand and not answer.is_blank]
    question_of_cell = {answer.answer_id: answer.grade_id for answer in written}
    texts = {}
    for cell in cells:
        if cell.kind == "markdown" and cell.role is SavedRole.ANSWER and cell.grade_id in question_of_cell:
            texts[question_of_cell[cell.grade_id]] = cell.source
    return texts


def _missed_items_by_question(standing: Standing) -> dict[str, list[int]]:
    missed = {}
    for scored in standing.questions:
        if item_ids := _missed_items(scored):
            missed[scored.question.grade_id] = item_ids
    return missed


def _missed_items(scored: QuestionScore) -> list[int]:
    """The ids of the rubric items that cost marks: points that were not earned, and deductions that were made."""
    if scored.mark is None or scored.mark.ticked is None:
        return []
    ticked = scored.mark.ticked
    rubric = scored.question.rubric
    deductions = [item.id for item in rubric if item.written_points < 0 and item.id in ticked]
    if scored.question.starts_from_full:  # any other item is then a bonus
        return deductions
    not_earned = [item.id for item in rubric if item.written_points > 0 and item.id not in ticked]
    return [*not_earned, *deductions]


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


def _names_or_count(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) < 4 else f"{len(names)} questions"
