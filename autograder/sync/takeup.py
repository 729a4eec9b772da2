"""Turn what people changed in the gradebook, through Formgrader or nbgrader's API, into facts."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path

from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.notebooks.bundle import read_notebooks
from autograder.notebooks.cells import Cell, Unreadable, read_cells
from autograder.records.deadlines import deadline
from autograder.records.facts import Commented, DueDate, Edition, Extended, ExtraCredit, Fact, Marked, Named
from autograder.records.marks import UNKNOWN, run_of
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing
from autograder.records.values import Seen
from autograder.storage.ledger import ALL, Ledger
from autograder.sync.filed import filed_attempt
from autograder.sync.gradebook import Gradebook, GradebookEdit, GradeRow, read_interval, stored_time

_WHO = "nbgrader"
#: The seconds by which a file's time may be behind the clock.
_CLOCK_TICK = 0.01


def take_up_gradebook(gradebook: Gradebook, ledger: Ledger) -> list[str]:
    """Record every change, and return the students whose rows have changed. Doing this twice adds nothing."""
    _take_up_due_date(gradebook, ledger)
    take_up_names(gradebook, ledger)
    changed = gradebook.changed_students()
    take_up_students(gradebook, ledger, changed)
    return changed


def take_up_students(gradebook: Gradebook, ledger: Ledger, students: Iterable[str]) -> None:
    for student in students:
        _StudentChanges(gradebook, ledger, student).take_up()


def take_up_names(gradebook: Gradebook, ledger: Ledger) -> dict[str, str]:
    """Record the names that differ from what we wrote, and return them by student."""
    written = gradebook.written_states(ALL)
    changed = {student: name for student, name in gradebook.names().items() if written.get(student) != name}
    for student, name in changed.items():
        first, _, last = name.partition("\n")
        _, basis = gradebook.remembered(ALL, student)
        once = f"{basis.token} {student} {name}"
        ledger.add(Named(student, first, last), id_key(student), everywhere=True, who=_WHO, once=once)
    return changed


def intended_out_of(score: float | None, shown_points: float, grade_id: str, edition: Edition) -> float:
    """What a score is out of. One that is too high for the points that were shown was meant for the source's points."""
    question = edition.question(grade_id)
    if score is not None and question and shown_points < score <= question.points:
        return question.points
    return shown_points


def _take_up_due_date(gradebook: Gradebook, ledger: Ledger) -> None:
    if gradebook.assignment_id is None:
        return
    due = gradebook.due()
    written_due, basis = gradebook.remembered(gradebook.name, ALL)
    if due == (written_due or ""):
        return
    was_assignment_made_again = basis.view not in ("", gradebook.assignment_id)
    if was_assignment_made_again and not due:  # nobody chose to remove the due date
        return

    old_deadline = deadline(ledger.class_facts())
    fact = DueDate(
        due=_in_zone(due, old_deadline.zone or UTC) if due else "",
        is_zone_known=old_deadline.zone is not None and old_deadline.is_zone_known,
    )
    ledger.add(fact, who=_WHO, once=f"{basis.token} {gradebook.name} due {due}")


def _in_zone(stored: str, zone: tzinfo) -> str:
    """One of nbgrader's times, which are in UTC, as a time in this zone followed by the zone's name or offset."""
    time = datetime.fromisoformat(stored).replace(tzinfo=UTC).astimezone(zone)
    zone_name = getattr(zone, "key", None) or f"{time:%z}"
    return f"{time:%Y-%m-%d %H:%M} {zone_name}"


class _StudentChanges:
    """How one student's rows differ from what we last wrote.

    The "view" is the notebook in autograded/ that Formgrader shows. `nbgrader autograde` may have replaced ours.
    """

    def __init__(self, gradebook: Gradebook, ledger: Ledger, student: str) -> None:
        self.gradebook = gradebook
        self.ledger = ledger
        self.student = student
        self.now = gradebook.state(student)
        self.before, self.basis = gradebook.written(student)
        self.view = ledger.course.autograded(ledger.name, student)

    def take_up(self) -> None:
        edited = self.gradebook.edited(self.student)
        for grade_id, row in self.now.grades.items():
            old_row = self.before.grades.get(grade_id, GradeRow())
            was_edited = ("grade", grade_id) in edited
            if row != old_row or was_edited:
                self._take_up_grade(grade_id, old_row, row, was_edited=was_edited)

        changed_comments = {grade_id for table, grade_id in edited if table == "comment"}
        for grade_id in self.now.comments.keys() | self.before.comments.keys():
            if self.now.comments.get(grade_id) != self.before.comments.get(grade_id):
                changed_comments.add(grade_id)
        for grade_id in sorted(changed_comments):
            self._take_up_comment(grade_id)

        if self.now.grades and self.now.extension != self.before.extension:
            self._take_up_extension()

    def _take_up_grade(self, grade_id: str, old_row: GradeRow, row: GradeRow, *, was_edited: bool) -> None:
        """A row may equal what we wrote and still be news: its edit may undo another that has been taken up."""
        edit = self.gradebook.last_edit("grade", self.student, grade_id)
        assert edit
        seen = self._seen_at(edit, grade_id, is_flagged=row.needs_marking)
        recorded = self._recorded_score(grade_id)

        is_extra_changed = row.extra_credit != old_row.extra_credit
        is_extra_put_back = was_edited and recorded and (row.extra_credit or None) != recorded.extra_credit
        if is_extra_changed or is_extra_put_back:
            extra_credit = ExtraCredit(question=grade_id, seen=seen, points=row.extra_credit or 0.0)
            self._add(extra_credit, change=[grade_id, "extra", row.extra_credit], at=edit.at)

        # A person accepts an automatic score by clearing the row's flag. But `nbgrader autograde` clears it too.
        is_flag_by_person = self._is_our_view and self.now.penalty is not None and row.auto_score == old_row.auto_score
        is_flag_the_decision = is_flag_by_person and row.manual_score is None
        is_accepted = is_flag_the_decision and not row.needs_marking
        change: list[object] = [grade_id, row.manual_score, row.extra_credit, is_accepted]

        if row.manual_score == old_row.manual_score:
            is_about_the_mark = (was_edited or is_flag_the_decision) and not is_extra_changed
            if not is_about_the_mark:
                return
            if recorded and recorded.mark and row.manual_score is not None and row.manual_score == recorded.by_marker:
                self._add(recorded.mark, change, at=edit.at)  # the same mark again keeps its rubric items
                return

        out_of = intended_out_of(row.manual_score, edit.out_of, grade_id, self.ledger.edition)
        mark = Marked(
            question=grade_id,
            seen=seen,
            score=row.manual_score,
            out_of=out_of,
            settles=self.basis.doubts.get(grade_id, "") if is_accepted else None,
            or_out_of=self._other_possible_out_of(edit, grade_id, out_of) if row.manual_score else None,
        )
        self._add(mark, change, at=edit.at)

    def _other_possible_out_of(self, edit: GradebookEdit, grade_id: str, out_of: float) -> float | None:
        """The source's points, if they were changed before the edit while the gradebook still showed `out_of`."""
        source = self.ledger.course.source(self.ledger.name)
        if edit.at <= _saved_at(source, later_by=_CLOCK_TICK):
            return None
        question = self.ledger.edition.question(grade_id)
        if question and question.points and out_of not in (question.points, 0):
            return question.points
        return None

    def _take_up_comment(self, grade_id: str) -> None:
        edit = self.gradebook.last_edit("comment", self.student, grade_id)
        if edit is None:  # the whole row has been removed, which does not take the comment back
            return
        text = self.now.comments.get(grade_id, "")
        comment = Commented(answer=grade_id, seen=self._seen_at(edit, grade_id, is_flagged=False), text=text)
        self._add(comment, change=[grade_id, text], at=edit.at)

    def _take_up_extension(self) -> None:
        class_due = deadline(self.ledger.class_facts()).class_due
        if class_due is None:
            return
        length = read_interval(self.now.extension)
        until = (class_due.astimezone(UTC) + length).astimezone(class_due.tzinfo)
        extension = Extended(until.isoformat(" ", "minutes")) if length else Extended()
        self._add(extension, change=[self.now.extension], at="")

    def _add(self, fact: Fact, change: list[object], at: str) -> None:
        """Add the fact, unless this change has been taken up already. `change` has the values that identify it."""
        once = f"{self.basis.token} {self.ledger.name} {self.student} {change} {at}"
        self.ledger.add(fact, id_key(self.student), who=_WHO, at=at, once=once)

    def _seen_at(self, edit: GradebookEdit, grade_id: str, *, is_flagged: bool) -> Seen:
        """What Formgrader showed of this answer when the edit was made."""
        if self._is_our_view or self._is_from_before_view(edit, is_flagged=is_flagged):
            return self.basis.seen.get(grade_id, UNKNOWN)
        return self._seen_in_nbgraders_view(grade_id)

    def _is_from_before_view(self, edit: GradebookEdit, *, is_flagged: bool) -> bool:
        """Whether the edit was made before `nbgrader autograde` replaced the view. That flags any mark it finds."""
        had_earlier_view = bool(self.basis.view) or is_flagged
        if not (had_earlier_view and edit.at and self.view.exists()):
            return False
        return edit.at < _saved_at(self.view)

    def _seen_in_nbgraders_view(self, grade_id: str) -> Seen:
        """The marker saw nbgrader's own run of the file that counts, unless a newer file has since been collected."""
        attempt = filed_attempt(self._standing)
        if attempt is None or not self.ledger.has_file(attempt.received.file):
            return UNKNOWN
        file = attempt.received.file
        if self.view.exists() and not _shows_same_answer(self._view_contents, self.ledger.file(file), grade_id):
            return UNKNOWN
        return Seen(run_of(file, self.ledger.edition))

    def _recorded_score(self, grade_id: str) -> QuestionScore | None:
        for scored in self._standing.questions:
            if scored.question.grade_id == grade_id:
                return scored
        return None

    @cached_property
    def _standing(self) -> Standing:
        """The student's standing before these changes."""
        return self.ledger.standing(id_key(self.student))

    @cached_property
    def _view_contents(self) -> bytes:
        return read_notebooks(self.view.parent, self.ledger.course.notebooks(self.ledger.name))

    @cached_property
    def _is_our_view(self) -> bool:
        if not self.basis.view:
            return False
        return not self.view.exists() or digest(self._view_contents) == self.basis.view


def _saved_at(path: Path, later_by: float = 0) -> str:
    """When a file was saved, in the same form as the time of an edit, so that the two can be compared."""
    return stored_time(datetime.fromtimestamp(path.stat().st_mtime + later_by, UTC)) or ""


def _shows_same_answer(view: bytes, notebook: bytes, grade_id: str) -> bool:
    """A written answer depends on its own cell alone. Any other may depend on all of the student's code."""
    shown = _answer_cells(view)
    filed = _answer_cells(notebook)
    is_written_answer = grade_id in shown and shown[grade_id].kind == "markdown"
    code_ids = [cell_id for cell_id, cell in shown.items() if cell.kind == "code"]
    for cell_id in [grade_id] if is_written_answer else code_ids:
        if cell_id not in filed or shown[cell_id].source.strip() != filed[cell_id].source.strip():
            return False
    return True


def _answer_cells(notebook: bytes) -> dict[str, Cell]:
    try:
        return {cell.grade_id: cell for cell in read_cells(notebook) if cell.nbgrader.get("solution")}
    except Unreadable:
        return {}
