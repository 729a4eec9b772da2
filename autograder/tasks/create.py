"""Make a new course, with the problem sets ready to hand out."""

from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.notebooks.bundle import write_notebooks
from autograder.storage.course import CONFIG, Course
from autograder.tasks.problem_set import open_problem_set


def create_course(folder: Path) -> Course:
    sources = {f"source/{path.stem}/{path.name}": path.read_bytes() for path in materials.problem_sets()}
    course = _make_course_folder(folder, sources)
    for name in course.problem_sets():
        _write_student_version(course, name)
    return course


def continue_course(folder: Path, old: Course) -> tuple[Course, list[str]]:
    """Make next year's course, and return it with any warnings. Nothing about the old course's students is read."""
    files = _authored_files(old)
    warnings = []
    config = old.config.read_bytes()
    is_tied_to_old_course = str(old.root).encode() in config or b"db_students" in config or b"db_url" in config
    if is_tied_to_old_course:
        warnings.append(
            f"{old.config.name} names the old folder, gradebook or students. Copy any other settings by hand."
        )
    else:
        files[old.config.name] = config

    course = _make_course_folder(folder, files)
    for name in course.problem_sets():
        try:
            _write_student_version(course, name)
        except CourseError as problem:
            warnings.append(f"{name} was copied, but is not ready. {problem}")
    return course, warnings


def _authored_files(course: Course) -> dict[str, bytes]:
    """By their paths in the course: the exams' plans, and all in source/ and exercises/ but hidden files and caches."""
    plans = course.exams.glob("*/plan.toml")
    files = {plan.relative_to(course.root).as_posix(): plan.read_bytes() for plan in plans}
    for subfolder in ("source", "exercises"):
        for path in (course.root / subfolder).rglob("*"):
            relative = path.relative_to(course.root)
            is_hidden = any(part.startswith((".", "__pycache__")) for part in relative.parts)
            if not is_hidden and path.is_file():
                files[relative.as_posix()] = path.read_bytes()
    return files


def _make_course_folder(folder: Path, files: dict[str, bytes]) -> Course:
    if folder.exists() and not _is_empty_folder(folder):
        raise CourseError(f"{folder} already exists and is not an empty folder. Name a new one.")
    course = Course(folder.resolve())
    if course.records.exists():
        raise CourseError(f"{folder} holds the record of another course, in .mlr. Name a new folder.")
    default_files = {course.config.name: CONFIG.encode()}
    for path, content in (default_files | files).items():
        write_whole(course.root / path, content)
    for subfolder in ("source", "submitted"):
        (course.root / subfolder).mkdir(exist_ok=True)
    course.secret()  # the first call makes it
    return course


def _is_empty_folder(path: Path) -> bool:
    """Hidden files, such as .git, do not count."""
    return path.is_dir() and all(child.name.startswith(".") for child in path.iterdir())


def _write_student_version(course: Course, name: str) -> None:
    with open_problem_set(course, name) as open_set:
        write_notebooks(course.release(name), open_set.ledger.file(open_set.ledger.edition.handout))
        open_set.publish()
