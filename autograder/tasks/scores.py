"""Record an exam's scores from a sheet. If any row cannot be used, nothing is recorded.

Recording the other rows would leave a student who sat the exam looking like one who missed it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.common.ids import id_key
from autograder.lms.score_cells import ScoreCell, read_score
from autograder.lms.score_columns import score_column, stated_maximum
from autograder.lms.sheet import Sheet, read_sheet
from autograder.lms.student_rows import StudentRow, StudentRows, student_rows
from autograder.records.directory import bare, is_local
from autograder.records.exam_standing import ExamStanding, exam_maximum
from autograder.records.facts import Downloaded, Edition, Excused, MaximumSet, Scored, latest
from autograder.records.standing import Status
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.tasks.exam_decisions import add_score, require_usable_maximum
from autograder.tasks.exam_results import exam_names, exam_standings, publish_exam
from autograder.tasks.names import require_usable_name
from autograder.tasks.people import everyone
from autograder.tasks.record import open_record
from autograder.tasks.row_owners import KnownStudents, Owner, enrol, identify

if TYPE_CHECKING:
    from autograder.exams.exam import Exam
    from autograder.exams.folder import ExamFolder

_MOST_PROBLEMS_LISTED = 50
_UNKNOWN = "No student has this id."


@dataclass(frozen=True, kw_only=True)
class ScoresTaken:
    #: The heading of the column that was read.
    column: str
    out_of: float
    #: Numbers of the sheet's rows.
    recorded: int
    unchanged: int
    empty: int
    #: The students who have no score, from this sheet or an earlier one.
    without_score: Sequence[str]
    #: Those who have a score in this sheet, but are excused or withdrawn.
    not_counted: Sequence[str]
    #: Those whose score was changed after this same sheet was given, and stays so.
    kept: Sequence[str]
    publication: Publication


@dataclass(frozen=True)
class _ScoreRow:
    row: StudentRow
    owner: Owner
    cell: ScoreCell


def take_in_scores(
    course: Course,
    name: str,
    path: Path,
    *,
    out_of: float | None = None,
    id_heading: str | None = None,
    score_heading: str | None = None,
    roster: Path | None = None,
    allow_extra_credit: bool = False,
    replace_later: bool = False,
) -> ScoresTaken:
    """With no `out_of`, it is what the exam's earlier scores were out of, or else what the sheet or the papers say."""
    sheet = read_sheet(path)
    with open_record(course, name) as ledger:
        _require_free_name(ledger)
        known = KnownStudents(ledger)
        notices = []
        has_class = bool(_keys_of_class(ledger))
        class_list = _roster_rows(roster, id_heading, known) if roster else None
        if not has_class and not class_list and (holders := _holders_of_papers(course, name)):
            class_list = student_rows(holders, "id", known.is_known)
        if class_list:
            notices += enrol(ledger, class_list, known)
            known = KnownStudents(ledger)
        table = student_rows(sheet, id_heading, known.is_known)
        if not has_class and not class_list:
            notices += enrol(ledger, table, known)
            known = KnownStudents(ledger)
            notices.append("The course had no students yet, so the ids in this sheet are now its class. Check them.")

        if score_heading:
            column = table.sheet.column_named(table.header_row, score_heading)
        else:
            column = score_column(table.sheet, table.header_row, name, table.id_columns)
        heading = table.sheet.cell(table.header_row, column)
        if column in table.id_columns:
            raise CourseError(f"The column {heading!r} has ids. Give the column of scores with --score-column.")
        out_of = _maximum(ledger, out_of, stated_maximum(table.sheet, table.header_row, column), sheet.name)

        rows = []
        for row in table.rows:
            cell = read_score(
                table.sheet, table.header_row, row.row, column, out_of, allow_extra_credit=allow_extra_credit
            )
            rows.append(_ScoreRow(row, known.owner(row, table.kind), cell))
        _refuse_problems(table, rows, known)
        filled = [row for row in rows if not row.cell.is_empty]
        if not filled:
            raise CourseError(f"{sheet.name} has no scores under {heading!r}. Check the file, or give --score-column.")

        ledger.add_if_changed(MaximumSet(out_of))
        recorded, kept = _record(ledger, filled, known, sheet.name, replace_later=replace_later)
        notices += identify(ledger, [(row.row, row.owner) for row in rows], known)
        publication = publish_exam(ledger)

        standings = exam_standings(ledger, everyone(ledger))
        with_score = [standings[ledger.key(row.owner.student_id)] for row in filled if row.cell.score is not None]
        return ScoresTaken(
            column=heading,
            out_of=out_of,
            recorded=recorded,
            unchanged=len(filled) - recorded - len(kept),
            empty=len(rows) - len(filled),
            without_score=_without_score(ledger, standings),
            not_counted=[_with_status(standing) for standing in with_score if _is_left_out(standing)],
            kept=kept,
            publication=replace(publication, notices=notices),
        )


def _require_free_name(ledger: Ledger) -> None:
    """Some systems take two names for one if they differ only in case."""
    name = ledger.name
    exams = exam_names(ledger)
    if name in exams:
        return
    require_usable_name(name, "an exam", example="midterm")
    for problem_set in [*ledger.course.problem_sets(), *ledger.sets_with(Edition)]:
        if problem_set.casefold() == name.casefold():
            raise CourseError(f"{problem_set} is the name of a problem set. Give these scores another, such as quiz1.")
    for exam in exams:
        if exam.casefold() == name.casefold():
            raise CourseError(f"There are scores called {exam} already. Write that name to add to them.")


def _keys_of_class(ledger: Ledger) -> set[str]:
    """Someone who is known only from a grade sheet is left out, as they may be in another teacher's section."""
    keys: set[str] = set()
    for name in [*ledger.sets_with(Edition), *exam_names(ledger)]:
        set_ledger = ledger.of_set(name)
        keys.update(set_ledger.people())
        keys.update(set_ledger.key(student) for student, _ in set_ledger.all_of(Scored))
    return keys


def _roster_rows(path: Path, id_heading: str | None, known: KnownStudents) -> StudentRows:
    """The heading that was given for the ids holds for the roster too, if the roster has it."""
    sheet = read_sheet(path)
    has_heading = id_heading and sheet.first_row_with(id_heading.strip().casefold()) is not None
    return student_rows(sheet, id_heading if has_heading else None, known.is_known)


def _drawn_exam(course: Course, name: str) -> "ExamFolder | None":
    """The folder that `mlr exam` made, if it did. Reading one loads NumPy, which a course without exams is spared."""
    if not (course.exams / name).is_dir():
        return None
    from autograder.exams.folder import ExamFolder

    folder = ExamFolder(course.exams / name)
    return folder if folder.questions.is_file() else None


def _holders_of_papers(course: Course, name: str) -> Sheet | None:
    """The students whose names `mlr exam --roster` printed on the papers, as a class list."""
    folder = _drawn_exam(course, name)
    students = [version.student for version in folder.read_versions() if version.student] if folder else []
    rows = [["id", "name"], *([student.id, student.name] for student in students)]
    return Sheet(f"the papers of {name}", rows, ",", "utf-8") if students else None


def _exam_on_paper(course: Course, name: str) -> "Exam | None":
    folder = _drawn_exam(course, name)
    return folder.read_exam() if folder else None


def _maximum(ledger: Ledger, given: float | None, in_sheet: float | None, sheet_name: str) -> float:
    """What the scores are out of. The instructor, the earlier scores and the sheet must agree, where they say."""
    name = ledger.name
    earlier = exam_maximum(ledger.class_facts())
    papers = None if given is not None or in_sheet else _exam_on_paper(ledger.course, name)
    if papers and earlier and papers.edition > 1 and papers.points != earlier:
        raise CourseError(
            f"The earlier scores of {name} are out of {earlier:g}, but its papers have been replaced, and are out of "
            f"{papers.points:g}. Nothing was recorded. Say what these scores are out of, with --out-of."
        )
    maximum = given if given is not None else earlier or in_sheet or (papers.points if papers else None)
    if maximum is None:
        raise CourseError(f"{sheet_name} does not say what the scores are out of. Add that, as in --out-of 50.")
    require_usable_maximum(maximum)
    if given and in_sheet and given != in_sheet:
        raise CourseError(
            f"{sheet_name} says that the scores are out of {in_sheet:g}, and not {given:g}. Nothing was recorded. "
            "Check --out-of, or give another column with --score-column."
        )
    new = in_sheet or maximum
    if earlier and new != earlier:
        raise CourseError(
            f"{name} is out of {earlier:g}, and these scores are out of {new:g}. Nothing was recorded. If {earlier:g} "
            f"was wrong, run `mlr scores {name} --out-of {new:g}` first. If not, convert the scores in the sheet."
        )
    return maximum


def _refuse_problems(table: StudentRows, rows: Sequence[_ScoreRow], known: KnownStudents) -> None:
    numbers_by_key = defaultdict(list)
    for row in rows:
        if row.owner.person and not (row.cell.is_empty and _lists_attempts(table)):
            numbers_by_key[row.owner.person.key].append(row.row.number)

    lines = []
    for row in rows:
        problems = " ".join(_problems(row, numbers_by_key))
        if problems:
            who = row.row.student or next(map(bare, row.row.ids), row.row.name)
            lines.append(f"  Row {row.row.number}{f', {who[:60]}' if who else ''}: {problems}")
    if not lines:
        return

    count = "1 row" if len(lines) == 1 else f"{len(lines)} rows"
    shown = lines[:_MOST_PROBLEMS_LISTED]
    if len(lines) > len(shown):
        shown.append(f"  and {len(lines) - len(shown)} more")
    if any(_UNKNOWN in line for line in lines):
        shown.append(_advice_on_unknown_ids(known))
    raise CourseError(
        f"{count} of {table.sheet.name} cannot be used, so nothing was recorded. Correct the sheet, and give it again.",
        shown,
    )


def _lists_attempts(table: StudentRows) -> bool:
    """Moodle's report on a quiz has a row for each attempt, even for one that was never finished."""
    return bool({"started on", "started"} & set(table.sheet.headings(table.header_row)))


def _problems(row: _ScoreRow, numbers_by_key: Mapping[str, Sequence[int]]) -> list[str]:
    """A row with no score does no harm, whoever it is about, unless it repeats a student."""
    problems = []
    if row.owner.person:
        numbers = numbers_by_key.get(row.owner.person.key, [])
        others = [number for number in numbers if number != row.row.number]
        if others and row.row.number in numbers:
            problems.append(f"The same student is in row {others[0]}. Keep one row.")
    elif not row.cell.is_empty:
        has_id = row.row.student or row.row.ids
        problems.append(row.owner.problem or (_UNKNOWN if has_id else "There is a score, but no id."))
    if row.cell.problem:
        problems.append(row.cell.problem)
    return problems


def _advice_on_unknown_ids(known: KnownStudents) -> str:
    if any(is_local(person.student) for person in known.people.values()):
        return (
            "Some students are known only as Moodle's participants. Give each set's grading worksheet to `mlr grade` "
            "as --roster, so that their email addresses are known. For a new student, add --roster here."
        )
    return (
        "If an id is right, add --roster with a class list that has it, which may be this same sheet. "
        "If it is another id of a known student, use `mlr link`."
    )


def _record(
    ledger: Ledger, rows: Sequence[_ScoreRow], known: KnownStudents, sheet_name: str, *, replace_later: bool
) -> tuple[int, list[str]]:
    """Returns how many rows were news, and a line for each student whose later score was kept."""
    lines = [f"{id_key(row.row.student)} {list(row.row.ids)} {row.cell.score} {row.cell.is_excused}" for row in rows]
    contents = Downloaded(digest("\n".join(sorted(lines))))  # the same, however the sheet was sorted or saved
    was_given_before = contents in _sheets_given(ledger)
    if not was_given_before:
        ledger.add(contents)

    standings = exam_standings(ledger, known.people)
    recorded = 0
    kept = []
    for row in rows:
        standing = standings[ledger.key(row.owner.student_id)]
        if _is_recorded(row.cell, standing):
            continue
        earlier_fact = latest(Excused, standing.facts) if row.cell.is_excused else latest(Scored, standing.facts)
        if was_given_before and earlier_fact and not standing.hold and not replace_later:
            now = "no score" if standing.score is None else f"{standing.score:g}"
            in_sheet = "EX" if row.cell.is_excused else f"{row.cell.score:g}"
            kept.append(f"{standing.person.label}: {now}, where the sheet has {in_sheet}")
            continue
        recorded += 1
        if row.cell.is_excused:
            ledger.add(Excused(is_excused=True), row.owner.student_id)
        else:
            add_score(ledger, standing, row.owner.student_id, row.cell.score, sheet_name)
    return recorded, kept


def _sheets_given(ledger: Ledger) -> list[Downloaded]:
    """Those that were given since the exam was last removed, if it ever was."""
    sheets = []
    for fact in ledger.class_facts():
        if isinstance(fact, Downloaded):
            sheets.append(fact)
        elif fact == MaximumSet(None):
            sheets.clear()
    return sheets


def _is_recorded(cell: ScoreCell, standing: ExamStanding) -> bool:
    if cell.is_excused:
        return latest(Excused, standing.facts) == Excused(is_excused=True)
    recorded = {(scored.score, scored.out_of) for scored in standing.scores.values()}
    return recorded == {(cell.score, standing.out_of)}


def _without_score(ledger: Ledger, standings: Mapping[str, ExamStanding]) -> list[str]:
    in_class = _keys_of_class(ledger)
    missing = [standing for key, standing in standings.items() if key in in_class and standing.status is Status.MISSING]
    return sorted(standing.person.label for standing in missing)


def _is_left_out(standing: ExamStanding) -> bool:
    return standing.status in (Status.EXCUSED, Status.OUT)


def _with_status(standing: ExamStanding) -> str:
    return f"{standing.person.label}: {standing.status_in_words}"
