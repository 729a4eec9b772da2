"""What is kept of each graded submission, in the course's `.mlr` folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from autograder.course import Course
from autograder.files import keep_copy, write_whole
from autograder.grading.result import Result
from autograder.grading.submission import Origin

FORMAT = 1


@dataclass(frozen=True)
class Receipt:
    """The facts of one submission, apart from its result."""

    student: str
    #: The graded file's path in the download.
    file: str
    #: The SHA-256 of that file.
    digest: str
    caveat: str
    origin: Origin
    #: The digest of the problem set that it was graded against.
    problem_set: str
    #: Covers that, the checker, the secret and the limits.
    setting: str

    def has_result_of(self, other: "Receipt") -> bool:
        return (self.digest, self.caveat, self.setting) == (other.digest, other.caveat, other.setting)


@dataclass(frozen=True)
class Store:
    course: Course
    name: str

    @property
    def _folder(self) -> Path:
        return self.course.records / "results" / self.name

    def students(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.jsonl"))

    def receipt(self, student: str) -> Receipt | None:
        if not self._path(student).exists():
            return None
        with self._path(student).open(encoding="utf-8") as lines:
            fields = json.loads(lines.readline())["receipt"]
        return Receipt(**fields | {"origin": Origin(**fields["origin"])})

    def origin(self, student: str) -> Origin:
        return receipt.origin if (receipt := self.receipt(student)) else Origin()

    def graded_origin(self, student: str) -> Origin | None:
        """None unless the student has work that could be read."""
        receipt = self.receipt(student)
        return receipt.origin if receipt and not self.result(student).unreadable else None

    def roster(self) -> dict[str, str]:
        """Each student's name, by id, from the last roster that was given."""
        path = self._folder / "roster.json"
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    def save_roster(self, roster: dict[str, str]) -> None:
        write_whole(self._folder / "roster.json", json.dumps(roster))

    def result(self, student: str) -> Result:
        return Result.from_json(self._path(student).read_text(encoding="utf-8").partition("\n")[2])

    def save(self, receipt: Receipt, result: Result) -> None:
        """Two lines of JSON, so that the receipt can be read without the figures."""
        header = json.dumps({"format": FORMAT, "receipt": asdict(receipt)})
        write_whole(self._path(receipt.student), f"{header}\n{result.to_json()}\n")

    def keep_file(self, student: str, data: bytes) -> None:
        """Put the submission where nbgrader expects it. Other notebooks that were there move to `.mlr/earlier`."""
        path = self.course.submitted(self.name, student)
        replaced = [each for each in path.parent.glob("*.ipynb*") if each.is_file() and each.read_bytes() != data]
        for each in replaced:
            keep_copy(each, self.course.records / "earlier" / self.name / student)
        write_whole(path, data)
        for each in set(replaced) - {path}:
            each.unlink()

    def _path(self, student: str) -> Path:
        return self._folder / f"{student}.jsonl"
