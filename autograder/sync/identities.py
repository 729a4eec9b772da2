"""Learn who is who, from the names of files and from the rows of sheets."""

from collections.abc import Iterable, Sequence

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.records.directory import NUMBER_KINDS, Directory, bare, local_id, number_id, sort_of
from autograder.records.facts import Contested, Identified, Received
from autograder.records.people import words_of
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger

_PARTICIPANT = "participant-"


def participant_id(number: str) -> str:
    """A team assignment numbers its groups and its participants separately, so a bare number would not do."""
    return f"{_PARTICIPANT}{number}"


def identify_uploaders(ledger: Ledger, uploads: Sequence[tuple[str, Origin]]) -> None:
    """Call this before the files are received. `uploads` has the id that came with each."""
    directory, found = ledger.directory, {}
    for student, origin in uploads:
        key = id_key(student)
        local = local_id(ledger.name, key)
        if origin.system is System.MOODLE or origin.is_anonymous:
            if local not in directory:
                found[key] = Identified((local,))
        elif local not in directory and key not in directory and (link := _link_for(ledger, key, origin.system)):
            found[key] = link
    for fact in found.values():
        ledger.add(fact)


def known_id(ledger: Ledger, text: str) -> str:
    """The id that an instructor means by `text`, in this problem set. It may be nobody's."""
    directory, key = ledger.directory, id_key(text)
    problem_set, _, rest = text.strip().rpartition(":")
    if problem_set and (qualified := local_id(problem_set, id_key(rest))) in directory:
        return qualified
    participant = local_id(ledger.name, participant_id(key))
    if participant in directory:
        _refuse_if_also_a_group(ledger, key, participant)
        return participant
    if local_id(ledger.name, key) in directory or key in directory or ledger.own_facts(key):
        return key
    numbered = directory.keys_with_number(key)
    return numbered.pop() if len(numbered) == 1 else key


def _link_for(ledger: Ledger, key: str, system: System) -> Identified | None:
    """A file may be named by a number that a sheet has given: a student number, or Moodle's participant id."""
    participant = local_id(ledger.name, participant_id(key))
    if participant in ledger.directory:
        return Identified((participant, local_id(ledger.name, key)))
    kinds = {System.CANVAS: ["canvas"], System.BRIGHTSPACE: []}.get(system, list(NUMBER_KINDS))
    numbered = ledger.directory.keys_with_number(key, kinds)
    return Identified((numbered.pop(), key)) if len(numbered) == 1 and not ledger.own_facts(key) else None


def refuse_unclear_number(ledger: Ledger, student: str, *, is_alone: bool) -> None:
    """For a plain file. One that comes alone may have been named by a student, who knows only their own numbers."""
    directory, key = ledger.directory, id_key(student)
    if (participant := local_id(ledger.name, participant_id(key))) in directory:
        _refuse_if_also_a_group(ledger, key, participant)
    owners = sorted(directory.keys_with_number(key) | ({ledger.key(key)} if ledger.key(key) in directory else set()))
    words = [
        next((word for word in directory.course_wide_ids(owner) if not bare(word).isdigit()), "") for owner in owners
    ]
    if is_alone and len(owners) > 1 and all(words):
        choices = " or ".join(f"{word} ({directory.name(owner)})" for word, owner in zip(words, owners, strict=True))
        raise CourseError(f"{student} is an id of two students. Nothing was changed. Name the file by {choices}.")


def _refuse_if_also_a_group(ledger: Ledger, key: str, participant: str) -> None:
    member, group = ledger.key(participant), local_id(ledger.name, key)
    if group in ledger.directory and ledger.key(group) not in ledger.teams.get(member, [member]):
        raise CourseError(
            f"{key} is the number of a group, and of a participant who is not in it. Nothing was changed. Use a "
            f"student's id from grades.csv, such as {participant_id(key)}."
        )


def identify_rows(ledger: Ledger, rows: Iterable[Identified]) -> list[str]:
    """Record a sheet's rows. The first id of each is the one that downloads use. Returns notices for the instructor."""
    rows = list(rows)
    directory, notices = ledger.directory, []
    known = set(ledger.directory_facts())
    file_names = _numbers_that_named_files(ledger) - {bare(row.ids[0]) for row in rows}
    for row in rows:
        main, *others = row.ids
        others += [bare(other) for other in others if bare(other) in file_names]
        rivals = {other: rival for other in others if (rival := _rival_id(directory, main, other, row.ids))}
        for rival in set(rivals.values()):
            shared = [other for other in rivals if rivals[other] == rival]
            has_same_name = bool(row.name) and set(words_of(row.name)) == set(
                words_of(directory.name(directory.key(rival)))
            )
            if len(shared) > 1 or has_same_name:  # which is too much for a slip
                continue
            others.remove(shared[0])
            if not directory.are_kept_apart(directory.key(main), directory.key(rival)):
                notices.append(
                    f"The sheet gives {bare(main)} the id {bare(shared[0])}, which is already that of {bare(rival)}. "
                    f"They are kept apart. If they are one person, run `mlr link {main} {rival}`."
                )
                if Contested(main, rival) not in known:
                    ledger.add(Contested(main, rival))
        if (
            fact := Identified(tuple(dict.fromkeys([main, *others])), row.name)
        ) not in known:  # so an old sheet brings back no old name
            ledger.add(fact)
    return notices


def _numbers_that_named_files(ledger: Ledger) -> set[str]:
    """They may be student numbers, unlike the user ids of Canvas, Brightspace and Moodle."""
    systems: dict[str, set[System]] = {}
    for name in ledger.sets_with(Received):
        for student, receipt in ledger.of_set(name).all_of(Received):
            if student.isdigit() and local_id(name, student) not in ledger.directory:
                systems.setdefault(student, set()).add(receipt.origin.system)
    user_ids = {number for number, used in systems.items() if used & {System.CANVAS, System.BRIGHTSPACE}}
    return {number for number in systems.keys() - user_ids if number_id("canvas", number) not in ledger.directory}


def _rival_id(directory: Directory, main: str, other: str, in_row: Sequence[str]) -> str:
    """An id of the same sort as `main` that the owner of `other` has. A slip in a sheet must not merge two students."""
    if directory.key(main) == directory.key(other):
        return ""
    listed = {bare(student_id) for student_id in in_row}
    same_sort = (student_id for student_id in directory.ids(other) if sort_of(student_id) == sort_of(main))
    return next((student_id for student_id in same_sort if bare(student_id) not in listed), "")
