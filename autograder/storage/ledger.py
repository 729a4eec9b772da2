"""The one SQLite file that holds a course's facts, and the files that they name. Nothing in it is ever changed."""

import getpass
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.records.directory import DIRECTORY_KINDS, Directory, bare, set_of
from autograder.records.facts import Edition, Entry, F, Fact, Joined, every, latest
from autograder.records.people import DESCRIBING_KINDS, Person, person
from autograder.records.standing import Standing, standing
from autograder.records.teams import Team, team_of, teams
from autograder.storage.course import Course
from autograder.storage.encoding import from_json, to_json

FORMAT = 3
#: In place of a problem set, for a fact about them all. In place of a student, for one about the class.
ALL = ""
#: In place of a problem set, for the facts that say who is who. No folder can have this name.
DIRECTORY = "/directory"
KINDS = {kind.__name__: kind for kind in Fact.__subclasses__()}
_KINDS_WITHOUT_EFFECT = ", ".join(f"'{name}'" for name, kind in KINDS.items() if not kind.affects_grades)
_AFFECTS_GRADES = f"kind NOT IN ({_KINDS_WITHOUT_EFFECT})"
FACT_COLUMNS = "at, who, problem_set, student, kind, once, body"
SCHEMA = [
    """CREATE TABLE fact (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, who TEXT NOT NULL, problem_set TEXT NOT NULL, student TEXT NOT NULL,
        kind TEXT NOT NULL, once TEXT UNIQUE, body TEXT NOT NULL
    )""",
    "CREATE INDEX fact_by_student ON fact (problem_set, student, kind)",
    "CREATE INDEX fact_by_kind ON fact (kind, problem_set)",
    "CREATE TABLE IF NOT EXISTS file (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "CREATE TRIGGER no_change BEFORE UPDATE ON fact BEGIN SELECT RAISE(ABORT, 'facts are only appended'); END",
    "CREATE TRIGGER no_removal BEFORE DELETE ON fact BEGIN SELECT RAISE(ABORT, 'facts are only appended'); END",
    "CREATE TABLE record (id TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
]
#: The directory that was last read, by its last fact. It is kept because the desk opens the record for every request.
_directory_cache: dict[object, Directory] = {}


class StoredFact(NamedTuple):
    """A row of the table of facts, without its number."""

    #: When it was added, in UTC.
    at: str
    #: Who added it.
    who: str
    problem_set: str
    student: str
    #: The name of the fact's class.
    kind: str
    #: A fact is not added if another has had the same value here.
    once: str | None
    #: The fact's fields, as JSON.
    body: str

    @property
    def fact(self) -> Fact:
        return from_json(KINDS[self.kind], self.body)


class Ledger:
    """One problem set's part of the record. Nothing that is added is stored until `commit`.

    A `student` here is an id as `ids.id_key` or the directory writes it, and any of a person's ids will do.
    """

    def __init__(self, db: sqlite3.Connection, course: Course, name: str) -> None:
        self.db = db
        self.course = course
        self.name = name
        # These are read when they are first needed, and forgotten when a new fact may change them.
        self._class_entries: list[Entry] | None = None
        self._directory: Directory | None = None
        self._teams: dict[str, list[str]] | None = None

    def of_set(self, name: str) -> "Ledger":
        """The ledger of another problem set, in the same transaction."""
        return Ledger(self.db, self.course, name)

    # Writing.

    def add(
        self, fact: Fact, student: str = ALL, *, everywhere: bool = False, who: str = "", at: str = "", once: str = ""
    ) -> None:
        """Add a fact about a student, or about the class if no student is given.

        With `everywhere`, it holds for all problem sets. `who` and `at` are the current user and time by default.
        If `once` is given, the fact is not added when an earlier one had the same `once`.
        """
        if isinstance(fact, DIRECTORY_KINDS):
            problem_set = DIRECTORY
        elif everywhere:
            problem_set = ALL
        else:
            problem_set = self.name
        row = StoredFact(
            at=at or f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}",
            who=who or _user(),
            problem_set=problem_set,
            student=student,
            kind=type(fact).__name__,
            once=digest(once) if once else None,
            body=to_json(fact),
        )
        self.append(row)

    def append(self, row: StoredFact) -> None:
        """Add a fact that is in its stored form already."""
        self.db.execute(f"INSERT OR IGNORE INTO fact ({FACT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if row.student == ALL:
            self._class_entries = None
        if row.problem_set == DIRECTORY:
            self._directory = None
        if row.problem_set == DIRECTORY or row.kind == Joined.__name__:
            self._teams = None

    def add_if_changed(self, fact: Fact, student: str = ALL, *, everywhere: bool = False) -> None:
        """Add a fact, unless it only repeats the last of its kind."""
        earlier = self.own_facts(student) if student else self.class_facts()
        if latest(type(fact), earlier) != fact:
            self.add(fact, student, everywhere=everywhere)

    def store_file(self, content: bytes) -> str:
        """Store a file, and return its digest."""
        name = digest(content)
        self.db.execute("INSERT OR IGNORE INTO file VALUES (?, ?)", (name, content))
        return name

    def commit(self) -> None:
        self.db.commit()

    # Who is who.

    @property
    def directory(self) -> Directory:
        if self._directory is None:
            query = "SELECT id, at, body FROM fact WHERE id = (SELECT max(id) FROM fact WHERE problem_set = ?)"
            last_fact = self.db.execute(query, (DIRECTORY,)).fetchone()
            self._directory = _directory_cache.get(last_fact) or Directory(self.directory_facts())
            _directory_cache.clear()
            _directory_cache[last_fact] = self._directory
        return self._directory

    def directory_facts(self) -> list[Fact]:
        return [entry.fact for entry in self.directory_entries()]

    def directory_entries(self) -> list[Entry]:
        return self._entries("problem_set = ?", [DIRECTORY])

    def key(self, student: str) -> str:
        """The key of the person who has this id. It is the same for all of their ids."""
        return self.directory.key(student, self.name)

    @property
    def teams(self) -> dict[str, list[str]]:
        """The keys of a whole team, by the key of each member. People who are in no team are left out."""
        if self._teams is None:
            self._teams = teams(self.entries_of_kind(Joined), self.name, self.directory)
        return self._teams

    def people(self) -> dict[str, Person]:
        """Everyone whom this problem set knows of, by key."""
        entries_by_key: dict[str, list[Entry]] = {}
        for entry in self.entries_of_kind(*DESCRIBING_KINDS):
            entries_by_key.setdefault(self.key(entry.student), []).append(entry)
        return {key: person(key, entries, self.directory) for key, entries in entries_by_key.items()}

    # Reading.

    def standing(self, student: str) -> Standing:
        return standing(student, self._entries_for_team(student), self.name, self.directory)

    def team(self, student: str) -> Team:
        return team_of(student, self._entries_for_team(student), self.name, self.directory)

    def own_facts(self, student: str) -> list[Fact]:
        """The facts about this student, under any of their ids, without those about their teammates."""
        return [entry.fact for entry in self._entries_about([self.key(student)])]

    def class_entries(self) -> list[Entry]:
        if self._class_entries is None:
            self._class_entries = self._entries("problem_set IN (?, '') AND student = ''", [self.name])
        return self._class_entries

    def class_facts(self) -> list[Fact]:
        return [entry.fact for entry in self.class_entries()]

    @property
    def edition(self) -> Edition:
        """The problem set's current edition."""
        return every(Edition, self.class_facts())[-1]

    def entries_of_kind(self, *wanted: type[Fact]) -> list[Entry]:
        names = [kind.__name__ for kind in wanted]
        return self._entries(f"kind IN ({_placeholders(names)}) AND problem_set IN (?, '')", [*names, self.name])

    def all_of(self, kind: type[F]) -> list[tuple[str, F]]:
        """Each fact of one kind, with the id that it is filed under."""
        return [(entry.student, entry.fact) for entry in self.entries_of_kind(kind) if isinstance(entry.fact, kind)]

    def has_any(self, kind: type[Fact]) -> bool:
        query = "SELECT 1 FROM fact WHERE kind = ? AND problem_set = ? LIMIT 1"
        return self.db.execute(query, (kind.__name__, self.name)).fetchone() is not None

    def sets_with(self, *wanted: type[Fact]) -> list[str]:
        """The problem sets that have such a fact. The set with the most recent one comes first."""
        names = [kind.__name__ for kind in wanted]
        query = f"""
            SELECT problem_set FROM fact WHERE kind IN ({_placeholders(names)}) AND problem_set != ''
            GROUP BY problem_set ORDER BY max(id) DESC
        """
        return [name for (name,) in self.db.execute(query, names)]

    def first_numbers(self, *wanted: type[Fact]) -> dict[str, int]:
        """By problem set, the number of its first such fact."""
        names = [kind.__name__ for kind in wanted]
        query = f"SELECT problem_set, min(id) FROM fact WHERE kind IN ({_placeholders(names)}) GROUP BY problem_set"
        return dict(self.db.execute(query, names))

    def versions(self) -> dict[str, str]:
        """By each person's key, a text that changes whenever their standing may have changed."""
        query = f"""
            SELECT student, id || at FROM fact WHERE id IN (
                SELECT max(id) FROM fact WHERE problem_set IN (?, '') AND {_AFFECTS_GRADES} GROUP BY student
            )
        """
        last_fact_by_id = dict(self.db.execute(query, (self.name,)))
        class_version = last_fact_by_id.pop(ALL, "")

        # A person's own version has their name, and the last fact under each of their ids.
        own_versions: dict[str, str] = {}
        for student, last_fact in last_fact_by_id.items():
            key = self.key(student)
            own_versions.setdefault(key, self.directory.name(key))
            own_versions[key] += f" {last_fact}"

        versions = {}
        for key in own_versions:
            team_versions = [own_versions[member] for member in self._team_keys(key)]
            versions[key] = " ".join([class_version, *team_versions])
        return versions

    def last_decisive_fact(self) -> int:
        """The number of the last fact, in any problem set, that may have changed a grade. 0 if there is none."""
        query = f"SELECT id FROM fact WHERE {_AFFECTS_GRADES} ORDER BY id DESC LIMIT 1"
        row = self.db.execute(query).fetchone()
        return int(row[0]) if row else 0

    def has_file(self, name: str) -> bool:
        """A course of format 1, or one that was recovered, may have lost a file that it had graded."""
        return self.db.execute("SELECT 1 FROM file WHERE digest = ?", (name,)).fetchone() is not None

    def file(self, name: str) -> bytes:
        """The contents of the stored file whose digest is `name`."""
        (content,) = self.db.execute("SELECT content FROM file WHERE digest = ?", (name,)).fetchone()
        return bytes(content)

    def _team_keys(self, key: str) -> list[str]:
        return self.teams.get(key, [key])

    def _entries_for_team(self, student: str) -> list[Entry]:
        """The entries about the class, and then those about this student and their teammates."""
        return [*self.class_entries(), *self._entries_about(self._team_keys(self.key(student)))]

    def _entries_about(self, keys: Collection[str]) -> list[Entry]:
        """The entries that are filed under any id of these people."""
        ids = [student_id for key in keys for student_id in self.directory.ids(key)]
        # In its own problem set, an id such as `ps1:17` is also filed as `17`.
        ids += [bare(student_id) for student_id in ids if set_of(student_id) == self.name]
        # And so the course-wide id `17` may stand for someone else here.
        ids = [student_id for student_id in ids if self.key(student_id) in keys]
        return self._entries(f"problem_set IN (?, '') AND student IN ({_placeholders(ids)})", [self.name, *ids])

    def _entries(self, condition: str, values: Sequence[str]) -> list[Entry]:
        """The entries that meet a condition in SQL, in the order of the record."""
        rows = self.db.execute(f"SELECT id, student, kind, body, at, who FROM fact WHERE {condition}", values)
        return [
            Entry(number=number, student=student, fact=from_json(KINDS[kind], body), at=at, who=who)
            for number, student, kind, body, at, who in sorted(rows)
        ]


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a record. Whatever is not committed by the end of the block is forgotten."""
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        if_damaged = "Restore it from a backup, or run `mlr recover` to rebuild it from the gradebook."
        raise CourseError(f"Cannot use {path}: {error}. {advice(error, if_damaged)}") from None


@contextmanager
def reading(course: Course, name: str) -> Iterator[Ledger]:
    """The record as it was last committed, without waiting for the course's lock. Nothing can be added."""
    if not course.record.exists():  # connecting would make an empty one
        raise CourseError(f"{course.record} has gone. Put it back, or run `mlr recover`.")
    with connect(course.record) as db:
        db.execute("PRAGMA query_only = ON")
        yield Ledger(db, course, name)


def create_tables(db: sqlite3.Connection, record_id: str) -> None:
    """Make an empty record. Call this within a transaction."""
    for statement in SCHEMA:
        db.execute(statement)
    db.execute("INSERT INTO record VALUES (?)", (record_id,))


def stored_format(db: sqlite3.Connection) -> int:
    """The format of a record. It is 0 for a file with nothing in it."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def require_known_format(course: Course, version: int) -> None:
    if version > FORMAT:
        raise CourseError(
            f"{course.root} is in format {version}, and this mlr knows only up to {FORMAT}. Nothing was changed. "
            "Install a newer mlr-course."
        )


def advice(error: sqlite3.DatabaseError, if_damaged: str) -> str:
    """What the instructor can do about an error from SQLite."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return "Check that the disk has room and can be written to, then run the command again. Nothing is lost."
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "Close the other program that holds it, then run the command again."
    return if_damaged


def _placeholders(values: Sequence[str]) -> str:
    return ", ".join("?" * len(values))


def _user() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "someone"
