"""Where one student stands. `standing` is the only place where a score, a penalty or a status is decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from autograder.records.attempts import Attempt, attempts, chosen, latest_readable, left_out, rivalry
from autograder.records.deadlines import Deadline, deadline
from autograder.records.directory import Directory
from autograder.records.facts import (
    Commented,
    Controlled,
    Edition,
    Enrolled,
    Entry,
    Excused,
    Extended,
    ExtraCredit,
    Fact,
    Judged,
    Marked,
    Withdrawn,
    every,
    latest,
)
from autograder.records.lateness import Lateness, changed_marker, lateness, timing
from autograder.records.people import Person, is_near, open_promises
from autograder.records.reasons import Cause, Reason
from autograder.records.scores import WHOLE_FILE, QuestionScore, comments_on, score_question, whole_file_question
from autograder.records.teams import Team, team_of
from autograder.records.values import Origin, SavedAnswer, SavedResult, Seen


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs_marking"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    EXCUSED = "excused"
    #: Left out of the results: withdrawn, or never in this class.
    OUT = "out"


@dataclass(frozen=True)
class Standing:
    person: Person
    team: Team
    edition: Edition
    status: Status
    deadline: Deadline
    #: The team's, earliest first.
    attempts: Sequence[Attempt] = ()
    #: The one that counts, and the one that says how late it is.
    attempt: Attempt | None = None
    timing: Attempt | None = None
    is_chosen: bool = False
    #: For a file that cannot be read, there is one: `WHOLE_FILE`.
    questions: Sequence[QuestionScore] = ()
    #: By grade id, what a marker now sees of each answer.
    seen: Mapping[str, Seen] = field(default_factory=dict)
    #: By the answer's grade id.
    comments: Mapping[str, str] = field(default_factory=dict)
    outdated_comments: Mapping[str, str] = field(default_factory=dict)
    lateness: Lateness = Lateness()
    #: Why the grade is not final, apart from any questions that wait.
    holds: Sequence[Reason] = ()

    @property
    def result(self) -> SavedResult:
        return self.attempt.result if self.attempt else SavedResult()

    @property
    def own_attempts(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.uploader == self.person]

    @property
    def holder(self) -> Person | None:
        """The member who first handed in the file that counts. It is marked once, under their id."""
        if self.attempt is None:
            return None
        file = self.attempt.received.file
        copies = (attempt for attempt in self.attempts if attempt.received.file == file and attempt.is_eligible)
        return next(copies, self.attempt).uploader

    @property
    def marks_filed_under(self) -> str:
        """The id that the holder's file came with, so that a mark stays with the file if a team or a link is undone."""
        assert self.attempt
        file = self.attempt.received.file
        own = (attempt for attempt in self.attempts if attempt.uploader == self.holder)
        return next(attempt.filed_under for attempt in own if attempt.received.file == file)

    @property
    def is_holder(self) -> bool:
        return self.holder == self.person

    @property
    def reply(self) -> Origin:
        """Of this person's latest upload that a system can return feedback to, even if an emailed copy counts."""
        uploads = [attempt for attempt in self.own_attempts if attempt.origin.reply and not attempt.is_retracted]
        return uploads[-1].origin if uploads else Origin()

    @property
    def is_withdrawn(self) -> bool:
        return (latest(Withdrawn, _personal_facts(self.team)) or Withdrawn(False)).is_withdrawn

    @property
    def is_stale(self) -> bool:
        """Whether `mlr grade` has yet to bring it up to date."""
        return any(hold.cause in (Cause.STALE, Cause.NOT_JUDGED) for hold in self.holds)

    @property
    def auto_score(self) -> float | None:
        if not self.result.answers:
            return None
        return sum(scored.automatic or 0 for scored in self.questions if not scored.question.by_hand)

    @property
    def earned(self) -> float:
        return sum(scored.score or 0 for scored in self.questions)

    @property
    def penalty(self) -> float:
        """Points lost for lateness. They never take a score below 0."""
        if self.status is Status.EXCUSED:
            return 0.0
        return max(0.0, min(self.lateness.share * self.edition.max_score, self.earned))

    @property
    def score(self) -> float | None:
        """The final score. Work that is unfinished, unreadable, missing or excused has none."""
        return self.earned - self.penalty if self.status is Status.GRADED else None


def standing(student: str, entries: Sequence[Entry], problem_set: str, directory: Directory) -> Standing:
    """`entries` are the problem set's, in order. Any that are about other teams are passed over."""
    shared = _standing_of_work(team_of(student, entries, problem_set, directory))
    return replace(shared, status=_personal_status(shared))


def _standing_of_work(team: Team) -> Standing:
    """All that the members of a team have in common."""
    edition = every(Edition, team.class_facts)[-1]
    due = deadline(team.class_facts, [team.facts_of(member) for member in team.members])
    ranked = attempts(team)
    missing = Standing(team.members[0], team, edition, Status.MISSING, due, attempts=ranked)
    choice = chosen(ranked, team)
    counting = choice or latest_readable(ranked)
    if counting is None:
        return missing

    timed = timing(ranked, counting, due)
    late = lateness(timed.origin, due)
    holds = [_needs_grading(ranked, counting, edition), rivalry(ranked, counting, team), late.doubt]
    if late.share:
        holds += [
            Reason(Cause.TIME_NOT_KEPT) if counting.received.is_superseded and counting.is_plain else None,
            None if choice else changed_marker(ranked, timed),
            _unclaimed_extension(team),
        ]

    facts = _without_marks_on_others_work(team.facts, ranked, counting)
    if counting.result.unreadable:
        seen = {WHOLE_FILE: Seen(*[counting.received.file] * 3)}
        answer = SavedAnswer(WHOLE_FILE, edition.max_score, by_hand=True, verdict=None)
        questions = [score_question(whole_file_question(edition), answer, seen[WHOLE_FILE], facts, doubt=None)]
    else:
        seen = dict(counting.judged.seen) if counting.judged else {}
        questions = _question_scores(edition, ranked, counting, facts, team, is_chosen=choice is not None)
    comments, outdated_comments = comments_on(seen.items(), questions, facts)

    if counting.result.unreadable and questions[0].by_marker is None:
        status, holds = Status.UNREADABLE, []
    elif any(holds) or any(scored.score is None for scored in questions):
        status = Status.NEEDS_MARKING
    else:
        status = Status.GRADED
    return replace(
        missing,
        status=status,
        attempt=counting,
        timing=timed,
        is_chosen=choice is not None,
        questions=questions,
        seen=seen,
        comments=comments,
        outdated_comments=outdated_comments,
        lateness=late,
        holds=[reason for reason in holds if reason],
    )


def _personal_status(shared: Standing) -> Status:
    facts = _personal_facts(shared.team)
    if shared.is_withdrawn:
        return Status.OUT
    if (latest(Excused, facts) or Excused(False)).is_excused:
        return Status.EXCUSED
    is_in_class = shared.attempt is not None or _has_extension(facts) or latest(Enrolled, facts) is not None
    return shared.status if is_in_class else Status.OUT


def _personal_facts(team: Team) -> list[Fact]:
    """An excuse or a withdrawal is one's own. One that was given to a Moodle group by its name is every member's."""
    person, *teammates = team.members
    return team.facts_of(person, *(member for member in teammates if member.is_group))


def latest_controls(class_facts: Sequence[Fact], edition: Edition) -> Controlled | None:
    controls = [fact for fact in every(Controlled, class_facts) if fact.grading_digest == edition.grading_digest]
    return controls[-1] if controls else None


def _question_scores(
    edition: Edition,
    ranked: Sequence[Attempt],
    counting: Attempt,
    facts: Sequence[Fact],
    team: Team,
    *,
    is_chosen: bool,
) -> list[QuestionScore]:
    """By choosing an attempt, the instructor has accepted its blanks, and that it is the file that was meant."""
    answers = {answer.grade_id: answer for answer in counting.result.answers}
    blanked = {} if is_chosen else left_out(ranked, counting)
    controls = latest_controls(team.class_facts, edition)
    untrusted = controls.failures if controls else {}
    scores = []
    for question in edition.questions:
        answer = answers.get(question.grade_id)
        if answer is None or counting.judged is None:
            scores.append(QuestionScore(question))
            continue
        doubt = untrusted.get(question.grade_id) or blanked.get(question.grade_id) or answer.doubt
        if doubt is None and answer.verdict and not answer.is_right and not is_chosen:
            doubt = counting.received.caveat
        scored = score_question(question, answer, counting.judged.seen[question.grade_id], facts, doubt)
        if answer.is_blank and is_chosen:
            scored = replace(scored, outdated_mark=None, outdated_extra_credit=None)
        scores.append(scored)
    return scores


def _without_marks_on_others_work(facts: Sequence[Fact], ranked: Sequence[Attempt], counting: Attempt) -> list[Fact]:
    """What was said of a retracted file, or of a partner's own notebook, is not about an earlier version of this one.

    It stays where the answer is the very same, since it may have been said before the two files were told apart.
    """
    other_files = {attempt.received.file for attempt in ranked if attempt.is_retracted or attempt.is_set_aside}
    other_files -= {attempt.received.file for attempt in ranked if attempt.is_eligible or attempt is counting}
    if not other_files:
        return list(facts)
    other_runs, own_contents = set(), set()
    for judged in every(Judged, facts):
        for seen in judged.seen.values():
            if judged.file in other_files:
                other_runs.add(seen.run)
            else:
                own_contents.add(seen.content)

    def is_on_others_work(fact: Fact) -> bool:
        if not isinstance(fact, Marked | Commented | ExtraCredit):
            return False
        return fact.seen.run in other_runs and fact.seen.content not in own_contents

    return [fact for fact in facts if not is_on_others_work(fact)]


def _needs_grading(ranked: Sequence[Attempt], counting: Attempt, edition: Edition) -> Reason | None:
    """Earlier attempts matter too, as they may have answers that this one leaves out."""
    candidates = [counting, *(attempt for attempt in ranked if attempt.is_eligible)]
    if any(attempt.judged is None and not attempt.received.problem for attempt in candidates):
        return Reason(Cause.NOT_JUDGED)
    if counting.judged and counting.judged.grading_digest != edition.grading_digest:
        return Reason(Cause.STALE)
    return None


def _unclaimed_extension(team: Team) -> Reason | None:
    """An extension whose id matches nobody may have been mistyped for a member who has none."""
    without = [member for member in team.members if not _has_extension(team.facts_of(member))]
    for promise in open_promises(team.class_facts):
        if any(is_near(promise.who, member) for member in without):
            return Reason(Cause.UNCLAIMED_EXTENSION, (promise.who,))
    return None


def _has_extension(facts: Sequence[Fact]) -> bool:
    return (latest(Extended, facts) or Extended()).is_active
