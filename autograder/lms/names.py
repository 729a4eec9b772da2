"""What a file's name in a download says about who handed it in, and when."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autograder.grading.submission import File
from autograder.records.values import Origin

#: The patterns would be slow on a very long name.
_MAX_NAME_LENGTH = 500


@dataclass(frozen=True)
class Label:
    #: The system's stable id, since two students can share a name.
    student: str
    origin: Origin


#: For each file, the one part of its path that a system would have written. The student wrote the rest.
EntryNames = Mapping[File, str]
#: Labels the files that follow one system's naming, and leaves out the rest.
Labeller = Callable[[EntryNames], dict[File, Label]]


def matches(names: EntryNames, pattern: re.Pattern[str]) -> dict[File, re.Match[str]]:
    """The match for each file whose name fits the pattern."""
    found = {}
    for file, name in names.items():
        if match := pattern.fullmatch(name[:_MAX_NAME_LENGTH]):
            found[file] = match
    return found


def participant(text: str) -> str:
    """The number in Moodle's "Participant 123", in any language. Empty for any other text."""
    match = re.fullmatch(r"\s*[^\d@]+?(\d+)\s*", text)
    return match[1] if match else ""


def letters(name: str) -> str:
    """The letters and digits of a name, with no case or accents. Systems change the rest when they name a file."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", name).casefold() if letter.isalnum())
