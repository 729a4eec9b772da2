"""What was last published for each student, so that only what has changed is written again.

This is a cache. Without it everything is written afresh, and comes out the same.
"""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from autograder import materials
from autograder.common.files import digest, write_whole
from autograder.common.ids import id_key
from autograder.reports.summary import Summary
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.sync.filed import signature


@dataclass(frozen=True)
class View:
    """What was last published for one student."""

    #: The student's id, as their folders spell it.
    student: str
    #: A digest of the facts, and of the program, that their files were made from.
    version: str
    #: The signature of their folder in submitted/.
    filed: str
    #: The signatures of their other folders. See `pages_signature`.
    pages: str
    #: The token of their rows in the gradebook, which is new each time that we change those rows.
    rows: str
    #: None if they are not in the results.
    summary: Summary | None


def load_views(course: Course, name: str) -> dict[str, View]:
    """The views of the problem set `name`, by the student's key. There are none if the cache is missing or damaged."""
    try:
        stored = json.loads(_path(course, name).read_bytes())
        return {key: _as_view(fields) for key, fields in stored.items()}
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        return {}


def _as_view(fields: dict[str, Any]) -> View:
    summary_fields = fields.pop("summary")
    return View(**fields, summary=Summary(**summary_fields) if summary_fields else None)


def save_views(course: Course, name: str, views: dict[str, View]) -> None:
    write_whole(_path(course, name), to_json(views))


def filed_signatures(course: Course, name: str) -> dict[str, str]:
    """The signature of each student's work for this problem set, by the name of their folder in submitted/."""
    root = course.root / "submitted"
    students = sorted(os.listdir(root)) if root.is_dir() else []
    signatures = {student: signature(f"{root}/{student}/{name}") for student in students if id_key(student)}
    return {student: found for student, found in signatures.items() if found}


def pages_signature(course: Course, name: str, student: str) -> str:
    """Changes when the student's feedback, autograded notebook or copies of earlier attempts do."""
    root = str(course.root)
    folders = (f"feedback/{student}/{name}", f"autograded/{student}/{name}", f".mlr/earlier/{name}/{student}")
    return "|".join(signature(f"{root}/{folder}") for folder in folders)


@cache
def program_digest() -> str:
    """Changes with any upgrade of our own code, templates or exercises."""
    package = Path(__file__).resolve().parents[1]
    code: list[Path] = []
    for folder in (package, package.with_name("mlrlib")):
        code += folder.rglob("*.py")
        code += folder.rglob("*.html")
    paths = [*sorted(code), *materials.files_for_checking()]
    return digest(b"".join(path.read_bytes() for path in paths))


def _path(course: Course, name: str) -> Path:
    return course.records / "views" / f"{name}.json"
