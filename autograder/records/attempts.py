"""A team's attempts: their order, and which one counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.records.facts import Chose, Edition, Judged, Received, Retimed, Retracted, every, latest
from autograder.records.people import Person
from autograder.records.teams import MemberFact, Team
from autograder.records.values import Origin, SavedResult, System


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One file that a member of a team handed in, with all that the record has learnt about it since."""

    #: From 1, in the order in which the attempts were received.
    number: int
    #: Other facts name the attempt by this. It stays the same when the time is corrected.
    key: str
    #: With the time as it was last corrected.
    received: Received
    uploader: Person
    #: The id under which to file a new fact about this attempt.
    filed_under: str
    #: A partner's notebook has taken its place, so it counts only if it is chosen.
    is_set_aside: bool = False
    is_retracted: bool = False
    #: The latest judgement against the current edition or, if there is none, against any edition.
    judged: Judged | None = None

    @property
    def origin(self) -> Origin:
        return self.received.origin

    @property
    def result(self) -> SavedResult:
        return self.judged.result if self.judged else SavedResult(unreadable=self.received.problem)

    @property
    def is_plain_file(self) -> bool:
        """Whether it came as a plain file, such as by email, so that no system says when it was handed in."""
        return self.origin.system is System.NONE

    @property
    def is_eligible(self) -> bool:
        """Whether it can count without being chosen."""
        return not (self.is_retracted or self.is_set_aside or self.received.is_superseded)

    @property
    def is_unrelated(self) -> bool:
        """Whether it is another problem set's notebook, or no notebook at all, and so is no version of the work."""
        is_other_kind_of_file = not self.received.is_notebook and bool(self.result.unreadable)
        return self.result.is_other_notebook or is_other_kind_of_file

    @property
    def work(self) -> str:
        """A digest that is the same for two attempts with the same code and text."""
        return self.received.cells_digest or self.received.file


def attempts_of(team: Team) -> list[Attempt]:
    """The team's attempts, earliest first. Where the systems do not say which is earlier, the order of receipt does."""
    attempts: list[Attempt] = []
    for member_fact in team.member_facts:
        fact = member_fact.fact
        if isinstance(fact, Received):
            _add_receipt(attempts, fact, member_fact)
        elif isinstance(fact, Retimed | Retracted):
            for position, attempt in enumerate(attempts):
                if attempt.key == fact.attempt and attempt.uploader == member_fact.member:
                    attempts[position] = _amended(attempt, fact)

    # If the partner's notebook has been retracted, those that were set aside for it can count again.
    if not any(attempt.is_eligible for attempt in attempts):
        attempts = [replace(attempt, is_set_aside=False) for attempt in attempts]

    judgements = _judgements_by_file(team)
    return [replace(attempt, judged=judgements.get(attempt.received.file)) for attempt in attempts]


def same_attempt(own_attempts: Sequence[Attempt], received: Received) -> Attempt | None:
    """The attempt, among one person's own, that `received` only repeats. None if it is a new attempt."""
    key = received.key
    for attempt in own_attempts:
        if key == attempt.key or key == attempt.received.key:
            return attempt

    # Format 1 kept a replaced file without its origin, so only the file itself can show that it has come again.
    not_superseded = [attempt for attempt in own_attempts if not attempt.received.is_superseded]
    is_surely_newest = all(attempt.origin.is_before(received.origin) for attempt in not_superseded)
    if is_surely_newest:
        return None
    for attempt in own_attempts:
        if attempt.received.is_superseded and attempt.is_plain_file and attempt.received.file == received.file:
            return attempt
    return None


def choice_of(team: Team) -> Chose | None:
    """The instructor's latest choice of attempt for this team, or their undoing of it."""
    return latest(Chose, team.facts_not_set_aside)


def chosen_attempt(attempts: Sequence[Attempt], team: Team) -> Attempt | None:
    """The attempt that the instructor has chosen, unless it has been retracted."""
    choice = choice_of(team)
    if choice is None:
        return None
    for attempt in attempts:
        if attempt.key == choice.attempt and not attempt.is_retracted:
            return attempt
    return None


def default_attempt(attempts: Sequence[Attempt]) -> Attempt | None:
    """The attempt that counts if none is chosen: the latest that can be read, or else that may be the work."""
    eligible = [attempt for attempt in attempts if attempt.is_eligible]
    readable = [attempt for attempt in eligible if not attempt.result.unreadable]
    related = [attempt for attempt in eligible if not attempt.is_unrelated]
    candidates = readable or related or eligible
    return candidates[-1] if candidates else None


def _judgements_by_file(team: Team) -> dict[str, Judged]:
    """The latest judgement of each file. One against the current edition is preferred to any other."""
    edition = latest(Edition, team.class_facts)
    judgements = every(Judged, [member_fact.fact for member_fact in team.member_facts])
    by_file = {judged.file: judged for judged in judgements}
    for judged in judgements:
        if edition and judged.grading_digest == edition.grading_digest:
            by_file[judged.file] = judged
    return by_file


def _add_receipt(attempts: list[Attempt], received: Received, source: MemberFact) -> None:
    """Put a new attempt in its place in the list, or update the attempt that `received` repeats."""
    own_attempts = [attempt for attempt in attempts if attempt.uploader == source.member]
    known = same_attempt(own_attempts, received)
    if known:
        attempts[attempts.index(known)] = replace(known, received=_merged_receipts(known.received, received))
        return
    new = Attempt(
        number=len(attempts) + 1,
        key=received.key,
        received=received,
        uploader=source.member,
        filed_under=source.entry.student,
        is_set_aside=source.is_set_aside,
    )
    attempts.insert(_position_for(received, attempts), new)


def _position_for(received: Received, attempts: Sequence[Attempt]) -> int:
    """A new attempt goes last, unless it is known to have been handed in before another."""
    if not received.is_placed:
        for position, attempt in enumerate(attempts):
            if received.origin.is_before(attempt.origin):
                return position
    return len(attempts)


def _merged_receipts(old: Received, new: Received) -> Received:
    """One attempt has come twice. It may have a new name the second time, as when anonymous grading ends."""
    merged = replace(old, caveat=new.caveat or old.caveat, problem=new.problem, pictures=new.pictures or old.pictures)
    hides_known_name = new.origin.is_anonymous and old.origin.system and not old.origin.is_anonymous
    if not new.origin.system or hides_known_name:
        return merged
    origin = new.origin
    if old.origin.system:  # its time may have been corrected, and must not go back
        origin = replace(
            origin,
            time=old.origin.time,
            unread_time=old.origin.unread_time,
            timestamp=old.origin.timestamp,
            minutes_late=old.origin.minutes_late,
        )
    return replace(merged, student=new.student, path=new.path, origin=origin)


def _amended(attempt: Attempt, fact: Retimed | Retracted) -> Attempt:
    if isinstance(fact, Retracted):
        return replace(attempt, is_retracted=fact.is_retracted)
    origin = replace(
        attempt.origin,
        system=attempt.origin.system or System.NBGRADER,  # with a time, it is no longer a plain file
        time=fact.time,
        unread_time=fact.unread_time,
        timestamp=fact.timestamp,
        minutes_late=fact.minutes_late,
    )
    return replace(attempt, received=replace(attempt.received, origin=origin))
