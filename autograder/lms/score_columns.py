"""Find the column of scores in a sheet, and what the sheet says that they are out of."""

import re
from collections.abc import Collection, Sequence

from autograder.common.errors import CourseError
from autograder.lms import canvas
from autograder.lms.sheet import Sheet, as_number, candidates
from autograder.lms.titles import has_name, has_other_number, is_name

#: The end of "Grade/50.00" or of "Mark (out of 50)". The end of a date, as in "Quiz 12/03", is not one.
_MAXIMUM_IN_HEADING = re.compile(r"\(?(?:(?<!\d)/|\bout of|\bmax\.?) ?(\d+(?:[.,]\d+)?)\)?$")
#: The end of a heading in Moodle's gradebook, where the grade is in points.
_IN_POINTS = " (real)"
#: What Gradescope adds to an assignment's title, for the column of its maximum.
_MAX_POINTS = " - max points"
_MAXIMUM_HEADINGS = ("max points", "maximum grade", "maximum", "out of", "max_score")
_SCORE_TITLE = re.compile(r"(total )?(score|mark|grade|point|result)s?|total")
#: Columns that may hold numbers, but not scores.
_OTHER_TITLE = re.compile(r"\b(section|version|group|seat|room|year|max|maximum|percent|percentage)\b|%|^out of$")


def score_column(sheet: Sheet, header_row: int, name: str, id_columns: Collection[int]) -> int:
    """The one column that can have the scores of the exam called `name`."""
    titles = _possible_titles(sheet, header_row, id_columns)
    exact = [column for column, title in titles.items() if is_name(title, name)]
    likely = [column for column, title in titles.items() if has_name(title, name) or _SCORE_TITLE.fullmatch(title)]
    found = exact or likely or list(titles)
    if len(found) == 1 and (likely or not has_other_number(titles[found[0]], name)):
        return found[0]
    if not found:
        found = [column for column in range(len(sheet.rows[header_row])) if column not in id_columns]
    choices = candidates(sheet.cell(header_row, column) for column in found)
    raise CourseError(
        f"Cannot tell which column of {sheet.name} has the scores of {name}. Give one with --score-column: {choices}."
    )


def stated_maximum(sheet: Sheet, header_row: int, column: int) -> float | None:
    """What the sheet says that this column is out of. None if it does not say."""
    headings = sheet.headings(header_row)
    if is_from_canvas(headings):
        points_row = canvas.points_row(sheet, header_row, column)
        return None if points_row is None else as_number(sheet.cell(points_row, column))
    if in_heading := _MAXIMUM_IN_HEADING.search(headings[column]):
        return as_number(in_heading[1])

    next_heading = sheet.cell(header_row, column + 1).casefold()
    if next_heading not in (*_MAXIMUM_HEADINGS, headings[column] + _MAX_POINTS):
        return None
    maximums = {as_number(sheet.cell(row, column + 1)) for row in range(header_row + 1, len(sheet.rows))} - {None}
    if len(maximums) > 1:
        raise CourseError(
            f"{sheet.name} has several values under {sheet.cell(header_row, column + 1)!r}. "
            "Convert the scores, so that all are out of the same number."
        )
    return maximums.pop() if maximums else None


def is_from_canvas(headings: Sequence[str]) -> bool:
    has_canvas_columns = "sis login id" in headings or "sis user id" in headings
    is_gradebook = "section" in headings and any(map(canvas.assignment_id, headings))
    return "id" in headings and (has_canvas_columns or is_gradebook)


def _possible_titles(sheet: Sheet, header_row: int, id_columns: Collection[int]) -> dict[int, str]:
    """The title of each column that may hold scores. In a gradebook, those are the assignments."""
    headings = sheet.headings(header_row)
    assignments = {}
    for column, heading in enumerate(headings):
        if is_from_canvas(headings) and canvas.assignment_id(heading):
            assignments[column] = heading.rpartition("(")[0].strip()
        elif heading.endswith(_IN_POINTS) and not heading.endswith(f"total{_IN_POINTS}"):
            assignments[column] = heading.removesuffix(_IN_POINTS).split(": ", 1)[-1]  # as in "Quiz: Midterm (Real)"
        elif heading + _MAX_POINTS in headings:
            assignments[column] = heading
    if assignments:
        return assignments

    titles = {}
    for column, heading in enumerate(headings):
        title = _MAXIMUM_IN_HEADING.sub("", heading).strip()
        if not heading or column in id_columns or _OTHER_TITLE.search(title):
            continue
        cells = (sheet.cell(row, column) for row in range(header_row + 1, len(sheet.rows)))
        has_number = any(as_number(cell.partition("/")[0]) is not None and cell.count("/") < 2 for cell in cells)
        if has_number or _SCORE_TITLE.fullmatch(title):
            titles[column] = title
    return titles
