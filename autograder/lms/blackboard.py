"""Blackboard: the names in its download."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from autograder.grading.submission import File, Origin
from autograder.lms.names import Label
from autograder.notebooks.cells import Unreadable

_NAME = re.compile(r"(?P<start>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>\.txt|_.+)")
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)")


def label(files: Sequence[File]) -> dict[File, Label]:
    """`{assignment}_{username}_attempt_{time}_{file}`, with a .txt receipt for each attempt."""
    matches = {file: match for file in files if (match := file.match(_NAME))}
    receipts = {match["start"]: _receipt(file) for file, match in matches.items() if match["rest"] == ".txt"}
    receipts = {start: each for start, each in receipts.items() if each and start.endswith(f"_{each['username']}")}

    # Title and username may both hold underscores. A receipt settles it; failing that, the title is common to all.
    titles = [start.removesuffix(each["username"]) for start, each in receipts.items() if each]
    title = titles[0] if titles else os.path.commonprefix([match["start"] for match in matches.values()])
    title = title[: title.rfind("_") + 1]

    labels = {}
    for file, match in matches.items():
        with suppress(ValueError):  # not a real date
            time, receipt = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"), receipts.get(match["start"])
            origin = Origin(receipt["name"] if receipt else "", time.isoformat())
            labels[file] = Label(receipt["username"] if receipt else match["start"].removeprefix(title), origin)
    return labels


def _receipt(file: File) -> re.Match[str] | None:
    try:
        return _RECEIPT.match(file.read()[:500].decode("utf-8-sig", errors="replace"))
    except Unreadable:
        return None
