"""An instructor's course: a standard nbgrader folder, with our own records in `.mlr`."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.checking.stock import private_files
from autograder.common.errors import CourseError
from autograder.common.files import write_whole

CONFIG = """\
import os
from pathlib import Path

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent
c.CourseDirectory.root = str(root)

# So that under stock nbgrader too, checks find this course's secret and its own exercises.
os.environ["MLR_COURSE"] = str(root)
"""


@dataclass(frozen=True)
class Course:
    """Where each file of a course belongs. In its methods, `name` is the name of a problem set."""

    root: Path

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def records(self) -> Path:
        """The folder for everything that is ours, and not nbgrader's."""
        return self.root / ".mlr"

    @property
    def record(self) -> Path:
        """The database of facts."""
        return self.records / "record.db"

    @property
    def stamp(self) -> Path:
        """The file that says which record the results were made from."""
        return self.root / "results" / "record-stamp.json"

    @property
    def config(self) -> Path:
        return self.root / "nbgrader_config.py"

    @property
    def exams(self) -> Path:
        """It has a folder for each exam that `mlr exam` has made."""
        return self.root / "exams"

    def own_exercises(self) -> list[Path]:
        return private_files(self.root)

    def notebooks(self, name: str) -> list[str]:
        """The file names of the problem set's notebooks, which need not share its folder's name."""
        paths = (self.root / "source" / name).glob("[!.]*.ipynb")
        return sorted(path.name for path in paths) or [f"{name}.ipynb"]

    def source(self, name: str) -> Path:
        """The problem set's first notebook, with any others beside it. The same goes for the next three methods."""
        return self.root / "source" / name / self.notebooks(name)[0]

    def release(self, name: str) -> Path:
        return self.root / "release" / name / self.source(name).name

    def submitted(self, name: str, student: str) -> Path:
        return self.root / "submitted" / student / name / self.source(name).name

    def autograded(self, name: str, student: str) -> Path:
        return self.root / "autograded" / student / name / self.source(name).name

    def feedback(self, name: str, student: str) -> Path:
        return self.root / "feedback" / student / name / f"{self.source(name).stem}.html"

    def handout(self, name: str) -> Path:
        return self.root / "handouts" / f"{name}.zip"

    def earlier(self, name: str, student: str) -> Path:
        """The folder for a student's attempts that do not count."""
        return self.records / "earlier" / name / student

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def export_path(self, name: str, ending: str, out: Path | None) -> Path:
        """Where to write an export. `out` is the file or the folder that the instructor asked for, if any."""
        file_name = f"{name}-{ending}"
        if out is None:
            return self.results(name) / file_name
        return out / file_name if out.is_dir() else out

    def problem_sets(self) -> list[str]:
        """Those with a number come first, as a project follows the problem sets."""
        names = [folder.name for folder in (self.root / "source").iterdir() if self.source(folder.name).is_file()]
        return sorted(names, key=lambda name: (not any(map(str.isdigit, name)), name))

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
        """Let only one command work on the course at a time. The lock is released if its process dies."""
        self.records.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.records / "lock").acquire(timeout=3)  # long enough for `mlr mark` to publish
        except Timeout:
            raise CourseError(f"Another mlr command is working on {self.root}. Wait for it to finish.") from None
        with lock:
            yield


def open_course(folder: Path) -> Course:
    is_course = (folder / "nbgrader_config.py").is_file() and (folder / "source").is_dir()
    if not is_course:
        raise CourseError(f"{folder.resolve()} is not a course. Give one with --course, or make one with `mlr init`.")
    return Course(folder.resolve())
