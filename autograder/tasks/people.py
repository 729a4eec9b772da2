"""Find the student whom an instructor means, in one problem set or in the whole course."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from autograder.common.errors import CourseError
from autograder.records.directory import bare
from autograder.records.facts import Accommodated, Enrolled, Extended, Received
from autograder.records.people import (
    NoSuchStudent,
    Person,
    answering_to,
    called,
    find_by_name,
    open_promises,
    several_students,
)
from autograder.storage.ledger import ALL, Ledger
from autograder.sync.identities import known_id


def find_in(ledger: Ledger, text: str, known: Mapping[str, Person]) -> Person:
    """By any of their ids, and failing that by name."""
    return known.get(ledger.key(known_id(ledger, text))) or find_by_name(text, known.values())


def find_student(ledger: Ledger, text: str) -> Person:
    """One who is known only from another problem set, or from a sheet, joins this one's class list."""
    here, key = ledger.people(), ledger.key(known_id(ledger, text))
    if key in here:
        return here[key]
    in_course = everyone(ledger)
    elsewhere = {key: person for key, person in in_course.items() if ledger.directory.course_wide_ids(key)}
    if key not in elsewhere:  # an id comes before any name
        # The one who is meant may be a namesake who has handed in nothing for this set.
        namesakes = answering_to(text, in_course.values())
        if any(ledger.directory.are_two(one.key, other.key) for one, other in combinations(namesakes, 2)):
            raise several_students(text, namesakes)
        with suppress(NoSuchStudent):
            return find_by_name(text, here.values())
    student = find_in(ledger, text, elsewhere | here)
    if student.key not in here:
        ledger.add(Enrolled(student.student, student.name), student.filed_under)
    return ledger.team(student.filed_under).members[0]


def everyone(ledger: Ledger) -> dict[str, Person]:
    """All whom any set or sheet knows of, by key. Each is shown by an id that holds for the course, if possible."""
    directory = ledger.directory
    found = {key: Person("", directory.name(key), key) for key in directory.all_keys()}
    for name in [ALL, *reversed(ledger.sets_with(Received, Enrolled))]:
        for key, person in ledger.of_set(name).people().items():
            before = found.get(key, Person("", "", key))
            if not name and key in found:
                continue
            is_course_wide = person.filed_under in directory.course_wide_ids(key)
            shown = person if is_course_wide and not before.student else before
            found[key] = replace(
                shown, name=directory.name(key) or person.name or before.name, is_group=person.is_group
            )
    for key, person in found.items():
        if not person.student:
            course_wide = directory.course_wide_ids(key)
            shown_id = bare(course_wide[0]) if course_wide else key
            found[key] = replace(person, student=shown_id, filed_under=(course_wide or [key])[0])
    return {key: person for key, person in found.items() if not person.is_group}


def lasting_id(ledger: Ledger, student: Person) -> str:
    """The id to file a decision about every problem set under."""
    if ids := ledger.directory.course_wide_ids(student.key):
        return student.filed_under if student.filed_under in ids else ids[0]
    if len(ledger.directory.ids(student.key)) > 1:
        return student.key
    raise CourseError(
        f"The id of {student.label} holds for one problem set alone. Give that set's grading worksheet to `mlr grade` "
        "as --roster, so that their email address is known. Then run this again."
    )


def looks_like_id(text: str) -> bool:
    """A name has a space or a capital. An id with a capital has a digit too, or can be typed without it."""
    return bool(text) and not re.search(r"\s", text) and (text == text.lower() or bool(re.search(r"[\d@]", text)))


def keep_promises(ledger: Ledger) -> None:
    """Give each extension that was waiting for its student to them, if they are now known."""
    promises = open_promises(ledger.class_facts())
    known = ledger.people() if promises else {}
    for promise in promises:
        key = ledger.key(known_id(ledger, promise.who))
        # One word of a name is not enough, as it may be the id of someone who has yet to hand in.
        matches = [known[key]] if key in known else called(promise.who, known.values())
        if len(matches) != 1:
            continue
        if promise.is_for_all_sets:
            lasting = (ledger.directory.course_wide_ids(matches[0].key) or [matches[0].key])[0]
            ledger.add(Accommodated(promise.extension.days), lasting, everywhere=True)
        else:
            ledger.add(promise.extension, matches[0].filed_under)
        ledger.add(replace(promise, extension=Extended()), everywhere=promise.is_for_all_sets)
