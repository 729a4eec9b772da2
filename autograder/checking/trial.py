"""An exercise's cases for one seed, with the right answers and each known mistake's answers."""

import hashlib
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checking.attempt import Failure, failure_from
from autograder.checking.exercise import Case, Exercise, Mistake
from autograder.checking.plain import plain_copy, to_plain
from autograder.checking.table_text import table_from_text


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    exercise: Exercise
    #: Empty for the visible cases. Hidden cases come from the course's secret.
    secret: str = ""
    #: What a value depends on, such as the student's id.
    given: Case = ()
    #: The text of the student's personal table, if the value depends on one.
    table: str = ""

    @cached_property
    def cases(self) -> Sequence[Case] | None:
        if self.exercise.cases is None:
            return None
        seed = hashlib.sha256(f"{self.secret}/{self.name}".encode()).digest()
        return self.exercise.cases(np.random.default_rng(list(seed)))

    @cached_property
    def plain_cases(self) -> Any:
        return to_plain(self.cases)

    @cached_property
    def expected(self) -> list[Any]:
        return [self.exercise.reference(*case) for case in self._arguments()]

    @cached_property
    def mistaken(self) -> list[tuple[Mistake, list[Any]]]:
        return [(mistake, self.results(mistake.answer)) for mistake in self.exercise.mistakes]

    def fault_in_reference(self) -> str:
        """The exception that the reference raises, if any. A personal table may be one that it cannot handle."""
        try:
            _ = self.expected
        except Exception as error:
            return str(failure_from(error, {}))
        return ""

    def _arguments(self) -> list[Case]:
        if self.exercise.data:
            return [(table_from_text(self.table),)]
        return [plain_copy(tuple(case)) for case in ([self.given] if self.cases is None else self.cases)]

    def results(self, method: Callable[..., Any]) -> list[Any | Failure]:
        results = []
        for case in self._arguments():
            try:
                with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                    results.append(method(*case))
            except Exception as error:
                results.append(failure_from(error, {}))
        return results
