"""The order of the course, as notebooks/source/route.toml gives it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the notebooks inside the package. A checkout keeps them at its top level.
FOLDER = PACKAGE / "_notebooks" if (PACKAGE / "_notebooks").is_dir() else PACKAGE.parent / "notebooks"
SOURCE = FOLDER / "source"
ROUTE_FILE = SOURCE / "route.toml"
#: Under a heading of a lecture's text, this marks a section as outside the core.
OPTIONAL = "<!-- optional -->"


@dataclass(frozen=True)
class Stage:
    """One lecture or problem set. The top of route.toml describes the fields."""

    folder: str
    title: str
    about: str
    question: str = ""
    chapters: Mapping[str, str] = field(default_factory=dict)
    hours: float = 0

    @property
    def is_problem_set(self) -> bool:
        return not self.folder[0].isdigit()

    @property
    def number(self) -> int:
        """Only a lecture has one."""
        return int(self.folder.partition("-")[0])

    @property
    def numbered_title(self) -> str:
        return self.title if self.is_problem_set else f"{self.number} {self.title}"

    @property
    def notebook(self) -> str:
        """Its path under notebooks/, and in a study folder."""
        return f"{'assignments' if self.is_problem_set else 'lectures'}/{self.folder}.ipynb"


def stages() -> list[Stage]:
    return [Stage(**fields) for fields in _route()["stage"]]


def stages_by_question() -> list[list[Stage]]:
    """The course in groups, each of which starts with a stage that asks a question."""
    groups: list[list[Stage]] = []
    for stage in stages():
        if stage.question or not groups:
            groups.append([])
        groups[-1].append(stage)
    return groups


def reference_folders() -> list[str]:
    return list(_route()["reference"])


def section_on(subject: str) -> str:
    """The section to reread after a mistake that can be made in many exercises."""
    return str(_route()["reread"][subject])


def section_address(see: str) -> str:
    """The link, within the folder of lectures, for advice of the form "lecture N, Heading". Otherwise it is empty."""
    if match := re.fullmatch(r"lecture (\d+), (.+)", see):
        for stage in stages():
            if not stage.is_problem_set and stage.number == int(match[1]):
                # JupyterLab does not decode an apostrophe.
                return f"{stage.folder}.ipynb#" + quote(match[2].replace(" ", "-"), safe="'")
    return ""


@cache
def optional_sections() -> frozenset[str]:
    """The sections that are outside the core, and their subsections, each as "lecture N, Heading"."""
    optional = set()
    for stage in stages():
        text = (SOURCE / stage.folder / "text.md").read_text(encoding="utf-8")
        for section in re.split(r"^(?=## )", text, flags=re.MULTILINE):
            if OPTIONAL in section:
                headings = re.findall(r"^##+ (.*)", section, re.MULTILINE)
                optional |= {f"lecture {stage.number}, {heading}" for heading in headings}
    return frozenset(optional)


@cache
def _route() -> dict[str, Any]:
    return tomllib.loads(ROUTE_FILE.read_text(encoding="utf-8"))
