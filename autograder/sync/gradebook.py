"""Read and write nbgrader's gradebook. We fill it from the record, but people also change it, through Formgrader.

We reach it through SQL, because importing nbgrader takes longer than grading a class, and its API commits every change
separately. What we last wrote is kept in the gradebook itself, so that the two change in one transaction.

It is in the table `mlr_written`, which has three kinds of row:

| assignment    | student   | state                                |
|---------------|-----------|--------------------------------------|
| A problem set | A student | The submission's grades and comments |
| A problem set | Empty     | The due date                         |
| Empty         | A student | The student's name                   |
"""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.records.values import Seen
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.ledger import ALL, advice
from autograder.sync.empty_gradebook import empty_gradebook

_EPOCH = datetime(1970, 1, 1)  # nbgrader stores a length of time as that long after this
_NOW = "strftime('%Y-%m-%d %H:%M:%f', 'now')"
#: What we add to the gradebook. The triggers note when a mark was entered, and out of how many points.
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
#: Each submission of the assignment, as JSON with the fields of `SubmissionRows`.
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
    #: By grade id, the cause of each doubt.
    doubts: Mapping[str, str] = field(default_factory=dict)
    points: Mapping[str, float] = field(default_factory=dict)
    #: It is new each time that we write, so that one change by a person is never taken up twice.
    token: str = ""


@dataclass(frozen=True)
class GradebookEdit:
    """A person's last change to a grade or a comment."""

    #: In UTC. Empty if the change was made before we added the triggers.
    at: str
    #: What the question was worth in the gradebook at that time.
    out_of: float


class GradebookCell(NamedTuple):
    notebook_id: str
    cell_id: str
    grade_id: str
    #: "GradeCell", "SolutionCell" or "TaskCell".
    kind: str


class Gradebook:
    """The part of the gradebook that concerns one problem set. Only `transaction` allows writing."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.db = db
        self.name = name
        # Finding the changed students reads every row, so the answer is kept until someone writes.
        self._changed_students: list[str] = []
        self._version_when_compared: object = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nobody else can write until this ends, so no mark can be entered between our reading and our writing."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            self._forget_assignment_id()  # nbgrader may have removed the assignment and made it again
            for statement in _ADDITIONS:
                self.db.execute(statement)
            yield

    @cached_property
    def assignment_id(self) -> str | None:
        """nbgrader's id for the problem set. None if the gradebook does not have it."""
        return self._first_value("SELECT id FROM assignment WHERE name = ?", (self.name,))

    def has_table(self, table: str) -> bool:
        return self._first_value("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)) is not None

    # What the gradebook has now.

    def state(self, student: str) -> SubmissionRows:
        return _as_rows(self._state_text(student))

    def due(self) -> str:
        """The due date, as nbgrader stores it. Empty if there is none."""
        return self._first_value("SELECT duedate FROM assignment WHERE id = ?", (self.assignment_id,)) or ""

    def names(self) -> dict[str, str]:
        """Each student's first and last name, on two lines."""
        query = "SELECT id, coalesce(first_name, '') || char(10) || coalesce(last_name, '') FROM student"
        return dict(self.db.execute(query))

    def notebooks(self) -> dict[str, str]:
        """The id of each of the assignment's notebooks, by its name."""
        query = "SELECT name, id FROM notebook WHERE assignment_id = ? ORDER BY name"
        return dict(self.db.execute(query, (self.assignment_id,)))

    def cells(self) -> list[GradebookCell]:
        """The assignment's cells that can have a grade or a comment."""
        query = f"""
            SELECT cell.notebook_id, cell.id, {_GRADE_ID}, cell.type FROM notebook
            JOIN base_cell AS cell ON cell.notebook_id = notebook.id WHERE notebook.assignment_id = :assignment
        """
        return [GradebookCell(*row) for row in self.db.execute(query, {"assignment": self.assignment_id})]

    def submitted_notebooks(self, student: str) -> list[str]:
        """The ids of the notebooks in a student's submission."""
        query = "SELECT id FROM submitted_notebook WHERE assignment_id = :submission"
        return [notebook for (notebook,) in self.db.execute(query, self._ids_of(student))]

    # What we last wrote.

    def written(self, student: str) -> tuple[SubmissionRows, Basis]:
        text, basis = self.remembered(self.name, student)
        return _as_rows(text), basis

    def remembered(self, assignment: str, student: str) -> tuple[str | None, Basis]:
        """The state and the basis in one row of `mlr_written`. The state is None if there is no such row."""
        if not self.has_table("mlr_written"):
            return None, Basis()
        query = "SELECT state, basis FROM mlr_written WHERE assignment = ? AND student = ?"
        row = self.db.execute(query, (assignment, student)).fetchone()
        if row is None:
            return None, Basis()
        state, basis = row
        return state, _as_basis(basis)

    def written_states(self, assignment: str) -> dict[str, str]:
        """The states in `mlr_written` for this assignment, by student."""
        query = "SELECT student, state FROM mlr_written WHERE assignment = ?"
        return dict(self.db.execute(query, (assignment,))) if self.has_table("mlr_written") else {}

    def tokens(self) -> dict[str, str]:
        """Each student's `Basis.token`."""
        query = "SELECT student, json_extract(basis, '$.token') FROM mlr_written WHERE assignment = ?"
        return dict(self.db.execute(query, (self.name,)))

    # What people have changed since.

    def has_news(self) -> bool:
        """Whether anyone has changed anything since we last wrote."""
        written_due, _ = self.remembered(self.name, ALL)
        if self.due() != (written_due or ""):
            return True
        return self.names() != self.written_states(ALL) or bool(self.changed_students())

    def changed_students(self) -> list[str]:
        """The students whose rows differ from what we last wrote, or have been edited since."""
        # The first number changes when another program writes, and the second when we do.
        version = (self._first_value("PRAGMA data_version"), self.db.total_changes)
        if version != self._version_when_compared:
            now = dict(self.db.execute(_STATES, {"assignment": self.assignment_id}))
            written = self.written_states(self.name)
            students = (now.keys() | written.keys()) - {ALL}
            different = {student for student in students if now.get(student) != written.get(student)}
            self._changed_students = sorted(different | self._edited_students())
            self._version_when_compared = version
        return self._changed_students

    def has_changed(self, student: str) -> bool:
        """Whether this student is one of `changed_students`, found without reading anyone else's rows."""
        written, _ = self.remembered(self.name, student)
        return bool(self.edited(student)) or self._state_text(student) != written

    def edited(self, student: str) -> set[tuple[str, str]]:
        """The table and the grade id of each edit since we last wrote. An edit may have put back the same value."""
        if not self.has_table("mlr_edit"):
            return set()
        query = " UNION ".join(
            f"""SELECT '{table}', {_GRADE_ID} FROM {_ENTRIES.format(table)}
            CROSS JOIN mlr_edit ON mlr_edit.id = entry.id WHERE sn.assignment_id = :submission"""
            for table in ("grade", "comment")
        )
        return set(self.db.execute(query, self._ids_of(student)))

    def last_edit(self, table: str, student: str, grade_id: str) -> GradebookEdit | None:
        """The last change to a row of the table "grade" or "comment". None if the row has been removed."""
        query = f"""
            SELECT entry.id, coalesce(g.max_score, t.max_score, 0) FROM {_ENTRIES.format(table)}
            LEFT JOIN grade_cells AS g ON g.id = cell.id LEFT JOIN task_cells AS t ON t.id = cell.id
            WHERE sn.assignment_id = :submission AND {_GRADE_ID} = :grade_id
        """
        row = self.db.execute(query, self._ids_of(student) | {"grade_id": grade_id}).fetchone()
        if row is None:
            return None
        row_id, points_now = row
        query = "SELECT at, coalesce(out_of, ?) FROM mlr_edit WHERE id = ?"
        noted = self.db.execute(query, (points_now, row_id)).fetchone() if self.has_table("mlr_edit") else None
        return GradebookEdit(*noted) if noted else GradebookEdit(at="", out_of=points_now)

    def _edited_students(self) -> set[str]:
        if not self.has_table("mlr_edit"):
            return set()
        query = " UNION ".join(
            f"""SELECT sa.student_id FROM mlr_edit CROSS JOIN {table} AS entry USING (id)
            CROSS JOIN submitted_notebook AS sn ON sn.id = entry.notebook_id
            CROSS JOIN submitted_assignment AS sa ON sa.id = sn.assignment_id AND sa.assignment_id = :assignment"""
            for table in ("grade", "comment")
        )
        return {student for (student,) in self.db.execute(query, {"assignment": self.assignment_id})}

    # Writing.

    def add_assignment(self) -> None:
        self.put("assignment", {"name": self.name}, course_id="")
        self._forget_assignment_id()

    def put(self, table: str, key: Mapping[str, object], **values: object) -> str:
        """Add or update the row with that key, and return its id. A row that is already right is left alone."""
        columns = ", ".join(["id", *values])
        where = " AND ".join(f"{column} = ?" for column in key)
        row = self.db.execute(f"SELECT {columns} FROM {table} WHERE {where}", [*key.values()]).fetchone()
        if row is None:
            return self._insert(table, {"id": uuid.uuid4().hex, **key, **values})
        row_id, *old_values = row
        if old_values != list(values.values()):
            settings = ", ".join(f"{column} = ?" for column in values)
            self.db.execute(f"UPDATE {table} SET {settings} WHERE id = ?", [*values.values(), row_id])
        return str(row_id)

    def remember(self, assignment: str, student: str, state: str | None, basis: Basis) -> None:
        """Set a row of `mlr_written`, or remove it if `state` is None. The row gets a new token only if it changes."""
        if state is None:
            self.db.execute("DELETE FROM mlr_written WHERE assignment = ? AND student = ?", (assignment, student))
            return
        old_state, old_basis = self.remembered(assignment, student)
        is_unchanged = state == old_state and replace(basis, token=old_basis.token) == old_basis
        if not is_unchanged:
            basis_text = to_json(replace(basis, token=uuid.uuid4().hex))
            self.db.execute("REPLACE INTO mlr_written VALUES (?, ?, ?, ?)", (assignment, student, state, basis_text))

    def remember_rows(self, student: str, basis: Basis) -> None:
        """Treat the student's rows, as they are now, as what we last wrote."""
        self.remember(self.name, student, self._state_text(student), basis)
        for table in ("grade", "comment"):
            rows = f"SELECT entry.id FROM {_ENTRIES.format(table)} WHERE sn.assignment_id = :submission"
            self.db.execute(f"DELETE FROM mlr_edit WHERE id IN ({rows})", self._ids_of(student))

    # Helpers for the queries.

    def _insert(self, table: str, row: Mapping[str, object]) -> str:
        columns = ", ".join(row)
        placeholders = ", ".join("?" * len(row))
        self.db.execute(f"INSERT INTO {table} ({columns}) VALUES ({placeholders})", [*row.values()])
        return str(row["id"])

    def _first_value(self, query: str, values: tuple[object, ...] = ()) -> Any:
        """The first column of the query's first row. None if there is no row."""
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None

    def _forget_assignment_id(self) -> None:
        vars(self).pop("assignment_id", None)

    def _ids_of(self, student: str) -> dict[str, str | None]:
        """The values of `:assignment` and `:submission`, for a query about this student."""
        query = "SELECT id FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?"
        submission = self._first_value(query, (self.assignment_id, student))
        return {"assignment": self.assignment_id, "submission": submission}

    def _state_text(self, student: str) -> str | None:
        query = f"{_STATES} AND sa.student_id = :student"
        row = self.db.execute(query, {"assignment": self.assignment_id, "student": student}).fetchone()
        return row[1] if row else None


def stored_time(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if time else None


def stored_interval(length: timedelta) -> str | None:
    return f"{_EPOCH + length:%Y-%m-%d %H:%M:%S.%f}" if length > timedelta() else None


def read_interval(stored: str | None) -> timedelta:
    return datetime.fromisoformat(stored) - _EPOCH if stored else timedelta()


def _as_rows(text: str | None) -> SubmissionRows:
    if text is None:
        return SubmissionRows()
    fields = json.loads(text)
    fields["grades"] = {grade_id: GradeRow(*values) for grade_id, values in fields["grades"].items()}
    return SubmissionRows(**fields)


def _as_basis(text: str) -> Basis:
    fields = json.loads(text)
    # The fields of `Seen` had other names in format 2, but have always had this order.
    fields["seen"] = {grade_id: Seen(*digests.values()) for grade_id, digests in fields["seen"].items()}
    return Basis(**fields)


def change_count(course: Course) -> bytes:
    """SQLite's count of the gradebook's transactions, from its header. Unlike the file's time, it cannot miss one.

    Call this only while the gradebook is not open, as closing any handle on a file drops the process's locks on it.
    """
    with course.gradebook.open("rb") as file:
        return file.read(28)[24:]


@contextmanager
def open_gradebook(course: Course, name: str) -> Iterator[Gradebook]:
    """Open the course's gradebook for one problem set. If there is no gradebook, an empty one is made."""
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
    """Names the gradebook in its errors, which would otherwise be reported as errors of the record."""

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
