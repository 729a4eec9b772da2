"""Bring every view up to date with the record. No student's code is run.

The views are the gradebook, submitted/, autograded/, the feedback, grades.csv and the class report. A student's are
written only if their facts have changed, or someone has touched the views themselves.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from autograder.common.files import digest, write_whole
from autograder.common.ids import id_key
from autograder.records.facts import Corrected, NotGraded, Published, Received, latest
from autograder.records.people import open_promises
from autograder.records.standing import Standing, Status
from autograder.reports.borrowed import Sign, signs_in, with_notes
from autograder.reports.classwide import overview
from autograder.reports.pages import page
from autograder.reports.student_files import StudentFiles
from autograder.reports.summary import Summary
from autograder.reports.tables import as_csv, grades_csv
from autograder.reports.views import View, pages_signature, program_digest, save_views
from autograder.storage.ledger import ALL, Ledger
from autograder.sync import rows
from autograder.sync.gradebook import Basis, Gradebook
from autograder.sync.source import current_assignment
from autograder.sync.stamps import write_stamps
from autograder.sync.takeup import take_up_gradebook, take_up_names

# Formgrader must wait while we write to the gradebook, so a large class is written a few at a time.
_AT_ONCE = 25


@dataclass(frozen=True)
class Change:
    """A final grade that is no longer what was last published."""

    problem_set: str
    label: str
    before: Published
    now: Published
    status: str
    #: Given only if an upgrade made the change.
    reason: str = ""


@dataclass(frozen=True)
class Publication:
    summaries: Sequence[Summary] = ()
    changes: Sequence[Change] = ()
    #: What the instructor should know, about no one student's work.
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class _NewGrade:
    filed_under: str
    change: Change


def publish(
    ledger: Ledger, gradebook: Gradebook, views: Mapping[str, View], taken_up: Mapping[str, str]
) -> Publication:
    """`views` are as last published. `taken_up` has the signature of each folder of submitted/, as it was read."""
    edited, notices = _write_assignment(ledger, gradebook)
    files = StudentFiles(ledger, gradebook, views, taken_up)
    versions = {key: digest(f"{version} {program_digest()}")[:24] for key, version in ledger.versions().items()}
    tokens = gradebook.tokens()

    def is_current(key: str, view: View) -> bool:
        return (
            key not in edited
            and view.version == versions.get(key)
            and view.rows == tokens.get(view.student, "")
            and view.filed == files.signature_when_read(view.student)
            and view.pages == pages_signature(ledger.course, ledger.name, view.student)
        )

    new_views = {key: view for key, view in views.items() if is_current(key, view)}
    outdated = sorted(versions.keys() - new_views.keys())
    new_grades = []
    for start in range(0, len(outdated), _AT_ONCE):
        with gradebook.transaction():
            for key in outdated[start : start + _AT_ONCE]:
                # A mark that comes in meanwhile moves this student's version on, so they are written once more later.
                standing, new_views[key] = files.write(key, versions[key])
                new_grades += _new_grade(ledger.name, standing)
            ledger.commit()  # first, or a mark could be gone from the gradebook before it was in the record
    shown_ids = {id_key(view.student) for view in new_views.values()}
    with gradebook.transaction():
        for view in views.values():
            if id_key(view.student) not in shown_ids:
                files.remove(view.student, with_submitted=True)

    summaries = _with_class_concerns([view.summary for view in new_views.values() if view.summary])
    if ledger.has_any(Received):
        signs = signs_in(current_assignment(ledger), summaries)
        summaries = with_notes(summaries, signs)
        unclaimed = _unclaimed_extensions(ledger)
        _write_class(ledger, summaries, signs, unclaimed)
        notices += unclaimed
    # This comes last, so that a change which an interrupted run made is still reported by the next.
    for new_grade in new_grades:
        ledger.add(new_grade.change.now, new_grade.filed_under)
    ledger.commit()
    with gradebook.transaction():
        write_stamps(gradebook.db, ledger)
    if new_views:
        save_views(ledger.course, ledger.name, dict(sorted(new_views.items())))
    changes = [grade.change for grade in new_grades if grade.change.before.score is not None or grade.change.reason]
    return Publication(summaries, sorted(changes, key=lambda change: change.label), [*notices, *files.notices])


def _write_assignment(ledger: Ledger, gradebook: Gradebook) -> tuple[set[str], list[str]]:
    """Returns the keys of the students whose rows someone else has changed, and notices."""
    notices = []
    with gradebook.transaction():
        changed = take_up_gradebook(gradebook, ledger)
        for student, name in take_up_names(gradebook, ledger).items():
            gradebook.remember(ALL, student, name, Basis())
        ledger.commit()
        write_stamps(gradebook.db, ledger)
        rows.write_assignment(gradebook, ledger)
        for student in changed:  # what was changed has been taken up
            now = gradebook.state(student)
            before, basis = gradebook.written(student)
            if basis.view and now.penalty is not None and (now.time, now.penalty) != (before.time, before.penalty):
                notices.append(
                    f"The time and penalty of {student} in the gradebook have been restored. "
                    "To change them, use `mlr time` or `mlr extend`."
                )
            gradebook.remember_rows(student, basis)
    return {ledger.key(id_key(student)) for student in changed}, notices


def _new_grade(problem_set: str, standing: Standing) -> list[_NewGrade]:
    """Nothing if the final grade is as it was last published."""
    if standing.is_stale or standing.person.is_group:
        return []
    facts = standing.team.facts_of(standing.person)
    # Two ids that have just been linked each had a grade. The one to compare with is that of the id which stays.
    entries = [member_fact.entry for member_fact in standing.team.member_facts]
    under_this_id = [entry.fact for entry in entries if entry.student == standing.person.filed_under]
    now = Published(standing.score, standing.edition.max_score)
    before = latest(Published, under_this_id) or latest(Published, facts) or Published(None, now.out_of)
    if _is_same_grade(before, now):
        return []
    last = next((fact for fact in reversed(facts) if isinstance(fact, Published | Corrected)), None)
    reason = last.reason if isinstance(last, Corrected) else ""
    status = str(standing.status)
    if standing.status is Status.OUT:
        status = "withdrawn" if standing.is_withdrawn else "no work"
    change = Change(problem_set, standing.person.label, before, now, status, reason)
    return [_NewGrade(standing.person.filed_under, change)]


def _is_same_grade(before: Published, now: Published) -> bool:
    if before.score is None or now.score is None:
        return before.score is now.score
    return abs(before.score - now.score) < 1e-4 and abs(before.out_of - now.out_of) < 1e-4


def _write_class(ledger: Ledger, summaries: Sequence[Summary], signs: Sequence[Sign], notices: Sequence[str]) -> None:
    name, edition, results = ledger.name, ledger.edition, ledger.course.results(ledger.name)
    write_whole(results / "grades.csv", grades_csv(edition, summaries))
    page_path = quote(f"{name}/{ledger.course.feedback(name, '').name}")
    report = page(
        "report.html", name=name, page_path=page_path, notices=notices, signs=signs, **overview(edition, summaries)
    )
    write_whole(results / "report.html", report)
    if not_graded := latest(NotGraded, ledger.class_facts()):
        write_whole(results / "not-graded.csv", as_csv([("file", "reason"), *not_graded.files.items()]))


def _unclaimed_extensions(ledger: Ledger) -> list[str]:
    return [
        f"The extension given to {promise.who!r}{' for all sets' if promise.is_for_all_sets else ''} matches nobody. "
        "If that id is right, give it again to confirm it. "
        "If not, end it with `mlr extend` and `--days 0`, and give it to the right student."
        for promise in open_promises(ledger.class_facts())
    ]


def _with_class_concerns(summaries: list[Summary]) -> list[Summary]:
    """In the order of the results: those who handed in, and then the rest."""
    summaries.sort(key=lambda summary: (summary.status == Status.MISSING, summary.student))
    if not any(summary.scores and summary.name and not summary.is_anonymous for summary in summaries):
        return summaries
    concern = "Matches nobody in the download with names. If they handed in again, `mlr withdraw` this."
    return [
        replace(summary, concerns=[*summary.concerns, concern], titled_concerns=[*summary.titled_concerns, concern])
        if summary.is_anonymous
        else summary
        for summary in summaries
    ]
