"""Make a new course, with the problem sets ready to hand out."""

from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.notebooks.bundle import write_notebooks
from autograder.storage.course import CONFIG, Course
from autograder.tasks.term import open_term


def create_course(folder: Path) -> Course:
    course = _start(folder, {f"source/{path.stem}/{path.name}": path.read_bytes() for path in materials.problem_sets()})
    for name in course.problem_sets():
        _prepare(course, name)
    return course


def continue_course(folder: Path, old: Course) -> tuple[Course, list[str]]:
    """Next year's course, and what the instructor must see to. Nothing of the old one's students is read."""
    paths = [path.relative_to(old.root) for top in ("source", "exercises") for path in (old.root / top).rglob("*")]
    kept = [path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]
    files = {path.as_posix(): (old.root / path).read_bytes() for path in kept if (old.root / path).is_file()}
    config, notes = old.config.read_bytes(), []
    if str(old.root).encode() in config or b"db_students" in config or b"db_url" in config:
        notes.append(f"{old.config.name} names the old folder, gradebook or students. Copy any other settings by hand.")
    else:
        files[old.config.name] = config
    course = _start(folder, files)
    for name in course.problem_sets():
        try:
            _prepare(course, name)
        except CourseError as problem:
            notes.append(f"{name} was copied, but is not ready. {problem}")
    return course, notes


def _start(folder: Path, files: dict[str, bytes]) -> Course:
    if folder.exists() and (not folder.is_dir() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise CourseError(f"{folder} already exists and is not an empty folder. Name a new one.")
    course = Course(folder.resolve())
    if course.records.exists():
        raise CourseError(f"{folder} holds the record of another course, in .mlr. Name a new folder.")
    for path, content in ({course.config.name: CONFIG.encode()} | files).items():
        write_whole(course.root / path, content)
    for top in ("source", "submitted"):
        (course.root / top).mkdir(exist_ok=True)
    course.secret()
    return course


def _prepare(course: Course, name: str) -> None:
    with open_term(course, name) as term:
        write_notebooks(course.release(name), term.ledger.file(term.ledger.edition.handout))
        term.publish()
