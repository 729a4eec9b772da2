"""Sort the files of a download by student."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import PurePosixPath

from autograder.errors import CourseError
from autograder.grading.submission import File, Origin, Submission
from autograder.ids import folder_name, id_key
from autograder.lms import blackboard, brightspace, canvas, moodle
from autograder.lms.names import Label, Labeller
from autograder.notebooks.cells import Unreadable
from autograder.records.deadlines import read_time

_LITTER = (".ipynb_checkpoints", "__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".git")
_SYSTEMS: list[Labeller] = [moodle.label, blackboard.label, brightspace.label, canvas.label]
_WORK = (".pdf", ".py", ".html", ".docx", ".zip")


@dataclass(frozen=True)
class Download:
    submissions: Sequence[Submission]
    #: Files that belong to no submission, with the reason.
    set_aside: dict[str, str]


def sort_download(files: Sequence[File], name: str) -> Download:
    """Recognise the system from the names. Failing that, a file is `<student>.ipynb` or lies under `<student>/`."""
    files, set_aside = without_litter(files)
    notebooks = [file for file in files if file.looks_like_notebook] or files
    for system in _SYSTEMS:
        labels = system(files)
        if 2 * sum(file in labels for file in notebooks) >= len(notebooks) and labels:
            break
    else:
        paths = _without_wrapper({file: _folders_and_name(file) for file in files}, name)
        _refuse_sections([parts for file, parts in paths.items() if file.looks_like_notebook])
        labels = _plain_labels(paths)
    set_aside |= {file.path: "Its name does not say whose it is." for file in files if file not in labels}
    return _by_student(labels, set_aside, is_filed=False)


def sort_filed(files: Sequence[File]) -> Download:
    """The files in nbgrader's submitted/ folder, where `nbgrader collect` leaves the time in timestamp.txt."""
    files, set_aside = without_litter(files)
    owner = {file: _folders_and_name(file)[0] for file in files}
    times = {owner.pop(file): _collected_at(file) for file in files if file.name == "timestamp.txt"}
    labels = {file: Label(student, Origin(time=times.get(student, ""))) for file, student in owner.items()}
    return _by_student(labels, set_aside, is_filed=True)


def merge(new: Download, filed: Download, graded: Callable[[str], Origin | None]) -> Download:
    """The new submissions and everybody else's. Graded work gives way only to a notebook that is not older."""
    submissions = {id_key(each.student): each for each in filed.submissions}
    set_aside = dict(new.set_aside)
    for each in new.submissions:
        before = submissions.get(id_key(each.student), each)
        origin, paths = graded(before.student) if before.is_filed else None, [file.path for file in each.files]
        if origin and each.origin.is_before(origin):
            set_aside |= dict.fromkeys(paths, "A later attempt has been graded already.")
        elif origin and not any(file.looks_like_notebook for file in each.files):
            set_aside |= dict.fromkeys(paths, "Not a notebook, so the one graded before still counts.")
        else:
            submissions[id_key(each.student)] = replace(each, student=before.student)
    return Download(list(submissions.values()), set_aside)


def _by_student(labels: dict[File, Label], set_aside: dict[str, str], *, is_filed: bool) -> Download:
    groups: dict[str, dict[File, Label]] = defaultdict(dict)
    for file, label in labels.items():
        groups[unicodedata.normalize("NFC", label.student)][file] = label
    submissions, owners = [], dict[str, str]()
    for student, own in sorted(groups.items()):
        if (other := owners.setdefault(id_key(student), student)) != student:
            raise CourseError(f"{other!r} and {student!r} would share one folder. Rename one of them.")
        files = _latest(own)
        set_aside |= {file.path: "Not part of the latest attempt with a notebook." for file in own if file not in files}
        origin = max((own[file].origin for file in files), key=lambda each: each.order)
        submissions.append(Submission(folder_name(student), files, origin, is_filed))
    return Download(submissions, set_aside)


def _latest(own: dict[File, Label]) -> list[File]:
    """A later attempt with no notebook, such as a PDF sent as an afterthought, does not displace one that has."""
    counted = [file for file in own if file.looks_like_notebook] or list(own)
    latest = {own[file].series: own[file].origin.order for file in sorted(counted, key=lambda f: own[f].origin.order)}
    return [file for file, label in own.items() if latest.get(label.series) == label.origin.order]


def _refuse_sections(notebooks: Sequence[tuple[str, ...]]) -> None:
    """A folder that holds several students would be graded as one."""
    inner: dict[str, set[str]] = {parts[0]: set() for parts in notebooks}
    for parts in notebooks:
        inner[parts[0]].update(parts[1:-1][:1])
    if inner and all(len(folders) > 1 for folders in inner.values()):
        raise CourseError(f"The folder {min(inner)!r} seems to hold several students. Grade each such folder in turn.")


def _plain_labels(paths: dict[File, tuple[str, ...]]) -> dict[File, Label]:
    return {
        file: Label(re.sub(r"(?i)\.zip$" if len(parts) > 1 else r"(?i)(\.ipynb.*|\.\w+)$", "", parts[0]), Origin())
        for file, parts in paths.items()
        if len(parts) > 1
        or file.looks_like_notebook
        or (file.name.lower().endswith(_WORK) and file.name != "index.html")
    }


def _collected_at(file: File) -> str:
    try:
        text = file.read().decode().strip()
        return read_time(text, UTC).isoformat()
    except (CourseError, Unreadable, UnicodeError):
        raise CourseError(f"Cannot read the time in submitted/{file.path}. Correct that file, or remove it.") from None


def without_litter(files: Sequence[File]) -> tuple[list[File], dict[str, str]]:
    litter = {file.path: "A checkpoint or system file." for file in files if _is_litter(file)}
    return [file for file in files if file.path not in litter], litter


def _folders_and_name(file: File) -> tuple[str, ...]:
    return tuple(part for part in file.path.split("/") if part.strip(".")) or ("_",)


def _is_litter(file: File) -> bool:
    return file.name.startswith("._") or any(part.lower() in _LITTER for part in PurePosixPath(file.path).parts)


def _without_wrapper(paths: dict[File, tuple[str, ...]], name: str) -> dict[File, tuple[str, ...]]:
    """Zipping a folder puts everything under that folder's name, which is then no student."""
    notebooks = [parts for file, parts in paths.items() if file.looks_like_notebook]
    if len({parts[0] for parts in paths.values()}) != 1 or any(len(parts) < 2 for parts in paths.values()):
        return paths
    is_one_students = len({parts[1] for parts in notebooks}) < 2 or any(
        parts[1].lower() in (name, f"{name}.ipynb") for parts in notebooks
    )
    is_named_for_all = next(iter(paths.values()))[0].lower().removesuffix(".zip") in (name, "submissions", "submitted")
    if is_one_students and not is_named_for_all and not any(len(parts) > 2 and parts[1] != name for parts in notebooks):
        return paths
    return _without_wrapper({file: parts[1:] for file, parts in paths.items()}, name)
