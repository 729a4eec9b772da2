"""Bring a course of format 1 into the record. Each problem set is brought in when it is first used.

Nothing old is moved until the record has been checked against it and stored. It then goes to `.mlr/format-1`, and is
never deleted. So an interruption loses nothing, and the next command carries on.
"""

import csv
import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.checking.verdict import Verdict
from autograder.errors import CourseError
from autograder.files import digest
from autograder.grading.result import Question, Result, ShownCell
from autograder.grading.submission import Origin, System
from autograder.ids import id_key
from autograder.notebooks.assignment import read_assignment
from autograder.reasons import SENTENCES, Reason
from autograder.records import facts as kinds
from autograder.records.editions import (
    current_edition,
    own_exercises_in,
    support_files,
    take_up_handout,
    take_up_source,
)
from autograder.records.encoding import rebuilder
from autograder.records.facts import Commented, Extended, Marked, Received, Seen
from autograder.records.filed import TIMESTAMP
from autograder.records.gradebook import Basis, Gradebook, Row, open_gradebook
from autograder.records.judgements import judgement
from autograder.records.ledger import ALL, Ledger, require_known_format
from autograder.records.marks import run_of
from autograder.records.settings import course_limits
from autograder.records.standing import standing
from autograder.records.takeup import UNKNOWN, out_of

_WHO = "format 1"
_EARLIER_MARK = re.compile(
    r'An earlier version of this answer was (?:not marked|marked (\S+) of (\S+?))(?:, with the comment "(.*)")?\.',
    re.DOTALL,
)


@dataclass(frozen=True)
class _Old:
    """One student's result file."""

    receipt: Received
    problem_set: str
    result: Result


def _migrate_limits(ledger: Ledger) -> None:
    if (path := ledger.course.records / "limits.json").exists():
        limits = kinds.LimitsSet(course_limits(ledger.course))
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
    _migrate_limits(ledger)


def _bring_in(ledger: Ledger, deadline: Path, handouts: Path, results: Path) -> None:
    students = sorted(results.glob("*.jsonl"))
    for path in students:
        _read(ledger, path)  # so that a newer format is refused before anything is done
    take_up_source(ledger)
    for path in sorted(handouts.glob("*.ipynb")):
        take_up_handout(ledger, path.read_bytes())
    roster = json.loads((results / "roster.json").read_bytes()) if (results / "roster.json").exists() else {}
    for student, name in roster.items():
        ledger.add(kinds.Enrolled(student, name), student, who=_WHO)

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
    for path in students:
        _retire_stray_timestamp(ledger, _read(ledger, path).receipt)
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
            ledger.add(extension, who, who=_WHO)
        else:
            ledger.add(kinds.Promised(who, extension), who=_WHO)


def _work(ledger: Ledger, old: _Old, *, is_current: bool) -> None:
    course, receipt, student = ledger.course, old.receipt, old.receipt.student
    earlier = sorted(course.earlier(ledger.name, student).glob("*.ipynb"), key=lambda path: path.stat().st_mtime)
    for path in earlier:
        if (file := ledger.keep(path.read_bytes())) != receipt.file:
            ledger.add(Received(student, file, path.name, Origin(), is_superseded=True), student, who=_WHO)
    for path in course.submitted(ledger.name, student).parent.rglob("*"):
        if path.is_file() and not path.is_symlink() and digest(path.read_bytes()) == receipt.file:
            ledger.keep(path.read_bytes())
    if receipt.file == digest(b""):
        receipt = replace(receipt, problem=old.result.unreadable)
    ledger.add(receipt, student, who=_WHO)
    judged = judgement(ledger, receipt.file, old.result, setting="")
    ledger.add(judged if is_current else replace(judged, edition=old.problem_set), student, who=_WHO)


def _marks(ledger: Ledger, gradebook: Gradebook, old: _Old) -> None:
    student, edition = old.receipt.student, current_edition(ledger)
    bases = _bases(gradebook, student)
    if not bases:
        return  # any marks were made under stock nbgrader, and are taken up as such
    state = gradebook.state(student)
    seen = Seen(run_of(next(iter(bases.values()))[0], edition))
    doubts = {name: reason.cause for name, (*_, text) in bases.items() if (reason := _reason(text))}
    answers = {each.grade_id: each.answer_id or each.grade_id for each in old.result.questions}
    notes = _earlier_marks(gradebook, student)
    for answer, earlier in notes.items():
        if earlier[3]:
            ledger.add(Commented(answer, UNKNOWN, earlier[3]), student, who=_WHO)
    for name, row in state.grades.items():
        _, points, score, _ = bases[name]
        note = notes.get(answers.get(name, name))
        if note and note[1]:
            ledger.add(Marked(name, UNKNOWN, float(note[1]), float(note[2])), student, who=_WHO)
        is_accepted = row.manual_score is None and not row.needs_marking and row.auto_score == score
        if row.manual_score is not None or row.extra_credit or (is_accepted and (name in doubts or note)):
            worth = out_of(row.manual_score, points, name, edition)
            settles = doubts.get(name, "") if is_accepted else None
            ledger.add(Marked(name, seen, row.manual_score, worth, row.extra_credit, settles), student, who=_WHO)
    for answer, text in state.comments.items():
        ledger.add(Commented(answer, seen, text), student, who=_WHO)

    view = ledger.course.autograded(ledger.name, student)
    shown = digest(view.read_bytes()) if view.exists() else "none"
    query = "UPDATE submitted_notebook SET late_submission_penalty = coalesce(late_submission_penalty, 0) WHERE id = ?"
    gradebook.db.execute(query, (gradebook.submitted_notebook(student),))
    names = [*state.grades, *answers.values()]
    gradebook.remember_rows(student, Basis(shown, dict.fromkeys(names, seen), doubts))


def _require_same(ledger: Ledger, gradebook: Gradebook, old: _Old) -> None:
    """Each score and comment that format 1 would have published must follow from the record too."""
    student = old.receipt.student
    new, state, bases = standing(ledger.facts(student)), gradebook.state(student), _bases(gradebook, student)
    differences = [] if new.attempt and new.attempt.received.file == old.receipt.file else ["the file"]
    if bases and old.result.questions:
        for each in new.questions:
            name = each.worth.grade_id
            if name not in bases or name not in state.grades or each.question is None:
                continue
            file, points, score, _ = bases[name]
            row = state.grades[name]
            # Otherwise format 1 had no final grade either, and was waiting for a regrade.
            is_comparable = (file, points) == (old.receipt.file, each.worth.points) and _same(score, row.auto_score)
            if is_comparable and _old_score(row) is not None and not _same(_old_score(row), each.score):
                differences.append(name)
            if is_comparable and state.comments.get(name, "") != new.comments.get(name, ""):
                differences.append(f"the comment on {name}")
    if differences:
        raise CourseError(
            f"Cannot upgrade {ledger.name}: for {student}, the new record would differ in {', '.join(differences)}. "
            f"Nothing was changed. Run `mlr grade {ledger.name}` with version 0.1.0, then try again."
        )


def _old_score(row: Row) -> float | None:
    if row.needs_marking and row.manual_score is None:
        return None
    score = row.auto_score if row.manual_score is None else row.manual_score
    return None if score is None else score + (row.extra_credit or 0)


def _same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < 1e-9


def _published(ledger: Ledger) -> None:
    """So that any final grade which the upgrade changes is listed."""
    path = ledger.course.results(ledger.name) / "grades.csv"
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                if all(re.fullmatch(r"\d+(\.\d+)?", row.get(column) or "") for column in ("score", "max_score")):
                    ledger.add(kinds.Published(float(row["score"]), float(row["max_score"])), row["student"], who=_WHO)


def _read(ledger: Ledger, path: Path) -> _Old:
    first, _, second = path.read_text(encoding="utf-8").partition("\n")
    header = json.loads(first)
    require_known_format(ledger.course, header["format"])
    old, fields = header["receipt"], json.loads(second)
    questions = [
        Question(
            each["grade_id"],
            each["points"],
            each["by_hand"],
            rebuilder(Verdict | None)(each["verdict"]),
            each["answer_id"],
            is_blank=bool(each["verdict"]) and each["verdict"]["outcome"] == "not attempted",
            doubt=_reason(each["doubt"]),
        )
        for each in fields["questions"]
    ]
    result = Result(
        fields["unreadable"],
        is_other_notebook=fields["unreadable"].startswith(f"The notebook is not {ledger.name}."),
        questions=questions,
        cells=[_with_failure(cell) for cell in rebuilder(Sequence[ShownCell])(fields["cells"])],
        repairs=[each for each in fields["repairs"] if each != old["caveat"]],
        data_id=fields["data_id"],
    )
    origin = _origin(old["origin"], old["file"])
    receipt = Received(old["student"], old["digest"], old["file"], origin, _reason(old["caveat"]))
    return _Old(receipt, old["problem_set"], result)


def _with_failure(cell: ShownCell) -> ShownCell:
    """Format 1 noted a failure only as a last piece of output."""
    media_type, last = cell.outputs[-1] if cell.outputs else ("", "")
    is_note = re.match(r"Code in this cell |\w*(Error|Exception|Interrupt|Exit)\b", last)
    return replace(cell, has_failed=media_type == "text/plain" and bool(is_note))


def _origin(old: dict[str, Any], path: str) -> Origin:
    """Format 1 did not say which system a file came from, but each leaves its own traces."""
    origin, parts = Origin(**old), path.split("/")
    if "_assignsubmission_" in origin.reply:
        return replace(origin, system=System.MOODLE)
    if origin.reply:
        uploaded = next((part.removeprefix(origin.reply) for part in parts if part.startswith(origin.reply)), "")
        is_anonymous = origin.reply.removeprefix("LATE_").startswith("anon_")
        return replace(origin, system=System.CANVAS, returned_as=uploaded, is_anonymous=is_anonymous)
    if re.search(r"[+-]\d\d:\d\d$", origin.time):
        return replace(origin, system=System.NBGRADER)
    if origin.time or origin.unread_time:
        return replace(origin, system=System.BLACKBOARD if "_attempt_" in path else System.BRIGHTSPACE)
    return origin


def _reason(sentence: str) -> Reason | None:
    if not sentence:
        return None
    for cause, template in SENTENCES.items():
        if match := re.fullmatch(re.escape(template).replace(r"\{\}", "(.*)"), sentence, re.DOTALL):
            return Reason(cause, match.groups())
    raise ValueError(sentence)


def _bases(gradebook: Gradebook, student: str) -> dict[str, tuple[str, float, float | None, str]]:
    """For each question: the file, the points, the automatic score and the doubt that its mark was given for."""
    query = "SELECT grade_id, file_digest, points, score, doubt FROM mlr_basis WHERE assignment = ? AND student = ?"
    rows = gradebook.db.execute(query, (gradebook.name, student)) if gradebook.has_table("mlr_basis") else ()
    return {name: tuple(rest) for name, *rest in rows}


def _earlier_marks(gradebook: Gradebook, student: str) -> dict[str, re.Match[str]]:
    query = (
        "SELECT name, auto_comment FROM comment JOIN base_cell ON base_cell.id = cell_id WHERE comment.notebook_id = ?"
    )
    rows = gradebook.db.execute(query, (gradebook.submitted_notebook(student),))
    return {name: match for name, note in rows if (match := _EARLIER_MARK.fullmatch(note or ""))}


def _old_digests(ledger: Ledger) -> set[str]:
    """What format 1 would call the problem set as it now stands, with or without exercises that it never uses."""
    course, name = ledger.course, ledger.name
    release = course.release(name)
    handout = release.read_bytes() if release.exists() else ledger.file(current_edition(ledger).handout)
    assignment, files = read_assignment(name, course.source(name).read_bytes(), handout), support_files(course, name)
    cells = [(part.grade_id, part.role, part.points, part.source, part.handout.source) for part in assignment.parts]
    modules = ([path.read_bytes() for path in course.own_exercises()], own_exercises_in(course, assignment))
    return {digest(repr((cells, sorted(files.items()), each))) for each in modules}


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
    target = next(each for each in _names(course.records / "format-1" / place) if not each.exists())
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)


def _names(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_name(f"{path.name}.{number}") for number in range(2, 1000))
