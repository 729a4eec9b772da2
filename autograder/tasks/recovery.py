"""Repair a record that is missing, older than its results, or one of two conflicting copies.

Whatever is replaced is first kept in `.mlr/recovered`. An interrupted recovery can be run again.
"""

import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.common.temporary import temporary_folder
from autograder.migrations.changes import is_same_score, published_scores
from autograder.notebooks.bundle import read_notebooks
from autograder.records.deadlines import deadline
from autograder.records.facts import Edition, Enrolled, Judged, Published, Received, latest
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.joining import join_facts
from autograder.storage.ledger import ALL, FACT_COLUMNS, Ledger, StoredFact, connect
from autograder.sync.gradebook import Basis, Gradebook, open_gradebook, open_gradebook_file, stored_time
from autograder.sync.rows import stored_extension
from autograder.sync.source import take_up_source
from autograder.sync.stamps import conflicted_copies, published_stamps, read_table, stamp_of, write_stamps
from autograder.sync.submitted import take_up_submitted
from autograder.sync.takeup import take_up_gradebook
from autograder.tasks.record import bring_up_to_date, format_of, problem_with_record

_FILE_LOST = "The file was lost with the record. Grade the download that held it again."
_SECRET_LOST = (
    "The course's secret. New hidden cases will be drawn, and packets that assistants still have cannot be merged."
)
_DECISIONS_ONLY_IN_RECORD = "late policies, rosters, pairs, excuses, withdrawals, choices of attempt"


@dataclass(frozen=True)
class Recovery:
    facts_gained: int
    #: Where two copies disagreed, and what was done about it.
    conflicts: Sequence[str]
    #: What could not be recovered.
    lost: Sequence[str]
    #: Where the files that were replaced are kept.
    backup_folder: Path


def recover(course: Course) -> Recovery | None:
    """None if the record is the right one already."""
    with course.locked():
        is_damaged = _is_damaged(course.record)
        if not is_damaged and not problem_with_record(course):
            return None
        backup_folder = _back_up_grades(course)
        stamps = published_stamps(course)
        record_id = next(iter(stamps.values())).record_id if stamps else secrets.token_hex(16)
        if is_damaged or (stamps and _is_another_courses_record(course, record_id)):
            course.record.replace(backup_folder / course.record.name)
        lost = [] if (course.records / "secret").exists() else [_SECRET_LOST]
        gradebook_has_facts = course.gradebook in stamps  # a gradebook with a stamp also has a copy of the facts

        with connect(course.record) as db:
            bring_up_to_date(db, course, record_id)
            ledger = Ledger(db, course, ALL)
            count_before = _count_facts(ledger)
            copies = conflicted_copies(course)
            conflicts = []
            for path in (*copies, course.gradebook):
                conflicts += _add_facts_from(ledger, path)
            lost += _restore_submitted_files(ledger)
            lost += _lost_decisions(ledger, gradebook_has_facts=gradebook_has_facts, has_copies=bool(copies))
            for name in course.problem_sets():
                _recover_problem_set(ledger.of_set(name), copies, gradebook_has_facts=gradebook_has_facts)
            ledger.commit()
            with open_gradebook(course, ALL) as gradebook, gradebook.transaction():
                write_stamps(gradebook.db, ledger, afresh=True)
            facts_gained = _count_facts(ledger) - count_before
        for path in copies:
            path.replace(backup_folder / path.name)
        return Recovery(facts_gained=facts_gained, conflicts=conflicts, lost=lost, backup_folder=backup_folder)


def _is_damaged(record: Path) -> bool:
    return record.exists() and read_table(record, "PRAGMA quick_check") != [("ok",)]


def _is_another_courses_record(course: Course, expected_id: str) -> bool:
    has_record = format_of(course) > 0
    if not has_record:
        return False
    with connect(course.record) as db:
        bring_up_to_date(db, course, new_id="")
        return stamp_of(db).record_id != expected_id


def _count_facts(ledger: Ledger) -> int:
    (count,) = ledger.db.execute("SELECT count(*) FROM fact").fetchone()
    return int(count)


def _back_up_grades(course: Course) -> Path:
    """Copy the gradebook and each grades.csv to a new folder, and return that folder."""
    folder = course.records / "recovered" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}"
    folder.mkdir(parents=True)
    if course.gradebook.exists():
        shutil.copy2(course.gradebook, folder)
    for path in course.root.glob("results/*/grades.csv"):
        shutil.copy2(path, folder / f"{path.parent.name}-grades.csv")
    return folder


def _add_facts_from(ledger: Ledger, path: Path) -> list[str]:
    """Add the facts of another record, or of a gradebook's copy of one. Returns the conflicts."""
    is_gradebook = path.parent != ledger.course.records
    if is_gradebook:
        return _add_tables(ledger, path, fact_table="mlr_fact", file_table="mlr_file")
    if _is_damaged(path):
        return [f"{path.name} is damaged, so nothing was taken from it."]
    with temporary_folder() as folder:
        copy = Path(shutil.copy(path, folder))  # it may need an upgrade, and the original must stay as it is
        ours = stamp_of(ledger.db)
        with connect(copy) as db:
            bring_up_to_date(db, ledger.course, new_id=ours.record_id)
            theirs = stamp_of(db)
        if theirs.record_id != ours.record_id and ours.last_fact:
            return [f"{path.name} is another course's record, so nothing was taken from it."]
        return _add_tables(ledger, copy, fact_table="fact", file_table="file")


def _add_tables(ledger: Ledger, path: Path, *, fact_table: str, file_table: str) -> list[str]:
    rows = [StoredFact(*row) for row in read_table(path, f"SELECT {FACT_COLUMNS} FROM {fact_table} ORDER BY id")]
    if rows:
        with connect(path) as db:
            for (content,) in db.execute(f"SELECT content FROM {file_table}"):
                ledger.store_file(content)
    return join_facts(ledger, rows)


def _restore_submitted_files(ledger: Ledger) -> list[str]:
    """Look for the students' files that the record names but does not have. Returns a line for each that is lost."""
    course = ledger.course
    without_file = {}
    for name in ledger.sets_with(Received):
        for student, receipt in ledger.of_set(name).all_of(Received):
            if not ledger.has_file(receipt.file):
                without_file[name, student, receipt.key] = receipt
    if not without_file:
        return []

    wanted_digests = {receipt.file for receipt in without_file.values()}
    for content in _contents_of_submitted_files(course):
        if digest(content) in wanted_digests:
            ledger.store_file(content)
    for (name, _, _), receipt in without_file.items():  # the record keeps several notebooks as one file
        bundle = read_notebooks(course.submitted(name, receipt.student).parent, course.notebooks(name))
        if digest(bundle) in wanted_digests:
            ledger.store_file(bundle)

    lost = []
    for (name, student, _), receipt in without_file.items():
        if not ledger.has_file(receipt.file) and not receipt.problem:
            ledger.of_set(name).add(replace(receipt, problem=_FILE_LOST), student)
            lost.append(f"{name}: the file {receipt.path}, from {receipt.student}. Grade its download again.")
    return lost


def _contents_of_submitted_files(course: Course) -> Iterator[bytes]:
    """Each file as it is, and then with each kind of line ending, since git may have changed those."""
    for folder in (course.root / "submitted", course.records / "earlier"):
        for path in folder.rglob("*"):
            if path.is_file() and not path.is_symlink():
                content = path.read_bytes()
                with_unix_endings = content.replace(b"\r\n", b"\n")
                yield content
                yield with_unix_endings
                yield with_unix_endings.replace(b"\n", b"\r\n")


def _lost_decisions(ledger: Ledger, *, gradebook_has_facts: bool, has_copies: bool) -> list[str]:
    """Describe whatever is in no copy of the record, so that the instructor must do it again."""
    course = ledger.course
    stamps = published_stamps(course)
    if not gradebook_has_facts and course.gradebook.exists() and not has_copies:
        return [
            f"Whatever the gradebook does not show, unless the record had it: {_DECISIONS_ONLY_IN_RECORD}, Canvas's "
            "LATE markers, and which rubric items were given. Grade each last download again, and give those "
            "decisions again."
        ]
    results_stamp = stamps.get(course.stamp)
    if results_stamp is None:
        return []
    has_last_published_fact = ledger.db.execute("SELECT 1 FROM fact WHERE at = ?", (results_stamp.added_at,)).fetchone()
    is_gradebook_up_to_date = gradebook_has_facts and stamps[course.gradebook] == results_stamp
    if has_last_published_fact or is_gradebook_up_to_date:
        return []

    (last_fact_at,) = ledger.db.execute("SELECT max(at) FROM fact").fetchone()
    end = _to_the_minute(results_stamp.added_at)
    period = f"between {_to_the_minute(last_fact_at)} and {end}" if last_fact_at else f"up to {end}"
    return [f"All that was done {period} UTC: marks, comments, extensions, {_DECISIONS_ONLY_IN_RECORD}. Do it again."]


def _to_the_minute(time: str) -> str:
    return time[: len("2027-02-01 23:59")]


def _recover_problem_set(ledger: Ledger, copies: Sequence[Path], *, gradebook_has_facts: bool) -> None:
    """Record what nbgrader's folders, the gradebooks and grades.csv still show of one problem set."""
    course = ledger.course
    name = ledger.name
    published = published_scores(course, name)
    students = [folder.parent.name for folder in course.root.glob("submitted/*/*") if folder.name == name]
    was_used = ledger.has_any(Edition) or published or students
    if not was_used:
        return
    try:
        take_up_source(ledger)
    except CourseError:
        if not ledger.has_any(Edition):
            raise
    take_up_submitted(ledger, students, time_edited=())
    for path in copies:
        is_gradebook = path.parent == course.root
        if is_gradebook and read_table(path, "SELECT 1 FROM assignment"):
            with open_gradebook_file(path, name) as gradebook:
                take_up_gradebook(gradebook, ledger)
    if not gradebook_has_facts and course.gradebook.exists():
        with open_gradebook(course, name) as gradebook, gradebook.transaction():
            _forget_what_we_wrote(gradebook, ledger)
    _record_published_grades(ledger, published)


def _record_published_grades(ledger: Ledger, published: Mapping[str, Published]) -> None:
    """Any grade that now changes is then listed against the one that was last given out."""
    for student, grade in published.items():
        facts = ledger.own_facts(student)
        is_in_class = latest(Enrolled, facts) or latest(Received, facts)
        if not is_in_class:  # such as a partner, who would otherwise vanish from the results
            ledger.add(Enrolled(student), student)
        recorded = latest(Published, facts)
        if not is_same_score(recorded.score if recorded else None, grade.score):
            ledger.add(grade, student)


def _forget_what_we_wrote(gradebook: Gradebook, ledger: Ledger) -> None:
    """Make whatever is in the gradebook, but not in the record, look as if a person had entered it.

    The gradebook remembers what we last wrote to it, and the next command records whatever differs from that.
    """
    if not ledger.sets_with(Judged):
        gradebook.db.execute("DELETE FROM mlr_written WHERE assignment = ''")  # the students' names
    recorded_due = stored_time(deadline(ledger.class_facts()).class_due) or ""
    if gradebook.due() != recorded_due:
        gradebook.remember(gradebook.name, ALL, None, Basis())
    for student in gradebook.written_states(gradebook.name):
        if student != ALL:
            _forget_for_student(gradebook, ledger, student)


def _forget_for_student(gradebook: Gradebook, ledger: Ledger, student: str) -> None:
    """Of what we wrote about one student, remember only what the record also has."""
    rows, basis = gradebook.written(student)
    standing = ledger.standing(id_key(student))
    recorded = {scored.question.grade_id: scored for scored in standing.questions}
    grades = {}
    for grade_id, row in rows.grades.items():
        scored = recorded.get(grade_id)
        score = None if scored is None or row.manual_score is None else scored.by_marker
        extra_credit = None if scored is None or row.extra_credit is None else scored.extra_credit
        is_unsettled = grade_id in basis.doubts and (scored is None or scored.score is None)
        grades[grade_id] = [row.auto_score, score, extra_credit, row.needs_marking or is_unsettled]
    comments = {grade_id: text for grade_id, text in rows.comments.items() if standing.comments.get(grade_id) == text}
    state = {
        "grades": grades,
        "comments": comments,
        "time": rows.time,
        "extension": rows.extension if rows.extension == stored_extension(standing) else None,
        "penalty": rows.penalty,
    }
    gradebook.remember(gradebook.name, student, to_json(state), basis)
