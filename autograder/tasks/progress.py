"""A learner's progress through the whole course. The checker and its libraries load only if a notebook must run."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.notebooks.cells import Unreadable
from autograder.sandbox.launcher import Launcher
from autograder.tasks.asked import exercises_asked
from autograder.tasks.progress_cache import ProgressCache
from autograder.tasks.steps import Step
from autograder.tasks.study import is_untouched


@dataclass(frozen=True)
class _Changed:
    """An edited notebook whose result is not in the cache."""

    name: str
    path: Path
    source: Path
    key: str


def check_course(
    folder: Path, launcher: AbstractContextManager[Launcher], on_progress: Callable[[int, int], None]
) -> list[Step]:
    """`launcher` is started only if there is something to run."""
    if not any((folder / kind).is_dir() for kind in ("lectures", "assignments")):
        raise CourseError(f"{folder} is not a study folder. Give the one that `mlr study` made, or a notebook.")
    cache = ProgressCache(folder)
    found = [_look_up(folder, source, cache) for source in materials.in_order()]
    steps = {step.name: step for step in found if isinstance(step, Step)}
    changed = [notebook for notebook in found if isinstance(notebook, _Changed)]
    if changed:
        on_progress(0, len(changed))
        with launcher as started:
            steps |= _run_all(changed, started, cache, on_progress)
    return [steps[notebook.name] for notebook in found]


def _look_up(folder: Path, source: Path, cache: ProgressCache) -> Step | _Changed:
    """The notebook's step, if that can be known without running it."""
    name = f"{source.parent.name}/{source.name}"
    path = folder / name
    if not path.exists():
        return _not_started(name, source, "Missing. Run `mlr study` to restore it.")
    if is_untouched(folder, name):
        return _not_started(name, source)
    try:
        key = cache.key(path, source)
    except Unreadable as problem:
        return _not_started(name, source, str(problem))
    return cache.get(name, key) or _Changed(name, path, source, key)


def _not_started(name: str, source: Path, problem: str = "") -> Step:
    return Step(name, len(exercises_asked(source)), problem=problem)


def _run_all(
    changed: Sequence[_Changed], launcher: Launcher, cache: ProgressCache, on_progress: Callable[[int, int], None]
) -> dict[str, Step]:
    from autograder.tasks.judging import available_cores  # while the launcher's server loads

    steps: dict[str, Step] = {}
    with ThreadPoolExecutor(available_cores()) as pool:
        try:
            running = {pool.submit(_run, notebook, launcher): notebook for notebook in changed}
            for future in as_completed(running):
                notebook = running[future]
                step, was_interrupted = future.result()
                if not was_interrupted and _is_as_it_was(notebook, cache):
                    cache.put(step, notebook.key)
                steps[step.name] = step
                on_progress(len(steps), len(changed))
        except BaseException:
            launcher.cancel()
            pool.shutdown(cancel_futures=True)
            raise
    return steps


def _run(notebook: _Changed, launcher: Launcher) -> tuple[Step, bool]:
    """Its step, and whether the machine got in the way."""
    from autograder.tasks.check import check_copy

    try:
        checked = check_copy(notebook.path, notebook.source, launcher)
    except Unreadable as problem:
        return _not_started(notebook.name, notebook.source, str(problem)), False
    step = Step(
        name=notebook.name,
        total=checked.total,
        passed=checked.passed,
        is_started=True,
        problem=" ".join(checked.warnings[:1]),
        unwritten=checked.unwritten,
        has_rubrics=bool(checked.rubrics),
    )
    return step, checked.was_interrupted


def _is_as_it_was(notebook: _Changed, cache: ProgressCache) -> bool:
    """If the learner saved during the check, we cannot tell which version was run."""
    try:
        return cache.key(notebook.path, notebook.source) == notebook.key
    except Unreadable:
        return False
