"""The commands that say who worked together, and which ids are one person's: `pair` and `link`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.opening import open_and_upgrade
from autograder.cli.options import CourseFolder, ProblemSet, Undo
from autograder.cli.output import say, show_publication
from autograder.common.errors import CourseError


def pair(
    name: ProblemSet,
    students: Annotated[list[str] | None, typer.Argument(help="Ids or names. The first notebook counts.")] = None,
    named: Annotated[bool, typer.Option("--named", help="Accept the partners that notebooks name.")] = False,
    undo: Undo = False,
    folder: CourseFolder = Path(),
) -> None:
    """Let one notebook count for two students or more."""
    from autograder.tasks import pairing

    course = open_and_upgrade(folder)
    if named and (students or undo):
        raise CourseError("Give --named alone, or else the students.")
    if named:
        paired = pairing.pair_as_named(course, name)
    elif undo:
        paired = pairing.unpair(course, name, students or [])
    else:
        paired = pairing.pair(course, name, students or [])
    for line in paired.lines:
        say(line)
    show_publication(paired.publication)


def link(
    ids: Annotated[list[str] | None, typer.Argument(help="Two ids. Write one of Moodle's as ps1:17.")] = None,
    by_name: Annotated[bool, typer.Option("--by-name", help="Link Moodle's participants who have one name.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Say that they are two people.")] = False,
    folder: CourseFolder = Path(),
) -> None:
    """Say that two ids are one person's, where no roster or grade sheet shows it."""
    from autograder.tasks import linking

    if by_name and not ids and not undo:
        linked = linking.link_by_name(open_and_upgrade(folder))
    elif ids and len(ids) == 2 and not by_name:
        linked = linking.link(open_and_upgrade(folder), ids[0], ids[1], undo=undo)
    else:
        raise CourseError("Give two ids, or else --by-name alone.")
    for line in linked.lines:
        say(line)
    show_publication(linked.publication, with_sets=True)
