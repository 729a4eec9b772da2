"""Canvas: the names in its download, and the gradebook sheet that it imports."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from autograder.common.errors import CourseError
from autograder.common.ids import id_key
from autograder.grading.submission import File
from autograder.lms.export import TOTALS, body
from autograder.lms.names import Label, Names, letters, matches
from autograder.lms.roster import Listing, listings
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates
from autograder.records.values import Origin, System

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
#: Canvas's importer expects those that its export had, in their order.
_STUDENT_HEADINGS = ("student", "lastname", "firstname", *_ID_HEADINGS, "integration id", "root account", "section")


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


def looks_like_group_work(names: Sequence[tuple[str, str]]) -> str:
    """Nothing in a download says that work is a group's. But the files then bear no student's name.

    `names` has the name in each file, with the uploader's own if that is known. Returns one that seems a group's.
    """
    strangers = {in_file for in_file, own in names if in_file and own and not _is_name_of(in_file, own)}
    unconfirmed = strangers | {in_file for in_file, own in names if not own}
    like_groups = {name for name in unconfirmed if _GROUP_WORD.search(name) or re.search(r"\d", name)}
    are_most_strangers = len(strangers) > 1 and 2 * len(strangers) > len(names)
    return min(like_groups or (strangers if are_most_strangers else ()), default="")


def _is_name_of(in_file: str, in_sheet: str) -> bool:
    """Canvas runs the words of a name together, surname first."""
    rest = letters(in_file)
    for word in sorted(map(letters, re.split(r"[\s,]+", in_sheet)), key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    return 2 * len(rest) < len(letters(in_file)) or not letters(in_sheet)


def read_groups(sheet: Sheet) -> list[tuple[Listing, str]]:
    """Each student in the group set's CSV, with their group's name. That is empty for one who is in no group."""
    titles = ("group_name", "group", "canvas_group_id", "group_id")
    headings = [[text.replace(" ", "_") for text in sheet.headings(i)] for i in range(len(sheet.rows))]
    top = next((i for i, row in enumerate(headings) if set(titles) & set(row)), None)
    if top is None:
        raise CourseError(f"{sheet.name} has no group_name column. Download the group set's CSV from Canvas again.")
    header = headings[top]
    rows = [row for row in range(top + 1, len(sheet.rows)) if headings[row] != header]
    columns = [header.index(title) for title in titles if title in header]
    group_column = max(columns, key=lambda column: sum(bool(sheet.cell(row, column)) for row in rows))
    id_column = next((header.index(title) for title in ("canvas_user_id", "id") if title in header), None)
    ids = {row: "" if id_column is None else sheet.cell(row, id_column) for row in rows}

    members, group_of = [], dict[str, str]()
    for listing in listings(sheet, top, ids, is_canvas=True):
        group, key = sheet.cell(listing.row, group_column), id_key(listing.student)
        if key and group and group_of.setdefault(key, group.casefold()) != group.casefold():
            raise CourseError(f"The id {key} is in two groups in {sheet.name}. Give the file of one group set.")
        members.append((listing, group))
    return members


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
    place = GradeColumn(
        header_row=top,
        id_columns=[j for j, text in enumerate(headings) if text in _ID_HEADINGS],
        column=column,
        points=points,
        excused_as="EX",
        needed_columns=_student_columns(headings),
        needed_rows=worth[-1:],
    )
    unassigned = [row for row in body(sheet, place) if sheet.cell(row, column).casefold() == "n/a"]
    return replace(place, closed=dict.fromkeys(unassigned, "not assigned to them in Canvas, which would drop a grade"))


def assignment_id(heading: str) -> str:
    """Empty if the heading has none."""
    return heading.rpartition("(")[2].strip(") ") if _ASSIGNMENT.fullmatch(heading.casefold()) else ""


def heading_of(sheet: Sheet, assignment: str) -> str | None:
    """That of the assignment with this id, if the sheet has it."""
    top = next((i for i in range(len(sheet.rows)) if "id" in sheet.headings(i)), None)
    headings = [] if top is None else sheet.headings(top)
    return next((heading for heading in headings if assignment and assignment_id(heading) == assignment), None)


def _student_columns(headings: Sequence[str]) -> list[int]:
    """The name comes first and the section last, in any language."""
    known = [j for j, text in enumerate(headings) if text in _STUDENT_HEADINGS]
    ends = [j for j in (0, known[-1] + 1) if j < len(headings) and not re.search(r"\(|note|score|points", headings[j])]
    return sorted({*known, *(ends[:1] if "section" in headings else ends)})


def _column_for(sheet: Sheet, top: int, name: str) -> int:
    titles = {j: match[1] for j, text in enumerate(sheet.headings(top)) if (match := _ASSIGNMENT.fullmatch(text))}
    wanted = "total" if name == TOTALS else _tidied(name)
    named = [j for j, title in titles.items() if re.search(rf"\b{re.escape(wanted)}(?!\d)", _tidied(title))]
    if len(named) == 1:
        return named[0]
    if (
        name != TOTALS
        and len(titles) == 1
        and re.findall(r"\d+", " ".join(titles.values())) in ([], re.findall(r"\d+", name))
    ):
        return next(iter(titles))
    choices = candidates(sheet.cell(top, j) for j in named or titles)
    raise CourseError(f"Cannot tell which column of {sheet.name} is {name}. Give one with --column: {choices}.")


def _tidied(title: str) -> str:
    """So that "Problem Set #01" reads as "ps1"."""
    return re.sub(r"(?<=[a-z])\W*0*(?=\d)", "", re.sub(r"problem\W*set|pset", "ps", title.casefold()))
