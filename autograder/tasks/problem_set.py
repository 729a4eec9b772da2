"""What every command on a problem set begins and ends with: record what others have changed, and publish."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.migrations import format_1
from autograder.records.exam_standing import exam_maximum
from autograder.reports.publish import Publication, publish
from autograder.reports.views import View, filed_signatures, load_views
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.filed import is_only_time_edited
from autograder.sync.gradebook import Gradebook, open_gradebook
from autograder.sync.source import take_up_source
from autograder.sync.submitted import take_up_submitted
from autograder.sync.takeup import take_up_gradebook
from autograder.tasks.exam_results import exams_of, publish_exams
from autograder.tasks.people import keep_promises
from autograder.tasks.record import graded_sets, open_record


@dataclass(frozen=True)
class OpenProblemSet:
    """One problem set, open for a command to change."""

    ledger: Ledger
    gradebook: Gradebook
    #: What was last published for each student.
    views: Mapping[str, View]
    #: The signature of each folder of submitted/, as it was read.
    signatures: Mapping[str, str]
    #: Folders in submitted/ that were skipped, with the reason.
    skipped_folders: dict[str, str]

    def publish(self) -> Publication:
        """Commit the changes, and write the gradebook, feedback and results. Call this once, at the end."""
        keep_promises(self.ledger)
        self.ledger.commit()
        return publish(self.ledger, self.gradebook, self.views, self.signatures)


@contextmanager
def open_problem_set(
    course: Course, name: str, *, reread: bool = False, gradebook: Gradebook | None = None
) -> Iterator[OpenProblemSet]:
    """Nothing is stored before a commit, so a command that fails leaves the course as it was.

    With `reread`, every file in submitted/ is read, and not only those whose size or time has changed.
    A caller that has the gradebook open already must pass it.
    """
    require_problem_set(course, name)
    with open_record(course, name) as ledger:
        if exam_maximum(ledger.class_facts()):
            raise CourseError(f"{name} is the name of an exam that has scores. Give source/{name} another name.")
        format_1.migrate(ledger)
        take_up_source(ledger)
        views = load_views(course, name)
        signatures = filed_signatures(course, name)
        changed, time_edited = _changed_folders(views, signatures)
        skipped_folders = take_up_submitted(ledger, list(signatures) if reread else changed, time_edited)
        with nullcontext(gradebook) if gradebook else open_gradebook(course, name) as opened:
            take_up_gradebook(opened, ledger)
            keep_promises(ledger)
            yield OpenProblemSet(
                ledger=ledger, gradebook=opened, views=views, signatures=signatures, skipped_folders=skipped_folders
            )


def require_problem_set(course: Course, name: str) -> None:
    if name in course.problem_sets():
        return
    exams = exams_of(course)
    if name in exams:
        raise CourseError(
            f"This command is for problem sets, and {name} is an exam, which has only scores. "
            f"To change a score, give a sheet with the new one: mlr scores {name} FILE"
        )
    exams_sentence = f" The exams with scores are: {', '.join(exams)}." if exams else ""
    raise CourseError(
        f"There is no source/{name}/{name}.ipynb in this course. "
        f"Choose from: {', '.join(course.problem_sets())}.{exams_sentence}"
    )


def _changed_folders(views: Mapping[str, View], signatures: Mapping[str, str]) -> tuple[list[str], set[str]]:
    """The folders of submitted/ that are not as we last wrote them, and those of them where only the time differs."""
    written_signatures = {id_key(view.student): view.filed for view in views.values()}
    changed = []
    time_edited = set()
    for folder, signature in signatures.items():
        written = written_signatures.get(id_key(folder))
        if signature != written:
            changed.append(folder)
            if is_only_time_edited(written or "", signature):
                time_edited.add(folder)
    return changed, time_edited


def republish(course: Course, name: str) -> Publication:
    with open_problem_set(course, name) as open_set:
        return open_set.publish()


def graded_sets_with_source(course: Course) -> list[str]:
    """The graded sets that still have a source. The one that received work last comes first."""
    with open_record(course) as ledger:
        names = dict.fromkeys([*graded_sets(ledger), *format_1.graded_sets(course)])
    return [name for name in names if name in course.problem_sets()]


def republish_all(course: Course) -> Publication:
    """Publish every graded set and exam. A set whose source has an error gives a notice, and does not stop the rest."""
    changes = publish_exams(course)
    notices: list[str] = []
    for name in sorted(graded_sets_with_source(course)):
        try:
            publication = republish(course, name)
        except CourseError as problem:
            notices.append(f"The results of {name} were not brought up to date. {problem}")
        else:
            changes += publication.changes
            notices += publication.notices
            if any(summary.is_stale for summary in publication.summaries):
                notices.append(f"Some grades in {name} wait until you run `mlr grade {name}`.")
    return Publication(changes=changes, notices=list(dict.fromkeys(notices)))
