"""Canvas: the names in its download, and the gradebook sheet that it imports."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.grading.submission import File
from autograder.lms.export import TOTALS, body
from autograder.lms.names import EntryNames, Label, letters, matches
from autograder.lms.roster import Listing, listings
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates, columns_with
from autograder.lms.titles import has_name, has_other_number
from autograder.records.values import Origin, System

#: All that follows the student's name in a file's name. It closes the group `reply`, which the patterns below open.
_REST = (
    r"(?P<late>LATE_)?"
    r"(?!20\d\d_[01]\d_[0-3]\d)(?P<id>\d+)_"  # but not a date, as in a folder called work_2027_02_01
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
# The name is always there, in lower case, though it may be empty or all digits.
_NAME = re.compile(r"(?P<reply>(?P<name>[^A-Z\s]*?)_" + _REST)
_NUMBERED_NAME = re.compile(r"(?P<reply>(?P<name>(?P<stem>[^A-Z\s]*?)_\d+)_" + _REST)
_ANONYMOUS = re.compile(r"(?P<reply>(?P<name>)(?P<late>LATE_)?anon_(?P<id>[^\W_]+)_(?P<attachment>\d+)_)(?P<file>.+)")
_GROUP_WORD = re.compile(r"group|gru+p+[aeo]|groep|team|[eé]quip[eo]|pair|project")
# A total may have a grading period in brackets, where an assignment has its id.
_ASSIGNMENT = re.compile(r"(?!.*(?:current|final|override) (?:score|points|grade) \()(.*)\(\d+\)\s*")
_ID_HEADINGS = ("id", "sis user id", "sis login id")
_GROUP_HEADINGS = ("group_name", "group", "canvas_group_id", "group_id")
#: Canvas's importer expects those that its export had, in their order.
_STUDENT_HEADINGS = ("student", "lastname", "firstname", *_ID_HEADINGS, "integration id", "root account", "section")


def label(names: EntryNames) -> dict[File, Label]:
    """`{name}[_LATE]_{user id}_{attachment id}_{file}`. There is no time, but attachment ids rise.

    A download holds only each user's latest attempt. For a group, the name is the group's and the id one member's.
    """
    named = matches(names, _NAME)
    anonymous = matches(names, _ANONYMOUS)
    is_anonymous = bool(anonymous) and all(names[file].startswith(("anon_", "LATE_anon_")) for file in named)
    found = anonymous if is_anonymous else named | _numbered_groups(names, named)

    labels: dict[File, Label] = {}
    name_by_id: dict[str, str] = {}
    for file, match in found.items():
        if name_by_id.setdefault(match["id"], match["name"]) != match["name"]:
            return {}  # such as a_101_1_ps1 and b_101_1_ps1, which only look like Canvas's
        origin = Origin(
            System.CANVAS,
            name=match["name"],
            is_marked_late=bool(match["late"]),
            attempt=int(match["attachment"] or 0),
            reply=match["reply"],
            returned_as=match["file"],
            is_anonymous=is_anonymous,
        )
        labels[file] = Label(match["id"], origin)
    return labels


def _numbered_groups(names: EntryNames, named: dict[File, re.Match[str]]) -> dict[File, re.Match[str]]:
    """A better reading of the files whose group's name ends in a number, which `named` has taken for the user id.

    In team_1_101_9001_ps1 the 1 belongs to the name, but in lee_101_9001_1_ps1 to the student's file.
    """
    ambiguous = {}
    for file, match in matches(names, _NUMBERED_NAME).items():
        if file in named and match["stem"] == named[file]["name"]:
            ambiguous[file] = match
    certain_names = {match["name"] for file, match in named.items() if file not in ambiguous}
    names_by_stem = defaultdict(set)
    for match in (named | ambiguous).values():
        names_by_stem[re.sub(r"_\d+$", "", match["name"])].add(match["name"])

    groups = {}
    for file, match in ambiguous.items():
        stem = match["stem"]
        number = named[file]["id"]
        is_short_number = len(number) <= min(len(match["id"]), 4)
        is_one_of_series = len(names_by_stem[stem]) > 1  # such as owls_1 and owls_2
        if stem not in certain_names and is_short_number and (is_one_of_series or _GROUP_WORD.search(stem)):
            groups[file] = match
    return groups


def looks_like_group_work(names: Sequence[tuple[str, str]]) -> str:
    """A name in the download that seems to be a group's, or "" if there is none. Canvas does not say which are.

    `names` has pairs: the name in a file, and the uploader's own name if that is known.
    """
    mismatched = set()
    unchecked = set()
    for name_in_file, own_name in names:
        if not own_name:
            unchecked.add(name_in_file)
        elif name_in_file and not _is_name_of(name_in_file, own_name):
            mismatched.add(name_in_file)

    like_groups = [name for name in mismatched | unchecked if _GROUP_WORD.search(name) or re.search(r"\d", name)]
    if like_groups:
        return min(like_groups)
    are_most_mismatched = len(mismatched) > 1 and len(mismatched) > len(names) / 2
    return min(mismatched) if are_most_mismatched else ""


def _is_name_of(name_in_file: str, own_name: str) -> bool:
    """Whether the words of `own_name` make up most of `name_in_file`. Canvas runs them together, surname first."""
    if not letters(own_name):
        return True
    words = [letters(word) for word in re.split(r"[\s,]+", own_name)]
    unexplained = letters(name_in_file)
    for word in sorted(words, key=len, reverse=True):
        unexplained = unexplained.replace(word, "", 1)
    return len(unexplained) < len(letters(name_in_file)) / 2


def read_groups(sheet: Sheet) -> list[tuple[Listing, str]]:
    """Each student in the group set's CSV, with their group's name. That is empty for one who is in no group."""

    def as_headings(row: int) -> list[str]:
        return [text.replace(" ", "_") for text in sheet.headings(row)]

    header_row = next((row for row in range(len(sheet.rows)) if set(_GROUP_HEADINGS) & set(as_headings(row))), None)
    if header_row is None:
        raise CourseError(f"{sheet.name} has no group_name column. Download the group set's CSV from Canvas again.")
    headings = as_headings(header_row)
    rows = [row for row in range(header_row + 1, len(sheet.rows)) if as_headings(row) != headings]

    def filled_count(column: int) -> int:
        return sum(bool(sheet.cell(row, column)) for row in rows)

    group_column = max(columns_with(headings, _GROUP_HEADINGS), key=filled_count)
    id_columns = columns_with(headings, ("canvas_user_id", "id"))
    ids = {row: sheet.cell(row, id_columns[0]) if id_columns else "" for row in rows}

    members = []
    group_by_id: dict[str, str] = {}
    for listing in listings(sheet, header_row, ids, is_canvas=True):
        group = sheet.cell(listing.row, group_column)
        key = id_key(listing.student)
        if key and group and group_by_id.setdefault(key, group.casefold()) != group.casefold():
            raise CourseError(f"The id {key} is in two groups in {sheet.name}. Give the file of one group set.")
        members.append((listing, group))
    return members


def grade_column(sheet: Sheet, name: str, wanted: str | None) -> GradeColumn:
    """Where the grades of the problem set `name` go. `wanted` is the column that the instructor named, if any."""
    header_row = sheet.first_row_with("id")
    if header_row is None:
        raise CourseError(f"{sheet.name} has no ID column. In Canvas, use Grades > Export, and give that file.")
    headings = sheet.headings(header_row)
    column = sheet.column_named(header_row, wanted) if wanted else _column_for(sheet, header_row, name)
    row_of_points = points_row(sheet, header_row, column)
    points = None if row_of_points is None else sheet.cell(row_of_points, column)
    if points is not None and not as_number(points):
        title = sheet.rows[header_row][column]
        raise CourseError(f"{title!r} is worth {points or 'no'} points in {sheet.name}. Set its points in Canvas.")
    place = GradeColumn(
        header_row=header_row,
        id_columns=[index for index, heading in enumerate(headings) if heading in _ID_HEADINGS],
        column=column,
        points=points,
        excused_as="EX",
        needed_columns=_student_columns(headings),
        needed_rows=[] if row_of_points is None else [row_of_points],
    )
    unassigned = [row for row in body(sheet, place) if sheet.cell(row, column).casefold() == "n/a"]
    return replace(place, closed=dict.fromkeys(unassigned, "not assigned to them in Canvas, which would drop a grade"))


def points_row(sheet: Sheet, header_row: int, column: int) -> int | None:
    """The row "Points Possible". That may be translated, so it is also known by having a number but no student's id."""
    id_column = sheet.headings(header_row).index("id")
    found = None
    for row in range(header_row + 1, len(sheet.rows)):
        if sheet.cell(row, id_column):
            break
        if as_number(sheet.cell(row, column)) is not None or "points possible" in sheet.headings(row):
            found = row
    return found


def assignment_id(heading: str) -> str:
    """The 71 in a heading such as "Problem Set 1 (71)". Empty if the heading is not an assignment's."""
    return heading.rpartition("(")[2].strip(") ") if _ASSIGNMENT.fullmatch(heading.casefold()) else ""


def heading_of(sheet: Sheet, assignment: str) -> str | None:
    """The heading of the assignment with this id, if the sheet has it."""
    header_row = sheet.first_row_with("id")
    if header_row is None or not assignment:
        return None
    return next((heading for heading in sheet.headings(header_row) if assignment_id(heading) == assignment), None)


def _student_columns(headings: Sequence[str]) -> list[int]:
    """The columns that say who a student is. In any language, the name comes first and the section last."""
    columns = {column for column, heading in enumerate(headings) if heading in _STUDENT_HEADINGS}
    name_and_section = (0, max(columns) + 1)
    unknown = [
        column
        for column in name_and_section
        if column < len(headings) and not re.search(r"\(|note|score|points", headings[column])
    ]
    columns.update(unknown[:1] if "section" in headings else unknown)
    return sorted(columns)


def _column_for(sheet: Sheet, header_row: int, name: str) -> int:
    """The one assignment whose title has the problem set's name, or else the only assignment in the sheet."""
    titles = {}
    for column, heading in enumerate(sheet.headings(header_row)):
        if match := _ASSIGNMENT.fullmatch(heading):
            titles[column] = match[1]
    wanted = "total" if name == TOTALS else name
    named = [column for column, title in titles.items() if has_name(title, wanted)]
    if len(named) == 1:
        return named[0]
    if name != TOTALS and len(titles) == 1:
        ((column, title),) = titles.items()
        if not has_other_number(title, name):
            return column
    choices = candidates(sheet.cell(header_row, column) for column in named or titles)
    raise CourseError(f"Cannot tell which column of {sheet.name} is {name}. Give one with --column: {choices}.")
