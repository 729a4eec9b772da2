"""The skills that the course drills. They are read from each lecture's drills.py without running it, which is slow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.materials.route import SOURCE, stages

_DEFINITION = re.compile(r'^@drill\(\s*"([^"]+)".*?^def (\w+)', re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Skill:
    #: The name of its drill.
    name: str
    title: str
    lecture: int
    file: Path


@cache
def skills() -> Mapping[str, Skill]:
    """By name, in the order of the course."""
    found = {}
    for stage in stages():
        file = SOURCE / stage.folder / "drills.py"
        if not stage.is_problem_set and file.is_file():
            for title, name in _DEFINITION.findall(file.read_text(encoding="utf-8")):
                found[name] = Skill(name, title, stage.number, file)
    return found
