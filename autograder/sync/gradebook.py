"""nbgrader's gradebook, as a view of the record that people also write to.

We reach it through SQL, because importing nbgrader takes longer than grading a class, and its API commits every change
separately. What we last wrote is kept in the gradebook itself, so that the two change in one transaction.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.records.values import Seen
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.ledger import advice
from autograder.sync.empty_gradebook import empty_gradebook

_EPOCH = datetime(1970, 1, 1)  # nbgrader stores a length of time as that long after this
_NOW = "strftime('%Y-%m-%d %H:%M:%f', 'now')"
# The triggers note when a mark was entered, and out of how many points, which nbgrader does not.
_ADDITIONS = [
    "CREATE TABLE IF NOT EXISTS mlr_written (assignment, student, state, basis, PRIMARY KEY (assignment, student))",
    "CREATE TABLE IF NOT EXISTS mlr_edit (id PRIMARY KEY, at, out_of)",
    "CREATE INDEX IF NOT EXISTS mlr_grades ON grade (notebook_id)",
    "CREATE INDEX IF NOT EXISTS mlr_notebooks ON submitted_notebook (assignment_id)",
    "CREATE INDEX IF NOT EXISTS mlr_comments ON comment (notebook_id)",
    f"""CREATE TRIGGER IF NOT EXISTS mlr_marked AFTER UPDATE OF manual_score, extra_credit ON grade BEGIN
        REPLACE INTO mlr_edit VALUES (NEW.id, {_NOW}, (
            SELECT max_score FROM grade_cells WHERE id = NEW.cell_id
            UNION SELECT max_score FROM task_cells WHERE id = NEW.cell_id
        ));
    END""",
    f"""CREATE TRIGGER IF NOT EXISTS mlr_commented AFTER UPDATE OF manual_comment ON comment BEGIN
        REPLACE INTO mlr_edit VALUES (NEW.id, {_NOW}, NULL);
    END""",
]
#: A cell's grade id as the record has it, which starts with its notebook's name if the assignment has several.
_GRADE_ID = """iif(
    (SELECT count(*) FROM notebook WHERE assignment_id = :assignment) > 1,
    (SELECT replace(name, ' ', '_') || '/' FROM notebook WHERE id = cell.notebook_id), ''
) || cell.name"""
#: The rows of a table for one submission, `sa`, each with its cell.
_ENTRIES = """submitted_notebook AS sn CROSS JOIN {} AS entry ON entry.notebook_id = sn.id
    CROSS JOIN base_cell AS cell ON cell.id = entry.cell_id"""
_STATES = f"""
    SELECT sa.student_id AS student, json_object(
        'grades', json((
            SELECT json_group_object(
                {_GRADE_ID}, json_array(auto_score, manual_score, extra_credit, needs_manual_grade)
            )
            FROM {_ENTRIES.format("grade")} WHERE sn.assignment_id = sa.id
        )),
        'comments', json((
            SELECT json_group_object({_GRADE_ID}, manual_comment)
            FROM {_ENTRIES.format("comment")} WHERE sn.assignment_id = sa.id AND manual_comment != ''
        )),
        'time', sa.timestamp, 'extension', sa.extension,
        'penalty', (SELECT sum(late_submission_penalty) FROM submitted_notebook WHERE assignment_id = sa.id)
    ) AS state
    FROM submitted_assignment AS sa
    WHERE sa.assignment_id = :assignment AND EXISTS (SELECT 1 FROM submitted_notebook WHERE assignment_id = sa.id)
"""


@dataclass(frozen=True)
class GradeRow:
    """One question of one submission."""

    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_marking: bool = True


@dataclass(frozen=True)
class SubmissionRows:
    """One submission. Times are as nbgrader stores them."""

    grades: Mapping[str, GradeRow] = field(default_factory=dict)
    comments: Mapping[str, str] = field(default_factory=dict)
    time: str | None = None
    extension: str | None = None
    penalty: float | None = None


@dataclass(frozen=True)
class Basis:
    """What a marker was shown with the rows that we last wrote."""

    #: The digest of the autograded notebook. Empty if the rows are not ours. For a due date, the assignment's id.
    view: str = ""
    seen: Mapping[str, Seen] = field(default_factory=dict)
    #: The cause of each doubt.
    doubts: Mapping[str, str] = field(default_factory=dict)
    points: Mapping[str, float] = field(default_factory=dict)
    #: New with each writing, so that one change by a person is never taken up twice.
    token: str = ""


@dataclass(frozen=True)
class GradebookEdit:
    #: In UTC. Empty if it was made before the triggers were.
    at: str
    out_of: float


class Gradebook:
    """The part of the gradebook that concerns one problem set. Only `transaction` allows writing."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.db, self.name = db, name
        self._changed: tuple[object, list[str]] = (None, [])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nobody else can write until it ends, so no mark can slip in between our reading and our writing."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            vars(self).pop("ids", None)  # nbgrader may have made the assignment afresh
            for statement in _ADDITIONS:
                self.db.execute(statement)
            yield

    @cached_property
    def ids(self) -> dict[str, str | None]:
        (assignment,) = self.db.execute("SELECT id FROM assignment WHERE name = ?", (self.name,)).fetchone() or (None,)
        return {"assignment": assignment}

    def has_table(self, table: str) -> bool:
        return self.db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone() is not None

    # Reading.

    def has_news(self) -> bool:
        """Whether anyone has changed anything since we last wrote."""
        is_due_moved = self.due() != (self.remembered(self.name, "")[0] or "")
        return is_due_moved or self.names() != self.written_states("") or bool(self.changed_students())

    def changed_students(self) -> list[str]:
        """Those whose rows differ from what we last wrote or read."""
        version = (self.db.execute("PRAGMA data_version").fetchone(), self.db.total_changes)
        if self._changed[0] != version:  # this reads every row, so it is not repeated until someone writes
            now, written = dict(self.db.execute(_STATES, self.ids)), self.written_states(self.name)
            students = (now.keys() | written.keys()) - {""}
            changed = {student for student in students if now.get(student) != written.get(student)}
            self._changed = (version, sorted(changed | self._edited_students()))
        return self._changed[1]

    def has_changed(self, student: str) -> bool:
        return bool(self.edited(student)) or self._state_text(student) != self.remembered(self.name, student)[0]

    def edited(self, student: str) -> set[tuple[str, str]]:
        """The table and cell of each edit since we last wrote. One may have put back the very same value."""
        if not self.has_table("mlr_edit"):
            return set()
        query = " UNION ".join(
            f"""SELECT '{table}', {_GRADE_ID} FROM {_ENTRIES.format(table)}
            CROSS JOIN mlr_edit ON mlr_edit.id = entry.id WHERE sn.assignment_id = :submission"""
            for table in ("grade", "comment")
        )
        return set(self.db.execute(query, self._ids_of(student)))

    def _edited_students(self) -> set[str]:
        if not self.has_table("mlr_edit"):
            return set()
        query = " UNION ".join(
            f"""SELECT sa.student_id FROM mlr_edit CROSS JOIN {table} AS entry USING (id)
            CROSS JOIN submitted_notebook AS sn ON sn.id = entry.notebook_id
            CROSS JOIN submitted_assignment AS sa ON sa.id = sn.assignment_id AND sa.assignment_id = :assignment"""
            for table in ("grade", "comment")
        )
        return {student for (student,) in self.db.execute(query, self.ids)}

    def written_states(self, assignment: str) -> dict[str, str]:
        query = "SELECT student, state FROM mlr_written WHERE assignment = ?"
        return dict(self.db.execute(query, (assignment,))) if self.has_table("mlr_written") else {}

    def tokens(self) -> dict[str, str]:
        query = "SELECT student, json_extract(basis, '$.token') FROM mlr_written WHERE assignment = ?"
        return dict(self.db.execute(query, (self.name,)))

    def state(self, student: str) -> SubmissionRows:
        return _as_state(self._state_text(student))

    def written(self, student: str) -> tuple[SubmissionRows, Basis]:
        text, basis = self.remembered(self.name, student)
        return _as_state(text), basis

    def remembered(self, assignment: str, student: str) -> tuple[str | None, Basis]:
        query = "SELECT state, basis FROM mlr_written WHERE assignment = ? AND student = ?"
        found = self.db.execute(query, (assignment, student)).fetchone() if self.has_table("mlr_written") else None
        return (found[0], _as_basis(found[1])) if found else (None, Basis())

    def edit(self, table: str, student: str, cell: str) -> GradebookEdit | None:
        """When a grade or a comment was last changed, and what its question was then worth. None if it has gone."""
        query = f"""
            SELECT entry.id, coalesce(g.max_score, t.max_score, 0) FROM {_ENTRIES.format(table)}
            LEFT JOIN grade_cells AS g ON g.id = cell.id LEFT JOIN task_cells AS t ON t.id = cell.id
            WHERE sn.assignment_id = :submission AND {_GRADE_ID} = :cell
        """
        row, points = self.db.execute(query, self._ids_of(student) | {"cell": cell}).fetchone() or (None, 0)
        if row is None:
            return None
        query = "SELECT at, coalesce(out_of, ?) FROM mlr_edit WHERE id = ?"
        found = self.db.execute(query, (points, row)).fetchone() if self.has_table("mlr_edit") else None
        return GradebookEdit(*found) if found else GradebookEdit("", points)

    def due(self) -> str:
        found = self.db.execute("SELECT duedate FROM assignment WHERE id = :assignment", self.ids).fetchone()
        return (found and found[0]) or ""

    def names(self) -> dict[str, str]:
        """Each student's first and last name, on two lines."""
        query = "SELECT id, coalesce(first_name, '') || char(10) || coalesce(last_name, '') FROM student"
        return dict(self.db.execute(query))

    def submitted_notebooks(self, student: str) -> list[str]:
        query = "SELECT id FROM submitted_notebook WHERE assignment_id = :submission"
        return [notebook for (notebook,) in self.db.execute(query, self._ids_of(student))]

    def cells(self) -> list[tuple[str, str, str, str]]:
        """The notebook's id, and the id, the grade id and the kind, of each of the assignment's cells."""
        query = f"""
            SELECT cell.notebook_id, cell.id, {_GRADE_ID}, cell.type FROM notebook
            JOIN base_cell AS cell ON cell.notebook_id = notebook.id WHERE notebook.assignment_id = :assignment
        """
        return self.db.execute(query, self.ids).fetchall()

    def notebooks(self) -> dict[str, str]:
        """Each one's id, by its name."""
        return dict(
            self.db.execute("SELECT name, id FROM notebook WHERE assignment_id = :assignment ORDER BY name", self.ids)
        )

    def _ids_of(self, student: str) -> dict[str, str | None]:
        query = "SELECT id FROM submitted_assignment WHERE assignment_id = :assignment AND student_id = :student"
        (submission,) = self.db.execute(query, self.ids | {"student": student}).fetchone() or (None,)
        return self.ids | {"submission": submission}

    # Writing.

    def put(self, table: str, key: Mapping[str, object], **values: object) -> str:
        """Add or update the row with that key, and return its id. A row that is already right is left alone."""
        where = " AND ".join(f"{column} = ?" for column in key)
        found = self.db.execute(f"SELECT {', '.join(['id', *values])} FROM {table} WHERE {where}", [*key.values()])
        if not (row := found.fetchone()):
            new = {"id": uuid.uuid4().hex, **key, **values}
            self.db.execute(
                f"INSERT INTO {table} ({', '.join(new)}) VALUES ({', '.join('?' * len(new))})", [*new.values()]
            )
            return str(new["id"])
        if list(row[1:]) != list(values.values()):
            settings = ", ".join(f"{column} = ?" for column in values)
            self.db.execute(f"UPDATE {table} SET {settings} WHERE id = ?", [*values.values(), row[0]])
        return str(row[0])

    def remember(self, assignment: str, student: str, state: str | None, basis: Basis) -> None:
        before, old = self.remembered(assignment, student)
        if state is None:
            self.db.execute("DELETE FROM mlr_written WHERE assignment = ? AND student = ?", (assignment, student))
        elif (state, vars(basis) | {"token": ""}) != (before, vars(old) | {"token": ""}):
            text = to_json(vars(basis) | {"token": uuid.uuid4().hex})
            self.db.execute("REPLACE INTO mlr_written VALUES (?, ?, ?, ?)", (assignment, student, state, text))

    def remember_rows(self, student: str, basis: Basis) -> None:
        """Take the student's rows, as they now are, for what we last wrote."""
        self.remember(self.name, student, self._state_text(student), basis)
        for table in ("grade", "comment"):
            rows = f"SELECT entry.id FROM {_ENTRIES.format(table)} WHERE sn.assignment_id = :submission"
            self.db.execute(f"DELETE FROM mlr_edit WHERE id IN ({rows})", self._ids_of(student))

    def _state_text(self, student: str) -> str | None:
        found = self.db.execute(f"{_STATES} AND sa.student_id = :student", self.ids | {"student": student}).fetchone()
        return found[1] if found else None


def stored_time(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if time else None


def stored_interval(length: timedelta) -> str | None:
    return f"{_EPOCH + length:%Y-%m-%d %H:%M:%S.%f}" if length > timedelta() else None


def read_interval(stored: str | None) -> timedelta:
    return datetime.fromisoformat(stored) - _EPOCH if stored else timedelta()


def _as_state(text: str | None) -> SubmissionRows:
    if text is None:
        return SubmissionRows()
    fields = json.loads(text)
    return SubmissionRows(**fields | {"grades": {name: GradeRow(*values) for name, values in fields["grades"].items()}})


def _as_basis(text: str) -> Basis:
    """A `Seen` is read by the order of its fields, which every format has kept."""
    fields = json.loads(text)
    return Basis(**fields | {"seen": {name: Seen(*digests.values()) for name, digests in fields["seen"].items()}})


def change_count(course: Course) -> bytes:
    """Where SQLite counts a file's transactions. Unlike the file's time, it cannot miss one.

    Call this only while the gradebook is not open, as closing any handle on a file drops the process's locks on it.
    """
    with course.gradebook.open("rb") as file:
        return file.read(28)[24:]


@contextmanager
def open_gradebook(course: Course, name: str) -> Iterator[Gradebook]:
    """One that is missing is made afresh."""
    path = course.gradebook
    if not path.exists() or not path.stat().st_size:
        write_whole(path, empty_gradebook())
    with open_gradebook_file(path, name) as gradebook:
        yield gradebook


@contextmanager
def open_gradebook_file(path: Path, name: str) -> Iterator[Gradebook]:
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None, factory=_Connection)) as db:
        db.path = path
        yield Gradebook(db, name)


class _Connection(sqlite3.Connection):
    """Names the gradebook in its errors, which would otherwise be taken for the record's."""

    path: object

    def execute(self, *arguments):  # type: ignore[no-untyped-def, override]
        try:
            return super().execute(*arguments)
        except sqlite3.DatabaseError as error:
            damaged = (
                "If it is from an older nbgrader, run `nbgrader db upgrade`. If it is damaged, move it away, "
                "and it will be rebuilt from the record."
            )
            raise CourseError(f"Cannot use {self.path}: {error}. {advice(error, damaged)}") from None
