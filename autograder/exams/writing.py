"""Write the files of an exam. The versions are drawn and rendered on every core, a file's worth at a time."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

from autograder.exams import pages
from autograder.exams.drawing import Drawing, require_same_shape
from autograder.exams.exam import Exam, Student, Version, to_json
from autograder.exams.folder import ExamFolder

#: A browser is slow to print more papers than this at once.
VERSIONS_PER_FILE = 50
#: With fewer versions than this, starting other processes costs more than it saves.
_FEWEST_FOR_PROCESSES = 12


@dataclass(frozen=True)
class Undrawn:
    drawing: Drawing
    number: int
    student: Student | None


@dataclass(frozen=True)
class _Rendered:
    version: Version
    line: str
    paper: str = ""
    key: str = ""


def write_exam(
    folder: ExamFolder,
    exam: Exam,
    versions: Iterable[Version | Undrawn],
    starts_to_skip: Collection[int],
    on_progress: Callable[[int, int], None],
) -> None:
    """Fill an empty folder. No papers or keys are made for the files that start at `starts_to_skip`."""
    waiting = iter(versions)
    grid_rows = []
    first: Version | None = None
    on_progress(0, exam.version_count)
    with _mapper(exam.version_count) as map_all, folder.questions.open("w", encoding="utf-8", newline="\n") as stored:
        stored.write(to_json(exam) + "\n")
        for start, end in pairwise([*exam.file_starts, exam.version_count + 1]):
            with_pages = start not in starts_to_skip
            done = []
            for rendered in map_all(partial(_render, exam, with_pages), islice(waiting, end - start)):
                first = first or rendered.version
                require_same_shape(rendered.version, first)
                stored.write(rendered.line + "\n")
                grid_rows.append((replace(rendered.version, questions=()), pages.short_answers(rendered.version)))
                done.append(rendered)
                on_progress(len(grid_rows), exam.version_count)
            if with_pages:
                _write_pages(folder, exam, done)
    folder.grid.write_text(pages.grid(exam, grid_rows), encoding="utf-8")


@contextmanager
def _mapper(version_count: int) -> Iterator[Callable[..., Iterator[_Rendered]]]:
    if version_count < _FEWEST_FOR_PROCESSES:
        yield map
        return
    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, _FEWEST_FOR_PROCESSES))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def _render(exam: Exam, with_pages: bool, wanted: Version | Undrawn) -> _Rendered:
    version = wanted.drawing.version(wanted.number, wanted.student) if isinstance(wanted, Undrawn) else wanted
    if not with_pages:
        return _Rendered(version, to_json(version))
    return _Rendered(version, to_json(version), str(pages.paper(exam, version)), str(pages.key(exam, version)))


def _write_pages(folder: ExamFolder, exam: Exam, done: Sequence[_Rendered]) -> None:
    numbers = [rendered.version.number for rendered in done]
    papers = pages.document(exam, "Papers", numbers, [rendered.paper for rendered in done])
    keys = pages.document(exam, "Keys", numbers, [rendered.key for rendered in done])
    folder.pages("papers", numbers[0]).write_text(papers, encoding="utf-8")
    folder.pages("keys", numbers[0]).write_text(keys, encoding="utf-8")
