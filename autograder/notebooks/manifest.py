"""A handout lists its own questions, so that a student can check it even if their instructor has changed them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.common.errors import CourseError
from autograder.kit.cell import add_kit_cell
from autograder.notebooks.assignment import Assignment, read_assignment
from autograder.notebooks.cells import Unreadable

_KEY = "mlr"


@dataclass(frozen=True)
class Manifest:
    #: As it was handed out, with no solutions or hidden tests.
    assignment: Assignment
    files: Sequence[str]
    #: The questions with a test that the handout does not show.
    partly_hidden: Sequence[str]


def with_kit_cell(notebook: bytes) -> bytes:
    data = json.loads(notebook)
    add_kit_cell(data["cells"])
    return _as_saved(data)


def with_manifest(handout: bytes, assignment: Assignment) -> bytes:
    """Put the manifest into the handout's metadata. `assignment` is that of this one notebook."""
    notebook = json.loads(handout)
    cells = []
    for cell, part in zip(notebook["cells"], assignment.parts, strict=True):
        kept = {key: cell[key] for key in ("id", "cell_type", "metadata") if key in cell}
        cells.append(kept | {"source": part.handout.source})
    notebook["metadata"][_KEY] = {
        "name": assignment.name,
        "cells": cells,
        "files": sorted(assignment.packing.handed_out),
        "partly_hidden": _partly_hidden(assignment, handout),
    }
    return _as_saved(notebook)


def _partly_hidden(assignment: Assignment, handout: bytes) -> list[str]:
    """The grade ids of the tests that do more in the instructor's version than in the handout."""
    as_students_see_it = read_assignment(assignment.name, source=handout, handout=handout)
    return [
        full.grade_id
        for full, visible in zip(assignment.parts, as_students_see_it.parts, strict=True)
        if full.checks != visible.checks or full.assertions != visible.assertions
    ]


def _as_saved(notebook: object) -> bytes:
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True)}\n".encode()


def manifest_in(notebook: bytes) -> Manifest | None:
    """`notebook` must be one that `read_cells` can read."""
    match json.loads(notebook, strict=False).get("metadata"):
        case {"mlr": {"name": str(name), "cells": list(cells), "files": list(files), "partly_hidden": list(hidden)}}:
            handout = json.dumps({"cells": cells}).encode()
            try:
                return Manifest(read_assignment(name, handout, handout), list(map(str, files)), hidden)
            except (CourseError, TypeError, ValueError):
                raise Unreadable("Its list of questions is damaged. Copy your work into a fresh handout.") from None
    return None
