"""A team's attempts: their order, which one counts, and when a person must settle that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.records.facts import (
    Chose,
    Edition,
    Judged,
    Received,
    ReceivedAgain,
    Retimed,
    Retracted,
    every,
    latest,
)
from autograder.records.people import Person
from autograder.records.reasons import Cause, Reason
from autograder.records.teams import MemberFact, Team
from autograder.records.values import Origin, SavedResult, System


@dataclass(frozen=True)
class Attempt:
    #: From 1, in the order in which they were received.
    number: int
    key: str
    #: With its time as last corrected.
    received: Received
    uploader: Person
    #: The id to file a new fact about it under.
    filed_under: str
    #: It gave way to a partner's notebook, and counts only if it is chosen.
    is_set_aside: bool = False
    is_retracted: bool = False
    #: The latest judgement against the current edition or, failing that, against any.
    judged: Judged | None = None

    @property
    def origin(self) -> Origin:
        return self.received.origin

    @property
    def result(self) -> SavedResult:
        return self.judged.result if self.judged else SavedResult(unreadable=self.received.problem)

    @property
    def is_plain(self) -> bool:
        """It came through no system, so nothing says when."""
        return self.origin.system is System.NONE

    @property
    def is_eligible(self) -> bool:
        """Whether it can count without being chosen."""
        return not (self.is_retracted or self.is_set_aside or self.received.is_superseded)

    @property
    def is_beside_the_point(self) -> bool:
        """It is no notebook, or another problem set's, and so cannot be a newer version of the work."""
        return self.result.is_other_notebook or (not self.received.is_notebook and bool(self.result.unreadable))

    @property
    def work(self) -> str:
        """The same for two attempts with the same code and text."""
        return self.received.cells_digest or self.received.file


def attempts(team: Team) -> list[Attempt]:
    """Earliest first. Where the systems do not say which is earlier, the order of receipt does."""
    ranked: list[Attempt] = []
    for member_fact in team.member_facts:
        fact = member_fact.fact
        if isinstance(fact, Received):
            _receive(ranked, fact, member_fact)
        elif isinstance(fact, Retimed | Retracted):
            for place, attempt in enumerate(ranked):
                if (attempt.key, attempt.uploader) == (fact.attempt, member_fact.member):
                    ranked[place] = _amended(attempt, fact)
    if not any(attempt.is_eligible for attempt in ranked):  # the notebook that they gave way to has been retracted
        ranked = [replace(attempt, is_set_aside=False) for attempt in ranked]

    edition = latest(Edition, team.class_facts)
    judgements = every(Judged, (member_fact.fact for member_fact in team.member_facts))
    current = [judged for judged in judgements if edition and judged.grading_digest == edition.grading_digest]
    by_file = {judged.file: judged for judged in (*judgements, *current)}
    return [replace(attempt, judged=by_file.get(attempt.received.file)) for attempt in ranked]


def same_attempt(ranked: Sequence[Attempt], received: Received) -> Attempt | None:
    """The attempt that `received` only repeats, if it does. `ranked` has one person's attempts."""
    key = received.key
    for attempt in ranked:
        if key == attempt.key or key == attempt.received.key:
            return attempt
    if all(attempt.origin.is_before(received.origin) for attempt in ranked if not attempt.received.is_superseded):
        return None
    replaced = (attempt for attempt in ranked if attempt.received.is_superseded and attempt.is_plain)
    return next((attempt for attempt in replaced if attempt.received.file == received.file), None)


def choice_of(team: Team) -> Chose | None:
    return latest(Chose, [member_fact.fact for member_fact in team.member_facts if not member_fact.is_set_aside])


def chosen(ranked: Sequence[Attempt], team: Team) -> Attempt | None:
    choice = choice_of(team)
    if choice is None:
        return None
    return next((attempt for attempt in ranked if attempt.key == choice.attempt and not attempt.is_retracted), None)


def latest_readable(ranked: Sequence[Attempt]) -> Attempt | None:
    """The attempt that counts if none is chosen. If none can be read, it is the latest that may be the work."""
    eligible = [attempt for attempt in ranked if attempt.is_eligible]
    readable = [attempt for attempt in eligible if not attempt.result.unreadable]
    relevant = [attempt for attempt in eligible if not attempt.is_beside_the_point]
    return next(reversed(readable or relevant or eligible), None)


def rivalry(ranked: Sequence[Attempt], counting: Attempt, team: Team) -> Reason | None:
    """Why another attempt may be the one that should count."""
    if returned := _returned(ranked, counting, team):
        return between(Cause.RECEIVED_AGAIN, returned, counting)
    later = [attempt for attempt in ranked[ranked.index(counting) + 1 :] if _is_rival(attempt, counting)]
    choice = choice_of(team)
    if choice and chosen(ranked, team):
        unseen = [attempt for attempt in later if attempt.key not in choice.candidates]
        return between(Cause.AFTER_CHOICE, unseen[-1], counting) if unseen else None
    if later:
        return between(Cause.LATER_UNREADABLE, later[-1], counting)
    if lost := _lost_rival(ranked, counting):
        return between(Cause.ATTEMPT_LOST, lost, counting)
    if not team.group and (partners := _partners_other_work(ranked, counting)):
        return between(Cause.PARTNERS_DIFFER, partners, counting)
    emailed = [attempt for attempt in _earlier_work(ranked, counting) if attempt.is_plain]
    if emailed and not counting.is_plain and _may_earn_more(emailed[-1], counting):
        return between(Cause.ORDER_UNKNOWN, emailed[-1], counting)
    return None


def left_out(ranked: Sequence[Attempt], counting: Attempt) -> dict[str, Reason]:
    """The questions that this attempt leaves blank, though an earlier one answered them."""
    blank = {answer.grade_id for answer in counting.result.answers if answer.is_blank}
    return {
        answer.grade_id: between(Cause.LEFT_OUT, earlier, counting)
        for earlier in _earlier_work(ranked, counting)
        for answer in earlier.result.answers
        if answer.grade_id in blank and not answer.is_blank
    }


def between(cause: Cause, one: Attempt, other: Attempt) -> Reason:
    return Reason(cause, (str(one.number), str(other.number)))


def _receive(ranked: list[Attempt], received: Received, source: MemberFact) -> None:
    own = [attempt for attempt in ranked if attempt.uploader == source.member]
    if same := same_attempt(own, received):  # it may come under a new name, as when anonymity ends
        ranked[ranked.index(same)] = replace(same, received=_renamed(same.received, received))
        return
    place = len(ranked)
    if not received.is_placed:
        place = next((i for i, attempt in enumerate(ranked) if received.origin.is_before(attempt.origin)), place)
    new = Attempt(len(ranked) + 1, received.key, received, source.member, source.entry.student, source.is_set_aside)
    ranked.insert(place, new)


def _renamed(before: Received, now: Received) -> Received:
    before = replace(
        before, caveat=now.caveat or before.caveat, problem=now.problem, pictures=now.pictures or before.pictures
    )
    hides_name = now.origin.is_anonymous and before.origin.system and not before.origin.is_anonymous
    if not now.origin.system or hides_name:
        return before
    origin, old = now.origin, before.origin
    if old.system:  # any correction of its time stands
        origin = replace(
            origin, time=old.time, unread_time=old.unread_time, timestamp=old.timestamp, minutes_late=old.minutes_late
        )
    return replace(before, student=now.student, path=now.path, origin=origin)


def _amended(attempt: Attempt, fact: Retimed | Retracted) -> Attempt:
    if isinstance(fact, Retracted):
        return replace(attempt, is_retracted=fact.is_retracted)
    origin = replace(
        attempt.origin,
        system=attempt.origin.system or System.NBGRADER,
        time=fact.time,
        unread_time=fact.unread_time,
        timestamp=fact.timestamp,
        minutes_late=fact.minutes_late,
    )
    return replace(attempt, received=replace(attempt.received, origin=origin))


def _is_rival(other: Attempt, counting: Attempt) -> bool:
    return other.work != counting.work and other.is_eligible and not other.is_beside_the_point


def _earlier_work(ranked: Sequence[Attempt], counting: Attempt) -> list[Attempt]:
    earlier = ranked[: ranked.index(counting)]
    return [attempt for attempt in earlier if _is_rival(attempt, counting) and attempt.result.answers]


def _returned(ranked: Sequence[Attempt], counting: Attempt, team: Team) -> Attempt | None:
    """An older attempt that has come in again, with no new attempt and no choice since."""
    events = [member_fact.fact for member_fact in team.member_facts if not member_fact.is_set_aside]
    last = next((fact for fact in reversed(events) if isinstance(fact, Received | ReceivedAgain | Chose)), None)
    if not isinstance(last, ReceivedAgain):
        return None
    return next((attempt for attempt in ranked if attempt.key == last.attempt and _is_rival(attempt, counting)), None)


def _lost_rival(ranked: Sequence[Attempt], counting: Attempt) -> Attempt | None:
    """An earlier notebook that a recovered record has no copy of, where the other rules would have looked inside it."""
    has_blanks = any(answer.is_blank for answer in counting.result.answers)
    for attempt in ranked[: ranked.index(counting)]:
        is_lost = attempt.received.problem and attempt.received.cells_digest and not attempt.judged
        may_be_correction = attempt.is_plain and not counting.is_plain
        if is_lost and _is_rival(attempt, counting) and (has_blanks or may_be_correction):
            return attempt
    return None


def _partners_other_work(ranked: Sequence[Attempt], counting: Attempt) -> Attempt | None:
    """Partners who each hand in a different notebook may have split up. One that is emailed later is a correction."""
    own_work = {attempt.work for attempt in ranked if attempt.uploader == counting.uploader}
    last_of_each = {attempt.uploader: attempt for attempt in _earlier_work(ranked, counting)}
    for attempt in last_of_each.values():
        were_both_uploaded = not attempt.is_plain and not counting.is_plain
        came_together = bool(attempt.received.download) and attempt.received.download == counting.received.download
        if attempt.work not in own_work and (were_both_uploaded or came_together):
            return attempt
    return None


def _may_earn_more(other: Attempt, counting: Attempt) -> bool:
    if not (other.judged and counting.judged and counting.result.answers):
        return False
    written = [answer.grade_id for answer in other.result.answers if answer.by_hand and not answer.is_blank]
    contents = {grade_id: seen.content for grade_id, seen in counting.judged.seen.items()}
    has_other_writing = any(other.judged.seen[grade_id].content != contents.get(grade_id) for grade_id in written)
    return has_other_writing or other.result.auto_score > counting.result.auto_score
