"""Who the students are, and which of them an instructor means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from autograder.errors import CourseError
from autograder.grading.submission import System
from autograder.ids import id_key
from autograder.records.facts import Enrolled, Extended, Fact, Identified, Named, Promised, Received, every
from autograder.records.ledger import Ledger

_NEAR = 0.75


@dataclass(frozen=True)
class Person:
    #: The id, as their folders spell it.
    student: str
    name: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student


class NoSuchStudent(CourseError):
    pass


def person(facts: Sequence[Fact]) -> Person:
    """The roster's name comes first, then nbgrader's, then the download's."""
    received, enrolled, named = every(Received, facts), every(Enrolled, facts), every(Named, facts)
    known = [each for each in received if not each.origin.is_anonymous]
    ids = [each.student for each in known] + [each.student for each in enrolled] + [each.student for each in named]
    names = [
        *(each.origin.name for each in received),
        *(f"{each.first} {each.last}".strip() for each in named),
        *(each.name for each in enrolled),
    ]
    ids += [each.student for each in received]
    identities = {each.student for each in every(Identified, facts)}
    student = next(iter([each for each in ids if id_key(each) in identities] or ids), "")
    return Person(student, next(filter(None, reversed(names)), ""))


def people(ledger: Ledger, *, everywhere: bool = False) -> dict[str, Person]:
    """By key. With `everywhere`, those of other problem sets too, unless their ids hold for one set only."""
    about: dict[str, list[Fact]] = {}
    for kind in (Received, Enrolled, Named, Identified):
        for key, fact in ledger.all_of(kind, everywhere=everywhere):
            about.setdefault(ledger.key(key), []).append(fact)
    if everywhere:
        about = {key: facts for key, facts in about.items() if not any(map(_is_for_one_set, every(Received, facts)))}
    return {key: person(facts) for key, facts in about.items()}


def find_person(text: str, known: Mapping[str, Person]) -> Person:
    """By id, by whole name, or by whole words of a name: Ann is not Joanna."""
    if id_key(text) in known:
        return known[id_key(text)]
    words = _words(text) if re.search(r"[^\W\d_]", text) else []
    matches = _called(words, known)
    matches = matches or [each for each in known.values() if words and set(words) <= set(_words(each.name))]
    if len(matches) > 1:
        raise CourseError(f"{text!r} could be several students. Give one of their ids: {_listed(matches)}.")
    if not matches:
        near = [each for each in known.values() if is_near(text, each)]
        advice = f"Near matches: {_listed(near)}." if near else "Check it, or grade their work or a --roster first."
        raise NoSuchStudent(f"No student has the id or name {text!r}. {advice}")
    return matches[0]


def is_near(text: str, who: Person) -> bool:
    typed = "".join(_words(text))
    forms = filter(None, ["".join(_words(who.student)), "".join(_words(who.name)), *_words(who.name)])
    return bool(typed) and any(typed in form or SequenceMatcher(None, typed, form).ratio() >= _NEAR for form in forms)


def open_promises(facts: Sequence[Fact]) -> dict[str, Extended]:
    """The extensions that have yet to find their student, by the id that was typed."""
    last = {id_key(each.who): each for each in every(Promised, facts)}
    return {each.who: each.extension for each in last.values() if each.extension.is_active}


def keep_promises(ledger: Ledger) -> None:
    """Give each such extension to its student, if they are now known."""
    promises = open_promises(ledger.facts())
    known = people(ledger) if promises else {}
    for who, extension in promises.items():
        # One word of a name is not enough, as it may be the id of someone who has yet to hand in.
        matches = [known[id_key(who)]] if id_key(who) in known else _called(_words(who), known)
        if len(matches) == 1:
            ledger.add(extension, matches[0].student)
            ledger.add(Promised(who, Extended()))


def _called(words: Sequence[str], known: Mapping[str, Person]) -> list[Person]:
    """Those whose whole name this is. Canvas joins its words, surname first."""
    spellings = {"".join([*words[i:], *words[:i]]) for i in range(len(words))}
    return [each for each in known.values() if each.name and "".join(_words(each.name)) in spellings]


def _is_for_one_set(received: Received) -> bool:
    return received.origin.system is System.MOODLE or received.origin.is_anonymous


def _words(text: str) -> list[str]:
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", unaccented.casefold())


def _listed(found: Iterable[Person]) -> str:
    return ", ".join(each.label for each in list(found)[:10])
