"""Open a course's record, once it is sure to be the right one and in today's format."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.records.facts import LimitsSet, Received, latest
from autograder.storage.course import Course
from autograder.storage.ledger import ALL, FORMAT, Ledger, connect, create_tables, require_known_format, stored_format
from autograder.sync.stamps import conflicted_copies, includes, published_stamps, read_table, stamp_of

_RECOVER_ADVICE = "run `mlr recover`, which restores what the gradebook still holds and lists what is lost."


@contextmanager
def open_record(course: Course, name: str = ALL) -> Iterator[Ledger]:
    """Holds the course's lock. Whatever is not committed by the end of the block is forgotten."""
    if not course.records.exists():  # the lock would make that folder
        require_right_record(course)
    with course.locked():
        require_right_record(course)
        with connect(course.record) as db:
            bring_up_to_date(db, course, new_id=secrets.token_hex(16))
            yield Ledger(db, course, name)


def bring_up_to_date(db: sqlite3.Connection, course: Course, new_id: str) -> None:
    """Upgrade a record to today's format. If it is empty, make its tables and give it `new_id`."""
    version = stored_format(db)
    require_known_format(course, version)
    if version == 0:
        db.execute("BEGIN")
        create_tables(db, new_id)
        db.commit()
    elif version == 2:
        from autograder.migrations import format_2  # needed once in a course's life

        format_2.migrate(db, course)


def require_right_record(course: Course) -> None:
    if problem := problem_with_record(course):
        raise CourseError(problem)


def problem_with_record(course: Course) -> str:
    """Why `mlr recover` is needed. Empty if the record has all that the gradebook and the results were made from."""
    if copies := conflicted_copies(course):
        return (
            f"{copies[0]} is a second copy, as Dropbox and the like leave when two computers each change a file. "
            "Nothing was changed. Run `mlr recover`, which joins the two and lists where they disagree."
        )
    stamps = published_stamps(course)
    version = format_of(course)
    require_known_format(course, version)
    if version == 0:
        was_used = stamps or _was_written_by_earlier_release(course)
        return _missing_message(course) if was_used else ""
    with connect(course.record) as db:
        if version < FORMAT:
            from autograder.migrations import format_2

            # Only today's format writes stamps, so they came from a newer record than this.
            is_out_of_date = stamps or format_2.is_behind_its_results(db, course)
            return _out_of_date_message(course) if is_out_of_date else ""
        record_id = stamp_of(db).record_id
        from_another_record = [path for path, stamp in stamps.items() if stamp.record_id != record_id]
        if not from_another_record:
            is_up_to_date = all(includes(db, stamp) for stamp in stamps.values())
            return "" if is_up_to_date else _out_of_date_message(course)
    if len(from_another_record) < len(stamps):
        raise CourseError(
            f"{from_another_record[0]} is from another course. Nothing was changed. "
            "Move it away, and it will be made again."
        )
    return (
        f"{course.record} is not the record that this course's gradebook was made from. Nothing was changed. "
        f"Put back the right .mlr folder. If that is lost, {_RECOVER_ADVICE}"
    )


def needs_upgrade(course: Course) -> bool:
    if course.record.exists():
        return 0 < format_of(course) < FORMAT
    return _has_format_1_results(course)


def format_of(course: Course) -> int:
    """0 if there is no record."""
    if not course.record.exists():
        return 0
    with connect(course.record) as db:
        return stored_format(db)


def graded_sets(ledger: Ledger) -> list[str]:
    """The problem sets that have received work. The one that received it last comes first."""
    return ledger.sets_with(Received)


def course_limits(course: Course) -> Limits:
    """A course remembers its limits, or a later run without them would take marks away again."""
    with open_record(course) as ledger:
        if (course.records / "limits.json").exists():
            from autograder.migrations import format_1

            format_1.migrate_limits(ledger)
        return saved_limits(ledger)


def saved_limits(ledger: Ledger) -> Limits:
    saved = latest(LimitsSet, ledger.class_facts())
    if saved is None:
        return Limits()
    return Limits(step_seconds=saved.step_seconds, total_seconds=saved.total_seconds, memory_mb=saved.memory_mb)


def _missing_message(course: Course) -> str:
    return (
        f"This course has been used, but its record, {course.record}, is missing or empty. The folder .mlr is hidden, "
        f"so a copy often leaves it behind. Nothing was changed. Copy it here from the original. "
        f"If it is lost, {_RECOVER_ADVICE}"
    )


def _out_of_date_message(course: Course) -> str:
    return (
        f"{course.record} is older than the gradebook or the results, so it lacks the latest marks and decisions. "
        f"Nothing was changed. Put back the newest record.db. If that is lost, {_RECOVER_ADVICE}"
    )


def _has_format_1_results(course: Course) -> bool:
    """Format 1 had no record, and kept its results in files."""
    return (course.records / "results").exists()


def _was_written_by_earlier_release(course: Course) -> bool:
    """Formats 1 and 2 left no stamp, but each added a table to the gradebook."""
    if _has_format_1_results(course):  # then nothing is missing
        return False
    return any(read_table(course.gradebook, f"SELECT 1 FROM {table} LIMIT 1") for table in ("mlr_written", "mlr_basis"))
