"""`mlr exam`, for an instructor's course or a learner's study folder."""

import secrets
from contextlib import nullcontext
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.checking.stock import enclosing_course
from autograder.cli.output import course_option, progress_bar, say, say_list, short_path
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.notebooks.study_manifest import enclosing_study_folder
from autograder.storage.course import Course, open_course

if TYPE_CHECKING:
    from autograder.exams.folder import ExamFolder
    from autograder.tasks.exam import ExamResult

_DEFAULT_VERSIONS = 4
_DEFAULT_VERSIONS_FOR_A_QUIZ = 30
_LONGEST_MINUTES = 600


class QuizSystem(StrEnum):
    MOODLE = "moodle"
    CANVAS = "canvas"


def exam(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Such as midterm. A learner needs none.")] = None,
    lectures: Annotated[list[str] | None, typer.Option(metavar="1-7", help="The lectures to examine.")] = None,
    minutes: Annotated[int | None, typer.Option(min=1, max=_LONGEST_MINUTES, help="By default, 50.")] = None,
    versions: Annotated[int | None, typer.Option(min=1, help="How many. By default 4, or 30 for a quiz.")] = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="Make a paper for each student.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of ids.")] = None,
    to: Annotated[list[QuizSystem] | None, typer.Option(case_sensitive=False, help="Also write it as a quiz.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the versions that exist, and draw more.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Draw it again, as after editing its plan.")] = False,
    place: Annotated[Path, typer.Option("--course", metavar="DIR", help="The course or study folder.")] = Path(),
) -> None:
    """Make an exam in several versions, with papers and keys to print. In a study folder, make a mock exam."""
    from autograder.exams.balancing import read_lectures
    from autograder.exams.folder import ExamFolder
    from autograder.tasks import exam as task
    from autograder.tasks.exam_roster import students_in

    if versions and roster:
        raise CourseError("Give --versions or --roster, not both.")
    if add and replace:
        raise CourseError("Give --add or --replace, not both.")
    root = None if enclosing_study_folder(place) else enclosing_course(place)
    course = open_course(root) if root else None
    exams = short_path(course.exams if course else _study_folder(place) / "exams")
    folder = ExamFolder(exams / _checked_name(name, course, exams))
    default_versions = _DEFAULT_VERSIONS_FOR_A_QUIZ if to else _DEFAULT_VERSIONS
    request = task.ExamRequest(
        folder=folder,
        secret=course.secret() if course else secrets.token_hex(32),
        course=course.root if course else None,
        lectures=read_lectures(",".join(lectures)) if lectures else None,
        minutes=minutes,
        versions=versions,
        students=students_in(roster, id_column) if roster else None,
        default_versions=default_versions if course else 1,
    )
    action = task.replace_exam if replace else task.make_exam
    with course.locked() if course else nullcontext(), progress_bar("Drawing the papers") as on_progress:
        result = (task.add_versions if add else action)(request, on_progress)
    _show_result(folder, result, course)
    for system in dict.fromkeys(to or ()):
        _write_quiz(folder, system)
    if add and result.drawn and not to and folder.quizzes():
        say("The quiz does not have the new versions. To write it again, run this command with --to.")


def _study_folder(place: Path) -> Path:
    folder = enclosing_study_folder(place) or enclosing_study_folder(place / "mlr-study")
    if folder is None:
        raise CourseError(
            f"{place.resolve()} is neither a course nor a study folder. Give one with --course, or make one with "
            "`mlr init` or `mlr study`."
        )
    return folder


def _checked_name(name: str | None, course: Course | None, exams: Path) -> str:
    """An exam's name in the letter case of its folder, if it has one."""
    from autograder.tasks.names import require_usable_name

    if name is None:
        if course:
            raise CourseError("Give the exam a name, as in: mlr exam midterm --lectures 1-7")
        return next(mock for number in count(1) if not (exams / (mock := f"mock-{number}")).exists())
    require_usable_name(name, "an exam", example="midterm")
    if course and name.casefold() in map(str.casefold, course.problem_sets()):
        raise CourseError(f"{name} is the name of a problem set. Give the exam another.")
    return next((path.name for path in exams.glob("*") if path.name.casefold() == name.casefold()), name)


def _write_quiz(folder: "ExamFolder", system: QuizSystem) -> None:
    from autograder.exams import canvas, moodle

    writer = moodle if system is QuizSystem.MOODLE else canvas
    quiz = writer.quiz_file(folder.read_exam(), list(folder.read_versions()))
    write_whole(folder.path / quiz.file_name, quiz.content)
    say(f"Quiz:   {folder.path / quiz.file_name}")
    for number, step in enumerate(quiz.next_steps, 1):
        say(f"  {number}. {step}")


def _show_result(folder: "ExamFolder", result: "ExamResult", course: Course | None) -> None:
    from autograder.tasks.exam import Change

    made = result.exam
    versions = "1 version" if made.version_count == 1 else f"{made.version_count} versions"
    size = f"{versions}, {made.points:g} points, {made.minutes:g} minutes"
    match result.change:
        case Change.NONE:
            say(f"{made.name} exists already ({size}), and its questions were not changed.")
        case Change.ADDED:
            say(f"Added {len(result.drawn)} to {made.name}, which now has {size}. The others were not changed.")
        case _:
            say(f"Made {made.name}: {size}.")
    if result.change is Change.REPLACED:
        kept = folder.replaced / str(made.edition - 1)
        say(f"All its numbers are new. The earlier papers, keys and quizzes are in {kept}")
    if result.lectures_left_out:
        left_out = ", ".join(map(str, result.lectures_left_out))
        say(f"It has no question on these lectures, for lack of time or of a drill on a core section: {left_out}.")
    say_list("These were missing, and have been written again:", [str(path) for path in result.restored])

    starts = [start for start in made.file_starts if start in result.drawn] or made.file_starts
    for label, kind in (("Papers:", "papers"), ("Keys:  ", "keys")):
        more = f", and {len(starts) - 1} more beside it" if len(starts) > 1 else ""
        say(f"{label} {folder.pages(kind, starts[0])}{more}")
    if course is None:
        say("Open the paper in a browser, or print it. Look at the key only when your time is up.")
    elif result.change is not Change.NONE:
        say(f"Grid:   {folder.grid}")
        say(f"To print, open them in a browser. To change the questions, edit {folder.plan}")
        say(f"and run: mlr exam {made.name} --replace{course_option(course)}")
