"""Take up what `nbgrader collect`, or a person, has put in submitted/."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cache, partial

from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.grading.submission import choose, contents
from autograder.lms.archive import expanded, in_folder
from autograder.lms.download import without_litter
from autograder.notebooks.assignment import Assignment
from autograder.records.attempts import Attempt
from autograder.records.facts import DueDate, Received, Retimed, every
from autograder.records.standing import Standing
from autograder.records.times import read_time
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger
from autograder.sync.filed import TIMESTAMP, filed_attempt, filed_origin
from autograder.sync.identities import identify_uploaders
from autograder.sync.receipts import collected_origin, receive, why_not_counted, with_file
from autograder.sync.source import load_assignment


def take_up_submitted(ledger: Ledger, students: Sequence[str], time_edited: Collection[str]) -> dict[str, str]:
    """Take up whatever is new in these students' folders. Returns the folders that were passed over, and why.

    In the folders of `time_edited`, timestamp.txt alone has changed since we last looked.
    """
    owners: dict[str, str] = {}
    for student in students:
        if (other := owners.setdefault(id_key(student), student)) != student:
            raise CourseError(f"submitted/{other} and submitted/{student} are the same id. Rename or remove one.")
    identify_uploaders(ledger, [(student, Origin(System.NBGRADER)) for student in students])
    assignment = cache(partial(load_assignment, ledger))  # most commands find nothing new, and so never need it
    reasons = {student: _take_up_folder(ledger, student, assignment, student in time_edited) for student in students}
    return {f"submitted/{student}/{ledger.name}": reason for student, reason in reasons.items() if reason}


def retime(ledger: Ledger, standing: Standing, attempt: Attempt, time: Origin) -> None:
    """Work is as late as its earliest copy, so every copy gets the time."""
    for copy in standing.attempts:
        if copy.work == attempt.work and not copy.is_retracted:
            ledger.add(Retimed(copy.key, time.time, time.unread_time, time.timestamp), copy.filed_under)


def _take_up_folder(ledger: Ledger, student: str, assignment: Callable[[], Assignment], is_time_edited: bool) -> str:
    """Returns why the folder's file does not count, if it is one that we know and it does not."""
    prefix = f"{student}/{ledger.name}/"
    files, _ = without_litter(in_folder(ledger.course.submitted(ledger.name, student).parent, prefix))
    origin = collected_origin(ledger, [file for file in files if file.path == prefix + TIMESTAMP])
    files, _ = without_litter(expanded([file for file in files if file.name != TIMESTAMP]))
    standing = ledger.standing(id_key(student))
    own = standing.own_attempts
    notebooks = [file for file in files if file.looks_like_notebook]
    if not notebooks and (own or not files):
        return ""

    known = with_file(ledger, own, contents(notebooks[0])) if len(notebooks) == 1 else []
    if known:
        _keep_if_lost(ledger, known[0], contents(notebooks[0]))
    else:
        choice = choose(files, assignment())
        known = with_file(ledger, own, choice.data)
        if not known or choice.caveat:
            receive(ledger, folder_name(student), choice, known[-1].origin if known else origin, is_placed=True)
    if not known:
        return ""

    filed = filed_attempt(standing)
    if not _is_new_time(origin, known, standing, is_time_edited):
        return "" if filed in known else why_not_counted(known[-1], standing)
    was_handed_in_again = not is_time_edited and known[-1].origin.is_before(origin)
    if filed and filed in known and not was_handed_in_again:
        retime(ledger, standing, filed, origin)
    else:
        again = replace(known[-1].received, origin=origin, is_superseded=False, is_placed=True, download="")
        ledger.add(again, id_key(student))
    return ""


def _keep_if_lost(ledger: Ledger, attempt: Attempt, data: bytes) -> None:
    if not ledger.has_file(attempt.received.file):
        ledger.keep(data)


def _is_new_time(found: Origin, known: Sequence[Attempt], standing: Standing, is_time_edited: bool) -> bool:
    """The folder holds the file of the `known` attempts, and `found` has the time that lies beside it."""
    if not found.system:
        return False
    times = [filed_origin(standing)]
    if not (is_time_edited and filed_attempt(standing) in known):
        # `collect --update` may fetch an old time again, and a run that was cut off may have left one.
        has_borrowed_time = any(attempt.is_plain and not attempt.received.is_superseded for attempt in known)
        lenders = standing.attempts if has_borrowed_time else known
        keys = {attempt.key for attempt in lenders}
        facts = standing.team.facts
        times += [receipt.origin for receipt in every(Received, facts) if receipt.key in keys]
        corrections = [retimed for retimed in every(Retimed, facts) if retimed.attempt in keys]
        times += [Origin(time=retimed.time, unread_time=retimed.unread_time) for retimed in corrections]
    zones = [read_time(date.due).tzinfo for date in every(DueDate, standing.team.class_facts) if date.due]
    return not any(_is_same_time(time, found, zones) for time in times)


def _is_same_time(known: Origin, found: Origin, zones: Sequence[tzinfo | None]) -> bool:
    """A time with no zone was written down in the due date's, which is one of `zones`, or else with none."""
    if not (known.time and found.time):
        return bool(known.unread_time) and known.unread_time == found.unread_time
    ours, theirs = datetime.fromisoformat(known.time), datetime.fromisoformat(found.time)
    if ours.tzinfo:
        return ours == theirs
    return found.timestamp == ours.isoformat(" ") or any(ours.replace(tzinfo=zone) == theirs for zone in zones)
