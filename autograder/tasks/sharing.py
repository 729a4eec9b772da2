"""Share the marking out among assistants, in packets, and take their marks in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import count
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.ids import folder_name
from autograder.marking.entries import Answer, handle_of
from autograder.marking.merging import FORMAT, Merged, merge, read_marks
from autograder.marking.page import marking_page
from autograder.marking.sheets import Json, answer_sheet, question_sheet
from autograder.records.facts import Dealt, every
from autograder.records.marks import is_same_answer, sightings
from autograder.records.values import EditionQuestion
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.source import current_assignment
from autograder.tasks.desk import Desk
from autograder.tasks.term import open_term


@dataclass(frozen=True)
class Packet:
    path: Path
    answers: int


def share(
    course: Course, name: str, assistants: Sequence[str], questions: Sequence[str], *, again: bool = False
) -> tuple[list[Packet], Publication]:
    """Each question's unmarked answers are dealt out evenly. Doubts stay with the instructor.

    An answer that is in a packet already is dealt out only with `again`.
    """
    labels = [folder_name(assistant)[:60] for assistant in assistants]
    if len({label.casefold() for label in labels}) < len(labels):
        raise CourseError("Two assistants have the same name. Give each a different one.")
    with open_term(course, name) as term:
        ledger, desk = term.ledger, Desk(course, name)
        desk.require_graded(ledger)
        everyone = desk.answers(ledger)
        unmarked = [
            (handle, answer)
            for question in _chosen(ledger.edition.questions, questions)
            for handle, answers in everyone.items()
            if (answer := answers.get(question.grade_id)) and answer.scored.score is None and not answer.is_doubt
        ]
        new = [(handle, answer) for handle, answer in unmarked if again or not _was_dealt(answer)]
        if not unmarked:
            raise CourseError(f"No answer is left to share out. Any doubts are for you, in `mlr mark {name}`.")
        if not new:
            raise CourseError(
                "Every unmarked answer is in a packet already. Take in the assistants' marks with `mlr merge`. To deal "
                "these answers out afresh, add --again."
            )
        ledger.commit()  # first, so that the record knows every rubric item that a packet does
        packets = []
        for turn, label in enumerate(labels):
            if dealt := new[turn :: len(labels)]:
                path = _unused_path(course.results(name) / "packets", f"{name}-{label}")
                write_whole(path, marking_page(_packet(ledger, label, path.stem, dealt)))
                packets.append(Packet(path, len(dealt)))
            for _, answer in dealt:
                ledger.add(Dealt(answer.question.grade_id, answer.seen, label), answer.standing.marks_filed_under)
        return packets, term.publish()


def _was_dealt(answer: Answer) -> bool:
    facts, grade_id = answer.standing.team.facts, answer.question.grade_id
    history = sightings(facts, grade_id)
    dealt = [fact for fact in every(Dealt, facts) if fact.question == grade_id]
    return any(is_same_answer(fact.seen, answer.seen, history) for fact in dealt)


def _unused_path(folder: Path, stem: str) -> Path:
    """An assistant's earlier packet may not have been sent yet."""
    names = (f"{stem}-{number}.html" if number > 1 else f"{stem}.html" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def take_in(course: Course, name: str, paths: Sequence[Path]) -> tuple[dict[Path, Counter[Merged]], Publication]:
    """If any file is unsound, none is taken in."""
    files = {path: read_marks(path) for path in paths}
    with open_term(course, name) as term:
        ledger, desk = term.ledger, Desk(course, name)
        desk.answers(ledger)
        counts = {path: Counter[Merged]() for path in files}
        for path, file in files.items():
            if file.origin != _origin(course, name):
                whose = file.problem_set[:40] if file.problem_set != name else "another course"
                raise CourseError(f"{path} holds marks for {whose}. Nothing was changed. Leave it out.")
            for sent in file.marks:
                answer = desk.answer_of(ledger, sent.handle, sent.question)
                counts[path][merge(ledger, answer, sent, file.assistant) if answer else Merged.DROPPED] += 1
        return counts, term.publish()


def _origin(course: Course, name: str) -> str:
    return handle_of(course.secret(), name, "")


def _chosen(questions: Sequence[EditionQuestion], wanted: Sequence[str]) -> list[EditionQuestion]:
    """By grade id or by number."""
    by_hand = [question for question in questions if question.by_hand]
    names = {question.grade_id: {question.grade_id, question.title.partition(".")[0]} for question in by_hand}
    for text in wanted:
        if not any(text in own for own in names.values()):
            known = "; ".join(f"{question.title} ({question.grade_id})" for question in by_hand)
            raise CourseError(f"No question that a person marks is called {text!r}. Choose from: {known}.")
    return [question for question in by_hand if not wanted or names[question.grade_id] & set(wanted)]


def _packet(ledger: Ledger, assistant: str, stem: str, dealt: Sequence[tuple[str, Answer]]) -> Json:
    assignment = current_assignment(ledger)
    questions = {answer.question.grade_id: answer.question for _, answer in dealt}
    return {
        "format": FORMAT,
        "origin": _origin(ledger.course, ledger.name),
        "set": ledger.name,
        "assistant": assistant,
        "fileName": f"{stem}-marks.json",
        "questions": [question_sheet(ledger, assignment, question) for question in questions.values()],
        "answers": [
            answer_sheet(ledger, assignment, answer, handle) | {"seen": astuple(answer.seen)}
            for handle, answer in dealt
        ],
    }
