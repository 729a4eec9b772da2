"""Find work that may have been copied. This is for the instructor alone, and changes no score or status."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from autograder.common.ids import id_key, plain_id
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.rubrics import answer_key_in
from autograder.reports.likeness import Match, Piece, in_common, matches
from autograder.reports.summary import Summary

#: The id of the worked example in the published course. An instructor's source may have another as well.
_PUBLISHED_ID = "worked-example"
_MAX_NOTES_PER_STUDENT = 5


@dataclass(frozen=True)
class Similarity:
    """Two texts that are alike, to be shown side by side."""

    student: Summary
    #: Another student, or the title of a text such as the model answer.
    other: Summary | str
    text: str
    other_text: str
    #: The sentences for the notes of each of the two students.
    note: str
    other_note: str = ""

    @property
    def sides(self) -> list[list[Piece]]:
        """Each of the two texts, in pieces that say whether the other text has them too."""
        return _cached_sides(self.text, self.other_text)


def find_similarities(assignment: Assignment, summaries: Sequence[Summary]) -> list[Similarity]:
    authors = _one_author_per_notebook(summaries)
    return [*_similar_written_answers(assignment, authors), *_reused_data_ids(assignment, authors, summaries)]


def with_similarity_notes(summaries: Sequence[Summary], similarities: Sequence[Similarity]) -> list[Summary]:
    notes = defaultdict(list)
    for similarity in similarities:
        notes[similarity.student.student].append(similarity.note)
        if isinstance(similarity.other, Summary) and similarity.other_note:
            notes[similarity.other.student].append(similarity.other_note)

    noted = []
    for summary in summaries:
        own_notes = notes[summary.student][:_MAX_NOTES_PER_STUDENT]
        noted.append(replace(summary, likeness=own_notes) if own_notes else summary)
    return noted


def _one_author_per_notebook(summaries: Sequence[Summary]) -> list[Summary]:
    """A team's notebook is looked at once, under the member who handed it in if they are in the results."""
    holders_last = sorted(summaries, key=lambda summary: summary.holder == summary.student)
    author_by_holder = {summary.holder: summary for summary in holders_last}
    return sorted(author_by_holder.values(), key=lambda author: author.student)


def _similar_written_answers(assignment: Assignment, authors: Sequence[Summary]) -> Iterator[Similarity]:
    author_by_id = {author.student: author for author in authors}
    for question in assignment.questions:
        grade_id = question.grade_id
        answers = {author.student: author.prose[grade_id] for author in authors if grade_id in author.prose}
        if not answers:
            continue
        wording = "\n".join(cell.source for cell in assignment.version.sections[grade_id])
        model_answer = answer_key_in(question.source, question.handout.kind).model_answer
        for match in _cached_matches(tuple(answers.items()), wording, model_answer):
            is_like = f'The answer to "{assignment.titles[grade_id]}" is {match.share:.0%} like'
            if match.other is None:
                yield Similarity(
                    student=author_by_id[match.author],
                    other="The model answer",
                    text=answers[match.author],
                    other_text=model_answer,
                    note=f"{is_like} the model answer.",
                )
            else:
                yield Similarity(
                    student=author_by_id[match.author],
                    other=author_by_id[match.other],
                    text=answers[match.author],
                    other_text=answers[match.other],
                    note=f"{is_like} that of {match.other}.",
                    other_note=f"{is_like} that of {match.author}.",
                )


def _reused_data_ids(
    assignment: Assignment, authors: Sequence[Summary], everyone: Sequence[Summary]
) -> Iterator[Similarity]:
    """In a problem set whose data are made from the student's id, find those who used an id that is not theirs."""
    worked_example_ids = _worked_example_ids(assignment)
    student_by_key = {id_key(summary.student): summary for summary in everyone}
    # If two students used one id, it is taken to belong to the student whose own id it is.
    owners_first = sorted(authors, key=lambda author: id_key(author.data_id) != id_key(author.student))
    first_users: dict[str, Summary] = {}
    for author in owners_first:
        data_id = author.data_id
        if not data_id:
            continue
        first_user = first_users.setdefault(data_id, author)
        owner = student_by_key.get(id_key(data_id))
        made_from = f"Made their data from {data_id}"
        if data_id in worked_example_ids:
            yield Similarity(
                student=author,
                other="The worked example",
                text=made_from,
                other_text=f"Is made from {data_id}",
                note=f"{made_from}, the id of the worked example.",
            )
        elif first_user is not author:
            yield Similarity(
                student=author,
                other=first_user,
                text=made_from,
                other_text=made_from,
                note=f"Used the same id ({data_id}) as {first_user.student}.",
                other_note=f"Used the same id ({data_id}) as {author.student}.",
            )
        elif owner and owner.holder != author.holder:  # a teammate's id is allowed
            yield Similarity(
                student=author,
                other=owner,
                text=made_from,
                other_text=f"Has the id {owner.student}",
                note=f"{made_from}, another student's id.",
            )


def _worked_example_ids(assignment: Assignment) -> set[str]:
    """The ids that the solutions use, from lines such as `student_id = "example"`."""
    solutions = "\n".join(part.source for part in assignment.parts if part.role is Role.ANSWER)
    id_variables: set[str] = set()
    for part in assignment.parts:
        id_variables.update(check.given[0] for check in part.checks if check.given)

    ids = {_PUBLISHED_ID}
    for variable in id_variables:
        values = re.findall(rf"""(?m)^{re.escape(variable)} *= *["']?([\w@-][^"'\n#]*)""", solutions)
        ids.update(plain_id(value) for value in values)
    return ids


# The report is published again after every mark, and the answers have then not changed.


@lru_cache(maxsize=16)
def _cached_matches(answers: tuple[tuple[str, str], ...], question: str, model_answer: str) -> list[Match]:
    return list(matches(dict(answers), question, model_answer))


@lru_cache(maxsize=256)
def _cached_sides(text: str, other_text: str) -> list[list[Piece]]:
    return [in_common(text, other_text), in_common(other_text, text)]
