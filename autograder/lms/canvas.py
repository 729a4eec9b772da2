"""Canvas: the names in its download, and the gradebook sheet that it imports."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

from autograder.errors import CourseError
from autograder.grading.submission import File, Origin, System
from autograder.ids import id_key
from autograder.lms.export import body
from autograder.lms.names import Label, Names, letters, matches
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates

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
_ASSIGNMENT = re.compile(r"(.*)\(\d+\)\s*")


def label(names: Names) -> dict[File, Label]:
    """`{name}[_LATE]_{user id}_{attachment id}_{file}`. There is no time, but attachment ids rise.

    A download holds only each user's latest attempt. For a group, the name is the group's and the id one member's.
    """
    named, anonymous = matches(names, _NAME), matches(names, _ANONYMOUS)
    is_anonymous = bool(anonymous) and all(
        name.removeprefix("LATE_").startswith("anon_") for name in (names[file] for file in named)
    )
    labels: dict[File, Label] = {}
    owners: dict[str, str] = {}
    for file, match in (anonymous if is_anonymous else named | _numbered_groups(names, named)).items():
        if owners.setdefault(match["id"], match["name"]) != match["name"]:
            return {}  # such as a_101_1_ps1 and b_101_1_ps1, which only look like Canvas's
        origin = Origin(
            System.CANVAS,
            match["name"],
            is_marked_late=bool(match["late"]),
            attempt=int(match["attachment"] or 0),
            reply=match["reply"],
            returned_as=match["file"],
            is_anonymous=is_anonymous,
        )
        labels[file] = Label(match["id"], origin)
    return labels


def _numbered_groups(names: Names, named: dict[File, re.Match[str]]) -> dict[File, re.Match[str]]:
    """In team_1_101_9001_ps1 the 1 belongs to the name, but in lee_101_9001_1_ps1 to the student's file."""
    longer = matches(names, _NUMBERED_NAME)
    longer = {file: match for file, match in longer.items() if file in named and match["stem"] == named[file]["name"]}
    series, people = defaultdict(set), {match["name"] for file, match in named.items() if file not in longer}
    for match in (named | longer).values():
        series[re.sub(r"_\d+$", "", match["name"])].add(match["name"])
    return {
        file: match
        for file, match in longer.items()
        if match["stem"] not in people
        and len(named[file]["id"]) <= len(match["id"])
        and len(named[file]["id"]) <= 4
        and (len(series[match["stem"]]) > 1 or _GROUP_WORD.search(match["stem"]))
    }


def teammates(sheet: Sheet, place: GradeColumn, groups: Sheet, uploads: Mapping[str, int]) -> dict[int, list[str]]:
    """For the row of each member of a group, the ids under which that group's work is. `uploads` has their rows."""
    group_of, uploaders = _group_of_rows(sheet, place, groups), defaultdict(list)
    for student, row in uploads.items():
        if row in group_of:
            uploaders[group_of[row]].append(student)
    return {row: uploaders[group] for row, group in group_of.items() if group in uploaders}


def refuse_groups(sheet: Sheet, place: GradeColumn, names: Mapping[int, str]) -> None:
    """Neither the download nor the sheet says that work is a group's. But the files then bear no student's name.

    `names` has the name in each download, by the row of the id that came with it.
    """
    header = sheet.headings(place.header_row)
    column = header.index("student") if "student" in header else 0
    if column in place.id_columns:
        return
    strangers = {name for row, name in names.items() if name and not _is_name_of(name, sheet.cell(row, column))}
    students = sum(bool(sheet.cell(row, place.id_columns[0])) for row in body(sheet, place))
    has_group_name = any(_GROUP_WORD.search(name) or re.search(r"\d", name) for name in strangers)
    if students > len(names) and (has_group_name or (len(strangers) > 1 and 2 * len(strangers) > len(names))):
        raise CourseError(
            f"This looks like group work: the file named for {min(strangers)!r} has the id of a student with another "
            "name, and only one member would get the grade. Download the group set's CSV from Canvas's People page, "
            "and give it with --groups. If it is not group work, add --no-groups."
        )


def _is_name_of(in_file: str, in_sheet: str) -> bool:
    """Canvas runs the words of a name together, surname first."""
    rest = letters(in_file)
    for word in sorted(map(letters, re.split(r"[\s,]+", in_sheet)), key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    return 2 * len(rest) < len(letters(in_file)) or not letters(in_sheet)


def _group_of_rows(sheet: Sheet, place: GradeColumn, groups: Sheet) -> dict[int, str]:
    titles = ("canvas_group_id", "group_name", "group_id", "group")
    headings = [[text.replace(" ", "_") for text in groups.headings(i)] for i in range(len(groups.rows))]
    top = next((i for i, row in enumerate(headings) if set(titles) & set(row)), None)
    if top is None:
        raise CourseError(f"{groups.name} has no group_name column. Download the group set's CSV from Canvas again.")
    header, members = headings[top], range(top + 1, len(groups.rows))
    columns = [header.index(title) for title in titles if title in header]
    column = max(columns, key=lambda j: sum(bool(groups.cell(i, j)) for i in members))
    found: dict[int, str] = {}
    for theirs, ours in (
        ("canvas_user_id", "id"),
        ("id", "id"),
        ("user_id", "sis user id"),
        ("login_id", "sis login id"),
    ):
        if theirs in header and ours in sheet.headings(place.header_row):
            by_id = _values_by_id(groups, members, header.index(theirs), column)
            ids = sheet.headings(place.header_row).index(ours)
            keys = {row: id_key(sheet.cell(row, ids)) for row in body(sheet, place)}
            found |= {row: by_id[key] for row, key in keys.items() if key in by_id and row not in found}
    if not found:
        raise CourseError(f"Nobody in {groups.name} is in {sheet.name}. Download both from the same course.")
    return found


def _values_by_id(sheet: Sheet, rows: Sequence[int], ids: int, values: int) -> dict[str, str]:
    found: dict[str, str] = {}
    for row in rows:
        key, value = id_key(sheet.cell(row, ids)), sheet.cell(row, values).casefold()
        if key and value and found.setdefault(key, value) != value:
            raise CourseError(f"The id {key} is in two groups in {sheet.name}. Give the file of one group set.")
    return found


def grade_column(sheet: Sheet, name: str, wanted: str | None) -> GradeColumn:
    top = next((i for i in range(len(sheet.rows)) if "id" in sheet.headings(i)), None)
    if top is None:
        raise CourseError(f"{sheet.name} has no ID column. In Canvas, use Grades > Export, and give that file.")
    header, headings = sheet.rows[top], sheet.headings(top)
    column = sheet.column_named(top, wanted) if wanted else _column_for(sheet, top, name)
    # "Points Possible" may be translated, so its row is known by having a number but no id.
    nobody = takewhile(lambda i: not sheet.cell(i, headings.index("id")), range(top + 1, len(sheet.rows)))
    worth = [
        i for i in nobody if as_number(sheet.cell(i, column)) is not None or "points possible" in sheet.headings(i)
    ]
    points = sheet.cell(worth[-1], column) if worth else None
    if points is not None and not as_number(points):
        raise CourseError(
            f"{header[column]!r} is worth {points or 'no'} points in {sheet.name}. Set its points in Canvas."
        )
    ids = [j for j, text in enumerate(headings) if text in ("id", "sis user id", "sis login id")]
    return GradeColumn(top, ids, column, points, excused_as="EX")


def _column_for(sheet: Sheet, top: int, name: str) -> int:
    titles = {j: match[1] for j, text in enumerate(sheet.headings(top)) if (match := _ASSIGNMENT.fullmatch(text))}
    named = [j for j, title in titles.items() if re.search(rf"\b{re.escape(_tidied(name))}(?!\d)", _tidied(title))]
    if len(named) == 1:
        return named[0]
    if len(titles) == 1 and re.findall(r"\d+", " ".join(titles.values())) in ([], re.findall(r"\d+", name)):
        return next(iter(titles))
    choices = candidates(sheet.cell(top, j) for j in named or titles)
    raise CourseError(f"Cannot tell which column of {sheet.name} is {name}. Give one with --column: {choices}.")


def _tidied(title: str) -> str:
    """So that "Problem Set #01" reads as "ps1"."""
    return re.sub(r"(?<=[a-z])\W*0*(?=\d)", "", re.sub(r"problem\W*set|pset", "ps", title.casefold()))
