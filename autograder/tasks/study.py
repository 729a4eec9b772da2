"""Lay out the course in a learner's folder, and keep it up to date without ever overwriting their work."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.jupyter import commands as jupyter
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.handout import cut

#: For each notebook that we wrote: the digests of its source in the package, and of the cells that we wrote.
MANIFEST = ".mlr-study.json"
_PARTS = ("lectures", "assignments", "reference", "solutions", "datasets")


@dataclass(frozen=True)
class Changes:
    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    #: Edited by the learner, and so left alone.
    kept: list[str] = field(default_factory=list)
    #: Those among the kept that now have a newer version.
    outdated: list[str] = field(default_factory=list)


def study_folder(given: Path | None) -> Path:
    """By default the one that we are in, or else the usual one. One of its own parts stands for the whole."""
    here = (given or Path.cwd()).resolve()
    for depth, folder in enumerate([here, *here.parents]):
        if (folder / MANIFEST).is_file():
            if given is None:
                return Path(*[".."] * depth)
            is_part = depth and here.relative_to(folder).parts[0] in _PARTS and here.is_dir()
            return folder if is_part else given
    return given or Path("mlr-study")


def lay_out(folder: Path, *, solutions: bool = False) -> Changes:
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    manifest, changes = _read_manifest(folder), Changes()
    for name, (source, make) in _contents(solutions or (folder / "solutions").is_dir()).items():
        path, version = folder / name, hashlib.sha256(source.read_bytes()).hexdigest()
        written_version, written_cells = manifest.get(name, ("", ""))
        if not path.exists():
            changes.added.append(name)
        elif cells_digest(path.read_bytes()) != (written_cells or cells_digest(make(source).encode())):
            changes.kept.append(name)
            if written_version not in ("", version):
                changes.outdated.append(name)
            continue
        elif written_version == version:
            continue
        else:
            changes.refreshed.append(name)
        content = make(source).encode()
        write_whole(path, content)
        manifest[name] = [version, cells_digest(content)]
        write_whole(folder / MANIFEST, json.dumps(manifest, indent=1))
    for source in materials.DATASETS.iterdir():  # for the lectures' examples in R and statsmodels
        if not (path := folder / "datasets" / source.name).exists():
            write_whole(path, source.read_bytes())
    return changes


def open_study(folder: Path) -> int:
    """JupyterLab, without nbgrader's menus, which are for instructors."""
    settings = Path(jupyter.__file__).with_name("lab_settings")
    options = f"--LabApp.app_settings_dir={settings}", "--ServerApp.jpserver_extensions=autograder.jupyter.stills=True"
    return jupyter.open_lab(folder, f"/lab/tree/{materials.WELCOME.name}", *options)


def is_untouched(folder: Path, name: str) -> bool:
    return _read_manifest(folder).get(name, [""])[-1] == cells_digest((folder / name).read_bytes())


def cells_digest(data: bytes) -> str:
    """Running a notebook changes its outputs, but not this. A file that cannot be read counts as edited."""
    try:
        cells = [(cell.kind, cell.source, cell.attachments) for cell in read_cells(data) if cell.source.strip()]
    except Unreadable:
        return "unreadable"
    return hashlib.sha256(repr(cells).encode()).hexdigest()


def _contents(solutions: bool) -> dict[str, tuple[Path, Callable[[Path], str]]]:
    def as_it_is(path: Path) -> str:
        return path.read_text(encoding="utf-8")

    def student_version(path: Path) -> str:
        return cut(path).handout.decode()

    groups: list[tuple[str, list[Path], Callable[[Path], str]]] = [
        ("", [materials.WELCOME], as_it_is),
        ("lectures/", materials.lectures(), as_it_is),
        ("reference/", materials.reference_pages(), as_it_is),
        ("assignments/", materials.problem_sets(), student_version),
        ("solutions/", materials.problem_sets() if solutions else [], materials.worked_version),
    ]
    return {prefix + path.name: (path, make) for prefix, paths, make in groups for path in paths}


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}  # every notebook that differs from ours then counts as edited, which is the safe side
