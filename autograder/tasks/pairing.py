"""Record that students worked together, so that they are one team."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.lms.moodle import DEFAULT_GROUP
from autograder.records.attempts import Attempt
from autograder.records.facts import Chose, Enrolled, Joined, latest
from autograder.records.people import NoSuchStudent, Person
from autograder.records.reasons import Cause
from autograder.reports.publish import Publication
from autograder.reports.summary import unanswered_partners
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.filed import filed_attempt
from autograder.tasks.people import find_student, looks_like_id
from autograder.tasks.term import open_term


@dataclass(frozen=True)
class Paired:
    #: What was done, and what was left for the instructor.
    lines: Sequence[str]
    publication: Publication


def pair(course: Course, name: str, students: Sequence[str]) -> Paired:
    """If they have handed in different notebooks, that of the first of them counts."""
    with open_term(course, name) as term:
        lines: list[str] = []
        members = _distinct([_member(term.ledger, who, lines) for who in students])
        if len(members) < 2:
            raise CourseError("Name two students, or give --named to accept the partners that notebooks name.")
        lines.append(_join(term.ledger, members))
        return Paired(lines, term.publish())


def pair_as_named(course: Course, name: str) -> Paired:
    """Only where that is plain: the partner is known, is named by no other, and has no different work."""
    with open_term(course, name) as term:
        ledger, lines, claims = term.ledger, [], []
        for author in ledger.people().values():
            try:
                named = [find_student(ledger, text) for text in unanswered_partners(ledger.standing(author.key))]
            except CourseError as problem:
                lines.append(f"Not paired: {author.label}. {problem}")
                continue
            if len(members := _distinct([author, *named])) > 1:
                claims.append(members)
        claimed = [{member.key for member in members} for members in claims]
        for members, keys in zip(claims, claimed, strict=True):
            if set(ledger.teams.get(members[0].key, ())) >= keys:  # each has named the other
                continue
            is_contested = any(other & keys and not other <= keys for other in claimed)
            if is_contested or any(latest(Joined, ledger.own_facts(key)) for key in keys):
                lines.append(f"Not paired: {_listed(members)}. One of them is named by another, or was paired before.")
            elif len({attempt.work for member in members if (attempt := _own_work(ledger, member))}) > 1:
                lines.append(f"Not paired: {_listed(members)}. They handed in different notebooks.")
            else:
                lines.append(_join(ledger, members))
        return Paired(lines or ["No notebook names a partner who is not yet paired."], term.publish())


def unpair(course: Course, name: str, students: Sequence[str]) -> Paired:
    """Each leaves their team, with whatever they handed in. A partner whom their notebook names is declined."""
    with open_term(course, name) as term:
        ledger = term.ledger
        leaving = {person.key: person for person in (find_student(ledger, who) for who in students)}
        standings = [ledger.standing(key) for key in leaving]
        if not any(len(standing.team.members) > 1 or unanswered_partners(standing) for standing in standings):
            raise CourseError(f"None of these students is paired in {name}.")
        for standing in standings:
            staying = [member for member in standing.team.members if member.key not in leaving]
            if len(staying) == 1 and not standing.team.group:
                leaving[staying[0].key] = staying[0]
        for person in leaving.values():
            ledger.add(Joined(""), person.filed_under)
        return Paired([f"{person.label} is not paired with anyone." for person in leaving.values()], term.publish())


def _member(ledger: Ledger, who: str, lines: list[str]) -> Person:
    """Without a roster, nothing else has told us of a partner who handed in nothing."""
    try:
        return find_student(ledger, who)
    except NoSuchStudent:
        has_roster = any(enrolment.name for _, enrolment in ledger.all_of(Enrolled))
        if has_roster or not looks_like_id(who):
            raise
    ledger.add(Enrolled(folder_name(who)), id_key(who))
    lines.append(f"{who} is new to the class list. If that id is mistyped, use --undo and then `mlr withdraw`.")
    return find_student(ledger, who)


def _own_work(ledger: Ledger, member: Person) -> Attempt | None:
    """The notebook that would count for them alone, if they have one that can be read."""
    attempt = filed_attempt(ledger.standing(member.key))
    return attempt if attempt and not attempt.result.unreadable else None


def _join(ledger: Ledger, members: Sequence[Person]) -> str:
    if len(members) > limits.TEAM_MEMBERS:
        raise CourseError(f"A team may have up to {limits.TEAM_MEMBERS} members.")
    keys = {member.key for member in members}
    for member in members:
        for other in ledger.team(member.key).members:
            if other.key not in keys and not other.is_group:
                raise CourseError(
                    f"{member.label} is already paired with {other.label}. To make one team of them all, name "
                    f"{other.student} too. Otherwise first split those two up with --undo."
                )
    has_work = [member for member in members if _own_work(ledger, member) or ledger.standing(member.key).team.group]
    first = next(iter(has_work), members[0])
    before = ledger.standing(first.key)
    team_before = {member.key for member in before.team.members}
    joined = latest(Joined, ledger.own_facts(first.key))
    team = Joined(joined.team, joined.group) if joined and len(team_before) > 1 else Joined(_new_name(members))

    # Naming a whole team again, with another member first, says that this member's notebook is the one to count.
    own_work = _own_work(ledger, first)
    is_unsettled = any(hold.cause is Cause.PARTNERS_DIFFER for hold in before.holds)
    is_other_work = own_work is not None and before.attempt is not None and own_work.work != before.attempt.work
    if own_work and keys <= team_before and (is_unsettled or is_other_work):
        ledger.add(Chose(own_work.key, tuple(attempt.key for attempt in before.attempts)), own_work.filed_under)
    for member in members:
        if member.key not in team_before or len(team_before) == 1:
            gives_way = member is not first and bool(has_work)
            is_group = member.is_group or member.student == DEFAULT_GROUP
            ledger.add(Joined(team.team, team.group, is_group, gives_way), member.filed_under)

    holder = ledger.standing(first.key).holder
    if holder is None:
        return f"{_listed(members)} are a team. What one of them hands in will count for all."
    others = [member for member in members if member.key != holder.key]
    return f"The notebook of {holder.label} counts for {_listed(others)} too."


def _new_name(members: Sequence[Person]) -> str:
    """Whoever is still in an earlier team of this name is one of these members."""
    return f"pair {' '.join(sorted(member.key for member in members))}"


def _distinct(people: Sequence[Person]) -> list[Person]:
    return list({person.key: person for person in people}.values())


def _listed(people: Sequence[Person]) -> str:
    return " and ".join(person.label for person in people)
