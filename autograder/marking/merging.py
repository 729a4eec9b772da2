"""Merge the file of marks that a packet saved. Nothing in it replaces another person's mark."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.marking.entries import Answer, MarkEntry, as_mark, read_entry
from autograder.records.facts import Commented, Disputed, Fact, Marked, Seconded, Unmarked, every
from autograder.records.marks import answer_history, is_same_answer, points_for
from autograder.records.scores import CandidateMark
from autograder.records.values import Seen
from autograder.storage.encoding import to_json
from autograder.storage.ledger import Ledger

FORMAT = "mlr marks 1"


class Merged(StrEnum):
    """What became of one mark in a file, in the words that `mlr merge` prints."""

    TAKEN = "taken in"
    KNOWN = "already in the record"
    CHANGED = "for an answer that has since changed"
    DISPUTED = "in dispute with another mark"
    SETTLED = "already settled by you, so the new comment was not used"
    DROPPED = "for a question or student that is no longer in the results"


@dataclass(frozen=True)
class SentMark:
    """One mark in a file. The record knows a merged mark by these fields and their names, so do not rename them."""

    handle: str
    question: str
    seen: Seen
    out_of: float
    is_from_full: bool
    made_at: str
    entry: MarkEntry


@dataclass(frozen=True)
class MarksFile:
    #: Identifies the course and the problem set that the packet came from.
    origin: str
    problem_set: str
    assistant: str
    marks: list[SentMark]


def read_marks(path: Path) -> MarksFile:
    advice = "Nothing was changed. Ask for the file that the packet's Save button writes."
    if path.stat().st_size > limits.MARKS_FILE_BYTES:
        raise CourseError(f"{path} is over {limits.MARKS_FILE_BYTES // limits.MB} MB. {advice}")
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise CourseError(f"{path} is not a file of marks, or is cut short. {advice}") from None
    is_marks_format = isinstance(data, dict) and data.get("format") == FORMAT
    match data:
        case {"origin": str(origin), "set": str(name), "assistant": str(assistant), "marks": list(marks)} if (
            is_marks_format and assistant
        ):
            try:
                sent_marks = [_read_mark(mark) for mark in marks]
            except ValueError as problem:
                raise CourseError(f"In {path}, {problem}. {advice}") from None
            assistant = assistant[:60].encode(errors="replace").decode()
            return MarksFile(origin=origin, problem_set=name, assistant=assistant, marks=sent_marks)
    raise CourseError(f"{path} is not a file of marks. {advice}")


def merge(ledger: Ledger, answer: Answer, sent: SentMark, assistant: str) -> Merged:
    """Add one of an assistant's marks to the record. Merging the same mark again adds nothing."""
    mark = as_mark(sent.entry, answer.question, sent.seen, sent.out_of)
    mark = replace(mark, assistant=assistant, made_at=sent.made_at, is_from_full=sent.is_from_full)
    outcome, facts = _outcome(answer, sent.entry, mark)
    student = answer.standing.marks_filed_under
    for fact in facts:
        unique_key = to_json([ledger.name, student, type(fact).__name__, assistant, sent])
        ledger.add(fact, student, who=assistant, once=unique_key)
    return outcome


def _outcome(answer: Answer, entry: MarkEntry, mark: Marked) -> tuple[Merged, Sequence[Fact]]:
    """What becomes of an assistant's entry, and the facts that record it."""
    scored = answer.scored
    facts = answer.standing.team.facts
    current_comment = answer.entry.comment
    sent_before = _sent_before(facts, mark)
    if any(earlier.mark.made_at >= mark.made_at for earlier in sent_before):
        return Merged.KNOWN, []

    comment = Commented(answer=scored.comment_id, seen=mark.seen, text=entry.comment, assistant=mark.assistant)
    if not is_same_answer(mark.seen, answer.seen, answer_history(facts, mark.question)):
        marks = [mark] if entry.is_marked else []
        comments = [comment] if entry.comment else []
        return Merged.CHANGED, [*marks, *comments]

    replaces_own_mark = scored.mark is not None and scored.mark.assistant == mark.assistant
    comment_facts = _merged_comment(answer, comment, [earlier.comment for earlier in sent_before])
    if not entry.is_marked:
        unmarking = [Unmarked(mark.question, mark.seen)] if replaces_own_mark else []
        return Merged.TAKEN, [*unmarking, *comment_facts]
    if scored.candidates:
        return Merged.DISPUTED, [Disputed(mark, comment=entry.comment)]
    if scored.by_marker is None:
        return Merged.TAKEN, [mark, *comment_facts]

    agrees = abs(scored.by_marker - (points_for(mark, answer.question) or 0)) < 1e-6
    # While marks are in dispute, each comment stays with its mark, and the student is shown none.
    comment_removal = [replace(comment, text="", assistant="")] if current_comment else []
    if replaces_own_mark:
        # Another assistant may have agreed with the mark that this one replaces.
        agreements = [fact for fact in every(Seconded, facts) if _is_by_another_on_same_answer(fact.mark, mark)]
        if agreements and not agrees:
            dispute = Disputed(agreements[-1].mark, comment=agreements[-1].comment, other_comment=entry.comment)
            return Merged.DISPUTED, [mark, dispute, *comment_removal]
        return Merged.TAKEN, [mark, *comment_facts]

    is_sent_again = bool(sent_before) and _is_same_mark(sent_before[-1].mark, mark)
    was_disputed = any(dispute.mark.question == mark.question for dispute in every(Disputed, facts))
    shows_their_comment = any(earlier.comment == current_comment for earlier in sent_before)
    was_overruled = not agrees or (was_disputed and not shows_their_comment)
    if is_sent_again and was_overruled:
        return Merged.SETTLED, []
    if agrees:
        return Merged.TAKEN, [Seconded(mark, comment=entry.comment), *comment_facts]
    return Merged.DISPUTED, [Disputed(mark, comment=entry.comment, other_comment=current_comment), *comment_removal]


def _sent_before(facts: Sequence[Fact], mark: Marked) -> list[CandidateMark]:
    """The marks, with their comments, that this mark's assistant has sent for the same answer, earliest first."""
    sent: list[CandidateMark] = []
    for fact in facts:
        if isinstance(fact, Marked):
            sent.append(CandidateMark(fact))
        elif isinstance(fact, Disputed | Seconded):
            sent.append(CandidateMark(fact.mark, fact.comment))
        elif isinstance(fact, Commented):
            is_theirs_on_this_answer = fact.assistant == mark.assistant and fact.seen == mark.seen
            if sent and is_theirs_on_this_answer:
                sent[-1] = replace(sent[-1], comment=fact.text)
    theirs = [earlier for earlier in sent if earlier.mark.assistant == mark.assistant]
    return [earlier for earlier in theirs if _is_on_same_answer(earlier.mark, mark)]


def _merged_comment(answer: Answer, comment: Commented, their_earlier_comments: Sequence[str]) -> list[Commented]:
    """The fact, if any, for an assistant's comment. It replaces their own earlier one, and adds to anyone else's."""
    current = answer.entry.comment
    comments = [fact for fact in every(Commented, answer.standing.team.facts) if fact.answer == comment.answer]
    can_replace = not current or current in their_earlier_comments or comments[-1].assistant == comment.assistant
    if can_replace:
        return [] if comment.text == current else [comment]
    if comment.text in current:
        return []
    by_others = [paragraph for paragraph in current.split("\n\n") if paragraph not in their_earlier_comments]
    return [replace(comment, text="\n\n".join([*by_others, comment.text]), assistant="")]


def _is_same_mark(one: Marked, other: Marked) -> bool:
    if one.ticked is None or other.ticked is None:
        return one.ticked == other.ticked and one.score == other.score
    return set(one.ticked) == set(other.ticked) and one.adjustment == other.adjustment


def _is_on_same_answer(one: Marked, other: Marked) -> bool:
    return one.question == other.question and one.seen == other.seen


def _is_by_another_on_same_answer(one: Marked, other: Marked) -> bool:
    return one.assistant != other.assistant and _is_on_same_answer(one, other)


def _read_mark(data: Any) -> SentMark:
    match data:
        case {
            "handle": str(handle),
            "question": str(grade_id),
            "seen": [str(run), str(outcome), str(content)],
            "madeAt": str(made_at),
        }:
            entry = read_entry(data.get("entry"), data.get("outOf"))
            return SentMark(
                handle=handle,
                question=grade_id,
                seen=Seen(run=run, outcome=outcome, content=content),
                out_of=data["outOf"],
                is_from_full=data.get("fromFull") is True,
                made_at=made_at,
                entry=entry,
            )
    raise ValueError("a mark is incomplete")
