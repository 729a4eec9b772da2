"""Canvas: the names in its download, and the gradebook sheet that it imports."""

import re
from collections.abc import Sequence
from itertools import takewhile

from autograder.errors import CourseError
from autograder.grading.submission import File, Origin
from autograder.lms.names import Label
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates

_NAME = re.compile(
    r"(?P<reply>(?P<name>[^A-Z\s]*?)_?(?P<late>LATE_|late_)?(?<![^_])"
    r"(?!20\d\d_\d\d_)(?P<id>\d+)_"  # but not a date, as in a folder called work_2027_02_01
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_ANONYMOUS = re.compile(r"(?P<reply>(?P<name>)(?P<late>LATE_)?anon_(?P<id>\w+?)_(?P<attachment>\d+)_)(?P<file>.+)")
_ASSIGNMENT = re.compile(r"(.*)\(\d+\)\s*")


def label(files: Sequence[File]) -> dict[File, Label]:
    """`{name}[_LATE]_{user id}_{attachment id}_{file}`. There is no time, but attachment ids rise."""
    labels: dict[File, Label] = {}
    names: dict[str, str] = {}
    for file in files:
        if match := file.match(_ANONYMOUS) or file.match(_NAME):
            if names.setdefault(match["id"], match["name"]) != match["name"]:
                return {}  # such as a_101_1_ps1 and b_101_1_ps1, which only look like Canvas's
            attempt = int(match["attachment"] or 0)
            origin = Origin(match["name"], is_marked_late=bool(match["late"]), attempt=attempt, reply=match["reply"])
            # Canvas adds -1, -2 and so on to a file that is handed in again.
            labels[file] = Label(match["id"], origin, re.sub(r"(-\d+)+(?=\.\w+$)", "", match["file"]))
    return labels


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
    return GradeColumn(top, ids, column, points)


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
