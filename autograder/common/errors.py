"""The error that the `mlr` command reports in one line."""


class CourseError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""
