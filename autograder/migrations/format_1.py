"""Bring a course of format 1 into the record. Each problem set is brought in when it is first used.

Nothing old is moved until the record has been checked against it and stored. It then goes to `.mlr/format-1`, and is
never deleted. So an interruption loses nothing, and the next command carries on.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.migrations.changes import explain_changes, published_scores
from autograder.notebooks.assignment import read_assignment
from autograder.records import facts as kinds
from autograder.records.facts import Commented, Extended, ExtraCredit, Judged, Marked, Received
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
from autograder.sync.takeup import out_of

_WHO = "format 1"
#: What stock nbgrader writes beside a blank answer.
_NO_RESPONSE = "No response."


@dataclass(frozen=True)
class _Old:
    """One student's result file."""

    receipt: Received
    problem_set: str
    result: SavedResult
    cells: Sequence[SavedCell]

    @property
    def key(self) -> str:
        return id_key(self.receipt.student)


def graded_sets(course: Course) -> list[str]:
    """Those that have yet to be brought in."""
    return sorted(path.name for path in course.records.glob("results/*") if any(path.glob("*.jsonl")))


def migrate_limits(ledger: Ledger) -> None:
    if (path := ledger.course.records / "limits.json").exists():
        limits = kinds.LimitsSet(**json.loads(path.read_bytes()))
        ledger.add(limits, everywhere=True, who=_WHO, once="limits of format 1")
        ledger.commit()
        _retire(ledger, path)


def migrate(ledger: Ledger) -> None:
    records, name = ledger.course.records, ledger.name
    old = [records / "deadlines" / f"{name}.json", records / "handouts" / name, records / "results" / name]
    if any(path.exists() for path in old) and not ledger.has_any(kinds.Migrated):
        try:
            _bring_in(ledger, *old)
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(
                f"Cannot upgrade {name}, as a file of it in {records} is damaged ({error!r}). Nothing was changed. "
                "Restore that folder from a backup."
            ) from None
    for path in filter(Path.exists, old):
        _retire(ledger, path)
    migrate_limits(ledger)


def _bring_in(ledger: Ledger, deadline: Path, handouts: Path, results: Path) -> None:
    students = sorted(results.glob("*.jsonl"))
    receipts = [_read(ledger, path).receipt for path in students]  # so a newer format is refused before all else
    take_up_source(ledger)
    identify_uploaders(ledger, [(receipt.student, receipt.origin) for receipt in receipts])
    for path in sorted(handouts.glob("*.ipynb")):
        take_up_handout(ledger, path.read_bytes())
    roster = json.loads((results / "roster.json").read_bytes()) if (results / "roster.json").exists() else {}
    for student, name in roster.items():
        ledger.add(kinds.Enrolled(student, name), id_key(student), who=_WHO)

    with open_gradebook(ledger.course, ledger.name) as gradebook:
        _back_up(gradebook, ledger.course.records / "format-1" / "gradebook.db")
        with gradebook.transaction():
            known = {*map(id_key, roster), *(id_key(path.stem) for path in students)}
            _deadline(ledger, gradebook, json.loads(deadline.read_bytes()) if deadline.exists() else {}, known)
            current = _old_digests(ledger)
            for path in students:
                old = _read(ledger, path)
                _work(ledger, old, is_current=old.problem_set in current)
                _marks(ledger, gradebook, old)
                _require_same(ledger, gradebook, old)
    _published(ledger)
    explain_changes(ledger)
    for receipt in receipts:
        _retire_stray_timestamp(ledger, receipt)
    ledger.add(kinds.Migrated(1), who=_WHO)
    ledger.commit()


def _deadline(ledger: Ledger, gradebook: Gradebook, old: dict[str, Any], known: set[str]) -> None:
    """Format 1 did not use the gradebook's due date, so it is taken up only where it can change no grade."""
    if old.get("due") or old.get("per_day"):
        gradebook.remember(gradebook.name, ALL, gradebook.due(), Basis())
    if old.get("due"):
        ledger.add(kinds.DueDate(old["due"]), who=_WHO)
    if old:
        ledger.add(kinds.LatePolicy(old["per_day"], old["at_most"], old["grace_minutes"]), who=_WHO)
    for who, until in old.get("extensions", {}).items():
        extension = Extended(is_waiver=True) if until == "waived" else Extended(until)
        if id_key(who) in known:
            ledger.add(extension, id_key(who), who=_WHO)
        else:
            ledger.add(kinds.Promised(who, extension), who=_WHO)


def _work(ledger: Ledger, old: _Old, *, is_current: bool) -> None:
    course, receipt, student = ledger.course, old.receipt, old.receipt.student
    earlier = sorted(course.earlier(ledger.name, student).glob("*.ipynb"), key=lambda path: path.stat().st_mtime)
    for path in earlier:
        if (file := ledger.keep(path.read_bytes())) != receipt.file:
            ledger.add(Received(student, file, path.name, Origin(), is_superseded=True), old.key, who=_WHO)
    for path in course.submitted(ledger.name, student).parent.rglob("*"):
        if path.is_file() and not path.is_symlink() and digest(path.read_bytes()) == receipt.file:
            receipt = replace(receipt, cells_digest=cells_digest(path.read_bytes()))
            ledger.keep(path.read_bytes())
    if receipt.file == digest(b""):
        receipt = replace(receipt, problem=old.result.unreadable)
    ledger.add(receipt, old.key, who=_WHO)
    judged = saved_judgement(ledger, receipt.file, old.result, old.cells, checker_digest="")
    judged = _with_unknown_outcomes(judged, old.cells)
    ledger.add(judged if is_current else replace(judged, grading_digest=old.problem_set), old.key, who=_WHO)


def _with_unknown_outcomes(judged: Judged, cells: Sequence[SavedCell]) -> Judged:
    """Format 1 did not store whether code had run to its end. The next run of the same file will say."""
    code = {cell.grade_id for cell in cells if cell.kind == "code"}
    drawn = [answer.grade_id for answer in judged.result.answers if answer.by_hand and answer.answer_id in {"", *code}]
    return replace(judged, seen={**judged.seen, **{name: replace(judged.seen[name], outcome="") for name in drawn}})


def _marks(ledger: Ledger, gradebook: Gradebook, old: _Old) -> None:
    student, edition = old.receipt.student, ledger.edition
    bases = _bases(gradebook, student)
    if not bases:
        return  # any marks were made under stock nbgrader, and are taken up as such
    state = gradebook.state(student)
    seen = Seen(run_of(next(iter(bases.values()))[0], edition))
    doubts = {name: ANY_DOUBT for name, (*_, doubt) in bases.items() if doubt}
    answer_ids = {answer.grade_id: answer.answer_id or answer.grade_id for answer in old.result.answers}
    notes = _notes_on_earlier_marks(gradebook, student)
    for name, row in state.grades.items():
        _, points, score, _ = bases[name]
        if note := notes.get(answer_ids.get(name, name)):
            ledger.add(Marked(name, UNKNOWN, None, points, description=note), old.key, who=_WHO)
        is_accepted = row.manual_score is None and not row.needs_marking and row.auto_score == score
        if row.manual_score is not None or (is_accepted and (name in doubts or note)):
            worth = out_of(row.manual_score, points, name, edition)
            settles = doubts.get(name, "") if is_accepted else None
            ledger.add(Marked(name, seen, row.manual_score, worth, settles), old.key, who=_WHO)
        if row.extra_credit:
            ledger.add(ExtraCredit(name, seen, row.extra_credit), old.key, who=_WHO)
    for answer, text in state.comments.items():
        ledger.add(Commented(answer, seen, text), old.key, who=_WHO)

    view = ledger.course.autograded(ledger.name, student)
    shown = digest(view.read_bytes()) if view.exists() else "none"
    query = "UPDATE submitted_notebook SET late_submission_penalty = coalesce(late_submission_penalty, 0) WHERE id = ?"
    for notebook in gradebook.submitted_notebooks(student):
        gradebook.db.execute(query, (notebook,))
    names = [*state.grades, *answer_ids.values()]
    gradebook.remember_rows(student, Basis(shown, dict.fromkeys(names, seen), doubts))


def _require_same(ledger: Ledger, gradebook: Gradebook, old: _Old) -> None:
    """Each score and comment that format 1 would have published must follow from the record too."""
    student = old.receipt.student
    new, state, bases = ledger.standing(old.key), gradebook.state(student), _bases(gradebook, student)
    differences = [] if new.attempt and new.attempt.received.file == old.receipt.file else ["the file"]
    for scored in new.questions:
        name = scored.question.grade_id
        if name not in bases or name not in state.grades or scored.answer is None:
            continue
        file, points, score, _ = bases[name]
        row = state.grades[name]
        # Otherwise format 1 had no final grade either, and was waiting for a regrade.
        is_comparable = (file, points) == (old.receipt.file, scored.question.points) and _same(score, row.auto_score)
        if is_comparable and _old_score(row) is not None and not _same(_old_score(row), scored.score):
            differences.append(name)
        if is_comparable and state.comments.get(name, "") != new.comments.get(name, ""):
            differences.append(f"the comment on {name}")
    if differences:
        raise CourseError(
            f"Cannot upgrade {ledger.name}: for {student}, the new record would differ in {', '.join(differences)}. "
            f"Nothing was changed. Run `mlr grade {ledger.name}` with version 0.1.0, then try again."
        )


def _old_score(row: GradeRow) -> float | None:
    if row.needs_marking and row.manual_score is None:
        return None
    score = row.auto_score if row.manual_score is None else row.manual_score
    return None if score is None else score + (row.extra_credit or 0)


def _same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < 1e-9


def _published(ledger: Ledger) -> None:
    """So that any final grade which the upgrade changes is listed."""
    for student, published in published_scores(ledger.course, ledger.name).items():
        ledger.add(published, student, who=_WHO)


def _read(ledger: Ledger, path: Path) -> _Old:
    first, _, second = path.read_text(encoding="utf-8").partition("\n")
    header = json.loads(first)
    require_known_format(ledger.course, header["format"])
    old, fields = header["receipt"], json.loads(second)
    answers = [
        SavedAnswer(
            grade_id=question["grade_id"],
            points=question["points"],
            by_hand=question["by_hand"],
            verdict=rebuilder(SavedVerdict | None)(question["verdict"]),
            answer_id=question["answer_id"],
            is_blank=bool(question["verdict"]) and question["verdict"]["outcome"] == "not attempted",
            doubt=_reason(question["doubt"]),
        )
        for question in fields["questions"]
    ]
    result = SavedResult(
        unreadable=fields["unreadable"],
        answers=answers,
        repairs=[repair for repair in fields["repairs"] if repair != old["caveat"]],
        data_id=fields["data_id"],
    )
    origin = _origin(old["origin"], old["file"])
    receipt = Received(old["student"], old["digest"], old["file"], origin, _reason(old["caveat"]))
    return _Old(receipt, old["problem_set"], result, rebuilder(Sequence[SavedCell])(fields["cells"]))


def _origin(old: dict[str, Any], path: str) -> Origin:
    """Format 1 did not say which system a file came from, but each leaves its own traces."""
    origin, parts = Origin(**old), path.split("/")
    if "_assignsubmission_" in origin.reply:
        return replace(origin, system=System.MOODLE)
    if origin.reply:
        uploaded = next((part.removeprefix(origin.reply) for part in parts if part.startswith(origin.reply)), "")
        is_anonymous = origin.reply.removeprefix("LATE_").startswith("anon_")
        return replace(origin, system=System.CANVAS, returned_as=uploaded, is_anonymous=is_anonymous)
    if origin.time and datetime.fromisoformat(origin.time).tzinfo:
        return replace(origin, system=System.NBGRADER)
    if origin.time or origin.unread_time:
        return replace(origin, system=System.BLACKBOARD if "_attempt_" in path else System.BRIGHTSPACE)
    return origin


def _reason(sentence: str) -> Reason | None:
    return Reason(Cause.AS_WRITTEN, (sentence,)) if sentence else None


def _bases(gradebook: Gradebook, student: str) -> dict[str, tuple[str, float, float | None, str]]:
    """For each question: the file, the points, the automatic score and the doubt that its mark was given for."""
    query = "SELECT grade_id, file_digest, points, score, doubt FROM mlr_basis WHERE assignment = ? AND student = ?"
    rows = gradebook.db.execute(query, (gradebook.name, student)) if gradebook.has_table("mlr_basis") else ()
    return {name: tuple(rest) for name, *rest in rows}


def _notes_on_earlier_marks(gradebook: Gradebook, student: str) -> dict[str, str]:
    query = (
        "SELECT name, auto_comment FROM comment JOIN base_cell ON base_cell.id = cell_id WHERE comment.notebook_id = ?"
    )
    rows = [
        row for notebook in gradebook.submitted_notebooks(student) for row in gradebook.db.execute(query, (notebook,))
    ]
    return {name: note for name, note in rows if note and note != _NO_RESPONSE}


def _old_digests(ledger: Ledger) -> set[str]:
    """What format 1 would call the problem set as it now stands, with or without exercises that it never uses."""
    course, name = ledger.course, ledger.name
    release = course.release(name)
    handout = release.read_bytes() if release.exists() else ledger.file(ledger.edition.handout)
    assignment, files = read_assignment(name, course.source(name).read_bytes(), handout), support_files(course, name)
    cells = [(part.grade_id, part.role, part.points, part.source, part.handout.source) for part in assignment.parts]
    modules = ([path.read_bytes() for path in course.own_exercises()], own_exercises_in(course, assignment))
    return {digest(repr((cells, sorted(files.items()), own))) for own in modules}


def _retire_stray_timestamp(ledger: Ledger, receipt: Received) -> None:
    """Format 1 left a collected attempt's time beside the download that replaced it."""
    path = ledger.course.submitted(ledger.name, receipt.student).with_name(TIMESTAMP)
    was_collected = receipt.path.startswith(f"{receipt.student}/{ledger.name}/")
    if path.exists() and not was_collected:
        _retire(ledger, path)


def _back_up(gradebook: Gradebook, path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.unlink(missing_ok=True)
        with closing(sqlite3.connect(partial)) as copy:
            gradebook.db.backup(copy)
        partial.replace(path)


def _retire(ledger: Ledger, path: Path) -> None:
    course = ledger.course
    place = path.relative_to(course.records if path.is_relative_to(course.records) else course.root)
    target = next(name for name in _names(course.records / "format-1" / place) if not name.exists())
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)


def _names(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_name(f"{path.name}.{number}") for number in range(2, 1000))
