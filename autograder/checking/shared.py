"""An instructor's exercise as data for students: its hints, and what it gives on the visible cases. It has no code."""

import inspect
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.checking.attempt import Failure
from autograder.checking.exercise import Exercise, Mistake, Tolerance
from autograder.checking.plain import from_plain, to_plain
from autograder.checking.shared_files import ENDING as ENDING
from autograder.checking.shared_files import shared_files
from autograder.checking.trial import Trial

_AS_THEY_ARE = ("hints", "see", "remark", "from_scratch")


def as_data(trial: Trial, public: Collection[str]) -> dict[str, Any]:
    """`public` names the exercises that students have in full, which alone can stand in for a wrong function."""
    exercise = trial.exercise
    mistakes = [pair for pair in trial.mistaken if not any(isinstance(each, Failure) for each in pair[1])]
    return {name: getattr(exercise, name) for name in _AS_THEY_ARE} | {
        "parameters": list(inspect.signature(exercise.reference).parameters),
        "cases": trial.plain_cases,
        "answers": to_plain(trial.expected),
        "mistakes": [[to_plain(answers), each.message, each.see, each.credit] for each, answers in mistakes],
        "tolerance": asdict(exercise.tolerance),
        "builds_on": [name for name in exercise.builds_on if name in public],
    }


def shared_in(folder: Path, name: str) -> Exercise | None:
    """The exercise of that name, from the files that came with handouts. Raises ValueError if one is damaged."""
    for path in shared_files(folder):
        try:
            if data := json.loads(path.read_bytes()).get(name):
                return _exercise(data)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ValueError(f"{path.name} is damaged. Unpack the handout's copy again.") from None
    return None


def _exercise(data: dict[str, Any]) -> Exercise:
    cases = [tuple(case) for case in from_plain(data["cases"])]

    def giving(answers: Sequence[Any]) -> Callable[..., Any]:
        known = {json.dumps(to_plain(case)): answer for case, answer in zip(cases, answers, strict=True)}

        def answer(*case: Any) -> Any:
            return known[json.dumps(to_plain(case))]

        names = [inspect.Parameter(each, inspect.Parameter.POSITIONAL_ONLY) for each in data["parameters"]]
        answer.__signature__ = inspect.Signature(names)  # type: ignore[attr-defined]
        return answer

    return Exercise(
        cases=lambda _: cases,
        reference=giving(from_plain(data["answers"])),
        mistakes=[Mistake(giving(from_plain(answers)), *rest) for answers, *rest in data["mistakes"]],
        tolerance=Tolerance(**data["tolerance"]),
        builds_on=data["builds_on"],
        **{name: data[name] for name in _AS_THEY_ARE},
    )
