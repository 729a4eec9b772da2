"""The file of a handout that holds every student's personal tables, without saying who the students are.

Its first line is an index, which knows each id only by a slow hash. Each further line is one table.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from autograder import materials
from autograder.common.ids import id_key

PREFIX = "mlr-tables-"
#: Each guess at an id then costs about a millisecond.
_HASH_ROUNDS = 5_000


class NoTable(LookupError):
    """The message tells the student what to do."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass(frozen=True)
class _Index:
    #: It rises whenever tables are added or replaced, so the newest of several files is known.
    version: int
    salt: str
    names: list[str]
    #: By the hash of each id, the line of each of its tables. There are none for an id that two students have.
    lines: dict[str, dict[str, int]]


def tables_file(
    problem_set: str, texts_by_id: Mapping[str, Mapping[str, str]], salt: str, version: int
) -> dict[str, bytes]:
    """The file, by its name. All of it is sorted, so that it does not show the order of the roster."""
    texts = sorted({text for tables in texts_by_id.values() for text in tables.values()})
    line_of = {text: line for line, text in enumerate(texts, 1)}
    lines = {
        _hashed(student_id, salt): {name: line_of[text] for name, text in tables.items()}
        for student_id, tables in texts_by_id.items()
    }
    names = sorted({name for tables in texts_by_id.values() for name in tables})
    index = json.dumps(asdict(_Index(version, salt, names, lines)), sort_keys=True)
    return {f"{PREFIX}{problem_set}.jsonl": "\n".join([index, *texts, ""]).encode()}


def tables_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{PREFIX}*.jsonl"))


def typed_id(student_id: object) -> str:
    """The key of the id that a student gave. Raises NoTable if they gave none."""
    key = id_key(str(student_id)) if isinstance(student_id, str | int | float) else ""
    if not key:
        raise NoTable("Your table depends on your student id. Fill that in, in quotes, and run this cell again.")
    return key


def unknown_id(student_id: object) -> NoTable:
    return NoTable(
        f"There is no table for the id {str(student_id)[:100]!r}. Check it, or try your login or your university "
        "email address. If you joined the class late, ask your instructor for a new handout. Do not use another "
        "student's id."
    )


def table_in(folder: Path, name: str, student_id: object) -> str:
    """The text of a student's table, from the newest file that is in `folder` or in the kit."""
    key = typed_id(student_id)
    files = [(path, _read_index(path)) for path in [*tables_files(folder), *tables_files(materials.SOURCE)]]
    with_name = [(path, index) for path, index in files if name in index.names]
    if not with_name:
        raise NoTable(
            f"There are no tables called {name!r} here. Check the name, and that the file {PREFIX}….jsonl from this "
            "notebook's handout is beside the notebook."
        )
    path, index = max(with_name, key=lambda file: file[1].version)
    lines = index.lines.get(_hashed(key, index.salt))
    if lines == {}:
        raise NoTable(f"Two students have the id {student_id!r}. Use your login or your university email address.")
    if lines is None or name not in lines:
        raise unknown_id(student_id)
    with path.open(encoding="utf-8", errors="replace") as file:
        line = next(islice(file, lines[name], None), "")
    if not line.endswith("]\n"):
        raise _damaged(path)
    return line.strip()


def _read_index(path: Path) -> _Index:
    try:
        with path.open("rb") as file:
            return _Index(**json.loads(file.readline()))
    except (TypeError, ValueError):
        raise _damaged(path) from None


def _damaged(path: Path) -> NoTable:
    return NoTable(f"{path.name} is damaged, or is still being uploaded. Wait, or unpack the handout's copy again.")


def _hashed(key: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", key.encode(), salt.encode(), _HASH_ROUNDS, dklen=12).hex()
