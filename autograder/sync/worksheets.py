"""Take in Moodle's grading worksheet: who each participant is, their team, and when they handed in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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
    #: By the number of each row, the id that this problem set knows its student by.
    students: Mapping[int, str]
    #: The rows that must not be given a grade, with the reason.
    closed: Mapping[int, str]
    notices: Sequence[str]


def take_in_worksheet(
    ledger: Ledger, sheet: Sheet, column: str | None = None, *, is_roster: bool = False, with_times: bool = True
) -> Worksheet:
    """Record what a worksheet says. Only one that is given as the roster moves anyone to another team."""
    place = moodle.grade_column(sheet, ledger.name, column)
    receipts = ledger.all_of(Received)
    # By the number on each upload, the name of its student or its group.
    upload_names = {
        student: receipt.origin.name for student, receipt in receipts if receipt.origin.system is System.MOODLE
    }
    group_column = moodle.group_column(sheet, place, upload_names)
    if group_column is None:
        numbers = ids_by_row(sheet, place, [receipt.student for _, receipt in receipts])
        worksheet = _take_in_individuals(ledger, sheet, _numbered_rows(sheet, place, numbers), upload_names)
    else:
        numbers = {row: participant(sheet.cell(row, place.id_columns[0])) for row in body(sheet, place)}
        rows = _numbered_rows(sheet, place, numbers)
        worksheet = _take_in_teams(ledger, sheet, rows, upload_names, group_column=group_column, may_move=is_roster)

    if is_roster:
        for student in worksheet.students.values():
            ledger.add_if_changed(Enrolled(student), id_key(student))
    if not with_times:
        return worksheet
    open_rows = {row: student for row, student in worksheet.students.items() if row not in worksheet.closed}
    notices = _take_in_times(ledger, sheet, place, open_rows)
    return replace(worksheet, notices=[*worksheet.notices, *notices])


def _numbered_rows(sheet: Sheet, place: GradeColumn, numbers: Mapping[int, str]) -> Sequence[Listing]:
    """The rows that have a participant's number. `numbers` has that of each row, or an empty text."""
    return listings(sheet, place.header_row, {row: number for row, number in numbers.items() if number})


def _take_in_individuals(
    ledger: Ledger, sheet: Sheet, rows: Sequence[Listing], upload_names: Mapping[str, str]
) -> Worksheet:
    _require_same_assignment(sheet, rows, upload_names)
    students = {listing.row: listing.student for listing in rows}
    return Worksheet(students, closed={}, notices=_identify(ledger, rows, students))


def _take_in_teams(
    ledger: Ledger,
    sheet: Sheet,
    rows: Sequence[Listing],
    upload_names: Mapping[str, str],
    *,
    group_column: int,
    may_move: bool,
) -> Worksheet:
    groups = {listing.row: sheet.cell(listing.row, group_column) for listing in rows}
    uploads = _uploads_by_group(sheet, upload_names, set(groups.values()))

    # Moodle puts everyone who has no group into one default group, which is not a team.
    default_group_names = {letters("Default group"), letters(upload_names.get(moodle.DEFAULT_GROUP, ""))}
    groups = {row: "" if letters(group) in default_group_names else group for row, group in groups.items()}
    uploads = {group: upload for group, upload in uploads.items() if upload != moodle.DEFAULT_GROUP}

    students = {listing.row: participant_id(id_key(listing.student)) for listing in rows}
    notices = _identify(ledger, rows, students)
    _identify_emailed(ledger, rows, uploads)

    closed = {} if may_move else _rows_in_other_groups(ledger, students, groups)
    members = [Member(students[listing.row], groups[listing.row]) for listing in rows if listing.row not in closed]
    members += [Member(upload, group, is_group_itself=True) for group, upload in uploads.items()]
    notices += join_groups(ledger, members)
    return Worksheet(students, closed, notices)


def _identify(ledger: Ledger, rows: Sequence[Listing], students: Mapping[int, str]) -> list[str]:
    """Link each participant's id in this problem set to the other ids in their row. Returns notices."""
    identities = []
    for listing in rows:
        main_id = local_id(ledger.name, id_key(students[listing.row]))
        identities.append(Identified((main_id, *listing.ids), listing.name))
    return identify_rows(ledger, identities)


def _identify_emailed(ledger: Ledger, rows: Sequence[Listing], uploads: Mapping[str, str]) -> None:
    """Link to its participant any file that was named by their number, before the groups were known."""
    emailed = {student for student, _ in ledger.all_of(Received)} - set(uploads.values())
    participants = {id_key(listing.student) for listing in rows}
    for number in emailed & participants:
        id_on_file = local_id(ledger.name, number)
        if id_on_file not in ledger.directory:
            ledger.add(Identified((local_id(ledger.name, participant_id(number)), id_on_file)))


def _require_same_assignment(sheet: Sheet, rows: Sequence[Listing], upload_names: Mapping[str, str]) -> None:
    """Another assignment's worksheet has other numbers, which would give each student's work to someone else."""
    in_download = {number: letters(name) for number, name in upload_names.items()}
    in_sheet = {id_key(listing.student): letters(listing.name) for listing in rows if listing.name}
    names_in_sheet = set(in_sheet.values())
    shared_numbers = in_download.keys() & in_sheet.keys()

    renumbered = []
    for number in shared_numbers:
        name = in_download[number]
        if name != in_sheet[number] and name in names_in_sheet:
            renumbered.append(number)
    if renumbered and len(renumbered) >= len(shared_numbers) / 2:
        raise CourseError(
            f"{sheet.name} gives {upload_names[min(renumbered)]} another number than the download does, so it seems to "
            "be another assignment's. Nothing was changed. Download it from the same assignment as the submissions."
        )


def _uploads_by_group(sheet: Sheet, upload_names: Mapping[str, str], groups: set[str]) -> dict[str, str]:
    """The id of each group's work, by the group's name in the worksheet."""
    groups_by_letters: dict[str, list[str]] = {}
    for group in sorted(groups):
        groups_by_letters.setdefault(letters(group), []).append(group)
    uploads: dict[str, str] = {}
    for upload, name in upload_names.items():
        matching_groups = groups_by_letters.get(letters(name))
        if not matching_groups:
            continue
        group = matching_groups[0]
        if len(matching_groups) > 1 or group in uploads:
            raise CourseError(
                f"Two groups have names like {name!r}, and the worksheet knows a group only by its name. Rename one in "
                "Moodle, then download the submissions and the worksheet again."
            )
        uploads[group] = upload
    if not uploads:
        raise CourseError(
            f"{sheet.name} is for a team assignment, but none of its groups is in the download. "
            "Download the worksheet from the same assignment as the submissions."
        )
    return uploads


def _rows_in_other_groups(ledger: Ledger, students: Mapping[int, str], groups: Mapping[int, str]) -> dict[int, str]:
    """The rows whose student the record has in another group, each with the reason that it gets no grade.

    A worksheet shows the groups as they were when it was downloaded, which may be long before or after the work.
    """
    closed = {}
    for row, student in students.items():
        before = earlier_group(ledger, Member(student, groups[row]))
        if before:
            closed[row] = (
                f"in the group {groups[row]!r} here, but {before!r} before. If this worksheet is right, give it "
                "to `mlr grade` as --roster. If not, enter their grade from grades.csv by hand"
            )
    return closed


def _take_in_times(ledger: Ledger, sheet: Sheet, place: GradeColumn, students: Mapping[int, str]) -> list[str]:
    """Record each student's extension, and when they handed in. Returns notices."""
    with_later_upload = []
    for row, times in read_times(sheet, place.header_row, list(students)).items():
        key = id_key(students[row])
        extension = latest(ExtendedInLms, ledger.own_facts(key)) or ExtendedInLms("")
        if times.extended_until > extension.until:
            ledger.add(ExtendedInLms(times.extended_until), key)
        if times.handed_in or times.minutes_late is not None:
            standing = ledger.standing(key)
            has_later_upload = _take_in_time(ledger, standing, times)
            if has_later_upload:
                with_later_upload.append(standing.person.label)
    if not with_later_upload:
        return []
    who = ", ".join(with_later_upload)
    return [f"Moodle shows a later upload than was graded, from {who}. Download the work again."]


def _take_in_time(ledger: Ledger, standing: Standing, times: Times) -> bool:
    """A row gives the time of the student's latest upload. Record it, if the last one that was downloaded has none.

    Returns whether the row shows an upload that is later than any that has been downloaded.
    """
    uploads = [attempt for attempt in standing.attempts if attempt.origin.system is System.MOODLE]
    if not uploads:
        return False
    last = _last_downloaded(standing, uploads)
    # Moodle's times have no zone, and the instructor's have one.
    has_time_from_instructor = last.origin.time and datetime.fromisoformat(last.origin.time).tzinfo
    if has_time_from_instructor:
        return False

    keys = {attempt.key for attempt in uploads}
    known_times = [retimed for retimed in every(Retimed, standing.team.facts) if retimed.attempt in keys]
    if times.handed_in:
        is_new = all(known.time < times.handed_in for known in known_times)
        if last.origin.time:
            return is_new
    else:
        is_new = all(known.minutes_late != times.minutes_late for known in known_times if known.minutes_late)
        if last.origin.time or last.origin.minutes_late is not None:
            return False
    if is_new:
        ledger.add(Retimed(attempt=last.key, time=times.handed_in, minutes_late=times.minutes_late), last.filed_under)
    return False


def _last_downloaded(standing: Standing, uploads: Sequence[Attempt]) -> Attempt:
    """The upload that was most recently in a download. It may be an old one that the student went back to."""
    by_key = {attempt.key: attempt for attempt in uploads}
    for fact in reversed(standing.team.facts):
        if isinstance(fact, Received) and fact.key in by_key:
            return by_key[fact.key]
        if isinstance(fact, ReceivedAgain) and fact.attempt in by_key:
            return by_key[fact.attempt]
    return uploads[-1]
