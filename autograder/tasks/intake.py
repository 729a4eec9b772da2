"""Receive a download into the record, and the roster that lists its students."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.common.invocation import quoted
from autograder.grading.submission import Choice, File, Submission, choose, contents
from autograder.lms import moodle
from autograder.lms.archive import expanded
from autograder.lms.download import Download, without_system_files
from autograder.lms.roster import Listing, is_canvas_sheet, read_roster
from autograder.lms.sheet import Sheet
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import OtherNotebook, Unreadable, read_cells
from autograder.notebooks.own_table import has_table_ending
from autograder.notebooks.repair import Repaired
from autograder.records.attempts import same_attempt
from autograder.records.directory import is_local, local_id
from autograder.records.facts import Downloaded, Enrolled, Fact, Identified, Received, ReceivedAgain, every
from autograder.records.people import listed
from autograder.records.standing import Status
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger
from autograder.sync.completing import with_earlier_notebooks
from autograder.sync.completing_table import with_earlier_notebook, with_earlier_table
from autograder.sync.filed import TIMESTAMP
from autograder.sync.identities import identify_rows, identify_uploaders, refuse_unclear_number
from autograder.sync.receipts import collected_origin, receive, why_not_counted
from autograder.sync.worksheets import take_in_worksheet
from autograder.tasks.canvas_ids import link_stand_in_ids
from autograder.tasks.people import everyone

_MOST_NAMED = 10
_SPREADSHEET_ENDINGS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass
class Intake:
    """What became of a download."""

    #: The receipt for each attempt, whether or not it was new.
    receipts: list[Received] = field(default_factory=list)
    #: By path, the files that were not used, with the reason.
    set_aside: dict[str, str] = field(default_factory=dict)
    #: How many of the attempts can be graded.
    readable: int = 0
    #: By student, the notebooks that belong to another problem set.
    other_notebooks: dict[str, OtherNotebook] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


# The download.


def receive_download(ledger: Ledger, download: Download, path: Path, assignment: Assignment) -> Intake:
    """Record every submission of a download, which was read from `path`. Nothing is run or committed."""
    submissions = download.submissions
    for submission in submissions:
        if not submission.origin.system:
            refuse_unclear_number(ledger, submission.student, is_alone=len(submissions) == 1)
    identify_uploaders(ledger, [(submission.student, submission.origin) for submission in submissions])
    link_stand_in_ids(ledger, submissions)

    intake = Intake(set_aside=dict(download.set_aside), notices=_warn_of_unknown_sender(ledger, submissions))
    download_id = secrets.token_hex(4)
    for submission in submissions:
        _receive_submission(ledger, submission, assignment, intake, download_id=download_id)
    _refuse_wrong_download(ledger, intake)
    _record_repeated_attempts(ledger, path, intake.receipts)
    return intake


def not_counted(ledger: Ledger, receipts: Sequence[Received]) -> dict[str, str]:
    """By path, the attempts of a download that do not count because another does, with the reason."""
    reasons = {}
    for receipt in receipts:
        standing = ledger.standing(id_key(receipt.student))
        attempt = same_attempt(standing.own_attempts, receipt)
        if attempt is None:
            continue
        if reason := why_not_counted(attempt, standing):
            reasons[receipt.path] = reason
    return reasons


def _receive_submission(
    ledger: Ledger, submission: Submission, assignment: Assignment, intake: Intake, *, download_id: str
) -> None:
    """Choose the student's notebook from among their files, record it, and add the outcome to `intake`."""
    files, litter = without_system_files(expanded(submission.files))
    choice = choose(files or submission.files, assignment)
    origin = _origin_of(ledger, submission)
    used = [choice.file, choice.table, *choice.other_notebooks, *choice.pictures.values()]
    used_paths = {file.path for file in used if file}
    unused = [file for file in files if file.path not in used_paths]
    if not any(file.looks_like_notebook for file in unused):  # a damaged notebook may be the new version
        choice, notice = _completed(ledger, submission.student, choice, origin, assignment, unused=unused)
        if notice:
            intake.notices.append(notice)

    intake.receipts.append(receive(ledger, submission.student, choice, origin, download=download_id))
    intake.set_aside |= litter
    intake.set_aside |= {file.path: _why_not_used(file, assignment) for file in unused}
    if isinstance(choice.notebook, Repaired):
        intake.readable += 1
    elif isinstance(choice.notebook, OtherNotebook):
        intake.other_notebooks[submission.student] = choice.notebook


def _completed(
    ledger: Ledger, student: str, choice: Choice, origin: Origin, assignment: Assignment, *, unused: Sequence[File]
) -> tuple[Choice, str]:
    """The upload, with whatever it lacks taken from the student's earlier attempts, and any notice about that."""
    if not assignment.takes_own_table:
        return with_earlier_notebooks(ledger, student, choice, origin, assignment)
    if choice.table or any(_is_data(file) for file in unused):  # one that cannot be used may be the new version
        return choice, ""
    if isinstance(choice.notebook, Repaired):
        return with_earlier_table(ledger, student, choice, origin, assignment)
    if has_table_ending(choice.file.name) and 0 < len(choice.data) <= limits.OWN_TABLE_BYTES:
        return with_earlier_notebook(ledger, student, choice, origin, assignment)
    return choice, ""


def _is_data(file: File) -> bool:
    return has_table_ending(file.name) or file.name.lower().endswith(_SPREADSHEET_ENDINGS)


def _origin_of(ledger: Ledger, submission: Submission) -> Origin:
    """Files that are from no LMS may be a copy of nbgrader's submitted/ folder, which has their times."""
    if submission.origin.system:
        return submission.origin
    timestamps = [file for file in submission.files if file.path.endswith(f"/{ledger.name}/{TIMESTAMP}")]
    return collected_origin(ledger, timestamps)


def _why_not_used(file: File, assignment: Assignment) -> str:
    if assignment.takes_own_table and _is_data(file):
        if not has_table_ending(file.name):
            return "A table must be saved as a CSV file."
        if not 0 < len(contents(file)) <= limits.OWN_TABLE_BYTES:
            return f"The table is empty, or is over {limits.OWN_TABLE_BYTES // limits.MB} MB."
        return "One table is used, and no notebook of this attempt clearly reads this one."
    if not file.looks_like_notebook:
        return "Only notebooks are graded, with any pictures that they show."
    try:
        read_cells(file.read())
    except Unreadable as problem:
        return str(problem)
    return "Another of this student's files was used."


def _warn_of_unknown_sender(ledger: Ledger, submissions: Sequence[Submission]) -> list[str]:
    """An emailed file is named by hand, and a mistake in its name would make a new student."""
    is_one_email = len(submissions) == 1 and not submissions[0].origin.system
    if not is_one_email or not ledger.has_any(Received):
        return []
    student = submissions[0].student
    if ledger.key(id_key(student)) in everyone(ledger):
        return []
    return [
        f"{student} is a new student: no roster, sheet or earlier work has that id. If it is mistyped, take the file "
        f"back with `mlr retract {ledger.name} {quoted(student)}`. If it is a student's other id, use `mlr link`."
    ]


def _refuse_wrong_download(ledger: Ledger, intake: Intake) -> None:
    """Nothing may be kept from another problem set's download: no time, no id, and not even a notebook of this set."""
    others = intake.other_notebooks
    readable = intake.readable
    if not others or len(others) < readable:
        return
    would_replace_graded_work = any(_has_graded_attempt(ledger, student) for student in others)
    if readable == 0:
        is_whole_download = len(others) > 1 and any(receipt.origin.system for receipt in intake.receipts)
        if would_replace_graded_work or is_whole_download:
            problem = next(iter(others.values()))
            raise CourseError(f"None of these files is a {ledger.name} notebook, so nothing was changed. {problem}")
    elif would_replace_graded_work or len(others) >= 3 * readable:
        raise CourseError(
            f"This seems to be another problem set's download, as only {readable} of its {len(others) + readable} "
            f"notebooks can be {ledger.name}. Nothing was changed. To count one of them, grade it as <id>.ipynb."
        )


def _has_graded_attempt(ledger: Ledger, student: str) -> bool:
    return any(attempt.result.answers for attempt in ledger.standing(id_key(student)).attempts)


def _record_repeated_attempts(ledger: Ledger, path: Path, receipts: Sequence[Received]) -> None:
    """Notice a student who hands in one file, then another, and then the first again.

    Moodle's files and emailed ones have no time, so their order is that of the downloads. A download that was graded
    before says nothing new about that order.
    """
    is_one_email = path.is_file() and len(receipts) == 1
    systems_without_times = (System.MOODLE, System.NONE) if is_one_email else (System.MOODLE,)
    without_times = [receipt for receipt in receipts if receipt.origin.system in systems_without_times]
    if not without_times:
        return
    download = Downloaded(_download_digest(path, receipts))
    if download in ledger.class_facts():
        return
    ledger.add(download)
    for receipt in without_times:
        student = id_key(receipt.student)
        last_arrival = _last_arrival(ledger.own_facts(student), receipt.origin.system)
        if last_arrival is not None and last_arrival != receipt.key:
            ledger.add(ReceivedAgain(receipt.key), student)


def _download_digest(path: Path, receipts: Sequence[Received]) -> str:
    """Of a download's contents and the time that it was saved."""
    files = [path] if path.is_file() else path.rglob("*")
    saved_at = max(file.lstat().st_mtime_ns for file in files)
    contents = [(receipt.student, receipt.file) for receipt in receipts]
    return digest(repr((saved_at, contents)))[:16]


def _last_arrival(facts: Sequence[Fact], system: System) -> str | None:
    """The key of the attempt that came last from this system, whether it was new then or not."""
    from_system = {receipt.key for receipt in every(Received, facts) if receipt.origin.system is system}
    for fact in reversed(facts):
        if isinstance(fact, Received) and fact.key in from_system:
            return fact.key
        if isinstance(fact, ReceivedAgain) and fact.attempt in from_system:
            return fact.attempt
    return None


# The roster.


def take_in_roster(ledger: Ledger, sheet: Sheet, id_column: str | None) -> list[str]:
    """A roster only adds to the class, since it may list just one section. Returns notices."""
    receipts = [receipt for _, receipt in ledger.all_of(Received) if not receipt.origin.is_anonymous]
    if not receipts:
        raise CourseError(
            "The download is anonymous, so no roster can match it. Leave out --roster until names are shown."
        )
    enrolled_before = {ledger.key(student): student for student, _ in ledger.all_of(Enrolled)}
    is_from_moodle = any(receipt.origin.system is System.MOODLE for receipt in receipts)
    if is_from_moodle and moodle.is_worksheet(sheet):
        worksheet = take_in_worksheet(ledger, sheet, is_roster=True)
        students = list(worksheet.students.values())
        notices = list(worksheet.notices)
    else:
        rows = _roster_rows(ledger, sheet, receipts, id_column)
        students = [row.student for row in rows]
        notices = enrol(ledger, rows)
    return notices + _warn_of_unlisted(ledger, sheet, enrolled_before, on_roster=students)


def _roster_rows(ledger: Ledger, sheet: Sheet, receipts: Sequence[Received], id_column: str | None) -> list[Listing]:
    """With no `id_column`, the column of ids is found by comparing the sheet with the ids that we know."""
    is_from_canvas = any(receipt.origin.system is System.CANVAS for receipt in receipts)
    if not id_column and is_from_canvas and is_canvas_sheet(sheet):
        id_column = "ID"
    ids_from_lms = [receipt.student for receipt in receipts if receipt.origin.system]
    ids_with_work = [receipt.student for receipt in receipts]
    ids_in_course = [person.student for person in everyone(ledger).values() if not is_local(person.student)]
    return read_roster(sheet, [ids_from_lms, ids_with_work, ids_in_course], id_column)


def enrol(ledger: Ledger, rows: Sequence[Listing]) -> list[str]:
    """Record each row's ids, and that its student is expected to hand in. Returns notices."""
    has_participant_ids = any(local_id(ledger.name, id_key(row.student)) in ledger.directory for row in rows)
    identities = []
    for row in rows:
        main_id = id_key(row.student)
        if has_participant_ids and main_id.isdigit():
            main_id = local_id(ledger.name, main_id)
        identities.append(Identified(ids=(main_id, *row.ids), name=row.name))
    notices = identify_rows(ledger, identities)
    for row in rows:
        ledger.add_if_changed(Enrolled(row.student, row.name), id_key(row.student))
    return notices


def _warn_of_unlisted(
    ledger: Ledger, sheet: Sheet, enrolled_before: Mapping[str, str], *, on_roster: Sequence[str]
) -> list[str]:
    """Name those who were in the class before, are not on this roster, and have handed in nothing."""
    keys_on_roster = {ledger.key(id_key(student)) for student in on_roster}
    missing = []
    for student in enrolled_before.values():
        if ledger.key(student) in keys_on_roster:
            continue
        standing = ledger.standing(student)
        if standing.status is Status.MISSING:
            missing.append(standing.person)
    if not missing:
        return []
    names = listed(missing[:_MOST_NAMED])
    if len(missing) > _MOST_NAMED:
        names += f" and {len(missing) - _MOST_NAMED} more"
    return [
        f"{sheet.name} does not list {names}, who stay in the class as missing. "
        "If one has left the course, use `mlr withdraw`."
    ]
