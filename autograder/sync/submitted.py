"""Take up what `nbgrader collect`, or a person, has put in submitted/."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cache, partial

from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.grading.submission import File, choose, contents
from autograder.lms.archive import expanded, in_folder
from autograder.lms.download import without_system_files
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.own_table import has_table_ending, table_of
from autograder.records.attempts import Attempt
from autograder.records.facts import DueDate, Received, Retimed, every
from autograder.records.standing import Standing
from autograder.records.times import read_time
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger
from autograder.sync.filed import TIMESTAMP, filed_attempt, filed_origin, is_same_file
from autograder.sync.identities import identify_uploaders
from autograder.sync.receipts import attempts_with_file, collected_origin, receive, why_not_counted
from autograder.sync.source import load_assignment


def take_up_submitted(ledger: Ledger, students: Sequence[str], time_edited: Collection[str]) -> dict[str, str]:
    """Take up whatever is new in these students' folders. Returns the folders that were passed over, and why.

    In the folders of `time_edited`, timestamp.txt alone has changed since we last looked.
    """
    folder_by_key: dict[str, str] = {}
    for student in students:
        other = folder_by_key.setdefault(id_key(student), student)
        if other != student:
            raise CourseError(f"submitted/{other} and submitted/{student} are the same id. Rename or remove one.")
    identify_uploaders(ledger, [(student, Origin(System.NBGRADER)) for student in students])

    get_assignment = cache(partial(load_assignment, ledger))  # most commands find nothing new, and so never need it
    skipped_folders = {}
    for student in students:
        reason = _take_up_folder(ledger, student, get_assignment, is_time_edited=student in time_edited)
        if reason:
            skipped_folders[f"submitted/{student}/{ledger.name}"] = reason
    return skipped_folders


def retime(ledger: Ledger, standing: Standing, attempt: Attempt, time: Origin) -> None:
    """Correct an attempt's time. Work is as late as its earliest copy, so every copy gets the new time."""
    for copy in standing.attempts:
        if copy.work == attempt.work and not copy.is_retracted:
            fact = Retimed(attempt=copy.key, time=time.time, unread_time=time.unread_time, timestamp=time.timestamp)
            ledger.add(fact, copy.filed_under)


def _take_up_folder(
    ledger: Ledger, student: str, get_assignment: Callable[[], Assignment], *, is_time_edited: bool
) -> str:
    """Record a new file or a new time. If the folder has an old attempt that does not count, returns the reason."""
    files, origin = _read_folder(ledger, student)
    standing = ledger.standing(id_key(student))
    own_attempts = standing.own_attempts
    notebooks = [file for file in files if file.looks_like_notebook]
    # Files that are not notebooks make an attempt only for a student who has no other.
    if not files or (own_attempts and not notebooks):
        return ""

    # Which of the student's attempts have this file? Usually the one notebook is the one that we put there.
    known = attempts_with_file(ledger, own_attempts, contents(notebooks[0])) if len(notebooks) == 1 else []
    has_new_table = known and _has_other_table(files, notebooks[0]) and get_assignment().takes_own_table
    if known and not has_new_table:
        if not ledger.has_file(known[0].received.file):  # the record had lost its copy
            ledger.store_file(contents(notebooks[0]))
    else:
        choice = choose(files, get_assignment())
        known = attempts_with_file(ledger, own_attempts, choice.data)
        if not known:
            receive(ledger, folder_name(student), choice, origin, is_placed=True)
            return ""
        if choice.caveat:
            receive(ledger, folder_name(student), choice, known[-1].origin, is_placed=True)

    # The file is not new, but the time beside it may be.
    filed = filed_attempt(standing)
    if not _is_new_time(origin, known, standing, is_time_edited=is_time_edited):
        return "" if filed in known else why_not_counted(known[-1], standing)
    was_handed_in_again = not is_time_edited and known[-1].origin.is_before(origin)
    if filed and filed in known and not was_handed_in_again:
        retime(ledger, standing, filed, origin)
    else:
        again = replace(known[-1].received, origin=origin, is_superseded=False, is_placed=True, download="")
        ledger.add(again, id_key(student))
    return ""


def _has_other_table(files: Sequence[File], notebook: File) -> bool:
    """Whether the folder has a table other than the one that is kept inside its notebook."""
    tables = [file for file in files if has_table_ending(file.name)]
    kept = table_of(contents(notebook)) if tables else None
    return any(kept is None or not is_same_file(contents(file), kept.content) for file in tables)


def _read_folder(ledger: Ledger, student: str) -> tuple[list[File], Origin]:
    """The files in a student's folder, with any archive unpacked, and the origin that its timestamp.txt gives."""
    folder = ledger.course.submitted(ledger.name, student).parent
    prefix = f"{student}/{ledger.name}/"
    files, _ = without_system_files(in_folder(folder, prefix))
    origin = collected_origin(ledger, [file for file in files if file.path == prefix + TIMESTAMP])
    work, _ = without_system_files(expanded([file for file in files if file.name != TIMESTAMP]))
    return work, origin


def _is_new_time(found: Origin, known: Sequence[Attempt], standing: Standing, *, is_time_edited: bool) -> bool:
    """Whether the time that was found in the folder is new, for the `known` attempts whose file is beside it."""
    if not found.system:  # there is no timestamp.txt
        return False
    old_times = [filed_origin(standing)]
    is_correction = is_time_edited and filed_attempt(standing) in known
    if not is_correction:
        # `collect --update` may fetch an old time again, and a run that was interrupted may have left one.
        old_times += _all_earlier_times(known, standing)
    due_dates = every(DueDate, standing.team.class_facts)
    zones = [read_time(due_date.due).tzinfo for due_date in due_dates if due_date.due]
    return not any(_is_same_time(old_time, found, zones) for old_time in old_times)


def _all_earlier_times(known: Sequence[Attempt], standing: Standing) -> list[Origin]:
    """Every time that these attempts have had. An emailed file may have had that of any of the team's attempts."""
    was_emailed = any(attempt.is_plain_file and not attempt.received.is_superseded for attempt in known)
    attempts = standing.attempts if was_emailed else known
    keys = {attempt.key for attempt in attempts}
    times = []
    for fact in standing.team.facts:
        if isinstance(fact, Received) and fact.key in keys:
            times.append(fact.origin)
        elif isinstance(fact, Retimed) and fact.attempt in keys:
            times.append(Origin(time=fact.time, unread_time=fact.unread_time))
    return times


def _is_same_time(known: Origin, found: Origin, zones: Sequence[tzinfo | None]) -> bool:
    """A known time with no zone was written to the folder in the zone of a due date, or else with no zone."""
    if not (known.time and found.time):
        return bool(known.unread_time) and known.unread_time == found.unread_time
    ours = datetime.fromisoformat(known.time)
    theirs = datetime.fromisoformat(found.time)
    if ours.tzinfo:
        return ours == theirs
    return found.timestamp == ours.isoformat(" ") or any(ours.replace(tzinfo=zone) == theirs for zone in zones)
