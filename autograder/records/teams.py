"""Work belongs to a team, which usually has one member. Pairs, Canvas groups and Moodle teams are all teams."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.records.directory import Directory
from autograder.records.facts import Entry, Fact, Joined
from autograder.records.people import Person, person


@dataclass(frozen=True)
class MemberFact:
    member: Person
    entry: Entry
    #: It is from before this member gave way to a partner's notebook.
    is_set_aside: bool

    @property
    def fact(self) -> Fact:
        return self.entry.fact


@dataclass(frozen=True)
class Team:
    #: The member who was asked about comes first.
    members: Sequence[Person]
    #: Its name in Canvas or Moodle, if it is a group there.
    group: str
    class_facts: Sequence[Fact]
    #: About any of the members, in the order of the record.
    member_facts: Sequence[MemberFact]

    @cached_property
    def facts(self) -> list[Fact]:
        """All that the members share. What was set aside comes first, so that anything else overrules it."""
        ordered = sorted(self.member_facts, key=lambda member_fact: not member_fact.is_set_aside)
        return [member_fact.fact for member_fact in ordered]

    def facts_of(self, *members: Person) -> list[Fact]:
        return [member_fact.fact for member_fact in self.member_facts if member_fact.member in members]


def memberships(entries: Iterable[Entry], problem_set: str, directory: Directory) -> dict[str, Entry]:
    """The latest `Joined` of each person who has one, by their key."""
    return {directory.key(entry.student, problem_set): entry for entry in entries if isinstance(entry.fact, Joined)}


def teams(entries: Iterable[Entry], problem_set: str, directory: Directory) -> dict[str, list[str]]:
    """The keys of a whole team, by the key of each member. Those who have joined none are left out."""
    by_name: dict[str, list[str]] = {}
    for key, entry in memberships(entries, problem_set, directory).items():
        if isinstance(entry.fact, Joined) and entry.fact.team:
            by_name.setdefault(entry.fact.team, []).append(key)
    return {key: keys for keys in by_name.values() for key in keys}


def team_of(student: str, entries: Sequence[Entry], problem_set: str, directory: Directory) -> Team:
    """Pick out the facts about the class, and about this student and their teammates under any of their ids."""
    own_key = directory.key(student, problem_set)
    teammates = [key for key in teams(entries, problem_set, directory).get(own_key, ()) if key != own_key]
    by_member: dict[str, list[Entry]] = {key: [] for key in (own_key, *teammates)}
    class_facts = []
    for entry in entries:
        if not entry.student:
            class_facts.append(entry.fact)
        elif (key := directory.key(entry.student, problem_set)) in by_member:
            by_member[key].append(entry)

    members, member_facts, group = [], [], ""
    for key, own_entries in by_member.items():
        members.append(member := person(key, own_entries, directory))
        gave_way_at = 0
        for entry in own_entries:
            if isinstance(entry.fact, Joined):
                gave_way_at = entry.number if entry.fact.gives_way and teammates else 0
                group = entry.fact.group if key == own_key else group
        member_facts += [MemberFact(member, entry, entry.number < gave_way_at) for entry in own_entries]
    member_facts.sort(key=lambda member_fact: member_fact.entry.number)
    return Team(members, group, class_facts, member_facts)
