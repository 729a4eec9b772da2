"""What the `mlr` command prints."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from autograder.checking.display import verdict_card
from autograder.common.invocation import as_runnable, quoted
from autograder.storage.course import Course

if TYPE_CHECKING:
    from autograder.records.facts import Published
    from autograder.reports.publish import Publication
    from autograder.reports.summary import Summary
    from autograder.tasks.check import Checked
    from autograder.tasks.decisions import Decided
    from autograder.tasks.export import Export
    from autograder.tasks.grade import GradingRun
    from autograder.tasks.recovery import Recovery
    from autograder.tasks.release import Release
    from autograder.tasks.steps import Step
    from autograder.tasks.study import Changes
    from autograder.tasks.totals import TermTotals

_MOST_LISTED = 15


def say(text: str, *, err: bool = False) -> None:
    """Print one line. It may quote a student, so control characters, which a terminal would obey, are dropped."""
    typer.echo("".join(each if each.isprintable() else " " for each in as_runnable(text)), err=err)


def say_list(heading: str, lines: Sequence[str], rest: Path | None = None) -> None:
    """A long list is cut short if the `rest` is in a file."""
    if lines:
        say(heading)
    for line in lines[: _MOST_LISTED if rest else None]:
        say(f"  {line[:600]}")
    if rest and len(lines) > _MOST_LISTED:
        say(f"  and {len(lines) - _MOST_LISTED} more, in {short(rest)}")


def short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def course_option(course: Course) -> str:
    return "" if course.root == Path.cwd().resolve() else f" --course {quoted(short(course.root))}"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, columns = Console(stderr=True), [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def progress_counter(label: str) -> Iterator[Callable[[int, int], None]]:
    """For a notebook, which cannot draw the bar: one line of plain text, rewritten in place and wiped at the end."""
    line = ""

    def show(done: int, total: int) -> None:
        nonlocal line
        line = f"{label}: {done} of {total}"
        typer.echo(f"\r{line}", nl=False, err=True)

    try:
        yield show
    finally:
        if line:
            typer.echo(f"\r{' ' * len(line)}\r", nl=False, err=True)


def summarise(course: Course, name: str, run: "GradingRun") -> None:
    summaries, results = run.publication.summaries, course.results(name)
    grades = results / "grades.csv"
    show_statuses(name, run)
    say_list("Needs a look:", _by_student(summaries, lambda summary: summary.concerns), grades)
    say_list("May be borrowed:", _by_student(summaries, lambda summary: summary.likeness), grades)
    say_list("Missing:", [summary.label for summary in summaries if summary.status == "missing"], grades)
    say_list("Late:", _by_student(summaries, lambda summary: [summary.lateness]), grades)
    say_list("Repaired:", _by_student(summaries, lambda summary: [" ".join(summary.repairs)]), grades)
    say_list("Not graded:", [f"{path}: {why}" for path, why in run.set_aside.items()], results / "not-graded.csv")
    show_publication(run.publication)
    say(f"Report:   {short(results / 'report.html')}")
    say(f"Grades:   {short(grades)}")
    say(f"Feedback: {short(course.feedback(name, '<student>'))}")
    option = course_option(course)
    if any(summary.is_waiting for summary in summaries):
        say(f"Next, mark the written answers: mlr mark{option}")
    elif any(summary.score is not None for summary in summaries):
        say(f"Next, send the grades back: mlr export {name} --to {run.export_to} --sheet FILE{option}")


def show_statuses(name: str, run: "GradingRun") -> None:
    counts = Counter(summary.status for summary in run.publication.summaries)
    statuses = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    say(f"{name}: {statuses}. {run.run_now} checked now, {run.unchanged} unchanged.")


def show_lateness(publication: "Publication") -> None:
    say_list("Late:", _by_student(publication.summaries, lambda summary: [summary.lateness]))
    say_list("Needs a look:", _by_student(publication.summaries, lambda summary: summary.holds)[:_MOST_LISTED])


def _by_student(summaries: Sequence["Summary"], notes: Callable[["Summary"], Sequence[str]]) -> list[str]:
    return [f"{summary.label}: {note}" for summary in summaries for note in notes(summary) if note]


def show_publication(publication: "Publication", *, with_sets: bool = False) -> None:
    def grade(published: "Published") -> str:
        return "no final grade" if published.score is None else f"{round(published.score, 4):g} of {published.out_of:g}"

    lines = []
    for change in publication.changes:
        where = f"{change.problem_set}, " if with_sets else ""
        status = f" ({change.status})" if change.now.score is None else ""
        reason = f". {change.reason}" if change.reason else ""
        lines.append(f"{where}{change.label}: from {grade(change.before)} to {grade(change.now)}{status}{reason}")
    say_list("Final grades that changed:", lines)
    for notice in publication.notices:
        say(notice)


def show_totals(done: "TermTotals") -> None:
    show_publication(done.publication, with_sets=True)
    unfinished = [f"{total.person.label}: {' '.join(total.notes)}" for total in done.students if total.total is None]
    count = len(done.students)
    say(f"{count - len(unfinished)} of {count} students have a total over {', '.join(done.sets)}.")
    say_list("No total yet:", unfinished, done.path)
    missed = [f"{total.person.label}: {', '.join(total.missed)}" for total in done.students if total.missed]
    say_list("Missed work:", missed, done.path)
    behind = [f"{total.person.label}: {total.warning}" for total in done.students if total.warning]
    say_list("Falling behind:", behind, done.path)
    say(f"Totals: {short(done.path)}")


def show_recovery(recovery: "Recovery | None") -> None:
    if recovery is None:
        say("The record is the right one, so there is nothing to recover.")
        return
    say(f"The record has gained {recovery.count} entries. What was replaced is kept in {short(recovery.kept_in)}.")
    say_list("The two copies disagreed:", recovery.conflicts)
    say_list("Could not be recovered:", recovery.lost)
    if not recovery.lost:
        say("Nothing that had reached the gradebook was lost.")


def show_marking(course: Course, name: str, publication: "Publication") -> None:
    show_publication(publication)
    if waiting := len({summary.holder for summary in publication.summaries if summary.is_waiting}):
        say(f"{waiting} still to be marked, with: mlr mark {name}{course_option(course)}")
    else:
        say(f"Everything in {name} is marked.")
        say_list("Not final yet:", _by_student(publication.summaries, lambda summary: summary.holds)[:_MOST_LISTED])


def show_release(course: Course, name: str, done: "Release", due: str | None) -> None:
    edition = done.edition
    say(f"{name} is worth {edition.max_score:g}. Your solutions earn all {edition.auto_max:g} automatic points.")
    say_list("Packed:", done.packed)
    say_list("Not packed:", [f"{path}: {why}" for path, why in done.withheld.items()])
    say(f"Hand out {short(course.handout(name))}." + (f" It is due {due}." if due else ""))
    show_publication(done.publication)
    if any(summary.is_stale for summary in done.publication.summaries):
        say(f"No grade is final until you run `mlr grade {name}{course_option(course)}`. Your marks are kept.")


def show_extension(name: str, decided: "Decided") -> None:
    who = decided.who.label
    if decided.standing is None:
        show_decision(f"Nobody has the id {who} yet. Any extension for it will apply once someone does.", decided)
        return
    deadline = decided.standing.deadline
    due = deadline.due.isoformat(" ", "minutes") if deadline.due else "as for the class"
    team = ", and for their team," if len(decided.standing.team.members) > 1 else ""
    sentence = f"The due date of {name} for {who}{team} is now {'waived' if deadline.is_waived else due}."
    if deadline.due and deadline.due == deadline.class_due:
        sentence += " That is the class's own, and nobody is due earlier."
    show_decision(sentence, decided)


def show_accommodation(days: float, decided: "Decided") -> None:
    sentence = f"{decided.who.label} has {days:g} extra {'day' if days == 1 else 'days'} for every problem set."
    if decided.is_promised:
        sentence += " Nobody has that id yet, so this applies once someone does."
    show_decision(sentence, decided)


def show_decision(sentence: str, decided: "Decided") -> None:
    say(sentence)
    own = [summary for summary in decided.publication.summaries if summary.student == decided.who.student]
    say_list("Needs a look:", [concern for summary in own if summary.scores for concern in summary.concerns])
    if decided.standing and decided.standing.score is not None and not decided.publication.changes:
        say(f"Their final grade is {round(decided.standing.score, 4):g} of {decided.standing.edition.max_score:g}.")
    show_publication(decided.publication, with_sets=not decided.publication.summaries)


def show_export(name: str, done: "Export") -> None:
    show_publication(done.publication, with_sets=done.feedback is None)
    if done.sheet:
        say(f"Filled in {done.filled.count} grades under {done.column!r}, out of {done.out_of}.")
        say_list("Left out of the sheet, so their grades stay as they are:", done.filled.left_out)
        say(f"Grades:   {short(done.sheet)}")
    else:
        say("No grades were filled in, as the download is anonymous and the sheet is not.")
        say(
            f"Once Canvas shows names, download the work again and run `mlr grade {name}` on it. Your marks carry over."
        )
    say_list("Feedback that you must give yourself:", done.unsent)
    if done.feedback:
        say(f"Feedback: {short(done.feedback)}")


def show_changes(folder: Path, changes: "Changes") -> None:
    say(f"Your copy of the course is in {folder.resolve()}.")
    for verb, names in (
        ("Added", changes.added),
        ("Refreshed", changes.refreshed),
        ("Kept your edits to", changes.kept),
    ):
        if names:
            say(f"{verb} {', '.join(names) if len(names) <= 6 else f'{len(names)} notebooks'}.")
    say_list("These have a newer version. To get it, rename your copy and run this again:", changes.outdated)
    if not (changes.added or changes.refreshed):
        say("Nothing was changed.")


def show_checked(path: Path, checked: "Checked") -> None:
    automatic = [question for question in checked.result.questions if not question.by_hand]
    for question in checked.result.questions:
        if question.verdict is None:
            say(f"… For a person to mark: {question.grade_id}")
            continue
        heading, *details = verdict_card(question.grade_id, question.verdict).text().splitlines()
        say(heading)
        is_self_evident = question.is_right or question.verdict.outcome == "not attempted"
        for line in filter(None, [*([] if is_self_evident else details), question.doubt]):
            say(f"    {line}")
    say_list("Warning: this notebook depends on the order in which you ran its cells.", checked.warnings)
    say_list("The grader would make these repairs:", checked.result.repairs)
    say_list("The course has gained these questions since your copy was made, and they do not count:", checked.newer)
    say_list("These have tests that only your instructor can run:", checked.unchecked)
    score, top = sum((each.credit or 0) * each.points for each in automatic), sum(each.points for each in automatic)
    say(f"{checked.passed} of {len(automatic)} passed. Score: {score:g} of {top:g} automatic points.")
    if checked.unwritten:
        say(f"Still to write: {'; '.join(checked.unwritten)}.")
    if checked.rubrics:
        say(f"If you have no instructor, mark your own written answers: mlr check {quoted(path)} --rubrics")


def show_rubrics(checked: "Checked") -> None:
    for rubric in checked.rubrics:
        say(rubric.title)
        for line in ["", *rubric.key.model_answer.splitlines(), "", "Give yourself each point that your answer makes."]:
            say(f"    {line}".rstrip())
        for item in rubric.items:
            say(f"    [ ] {item.points:g}: {item.text}")
        say("")
    say_list("Write these first, and then their rubrics will be shown:", checked.unwritten)
    if not (checked.rubrics or checked.unwritten):
        say("This notebook has no written answers with a rubric that the course knows.")


def show_progress(folder: Path, steps: Sequence["Step"], following: "Step | None") -> None:
    for step in steps:
        symbol = "✓" if step.is_complete else "◐" if step.is_started else "○"
        state = f"{step.passed} of {step.total}" if step.is_started else "not started"
        say(f"{symbol} {step.name:<42} {step.problem if step.problem and not step.is_started else state}")
        if step.unwritten:
            say(f"    Still to write: {'; '.join(step.unwritten)}.")
        elif step.has_rubrics and step.is_complete:
            say(f"    To mark your own written answers: mlr check {quoted(folder / step.name)} --rubrics")
        if step.problem and step.is_started:
            say(f"    Warning: {step.problem}")
    say(f"{sum(step.passed for step in steps)} of {sum(step.total for step in steps)} exercises and questions passed.")
    if following is None:
        say(f"You have finished every problem set. For worked versions: mlr study {quoted(folder)} --solutions")
    else:
        say(f"Next: {'finish' if following.is_started else 'open'} {folder / following.name}")
