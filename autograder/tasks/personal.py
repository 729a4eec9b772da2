"""Give each student their personal tables, and pack them for the handout. A table that was given never changes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from autograder.checking.exercise import Exercise
from autograder.checking.table_text import table_from_text
from autograder.checking.tables_file import tables_file
from autograder.checking.trial import Trial
from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.exercises import UnknownExercise
from autograder.exercises.personal import draw_table
from autograder.grading.judge import Judge
from autograder.lms.class_list import read_class_list
from autograder.lms.roster import Listing
from autograder.lms.sheet import read_sheet
from autograder.records.directory import bare, number_id
from autograder.records.facts import TablesGiven, every, latest
from autograder.records.people import words_of
from autograder.storage.ledger import ALL, Ledger
from autograder.tasks.intake import enrol

#: A recipe is taken to give everyone the same table if this many draws all agree.
_TRIAL_DRAWS = 20


@dataclass(frozen=True)
class TablesReleased:
    #: Numbers of students.
    new: int
    kept: int
    notices: Sequence[str]


def give_tables(
    ledger: Ledger, judge: Judge, roster: Path | None, id_column: str | None, *, replaces: bool
) -> TablesReleased | None:
    """Add tables for those who have none or, with `replaces`, for everyone. None if the set has no personal data."""
    names = sorted(judge.table_names)
    if not names:
        if roster or replaces:
            raise CourseError(
                f"{ledger.name} has no personal data, so nothing was released. Leave out --roster and "
                "--replace-tables. You can give a roster to `mlr grade`."
            )
        return None
    _refuse_names_of_other_sets(ledger, names)
    students = {ledger.key(student): student for student, _ in ledger.all_of(TablesGiven) if student}
    participants: dict[str, str] = {}
    notices: list[str] = []
    if roster:
        class_list = read_class_list(read_sheet(roster), id_column)
        rows = [_under_known_id(ledger, row) for row in class_list.rows]
        notices = enrol(ledger, rows)
        notices += [f"Row {row} of {roster.name} has no id, and so no table." for row in class_list.rows_without_id]
        on_roster = [*students.values(), *(id_key(row.student) for row in rows)]
        students = {ledger.key(student): student for student in on_roster}  # the roster may have linked two ids
        participants = {
            ledger.key(id_key(row.student)): id_key(class_list.participants.get(row.row, "")) for row in rows
        }
    if not students:
        raise CourseError(
            f"{ledger.name} gives each student a table of their own, so it needs the class list. Nothing was "
            "released. Add --roster FILE."
        )

    _give(ledger, ALL, TablesGiven("the example", ids=(), files={}), names, replaces=replaces)
    people = ledger.people()
    new_count = 0
    total_bytes = 0
    for key, student in students.items():
        ids = sorted({bare(student_id) for student_id in ledger.directory.course_wide_ids(key)})
        wanted = TablesGiven(people[key].label, ids=ids, files={}, participant=participants.get(key, ""))
        given, is_new = _give(ledger, student, wanted, names, replaces=replaces)
        new_count += is_new
        texts = {name: ledger.file(given.files[name]).decode() for name in names}
        total_bytes += sum(map(len, texts.values()))
        if total_bytes > limits.CLASS_TABLES_BYTES:
            raise CourseError(
                f"The tables of {', '.join(names)} take more than the limit of "
                f"{limits.CLASS_TABLES_BYTES // limits.MB} MB, so nothing was released. Draw smaller tables."
            )
        _require_right_answers(judge.exercises, texts, given.owner, is_new=is_new)
    return TablesReleased(new=new_count, kept=len(students) - new_count, notices=notices)


def packed_tables(ledger: Ledger, names: Collection[str]) -> dict[str, bytes]:
    """The handout's file of tables, by its name. It is empty if the set has no personal data."""
    if not names:
        return {}
    recorded = ledger.all_of(TablesGiven)
    latest_by_id: dict[str, dict[str, TablesGiven]] = defaultdict(dict)
    for student, given in recorded:
        for student_id in given.ids:
            latest_by_id[student_id][ledger.key(student)] = given

    texts = {file: ledger.file(file).decode() for _, given in recorded for file in given.files.values()}
    texts_by_id = {}
    for student_id, by_person in latest_by_id.items():
        # One student's LMS id may be another's student number. It then loads no table.
        owners = list(by_person.values())
        files = owners[0].files if len(owners) == 1 else {}
        texts_by_id[student_id] = {name: texts[file] for name, file in files.items()}
    salt = digest(f"salt/{ledger.course.secret()}/{ledger.name}")[:32]
    return tables_file(ledger.name, texts_by_id, salt, version=len(recorded))


def _under_known_id(ledger: Ledger, row: Listing) -> Listing:
    """A roster may list someone by a student number that an earlier sheet gave. They must not get a second table."""
    directory = ledger.directory
    key = id_key(row.student)
    owners = directory.keys_with_number(key)
    if key in directory or number_id("canvas", key) in row.ids or len(owners) != 1:
        return row
    owner = owners.pop()
    known_id = directory.course_wide_ids(owner)[0]
    has_other_name = row.name and set(words_of(row.name)) != set(words_of(directory.name(owner)))
    return row if has_other_name or known_id != bare(known_id) else replace(row, student=known_id)


def _give(
    ledger: Ledger, student: str, wanted: TablesGiven, names: Sequence[str], *, replaces: bool
) -> tuple[TablesGiven, bool]:
    """Record whatever this student lacks. Returns their latest tables, and whether any of them was drawn now."""
    earlier = every(TablesGiven, ledger.own_facts(student) if student else ledger.class_facts())
    kept = earlier[-1].files if earlier and not replaces else {}
    seed = f"{ledger.course.secret()}/{ledger.name}/{student}/{len(earlier)}"
    drawn = {name: ledger.store_file(_draw(ledger, name, seed).encode()) for name in names if name not in kept}
    if student == ALL:
        for name in drawn:
            _require_variety(ledger, name)

    # Two ids that were linked after each had got a table keep those tables, so only the other ids are listed.
    known_ids = {student_id for given in earlier for student_id in given.ids}
    ids = wanted.ids if drawn else [student_id for student_id in wanted.ids if student_id not in known_ids]
    is_new_participant = wanted.participant and all(given.participant != wanted.participant for given in earlier)
    if not (drawn or ids or is_new_participant):
        return earlier[-1], False
    given = TablesGiven(wanted.owner, ids=ids, files={**kept, **drawn}, participant=wanted.participant)
    ledger.add(given, student)
    return given, bool(drawn)


def _draw(ledger: Ledger, name: str, seed: str) -> str:
    try:
        return draw_table(name, ledger.course.root, seed)
    except UnknownExercise as problem:
        raise CourseError(f"{problem} Nothing was released.") from None


def _require_variety(ledger: Ledger, name: str) -> None:
    """The same rows in another order give the same answers, and so count as the same table."""

    def sorted_rows(number: int) -> list[str]:
        table = table_from_text(_draw(ledger, name, f"trial/{number}"))
        return sorted(table.to_csv(index=False).splitlines())

    first = sorted_rows(0)
    if all(sorted_rows(number) == first for number in range(1, _TRIAL_DRAWS)):
        raise CourseError(
            f"The recipe of {name!r} gives everyone the same table, so nothing was released. Draw from its argument, "
            "as in `table.sample(80, random_state=rng)`."
        )


def _require_right_answers(
    exercises: Mapping[str, Exercise], texts: Mapping[str, str], owner: str, *, is_new: bool
) -> None:
    """A sample may lack a level of a factor, say. That is better found now than after the student has done the work."""
    for name, exercise in exercises.items():
        if not exercise.data:
            continue
        trial = Trial(name, exercise, table=texts[exercise.data])
        fault = trial.fault_in_reference()
        if not fault and isinstance(trial.expected[0], float) and pd.isna(trial.expected[0]):
            fault = "its answer is NaN"
        if fault:
            advice = "or the recipe" if is_new else "or give everyone a new table with --replace-tables"
            raise CourseError(
                f"The reference of {name!r} fails on the table of {owner}: {fault}. Nothing was released. "
                f"Correct the reference, {advice}."
            )


def _refuse_names_of_other_sets(ledger: Ledger, names: Collection[str]) -> None:
    """A notebook finds its table by name, and a student may keep several handouts in one folder."""
    for other in ledger.sets_with(TablesGiven):
        example = latest(TablesGiven, ledger.of_set(other).class_facts())
        shared = sorted(set(names) & set(example.files)) if example and other != ledger.name else []
        if shared:
            raise CourseError(
                f"{other} has handed out tables called {shared[0]!r} already, so nothing was released. "
                f"Declare them under another name for {ledger.name}."
            )
