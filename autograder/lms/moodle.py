"""Moodle: the names in its download, and its offline grading worksheet."""

import re
from collections.abc import Sequence

from autograder.errors import CourseError
from autograder.grading.submission import File, Origin
from autograder.lms.names import Label
from autograder.lms.sheet import GradeColumn, Sheet, as_number, candidates

_NAME = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?")
# "Participant 123", in any language.
_IDENTIFIER = re.compile(r"\s*[^\d@]+?(\d+)\s*")


def label(files: Sequence[File]) -> dict[File, Label]:
    """`{full name}_{participant id}_assignsubmission_file`, as a folder or as the start of the file's name."""
    return {
        file: Label(m["id"], Origin(m["name"], reply=f"{m['name'].replace('_', ' ')}_{m['id']}_assignsubmission_file_"))
        for file in files
        if (m := file.match(_NAME))
    }


def participant(text: str) -> str:
    return match[1] if (match := _IDENTIFIER.fullmatch(text)) else ""


def grade_column(sheet: Sheet, _: str, wanted: str | None) -> GradeColumn:
    """The headers are translated, so the columns are known by their contents where the English names are absent."""
    filled = [i for i, row in enumerate(sheet.rows) if sum(bool(text.strip()) for text in row) > 1]
    top = next((i for i in filled if "identifier" in sheet.headings(i)), None)
    identifier = 0 if top is None else sheet.headings(top).index("identifier")
    body = [i for i in filled if i > (top or 0) and _IDENTIFIER.fullmatch(sheet.cell(i, identifier))]
    if not body or body[0] == filled[0]:
        raise CourseError(f"{sheet.name} lists no participants. In Moodle, use Download grading worksheet.")
    top = filled[filled.index(body[0]) - 1] if top is None else top
    header = sheet.headings(top)
    # The maximum is the same number in every row, and stands just after the grade.
    constant = [j for j in range(1, len(header)) if _is_one_number([sheet.cell(i, j) for i in body])]
    maximums = [header.index("maximum grade")] if "maximum grade" in header else constant
    if wanted or "grade" in header:
        column = sheet.column_named(top, wanted or "grade")
    elif len(maximums) == 1:
        column = maximums[0] - 1
    else:
        choices = candidates(sheet.rows[top][j - 1] for j in maximums) if maximums else candidates(sheet.rows[top])
        raise CourseError(f"Cannot tell which column of {sheet.name} is the grade. Give one with --column: {choices}.")
    maximum = maximums[0] if len(maximums) == 1 and maximums != [column] else column + 1
    if not _is_one_number([sheet.cell(i, maximum) for i in body]):
        raise CourseError(
            f"{sheet.name} does not give one maximum grade in every row. Download it again, "
            "and check in Moodle that the assignment's grade type is Point."
        )
    return GradeColumn(top, [identifier], column, sheet.cell(body[0], maximum), participant)


def _is_one_number(texts: Sequence[str]) -> bool:
    return len(set(map(as_number, texts))) == 1 and bool(as_number(texts[0]))
