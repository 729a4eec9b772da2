"""Check a learner's own notebook as the grader would."""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder import materials
from autograder.checking.calls import Check, as_check, checked_names
from autograder.common.errors import CourseError
from autograder.exercises import UnknownExercise, find
from autograder.grading.judge import Judge
from autograder.grading.order import order_warnings
from autograder.grading.result import Question, Result
from autograder.lms.archive import read_file
from autograder.notebooks.assignment import Assignment, Part, Role, read_assignment
from autograder.notebooks.cells import Cell, Unreadable, read_cells, squeezed
from autograder.notebooks.handout import cut
from autograder.notebooks.manifest import Manifest, manifest_in
from autograder.notebooks.matching import without_magics
from autograder.notebooks.packing import Packing
from autograder.notebooks.repair import Placed, Repaired, repair
from autograder.notebooks.rubrics import Key, items_in, key_in
from autograder.records.reasons import Cause
from autograder.records.rubrics import WrittenItem
from autograder.sandbox.launcher import Launcher
from autograder.tasks.asked import exercises_asked, exercises_in

# An instructor's hidden cases differ from these, but are of the same kind.
_PRACTICE_SECRET = "practice"
_WORK = re.compile(r"(?m)^[ \t]*(?!#|pass\b|\.\.\.|raise NotImplementedError)\S")


@dataclass(frozen=True)
class Rubric:
    title: str
    key: Key
    items: Sequence[WrittenItem]


@dataclass(frozen=True)
class Checked:
    result: Result
    warnings: Sequence[str]
    #: Questions that the course gained after this notebook was handed out.
    newer: Sequence[str] = ()
    #: Questions with a test that only the instructor has.
    unchecked: Sequence[str] = ()
    #: The titles of the written questions that are blank, and the course's rubrics for those that are not.
    unwritten: Sequence[str] = ()
    rubrics: Sequence[Rubric] = ()
    #: Whether the machine got in the way, so that another run may do better.
    was_interrupted: bool = False

    @property
    def total(self) -> int:
        return sum(not question.by_hand for question in self.result.questions)

    @property
    def passed(self) -> int:
        return sum(question.is_right for question in self.result.questions if not question.by_hand)

    @property
    def is_complete(self) -> bool:
        return all(question.is_right for question in self.result.questions if not question.by_hand)


def check_notebook(path: Path, launcher: Launcher) -> Checked:
    """The notebook may have any name: it is known by the exercises that it checks."""
    if not path.is_file():
        raise CourseError(f"There is no file or folder {path}. Check the path.")
    try:
        data = read_file(path.resolve())
        own = exercises_in(read_cells(data))
        if manifest := manifest_in(data):
            return _check_handout(data, manifest, path.resolve().parent, launcher)
        source = max(
            [*materials.in_order(), materials.WELCOME],
            key=lambda each: (len(own & exercises_asked(each)), each.name == path.name),
        )
        if not own & exercises_asked(source) and source.name != path.name:
            raise Unreadable("The notebook checks none of this course's exercises. Give a lecture or a problem set.")
        return _check(data, source, launcher)
    except Unreadable as problem:
        raise CourseError(f"{path}: {problem}") from None


def check_copy(path: Path, source: Path, launcher: Launcher) -> Checked:
    """The notebook that stands in a study folder for our `source`. Raises Unreadable if it cannot be checked."""
    data = read_file(path.resolve())
    read_cells(data)
    if manifest := manifest_in(data):
        return _check_handout(data, manifest, path.parent, launcher)
    return _check(data, source, launcher)


def _check_handout(data: bytes, manifest: Manifest, folder: Path, launcher: Launcher) -> Checked:
    """By the questions and points that the instructor handed out, as far as their tests can be had here."""
    exercise = partial(find, beside=folder)

    def is_known(check: Check) -> bool:
        try:
            return bool(exercise(check.name))
        except UnknownExercise:
            return False

    if missing := [name for name in manifest.files if not (folder / name).is_file()]:
        raise Unreadable(f"It needs {', '.join(missing)} beside it. Unpack the whole handout into one folder.")
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in manifest.files):
        raise Unreadable("Its list of files is damaged. Copy your work into a fresh handout.")
    asked = manifest.assignment
    unknown = [part.grade_id for part in asked.parts if not all(map(is_known, part.checks))]
    parts = [replace(part, checks=list(filter(is_known, part.checks))) for part in asked.parts]
    assignment = Assignment(asked.name, parts, Packing({name: (folder / name).read_bytes() for name in manifest.files}))
    notebook = repair(data, assignment)
    result = Judge(assignment, exercise, _PRACTICE_SECRET, launcher).grade(notebook)
    was_interrupted = _was_interrupted(result)
    untested = {part.grade_id for part in parts if part.role is Role.TEST and not (part.checks or part.assertions)}
    result = replace(result, questions=[each for each in result.questions if each.grade_id not in untested])
    unchecked = [part.grade_id for part in parts if part.grade_id in (*unknown, *manifest.partly_hidden)]
    found = order_warnings(data, notebook, result)
    return Checked(
        result, found, unchecked=unchecked, unwritten=_unwritten(assignment, result), was_interrupted=was_interrupted
    )


def _was_interrupted(result: Result) -> bool:
    """A stop by the wall clock counts too, as on some systems that is all that a busy machine shows."""
    causes = {question.doubt.cause for question in result.questions if question.doubt}
    return result.was_interrupted or bool(causes & {Cause.CUT_SHORT, Cause.OUT_OF_TIME})


def _written(assignment: Assignment, result: Result) -> set[str]:
    """Code that does nothing is no answer yet. The grader is more careful, and shows a marker any edited cell."""
    in_code = {part.grade_id for part in assignment.questions if part.handout.kind == "code"}
    idle = {cell.grade_id for cell in result.cells if cell.grade_id in in_code and not _WORK.search(cell.source)}
    return {each.grade_id for each in result.questions if each.by_hand and not each.is_blank} - idle


def _unwritten(assignment: Assignment, result: Result) -> list[str]:
    written = _written(assignment, result)
    return [
        assignment.titles[each.grade_id] for each in result.questions if each.by_hand and each.grade_id not in written
    ]


def _rubrics(assignment: Assignment, result: Result) -> list[Rubric]:
    written = _written(assignment, result)
    cells = [
        (part.grade_id, part.source, part.handout.kind) for part in assignment.questions if part.grade_id in written
    ]
    return [Rubric(assignment.titles[name], key_in(*cell), items_in(*cell)) for name, *cell in cells]


def _check(data: bytes, source: Path, launcher: Launcher) -> Checked:
    cells = read_cells(data)
    if source in materials.problem_sets():
        assignment = read_assignment(source.stem, source.read_bytes(), cut(source).handout)
        newer = _newer_questions(cells, source, assignment.version.sections)
        unasked = [cell for question in newer for cell in assignment.version.sections[question]]
        assignment = replace(assignment, parts=[part for part in assignment.parts if part.handout not in unasked])
        notebook = repair(data, assignment)
    else:
        exercises = {name: [cell] for cell in read_cells(source.read_bytes()) for name in exercises_in([cell])}
        newer = _newer_questions(cells, source, exercises)
        assignment, notebook = _as_assignment(
            cells, source.stem, {n: c for n, c in exercises.items() if n not in newer}
        )
    result = Judge(assignment, find, _PRACTICE_SECRET, launcher).grade(notebook)
    was_interrupted = _was_interrupted(result)  # before a lecture's doubts are dropped
    if source not in materials.problem_sets():
        result = replace(result, questions=_best_of_each(result.questions))
    found = order_warnings(data, notebook, result)
    return Checked(
        result,
        found,
        newer,
        unwritten=_unwritten(assignment, result),
        rubrics=_rubrics(assignment, result),
        was_interrupted=was_interrupted,
    )


def _best_of_each(questions: Sequence[Question]) -> list[Question]:
    """An exercise may be checked in several cells. Doubts go, as a lecture's every cell looks like stray work."""
    best: dict[str, Question] = {}
    for each in questions:
        name = each.grade_id.partition("/")[0]
        if name not in best or (not best[name].is_right and not each.is_blank):
            best[name] = replace(each, grade_id=name, doubt=None)
    return list(best.values())


def _newer_questions(cells: Sequence[Cell], source: Path, questions: Mapping[str, Sequence[Cell]]) -> list[str]:
    """Those that were added after the notebook's edition. One sign of any of an edition's questions puts it there."""
    ids = {cell.grade_id for cell in cells}
    names = exercises_in(cells)
    texts = {squeezed(cell.source) for cell in cells}

    def is_there(question: str) -> bool:
        own = questions[question]
        return question in names or any(squeezed(cell.source) in texts or cell.grade_id in ids - {""} for cell in own)

    for edition in materials.earlier_editions(source):
        newer = [question for question in questions if question not in edition]
        if not any(map(is_there, newer)):
            return newer
    return []


def _as_assignment(
    cells: Sequence[Cell], lecture: str, exercises: Mapping[str, Sequence[Cell]]
) -> tuple[Assignment, Repaired]:
    """In a lecture, an answer and its check share a cell. Treat that as an answer cell, followed by a test."""
    placed, parts = list[Placed](), list[Part]()

    def add(cell: Cell, checks: Sequence[Check]) -> None:
        parts.append(Part(exercises[checks[0].name][0], Role.ANSWER, ""))
        placed.append(Placed(cell, parts[-1]))
        for check in checks:
            test = Cell("code", "", nbgrader={"grade_id": f"{check.name}/{len(parts)}"})
            parts.append(Part(test, Role.TEST, "", 1, [check]))
            placed.append(Placed(test, parts[-1]))

    for cell in cells:
        if checks := [check for check in _checks_in(cell) if check.name in exercises]:
            add(cell, checks)
        else:
            placed.append(Placed(cell))
    for name in exercises:
        if name not in exercises_in(cells):
            add(Cell("code", ""), [Check(name, name, ())])
    return Assignment(lecture, parts), Repaired(placed)


def _checks_in(cell: Cell) -> list[Check]:
    """A call that cannot be read as it stands is taken to check the variable of the exercise's name."""
    checks = {name: Check(name, name, ()) for name in (checked_names(cell.source) if cell.kind == "code" else ())}
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        calls = map(as_check, ast.parse(without_magics(cell.source)).body if checks else ())
        checks |= {each.name: each for each in calls if each}
    return list(checks.values())
