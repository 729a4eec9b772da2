"""The `mlr` command. Each module here has one group of commands, with the messages that they print.

A command imports its task inside its own function, so that `mlr` starts quickly and loads only what it needs.
"""

import atexit
import gc
import sys
from typing import Annotated

import typer

from autograder.cli import decisions, drills, exams, grading, learning, marking, people, preparing, results, scores
from autograder.cli.output import say
from autograder.common.errors import CourseError

#: In the order of `mlr --help`. A command has its function's name, and its help is the function's docstring.
_COMMANDS = (
    learning.study,
    learning.check,
    grading.demo,
    preparing.init,
    preparing.new,
    drills.drill,
    preparing.release,
    grading.grade,
    marking.mark,
    marking.share,
    marking.merge,
    people.pair,
    people.link,
    exams.exam,
    scores.scores,
    results.totals,
    decisions.late,
    decisions.extend,
    decisions.time,
    decisions.history,
    decisions.choose,
    decisions.retract,
    decisions.excuse,
    decisions.withdraw,
    results.export,
    grading.recover,
    preparing.slides,
)

app = typer.Typer(
    help="A course on multiple linear regression, and its autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _command in _COMMANDS:
    app.command()(_command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"mlr {version('mlr-course')}")
        raise typer.Exit


@app.callback()
def _options_before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows has an encoding without ✓ or β
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(50_000)  # most of the objects that a command makes belong to libraries, and are never garbage
    atexit.register(gc.freeze)
    try:
        app()
    except CourseError as error:
        first_line, *other_lines = error.lines
        for line in (f"Error: {first_line}", *other_lines):
            say(line, err=True)
        sys.exit(1)
    except OSError as error:
        say(_file_error_message(error), err=True)
        sys.exit(1)


def _file_error_message(error: OSError) -> str:
    if isinstance(error, PermissionError):  # Windows denies access to a file that another program has open
        advice = "Close it if a program such as Excel has it open, or check its permissions, and try again."
    else:
        advice = "Fix that and try again."
    return f"Error: cannot use {error.filename or 'a file'}: {error.strerror or error}. {advice}"
