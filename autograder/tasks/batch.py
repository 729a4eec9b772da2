"""Grade a class: run the submissions side by side, and record each one the moment that it is done."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

import autograder
import mlrlib
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.grading.judge import Judge
from autograder.grading.result import Result
from autograder.grading.submission import Choice, Submission, choose
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.repair import Repaired
from autograder.records.autograded import as_notebook, changed_answers
from autograder.records.gradebook import Gradebook, open_gradebook
from autograder.records.store import Receipt, Store
from autograder.sandbox.launcher import Launcher


@dataclass(frozen=True)
class Handled:
    student: str
    #: The path in the download of the file that counts.
    file: str
    was_run: bool


@dataclass(frozen=True)
class _Graded:
    submission: Submission
    choice: Choice
    receipt: Receipt
    #: None if the stored result still holds.
    result: Result | None


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_class(
    course: Course, assignment: Assignment, submissions: Sequence[Submission], launcher: Launcher, jobs: int
) -> Iterator[Handled]:
    store, secret = Store(course, assignment.name), course.secret()
    judge = Judge(assignment, secret, launcher)
    setting = _sha256(repr((assignment.digest, _checker_digest(), secret, launcher.limits)).encode())
    _refuse_wrong_download(store, assignment, [each for each in submissions if not each.is_filed])
    with open_gradebook(course, assignment.name) as gradebook:
        viewable = [each for each in gradebook.students() if course.autograded(assignment.name, each).exists()]
        recorded = set(filter(gradebook.is_as_recorded, viewable))

        def grade(submission: Submission) -> _Graded:
            choice, stored = choose(submission, assignment), store.receipt(submission.student)
            notebook = choice.notebook
            about = (choice.file.path, _sha256(choice.data), choice.caveat, submission.origin)
            receipt = Receipt(submission.student, *about, assignment.digest, setting)
            if submission.is_filed and stored and stored.digest == receipt.digest and not choice.caveat:
                # This is our own copy, and the stored receipt knows more about the download that it came from.
                receipt = replace(stored, problem_set=assignment.digest, setting=setting)
                if isinstance(notebook, Unreadable) and store.result(receipt.student).unreadable:
                    return _Graded(submission, choice, receipt, None)
            if isinstance(notebook, Unreadable):
                return _Graded(submission, choice, receipt, Result(unreadable=str(notebook)))
            if stored and stored.has_result_of(receipt) and receipt.student in recorded:
                return _Graded(submission, choice, receipt, None)
            if receipt.caveat:
                notebook.repairs.append(receipt.caveat)
                notebook.doubts |= {question.grade_id: receipt.caveat for question in assignment.questions}
            return _Graded(submission, choice, receipt, judge.grade(notebook))

        for graded in _side_by_side(grade, submissions, jobs, launcher):
            student = graded.receipt.student
            if not graded.submission.is_filed:
                store.keep_file(student, graded.choice.data)
            if graded.result and not graded.result.unreadable:  # the gradebook could show that only as a 0
                _record(course, assignment, gradebook, graded.receipt, graded.result)
            if graded.result or graded.receipt != store.receipt(student):
                # This comes last, so that after an interruption the submission is done again.
                store.save(graded.receipt, graded.result or store.result(student))
            yield Handled(student, graded.choice.file.path, graded.result is not None)


def _side_by_side(
    grade: Callable[[Submission], _Graded], submissions: Sequence[Submission], jobs: int, launcher: Launcher
) -> Iterator[_Graded]:
    """Results as they finish. Only a few are in hand at once, so memory does not grow with the class."""
    waiting = iter(submissions)
    with ThreadPoolExecutor(jobs) as pool:
        running: set[Future[_Graded]] = set()
        try:
            while running := running | {pool.submit(grade, each) for each in islice(waiting, 2 * jobs - len(running))}:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        except BaseException:
            launcher.cancel()
            raise


def _record(course: Course, assignment: Assignment, gradebook: Gradebook, receipt: Receipt, result: Result) -> None:
    path = course.autograded(assignment.name, receipt.student)
    gradebook.record(receipt.student, result, receipt.digest, changed_answers(path, result))
    write_whole(path, as_notebook(result, assignment, gradebook.earlier_marks(receipt.student)))


def _refuse_wrong_download(store: Store, assignment: Assignment, submissions: Sequence[Submission]) -> None:
    """Another problem set's download must not turn a class's grades into `unreadable`."""
    for submission in submissions:
        if isinstance(problem := choose(submission, assignment).notebook, Repaired):
            return
    known = set(store.students())
    if any(each.student in known and not store.result(each.student).unreadable for each in submissions):
        raise CourseError(f"None of these files is a {assignment.name} notebook, so nothing was changed. {problem}")


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def _checker_digest() -> str:
    digest = hashlib.sha256(f"{np.__version__} {scipy.__version__} {pd.__version__}".encode())
    for package in (autograder, mlrlib):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
