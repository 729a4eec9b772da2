"""Turn what people changed in the gradebook, through Formgrader or nbgrader's API, into facts."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.notebooks.bundle import read_notebooks
from autograder.notebooks.cells import Cell, Unreadable, read_cells
from autograder.records.deadlines import deadline
from autograder.records.facts import Commented, DueDate, Edition, Extended, ExtraCredit, Fact, Marked, Named
from autograder.records.marks import UNKNOWN, run_of
from autograder.records.standing import Standing
from autograder.records.values import Seen
from autograder.storage.ledger import ALL, Ledger
from autograder.sync.filed import filed_attempt
from autograder.sync.gradebook import Gradebook, GradebookEdit, GradeRow, read_interval, stored_time

WHO = "nbgrader"
_CLOCK_TICK = 0.01  # by which a file's time may be behind


def take_up_gradebook(gradebook: Gradebook, ledger: Ledger) -> list[str]:
    """Returns the students whose rows differ from what we wrote. Doing this twice adds nothing."""
    _take_up_due_date(gradebook, ledger)
    take_up_names(gradebook, ledger)
    changed = gradebook.changed_students()
    take_up_students(gradebook, ledger, changed)
    return changed


def take_up_students(gradebook: Gradebook, ledger: Ledger, students: Iterable[str]) -> None:
    for student in students:
        _Changes(gradebook, ledger, student).take_up()


def take_up_names(gradebook: Gradebook, ledger: Ledger) -> dict[str, str]:
    """Returns the names that differ from what we wrote."""
    written = gradebook.written_states(ALL)
    changed = {student: name for student, name in gradebook.names().items() if written.get(student) != name}
    for student, name in changed.items():
        first, _, last = name.partition("\n")
        token = gradebook.remembered(ALL, student)[1].token
        once = f"{token} {student} {name}"
        ledger.add(Named(student, first, last), id_key(student), everywhere=True, who=WHO, once=once)
    return changed


def out_of(score: float | None, shown: float, question: str, edition: Edition) -> float:
    """A score that is too high for the points in the gradebook was meant for those that the source now gives."""
    points = _points(edition, question)
    return points if score is not None and points is not None and shown < score <= points else shown


def _points(edition: Edition, question: str) -> float | None:
    found = edition.question(question)
    return found.points if found else None


def _saved_at(path: Path, later_by: float = 0) -> str:
    """In the form of an edit's time, so that the two compare."""
    return stored_time(datetime.fromtimestamp(path.stat().st_mtime + later_by, UTC)) or ""


def _take_up_due_date(gradebook: Gradebook, ledger: Ledger) -> None:
    written, basis = gradebook.remembered(gradebook.name, ALL)
    due = gradebook.due()
    is_made_afresh = basis.view not in ("", gradebook.ids["assignment"])
    if gradebook.ids["assignment"] is None or due == (written or "") or (is_made_afresh and not due):
        return
    text, before = "", deadline(ledger.class_facts())
    if due:
        zone = before.zone or UTC
        time = datetime.fromisoformat(due).replace(tzinfo=UTC).astimezone(zone)
        text = f"{time:%Y-%m-%d %H:%M} {getattr(zone, 'key', None) or f'{time:%z}'}"
    is_zone_known = before.zone is not None and before.is_zone_known
    ledger.add(DueDate(text, is_zone_known), who=WHO, once=f"{basis.token} {gradebook.name} due {due}")


class _Changes:
    """How one student's rows differ from what we last wrote."""

    def __init__(self, gradebook: Gradebook, ledger: Ledger, student: str) -> None:
        self.gradebook, self.ledger, self.student = gradebook, ledger, student
        self.now = gradebook.state(student)
        self.before, self.basis = gradebook.written(student)
        self.view = ledger.course.autograded(ledger.name, student)

    def take_up(self) -> None:
        edited = self.gradebook.edited(self.student)
        for name, row in self.now.grades.items():
            before = self.before.grades.get(name, GradeRow())
            if row != before or ("grade", name) in edited:
                self._grade(name, before, row, was_edited=("grade", name) in edited)
        changed_comments = {name for name, _ in self.now.comments.items() ^ self.before.comments.items()}
        for name in sorted(changed_comments | {name for table, name in edited if table == "comment"}):
            if edit := self.gradebook.edit("comment", self.student, name):  # a row that was removed takes nothing back
                text = self.now.comments.get(name, "")
                self._add(Commented(name, self._seen(name, edit, is_flagged=False), text), [name, text], edit)
        if self.now.grades and self.now.extension != self.before.extension:
            self._extension()

    def _grade(self, name: str, before: GradeRow, row: GradeRow, *, was_edited: bool) -> None:
        """An edit may have put back the very value that we wrote, after another had been taken up."""
        edit = self.gradebook.edit("grade", self.student, name)
        assert edit
        seen = self._seen(name, edit, is_flagged=row.needs_marking)
        scored = next((scored for scored in self._standing.questions if scored.question.grade_id == name), None)
        is_extra_changed = row.extra_credit != before.extra_credit
        if is_extra_changed or (was_edited and scored and (row.extra_credit or None) != scored.extra_credit):
            self._add(ExtraCredit(name, seen, row.extra_credit or 0.0), [name, "extra", row.extra_credit], edit)

        # Stock autograde also clears the flag, and that is no person's word.
        is_flag_by_person = self._is_our_view and self.now.penalty is not None and row.auto_score == before.auto_score
        is_accepted = is_flag_by_person and row.manual_score is None and not row.needs_marking
        change: list[object] = [name, row.manual_score, row.extra_credit, is_accepted]
        if row.manual_score == before.manual_score:
            is_flag_changed = is_flag_by_person and row.manual_score is None
            if is_extra_changed or not (was_edited or is_flag_changed):
                return
            if scored and scored.mark and row.manual_score is not None and row.manual_score == scored.by_marker:
                return self._add(scored.mark, change, edit)  # which keeps its rubric items
        mark = Marked(
            question=name,
            seen=seen,
            score=row.manual_score,
            out_of=out_of(row.manual_score, edit.out_of, name, self.ledger.edition),
            settles=self.basis.doubts.get(name, "") if is_accepted else None,
        )
        if mark.score and (points := self._points_since(edit, name)) and mark.out_of not in (points, 0):
            mark = replace(mark, or_out_of=points)
        self._add(mark, change, edit)

    def _points_since(self, edit: GradebookEdit, name: str) -> float | None:
        """What the source made the question worth, if it was saved before the edit."""
        if edit.at <= _saved_at(self.ledger.course.source(self.ledger.name), _CLOCK_TICK):
            return None
        return _points(self.ledger.edition, name)

    def _extension(self) -> None:
        length, due = read_interval(self.now.extension), deadline(self.ledger.class_facts()).class_due
        if due:
            until = (due.astimezone(UTC) + length).astimezone(due.tzinfo).isoformat(" ", "minutes")
            self._add(Extended(until) if length else Extended(), [self.now.extension], None)

    def _add(self, fact: Fact, change: list[object], edit: GradebookEdit | None) -> None:
        at = edit.at if edit else ""
        once = f"{self.basis.token} {self.ledger.name} {self.student} {change} {at}"
        self.ledger.add(fact, id_key(self.student), who=WHO, at=at, once=once)

    def _seen(self, name: str, edit: GradebookEdit, *, is_flagged: bool) -> Seen:
        """What Formgrader showed when the edit was made. Stock autograde flags a mark that was there before it ran."""
        if self._is_our_view:
            return self.basis.seen.get(name, UNKNOWN)
        if self.view.exists() and edit.at and (self.basis.view or is_flagged) and edit.at < _saved_at(self.view):
            return self.basis.seen.get(name, UNKNOWN)
        return self._seen_in_stock_view(name)

    def _seen_in_stock_view(self, name: str) -> Seen:
        """The marker saw stock nbgrader's run of the file that counts, unless a newer one has since been collected."""
        attempt = filed_attempt(self._standing)
        if attempt is None or not self.ledger.has_file(attempt.received.file):
            return UNKNOWN
        if self.view.exists():
            shown, filed = _answers(self._shown), _answers(self.ledger.file(attempt.received.file))
            is_essay = name in shown and shown[name].kind == "markdown"
            bearing = [name] if is_essay else [other for other, cell in shown.items() if cell.kind == "code"]
            if any(cell not in filed or shown[cell].source.strip() != filed[cell].source.strip() for cell in bearing):
                return UNKNOWN
        return Seen(run_of(attempt.received.file, self.ledger.edition))

    @cached_property
    def _standing(self) -> Standing:
        """As it was before these changes."""
        return self.ledger.standing(id_key(self.student))

    @cached_property
    def _shown(self) -> bytes:
        """What Formgrader shows."""
        return read_notebooks(self.view.parent, self.ledger.course.notebooks(self.ledger.name))

    @cached_property
    def _is_our_view(self) -> bool:
        return bool(self.basis.view) and (not self.view.exists() or digest(self._shown) == self.basis.view)


def _answers(notebook: bytes) -> dict[str, Cell]:
    try:
        return {cell.grade_id: cell for cell in read_cells(notebook) if cell.nbgrader.get("solution")}
    except Unreadable:
        return {}
