"""The CSV files that grading writes."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autograder.records.facts import Edition
from autograder.reports.pages import number
from autograder.reports.summary import Summary

Row = Sequence[str | float | None]
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[^\S\t\r\n]*[=+\-@])")


def grades_csv(edition: Edition, summaries: Sequence[Summary]) -> str:
    ids = [question.grade_id for question in edition.questions]
    auto_max, max_score = edition.auto_max, edition.max_score
    totals = ["student", "status", "auto_score", "auto_max", "score", "max_score"]
    rows: list[Row] = [[*totals, *ids, "late_penalty", "name", "notes"]]
    for student in summaries:
        notes = [*student.concerns, *student.likeness, *student.repairs, student.lateness, student.teamwork]
        first = [student.student, student.status, student.auto_score, auto_max, student.score, max_score]
        last = [student.penalty or None, student.name, " ".join(filter(None, dict.fromkeys(notes)))]
        rows.append([*first, *map(student.scores.get, ids), *last])
    return as_csv(rows)


def as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(v) if isinstance(v, str) else number(v) for v in row] for row in rows)
    return text.getvalue()


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even one that it makes by splitting at a ";"."""
    return _FORMULA.sub(r"\1'", value)
