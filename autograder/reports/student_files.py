"""Write one student's views: their folders in submitted/, autograded/ and feedback/, and their rows in the gradebook.

Every member of a team gets feedback. The work itself goes to Formgrader once, under the id of the team's holder.
"""

import shutil
from collections.abc import Mapping, Sequence

from autograder.common.files import digest, write_whole
from autograder.common.ids import id_key
from autograder.notebooks.bundle import write_notebooks
from autograder.records.facts import Enrolled, Named, Received, every, latest
from autograder.records.standing import Standing, Status
from autograder.records.values import SavedCell
from autograder.reports.autograded import as_notebooks
from autograder.reports.feedback import feedback_page, graded_cells
from autograder.reports.summary import earlier_marks, summarise
from autograder.reports.views import View, pages_signature
from autograder.storage.ledger import Ledger
from autograder.sync import filed, rows
from autograder.sync.gradebook import Gradebook
from autograder.sync.source import current_assignment
from autograder.sync.takeup import take_up_students


class StudentFiles:
    def __init__(
        self, ledger: Ledger, gradebook: Gradebook, views: Mapping[str, View], taken_up: Mapping[str, str]
    ) -> None:
        self.ledger, self.gradebook = ledger, gradebook
        self.course, self.name = ledger.course, ledger.name
        self.notices: list[str] = []
        self._had_views = {view.student for view in views.values() if view.summary}
        self._were_filed = {view.student for view in views.values() if view.filed}
        # Stock `collect` may spell a folder's name in its own way.
        self._folders = {id_key(folder): folder for folder in taken_up}
        self._signatures = {id_key(folder): signature for folder, signature in taken_up.items()}

    def signature_when_read(self, student: str) -> str:
        return self._signatures.get(id_key(student), "")

    def write(self, key: str, version: str) -> tuple[Standing, View]:
        """Call this within a transaction of the gradebook."""
        now = self.ledger.standing(key)
        # Such as an anonymous id, and then their own.
        spellings = {receipt.student for receipt in every(Received, now.team.facts_of(now.person))}
        spellings |= {self._folder(spelling) for spelling in spellings}
        if marked := [spelling for spelling in spellings if self.gradebook.has_changed(spelling)]:
            take_up_students(self.gradebook, self.ledger, marked)
            now = self.ledger.standing(key)
        student, is_out = now.person.student, now.status is Status.OUT
        for spelling in spellings - {student}:
            self.remove(spelling, with_submitted=id_key(spelling) != id_key(student))

        was_filed = self._write_filed(now)
        cells = graded_cells(self.ledger, now)
        if now.is_holder and not is_out:
            self._write_work(now, cells)
        elif spellings or student in self._were_filed:
            self._remove_work(student)
        is_in_results = not is_out and not now.person.is_group
        if is_in_results and now.attempt:
            write_whole(self.course.feedback(self.name, student), feedback_page(self.ledger, now))
        elif spellings or student in self._had_views:
            self._remove_feedback(student)
        view = View(
            student=student,
            version=version,
            filed=self._signature_now(student) if was_filed else "not taken up",
            pages=pages_signature(self.course, self.name, student),
            rows=self.gradebook.written(student)[1].token,
            summary=summarise(now, cells) if is_in_results else None,
        )
        return now, view

    def remove(self, student: str, *, with_submitted: bool) -> None:
        """For an id that the results no longer show. Call this within a transaction of the gradebook."""
        self._remove_work(student)
        self._remove_feedback(student)
        if with_submitted:
            self._remove_filed(student)

    def _remove_feedback(self, student: str) -> None:
        path = self.course.feedback(self.name, student)
        path.unlink(missing_ok=True)
        filed.remove_if_empty(path.parent)

    def _folder(self, student: str) -> str:
        return self._folders.get(id_key(student), student)

    def _signature_now(self, student: str) -> str:
        return filed.signature(self.course.submitted(self.name, self._folder(student)).parent)

    def _is_as_read(self, student: str) -> bool:
        """False if something has been collected since the folder was read. The next command takes that up."""
        return self._signature_now(student) == self.signature_when_read(student)

    def _write_filed(self, now: Standing) -> bool:
        """False if the folder must first be read again."""
        student, attempt = now.person.student, filed.filed_attempt(now)
        if not now.own_attempts and student not in self._were_filed:
            return True
        if not self._is_as_read(student):
            return False
        if attempt is None or now.status is Status.OUT:
            self._remove_filed(student)
            filed.write_earlier(self.ledger, student, now.own_attempts)
            return True
        if student in self._were_filed and not self.signature_when_read(student):
            self.notices.append(
                f"submitted/{student}/{self.name} was gone, and has been restored. "
                "To take a student out, use `mlr withdraw`."
            )
        filed.write_filed(self.ledger, now, attempt, self._folder(student))
        return True

    def _write_work(self, now: Standing, cells: Sequence[SavedCell]) -> None:
        """The gradebook's rows, and the notebook that Formgrader shows with them."""
        assert now.attempt and now.timing
        student, judged = now.person.student, now.attempt.judged
        if judged and not judged.result.unreadable:
            path = self.course.autograded(self.name, student)
            notebook = as_notebooks(now, cells, current_assignment(self.ledger))
            write_notebooks(path, notebook)
            filed.write_timestamp(path.parent, now.timing.origin, now.deadline.zone)
            rows.write_submission(self.gradebook, now, digest(notebook), earlier_marks(now))
            facts = now.team.facts_of(now.person)
            has_listed_name = any(enrolment.name for enrolment in every(Enrolled, facts))
            has_listed_name |= bool(self.ledger.directory.name(now.person.key))
            rows.write_name(self.gradebook, now, latest(Named, facts), is_from_roster=has_listed_name)
            return
        _, basis = self.gradebook.written(student)
        if now.result.unreadable and basis.view:  # the gradebook could show that only as a 0
            self._remove_work(student)
        else:  # any rows are stock nbgrader's, or wait for `mlr grade`
            self.gradebook.remember_rows(student, basis)

    def _remove_filed(self, student: str) -> None:
        if self._is_as_read(student):
            filed.remove_filed(self.ledger, self._folder(student))
            self._signatures.pop(id_key(student), None)

    def _remove_work(self, student: str) -> None:
        rows.remove_submission(self.gradebook, student)
        folder = self.course.autograded(self.name, student).parent
        shutil.rmtree(folder, ignore_errors=True)
        filed.remove_if_empty(folder)
