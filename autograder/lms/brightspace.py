"""Brightspace: the names in its download."""

import re
from contextlib import suppress
from datetime import datetime

from autograder.grading.submission import File
from autograder.lms.names import EntryNames, Label, matches
from autograder.records.values import Origin, System

_NAME = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>(?:(?!- ).)*\d{4}(?:(?!- ).)*?)(?: - .+)?")
_TIME = re.compile(r"(?P<date>.+2\d{3}) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d) ?(?P<am_pm>[AP]M)?", re.IGNORECASE)
_DATE_FORMATS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")


def label(names: EntryNames) -> dict[File, Label]:
    """`{user id}-{folder id} - {name} - Sep 24, 2024 926 PM`, with one folder for each attempt."""
    labels = {}
    for file, match in matches(names, _NAME).items():
        time = _time(match["when"])
        origin = Origin(System.BRIGHTSPACE, name=match["name"], time=time, unread_time="" if time else match["when"])
        labels[file] = Label(match["id"], origin)
    return labels


def _time(text: str) -> str:
    """In ISO form. Empty if the text is in a form or a language that we do not know."""
    words = re.sub(r"[,.]", " ", text).split()
    match = _TIME.fullmatch(" ".join(words))
    if match is None:
        return ""
    tidied = " ".join(part for part in match.groups() if part)
    clock_format = "%I %M %p" if match["am_pm"] else "%H %M"
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(tidied, f"{date_format} {clock_format}").isoformat()
    return ""
