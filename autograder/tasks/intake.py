"""Receive students' files into the record: from a download, from submitted/, and the roster that lists them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import cache, partial

from autograder import limits
from autograder.errors import CourseError
from autograder.files import digest
from autograder.grading.submission import Choice, File, Origin, Submission, System, choose
from autograder.ids import folder_name, id_key
from autograder.lms.archive import expanded, in_folder
from autograder.lms.download import Download, without_litter
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import OtherNotebook, Unreadable
from autograder.notebooks.repair import Repaired
from autograder.records.attempts import Attempt, attempts, counting, same_attempt
from autograder.records.deadlines import deadline
from autograder.records.editions import load_assignment
from autograder.records.facts import DueDate, Enrolled, Identified, Received, Retimed, Withdrawn, every, latest
from autograder.records.filed import TIMESTAMP
from autograder.records.ledger import Ledger
from autograder.records.times import read_time, read_timestamp


@dataclass
class Intake:
    """What became of a download."""

    #: The receipt for each attempt, whether or not it was new.
    receipts: list[Received] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)
    readable: int = 0


def receive_download(ledger: Ledger, download: Download, assignment: Assignment) -> Intake:
    intake, others = Intake(set_aside=dict(download.set_aside)), dict[str, OtherNotebook]()
    _identify(ledger, download.submissions)
    for submission in download.submissions:
        files, litter = without_litter(expanded(submission.files))
        choice = choose(files or submission.files, assignment)
        origin = submission.origin
        if not origin.system:  # it may be a copy of nbgrader's submitted/ folder
            stamps = [each for each in submission.files if each.path.endswith(f"/{ledger.name}/{TIMESTAMP}")]
            origin = _collected(ledger, submission.student, stamps)
        intake.receipts.append(_receive(ledger, submission.student, choice, origin))
        intake.set_aside |= litter | {each.path: "Another of this student's files was used." for each in files}
        intake.set_aside.pop(choice.file.path, None)
        intake.readable += isinstance(choice.notebook, Repaired)
        if isinstance(choice.notebook, OtherNotebook):
            others[submission.student] = choice.notebook
    _refuse_wrong_download(ledger, intake, others)
    return intake


def not_counted(ledger: Ledger, receipts: Sequence[Received]) -> dict[str, str]:
    """Those of a download's attempts that give way to another, with the reason."""
    reasons = {}
    for receipt in receipts:
        facts = ledger.facts(receipt.student)
        ranked = attempts(facts)
        own, best = same_attempt(ranked, receipt), counting(ranked, facts)
        if (withdrawal := latest(Withdrawn, facts)) and withdrawal.is_withdrawn:
            reasons[receipt.path] = "This student has been withdrawn."
        elif own and best and own.received.file != best.received.file:
            reasons[receipt.path] = _gives_way(own, best, is_earlier=ranked.index(own) < ranked.index(best))
    return reasons


def take_up_submitted(ledger: Ledger, students: Sequence[str], recopied: Collection[str]) -> dict[str, str]:
    """Take up whatever is new in these students' folders. Returns the files that were passed over, and why.

    In the folders that were `recopied`, more than the time has been written since we last looked.
    """
    assignment = cache(partial(load_assignment, ledger))  # most commands find nothing new, and so never need it
    passed_over, owners = dict[str, str](), dict[str, str]()
    for student in students:
        if (other := owners.setdefault(id_key(student), student)) != student:
            raise CourseError(f"submitted/{other} and submitted/{student} are the same id. Rename or remove one.")
        prefix = f"{student}/{ledger.name}/"
        files, _ = without_litter(in_folder(ledger.course.submitted(ledger.name, student).parent, prefix))
        origin = _collected(ledger, student, [each for each in files if each.path == prefix + TIMESTAMP])
        files, _ = without_litter(expanded([each for each in files if each.name != TIMESTAMP]))
        facts = ledger.facts(student)
        ranked = attempts(facts)
        notebooks = [each for each in files if each.looks_like_notebook]
        if not (notebooks or (files and not ranked)):
            continue
        file = ledger.keep(_contents(notebooks[0])) if len(notebooks) == 1 else ""
        known = [each for each in ranked if each.received.file == file]
        if not known:
            choice = choose(files, assignment())
            known = [each for each in ranked if each.received.file == digest(choice.data)]
            if not known or choice.caveat:
                _receive(ledger, folder_name(student), choice, known[-1].origin if known else origin, is_placed=True)
        is_collected_again = any(_is_first_copy(each, known, origin) for each in every(Received, facts))
        if known and not (student in recopied and is_collected_again and counting(ranked, facts) in known):
            passed_over |= _take_up_time(ledger, student, ranked, known, origin)
    return passed_over


def enrol(ledger: Ledger, roster: Mapping[str, str]) -> None:
    """A roster takes the place of the one before."""
    before = dict(ledger.all_of(Enrolled))
    for student, name in roster.items():
        if before.pop(id_key(student), None) != Enrolled(student, name):
            ledger.add(Enrolled(student, name), student)
    for each in before.values():
        if each.is_enrolled:
            ledger.add(replace(each, is_enrolled=False), each.student)


def _receive(ledger: Ledger, student: str, choice: Choice, origin: Origin, *, is_placed: bool = False) -> Received:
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


def _identify(ledger: Ledger, submissions: Sequence[Submission]) -> None:
    """Canvas gives an upload the same number whether or not it shows names, which tells who was who."""
    owners: dict[tuple[int, bool], set[str]] = {}
    uploads = [(each.student, each.origin) for each in submissions if each.origin.system is System.CANVAS]
    if uploads:
        earlier = [fact for _, fact in ledger.all_of(Received)]
        uploads += [(fact.student, fact.origin) for fact in earlier]
        _identify_misread(ledger, submissions, earlier)
    for student, origin in uploads:
        if origin.attempt:
            owners.setdefault((origin.attempt, origin.is_anonymous), set()).add(id_key(student))
    for (upload, is_anonymous), keys in owners.items():
        named = owners.get((upload, False), set())
        if is_anonymous and len(keys) == len(named) == 1 and ledger.key(min(keys)) != min(named):
            ledger.add(Identified(min(named)), min(keys))


def _identify_misread(ledger: Ledger, submissions: Sequence[Submission], earlier: Sequence[Received]) -> None:
    """A course of format 1 may hold a group's work, and its marks, under the number in the group's name."""
    owners = {each.origin.reply + each.origin.returned_as: each.student for each in submissions if each.origin.reply}
    keys = {id_key(each.student) for each in submissions}
    for fact in earlier:
        owner = owners.get(fact.origin.reply + fact.origin.returned_as)
        if owner and ledger.key(fact.student) not in keys and ledger.key(fact.student) != ledger.key(owner):
            ledger.add(Identified(id_key(owner)), fact.student)


def _refuse_wrong_download(ledger: Ledger, intake: Intake, others: Mapping[str, OtherNotebook]) -> None:
    """Another problem set's download must leave no trace: not its times, its ids, or a stray notebook of this set."""
    readable = intake.readable
    if len(others) < max(readable, 1):
        return
    is_graded = any(each.result.questions for student in others for each in attempts(ledger.facts(student)))
    is_whole_download = len(others) > 1 and any(each.origin.system for each in intake.receipts)
    if not readable and (is_graded or is_whole_download):
        problem = next(iter(others.values()))
        raise CourseError(f"None of these files is a {ledger.name} notebook, so nothing was changed. {problem}")
    if readable and (is_graded or len(others) >= 3 * readable):
        raise CourseError(
            f"This seems to be another problem set's download, as only {readable} of its {len(others) + readable} "
            f"notebooks can be {ledger.name}. Nothing was changed. To count one of them, grade it as <id>.ipynb."
        )


def _collected(ledger: Ledger, student: str, stamps: Sequence[File]) -> Origin:
    """`nbgrader collect` leaves the time in a file. One that cannot be read affects only its own student."""
    text = _contents(stamps[0])[:200].decode("utf-8-sig", errors="replace").strip() if stamps else ""
    if not text:
        return Origin()
    time = read_timestamp(text, deadline(ledger.facts(student)).zone)
    if time is None:
        return Origin(System.NBGRADER, unread_time=text, timestamp=text)
    return Origin(System.NBGRADER, time=time.isoformat(), timestamp=text)


def _take_up_time(
    ledger: Ledger, student: str, ranked: Sequence[Attempt], known: Sequence[Attempt], origin: Origin
) -> dict[str, str]:
    """The folder holds the file of the `known` attempts. Only its time can be news."""
    facts = ledger.facts(student)
    best = counting(ranked, facts)
    zones = [read_time(each.due).tzinfo for each in every(DueDate, facts) if each.due]
    assert best
    # A plain file is given the time of the attempt that it corrects.
    lenders = ranked if any(each.is_plain and not each.received.is_superseded for each in known) else known
    is_new_time = origin.system and not any(_is_same_time(each.origin, origin, zones) for each in lenders)
    if is_new_time and best in known:
        ledger.add(Retimed(best.key, origin.time, origin.unread_time, origin.timestamp), student)
    elif is_new_time:
        ledger.add(replace(known[-1].received, origin=origin, is_superseded=False, is_placed=True), student)
    elif best not in known:
        return {f"submitted/{student}/{ledger.name}": _gives_way(known[-1], best, is_earlier=True)}
    return {}


def _is_first_copy(receipt: Received, known: Sequence[Attempt], found: Origin) -> bool:
    """`collect --update` fetches an attempt again once its time has been corrected to an earlier one."""
    is_known = any(each.received.file == receipt.file for each in known)
    return is_known and bool(found.time) and receipt.origin.time == found.time


def _is_same_time(known: Origin, found: Origin, zones: Sequence[tzinfo | None]) -> bool:
    """A time with no zone was written down in the due date's, which is one of `zones`, or else with none."""
    if not (known.time and found.time):
        return bool(known.unread_time) and known.unread_time == found.unread_time
    ours, theirs = datetime.fromisoformat(known.time), datetime.fromisoformat(found.time)
    if ours.tzinfo:
        return ours == theirs
    return found.timestamp == ours.isoformat(" ") or any(ours.replace(tzinfo=zone) == theirs for zone in zones)


def _gives_way(own: Attempt, best: Attempt, *, is_earlier: bool) -> str:
    if own.result.unreadable:
        return f"{own.result.unreadable} Attempt {best.number} still counts."
    reason = "A later attempt has been graded already" if is_earlier else "Another attempt was chosen"
    return f"{reason}. This is attempt {own.number}, and attempt {best.number} counts. See `mlr history`."


def _contents(file: File) -> bytes:
    """Empty for a file that is too large or cannot be opened, as in a `Choice`."""
    try:
        data = file.read()
    except Unreadable:
        return b""
    return data if len(data) <= limits.NOTEBOOK_BYTES else b""
