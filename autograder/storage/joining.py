"""Add to a record the facts that another copy of it has. Each copy may have gone its own way since they parted."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.records import facts as kinds
from autograder.records.facts import Disputed, Edition, Marked
from autograder.storage.encoding import to_json
from autograder.storage.ledger import FACT_COLUMNS, Ledger, StoredFact

Topic = tuple[str, str, str, str]
#: The facts of which only the latest counts, with what an instructor would call each.
_DECISIONS = {
    kinds.DueDate: "due date",
    kinds.LatePolicy: "late policy",
    kinds.Extended: "extension",
    kinds.Accommodated: "accommodation",
    kinds.Chose: "choice of attempt",
    kinds.Excused: "excuse",
    kinds.Withdrawn: "withdrawal",
    kinds.Joined: "team",
    kinds.Retimed: "time of handing in",
    kinds.Commented: "comment",
    kinds.ExtraCredit: "extra credit",
}
_OTHER_MARKER = "the other copy"


def join_facts(ledger: Ledger, theirs: Sequence[StoredFact]) -> list[str]:
    """Returns a line for each thing that the two copies decided differently."""
    ours = [StoredFact(*row) for row in ledger.db.execute(f"SELECT {FACT_COLUMNS} FROM fact ORDER BY id")]
    in_ours, in_theirs = set(ours), set(theirs)
    incoming = [row for row in theirs if row not in in_ours]
    our_last = {_topic(row): row for row in ours if row not in in_theirs and row.kind != kinds.Judged.__name__}
    their_last = {_topic(row): row for row in incoming}
    # If both changed a rubric, each may have given one id to a different item.
    two_rubrics = {
        row.problem_set
        for topic, row in their_last.items()
        if row.kind == Edition.__name__ and topic in our_last and _questions(row) != _questions(our_last[topic])
    }

    conflicts = []
    for row in incoming:
        topic, fact = _topic(row), row.fact
        rival = our_last.get(topic)
        if isinstance(fact, Edition) and row.problem_set in two_rubrics:
            continue
        if isinstance(fact, Marked) and row.problem_set in two_rubrics:
            fact = replace(fact, ticked=None, adjustment=0)
            row = row._replace(body=to_json(fact))
        our_mark = rival.fact if rival else None
        if isinstance(fact, Marked) and isinstance(our_mark, Marked) and our_mark.seen == fact.seen:
            is_last = row.at == their_last[topic].at
            if is_last and fact.score is not None and fact.score != our_mark.score:
                dispute = Disputed(replace(fact, assistant=fact.assistant or _OTHER_MARKER))
                ledger.append(row._replace(kind=Disputed.__name__, body=to_json(dispute)))
                conflicts.append(f"{_where(row)}: the marks on {fact.question} differ, so it waits at the desk.")
        elif rival and type(fact) in _DECISIONS:
            if row.at > rival.at:
                ledger.append(row)
            if row is their_last[topic] and row.body != rival.body:
                conflicts.append(f"{_where(row)}: the {_DECISIONS[type(fact)]} differs, and the later one is kept.")
        else:
            ledger.append(row)
    return conflicts


def _topic(row: StoredFact) -> Topic:
    """Two facts with one topic are answers to one question."""
    fact = row.fact
    about = ""
    if isinstance(fact, Marked | kinds.ExtraCredit):
        about = fact.question
    elif isinstance(fact, kinds.Commented):
        about = fact.answer
    elif isinstance(fact, kinds.Retimed):
        about = fact.attempt
    return row.problem_set, row.student, row.kind, about


def _questions(row: StoredFact) -> object:
    edition = row.fact
    assert isinstance(edition, Edition)
    return edition.questions


def _where(row: StoredFact) -> str:
    return ", ".join(filter(None, [row.problem_set, row.student])) or "All sets"
