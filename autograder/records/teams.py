"""Work belongs to a team, which usually has one member. Pairs, Canvas groups and Moodle teams are all teams."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.records.directory import Directory
from autograder.records.facts import Entry, Fact, Joined, latest
from autograder.records.people import Person, person


@dataclass(frozen=True)
class MemberFact:
    """A fact about one member of a team."""

    member: Person
    entry: Entry
    #: The fact is from before a partner's notebook took the place of this member's own.
    is_set_aside: bool

    @property
    def fact(self) -> Fact:
        return self.entry.fact


@dataclass(frozen=True, kw_only=True)
class Team:
    #: The member who was asked about comes first.
    members: Sequence[Person]
    #: The team's name in Canvas or Moodle, if it is a group there.
    group: str
    class_facts: Sequence[Fact]
    #: The facts about any of the members, in the order of the record.
    member_facts: Sequence[MemberFact]

    @cached_property
    def facts(self) -> list[Fact]:
        """The facts about all the members. Those that were set aside come first, so that any other overrules them."""
        set_aside = [member_fact.fact for member_fact in self.member_facts if member_fact.is_set_aside]
        return set_aside + self.facts_not_set_aside

    @cached_property
    def facts_not_set_aside(self) -> list[Fact]:
        return [member_fact.fact for member_fact in self.member_facts if not member_fact.is_set_aside]

    def facts_of(self, *members: Person) -> list[Fact]:
        """The facts about these members alone, in the order of the record."""
        return [member_fact.fact for member_fact in self.member_facts if member_fact.member in members]


def teams(entries: Iterable[Entry], problem_set: str, directory: Directory) -> dict[str, list[str]]:
    """The keys of a whole team, by the key of each member. People who are in no team are left out."""
    team_names = {}
    for entry in entries:
        if isinstance(entry.fact, Joined):
            team_names[directory.key(entry.student, problem_set)] = entry.fact.team

    members_by_name: dict[str, list[str]] = {}
    for key, name in team_names.items():
        if name:
            members_by_name.setdefault(name, []).append(key)
    return {key: members_by_name[name] for key, name in team_names.items() if name}


def team_of(student: str, entries: Sequence[Entry], problem_set: str, directory: Directory) -> Team:
    """Pick out the facts about the class, and about this student and their teammates under any of their ids."""
    own_key = directory.key(student, problem_set)
    team_keys = teams(entries, problem_set, directory).get(own_key, [])
    teammates = [key for key in team_keys if key != own_key]

    class_facts = []
    entries_by_key: dict[str, list[Entry]] = {key: [] for key in (own_key, *teammates)}
    for entry in entries:
        if not entry.student:
            class_facts.append(entry.fact)
            continue
        key = directory.key(entry.student, problem_set)
        if key in entries_by_key:
            entries_by_key[key].append(entry)

    members = []
    member_facts = []
    for key, member_entries in entries_by_key.items():
        member = person(key, member_entries, directory)
        members.append(member)
        set_aside_before = _set_aside_before(member_entries) if teammates else 0
        for entry in member_entries:
            member_facts.append(MemberFact(member, entry, is_set_aside=entry.number < set_aside_before))
    member_facts.sort(key=lambda member_fact: member_fact.entry.number)

    joined = latest(Joined, [entry.fact for entry in entries_by_key[own_key]])
    group = joined.group if joined else ""
    return Team(members=members, group=group, class_facts=class_facts, member_facts=member_facts)


def _set_aside_before(member_entries: Sequence[Entry]) -> int:
    """The number of the entry in which a partner's notebook took the place of this member's. 0 if none has."""
    for entry in reversed(member_entries):
        if isinstance(entry.fact, Joined):
            return entry.number if entry.fact.gives_way else 0
    return 0
