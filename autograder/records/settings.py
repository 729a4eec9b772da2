"""The limits that a course remembers, or a later run without them would take marks away again."""

import json

from autograder.course import Course
from autograder.limits import Limits
from autograder.records.facts import LimitsSet, latest
from autograder.records.ledger import open_ledger


def course_limits(course: Course) -> Limits:
    if (format_1 := course.records / "limits.json").exists():
        return Limits(**json.loads(format_1.read_bytes()))
    if not course.record.exists():
        return Limits()
    with open_ledger(course) as ledger:
        saved = latest(LimitsSet, ledger.facts())
    return saved.limits if saved else Limits()
