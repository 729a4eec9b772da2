"""Decide what a handout needs, of our exercises and of the instructor's, so that `check` works for students."""

import json
from collections.abc import Mapping

from autograder.checking.exercise import Exercise
from autograder.checking.forms import form_of
from autograder.checking.shared import as_data
from autograder.checking.shared_files import ENDING
from autograder.checking.trial import Trial
from autograder.common.errors import CourseError
from autograder.exercises import file_of
from autograder.kit.build import names_used_in
from autograder.notebooks.assignment import Assignment


def names_in_handout(assignment: Assignment, exercises: Mapping[str, Exercise]) -> set[str]:
    """What the handout's own code asks for, and the earlier functions that those exercises may call."""
    code = [part.handout.source for part in assignment.parts if part.handout.kind == "code"]
    for path, content in assignment.packing.handed_out.items():
        if path.endswith(".py"):
            code.append(content.decode(errors="replace"))
    names = names_used_in("\n".join(code))
    return names | {earlier for name in names & exercises.keys() for earlier in exercises[name].builds_on}


def checks_file(assignment: Assignment, exercises: Mapping[str, Exercise], secret: str) -> dict[str, bytes]:
    """The file with the instructor's own exercises, by its name. It is empty if the handout uses none."""
    ours = {name for name in exercises if file_of(name)}
    entries = {}
    for name in sorted(names_in_handout(assignment, exercises) & exercises.keys() - ours):
        visible, hidden = Trial(name, exercises[name]), Trial(name, exercises[name], secret)
        if exercises[name].shared:
            _require_shareable(visible, hidden)
            entries[name] = as_data(visible, ours)
        else:
            entries[name] = {"form": form_of(visible, hidden)}
    return {f"{assignment.name}{ENDING}": json.dumps(entries).encode()} if entries else {}


def _require_shareable(visible: Trial, hidden: Trial) -> None:
    if visible.cases is not None and visible.plain_cases == hidden.plain_cases:
        raise CourseError(
            f"Sharing {visible.name!r} would give away the answers to its hidden cases, so nothing was released. "
            "Draw its cases from `rng`, or remove `shared=True`."
        )
    if visible.cases is None and visible.exercise.parameters:
        raise CourseError(
            f"{visible.name!r} has a different answer for each student, so it cannot be shared without its code. "
            "Nothing was released. Remove `shared=True`."
        )
