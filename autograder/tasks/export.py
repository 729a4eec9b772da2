"""Write what Canvas or Moodle takes back for one problem set: a sheet of grades, and the feedback."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole, zipped
from autograder.common.ids import id_key
from autograder.lms import canvas, moodle
from autograder.lms.export import Filled, Grade, fill, ids_by_row
from autograder.lms.roster import Listing, listings
from autograder.lms.sheet import GradeColumn, Sheet, read_sheet
from autograder.records.directory import bare
from autograder.records.facts import ExportedTo, Fact, Identified, Judged, Published, Received, every, latest
from autograder.records.people import Person
from autograder.records.standing import Standing, Status
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.groups import canvas_uploads, dissolve_groups, take_in_canvas_groups, unconfirmed_group
from autograder.sync.identities import identify_rows
from autograder.sync.worksheets import take_in_worksheet
from autograder.tasks.export_feedback import feedback_files
from autograder.tasks.problem_set import open_problem_set, require_problem_set


@dataclass(frozen=True)
class Export:
    #: None while the students are anonymous.
    sheet: Path | None
    #: The column that was filled, and what it is out of.
    column: str
    out_of: str
    filled: Filled
    publication: Publication
    #: The zip of feedback. Totals and exams have none.
    feedback: Path | None = None
    #: Whose feedback is not in the zip, with the reason.
    unsent: Sequence[str] = ()


def export_problem_set(
    course: Course,
    name: str,
    *,
    system: str,
    template: Path,
    out: Path | None,
    column: str | None,
    groups: Path | None,
    is_individual: bool,
    replace_higher: bool,
) -> Export:
    """Fill in a copy of `template`, which is the grade sheet from the LMS that `system` names.

    A higher grade that was entered in the LMS is left alone, unless `replace_higher`.
    """
    require_problem_set(course, name)
    path = course.export_path(name, f"{system}.csv", out)
    refuse_overwriting(path, template, course.results(name) / "grades.csv")
    if groups and system != "canvas":
        raise CourseError("--groups is for Canvas. Moodle's worksheet names each participant's group itself.")
    sheet = read_sheet(template)
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        if system == "canvas":
            grade_column = canvas_column(ledger, sheet, column)
        else:
            grade_column = moodle.grade_column(sheet, name, column)
        if not ledger.has_any(Judged):
            raise CourseError(f"{name} has not been graded yet. Run `mlr grade {name}` first.")

        students_by_row: Mapping[int, str] = {}
        notices: Sequence[str] = ()
        if system == "moodle":
            worksheet = take_in_worksheet(ledger, sheet, column)
            students_by_row = worksheet.students
            notices = worksheet.notices
            grade_column = replace(grade_column, closed={**grade_column.closed, **worksheet.closed})
        elif not _is_anonymous(ledger):
            students_by_row, notices = _take_in_canvas(ledger, sheet, grade_column, groups, is_individual=is_individual)
        publication = open_set.publish()

        standings = {key: ledger.standing(key) for key in sorted(ledger.people())}
        keys_by_row = {row: ledger.key(id_key(student)) for row, student in students_by_row.items()}
        grades = {
            row: _grade(standings[key], replace_higher=replace_higher)
            for row, key in keys_by_row.items()
            if key in standings
        }
        filled = fill(sheet, grade_column, grades, ledger.edition.max_score, now=datetime.now(UTC))
        left_out = [*filled.left_out, *_not_in_sheet(standings, set(keys_by_row.values()))]

        files, unsent = feedback_files(ledger, standings, _without_open_row(standings, keys_by_row, grade_column))
        feedback = path.with_name(f"{path.stem}-feedback.zip")
        write_whole(feedback, zipped(files))
        if students_by_row:
            write_whole(path, filled.sheet.to_bytes())
        return Export(
            sheet=path if students_by_row else None,
            column=sheet.cell(grade_column.header_row, grade_column.column),
            out_of=grade_column.points or f"{ledger.edition.max_score:g}",
            filled=replace(filled, left_out=left_out),
            publication=replace(publication, notices=[*notices, *publication.notices]),
            feedback=feedback,
            unsent=unsent,
        )


def refuse_overwriting(path: Path, *protected: Path) -> None:
    if path.resolve() in [file.resolve() for file in protected]:
        raise CourseError(f"The export would overwrite {path}. Give another file with --out.")


def take_in_canvas_sheet(
    ledger: Ledger, sheet: Sheet, grade_column: GradeColumn, people: Mapping[str, Person]
) -> tuple[list[Listing], list[str]]:
    """Record the ids in every row. The sheet must have some of these `people`. Returns its rows, and notices."""
    shown_ids = [person.student for person in people.values()]
    other_ids = []
    for key in people:
        other_ids += [bare(student_id) for student_id in ledger.directory.course_wide_ids(key)]
    students_by_row = ids_by_row(sheet, grade_column, shown_ids, other_ids)
    rows = listings(sheet, grade_column.header_row, students_by_row, is_canvas=True)
    identities = [Identified(ids=(id_key(row.student), *row.ids), name=row.name) for row in rows]
    return rows, identify_rows(ledger, identities)


def canvas_column(ledger: Ledger, sheet: Sheet, heading: str | None) -> GradeColumn:
    """With no `heading`, the column that took the grades last time, even if it has been renamed."""
    if not heading:
        last_export = latest(ExportedTo, ledger.class_facts())
        heading = canvas.heading_of(sheet, last_export.assignment if last_export else "")
    grade_column = canvas.grade_column(sheet, ledger.name, heading)
    full_heading = sheet.cell(grade_column.header_row, grade_column.column)
    ledger.add_if_changed(ExportedTo(canvas.assignment_id(full_heading)))
    return grade_column


def _take_in_canvas(
    ledger: Ledger, sheet: Sheet, grade_column: GradeColumn, groups: Path | None, *, is_individual: bool
) -> tuple[dict[int, str], list[str]]:
    """Record the sheet's ids, and any groups. Returns the id in each row, and notices."""
    rows, notices = take_in_canvas_sheet(ledger, sheet, grade_column, ledger.people())
    if groups:
        notices += take_in_canvas_groups(ledger, read_sheet(groups), may_move=False)
    if is_individual:
        dissolve_groups(ledger)
    names = {ledger.key(id_key(row.student)): row.name for row in rows}
    has_row_without_upload = bool(names.keys() - canvas_uploads(ledger).keys())
    group = unconfirmed_group(ledger, names) if has_row_without_upload else None
    if group:
        raise CourseError(
            f"This looks like group work: the file named for {group!r} has the id of a student with another name, and "
            "only one member would get the grade. Download the group set's CSV from Canvas's People page, and give it "
            "with --groups. If it is not group work, add --no-groups."
        )
    return {row.row: row.student for row in rows}, notices


def published_shares(facts: Sequence[Fact]) -> list[float]:
    """Each final grade so far, as a proportion. These tell a grade that we sent from one entered in the LMS."""
    grades = every(Published, facts)
    return [grade.score / grade.out_of for grade in grades if grade.score is not None and grade.out_of]


def _grade(standing: Standing, *, replace_higher: bool) -> Grade:
    return Grade(
        score=standing.score,
        reason=_why_no_grade(standing),
        is_excused=standing.status is Status.EXCUSED,
        earlier_shares=None if replace_higher else published_shares(standing.team.facts_of(standing.person)),
    )


def _why_no_grade(standing: Standing) -> str:
    if standing.status is Status.OUT:
        return "withdrawn" if standing.is_withdrawn else "missing"
    if standing.holds:
        return f"{standing.status}. {standing.holds[0]}"
    return str(standing.status)


def _not_in_sheet(standings: Mapping[str, Standing], keys_in_sheet: set[str]) -> list[str]:
    """A Moodle group has no row of its own, and needs none, since its members have rows."""
    lines = []
    for key, standing in standings.items():
        needs_row = standing.status not in (Status.MISSING, Status.OUT) and not standing.person.is_group
        if needs_row and key not in keys_in_sheet:
            lines.append(f"{standing.person.label}: not in the sheet")
    return lines


def _without_open_row(
    standings: Mapping[str, Standing], keys_by_row: Mapping[int, str], grade_column: GradeColumn
) -> set[str]:
    """The keys of those who have no row that takes a grade. While students are anonymous, there is no way to tell."""
    if not keys_by_row:
        return set()
    with_open_row = {key for row, key in keys_by_row.items() if row not in grade_column.closed}
    return standings.keys() - with_open_row


def _is_anonymous(ledger: Ledger) -> bool:
    origins = [receipt.origin for _, receipt in ledger.all_of(Received) if receipt.origin.system]
    return bool(origins) and all(origin.is_anonymous for origin in origins)
