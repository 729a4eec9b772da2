"""Blackboard: the names in its download."""

import os
import re
from collections.abc import Mapping
from datetime import datetime

from autograder.grading.submission import File
from autograder.lms.names import EntryNames, Label, matches
from autograder.notebooks.cells import Unreadable
from autograder.records.values import Origin, System

# The word "attempt" is translated.
_NAME = re.compile(r"(?P<start>.+?_.+?)_[^_\d]{1,30}_(?P<time>2\d{3}(?:-\d\d){5})(?P<rest>\.txt|_.+)")
#: The first line of a receipt, such as "Name: Ada Lovelace (al1815)".
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)")


def label(names: EntryNames) -> dict[File, Label]:
    """`{assignment}_{username}_attempt_{time}_{file}`, with a .txt receipt for each attempt."""
    found = matches(names, _NAME)
    receipts = _receipts(found)
    title = _assignment_title(found, receipts)

    labels = {}
    for file, match in found.items():
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:  # not a real date
            continue
        receipt = receipts.get(match["start"])
        username = receipt["username"] if receipt else match["start"].removeprefix(title)
        full_name = receipt["name"] if receipt else ""
        labels[file] = Label(username, Origin(System.BLACKBOARD, name=full_name, time=time.isoformat()))
    return labels


def _receipts(found: Mapping[File, re.Match[str]]) -> dict[str, re.Match[str]]:
    """The receipts that agree with their own file's name, by the `{assignment}_{username}` that it starts with."""
    files = {match["start"]: file for file, match in found.items() if match["rest"] == ".txt"}
    receipts = {}
    for start, file in files.items():
        receipt = _read_receipt(file)
        if receipt and start.endswith(f"_{receipt['username']}"):
            receipts[start] = receipt
    return receipts


def _assignment_title(found: Mapping[File, re.Match[str]], receipts: Mapping[str, re.Match[str]]) -> str:
    """What comes before the username in every name. The title and the username may both hold underscores."""
    if receipts:
        start, receipt = next(iter(receipts.items()))
        return start.removesuffix(receipt["username"])
    common = os.path.commonprefix([match["start"] for match in found.values()])
    return common[: common.rfind("_") + 1]


def _read_receipt(file: File) -> re.Match[str] | None:
    try:
        return _RECEIPT.match(file.read()[:500].decode("utf-8-sig", errors="replace"))
    except Unreadable:
        return None
