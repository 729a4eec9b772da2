"""How late the attempt that counts is, or why a person must say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.records.attempts import Attempt
from autograder.records.deadlines import Deadline
from autograder.records.reasons import Cause, Reason
from autograder.records.values import Origin, System


@dataclass(frozen=True, kw_only=True)
class Lateness:
    #: A part of a day counts as a day.
    days: int = 0
    #: The fraction of the problem set's points that is lost.
    share: float = 0.0
    #: When late work was handed in. None if it was on time, or if its time cannot be compared with a due date.
    handed_in: datetime | None = None
    #: Why the penalty cannot be worked out, if it cannot.
    doubt: Reason | None = None


def lateness(origin: Origin, deadline: Deadline) -> Lateness:
    """How late an attempt with this origin is, and what it loses under the late policy."""
    if deadline.is_waived:
        return Lateness()

    policy = deadline.policy
    overdue = _time_overdue(origin, deadline)
    days = 0
    handed_in = None
    if overdue is None:  # Canvas's LATE marker does not say how late
        days = 1 if origin.is_marked_late else 0
    elif overdue > timedelta(minutes=policy.grace_minutes):
        days = math.ceil(overdue / timedelta(days=1))
        handed_in = deadline.handed_in(origin)

    percent_lost = min(days * policy.per_day, policy.at_most)
    has_penalty = policy.per_day > 0 and policy.at_most > 0
    doubt = _doubt_about_time(origin, deadline) if has_penalty else None
    return Lateness(days=days, share=percent_lost / 100, handed_in=handed_in, doubt=doubt)


def attempt_for_timing(attempts: Sequence[Attempt], counting: Attempt, deadline: Deadline) -> Attempt:
    """The attempt whose time says how late the work is.

    Work that was handed in several times is as late as its earliest copy. A file that came by email has no time, so it
    is as late as the upload that it corrects.
    """
    uploads = [attempt for attempt in attempts if not attempt.is_plain_file and not attempt.is_retracted]
    original = _upload_corrected_by(counting, uploads, attempts) if counting.is_plain_file else counting
    same_work = [attempt for attempt in uploads if attempt.work == original.work]

    # One upload may have been downloaded twice. Another download of it is used only if it has been given a time.
    copies = [attempt for attempt in same_work if attempt.origin.time or not is_same_upload(attempt, original)]
    original_with_time = [attempt for attempt in copies if is_same_upload(attempt, original)]
    if original_with_time:
        original = original_with_time[0]

    return min([original, *copies], key=lambda attempt: _best_first(lateness(attempt.origin, deadline)))


def is_same_upload(one: Attempt, other: Attempt) -> bool:
    """Canvas numbers its uploads, so two attempts with one number are two downloads of the same upload."""
    return one is other or 0 < one.origin.attempt == other.origin.attempt


def _best_first(late: Lateness) -> tuple[int, int]:
    """A key that sorts the copies of one piece of work, with the best for the student first."""
    if late.doubt:  # it may have been on time, so it is better than one that is surely late
        return 1, late.days
    if late.days:
        return 2, late.days
    return 0, 0


def _upload_corrected_by(emailed: Attempt, uploads: Sequence[Attempt], attempts: Sequence[Attempt]) -> Attempt:
    """The nearest upload, looking at the earlier ones first. If there are no uploads, the emailed file itself."""
    position = attempts.index(emailed)
    nearest_first = [*reversed(attempts[:position]), *attempts[position:]]
    nearest = [attempt for attempt in nearest_first if attempt in uploads]
    same_work = [attempt for attempt in nearest if attempt.work == emailed.work]
    related = [attempt for attempt in nearest if not attempt.is_unrelated]
    not_set_aside = [attempt for attempt in related if not attempt.is_set_aside]
    candidates = same_work or not_set_aside or related or nearest
    return candidates[0] if candidates else emailed


def _time_overdue(origin: Origin, deadline: Deadline) -> timedelta | None:
    """How long after the team's due date the work came. It is negative for early work, and None if it is unknown."""
    handed_in = deadline.handed_in(origin)
    due = deadline.due
    # If the class has no due date, an extension can show that work was on time, but not that it was late.
    if handed_in and due and (deadline.class_due or handed_in <= due):
        # Work is on time throughout the minute that it is due. Days follow the clock, across summer time too.
        return handed_in.replace(second=0, microsecond=0) - due.astimezone(deadline.zone)

    if origin.minutes_late is None:
        return None
    # Moodle's worksheet counts from the class's due date.
    extension = due - deadline.class_due if due and deadline.class_due else timedelta(days=deadline.extra_days)
    return timedelta(minutes=origin.minutes_late) - extension


def _doubt_about_time(origin: Origin, deadline: Deadline) -> Reason | None:
    """Why the origin and the deadline are not enough to say how late the work is."""
    can_compare_times = origin.time and deadline.class_due
    if origin.minutes_late is not None and not can_compare_times:
        is_extension_of_unknown_length = deadline.extended_until and not deadline.class_due
        if origin.minutes_late > 0 and is_extension_of_unknown_length:
            return Reason(Cause.NO_DUE_DATE)
        return None

    if origin.unread_time:
        return Reason(Cause.TIME_UNKNOWN, (origin.unread_time,))

    if origin.time:
        if _time_overdue(origin, deadline) is None:
            return Reason(Cause.NO_DUE_DATE)
        is_local_time = datetime.fromisoformat(origin.time).tzinfo is None
        if is_local_time and not deadline.is_zone_known:
            return Reason(Cause.ZONE_UNKNOWN)
        return None

    if origin.system is System.MOODLE:
        return Reason(Cause.WORKSHEET_NEEDED)
    if origin.is_marked_late and deadline.is_extended:
        return Reason(Cause.LATE_WITH_EXTENSION)
    return None
