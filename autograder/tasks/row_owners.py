"""Decide whose each row of a sheet is, and add a roster's students to an exam."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.common.ids import folder_name, id_key
from autograder.lms.roster import ROUNDED_NUMBER, as_id
from autograder.lms.student_rows import StudentRow, StudentRows
from autograder.records.directory import NUMBER_KINDS, bare, is_local, number_id
from autograder.records.facts import Enrolled, Identified
from autograder.records.people import Person, joined_words, listed, spellings_of
from autograder.storage.ledger import Ledger
from autograder.sync.identities import identify_rows
from autograder.tasks.people import everyone


@dataclass(frozen=True)
class Owner:
    """Whose a row is. With no field set, the course does not know any of its ids."""

    person: Person | None = None
    #: Which of their ids the row has. A fact is filed under it, so that it stays there if a link is undone.
    student_id: str = ""
    #: Why the row cannot be given to anyone.
    problem: str = ""


class KnownStudents:
    """The course's students, as they were when this was made."""

    def __init__(self, ledger: Ledger) -> None:
        self.people = everyone(ledger)
        self.directory = ledger.directory
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        for person in self.people.values():
            self._by_name[joined_words(person.name)].append(person)

    def is_known(self, text: str, kind: str) -> bool:
        return bool(self._meanings(text, kind))

    def owner(self, row: StudentRow, kind: str) -> Owner:
        """`kind` is the kind of id in the sheet's main column, if its heading says."""
        meanings = self._meanings(row.student, kind)
        if len(meanings) > 1:
            return Owner(
                problem=f"This is an id of two students, {self._labels(meanings)}. Write their login or email "
                "address, or head the column 'Canvas ID' or 'Student number'."
            )
        owners = self._by_key(row.ids) | meanings
        if len(owners) > 1:
            return Owner(problem=f"This row has the ids of {self._labels(owners)}. If they are one, use `mlr link`.")
        if not owners:
            if ROUNDED_NUMBER.fullmatch(row.student):
                return Owner(problem="A spreadsheet has rounded this id. Format the column as text, and type it again.")
            return Owner()

        ((key, student_id),) = owners.items()
        person = self.people[key]
        with_this_name = [other for spelling in spellings_of(row.name) for other in self._by_name.get(spelling, [])]
        has_one_id = len({id_key(row.student), *map(bare, row.ids)} - {""}) == 1
        if has_one_id and person.name and with_this_name and person not in with_this_name:
            return Owner(problem=f"This is the id of {person.label}, but the name of {listed(with_this_name)}.")
        return Owner(person, student_id)

    def _meanings(self, text: str, kind: str) -> dict[str, str]:
        """The students whose id this may be: by the key of each, the id in the form that the directory uses."""
        if not text:
            return {}
        if is_local(text):
            return self._by_key([text])
        of_this_kind = self._by_key([as_id(kind, text)]) if kind else {}
        key = id_key(text.removeprefix("#"))
        # Canvas's ids are its own, while a heading such as "Student ID" is used for any kind of number.
        kinds = () if kind == "canvas" else NUMBER_KINDS
        return of_this_kind or self._by_key([*(number_id(other_kind, key) for other_kind in kinds), key])

    def _by_key(self, ids: Iterable[str]) -> dict[str, str]:
        by_key = {self.directory.key(student_id): student_id for student_id in ids}
        return {key: student_id for key, student_id in by_key.items() if key in self.people}

    def _labels(self, keys: Iterable[str]) -> str:
        return " and ".join(self.people[key].label for key in sorted(keys))


def enrol(ledger: Ledger, roster: StudentRows, known: KnownStudents) -> list[str]:
    """Record that the roster's students are expected to sit the exam. Returns notices."""
    enrolled = {ledger.key(student) for student, _ in ledger.all_of(Enrolled)}
    identities = []
    for row in roster.rows:
        owner = known.owner(row, roster.kind)
        if owner.person:
            identities += _new_ids(row, owner, known)
            if owner.person.key not in enrolled:
                ledger.add(Enrolled(owner.person.student, owner.person.name), owner.person.filed_under)
        elif not owner.problem and (student_id := _id_of_new_student(row, roster.kind)):
            identities.append(Identified((student_id, *row.ids), row.name))
            ledger.add(Enrolled(_as_written(student_id, row), row.name), student_id)
    return identify_rows(ledger, identities)


def identify(ledger: Ledger, owners: Iterable[tuple[StudentRow, Owner]], known: KnownStudents) -> list[str]:
    """Record the other ids that these rows give to known students. Returns notices."""
    identities = [identity for row, owner in owners for identity in _new_ids(row, owner, known)]
    return identify_rows(ledger, identities)


def _new_ids(row: StudentRow, owner: Owner, known: KnownStudents) -> list[Identified]:
    """A name that was typed beside a score does not replace the one that we have."""
    if owner.person is None:
        return []
    own_ids = known.directory.ids(owner.student_id)
    has_new_id = any(student_id not in own_ids and bare(student_id) != bare(owner.student_id) for student_id in row.ids)
    name = "" if owner.person.name else row.name
    return [Identified((owner.student_id, *row.ids), name)] if has_new_id or name else []


def _as_written(student_id: str, row: StudentRow) -> str:
    """The id with its capitals and leading zeros, but without the "'" or ".0" that a spreadsheet may have added."""
    if id_key(row.student) != bare(student_id):
        return bare(student_id)
    return folder_name(re.sub(r"^(\d+)[.,]0+$", r"\1", row.student.lstrip("'")))


def _id_of_new_student(row: StudentRow, kind: str) -> str:
    """Empty if the row has no id. A student number keeps its kind, as it may be another student's id in Canvas."""
    student_id = as_id(kind or "canvas", row.student)
    is_one_word = not re.search(r"[\s;,]", row.student) or bare(student_id).isdigit()
    if student_id and is_one_word:
        return bare(student_id) if kind in ("", "canvas") else student_id
    return row.ids[0] if row.ids else ""
