"""Read and write nbgrader's gradebook.

nbgrader makes the database and its cells. We reach it through SQL, because importing nbgrader takes longer than
grading a class, and its API commits every change separately. Here a submission is one transaction.
"""

import sqlite3
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass

from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.result import Result
from autograder.records.marks import Basis, Mark, carried_over

_MARK = ("auto_score", "manual_score", "extra_credit", "needs_manual_grade")
# Our one addition. It is in the gradebook so that it changes in the same transaction as the marks that it describes.
_BASIS_TABLE = """
    CREATE TABLE IF NOT EXISTS mlr_basis (
        assignment, student, grade_id, file_digest, answer_digest, points, score, doubt,
        PRIMARY KEY (assignment, student, grade_id)
    )
"""
_SUBMITTED = """
    JOIN submitted_notebook AS sn ON sn.id = entry.notebook_id
    JOIN submitted_assignment AS sa ON sa.id = sn.assignment_id
    JOIN base_cell AS cell ON cell.id = entry.cell_id
    WHERE sn.notebook_id = ? AND sa.student_id = ?
"""


@dataclass(frozen=True)
class Gradebook:
    """The part of the gradebook that concerns one problem set."""

    db: sqlite3.Connection
    name: str
    notebook: str

    def cells(self) -> dict[str, tuple[str, float | None]]:
        """The source and points of each cell, as they were when the problem set was last released."""
        query = """
            SELECT source.name, source.source, max(coalesce(g.max_score, t.max_score)) FROM source_cell AS source
            LEFT JOIN base_cell AS cell ON cell.notebook_id = source.notebook_id AND cell.name = source.name
            LEFT JOIN grade_cells AS g ON g.id = cell.id LEFT JOIN task_cells AS t ON t.id = cell.id
            WHERE source.notebook_id = ? GROUP BY source.name
        """
        return {name: (source, points) for name, source, points in self.db.execute(query, self._ids()[:1])}

    def students(self) -> list[str]:
        query = "SELECT student_id FROM submitted_assignment WHERE assignment_id = ?"
        return [student for (student,) in self.db.execute(query, self._ids()[1:])]

    def marks(self, student: str) -> dict[str, Mark]:
        query = f"SELECT cell.name, {', '.join(_MARK)} FROM grade AS entry {_SUBMITTED}"
        return {name: Mark(*values) for name, *values in self.db.execute(query, (self._ids()[0], student))}

    def comments(self, student: str) -> dict[str, str]:
        """What the marker wrote, by the answer's grade id."""
        query = f"SELECT cell.name, manual_comment FROM comment AS entry {_SUBMITTED} AND manual_comment != ''"
        return dict(self.db.execute(query, (self._ids()[0], student)))

    def earlier_marks(self, student: str) -> dict[str, str]:
        """Notes of the marks given to answers that have since changed, by the answer's grade id."""
        query = f"SELECT cell.name, auto_comment FROM comment AS entry {_SUBMITTED} AND auto_comment LIKE 'An earlier%'"
        return dict(self.db.execute(query, (self._ids()[0], student)))

    def is_as_recorded(self, student: str) -> bool:
        """False if we never recorded this student, or if stock nbgrader has since changed the automatic scores."""
        scores = {grade_id: basis.score for grade_id, basis in self._bases(student).items()}
        return bool(scores) and scores == {grade_id: mark.auto_score for grade_id, mark in self.marks(student).items()}

    def record(self, student: str, result: Result, file_digest: str, changed_from_stock: Collection[str]) -> None:
        """Store the scores. Marks made before our first record stay unless their answer is in `changed_from_stock`."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            notebook = self._submitted_notebook(student)
            marks, comments, bases = self.marks(student), self.comments(student), self._bases(student)
            for question in result.questions:
                old, basis = marks[question.grade_id], bases.get(question.grade_id)
                answer = question.answer_id or question.grade_id
                has_changed = answer in changed_from_stock
                if basis:
                    has_changed = basis.file_digest != file_digest and basis.answer_digest != question.answer_digest
                if has_changed and (old.is_by_hand or answer in comments):
                    note = _earlier_mark(old, (basis or question).points, comments.get(answer))
                    self._set("comment", notebook, answer, auto_comment=note, manual_comment=None)
                new = carried_over(old, basis, question, has_changed=has_changed)
                self._set("grade", notebook, question.grade_id, **dict(zip(_MARK, astuple(new), strict=True)))
                now = Basis(file_digest, question.answer_digest, question.points, question.score, question.doubt)
                key = (self.name, student, question.grade_id)
                self.db.execute("REPLACE INTO mlr_basis VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*key, *astuple(now)))

    def record_penalties(self, penalties: Mapping[str, float]) -> None:
        """So that Formgrader and `nbgrader export` show the same totals as we do."""
        query = """
            UPDATE submitted_notebook SET late_submission_penalty = :penalty
            WHERE notebook_id = :notebook AND coalesce(late_submission_penalty, 0) != :penalty
            AND assignment_id IN (SELECT id FROM submitted_assignment WHERE student_id = :student)
        """
        notebook = self._ids()[0]
        with self.db:
            self.db.execute("BEGIN")
            self.db.executemany(
                query, [{"notebook": notebook, "student": s, "penalty": p} for s, p in penalties.items()]
            )

    def _bases(self, student: str) -> dict[str, Basis]:
        self.db.execute(_BASIS_TABLE)
        rows = self.db.execute("SELECT * FROM mlr_basis WHERE assignment = ? AND student = ?", (self.name, student))
        return {grade_id: Basis(*values) for _, _, grade_id, *values in rows}

    def _set(self, table: str, notebook: str, cell: str, **values: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        where = "notebook_id = ? AND cell_id IN (SELECT id FROM base_cell WHERE name = ? AND notebook_id = ?)"
        parameters = (*values.values(), notebook, cell, self._ids()[0])
        self.db.execute(f"UPDATE {table} SET {assignments} WHERE {where}", parameters)

    def _submitted_notebook(self, student: str) -> str:
        """The id of the student's notebook, with a row for each grade and comment, as nbgrader would add them."""
        notebook, assignment = self._ids()
        self.db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (student,))
        submission = self._row("submitted_assignment", assignment_id=assignment, student_id=student)
        submitted = self._row("submitted_notebook", assignment_id=submission, notebook_id=notebook)
        for cell, kind in self.db.execute(
            "SELECT id, type FROM base_cell WHERE notebook_id = ?", (notebook,)
        ).fetchall():
            if kind != "SolutionCell":
                self._row("grade", notebook_id=submitted, cell_id=cell)
            if kind != "GradeCell":
                self._row("comment", notebook_id=submitted, cell_id=cell)
        return submitted

    def _row(self, table: str, **key: str) -> str:
        where = " AND ".join(f"{column} = ?" for column in key)
        if found := self.db.execute(f"SELECT id FROM {table} WHERE {where}", tuple(key.values())).fetchone():
            return str(found[0])
        defaults = {"grade": {"needs_manual_grade": True}, "submitted_notebook": {"flagged": False}}
        row = {"id": uuid.uuid4().hex, **key, **defaults.get(table, {})}
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
        return str(row["id"])

    def _ids(self) -> tuple[str, str]:
        """Those of the notebook and of its assignment. They change each time that it is released afresh."""
        query = """
            SELECT notebook.id, assignment.id FROM notebook JOIN assignment ON assignment.id = notebook.assignment_id
            WHERE assignment.name = :name AND notebook.name = :notebook
        """
        return self.db.execute(query, {"name": self.name, "notebook": self.notebook}).fetchone() or ("", "")


def _earlier_mark(old: Mark, points: float, comment: str | None) -> str:
    marked = "not marked" if old.score is None else f"marked {old.score:g} of {points:g}"
    remark = f', with the comment "{comment}"' if comment else ""
    return f"An earlier version of this answer was {marked}{remark}."


@contextmanager
def open_gradebook(course: Course, name: str) -> Iterator[Gradebook]:
    path = course.gradebook
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=30, isolation_level=None)) as db:
            yield Gradebook(db, name, course.source(name).stem)
    except sqlite3.DatabaseError as error:
        raise CourseError(
            f"Cannot use {path}: {error}. Close other programs that hold it, run `nbgrader db upgrade` if it is from "
            "an older nbgrader, or restore it from a backup."
        ) from None
