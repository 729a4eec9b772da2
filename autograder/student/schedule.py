"""How well a learner knows each skill, and which one to practise next. Nothing here reads or writes a file."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from autograder.materials.route import stages
from autograder.materials.skills import Skill, skills
from autograder.student.practice_record import PracticeAttempt

#: A skill is secure after this many questions in a row are right at the first try.
RUN_TO_BE_SECURE = 3
_MOST_DOUBLINGS = 6


class SkillState(StrEnum):
    NEW = "new"
    SHAKY = "shaky"
    SECURE = "secure"


@dataclass(frozen=True)
class SkillHistory:
    #: The first attempt at each of the skill's questions, oldest first.
    first_attempts: Sequence[PracticeAttempt] = ()

    @property
    def run(self) -> Sequence[PracticeAttempt]:
        """The right answers since the last one that was not."""
        misses = [position for position, attempt in enumerate(self.first_attempts, 1) if not attempt.is_right]
        return self.first_attempts[max(misses, default=0) :]

    @property
    def state(self) -> SkillState:
        if not self.first_attempts:
            return SkillState.NEW
        return SkillState.SECURE if len(self.run) >= RUN_TO_BE_SECURE else SkillState.SHAKY

    def is_due(self, now: datetime) -> bool:
        """A secure skill comes back after 2 days. The gap doubles with each further day on which it is right."""
        if self.state is not SkillState.SECURE:
            return False
        days_right = {attempt.moment.date() for attempt in self.run[RUN_TO_BE_SECURE - 1 :]}
        return now - self.run[-1].moment >= timedelta(days=2 ** min(len(days_right), _MOST_DOUBLINGS))

    def in_words(self, now: datetime) -> str:
        if self.state is SkillState.SHAKY:
            return f"shaky, {len(self.run)} of {RUN_TO_BE_SECURE} right in a row"
        return "secure, and due for review" if self.is_due(now) else str(self.state)


def histories(attempts: Sequence[PracticeAttempt]) -> Mapping[str, SkillHistory]:
    """By the drill's name, with an empty history for any other name. A second try at one question does not count."""
    by_drill: defaultdict[str, dict[int, PracticeAttempt]] = defaultdict(dict)
    for attempt in attempts:
        by_drill[attempt.drill].setdefault(attempt.seed, attempt)
    return defaultdict(SkillHistory, {name: SkillHistory(list(firsts.values())) for name, firsts in by_drill.items()})


def mistake_counts(attempts: Sequence[PracticeAttempt]) -> Counter[tuple[str, str]]:
    """In how many questions each mistake was made, by the drill's name and the mistake's."""
    made = dict.fromkeys((attempt.drill, name, attempt.seed) for attempt in attempts for name in attempt.mistakes)
    return Counter((drill, name) for drill, name, _ in made)


def started_lectures(started_folders: Collection[str], attempts: Sequence[PracticeAttempt]) -> set[int]:
    """Those that have been worked on or practised, and all that come before a problem set that has been worked on.

    `started_folders` names stages of the route, such as "02-least-squares" or "ps1".
    """
    started = {skills()[attempt.drill].lecture for attempt in attempts if attempt.drill in skills()}
    so_far: set[int] = set()
    for stage in stages():
        if not stage.is_problem_set:
            so_far.add(stage.number)
        if stage.folder in started_folders:
            started |= so_far if stage.is_problem_set else {stage.number}
    return started


def next_skill(
    candidates: Sequence[Skill],
    attempts: Sequence[PracticeAttempt],
    last_shown: Skill | None,
    now: datetime,
    rng: random.Random,
) -> Skill:
    """First a kind of need is drawn, and then a skill. So one missed skill is not lost among thirty new ones."""
    history = histories(attempts)
    by_need: defaultdict[tuple[str, float], list[Skill]] = defaultdict(list)
    for skill in [skill for skill in candidates if skill != last_shown] or candidates:
        by_need[_need(history[skill.name], now)].append(skill)
    (need,) = rng.choices(list(by_need), weights=[weight for _, weight in by_need])
    in_other_lectures = [skill for skill in by_need[need] if not last_shown or skill.lecture != last_shown.lecture]
    return rng.choice(in_other_lectures or by_need[need])


def _need(history: SkillHistory, now: datetime) -> tuple[str, float]:
    """Why the skill might be practised now, and the weight of that reason."""
    if history.state is SkillState.NEW:
        return "new", 2
    if history.state is SkillState.SHAKY:
        return ("improving", 2) if history.run else ("missed", 6)
    return ("due", 3) if history.is_due(now) else ("known", 0.05)
