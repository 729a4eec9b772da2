"""`mlr drill`, with which an author tries a drill."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.checking.stock import enclosing_course
from autograder.cli.options import CourseFolder
from autograder.cli.output import say, say_list
from autograder.common.errors import CourseError
from autograder.common.files import write_whole

if TYPE_CHECKING:
    from autograder.questions.fairness import DrillReport

_MOST_SEEDS = 10_000
_QUESTIONS_SHOWN = 5
_REJECTIONS_SHOWN = 3


def drill(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, list them all.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=_MOST_SEEDS, help="How many questions to draw.")] = 300,
    page: Annotated[Path, typer.Option(metavar="FILE", help="Where to write samples.")] = Path("drill-samples.html"),
    course: CourseFolder = Path(),
) -> None:
    """Try a drill on many seeds, report anything unfair, and write a page of sample questions."""
    from autograder.questions.catalogue import find_drill
    from autograder.questions.drill import DrillError
    from autograder.questions.fairness import try_drill
    from autograder.reports.question_pages import sample_page

    course = enclosing_course(course) or course
    try:
        if not names:
            _list_drills(course)
            return
        reports = [try_drill(find_drill(name, course), range(1, seeds + 1)) for name in names]
    except DrillError as error:
        raise CourseError(str(error)) from None
    samples = []
    for report in reports:
        _show_report(report)
        samples += list(enumerate(report.questions[:_QUESTIONS_SHOWN], 1))
    write_whole(page, sample_page(samples))
    say(f"To read sample questions with their solutions, open {page}")
    raise typer.Exit(1 if any(report.faults for report in reports) else 0)


def _list_drills(course: Path) -> None:
    from autograder.materials.skills import skills
    from autograder.questions.catalogue import own_drills

    rows = [(f"Lecture {skill.lecture}", skill.name, skill.title) for skill in skills().values()]
    rows += [("Yours", own.name, own.title) for own in own_drills(course).values()]
    width = max(len(name) for _, name, _ in rows)
    for source, name, title in rows:
        say(f"{source:<10}  {name:<{width}}  {title}")


def _show_report(report: "DrillReport") -> None:
    symbol = "✗" if report.faults else "✓"
    drawn = f"{len(report.questions)} questions, {report.median_seconds * 1000:.0f} ms each"
    say(f"{symbol} {report.questions[0].name}: {drawn}.")
    for fault in report.faults:
        say(f"  {fault}")
    reasons = [f"  {times} because {reason}" for reason, times in report.rejections.most_common(_REJECTIONS_SHOWN)]
    say_list(f"  {report.rejections.total()} other draws were rejected, among them:", reasons)
