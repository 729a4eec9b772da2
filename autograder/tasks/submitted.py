"""Take up what `nbgrader collect`, or a person, has put in submitted/."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cache, partial

from autograder.errors import CourseError
from autograder.files import digest
from autograder.grading.submission import Origin, choose
from autograder.ids import folder_name, id_key
from autograder.lms.archive import expanded, in_folder
from autograder.lms.download import without_litter
from autograder.records.attempts import Attempt, attempts, counting
from autograder.records.editions import load_assignment
from autograder.records.facts import DueDate, Received, Retimed, every
from autograder.records.filed import TIMESTAMP
from autograder.records.ledger import Ledger
from autograder.records.times import read_time
from autograder.tasks.receipts import collected_origin, contents, gives_way, receive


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
        origin = collected_origin(ledger, student, [each for each in files if each.path == prefix + TIMESTAMP])
        files, _ = without_litter(expanded([each for each in files if each.name != TIMESTAMP]))
        facts = ledger.facts(student)
        ranked = attempts(facts)
        notebooks = [each for each in files if each.looks_like_notebook]
        if not (notebooks or (files and not ranked)):
            continue
        file = ledger.keep(contents(notebooks[0])) if len(notebooks) == 1 else ""
        known = [each for each in ranked if each.received.file == file]
        if not known:
            choice = choose(files, assignment())
            known = [each for each in ranked if each.received.file == digest(choice.data)]
            if not known or choice.caveat:
                receive(ledger, folder_name(student), choice, known[-1].origin if known else origin, is_placed=True)
        is_collected_again = any(_is_first_copy(each, known, origin) for each in every(Received, facts))
        if known and not (student in recopied and is_collected_again and counting(ranked, facts) in known):
            passed_over |= _take_up_time(ledger, student, ranked, known, origin)
    return passed_over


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
        return {f"submitted/{student}/{ledger.name}": gives_way(known[-1], best, is_earlier=True)}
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
