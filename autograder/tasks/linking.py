"""Record the instructor's word that two ids are one person's, or are not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from autograder.common.errors import CourseError
from autograder.records.directory import bare, is_local
from autograder.records.facts import Linked
from autograder.records.people import NoSuchStudent, Person, listed, words_of
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.identities import known_id
from autograder.tasks.people import everyone, find_in, looks_like_id
from autograder.tasks.record import open_record
from autograder.tasks.term import republish_all


@dataclass(frozen=True)
class Linking:
    lines: Sequence[str]
    publication: Publication


def link(course: Course, one: str, other: str, *, undo: bool) -> Linking:
    """One of the two may be an id that is not known yet."""
    with open_record(course) as ledger:
        people, directory = everyone(ledger), ledger.directory
        ids = [_meant(ledger, text, people) for text in (one, other)]
        keys = {directory.key(student_id) for student_id in ids}
        if ids[0] == ids[1]:
            raise CourseError("Give two different ids. `mlr history` lists all of a student's.")
        if not keys & people.keys():
            raise CourseError(f"No student has the id {one!r} or {other!r}. Check them, or grade their work first.")
        for apart in directory.kept_apart:
            if not undo and {directory.key(apart.one), directory.key(apart.other)} == keys:
                ledger.add(Linked(apart.one, apart.other, is_same_person=True))
        ledger.add(Linked(ids[0], ids[1], is_same_person=not undo))
        ledger.commit()
    labels = [people[key].label if len(keys) == 2 and key in people else key for key in map(directory.key, ids)]
    line = f"{one} and {other} are two people." if undo else f"{labels[0]} and {labels[1]} are one person."
    return Linking([line], republish_all(course))


def link_by_name(course: Course) -> Linking:
    """For Moodle's participants, where no worksheet has email addresses. Namesakes are left to the instructor."""
    with open_record(course) as ledger:
        directory = ledger.directory
        by_name: dict[tuple[str, ...], list[Person]] = {}
        for person in everyone(ledger).values():
            if person.name:
                by_name.setdefault(tuple(sorted(words_of(person.name))), []).append(person)
        lines, count = [], 0
        for namesakes in by_name.values():
            if len(namesakes) == 1 or not any(is_local(person.student) for person in namesakes):
                continue
            if any(directory.are_two(one.key, other.key) for one, other in combinations(namesakes, 2)):
                lines.append(f"Not linked, as two students have this name: {listed(namesakes)}.")
                continue
            count += 1
            for person in namesakes[1:]:
                ledger.add(Linked(namesakes[0].key, person.key, is_same_person=True))
        ledger.commit()
    return Linking([f"Linked the ids of {count} students by their names.", *lines], republish_all(course))


def _meant(ledger: Ledger, text: str, people: dict[str, Person]) -> str:
    """The very id, and not just its owner, since undoing a link must tell one person's ids apart."""
    directory, student_id = ledger.directory, known_id(ledger, text)
    if student_id in directory or student_id in people:
        return student_id
    local = [other for key in directory.all_keys() for other in directory.ids(key) if bare(other) == student_id]
    if local:
        raise CourseError(
            f"{text} is an id in one problem set alone. Write it with that set: {' or '.join(local[:5])}."
        )
    try:
        return find_in(ledger, text, people).filed_under
    except NoSuchStudent:
        if not looks_like_id(text) or is_local(text):
            raise
    return student_id
