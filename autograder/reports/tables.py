"""The CSV files that grading writes."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autograder.records.facts import Edition
from autograder.reports.pages import number
from autograder.reports.summary import Summary

Row = Sequence[str | float | None]
#: Where a spreadsheet would see a formula begin. It may split a cell at a ";", a tab or a line break.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[^\S\t\r\n]*[=+\-@])")


def grades_csv(edition: Edition, summaries: Sequence[Summary]) -> str:
    grade_ids = [question.grade_id for question in edition.questions]
    auto_max = edition.auto_max
    max_score = edition.max_score
    total_headings = ["student", "status", "auto_score", "auto_max", "score", "max_score"]
    rows: list[Row] = [[*total_headings, *grade_ids, "late_penalty", "name", "notes"]]
    for summary in summaries:
        totals = [summary.student, summary.status, summary.auto_score, auto_max, summary.score, max_score]
        question_scores = [summary.scores.get(grade_id) for grade_id in grade_ids]
        rows.append([*totals, *question_scores, summary.penalty or None, summary.name, _notes(summary)])
    return as_csv(rows)


def _notes(summary: Summary) -> str:
    notes = [*summary.concerns, *summary.likeness, *summary.repairs, summary.lateness, summary.teamwork]
    return " ".join(note for note in dict.fromkeys(notes) if note)


def as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([_without_formulas(value) if isinstance(value, str) else number(value) for value in row])
    return text.getvalue()


def _without_formulas(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would run as a formula."""
    return _FORMULA_START.sub(r"\1'", text)
