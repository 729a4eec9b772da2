"""A student's attempts: their order, which one counts, and when a person must settle that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.grading.result import Result
from autograder.grading.submission import Origin, System
from autograder.reasons import Cause, Reason
from autograder.records.facts import Chose, Edition, Fact, Judged, Received, Retimed, every, latest


@dataclass(frozen=True)
class Attempt:
    #: From 1, in the order in which they were received.
    number: int
    key: str
    #: With its time as last corrected.
    received: Received
    #: The latest judgement against the current edition or, failing that, against any.
    judged: Judged | None = None

    @property
    def origin(self) -> Origin:
        return self.received.origin

    @property
    def result(self) -> Result:
        return self.judged.result if self.judged else Result(unreadable=self.received.problem)

    @property
    def is_plain(self) -> bool:
        """It came through no system, so nothing says when."""
        return self.origin.system is System.NONE

    @property
    def is_beside_the_point(self) -> bool:
        """It is no notebook, or another problem set's, and so cannot be a newer version of the work."""
        return self.result.is_other_notebook or (not self.received.is_notebook and bool(self.result.unreadable))


def attempts(facts: Sequence[Fact]) -> list[Attempt]:
    """Earliest first. Where the systems do not say which is earlier, the order of receipt does."""
    ranked: list[Attempt] = []
    for fact in facts:
        if isinstance(fact, Received):
            _receive(ranked, fact)
        elif isinstance(fact, Retimed):
            ranked = [_retimed(each, fact) if each.key == fact.attempt else each for each in ranked]
    edition, judgements = latest(Edition, facts), every(Judged, facts)
    current = [each for each in judgements if edition and each.edition == edition.substance]
    by_file = {each.file: each for each in (*judgements, *current)}
    return [replace(each, judged=by_file.get(each.received.file)) for each in ranked]


def same_attempt(ranked: Sequence[Attempt], received: Received) -> Attempt | None:
    """The attempt that `received` only repeats, if it does."""
    is_newest = all(each.origin.is_before(received.origin) for each in ranked if not each.received.is_superseded)
    for each in ranked:
        if received.key in (each.key, each.received.key):
            return each
    replaced = (each for each in ranked if each.received.is_superseded and each.is_plain)
    return None if is_newest else next((each for each in replaced if each.received.file == received.file), None)


def chosen(ranked: Sequence[Attempt], facts: Sequence[Fact]) -> Attempt | None:
    choice = latest(Chose, facts)
    return next((each for each in ranked if choice and each.key == choice.attempt), None)


def counting(ranked: Sequence[Attempt], facts: Sequence[Fact]) -> Attempt | None:
    """The one that was chosen, or else the latest that can be read."""
    eligible = [each for each in ranked if not each.received.is_superseded]
    readable = [each for each in eligible if not each.result.unreadable]
    relevant = [each for each in eligible if not each.is_beside_the_point]
    return chosen(ranked, facts) or next(reversed(readable or relevant or eligible), None)


def timing(ranked: Sequence[Attempt], attempt: Attempt) -> Attempt:
    """The attempt that says how late this one is. A copy that came by email is as late as the one that it corrects."""
    if not attempt.is_plain:
        return attempt
    position = ranked.index(attempt)
    nearest = [each for each in (*reversed(ranked[:position]), *ranked[position:]) if not each.is_plain]
    same_file = [each for each in nearest if each.received.file == attempt.received.file]
    relevant = [each for each in nearest if not each.is_beside_the_point]
    return next(iter(same_file or relevant or nearest), attempt)


def rivalry(ranked: Sequence[Attempt], attempt: Attempt, facts: Sequence[Fact]) -> Reason | None:
    """Why another attempt may be the one that should count."""
    position, choice = ranked.index(attempt), latest(Chose, facts)
    later = [each for each in ranked[position + 1 :] if _is_rival(each, attempt)]
    if choice and choice.attempt:
        unseen = [each for each in later if each.number > choice.among]
        return between(Cause.AFTER_CHOICE, unseen[-1], attempt) if unseen else None
    if later:
        return between(Cause.LATER_UNREADABLE, later[-1], attempt)
    emailed = [each for each in earlier_work(ranked, attempt) if each.is_plain]
    if emailed and not attempt.is_plain and _may_earn_more(emailed[-1], attempt):
        return between(Cause.ORDER_UNKNOWN, emailed[-1], attempt)
    return None


def earlier_work(ranked: Sequence[Attempt], attempt: Attempt) -> list[Attempt]:
    return [each for each in ranked[: ranked.index(attempt)] if _is_rival(each, attempt) and each.result.questions]


def left_out(ranked: Sequence[Attempt], attempt: Attempt) -> dict[str, Reason]:
    """The questions that this attempt leaves blank, though an earlier one answered them."""
    blank = {question.grade_id for question in attempt.result.questions if question.is_blank}
    return {
        question.grade_id: between(Cause.LEFT_OUT, earlier, attempt)
        for earlier in earlier_work(ranked, attempt)
        for question in earlier.result.questions
        if question.grade_id in blank and not question.is_blank
    }


def between(cause: Cause, one: Attempt, other: Attempt) -> Reason:
    return Reason(cause, (str(one.number), str(other.number)))


def _receive(ranked: list[Attempt], fact: Received) -> None:
    if same := same_attempt(ranked, fact):  # it may come under a new name, as when anonymity ends
        ranked[ranked.index(same)] = replace(same, received=_renamed(same.received, fact))
        return
    later = (i for i, each in enumerate(ranked) if fact.origin.is_before(each.origin) and not fact.is_placed)
    ranked.insert(next(later, len(ranked)), Attempt(len(ranked) + 1, fact.key, fact))


def _renamed(before: Received, now: Received) -> Received:
    caveat, old = now.caveat or before.caveat, before.origin
    if not now.origin.system or (now.origin.is_anonymous and old.system and not old.is_anonymous):
        return replace(before, caveat=caveat)
    origin = now.origin
    if old.system:  # any correction of its time stands
        origin = replace(origin, time=old.time, unread_time=old.unread_time, timestamp=old.timestamp)
    return replace(before, student=now.student, path=now.path, origin=origin, caveat=caveat)


def _retimed(attempt: Attempt, fact: Retimed) -> Attempt:
    system = System.NBGRADER if attempt.is_plain else attempt.origin.system
    origin = replace(
        attempt.origin, system=system, time=fact.time, unread_time=fact.unread_time, timestamp=fact.timestamp
    )
    return replace(attempt, received=replace(attempt.received, origin=origin))


def _is_rival(other: Attempt, attempt: Attempt) -> bool:
    is_different = other.received.file != attempt.received.file
    return is_different and not other.received.is_superseded and not other.is_beside_the_point


def _may_earn_more(other: Attempt, attempt: Attempt) -> bool:
    if not (other.judged and attempt.judged and attempt.result.questions):
        return False
    written = [each.grade_id for each in other.result.questions if each.by_hand and not each.is_blank]
    details = {name: seen.detail for name, seen in attempt.judged.seen.items()}
    has_other_writing = any(other.judged.seen[name].detail != details.get(name) for name in written)
    return has_other_writing or auto_score(other.result) > auto_score(attempt.result)


def auto_score(result: Result) -> float:
    return sum((each.credit or 0) * each.points for each in result.questions if not each.by_hand)
