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

#: No folder has this signature, so the next command reads the folder again.
_READ_AGAIN = "not taken up"


class StudentFiles:
    """Call `write` and `remove` within a transaction of the gradebook."""

    def __init__(
        self,
        ledger: Ledger,
        gradebook: Gradebook,
        old_views: Mapping[str, View],
        submitted_signatures: Mapping[str, str],
    ) -> None:
        """`submitted_signatures` has the signature of each folder in submitted/, from when this command read it."""
        self.ledger = ledger
        self.gradebook = gradebook
        self.course = ledger.course
        self.name = ledger.name
        self.notices: list[str] = []
        # The ids that were in the results, and those that had a folder in submitted/, when we last published.
        self._were_in_results = {view.student for view in old_views.values() if view.summary}
        self._were_in_submitted = {view.student for view in old_views.values() if view.filed}
        # `nbgrader collect` may spell an id in its own way when it names the folder.
        self._folder_names = {id_key(folder): folder for folder in submitted_signatures}
        self._signatures = {id_key(folder): signature for folder, signature in submitted_signatures.items()}

    def signature_when_read(self, student: str) -> str:
        """The signature that the student's folder in submitted/ had when this command read it. Empty if it had none."""
        return self._signatures.get(id_key(student), "")

    def write(self, key: str, version: str) -> tuple[Standing, View]:
        """Returns the standing that the views now show, and a description of what was written."""
        standing = self.ledger.standing(key)
        upload_ids = self._upload_ids(standing)
        # Someone may have entered a mark in Formgrader a moment ago. It must be recorded before we overwrite it.
        edited_ids = [upload_id for upload_id in upload_ids if self.gradebook.has_changed(upload_id)]
        if edited_ids:
            take_up_students(self.gradebook, self.ledger, edited_ids)
            standing = self.ledger.standing(key)

        student = standing.person.student
        for other_id in upload_ids - {student}:
            self.remove(other_id, with_submitted=id_key(other_id) != id_key(student))

        is_submitted_current = self._write_submitted(standing)

        # Removing costs time, so it is not tried for a student who can have nothing to remove.
        has_uploaded = bool(upload_ids)
        is_in_class = standing.status is not Status.OUT
        cells = graded_cells(self.ledger, standing)
        if is_in_class and standing.is_holder:
            self._write_for_formgrader(standing, cells)
        elif has_uploaded or student in self._were_in_submitted:
            self._remove_from_formgrader(student)

        is_in_results = is_in_class and not standing.person.is_group
        if is_in_results and standing.attempt:
            write_whole(self.course.feedback(self.name, student), feedback_page(self.ledger, standing))
        elif has_uploaded or student in self._were_in_results:
            self._remove_feedback(student)

        _, basis = self.gradebook.written(student)
        view = View(
            student=student,
            version=version,
            filed=self._signature_now(student) if is_submitted_current else _READ_AGAIN,
            pages=pages_signature(self.course, self.name, student),
            rows=basis.token,
            summary=summarise(standing, cells) if is_in_results else None,
        )
        return standing, view

    def remove(self, student: str, *, with_submitted: bool) -> None:
        """Remove the views of an id that the results no longer show."""
        self._remove_from_formgrader(student)
        self._remove_feedback(student)
        if with_submitted:
            self._remove_submitted(student)

    def _upload_ids(self, standing: Standing) -> set[str]:
        """Every id that this person's work has come with, such as an anonymous id and later their own."""
        facts = standing.team.facts_of(standing.person)
        ids = {received.student for received in every(Received, facts)}
        return ids | {self._folder_name(student) for student in ids}

    def _remove_feedback(self, student: str) -> None:
        path = self.course.feedback(self.name, student)
        path.unlink(missing_ok=True)
        filed.remove_if_empty(path.parent)

    # The folder in submitted/.

    def _write_submitted(self, standing: Standing) -> bool:
        """Returns False, and writes nothing, if the folder has changed since it was read."""
        student = standing.person.student
        had_folder = student in self._were_in_submitted
        if not standing.own_attempts and not had_folder:
            return True
        if self._has_changed_since_read(student):
            return False
        attempt = filed.filed_attempt(standing)
        if attempt is None or standing.status is Status.OUT:
            self._remove_submitted(student)
            filed.write_earlier(self.ledger, student, standing.own_attempts)
            return True
        if had_folder and not self.signature_when_read(student):
            self.notices.append(
                f"submitted/{student}/{self.name} was gone, and has been restored. "
                "To take a student out, use `mlr withdraw`."
            )
        filed.write_filed(self.ledger, standing, attempt, self._folder_name(student))
        return True

    def _remove_submitted(self, student: str) -> None:
        if not self._has_changed_since_read(student):
            filed.remove_filed(self.ledger, self._folder_name(student))
            self._signatures.pop(id_key(student), None)

    def _has_changed_since_read(self, student: str) -> bool:
        """If so, new work may have been collected. The folder is then left alone, for the next command to read."""
        return self._signature_now(student) != self.signature_when_read(student)

    def _signature_now(self, student: str) -> str:
        return filed.signature(self.course.submitted(self.name, self._folder_name(student)).parent)

    def _folder_name(self, student: str) -> str:
        return self._folder_names.get(id_key(student), student)

    # What Formgrader shows: the rows in the gradebook, and the notebook in autograded/.

    def _write_for_formgrader(self, standing: Standing, cells: Sequence[SavedCell]) -> None:
        assert standing.attempt
        judged = standing.attempt.judged
        if judged and not judged.result.unreadable:
            self._write_checked_work(standing, cells)
            return
        student = standing.person.student
        _, basis = self.gradebook.written(student)
        are_our_rows = bool(basis.view)
        if standing.result.unreadable and are_our_rows:  # the gradebook could show an unreadable file only as a 0
            self._remove_from_formgrader(student)
        else:  # any rows are nbgrader's own, or wait for `mlr grade`
            self.gradebook.remember_rows(student, basis)

    def _write_checked_work(self, standing: Standing, cells: Sequence[SavedCell]) -> None:
        assert standing.timing
        path = self.course.autograded(self.name, standing.person.student)
        notebook = as_notebooks(standing, cells, current_assignment(self.ledger))
        write_notebooks(path, notebook)
        filed.write_timestamp(path.parent, standing.timing.origin, standing.deadline.zone)
        rows.write_submission(self.gradebook, standing, digest(notebook), earlier_marks(standing))

        facts = standing.team.facts_of(standing.person)
        is_named_in_roster = any(enrolment.name for enrolment in every(Enrolled, facts))
        is_named_in_directory = bool(self.ledger.directory.name(standing.person.key))
        is_from_roster = is_named_in_roster or is_named_in_directory
        rows.write_name(self.gradebook, standing, latest(Named, facts), is_from_roster=is_from_roster)

    def _remove_from_formgrader(self, student: str) -> None:
        rows.remove_submission(self.gradebook, student)
        folder = self.course.autograded(self.name, student).parent
        shutil.rmtree(folder, ignore_errors=True)
        filed.remove_if_empty(folder)
