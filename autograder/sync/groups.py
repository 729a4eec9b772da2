"""Record the groups of Canvas and Moodle as teams."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.lms import canvas
from autograder.lms.names import letters
from autograder.lms.roster import Listing
from autograder.lms.sheet import Sheet
from autograder.records.directory import bare
from autograder.records.facts import Enrolled, GroupWork, Identified, Joined, Received, latest
from autograder.records.values import System
from autograder.storage.ledger import Ledger
from autograder.sync.identities import identify_rows


@dataclass(frozen=True)
class Member:
    student: str
    #: Empty if they are in no group.
    group: str
    is_group_itself: bool = False


def join_groups(ledger: Ledger, members: Sequence[Member]) -> list[str]:
    """What the instructor has decided with `mlr pair` stands. Returns notices."""
    sizes = Counter(member.group.casefold() for member in members if member.group)
    for group, size in sizes.most_common(1):
        if size > limits.TEAM_MEMBERS:
            raise CourseError(f"The group {group!r} has over {limits.TEAM_MEMBERS} members. Check the file.")
    notices = []
    for member in members:
        key = id_key(member.student)
        facts = ledger.own_facts(key)
        before = latest(Joined, facts)
        if member.group and not member.is_group_itself and not (latest(Enrolled, facts) or latest(Received, facts)):
            ledger.add(Enrolled(member.student), key)
        if before and not before.group:
            if member.group:
                notices.append(f"{member.student} is in the group {member.group!r}, but stays as `mlr pair` left them.")
        elif not member.group:
            if before and before.team:
                ledger.add(Joined("", before.group), key)
        elif before is None or before.team != _team_name(member.group):
            ledger.add(Joined(_team_name(member.group), member.group, member.is_group_itself), key)
    return notices


def earlier_group(ledger: Ledger, member: Member) -> str:
    """The group that the record has this student in, if that is another."""
    joined = latest(Joined, ledger.own_facts(id_key(member.student)))
    return joined.group if joined and joined.team and joined.group.casefold() != member.group.casefold() else ""


def take_in_canvas_groups(ledger: Ledger, sheet: Sheet, *, may_move: bool) -> list[str]:
    """`sheet` is the group set's CSV, which shows the groups as they were when it was downloaded. Returns notices."""
    rows = canvas.read_groups(sheet)
    listed = [Identified(tuple(filter(None, (id_key(row.student), *row.ids))), row.name) for row, _ in rows]
    notices = identify_rows(ledger, listed)
    members = [Member(_canvas_id(ledger, row), group) for row, group in rows]
    _refuse_misfit(ledger, sheet, members)
    moved = [member.student for member in members if earlier_group(ledger, member)]
    if moved and not may_move:
        raise CourseError(
            f"{sheet.name} has {', '.join(moved[:10])} in other groups than {ledger.name} had. Nothing was changed. If "
            f"the groups have changed since, leave out --groups. If this file is right, give it to `mlr grade` first."
        )
    if moved:
        notices.append(f"{sheet.name} has moved {', '.join(moved)} to other groups in {ledger.name}.")
    ledger.decide(GroupWork(True))
    return notices + join_groups(ledger, members)


def dissolve_groups(ledger: Ledger) -> None:
    """The instructor says that this is not group work."""
    ledger.decide(GroupWork(False))
    last = {ledger.key(student): (student, joined) for student, joined in ledger.all_of(Joined)}
    for student, joined in last.values():
        if joined.team and joined.group:
            ledger.add(Joined("", joined.group), student)


def unconfirmed_group(ledger: Ledger, names: dict[str, str]) -> str:
    """The name of what seems to be a group in Canvas, unless the instructor has said. `names` are people's, by key."""
    if ledger.has_any(GroupWork):
        return ""
    return canvas.looks_like_group_work([(name, names.get(key, "")) for key, name in canvas_uploads(ledger).items()])


def canvas_uploads(ledger: Ledger) -> dict[str, str]:
    """The name on each uploader's latest file, by their key."""
    receipts = [(student, receipt.origin) for student, receipt in ledger.all_of(Received)]
    named = [(student, origin) for student, origin in receipts if origin.system is System.CANVAS and origin.name]
    return {ledger.key(student): origin.name for student, origin in named}


def _team_name(group: str) -> str:
    return f"group {group.casefold()}"


def _canvas_id(ledger: Ledger, row: Listing) -> str:
    """A row may have only a login, which an earlier sheet has matched to Canvas's id."""
    if row.student:
        return row.student
    ids = [student_id for student_id in ledger.directory.course_wide_ids(row.ids[0]) if student_id == bare(student_id)]
    if not ids:
        raise CourseError(f"Nobody is known by the number {bare(row.ids[0])}. Give a file that has canvas_user_id.")
    return max(ids, key=str.isdigit)


def _refuse_misfit(ledger: Ledger, sheet: Sheet, members: Sequence[Member]) -> None:
    """Each group's work must be under one of its own members, and under the one name."""
    group_of = {ledger.key(id_key(member.student)): member.group for member in members}
    groups = {letters(group): group for group in group_of.values() if group}
    if not groups:
        raise CourseError(f"{sheet.name} puts nobody in a group. Download the CSV of the assignment's own group set.")
    uploaders = {ledger.key(student) for student, _ in ledger.all_of(Received)}
    if not uploaders & group_of.keys():
        raise CourseError(f"Nobody in {sheet.name} has handed in {ledger.name}. Download it from the same course.")
    first_upload: dict[str, tuple[str, str]] = {}
    for key in sorted(canvas_uploads(ledger).keys() & group_of.keys()):
        standing, group = ledger.standing(key), group_of[key]
        uploads = [attempt for attempt in standing.own_attempts if attempt.origin.name and not attempt.is_retracted]
        if not uploads or standing.is_withdrawn:
            continue
        student, name = standing.person.student, letters(uploads[-1].origin.name)
        if name in groups and name != letters(group):
            raise CourseError(
                f"The work of the group {groups[name]!r} is under {student}, whom {sheet.name} puts in "
                f"{repr(group) if group else 'no group'}. Nothing was changed. Give the groups as they were when the "
                "work was handed in. Or, if that group has handed in again, take this work back with `mlr retract`."
            )
        other, other_name = first_upload.setdefault(group.casefold(), (student, name))
        if group and other_name != name:
            raise CourseError(
                f"{other} and {student} are in one group, and each has work. If they are graded one by one, leave "
                "out --groups. If not, take back the work that does not count with `mlr retract`."
            )
