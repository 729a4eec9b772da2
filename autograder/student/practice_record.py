"""A learner's attempts at drills, one to a line, in their own folder. Lines are only ever added."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

_FILES = ".mlr-practice*.jsonl"
#: Far more than a lifetime of practice. Of a larger file, only the end is read.
_MOST_BYTES_READ = 20 * 2**20


@dataclass(frozen=True, kw_only=True)
class PracticeAttempt:
    drill: str
    seed: int
    #: In ISO 8601, with the learner's offset from UTC.
    time: str
    #: Looking at the solution is an attempt too, and is not right.
    is_right: bool
    #: The names of the mistakes that were recognised.
    mistakes: tuple[str, ...] = ()

    @property
    def moment(self) -> datetime:
        return datetime.fromisoformat(self.time)


#: Attempts that could not be written, by folder. They last until the kernel stops.
_unsaved: defaultdict[Path, list[PracticeAttempt]] = defaultdict(list)


def read_attempts(folder: Path) -> list[PracticeAttempt]:
    """Oldest first. Whatever cannot be read is passed over."""
    attempts = list(_unsaved[folder])
    with suppress(OSError):
        for path in sorted(folder.glob(_FILES)):
            attempts += _read_file(path)[0]
    return sorted(dict.fromkeys(attempts), key=lambda attempt: attempt.moment)


def add_attempt(folder: Path, attempt: PracticeAttempt) -> bool:
    """Returns whether it was saved. A damaged file is left as it is, and the record goes on in a new one."""
    names = (".mlr-practice.jsonl" if number == 1 else f".mlr-practice-{number}.jsonl" for number in count(1))
    try:
        path = next(path for name in names if not (path := folder / name).exists() or _read_file(path)[1])
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(attempt)) + "\n")
    except OSError:
        _unsaved[folder].append(attempt)
        return False
    return True


def _read_file(path: Path) -> tuple[list[PracticeAttempt], bool]:
    """The attempts that can be read, and whether the file is sound."""
    try:
        if not path.is_file():
            return [], False
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _MOST_BYTES_READ))
            data = file.read()
    except OSError:
        return [], False
    read = [_read_line(line) for line in data.splitlines() if line.strip()]
    attempts = [attempt for attempt in read if attempt]
    return attempts, len(attempts) == len(read) and data[-1:] in (b"", b"\n")


def _read_line(line: bytes) -> PracticeAttempt | None:
    with suppress(ValueError, RecursionError, OverflowError):
        match json.loads(line):
            case {
                "drill": str(drill),
                "seed": int(seed),
                "time": str(time),
                "is_right": bool(is_right),
                "mistakes": list(mistakes),
            } if datetime.fromisoformat(time).tzinfo:
                names = tuple(map(str, mistakes))
                return PracticeAttempt(drill=drill, seed=seed, time=time, is_right=is_right, mistakes=names)
    return None
