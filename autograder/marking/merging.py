"""Take in the file of marks that a packet saved. Nothing in it replaces another person's mark."""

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
from autograder.records.marks import is_same_answer, points_for, sightings
from autograder.records.scores import CandidateMark
from autograder.records.values import Seen
from autograder.storage.encoding import to_json
from autograder.storage.ledger import Ledger

FORMAT = "mlr marks 1"


class Merged(StrEnum):
    TAKEN = "taken in"
    KNOWN = "already in the record"
    CHANGED = "for an answer that has since changed"
    DISPUTED = "in dispute with another mark"
    SETTLED = "already settled by you, so the new comment was not used"
    DROPPED = "for a question or student that is no longer in the results"


@dataclass(frozen=True)
class SentMark:
    handle: str
    question: str
    seen: Seen
    out_of: float
    is_from_full: bool
    made_at: str
    entry: MarkEntry


@dataclass(frozen=True)
class MarksFile:
    #: Tells the course and the problem set.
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
    match data:
        case {"origin": str(origin), "set": str(name), "assistant": str(who), "marks": list(marks)} if (
            data.get("format") == FORMAT and who
        ):
            try:
                return MarksFile(origin, name, who[:60].encode(errors="replace").decode(), list(map(_sent, marks)))
            except ValueError as problem:
                raise CourseError(f"In {path}, {problem}. {advice}") from None
    raise CourseError(f"{path} is not a file of marks. {advice}")


def merge(ledger: Ledger, answer: Answer, sent: SentMark, assistant: str) -> Merged:
    mark = as_mark(sent.entry, answer.question, sent.seen, sent.out_of)
    mark = replace(mark, assistant=assistant, made_at=sent.made_at, is_from_full=sent.is_from_full)
    outcome, facts = _outcome(answer, sent.entry, mark)
    student = answer.standing.marks_filed_under
    for fact in facts:
        once = to_json([ledger.name, student, type(fact).__name__, assistant, sent])
        ledger.add(fact, student, who=assistant, once=once)
    return outcome


def _outcome(answer: Answer, entry: MarkEntry, mark: Marked) -> tuple[Merged, Sequence[Fact]]:
    """What becomes of an assistant's entry, and the facts that record it."""
    scored, facts, said = answer.scored, answer.standing.team.facts, answer.entry.comment
    sent_before = _sent_before(facts, mark)
    if any(earlier.mark.made_at >= mark.made_at for earlier in sent_before):
        return Merged.KNOWN, []
    comment = Commented(scored.comment_id, mark.seen, entry.comment, mark.assistant)
    if not is_same_answer(mark.seen, answer.seen, sightings(facts, mark.question)):
        return Merged.CHANGED, [*([mark] if entry.is_marked else []), *([comment] if entry.comment else [])]

    is_own = scored.mark is not None and scored.mark.assistant == mark.assistant
    new_comment = _comment(answer, comment, [earlier.comment for earlier in sent_before])
    if not entry.is_marked:
        return Merged.TAKEN, [*([Unmarked(mark.question, mark.seen)] if is_own else []), *new_comment]
    if scored.candidates:
        return Merged.DISPUTED, [Disputed(mark, entry.comment)]
    if scored.by_marker is None:
        return Merged.TAKEN, [mark, *new_comment]

    agrees = abs(scored.by_marker - (points_for(mark, answer.question) or 0)) < 1e-6
    # While marks are in dispute, each comment stays with its mark, and the student is shown none.
    withheld = [replace(comment, text="", assistant="")] if said else []
    if is_own:
        seconds = [second for second in every(Seconded, facts) if _is_by_another_on_same_answer(second.mark, mark)]
        if seconds and not agrees:
            return Merged.DISPUTED, [mark, Disputed(seconds[-1].mark, seconds[-1].comment, entry.comment), *withheld]
        return Merged.TAKEN, [mark, *new_comment]
    is_resent = bool(sent_before) and _is_same_mark(sent_before[-1].mark, mark)
    was_disputed = any(dispute.mark.question == mark.question for dispute in every(Disputed, facts))
    has_their_comment = any(earlier.comment == said for earlier in sent_before)
    if is_resent and (not agrees or (was_disputed and not has_their_comment)):
        return Merged.SETTLED, []
    if agrees:
        return Merged.TAKEN, [Seconded(mark, entry.comment), *new_comment]
    return Merged.DISPUTED, [Disputed(mark, entry.comment, said), *withheld]


def _sent_before(facts: Sequence[Fact], mark: Marked) -> list[CandidateMark]:
    """What the same assistant has sent for the same answer, earliest first."""
    sent: list[CandidateMark] = []
    for fact in facts:
        if isinstance(fact, Marked):
            sent.append(CandidateMark(fact))
        elif isinstance(fact, Disputed | Seconded):
            sent.append(CandidateMark(fact.mark, fact.comment))
        elif isinstance(fact, Commented) and sent and (fact.assistant, fact.seen) == (mark.assistant, mark.seen):
            sent[-1] = replace(sent[-1], comment=fact.text)
    wanted = (mark.assistant, mark.question, mark.seen)
    return [earlier for earlier in sent if (earlier.mark.assistant, earlier.mark.question, earlier.mark.seen) == wanted]


def _comment(answer: Answer, comment: Commented, their_earlier: Sequence[str]) -> list[Commented]:
    """An assistant's comment replaces their own earlier one, and is added to anyone else's."""
    said = answer.entry.comment
    comments = [fact for fact in every(Commented, answer.standing.team.facts) if fact.answer == comment.answer]
    if not said or said in their_earlier or comments[-1].assistant == comment.assistant:
        return [] if comment.text == said else [comment]
    if comment.text in said:
        return []
    others = [paragraph for paragraph in said.split("\n\n") if paragraph not in their_earlier]
    return [replace(comment, text="\n\n".join([*others, comment.text]), assistant="")]


def _is_same_mark(one: Marked, other: Marked) -> bool:
    if one.ticked is None or other.ticked is None:
        return (one.ticked, one.score) == (other.ticked, other.score)
    return (set(one.ticked), one.adjustment) == (set(other.ticked), other.adjustment)


def _is_by_another_on_same_answer(one: Marked, other: Marked) -> bool:
    return one.assistant != other.assistant and (one.question, one.seen) == (other.question, other.seen)


def _sent(data: Any) -> SentMark:
    match data:
        case {"handle": str(handle), "question": str(name), "seen": [str(), str(), str()] as seen, "madeAt": str(at)}:
            entry = read_entry(data.get("entry"), data.get("outOf"))
            return SentMark(handle, name, Seen(*seen), data["outOf"], data.get("fromFull") is True, at, entry)
    raise ValueError("a mark is incomplete")
