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
from autograder.records.standing import Standing
from autograder.reports.publish import Publication
from autograder.reports.summary import unanswered_partners
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.filed import filed_attempt
from autograder.tasks.people import find_student, looks_like_id
from autograder.tasks.problem_set import open_problem_set


@dataclass(frozen=True)
class Pairing:
    #: What was done, and what was left for the instructor.
    lines: Sequence[str]
    publication: Publication


def pair(course: Course, name: str, students: Sequence[str]) -> Pairing:
    """Make these students a team. If they have handed in different notebooks, that of the first of them counts."""
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        lines = []
        named = []
        for who in students:
            student, is_new = _find_or_enrol(ledger, who)
            named.append(student)
            if is_new:
                lines.append(
                    f"{who} is new to the class list. If that id is mistyped, use --undo and then `mlr withdraw`."
                )
        members = _without_repeats(named)
        if len(members) < 2:
            raise CourseError("Name two students, or give --named to accept the partners that notebooks name.")
        lines.append(_make_team(ledger, members))
        return Pairing(lines, open_set.publish())


def pair_as_named(course: Course, name: str) -> Pairing:
    """Accept each partner whom a notebook names, if they are known, named by nobody else, and have no other work."""
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        named_teams, lines = _teams_named_in_notebooks(ledger)
        keys_of_named_teams = [_keys(members) for members in named_teams]
        for members in named_teams:
            keys = _keys(members)
            is_team_already = keys <= set(ledger.teams.get(members[0].key, ()))  # as when each has named the other
            if is_team_already:
                continue
            is_named_by_another = any(other & keys and not other <= keys for other in keys_of_named_teams)
            was_paired_before = any(latest(Joined, ledger.own_facts(key)) for key in keys)
            if is_named_by_another or was_paired_before:
                lines.append(f"Not paired: {_labels(members)}. One of them is named by another, or was paired before.")
            elif _have_different_work(ledger, members):
                lines.append(f"Not paired: {_labels(members)}. They handed in different notebooks.")
            else:
                lines.append(_make_team(ledger, members))
        return Pairing(lines or ["No notebook names a partner who is not yet paired."], open_set.publish())


def unpair(course: Course, name: str, students: Sequence[str]) -> Pairing:
    """Each student leaves their team, with whatever they handed in. A partner whom their notebook names is declined."""
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        named = [find_student(ledger, who) for who in students]
        leaving = {person.key: person for person in named}
        standings = [ledger.standing(key) for key in leaving]
        if not any(len(standing.team.members) > 1 or unanswered_partners(standing) for standing in standings):
            raise CourseError(f"None of these students is paired in {name}.")
        for standing in standings:
            staying = [member for member in standing.team.members if member.key not in leaving]
            if len(staying) == 1 and not standing.team.group:  # one student is not a pair
                leaving[staying[0].key] = staying[0]
        for person in leaving.values():
            ledger.add(Joined(team=""), person.filed_under)
        lines = [f"{person.label} is not paired with anyone." for person in leaving.values()]
        return Pairing(lines, open_set.publish())


def _find_or_enrol(ledger: Ledger, who: str) -> tuple[Person, bool]:
    """The student, and whether they are new. Without a roster, we do not know of a partner who handed in nothing."""
    try:
        return find_student(ledger, who), False
    except NoSuchStudent:
        has_roster = any(enrolment.name for _, enrolment in ledger.all_of(Enrolled))
        if has_roster or not looks_like_id(who):
            raise
    ledger.add(Enrolled(folder_name(who)), id_key(who))
    return find_student(ledger, who), True


def _teams_named_in_notebooks(ledger: Ledger) -> tuple[list[list[Person]], list[str]]:
    """Each notebook's author with the partners that it names, and a line for each whose partner cannot be found."""
    teams = []
    problems = []
    for author in ledger.people().values():
        try:
            partners = [find_student(ledger, text) for text in unanswered_partners(ledger.standing(author.key))]
        except CourseError as problem:
            problems.append(f"Not paired: {author.label}. {problem}")
            continue
        members = _without_repeats([author, *partners])
        if len(members) > 1:
            teams.append(members)
    return teams, problems


def _own_work(ledger: Ledger, member: Person) -> Attempt | None:
    """The notebook that would count for this student alone, if they have one that can be read."""
    attempt = filed_attempt(ledger.standing(member.key))
    return attempt if attempt and not attempt.result.unreadable else None


def _have_different_work(ledger: Ledger, members: Sequence[Person]) -> bool:
    attempts = [_own_work(ledger, member) for member in members]
    return len({attempt.work for attempt in attempts if attempt}) > 1


def _make_team(ledger: Ledger, members: Sequence[Person]) -> str:
    """The notebook of the first member who has one counts for all. Returns a sentence that says so."""
    _require_free_to_join(ledger, members)
    with_work = [member for member in members if _own_work(ledger, member) or ledger.standing(member.key).team.group]
    first = with_work[0] if with_work else members[0]
    standing_before = ledger.standing(first.key)
    keys_before = _keys(standing_before.team.members)
    was_in_team = len(keys_before) > 1
    team = latest(Joined, ledger.own_facts(first.key)) if was_in_team else None
    if team is None:
        team = Joined(_new_team_name(members))

    # Naming a whole team again, with another member first, says that this member's notebook is the one to count.
    if _keys(members) <= keys_before:
        _choose_own_work(ledger, first, standing_before)
    for member in members:
        if was_in_team and member.key in keys_before:
            continue
        joined = Joined(
            team=team.team,
            group=team.group,
            is_group_itself=member.is_group or member.student == DEFAULT_GROUP,
            gives_way=bool(with_work) and member is not first,
        )
        ledger.add(joined, member.filed_under)

    holder = ledger.standing(first.key).holder
    if holder is None:
        return f"{_labels(members)} are a team. What one of them hands in will count for all."
    others = [member for member in members if member.key != holder.key]
    return f"The notebook of {holder.label} counts for {_labels(others)} too."


def _require_free_to_join(ledger: Ledger, members: Sequence[Person]) -> None:
    if len(members) > limits.TEAM_MEMBERS:
        raise CourseError(f"A team may have up to {limits.TEAM_MEMBERS} members.")
    keys = _keys(members)
    for member in members:
        for teammate in ledger.team(member.key).members:
            if teammate.key not in keys and not teammate.is_group:
                raise CourseError(
                    f"{member.label} is already paired with {teammate.label}. To make one team of them all, name "
                    f"{teammate.student} too. Otherwise first split those two up with --undo."
                )


def _choose_own_work(ledger: Ledger, member: Person, standing: Standing) -> None:
    """Let this member's notebook count for their team, unless that is settled already."""
    own_work = _own_work(ledger, member)
    if own_work is None:
        return
    is_unsettled = any(hold.cause is Cause.PARTNERS_DIFFER for hold in standing.holds)
    other_work_counts = standing.attempt is not None and standing.attempt.work != own_work.work
    if is_unsettled or other_work_counts:
        candidates = tuple(attempt.key for attempt in standing.attempts)
        ledger.add(Chose(own_work.key, candidates), own_work.filed_under)


def _new_team_name(members: Sequence[Person]) -> str:
    """It is safe to use such a name again, since anyone who is still in a team of that name is one of these members."""
    return f"pair {' '.join(sorted(_keys(members)))}"


def _keys(people: Sequence[Person]) -> set[str]:
    return {person.key for person in people}


def _without_repeats(people: Sequence[Person]) -> list[Person]:
    return list({person.key: person for person in people}.values())


def _labels(people: Sequence[Person]) -> str:
    return " and ".join(person.label for person in people)
