"""An instructor's course: a standard nbgrader folder, with our own records in `.mlr`."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder import jupyter, materials
from autograder.errors import CourseError
from autograder.files import write_whole

_CONFIG = """\
import os
from pathlib import Path

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent
c.CourseDirectory.root = str(root)

# Under stock nbgrader too, hidden checks draw their cases from this course's secret.
os.environ["MLR_SECRET_FILE"] = str(root / ".mlr" / "secret")
"""


@dataclass(frozen=True)
class Course:
    root: Path

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def records(self) -> Path:
        return self.root / ".mlr"

    def source(self, name: str) -> Path:
        return self.root / "source" / name / f"{name}.ipynb"

    def release(self, name: str) -> Path:
        return self.root / "release" / name / f"{name}.ipynb"

    def submitted(self, name: str, student: str) -> Path:
        return self.root / "submitted" / student / name / f"{name}.ipynb"

    def autograded(self, name: str, student: str) -> Path:
        return self.root / "autograded" / student / name / f"{name}.ipynb"

    def feedback(self, name: str, student: str) -> Path:
        return self.root / "feedback" / student / name / f"{name}.html"

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def problem_sets(self) -> list[str]:
        return sorted(folder.name for folder in (self.root / "source").iterdir() if self.source(folder.name).is_file())

    def require_problem_set(self, name: str) -> None:
        if name not in (known := self.problem_sets()):
            raise CourseError(
                f"There is no source/{name}/{name}.ipynb in this course. Choose from: {', '.join(known)}."
            )

    def secret(self) -> str:
        """The seed of the hidden cases. It stays the same, so that regrading is repeatable."""
        path = self.records / "secret"
        if not path.exists():
            self.records.mkdir(exist_ok=True)
            write_whole(path, secrets.token_hex(32))
            path.chmod(0o600)
        return path.read_text(encoding="utf-8").strip()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. SQLite's lock works on every system, and goes when its process dies."""
        self.records.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self.records / "lock", timeout=0)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise CourseError(f"Another mlr command is working on {self.root}. Wait for it to finish.") from None
            yield

    def rebuild(self, name: str) -> None:
        """Make the student version, and tell the gradebook about the cells and their points."""
        jupyter.nbgrader(self.root, "generate_assignment", name, "--force")


def open_course(folder: Path) -> Course:
    if not ((folder / "nbgrader_config.py").is_file() and (folder / "source").is_dir()):
        raise CourseError(f"{folder.resolve()} is not a course. Give one with --course, or make one with `mlr init`.")
    return Course(folder.resolve())


def create_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise CourseError(f"{folder} already exists and is not an empty folder. Name a new one.")
    course = Course(folder.resolve())
    write_whole(course.root / "nbgrader_config.py", _CONFIG)
    for source in materials.problem_sets():
        write_whole(course.source(source.stem), source.read_bytes())
    (course.root / "submitted").mkdir()
    course.secret()
    course.rebuild("*")
    return course
