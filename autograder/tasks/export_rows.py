"""Match the rows of a grade sheet with the course's students, for grades that belong to no one download."""

from collections.abc import Mapping, Sequence

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.lms.export import Grade, body
from autograder.lms.roster import listings
from autograder.lms.sheet import GradeColumn, Sheet
from autograder.records.directory import Directory, bare
from autograder.storage.ledger import Ledger
from autograder.tasks.export import take_in_canvas_sheet
from autograder.tasks.people import everyone


def take_in_rows(
    ledger: Ledger, sheet: Sheet, grade_column: GradeColumn, system: str
) -> tuple[dict[int, list[str]], list[str]]:
    """Returns the ids in each row, and notices. Those in a sheet from Canvas are recorded."""
    if system != "canvas":
        return _moodle_ids_by_row(ledger, sheet, grade_column), []
    rows, notices = take_in_canvas_sheet(ledger, sheet, grade_column, everyone(ledger))
    return {row.row: [id_key(row.student)] for row in rows}, notices


def grades_by_row(
    ids_by_row: Mapping[int, Sequence[str]], grades_by_key: Mapping[str, Grade], directory: Directory
) -> tuple[dict[int, Grade], list[str]]:
    """The grade for each row, and the keys of the students who have no row."""
    grades = {}
    keys_in_sheet: set[str] = set()
    for row, ids in ids_by_row.items():
        keys = {key for key in map(directory.key, ids) if key in grades_by_key}
        keys_in_sheet |= keys
        if len(keys) == 1:
            grades[row] = grades_by_key[keys.pop()]
        elif keys:
            grades[row] = Grade(None, "this row's ids are those of two students. If they are one, use `mlr link`")
        else:
            grades[row] = Grade(None, "not in the results: withdrawn, or on no roster and with no work")
    return grades, [key for key in grades_by_key if key not in keys_in_sheet]


def _moodle_ids_by_row(ledger: Ledger, sheet: Sheet, grade_column: GradeColumn) -> dict[int, list[str]]:
    """Each row's email address and numbers. A worksheet's participant ids are another assignment's, so are no use."""
    people = everyone(ledger)
    directory = ledger.directory
    no_participant_ids = dict.fromkeys(body(sheet, grade_column), "")
    ids_by_row = {}
    keys_in_sheet = set()
    for row in listings(sheet, grade_column.header_row, no_participant_ids):
        # A student number that the directory does not know may be the id that the student's files were named by.
        plain_numbers = [bare(student_id) for student_id in row.ids if student_id not in directory]
        ids_by_row[row.row] = [*row.ids, *plain_numbers]
        keys_in_sheet |= {directory.key(student_id) for student_id in ids_by_row[row.row]}
    if keys_in_sheet.isdisjoint(people):
        raise CourseError(
            f"No email address or ID number in {sheet.name} is that of a graded student, and a name is not enough. "
            "Give each set's grading worksheet to `mlr grade` as --roster, with email addresses shown."
        )
    return ids_by_row
