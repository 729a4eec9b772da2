"""Learn who is who, from the names of files and from the rows of sheets."""

from collections.abc import Iterable, Sequence

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.records.directory import NUMBER_KINDS, Directory, bare, form_of, local_id, number_id
from autograder.records.facts import Contested, Identified, Received
from autograder.records.people import words_of
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger

_PARTICIPANT = "participant-"


def participant_id(number: str) -> str:
    """The id of a participant in a Moodle team assignment, where a group may have the same number as a participant."""
    return f"{_PARTICIPANT}{number}"


def identify_uploaders(ledger: Ledger, uploads: Sequence[tuple[str, Origin]]) -> None:
    """Record whose ids these are. Call it before the files are received. `uploads` has each file's id and origin."""
    directory = ledger.directory
    new_identities = {}
    for student, origin in uploads:
        key = id_key(student)
        local = local_id(ledger.name, key)
        if local in directory:
            continue
        holds_in_one_set = origin.system is System.MOODLE or origin.is_anonymous
        if holds_in_one_set:
            new_identities[key] = Identified((local,))
        elif key not in directory:
            link = _link_by_number(ledger, key, origin.system)
            if link:
                new_identities[key] = link
    for fact in new_identities.values():
        ledger.add(fact)


def known_id(ledger: Ledger, text: str) -> str:
    """The id that an instructor means by `text`, in this problem set. It may be nobody's."""
    directory = ledger.directory
    problem_set, _, rest = text.strip().rpartition(":")
    id_with_set = local_id(problem_set, id_key(rest))
    if problem_set and id_with_set in directory:
        return id_with_set

    key = id_key(text)
    participant = local_id(ledger.name, participant_id(key))
    if participant in directory:
        _refuse_if_also_a_group(ledger, key, participant)
        return participant
    if local_id(ledger.name, key) in directory or key in directory or ledger.own_facts(key):
        return key
    owners = directory.keys_with_number(key)
    return owners.pop() if len(owners) == 1 else key


def refuse_unclear_number(ledger: Ledger, student: str, *, is_alone: bool) -> None:
    """Raise an error if the number that names a plain file could mean two people.

    A file that comes alone may have been named by a student, who does not know the numbers that others have.
    """
    directory = ledger.directory
    key = id_key(student)
    participant = local_id(ledger.name, participant_id(key))
    if participant in directory:
        _refuse_if_also_a_group(ledger, key, participant)

    owners = directory.keys_with_number(key)
    if ledger.key(key) in directory:
        owners.add(ledger.key(key))
    if not is_alone or len(owners) < 2:
        return
    clear_ids = {owner: _id_with_letters(directory, owner) for owner in sorted(owners)}
    if all(clear_ids.values()):  # otherwise there is no better name to ask for
        choices = " or ".join(f"{clear_id} ({directory.name(owner)})" for owner, clear_id in clear_ids.items())
        raise CourseError(f"{student} is an id of two students. Nothing was changed. Name the file by {choices}.")


def identify_rows(ledger: Ledger, rows: Iterable[Identified]) -> list[str]:
    """Record a sheet's rows. The first id of each is the one that downloads use. Returns notices for the instructor."""
    rows = list(rows)
    directory = ledger.directory  # as it was before this sheet
    known_facts = set(ledger.directory_facts())
    numbers_on_files = _numbers_that_named_files(ledger) - {bare(row.ids[0]) for row in rows}

    uploaders = {student for name in ledger.sets_with(Received) for student, _ in ledger.of_set(name).all_of(Received)}

    notices = []
    for row in rows:
        main_id, *other_ids = row.ids
        if main_id not in uploaders:
            other_ids += _same_student_number(directory, row)
        other_ids += [bare(other_id) for other_id in other_ids if bare(other_id) in numbers_on_files]

        for doubtful_id, rival in _ids_of_other_people(directory, row, other_ids):
            other_ids.remove(doubtful_id)
            if directory.are_kept_apart(directory.key(main_id), directory.key(rival)):
                continue
            notices.append(
                f"The sheet gives {bare(main_id)} the id {bare(doubtful_id)}, which is already that of {bare(rival)}. "
                f"They are kept apart. If they are one person, run `mlr link {main_id} {rival}`."
            )
            if Contested(main_id, rival) not in known_facts:
                ledger.add(Contested(main_id, rival))

        distinct_ids = tuple(dict.fromkeys([main_id, *other_ids]))
        fact = Identified(distinct_ids, row.name)
        if fact not in known_facts:  # so that an old sheet does not bring back an old name
            ledger.add(fact)
    return notices


def _same_student_number(directory: Directory, row: Identified) -> list[str]:
    """A row's first id may be new, and yet be the student number of someone who has no other. Returns their key."""
    number = row.ids[0]
    owners = directory.keys_with_number(number, ["number", "login"])
    if number in directory or number_id("canvas", number) in row.ids or len(owners) != 1:
        return []
    (owner,) = owners
    has_plain_number = any(student_id.isdigit() for student_id in directory.ids(owner))
    names = [set(words_of(name)) for name in (row.name, directory.name(owner))]
    has_other_name = all(names) and names[0].isdisjoint(names[1])
    return [] if has_plain_number or has_other_name else [owner]


def _link_by_number(ledger: Ledger, key: str, system: System) -> Identified | None:
    """A file may be named by a number that a sheet has given: a student number, or Moodle's participant id."""
    participant = local_id(ledger.name, participant_id(key))
    if participant in ledger.directory:
        return Identified((participant, local_id(ledger.name, key)))
    if system is System.BRIGHTSPACE:  # its files are named by its own user ids, and never by a sheet's number
        return None
    kinds = ["canvas"] if system is System.CANVAS else NUMBER_KINDS
    owners = ledger.directory.keys_with_number(key, kinds)
    if len(owners) == 1 and not ledger.own_facts(key):
        return Identified((owners.pop(), key))
    return None


def _refuse_if_also_a_group(ledger: Ledger, key: str, participant: str) -> None:
    group = local_id(ledger.name, key)
    if group not in ledger.directory:
        return
    member = ledger.key(participant)
    if ledger.key(group) not in ledger.teams.get(member, [member]):
        raise CourseError(
            f"{key} is the number of a group, and of a participant who is not in it. Nothing was changed. Use a "
            f"student's id from grades.csv, such as {participant_id(key)}."
        )


def _id_with_letters(directory: Directory, key: str) -> str:
    """An id of this person's that is not a number, such as a login. Empty if they have none."""
    for student_id in directory.course_wide_ids(key):
        if not bare(student_id).isdigit():
            return student_id
    return ""


def _numbers_that_named_files(ledger: Ledger) -> set[str]:
    """The numbers on files that may be student numbers, which leaves out Canvas's, Brightspace's and Moodle's ids."""
    numbers = set()
    user_ids = set()
    for name in ledger.sets_with(Received):
        for student, receipt in ledger.of_set(name).all_of(Received):
            if student.isdigit() and local_id(name, student) not in ledger.directory:
                numbers.add(student)
                if receipt.origin.system in (System.CANVAS, System.BRIGHTSPACE):
                    user_ids.add(student)
    return {number for number in numbers - user_ids if number_id("canvas", number) not in ledger.directory}


def _ids_of_other_people(directory: Directory, row: Identified, other_ids: Sequence[str]) -> list[tuple[str, str]]:
    """The row's ids that seem to be there by mistake, each with the id of the person who has it already.

    A mistake in a sheet must not merge two students. But if two ids match, or an id and the name, it is no mistake.
    """
    ids_by_rival: dict[str, set[str]] = {}
    for other_id in other_ids:
        rival = _rival_id(directory, row, other_id)
        if rival:
            ids_by_rival.setdefault(rival, set()).add(other_id)

    doubtful = []
    for rival, shared_ids in ids_by_rival.items():
        rivals_name = directory.name(directory.key(rival))
        has_same_name = bool(row.name) and set(words_of(row.name)) == set(words_of(rivals_name))
        if len(shared_ids) == 1 and not has_same_name:
            doubtful.append((shared_ids.pop(), rival))
    return doubtful


def _rival_id(directory: Directory, row: Identified, other_id: str) -> str:
    """An id that the owner of `other_id` has, which is not in the row but has the form of its first id. Or empty."""
    main_id = row.ids[0]
    if directory.key(main_id) == directory.key(other_id):
        return ""
    in_row = {bare(student_id) for student_id in row.ids}
    for student_id in directory.ids(other_id):
        if form_of(student_id) == form_of(main_id) and bare(student_id) not in in_row:
            return student_id
    return ""
