"""Brightspace: the names in its download."""

import re
from contextlib import suppress
from datetime import datetime

from autograder.grading.submission import File
from autograder.lms.names import Label, Names, matches
from autograder.records.values import Origin, System

_NAME = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>(?:(?!- ).)*\d{4}(?:(?!- ).)*?)(?: - .+)?")
_TIME = re.compile(r"(.+2\d{3}) (\d\d?)[:_]?(\d\d) ?([AP]M)?", re.IGNORECASE)
_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")


def label(names: Names) -> dict[File, Label]:
    """`{user id}-{folder id} - {name} - Sep 24, 2024 926 PM`, with one folder for each attempt."""
    labels = {}
    for file, match in matches(names, _NAME).items():
        time = _time(match["when"])
        labels[file] = Label(
            match["id"], Origin(System.BRIGHTSPACE, match["name"], time, "" if time else match["when"])
        )
    return labels


def _time(text: str) -> str:
    if parts := _TIME.fullmatch(" ".join(re.sub(r"[,.]", " ", text).split())):
        clock = "%I %M %p" if parts[4] else "%H %M"
        for date in _DATES:
            with suppress(ValueError):
                return datetime.strptime(" ".join(filter(None, parts.groups())), f"{date} {clock}").isoformat()
    return ""
