"""What a course stores cannot change unnoticed. If this fails, write a migration or, for an addition, list it."""

import json
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import get_args, get_type_hints

from autograder.records.values import SavedCell
from autograder.storage.ledger import KINDS


def stored_classes():
    found, waiting = set(), [*KINDS.values(), SavedCell]
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if isinstance(kind, type) and kind not in found and (is_dataclass(kind) or issubclass(kind, Enum)):
            found.add(kind)
            waiting += get_type_hints(kind).values() if is_dataclass(kind) else []
    return sorted(found, key=lambda kind: kind.__name__)


def schema():
    """Each class's fields, with a ? after those that may be absent, and each enumeration's values."""

    def described(kind):
        if issubclass(kind, Enum):
            return "|".join(member.value for member in kind)
        optional = {field.name for field in fields(kind) if (field.default, field.default_factory) != (MISSING,) * 2}
        return " ".join(field.name + "?" * (field.name in optional) for field in fields(kind))

    return {kind.__name__: described(kind) for kind in stored_classes()}


def test_the_schema_is_as_it_was_released():
    assert schema() == json.loads((Path(__file__).parent / "data" / "schema.json").read_text())


def test_no_class_of_the_checker_is_stored():
    assert {kind.__module__.rpartition(".")[0] for kind in stored_classes()} == {"autograder.records"}
