"""A question and an answer as the page shows them. Every piece of HTML is made here, with students' text escaped."""

import base64
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.marking.entries import Answer, MarkEntry, entry_of
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.rubrics import key_in
from autograder.records.facts import Judged, SolutionsRun, every, latest
from autograder.records.marks import points_for
from autograder.records.reasons import Cause
from autograder.records.scores import WHOLE_FILE
from autograder.records.values import EditionQuestion, SavedCell, SavedRole
from autograder.reports.feedback import graded_cells
from autograder.reports.markup import markdown
from autograder.reports.pages import page
from autograder.reports.summary import earlier_mark
from autograder.storage.encoding import to_json
from autograder.storage.judgements import shown_cells, students_cells, with_neighbours
from autograder.storage.ledger import Ledger

Json = dict[str, Any]
_CITED = re.compile(r"(?i)\bquestions?\s+(\d+(?:(?:,\s+|,?\s+and\s+)\d+)*)")
_MOST_COMMENTS = 200
#: A file of any other kind is saved as text, so that opening it runs nothing.
_DOCUMENTS = (".pdf", ".docx", ".odt", ".rtf", ".png", ".jpg", ".jpeg", ".zip", ".ipynb", ".html")


@dataclass(frozen=True)
class _EarlierResult:
    """An earlier answer that this one may rest on."""

    title: str
    value: str
    is_right: bool
    is_cited: bool
    cells: Sequence[SavedCell]


def question_sheet(
    ledger: Ledger, assignment: Assignment, question: EditionQuestion, comments: Iterable[str] = ()
) -> Json:
    sheet = {
        "id": question.grade_id,
        "title": question.title,
        "points": question.points,
        "fromFull": question.starts_from_full,
        "byHand": question.by_hand,
        "rubric": [
            {
                "id": item.id,
                "points": round(question.worth_of(item), 6),
                "text": item.text,
                "html": markdown(item.text),
            }
            for item in question.rubric
        ],
        "rubricRevision": rubric_revision(question),
        "comments": [text for text, _ in Counter(filter(None, comments)).most_common(_MOST_COMMENTS)],
    }
    if question.grade_id == WHOLE_FILE:
        return sheet | {"title": "Files that cannot be read", "prompt": "", "model": "", "notes": ""}

    part = _part(assignment, question)
    solved = assignment.answer_to(part) or part
    key = key_in(solved.source, solved.handout.kind)
    solutions = latest(SolutionsRun, ledger.class_facts())
    ran = shown_cells(ledger, solutions.cells) if solutions else []
    outputs = next((cell.outputs for cell in ran if cell.grade_id == solved.grade_id), ())
    # What a plotting call returns is of no interest.
    outputs = [(kind, content) for kind, content in outputs if not content.startswith(("Text(", "[", "<"))]
    text = key.model_answer.removeprefix("**Model answer.** ")
    return sheet | {
        "prompt": markdown(re.sub(r"(?m)^#{1,6} .*", "", _wording(assignment, part))),
        "model": page("marked.html", cells=[SavedCell(solved.handout.kind, SavedRole.GIVEN, "", text, outputs)]),
        "notes": markdown(key.notes),
    }


def rubric_revision(question: EditionQuestion) -> str:
    return digest(to_json(question))[:12]


def answer_state(answer: Answer) -> Json:
    """The part of a sheet that marking changes."""
    return {
        "entry": answer.entry,
        "revision": answer.revision,
        "score": answer.scored.score,
        "rubricRevision": rubric_revision(answer.question),
    }


def answer_sheet(ledger: Ledger, assignment: Assignment, answer: Answer, handle: str) -> Json:
    """It does not say whose answer it is."""
    scored, question = answer.scored, answer.question
    cells = graded_cells(ledger, answer.standing)
    earlier, earlier_cells = _earlier(ledger, answer)
    is_written = question.by_hand and question.grade_id != WHOLE_FILE
    html = page(
        "answer.html",
        scored=scored,
        whole_file=WHOLE_FILE,
        unreadable=answer.standing.result.unreadable,
        cells=_of_answer(cells, answer),
        changed=earlier_mark(answer.standing, scored) if scored.score is None else "",
        earlier_cells=earlier_cells,
        candidates=[(candidate, points_for(candidate.mark, question)) for candidate in scored.candidates],
        stray=_stray(cells, answer),
        bases=_earlier_results(assignment, answer, cells) if is_written else [],
    )
    is_dispute = scored.doubt is not None and scored.doubt.cause is Cause.MARKS_DIFFER
    candidates = [
        {
            "marker": candidate.mark.assistant,
            "entry": entry_of(candidate.mark, question, candidate.comment if is_dispute else answer.entry.comment),
        }
        for candidate in scored.candidates
    ]
    return answer_state(answer) | {
        "handle": handle,
        "question": question.grade_id,
        "html": html,
        "isDoubt": answer.is_doubt,
        "automatic": scored.automatic,
        "extraCredit": scored.extra_credit,
        "earlier": candidates[0]["entry"] if candidates and not is_dispute else earlier,
        "candidates": candidates if is_dispute else [],
    }


def notebook_sheet(ledger: Ledger, answer: Answer) -> Json:
    """The whole notebook or, if it cannot be read, the file to download."""
    if answer.question.grade_id != WHOLE_FILE:
        return {"html": page("marked.html", cells=graded_cells(ledger, answer.standing), is_in_order=True)}
    assert answer.standing.attempt
    received = answer.standing.attempt.received
    if received.problem or not ledger.has_file(received.file):
        raise CourseError("The record has no copy of this file. Open it from the download.")
    ending = PurePosixPath(received.path).suffix.lower()
    return {
        "fileName": f"{ledger.name}-handed-in{ending if ending in _DOCUMENTS else '.txt'}",
        "base64": base64.b64encode(ledger.file(received.file)).decode(),
    }


def _part(assignment: Assignment, question: EditionQuestion) -> Part:
    return next(part for part in assignment.questions if part.grade_id == question.grade_id)


def _wording(assignment: Assignment, part: Part) -> str:
    """From the question's heading on. One that has none of its own shares the words of the question before."""
    above = assignment.parts[: assignment.parts.index(part) + 1]
    given = [cell for cell in above if cell.handout.kind == "markdown" and cell.role is not Role.ANSWER]
    return re.split(r"(?m)^(?=#{1,6} )", "\n\n".join(cell.handout.source for cell in given))[-1]


def _of_answer(cells: Sequence[SavedCell], answer: Answer) -> list[SavedCell]:
    grade_id = answer.scored.comment_id
    if any(cell.grade_id == grade_id and cell.role is SavedRole.ANSWER for cell in cells):
        return with_neighbours(cells, grade_id)
    return students_cells(cells)  # a task has no cell of its own


def _stray(cells: Sequence[SavedCell], answer: Answer) -> list[SavedCell]:
    """The other cells in which a missing answer may be."""
    doubt, own = answer.scored.doubt, _of_answer(cells, answer)
    if not doubt or doubt.cause not in (Cause.ELSEWHERE, Cause.MISNAMED, Cause.NOT_FROM_HANDOUT, Cause.BORROWED_NAME):
        return []
    wants_figure = answer.question.by_hand and any(cell.kind == "code" for cell in own)

    def may_hold_it(cell: SavedCell) -> bool:
        has_figure = any(kind != "text/plain" for kind, _ in cell.outputs)
        return cell.role is SavedRole.ADDED or (wants_figure and has_figure)

    return [cell for cell in students_cells(cells) if cell not in own and may_hold_it(cell)]


def _earlier(ledger: Ledger, answer: Answer) -> tuple[MarkEntry | None, list[SavedCell]]:
    """The mark on an earlier version of the answer, and that version. One that was never marked has no entry."""
    scored, standing, grade_id = answer.scored, answer.standing, answer.question.grade_id
    judgements = [judged for judged in every(Judged, standing.team.facts) if grade_id in judged.seen]
    entry, versions = None, []
    if mark := scored.outdated_mark:
        entry = entry_of(mark, answer.question, standing.outdated_comments.get(scored.comment_id, ""))
        versions = [judged for judged in judgements if judged.seen[grade_id] == mark.seen]
        versions = versions or [judged for judged in judgements if judged.seen[grade_id].run == mark.seen.run]
    elif scored.doubt and scored.doubt.cause is Cause.LEFT_OUT:
        number = scored.doubt.details[0]
        versions = [attempt.judged for attempt in standing.attempts if attempt.judged and str(attempt.number) == number]
    return entry, _of_answer(shown_cells(ledger, versions[-1].cells), answer) if versions else []


def _earlier_results(assignment: Assignment, answer: Answer, cells: Sequence[SavedCell]) -> list[_EarlierResult]:
    """The student's earlier values, with those that the question or its rubric cites first."""
    part = _part(assignment, answer.question)
    text = _wording(assignment, part) + part.source
    cited = {number for numbers in _CITED.findall(text) for number in re.findall(r"\d+", numbers)}
    results = []
    for scored in answer.standing.questions[: answer.standing.questions.index(answer.scored)]:
        if (checked := scored.answer) is None:
            continue
        number = re.search(r"\d+", scored.question.title)
        is_cited = f"`{checked.grade_id}`" in text or bool(number and number[0] in cited)
        is_drawn = is_cited and scored.question.by_hand
        drawn = [cell for cell in cells if is_drawn and cell.grade_id == checked.answer_id and cell.outputs]
        is_option = re.fullmatch(r"\(?[a-zA-Z]\)?", checked.value)
        if drawn or (checked.value and not is_option):
            is_right = checked.verdict is not None and checked.is_right and not checked.verdict.note
            results.append(_EarlierResult(scored.question.title, checked.value, is_right, is_cited, drawn))
    return sorted(results, key=lambda result: not result.is_cited)
