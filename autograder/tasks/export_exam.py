"""Write an exam's scores into a grade sheet from Canvas or Moodle."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.files import write_whole
from autograder.lms import moodle
from autograder.lms.export import Grade, fill
from autograder.lms.sheet import read_sheet
from autograder.records.exam_standing import ExamStanding
from autograder.records.standing import Status
from autograder.storage.course import Course
from autograder.tasks.exam_results import exam_standings, open_exam, out_of, publish_exam
from autograder.tasks.export import Export, canvas_column, published_shares, refuse_overwriting
from autograder.tasks.export_rows import grades_by_row, take_in_rows
from autograder.tasks.people import everyone


def export_exam(
    course: Course,
    name: str,
    *,
    system: str,
    template: Path,
    out: Path | None,
    column: str | None,
    replace_higher: bool,
) -> Export:
    """Fill in a copy of `template`. A higher grade entered in the LMS is left alone, unless `replace_higher`."""
    path = course.export_path(name, f"{system}.csv", out)
    refuse_overwriting(path, template)
    sheet = read_sheet(template)
    with open_exam(course, name) as ledger:
        if system == "canvas":
            grade_column = canvas_column(ledger, sheet, column)
        else:
            grade_column = moodle.column_in_any_sheet(sheet, name, column)
        ids_by_row, notices = take_in_rows(ledger, sheet, grade_column, system)
        publication = publish_exam(ledger)
        standings = exam_standings(ledger, everyone(ledger))
        maximum = out_of(ledger)
        grades_by_key = {key: _grade(standing, replace_higher=replace_higher) for key, standing in standings.items()}
        grades, keys_without_row = grades_by_row(ids_by_row, grades_by_key, ledger.directory)

    needing_row = [
        standings[key] for key in keys_without_row if standings[key].status not in (Status.MISSING, Status.OUT)
    ]
    not_in_sheet = [f"{standing.person.label}: not in the sheet" for standing in needing_row]
    filled = fill(sheet, grade_column, grades, maximum, now=datetime.now(UTC))
    write_whole(path, filled.sheet.to_bytes())
    return Export(
        sheet=path,
        column=sheet.cell(grade_column.header_row, grade_column.column),
        out_of=grade_column.points or f"{maximum:g}",
        filled=replace(filled, left_out=[*filled.left_out, *not_in_sheet]),
        publication=replace(publication, notices=notices),
    )


def _grade(standing: ExamStanding, *, replace_higher: bool) -> Grade:
    status = standing.status_in_words
    return Grade(
        score=standing.score,
        reason=f"{status}. {standing.hold}" if standing.hold else status,
        is_excused=standing.status is Status.EXCUSED,
        earlier_shares=None if replace_higher else published_shares(standing.facts),
    )
