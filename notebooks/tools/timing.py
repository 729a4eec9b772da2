"""Estimate how long each part of the course takes. The rates are our guesses, and were not timed on readers."""

import re
from functools import cache

from autograder.materials.route import OPTIONAL, SOURCE, Stage
from notebooks.tools.directives import with_exercises

_WORDS_A_MINUTE = 150
_TABLE_ROWS_A_MINUTE = 2
#: By the first word of the exercise's name.
_MINUTES_FOR = {"recall": 1, "derive": 8}
_MINUTES_FOR_OTHER_EXERCISES = 5
#: Code, labels for the slides, and tables.
_NOT_PROSE = re.compile(r"```.*?```|^<!-- label: \S+ -->$|^\|.*?$", re.DOTALL | re.MULTILINE)


def text_of(stage: Stage) -> str:
    return (SOURCE / stage.folder / "text.md").read_text(encoding="utf-8")


def hours(stage: Stage, *, core_only: bool = False) -> float:
    if stage.is_problem_set:
        return stage.hours
    sections = re.split(r"^(?=## )", text_of(stage), flags=re.MULTILINE)
    text = "".join(section for section in sections if not (core_only and OPTIONAL in section))
    return round(_minutes(text) / 15) / 4


@cache
def _minutes(text: str) -> float:
    markdown = with_exercises(text)
    words = len(_NOT_PROSE.sub("", markdown).split())
    table_rows = len(re.findall(r"^\| ", markdown, re.MULTILINE))
    kinds = [name.partition("_")[0] for name in re.findall(r'^check\("(\w+)"', markdown, re.MULTILINE)]
    other_cells = markdown.count("```{code-cell}") - 2 * len(kinds)  # a minute each
    exercises = sum(_MINUTES_FOR.get(kind, _MINUTES_FOR_OTHER_EXERCISES) for kind in kinds)
    return words / _WORDS_A_MINUTE + table_rows / _TABLE_ROWS_A_MINUTE + other_cells + exercises


def in_words(duration: float) -> str:
    """`duration` is in hours."""
    if duration < 1:
        return f"{duration * 60:.0f} minutes"
    quarters = ("", "¼", "½", "¾")[int(duration % 1 * 4)]
    return f"{int(duration)}{quarters} {'hour' if duration == 1 else 'hours'}"


def time_note(stage: Stage) -> str:
    whole, core = hours(stage), hours(stage, core_only=True)
    if stage.is_problem_set:
        return f"Allow about {in_words(whole)}."
    shorter = f", or {in_words(core)} without the optional sections" if core < whole else ""
    return f"Allow about {in_words(whole)} with the exercises{shorter}."
