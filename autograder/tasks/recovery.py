"""Go on from a record that is missing, older than its results, or one of two conflicting copies.

Whatever is replaced is first kept in `.mlr/recovered`. An interrupted recovery can be run again.
"""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import digest, temporary_folder
from autograder.common.ids import id_key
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

_LOST = "The file was lost with the record. Grade the download that held it again."
_NEW_SECRET = "The course's secret. The hidden cases are drawn afresh, and packets that are still out cannot be merged."


@dataclass(frozen=True)
class Recovery:
    #: How many facts the record has gained.
    count: int
    #: Where two copies disagreed, and what was done about it.
    conflicts: Sequence[str]
    lost: Sequence[str]
    kept_in: Path


def recover(course: Course) -> Recovery | None:
    """None if the record is the right one already."""
    with course.locked():
        is_damaged = _is_damaged(course.record)
        if not (is_damaged or problem_with_record(course)):
            return None
        kept_in = _keep_copies(course)
        stamps = published_stamps(course)
        record_id = next((stamp.record_id for stamp in stamps.values()), secrets.token_hex(16))
        if is_damaged or (stamps and _id_of_record(course) not in (None, record_id)):
            course.record.replace(kept_in / course.record.name)
        lost = [] if (course.records / "secret").exists() else [_NEW_SECRET]

        with connect(course.record) as db:
            bring_up_to_date(db, course, record_id)
            ledger = Ledger(db, course, ALL)
            (count_before,) = db.execute("SELECT count(*) FROM fact").fetchone()
            copies = conflicted_copies(course)
            conflicts = [line for path in (*copies, course.gradebook) for line in _join(ledger, path)]
            lost += _find_files(ledger)
            lost += _what_no_copy_has(ledger, has_copied_facts=course.gradebook in stamps, has_copies=bool(copies))
            for name in course.problem_sets():
                _take_up_the_rest(ledger.of_set(name), copies, has_copied_facts=course.gradebook in stamps)
            ledger.commit()
            with open_gradebook(course, ALL) as gradebook, gradebook.transaction():
                write_stamps(gradebook.db, ledger, afresh=True)
            (count,) = db.execute("SELECT count(*) FROM fact").fetchone()
        for path in copies:
            path.replace(kept_in / path.name)
        return Recovery(count - count_before, conflicts, lost, kept_in)


def _is_damaged(record: Path) -> bool:
    return record.exists() and read_table(record, "PRAGMA quick_check") != [("ok",)]


def _id_of_record(course: Course) -> str | None:
    """None if there is no record."""
    if not format_of(course):
        return None
    with connect(course.record) as db:
        bring_up_to_date(db, course, new_id="")
        return stamp_of(db).record_id


def _keep_copies(course: Course) -> Path:
    folder = course.records / "recovered" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}"
    folder.mkdir(parents=True)
    if course.gradebook.exists():
        shutil.copy2(course.gradebook, folder)
    for path in course.root.glob("results/*/grades.csv"):
        shutil.copy2(path, folder / f"{path.parent.name}-grades.csv")
    return folder


def _join(ledger: Ledger, path: Path) -> list[str]:
    """Add what another record, or a gradebook's copy of one, has. Returns the conflicts."""
    if path.parent != ledger.course.records:
        return _join_tables(ledger, path, "mlr_fact", "mlr_file")
    if _is_damaged(path):
        return [f"{path.name} is damaged, so nothing was taken from it."]
    with temporary_folder() as folder:
        copy = Path(shutil.copy(path, folder))
        with connect(copy) as db:
            bring_up_to_date(db, ledger.course, new_id=stamp_of(ledger.db).record_id)
            theirs, ours = stamp_of(db), stamp_of(ledger.db)
        if theirs.record_id != ours.record_id and ours.last_fact:
            return [f"{path.name} is another course's record, so nothing was taken from it."]
        return _join_tables(ledger, copy, "fact", "file")


def _join_tables(ledger: Ledger, path: Path, facts: str, files: str) -> list[str]:
    rows = [StoredFact(*row) for row in read_table(path, f"SELECT {FACT_COLUMNS} FROM {facts} ORDER BY id")]
    if rows:
        with connect(path) as db:
            for (content,) in db.execute(f"SELECT content FROM {files}"):
                ledger.keep(content)
    return join_facts(ledger, rows)


def _find_files(ledger: Ledger) -> list[str]:
    """Look for the students' files that the record names and lacks. Returns those that are nowhere."""
    wanted = {
        (name, student, receipt.key): receipt
        for name in ledger.sets_with(Received)
        for student, receipt in ledger.of_set(name).all_of(Received)
        if not ledger.has_file(receipt.file)
    }
    digests = {receipt.file for receipt in wanted.values()}
    folders = [ledger.course.root / "submitted", ledger.course.records / "earlier"] if digests else []
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file() and not path.is_symlink()):
        with_lf = (content := path.read_bytes()).replace(b"\r\n", b"\n")  # git may have rewritten the line ends
        for version in (content, with_lf, with_lf.replace(b"\n", b"\r\n")):
            if digest(version) in digests:
                ledger.keep(version)
    for (name, _, _), receipt in wanted.items():  # several notebooks were kept as one file
        bundle = read_notebooks(ledger.course.submitted(name, receipt.student).parent, ledger.course.notebooks(name))
        if digest(bundle) in digests:
            ledger.keep(bundle)
    lost = []
    for (name, student, _), receipt in wanted.items():
        if not (ledger.has_file(receipt.file) or receipt.problem):
            ledger.of_set(name).add(replace(receipt, problem=_LOST), student)
            lost.append(f"{name}: the file {receipt.path}, from {receipt.student}. Grade its download again.")
    return lost


def _what_no_copy_has(ledger: Ledger, *, has_copied_facts: bool, has_copies: bool) -> list[str]:
    course, stamps = ledger.course, published_stamps(ledger.course)
    kinds = "late policies, rosters, pairs, excuses, withdrawals, choices of attempt"
    if not has_copied_facts and course.gradebook.exists() and not has_copies:
        return [
            f"Whatever the gradebook does not show, unless the record had it: {kinds}, Canvas's LATE markers, and "
            "which rubric items were given. Grade each last download again, and give those decisions again."
        ]
    stamp = stamps.get(course.stamp)
    if stamp is None or ledger.db.execute("SELECT 1 FROM fact WHERE at = ?", (stamp.added_at,)).fetchone():
        return []
    if has_copied_facts and stamps[course.gradebook] == stamp:
        return []
    (last,) = ledger.db.execute("SELECT max(at) FROM fact").fetchone()
    since = f"between {last[:16]} and" if last else "up to"
    return [f"All that was done {since} {stamp.added_at[:16]} UTC: marks, comments, extensions, {kinds}. Do it again."]


def _take_up_the_rest(ledger: Ledger, copies: Sequence[Path], *, has_copied_facts: bool) -> None:
    course, name = ledger.course, ledger.name
    published = published_scores(course, name)
    students = [folder.parent.name for folder in course.root.glob("submitted/*/*") if folder.name == name]
    if not (ledger.has_any(Edition) or published or students):
        return
    try:
        take_up_source(ledger)
    except CourseError:
        if not ledger.has_any(Edition):
            raise
    take_up_submitted(ledger, students, time_edited=())
    for path in copies:
        if path.parent == course.root and read_table(path, "SELECT 1 FROM assignment"):
            with open_gradebook_file(path, name) as gradebook:
                take_up_gradebook(gradebook, ledger)
    if not has_copied_facts and course.gradebook.exists():
        with open_gradebook(course, name) as gradebook, gradebook.transaction():
            _forget_writing(gradebook, ledger)
    # So that the grades which now change are listed against those that were last given out.
    for student, grade in published.items():
        facts = ledger.own_facts(student)
        if not (latest(Enrolled, facts) or latest(Received, facts)):  # such as a partner, who must not just vanish
            ledger.add(Enrolled(student), student)
        last = latest(Published, facts)
        if not is_same_score(last.score if last else None, grade.score):
            ledger.add(grade, student)


def _forget_writing(gradebook: Gradebook, ledger: Ledger) -> None:
    """Whatever we wrote to the gradebook and the record lacks will then be taken up, as if a person had entered it."""
    if not ledger.sets_with(Judged):  # the students' names
        gradebook.db.execute("DELETE FROM mlr_written WHERE assignment = ''")
    if gradebook.due() != (stored_time(deadline(ledger.class_facts()).class_due) or ""):
        gradebook.remember(gradebook.name, ALL, None, Basis())
    for student in filter(None, gradebook.written_states(gradebook.name)):
        rows, basis = gradebook.written(student)
        standing = ledger.standing(id_key(student))
        recorded = {scored.question.grade_id: scored for scored in standing.questions}
        grades = {}
        for name, row in rows.grades.items():
            scored = recorded.get(name)
            score = None if scored is None or row.manual_score is None else scored.by_marker
            extra_credit = None if scored is None or row.extra_credit is None else scored.extra_credit
            is_unsettled = name in basis.doubts and (scored is None or scored.score is None)
            grades[name] = [row.auto_score, score, extra_credit, row.needs_marking or is_unsettled]
        state = {
            "grades": grades,
            "comments": {name: text for name, text in rows.comments.items() if standing.comments.get(name) == text},
            "time": rows.time,
            "extension": rows.extension if rows.extension == stored_extension(standing) else None,
            "penalty": rows.penalty,
        }
        gradebook.remember(gradebook.name, student, to_json(state), basis)
