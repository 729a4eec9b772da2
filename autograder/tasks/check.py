"""Check a learner's own notebook as the grader would."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder import materials
from autograder.checking.tables_file import NoTable, table_in
from autograder.common.errors import CourseError
from autograder.exercises import UnknownExercise, find
from autograder.grading.judge import Judge
from autograder.grading.order import order_warnings
from autograder.grading.personal import ClassTables
from autograder.grading.result import Question, Result
from autograder.lms.archive import read_file
from autograder.notebooks.assignment import Assignment, Role, read_assignment
from autograder.notebooks.cells import Cell, Unreadable, normalised, read_cells
from autograder.notebooks.handout import cut
from autograder.notebooks.manifest import Manifest, manifest_in
from autograder.notebooks.packing import Packing
from autograder.notebooks.repair import Repaired, repair
from autograder.notebooks.rubrics import answer_key_in, items_in
from autograder.notebooks.versions import Version
from autograder.records.reasons import Cause
from autograder.records.rubrics import WrittenItem
from autograder.sandbox.launcher import Launcher
from autograder.tasks.asked import exercises_in_cells
from autograder.tasks.lecture_questions import lecture_as_assignment, one_question_per_exercise
from autograder.tasks.table_beside import with_table_beside

# An instructor's hidden cases differ from the ones that this secret gives, but are of the same kind.
_PRACTICE_SECRET = "practice"
#: A line of code that is neither a comment nor a placeholder.
_LINE_OF_WORK = re.compile(r"(?m)^[ \t]*(?!#|pass\b|\.\.\.|raise NotImplementedError)\S")


@dataclass(frozen=True)
class Rubric:
    title: str
    model_answer: str
    items: Sequence[WrittenItem]


@dataclass(frozen=True, kw_only=True)
class CheckedNotebook:
    result: Result
    #: How the notebook depends on the order in which its cells were run.
    warnings: Sequence[str]
    #: Questions that the course gained after this notebook was handed out.
    newer: Sequence[str] = ()
    #: Questions with a test that only the instructor has.
    unchecked: Sequence[str] = ()
    #: Why the student's personal table could not be loaded.
    table_problems: Sequence[str] = ()
    #: In work on the learner's own table, the errors in their code. No test would show these.
    errors: Sequence[str] = ()
    #: The titles of the written questions that are blank.
    unwritten: Sequence[str] = ()
    #: The course's rubrics for the written questions that have an answer.
    rubrics: Sequence[Rubric] = ()
    #: Whether it came from an instructor, and so has no model answers.
    is_handout: bool = False
    #: Whether the computer stopped the run, so that another run may do better.
    was_interrupted: bool = False

    @property
    def automatic_questions(self) -> list[Question]:
        return [question for question in self.result.questions if not question.by_hand]

    @property
    def total(self) -> int:
        return len(self.automatic_questions)

    @property
    def passed(self) -> int:
        return sum(question.is_right for question in self.automatic_questions)

    @property
    def score(self) -> float:
        return sum((question.credit or 0) * question.points for question in self.automatic_questions)

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.automatic_questions)


def check_notebook(path: Path, launcher: Launcher) -> CheckedNotebook:
    """The notebook may have any name: it is recognised by the exercises that it checks."""
    if not path.is_file():
        raise CourseError(f"There is no file or folder {path}. Check the path.")
    try:
        data = read_file(path.resolve())
        cells = read_cells(data)
        data = with_table_beside(data, path.resolve().parent)
        if manifest := manifest_in(data):
            return _check_handout(data, manifest, path.resolve().parent, launcher)
        return _check_against_source(data, _find_source(cells, path.name), launcher)
    except Unreadable as problem:
        raise CourseError(f"{path}: {problem}") from None


def check_copy(path: Path, source: Path, launcher: Launcher) -> CheckedNotebook:
    """Check a study folder's copy of our notebook `source`. Raises Unreadable if it cannot be checked."""
    data = read_file(path.resolve())
    read_cells(data)  # raises Unreadable if the file is not a notebook
    data = with_table_beside(data, path.parent)
    if manifest := manifest_in(data):
        return _check_handout(data, manifest, path.parent, launcher)
    return _check_against_source(data, source, launcher)


def _find_source(cells: Sequence[Cell], file_name: str) -> Path:
    """The notebook of ours that has the most questions in common with these cells. The file's name settles a tie."""
    questions = _question_names(cells)

    def similarity(source: Path) -> tuple[int, bool]:
        return len(questions & _question_names(read_cells(source.read_bytes()))), source.name == file_name

    source = max([*materials.in_order(), materials.WELCOME], key=similarity)
    in_common, has_same_name = similarity(source)
    if not in_common and not has_same_name:
        raise Unreadable("The notebook checks none of this course's exercises. Give a lecture or a problem set.")
    return source


def _question_names(cells: Sequence[Cell]) -> set[str]:
    """A notebook that checks no exercise is known by the grade ids of its questions."""
    return exercises_in_cells(cells) or {cell.grade_id for cell in cells if cell.grade_id}


def _check_against_source(data: bytes, source: Path, launcher: Launcher) -> CheckedNotebook:
    if source in materials.problem_sets():
        return _check_problem_set(data, source, launcher)
    return _check_lecture(data, source, launcher)


def _check_problem_set(data: bytes, source: Path, launcher: Launcher) -> CheckedNotebook:
    assignment = read_assignment(source.stem, source.read_bytes(), cut(source).handout)
    cells_by_question = assignment.version.sections
    cells = read_cells(data)
    newer = _newer_questions(cells, source, cells_by_question)
    newer_cells: list[Cell] = []
    for question in newer:
        newer_cells += cells_by_question[question]
    assignment = replace(assignment, parts=[part for part in assignment.parts if part.handout not in newer_cells])
    # A copy from an earlier release may word a question otherwise, and that wording is not the learner's answer.
    our_wording = [cell for cell in cells if cell.kind == "markdown" and cell.id == materials.cell_id(cell.source)]
    assignment = replace(assignment, earlier=[Version(our_wording, {})])

    notebook = repair(data, assignment)
    result = Judge(assignment, find, _PRACTICE_SECRET, launcher).grade(notebook)
    return CheckedNotebook(
        result=result,
        warnings=order_warnings(data, notebook, result),
        newer=newer,
        errors=_errors(assignment, notebook, result),
        unwritten=_unwritten_titles(assignment, result),
        rubrics=_rubrics(assignment, result),
        was_interrupted=_was_interrupted(result),
    )


def _check_lecture(data: bytes, source: Path, launcher: Launcher) -> CheckedNotebook:
    cells = read_cells(data)
    cells_by_exercise = {}
    for cell in read_cells(source.read_bytes()):
        for name in exercises_in_cells([cell]):
            cells_by_exercise[name] = [cell]
    newer = _newer_questions(cells, source, cells_by_exercise)
    our_cells = {name: cell for name, (cell,) in cells_by_exercise.items() if name not in newer}

    assignment, notebook = lecture_as_assignment(source.stem, cells, our_cells)
    result = Judge(assignment, find, _PRACTICE_SECRET, launcher).grade(notebook)
    was_interrupted = _was_interrupted(result)  # this reads the doubts, which the next line drops
    result = replace(result, questions=one_question_per_exercise(result.questions))
    return CheckedNotebook(
        result=result,
        warnings=order_warnings(data, notebook, result),
        newer=newer,
        was_interrupted=was_interrupted,
    )


def _check_handout(data: bytes, manifest: Manifest, folder: Path, launcher: Launcher) -> CheckedNotebook:
    """Use the questions and points that the instructor handed out, with those of their tests that students have."""
    packing = Packing(_read_handout_files(manifest, folder))
    parts = []
    unchecked = []
    untested = set()
    for part in manifest.assignment.parts:
        known_checks = [check for check in part.checks if _is_known_exercise(check.name, folder)]
        parts.append(replace(part, checks=known_checks))
        if len(known_checks) < len(part.checks) or part.grade_id in manifest.partly_hidden:
            unchecked.append(part.grade_id)
        if part.role is Role.TEST and not known_checks and not part.assertions:
            untested.add(part.grade_id)

    assignment = Assignment(manifest.assignment.name, parts, packing)
    notebook = repair(data, assignment)
    table_problems: list[str] = []

    def load_table(name: str, student_id: object) -> str:
        try:
            return table_in(folder, name, student_id)
        except NoTable as problem:
            table_problems.append(str(problem))
            raise

    judge = Judge(assignment, partial(find, beside=folder), _PRACTICE_SECRET, launcher)
    result = judge.grade(notebook, ClassTables(from_handout=load_table))
    was_interrupted = _was_interrupted(result)
    result = replace(result, questions=[question for question in result.questions if question.grade_id not in untested])
    return CheckedNotebook(
        result=result,
        warnings=order_warnings(data, notebook, result),
        unchecked=unchecked,
        errors=_errors(assignment, notebook, result),
        table_problems=list(dict.fromkeys(table_problems)),
        unwritten=_unwritten_titles(assignment, result),
        is_handout=True,
        was_interrupted=was_interrupted,
    )


def _read_handout_files(manifest: Manifest, folder: Path) -> dict[str, bytes]:
    missing = [name for name in manifest.files if not (folder / name).is_file()]
    if missing:
        raise Unreadable(f"It needs {', '.join(missing)} beside it. Unpack the whole handout into one folder.")
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in manifest.files):
        raise Unreadable("Its list of files is damaged. Copy your work into a fresh handout.")
    return {name: (folder / name).read_bytes() for name in manifest.files}


def _is_known_exercise(name: str, folder: Path) -> bool:
    """Whether it is one of ours, or one that the instructor has shared in a file in `folder`."""
    try:
        find(name, beside=folder)
    except UnknownExercise:
        return False
    return True


def _was_interrupted(result: Result) -> bool:
    """Running out of time counts too, as on some systems that is the only sign of a busy computer."""
    causes = {question.doubt.cause for question in result.questions if question.doubt}
    return result.was_interrupted or Cause.CUT_SHORT in causes or Cause.OUT_OF_TIME in causes


def _errors(assignment: Assignment, notebook: Repaired, result: Result) -> list[str]:
    """The first error of each cell that the learner wrote, under the title of the question that it belongs to."""
    if not assignment.takes_own_table:
        return []
    errors = []
    titles = list(assignment.titles.values())
    questions_above = 0
    for placed, cell in zip(notebook.cells, result.cells, strict=True):
        if cell.has_failed and not placed.is_untouched:
            cause = cell.failures[0] if cell.failures else "The code was stopped before it finished."
            errors.append(f"{titles[min(questions_above, len(titles) - 1)]}: {cause}")
        questions_above += placed.part in assignment.questions
    return errors


def _written_ids(assignment: Assignment, result: Result) -> set[str]:
    """The grade ids of the questions that a person marks, and that have an answer.

    Code that does nothing is not an answer here. The grader is more careful, and shows a marker any edited cell.
    """
    written = {question.grade_id for question in result.questions if question.by_hand and not question.is_blank}
    code_questions = {part.grade_id for part in assignment.questions if part.handout.kind == "code"}
    for cell in result.cells:
        if cell.grade_id in code_questions and not _LINE_OF_WORK.search(cell.source):
            written.discard(cell.grade_id)
    for part in assignment.questions:  # a step whose code has been begun still needs its text
        is_text_blank = any(
            cell.grade_id == part.grade_id and cell.source == part.handout.source for cell in result.cells
        )
        if is_text_blank and assignment.code_behind(part):
            written.discard(part.grade_id)
    return written


def _unwritten_titles(assignment: Assignment, result: Result) -> list[str]:
    written = _written_ids(assignment, result)
    by_hand = [question.grade_id for question in result.questions if question.by_hand]
    return [assignment.titles[grade_id] for grade_id in by_hand if grade_id not in written]


def _rubrics(assignment: Assignment, result: Result) -> list[Rubric]:
    written = _written_ids(assignment, result)
    return [
        Rubric(
            title=assignment.titles[part.grade_id],
            model_answer=answer_key_in(part.source, part.handout.kind).model_answer,
            items=items_in(part.source, part.handout.kind),
        )
        for part in assignment.questions
        if part.grade_id in written
    ]


def _newer_questions(cells: Sequence[Cell], source: Path, cells_by_question: Mapping[str, Sequence[Cell]]) -> list[str]:
    """The questions that were added to `source` after the learner's copy, which has these `cells`, was made.

    The copy is from an earlier edition only if it shows no sign of any question that was added since.
    """
    grade_ids = {cell.grade_id for cell in cells if cell.grade_id}
    exercises = exercises_in_cells(cells)
    texts = {normalised(cell.source) for cell in cells}

    def is_in_copy(question: str) -> bool:
        if question in exercises:
            return True
        return any(
            normalised(cell.source) in texts or cell.grade_id in grade_ids for cell in cells_by_question[question]
        )

    for edition in materials.earlier_editions(source):
        newer = [question for question in cells_by_question if question not in edition]
        if not any(is_in_copy(question) for question in newer):
            return newer
    return []
