"""Write the term's totals, with a row for each student and a column for each problem set, and export them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.ids import id_key
from autograder.lms import canvas, moodle
from autograder.lms.export import TOTALS, Grade, body, fill
from autograder.lms.roster import listings
from autograder.lms.sheet import GradeColumn, Sheet, read_sheet
from autograder.records.directory import bare, set_of
from autograder.records.facts import Enrolled, Received, latest
from autograder.records.people import Person
from autograder.records.standing import Standing, Status
from autograder.records.totals import Rules, SetResult, StudentTerm, Total, totals
from autograder.records.values import Origin
from autograder.reports.publish import Publication
from autograder.reports.summary import unanswered_partners
from autograder.reports.tables import Row, as_csv
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.groups import canvas_uploads, unconfirmed_group
from autograder.tasks.export import Export, refuse_overwriting, take_in_canvas_sheet
from autograder.tasks.people import everyone, find_in
from autograder.tasks.record import graded_sets, open_record
from autograder.tasks.term import open_sets, republish


@dataclass(frozen=True)
class TermTotals:
    path: Path
    sets: Sequence[str]
    students: Sequence[Total]
    publication: Publication


def read_weights(texts: Sequence[str]) -> dict[str, float]:
    weights = {}
    for text in (piece for option in texts for piece in option.split(",") if piece.strip()):
        name, _, figure = (part.strip() for part in text.partition("="))
        try:
            weight = float(figure.removesuffix("%"))
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf or name in weights:
            raise CourseError(f"Cannot use the weight {text!r}. Give each set once, as in --weights ps1=10,ps2=15.")
        weights[name] = weight
    return weights


def write_totals(course: Course, rules: Rules) -> TermTotals:
    with open_record(course) as ledger:
        _require_fitting(course, _sets_with_work(ledger), rules)
    publications = [republish(course, name) for name in sorted(open_sets(course))]
    with open_record(course) as ledger:
        sets = _sets_with_work(ledger)
        people = everyone(ledger)
        results = {name: _results(ledger.of_set(name), people) for name in sets}
        terms = [StudentTerm(person, {name: results[name][key] for name in sets}) for key, person in people.items()]
        in_class = sorted((term for term in terms if _is_in_class(term)), key=lambda term: term.person.student)
        points = {name: ledger.of_set(name).edition.max_score for name in sets}
        students = totals(in_class, points, rules, ledger.directory)

    header: Row = ["student", *sets, "total", "out_of", "percent", "percent_so_far", "missed", "name", "notes"]
    path = course.root / "results" / "totals.csv"
    write_whole(path, as_csv([header, *map(_row, students)]))
    changes = [change for publication in publications for change in publication.changes]
    notices = [notice for publication in publications for notice in publication.notices]
    notices += [
        f"source/{name} is gone, but {name} was graded, and so it counts. To leave it out, give it a weight of 0."
        for name in sets
        if name not in course.problem_sets() and rules.weights.get(name, 1)
    ]
    return TermTotals(path, sets, students, Publication((), changes, list(dict.fromkeys(notices))))


def export_totals(
    course: Course, rules: Rules, system: str, template: Path, out: Path | None, column: str | None
) -> Export:
    """Each student's percentage, scaled to the points of the sheet's column."""
    name = f"{TOTALS}-{system}.csv"
    folder = out or course.root / "results"
    path = folder / name if out is None or out.is_dir() else out
    refuse_overwriting(path, template, course.root / "results" / "totals.csv")
    sheet = read_sheet(template)
    place = _totals_column(sheet, system, column)
    with open_record(course) as ledger:
        _require_fitting(course, _sets_with_work(ledger), rules)
        ids, notices = _ids_by_row(ledger, sheet, place, system)
        ledger.commit()
    done = write_totals(course, rules)
    with open_record(course) as ledger:
        directory = ledger.directory
    by_key = {total.person.key: total for total in done.students}
    grades, placed = {}, set()
    for row, own_ids in ids.items():
        keys = {directory.key(student_id) for student_id in own_ids} & by_key.keys()
        placed |= keys
        if len(keys) == 1:
            total = by_key[keys.pop()]
            grades[row] = Grade(total.percent, " ".join(total.notes))
        elif keys:
            grades[row] = Grade(None, "this row's ids are those of two students. If they are one, use `mlr link`")
        else:
            grades[row] = Grade(None, "not in the results: withdrawn, or on no roster and with no work")
    filled = fill(sheet, place, grades, max_score=100, now=datetime.now(UTC))
    unplaced = [f"{total.person.label}: not in the sheet" for key, total in by_key.items() if key not in placed]
    write_whole(path, filled.sheet.to_bytes())
    return Export(
        sheet=path,
        column=sheet.cell(place.header_row, place.column),
        out_of=place.points or "100",
        filled=replace(filled, left_out=[*filled.left_out, *unplaced]),
        publication=replace(done.publication, notices=[*notices, *done.publication.notices]),
    )


def _totals_column(sheet: Sheet, system: str, column: str | None) -> GradeColumn:
    if system == "canvas":
        return canvas.grade_column(sheet, TOTALS, column)
    if moodle.is_worksheet(sheet):
        return moodle.grade_column(sheet, TOTALS, column)
    return moodle.gradebook_column(sheet, column)


def _ids_by_row(
    ledger: Ledger, sheet: Sheet, place: GradeColumn, system: str
) -> tuple[dict[int, list[str]], list[str]]:
    """With notices. A Moodle worksheet's participant ids are those of another assignment, and so are of no use."""
    people = everyone(ledger)
    if system == "canvas":
        rows, notices = take_in_canvas_sheet(ledger, sheet, place, people)
        return {row.row: [id_key(row.student)] for row in rows}, notices

    rows = listings(sheet, place.header_row, dict.fromkeys(body(sheet, place), ""))
    # A student number may have named the files themselves.
    ids = {row.row: [*row.ids, *(bare(number) for number in row.ids if number not in ledger.directory)] for row in rows}
    if not any(ledger.directory.key(student_id) in people for own_ids in ids.values() for student_id in own_ids):
        raise CourseError(
            f"No email address or ID number in {sheet.name} is that of a graded student, and a name is not enough. "
            "Give each set's grading worksheet to `mlr grade` as --roster, with email addresses shown."
        )
    return ids, []


def _sets_with_work(ledger: Ledger) -> list[str]:
    """In the order of their names, with ps10 after ps9. A set whose only work was retracted has none."""

    def has_work(name: str) -> bool:
        of_set = ledger.of_set(name)
        return any(of_set.standing(student).attempt for student, _ in of_set.all_of(Received))

    return sorted(filter(has_work, graded_sets(ledger)), key=lambda name: (len(name), name))


def _require_fitting(course: Course, sets: Sequence[str], rules: Rules) -> None:
    for name in rules.weights:
        if name not in sets:
            course.require_problem_set(name)
    if rules.weights and (left_out := [name for name in sets if name not in rules.weights]):
        raise CourseError(f"There is no weight for {', '.join(left_out)}. Give each graded set one, if only 0.")
    counted = sum(rules.weights.get(name, 1) > 0 for name in sets)
    if not sets:
        raise CourseError("Nothing has been graded yet, so there are no totals. Run `mlr grade` first.")
    if rules.drop >= counted:
        raise CourseError(f"Dropping {rules.drop} of the {counted} sets that count leaves none. Drop fewer.")


def _results(ledger: Ledger, people: Mapping[str, Person]) -> dict[str, SetResult]:
    """By key, for everyone in the course."""
    standings = {key: ledger.standing(key) for key in people if ledger.key(key) == key}
    counted = [standing for standing in standings.values() if standing.attempt and not standing.is_withdrawn]
    if any(all(attempt.origin.is_anonymous for attempt in standing.attempts) for standing in counted):
        raise CourseError(f"{ledger.name} has anonymous work. Grade a download with names before asking for totals.")

    doubts = {}
    if group := unconfirmed_group(ledger, _own_names(ledger)):
        advice = f"Run `mlr grade {ledger.name}` with --groups FILE, or with --no-groups."
        doubts = dict.fromkeys(people, f"{group!r} seems to be a group, and may be theirs. {advice}")
    for standing in counted:
        for text in unanswered_partners(standing):
            with suppress(CourseError):
                doubts[find_in(ledger, text, people).key] = (
                    f"{standing.person.label} names them as a partner. Accept that with `mlr pair`, or decline it with "
                    f"`mlr pair {ledger.name} {standing.person.student} --undo`."
                )
    now = _now(counted, len(people))
    results = {key: _result(ledger, standing, doubts.get(key, ""), now) for key, standing in standings.items()}
    return dict.fromkeys(people, SetResult()) | results


def _now(counted: Sequence[Standing], class_size: int) -> datetime:
    """By the clock, unless the work shows that the set is over. Only one that was graded early is not due yet."""
    times = [datetime.now(UTC)]
    for standing in counted:
        origin = standing.timing.origin if standing.timing else Origin()
        is_over = origin.is_marked_late or 2 * len(counted) >= class_size
        times += filter(None, [standing.deadline.handed_in(origin), standing.deadline.class_due if is_over else None])
    return max(times)


def _result(ledger: Ledger, standing: Standing, doubt: str, now: datetime) -> SetResult:
    due = standing.deadline.due
    is_unknown = standing.status is Status.OUT and not standing.is_withdrawn
    has_own_id = any(set_of(student_id) == ledger.name for student_id in ledger.directory.ids(standing.person.key))
    is_enrolled = latest(Enrolled, standing.team.facts_of(standing.person)) is not None
    return SetResult(
        status=Status.MISSING if is_unknown else standing.status,
        score=standing.score,
        has_work=standing.attempt is not None,
        is_listed=is_enrolled or has_own_id,
        is_not_due=due is not None and now < due,
        doubt=doubt,
        hold=str(standing.holds[0]) if standing.holds and standing.status is Status.NEEDS_MARKING else "",
    )


def _own_names(ledger: Ledger) -> dict[str, str]:
    """Each uploader's name from a sheet or, failing that, from a file of another set that bears a different one."""
    uploads = canvas_uploads(ledger)
    names: dict[str, str] = {}
    for name in graded_sets(ledger) if uploads else ():
        elsewhere = canvas_uploads(ledger.of_set(name))
        names |= {key: elsewhere[key] for key in uploads.keys() & elsewhere.keys() if elsewhere[key] != uploads[key]}
    enrolled = {ledger.key(student): enrolment.name for student, enrolment in ledger.all_of(Enrolled)}
    return {key: ledger.directory.name(key) or enrolled.get(key) or names.get(key, "") for key in uploads}


def _is_in_class(term: StudentTerm) -> bool:
    """A grade sheet alone puts nobody in the class, as it may list other teachers' sections."""
    present = [result for result in term.results.values() if result.has_work or result.is_listed]
    return any(result.status is not Status.OUT for result in present)


def _row(total: Total) -> Row:
    percents = [None if percent is None else round(percent, 2) for percent in (total.percent, total.percent_so_far)]
    notes = [*total.notes, *([f"Falling behind: {total.warning}"] if total.warning else [])]
    figures = [*total.scores, total.total, total.out_of, *percents]
    return [total.person.student, *figures, " ".join(total.missed), total.person.name, " ".join(notes)]
