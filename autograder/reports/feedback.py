"""One student's feedback: a web page, or a notebook for an LMS that returns it under a notebook's name."""

from dataclasses import dataclass

from autograder.records.reasons import Cause, Reason
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing, Status
from autograder.records.values import SavedCell, SavedResult
from autograder.reports import summary
from autograder.reports.autograded import Json, inert_cell, note_cell, notebook_json, verdict_outputs
from autograder.reports.pages import number, page
from autograder.storage.judgements import shown_cells
from autograder.storage.ledger import Ledger


@dataclass(frozen=True)
class RubricLine:
    #: A tick, a cross, or nothing.
    sign: str
    #: Such as "+2". Empty for an item that the answer did not earn.
    points: str
    text: str


def graded_cells(ledger: Ledger, standing: Standing) -> list[SavedCell]:
    """The cells of the attempt that counts, as the student may see them. There are none until it is checked."""
    judged = standing.attempt.judged if standing.attempt else None
    return shown_cells(ledger, judged.cells) if judged else []


def missing_notebooks(result: SavedResult) -> dict[str, Reason]:
    """By file name, the notebooks that were not handed in or cannot be read. The handout's cells stand in for them."""
    doubts = [answer.doubt for answer in result.answers if answer.doubt]
    return {doubt.details[0]: doubt for doubt in doubts if doubt.cause is Cause.NOTEBOOK_MISSING}


def feedback_page(ledger: Ledger, standing: Standing) -> str:
    return page(
        "feedback.html",
        name=ledger.name,
        standing=standing,
        cells=graded_cells(ledger, standing),
        questions={scored.question.grade_id: scored for scored in standing.questions},
        missing_notebooks=missing_notebooks(standing.result),
        teamwork=_teamwork(standing),
        lateness=_lateness(standing),
        repairs=summary.repairs(standing),
        earlier_marks=summary.earlier_marks(standing),
        outcome=_outcome,
        lowered_note=_lowered_note,
        rubric_lines=_rubric_lines,
    )


def feedback_notebook(ledger: Ledger, standing: Standing) -> str:
    """The work must either have a final score, or be a file that cannot be read."""
    cells = [note_cell(f"{ledger.name}: feedback for {standing.person.label}", opening="# ")]
    if standing.score is None:
        cells.append(_text_cell(f"Your file could not be graded, so it has no score yet. {standing.result.unreadable}"))
        return notebook_json(cells)

    cells.append(_text_cell(f"Your score is **{number(standing.score)} of {number(standing.edition.max_score)}**."))
    notes = [_lateness(standing), *summary.repairs(standing)]
    cells += [note_cell(note) for note in notes if note]
    cells.append(_text_cell(_score_table(standing)))
    if standing.result.unreadable:  # there are no cells for the comments to follow
        cells += [_comment_cell(comment) for comment in standing.comments.values()]

    questions = {scored.question.grade_id: scored for scored in standing.questions}
    for saved in graded_cells(ledger, standing):
        cells += _with_feedback(saved, questions.get(saved.grade_id), standing.comments.get(saved.grade_id, ""))
    return notebook_json(cells)


def _score_table(standing: Standing) -> str:
    lines = ["| Question | Score | Result |", "|---|---|---|"]
    for scored in standing.questions:
        title = scored.question.title.replace("|", "/")
        lines.append(f"| {title} | {_points(scored)} | {_outcome(scored)} |")
    return "\n".join(lines)


def _with_feedback(saved: SavedCell, scored: QuestionScore | None, comment: str) -> list[Json]:
    """One cell of the student's notebook, followed by its comment, rubric and score if it has them."""
    lowered_note = _lowered_note(scored) if scored else ""
    cells = [inert_cell(saved, [("text/plain", lowered_note)] if lowered_note else verdict_outputs(scored))]
    if comment:
        cells.append(_comment_cell(comment))
    if scored:
        bullets = [f"- {line.sign} {line.points or 0}: {line.text}" for line in _rubric_lines(scored)]
        if bullets:
            cells.append(_text_cell("\n".join(bullets)))
        cells.append(_text_cell(f"**{_points(scored)} points**"))
    return cells


def _text_cell(text: str) -> Json:
    return note_cell(text, opening="")


def _comment_cell(comment: str) -> Json:
    return note_cell(comment, opening="**Marker's comment.** ")


def _teamwork(standing: Standing) -> str:
    if standing.holder is None or standing.is_holder:
        return ""
    if standing.holder.is_group:
        return f"This is the work of your group, {standing.holder.name}."
    whom = "you both" if len(standing.team.members) == 2 else "your team"
    return f"This is the work that {standing.holder.label} handed in for {whom}."


def _lateness(standing: Standing) -> str:
    how_late = summary.lateness(standing)
    if not how_late or standing.status is Status.EXCUSED:
        return ""
    if not standing.lateness.share:
        return f"{how_late} There is no penalty."
    taken_off = "" if standing.score is None else f", so {number(standing.penalty)} have been taken off"
    return f"{how_late} The penalty is {number(100 * standing.lateness.share)}% of the points{taken_off}."


def _lowered_note(scored: QuestionScore) -> str:
    """Shown in place of the checker's "Right", if the marker gave a lower score. Otherwise it is empty."""
    is_lowered = scored.by_marker is not None and scored.by_marker < (scored.automatic or 0)
    if is_lowered and scored.answer and scored.answer.is_right:
        return "This answer passed the automatic check, but the marker has read it and given a lower score."
    return ""


def _rubric_lines(scored: QuestionScore) -> list[RubricLine]:
    """A line for each rubric item that was earned, missed or deducted, and for any adjustment or extra credit."""
    question = scored.question
    ticked = scored.mark.ticked if scored.mark else None
    lines = []
    if ticked is not None and scored.by_marker is not None:
        for item in question.rubric:
            if item.id in ticked:
                sign = "✓" if item.written_points >= 0 else "✗"
                lines.append(RubricLine(sign, f"{round(question.worth_of(item), 4):+g}", item.text))
            elif item.written_points > 0:
                lines.append(RubricLine("✗", "", item.text))
        adjustment = round(scored.by_marker - question.score_of(ticked), 4)
        if lines and adjustment:
            lines.append(RubricLine("", f"{adjustment:+g}", "The marker's adjustment."))
    if scored.extra_credit:
        lines.append(RubricLine("", f"{scored.extra_credit:+g}", "Extra credit."))
    return lines


def _points(scored: QuestionScore) -> str:
    return f"{number(scored.score)} / {number(scored.question.points)}"


def _outcome(scored: QuestionScore) -> str:
    verdict = scored.answer.verdict if scored.answer else None
    if scored.score is None:
        return "Waiting for the marker"
    if scored.by_marker is not None:
        return "Marked by hand"
    if verdict is None:
        return "Not marked"
    return verdict.outcome.capitalize() + (f": reread {verdict.see}" if verdict.see else "")
