"""The requests that the marking desk answers. Reading never waits for the course's lock. A change is stored at once.

The page knows a student's work by a handle, which does not show who the student is.
"""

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
from autograder.records.values import EditionQuestion
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger, reading
from autograder.sync.source import current_assignment, has_source_changed
from autograder.tasks.people import find_among
from autograder.tasks.problem_set import open_problem_set

#: The name of the queue of doubts. The other queues are named by grade ids, which have no spaces.
DOUBTS = " doubts"
_LONGEST_SEARCH = 200

#: By handle, in the order of marking, and then by grade id.
ClassAnswers = dict[str, dict[str, Answer]]


class Refused(Exception):
    """The page's request does not fit the record as it now stands, so asking again will not help."""


class Desk:
    def __init__(self, course: Course, name: str) -> None:
        self.course = course
        self.name = name
        self._secret = course.secret()
        #: By each student's key, with the version of the facts that it came from.
        self._cached_standings: dict[str, tuple[str, Standing]] = {}
        self._ids_by_handle: dict[str, str] = {}

    def answers(self, ledger: Ledger) -> ClassAnswers:
        """Every answer that could be marked. A team's notebook is here once."""
        by_handle: ClassAnswers = {}
        for key, version in ledger.versions().items():
            standing = self._standing(ledger, key, version)
            if not _is_for_marking(standing) or standing.person.is_group:
                continue
            if answers := answers_of(standing):
                by_handle.setdefault(self._handle(standing.marks_filed_under), answers)
        return dict(sorted(by_handle.items()))

    def answer_of(self, ledger: Ledger, handle: str, question: str) -> Answer | None:
        """One answer, as the record has it now. Call `answers` first, since that is how the desk learns the handles."""
        if handle not in self._ids_by_handle:
            return None
        standing = ledger.standing(self._ids_by_handle[handle])
        return answers_of(standing).get(question)

    def require_graded(self, ledger: Ledger) -> None:
        standings = _standings_of(self.answers(ledger))
        if not standings:
            raise CourseError(f"{self.name} has no work that could be marked. Run `mlr grade {self.name}` first.")
        if any(standing.is_stale for standing in standings):
            raise CourseError(regrade_message(self.name))

    def has_source_changed(self) -> bool:
        with reading(self.course, self.name) as ledger:
            return has_source_changed(ledger)

    def record_outside_changes(self) -> None:
        """Store what has been changed in the source or in Formgrader."""
        with self._changing():
            pass

    # The page's requests.

    def version(self, _: Json) -> Json:
        """The page asks this every few seconds, to learn whether anything has changed."""
        with reading(self.course, self.name) as ledger:
            return {"version": ledger.last_decisive_fact()}

    def overview(self, _: Json) -> Json:
        """The questions, and a queue of answers for each. Answers with a doubt are in a queue of their own."""
        sheets = []
        queues: dict[str, list[tuple[str, str, bool]]] = {DOUBTS: []}
        causes: dict[str, str] = {}
        with reading(self.course, self.name) as ledger:
            version = ledger.last_decisive_fact()
            class_answers = self.answers(ledger)
            assignment = current_assignment(ledger)
            for question in _questions_to_mark(ledger, class_answers):
                grade_id = question.grade_id
                answers = answers_to(grade_id, class_answers)
                comments = (answer.entry.comment for answer in answers.values() if answer.standing.comments)
                sheets.append(question_sheet(ledger, assignment, question, comments))
                queues[grade_id] = []
                for handle, answer in answers.items():
                    is_waiting = answer.scored.score is None
                    queue = queues[DOUBTS if answer.is_doubt else grade_id]
                    queue.append((handle, grade_id, is_waiting))
                    if cause := _cause_to_settle_together(answer):
                        causes[f"{handle} {grade_id}"] = cause
        standings = _standings_of(class_answers)
        is_stale = any(standing.is_stale for standing in standings)
        return {
            "name": self.name,
            "version": version,
            "questions": sheets,
            "queues": queues,
            "causes": causes,
            "held": sum(bool(standing.holds) for standing in standings),
            "warning": regrade_message(self.name) if is_stale else "",
        }

    def answer(self, request: Json) -> Json:
        with reading(self.course, self.name) as ledger:
            answer = self._requested_answer(ledger, request)
            sheet = answer_sheet(ledger, current_assignment(ledger), answer, request["handle"])
        members = [member.label for member in answer.standing.team.members if not member.is_group]
        return sheet | {"name": ", ".join(members)}

    def notebook(self, request: Json) -> Json:
        with reading(self.course, self.name) as ledger:
            return notebook_sheet(ledger, self._requested_answer(ledger, request))

    def find(self, request: Json) -> Json:
        """The handle of one student's work, by their id or name."""
        text = str(request.get("text"))[:_LONGEST_SEARCH]
        with reading(self.course, self.name) as ledger:
            try:
                student = find_among(ledger, text, ledger.people())
            except CourseError as problem:
                raise Refused(str(problem)) from None
            standing = ledger.standing(student.key)
        if not _is_for_marking(standing):
            status = _why_not_for_marking(standing)
            raise Refused(f"{student.label} has nothing to mark in {self.name}: their status is {status}.")
        return {"handle": self._handle(standing.marks_filed_under), "name": student.label}

    def save(self, request: Json) -> Json:
        """Store the mark and the comment for one answer, unless it has changed since the page loaded it."""
        with self._changing() as ledger:
            version_before = ledger.last_decisive_fact()
            answer = self._requested_answer(ledger, request)
            if request.get("rubricRevision") != rubric_revision(answer.question):
                raise Refused("The question's rubric or points have been changed elsewhere.")
            try:
                entry = read_entry(request.get("entry"), answer.question.points)
                if request.get("revision") == answer.revision:
                    record(ledger, answer, entry)
                elif not str(request.get("revision")).startswith(answer.appearance):
                    raise Refused("The answer has changed, or another marker's mark has come in.")
                elif entry != answer.entry:  # an equal entry is this page's own, sent again because a reply was lost
                    raise Refused("It has been marked elsewhere, perhaps in another tab.")
            except (ValueError, CourseError) as problem:
                raise Refused(_as_sentence(str(problem))) from None
            versions = {"versionBefore": version_before, "version": ledger.last_decisive_fact()}
            return answer_state(self._requested_answer(ledger, request)) | versions

    def settle(self, request: Json) -> Json:
        """Settle every doubt that has this one's question and cause: at its automatic score, or at `score`."""
        with self._changing() as ledger:
            example = self._requested_answer(ledger, request)
            question = example.question
            doubt = example.scored.doubt
            if doubt is None or example.scored.candidates:
                raise Refused("This doubt must be settled by itself.")
            score = request.get("score")
            if score is not None and not _is_valid_score(score, question):
                raise Refused(f"A score must be from 0 to {question.points:g}.")

            settled = []
            for handle, answer in answers_to(question.grade_id, self.answers(ledger)).items():
                scored = answer.scored
                if scored.score is not None or scored.has_changed_since_marking:
                    continue
                has_same_cause = scored.doubt is not None and scored.doubt.cause is doubt.cause
                new_score = scored.automatic if score is None else score
                if has_same_cause and new_score is not None:
                    record(ledger, answer, MarkEntry(score=new_score, comment=answer.entry.comment))
                    settled.append([handle, new_score])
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
        """Replace the items of a question's rubric."""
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

    def _standing(self, ledger: Ledger, key: str, version: str) -> Standing:
        """From the cache, unless the student's facts have changed. This also learns the student's handles."""
        if key in self._cached_standings:
            cached_version, cached_standing = self._cached_standings[key]
            if cached_version == version:
                return cached_standing
        standing = ledger.standing(key)
        self._cached_standings[key] = (version, standing)
        # Every id gets a handle, as a packet may be from before this student had a teammate or a second id.
        for student_id in ledger.directory.ids(key):
            for spelling in (student_id, bare(student_id)):
                self._ids_by_handle[self._handle(spelling)] = spelling
        return standing

    def _handle(self, student: str) -> str:
        return handle_of(self._secret, self.name, student)

    def _requested_answer(self, ledger: Ledger, request: Mapping[str, Any]) -> Answer:
        answer = self.answer_of(ledger, str(request.get("handle")), str(request.get("question")))
        if answer is None:
            raise Refused("This answer is no longer among those to be marked.")
        return answer

    @contextmanager
    def _changing(self) -> Iterator[Ledger]:
        """What Formgrader or an edit of the source has changed is stored first, even if the request is then refused."""
        with open_problem_set(self.course, self.name) as open_set:
            open_set.ledger.commit()
            yield open_set.ledger
            open_set.ledger.commit()


def answers_to(grade_id: str, class_answers: ClassAnswers) -> dict[str, Answer]:
    """The answers to one question, by handle."""
    return {handle: answers[grade_id] for handle, answers in class_answers.items() if grade_id in answers}


def regrade_message(name: str) -> str:
    return f"{name} has changed since it was graded. Run `mlr grade {name}` before marking."


def _questions_to_mark(ledger: Ledger, class_answers: ClassAnswers) -> list[EditionQuestion]:
    """A file that cannot be read is marked as a whole, under one extra question."""
    questions = list(ledger.edition.questions)
    whole_file = whole_file_question(ledger.edition)
    if answers_to(whole_file.grade_id, class_answers):
        questions.append(whole_file)
    return questions


def _cause_to_settle_together(answer: Answer) -> str | None:
    """None if the answer has no doubt, or has one that must be settled by itself."""
    scored = answer.scored
    if scored.doubt is None or scored.candidates or scored.has_changed_since_marking:
        return None
    return scored.doubt.cause


def _is_for_marking(standing: Standing) -> bool:
    return standing.attempt is not None and standing.status not in (Status.OUT, Status.EXCUSED)


def _why_not_for_marking(standing: Standing) -> str:
    if standing.is_withdrawn:
        return "withdrawn"
    return "excused" if standing.attempt else "missing"


def _is_valid_score(score: Any, question: EditionQuestion) -> bool:
    is_number = type(score) in (int, float)  # isinstance would accept True and False
    return is_number and 0 <= score <= question.points


def _as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].rstrip('.')}."


def _standings_of(class_answers: ClassAnswers) -> list[Standing]:
    standings = []
    for answers in class_answers.values():
        first_answer = next(iter(answers.values()))
        standings.append(first_answer.standing)
    return standings
