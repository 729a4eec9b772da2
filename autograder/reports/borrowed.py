"""Signs that work was borrowed. They are for the instructor alone, and change no score or status."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from autograder.common.ids import id_key, plain_id
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.rubrics import key_in
from autograder.reports.likeness import Match, in_common, matches
from autograder.reports.summary import Summary

#: The id of the worked example in the published course. An instructor's source may have another as well.
_PUBLISHED_ID = "worked-example"
_MOST_NAMED = 5


@dataclass(frozen=True)
class Sign:
    """Two things that are alike, to be shown side by side."""

    student: Summary
    #: Another student, or what else it is like.
    other: Summary | str
    texts: tuple[str, str]
    note: str
    #: What the other student's notes say.
    other_note: str = ""

    @property
    def pieces(self) -> list[list[tuple[str, bool]]]:
        return _pieces(*self.texts)


def signs_in(assignment: Assignment, summaries: Sequence[Summary]) -> list[Sign]:
    """A team's notebook is looked at once, under the member who handed it in if they are in the results."""
    holders_last = sorted(summaries, key=lambda summary: summary.holder == summary.student)
    authors = sorted({summary.holder: summary for summary in holders_last}.values(), key=lambda author: author.student)
    return [*_in_prose(assignment, authors), *_in_ids(assignment, authors, summaries)]


def with_notes(summaries: Sequence[Summary], signs: Sequence[Sign]) -> list[Summary]:
    notes = defaultdict(list)
    for sign in signs:
        notes[sign.student.student].append(sign.note)
        if isinstance(sign.other, Summary) and sign.other_note:
            notes[sign.other.student].append(sign.other_note)
    found = {student: own[:_MOST_NAMED] for student, own in notes.items()}
    return [
        replace(summary, likeness=found[summary.student]) if summary.student in found else summary
        for summary in summaries
    ]


def _in_prose(assignment: Assignment, authors: Sequence[Summary]) -> Iterator[Sign]:
    by_id = {summary.student: summary for summary in authors}
    for part in assignment.questions:
        name, title = part.grade_id, assignment.titles[part.grade_id]
        texts = {summary.student: summary.prose[name] for summary in authors if name in summary.prose}
        if not texts:
            continue
        question = "\n".join(cell.source for cell in assignment.version.sections[name])
        model = key_in(part.source, part.handout.kind).model_answer
        for match in _matches(tuple(texts.items()), question, model):
            like = f'The answer to "{title}" is {match.share:.0%} like'
            author, text = by_id[match.author], texts[match.author]
            if match.other is None:
                yield Sign(author, "The model answer", (text, model), f"{like} the model answer.")
            else:
                notes = f"{like} that of {match.other}.", f"{like} that of {match.author}."
                yield Sign(author, by_id[match.other], (text, texts[match.other]), *notes)


def _in_ids(assignment: Assignment, authors: Sequence[Summary], everyone: Sequence[Summary]) -> Iterator[Sign]:
    worked, owners = _worked_ids(assignment), {id_key(summary.student): summary for summary in everyone}
    first_users: dict[str, Summary] = {}
    for summary in sorted(authors, key=lambda summary: id_key(summary.data_id) != id_key(summary.student)):
        if not (used := summary.data_id):
            continue
        first, owner = first_users.setdefault(used, summary), owners.get(id_key(used), summary)
        made = f"Made their data from {used}"
        if used in worked:
            note = f"{made}, the id of the worked example."
            yield Sign(summary, "The worked example", (made, f"Is made from {used}"), note)
        elif first is not summary:
            same = f"Used the same id ({used}) as"
            yield Sign(summary, first, (made, made), f"{same} {first.student}.", f"{same} {summary.student}.")
        elif owner is not summary and owner.holder != summary.holder:
            yield Sign(summary, owner, (made, f"Has the id {owner.student}"), f"{made}, another student's id.")


def _worked_ids(assignment: Assignment) -> set[str]:
    names = {check.given[0] for part in assignment.parts for check in part.checks if check.given}
    solutions = "\n".join(part.source for part in assignment.parts if part.role is Role.ANSWER)
    found = (re.findall(rf"""(?m)^{re.escape(name)} *= *["']?([\w@-][^"'\n#]*)""", solutions) for name in names)
    return {_PUBLISHED_ID, *(plain_id(text) for texts in found for text in texts)}


@lru_cache(maxsize=16)  # a marker's every mark publishes the report again
def _matches(texts: tuple[tuple[str, str], ...], question: str, model_answer: str) -> list[Match]:
    return list(matches(dict(texts), question, model_answer))


@lru_cache(maxsize=256)
def _pieces(one: str, other: str) -> list[list[tuple[str, bool]]]:
    return [in_common(one, other), in_common(other, one)]
