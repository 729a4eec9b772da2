"""Write the term's totals, with a row for each student and a column for each problem set and exam."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.records.facts import Received, Scored
from autograder.records.standing import Status
from autograder.records.totals import Rules, StudentTerm, Total, totals
from autograder.reports.publish import Publication
from autograder.reports.tables import Row, as_csv
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.tasks.exam_results import exam_names, exam_results, has_scores, out_of, publish_exams
from autograder.tasks.people import everyone
from autograder.tasks.problem_set import graded_sets_with_source, republish, require_problem_set
from autograder.tasks.record import graded_sets, open_record
from autograder.tasks.set_results import set_results


@dataclass(frozen=True)
class TermTotals:
    path: Path
    sets: Sequence[str]
    students: Sequence[Total]
    publication: Publication


def read_weights(options: Sequence[str]) -> dict[str, float]:
    """Each option is one such as "ps1=10,ps2=15"."""
    weights = {}
    for text in ",".join(options).split(","):
        if not text.strip():
            continue
        name, _, number = text.partition("=")
        name = name.strip()
        weight = _read_weight(number)
        if weight is None or name in weights:
            raise CourseError(f"Cannot use the weight {text!r}. Give each set once, as in --weights ps1=10,ps2=15.")
        weights[name] = weight
    return weights


def write_totals(course: Course, rules: Rules) -> TermTotals:
    with open_record(course) as ledger:
        require_usable_rules(ledger, rules)
    changes = publish_exams(course)
    notices: list[str] = []
    for name in sorted(graded_sets_with_source(course)):
        publication = republish(course, name)
        changes += publication.changes
        notices += publication.notices
    with open_record(course) as ledger:
        sets = _sets_with_work(ledger)
        exams = exam_names(ledger)
        students = _add_up(ledger, sets, rules)

    header: Row = ["student", *sets, "total", "out_of", "percent", "percent_so_far", "missed", "name", "notes"]
    rows = [_row(total) for total in students]
    path = course.root / "results" / "totals.csv"
    write_whole(path, as_csv([header, *rows]))
    for name in sets:
        if name not in exams and name not in course.problem_sets() and _counts(name, rules):
            notices.append(
                f"source/{name} is gone, but {name} was graded, and so it counts. "
                "To leave it out, give it a weight of 0."
            )
    publication = Publication(changes=changes, notices=list(dict.fromkeys(notices)))
    return TermTotals(path=path, sets=sets, students=students, publication=publication)


def require_usable_rules(ledger: Ledger, rules: Rules) -> None:
    """The weights, and the number of sets to drop, must fit the sets that have been graded."""
    sets = _sets_with_work(ledger)
    for name in rules.weights:
        if name not in sets and name not in exam_names(ledger):
            require_problem_set(ledger.course, name)
    without_weight = [name for name in sets if name not in rules.weights]
    if rules.weights and without_weight:
        raise CourseError(f"There is no weight for {', '.join(without_weight)}. Give each graded set one, if only 0.")
    if not sets:
        raise CourseError("Nothing has been graded yet, so there are no totals. Run `mlr grade` or `mlr scores` first.")
    counted = sum(_counts(name, rules) for name in sets)
    if rules.drop >= counted:
        raise CourseError(f"Dropping {rules.drop} of the {counted} sets that count leaves none. Drop fewer.")


def _read_weight(text: str) -> float | None:
    """None unless it is a finite number that is not negative."""
    try:
        weight = float(text.strip().removesuffix("%"))
    except ValueError:
        return None
    return weight if 0 <= weight < math.inf else None


def _counts(name: str, rules: Rules) -> bool:
    return rules.weights.get(name) != 0


def _sets_with_work(ledger: Ledger) -> list[str]:
    """In the order of their names, with ps10 after ps9. But an exam follows whatever was graded before it.

    A set whose only work was retracted is left out, and so is an exam with no score left.
    """
    graded = [name for name in graded_sets(ledger) if _has_work(ledger.of_set(name))]
    exams = [name for name in exam_names(ledger) if has_scores(ledger.of_set(name))]
    names = sorted(graded, key=lambda name: (len(name), name))
    started = ledger.first_numbers(Received, Scored)
    for exam in sorted(exams, key=lambda name: started[name]):
        places_after_earlier = [place + 1 for place, name in enumerate(names) if started[name] < started[exam]]
        names.insert(max(places_after_earlier, default=0), exam)
    return names


def _has_work(ledger: Ledger) -> bool:
    return any(ledger.standing(student).attempt for student, _ in ledger.all_of(Received))


def _add_up(ledger: Ledger, sets: Sequence[str], rules: Rules) -> list[Total]:
    people = everyone(ledger)
    exams = exam_names(ledger)
    results_by_set = {}
    points = {}
    for name in sets:
        set_ledger = ledger.of_set(name)
        results_by_set[name] = exam_results(set_ledger, people) if name in exams else set_results(set_ledger, people)
        points[name] = out_of(set_ledger) if name in exams else set_ledger.edition.max_score
    in_class = []
    for key, person in people.items():
        student_term = StudentTerm(person, {name: results_by_set[name][key] for name in sets})
        if _is_in_class(student_term):
            in_class.append(student_term)
    in_class.sort(key=lambda student_term: student_term.person.student)
    return totals(in_class, points, rules, ledger.directory)


def _is_in_class(student_term: StudentTerm) -> bool:
    """A grade sheet alone puts nobody in the class, as it may list other teachers' sections."""
    expected = [result for result in student_term.results.values() if result.has_work or result.is_listed]
    return any(result.status is not Status.OUT for result in expected)


def _row(total: Total) -> Row:
    notes = list(total.notes)
    if total.warning:
        notes.append(f"Falling behind: {total.warning}")
    return [
        total.person.student,
        *total.scores,
        total.total,
        total.out_of,
        _rounded(total.percent),
        _rounded(total.percent_so_far),
        " ".join(total.missed),
        total.person.name,
        " ".join(notes),
    ]


def _rounded(percent: float | None) -> float | None:
    return None if percent is None else round(percent, 2)
