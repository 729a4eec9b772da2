"""Brightspace: the names in its download."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from autograder.grading.submission import File, Origin
from autograder.lms.names import Label

_NAME = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>(?:(?!- ).)*\d{4}(?:(?!- ).)*?)(?: - .+)?")
_TIME = re.compile(r"(.+\d{4}) (\d\d?)[:_]?(\d\d) ?([AP]M)?", re.IGNORECASE)
_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")


def label(files: Sequence[File]) -> dict[File, Label]:
    """`{user id}-{folder id} - {name} - Sep 24, 2024 926 PM`, with one folder for each attempt."""
    labels = {}
    for file in files:
        if match := file.match(_NAME):
            time = _time(match["when"])
            origin = Origin(match["name"], time, unread_time="" if time else match["when"])
            # An attempt whose time is unknown cannot be ranked, so it stands beside the latest for a person to see.
            labels[file] = Label(match["id"], origin, series=origin.unread_time)
    return labels


def _time(text: str) -> str:
    if parts := _TIME.fullmatch(" ".join(re.sub(r"[,.]", " ", text).split())):
        clock = "%I %M %p" if parts[4] else "%H %M"
        for date in _DATES:
            with suppress(ValueError):
                return datetime.strptime(" ".join(filter(None, parts.groups())), f"{date} {clock}").isoformat()
    return ""
