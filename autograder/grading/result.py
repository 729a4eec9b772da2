"""The outcome of grading one submission, as plain data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from autograder.checking.verdict import Outcome, Verdict


@dataclass(frozen=True)
class ShownCell:
    """A cell of the repaired notebook, as the student may see it: tests have no hidden part."""

    kind: str
    role: str
    grade_id: str
    source: str
    outputs: Sequence[Sequence[str]] = ()
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    grade_id: str
    points: float
    by_hand: bool
    #: None until a person marks it.
    score: float | None
    verdict: Verdict | None
    #: The cell that holds the answer.
    answer_id: str = ""
    #: Covers that cell, and those of its kind added beside it. A mark lasts only while this is unchanged.
    answer_digest: str = ""
    #: Why a person should look at this score.
    doubt: str = ""


@dataclass(frozen=True)
class Result:
    #: Why there is no grade, if there is none.
    unreadable: str = ""
    questions: Sequence[Question] = ()
    cells: Sequence[ShownCell] = ()
    repairs: Sequence[str] = ()
    #: The id that the student made their own data from, in a problem set that asks for one.
    data_id: str = ""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Result":
        fields = json.loads(text)
        for question in fields["questions"]:
            if verdict := question["verdict"]:
                question["verdict"] = Verdict(**verdict | {"outcome": Outcome(verdict["outcome"])})
        questions = [Question(**each) for each in fields["questions"]]
        return Result(**fields | {"questions": questions, "cells": [ShownCell(**each) for each in fields["cells"]]})
