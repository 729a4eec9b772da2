"""A person as the results show them, and which person an instructor means."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.records.directory import Directory, bare
from autograder.records.facts import Enrolled, Entry, Fact, Joined, Named, Promised, Received, every, latest
from autograder.records.values import System

_NEAR = 0.75
#: The kinds of fact that `person` reads.
DESCRIBING_KINDS = (Received, Enrolled, Named, Joined)


@dataclass(frozen=True)
class Person:
    #: The id that the results and their folders show.
    student: str
    name: str = ""
    #: Their key in the directory.
    key: str = ""
    #: The id to file a new fact about them under.
    filed_under: str = ""
    #: A group in Moodle has an id and hands in work, but gets no grade of its own.
    is_group: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student


class NoSuchStudent(CourseError):
    pass


def person(key: str, entries: Sequence[Entry], directory: Directory) -> Person:
    """`entries` are those about this person in one problem set."""
    facts = [entry.fact for entry in entries]
    student, filed_under = _shown_id(entries) or (bare(key), key)
    joined = latest(Joined, facts)
    is_group = joined is not None and joined.is_group_itself
    return Person(student, _name(facts, directory.name(key)), key, filed_under, is_group)


def _shown_id(entries: Sequence[Entry]) -> tuple[str, str] | None:
    """The id from the most trusted source, as it was first spelled, and what it was filed under."""
    spellings: dict[str, str] = {}
    candidates = []
    for entry in entries:
        if isinstance(entry.fact, Received | Enrolled | Named):
            spellings.setdefault(entry.student, entry.fact.student)
            candidates.append((_trust(entry.fact), entry.number, entry.student))
    if not candidates:
        return None
    *_, filed_under = max(candidates)
    return spellings[filed_under], filed_under


def _trust(fact: Received | Enrolled | Named) -> int:
    if isinstance(fact, Named):
        return 1
    if isinstance(fact, Enrolled):
        return 3
    if fact.origin.is_anonymous:
        return 0
    return {System.NONE: 2, System.NBGRADER: 4}.get(fact.origin.system, 5)


def _name(facts: Sequence[Fact], name_in_sheet: str) -> str:
    """The roster's name comes first, then nbgrader's, then a grade sheet's, then the download's."""
    names = [
        *(receipt.origin.name for receipt in every(Received, facts)),
        name_in_sheet,
        *(f"{named.first} {named.last}".strip() for named in every(Named, facts)),
        *(enrolment.name for enrolment in every(Enrolled, facts)),
    ]
    return next(filter(None, reversed(names)), "")


def find_by_name(text: str, known: Collection[Person]) -> Person:
    matches = answering_to(text, known)
    if len(matches) > 1:
        raise several_students(text, matches)
    if not matches:
        near = [candidate for candidate in known if is_near(text, candidate)]
        advice = f"Near matches: {listed(near)}." if near else "Check it, or grade their work or a --roster first."
        raise NoSuchStudent(f"No student has the id or name {text!r}. {advice}")
    return matches[0]


def answering_to(text: str, known: Collection[Person]) -> list[Person]:
    """By a whole name, or failing that by whole words of one: Ann is not Joanna."""
    if not re.search(r"[^\W\d_]", text):
        return []
    words = set(words_of(text))
    return called(text, known) or [candidate for candidate in known if words <= set(words_of(candidate.name))]


def several_students(text: str, matches: Iterable[Person]) -> CourseError:
    return CourseError(f"{text!r} could be several students. Give one of their ids: {listed(matches)}.")


def called(name: str, known: Iterable[Person]) -> list[Person]:
    """Those whose whole name this is. Canvas joins its words, surname first."""
    spellings = spellings_of(name)
    return [candidate for candidate in known if "".join(words_of(candidate.name)) in spellings]


def spellings_of(name: str) -> set[str]:
    """The name's words run together, starting from each in turn."""
    words = words_of(name)
    return {"".join([*words[start:], *words[:start]]) for start in range(len(words))}


def is_near(text: str, candidate: Person) -> bool:
    typed = "".join(words_of(text))
    name = words_of(candidate.name)
    forms = filter(None, ["".join(words_of(candidate.student)), "".join(name), *name])
    return bool(typed) and any(typed in form or SequenceMatcher(None, typed, form).ratio() >= _NEAR for form in forms)


def open_promises(facts: Sequence[Fact]) -> list[Promised]:
    """The extensions that have yet to find their student."""
    last = {(id_key(promise.who), promise.is_for_all_sets): promise for promise in every(Promised, facts)}
    return [promise for promise in last.values() if promise.extension.is_active]


def words_of(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", unaccented.casefold())


def listed(people: Iterable[Person]) -> str:
    return ", ".join(person.label for person in list(people)[:10])
