"""The CSV files that grading writes."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autograder.notebooks.assignment import Assignment
from autograder.records.standing import Standing
from autograder.reports.pages import number

Row = Sequence[str | float | None]


def grades_csv(assignment: Assignment, standings: Sequence[Standing]) -> str:
    ids = [part.grade_id for part in assignment.questions]
    totals = ["student", "status", "auto_score", "auto_max", "score", "max_score"]
    rows: list[Row] = [[*totals, *ids, "late_penalty", "name", "notes"]]
    for each in standings:
        scores = {question.grade_id: each.score_of(question) for question in each.result.questions}
        notes = " ".join([*each.concerns, *each.result.repairs, each.lateness.reason]).strip()
        first = [each.student, each.status, each.auto_score, assignment.auto_max, each.score, assignment.max_score]
        rows.append([*first, *map(scores.get, ids), each.penalty or None, each.origin.name, notes])
    return as_csv(rows)


def as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(v) if isinstance(v, str) else number(v) for v in row] for row in rows)
    return text.getvalue()


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even one that it makes by splitting at a ";"."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@])", r"\1'", value)
