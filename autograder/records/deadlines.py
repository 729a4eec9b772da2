"""When a team's work is due, given the class's due date and every extension that a member has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.records.facts import Accommodated, DueDate, Extended, ExtendedInLms, Fact, LatePolicy, every, latest
from autograder.records.times import read_time
from autograder.records.values import Origin


@dataclass(frozen=True)
class Deadline:
    class_due: datetime | None
    policy: LatePolicy
    is_zone_known: bool = True
    #: The most that any member has, in days after the class and as a date.
    extra_days: float = 0.0
    extended_until: datetime | None = None
    is_waived: bool = False

    @property
    def zone(self) -> tzinfo | None:
        due = self.class_due or self.extended_until
        return due.tzinfo if due else None

    @property
    def due(self) -> datetime | None:
        """An extension never makes anyone later than the class, and never ends sooner than they were told."""
        if self.is_waived:
            return None
        dates = [self.extended_until] if self.extended_until else []
        if self.class_due:
            dates.append(self.class_due + timedelta(days=self.extra_days))
        return max(dates, default=None)

    @property
    def is_extended(self) -> bool:
        """Whether they have more time than the class."""
        return self.is_waived or self.extra_days > 0 or self.due != self.class_due

    def handed_in(self, origin: Origin) -> datetime | None:
        """A time with no zone is read in the due date's."""
        if not origin.time:
            return None
        time = datetime.fromisoformat(origin.time)
        if time.tzinfo is None:
            return time.replace(tzinfo=self.zone or UTC)
        return time.astimezone(self.zone) if self.zone else time


def deadline(class_facts: Sequence[Fact], members_facts: Iterable[Sequence[Fact]] = ()) -> Deadline:
    """A member's new extension replaces their own earlier one. The team has the most generous of what then stands."""
    date = latest(DueDate, class_facts) or DueDate("")
    class_due = read_time(date.due) if date.due else None
    days, dates, is_waived = [0.0], [], False
    for facts in members_facts:
        extension = latest(Extended, facts) or Extended()
        accommodation = latest(Accommodated, facts) or Accommodated(0)
        days += [extension.days, accommodation.days]
        is_waived |= extension.is_waiver
        if extension.until:
            dates.append(read_time(extension.until))
        if class_due:
            dates += [read_time(granted.until, class_due.tzinfo) for granted in every(ExtendedInLms, facts)[-1:]]
    return Deadline(
        class_due=class_due,
        policy=latest(LatePolicy, class_facts) or LatePolicy(),
        is_zone_known=date.is_zone_known,
        extra_days=max(days),
        extended_until=max(dates, default=None),
        is_waived=is_waived,
    )
