"""Who gets which grade in a Canvas sheet. A group's work is in the record under the id of just one member."""

from collections.abc import Mapping

from autograder.errors import CourseError
from autograder.grading.submission import System
from autograder.lms import canvas
from autograder.lms.export import rows_by_id
from autograder.lms.sheet import GradeColumn, Sheet
from autograder.records.facts import Enrolled, Excused, Named, Withdrawn
from autograder.records.ledger import Ledger
from autograder.records.standing import Standing, Status, standing


def canvas_places(
    ledger: Ledger,
    sheet: Sheet,
    place: GradeColumn,
    standings: Mapping[str, Standing],
    groups: Sheet | None,
    *,
    is_individual: bool,
) -> tuple[dict[str, list[int]], dict[str, Standing]]:
    """Each student's row, and the standings of those whose work is under a teammate's id."""
    rows = rows_by_id(sheet, place, list(standings))
    uploads = {student: row for student, (row,) in rows.items() if standings[student].reply.system is System.CANVAS}
    if groups is None:
        if not is_individual:
            canvas.refuse_groups(sheet, place, {row: standings[each].reply.name for each, row in uploads.items()})
        return rows, {}

    students, members = {row: student for student, (row,) in rows.items()}, {}
    for row, uploaders in canvas.teammates(sheet, place, groups, uploads).items():
        present = [each for each in uploaders if standings[each].status is not Status.OUT]
        if len(present) > 1:
            raise CourseError(
                f"{' and '.join(present)} are in one group, and each has work. If they are graded one by one, leave "
                "out --groups. If not, `mlr withdraw` the one whose work does not count."
            )
        member, uploader = students.get(row) or sheet.cell(row, place.id_columns[0]), (present or uploaders)[0]
        if member != uploader:
            rows[member], members[member] = [row], _with_teams_work(ledger, member, uploader)
    return rows, members


def _with_teams_work(ledger: Ledger, member: str, uploader: str) -> Standing:
    """The uploader's attempts, marks and extension are the group's. An excuse, or an emailed copy, is one's own."""
    personal = (Enrolled, Named, Excused, Withdrawn)
    shared = [each for each in ledger.entries(uploader) if not isinstance(each.fact, personal)]
    entries = sorted([*shared, *ledger.entries(member)], key=lambda each: each.number)
    return standing([*ledger.facts(), *(each.fact for each in entries)])
