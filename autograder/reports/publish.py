"""Bring every view up to date with the record. No student's code is run.

A view is anything that we write from the record: the gradebook, submitted/, autograded/, the feedback, grades.csv and
the class report. A student's views are written only if their facts have changed, or if someone has edited the views.

`publish` gives the order of the steps. `student_files` writes one student's views, and `class_files` the class's.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.records.facts import Corrected, Fact, Published, Received, latest
from autograder.records.people import open_promises
from autograder.records.standing import Standing, Status
from autograder.reports.class_files import class_summaries, write_class_files
from autograder.reports.student_files import StudentFiles
from autograder.reports.summary import Summary
from autograder.reports.views import View, pages_signature, program_digest, save_views
from autograder.storage.ledger import ALL, Ledger
from autograder.sync import rows
from autograder.sync.gradebook import Basis, Gradebook
from autograder.sync.stamps import write_stamps
from autograder.sync.takeup import take_up_gradebook, take_up_names

#: Formgrader must wait while we write to the gradebook, so a large class is written in several transactions.
_STUDENTS_PER_TRANSACTION = 25
#: Two scores that differ by less than this are the same grade.
_ROUNDING_ERROR = 1e-4


@dataclass(frozen=True)
class Change:
    """A final grade that is no longer what was last published."""

    problem_set: str
    #: The student's name and id.
    label: str
    before: Published
    now: Published
    status: str
    #: Given only if an upgrade made the change.
    reason: str = ""


@dataclass(frozen=True)
class Publication:
    """What a command has to tell the instructor after it has published."""

    summaries: Sequence[Summary] = ()
    changes: Sequence[Change] = ()
    #: Messages that are not about the work of any one student.
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class _NewGrade:
    """A change of grade that the record does not hold yet."""

    #: The id to record it under.
    filed_under: str
    change: Change


def publish(
    ledger: Ledger, gradebook: Gradebook, old_views: Mapping[str, View], submitted_signatures: Mapping[str, str]
) -> Publication:
    """Write every view that is out of date. If this is interrupted, the next call finishes the work.

    `old_views` says what was last published, by the student's key. `submitted_signatures` has the signature of each
    folder in submitted/, from the time when this command read it.
    """
    edited_keys, notices = _update_gradebook(ledger, gradebook)

    files = StudentFiles(ledger, gradebook, old_views, submitted_signatures)
    versions = _versions(ledger)
    views = _views_still_current(files, old_views, versions, edited_keys)
    outdated_versions = {key: version for key, version in versions.items() if key not in views}
    written_views, new_grades = _write_students(files, outdated_versions)
    views |= written_views
    _remove_unused_ids(files, old_views.values(), views.values())

    summaries = class_summaries(views.values())
    if ledger.has_any(Received):
        extension_notices = _unclaimed_extension_notices(ledger)
        summaries = write_class_files(ledger, summaries, extension_notices)
        notices += extension_notices

    # The grades are recorded after all files are written. If this run stops early, the next still reports the changes.
    _record_grades(ledger, gradebook, new_grades)
    if views:
        save_views(ledger.course, ledger.name, dict(sorted(views.items())))
    return Publication(summaries, _changes_to_report(new_grades), [*notices, *files.notices])


# The gradebook.


def _update_gradebook(ledger: Ledger, gradebook: Gradebook) -> tuple[set[str], list[str]]:
    """Record what people have changed in the gradebook, and then write the assignment's own rows to it.

    Returns the keys of the students whose rows someone has edited, and notices for the instructor.
    """
    notices = []
    with gradebook.transaction():
        edited_students = take_up_gradebook(gradebook, ledger)
        for student, name in take_up_names(gradebook, ledger).items():
            gradebook.remember(ALL, student, name, Basis())
        ledger.commit()
        write_stamps(gradebook.db, ledger)
        rows.write_assignment(gradebook, ledger)
        for student in edited_students:
            if _was_lateness_edited(gradebook, student):
                notices.append(
                    f"The time and penalty of {student} in the gradebook have been restored. "
                    "To change them, use `mlr time` or `mlr extend`."
                )
            # The edits are in the record now, so they must not be read as new a second time.
            _, basis = gradebook.written(student)
            gradebook.remember_rows(student, basis)
    edited_keys = {ledger.key(id_key(student)) for student in edited_students}
    return edited_keys, notices


def _was_lateness_edited(gradebook: Gradebook, student: str) -> bool:
    """Whether someone has changed the time or the late penalty in rows that we wrote."""
    current = gradebook.state(student)
    written, basis = gradebook.written(student)
    are_our_rows = bool(basis.view) and current.penalty is not None
    return are_our_rows and (current.time != written.time or current.penalty != written.penalty)


# Each student's views.


def _versions(ledger: Ledger) -> dict[str, str]:
    """By each student's key, a digest that changes when their facts do, and when this program is upgraded."""
    return {key: digest(f"{version} {program_digest()}")[:24] for key, version in ledger.versions().items()}


def _views_still_current(
    files: StudentFiles, old_views: Mapping[str, View], versions: Mapping[str, str], edited_keys: Collection[str]
) -> dict[str, View]:
    """The views that need no writing: they were made from the same facts, and nobody has touched them since."""
    row_tokens = files.gradebook.tokens()
    current = {}
    for key, view in old_views.items():
        is_current = (
            key not in edited_keys
            and view.version == versions.get(key)
            and view.rows == row_tokens.get(view.student, "")
            and view.filed == files.signature_when_read(view.student)
            and view.pages == pages_signature(files.course, files.name, view.student)
        )
        if is_current:
            current[key] = view
    return current


def _write_students(files: StudentFiles, versions: Mapping[str, str]) -> tuple[dict[str, View], list[_NewGrade]]:
    """Write the views of each student whose key is in `versions`. Returns those views, and the grades that changed."""
    keys = sorted(versions)
    views = {}
    new_grades = []
    for start in range(0, len(keys), _STUDENTS_PER_TRANSACTION):
        with files.gradebook.transaction():
            for key in keys[start : start + _STUDENTS_PER_TRANSACTION]:
                # A mark that has just come in gives the student a newer version, so the next run writes them again.
                standing, view = files.write(key, versions[key])
                views[key] = view
                if new_grade := _new_grade(files.name, standing):
                    new_grades.append(new_grade)
            # The record commits first. Otherwise a crash could lose a mark that we have overwritten in the gradebook.
            files.ledger.commit()
    return views, new_grades


def _remove_unused_ids(files: StudentFiles, old_views: Iterable[View], new_views: Iterable[View]) -> None:
    """Remove the views of each id that the results no longer use, as when it has been linked to another id."""
    ids_in_use = {id_key(view.student) for view in new_views}
    with files.gradebook.transaction():
        for view in old_views:
            if id_key(view.student) not in ids_in_use:
                files.remove(view.student, with_submitted=True)


def _unclaimed_extension_notices(ledger: Ledger) -> list[str]:
    notices = []
    for promise in open_promises(ledger.class_facts()):
        scope = " for all sets" if promise.is_for_all_sets else ""
        notices.append(
            f"The extension given to {promise.who!r}{scope} matches nobody. "
            "If that id is right, give it again to confirm it. "
            "If not, end it with `mlr extend` and `--days 0`, and give it to the right student."
        )
    return notices


# Changes of grade.


def _new_grade(problem_set: str, standing: Standing) -> _NewGrade | None:
    """None if the final grade is as it was last published, if it waits for `mlr grade`, or if it is a group's."""
    if standing.is_stale or standing.person.is_group:
        return None
    facts = standing.team.facts_of(standing.person)
    now = Published(standing.score, standing.edition.max_score)
    # Two ids that have just been linked each had a grade. The one to compare with is that of the id which stays.
    before = _published_under_own_id(standing) or latest(Published, facts) or Published(None, now.out_of)
    if is_same_grade(before, now):
        return None
    change = Change(
        problem_set=problem_set,
        label=standing.person.label,
        before=before,
        now=now,
        status=_status_in_words(standing),
        reason=_reason_for_correction(facts),
    )
    return _NewGrade(standing.person.filed_under, change)


def _published_under_own_id(standing: Standing) -> Published | None:
    entries = [member_fact.entry for member_fact in standing.team.member_facts]
    own_facts = [entry.fact for entry in entries if entry.student == standing.person.filed_under]
    return latest(Published, own_facts)


def is_same_grade(before: Published, now: Published) -> bool:
    if before.score is None or now.score is None:
        return before.score is None and now.score is None
    return abs(before.score - now.score) < _ROUNDING_ERROR and abs(before.out_of - now.out_of) < _ROUNDING_ERROR


def _status_in_words(standing: Standing) -> str:
    if standing.status is Status.OUT:
        return "withdrawn" if standing.is_withdrawn else "no work"
    return str(standing.status)


def _reason_for_correction(facts: Sequence[Fact]) -> str:
    """Why an upgrade has corrected the grade since it was last published. Empty if none has."""
    for fact in reversed(facts):
        if isinstance(fact, Corrected):
            return fact.reason
        if isinstance(fact, Published):
            break
    return ""


def _record_grades(ledger: Ledger, gradebook: Gradebook, new_grades: Sequence[_NewGrade]) -> None:
    for new_grade in new_grades:
        ledger.add(new_grade.change.now, new_grade.filed_under)
    ledger.commit()
    with gradebook.transaction():
        write_stamps(gradebook.db, ledger)


def _changes_to_report(new_grades: Sequence[_NewGrade]) -> list[Change]:
    """A student's first final grade is not reported as a change, unless an upgrade caused it."""
    changes = [new_grade.change for new_grade in new_grades]
    reported = [change for change in changes if change.before.score is not None or change.reason]
    return sorted(reported, key=lambda change: change.label)
