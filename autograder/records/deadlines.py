"""When a team's work is due, given the class's due date and every extension that a member has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.records.facts import Accommodated, DueDate, Extended, ExtendedInLms, Fact, LatePolicy, latest
from autograder.records.times import read_time
from autograder.records.values import Origin


@dataclass(frozen=True, kw_only=True)
class Deadline:
    class_due: datetime | None
    policy: LatePolicy
    is_zone_known: bool = True
    #: The longest extension or accommodation that any member has, in days after the class's due date.
    extra_days: float = 0.0
    #: The latest date that any member has been given.
    extended_until: datetime | None = None
    is_waived: bool = False

    @property
    def zone(self) -> tzinfo | None:
        due = self.class_due or self.extended_until
        return due.tzinfo if due else None

    @property
    def due(self) -> datetime | None:
        """The team's own due date. It is never before the class's, or before a date that a member was given."""
        if self.is_waived:
            return None
        dates = [self.extended_until] if self.extended_until else []
        if self.class_due:
            dates.append(self.class_due + timedelta(days=self.extra_days))
        return max(dates, default=None)

    @property
    def is_extended(self) -> bool:
        """Whether the team has more time than the class."""
        return self.is_waived or self.extra_days > 0 or self.due != self.class_due

    def handed_in(self, origin: Origin) -> datetime | None:
        """When an attempt came, in the due date's time zone. A time that has no zone is taken to be in that one."""
        if not origin.time:
            return None
        time = datetime.fromisoformat(origin.time)
        if time.tzinfo is None:
            return time.replace(tzinfo=self.zone or UTC)
        return time.astimezone(self.zone) if self.zone else time


def deadline(class_facts: Sequence[Fact], members_facts: Iterable[Sequence[Fact]] = ()) -> Deadline:
    """The deadline of a team, given the facts about each member. With no members, the deadline of the class.

    A member's new extension replaces their own earlier one. The team then has the most generous of its members'.
    """
    due_date = latest(DueDate, class_facts) or DueDate("")
    class_due = read_time(due_date.due) if due_date.due else None

    extra_days = 0.0
    extended_dates = []
    is_waived = False
    for facts in members_facts:
        extension = latest(Extended, facts)
        if extension:
            extra_days = max(extra_days, extension.days)
            is_waived = is_waived or extension.is_waiver
            if extension.until:
                extended_dates.append(read_time(extension.until))

        accommodation = latest(Accommodated, facts)
        if accommodation:
            extra_days = max(extra_days, accommodation.days)

        extension_in_lms = latest(ExtendedInLms, facts)
        if extension_in_lms and class_due:  # its date has no zone of its own
            extended_dates.append(read_time(extension_in_lms.until, class_due.tzinfo))

    return Deadline(
        class_due=class_due,
        policy=latest(LatePolicy, class_facts) or LatePolicy(),
        is_zone_known=due_date.is_zone_known,
        extra_days=extra_days,
        extended_until=max(extended_dates, default=None),
        is_waived=is_waived,
    )


def has_extension(facts: Sequence[Fact]) -> bool:
    """Whether the instructor has given an extension or a waiver to the person whom these facts are about."""
    extension = latest(Extended, facts)
    return extension is not None and extension.is_active
