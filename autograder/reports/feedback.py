"""One student's feedback: a web page, or a notebook for a system that will call it one."""

from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing, Status
from autograder.records.values import SavedCell
from autograder.reports import summary
from autograder.reports.autograded import note_cell, notebook_json, plain_cell, verdict_output
from autograder.reports.pages import number, page
from autograder.storage.judgements import shown_cells
from autograder.storage.ledger import Ledger


def graded_cells(ledger: Ledger, standing: Standing) -> list[SavedCell]:
    judged = standing.attempt.judged if standing.attempt else None
    return shown_cells(ledger, judged.cells) if judged else []


def feedback_page(ledger: Ledger, standing: Standing) -> str:
    return page(
        "feedback.html",
        name=ledger.name,
        standing=standing,
        cells=graded_cells(ledger, standing),
        questions={scored.question.grade_id: scored for scored in standing.questions},
        teamwork=_teamwork(standing),
        lateness=_lateness(standing),
        repairs=summary.repairs(standing),
        earlier_marks=summary.earlier_marks(standing),
        outcome=_outcome,
        overruled=_overruled,
        rubric_lines=_rubric_lines,
    )


def feedback_notebook(ledger: Ledger, standing: Standing) -> str:
    """For work that is finished, or that cannot be read."""
    heading = note_cell(f"{ledger.name}: feedback for {standing.person.label}", "# ")
    if standing.score is None:
        lead = f"Your file could not be graded, so it has no score yet. {standing.result.unreadable}"
        return notebook_json([heading, note_cell(lead, "")])

    rows = [
        f"| {scored.question.title.replace('|', '/')} | {_points(scored)} | {_outcome(scored)} |"
        for scored in standing.questions
    ]
    cells = [
        heading,
        note_cell(f"Your score is **{number(standing.score)} of {number(standing.edition.max_score)}**.", ""),
        *(note_cell(text) for text in [_lateness(standing), *summary.repairs(standing)] if text),
        note_cell("\n".join(["| Question | Score | Result |", "|---|---|---|", *rows]), ""),
    ]
    if standing.result.unreadable:
        cells += [note_cell(comment, "**Marker's comment.** ") for comment in standing.comments.values()]
    questions = {scored.question.grade_id: scored for scored in standing.questions}
    for shown in graded_cells(ledger, standing):
        scored = questions.get(shown.grade_id)
        overruled = _overruled(scored) if scored else ""
        cells.append(plain_cell(shown, [("text/plain", overruled)] if overruled else verdict_output(scored)))
        if comment := standing.comments.get(shown.grade_id):
            cells.append(note_cell(comment, "**Marker's comment.** "))
        if scored and (lines := _rubric_lines(scored)):
            cells.append(note_cell("\n".join(f"- {sign} {points or 0}: {text}" for sign, points, text in lines), ""))
        if scored:
            cells.append(note_cell(f"**{_points(scored)} points**", ""))
    return notebook_json(cells)


def _teamwork(standing: Standing) -> str:
    if standing.holder is None or standing.is_holder:
        return ""
    if standing.holder.is_group:
        return f"This is the work of your group, {standing.holder.name}."
    whom = "you both" if len(standing.team.members) == 2 else "your team"
    return f"This is the work that {standing.holder.label} handed in for {whom}."


def _lateness(standing: Standing) -> str:
    late, share = summary.lateness(standing), standing.lateness.share
    if not late or standing.status is Status.EXCUSED:
        return ""
    if not share:
        return f"{late} There is no penalty."
    taken = "" if standing.score is None else f", so {number(standing.penalty)} have been taken off"
    return f"{late} The penalty is {number(100 * share)}% of the points{taken}."


def _overruled(scored: QuestionScore) -> str:
    """Shown in place of the checker's "Right", where the marker gave less."""
    is_lowered = scored.by_marker is not None and scored.by_marker < (scored.automatic or 0)
    if is_lowered and scored.answer and scored.answer.is_right:
        return "This answer passed the automatic check, but the marker has read it and given a lower score."
    return ""


def _rubric_lines(scored: QuestionScore) -> list[tuple[str, str, str]]:
    """A sign, the points and the words, for each item that was earned, missed or deducted."""
    mark, question, lines = scored.mark, scored.question, []
    if mark and mark.ticked is not None and scored.by_marker is not None:
        for item in question.rubric:
            worth = round(question.worth_of(item), 4)
            if item.id in mark.ticked:
                lines.append(("✓" if item.written_points >= 0 else "✗", f"{worth:+g}", item.text))
            elif item.written_points > 0:
                lines.append(("✗", "", item.text))
        if lines and (adjustment := round(scored.by_marker - question.score_of(mark.ticked), 4)):
            lines.append(("", f"{adjustment:+g}", "The marker's adjustment."))
    if scored.extra_credit:
        lines.append(("", f"{scored.extra_credit:+g}", "Extra credit."))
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
