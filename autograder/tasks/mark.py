"""Open the marking desk or Formgrader, and publish each mark as it is entered."""

from collections.abc import Callable
from contextlib import suppress

from autograder.common.errors import CourseError
from autograder.jupyter import commands as jupyter
from autograder.reports.views import load_views
from autograder.storage.course import Course
from autograder.sync.gradebook import change_count, open_gradebook
from autograder.tasks.desk import Desk
from autograder.tasks.term import open_sets, open_term, republish


def open_desk(course: Course, name: str | None) -> Desk:
    """With no `name`, the latest problem set that has something to mark."""
    if name is None:
        names = _graded(course)
        name = next((graded for graded in names if _has_waiting(course, graded)), names[0])
    with open_term(course, name) as term:
        desk = Desk(course, name)
        desk.require_graded(term.ledger)
        term.ledger.commit()
    return desk


def _graded(course: Course) -> list[str]:
    if not (names := open_sets(course)):
        raise CourseError("Nothing has been graded yet, so there is nothing to mark. Run `mlr grade` first.")
    return names


def _has_waiting(course: Course, name: str) -> bool:
    return any(view.summary and view.summary.is_waiting for view in load_views(course, name).values())


def run_formgrader(course: Course) -> int:
    """Returns when the user stops the server."""
    for name in _graded(course):
        if any(summary.is_stale for summary in republish(course, name).summaries):
            raise CourseError(f"{name} has changed since it was graded. Run `mlr grade {name}` before marking.")
    refresh = refresher(course)

    def refresh_if_free() -> None:
        with suppress(CourseError, OSError):  # another command, or a spreadsheet, holds a file: try again shortly
            refresh()

    extension = "--ServerApp.jpserver_extensions=autograder.jupyter.formgrader=True"
    status = jupyter.open_lab(course.root, "/formgrader/gradebook", extension, meanwhile=refresh_if_free)
    refresh()
    return status


def refresher(course: Course) -> Callable[[], None]:
    """A function that publishes whatever has been entered since it last ran."""
    published: bytes | None = None

    def refresh() -> None:
        nonlocal published
        if (now := change_count(course)) != published:
            for name in open_sets(course):
                _publish_news(course, name)
            published = now

    return refresh


def _publish_news(course: Course, name: str) -> None:
    with open_gradebook(course, name) as gradebook:
        if gradebook.has_news():
            with open_term(course, name, opened=gradebook) as term:
                term.publish()
