"""Notice when the record is not the one that the gradebook and the results were made from.

Each time that they are written, they are stamped with the record's id and its last fact. The gradebook also gets a
copy of every fact that running the notebooks again would not bring back, for `mlr recover`.
"""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from autograder.common.files import write_whole
from autograder.records.facts import Edition, HandoutFound, Judged, SolutionsRun, TablesGiven
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.ledger import FACT_COLUMNS, Ledger, StoredFact

_NOT_COPIED = (Judged.__name__, SolutionsRun.__name__)
_TABLES = [
    "CREATE TABLE IF NOT EXISTS mlr_stamp (record_id, last_fact, added_at)",
    f"CREATE TABLE IF NOT EXISTS mlr_fact (id INTEGER PRIMARY KEY, {FACT_COLUMNS})",
    "CREATE TABLE IF NOT EXISTS mlr_file (digest PRIMARY KEY, content)",
]


@dataclass(frozen=True)
class Stamp:
    record_id: str
    last_fact: int
    #: When that fact was added. Two copies of a record may each have a different fact under the same number.
    added_at: str


def stamp_of(record: sqlite3.Connection) -> Stamp:
    last_fact, added_at = record.execute("SELECT id, at FROM fact ORDER BY id DESC LIMIT 1").fetchone() or (0, "")
    (record_id,) = record.execute("SELECT id FROM record").fetchone()
    return Stamp(record_id, last_fact, added_at)


def includes(record: sqlite3.Connection, stamp: Stamp) -> bool:
    """Whether the record has everything that it had when it made this stamp."""
    (added_at,) = record.execute("SELECT at FROM fact WHERE id = ?", (stamp.last_fact,)).fetchone() or ("",)
    return stamp.record_id == stamp_of(record).record_id and added_at == stamp.added_at


def published_stamps(course: Course) -> dict[Path, Stamp]:
    """The stamps of the gradebook and of the results, by their file. One that cannot be read is left out."""
    stamps = {}
    rows = read_table(course.gradebook, "SELECT * FROM mlr_stamp")
    if rows:
        stamps[course.gradebook] = Stamp(*rows[0])
    with suppress(FileNotFoundError, ValueError, TypeError):
        stamps[course.stamp] = Stamp(**json.loads(course.stamp.read_bytes()))
    return stamps


def conflicted_copies(course: Course) -> list[Path]:
    """The files, such as "record (conflicted copy).db", that a program which syncs folders leaves after a conflict."""
    records = [path for path in course.records.glob("record*.db") if path != course.record]
    gradebooks = [path for path in course.root.glob("gradebook*.db") if "conflict" in path.name.casefold()]
    return sorted([*records, *gradebooks])


def read_table(database: Path, query: str) -> list[tuple]:
    """The rows that a query returns. There are none if the file or the table is not there, or is damaged."""
    if not database.is_file():
        return []
    with closing(sqlite3.connect(database, timeout=30)) as db:
        try:
            return db.execute(query).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_ERROR", "SQLITE_NOTADB", "SQLITE_CORRUPT"):
                return []
            raise


def write_stamps(gradebook: sqlite3.Connection, ledger: Ledger, *, afresh: bool = False) -> None:
    """Stamp the gradebook and the results, and copy the new facts into the gradebook. With `afresh`, copy them all.

    Call this within a transaction of the gradebook, once the record is committed.
    """
    for statement in _TABLES:
        gradebook.execute(statement)
    if afresh:
        gradebook.execute("DELETE FROM mlr_fact")
        gradebook.execute("DELETE FROM mlr_stamp")
    stamp = stamp_of(ledger.db)
    row = gradebook.execute("SELECT * FROM mlr_stamp").fetchone()
    old_stamp = Stamp(*row) if row else None
    if old_stamp != stamp:
        _copy_facts(gradebook, ledger, after=old_stamp.last_fact if old_stamp else 0)
        gradebook.execute("DELETE FROM mlr_stamp")
        gradebook.execute("INSERT INTO mlr_stamp VALUES (?, ?, ?)", astuple(stamp))
    write_whole(ledger.course.stamp, to_json(stamp))


def _copy_facts(gradebook: sqlite3.Connection, ledger: Ledger, after: int) -> None:
    """Copy the facts whose numbers are over `after`, with the instructor's notebooks and the personal tables.

    Students' notebooks are in submitted/.
    """
    query = f"SELECT id, {FACT_COLUMNS} FROM fact WHERE id > ? AND kind NOT IN (?, ?)"
    for number, *columns in ledger.db.execute(query, (after, *_NOT_COPIED)):
        gradebook.execute("REPLACE INTO mlr_fact VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (number, *columns))
        row = StoredFact(*columns)
        if row.kind in (Edition.__name__, HandoutFound.__name__, TablesGiven.__name__):
            fields = json.loads(row.body)
            files = [fields[name] for name in ("source", "master", "handout") if name in fields]
            files += fields.get("files", {}).values()
            for file in files:
                gradebook.execute("INSERT OR IGNORE INTO mlr_file VALUES (?, ?)", (file, ledger.file(file)))
