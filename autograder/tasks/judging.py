"""Judge every attempt whose result is missing or out of date, side by side, and record each as soon as it is done."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import scipy

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.grading.judge import Judge
from autograder.grading.personal import ClassTables
from autograder.grading.result import Result
from autograder.notebooks.cells import OtherNotebook, Unreadable
from autograder.notebooks.repair import repair
from autograder.records.facts import Judged, Received, TablesGiven, every
from autograder.records.personal import tables_of
from autograder.records.standing import Status
from autograder.reports.views import program_digest
from autograder.sandbox.launcher import Launcher
from autograder.storage.judgements import judgement
from autograder.storage.ledger import Ledger
from autograder.sync.personal import class_tables


@dataclass(frozen=True)
class Job:
    #: The id that the attempt is filed under.
    student: str
    file: str
    #: The address and the file of each picture that came with it.
    pictures: tuple[tuple[str, str], ...] = ()
    #: The personal tables of the student and their teammates.
    tables: Sequence[TablesGiven] = field(default=(), compare=False)

    def checker_digest(self, checker: str) -> str:
        """A new picture or table is a reason to run the notebook again."""
        if self.tables:
            checker = digest(repr((checker, [sorted(given.files.items()) for given in self.tables])))
        return digest(repr((checker, self.pictures))) if self.pictures else checker


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checker_digest(ledger: Ledger, launcher: Launcher) -> str:
    """Of all that could change a file's result: the edition, our code, the libraries, the secret and the limits."""
    checker = (program_digest(), np.__version__, scipy.__version__, pd.__version__)
    return digest(repr((ledger.edition.grading_digest, checker, ledger.course.secret(), launcher.limits)))


def outstanding(ledger: Ledger, checker: str) -> list[Job]:
    jobs: dict[Job, None] = {}
    for key in sorted({ledger.key(student) for student, _ in ledger.all_of(Received)}):
        standing = ledger.standing(key)
        # A team's grade outlasts the withdrawal of the member who handed in.
        if standing.status is Status.OUT and len(standing.team.members) == 1:
            continue
        # Each member has judgements of their own, so that their grade is whole if the team splits up.
        own = every(Judged, standing.team.facts_of(standing.person))
        judgements = {judged.file: judged for judged in own if judged.grading_digest == ledger.edition.grading_digest}
        tables = tables_of(standing.team)
        for attempt in standing.own_attempts:
            judged, received = judgements.get(attempt.received.file), attempt.received
            job = Job(attempt.filed_under, received.file, tuple(received.pictures.items()), tables)
            is_done = (
                judged and judged.checker_digest == job.checker_digest(checker) and not judged.result.was_interrupted
            )
            if not (is_done or received.problem or attempt.is_retracted) and ledger.has_file(received.file):
                jobs[job] = None
    return list(jobs)


def judge_all(
    ledger: Ledger, judge: Judge, jobs: Iterable[Job], checker: str, at_once: int
) -> Generator[Job, None, None]:
    tables = class_tables(ledger)

    def task(job: Job) -> Callable[[], Result]:
        pictures = {address: ledger.file(file) for address, file in job.pictures if ledger.has_file(file)}
        return partial(_result, judge, ledger.file(job.file), pictures, replace(tables, own=job.tables))

    tasks = ((job, task(job)) for job in jobs)
    for job, result in _side_by_side(tasks, at_once, judge.launcher):
        ledger.add(judgement(ledger, job.file, result, job.checker_digest(checker)), job.student)
        ledger.commit()
        yield job


def _result(judge: Judge, data: bytes, pictures: Mapping[str, bytes], tables: ClassTables) -> Result:
    try:
        return judge.grade(repair(data, judge.assignment, pictures), tables)
    except Unreadable as problem:
        return Result(unreadable=str(problem), is_other_notebook=isinstance(problem, OtherNotebook))
    except (CourseError, OSError):
        raise  # the machine's trouble, which is everyone's
    except Exception as error:  # whatever one notebook can provoke must not stop the class
        cause = f"Checking this notebook stopped with {type(error).__name__}, so a person must look at it."
        return Result(unreadable=cause, was_interrupted=True)


def _side_by_side(
    tasks: Iterator[tuple[Job, Callable[[], Result]]], at_once: int, launcher: Launcher
) -> Iterator[tuple[Job, Result]]:
    """Results as they finish. Only a few are in hand at once, so memory does not grow with the class."""
    with ThreadPoolExecutor(at_once) as pool:
        running: dict[Future[Result], Job] = {}
        try:
            while True:
                running |= {pool.submit(task): job for job, task in islice(tasks, 2 * at_once - len(running))}
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BaseException:
            launcher.cancel()
            raise
