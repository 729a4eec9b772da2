"""What was last published for each student, so that only what has changed is written again.

This is a cache. Without it everything is written afresh, and comes out the same.
"""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder import materials
from autograder.common.files import digest, write_whole
from autograder.common.ids import id_key
from autograder.reports.summary import Summary
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.sync.filed import signature


@dataclass(frozen=True)
class View:
    #: The student's id, as their folders spell it.
    student: str
    #: Covers the facts and the program that it was made from.
    version: str
    #: Signatures of their folder in submitted/, of their other folders, and of their rows in the gradebook.
    filed: str
    pages: str
    rows: str
    #: None if they are not in the results.
    summary: Summary | None


def load_views(course: Course, name: str) -> dict[str, View]:
    """By the student's key."""
    try:
        stored = json.loads(_path(course, name).read_bytes())
        return {
            key: View(**view | {"summary": Summary(**view["summary"]) if view["summary"] else None})
            for key, view in stored.items()
        }
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        return {}


def save_views(course: Course, name: str, views: dict[str, View]) -> None:
    write_whole(_path(course, name), to_json(views))


def filed_signatures(course: Course, name: str) -> dict[str, str]:
    """By the name of each student's folder in submitted/."""
    root = course.root / "submitted"
    students = sorted(os.listdir(root)) if root.is_dir() else []
    signatures = {student: signature(f"{root}/{student}/{name}") for student in students if id_key(student)}
    return {student: found for student, found in signatures.items() if found}


def pages_signature(course: Course, name: str, student: str) -> str:
    root = str(course.root)
    folders = (f"feedback/{student}/{name}", f"autograded/{student}/{name}", f".mlr/earlier/{name}/{student}")
    return "|".join(signature(f"{root}/{folder}") for folder in folders)


@cache
def program_digest() -> str:
    """Changes with any upgrade of our own code, templates or exercises."""
    package = Path(__file__).resolve().parents[1]
    folders = [package, package.with_name("mlrlib")]
    paths = sorted(path for folder in folders for ending in ("py", "html") for path in folder.rglob(f"*.{ending}"))
    return digest(b"".join(path.read_bytes() for path in [*paths, *materials.files_for_checking()]))


def _path(course: Course, name: str) -> Path:
    return course.records / "views" / f"{name}.json"
