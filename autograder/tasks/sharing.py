"""Divide the marking among assistants, in packets, and merge the marks that they send back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.ids import folder_name
from autograder.marking.entries import Answer, handle_of
from autograder.marking.merging import FORMAT, Merged, merge, read_marks
from autograder.marking.page import marking_page
from autograder.marking.sheets import Json, answer_sheet, question_sheet
from autograder.records.facts import Dealt, every
from autograder.records.marks import answer_history, is_same_answer
from autograder.records.values import EditionQuestion
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.source import current_assignment
from autograder.tasks.desk import Desk, answers_to
from autograder.tasks.problem_set import open_problem_set

_LONGEST_ASSISTANT_NAME = 60
_LONGEST_QUOTED_NAME = 40

#: An answer, after the handle of the work that it is in.
_HandleAndAnswer = tuple[str, Answer]


@dataclass(frozen=True)
class Packet:
    path: Path
    answer_count: int


def write_packets(
    course: Course, name: str, assistants: Sequence[str], *, questions: Sequence[str], again: bool
) -> tuple[list[Packet], Publication]:
    """Divide each question's unmarked answers evenly among the assistants. Doubts stay with the instructor.

    An answer that is in a packet already is included only with `again`.
    """
    safe_names = [folder_name(assistant)[:_LONGEST_ASSISTANT_NAME] for assistant in assistants]
    if len({assistant.casefold() for assistant in safe_names}) < len(safe_names):
        raise CourseError("Two assistants have the same name. Give each a different one.")
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        answers = _answers_to_share(ledger, questions, again=again)
        ledger.commit()  # first, so that the record knows every rubric item that a packet does
        packets = []
        for position, assistant in enumerate(safe_names):
            their_answers = answers[position :: len(safe_names)]
            if their_answers:
                packets.append(_write_packet(ledger, assistant, their_answers))
        return packets, open_set.publish()


def merge_marks(course: Course, name: str, paths: Sequence[Path]) -> tuple[dict[Path, Counter[Merged]], Publication]:
    """Returns, for each file, how many of its marks had each outcome. If any file cannot be used, none is merged."""
    files = {path: read_marks(path) for path in paths}
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        desk = Desk(course, name)
        desk.answers(ledger)  # so that the desk knows every handle
        counts: dict[Path, Counter[Merged]] = {}
        for path, file in files.items():
            if file.origin != _packet_origin(course, name):
                owner = "another course" if file.problem_set == name else file.problem_set[:_LONGEST_QUOTED_NAME]
                raise CourseError(f"{path} holds marks for {owner}. Nothing was changed. Leave it out.")
            counts[path] = Counter()
            for mark in file.marks:
                answer = desk.answer_of(ledger, mark.handle, mark.question)
                outcome = merge(ledger, answer, mark, file.assistant) if answer else Merged.DROPPED
                counts[path][outcome] += 1
        return counts, open_set.publish()


def _answers_to_share(ledger: Ledger, questions: Sequence[str], *, again: bool) -> list[_HandleAndAnswer]:
    """All the answers to one question come together."""
    desk = Desk(ledger.course, ledger.name)
    desk.require_graded(ledger)
    class_answers = desk.answers(ledger)
    unmarked = []
    for question in _chosen_questions(ledger.edition.questions, questions):
        for handle, answer in answers_to(question.grade_id, class_answers).items():
            if answer.scored.score is None and not answer.is_doubt:
                unmarked.append((handle, answer))
    if not unmarked:
        raise CourseError(f"No answer is left to share out. Any doubts are for you, in `mlr mark {ledger.name}`.")
    if again:
        return unmarked
    not_yet_shared = [(handle, answer) for handle, answer in unmarked if not _is_in_a_packet(answer)]
    if not not_yet_shared:
        raise CourseError(
            "Every unmarked answer is in a packet already. Take in the assistants' marks with `mlr merge`. To put "
            "these answers in new packets, add --again."
        )
    return not_yet_shared


def _chosen_questions(questions: Sequence[EditionQuestion], wanted: Sequence[str]) -> list[EditionQuestion]:
    """`wanted` has grade ids or questions' numbers. If it is empty, take every question that a person marks."""
    by_hand = [question for question in questions if question.by_hand]
    if not wanted:
        return by_hand
    for text in wanted:
        if not any(_is_called(question, text) for question in by_hand):
            known = "; ".join(f"{question.title} ({question.grade_id})" for question in by_hand)
            raise CourseError(f"No question that a person marks is called {text!r}. Choose from: {known}.")
    return [question for question in by_hand if any(_is_called(question, text) for text in wanted)]


def _is_called(question: EditionQuestion, text: str) -> bool:
    number = question.title.partition(".")[0]
    return text in (question.grade_id, number)


def _is_in_a_packet(answer: Answer) -> bool:
    facts = answer.standing.team.facts
    grade_id = answer.question.grade_id
    history = answer_history(facts, grade_id)
    shared_before = [fact for fact in every(Dealt, facts) if fact.question == grade_id]
    return any(is_same_answer(fact.seen, answer.seen, history) for fact in shared_before)


def _write_packet(ledger: Ledger, assistant: str, answers: Sequence[_HandleAndAnswer]) -> Packet:
    """Write the page, and record which answers are in it."""
    path = _unused_path(ledger.course.results(ledger.name) / "packets", f"{ledger.name}-{assistant}")
    write_whole(path, marking_page(_packet_data(ledger, assistant, path.stem, answers)))
    for _, answer in answers:
        ledger.add(Dealt(answer.question.grade_id, answer.seen, assistant), answer.standing.marks_filed_under)
    return Packet(path, len(answers))


def _unused_path(folder: Path, stem: str) -> Path:
    """An assistant's earlier packet may not have been sent yet, so it must not be overwritten."""
    path = folder / f"{stem}.html"
    number = 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}.html"
    return path


def _packet_origin(course: Course, name: str) -> str:
    """A code that shows which course and problem set a packet came from."""
    return handle_of(course.secret(), name, "")


def _packet_data(ledger: Ledger, assistant: str, stem: str, answers: Sequence[_HandleAndAnswer]) -> Json:
    assignment = current_assignment(ledger)
    questions = {answer.question.grade_id: answer.question for _, answer in answers}
    return {
        "format": FORMAT,
        "origin": _packet_origin(ledger.course, ledger.name),
        "set": ledger.name,
        "assistant": assistant,
        "fileName": f"{stem}-marks.json",
        "questions": [question_sheet(ledger, assignment, question) for question in questions.values()],
        "answers": [
            answer_sheet(ledger, assignment, answer, handle) | {"seen": astuple(answer.seen)}
            for handle, answer in answers
        ],
    }
