"""Brightspace: the names in its download."""

import re
from collections.abc import Sequence
from datetime import datetime

from autograder.grading.submission import File, Origin
from autograder.lms.names import Label

_NAME = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>[^-]*\d{4}[^-]*?)(?: - .+)?")
_TIME = re.compile(r"(\w{3})\w*\.? (\d\d?), (\d{4})\s(\d\d?)[:_]?(\d\d)\s?([AP]M)", re.IGNORECASE)


def label(files: Sequence[File]) -> dict[File, Label]:
    """`{user id}-{folder id} - {name} - Sep 24, 2024 926 PM`, with one folder for each attempt."""
    return {file: Label(m["id"], Origin(m["name"], _time(m["when"]))) for file in files if (m := file.match(_NAME))}


def _time(text: str) -> str:
    """Empty for a date in another form. Several attempts then go to a person, as their order is unknown."""
    try:
        parts = _TIME.fullmatch(text.strip())
        return datetime.strptime(" ".join(parts.groups()), "%b %d %Y %I %M %p").isoformat() if parts else ""
    except ValueError:
        return ""
