"""Blackboard: the names in its download."""

import os
import re
from contextlib import suppress
from datetime import datetime

from autograder.grading.submission import File
from autograder.lms.names import Label, Names, matches
from autograder.notebooks.cells import Unreadable
from autograder.records.values import Origin, System

# The word "attempt" is translated.
_NAME = re.compile(r"(?P<start>.+?_.+?)_[^_\d]{1,30}_(?P<time>2\d{3}(?:-\d\d){5})(?P<rest>\.txt|_.+)")
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)")


def label(names: Names) -> dict[File, Label]:
    """`{assignment}_{username}_attempt_{time}_{file}`, with a .txt receipt for each attempt."""
    found = matches(names, _NAME)
    receipts = {match["start"]: _receipt(file) for file, match in found.items() if match["rest"] == ".txt"}
    receipts = {start: each for start, each in receipts.items() if each and start.endswith(f"_{each['username']}")}

    # Title and username may both hold underscores. A receipt settles it; failing that, the title is common to all.
    titles = [start.removesuffix(each["username"]) for start, each in receipts.items() if each]
    title = titles[0] if titles else os.path.commonprefix([match["start"] for match in found.values()])
    title = title[: title.rfind("_") + 1]

    labels = {}
    for file, match in found.items():
        with suppress(ValueError):  # not a real date
            time, receipt = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"), receipts.get(match["start"])
            origin = Origin(System.BLACKBOARD, receipt["name"] if receipt else "", time.isoformat())
            labels[file] = Label(receipt["username"] if receipt else match["start"].removeprefix(title), origin)
    return labels


def _receipt(file: File) -> re.Match[str] | None:
    try:
        return _RECEIPT.match(file.read()[:500].decode("utf-8-sig", errors="replace"))
    except Unreadable:
        return None
