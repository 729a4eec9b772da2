"""Where a learner stands with each skill that the drills practise."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.materials.skills import Skill, skills
from autograder.student.practice_record import read_attempts
from autograder.student.schedule import SkillHistory, histories, mistake_counts, started_lectures
from autograder.tasks.notebook_progress import NotebookProgress

_MOST_MISTAKES_LISTED = 5


@dataclass(frozen=True)
class FrequentMistake:
    name: str
    #: The drill in which it was made, and in how many questions.
    drill: str
    times: int


@dataclass(frozen=True)
class SkillProgress:
    #: The skills of the lectures that have been started, in the order of the course.
    started: Sequence[tuple[Skill, SkillHistory]]
    #: How many other skills there are. All of those are new.
    others: int
    #: The most frequent first.
    mistakes: Sequence[FrequentMistake]


def skill_progress(folder: Path, notebooks: Sequence[NotebookProgress]) -> SkillProgress:
    attempts = read_attempts(folder)
    edited = [PurePosixPath(notebook.name).stem for notebook in notebooks if notebook.is_started]
    lectures = started_lectures(edited, attempts)
    history = histories(attempts)
    started = [(skill, history[skill.name]) for skill in skills().values() if skill.lecture in lectures]
    frequent = mistake_counts(attempts).most_common(_MOST_MISTAKES_LISTED)
    return SkillProgress(
        started=started,
        others=len(skills()) - len(started),
        mistakes=[FrequentMistake(name, drill, times) for (drill, name), times in frequent],
    )
