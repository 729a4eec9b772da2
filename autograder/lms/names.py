"""What a file's name in a download says about who handed it in, and when."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.grading.submission import File, Origin


@dataclass(frozen=True)
class Label:
    #: The system's stable id, since two students can share a name.
    student: str
    origin: Origin
    #: Files of one student that share this are attempts at the same thing, and only the latest counts.
    series: str = ""


#: Labels the files that follow one system's naming, and leaves out the rest.
Labeller = Callable[[Sequence[File]], dict[File, Label]]
