"""A learner's progress through the whole course. The checker and its libraries load only if a notebook must run."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.study_manifest import is_unedited
from autograder.sandbox.launcher import Launcher
from autograder.tasks.asked import exercises_in_notebook
from autograder.tasks.notebook_progress import NotebookProgress
from autograder.tasks.progress_cache import ProgressCache


@dataclass(frozen=True)
class _NotebookToRun:
    """An edited notebook whose result is not in the cache."""

    name: str
    path: Path
    #: Our notebook, which this one is a copy of.
    source: Path
    cache_key: str


def check_course(
    folder: Path, launcher: AbstractContextManager[Launcher], on_progress: Callable[[int, int], None]
) -> list[NotebookProgress]:
    """Every lecture and problem set, in the course's order. `launcher` is started only if there is something to run."""
    if not any((folder / subfolder).is_dir() for subfolder in ("lectures", "assignments")):
        raise CourseError(f"{folder} is not a study folder. Give the one that `mlr study` made, or a notebook.")
    cache = ProgressCache(folder)
    notebooks = [_look_up(folder, source, cache) for source in materials.in_order()]
    by_name = {notebook.name: notebook for notebook in notebooks if isinstance(notebook, NotebookProgress)}
    to_run = [notebook for notebook in notebooks if isinstance(notebook, _NotebookToRun)]
    if to_run:
        on_progress(0, len(to_run))
        with launcher as started:
            by_name |= _run_all(to_run, started, cache, on_progress)
    return [by_name[notebook.name] for notebook in notebooks]


def _look_up(folder: Path, source: Path, cache: ProgressCache) -> NotebookProgress | _NotebookToRun:
    """The progress with the learner's copy of `source`, if that can be known without running it."""
    name = f"{source.parent.name}/{source.name}"
    path = folder / name
    if not path.exists():
        return _not_started(name, source, "missing")
    if is_unedited(folder, name):
        return _not_started(name, source)
    try:
        key = cache.key(path, source)
    except Unreadable as problem:
        return _not_started(name, source, str(problem))
    return cache.get(name, key) or _NotebookToRun(name=name, path=path, source=source, cache_key=key)


def _not_started(name: str, source: Path, problem: str = "") -> NotebookProgress:
    return NotebookProgress(name, total=len(exercises_in_notebook(source)), problem=problem)


def _run_all(
    notebooks: Sequence[_NotebookToRun],
    launcher: Launcher,
    cache: ProgressCache,
    on_progress: Callable[[int, int], None],
) -> dict[str, NotebookProgress]:
    from autograder.tasks.judging import available_cores  # while the launcher's server loads

    by_name: dict[str, NotebookProgress] = {}
    with ThreadPoolExecutor(available_cores()) as pool:
        try:
            running = {pool.submit(_run, notebook, launcher): notebook for notebook in notebooks}
            for future in as_completed(running):
                notebook = running[future]
                progress, was_interrupted = future.result()
                if not was_interrupted and _is_unchanged(notebook, cache):
                    cache.put(progress, notebook.cache_key)
                by_name[progress.name] = progress
                on_progress(len(by_name), len(notebooks))
        except BaseException:
            launcher.cancel()
            pool.shutdown(cancel_futures=True)
            raise
    return by_name


def _run(notebook: _NotebookToRun, launcher: Launcher) -> tuple[NotebookProgress, bool]:
    """The progress with this notebook, and whether the computer interrupted the run."""
    from autograder.tasks.check import check_copy

    try:
        checked = check_copy(notebook.path, notebook.source, launcher)
    except Unreadable as problem:
        return _not_started(notebook.name, notebook.source, str(problem)), False
    progress = NotebookProgress(
        name=notebook.name,
        total=checked.total,
        passed=checked.passed,
        is_started=True,
        problem=checked.warnings[0] if checked.warnings else "",
        errors=checked.errors,
        unwritten=checked.unwritten,
        has_rubrics=bool(checked.rubrics),
    )
    return progress, checked.was_interrupted


def _is_unchanged(notebook: _NotebookToRun, cache: ProgressCache) -> bool:
    """If the learner saved the notebook during the check, we cannot tell which version was run."""
    try:
        return cache.key(notebook.path, notebook.source) == notebook.cache_key
    except Unreadable:
        return False
