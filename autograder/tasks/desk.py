"""What the marking desk can be asked. Reading never waits for the course's lock, and each change is stored at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from autograder.common.errors import CourseError
from autograder.marking.entries import Answer, MarkEntry, answers_of, handle_of, read_entry, record
from autograder.marking.rubric_editing import edit_rubric
from autograder.marking.sheets import Json, answer_sheet, answer_state, notebook_sheet, question_sheet, rubric_revision
from autograder.records.directory import bare
from autograder.records.scores import whole_file_question
from autograder.records.standing import Standing, Status
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger, reading
from autograder.sync.source import current_assignment, has_source_changed
from autograder.tasks.people import find_in
from autograder.tasks.term import open_term

DOUBTS = " doubts"  # no grade id has a space


class Refused(Exception):
    """The page's request does not fit the record as it now stands, so asking again will not help."""


class Desk:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name
        self._secret = course.secret()
        #: By each student's key, with the version of the facts that it came from.
        self._standings: dict[str, tuple[str, Standing]] = {}
        #: The id that each handle stands for.
        self._students: dict[str, str] = {}

    def answers(self, ledger: Ledger) -> dict[str, dict[str, Answer]]:
        """By handle, in the order of marking, and then by question. A team's notebook is here once."""
        by_handle: dict[str, dict[str, Answer]] = {}
        for key, version in ledger.versions().items():
            if self._standings.get(key, ("",))[0] != version:
                self._standings[key] = version, ledger.standing(key)
                # A packet may be from before this student had a teammate or a second id.
                ids = {form for student_id in ledger.directory.ids(key) for form in (student_id, bare(student_id))}
                self._students |= {self._handle(student_id): student_id for student_id in ids}
            standing = self._standings[key][1]
            if _is_for_marking(standing) and not standing.person.is_group and (answers := answers_of(standing)):
                by_handle.setdefault(self._handle(standing.marks_filed_under), answers)
        return dict(sorted(by_handle.items()))

    def answer_of(self, ledger: Ledger, handle: str, question: str) -> Answer | None:
        """As it stands this moment. `answers` must have been asked first."""
        if handle not in self._students:
            return None
        return answers_of(ledger.standing(self._students[handle])).get(question)

    def require_graded(self, ledger: Ledger) -> None:
        standings = _standings_of(self.answers(ledger))
        if not standings:
            raise CourseError(f"{self.name} has no work that could be marked. Run `mlr grade {self.name}` first.")
        if any(standing.is_stale for standing in standings):
            raise CourseError(self._regrade_first())

    def has_source_changed(self) -> bool:
        with reading(self.course, self.name) as ledger:
            return has_source_changed(ledger)

    def take_up(self, _: Json) -> None:
        with self._changing():
            pass

    # The page's requests.

    def version(self, _: Json) -> Json:
        """The page asks this every few seconds, to learn whether anything has changed."""
        with reading(self.course, self.name) as ledger:
            return {"version": ledger.last_decisive_fact()}

    def overview(self, _: Json) -> Json:
        with reading(self.course, self.name) as ledger:
            version = ledger.last_decisive_fact()
            everyone, assignment = self.answers(ledger), current_assignment(ledger)
            whole_file = whole_file_question(ledger.edition)
            has_unreadable = any(whole_file.grade_id in answers for answers in everyone.values())
            causes: dict[str, str] = {}
            sheets, queues = [], {DOUBTS: list[tuple[str, str, bool]]()}
            for question in [*ledger.edition.questions, *([whole_file] if has_unreadable else [])]:
                grade_id = question.grade_id
                own = {handle: answers[grade_id] for handle, answers in everyone.items() if grade_id in answers}
                comments = (answer.entry.comment for answer in own.values() if answer.standing.comments)
                sheets.append(question_sheet(ledger, assignment, question, comments))
                queues[grade_id] = []
                for handle, answer in own.items():
                    is_waiting = answer.scored.score is None
                    if answer.scored.doubt and not (
                        answer.scored.candidates or answer.scored.has_changed_since_marking
                    ):
                        causes[f"{handle} {grade_id}"] = answer.scored.doubt.cause
                    queues[DOUBTS if answer.is_doubt else grade_id].append((handle, grade_id, is_waiting))
        standings = _standings_of(everyone)
        return {
            "name": self.name,
            "version": version,
            "questions": sheets,
            "queues": queues,
            "causes": causes,
            "held": sum(bool(standing.holds) for standing in standings),
            "warning": self._regrade_first() if any(standing.is_stale for standing in standings) else "",
        }

    def answer(self, request: Json) -> Json:
        with reading(self.course, self.name) as ledger:
            answer = self._asked_for(ledger, request)
            sheet = answer_sheet(ledger, current_assignment(ledger), answer, request["handle"])
        members = [member.label for member in answer.standing.team.members if not member.is_group]
        return sheet | {"name": ", ".join(members)}

    def notebook(self, request: Json) -> Json:
        with reading(self.course, self.name) as ledger:
            return notebook_sheet(ledger, self._asked_for(ledger, request))

    def find(self, request: Json) -> Json:
        """The handle of one student's work, by their id or name."""
        with reading(self.course, self.name) as ledger:
            try:
                student = find_in(ledger, str(request.get("text"))[:200], ledger.people())
            except CourseError as problem:
                raise Refused(str(problem)) from None
            standing = ledger.standing(student.key)
        if not _is_for_marking(standing):
            state = "withdrawn" if standing.is_withdrawn else "excused" if standing.attempt else "missing"
            raise Refused(f"{student.label} has nothing to mark in {self.name}: their status is {state}.")
        return {"handle": self._handle(standing.marks_filed_under), "name": student.label}

    def save(self, request: Json) -> Json:
        with self._changing() as ledger:
            version_before = ledger.last_decisive_fact()
            answer = self._asked_for(ledger, request)
            if request.get("rubricRevision") != rubric_revision(answer.question):
                raise Refused("The question's rubric or points have been changed elsewhere.")
            try:
                entry = read_entry(request.get("entry"), answer.question.points)
                if request.get("revision") == answer.revision:
                    record(ledger, answer, entry)
                elif not str(request.get("revision")).startswith(answer.appearance):
                    raise Refused("The answer has changed, or another marker's mark has come in.")
                elif entry != answer.entry:  # if it is the same, it is our own, whose reply was lost
                    raise Refused("It has been marked elsewhere, perhaps in another tab.")
            except (ValueError, CourseError) as problem:
                raise Refused(f"{str(problem)[0].upper()}{str(problem)[1:].rstrip('.')}.") from None
            versions = {"versionBefore": version_before, "version": ledger.last_decisive_fact()}
            return answer_state(self._asked_for(ledger, request)) | versions

    def settle(self, request: Json) -> Json:
        """Settle every doubt that has this one's question and cause: at its automatic score, or at `score`."""
        with self._changing() as ledger:
            first = self._asked_for(ledger, request)
            question, doubt, score = first.question, first.scored.doubt, request.get("score")
            if doubt is None or first.scored.candidates:
                raise Refused("This doubt must be settled by itself.")
            if score is not None and not (type(score) in (int, float) and 0 <= score <= question.points):
                raise Refused(f"A score must be from 0 to {question.points:g}.")
            settled = []
            for handle, answers in self.answers(ledger).items():
                answer = answers.get(question.grade_id)
                if answer is None or answer.scored.score is not None or answer.scored.has_changed_since_marking:
                    continue
                given = answer.scored.automatic if score is None else score
                if answer.scored.doubt and answer.scored.doubt.cause is doubt.cause and given is not None:
                    record(ledger, answer, MarkEntry(score=given, comment=answer.entry.comment))
                    settled.append([handle, given])
        return {"settled": settled}

    def unsettle(self, request: Json) -> Json:
        """Undo `settle`, for the marks that are still as it left them."""
        with self._changing() as ledger:
            for handle, score in request.get("settled", ()):
                answer = self.answer_of(ledger, str(handle), str(request.get("question")))
                if answer and answer.entry.score == score:
                    record(ledger, answer, MarkEntry(comment=answer.entry.comment))
        return {}

    def rubric(self, request: Json) -> Json:
        with self._changing() as ledger:
            question = ledger.edition.question(str(request.get("question")))
            if question is None or not question.by_hand:
                raise Refused("This question has no rubric.")
            if rubric_revision(question) != request.get("revision"):
                raise Refused("It has been changed elsewhere. Saving again will replace that change.")
            try:
                edit_rubric(ledger, question, request.get("items"))
            except CourseError as problem:
                raise Refused(str(problem)) from None
        return {}

    def _handle(self, student: str) -> str:
        return handle_of(self._secret, self.name, student)

    def _regrade_first(self) -> str:
        return f"{self.name} has changed since it was graded. Run `mlr grade {self.name}` before marking."

    def _asked_for(self, ledger: Ledger, request: Mapping[str, Any]) -> Answer:
        if answer := self.answer_of(ledger, str(request.get("handle")), str(request.get("question"))):
            return answer
        raise Refused("This answer is no longer among those to be marked.")

    @contextmanager
    def _changing(self) -> Iterator[Ledger]:
        """What Formgrader or an edit of the source has changed is stored first, even if the change is then refused."""
        with open_term(self.course, self.name) as term:
            term.ledger.commit()
            yield term.ledger
            term.ledger.commit()


def _is_for_marking(standing: Standing) -> bool:
    return standing.attempt is not None and standing.status not in (Status.OUT, Status.EXCUSED)


def _standings_of(everyone: Mapping[str, Mapping[str, Answer]]) -> list[Standing]:
    return [next(iter(answers.values())).standing for answers in everyone.values()]
