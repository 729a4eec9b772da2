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
    """A student, and the group that a sheet puts them in."""

    student: str
    #: Empty if they are in no group.
    group: str
    #: Moodle files a team's work under an id of the group's own, which is listed as a member too.
    is_group_itself: bool = False


def join_groups(ledger: Ledger, members: Sequence[Member]) -> list[str]:
    """Put each member in their group, unless the instructor has decided otherwise with `mlr pair`. Returns notices."""
    sizes = Counter(member.group.casefold() for member in members if member.group)
    for group, size in sizes.most_common(1):
        if size > limits.TEAM_MEMBERS:
            raise CourseError(f"The group {group!r} has over {limits.TEAM_MEMBERS} members. Check the file.")

    notices = []
    for member in members:
        key = id_key(member.student)
        facts = ledger.own_facts(key)
        is_known = latest(Enrolled, facts) or latest(Received, facts)
        if member.group and not member.is_group_itself and not is_known:
            ledger.add(Enrolled(member.student), key)

        before = latest(Joined, facts)
        was_set_by_instructor = before is not None and not before.group
        if was_set_by_instructor:
            if member.group:
                notices.append(f"{member.student} is in the group {member.group!r}, but stays as `mlr pair` left them.")
        elif member.group:
            team = _team_name(member.group)
            if before is None or before.team != team:
                ledger.add(Joined(team=team, group=member.group, is_group_itself=member.is_group_itself), key)
        elif before and before.team:  # they have left their group
            ledger.add(Joined(team="", group=before.group), key)
    return notices


def earlier_group(ledger: Ledger, member: Member) -> str:
    """The group that the record has this student in, if it differs from `member.group`. Otherwise empty."""
    joined = latest(Joined, ledger.own_facts(id_key(member.student)))
    if joined is None or not joined.team:
        return ""
    return joined.group if joined.group.casefold() != member.group.casefold() else ""


def take_in_canvas_groups(ledger: Ledger, sheet: Sheet, *, may_move: bool) -> list[str]:
    """Record the groups in a group set's CSV from Canvas. Returns notices for the instructor.

    The CSV shows the groups as they were when it was downloaded, so it may move students only with `may_move`.
    """
    rows = canvas.read_groups(sheet)
    notices = identify_rows(ledger, [_identity_in(row) for row, _ in rows])
    members = [Member(_canvas_id(ledger, row), group) for row, group in rows]
    _require_groups_match_uploads(ledger, sheet, members)
    moved = [member.student for member in members if earlier_group(ledger, member)]
    if moved and not may_move:
        raise CourseError(
            f"{sheet.name} has {', '.join(moved[:10])} in other groups than {ledger.name} had. Nothing was changed. If "
            f"the groups have changed since, leave out --groups. If this file is right, give it to `mlr grade` first."
        )
    if moved:
        notices.append(f"{sheet.name} has moved {', '.join(moved)} to other groups in {ledger.name}.")
    ledger.add_if_changed(GroupWork(True))
    return notices + join_groups(ledger, members)


def dissolve_groups(ledger: Ledger) -> None:
    """Record that this is not group work, and take everyone out of their LMS's group. Pairs stay."""
    ledger.add_if_changed(GroupWork(False))
    latest_joins = {ledger.key(student): (student, joined) for student, joined in ledger.all_of(Joined)}
    for student, joined in latest_joins.values():
        if joined.team and joined.group:
            ledger.add(Joined(team="", group=joined.group), student)


def unconfirmed_group(ledger: Ledger, names: dict[str, str]) -> str:
    """The name on an upload that seems to be a Canvas group's, if the instructor has not said whether it is.

    `names` has each person's own name, by their key.
    """
    if ledger.has_any(GroupWork):
        return ""
    name_pairs = [(name_on_file, names.get(key, "")) for key, name_on_file in canvas_uploads(ledger).items()]
    return canvas.looks_like_group_work(name_pairs)


def canvas_uploads(ledger: Ledger) -> dict[str, str]:
    """The name on each uploader's latest file, by their key."""
    names = {}
    for student, receipt in ledger.all_of(Received):
        if receipt.origin.system is System.CANVAS and receipt.origin.name:
            names[ledger.key(student)] = receipt.origin.name
    return names


def _team_name(group: str) -> str:
    return f"group {group.casefold()}"


def _identity_in(row: Listing) -> Identified:
    ids = [student_id for student_id in (id_key(row.student), *row.ids) if student_id]
    return Identified(tuple(ids), row.name)


def _canvas_id(ledger: Ledger, row: Listing) -> str:
    """A row may have only a login, which an earlier sheet has matched to Canvas's id."""
    if row.student:
        return row.student
    ids = [student_id for student_id in ledger.directory.course_wide_ids(row.ids[0]) if student_id == bare(student_id)]
    if not ids:
        raise CourseError(f"Nobody is known by the number {bare(row.ids[0])}. Give a file that has canvas_user_id.")
    numbers = [student_id for student_id in ids if student_id.isdigit()]
    return numbers[0] if numbers else ids[0]


def _require_groups_match_uploads(ledger: Ledger, sheet: Sheet, members: Sequence[Member]) -> None:
    """Each group's work must be filed under one of its own members, and all of it must have the same name."""
    group_by_key = {ledger.key(id_key(member.student)): member.group for member in members}
    group_by_letters = {letters(group): group for group in group_by_key.values() if group}
    if not group_by_letters:
        raise CourseError(f"{sheet.name} puts nobody in a group. Download the CSV of the assignment's own group set.")
    uploaders = {ledger.key(student) for student, _ in ledger.all_of(Received)}
    if uploaders.isdisjoint(group_by_key):
        raise CourseError(f"Nobody in {sheet.name} has handed in {ledger.name}. Download it from the same course.")

    first_upload_by_group: dict[str, tuple[str, str]] = {}
    for key in sorted(canvas_uploads(ledger).keys() & group_by_key.keys()):
        standing = ledger.standing(key)
        uploads = [attempt for attempt in standing.own_attempts if attempt.origin.name and not attempt.is_retracted]
        if not uploads or standing.is_withdrawn:
            continue
        student = standing.person.student
        group = group_by_key[key]
        name_on_file = letters(uploads[-1].origin.name)

        is_other_groups_work = name_on_file in group_by_letters and name_on_file != letters(group)
        if is_other_groups_work:
            raise CourseError(
                f"The work of the group {group_by_letters[name_on_file]!r} is under {student}, whom {sheet.name} puts "
                f"in {repr(group) if group else 'no group'}. Nothing was changed. Give the groups as they were when "
                "the work was handed in. Or, if that group has handed in again, take this work back with `mlr retract`."
            )
        first_student, first_name_on_file = first_upload_by_group.setdefault(group.casefold(), (student, name_on_file))
        if group and first_name_on_file != name_on_file:
            raise CourseError(
                f"{first_student} and {student} are in one group, and each has work. If they are graded one by one, "
                "leave out --groups. If not, take back the work that does not count with `mlr retract`."
            )
