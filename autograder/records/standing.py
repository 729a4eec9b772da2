"""Where one student stands in a problem set. Only `standing` decides its score, penalty and status."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from autograder.records.attempts import Attempt, attempts_of, chosen_attempt, default_attempt
from autograder.records.deadlines import Deadline, deadline, has_extension
from autograder.records.directory import Directory
from autograder.records.facts import (
    Controlled,
    Edition,
    Enrolled,
    Entry,
    Excused,
    Fact,
    Withdrawn,
    every,
    latest,
)
from autograder.records.holds import holds_on_lateness, holds_on_work
from autograder.records.lateness import Lateness, attempt_for_timing, lateness
from autograder.records.marks import without_marks_on_others_work
from autograder.records.people import Person
from autograder.records.personal import doubt_about_tables
from autograder.records.reasons import Cause, Reason
from autograder.records.rivals import answers_left_out
from autograder.records.scores import WHOLE_FILE, QuestionScore, comments_on, score_question, whole_file_question
from autograder.records.teams import Team, team_of
from autograder.records.values import Origin, SavedAnswer, SavedResult, Seen


class Status(StrEnum):
    GRADED = "graded"
    #: A question has no score yet, or the grade is on hold.
    NEEDS_MARKING = "needs_marking"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    EXCUSED = "excused"
    #: Left out of the results: withdrawn, or never in this class.
    OUT = "out"


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One student's grade for one problem set, with all that it was worked out from."""

    person: Person
    team: Team
    edition: Edition
    status: Status
    deadline: Deadline
    #: All the attempts of the team, earliest first.
    attempts: Sequence[Attempt] = ()
    #: The attempt that counts.
    attempt: Attempt | None = None
    #: The attempt whose time decides how late the work is. It is often the one that counts.
    timing: Attempt | None = None
    #: Whether the instructor chose the attempt that counts.
    is_chosen: bool = False
    #: A file that cannot be read has a single question, `WHOLE_FILE`.
    questions: Sequence[QuestionScore] = ()
    #: By grade id, what a marker now sees of each answer.
    seen: Mapping[str, Seen] = field(default_factory=dict)
    #: By the answer's grade id, the comment on the answer as it is now.
    comments: Mapping[str, str] = field(default_factory=dict)
    #: By the answer's grade id, the last comment on an earlier version of the answer.
    outdated_comments: Mapping[str, str] = field(default_factory=dict)
    lateness: Lateness = Lateness()
    #: Why the grade is not final, apart from any questions that have no score yet.
    holds: Sequence[Reason] = ()

    @property
    def result(self) -> SavedResult:
        """What the checker made of the attempt that counts. It is empty if there is no such attempt."""
        return self.attempt.result if self.attempt else SavedResult()

    @property
    def own_attempts(self) -> list[Attempt]:
        """The attempts that this student handed in, without those of their teammates."""
        return [attempt for attempt in self.attempts if attempt.uploader == self.person]

    @property
    def holder(self) -> Person | None:
        """The member who first handed in the file that counts. The file is marked once, under their id."""
        if self.attempt is None:
            return None
        for attempt in self.attempts:
            if attempt.received.file == self.attempt.received.file and attempt.is_eligible:
                return attempt.uploader
        return self.attempt.uploader

    @property
    def is_holder(self) -> bool:
        return self.holder == self.person

    @property
    def marks_filed_under(self) -> str:
        """The id that the holder's file came with, so that a mark stays with the file if a team or a link is undone."""
        assert self.attempt
        holder = self.holder
        file = self.attempt.received.file
        copies = [attempt for attempt in self.attempts if attempt.uploader == holder and attempt.received.file == file]
        return copies[0].filed_under

    @property
    def reply(self) -> Origin:
        """The origin of this student's latest upload that an LMS can return feedback to, even if another counts."""
        uploads = [attempt for attempt in self.own_attempts if attempt.origin.reply and not attempt.is_retracted]
        return uploads[-1].origin if uploads else Origin()

    @property
    def is_withdrawn(self) -> bool:
        withdrawal = latest(Withdrawn, _personal_facts(self.team))
        return withdrawal is not None and withdrawal.is_withdrawn

    @property
    def is_stale(self) -> bool:
        """Whether `mlr grade` must be run to bring this grade up to date."""
        return any(hold.cause in (Cause.STALE, Cause.NOT_JUDGED) for hold in self.holds)

    @property
    def auto_score(self) -> float | None:
        """The total of the automatic scores, whatever a marker has given in their place."""
        if not self.result.answers:
            return None
        return sum(scored.automatic or 0 for scored in self.questions if not scored.question.by_hand)

    @property
    def earned(self) -> float:
        """The total of the questions that have a score, before any penalty."""
        return sum(scored.score or 0 for scored in self.questions)

    @property
    def penalty(self) -> float:
        """The points lost for lateness. They never take a score below 0."""
        if self.status is Status.EXCUSED:
            return 0.0
        full_penalty = self.lateness.share * self.edition.max_score
        return max(0.0, min(full_penalty, self.earned))

    @property
    def score(self) -> float | None:
        """The final score. Work that is not fully marked, or is unreadable, missing or excused, has none."""
        if self.status is not Status.GRADED:
            return None
        return self.earned - self.penalty


def standing(student: str, entries: Sequence[Entry], problem_set: str, directory: Directory) -> Standing:
    """Work out a student's grade. `entries` are the problem set's, in order, and may include those of other teams."""
    team = team_of(student, entries, problem_set, directory)
    team_standing = _team_standing(team)
    return replace(team_standing, status=_personal_status(team_standing))


def latest_controls(class_facts: Sequence[Fact], edition: Edition) -> Controlled | None:
    """The last time that the solution and the blank handout of this edition were graded, to check the grader."""
    controls = [fact for fact in every(Controlled, class_facts) if fact.grading_digest == edition.grading_digest]
    return controls[-1] if controls else None


def _team_standing(team: Team) -> Standing:
    """The grade of the team's work. A rule that is the same for every member belongs here."""
    edition = every(Edition, team.class_facts)[-1]
    team_deadline = deadline(team.class_facts, [team.facts_of(member) for member in team.members])
    attempts = attempts_of(team)
    without_work = Standing(
        person=team.members[0],
        team=team,
        edition=edition,
        status=Status.MISSING,
        deadline=team_deadline,
        attempts=attempts,
    )

    # Which attempt counts?
    chosen = chosen_attempt(attempts, team)
    is_chosen = chosen is not None
    counting = chosen or default_attempt(attempts)
    if counting is None:
        return without_work

    # How late was it?
    timing = attempt_for_timing(attempts, counting, team_deadline)
    late = lateness(timing.origin, team_deadline)

    # What did each question earn?
    facts = without_marks_on_others_work(team.facts, attempts, counting)
    seen = _seen_by_marker(counting)
    if counting.result.unreadable:
        questions = [_whole_file_score(edition, seen[WHOLE_FILE], facts)]
    else:
        doubts = _doubts_about_questions(team, edition, attempts, counting, is_chosen=is_chosen)
        questions = _question_scores(edition, counting, facts, doubts, is_chosen=is_chosen)
    comments, outdated_comments = comments_on(seen, questions, facts)

    # Is the grade final?
    if counting.result.unreadable and questions[0].by_marker is None:
        status = Status.UNREADABLE
        holds = []
    else:
        holds = holds_on_work(team, edition, attempts, counting)
        holds += holds_on_lateness(team, late, attempts, counting=counting, timing=timing, is_chosen=is_chosen)
        has_unscored_question = any(scored.score is None for scored in questions)
        status = Status.NEEDS_MARKING if holds or has_unscored_question else Status.GRADED

    return replace(
        without_work,
        status=status,
        attempt=counting,
        timing=timing,
        is_chosen=is_chosen,
        questions=questions,
        seen=seen,
        comments=comments,
        outdated_comments=outdated_comments,
        lateness=late,
        holds=holds,
    )


def _personal_status(team_standing: Standing) -> Status:
    """The status of one member. A rule that can differ between the members of a team belongs here."""
    if team_standing.is_withdrawn:
        return Status.OUT

    facts = _personal_facts(team_standing.team)
    excuse = latest(Excused, facts)
    if excuse and excuse.is_excused:
        return Status.EXCUSED

    has_work = team_standing.attempt is not None
    is_enrolled = latest(Enrolled, facts) is not None
    is_in_class = has_work or is_enrolled or has_extension(facts)
    return team_standing.status if is_in_class else Status.OUT


def _personal_facts(team: Team) -> list[Fact]:
    """The facts about the student alone, and those about their Moodle group itself, which hold for every member."""
    student, *teammates = team.members
    groups = [member for member in teammates if member.is_group]
    return team.facts_of(student, *groups)


def _seen_by_marker(attempt: Attempt) -> dict[str, Seen]:
    """By grade id, what a marker sees of each answer. An unreadable file is one answer, known by the file's digest."""
    if attempt.result.unreadable:
        file = attempt.received.file
        return {WHOLE_FILE: Seen(run=file, outcome=file, content=file)}
    return dict(attempt.judged.seen) if attempt.judged else {}


def _whole_file_score(edition: Edition, seen: Seen, facts: Sequence[Fact]) -> QuestionScore:
    """A file that cannot be read is marked by hand, as one question that is worth all the points."""
    answer = SavedAnswer(grade_id=WHOLE_FILE, points=edition.max_score, by_hand=True, verdict=None)
    return score_question(whole_file_question(edition), answer, seen, facts, doubt=None)


def _doubts_about_questions(
    team: Team, edition: Edition, attempts: Sequence[Attempt], counting: Attempt, *, is_chosen: bool
) -> dict[str, Reason | None]:
    """By grade id, why a person must look at an automatic score before it counts. None if there is no need.

    By choosing an attempt, the instructor has accepted its blank answers, and that it is the file that was meant.
    """
    controls = latest_controls(team.class_facts, edition)
    grader_failures = controls.failures if controls else {}
    left_out = {} if is_chosen else answers_left_out(attempts, counting)
    doubt_about_file = None if is_chosen else counting.received.caveat
    others_table = doubt_about_tables(team, counting.result)

    doubts = {}
    for answer in counting.result.answers:
        about_table = others_table if answer.may_use_table else None
        doubt = about_table or grader_failures.get(answer.grade_id) or left_out.get(answer.grade_id) or answer.doubt
        is_wrong = answer.verdict is not None and not answer.is_right
        if doubt is None and is_wrong:
            doubt = doubt_about_file
        doubts[answer.grade_id] = doubt
    return doubts


def _question_scores(
    edition: Edition,
    counting: Attempt,
    facts: Sequence[Fact],
    doubts: Mapping[str, Reason | None],
    *,
    is_chosen: bool,
) -> list[QuestionScore]:
    """The score of each of the edition's questions, in order."""
    answers = {answer.grade_id: answer for answer in counting.result.answers}
    scores = []
    for question in edition.questions:
        answer = answers.get(question.grade_id)
        if answer is None or counting.judged is None:  # `mlr grade` has not checked this question yet
            scores.append(QuestionScore(question))
            continue
        seen = counting.judged.seen[question.grade_id]
        scored = score_question(question, answer, seen, facts, doubts[question.grade_id])
        if answer.is_blank and is_chosen:  # the blank was accepted, so it need not be marked again
            scored = replace(scored, outdated_mark=None, outdated_extra_credit=None)
        scores.append(scored)
    return scores
