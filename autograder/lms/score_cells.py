"""Read one student's score from a sheet. What is not clearly a score is never guessed at."""

import re
from dataclasses import dataclass

from autograder.lms.score_columns import is_from_canvas
from autograder.lms.sheet import Sheet, as_number

_NUMBER = r"[-+]?(?:\d{1,3}(?:[., ]\d{3})+[.,]\d+|\d+[.,]?\d*(?:[eE][-+]\d+)?|[.,]\d+)"
#: Such as 45, 45,5 or 45/50. An apostrophe makes a spreadsheet keep a number as text.
_SCORE = re.compile(rf"'?(?P<score>{_NUMBER})(?: ?(?:/|out of) ?(?P<out_of>{_NUMBER}))?")
#: 1,200 may be 1.2 or 1200.
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
#: Moodle writes a hyphen where there is no grade.
_NO_SCORE = ("", "-", "'-", "–", "—")


@dataclass(frozen=True)
class ScoreCell:
    """With no field set, the cell is empty."""

    score: float | None = None
    is_excused: bool = False
    #: Why the cell cannot be used.
    problem: str = ""

    @property
    def is_empty(self) -> bool:
        return self == ScoreCell()


def read_score(
    sheet: Sheet, header_row: int, row: int, column: int, out_of: float, *, allow_extra_credit: bool
) -> ScoreCell:
    headings = sheet.headings(header_row)
    text = sheet.cell(row, column)
    if text in _NO_SCORE or (text == "N/A" and is_from_canvas(headings)):  # Canvas has not assigned it to them
        return ScoreCell()
    if text.casefold() in ("ex", "excused"):
        return ScoreCell(is_excused=True)
    if "status" in headings and sheet.cell(row, headings.index("status")).casefold() == "ungraded":
        return ScoreCell(problem=f"{text} is not final, as the status is Ungraded. Finish marking it.")

    next_text = sheet.cell(row, column + 1)
    has_extra_cell = len(sheet.rows[row]) > len(headings) or not sheet.cell(header_row, column + 1)
    if sheet.delimiter == "," and has_extra_cell and text.isdigit() and next_text.isdigit():
        return ScoreCell(problem=f"{text},{next_text} is in two cells. If it is one score, write {text}.{next_text}.")
    return _from_text(text, out_of, allow_extra_credit=allow_extra_credit)


def _from_text(text: str, out_of: float, *, allow_extra_credit: bool) -> ScoreCell:
    match = _SCORE.fullmatch(text.replace("−", "-"))
    score = as_number(match["score"]) if match else None
    if match is None or score is None:
        return ScoreCell(problem=f"{text[:40]!r} is not a score. Write a number, EX to excuse them, or nothing.")
    if match["out_of"] and as_number(match["out_of"]) != out_of:
        return ScoreCell(problem=f"{text} is not out of {out_of:g}.")
    if _MAY_BE_THOUSANDS.fullmatch(match["score"]) and 1000 * score <= out_of:
        return ScoreCell(problem=f"{text} may be {score:g} or {1000 * score:g}. Write one of those.")
    if score < 0:
        return ScoreCell(problem=f"{text} is below 0.")
    if score > out_of and not allow_extra_credit:
        return ScoreCell(problem=f"{text} is above the maximum of {out_of:g}. If it is right, add --extra-credit.")
    return ScoreCell(abs(score))  # so that -0.00 is 0
