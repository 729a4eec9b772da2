"""Receive a download into the record, and the roster that lists its students."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.errors import CourseError
from autograder.grading.submission import Submission, System, choose
from autograder.ids import id_key
from autograder.lms.archive import expanded
from autograder.lms.download import Download, without_litter
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import OtherNotebook
from autograder.notebooks.repair import Repaired
from autograder.records.attempts import attempts, counting, same_attempt
from autograder.records.facts import Enrolled, Identified, Received, Withdrawn, latest
from autograder.records.filed import TIMESTAMP
from autograder.records.ledger import Ledger
from autograder.tasks.receipts import collected_origin, gives_way, receive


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
            origin = collected_origin(ledger, submission.student, stamps)
        intake.receipts.append(receive(ledger, submission.student, choice, origin))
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
            reasons[receipt.path] = gives_way(own, best, is_earlier=ranked.index(own) < ranked.index(best))
    return reasons


def enrol(ledger: Ledger, roster: Mapping[str, str]) -> None:
    """A roster takes the place of the one before."""
    before = dict(ledger.all_of(Enrolled))
    for student, name in roster.items():
        if before.pop(id_key(student), None) != Enrolled(student, name):
            ledger.add(Enrolled(student, name), student)
    for each in before.values():
        if each.is_enrolled:
            ledger.add(replace(each, is_enrolled=False), each.student)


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
