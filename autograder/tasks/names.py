"""Which names a new problem set or exam may have. A name is used for files, and for a column of the totals."""

import re

from autograder.common.errors import CourseError

_LONGEST_NAME = 50
_RESERVED = re.compile(
    r"lectures|lecture\d+|totals"  # `mlr release` and `mlr export` give these a meaning of their own
    r"|student|total|out_of|percent|percent_so_far|missed|name|notes"  # the other columns of totals.csv
    r"|con|prn|aux|nul|com\d|lpt\d",  # Windows forbids these
    re.IGNORECASE,
)


def require_usable_name(name: str, what: str, example: str) -> None:
    """`what` is "a problem set" or "an exam"."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name) or len(name) > _LONGEST_NAME:
        raise CourseError(
            f"{name!r} cannot be the name of {what}. "
            f"Use up to {_LONGEST_NAME} letters, digits, hyphens and underscores, as in {example}."
        )
    if _RESERVED.fullmatch(name):
        raise CourseError(f"The name {name!r} has another use. Choose one such as {example}.")
