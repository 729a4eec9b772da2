"""How far a learner is with each notebook, and which one comes next."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class NotebookProgress:
    #: The notebook's path in the study folder, such as "assignments/ps1.ipynb".
    name: str
    #: The number of automatic questions, and how many of them have passed.
    total: int
    passed: int = 0
    is_started: bool = False
    #: Why the notebook could not be checked or, if it is started, a warning about it.
    problem: str = ""
    #: The titles of the written questions that are still blank.
    unwritten: Sequence[str] = ()
    has_rubrics: bool = False
    #: The errors in code that no automatic question tests.
    errors: Sequence[str] = ()

    @property
    def is_problem_set(self) -> bool:
        return self.name.startswith("assignments/")

    @property
    def is_complete(self) -> bool:
        return self.is_started and self.passed == self.total and not (self.unwritten or self.errors)


def next_notebook(notebooks: Sequence[NotebookProgress]) -> NotebookProgress | None:
    """A lecture's exercises are optional, so a lecture is suggested only until its problem set has been started.

    A lecture that no problem set follows is suggested until it is complete.
    """
    for position, notebook in enumerate(notebooks):
        if notebook.is_complete:
            continue
        problem_set = next((later for later in notebooks[position:] if later.is_problem_set), None)
        if notebook.is_problem_set or problem_set is None or not problem_set.is_started:
            return notebook
    return None
