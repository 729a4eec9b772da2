"""Choose drills that cover some lectures evenly in a given time, and write them as a plan."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence

from autograder.common.errors import CourseError
from autograder.exams.plan import LEAST_TIME_FILLED, MOST_QUESTIONS
from autograder.materials.route import optional_sections
from autograder.materials.skills import skills
from autograder.questions.catalogue import find_drill
from autograder.questions.drill import Drill

_TOP = """\
# The plan of this exam. After you edit it, run: mlr exam {name} --replace
title = {title}
minutes = {minutes:g}
instructions = '''
You may use a calculator.

Unless a question says otherwise, the model is $Y = X\\beta + \\varepsilon$, with $n$ observations, an intercept and $p$
slopes. The assumptions are A1 (linearity), A2 (full rank), A3 (constant variance), A4 (uncorrelated errors) and
A5 (normality).
'''
"""
_END = """
# To ask a question of your own, remove the # from these lines, and change them. Write maths between dollar signs.
# [[question]]
# text = '''Prove that $\\mathrm{Var}(\\hat\\beta) = \\sigma^2 (X^\\top X)^{-1}$. Say where you use each assumption.'''
# answer = '''The model answer, which is printed in the key.'''
# points = 4
# minutes = 6
"""


def read_lectures(text: str) -> list[int]:
    """From text such as "1-7" or "1-3, 6"."""
    known = sorted({skill.lecture for skill in skills().values()})
    lectures: set[int] = set()
    for piece in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,3})\s*(?:[-–]\s*([0-9]{1,3})\s*)?", piece)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (-1, -1)
        if first not in known or last not in known or first > last:
            raise CourseError(
                f"Cannot use {text!r} as the lectures. Give numbers from {known[0]} to {known[-1]}, "
                "as in --lectures 1-7 or --lectures 1-3,6."
            )
        lectures.update(number for number in known if first <= number <= last)
    return sorted(lectures)


def balanced_plan(name: str, lectures: Sequence[int], minutes: float, rng: random.Random) -> str:
    """The text of a plan."""
    available = [find_drill(skill.name) for skill in skills().values() if skill.lecture in lectures]
    core = [drill for drill in available if drill.see not in optional_sections()]
    chosen = _choose(core, minutes, rng)
    filled = sum(drill.minutes for drill in chosen)
    if filled < LEAST_TIME_FILLED * minutes:
        raise CourseError(_why_not_filled(core, minutes))

    title = name.replace("_", " ").replace("-", " ")
    text = _TOP.format(name=name, title=json.dumps(title[0].upper() + title[1:]), minutes=minutes)
    for drill in available:
        if drill in chosen:
            text += f'\n[[question]]  # {_about(drill)}\ndrill = "{drill.name}"\npoints = {drill.draw(0).points:g}\n'
    text += _END
    if others := [drill for drill in available if drill not in chosen]:
        text += "\n# The other drills on these lectures:\n"
        text += "".join(f"#   {drill.name}: {_about(drill)}\n" for drill in others)
    return text


def _choose(drills: Sequence[Drill], minutes: float, rng: random.Random) -> list[Drill]:
    """Each is from the lecture that has had the least time so far.

    If it can, it leaves time for a drill from every lecture that has none yet, and then it is an essential skill.
    """
    waiting = rng.sample(drills, len(drills))
    chosen: list[Drill] = []
    minutes_by_lecture: Counter[int] = Counter()
    while len(chosen) < MOST_QUESTIONS:
        time_left = minutes - sum(drill.minutes for drill in chosen)
        fitting = [drill for drill in waiting if drill.minutes <= time_left]
        if not fitting:
            break
        not_covered = [drill for drill in waiting if _lecture(drill) not in minutes_by_lecture]
        ranks = [
            (
                minutes_by_lecture[_lecture(drill)],
                _time_to_cover(drill, not_covered) > time_left,
                not drill.is_essential,
            )
            for drill in fitting
        ]
        drill = fitting[ranks.index(min(ranks))]
        waiting.remove(drill)
        chosen.append(drill)
        minutes_by_lecture[_lecture(drill)] += round(drill.minutes)
    return chosen


def _time_to_cover(first: Drill, drills: Sequence[Drill]) -> float:
    """The time for `first`, and for the shortest of these drills from each other lecture."""
    lectures = set(map(_lecture, drills)) - {_lecture(first)}
    shortest = (min(drill.minutes for drill in drills if _lecture(drill) == lecture) for lecture in lectures)
    return first.minutes + sum(shortest)


def _why_not_filled(drills: Sequence[Drill], minutes: float) -> str:
    total = sum(drill.minutes for drill in drills)
    if total < minutes:
        return (
            f"The drills on these lectures take about {total:g} minutes in all, so they cannot fill --minutes "
            f"{minutes:g}. Give more lectures, or --minutes {total:g}. You can then add your own questions to the plan."
        )
    return f"No questions on these lectures fit --minutes {minutes:g}. Allow more time."


def _lecture(drill: Drill) -> int:
    return skills()[drill.name].lecture


def _about(drill: Drill) -> str:
    optional = ", optional section" if drill.see in optional_sections() else ""
    return f"{drill.title} (lecture {_lecture(drill)}{optional}, {drill.minutes:g} minutes)"
