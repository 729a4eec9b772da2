"""Read the times that people and nbgrader write. A time that is unclear is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from autograder.common.errors import CourseError

_EXAMPLE = '"2027-02-01 23:59 America/New_York"'
_TIME = re.compile(r"\s*(\d{4}-\d\d-\d\d)(?:[ T]+(\d\d?:\d\d(?::[\d.]+)?))?\s*(\S*)\s*")


@lru_cache(maxsize=64)
def read_time(text: str, default_zone: tzinfo | None = None) -> datetime:
    """Read a date and a time, followed by a zone's name or an offset. A date alone means the end of that day."""
    try:
        clock, zone = _split(text)
        if not (zone or default_zone):
            raise CourseError(f"The time {text!r} needs a time zone, as in {_EXAMPLE}.")
        return clock.replace(tzinfo=_zone(zone) if zone else default_zone)
    except (ValueError, OSError, ZoneInfoNotFoundError):
        raise CourseError(f"{text!r} is not a real time and zone. Write it like {_EXAMPLE}.") from None


def read_timestamp(text: str, course_zone: tzinfo | None) -> datetime | None:
    """Read the text of timestamp.txt, in which nbgrader abbreviates the zone. None if it is unclear.

    An abbreviation such as CST is used in several places. It is then clear only if the due date's zone uses it.
    """
    with suppress(CourseError, ValueError, OSError, ZoneInfoNotFoundError):
        clock, zone = _split(text)
        if not 1970 < clock.year < 3000:
            return None
        is_abbreviation = re.fullmatch(r"[A-Za-z]{2,5}", zone)
        if not is_abbreviation:
            return read_time(text, UTC)
        offsets = _offsets(zone, clock.year, [course_zone]) if course_zone else set()
        if not offsets:
            offsets = _offsets(zone, clock.year, _all_zones())
        if len(offsets) == 1:
            return clock.replace(tzinfo=timezone(offsets.pop()))
    return None


def _split(text: str) -> tuple[datetime, str]:
    """The date and time on the clock, and the text that names the zone."""
    match = _TIME.fullmatch(text[:200])
    if not match:
        raise CourseError(f"Cannot read the time {text!r}. Write it like {_EXAMPLE}.")
    date, clock, zone = match.groups()
    clock = clock or "23:59"
    if clock[1] == ":":  # such as 4:59
        clock = f"0{clock}"
    return datetime.fromisoformat(f"{date} {clock}"), zone


def _zone(text: str) -> tzinfo | None:
    if text[0] in "+-" or text == "Z":
        return datetime.fromisoformat(f"2000-01-01 00:00{text}").tzinfo
    return ZoneInfo(text)


def _offsets(abbreviation: str, year: int, zones: list[tzinfo]) -> set[timedelta]:
    """The offsets from UTC that the abbreviation stands for in those zones, in that year's winter or summer."""
    offsets = set()
    for zone in zones:
        for month in (1, 7):
            moment = datetime(year, month, 15, tzinfo=zone)
            if (moment.tzname() or "").upper() == abbreviation.upper():
                offsets.add(moment.utcoffset() or timedelta())
    return offsets


@lru_cache(maxsize=1)
def _all_zones() -> list[tzinfo]:
    return [UTC, *map(ZoneInfo, available_timezones())]
