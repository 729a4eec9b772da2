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

#: How similar two spellings must be, from 0 to 1, for one to pass as a mistyping of the other.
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
    #: The id under which to file a new fact about them.
    filed_under: str = ""
    #: A group in Moodle has an id and hands in work, but gets no grade of its own.
    is_group: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student


class NoSuchStudent(CourseError):
    pass


def person(key: str, entries: Sequence[Entry], directory: Directory) -> Person:
    """The person with this key, from the entries about them in one problem set."""
    facts = [entry.fact for entry in entries]
    student, filed_under = _most_trusted_id(entries) or (bare(key), key)
    joined = latest(Joined, facts)
    return Person(
        student=student,
        name=_best_name(facts, directory.name(key)),
        key=key,
        filed_under=filed_under,
        is_group=joined is not None and joined.is_group_itself,
    )


def _most_trusted_id(entries: Sequence[Entry]) -> tuple[str, str] | None:
    """The latest id from the most trusted source: as it was first spelled, and as it was filed."""
    first_spellings: dict[str, str] = {}
    candidates = []
    for entry in entries:
        if isinstance(entry.fact, Received | Enrolled | Named):
            first_spellings.setdefault(entry.student, entry.fact.student)
            candidates.append((_trust(entry.fact), entry.number, entry.student))
    if not candidates:
        return None
    _, _, filed_under = max(candidates)
    return first_spellings[filed_under], filed_under


def _trust(fact: Received | Enrolled | Named) -> int:
    """How far the id in this fact is trusted, from 0 for an anonymous upload to 5 for any other upload to an LMS."""
    if isinstance(fact, Named):
        return 1
    if isinstance(fact, Enrolled):
        return 3
    if fact.origin.is_anonymous:
        return 0
    if fact.origin.system is System.NONE:
        return 2
    if fact.origin.system is System.NBGRADER:
        return 4
    return 5


def _best_name(facts: Sequence[Fact], name_in_sheet: str) -> str:
    """The roster's name is preferred, then nbgrader's, then a grade sheet's, and then the download's."""
    in_downloads = [receipt.origin.name for receipt in every(Received, facts)]
    in_nbgrader = [f"{named.first} {named.last}".strip() for named in every(Named, facts)]
    in_rosters = [enrolment.name for enrolment in every(Enrolled, facts)]
    best_last = [name for name in (*in_downloads, name_in_sheet, *in_nbgrader, *in_rosters) if name]
    return best_last[-1] if best_last else ""


def find_by_name(text: str, known: Collection[Person]) -> Person:
    """The one person whom `text` names. Raises an error for the instructor if there are none, or several."""
    matches = matching_name(text, known)
    if len(matches) > 1:
        raise several_students(text, matches)
    if not matches:
        near = [candidate for candidate in known if is_near(text, candidate)]
        advice = f"Near matches: {listed(near)}." if near else "Check it, or grade their work or a --roster first."
        raise NoSuchStudent(f"No student has the id or name {text!r}. {advice}")
    return matches[0]


def matching_name(text: str, known: Collection[Person]) -> list[Person]:
    """The people whose whole name is `text` or, if there are none, whose name has its words. Ann is not Joanna."""
    has_letter = re.search(r"[^\W\d_]", text)
    if not has_letter:
        return []
    words = set(words_of(text))
    return called(text, known) or [candidate for candidate in known if words.issubset(words_of(candidate.name))]


def several_students(text: str, matches: Iterable[Person]) -> CourseError:
    return CourseError(f"{text!r} could be several students. Give one of their ids: {listed(matches)}.")


def called(name: str, known: Iterable[Person]) -> list[Person]:
    """The people whose whole name this is. Canvas joins the words of a name, with the surname first."""
    spellings = spellings_of(name)
    return [candidate for candidate in known if joined_words(candidate.name) in spellings]


def spellings_of(name: str) -> set[str]:
    """The words of a name joined together, starting from each word in turn: "annlee" and "leeann" for Ann Lee."""
    words = words_of(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def is_near(text: str, candidate: Person) -> bool:
    """Whether `text` is a part of the person's id or name, or may be a mistyping of either."""
    typed = joined_words(text)
    if not typed:
        return False
    name_words = words_of(candidate.name)
    forms = [joined_words(candidate.student), "".join(name_words), *name_words]
    return any(typed in form or SequenceMatcher(None, typed, form).ratio() >= _NEAR for form in forms)


def open_promises(facts: Sequence[Fact]) -> list[Promised]:
    """The extensions that were given to an id which no student has yet."""
    latest_promises = {}
    for promise in every(Promised, facts):
        latest_promises[id_key(promise.who), promise.is_for_all_sets] = promise
    return [promise for promise in latest_promises.values() if promise.extension.is_active]


def words_of(text: str) -> list[str]:
    """The words of a text, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", unaccented.casefold())


def joined_words(text: str) -> str:
    return "".join(words_of(text))


def listed(people: Iterable[Person]) -> str:
    """The first ten people, for a message."""
    return ", ".join(person.label for person in list(people)[:10])
