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
from autograder.notebooks.own_table import has_table_ending
from autograder.records.values import Origin

#: Files and folders that programs leave behind.
_LITTER = (".ipynb_checkpoints", "__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".git")
_SYSTEMS: list[Labeller] = [moodle.label, blackboard.label, brightspace.label, canvas.label]
#: A file with one of these endings is taken for a student's work, though it is not a notebook.
_WORK_ENDINGS = (".pdf", ".py", ".html", ".docx", ".zip")
_DOWNLOAD = re.compile(r"(submissions|submitted|gradebook_.*)( ?\(\d+\))?\.zip", re.IGNORECASE)
#: A file's folders, and then its name.
PathParts = tuple[str, ...]
Paths = dict[File, PathParts]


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
    #: The file names of the problem set's notebooks, if a student hands in several files.
    notebooks: Collection[str] = ()
    #: The name of the zip or folder that was given, with no ending. If that holds one student's work, it is their id.
    download: str = ""
    #: Whether each student hands in a table too.
    takes_own_table: bool = False

    def is_notebook(self, file_name: str) -> bool:
        """A browser may have added a number, as in `problem1 (2).ipynb`."""
        original = re.sub(r" ?\(\d+\)", "", file_name).casefold()
        return any(original.startswith(notebook.casefold()) for notebook in self.notebooks)


def sort_download(files: Sequence[File], names: Names) -> Download:
    """Recognise the system from the names. Failing that, a file is `<student>.ipynb` or lies under `<student>/`.

    A student's own zip is not opened, so that the names inside it cannot change whose work it is.
    """
    files, set_aside = without_system_files(files)
    labels = _system_labels(files)
    if labels is None:
        files, litter = without_system_files(_unwrapped(files, names))
        set_aside |= litter
        labels = _labels(files, names)
    set_aside |= {file.path: "Its name does not say whose it is." for file in files if file not in labels}
    return _by_attempt(labels, set_aside)


def without_system_files(files: Sequence[File]) -> tuple[list[File], dict[str, str]]:
    """Returns the files that may be work, and the path of each other file with the reason for leaving it out."""
    litter = {file.path: "A checkpoint or system file, or part of the handout." for file in files if _is_litter(file)}
    return [file for file in files if file.path not in litter], litter


def _labels(files: Sequence[File], names: Names) -> dict[File, Label]:
    return _system_labels(files) or _plain_labels(files, names)


def _unwrapped(files: Sequence[File], names: Names) -> list[File]:
    """Open a zip that is itself a download: one that is named as such, or that is alone and holds several students."""
    work = _work(files)
    if len(work) == 1 and is_zip(work[0]):
        inside, _ = without_system_files(expanded(work, depth=1))
        with suppress(CourseError):
            if len({label.student for label in _labels(inside, names).values()}) > 1:
                return [*(file for file in files if file is not work[0]), *expanded(work, depth=1)]
    unwrapped = []
    for file in files:
        is_download = "/" not in file.path and _DOWNLOAD.fullmatch(file.name)
        unwrapped += expanded([file], depth=1) if is_download else [file]
    return unwrapped


def _system_labels(files: Sequence[File]) -> dict[File, Label] | None:
    """The labels of the system whose naming fits at least half of the entries. None if no system's does.

    An entry is a file or a folder at one depth. It counts once, however many files it holds. The top level is tried
    first, and then each deeper one, because the download may have been put inside other folders.
    """
    paths = {file: _folders_and_name(file) for file in files}
    work = _work(files)
    shortest_path = min((len(paths[file]) for file in work), default=0)
    for depth in range(shortest_path):
        names = {file: parts[depth] for file, parts in paths.items() if len(parts) > depth}
        entries = {file: paths[file][: depth + 1] for file in work}
        labels_by_system = [system(names) for system in _SYSTEMS]
        labels = max(labels_by_system, key=lambda labels: len(_labelled_entries(entries, labels)))

        labelled = _labelled_entries(entries, labels)
        folders = {entry[:-1] for entry in entries.values()}
        fits_half = len(labelled) >= len(set(entries.values())) / 2
        fits_in_every_folder = {entry[:-1] for entry in labelled} == folders
        if fits_half and fits_in_every_folder:
            return labels
        if len(folders) > 1:  # these were sections of a class, if anything, and deeper names are the students' own
            break
    return None


def _labelled_entries(entries: Paths, labels: dict[File, Label]) -> set[PathParts]:
    return {entry for file, entry in entries.items() if file in labels}


def _work(files: Sequence[File]) -> list[File]:
    """The notebooks and zips, or all the files if there are none."""
    return [file for file in files if _may_hold_notebook(file)] or list(files)


def _may_hold_notebook(file: File) -> bool:
    return file.looks_like_notebook or is_zip(file)


def _by_attempt(labels: dict[File, Label], set_aside: dict[str, str]) -> Download:
    origins_by_student: dict[str, dict[File, Origin]] = defaultdict(dict)
    for file, label in labels.items():
        origins_by_student[unicodedata.normalize("NFC", label.student)][file] = label.origin

    limit = limits.ATTEMPTS_PER_DOWNLOAD
    submissions = []
    student_by_key: dict[str, str] = {}
    for student, origins in sorted(origins_by_student.items()):
        other = student_by_key.setdefault(id_key(student), student)
        if other != student:
            raise CourseError(f"{other!r} and {student!r} would be taken for one student. Rename one of them.")
        attempts = _attempts(origins)
        for files in attempts[:-limit]:
            set_aside |= {file.path: f"Not among the last {limit} attempts." for file in files}
        for files in attempts[-limit:]:
            origin = _origin_of_attempt({file: origins[file] for file in files})
            submissions.append(Submission(folder_name(student), files, origin))
    return Download(submissions, set_aside)


def _attempts(origins: dict[File, Origin]) -> list[list[File]]:
    """Files with one time are one attempt. A time that is unknown cannot be ranked, so it joins the latest."""
    times = sorted({origin.time for origin in origins.values() if not origin.unread_time}) or [""]
    by_time: dict[str, list[File]] = {time: [] for time in times}
    for file, origin in origins.items():
        by_time[times[-1] if origin.unread_time else origin.time].append(file)
    return list(by_time.values())


def _origin_of_attempt(origins: dict[File, Origin]) -> Origin:
    """The origin of the attempt's main file, which feedback goes back as a reply to."""

    def importance(file: File) -> tuple[bool, bool, bool]:
        # A time that could not be read must not be lost, since the attempt may be late.
        return bool(origins[file].unread_time), file.looks_like_notebook, is_zip(file)

    main = max(origins, key=importance)
    return replace(origins[main], attempt=max(origin.attempt for origin in origins.values()))


def _plain_labels(files: Sequence[File], names: Names) -> dict[File, Label]:
    """For files that come from no system. The student's id is the name of the top folder, or else of the file."""
    paths = _without_wrapper({file: _folders_and_name(file) for file in files}, names)
    _refuse_sections([parts for file, parts in paths.items() if file.looks_like_notebook])
    notebooks = [parts for file, parts in paths.items() if _may_hold_notebook(file)]
    if all(len(parts) == 1 for parts in notebooks) and _are_one_students(notebooks, names):
        return dict.fromkeys(files, _plain_label(names.download))

    labels = {}
    for file, parts in paths.items():
        if len(parts) > 1:
            labels[file] = _plain_label(re.sub(r"(?i)\.zip$", "", parts[0]))
        elif _looks_like_work(file) and not names.is_notebook(parts[0]):
            labels[file] = _plain_label(re.sub(r"(?i)(\.ipynb.*|\.\w+)$", "", parts[0]))
    if names.takes_own_table:
        labels |= _loose_tables([file for file, parts in paths.items() if len(parts) == 1], labels)
    return labels


def _loose_tables(files: Sequence[File], labels: dict[File, Label]) -> dict[File, Label]:
    """A table outside any student's folder must be `<student>.csv`. One called `data.csv` could be anyone's."""
    label_by_key = {id_key(label.student): label for label in labels.values()}
    tables = {file: PurePosixPath(file.name).stem for file in files if has_table_ending(file.name)}
    if not labels:  # they were sent after their notebooks
        return {file: _plain_label(student) for file, student in tables.items()}
    return {file: label_by_key[id_key(student)] for file, student in tables.items() if id_key(student) in label_by_key}


def _plain_label(student: str) -> Label:
    return Label(student or "_", Origin())


def _looks_like_work(file: File) -> bool:
    if file.name == "index.html":  # Brightspace's list of the files
        return False
    return file.looks_like_notebook or file.name.lower().endswith(_WORK_ENDINGS)


def _are_one_students(notebooks: Sequence[PathParts], names: Names) -> bool:
    """Whether most are named as the problem set's own notebooks are, and so not for students."""
    return sum(names.is_notebook(parts[-1]) for parts in notebooks) > len(notebooks) / 2


def _refuse_sections(notebooks: Sequence[PathParts]) -> None:
    """Top folders that all have notebooks in several subfolders are sections of a class, and not students."""
    subfolders: dict[str, set[str]] = {parts[0]: set() for parts in notebooks}
    for parts in notebooks:
        if len(parts) > 2:
            subfolders[parts[0]].add(parts[1])
    if subfolders and all(len(inside) > 1 for inside in subfolders.values()):
        example = min(subfolders)
        raise CourseError(f"The folder {example!r} seems to hold several students. Grade each such folder in turn.")


def _folders_and_name(file: File) -> PathParts:
    return tuple(part for part in file.path.split("/") if part.strip(".")) or ("_",)


def _is_litter(file: File) -> bool:
    is_unfinished = file.name.startswith(".") and file.name.endswith(".partial")
    in_litter = any(part.lower() in _LITTER for part in PurePosixPath(file.path).parts)
    is_from_handout = file.name.startswith(("mlr-kit", "mlr-tables-")) or file.name.endswith("-checks.json")
    return file.name.startswith("._") or is_unfinished or in_litter or is_from_handout


def _without_wrapper(paths: Paths, names: Names) -> Paths:
    """Zipping a folder puts everything under that folder's name, which is then not a student's id."""
    while _has_wrapper(paths, names):
        paths = {file: parts[1:] for file, parts in paths.items()}
    return paths


def _has_wrapper(paths: Paths, names: Names) -> bool:
    """Whether all the files are in one folder, which is not one student's own."""
    top_names = {parts[0] for parts in paths.values()}
    if len(top_names) != 1 or any(len(parts) < 2 for parts in paths.values()):
        return False
    (folder,) = top_names
    problem_set = names.problem_set
    if folder.lower().removesuffix(".zip") in (problem_set, "submissions", "submitted"):
        return True

    notebooks = [parts for file, parts in paths.items() if _may_hold_notebook(file)]
    has_student_folders = any(len(parts) > 2 and parts[1] != problem_set for parts in notebooks)
    if has_student_folders:
        return True
    entries = {parts[1] for parts in notebooks}
    has_problem_sets_name = any(
        entry.lower() in (problem_set, f"{problem_set}.ipynb") or names.is_notebook(entry) for entry in entries
    )
    return len(entries) > 1 and not has_problem_sets_name
