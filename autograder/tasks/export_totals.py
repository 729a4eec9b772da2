"""Write the term's totals into a grade sheet from Canvas or Moodle."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.files import write_whole
from autograder.lms import canvas, moodle
from autograder.lms.export import TOTALS, Grade, fill
from autograder.lms.sheet import read_sheet
from autograder.records.totals import Rules
from autograder.storage.course import Course
from autograder.tasks.export import Export, refuse_overwriting
from autograder.tasks.export_rows import grades_by_row, take_in_rows
from autograder.tasks.record import open_record
from autograder.tasks.totals import require_usable_rules, write_totals


def export_totals(
    course: Course, rules: Rules, *, system: str, template: Path, out: Path | None, column: str | None
) -> Export:
    """Fill in a copy of `template` with each student's percentage, scaled to the points of the sheet's column."""
    path = _export_path(course, system, out)
    refuse_overwriting(path, template, course.root / "results" / "totals.csv")
    sheet = read_sheet(template)
    if system == "canvas":
        grade_column = canvas.grade_column(sheet, TOTALS, column)
    else:
        grade_column = moodle.column_in_any_sheet(sheet, TOTALS, column)
    with open_record(course) as ledger:
        require_usable_rules(ledger, rules)
        ids_by_row, notices = take_in_rows(ledger, sheet, grade_column, system)
        ledger.commit()
    term_totals = write_totals(course, rules)
    with open_record(course) as ledger:
        directory = ledger.directory

    totals = {total.person.key: total for total in term_totals.students}
    grades_by_key = {key: Grade(total.percent, " ".join(total.notes)) for key, total in totals.items()}
    grades, keys_without_row = grades_by_row(ids_by_row, grades_by_key, directory)
    not_in_sheet = [f"{totals[key].person.label}: not in the sheet" for key in keys_without_row]
    filled = fill(sheet, grade_column, grades, max_score=100, now=datetime.now(UTC))
    write_whole(path, filled.sheet.to_bytes())
    publication = term_totals.publication
    return Export(
        sheet=path,
        column=sheet.cell(grade_column.header_row, grade_column.column),
        out_of=grade_column.points or "100",
        filled=replace(filled, left_out=[*filled.left_out, *not_in_sheet]),
        publication=replace(publication, notices=[*notices, *publication.notices]),
    )


def _export_path(course: Course, system: str, out: Path | None) -> Path:
    file_name = f"{TOTALS}-{system}.csv"
    if out is None:
        return course.root / "results" / file_name
    return out / file_name if out.is_dir() else out
