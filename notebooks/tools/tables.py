"""The tables of contents in the welcome page, the README and the teaching plan. They all follow route.toml."""

import re
from collections.abc import Iterable, Sequence

from autograder.materials.route import OPTIONAL, stages, stages_by_question
from notebooks.tools.timing import hours, in_words, text_of

_GENERATED = re.compile(r"(<!-- table: ([\w ]+)\. notebooks/sync\.py writes it -->\n\n)(?:\|.*\n)*")


def welcome_table() -> str:
    rows = []
    for stage in stages():
        link = f"[{stage.numbered_title}]({stage.notebook})"
        whole, core = hours(stage), hours(stage, core_only=True)
        shorter = in_words(core) if core < whole else ""
        rows.append([f"**{link}**" if stage.is_problem_set else link, stage.about, in_words(whole), shorter])
    return _table(["Part", "About", "Time", "Core only"], rows)


def with_tables(document: str) -> str:
    """Rewrite each table that stands under a comment which names it."""
    makers = {"lectures": _lectures, "optional sections": _optional_sections, "textbooks": _textbooks}
    return _GENERATED.sub(lambda match: f"{match[1]}{makers[match[2]]()}\n", document)


def _lectures() -> str:
    rows = []
    for group in stages_by_question():
        lectures = [
            f"[{stage.numbered_title}](notebooks/{stage.notebook})" for stage in group if not stage.is_problem_set
        ]
        problem_sets = [f"{stage.folder}: {stage.about}" for stage in group if stage.is_problem_set]
        rows.append([group[0].question, " · ".join(lectures), " · ".join(problem_sets)])
    return _table(["The question", "Lectures", "Problem set"], rows)


def _optional_sections() -> str:
    rows = []
    for stage in stages():
        if headings := re.findall(rf"## (.*)\n\n{OPTIONAL}", text_of(stage)):
            rows.append([str(stage.number), "; ".join(headings)])
    return _table(["Lecture", "Optional sections"], rows)


def _textbooks() -> str:
    lectures = [stage for stage in stages() if stage.chapters]
    books = sorted({book for stage in lectures for book in stage.chapters})
    rows = [[stage.numbered_title, *(stage.chapters.get(book, "") for book in books)] for stage in lectures]
    return _table(["Lecture", *books], rows)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])
