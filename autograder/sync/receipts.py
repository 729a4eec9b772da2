"""Enter one student's file in the record, whichever way it came."""

from collections.abc import Sequence

from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.grading.submission import Choice, File, contents
from autograder.notebooks.cells import Unreadable
from autograder.records.attempts import Attempt, same_attempt
from autograder.records.deadlines import deadline
from autograder.records.facts import Received, every
from autograder.records.standing import Standing
from autograder.records.times import read_timestamp
from autograder.records.values import Origin, System
from autograder.storage.judgements import cells_digest
from autograder.storage.ledger import Ledger
from autograder.sync.filed import is_same_file


def receive(
    ledger: Ledger, student: str, choice: Choice, origin: Origin, *, download: str = "", is_placed: bool = False
) -> Received:
    """Record a student's file. Receiving it twice adds nothing, so an old download cannot undo a newer correction."""
    key = id_key(student)
    own_attempts = ledger.standing(key).own_attempts
    copies = attempts_with_file(ledger, own_attempts, choice.data)
    has_no_contents = isinstance(choice.notebook, Unreadable) and not choice.data
    receipt = Received(
        student=student,
        file=copies[0].received.file if copies else digest(choice.data),
        path=choice.file.path,
        origin=origin,
        caveat=choice.caveat,
        problem=str(choice.notebook) if has_no_contents else "",
        is_notebook=bool(choice.table) or choice.file.looks_like_notebook or choice.file.name.lower().endswith(".zip"),
        is_placed=is_placed,
        cells_digest=cells_digest(choice.data),
        download=download,
        pictures={address: ledger.store_file(contents(file)) for address, file in choice.pictures.items()},
    )
    if receipt.file == digest(choice.data):
        ledger.store_file(choice.data)
    known = same_attempt(own_attempts, receipt)
    if known is None or _has_new_details(receipt, known, every(Received, ledger.own_facts(key))):
        ledger.add(receipt, key)
    return receipt


def _has_new_details(receipt: Received, known: Attempt, earlier_receipts: Sequence[Received]) -> bool:
    """Whether a receipt that repeats a known attempt says anything new about it."""
    repeated = [earlier.origin for earlier in earlier_receipts if earlier.key == receipt.key]
    known_replies = {(origin.system, origin.reply) for origin in repeated}
    has_new_reply = bool(receipt.origin.system) and (receipt.origin.system, receipt.origin.reply) not in known_replies
    has_lost_contents = bool(known.received.problem) and not receipt.problem
    has_new_pictures = bool(receipt.pictures) and receipt.pictures != known.received.pictures
    has_new_caveat = receipt.caveat is not None and receipt.caveat != known.received.caveat
    return has_new_reply or has_lost_contents or has_new_pictures or has_new_caveat


def attempts_with_file(ledger: Ledger, attempts: Sequence[Attempt], data: bytes) -> list[Attempt]:
    """The attempts whose file is `data`. If there are none, those that differ from it only in their line ends."""
    name = digest(data)
    exact = [attempt for attempt in attempts if attempt.received.file == name]
    if exact:
        return exact
    kept = [attempt for attempt in attempts if ledger.has_file(attempt.received.file)]
    return [attempt for attempt in kept if is_same_file(ledger.file(attempt.received.file), data)]


def collected_origin(ledger: Ledger, stamps: Sequence[File]) -> Origin:
    """The origin in the timestamp.txt that `nbgrader collect` leaves. A time that cannot be read is kept as text."""
    text = contents(stamps[0])[:200].decode("utf-8-sig", errors="replace").strip() if stamps else ""
    if not text:
        return Origin()
    time = read_timestamp(text, deadline(ledger.class_facts()).zone)
    if time is None:
        return Origin(System.NBGRADER, unread_time=text, timestamp=text)
    return Origin(System.NBGRADER, time=time.isoformat(), timestamp=text)


def why_not_counted(attempt: Attempt, standing: Standing) -> str:
    """Why an attempt does not count. Empty if it counts, or is the same file as the one that does."""
    counting = standing.attempt
    if standing.is_withdrawn:
        return "This student has been withdrawn."
    if attempt.is_retracted:
        return f"This is attempt {attempt.number}, which was retracted. See `mlr history`."
    if counting is None or attempt.received.file == counting.received.file:
        return ""
    if attempt.result.unreadable:
        return f"{attempt.result.unreadable} Attempt {counting.number} still counts."
    if attempt.is_set_aside:
        reason = "A partner's notebook was chosen"
    elif standing.attempts.index(attempt) < standing.attempts.index(counting):
        reason = "A later attempt has been graded already"
    else:
        reason = "Another attempt was chosen"
    return f"{reason}. This is attempt {attempt.number}, and attempt {counting.number} counts. See `mlr history`."
