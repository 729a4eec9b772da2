"""How late the attempt that counts is, or why a person must say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.records.attempts import Attempt, between
from autograder.records.deadlines import Deadline
from autograder.records.reasons import Cause, Reason
from autograder.records.values import Origin, System


@dataclass(frozen=True)
class Lateness:
    #: A part of a day counts as a day.
    days: int = 0
    #: The share of the problem set's points that is lost.
    share: float = 0.0
    #: None if the download gives no time.
    handed_in: datetime | None = None
    #: Why the penalty cannot be worked out, if it cannot.
    doubt: Reason | None = None


def timing(ranked: Sequence[Attempt], counting: Attempt, deadline: Deadline) -> Attempt:
    """The attempt that says how late the work is.

    Work that was handed in several times is as late as the earliest. A copy that came by email has no time, so it is
    as late as the attempt that it corrects.
    """
    timed = [attempt for attempt in ranked if not attempt.is_plain and not attempt.is_retracted]
    original = _corrected_by(counting, timed, ranked) if counting.is_plain else counting
    same_work = [attempt for attempt in timed if attempt.work == original.work]
    # Two downloads of one upload differ only in Canvas's marker, where the later counts, or in a time that was given.
    copies = [attempt for attempt in same_work if attempt.origin.time or not _is_same_upload(attempt, original)]
    original = next((attempt for attempt in copies if _is_same_upload(attempt, original)), original)

    def rank(attempt: Attempt) -> tuple[bool, bool, int]:
        """One that is surely on time settles it. Failing that, one with an unknown time may have been."""
        late = lateness(attempt.origin, deadline)
        is_surely_on_time = not late.days and not late.doubt
        return not is_surely_on_time, not late.doubt, late.days

    return min([original, *copies], key=rank)


def changed_marker(ranked: Sequence[Attempt], timed: Attempt) -> Reason | None:
    """Canvas works its LATE marker out afresh for each download, and nothing says which download is the newer."""
    if timed.origin.time or not timed.origin.is_marked_late:
        return None
    for attempt in ranked:
        is_on_time = not attempt.origin.is_marked_late and not attempt.is_retracted
        if is_on_time and _is_same_upload(attempt, timed):
            return between(Cause.MARKER_CHANGED, attempt, timed)
    return None


def lateness(origin: Origin, deadline: Deadline) -> Lateness:
    if deadline.is_waived:
        return Lateness()
    handed_in, policy = deadline.handed_in(origin), deadline.policy
    days = 0
    if (overdue := _overdue(origin, deadline)) is None:
        days = 1 if origin.is_marked_late else 0
        handed_in = None
    elif overdue > timedelta(minutes=policy.grace_minutes):
        days = math.ceil(overdue / timedelta(days=1))
    share = min(days * policy.per_day, policy.at_most) / 100
    has_penalty = policy.per_day > 0 and policy.at_most > 0
    return Lateness(days, share, handed_in if days else None, _doubt(origin, deadline) if has_penalty else None)


def _overdue(origin: Origin, deadline: Deadline) -> timedelta | None:
    """How long after the team's due date the work came, if that is known."""
    handed_in, due = deadline.handed_in(origin), deadline.due
    if handed_in and due and (deadline.class_due or handed_in <= due):
        # Work is on time throughout the minute that it is due. Days follow the clock, across summer time too.
        return handed_in.replace(second=0, microsecond=0) - due.astimezone(deadline.zone)
    if origin.minutes_late is None:
        return None
    extension = due - deadline.class_due if due and deadline.class_due else timedelta(days=deadline.extra_days)
    return timedelta(minutes=origin.minutes_late) - extension


def _doubt(origin: Origin, deadline: Deadline) -> Reason | None:
    if origin.minutes_late is not None and not (origin.time and deadline.class_due):
        is_extension_unclear = origin.minutes_late > 0 and deadline.extended_until and not deadline.class_due
        return Reason(Cause.NO_DUE_DATE) if is_extension_unclear else None
    if origin.unread_time:
        return Reason(Cause.TIME_UNKNOWN, (origin.unread_time,))
    if origin.time:
        if _overdue(origin, deadline) is None:
            return Reason(Cause.NO_DUE_DATE)
        is_local = datetime.fromisoformat(origin.time).tzinfo is None
        return Reason(Cause.ZONE_UNKNOWN) if is_local and not deadline.is_zone_known else None
    if origin.system is System.MOODLE:
        return Reason(Cause.WORKSHEET_NEEDED)
    return Reason(Cause.LATE_WITH_EXTENSION) if origin.is_marked_late and deadline.is_extended else None


def _corrected_by(emailed: Attempt, timed: Sequence[Attempt], ranked: Sequence[Attempt]) -> Attempt:
    """The nearest attempt that has a time, looking back first."""
    place = ranked.index(emailed)
    nearest = [attempt for attempt in (*reversed(ranked[:place]), *ranked[place:]) if attempt in timed]
    same_work = [attempt for attempt in nearest if attempt.work == emailed.work]
    relevant = [attempt for attempt in nearest if not attempt.is_beside_the_point]
    not_set_aside = [attempt for attempt in relevant if not attempt.is_set_aside]
    return next(iter(same_work or not_set_aside or relevant or nearest), emailed)


def _is_same_upload(one: Attempt, other: Attempt) -> bool:
    return one is other or 0 < one.origin.attempt == other.origin.attempt
