"""Where one student stands in an exam. Here an exam is anything that was marked elsewhere, and entered from a sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.records.facts import Enrolled, Entry, Excused, Fact, MaximumSet, Published, Scored, Withdrawn, latest
from autograder.records.people import Person
from autograder.records.standing import Status

#: The kinds of fact that an `ExamStanding` holds.
EXAM_KINDS = (Scored, Excused, Withdrawn, Enrolled, Published)


@dataclass(frozen=True, kw_only=True)
class ExamStanding:
    person: Person
    out_of: float
    #: The entries about this student, under any of their ids, in the order of the record.
    entries: Sequence[Entry]
    #: The scores that stand, by the id that each came with. There are several only if ids were linked afterwards.
    scores: Mapping[str, Scored]
    #: `OUT` here means withdrawn.
    status: Status
    #: The final score, if there is one.
    score: float | None
    #: Why the score is not final. Empty if it is.
    hold: str

    @property
    def facts(self) -> list[Fact]:
        return [entry.fact for entry in self.entries]

    @property
    def status_in_words(self) -> str:
        return "withdrawn" if self.status is Status.OUT else str(self.status)


def exam_maximum(class_facts: Sequence[Fact]) -> float | None:
    """What the exam is out of. None if these are not an exam's facts, or if the exam was removed."""
    maximum = latest(MaximumSet, class_facts)
    return maximum.out_of if maximum else None


def exam_standing(person: Person, entries: Sequence[Entry], out_of: float) -> ExamStanding:
    facts = [entry.fact for entry in entries]
    withdrawal = latest(Withdrawn, facts)
    excuse = latest(Excused, facts)
    scores = _scores_that_stand(entries)
    hold = _hold(scores, out_of)

    score = None
    if withdrawal and withdrawal.is_withdrawn:
        status = Status.OUT
    elif excuse and excuse.is_excused:
        status = Status.EXCUSED
    elif not scores:
        status = Status.MISSING
    elif hold:
        status = Status.NEEDS_MARKING
    else:
        status = Status.GRADED
        score = next(iter(scores.values())).score
    return ExamStanding(
        person=person,
        out_of=out_of,
        entries=entries,
        scores=scores,
        status=status,
        score=score,
        hold=hold if status is Status.NEEDS_MARKING else "",
    )


def _scores_that_stand(entries: Sequence[Entry]) -> dict[str, Scored]:
    by_id: dict[str, Scored] = {}
    for entry in entries:
        if isinstance(entry.fact, Scored):
            for replaced_id in entry.fact.replaces:
                by_id.pop(replaced_id, None)
            by_id[entry.student] = entry.fact
    return {student_id: scored for student_id, scored in by_id.items() if scored.score is not None}


def _hold(scores: Mapping[str, Scored], out_of: float) -> str:
    advice = "Give the right score in a sheet, with `mlr scores`."
    for scored in scores.values():
        if scored.out_of != out_of:  # two copies of the record were joined, and one had changed the maximum
            return f"Their score of {scored.score:g} was out of {scored.out_of:g}, and not {out_of:g}. {advice}"
    if len({scored.score for scored in scores.values()}) > 1:
        both = " and ".join(f"{scored.score:g} as {student_id}" for student_id, scored in scores.items())
        return f"They have {both}. {advice}"
    return ""
