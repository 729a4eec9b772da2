"""Add to a record the facts that another copy of it has. Both copies may have changed since they were made."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.records.facts import (
    Commented,
    Disputed,
    Edition,
    ExtraCredit,
    Judged,
    Linked,
    Marked,
    Retimed,
    Retracted,
    Scored,
)
from autograder.storage.encoding import to_json
from autograder.storage.ledger import FACT_COLUMNS, Ledger, StoredFact

_OTHER_MARKER = "the other copy"


class _Topic(NamedTuple):
    """What a fact is about. Two facts with the same topic may disagree."""

    problem_set: str
    student: str
    kind: str
    #: The question, answer, attempt or pair of ids. Empty if the fact is about the student or the class as a whole.
    part: str


def join_facts(ledger: Ledger, theirs: Sequence[StoredFact]) -> list[str]:
    """Add the other copy's facts. Returns a line for each thing that the two copies decided differently."""
    ours = [StoredFact(*row) for row in ledger.db.execute(f"SELECT {FACT_COLUMNS} FROM fact ORDER BY id")]
    in_both = set(ours) & set(theirs)
    only_ours = [row for row in ours if row not in in_both and row.kind != Judged.__name__]
    only_theirs = [row for row in theirs if row not in in_both]
    our_latest = {_topic(row): row for row in only_ours}
    their_latest = {_topic(row): row for row in only_theirs}
    sets_with_two_rubrics = _sets_with_two_rubrics(our_latest, their_latest)

    conflicts = []
    for row in only_theirs:
        fact = row.fact
        if row.problem_set in sets_with_two_rubrics:
            # Each copy may have given one id to a different item. So our rubric stays, and their marks become numbers.
            if isinstance(fact, Edition):
                continue
            if isinstance(fact, Marked):
                fact = replace(fact, ticked=None, adjustment=0)
                row = row._replace(body=to_json(fact))

        topic = _topic(row)
        our_row = our_latest.get(topic)
        our_fact = our_row.fact if our_row else None
        if isinstance(fact, Marked) and isinstance(our_fact, Marked) and our_fact.seen == fact.seen:
            is_their_latest = row.at == their_latest[topic].at
            if is_their_latest and fact.score is not None and fact.score != our_fact.score:
                dispute = Disputed(replace(fact, assistant=fact.assistant or _OTHER_MARKER))
                ledger.append(row._replace(kind=Disputed.__name__, body=to_json(dispute)))
                conflicts.append(f"{_where(row)}: the marks on {fact.question} differ, so it waits at the desk.")
        elif our_row and fact.decision_name:
            if row.at > our_row.at:
                ledger.append(row)
            if row is their_latest[topic] and not _is_same_decision(row, our_row):
                conflicts.append(f"{_where(row)}: the {fact.decision_name} differs, and the later one is kept.")
        else:
            ledger.append(row)
    return conflicts


def _topic(row: StoredFact) -> _Topic:
    fact = row.fact
    part = ""
    if isinstance(fact, Marked | ExtraCredit):
        part = fact.question
    elif isinstance(fact, Commented):
        part = fact.answer
    elif isinstance(fact, Retimed | Retracted):
        part = fact.attempt
    elif isinstance(fact, Linked):
        part = _pair_in(fact)
    return _Topic(row.problem_set, row.student, row.kind, part)


def _sets_with_two_rubrics(ours: Mapping[_Topic, StoredFact], theirs: Mapping[_Topic, StoredFact]) -> set[str]:
    """The problem sets of which each copy has a new edition, with different questions or rubrics."""
    problem_sets = set()
    for topic in ours.keys() & theirs.keys():
        our_fact = ours[topic].fact
        their_fact = theirs[topic].fact
        if not (isinstance(our_fact, Edition) and isinstance(their_fact, Edition)):
            continue
        if our_fact.questions != their_fact.questions:
            problem_sets.add(topic.problem_set)
    return problem_sets


def _is_same_decision(one: StoredFact, other: StoredFact) -> bool:
    """Whether two facts on one topic agree. Two links may name their ids in a different order."""
    if isinstance(one.fact, Linked) and isinstance(other.fact, Linked):
        return one.fact.is_same_person == other.fact.is_same_person
    if isinstance(one.fact, Scored) and isinstance(other.fact, Scored):  # they may have come from different sheets
        return (one.fact.score, one.fact.out_of) == (other.fact.score, other.fact.out_of)
    return one.body == other.body


def _pair_in(link: Linked) -> str:
    return " and ".join(sorted([link.one, link.other]))


def _where(row: StoredFact) -> str:
    """What a line about a conflict starts with."""
    if isinstance(row.fact, Linked):
        return _pair_in(row.fact)
    return ", ".join(name for name in (row.problem_set, row.student) if name) or "All sets"
