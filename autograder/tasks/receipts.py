"""Enter one student's file in the record, whichever way it came."""

from collections.abc import Sequence
from dataclasses import replace

from autograder import limits
from autograder.grading.submission import Choice, File, Origin, System
from autograder.notebooks.cells import Unreadable
from autograder.records.attempts import Attempt, attempts, same_attempt
from autograder.records.deadlines import deadline
from autograder.records.facts import Received, every
from autograder.records.ledger import Ledger
from autograder.records.times import read_timestamp


def receive(ledger: Ledger, student: str, choice: Choice, origin: Origin, *, is_placed: bool = False) -> Received:
    """Receiving the same thing twice adds nothing, which is why an old download cannot undo a newer correction."""
    problem = str(choice.notebook) if isinstance(choice.notebook, Unreadable) and not choice.data else ""
    is_notebook = choice.file.looks_like_notebook or choice.file.name.lower().endswith(".zip")
    receipt = Received(student, ledger.keep(choice.data), choice.file.path, origin, choice.caveat, problem, is_notebook)
    receipt, facts = replace(receipt, is_placed=is_placed), ledger.facts(student)
    same = same_attempt(attempts(facts), receipt)
    alike = [each for each in every(Received, facts) if each.key == receipt.key]
    is_new_route = all((each.origin.system, each.origin.reply) != (origin.system, origin.reply) for each in alike)
    if same is None or (origin.system and is_new_route) or receipt.caveat not in (None, same.received.caveat):
        ledger.add(receipt, student)
    return receipt


def collected_origin(ledger: Ledger, student: str, stamps: Sequence[File]) -> Origin:
    """`nbgrader collect` leaves the time in a file. One that cannot be read affects only its own student."""
    text = contents(stamps[0])[:200].decode("utf-8-sig", errors="replace").strip() if stamps else ""
    if not text:
        return Origin()
    time = read_timestamp(text, deadline(ledger.facts(student)).zone)
    if time is None:
        return Origin(System.NBGRADER, unread_time=text, timestamp=text)
    return Origin(System.NBGRADER, time=time.isoformat(), timestamp=text)


def gives_way(own: Attempt, best: Attempt, *, is_earlier: bool) -> str:
    if own.result.unreadable:
        return f"{own.result.unreadable} Attempt {best.number} still counts."
    reason = "A later attempt has been graded already" if is_earlier else "Another attempt was chosen"
    return f"{reason}. This is attempt {own.number}, and attempt {best.number} counts. See `mlr history`."


def contents(file: File) -> bytes:
    """Empty for a file that is too large or cannot be opened, as in a `Choice`."""
    try:
        data = file.read()
    except Unreadable:
        return b""
    return data if len(data) <= limits.NOTEBOOK_BYTES else b""
