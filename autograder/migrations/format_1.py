"""Bring a course of format 1 into the record. Each problem set is brought in when it is first used.

Nothing old is moved until the record has been checked against it and stored. It then goes to `.mlr/format-1`, and is
never deleted. So an interruption loses nothing, and the next command carries on.
"""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.migrations.changes import explain_changes, is_same_score, published_scores
from autograder.notebooks.assignment import read_assignment
from autograder.records.facts import (
    Commented,
    DueDate,
    Enrolled,
    Extended,
    ExtraCredit,
    Judged,
    LatePolicy,
    LimitsSet,
    Marked,
    Migrated,
    Promised,
    Received,
)
from autograder.records.marks import UNKNOWN, run_of
from autograder.records.reasons import Cause, Reason
from autograder.records.scores import ANY_DOUBT
from autograder.records.values import Origin, SavedAnswer, SavedCell, SavedResult, SavedVerdict, Seen, System
from autograder.storage.course import Course
from autograder.storage.encoding import rebuilder
from autograder.storage.judgements import cells_digest, saved_judgement
from autograder.storage.ledger import ALL, Ledger, require_known_format
from autograder.sync.filed import TIMESTAMP
from autograder.sync.gradebook import Basis, Gradebook, GradeRow, open_gradebook
from autograder.sync.identities import identify_uploaders
from autograder.sync.source import own_exercises_in, support_files, take_up_handout, take_up_source
from autograder.sync.takeup import intended_out_of

_WHO = "format 1"
#: What stock nbgrader writes beside a blank answer.
_NO_RESPONSE = "No response."
#: Scores in the gradebook are not rounded, so only the error of floating-point arithmetic is allowed for.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class _OldResult:
    """One student's result file."""

    receipt: Received
    #: Format 1's digest of the problem set that the work was graded against.
    problem_set_digest: str
    result: SavedResult
    cells: Sequence[SavedCell]

    @property
    def key(self) -> str:
        return id_key(self.receipt.student)


class _OldBasis(NamedTuple):
    """What format 1 had last shown a marker of one question. It is a row of the gradebook's table `mlr_basis`."""

    file: str
    points: float
    auto_score: float | None
    doubt: str


def graded_sets(course: Course) -> list[str]:
    """The problem sets that have results in format 1, and so have yet to be brought in."""
    return sorted(path.name for path in course.records.glob("results/*") if any(path.glob("*.jsonl")))


def migrate_limits(ledger: Ledger) -> None:
    path = ledger.course.records / "limits.json"
    if path.exists():
        limits = LimitsSet(**json.loads(path.read_bytes()))
        ledger.add(limits, everywhere=True, who=_WHO, once="limits of format 1")
        ledger.commit()
        _archive(ledger.course, path)


def migrate(ledger: Ledger) -> None:
    """Bring in the ledger's problem set, if it has any files in format 1."""
    records = ledger.course.records
    deadline_file = records / "deadlines" / f"{ledger.name}.json"
    handouts_folder = records / "handouts" / ledger.name
    results_folder = records / "results" / ledger.name
    old_paths = [path for path in (deadline_file, handouts_folder, results_folder) if path.exists()]
    if old_paths and not ledger.has_any(Migrated):
        try:
            _bring_in(ledger, deadline_file, handouts_folder, results_folder)
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(
                f"Cannot upgrade {ledger.name}, as a file of it in {records} is damaged ({error!r}). "
                "Nothing was changed. Restore that folder from a backup."
            ) from None
    for path in old_paths:
        _archive(ledger.course, path)
    migrate_limits(ledger)


def _bring_in(ledger: Ledger, deadline_file: Path, handouts_folder: Path, results_folder: Path) -> None:
    # Every result is read first, so that a newer format is refused before anything else is done.
    # They are large, so only their receipts are kept.
    result_files = sorted(results_folder.glob("*.jsonl"))
    receipts = [_read_result(ledger.course, path).receipt for path in result_files]

    take_up_source(ledger)
    identify_uploaders(ledger, [(receipt.student, receipt.origin) for receipt in receipts])
    for path in sorted(handouts_folder.glob("*.ipynb")):
        take_up_handout(ledger, path.read_bytes())
    roster = _read_json_if_there(results_folder / "roster.json")
    for student, name in roster.items():
        ledger.add(Enrolled(student, name), id_key(student), who=_WHO)
    known_keys = {id_key(student) for student in roster} | {id_key(path.stem) for path in result_files}

    with open_gradebook(ledger.course, ledger.name) as gradebook:
        _back_up(gradebook, ledger.course.records / "format-1" / "gradebook.db")
        with gradebook.transaction():
            _add_deadline(ledger, gradebook, _read_json_if_there(deadline_file), known_keys)
            current_digests = _old_digests(ledger)
            for path in result_files:
                old = _read_result(ledger.course, path)
                _add_work(ledger, old, is_current=old.problem_set_digest in current_digests)
                _add_marks(ledger, gradebook, old)
                _require_same_grades(ledger, gradebook, old)

    _add_published_grades(ledger)
    explain_changes(ledger)
    for receipt in receipts:
        _archive_wrong_timestamp(ledger, receipt)
    ledger.add(Migrated(from_format=1), who=_WHO)
    ledger.commit()


def _add_deadline(ledger: Ledger, gradebook: Gradebook, old: dict[str, Any], known_keys: set[str]) -> None:
    """Add the due date, the late policy and the extensions."""
    # Format 1 ignored the gradebook's due date. So if that could change a grade, it must not be taken up as news.
    if old.get("due") or old.get("per_day"):
        gradebook.remember(gradebook.name, ALL, gradebook.due(), Basis())
    if old.get("due"):
        ledger.add(DueDate(old["due"]), who=_WHO)
    if old:
        policy = LatePolicy(per_day=old["per_day"], at_most=old["at_most"], grace_minutes=old["grace_minutes"])
        ledger.add(policy, who=_WHO)
    for who, until in old.get("extensions", {}).items():
        extension = Extended(is_waiver=True) if until == "waived" else Extended(until)
        if id_key(who) in known_keys:
            ledger.add(extension, id_key(who), who=_WHO)
        else:
            ledger.add(Promised(who, extension), who=_WHO)


def _add_work(ledger: Ledger, old: _OldResult, *, is_current: bool) -> None:
    """Add a student's files and their result. `is_current` says that the problem set has not changed since then."""
    receipt = old.receipt
    student = receipt.student
    earlier_files = ledger.course.earlier(ledger.name, student).glob("*.ipynb")
    for path in sorted(earlier_files, key=lambda path: path.stat().st_mtime):
        file = ledger.store_file(path.read_bytes())
        if file != receipt.file:
            replaced = Received(student=student, file=file, path=path.name, origin=Origin(), is_superseded=True)
            ledger.add(replaced, old.key, who=_WHO)

    for path in ledger.course.submitted(ledger.name, student).parent.rglob("*"):
        if path.is_file() and not path.is_symlink():
            content = path.read_bytes()
            if digest(content) == receipt.file:
                receipt = replace(receipt, cells_digest=cells_digest(content))
                ledger.store_file(content)
    if receipt.file == digest(b""):
        receipt = replace(receipt, problem=old.result.unreadable)
    ledger.add(receipt, old.key, who=_WHO)

    judged = saved_judgement(ledger, receipt.file, old.result, old.cells, checker_digest="")
    judged = _with_unknown_outcomes(judged, old.cells)
    if not is_current:
        judged = replace(judged, grading_digest=old.problem_set_digest)
    ledger.add(judged, old.key, who=_WHO)


def _with_unknown_outcomes(judged: Judged, cells: Sequence[SavedCell]) -> Judged:
    """Format 1 did not store whether code had run to its end. The next run of the same file will say."""
    code_ids = {cell.grade_id for cell in cells if cell.kind == "code"}
    seen = dict(judged.seen)
    for answer in judged.result.answers:
        is_task = not answer.answer_id
        if answer.by_hand and (is_task or answer.answer_id in code_ids):
            seen[answer.grade_id] = replace(seen[answer.grade_id], outcome="")
    return replace(judged, seen=seen)


def _add_marks(ledger: Ledger, gradebook: Gradebook, old: _OldResult) -> None:
    """Add a student's marks, extra credit and comments, which format 1 kept in the gradebook alone."""
    student = old.receipt.student
    bases = _old_bases(gradebook, student)
    if not bases:
        return  # any marks were made with nbgrader alone, and are taken up later in the usual way
    rows = gradebook.state(student)
    marked_file = next(iter(bases.values())).file
    seen = Seen(run_of(marked_file, ledger.edition))
    doubts = {grade_id: ANY_DOUBT for grade_id, basis in bases.items() if basis.doubt}
    answer_ids = {answer.grade_id: answer.answer_id or answer.grade_id for answer in old.result.answers}
    notes = _notes_on_earlier_marks(gradebook, student)

    for grade_id, row in rows.grades.items():
        basis = bases[grade_id]
        note = notes.get(answer_ids.get(grade_id, grade_id))
        if note:
            earlier_mark = Marked(question=grade_id, seen=UNKNOWN, score=None, out_of=basis.points, description=note)
            ledger.add(earlier_mark, old.key, who=_WHO)
        is_accepted = row.manual_score is None and not row.needs_marking and row.auto_score == basis.auto_score
        needed_a_person = grade_id in doubts or bool(note)
        if row.manual_score is not None or (is_accepted and needed_a_person):
            mark = Marked(
                question=grade_id,
                seen=seen,
                score=row.manual_score,
                out_of=intended_out_of(row.manual_score, basis.points, grade_id, ledger.edition),
                settles=doubts.get(grade_id, "") if is_accepted else None,
            )
            ledger.add(mark, old.key, who=_WHO)
        if row.extra_credit:
            ledger.add(ExtraCredit(grade_id, seen, row.extra_credit), old.key, who=_WHO)
    for answer_id, text in rows.comments.items():
        ledger.add(Commented(answer_id, seen, text), old.key, who=_WHO)

    seen_by_id = dict.fromkeys([*rows.grades, *answer_ids.values()], seen)
    _remember_as_ours(ledger, gradebook, student, seen_by_id, doubts)


def _remember_as_ours(
    ledger: Ledger, gradebook: Gradebook, student: str, seen: dict[str, Seen], doubts: dict[str, str]
) -> None:
    """Make the student's rows look as if this release had written them, so that they are not taken up again."""
    view = ledger.course.autograded(ledger.name, student)
    view_digest = digest(view.read_bytes()) if view.exists() else "none"
    query = "UPDATE submitted_notebook SET late_submission_penalty = coalesce(late_submission_penalty, 0) WHERE id = ?"
    for notebook_id in gradebook.submitted_notebooks(student):
        gradebook.db.execute(query, (notebook_id,))
    gradebook.remember_rows(student, Basis(view=view_digest, seen=seen, doubts=doubts))


def _require_same_grades(ledger: Ledger, gradebook: Gradebook, old: _OldResult) -> None:
    """Each score and comment that format 1 would have published must follow from the record too."""
    student = old.receipt.student
    standing = ledger.standing(old.key)
    rows = gradebook.state(student)
    bases = _old_bases(gradebook, student)

    differences = []
    if standing.attempt is None or standing.attempt.received.file != old.receipt.file:
        differences.append("the file")
    for scored in standing.questions:
        grade_id = scored.question.grade_id
        basis = bases.get(grade_id)
        row = rows.grades.get(grade_id)
        if basis is None or row is None or scored.answer is None:
            continue
        was_up_to_date = (
            basis.file == old.receipt.file
            and basis.points == scored.question.points
            and is_same_score(basis.auto_score, row.auto_score, _TOLERANCE)
        )
        if not was_up_to_date:  # format 1 had no final grade either, and was waiting for a regrade
            continue
        old_score = _old_score(row)
        if old_score is not None and not is_same_score(old_score, scored.score, _TOLERANCE):
            differences.append(grade_id)
        if rows.comments.get(grade_id, "") != standing.comments.get(grade_id, ""):
            differences.append(f"the comment on {grade_id}")
    if differences:
        raise CourseError(
            f"Cannot upgrade {ledger.name}: for {student}, the new record would differ in {', '.join(differences)}. "
            f"Nothing was changed. Run `mlr grade {ledger.name}` with version 0.1.0, then try again."
        )


def _old_score(row: GradeRow) -> float | None:
    """The score that format 1 gave for this row of the gradebook."""
    if row.needs_marking and row.manual_score is None:
        return None
    score = row.auto_score if row.manual_score is None else row.manual_score
    return None if score is None else score + (row.extra_credit or 0)


def _add_published_grades(ledger: Ledger) -> None:
    """These are recorded so that any final grade which the upgrade changes is reported."""
    for student, published in published_scores(ledger.course, ledger.name).items():
        ledger.add(published, student, who=_WHO)


# Reading the old files.


def _read_json_if_there(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _read_result(course: Course, path: Path) -> _OldResult:
    """A result file has two lines of JSON: a header with the receipt, and then the result."""
    header_line, _, result_line = path.read_text(encoding="utf-8").partition("\n")
    header = json.loads(header_line)
    require_known_format(course, header["format"])
    old_receipt = header["receipt"]
    old_result = json.loads(result_line)
    return _OldResult(
        receipt=Received(
            student=old_receipt["student"],
            file=old_receipt["digest"],
            path=old_receipt["file"],
            origin=_origin(old_receipt["origin"], old_receipt["file"]),
            caveat=_reason(old_receipt["caveat"]),
        ),
        problem_set_digest=old_receipt["problem_set"],
        result=SavedResult(
            unreadable=old_result["unreadable"],
            answers=[_answer(question) for question in old_result["questions"]],
            repairs=[repair for repair in old_result["repairs"] if repair != old_receipt["caveat"]],
            data_id=old_result["data_id"],
        ),
        cells=rebuilder(Sequence[SavedCell])(old_result["cells"]),
    )


def _answer(old: dict[str, Any]) -> SavedAnswer:
    return SavedAnswer(
        grade_id=old["grade_id"],
        points=old["points"],
        by_hand=old["by_hand"],
        verdict=rebuilder(SavedVerdict | None)(old["verdict"]),
        answer_id=old["answer_id"],
        is_blank=bool(old["verdict"]) and old["verdict"]["outcome"] == "not attempted",
        doubt=_reason(old["doubt"]),
    )


def _origin(old: dict[str, Any], path: str) -> Origin:
    """Format 1 did not say which system a file came from, but its name and its time show that."""
    origin = Origin(**old)
    if "_assignsubmission_" in origin.reply:
        return replace(origin, system=System.MOODLE)
    if origin.reply:
        canvas_names = [part for part in path.split("/") if part.startswith(origin.reply)]
        uploaded_name = canvas_names[0].removeprefix(origin.reply) if canvas_names else ""
        is_anonymous = origin.reply.removeprefix("LATE_").startswith("anon_")
        return replace(origin, system=System.CANVAS, returned_as=uploaded_name, is_anonymous=is_anonymous)
    if origin.time and datetime.fromisoformat(origin.time).tzinfo:
        return replace(origin, system=System.NBGRADER)
    if origin.time or origin.unread_time:
        return replace(origin, system=System.BLACKBOARD if "_attempt_" in path else System.BRIGHTSPACE)
    return origin


def _reason(sentence: str) -> Reason | None:
    return Reason(Cause.AS_WRITTEN, (sentence,)) if sentence else None


def _old_bases(gradebook: Gradebook, student: str) -> dict[str, _OldBasis]:
    """The basis of each of a student's questions, by grade id."""
    if not gradebook.has_table("mlr_basis"):
        return {}
    query = "SELECT grade_id, file_digest, points, score, doubt FROM mlr_basis WHERE assignment = ? AND student = ?"
    rows = gradebook.db.execute(query, (gradebook.name, student))
    return {grade_id: _OldBasis(*columns) for grade_id, *columns in rows}


def _notes_on_earlier_marks(gradebook: Gradebook, student: str) -> dict[str, str]:
    """By the answer's grade id, the sentence in which format 1 described a mark on an earlier version of it."""
    query = """
        SELECT name, auto_comment FROM comment JOIN base_cell ON base_cell.id = cell_id WHERE comment.notebook_id = ?
    """
    notes = {}
    for notebook_id in gradebook.submitted_notebooks(student):
        for grade_id, note in gradebook.db.execute(query, (notebook_id,)):
            if note and note != _NO_RESPONSE:
                notes[grade_id] = note
    return notes


def _old_digests(ledger: Ledger) -> set[str]:
    """Format 1's digests of the problem set as it is now: with all the course's exercises, and with those it uses."""
    course = ledger.course
    name = ledger.name
    release = course.release(name)
    handout = release.read_bytes() if release.exists() else ledger.file(ledger.edition.handout)
    assignment = read_assignment(name, course.source(name).read_bytes(), handout)
    cells = [(part.grade_id, part.role, part.points, part.source, part.handout.source) for part in assignment.parts]
    files = sorted(support_files(course, name).items())
    all_exercises = [path.read_bytes() for path in course.own_exercises()]
    used_exercises = own_exercises_in(course, assignment)
    return {digest(repr((cells, files, exercises))) for exercises in (all_exercises, used_exercises)}


# Keeping the old files.


def _back_up(gradebook: Gradebook, path: Path) -> None:
    """Copy the gradebook, unless it was copied when an earlier problem set was brought in."""
    if path.exists():
        return
    path.parent.mkdir(exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(partial)) as copy:
        gradebook.db.backup(copy)
    partial.replace(path)


def _archive_wrong_timestamp(ledger: Ledger, receipt: Received) -> None:
    """Format 1 left a collected attempt's time beside the download that replaced it."""
    path = ledger.course.submitted(ledger.name, receipt.student).with_name(TIMESTAMP)
    was_collected = receipt.path.startswith(f"{receipt.student}/{ledger.name}/")
    if path.exists() and not was_collected:
        _archive(ledger.course, path)


def _archive(course: Course, path: Path) -> None:
    """Move an old file or folder into `.mlr/format-1`. If its name is taken there, a number is added to it."""
    parent = course.records if path.is_relative_to(course.records) else course.root
    target = course.records / "format-1" / path.relative_to(parent)
    number = 1
    while target.exists():
        number += 1
        target = target.with_name(f"{path.name}.{number}")
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)
