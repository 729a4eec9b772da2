"""Receive a download into the record, and the roster that lists its students."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.grading.submission import File, Submission, choose
from autograder.lms import moodle
from autograder.lms.archive import expanded
from autograder.lms.download import Download, without_litter
from autograder.lms.roster import Listing, read_roster
from autograder.lms.sheet import Sheet
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import OtherNotebook, Unreadable, read_cells
from autograder.notebooks.repair import Repaired
from autograder.records.attempts import same_attempt
from autograder.records.directory import bare, is_local, local_id
from autograder.records.facts import Downloaded, Enrolled, Identified, Received, ReceivedAgain, every
from autograder.records.people import listed
from autograder.records.standing import Status
from autograder.records.values import System
from autograder.storage.ledger import Ledger
from autograder.sync.completing import with_earlier_notebooks
from autograder.sync.filed import TIMESTAMP
from autograder.sync.identities import identify_rows, identify_uploaders, refuse_unclear_number
from autograder.sync.receipts import collected_origin, receive, why_not_counted
from autograder.sync.worksheets import take_in_worksheet
from autograder.tasks.people import everyone


@dataclass
class Intake:
    """What became of a download."""

    #: The receipt for each attempt, whether or not it was new.
    receipts: list[Received] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)
    readable: int = 0
    notices: list[str] = field(default_factory=list)


def receive_download(ledger: Ledger, download: Download, path: Path, assignment: Assignment) -> Intake:
    intake, others = Intake(set_aside=dict(download.set_aside)), dict[str, OtherNotebook]()
    for submission in download.submissions:
        if not submission.origin.system:
            refuse_unclear_number(ledger, submission.student, is_alone=len(download.submissions) == 1)
    identify_uploaders(ledger, [(submission.student, submission.origin) for submission in download.submissions])
    _identify_canvas_uploads(ledger, download.submissions)
    intake.notices += _unknown_sender(ledger, download.submissions)
    batch = secrets.token_hex(4)
    for submission in download.submissions:
        files, litter = without_litter(expanded(submission.files))
        choice = choose(files or submission.files, assignment)
        origin = submission.origin
        if not origin.system:  # it may be a copy of nbgrader's submitted/ folder
            stamps = [file for file in submission.files if file.path.endswith(f"/{ledger.name}/{TIMESTAMP}")]
            origin = collected_origin(ledger, stamps)
        used = {choice.file.path, *(file.path for file in (*choice.other_notebooks, *choice.pictures.values()))}
        unused = [file for file in files if file.path not in used]
        if not any(file.looks_like_notebook for file in unused):  # a damaged notebook may be the new version
            choice, notice = with_earlier_notebooks(ledger, submission.student, choice, origin, assignment)
            intake.notices += [notice] if notice else []
        intake.receipts.append(receive(ledger, submission.student, choice, origin, download=batch))
        intake.set_aside |= litter | {file.path: _why_not_used(file) for file in unused}
        intake.readable += isinstance(choice.notebook, Repaired)
        if isinstance(choice.notebook, OtherNotebook):
            others[submission.student] = choice.notebook
    _refuse_wrong_download(ledger, intake, others)
    _note_attempts_that_return(ledger, path, intake.receipts)
    return intake


def _why_not_used(file: File) -> str:
    if not file.looks_like_notebook:
        return "Only notebooks are graded, with any pictures that they show."
    try:
        read_cells(file.read())
    except Unreadable as problem:
        return str(problem)
    return "Another of this student's files was used."


def not_counted(ledger: Ledger, receipts: Sequence[Received]) -> dict[str, str]:
    """Those of a download's attempts that give way to another, with the reason."""
    reasons = {}
    for receipt in receipts:
        standing = ledger.standing(id_key(receipt.student))
        attempt = same_attempt(standing.own_attempts, receipt)
        if attempt and (reason := why_not_counted(attempt, standing)):
            reasons[receipt.path] = reason
    return reasons


def take_in_roster(ledger: Ledger, sheet: Sheet, id_column: str | None) -> list[str]:
    """A roster adds to the class, since it may be one section's. Returns notices."""
    receipts = [receipt for _, receipt in ledger.all_of(Received) if not receipt.origin.is_anonymous]
    if not receipts:
        raise CourseError(
            "The download is anonymous, so no roster can match it. Leave out --roster until names are shown."
        )
    before = {ledger.key(student): student for student, _ in ledger.all_of(Enrolled)}
    if any(receipt.origin.system is System.MOODLE for receipt in receipts) and moodle.is_worksheet(sheet):
        worksheet = take_in_worksheet(ledger, sheet, is_roster=True)
        students, notices = list(worksheet.students.values()), list(worksheet.notices)
    else:
        from_systems = [receipt.student for receipt in receipts if receipt.origin.system]
        in_course = [person.student for person in everyone(ledger).values() if not is_local(person.student)]
        is_canvas_sheet = any({"id", "sis login id"} <= set(sheet.headings(row)) for row in range(len(sheet.rows)))
        if is_canvas_sheet and any(receipt.origin.system is System.CANVAS for receipt in receipts):
            id_column = id_column or "ID"
        rows = read_roster(sheet, [from_systems, [receipt.student for receipt in receipts], in_course], id_column)
        students, notices = [row.student for row in rows], _enrol(ledger, rows)

    on_this_roster = {ledger.key(id_key(student)) for student in students}
    absent = [ledger.standing(student) for student in before.values() if ledger.key(student) not in on_this_roster]
    if missing := [standing.person for standing in absent if standing.status is Status.MISSING]:
        more = f" and {len(missing) - 10} more" if len(missing) > 10 else ""
        notices.append(
            f"{sheet.name} does not list {listed(missing)}{more}, who stay in the class as missing. "
            "If one has left the course, use `mlr withdraw`."
        )
    return notices


def _enrol(ledger: Ledger, rows: Sequence[Listing]) -> list[str]:
    keys = [id_key(row.student) for row in rows]
    has_participant_ids = any(local_id(ledger.name, key) in ledger.directory for key in keys)
    main_ids = [local_id(ledger.name, key) if has_participant_ids and key.isdigit() else key for key in keys]
    listings = [Identified((main_id, *row.ids), row.name) for main_id, row in zip(main_ids, rows, strict=True)]
    notices = identify_rows(ledger, listings)
    for key, row in zip(keys, rows, strict=True):
        ledger.decide(Enrolled(row.student, row.name), key)
    return notices


def _unknown_sender(ledger: Ledger, submissions: Sequence[Submission]) -> list[str]:
    """An emailed file is named by hand, and a slip would make a new student of it."""
    if len(submissions) > 1 or submissions[0].origin.system or not ledger.has_any(Received):
        return []
    student = submissions[0].student
    if ledger.key(id_key(student)) in everyone(ledger):
        return []
    return [
        f"{student} is a new student: no roster, sheet or earlier work has that id. If it is mistyped, take the file "
        f"back with `mlr retract {ledger.name} {student}`. If it is a student's other id, use `mlr link`."
    ]


def _note_attempts_that_return(ledger: Ledger, path: Path, receipts: Sequence[Received]) -> None:
    """Moodle's files and emailed ones have no time, so only a download that is new says anything about their order."""
    is_one_email = path.is_file() and len(receipts) == 1
    wanted = (System.MOODLE, System.NONE) if is_one_email else (System.MOODLE,)
    timeless = [receipt for receipt in receipts if receipt.origin.system in wanted]
    if not timeless:
        return
    saved_at = max(file.lstat().st_mtime_ns for file in ([path] if path.is_file() else path.rglob("*")))
    download = Downloaded(digest(repr((saved_at, [(receipt.student, receipt.file) for receipt in receipts])))[:16])
    if download in ledger.class_facts():
        return
    ledger.add(download)
    for receipt in timeless:
        facts = ledger.own_facts(key := id_key(receipt.student))
        same_route = {fact.key for fact in every(Received, facts) if fact.origin.system is receipt.origin.system}
        events = [fact for fact in facts if isinstance(fact, Received | ReceivedAgain)]
        arrivals = [fact.key if isinstance(fact, Received) else fact.attempt for fact in events]
        last_arrival = next((arrival for arrival in reversed(arrivals) if arrival in same_route), receipt.key)
        if last_arrival != receipt.key:
            ledger.add(ReceivedAgain(receipt.key), key)


def _identify_canvas_uploads(ledger: Ledger, submissions: Sequence[Submission]) -> None:
    """Canvas gives an upload the same number whether or not it shows names, which tells who was who."""
    uploads = [(sent.student, sent.origin) for sent in submissions if sent.origin.system is System.CANVAS]
    if not uploads:
        return
    earlier = [receipt for _, receipt in ledger.all_of(Received)]
    pairs = _misread_groups(ledger, submissions, earlier)
    owners: dict[tuple[int, bool], set[str]] = {}
    for student, origin in [*uploads, *((receipt.student, receipt.origin) for receipt in earlier)]:
        if origin.attempt:
            owners.setdefault((origin.attempt, origin.is_anonymous), set()).add(id_key(student))
    for (upload, is_anonymous), keys in owners.items():
        named = owners.get((upload, False), set())
        if is_anonymous and len(keys) == len(named) == 1:
            pairs.append((min(named), min(keys)))
    new_pairs = [(real, stand_in) for real, stand_in in pairs if ledger.key(real) != ledger.key(stand_in)]
    for real, stand_in in dict.fromkeys(new_pairs):
        ledger.add(Identified((real, local_id(ledger.name, bare(stand_in)))))


def _misread_groups(
    ledger: Ledger, submissions: Sequence[Submission], earlier: Sequence[Received]
) -> list[tuple[str, str]]:
    """A course of format 1 may hold a group's work, and its marks, under the number in the group's name."""
    owners = {sent.origin.reply + sent.origin.returned_as: sent.student for sent in submissions if sent.origin.reply}
    uploaders = {ledger.key(id_key(sent.student)) for sent in submissions}
    pairs = []
    for receipt in earlier:
        owner = owners.get(receipt.origin.reply + receipt.origin.returned_as)
        if owner and ledger.key(id_key(receipt.student)) not in uploaders:
            pairs.append((id_key(owner), id_key(receipt.student)))
    return pairs


def _refuse_wrong_download(ledger: Ledger, intake: Intake, others: Mapping[str, OtherNotebook]) -> None:
    """Another problem set's download must leave no trace: not its times, its ids, or a stray notebook of this set."""
    readable = intake.readable
    if len(others) < max(readable, 1):
        return
    earlier = (attempt for student in others for attempt in ledger.standing(id_key(student)).attempts)
    is_graded = any(attempt.result.answers for attempt in earlier)
    is_whole_download = len(others) > 1 and any(receipt.origin.system for receipt in intake.receipts)
    if not readable and (is_graded or is_whole_download):
        problem = next(iter(others.values()))
        raise CourseError(f"None of these files is a {ledger.name} notebook, so nothing was changed. {problem}")
    if readable and (is_graded or len(others) >= 3 * readable):
        raise CourseError(
            f"This seems to be another problem set's download, as only {readable} of its {len(others) + readable} "
            f"notebooks can be {ledger.name}. Nothing was changed. To count one of them, grade it as <id>.ipynb."
        )
