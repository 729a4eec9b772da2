"""What a command starts with: the course, and a launcher to run notebooks."""

from pathlib import Path

from autograder.cli.output import say, show_publication
from autograder.common.limits import Limits
from autograder.sandbox.launcher import Launcher
from autograder.storage.course import Course, open_course
from autograder.tasks.record import needs_upgrade


def open_and_upgrade(folder: Path) -> Course:
    """A course from an earlier release is upgraded first, so that any grades that this changes are listed apart."""
    course = open_course(folder)
    if needs_upgrade(course):
        from autograder.tasks.problem_set import republish_all

        publication = republish_all(course)
        say("The course has been upgraded to this release's format.")
        show_publication(publication, with_sets=True)
    return course


def trusted_launcher() -> Launcher:
    """For the user's own code or for ours, which need not be confined."""
    return Launcher(Limits(), confined=False)


def course_launcher(course: Course, limits: Limits, *, confined: bool, download: Path | None = None) -> Launcher:
    """Confined code can read neither the course nor the download of submissions."""
    private = [course.root]
    if download:
        private.append(download.resolve())
    return Launcher(limits, confined=confined, private=private)
