"""Sort the files of a download by student and attempt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.grading.submission import File, Submission
from autograder.lms import blackboard, brightspace, canvas, moodle
from autograder.lms.archive import expanded, is_zip
from autograder.lms.names import Label, Labeller
from autograder.records.values import Origin

_LITTER = (".ipynb_checkpoints", "__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".git")
_SYSTEMS: list[Labeller] = [moodle.label, blackboard.label, brightspace.label, canvas.label]
_WORK = (".pdf", ".py", ".html", ".docx", ".zip")
_DOWNLOAD = re.compile(r"(submissions|submitted|gradebook_.*)( ?\(\d+\))?\.zip", re.IGNORECASE)
Paths = dict[File, tuple[str, ...]]


@dataclass(frozen=True)
class Download:
    #: Each student's attempts, earliest first.
    submissions: Sequence[Submission]
    #: Files that belong to no submission, with the reason.
    set_aside: dict[str, str]


@dataclass(frozen=True)
class Names:
    """Names in a download that are no student's."""

    problem_set: str
    #: The file names of the problem set's notebooks, if it has several.
    notebooks: Collection[str] = ()
    #: Of the zip or folder that was given, without any ending. It is the student's id if it holds only their notebooks.
    download: str = ""

    def is_notebook(self, file_name: str) -> bool:
        """A browser may have added a number, as in `problem1 (2).ipynb`."""
        original = re.sub(r" ?\(\d+\)", "", file_name).casefold()
        return any(original.startswith(notebook.casefold()) for notebook in self.notebooks)


def sort_download(files: Sequence[File], names: Names) -> Download:
    """Recognise the system from the names. Failing that, a file is `<student>.ipynb` or lies under `<student>/`.

    A student's own zip stays shut, so that the names inside it have no say.
    """
    files, set_aside = without_litter(files)
    labels = _system_labels(files)
    if labels is None:
        files, litter = without_litter(_unwrapped(files, names))
        set_aside |= litter
        labels = _labels(files, names)
    set_aside |= {file.path: "Its name does not say whose it is." for file in files if file not in labels}
    return _by_attempt(labels, set_aside)


def without_litter(files: Sequence[File]) -> tuple[list[File], dict[str, str]]:
    litter = {file.path: "A checkpoint or system file, or part of the handout." for file in files if _is_litter(file)}
    return [file for file in files if file.path not in litter], litter


def _labels(files: Sequence[File], names: Names) -> dict[File, Label]:
    return _system_labels(files) or _plain_labels(files, names)


def _unwrapped(files: Sequence[File], names: Names) -> list[File]:
    """Open a zip that is itself a download: one that is named as such, or that is alone and holds several students."""
    work = _work(files)
    if len(work) == 1 and is_zip(work[0]):
        inside, _ = without_litter(expanded(work, depth=1))
        with suppress(CourseError):
            if len({label.student for label in _labels(inside, names).values()}) > 1:
                return [*(file for file in files if file is not work[0]), *expanded(work, depth=1)]
    is_download = {file: "/" not in file.path and bool(_DOWNLOAD.fullmatch(file.name)) for file in files}
    return [each for file in files for each in (expanded([file], depth=1) if is_download[file] else [file])]


def _system_labels(files: Sequence[File]) -> dict[File, Label] | None:
    """Each entry has one vote, however many files it holds. Folders round the entries are passed over."""
    paths, work = {file: _folders_and_name(file) for file in files}, _work(files)
    depth = 0
    while work and all(len(paths[file]) > depth for file in work):
        names = {file: parts[depth] for file, parts in paths.items() if len(parts) > depth}
        entries = {file: paths[file][: depth + 1] for file in work}
        folders = {entry[:-1] for entry in entries.values()}
        labels = max((system(names) for system in _SYSTEMS), key=lambda each: len(_labelled(entries, each)))
        fitting = _labelled(entries, labels)
        if 2 * len(fitting) >= len(set(entries.values())) and {entry[:-1] for entry in fitting} == folders:
            return labels
        if len(folders) > 1:  # these were sections of a class, if anything, and deeper names are the students' own
            break
        depth += 1
    return None


def _labelled(entries: Paths, labels: dict[File, Label]) -> set[tuple[str, ...]]:
    return {entry for file, entry in entries.items() if file in labels}


def _work(files: Sequence[File]) -> list[File]:
    return [file for file in files if file.looks_like_notebook or is_zip(file)] or list(files)


def _by_attempt(labels: dict[File, Label], set_aside: dict[str, str]) -> Download:
    groups: dict[str, dict[File, Origin]] = defaultdict(dict)
    for file, label in labels.items():
        groups[unicodedata.normalize("NFC", label.student)][file] = label.origin
    submissions, owners = [], dict[str, str]()
    for student, own in sorted(groups.items()):
        if (other := owners.setdefault(id_key(student), student)) != student:
            raise CourseError(f"{other!r} and {student!r} would be taken for one student. Rename one of them.")
        attempts = _attempts(own)
        for files in attempts[: -limits.ATTEMPTS_PER_DOWNLOAD]:
            set_aside |= {file.path: f"Not among the last {limits.ATTEMPTS_PER_DOWNLOAD} attempts." for file in files}
        for files in attempts[-limits.ATTEMPTS_PER_DOWNLOAD :]:
            submissions.append(Submission(folder_name(student), files, _origin({file: own[file] for file in files})))
    return Download(submissions, set_aside)


def _attempts(own: dict[File, Origin]) -> list[list[File]]:
    """Files with one time are one attempt. A time that is unknown cannot be ranked, so it joins the latest."""
    times = sorted({origin.time for origin in own.values() if not origin.unread_time}) or [""]
    by_time: dict[str, list[File]] = {time: [] for time in times}
    for file, origin in own.items():
        by_time[times[-1] if origin.unread_time else origin.time].append(file)
    return list(by_time.values())


def _origin(own: dict[File, Origin]) -> Origin:
    """Feedback goes back as a reply to the notebook, if there is one."""
    main = min(own, key=lambda file: (not own[file].unread_time, not file.looks_like_notebook, not is_zip(file)))
    return replace(own[main], attempt=max(origin.attempt for origin in own.values()))


def _plain_labels(files: Sequence[File], names: Names) -> dict[File, Label]:
    paths = _without_wrapper({file: _folders_and_name(file) for file in files}, names) if files else {}
    _refuse_sections([parts for file, parts in paths.items() if file.looks_like_notebook])
    notebooks = [parts for file, parts in paths.items() if file.looks_like_notebook or is_zip(file)]
    if notebooks and all(len(parts) == 1 for parts in notebooks) and _are_one_students(notebooks, names):
        return dict.fromkeys(files, Label(names.download or "_", Origin()))
    labels = {}
    for file, parts in paths.items():
        if len(parts) == 1 and names.is_notebook(parts[0]):
            continue
        if len(parts) > 1:
            labels[file] = Label(re.sub(r"(?i)\.zip$", "", parts[0]) or "_", Origin())
        elif file.looks_like_notebook or (file.name.lower().endswith(_WORK) and file.name != "index.html"):
            labels[file] = Label(re.sub(r"(?i)(\.ipynb.*|\.\w+)$", "", parts[0]) or "_", Origin())
    return labels


def _are_one_students(notebooks: Sequence[tuple[str, ...]], names: Names) -> bool:
    """Whether most are named as the problem set's own notebooks are, and so not for students."""
    return 2 * sum(names.is_notebook(parts[-1]) for parts in notebooks) > len(notebooks)


def _refuse_sections(notebooks: Sequence[tuple[str, ...]]) -> None:
    """A folder that holds several students would be graded as one."""
    inner: dict[str, set[str]] = {parts[0]: set() for parts in notebooks}
    for parts in notebooks:
        inner[parts[0]].update(parts[1:-1][:1])
    if inner and all(len(folders) > 1 for folders in inner.values()):
        raise CourseError(f"The folder {min(inner)!r} seems to hold several students. Grade each such folder in turn.")


def _folders_and_name(file: File) -> tuple[str, ...]:
    return tuple(part for part in file.path.split("/") if part.strip(".")) or ("_",)


def _is_litter(file: File) -> bool:
    is_unfinished = file.name.startswith(".") and file.name.endswith(".partial")
    in_litter = any(part.lower() in _LITTER for part in PurePosixPath(file.path).parts)
    is_from_handout = file.name.startswith("mlr-kit") or file.name.endswith("-checks.json")
    return file.name.startswith("._") or is_unfinished or in_litter or is_from_handout


def _without_wrapper(paths: Paths, names: Names) -> Paths:
    """Zipping a folder puts everything under that folder's name, which is then no student."""
    name = names.problem_set
    notebooks = [parts for file, parts in paths.items() if file.looks_like_notebook or is_zip(file)]
    if len({parts[0] for parts in paths.values()}) != 1 or any(len(parts) < 2 for parts in paths.values()):
        return paths
    is_one_students = len({parts[1] for parts in notebooks}) < 2 or any(
        parts[1].lower() in (name, f"{name}.ipynb") or names.is_notebook(parts[1]) for parts in notebooks
    )
    is_named_for_all = next(iter(paths.values()))[0].lower().removesuffix(".zip") in (name, "submissions", "submitted")
    if is_one_students and not is_named_for_all and not any(len(parts) > 2 and parts[1] != name for parts in notebooks):
        return paths
    return _without_wrapper({file: parts[1:] for file, parts in paths.items()}, names)
