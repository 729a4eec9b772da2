"""An instructor's exercises as data for students. It never has their code.

A shared exercise has its hints, and its right and mistaken answers on the visible cases. Any other has only its form.
"""

import base64
import inspect
import json
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder import materials
from autograder.checking.attempt import Failure
from autograder.checking.causes.of_values.comparison import all_numbers
from autograder.checking.causes.of_values.neighbours import neighbourhood_of
from autograder.checking.derivations.setting import Derivation
from autograder.checking.exercise import Exercise, Mistake, Tolerance
from autograder.checking.forms import Form
from autograder.checking.plain import from_plain, to_plain
from autograder.checking.shared_files import shared_files
from autograder.checking.trial import Trial

#: A longer value goes without its neighbours, which would make the handout large.
_MOST_NUMBERS_IN_NEIGHBOUR = 20
_AS_THEY_ARE = ("hints", "see", "remark", "from_scratch", "options", "decimals")


def as_data(trial: Trial, usable: Collection[str]) -> dict[str, Any]:
    """`usable` names the exercises that students have in full, which alone can stand in for a wrong function."""
    exercise = trial.exercise
    mistakes = [
        [to_plain(answers), mistake.message, mistake.see, mistake.credit]
        for mistake, answers in trial.mistaken
        if not any(isinstance(answer, Failure) for answer in answers)
    ]
    data = {name: getattr(exercise, name) for name in _AS_THEY_ARE} | {
        "parameters": exercise.parameters,
        "cases": trial.plain_cases,
        "answers": to_plain(trial.expected),
        "is_set": isinstance(trial.expected[0], Set),  # plain data would make a list of it
        "mistakes": mistakes,
        "neighbours": to_plain(_neighbours(trial)),
        "tolerance": asdict(exercise.tolerance),
        "builds_on": [name for name in exercise.builds_on if name in usable],
        "derivation": asdict(exercise.derivation) if exercise.derivation else None,
    }
    # This is no secret from a student who tries. It keeps one who opens the file from seeing the answers by accident.
    return {"encoded": base64.b64encode(json.dumps(data).encode()).decode()}


def _neighbours(trial: Trial) -> list[tuple[str, str, str, Any]]:
    """The topic, message, cause and value of each wrong value that a small change of the reference gives."""
    is_short_value = trial.exercise.is_value and 0 < all_numbers(trial.expected[0]).size <= _MOST_NUMBERS_IN_NEIGHBOUR
    neighbours = neighbourhood_of(trial).neighbours if is_short_value else ()
    return [(near.topic, near.finding.message, near.finding.cause, near.value) for near in neighbours]


def shared_in(folder: Path, name: str) -> Exercise | None:
    """The exercise of that name, from the files that came with handouts. Raises ValueError if one is damaged."""
    return _read(folder, name, lambda entry: None if "form" in entry else _exercise(entry))


def form_in(folder: Path, name: str) -> Form | None:
    """The same, for an exercise that is not shared."""
    return _read(folder, name, lambda entry: entry.get("form"))


def names_in(folder: Path) -> list[str]:
    """Those of all the instructor's exercises that came with handouts."""
    names: list[str] = []
    for path in _files(folder):
        with suppress(TypeError, ValueError):  # reported when one of its exercises is asked for
            names += json.loads(path.read_bytes())
    return names


def _files(folder: Path) -> list[Path]:
    return [*shared_files(folder), *shared_files(materials.SOURCE)]  # a kit has its own copy


def _read(folder: Path, name: str, convert: Callable[[Mapping[str, Any]], Any]) -> Any:
    for path in _files(folder):
        try:
            if entry := json.loads(path.read_bytes()).get(name):
                return convert(entry)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ValueError(f"{path.name} is damaged. Unpack the handout's copy again.") from None
    return None


def _exercise(entry: Mapping[str, Any]) -> Exercise:
    """An entry of format 2 is always a function's, and is not encoded."""
    data = json.loads(base64.b64decode(entry["encoded"])) if "encoded" in entry else entry
    is_function = data["cases"] is not None
    cases = [tuple(case) for case in from_plain(data["cases"])] if is_function else [()]

    def giving(plain_answers: Any) -> Callable[..., Any]:
        answers: Sequence[Any] = [set(answer) if data.get("is_set") else answer for answer in from_plain(plain_answers)]
        known = {json.dumps(to_plain(case)): answer for case, answer in zip(cases, answers, strict=True)}

        def answer(*case: Any) -> Any:
            return known[json.dumps(to_plain(case))]

        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in data["parameters"]]
        answer.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return answer

    return Exercise(
        cases=(lambda _: cases) if is_function else None,
        reference=giving(data["answers"]),
        mistakes=[Mistake(giving(answers), *details) for answers, *details in data["mistakes"]],
        tolerance=Tolerance(**data["tolerance"]),
        builds_on=data["builds_on"],
        neighbours=from_plain(data.get("neighbours")) or (),
        derivation=Derivation(**data["derivation"]) if data.get("derivation") else None,
        **{name: data[name] for name in _AS_THEY_ARE if name in data},
    )
