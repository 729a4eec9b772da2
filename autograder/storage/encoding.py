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
    container, inner = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        fields = {name: rebuilder(hint) for name, hint in get_type_hints(kind).items()}
        return lambda data: kind(**{name: fields[name](value) for name, value in data.items()})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind
    if container is UnionType:  # always `something | None`
        rebuild = rebuilder(inner[0])
        return lambda data: None if data is None else rebuild(data)
    if container in (Sequence, tuple):
        rebuild = rebuilder(inner[0])
        return lambda data: tuple(map(rebuild, data))
    if container is Mapping:
        rebuild = rebuilder(inner[1])
        return lambda data: {key: rebuild(value) for key, value in data.items()}
    return lambda data: data
