"""Dataclasses to JSON and back. Their annotations say what to rebuild."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints


def to_json(value: Any) -> str:
    return json.dumps(value, default=vars, separators=(",", ":"))


def from_json(kind: Any, text: str | bytes) -> Any:
    return rebuilder(kind)(json.loads(text))


@cache
def rebuilder(kind: Any) -> Callable[[Any], Any]:
    """A function from plain JSON data to a value of that type."""
    if isinstance(kind, type) and is_dataclass(kind):
        rebuild_field = {name: rebuilder(hint) for name, hint in get_type_hints(kind).items()}
        return lambda data: kind(**{name: rebuild_field[name](value) for name, value in data.items()})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind

    container = get_origin(kind)
    inner_types = get_args(kind)
    if container is UnionType:  # always `something | None`
        rebuild_value = rebuilder(inner_types[0])
        return lambda data: None if data is None else rebuild_value(data)
    if container in (Sequence, tuple):
        rebuild_item = rebuilder(inner_types[0])
        return lambda data: tuple(map(rebuild_item, data))
    if container is Mapping:
        rebuild_value = rebuilder(inner_types[1])
        return lambda data: {key: rebuild_value(value) for key, value in data.items()}
    return lambda data: data  # a text, a number, True or False
