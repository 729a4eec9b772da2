"""An exam's folder: its plan, its questions as they were drawn, and the pages that are made from those."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.exams.exam import FORMAT, Exam, Version, exam_from_json, version_from_json


@dataclass(frozen=True)
class ExamFolder:
    path: Path

    @property
    def plan(self) -> Path:
        return self.path / "plan.toml"

    @property
    def questions(self) -> Path:
        """The first line has the exam, and each later line a version. The exam exists once this file does."""
        return self.path / "questions.jsonl"

    @property
    def grid(self) -> Path:
        return self.path / "keys-grid.html"

    @property
    def replaced(self) -> Path:
        """Holds a folder for each earlier edition."""
        return self.path / "replaced"

    def pages(self, kind: str, first_version: int) -> Path:
        """`kind` is "papers" or "keys"."""
        return self.path / (f"{kind}.html" if first_version == 1 else f"{kind}-from-{first_version}.html")

    def all_pages(self, kind: str, exam: Exam) -> list[Path]:
        return [self.pages(kind, first_version) for first_version in exam.file_starts]

    def made_files(self) -> list[Path]:
        """All that was made from the questions, with any PDFs that were printed from it. The questions are first."""
        return [*self._matching(self.questions.name, "papers*", "keys*"), *self.quizzes()]

    def quizzes(self) -> list[Path]:
        return self._matching("*-moodle.xml", "*-canvas.zip")

    def _matching(self, *patterns: str) -> list[Path]:
        return [path for pattern in patterns for path in sorted(self.path.glob(pattern))]

    def read_exam(self) -> Exam:
        line = next(self._lines(), "")
        try:
            if json.loads(line)["format"] > FORMAT:
                raise CourseError(f"{self.questions} was written by a later release. Upgrade mlr-course.")
            return exam_from_json(line)
        except (ValueError, TypeError, KeyError):
            raise self._damaged(1) from None

    def read_versions(self) -> Iterator[Version]:
        """One at a time, as there may be thousands."""
        lines = islice(self._lines(), 1, None)
        for number in range(1, self.read_exam().version_count + 1):
            try:
                version = version_from_json(next(lines, ""))
            except (ValueError, TypeError, KeyError, AttributeError):
                raise self._damaged(number + 1) from None
            if version.number != number:
                raise self._damaged(number + 1)
            yield version

    def _lines(self) -> Iterator[str]:
        with self.questions.open(encoding="utf-8-sig", errors="replace") as file:
            yield from file

    def _damaged(self, line: int) -> CourseError:
        return CourseError(
            f"Line {line} of {self.questions} is damaged. Nothing was changed, and the papers and keys still hold. "
            "Restore that file from a backup, or make another exam with a new name."
        )
