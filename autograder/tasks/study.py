"""Copy the course into a learner's folder, and keep it up to date without ever overwriting their work."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.jupyter import commands as jupyter
from autograder.notebooks.handout import cut
from autograder.notebooks.study_manifest import MANIFEST, cells_digest, enclosing_study_folder, read_manifest

_SUBFOLDERS = ("lectures", "assignments", "reference", "solutions", "datasets", "exams")


@dataclass(frozen=True)
class FolderChanges:
    """What was done with each notebook, by its path in the study folder."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    #: Edited by the learner, and so left alone.
    kept: list[str] = field(default_factory=list)
    #: Those among the kept that now have a newer version.
    outdated: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _StudyNotebook:
    #: Its path in the study folder.
    name: str
    source: Path
    #: Takes the source, and gives the text of the learner's copy.
    convert: Callable[[Path], str]

    def content(self) -> bytes:
        return self.convert(self.source).encode()


def study_folder(given: Path | None) -> Path:
    """By default, the study folder that we are in, or else mlr-study.

    One of a study folder's own subfolders, such as lectures/, stands for the whole. Any other path is left as it is.
    """
    start = (given or Path.cwd()).resolve()
    folder = enclosing_study_folder(start)
    if folder is None:
        return given or Path("mlr-study")
    below = start.relative_to(folder).parts
    if given is None:
        return Path("../" * len(below))
    is_own_subfolder = bool(below) and below[0] in _SUBFOLDERS and start.is_dir()
    return folder if is_own_subfolder else given


def copy_course_into(folder: Path, *, solutions: bool = False) -> FolderChanges:
    """Add the notebooks that are missing, and update those that the learner has not edited."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    manifest = read_manifest(folder)
    changes = FolderChanges()
    for notebook in _notebooks(with_solutions=solutions or (folder / "solutions").is_dir()):
        name = notebook.name
        path = folder / name
        version = hashlib.sha256(notebook.source.read_bytes()).hexdigest()
        written_version, written_cells = manifest.get(name, ("", ""))
        if not path.exists():
            changes.added.append(name)
        elif _has_edits(path, notebook, written_cells):
            changes.kept.append(name)
            if written_version and written_version != version:
                changes.outdated.append(name)
            continue
        elif written_version == version:
            continue
        else:
            changes.refreshed.append(name)
        content = notebook.content()
        write_whole(path, content)
        manifest[name] = [version, cells_digest(content)]
        write_whole(folder / MANIFEST, json.dumps(manifest, indent=1))
    _copy_datasets(folder / "datasets")
    return changes


def open_study(folder: Path) -> int:
    """Run JupyterLab, without nbgrader's menus, which are for instructors. Returns its exit status."""
    settings = Path(jupyter.__file__).with_name("lab_settings")
    return jupyter.open_lab(
        folder,
        f"/lab/tree/{materials.WELCOME.name}",
        f"--LabApp.app_settings_dir={settings}",
        "--ServerApp.jpserver_extensions=autograder.jupyter.stills=True",
    )


def _has_edits(path: Path, notebook: _StudyNotebook, written_cells: str) -> bool:
    """If the manifest does not say what we wrote, compare the file with what we would write now."""
    return cells_digest(path.read_bytes()) != (written_cells or cells_digest(notebook.content()))


def _notebooks(*, with_solutions: bool) -> list[_StudyNotebook]:
    def in_subfolder(subfolder: str, sources: list[Path], convert: Callable[[Path], str]) -> list[_StudyNotebook]:
        return [_StudyNotebook(f"{subfolder}/{source.name}", source, convert) for source in sources]

    notebooks = [_StudyNotebook(materials.WELCOME.name, materials.WELCOME, _unchanged)]
    notebooks += in_subfolder("lectures", materials.lectures(), _unchanged)
    notebooks += in_subfolder("reference", materials.reference_pages(), _unchanged)
    notebooks += in_subfolder("assignments", materials.problem_sets(), _student_version)
    if with_solutions:
        notebooks += in_subfolder("solutions", materials.problem_sets(), materials.worked_version)
    return notebooks


def _unchanged(source: Path) -> str:
    return source.read_text(encoding="utf-8")


def _student_version(source: Path) -> str:
    return cut(source).handout.decode()


def _copy_datasets(folder: Path) -> None:
    """The lectures' examples in R and statsmodels read these files."""
    for source in materials.DATASETS.iterdir():
        path = folder / source.name
        if not path.exists():
            write_whole(path, source.read_bytes())
