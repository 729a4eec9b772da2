"""Read and write nbgrader's gradebook.

nbgrader makes the database and its cells. We reach it through SQL, because importing nbgrader takes longer than
grading a class, and its API commits every change separately. Here a submission is one transaction.
"""

import sqlite3
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass

from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.result import Result

_SUBMITTED = """
    JOIN submitted_notebook AS sn ON sn.id = entry.notebook_id
    JOIN submitted_assignment AS sa ON sa.id = sn.assignment_id
    JOIN base_cell AS cell ON cell.id = entry.cell_id
    WHERE sn.notebook_id = ? AND sa.student_id = ?
"""


@dataclass(frozen=True)
class Mark:
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_marking: bool

    @property
    def score(self) -> float | None:
        base = self.auto_score if self.manual_score is None else self.manual_score
        return None if base is None else base + (self.extra_credit or 0)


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
        columns = "cell.name, auto_score, manual_score, extra_credit, needs_manual_grade"
        query = f"SELECT {columns} FROM grade AS entry {_SUBMITTED}"
        return {name: Mark(*values) for name, *values in self.db.execute(query, (self._ids()[0], student))}

    def comments(self, student: str) -> dict[str, str]:
        """What the marker wrote, by the answer's grade id."""
        query = f"SELECT cell.name, manual_comment FROM comment AS entry {_SUBMITTED} AND manual_comment != ''"
        return dict(self.db.execute(query, (self._ids()[0], student)))

    def earlier_marks(self, student: str) -> dict[str, str]:
        """Notes of the marks given to answers that have since changed, by the answer's grade id."""
        query = f"SELECT cell.name, auto_comment FROM comment AS entry {_SUBMITTED} AND auto_comment LIKE 'An earlier%'"
        return dict(self.db.execute(query, (self._ids()[0], student)))

    def record(self, student: str, result: Result, changed: Collection[str], earlier: Result) -> None:
        """Store the scores. A person's marks stay, except on the answers in `changed`, which are to be marked again."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            notebook = self._submitted_notebook(student)
            marks, comments = self.marks(student), self.comments(student)
            doubts = {question.grade_id: question.doubt for question in earlier.questions}
            for question in result.questions:
                old = marks[question.grade_id]
                manual, extra = old.manual_score, old.extra_credit
                answer = question.answer_id or question.grade_id
                needs_marking = manual is None and (question.score is None or bool(question.doubt))
                is_as_before = (old.auto_score, doubts.get(question.grade_id, "")) == (question.score, question.doubt)
                if answer in changed and (manual is not None or extra or answer in comments):
                    marked = "not marked" if old.score is None else f"marked {old.score:g} of {question.points:g}"
                    remark = f', with the comment "{comments[answer]}"' if answer in comments else ""
                    note = f"An earlier version of this answer was {marked}{remark}."
                    self._set("comment", notebook, answer, auto_comment=note, manual_comment=None)
                    needs_marking = manual is not None or bool(extra) or needs_marking
                    manual = extra = None
                elif answer not in changed and is_as_before and old.auto_score is not None:
                    needs_marking = old.needs_marking  # a person may have settled a doubt, or have yet to
                values = {"manual_score": manual, "extra_credit": extra, "needs_manual_grade": needs_marking}
                self._set("grade", notebook, question.grade_id, auto_score=question.score, **values)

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
