"""A student may hand in again only their notebook, or only their table. The other then stays as it was."""

from dataclasses import replace

from autograder.common import limits
from autograder.common.ids import id_key
from autograder.grading.submission import Choice, with_own_table
from autograder.grading.table_names import is_renamed, names_asked_for
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.own_table import OwnTable, file_name, has_table_ending, table_of, with_table
from autograder.notebooks.repair import Repaired, repair
from autograder.records.attempts import Attempt
from autograder.records.facts import Received, every
from autograder.records.values import Origin
from autograder.storage.ledger import Ledger
from autograder.sync.completing import comes_after, is_same_upload


def with_earlier_table(
    ledger: Ledger, student: str, choice: Choice, origin: Origin, assignment: Assignment
) -> tuple[Choice, str]:
    """Complete a notebook that came alone. Returns the work, and a notice if it is completed for the first time."""
    # An upload that is graded again must come out as it did the first time, whatever has been handed in since.
    for recorded in _files_of_same_upload(ledger, student, origin):
        table = table_of(recorded)
        if recorded == (with_table(choice.data, table) if table else choice.data):
            return (with_own_table(choice, table, assignment) if table else choice), ""

    names = names_asked_for(choice.data, assignment)
    for attempt in _earlier_attempts(ledger, student, origin):
        table = _table_in(ledger, attempt.received)
        if table is None:
            continue
        name = next((name for name in names if is_renamed(table.name, name)), None)
        if names and name is None:
            break  # the notebook now reads another table
        notice = f"{student} did not hand in a table this time, so it is kept from attempt {attempt.number}."
        return with_own_table(choice, replace(table, name=name or table.name), assignment), notice
    return choice, ""


def with_earlier_notebook(
    ledger: Ledger, student: str, choice: Choice, origin: Origin, assignment: Assignment
) -> tuple[Choice, str]:
    """Complete a table that came alone. Returns the work, and a notice if it is completed for the first time."""
    for recorded in _files_of_same_upload(ledger, student, origin):
        table = table_of(recorded)
        if recorded == choice.data:
            return choice, ""
        if table and table.content == choice.data:
            return replace(choice, data=recorded, notebook=repair(recorded, assignment), table=choice.file), ""

    for attempt in _earlier_attempts(ledger, student, origin):
        notebook = ledger.file(attempt.received.file)
        if not _is_readable(notebook, assignment):
            continue
        old_table = table_of(notebook)
        names = [old_table.name] if old_table else names_asked_for(notebook, assignment) or [choice.file.name]
        name = next((name for name in names if is_renamed(choice.file.name, name)), names[0])
        earlier = replace(choice, data=notebook, table=choice.file, caveat=attempt.received.caveat)
        notice = f"{student} handed in only a table this time, so the notebook is kept from attempt {attempt.number}."
        return with_own_table(earlier, OwnTable(name, choice.data), assignment), notice
    return choice, ""


def _files_of_same_upload(ledger: Ledger, student: str, origin: Origin) -> list[bytes]:
    """Latest first. Where a system gives no times, any of its uploads may be this one."""
    receipts = reversed(every(Received, ledger.own_facts(id_key(student))))
    files = [receipt.file for receipt in receipts if is_same_upload(receipt.origin, origin)]
    return [ledger.file(file) for file in files if ledger.has_file(file)]


def _earlier_attempts(ledger: Ledger, student: str, origin: Origin) -> list[Attempt]:
    """This student's own, latest first."""
    attempts = reversed(ledger.standing(id_key(student)).own_attempts)
    earlier = [attempt for attempt in attempts if attempt.is_eligible and comes_after(origin, attempt.origin)]
    return [attempt for attempt in earlier if ledger.has_file(attempt.received.file)]


def _table_in(ledger: Ledger, receipt: Received) -> OwnTable | None:
    """The table that came with a notebook, or that was handed in alone."""
    data = ledger.file(receipt.file)
    is_alone = has_table_ending(receipt.path) and not receipt.is_notebook and 0 < len(data) <= limits.OWN_TABLE_BYTES
    return OwnTable(file_name(receipt.path), data) if is_alone else table_of(data)


def _is_readable(notebook: bytes, assignment: Assignment) -> bool:
    try:
        return isinstance(repair(notebook, assignment), Repaired)
    except Unreadable:
        return False
