"""Present a lecture's exercises to the grader as if they were the questions of a problem set."""

import ast
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.checking.calls import Check, as_check, checked_names
from autograder.grading.result import Question
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.cells import Cell
from autograder.notebooks.matching import without_magics
from autograder.notebooks.repair import Placed, Repaired
from autograder.tasks.asked import exercises_in_cells


def lecture_as_assignment(
    lecture: str, cells: Sequence[Cell], our_cells: Mapping[str, Cell]
) -> tuple[Assignment, Repaired]:
    """In a lecture, an answer and its check share a cell. Treat that as an answer cell, followed by a test.

    `cells` are the learner's. `our_cells` has each exercise's cell as it was before the learner edited it.
    """
    placed: list[Placed] = []
    parts: list[Part] = []

    def add_answer(cell: Cell, checks: Sequence[Check]) -> None:
        answer = Part(handout=our_cells[checks[0].name], role=Role.ANSWER, source="")
        parts.append(answer)
        placed.append(Placed(cell, answer))
        for check in checks:
            # The number keeps grade ids different when an exercise is checked twice.
            test_cell = Cell("code", "", nbgrader={"grade_id": f"{check.name}/{len(parts)}"})
            test = Part(handout=test_cell, role=Role.TEST, source="", points=1, checks=[check])
            parts.append(test)
            placed.append(Placed(test_cell, test))

    for cell in cells:
        checks = [check for check in _checks_in(cell) if check.name in our_cells]
        if checks:
            add_answer(cell, checks)
        else:
            placed.append(Placed(cell))
    checked = exercises_in_cells(cells)
    for name in our_cells:
        if name not in checked:
            add_answer(Cell("code", ""), [_check_of_variable(name)])
    return Assignment(lecture, parts), Repaired(placed)


def one_question_per_exercise(questions: Sequence[Question]) -> list[Question]:
    """An exercise may be checked in several cells. Keep a right answer, or else the last one that is not blank.

    Doubts are dropped, since every other cell of a lecture looks to the grader like an answer in the wrong place.
    """
    best: dict[str, Question] = {}
    for question in questions:
        name = question.grade_id.partition("/")[0]
        is_first = name not in best
        if is_first or (not best[name].is_right and not question.is_blank):
            best[name] = replace(question, grade_id=name, doubt=None)
    return list(best.values())


def _checks_in(cell: Cell) -> list[Check]:
    """A call of `check` that cannot be parsed is taken to check the variable that has the exercise's name."""
    if cell.kind != "code":
        return []
    checks = {name: _check_of_variable(name) for name in checked_names(cell.source)}
    if not checks:
        return []
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        statements = ast.parse(without_magics(cell.source)).body
        parsed = [as_check(statement) for statement in statements]
        checks |= {check.name: check for check in parsed if check}
    return list(checks.values())


def _check_of_variable(name: str) -> Check:
    """The same as `check("name", name)`."""
    return Check(name, name, ())
