"""Due dates, the late policy and extensions. A penalty is worked out when results are written, so nothing is rerun."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole

#: An extension with no end.
WAIVED = "waived"
_EXAMPLE = '"2027-02-01 23:59 America/New_York"'


@dataclass(frozen=True)
class Lateness:
    #: The share of the problem set's points that is lost.
    share: float = 0.0
    reason: str = ""


@dataclass(frozen=True)
class Deadline:
    #: As the instructor wrote it, with its time zone.
    due: str = ""
    #: Per cent of the points lost for each day, or part of one.
    per_day: float = 0.0
    at_most: float = 100.0
    grace_minutes: float = 0.0
    #: Each student's own due date, or WAIVED.
    extensions: Mapping[str, str] = field(default_factory=dict)

    def lateness(self, student: str, time: str, is_marked_late: bool) -> Lateness:
        due = self.extensions.get(student, self.due)
        if time and due and due != WAIVED:
            zone = read_time(self.due or due).tzinfo
            handed_in = datetime.fromisoformat(time)
            handed_in = (handed_in if handed_in.tzinfo else handed_in.replace(tzinfo=zone)).astimezone(zone)
            # Work is on time throughout the minute that it is due. Days follow the clock, across summer time too.
            late = handed_in.replace(second=0, microsecond=0) - read_time(due).astimezone(zone)
            if late <= timedelta(minutes=self.grace_minutes):
                return Lateness()
            days = math.ceil(late / timedelta(days=1))
            return self._after(days, f"Handed in at {handed_in:%Y-%m-%d %H:%M}: {days} day{'s' * (days > 1)} late.")
        if is_marked_late and student not in self.extensions:
            return self._after(1, "Marked late in the download, which gives no time, so it counts as 1 day.")
        return Lateness()

    def _after(self, days: int, reason: str) -> Lateness:
        return Lateness(min(days * self.per_day, self.at_most) / 100, reason)


def read_time(text: str, default_zone: tzinfo | None = None) -> datetime:
    """A date and time, then a zone's name or an offset. A date alone means the end of that day."""
    match = re.fullmatch(r"\s*(\d{4}-\d\d-\d\d)(?:[ T]+(\d\d?:\d\d(?::[\d.]+)?))?\s*(\S*)\s*", text)
    if not match:
        raise CourseError(f"Cannot read the time {text!r}. Write it like {_EXAMPLE}.")
    date, clock, zone = match[1], match[2] or "23:59", match[3]
    if not (zone or default_zone):
        raise CourseError(f"The time {text!r} needs a time zone, as in {_EXAMPLE}.")
    try:
        return datetime.fromisoformat(f"{date} {'0' * (clock[1] == ':')}{clock}").replace(
            tzinfo=_zone(zone) if zone else default_zone
        )
    except (ValueError, OSError, ZoneInfoNotFoundError):
        raise CourseError(f"{text!r} is not a real time and zone. Write it like {_EXAMPLE}.") from None


def load_deadline(course: Course, name: str) -> Deadline:
    return Deadline(**json.loads(path.read_bytes())) if (path := _path(course, name)).exists() else Deadline()


def save_deadline(course: Course, name: str, deadline: Deadline) -> None:
    write_whole(_path(course, name), json.dumps(asdict(deadline), indent=1))


def _zone(text: str) -> tzinfo | None:
    return (
        datetime.fromisoformat(f"2000-01-01 00:00{text}").tzinfo if text[0] in "+-" or text == "Z" else ZoneInfo(text)
    )


def _path(course: Course, name: str) -> Path:
    return course.records / "deadlines" / f"{name}.json"
