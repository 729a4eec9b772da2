"""Write grades.csv and every feedback page, from the stored results and the gradebook. No code is run."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.course import Course
from autograder.files import write_whole
from autograder.grading.assignment import Assignment
from autograder.grading.gradebook import open_gradebook
from autograder.grading.store import Store
from autograder.reports.pages import number, page
from autograder.reports.standing import Standing, standing_of


def publish(course: Course, assignment: Assignment) -> list[Standing]:
    name, store = assignment.name, Store(course, assignment.name)
    max_score = sum(part.points or 0 for part in assignment.questions)
    auto_max = sum(part.points or 0 for part in assignment.questions if not part.is_marked_by_hand)
    standings = []
    with open_gradebook(course.gradebook, name) as gradebook:
        for student in store.students():
            standing = standing_of(student, store.result(student), gradebook)
            feedback = page("feedback.html", name=name, standing=standing, max_score=max_score, auto_max=auto_max)
            write_whole(course.feedback(name, student), feedback)
            standings.append(replace(standing, result=replace(standing.result, cells=())))  # figures fill memory

    standings = _with_shared_ids(standings)
    ids = [part.grade_id for part in assignment.questions]
    rows: list[list[str | float | None]] = [
        ["student", "status", "auto_score", "auto_max", "score", "max_score", *ids, "notes"]
    ]
    for each in standings:
        scores = {question.grade_id: each.score_of(question) for question in each.result.questions}
        notes = " ".join([*each.concerns, *each.result.repairs])
        totals = [each.auto_score, auto_max, each.score, max_score]
        rows.append([each.student, each.status, *totals, *map(scores.get, ids), notes])
    write_whole(course.results(name) / "grades.csv", as_csv(rows))
    return standings


def _with_shared_ids(standings: list[Standing]) -> list[Standing]:
    users = defaultdict(list)
    for each in standings:
        users[each.result.data_id].append(each.student)
    users.pop("", None)
    return [
        replace(each, shares_id_with=[other for other in users[each.result.data_id][:6] if other != each.student])
        for each in standings
    ]


def as_csv(rows: Iterable[Sequence[str | float | None]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(v) if isinstance(v, str) else number(v) for v in row] for row in rows)
    return text.getvalue()


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even one that it makes by splitting at a ";"."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@])", r"\1'", value)
