"""Record the instructor's decision that two ids are one person's, or are not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.common.errors import CourseError
from autograder.records.directory import bare, is_local
from autograder.records.facts import Linked
from autograder.records.people import NoSuchStudent, Person, listed, words_of
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.identities import known_id
from autograder.tasks.people import everyone, find_among, includes_two_people, looks_like_id
from autograder.tasks.problem_set import republish_all
from autograder.tasks.record import open_record


@dataclass(frozen=True)
class Linking:
    #: What was done, and what was left for the instructor.
    lines: Sequence[str]
    publication: Publication


def link(course: Course, one: str, other: str, *, undo: bool) -> Linking:
    """One of the two may be an id that is not known yet."""
    with open_record(course) as ledger:
        people = everyone(ledger)
        directory = ledger.directory  # as it is before the new link
        one_id = _exact_id(ledger, one, people)
        other_id = _exact_id(ledger, other, people)
        if one_id == other_id:
            raise CourseError("Give two different ids. `mlr history` lists all of a student's.")
        one_key = directory.key(one_id)
        other_key = directory.key(other_id)
        if one_key not in people and other_key not in people:
            raise CourseError(f"No student has the id {one!r} or {other!r}. Check them, or grade their work first.")
        if not undo:
            # An earlier decision that these are two people may have used other ids of theirs.
            for earlier in directory.kept_apart:
                if {directory.key(earlier.one), directory.key(earlier.other)} == {one_key, other_key}:
                    ledger.add(Linked(earlier.one, earlier.other, is_same_person=True))
        ledger.add(Linked(one_id, other_id, is_same_person=not undo))
        ledger.commit()

    def label(key: str) -> str:
        return people[key].label if one_key != other_key and key in people else key

    if undo:
        return Linking([f"{one} and {other} are two people."], republish_all(course))
    return Linking([f"{label(one_key)} and {label(other_key)} are one person."], republish_all(course))


def link_by_name(course: Course) -> Linking:
    """For Moodle's participants, where no worksheet has email addresses.

    Two different students with the same name are left to the instructor.
    """
    with open_record(course) as ledger:
        directory = ledger.directory  # as it is before the new links
        not_linked = []
        linked_count = 0
        for same_name in _grouped_by_name(everyone(ledger).values()):
            has_participant = any(is_local(person.student) for person in same_name)
            if len(same_name) == 1 or not has_participant:
                continue
            if includes_two_people(directory, same_name):
                not_linked.append(f"Not linked, as two students have this name: {listed(same_name)}.")
                continue
            linked_count += 1
            first, *others = same_name
            for person in others:
                ledger.add(Linked(first.key, person.key, is_same_person=True))
        ledger.commit()
    return Linking([f"Linked the ids of {linked_count} students by their names.", *not_linked], republish_all(course))


def _grouped_by_name(people: Iterable[Person]) -> list[list[Person]]:
    """The words of a name may be in any order. People with no name are left out."""
    by_words: dict[tuple[str, ...], list[Person]] = {}
    for person in people:
        if person.name:
            words = tuple(sorted(words_of(person.name)))
            by_words.setdefault(words, []).append(person)
    return list(by_words.values())


def _exact_id(ledger: Ledger, text: str, people: Mapping[str, Person]) -> str:
    """The id that `text` means, and not just any id of that person, since undoing a link must tell their ids apart."""
    directory = ledger.directory
    student_id = known_id(ledger, text)
    if student_id in directory or student_id in people:
        return student_id
    local_ids = []
    for key in directory.all_keys():
        local_ids += [full_id for full_id in directory.ids(key) if bare(full_id) == student_id]
    if local_ids:
        examples = " or ".join(local_ids[:5])
        raise CourseError(f"{text} is an id in one problem set alone. Write it with that set: {examples}.")
    try:
        return find_among(ledger, text, people).filed_under
    except NoSuchStudent:
        may_be_new_id = looks_like_id(text) and not is_local(text)
        if not may_be_new_id:
            raise
    return student_id
