"""Write what Canvas or Moodle takes back for one problem set: a sheet of grades, and the feedback."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole, zipped
from autograder.common.ids import id_key
from autograder.grading.submission import looks_like_notebook
from autograder.lms import canvas, moodle
from autograder.lms.export import Filled, Grade, fill, ids_by_row, reply_name
from autograder.lms.roster import Listing, listings
from autograder.lms.sheet import GradeColumn, Sheet, read_sheet
from autograder.records.directory import bare
from autograder.records.facts import ExportedTo, Identified, Judged, Published, Received, every, latest
from autograder.records.people import Person
from autograder.records.standing import Standing, Status
from autograder.reports.feedback import feedback_notebook, feedback_page
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.groups import canvas_uploads, dissolve_groups, take_in_canvas_groups, unconfirmed_group
from autograder.sync.identities import identify_rows
from autograder.sync.worksheets import take_in_worksheet
from autograder.tasks.term import open_term


@dataclass(frozen=True)
class Export:
    #: None while the students are anonymous.
    sheet: Path | None
    #: The column that was filled, and what it is out of.
    column: str
    out_of: str
    filled: Filled
    publication: Publication
    feedback: Path | None = None
    #: Whose feedback is not in the zip, with the reason.
    unsent: Sequence[str] = ()


def export(
    course: Course,
    name: str,
    system: str,
    template: Path,
    out: Path | None = None,
    column: str | None = None,
    groups: Path | None = None,
    *,
    is_individual: bool = False,
    replace_higher: bool = False,
) -> Export:
    """A higher grade that was entered in the LMS is left alone, unless `replace_higher`."""
    course.require_problem_set(name)
    path = course.export_path(name, f"{system}.csv", out)
    refuse_overwriting(path, template, course.results(name) / "grades.csv")
    if groups and system != "canvas":
        raise CourseError("--groups is for Canvas. Moodle's worksheet names each participant's group itself.")
    sheet = read_sheet(template)
    with open_term(course, name) as term:
        ledger = term.ledger
        place = canvas_column(ledger, sheet, column) if system == "canvas" else moodle.grade_column(sheet, name, column)
        if not ledger.has_any(Judged):
            raise CourseError(f"{name} has not been graded yet. Run `mlr grade {name}` first.")
        students: Mapping[int, str] = {}
        notices: Sequence[str] = ()
        if system == "moodle":
            worksheet = take_in_worksheet(ledger, sheet, column)
            students, notices = worksheet.students, worksheet.notices
            place = replace(place, closed={**place.closed, **worksheet.closed})
        elif not _is_anonymous(ledger):
            students, notices = _take_in_canvas(ledger, sheet, place, groups, is_individual)
        publication = term.publish()

        standings = {key: ledger.standing(key) for key in sorted(ledger.people())}
        keys = {row: ledger.key(id_key(student)) for row, student in students.items()}
        grades = {row: _grade(standings[key], replace_higher) for row, key in keys.items() if key in standings}
        filled = fill(sheet, place, grades, ledger.edition.max_score, now=datetime.now(UTC))
        filled = replace(filled, left_out=[*filled.left_out, *_not_in_sheet(standings, set(keys.values()))])
        open_keys = {key for row, key in keys.items() if row not in place.closed}
        closed = standings.keys() - open_keys if students else set()
        replies, unsent = _replies(ledger, standings, closed)
        feedback = path.with_name(f"{path.stem}-feedback.zip")
        write_whole(feedback, zipped(replies))
        if students:
            write_whole(path, filled.sheet.to_bytes())
        return Export(
            sheet=path if students else None,
            column=sheet.cell(place.header_row, place.column),
            out_of=place.points or f"{ledger.edition.max_score:g}",
            filled=filled,
            publication=replace(publication, notices=[*notices, *publication.notices]),
            feedback=feedback,
            unsent=unsent,
        )


def refuse_overwriting(path: Path, *precious: Path) -> None:
    if path.resolve() in [file.resolve() for file in precious]:
        raise CourseError(f"The export would overwrite {path}. Give another file with --out.")


def canvas_column(ledger: Ledger, sheet: Sheet, wanted: str | None) -> GradeColumn:
    """By default the one that took the grades last time, whatever it is called now."""
    before = latest(ExportedTo, ledger.class_facts()) or ExportedTo("")
    place = canvas.grade_column(sheet, ledger.name, wanted or canvas.heading_of(sheet, before.assignment))
    ledger.decide(ExportedTo(canvas.assignment_id(sheet.cell(place.header_row, place.column))))
    return place


def take_in_canvas_sheet(
    ledger: Ledger, sheet: Sheet, place: GradeColumn, people: Mapping[str, Person]
) -> tuple[list[Listing], list[str]]:
    """Learn every row's ids. The sheet must have some of these `people`. Returns its rows, and notices."""
    shown_ids = [person.student for person in people.values()]
    other_ids = [bare(student_id) for key in people for student_id in ledger.directory.course_wide_ids(key)]
    rows = listings(sheet, place.header_row, ids_by_row(sheet, place, shown_ids, other_ids), is_canvas=True)
    return rows, identify_rows(ledger, [Identified((id_key(row.student), *row.ids), row.name) for row in rows])


def _take_in_canvas(
    ledger: Ledger, sheet: Sheet, place: GradeColumn, groups: Path | None, is_individual: bool
) -> tuple[dict[int, str], list[str]]:
    """Returns the id in each row, and notices."""
    rows, notices = take_in_canvas_sheet(ledger, sheet, place, ledger.people())
    if groups:
        notices += take_in_canvas_groups(ledger, read_sheet(groups), may_move=False)
    if is_individual:
        dissolve_groups(ledger)
    names = {ledger.key(id_key(row.student)): row.name for row in rows}
    has_row_without_upload = bool(names.keys() - canvas_uploads(ledger).keys())
    if has_row_without_upload and (group := unconfirmed_group(ledger, names)):
        raise CourseError(
            f"This looks like group work: the file named for {group!r} has the id of a student with another name, and "
            "only one member would get the grade. Download the group set's CSV from Canvas's People page, and give it "
            "with --groups. If it is not group work, add --no-groups."
        )
    return {row.row: row.student for row in rows}, notices


def _grade(standing: Standing, replace_higher: bool) -> Grade:
    reason = str(standing.status)
    if standing.status is Status.OUT:
        reason = "withdrawn" if standing.is_withdrawn else "missing"
    elif standing.holds:
        reason = f"{reason}. {standing.holds[0]}"
    published = every(Published, standing.team.facts_of(standing.person))
    shares = [grade.score / grade.out_of for grade in published if grade.score is not None and grade.out_of]
    return Grade(standing.score, reason, standing.status is Status.EXCUSED, None if replace_higher else shares)


def _not_in_sheet(standings: Mapping[str, Standing], in_sheet: set[str]) -> list[str]:
    """A Moodle group is in the sheet by way of its members."""
    return [
        f"{standing.person.label}: not in the sheet"
        for key, standing in standings.items()
        if key not in in_sheet and standing.status not in (Status.MISSING, Status.OUT) and not standing.person.is_group
    ]


def _is_anonymous(ledger: Ledger) -> bool:
    origins = [receipt.origin for _, receipt in ledger.all_of(Received) if receipt.origin.system]
    return bool(origins) and all(origin.is_anonymous for origin in origins)


def _replies(ledger: Ledger, standings: Mapping[str, Standing], closed: set[str]) -> tuple[dict[str, bytes], list[str]]:
    """The files of feedback, and those that cannot be sent. `closed` are those who have no row that takes a grade."""

    def has_feedback(key: str) -> bool:
        members = (
            [member.key for member in standings[key].team.members[1:]] if standings[key].person.is_group else [key]
        )
        return standings[key].status in (Status.GRADED, Status.UNREADABLE) and not closed.issuperset(members)

    files: dict[str, bytes] = {}
    unsent = []
    for standing in (standing for key, standing in standings.items() if has_feedback(key)):
        who, teammates = standing.person.label, standing.team.members[1:]
        if teammates and not standing.reply.reply:
            # The system shows a group's feedback to all of its members.
            is_sent = any(has_feedback(member.key) and standings[member.key].reply.reply for member in teammates)
            if not (standing.team.group and is_sent):
                unsent.append(f"{who}: they made no upload to reply to. Send it from feedback/.")
        elif reply := _reply(ledger, standing):
            files.update([reply])
        else:
            unsent.append(f"{who}: Canvas would call it {standing.reply.returned_as}. Send it from feedback/.")
    return files, unsent


def _reply(ledger: Ledger, standing: Standing) -> tuple[str, bytes] | None:
    """Canvas gives a returned file the name of the one that was handed in, so it must be of that kind to open."""
    origin, stem = standing.reply, f"{ledger.name}-feedback"
    start, kept_name = origin.reply or f"{standing.person.student}_", origin.returned_as.lower()
    if kept_name.endswith(".zip"):
        return reply_name(start, f"{stem}.zip"), zipped({f"{stem}.html": _bytes(feedback_page(ledger, standing))})
    if looks_like_notebook(kept_name):
        return reply_name(start, f"{stem}.ipynb"), _bytes(feedback_notebook(ledger, standing))
    if not kept_name or (kept_name.endswith((".html", ".htm")) and origin.attempt):
        return reply_name(start, f"{stem}.html"), _bytes(feedback_page(ledger, standing))
    return None


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
