"""How late an attempt is, given the due date, the late policy and any extension."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.grading.submission import Origin
from autograder.records.facts import DueDate, Extended, Fact, LatePolicy, latest
from autograder.records.times import read_time


@dataclass(frozen=True)
class Lateness:
    #: A part of a day counts as a day.
    days: int = 0
    #: The share of the problem set's points that is lost.
    share: float = 0.0
    #: None if the download gives no time.
    handed_in: datetime | None = None


@dataclass(frozen=True)
class Deadline:
    """As it applies to one student."""

    class_due: datetime | None
    policy: LatePolicy
    extension: Extended
    is_zone_known: bool = True

    @property
    def zone(self) -> tzinfo | None:
        due = self.class_due or self.due
        return due.tzinfo if due else None

    @property
    def due(self) -> datetime | None:
        """An extension never makes anyone later than the class, and never ends sooner than they were told."""
        if self.extension.is_waiver:
            return None
        dates = [read_time(self.extension.until)] if self.extension.until else []
        if self.class_due:
            dates.append(self.class_due + timedelta(days=self.extension.days))
        return max(dates, default=None)

    def handed_in(self, origin: Origin) -> datetime | None:
        """A time with no zone is read in the due date's."""
        if not origin.time:
            return None
        time = datetime.fromisoformat(origin.time)
        if time.tzinfo is None:
            return time.replace(tzinfo=self.zone or UTC)
        return time.astimezone(self.zone) if self.zone else time

    def lateness(self, origin: Origin) -> Lateness:
        handed_in, due = self.handed_in(origin), self.due
        if handed_in and due:
            # Work is on time throughout the minute that it is due. Days follow the clock, across summer time too.
            late = handed_in.replace(second=0, microsecond=0) - due.astimezone(self.zone)
            if late > timedelta(minutes=self.policy.grace_minutes):
                return self._after(math.ceil(late / timedelta(days=1)), handed_in)
        elif origin.is_marked_late and not self.extension.is_active:
            return self._after(1, None)
        return Lateness()

    def _after(self, days: int, handed_in: datetime | None) -> Lateness:
        return Lateness(days, min(days * self.policy.per_day, self.policy.at_most) / 100, handed_in)


def deadline(facts: Sequence[Fact]) -> Deadline:
    date = latest(DueDate, facts)
    class_due = read_time(date.due) if date and date.due else None
    policy, extension = latest(LatePolicy, facts) or LatePolicy(), latest(Extended, facts) or Extended()
    return Deadline(class_due, policy, extension, date is None or date.is_zone_known)
