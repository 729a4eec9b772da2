"""Write grades.csv, the class report and every feedback page, from what is stored. No student's code is run."""

from collections import defaultdict
from dataclasses import replace

from autograder.course import Course
from autograder.files import write_whole
from autograder.grading.submission import Origin
from autograder.notebooks.assignment import Assignment
from autograder.records.deadlines import load_deadline
from autograder.records.gradebook import open_gradebook
from autograder.records.standing import Standing
from autograder.records.store import Store
from autograder.reports.classwide import overview
from autograder.reports.pages import page
from autograder.reports.tables import grades_csv


def publish(course: Course, assignment: Assignment) -> list[Standing]:
    name, store = assignment.name, Store(course, assignment.name)
    deadline, absent, standings = load_deadline(course, name), store.roster(), []
    with open_gradebook(course, name) as gradebook:
        for receipt in filter(None, map(store.receipt, store.students())):
            student, origin = receipt.student, receipt.origin
            result = store.result(student)
            is_intact = bool(result.unreadable) or gradebook.is_as_recorded(student)
            standing = Standing(
                student,
                replace(origin, name=absent.pop(student, "") or origin.name),
                result,
                gradebook.marks(student),
                gradebook.comments(student),
                gradebook.earlier_marks(student),
                deadline.lateness(student, origin.time, origin.is_marked_late),
                is_stale=receipt.problem_set != assignment.digest or not is_intact,
                caveat=receipt.caveat,
            )
            write_whole(course.feedback(name, student), page("feedback.html", assignment=assignment, standing=standing))
            standings.append(replace(standing, result=replace(standing.result, cells=())))  # figures fill memory
        gradebook.record_penalties({each.student: each.penalty for each in standings})

    standings = _with_shared_ids(standings) + [Standing(student, Origin(known)) for student, known in absent.items()]
    write_whole(course.results(name) / "grades.csv", grades_csv(assignment, standings))
    report = page(
        "report.html",
        assignment=assignment,
        page_name=course.feedback(name, "").name,
        **overview(assignment, standings),
    )
    write_whole(course.results(name) / "report.html", report)
    return standings


def _with_shared_ids(standings: list[Standing]) -> list[Standing]:
    users = defaultdict(list)
    for each in standings:
        users[each.result.data_id].append(each.student)
    users.pop("", None)
    return [
        replace(each, shares_id_with=[other for other in users[each.result.data_id][:6] if other != each.student])
        for each in standings
    ]
