"""The error that the `mlr` command reports without a traceback."""

from collections.abc import Sequence


class CourseError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""

    def __init__(self, message: str, more_lines: Sequence[str] = ()) -> None:
        super().__init__("\n".join([message, *more_lines]))
        self.lines = [message, *more_lines]
