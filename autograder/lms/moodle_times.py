"""What a row of Moodle's grading worksheet says about lateness, in English.

Its times are in the zone of the teacher who downloaded it, and do not name that zone.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from autograder.lms.sheet import Sheet

_FORMATS = [
    f"{date} {clock}"
    for date in ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y", "%Y-%m-%d")
    for clock in ("%I:%M %p", "%H:%M", "%H:%M:%S")
]
_MINUTES = {"year": 365 * 1440, "day": 1440, "hour": 60, "min": 1, "sec": 1 / 60}
_LENGTH = re.compile(r"(\d{1,6}) (year|day|hour|min|sec)")
_EXTENSION = "extension granted until:"


@dataclass(frozen=True)
class Times:
    #: In ISO form. Each is empty if the row does not give it.
    handed_in: str
    extended_until: str
    #: By Moodle's own due date. None if the row does not say.
    minutes_late: float | None


def read_times(sheet: Sheet, header_row: int, rows: list[int]) -> dict[int, Times]:
    header = sheet.headings(header_row)

    def cell(row: int, heading: str) -> str:
        return sheet.cell(row, header.index(heading)).casefold() if heading in header else ""

    # The worksheet has due dates if any student's is overridden. The most common one is the class's.
    due_dates = [_time(cell(row, "due date")) for row in rows]
    class_due = max(sorted(set(due_dates)), key=due_dates.count, default="")
    found = {}
    for row, due in zip(rows, due_dates, strict=True):
        status, _, extension = cell(row, "status").partition(_EXTENSION)
        is_submitted = not status or status.startswith("submitted")
        found[row] = Times(
            handed_in=_time(cell(row, "last modified (submission)")) if is_submitted else "",
            extended_until=max(_time(extension), due if due > class_due else ""),
            minutes_late=_minutes_late(status) if status and is_submitted else None,
        )
    return found


def _time(text: str) -> str:
    """The ISO form of a time such as "monday, 1 february 2027, 11:59 pm". Empty if it cannot be read."""
    words = re.sub(r"\b[a-z]+day\b|,", " ", text).strip(" -").split()
    if not words:
        return ""
    for form in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(" ".join(words), form).isoformat()
    return ""


def _minutes_late(status: str) -> float | None:
    """Moodle gives two units at most, and rounds down. So "2 days late" may be up to an hour more."""
    remark = next((part for part in status.split(" - ") if "late" in part), None)
    if remark is None:
        return 0.0
    lengths = _LENGTH.findall(remark)
    return sum(int(count) * _MINUTES[unit] for count, unit in lengths) if lengths else None
