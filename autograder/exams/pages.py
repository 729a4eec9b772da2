"""An exam's papers and keys, as pages to print from a browser."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from autograder.exams.exam import Exam, ExamQuestion, Version, WrittenQuestion
from autograder.questions import rendering
from autograder.questions.question import Choice, Part
from autograder.reports.question_pages import question_page

#: The grid has as many columns of answers as fit across a page, and then starts another table.
_GRID_COLUMNS = 12


def paper(exam: Exam, version: Version) -> Markup:
    """A front page, and then a page for each question. The pages are even in number, for double-sided printing."""
    pages: list[tuple[int, ExamQuestion | None]] = []
    for position, question in enumerate(version.questions, 1):
        more_pages = question.pages - 1 if isinstance(question, WrittenQuestion) else 0
        pages += [(position, question), *[(position, None)] * more_pages]
    if len(pages) % 2 == 0:
        pages.append((0, None))
    return _page("exam-paper.html", exam, version=version, pages=pages)


def key(exam: Exam, version: Version) -> Markup:
    return _page("exam-key.html", exam, version=version, follow_through=_follow_through)


def document(exam: Exam, title: str, numbers: Sequence[int], bodies: Sequence[str]) -> str:
    """The papers or the keys of the versions with these numbers, in one file."""
    return _page("exam.html", exam, title=title, numbers=numbers, bodies=map(Markup, bodies))


def short_answers(version: Version) -> dict[str, str]:
    """By a label such as 3.2, for question 3, part 2."""
    answers = {}
    for position, question in enumerate(version.questions, 1):
        for number, part in enumerate(getattr(question, "parts", ()), 1):
            answer = part.answer if isinstance(part, Choice) else rendering.with_minus(part.answer)
            answers[f"{position}.{number}"] = answer
    return answers


def grid(exam: Exam, rows: Sequence[tuple[Version, dict[str, str]]]) -> str:
    """`rows` has each version, whose questions are not read, with its short answers."""
    labels = list(rows[0][1])
    tables = [labels[start : start + _GRID_COLUMNS] for start in range(0, len(labels), _GRID_COLUMNS)]
    body = _page("exam-grid.html", exam, rows=rows, tables=tables)
    return document(exam, "Short answers", [], [body])


def _follow_through(part: Part) -> str:
    """Markdown that tells a marker when a wrong answer still earns its points."""
    rule = part.from_earlier
    if not rule:
        return ""
    formula = re.sub(r"part(\d)", r"[part \1]", rule if isinstance(rule, str) else rule.formula)
    formula = re.sub(r"\d+\.\d{6,}", lambda long: f"{float(long[0]):.6g}", formula)
    if isinstance(rule, str) or not isinstance(part, Choice):
        return f"After an earlier error, accept `{formula}` on the student's own numbers."
    letters = {option: letter for letter, option in part.by_letter.items()}
    return (
        f"After an earlier error, accept ({letters[rule.above]}) if the student's `{formula}` is above "
        f"{rendering.with_minus(rule.limit)}, and ({letters[rule.below]}) if not."
    )


def _page(template: str, exam: Exam, **values: Any) -> Markup:
    edition = f", edition {exam.edition}" if exam.edition > 1 else ""
    return Markup(question_page(template, exam=exam, edition=edition, points=_points, **values))


def _points(points: float) -> str:
    return f"{round(points, 2):g} {'point' if round(points, 2) == 1 else 'points'}"
