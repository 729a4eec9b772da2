"""Open the marking desk or Formgrader, and publish each mark as it is entered."""

from collections.abc import Callable
from contextlib import suppress

from autograder.common.errors import CourseError
from autograder.jupyter import commands as jupyter
from autograder.reports.views import load_views
from autograder.storage.course import Course
from autograder.sync.gradebook import change_count, open_gradebook
from autograder.tasks.desk import Desk, regrade_message
from autograder.tasks.problem_set import graded_sets_with_source, open_problem_set, republish


def open_desk(course: Course, name: str | None) -> Desk:
    """With no `name`, open the latest problem set that has something to mark."""
    if name is None:
        name = _latest_set_to_mark(course)
    with open_problem_set(course, name) as open_set:
        desk = Desk(course, name)
        desk.require_graded(open_set.ledger)
        open_set.ledger.commit()
    return desk


def run_formgrader(course: Course) -> int:
    """Returns the server's exit status, when the user stops it."""
    for name in _require_graded_sets(course):
        publication = republish(course, name)
        if any(summary.is_stale for summary in publication.summaries):
            raise CourseError(regrade_message(name))
    refresh = refresher(course)

    def try_to_refresh() -> None:
        with suppress(CourseError, OSError):  # another command, or a spreadsheet, holds a file: try again shortly
            refresh()

    extension = "--ServerApp.jpserver_extensions=autograder.jupyter.formgrader=True"
    status = jupyter.open_lab(course.root, "/formgrader/gradebook", extension, meanwhile=try_to_refresh)
    refresh()
    return status


def refresher(course: Course) -> Callable[[], None]:
    """A function that publishes whatever has been entered in the gradebook since it last ran."""
    count_when_published: bytes | None = None

    def refresh() -> None:
        nonlocal count_when_published
        count = change_count(course)
        if count != count_when_published:
            for name in graded_sets_with_source(course):
                _publish_if_changed(course, name)
            count_when_published = count

    return refresh


def _latest_set_to_mark(course: Course) -> str:
    """If everything is marked, the latest set that was graded."""
    names = _require_graded_sets(course)
    for name in names:
        views = load_views(course, name).values()
        if any(view.summary and view.summary.is_waiting for view in views):
            return name
    return names[0]


def _require_graded_sets(course: Course) -> list[str]:
    names = graded_sets_with_source(course)
    if not names:
        raise CourseError("Nothing has been graded yet, so there is nothing to mark. Run `mlr grade` first.")
    return names


def _publish_if_changed(course: Course, name: str) -> None:
    with open_gradebook(course, name) as gradebook:
        if gradebook.has_news():
            with open_problem_set(course, name, gradebook=gradebook) as open_set:
                open_set.publish()
