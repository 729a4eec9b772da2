"""Write the term's totals into a grade sheet from Canvas or Moodle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.ids import id_key
from autograder.lms import canvas, moodle
from autograder.lms.export import TOTALS, Grade, body, fill
from autograder.lms.roster import listings
from autograder.lms.sheet import GradeColumn, Sheet, read_sheet
from autograder.records.directory import Directory, bare
from autograder.records.totals import Rules, Total
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.tasks.export import Export, refuse_overwriting, take_in_canvas_sheet
from autograder.tasks.people import everyone
from autograder.tasks.record import open_record
from autograder.tasks.totals import require_usable_rules, write_totals


def export_totals(
    course: Course, rules: Rules, *, system: str, template: Path, out: Path | None, column: str | None
) -> Export:
    """Fill in a copy of `template` with each student's percentage, scaled to the points of the sheet's column."""
    path = _export_path(course, system, out)
    refuse_overwriting(path, template, course.root / "results" / "totals.csv")
    sheet = read_sheet(template)
    grade_column = _totals_column(sheet, system, column)
    with open_record(course) as ledger:
        require_usable_rules(ledger, rules)
        notices: list[str] = []
        if system == "canvas":
            rows, notices = take_in_canvas_sheet(ledger, sheet, grade_column, everyone(ledger))
            ids_by_row = {row.row: [id_key(row.student)] for row in rows}
        else:
            ids_by_row = _moodle_ids_by_row(ledger, sheet, grade_column)
        ledger.commit()
    term_totals = write_totals(course, rules)
    with open_record(course) as ledger:
        directory = ledger.directory

    grades, not_in_sheet = _grades_by_row(ids_by_row, term_totals.students, directory)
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


def _totals_column(sheet: Sheet, system: str, column: str | None) -> GradeColumn:
    if system == "canvas":
        return canvas.grade_column(sheet, TOTALS, column)
    if moodle.is_worksheet(sheet):
        return moodle.grade_column(sheet, TOTALS, column)
    return moodle.gradebook_column(sheet, column)


def _moodle_ids_by_row(ledger: Ledger, sheet: Sheet, grade_column: GradeColumn) -> dict[int, list[str]]:
    """Each row's email address and numbers. A worksheet's participant ids are another assignment's, so are no use."""
    people = everyone(ledger)
    directory = ledger.directory
    no_participant_ids = dict.fromkeys(body(sheet, grade_column), "")
    ids_by_row = {}
    keys_in_sheet = set()
    for row in listings(sheet, grade_column.header_row, no_participant_ids):
        # A student number that the directory does not know may be the id that the student's files were named by.
        plain_numbers = [bare(student_id) for student_id in row.ids if student_id not in directory]
        ids_by_row[row.row] = [*row.ids, *plain_numbers]
        keys_in_sheet |= {directory.key(student_id) for student_id in ids_by_row[row.row]}
    if keys_in_sheet.isdisjoint(people):
        raise CourseError(
            f"No email address or ID number in {sheet.name} is that of a graded student, and a name is not enough. "
            "Give each set's grading worksheet to `mlr grade` as --roster, with email addresses shown."
        )
    return ids_by_row


def _grades_by_row(
    ids_by_row: Mapping[int, Sequence[str]], totals: Sequence[Total], directory: Directory
) -> tuple[dict[int, Grade], list[str]]:
    """The grade for each row, and a line for each student who has no row."""
    totals_by_key = {total.person.key: total for total in totals}
    grades = {}
    keys_in_sheet: set[str] = set()
    for row, ids in ids_by_row.items():
        keys = {directory.key(student_id) for student_id in ids} & totals_by_key.keys()
        keys_in_sheet |= keys
        if len(keys) == 1:
            total = totals_by_key[keys.pop()]
            grades[row] = Grade(total.percent, " ".join(total.notes))
        elif keys:
            grades[row] = Grade(None, "this row's ids are those of two students. If they are one, use `mlr link`")
        else:
            grades[row] = Grade(None, "not in the results: withdrawn, or on no roster and with no work")
    without_row = [total for key, total in totals_by_key.items() if key not in keys_in_sheet]
    return grades, [f"{total.person.label}: not in the sheet" for total in without_row]
