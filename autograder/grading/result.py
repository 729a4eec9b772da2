"""The outcome of grading one submission, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.checking.attempt import Failure
from autograder.checking.verdict import Verdict
from autograder.records.reasons import Reason
from autograder.records.values import UsedTable


@dataclass(frozen=True)
class ShownCell:
    """A cell of the repaired notebook, as the student may see it: tests have no hidden part."""

    kind: str
    role: str
    grade_id: str
    source: str
    #: (media type, content), for plain text and pictures.
    outputs: Sequence[Sequence[str]] = ()
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: Whether any of its code raised an error, or was stopped.
    has_failed: bool = False
    #: Its notebook's file name, if the assignment has several.
    notebook: str = ""
    #: Each error with its line. These are not stored.
    failures: Sequence[Failure] = ()


@dataclass(frozen=True)
class Question:
    grade_id: str
    points: float
    by_hand: bool
    #: None if only a person can judge the answer.
    verdict: Verdict | None
    #: The cell that holds the answer.
    answer_id: str = ""
    is_blank: bool = False
    #: Why a person should look at this verdict.
    doubt: Reason | None = None
    #: The student's own answer as text, if the question asks for a value. Markers of later questions see it.
    value: str = ""
    #: The error in the instructor's own assertions. It may quote a hidden test, so students never see it.
    test_failure: Failure | None = None
    #: Whether the answer may depend on the student's personal table.
    may_use_table: bool = False
    #: The cell of code that is marked together with this written answer, if there is one.
    code_id: str = ""

    @property
    def credit(self) -> float | None:
        """The share of the points that the checker gave."""
        return None if self.verdict is None else self.verdict.credit

    @property
    def is_right(self) -> bool:
        return self.verdict is not None and self.verdict.is_right


@dataclass(frozen=True)
class Result:
    #: Why there is no grade, if there is none.
    unreadable: str = ""
    #: Whether that is because the notebook is another problem set's.
    is_other_notebook: bool = False
    questions: Sequence[Question] = ()
    cells: Sequence[ShownCell] = ()
    repairs: Sequence[str] = ()
    #: The id that the student made their own data from, in a problem set that asks for one.
    data_id: str = ""
    #: Whom the notebook names as partners.
    partners: Sequence[str] = ()
    #: Whether the machine got in the way, so that another try may do better.
    was_interrupted: bool = False
    #: The personal tables that the notebook was run on.
    tables: Sequence[UsedTable] = ()
