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
    """Receiving the same thing twice adds nothing, which is why an old download cannot undo a newer correction."""
    key = id_key(student)
    own = ledger.standing(key).own_attempts
    copies = with_file(ledger, own, choice.data)
    receipt = Received(
        student=student,
        file=copies[0].received.file if copies else digest(choice.data),
        path=choice.file.path,
        origin=origin,
        caveat=choice.caveat,
        problem=str(choice.notebook) if isinstance(choice.notebook, Unreadable) and not choice.data else "",
        is_notebook=choice.file.looks_like_notebook or choice.file.name.lower().endswith(".zip"),
        is_placed=is_placed,
        cells_digest=cells_digest(choice.data),
        download=download,
        pictures={address: ledger.keep(contents(file)) for address, file in choice.pictures.items()},
    )
    if receipt.file == digest(choice.data):
        ledger.keep(choice.data)
    same = same_attempt(own, receipt)
    if same is None or _tells_more(receipt, same, every(Received, ledger.own_facts(key))):
        ledger.add(receipt, key)
    return receipt


def _tells_more(receipt: Received, same: Attempt, earlier: Sequence[Received]) -> bool:
    """An attempt that is known may come with a new name to reply to, a new caveat or picture, or its lost contents."""
    routes = {(known.origin.system, known.origin.reply) for known in earlier if known.key == receipt.key}
    is_new_route = bool(receipt.origin.system) and (receipt.origin.system, receipt.origin.reply) not in routes
    is_found = bool(same.received.problem) and not receipt.problem
    has_new_pictures = bool(receipt.pictures) and receipt.pictures != same.received.pictures
    return is_new_route or is_found or has_new_pictures or receipt.caveat not in (None, same.received.caveat)


def with_file(ledger: Ledger, attempts: Sequence[Attempt], data: bytes) -> list[Attempt]:
    """Those that are this file, whatever has become of its line ends."""
    name = digest(data)
    if exact := [attempt for attempt in attempts if attempt.received.file == name]:
        return exact
    kept = [attempt for attempt in attempts if ledger.has_file(attempt.received.file)]
    return [attempt for attempt in kept if is_same_file(ledger.file(attempt.received.file), data)]


def collected_origin(ledger: Ledger, stamps: Sequence[File]) -> Origin:
    """`nbgrader collect` leaves the time in a file. One that cannot be read affects only its own student."""
    text = contents(stamps[0])[:200].decode("utf-8-sig", errors="replace").strip() if stamps else ""
    if not text:
        return Origin()
    time = read_timestamp(text, deadline(ledger.class_facts()).zone)
    if time is None:
        return Origin(System.NBGRADER, unread_time=text, timestamp=text)
    return Origin(System.NBGRADER, time=time.isoformat(), timestamp=text)


def why_not_counted(attempt: Attempt, standing: Standing) -> str:
    """Empty if the attempt counts, or is the same file as the one that does."""
    counting = standing.attempt
    if standing.is_withdrawn:
        return "This student has been withdrawn."
    if attempt.is_retracted:
        return f"This is attempt {attempt.number}, which was retracted. See `mlr history`."
    if counting is None or attempt.received.file == counting.received.file:
        return ""
    if attempt.result.unreadable:
        return f"{attempt.result.unreadable} Attempt {counting.number} still counts."
    reason = "Another attempt was chosen"
    if attempt.is_set_aside:
        reason = "A partner's notebook was chosen"
    elif standing.attempts.index(attempt) < standing.attempts.index(counting):
        reason = "A later attempt has been graded already"
    return f"{reason}. This is attempt {attempt.number}, and attempt {counting.number} counts. See `mlr history`."
