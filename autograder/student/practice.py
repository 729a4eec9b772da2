"""`practice` and `drills`: fresh questions on each skill of the course."""

import random
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from numbers import Integral
from pathlib import Path

from autograder.checking.display import show_page
from autograder.checking.stock import enclosing_course
from autograder.materials.route import stages
from autograder.materials.skills import Skill, skills
from autograder.notebooks.study_manifest import enclosing_study_folder, is_unedited
from autograder.questions import rendering
from autograder.questions.catalogue import find_drill, own_drills
from autograder.questions.drill import Drill, DrillError
from autograder.student.drill_question import PracticeQuestion
from autograder.student.practice_record import read_attempts
from autograder.student.question_html import heading_html, question_html, whole
from autograder.student.schedule import next_skill, started_lectures

_LARGEST_SEED_DRAWN = 999_999
#: Not the `random` module's own generator, which a notebook may have seeded.
_chance = random.SystemRandom()
_last_shown: Skill | None = None


def practice(what: int | str | Drill | None = None, *, seed: int | None = None) -> PracticeQuestion:
    """Show a fresh question, and return it. `what` is a lecture's number, or the name of a drill.

    With neither, the skill is the one that you most need, from the lectures that you have started.
    A drill and a seed always give the same question.
    """
    if seed is not None and not (_is_whole_number(seed) and seed >= 0):
        raise DrillError(f"The seed must be a whole number, 0 or more, and is {seed!r}.")
    folder = enclosing_study_folder(Path()) or Path.cwd()
    question = _draw(what, seed, folder)
    plain = f"{question.title}: {question!r}\n\n{rendering.question_text(question)}"
    html = whole(heading_html(question, repr(question)) + question_html(question))
    if _has_kernel():
        from autograder.student.answer_boxes import AnswerBoxes

        boxes = AnswerBoxes(question, lambda: _draw(what, None, folder))
        show_page(plain, html, widget_id=boxes.box.model_id)
    else:
        show_page(plain, html)
    return question


def drills(lecture: int | None = None) -> list[str]:
    """The names of the drills, in the order of the course, or those of one lecture."""
    if lecture is not None:
        return [skill.name for skill in _skills_of(lecture)]
    course = enclosing_course(Path())
    return [*skills(), *(own_drills(course) if course else ())]


def _draw(what: object, seed: int | None, folder: Path) -> PracticeQuestion:
    global _last_shown
    drill = _choose_drill(what, seed, folder)
    seed = _chance.randint(1, _LARGEST_SEED_DRAWN) if seed is None else int(seed)
    question = drill.draw(seed)
    _last_shown = skills().get(drill.name)
    return PracticeQuestion(**vars(question), seed=seed, folder=folder)


def _choose_drill(what: object, seed: int | None, folder: Path) -> Drill:
    if isinstance(what, Drill):
        return what
    if isinstance(what, str) and not what.strip().isdecimal():
        return find_drill(what.strip(), enclosing_course(Path()))
    attempts = read_attempts(folder)
    if what is None:
        lectures = started_lectures(_started_folders(folder), attempts)
        candidates = [skill for skill in skills().values() if skill.lecture in lectures]
        candidates = candidates or _skills_of(min(skill.lecture for skill in skills().values()))
    else:
        candidates = _skills_of(int(what) if isinstance(what, str) else what)
    if seed is not None:  # the question must then not depend on the learner's attempts
        return find_drill(random.Random(int(seed)).choice(candidates).name)
    return find_drill(next_skill(candidates, attempts, _last_shown, datetime.now().astimezone(), _chance).name)


def _skills_of(lecture: object) -> list[Skill]:
    found = [skill for skill in skills().values() if _is_whole_number(lecture) and skill.lecture == lecture]
    if not found:
        numbers = [skill.lecture for skill in skills().values()]
        raise DrillError(
            f"There are no drills for lecture {lecture!r}. Give a lecture's number, from {min(numbers)} to "
            f"{max(numbers)}, or one of the names that drills() lists."
        )
    return found


def _started_folders(folder: Path) -> Sequence[str]:
    """The stages whose notebooks have been edited in a study folder, or that lie in this folder, as handouts do."""
    started = []
    for stage in stages():
        with suppress(OSError):
            if (folder / f"{stage.folder}.ipynb").is_file() or not is_unedited(folder, stage.notebook):
                started.append(stage.folder)
    return started


def _is_whole_number(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _has_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and hasattr(ipython.get_ipython(), "kernel"))
