"""Find the student whom an instructor means, in one problem set or in the whole course."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from autograder.common.errors import CourseError
from autograder.records.directory import Directory, bare
from autograder.records.facts import Accommodated, Enrolled, Extended, Received
from autograder.records.people import (
    NoSuchStudent,
    Person,
    called,
    find_by_name,
    matching_name,
    open_promises,
    several_students,
)
from autograder.storage.ledger import ALL, Ledger
from autograder.sync.identities import known_id


def find_among(ledger: Ledger, text: str, people: Mapping[str, Person]) -> Person:
    """The one of `people` who has `text` as an id or, if nobody does, as a name."""
    return people.get(_key_of(ledger, text)) or find_by_name(text, people.values())


def find_student(ledger: Ledger, text: str) -> Person:
    """Find a student by id or name. One who is known only from another problem set, or a sheet, is enrolled in this."""
    in_this_set = ledger.people()
    key = _key_of(ledger, text)
    if key in in_this_set:
        return in_this_set[key]

    in_course = everyone(ledger)
    with_course_wide_id = {
        other_key: person for other_key, person in in_course.items() if ledger.directory.course_wide_ids(other_key)
    }
    is_known_id = key in with_course_wide_id
    if not is_known_id:
        # The instructor may mean another student of this name, who has handed in nothing for this set.
        same_name = matching_name(text, in_course.values())
        if includes_two_people(ledger.directory, same_name):
            raise several_students(text, same_name)
        with suppress(NoSuchStudent):
            return find_by_name(text, in_this_set.values())

    student = find_among(ledger, text, with_course_wide_id | in_this_set)
    if student.key not in in_this_set:
        ledger.add(Enrolled(student.student, student.name), student.filed_under)
    return ledger.team(student.filed_under).members[0]  # the same student, as this set now shows them


def includes_two_people(directory: Directory, people: Sequence[Person]) -> bool:
    """Whether some two of these are certainly different people, and not one person under two ids."""
    return any(directory.are_different_people(one.key, other.key) for one, other in combinations(people, 2))


def everyone(ledger: Ledger) -> dict[str, Person]:
    """Every student whom any set or sheet knows of, by key. Each is shown by a course-wide id, if they have one."""
    directory = ledger.directory
    # A person's `student` is empty here until we have found an id to show them by.
    found = {key: Person(student="", name=directory.name(key), key=key) for key in directory.all_keys()}
    sets_from_oldest = reversed(ledger.sets_with(Received, Enrolled))
    for problem_set in [ALL, *sets_from_oldest]:
        for key, person in ledger.of_set(problem_set).people().items():
            if problem_set == ALL and key in found:
                continue
            so_far = found.get(key, Person(student="", key=key))
            is_first_course_wide_id = not so_far.student and person.filed_under in directory.course_wide_ids(key)
            found[key] = replace(
                person if is_first_course_wide_id else so_far,
                name=directory.name(key) or person.name or so_far.name,
                is_group=person.is_group,
            )
    return {key: _with_id_to_show(person, directory) for key, person in found.items() if not person.is_group}


def course_wide_id(ledger: Ledger, student: Person) -> str:
    """The id under which to file a decision about every problem set."""
    ids = ledger.directory.course_wide_ids(student.key)
    if ids:
        return student.filed_under if student.filed_under in ids else ids[0]
    is_linked_across_sets = len(ledger.directory.ids(student.key)) > 1
    if is_linked_across_sets:
        return student.key
    raise CourseError(
        f"The id of {student.label} holds for one problem set alone. Give that set's grading worksheet to `mlr grade` "
        "as --roster, so that their email address is known. Then run this again."
    )


def looks_like_id(text: str) -> bool:
    """A name has a space or a capital. An id with a capital has a digit or @ too, or can be typed in lower case."""
    if not text or re.search(r"\s", text):
        return False
    return text == text.lower() or bool(re.search(r"[\d@]", text))


def keep_promises(ledger: Ledger) -> None:
    """Apply each extension that was given for an unknown id, if a student now has that id."""
    promises = open_promises(ledger.class_facts())
    if not promises:
        return
    people = ledger.people()
    for promise in promises:
        key = _key_of(ledger, promise.who)
        # One word of a name is not enough, as it may be the id of someone who has yet to hand in.
        matches = [people[key]] if key in people else called(promise.who, people.values())
        if len(matches) != 1:
            continue
        (student,) = matches
        if promise.is_for_all_sets:
            ids = ledger.directory.course_wide_ids(student.key)
            ledger.add(Accommodated(promise.extension.days), ids[0] if ids else student.key, everywhere=True)
        else:
            ledger.add(promise.extension, student.filed_under)
        closed_promise = replace(promise, extension=Extended())
        ledger.add(closed_promise, everywhere=promise.is_for_all_sets)


def _key_of(ledger: Ledger, text: str) -> str:
    return ledger.key(known_id(ledger, text))


def _with_id_to_show(person: Person, directory: Directory) -> Person:
    if person.student:
        return person
    ids = directory.course_wide_ids(person.key)
    if ids:
        return replace(person, student=bare(ids[0]), filed_under=ids[0])
    return replace(person, student=person.key, filed_under=person.key)
