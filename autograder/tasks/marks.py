"""Changes to grades that run no student's code: marking by hand, the late policy, and extensions."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from autograder import jupyter
from autograder.course import Course
from autograder.errors import CourseError
from autograder.ids import id_key
from autograder.lms.sheet import candidates
from autograder.records.deadlines import WAIVED, load_deadline, read_time, save_deadline
from autograder.records.loading import load_assignment
from autograder.records.standing import Standing
from autograder.records.store import Store
from autograder.reports.publish import publish


def republish(course: Course, name: str) -> list[Standing]:
    """Bring the results up to date, if there are any. The caller holds the course's lock."""
    return publish(course, load_assignment(course, name)) if Store(course, name).students() else []


def mark(course: Course) -> int:
    """Run Formgrader until the user stops it. Each mark reaches the results within a few seconds."""
    names = [name for name in course.problem_sets() if Store(course, name).students()]
    if not names:
        raise CourseError("Nothing has been graded yet, so there is nothing to mark. Run `mlr grade` first.")
    with course.locked():
        if stale := [name for name in names if any(each.is_stale for each in republish(course, name))]:
            raise CourseError(f"{stale[0]} has changed since it was graded. Run `mlr grade {stale[0]}` before marking.")
    published = course.gradebook.stat().st_mtime_ns

    def refresh() -> None:
        nonlocal published
        if (modified := course.gradebook.stat().st_mtime_ns) != published:
            with course.locked():
                for name in names:
                    republish(course, name)
            published = modified

    def refresh_if_free() -> None:
        with suppress(CourseError, OSError):  # another command, or a spreadsheet, holds a file: try again shortly
            refresh()

    extension = "--ServerApp.jpserver_extensions=autograder.formgrader=True"
    status = jupyter.open_lab(course.root, "/formgrader/gradebook", extension, meanwhile=refresh_if_free)
    refresh()
    return status


def set_late_policy(course: Course, name: str, per_day: float, at_most: float, grace: float) -> list[Standing]:
    course.require_problem_set(name)
    with course.locked():
        deadline = replace(load_deadline(course, name), per_day=per_day, at_most=at_most, grace_minutes=grace)
        store = Store(course, name)
        if not deadline.due and any(store.origin(student).time for student in store.students()):
            raise CourseError(f"{name} has no due date to be late for. Set one with `mlr release {name} --due`.")
        save_deadline(course, name, deadline)
        return republish(course, name)


def extend(course: Course, name: str, who: str, until: str | None, days: float | None) -> tuple[str, str]:
    """The student's id and their due date. With neither `until` nor `days`, lateness is waived. 0 days undoes it."""
    course.require_problem_set(name)
    with course.locked():
        deadline, student = load_deadline(course, name), _student(Store(course, name), who)
        due = WAIVED
        if until:
            due = read_time(until, read_time(deadline.due).tzinfo if deadline.due else None).isoformat(" ", "minutes")
        elif days and not deadline.due:
            raise CourseError(f"{name} has no due date to count days from. Use --until, or neither option to waive.")
        elif days:
            due = (read_time(deadline.due) + timedelta(days=days)).isoformat(" ", "minutes")
        extensions = {**deadline.extensions, student: due}
        if days == 0:
            del extensions[student]
        save_deadline(course, name, replace(deadline, extensions=extensions))
        republish(course, name)
    return student, extensions.get(student, deadline.due or "as for the class")


def _student(store: Store, who: str) -> str:
    """By id or by name. Before any work is in there is nothing to check against, so `who` is taken as an id."""
    roster = store.roster()
    names = roster | {student: roster.get(student) or store.origin(student).name for student in store.students()}
    matches = [student for student in names if id_key(student) == id_key(who)]
    matches = matches or [student for student, name in names.items() if name and id_key(who) in id_key(name)]
    if len(matches) > 1:
        raise CourseError(f"{who!r} could be several students. Give one of their ids: {candidates(matches)}.")
    if names and not matches:
        raise CourseError(
            f"No student {who!r} is in {store.name}'s grades.csv. Check the id, or grade their work first."
        )
    return matches[0] if matches else who
