"""The arguments and options that several groups of commands share."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.common.errors import CourseError

CourseFolder = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
ProblemSet = Annotated[str, typer.Argument(metavar="psN", help="The problem set, such as ps1.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Let students' code reach files and the network.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take this decision back.")]
Groups = Annotated[Path | None, typer.Option(metavar="FILE", help="Canvas's CSV of who is in which group.")]
NoGroups = Annotated[bool, typer.Option("--no-groups", help="Say that this is not group work.")]
IdColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of ids.")]
DueTime = Annotated[str | None, typer.Option(metavar="WHEN", help='Such as "2027-02-01 23:59 America/New_York".')]


def refuse_both_group_options(groups: Path | None, no_groups: bool) -> None:
    if groups and no_groups:
        raise CourseError("Give --groups or --no-groups, not both.")
