"""Check a problem set, rebuild its student version, and pack it to hand out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole, zipped
from autograder.exercises import find
from autograder.grading.judge import Judge
from autograder.kit.build import kit, names_used_in
from autograder.kit.cell import KIT_NAME
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.bundle import unbundled
from autograder.notebooks.cells import read_cells
from autograder.notebooks.manifest import with_kit_cell
from autograder.notebooks.rubrics import items_in
from autograder.records.facts import DueDate, Edition
from autograder.records.times import read_time
from autograder.reports.publish import Publication
from autograder.sandbox.launcher import Launcher
from autograder.storage.course import Course
from autograder.sync.source import load_assignment
from autograder.tasks.controls import require_passed, run_controls
from autograder.tasks.handout_checks import checks_file, names_in_handout
from autograder.tasks.judging import checker_digest
from autograder.tasks.personal import TablesReleased, give_tables, packed_tables
from autograder.tasks.problem_set import open_problem_set


@dataclass(frozen=True)
class Release:
    edition: Edition
    packed: list[str]
    #: The files beside the notebook that were not packed, with the reason.
    withheld: Mapping[str, str]
    publication: Publication
    #: None if the problem set has no personal data.
    tables: TablesReleased | None


def release(
    course: Course,
    name: str,
    due: str | None,
    launcher: Launcher,
    *,
    roster: Path | None = None,
    id_column: str | None = None,
    replaces_tables: bool = False,
) -> Release:
    """Nothing changes unless the instructor's own solutions earn full marks, and the blank handout none."""
    if due is not None:
        read_time(due)
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        edition = ledger.edition
        assignment = load_assignment(ledger)
        _require_releasable(assignment)
        judge = Judge(assignment, partial(find, course=course.root), course.secret(), launcher)
        tables = give_tables(ledger, judge, roster, id_column, replaces=replaces_tables)
        controlled, solved = run_controls(ledger, judge, checker_digest(ledger, launcher))
        require_passed(controlled.failures, solved, judge, "nothing was released")
        own_files = checks_file(assignment, judge.exercises, course.secret()) | packed_tables(ledger, judge.table_names)
        if due is not None:
            ledger.add_if_changed(DueDate(due))
        ledger.commit()  # before the handout exists, so that the record knows of every one

        handout = ledger.file(edition.handout)
        files = {**unbundled(handout, edition.notebook), **assignment.packing.handed_out, **own_files}
        _write_release_folder(course, name, files)
        # The kit is not put in release/, because nbgrader would copy it from there to the code that is graded.
        if b"mlr_kit" in handout:
            files[KIT_NAME] = kit(name, names_in_handout(assignment, judge.exercises), own_files)
        write_whole(course.handout(name), zipped(files))
        return Release(
            edition=edition,
            packed=list(files),
            withheld=assignment.packing.withheld,
            publication=open_set.publish(),
            tables=tables,
        )


def release_lectures(course: Course, name: str) -> list[str]:
    """`name` is "lectures", or one such as "lecture7". Returns what was packed."""
    chosen = _lectures_called(name)
    files = {path.name: with_kit_cell(path.read_bytes()) for path in chosen}
    files[KIT_NAME] = kit(name, _names_for_lectures(chosen), {})
    tables = {f"datasets/{path.name}": path.read_bytes() for path in sorted(materials.DATASETS.iterdir())}
    write_whole(course.handout(name), zipped(files | tables))  # the examples in R and statsmodels read these
    return [*files, "datasets/"]


def _lectures_called(name: str) -> list[Path]:
    lectures = materials.lectures()
    if name == "lectures":
        return lectures
    number = int(name.removeprefix("lecture"))
    chosen = [path for path in lectures if int(path.name[:2]) == number]
    if not chosen:
        raise CourseError(f"There is no {name}. Choose from lecture0 to lecture{len(lectures) - 1}.")
    return chosen


def _names_for_lectures(lectures: Sequence[Path]) -> set[str]:
    code = []
    for path in lectures:
        code += [cell.source for cell in read_cells(path.read_bytes()) if cell.kind == "code"]
    return names_used_in("\n".join(code))


def _write_release_folder(course: Course, name: str, files: Mapping[str, bytes]) -> None:
    """`nbgrader release_assignment` hands out all that is in this folder, so it holds nothing else."""
    folder = course.release(name).parent
    for path in list(folder.rglob("*")):
        if not path.is_dir() and path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for path_in_zip, content in files.items():
        write_whole(folder / path_in_zip, content)


def _require_releasable(assignment: Assignment) -> None:
    if not assignment.questions:
        raise CourseError(f"{assignment.name} has no graded cell. Mark some with nbgrader's Create Assignment panel.")
    if assignment.takes_own_table and len(assignment.notebooks) > 1:
        raise CourseError(f"{assignment.name} uses own_table, so it must be one notebook. Join its notebooks into one.")
    for part in assignment.questions:
        cell = part.handout
        has_rubric = "Rubric" in cell.source and items_in(cell.source, cell.kind)
        if part.role is Role.ANSWER and has_rubric:
            raise CourseError(
                f"The rubric of {part.grade_id!r} would go out to students, so nothing was released. Move it above END "
                "SOLUTION or, if they are meant to see it, into the question's text."
            )
