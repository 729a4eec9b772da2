"""An exam as it was drawn, and its stored form. Papers, keys and quizzes are made from this, and not from a drill."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from autograder.questions.question import Choice, Decision, Number, Part, Question

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class WrittenQuestion:
    """A question that a person marks. It is the same in every version. Its texts are Markdown."""

    text: str
    #: The model answer, for the key.
    answer: str
    points: float
    #: How many pages it has on a paper.
    pages: int = 1


ExamQuestion = Question | WrittenQuestion


@dataclass(frozen=True)
class Student:
    id: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Version:
    #: From 1.
    number: int
    questions: Sequence[ExamQuestion]
    #: Whose paper it is, if the exam was made from a roster.
    student: Student | None = None


@dataclass(frozen=True, kw_only=True)
class Exam:
    """What all the versions have in common."""

    name: str
    title: str
    minutes: float
    points: float
    #: Markdown, for the front page.
    instructions: str
    #: 1 at first, and one more each time that the exam is replaced.
    edition: int
    #: To tell whether the plan has been edited since.
    plan_digest: str
    #: The plan as it was, so that it can be restored.
    plan_text: str = ""
    #: The lectures that were asked for, if the plan was written by the command.
    lectures: Sequence[int] = ()
    #: The first version in each file of papers.
    file_starts: Sequence[int] = (1,)
    version_count: int = 1
    format: int = FORMAT


def to_json(value: Exam | Version) -> str:
    """One line."""
    return json.dumps(asdict(value), ensure_ascii=False)


def exam_from_json(line: str) -> Exam:
    return Exam(**json.loads(line))


def version_from_json(line: str) -> Version:
    fields = json.loads(line)
    student = Student(**fields["student"]) if fields["student"] else None
    return Version(number=fields["number"], questions=tuple(map(_question, fields["questions"])), student=student)


def _question(fields: dict[str, Any]) -> ExamQuestion:
    if "parts" not in fields:
        return WrittenQuestion(**fields)
    fields["parts"] = tuple(map(_part, fields["parts"]))
    return Question(**fields)


def _part(fields: dict[str, Any]) -> Part:
    if "options" in fields:
        fields["options"] = tuple(fields["options"])
        fields["from_earlier"] = Decision(**fields["from_earlier"]) if fields["from_earlier"] else None
        return Choice(**fields)
    fields["accepted"] = tuple(fields["accepted"])
    # The keys of a JSON object are text.
    fields["mistakes"] = {float(wrong): explanation for wrong, explanation in fields["mistakes"].items()}
    return Number(**fields)
