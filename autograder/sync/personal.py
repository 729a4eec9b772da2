"""Read the personal tables that the record holds, and match Moodle's uploads to their owners."""

from autograder.common.errors import CourseError
from autograder.grading.personal import ClassTables
from autograder.lms.names import letters
from autograder.records.directory import local_id
from autograder.records.facts import Identified, Received, TablesGiven, latest
from autograder.records.values import System
from autograder.storage.ledger import Ledger


def class_tables(ledger: Ledger) -> ClassTables:
    """With no tables of its own for any notebook yet."""
    recorded = ledger.all_of(TablesGiven)
    files = {file for _, given in recorded for file in given.files.values()}
    return ClassTables(
        given=[given for student, given in recorded if student],
        texts={file: ledger.file(file).decode() for file in files},
    )


def example_tables(ledger: Ledger) -> ClassTables:
    """What the instructor's solution and the blank handout get, whatever id they give."""
    example = latest(TablesGiven, ledger.class_facts())
    if example is None:
        return ClassTables()
    texts = {file: ledger.file(file).decode() for file in example.files.values()}
    return ClassTables(texts=texts, own=[example])


def require_tables(ledger: Ledger, names: set[str]) -> None:
    example = latest(TablesGiven, ledger.class_facts())
    missing = sorted(names - set(example.files if example else ()))
    if missing:
        raise CourseError(
            f"No student has been given a table of {missing[0]!r} yet, so nothing was changed. "
            f"Run `mlr release {ledger.name} --roster FILE`, and hand out what it makes."
        )


def identify_participants(ledger: Ledger) -> None:
    """Link each upload to Moodle with the row of the worksheet that the tables were drawn for.

    This waits for the download, and needs the name to agree too, because the worksheet may have been another set's.
    """
    listed = {given.participant: student for student, given in ledger.all_of(TablesGiven) if given.participant}
    if not listed:
        return
    directory = ledger.directory
    for number, receipt in ledger.all_of(Received):
        upload = local_id(ledger.name, number)
        student = listed.get(number)
        is_unidentified = receipt.origin.system is System.MOODLE and len(directory.ids(upload)) == 1
        if student and is_unidentified and letters(receipt.origin.name) == letters(directory.name(ledger.key(student))):
            if not directory.are_kept_apart(directory.key(upload), directory.key(student)):
                ledger.add(Identified((upload, student)))
            del listed[number]
