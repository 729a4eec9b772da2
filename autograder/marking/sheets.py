"""A sheet is a question or an answer, as the data that the page shows.

Every piece of HTML is made here, with students' text escaped.
"""

import base64
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.markup import markdown
from autograder.marking.entries import Answer, MarkEntry, entry_of
from autograder.notebooks.assignment import Assignment, Part, Role
from autograder.notebooks.rubrics import answer_key_in
from autograder.records.facts import Judged, SolutionsRun, every, latest
from autograder.records.marks import points_for
from autograder.records.reasons import Cause
from autograder.records.scores import WHOLE_FILE
from autograder.records.values import EditionQuestion, SavedCell, SavedResult, SavedRole
from autograder.reports.feedback import graded_cells, missing_notebooks
from autograder.reports.pages import page
from autograder.reports.summary import earlier_mark
from autograder.storage.encoding import to_json
from autograder.storage.judgements import cells_of_answer, shown_cells, students_cells, with_neighbours, work_for_task
from autograder.storage.ledger import Ledger

Json = dict[str, Any]
#: Such as "3" or "3, 4 and 7".
_LIST_OF_NUMBERS = r"\d+(?:(?:,\s+|,?\s+and\s+)\d+)*"
_WORD_LIMIT = re.compile(r"\d+ words\b")
_MOST_COMMENTS = 200
#: A file of any other kind is saved as text, so that opening it runs nothing.
_DOCUMENT_SUFFIXES = (".pdf", ".docx", ".odt", ".rtf", ".png", ".jpg", ".jpeg", ".zip", ".ipynb", ".html")
#: How the text starts that a plotting call returns, which is of no interest to a marker.
_PLOT_RETURN_VALUES = ("Text(", "[", "<")
#: The doubts in which the answer may be in some other cell.
_MAY_BE_ELSEWHERE = (Cause.ELSEWHERE, Cause.MISNAMED, Cause.NOT_FROM_HANDOUT, Cause.BORROWED_NAME)


@dataclass(frozen=True)
class _EarlierResult:
    """The student's answer to an earlier question, which the answer that is being marked may use."""

    title: str
    value: str
    is_right: bool
    is_cited: bool
    cells: Sequence[SavedCell]


def question_sheet(
    ledger: Ledger, assignment: Assignment, question: EditionQuestion, comments: Iterable[str] = ()
) -> Json:
    """What the page shows of a question. `comments` are those made on it so far, which the marker can use again."""
    comment_counts = Counter(comment for comment in comments if comment)
    sheet = scoring_sheet(question) | {
        "id": question.grade_id,
        "title": question.title,
        "byHand": question.by_hand,
        "rubricRevision": rubric_revision(question),
        "comments": [comment for comment, _ in comment_counts.most_common(_MOST_COMMENTS)],
    }
    if question.grade_id == WHOLE_FILE:
        return sheet | {"title": "Files that cannot be read", "prompt": "", "model": "", "notes": ""}

    part = _part_of(assignment, question)
    solution = assignment.answer_to(part) or part
    key = answer_key_in(solution.source, solution.handout.kind)
    model_cell = SavedCell(
        kind=solution.handout.kind,
        role=SavedRole.GIVEN,
        grade_id="",
        source=key.model_answer.removeprefix("**Model answer.** "),
        outputs=_solution_outputs(ledger, solution),
    )
    wording_without_headings = re.sub(r"(?m)^#{1,6} .*", "", _wording(assignment, part))
    return sheet | {
        "prompt": markdown(wording_without_headings),
        "model": page("marked.html", cells=[model_cell]),
        "notes": markdown(key.notes),
    }


def scoring_sheet(question: EditionQuestion) -> Json:
    """The part of a question's sheet from which `static/scoring.js` works out a score."""
    rubric = [
        {"id": item.id, "points": round(question.worth_of(item), 6), "text": item.text, "html": markdown(item.text)}
        for item in question.rubric
    ]
    return {"points": question.points, "fromFull": question.starts_from_full, "rubric": rubric}


def rubric_revision(question: EditionQuestion) -> str:
    """Text that changes when the question's rubric, points or title does."""
    return digest(to_json(question))[:12]


def answer_state(answer: Answer) -> Json:
    """The part of an answer's sheet that marking changes."""
    return {
        "entry": answer.entry,
        "revision": answer.revision,
        "score": answer.scored.score,
        "rubricRevision": rubric_revision(answer.question),
    }


def answer_sheet(ledger: Ledger, assignment: Assignment, answer: Answer, handle: str) -> Json:
    """What the page shows of an answer. It does not say whose answer it is."""
    scored = answer.scored
    question = answer.question
    cells = _cells_to_mark(graded_cells(ledger, answer.standing), answer.standing.result, answer)
    is_written = question.by_hand and question.grade_id != WHOLE_FILE
    own_cells = _answer_cells(cells, answer)
    html = page(
        "answer.html",
        scored=scored,
        whole_file=WHOLE_FILE,
        unreadable=answer.standing.result.unreadable,
        cells=own_cells,
        word_count=_word_count(own_cells, question),
        changed=earlier_mark(answer.standing, scored) if scored.score is None else "",
        earlier_cells=_earlier_cells(ledger, answer),
        candidates=[(candidate, points_for(candidate.mark, question)) for candidate in scored.candidates],
        cells_elsewhere=_cells_elsewhere(cells, answer),
        earlier_results=_earlier_results(assignment, answer, cells) if is_written else [],
    )
    return answer_state(answer) | {
        "handle": handle,
        "question": question.grade_id,
        "html": html,
        "isDoubt": answer.is_doubt,
        "automatic": scored.automatic,
        "extraCredit": scored.extra_credit,
        "earlier": _earlier_entry(answer),
        "candidates": _disputed_entries(answer),
    }


def notebook_sheet(ledger: Ledger, answer: Answer) -> Json:
    """All the work that an answer is part of or, if it cannot be read, the file to download."""
    if answer.question.grade_id != WHOLE_FILE:
        return {"html": _notebooks_html(graded_cells(ledger, answer.standing), answer.standing.result)}
    assert answer.standing.attempt
    received = answer.standing.attempt.received
    if received.problem or not ledger.has_file(received.file):
        raise CourseError("The record has no copy of this file. Open it from the download.")
    suffix = PurePosixPath(received.path).suffix.lower()
    safe_suffix = suffix if suffix in _DOCUMENT_SUFFIXES else ".txt"
    return {
        "fileName": f"{ledger.name}-handed-in{safe_suffix}",
        "base64": base64.b64encode(ledger.file(received.file)).decode(),
    }


def _notebooks_html(cells: Sequence[SavedCell], result: SavedResult) -> str:
    """A student's notebooks in full. If the assignment has several, each is under its file name."""
    missing = missing_notebooks(result)
    pieces: list[str] = []
    for name, own_cells in groupby(cells, key=lambda cell: cell.notebook):
        if name:
            pieces.append(Markup('<h2 class="file-name">{}</h2>').format(name))
        if name in missing:
            pieces.append(Markup('<p class="doubt">{}</p>').format(missing[name]))
        else:
            pieces.append(page("marked.html", cells=list(own_cells), is_in_order=True))
    return "\n".join(pieces)


def _cells_to_mark(cells: Sequence[SavedCell], result: SavedResult, answer: Answer) -> list[SavedCell]:
    """The cells of the notebooks that were handed in. There are none if this answer's own notebook is missing."""
    missing = missing_notebooks(result)
    if any(cell.grade_id == answer.question.grade_id and cell.notebook in missing for cell in cells):
        return []
    return [cell for cell in cells if cell.notebook not in missing]


def _part_of(assignment: Assignment, question: EditionQuestion) -> Part:
    return next(part for part in assignment.questions if part.grade_id == question.grade_id)


def _wording(assignment: Assignment, part: Part) -> str:
    """The handout's text from the last heading above a question down to the question. Two questions may share it."""
    above = assignment.parts[: assignment.parts.index(part) + 1]
    given = [cell for cell in above if cell.handout.kind == "markdown" and cell.role is not Role.ANSWER]
    text = "\n\n".join(cell.handout.source for cell in given)
    sections = re.split(r"(?m)^(?=#{1,6} )", text)
    return sections[-1]


def _solution_outputs(ledger: Ledger, solution: Part) -> list[tuple[str, str]]:
    """What a cell of the instructor's solution showed when it was last run."""
    run = latest(SolutionsRun, ledger.class_facts())
    cells = shown_cells(ledger, run.cells) if run else []
    outputs = next((cell.outputs for cell in cells if cell.grade_id == solution.grade_id), ())
    return [(kind, content) for kind, content in outputs if not content.startswith(_PLOT_RETURN_VALUES)]


def _answer_cells(cells: Sequence[SavedCell], answer: Answer) -> list[SavedCell]:
    """Those of a student's cells that hold this answer."""
    checked = answer.scored.answer
    if checked and checked.code_id and {checked.code_id, checked.answer_id} <= {cell.grade_id for cell in cells}:
        return cells_of_answer(cells, checked)
    grade_id = answer.scored.comment_id
    if any(cell.grade_id == grade_id and cell.role is SavedRole.ANSWER for cell in cells):
        return with_neighbours(cells, grade_id)
    return work_for_task(cells, answer.question.grade_id)


def _word_count(cells: Sequence[SavedCell], question: EditionQuestion) -> int | None:
    """The length of a written answer, if its rubric asks for a number of words."""
    if not any(_WORD_LIMIT.search(item.text) for item in question.rubric):
        return None
    text = " ".join(cell.source for cell in cells if cell.kind == "markdown")
    return sum(any(map(str.isalnum, piece)) for piece in text.split())


def _cells_elsewhere(cells: Sequence[SavedCell], answer: Answer) -> list[SavedCell]:
    """The student's other cells that may hold an answer which is not in its own cell."""
    doubt = answer.scored.doubt
    if not doubt or doubt.cause not in _MAY_BE_ELSEWHERE:
        return []
    own_cells = _answer_cells(cells, answer)
    wants_figure = answer.question.by_hand and any(cell.kind == "code" for cell in own_cells)

    def may_hold_answer(cell: SavedCell) -> bool:
        has_figure = any(kind != "text/plain" for kind, _ in cell.outputs)
        return cell.role is SavedRole.ADDED or (wants_figure and has_figure)

    return [cell for cell in students_cells(cells) if cell not in own_cells and may_hold_answer(cell)]


def _is_disputed(answer: Answer) -> bool:
    doubt = answer.scored.doubt
    return doubt is not None and doubt.cause is Cause.MARKS_DIFFER


def _disputed_entries(answer: Answer) -> list[Json]:
    """The marks on an answer that disagree, each with its marker. The instructor's name is empty."""
    if not _is_disputed(answer):
        return []
    return [
        {"marker": candidate.mark.assistant, "entry": entry_of(candidate.mark, answer.question, candidate.comment)}
        for candidate in answer.scored.candidates
    ]


def _earlier_entry(answer: Answer) -> MarkEntry | None:
    """The mark that an answer had before the rubric or the answer changed. The marker may choose to keep it."""
    scored = answer.scored
    if scored.candidates and not _is_disputed(answer):
        return entry_of(scored.candidates[0].mark, answer.question, answer.entry.comment)
    if scored.outdated_mark:
        comment = answer.standing.outdated_comments.get(scored.comment_id, "")
        return entry_of(scored.outdated_mark, answer.question, comment)
    return None


def _earlier_cells(ledger: Ledger, answer: Answer) -> list[SavedCell]:
    """The earlier version of an answer that has changed since it was marked, or that a later attempt left out."""
    scored = answer.scored
    standing = answer.standing
    grade_id = answer.question.grade_id
    versions: list[Judged] = []
    if mark := scored.outdated_mark:
        judgements = [judged for judged in every(Judged, standing.team.facts) if grade_id in judged.seen]
        as_marked = [judged for judged in judgements if judged.seen[grade_id] == mark.seen]
        of_same_file = [judged for judged in judgements if judged.seen[grade_id].run == mark.seen.run]
        versions = as_marked or of_same_file
    elif scored.doubt and scored.doubt.cause is Cause.LEFT_OUT:
        number = scored.doubt.details[0]
        versions = [attempt.judged for attempt in standing.attempts if attempt.judged and str(attempt.number) == number]
    if not versions:
        return []
    version = versions[-1]
    cells = _cells_to_mark(shown_cells(ledger, version.cells), version.result, answer)
    return _answer_cells(cells, answer)


def _earlier_results(assignment: Assignment, answer: Answer, cells: Sequence[SavedCell]) -> list[_EarlierResult]:
    """The student's results in the questions before this one. Those that it or its rubric cites come first."""
    part = _part_of(assignment, answer.question)
    text = _wording(assignment, part) + part.source
    # A project's questions are called steps. Elsewhere, a step is a line of a proof.
    noun = "(?:question|step)" if assignment.takes_own_table else "question"
    cited_lists = re.findall(rf"(?i)\b{noun}s?\s+({_LIST_OF_NUMBERS})", text)
    cited_numbers = set(re.findall(r"\d+", " ".join(cited_lists)))
    questions = answer.standing.questions
    results = []
    for scored in questions[: questions.index(answer.scored)]:
        checked = scored.answer
        if checked is None:
            continue
        number = re.search(r"\d+", scored.question.title)
        is_cited_by_number = number is not None and number[0] in cited_numbers
        is_cited = is_cited_by_number or f"`{checked.grade_id}`" in text
        shown = []
        if is_cited and assignment.takes_own_table:  # no checker has a value to show, so the marker needs the whole
            shown = cells_of_answer(cells, checked)
        elif is_cited and scored.question.by_hand:
            shown = [cell for cell in cells if cell.grade_id == checked.answer_id and cell.outputs]
        is_option_letter = re.fullmatch(r"\(?[a-zA-Z]\)?", checked.value)
        has_useful_value = checked.value and not is_option_letter
        if shown or has_useful_value:
            result = _EarlierResult(
                title=scored.question.title,
                value=checked.value,
                is_right=checked.verdict is not None and checked.is_right and not checked.verdict.note,
                is_cited=is_cited,
                cells=shown,
            )
            results.append(result)
    return sorted(results, key=lambda result: not result.is_cited)
