"""Make an exam, add versions to it, or replace it. An exam that exists changes only when that is asked for."""

import random
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.ids import id_key
from autograder.exams.balancing import balanced_plan
from autograder.exams.drawing import Drawing, seed_from
from autograder.exams.exam import Exam, Student, Version
from autograder.exams.folder import ExamFolder
from autograder.exams.plan import DrillQuestion, Plan, plan_digest, read_plan, read_plan_text
from autograder.exams.writing import VERSIONS_PER_FILE, Undrawn, write_exam
from autograder.materials.skills import skills

MOST_VERSIONS = 5_000
DEFAULT_MINUTES = 50

OnProgress = Callable[[int, int], None]
#: Whose each paper is, or None for a version that has no name on it.
Holders = Sequence[Student | None]


@dataclass(frozen=True, kw_only=True)
class ExamRequest:
    folder: ExamFolder
    secret: str
    #: Where the instructor's own drills are. A learner has none.
    course: Path | None
    #: The next four are None if they were not given.
    lectures: Sequence[int] | None
    minutes: float | None
    versions: int | None
    students: Sequence[Student] | None
    #: For a new exam, if neither versions nor students are given.
    default_versions: int

    @property
    def name(self) -> str:
        return self.folder.path.name


class Change(Enum):
    MADE = auto()
    ADDED = auto()
    REPLACED = auto()
    NONE = auto()


@dataclass(frozen=True)
class ExamResult:
    exam: Exam
    change: Change
    #: The numbers of the versions that were drawn just now.
    drawn: range = range(0)
    #: Files that were missing, and have been written again from the stored questions.
    restored: Sequence[Path] = ()
    #: Those that were asked for, but for which there was no time.
    lectures_left_out: Sequence[int] = ()


def make_exam(request: ExamRequest, on_progress: OnProgress) -> ExamResult:
    """If the exam exists already, the request must agree with it."""
    folder = request.folder
    if not folder.questions.exists():
        if folder.made_files():
            raise CourseError(
                f"{folder.questions} is missing, so nothing was changed. The papers and keys beside it still hold. "
                "Restore it from a backup. Or, to draw the exam again with new numbers, add --replace."
            )
        if folder.plan.exists() and (request.lectures or request.minutes):
            raise CourseError(
                f"{folder.plan} exists already. To use it, leave out --lectures and --minutes. "
                "To write another in its place, add --replace."
            )
        return _new_edition(request, _holders(request, ()), on_progress)
    exam = folder.read_exam()
    _require_same_plan(request, exam)
    stored = [version.student for version in folder.read_versions()]
    if _holders_to_add(request, stored) or (request.versions or len(stored)) != len(stored):
        raise CourseError(
            f"{request.name} exists already, with {len(stored)} versions, and was not changed. To keep those and "
            "draw more, add --add. To draw them all again, add --replace."
        )
    wanted = [folder.grid, *folder.all_pages("papers", exam), *folder.all_pages("keys", exam)]
    missing = [path for path in wanted if not path.exists()]
    if missing:
        with _staged(folder, exam, folder.read_versions(), on_progress) as staged:
            for path in missing:
                (staged.path / path.name).replace(path)
    if not folder.plan.exists():
        write_whole(folder.plan, exam.plan_text)
        missing.append(folder.plan)
    return ExamResult(exam, Change.NONE, restored=missing)


def add_versions(request: ExamRequest, on_progress: OnProgress) -> ExamResult:
    """The new papers have files of their own, so that they can be printed alone."""
    folder = request.folder
    if not folder.questions.exists():
        return make_exam(request, on_progress)
    if not request.versions and not request.students:
        raise CourseError("With --add, give the number of versions that you want in all with --versions, or --roster.")
    exam = folder.read_exam()
    _require_same_plan(request, exam)
    holders = _holders_to_add(request, [version.student for version in folder.read_versions()])
    if not holders:
        return ExamResult(exam, Change.NONE)
    plan = read_plan(exam.plan_text, str(folder.plan), request.course)
    numbers = _numbers_after(exam.version_count, holders)
    exam = replace(exam, version_count=numbers[-1], file_starts=[*exam.file_starts, *numbers[::VERSIONS_PER_FILE]])
    versions = chain[Version | Undrawn](folder.read_versions(), _undrawn(request, exam, plan, numbers, holders))
    with _staged(folder, exam, versions, on_progress, first_new=numbers[0]) as staged:
        _move_in(staged, folder)
    return ExamResult(exam, Change.ADDED, drawn=numbers)


def replace_exam(request: ExamRequest, on_progress: OnProgress) -> ExamResult:
    """Draw it again, with new numbers. The earlier edition is kept, as its papers may have been printed."""
    folder = request.folder
    needs_earlier_holders = folder.questions.exists() and not request.versions and not request.students
    earlier = [version.student for version in folder.read_versions()] if needs_earlier_holders else []
    return _new_edition(request, _holders(request, earlier), on_progress)


def _new_edition(request: ExamRequest, holders: Holders, on_progress: OnProgress) -> ExamResult:
    folder = request.folder
    numbers = _numbers_after(0, holders)
    text, lectures = _plan_text(request)
    plan = read_plan(text, str(folder.plan), request.course)
    has_other_plan = folder.plan.exists() and bool(request.lectures or request.minutes)
    kept_editions = [int(path.name) for path in folder.replaced.glob("*") if path.name.isdecimal()]
    last_kept = max(kept_editions, default=0)
    must_keep = bool(folder.made_files()) or has_other_plan
    exam = Exam(
        name=request.name,
        title=plan.title,
        minutes=plan.minutes,
        points=plan.points,
        instructions=plan.instructions,
        edition=max(last_kept + must_keep, _stored_edition(folder)) + 1,
        plan_digest=plan.digest,
        plan_text=text,
        lectures=lectures,
        file_starts=list(numbers[::VERSIONS_PER_FILE]),
        version_count=len(numbers),
    )
    with _staged(folder, exam, _undrawn(request, exam, plan, numbers, holders), on_progress, first_new=1) as staged:
        if must_keep:
            _put_away(folder, folder.replaced / str(exam.edition - 1))
        if has_other_plan or not folder.plan.exists():
            write_whole(folder.plan, text)
        _move_in(staged, folder)
    drilled = [question.drill for question in plan.questions if isinstance(question, DrillQuestion)]
    asked = {skills()[name].lecture for name in drilled if name in skills()}
    left_out = [lecture for lecture in request.lectures or () if lecture not in asked]
    return ExamResult(exam, Change.REPLACED if must_keep else Change.MADE, drawn=numbers, lectures_left_out=left_out)


def _plan_text(request: ExamRequest) -> tuple[str, Sequence[int]]:
    """The plan to draw from, and the lectures that it was written for."""
    folder = request.folder
    earlier = None
    with suppress(OSError, CourseError):
        earlier = folder.read_exam()
    lectures = request.lectures or (earlier.lectures if earlier else ())
    if not request.lectures and not request.minutes:
        if folder.plan.exists():
            return read_plan_text(folder.plan), lectures
        if earlier:
            return earlier.plan_text, lectures
    if not lectures:
        raise CourseError("Say which lectures the exam is on, as in --lectures 1-7.")
    minutes = request.minutes or (earlier.minutes if earlier else DEFAULT_MINUTES)
    rng = random.Random(seed_from(request.secret, request.name, "plan"))
    return balanced_plan(request.name, lectures, minutes, rng), lectures


def _stored_edition(folder: ExamFolder) -> int:
    try:
        return folder.read_exam().edition
    except (OSError, CourseError):
        return 0


def _require_same_plan(request: ExamRequest, exam: Exam) -> None:
    advice = "To draw it again, add --replace. The old papers and keys will be kept."
    has_other_lectures = request.lectures and list(request.lectures) != list(exam.lectures)
    if has_other_lectures or (request.minutes or exam.minutes) != exam.minutes:
        raise CourseError(f"{exam.name} exists already, with other lectures or minutes, and was not changed. {advice}")
    plan = request.folder.plan
    if plan.exists() and plan_digest(plan) != exam.plan_digest:
        read_plan(read_plan_text(plan), str(plan), request.course)  # a fault in it is more use to hear of
        raise CourseError(f"{plan} has been edited since {exam.name} was drawn. The exam was not changed. {advice}")


def _holders(request: ExamRequest, earlier: Holders) -> Holders:
    return _holders_to_add(request, ()) or earlier or [None] * request.default_versions


def _holders_to_add(request: ExamRequest, stored: Holders) -> Holders:
    if request.students:
        have_papers = {id_key(student.id) for student in stored if student}
        return [student for student in request.students if id_key(student.id) not in have_papers]
    _require_within_limit(request.versions or 0)
    return [None] * ((request.versions or 0) - len(stored))


def _numbers_after(last: int, holders: Holders) -> range:
    _require_within_limit(last + len(holders))
    return range(last + 1, last + len(holders) + 1)


def _require_within_limit(versions: int) -> None:
    if versions > MOST_VERSIONS:
        raise CourseError(f"An exam can have at most {MOST_VERSIONS:,} versions. Make an exam for each section.")


def _undrawn(request: ExamRequest, exam: Exam, plan: Plan, numbers: range, holders: Holders) -> list[Undrawn]:
    drawing = Drawing(exam, plan, request.secret, request.course)
    return [Undrawn(drawing, number, student) for number, student in zip(numbers, holders, strict=True)]


@contextmanager
def _staged(
    folder: ExamFolder,
    exam: Exam,
    versions: Iterable[Version | Undrawn],
    on_progress: OnProgress,
    first_new: int = MOST_VERSIONS + 1,
) -> Iterator[ExamFolder]:
    """The exam's files, written beside its folder, so that a failure leaves the folder as it was.

    Pages are made for the versions from `first_new` on, and for any others whose pages are missing.
    """
    staged = ExamFolder(folder.path.with_name(f".{folder.path.name}.partial"))
    shutil.rmtree(staged.path, ignore_errors=True)
    staged.path.mkdir(parents=True)
    intact = [
        start
        for start in exam.file_starts
        if start < first_new and folder.pages("papers", start).exists() and folder.pages("keys", start).exists()
    ]
    try:
        write_exam(staged, exam, versions, intact, on_progress)
        yield staged
    finally:
        shutil.rmtree(staged.path, ignore_errors=True)
        with suppress(OSError):
            staged.path.parent.rmdir()  # only if it is empty


def _put_away(folder: ExamFolder, destination: Path) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    if folder.plan.exists():
        shutil.copy(folder.plan, destination)
    for path in folder.made_files():
        path.replace(destination / path.name)


def _move_in(staged: ExamFolder, folder: ExamFolder) -> None:
    """The questions go last, since the exam exists once they do."""
    for path in reversed(staged.made_files()):
        path.replace(folder.path / path.name)
