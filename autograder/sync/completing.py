"""A student may hand in again only one of an assignment's several notebooks. The others then stay as they were."""

from dataclasses import replace

from autograder.common.ids import id_key
from autograder.grading.submission import Choice
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.bundle import bundled, unbundled
from autograder.notebooks.repair import Repaired, repair
from autograder.records.facts import Received, every
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger


def with_earlier_notebooks(
    ledger: Ledger, student: str, choice: Choice, origin: Origin, assignment: Assignment
) -> tuple[Choice, str]:
    """Add the notebooks that this upload lacks, from the student's last attempt.

    Returns the completed work, and a notice for the instructor if it is being completed for the first time.
    """
    handed_in = unbundled(choice.data, "")
    is_incomplete = set(handed_in) < set(assignment.notebooks)
    if not (isinstance(choice.notebook, Repaired) and is_incomplete):
        return choice, ""

    def notebooks_of(receipt: Received) -> dict[str, bytes]:
        return unbundled(ledger.file(receipt.file), "") if ledger.has_file(receipt.file) else {}

    def completed(notebooks: dict[str, bytes]) -> Choice:
        data = bundled(notebooks)
        return replace(choice, data=data, notebook=repair(data, assignment))

    # An upload that is graded again must come out as it did the first time, whatever has been handed in since.
    for receipt in reversed(every(Received, ledger.own_facts(id_key(student)))):
        if is_same_upload(receipt.origin, origin):
            recorded = notebooks_of(receipt)
            if all(recorded.get(name) == notebook for name, notebook in handed_in.items()):
                return completed(recorded), ""

    missing = [name for name in assignment.notebooks if name not in handed_in]
    for attempt in reversed(ledger.standing(id_key(student)).own_attempts):
        earlier = notebooks_of(attempt.received)
        kept = {name: earlier[name] for name in missing if name in earlier}
        if kept and attempt.is_eligible and comes_after(origin, attempt.origin):
            notice = (
                f"{student} did not hand in {', '.join(kept)} this time, so that is kept from attempt {attempt.number}."
            )
            return completed(kept | handed_in), notice
    return choice, ""


def is_same_upload(first: Origin, second: Origin) -> bool:
    return (first.system, first.time, first.attempt) == (second.system, second.time, second.attempt)


def comes_after(new: Origin, known: Origin) -> bool:
    """Only a later upload is completed. Otherwise one that was on time could gain a notebook that was sent late."""
    is_email = new.system is System.NONE
    return is_email or (new.system is known.system and not new.is_before(known))
