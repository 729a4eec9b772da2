"""How to run `mlr` on this computer, so that each command that we print works as printed."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from functools import cache
from pathlib import Path

_COMMAND = re.compile(r"(?:(?<=`)|(?<=: ))mlr(?= [a-z])")


def as_runnable(text: str) -> str:
    return _COMMAND.sub(lambda _: _program(), text)


def runnable_anywhere(command: str, path: Path, option: str) -> str:
    """With full paths. A learner may paste it into a terminal that has another folder and another PATH than ours."""
    return f"{_full_program()} {command} {quoted(path.resolve())} {option}"


def quoted(argument: object) -> str:
    text = str(argument)
    if os.name == "nt":
        return f'"{text}"' if re.search(r"[^\w:\\./-]", text) else text
    return shlex.quote(text)


def as_called(program: str) -> str:
    """PowerShell takes a quoted path for text, unless & comes before it."""
    text = quoted(program)
    return f"& {text}" if os.name == "nt" and text.startswith('"') else text


@cache
def _program() -> str:
    own, found = _own_script(), shutil.which("mlr")
    # uvx and pipx run put their own folder on the PATH, but only for as long as we run.
    is_passing = "cache" in sys.prefix.casefold()
    if own and found and os.path.samefile(own, found) and not is_passing:
        return "mlr"
    return _full_program()


def _full_program() -> str:
    own = _own_script()
    return as_called(own) if own else f"{as_called(sys.executable)} -m autograder"


def _own_script() -> str | None:
    return shutil.which("mlr", path=sysconfig.get_path("scripts"))
