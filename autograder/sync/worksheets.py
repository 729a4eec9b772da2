"""Take in Moodle's grading worksheet: who each participant is, their team, and when they handed in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.lms import moodle
from autograder.lms.export import body, ids_by_row
from autograder.lms.moodle_times import Times, read_times
from autograder.lms.names import letters, participant
from autograder.lms.roster import Listing, listings
from autograder.lms.sheet import GradeColumn, Sheet
from autograder.records.attempts import Attempt
from autograder.records.directory import local_id
from autograder.records.facts import (
    Enrolled,
    ExtendedInLms,
    Identified,
    Received,
    ReceivedAgain,
    Retimed,
    every,
    latest,
)
from autograder.records.standing import Standing
from autograder.records.values import System
from autograder.storage.ledger import Ledger
from autograder.sync.groups import Member, earlier_group, join_groups
from autograder.sync.identities import identify_rows, participant_id


@dataclass(frozen=True)
class Worksheet:
    #: Each row, with the id that this problem set knows its student by.
    students: Mapping[int, str]
    #: The rows that must not be given a grade, with the reason.
    closed: Mapping[int, str]
    notices: Sequence[str]


def take_in_worksheet(
    ledger: Ledger, sheet: Sheet, column: str | None = None, *, is_roster: bool = False, with_times: bool = True
) -> Worksheet:
    """Only a worksheet that is given as the roster moves anyone to another team. Any other may be out of date."""
    place = moodle.grade_column(sheet, ledger.name, column)
    receipts = ledger.all_of(Received)
    names = {student: receipt.origin.name for student, receipt in receipts if receipt.origin.system is System.MOODLE}
    group_column = moodle.group_column(sheet, place, names)
    if group_column is None:
        numbers = ids_by_row(sheet, place, [receipt.student for _, receipt in receipts])
    else:
        numbers = {row: participant(sheet.cell(row, place.id_columns[0])) for row in body(sheet, place)}
    rows = listings(sheet, place.header_row, {row: number for row, number in numbers.items() if number})

    closed: dict[int, str] = {}
    if group_column is None:
        _refuse_another_assignments(sheet, rows, names)
        students = {listing.row: listing.student for listing in rows}
        notices = _identify(ledger, rows, students)
    else:
        groups = {listing.row: sheet.cell(listing.row, group_column) for listing in rows}
        uploads = _uploads_by_group(sheet, names, set(groups.values()))
        no_group = {letters("Default group"), letters(names.get(moodle.DEFAULT_GROUP, ""))}
        groups = {row: "" if letters(group) in no_group else group for row, group in groups.items()}
        uploads = {group: upload for group, upload in uploads.items() if upload != moodle.DEFAULT_GROUP}
        students = {listing.row: participant_id(id_key(listing.student)) for listing in rows}
        notices = _identify(ledger, rows, students)
        _identify_emailed(ledger, rows, uploads)
        if not is_roster:
            closed = _in_other_groups(ledger, students, groups)
        members = [Member(students[listing.row], groups[listing.row]) for listing in rows if listing.row not in closed]
        members += [Member(upload, group, is_group_itself=True) for group, upload in uploads.items()]
        notices += join_groups(ledger, members)
    for student in students.values() if is_roster else ():
        ledger.decide(Enrolled(student), id_key(student))
    if with_times:
        notices += _take_in_times(ledger, sheet, place, {row: students[row] for row in students if row not in closed})
    return Worksheet(students, closed, notices)


def _identify(ledger: Ledger, rows: Sequence[Listing], students: Mapping[int, str]) -> list[str]:
    main_ids = {row: local_id(ledger.name, id_key(student)) for row, student in students.items()}
    return identify_rows(ledger, [Identified((main_ids[listing.row], *listing.ids), listing.name) for listing in rows])


def _identify_emailed(ledger: Ledger, rows: Sequence[Listing], uploads: Mapping[str, str]) -> None:
    """A file that was named by a participant's number, before the groups were known."""
    emailed = {student for student, _ in ledger.all_of(Received)} - set(uploads.values())
    for number in emailed & {id_key(listing.student) for listing in rows}:
        if local_id(ledger.name, number) not in ledger.directory:
            ledger.add(Identified((local_id(ledger.name, participant_id(number)), local_id(ledger.name, number))))


def _refuse_another_assignments(sheet: Sheet, rows: Sequence[Listing], names: Mapping[str, str]) -> None:
    """Its numbers would tie each student's work to someone else."""
    uploaded = {student: letters(name) for student, name in names.items()}
    listed = {id_key(listing.student): letters(listing.name) for listing in rows if listing.name}
    in_both, listed_names = uploaded.keys() & listed.keys(), set(listed.values())
    elsewhere = [key for key in in_both if uploaded[key] != listed[key] and uploaded[key] in listed_names]
    if elsewhere and 2 * len(elsewhere) >= len(in_both):
        raise CourseError(
            f"{sheet.name} gives {names[min(elsewhere)]} another number than the download does, so it seems to be "
            "another assignment's. Nothing was changed. Download it from the same assignment as the submissions."
        )


def _uploads_by_group(sheet: Sheet, names: Mapping[str, str], groups: set[str]) -> dict[str, str]:
    """The id of each group's work, by the group's name in the worksheet."""
    spellings: dict[str, list[str]] = {}
    for group in sorted(groups):
        spellings.setdefault(letters(group), []).append(group)
    uploads: dict[str, str] = {}
    for upload, name in names.items():
        matching = spellings.get(letters(name), [])
        if len(matching) > 1 or (matching and uploads.setdefault(matching[0], upload) != upload):
            raise CourseError(
                f"Two groups have names like {name!r}, and the worksheet knows a group only by its name. Rename one in "
                "Moodle, then download the submissions and the worksheet again."
            )
    if not uploads:
        raise CourseError(
            f"{sheet.name} is for a team assignment, but none of its groups is in the download. "
            "Download the worksheet from the same assignment as the submissions."
        )
    return uploads


def _in_other_groups(ledger: Ledger, students: Mapping[int, str], groups: Mapping[int, str]) -> dict[int, str]:
    """A worksheet shows the groups as they were when it was downloaded, which may be long before or after the work."""
    closed = {}
    for row, student in students.items():
        if before := earlier_group(ledger, Member(student, groups[row])):
            closed[row] = (
                f"in the group {groups[row]!r} here, but {before!r} before. If this worksheet is right, give it "
                "to `mlr grade` as --roster. If not, enter their grade from grades.csv by hand"
            )
    return closed


def _take_in_times(ledger: Ledger, sheet: Sheet, place: GradeColumn, students: Mapping[int, str]) -> list[str]:
    behind = []
    for row, times in read_times(sheet, place.header_row, list(students)).items():
        key = id_key(students[row])
        granted = latest(ExtendedInLms, ledger.own_facts(key)) or ExtendedInLms("")
        if times.extended_until > granted.until:
            ledger.add(ExtendedInLms(times.extended_until), key)
        if times.handed_in or times.minutes_late is not None:
            standing = ledger.standing(key)
            if not _give_time(ledger, standing, times):
                behind.append(standing.person.label)
    if not behind:
        return []
    return [f"Moodle shows a later upload than was graded, from {', '.join(behind)}. Download the work again."]


def _give_time(ledger: Ledger, standing: Standing, times: Times) -> bool:
    """A row tells of the latest upload. False if that is later than any that has been downloaded."""
    uploads = [attempt for attempt in standing.attempts if attempt.origin.system is System.MOODLE]
    if not uploads:
        return True
    last = _last_downloaded(standing, uploads)
    keys = {attempt.key for attempt in uploads}
    known = [retimed for retimed in every(Retimed, standing.team.facts) if retimed.attempt in keys]
    if last.origin.time and datetime.fromisoformat(last.origin.time).tzinfo:  # which the instructor has given
        return True
    if times.handed_in:
        is_news = all(retimed.time < times.handed_in for retimed in known)
        has_time = bool(last.origin.time)
    else:
        is_news = all(retimed.minutes_late != times.minutes_late for retimed in known if retimed.minutes_late)
        has_time = bool(last.origin.time) or last.origin.minutes_late is not None
    if is_news and not has_time:
        ledger.add(Retimed(last.key, times.handed_in, minutes_late=times.minutes_late), last.filed_under)
    return not (is_news and has_time and times.handed_in)


def _last_downloaded(standing: Standing, uploads: Sequence[Attempt]) -> Attempt:
    by_key = {attempt.key: attempt for attempt in uploads}
    events = (fact for fact in reversed(standing.team.facts) if isinstance(fact, Received | ReceivedAgain))
    keys = (fact.key if isinstance(fact, Received) else fact.attempt for fact in events)
    return next((by_key[key] for key in keys if key in by_key), uploads[-1])
