"""The learner's commands: `study` and `check`."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.checking.display import verdict_card
from autograder.cli.opening import trusted_launcher
from autograder.cli.output import progress_bar, progress_counter, say, say_list
from autograder.common.errors import CourseError
from autograder.common.invocation import runnable_anywhere
from autograder.tasks.notebook_progress import NotebookProgress, next_notebook

if TYPE_CHECKING:
    from autograder.grading.result import Question
    from autograder.tasks.check import CheckedNotebook
    from autograder.tasks.skill_progress import SkillProgress
    from autograder.tasks.study import FolderChanges

_MOST_NOTEBOOKS_NAMED = 6
_SKILL_SYMBOLS = {"new": "○", "shaky": "◐", "secure": "✓"}


def study(
    given: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="By default, mlr-study.")] = None,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
    solutions: Annotated[bool, typer.Option("--solutions", help="Add the worked problem sets.")] = False,
) -> None:
    """Copy the lectures and problem sets to a folder, and open JupyterLab. Your edits are never overwritten."""
    from autograder.tasks.study import copy_course_into, open_study, study_folder

    folder = study_folder(given)
    changes = copy_course_into(folder, solutions=solutions)
    _show_changes(folder, changes)
    if launch:
        say("Opening JupyterLab. If no browser opens, use the link below. To stop, press Ctrl+C here twice.")
        raise typer.Exit(open_study(folder))


def check(
    given: Annotated[Path | None, typer.Argument(metavar="[NOTEBOOK]", help="By default, your study folder.")] = None,
    rubrics: Annotated[bool, typer.Option("--rubrics", help="Show how to mark your own written answers.")] = False,
    counter: Annotated[bool, typer.Option("--counter", hidden=True, help="For `progress()` in a notebook.")] = False,
) -> None:
    """Run your notebook from the top, as the grader would. Given your study folder, show your progress."""
    from autograder.tasks.study import study_folder

    path = study_folder(given)
    if given is None and not path.exists():
        raise CourseError("There is no study folder here. Name yours or a notebook, or make one with `mlr study`.")
    if path.is_dir():
        if rubrics:
            raise CourseError("Give --rubrics with the notebook of one problem set.")
        has_passed = _check_folder(path, with_counter=counter)
    else:
        has_passed = _check_notebook(path, with_rubrics=rubrics)
    raise typer.Exit(0 if has_passed else 1)


def _check_folder(folder: Path, *, with_counter: bool) -> bool:
    """Returns whether every automatic question of every problem set has passed."""
    from autograder.tasks.progress import check_course
    from autograder.tasks.skill_progress import skill_progress

    display = progress_counter if with_counter else progress_bar
    with display("Running your notebooks") as on_progress:
        notebooks = check_course(folder, trusted_launcher(), on_progress)
    _show_progress(folder, notebooks, skill_progress(folder, notebooks))
    return all(notebook.passed == notebook.total for notebook in notebooks if notebook.is_problem_set)


def _check_notebook(path: Path, *, with_rubrics: bool) -> bool:
    """Returns whether every automatic question has passed."""
    with trusted_launcher() as launcher:
        from autograder.tasks.check import check_notebook  # while the launcher's server loads

        checked = check_notebook(path, launcher)
    if with_rubrics:
        _show_rubrics(checked)
    else:
        _show_checked(path, checked)
    return checked.passed == checked.total and not (checked.table_problems or checked.errors)


def _show_changes(folder: Path, changes: "FolderChanges") -> None:
    say(f"Your copy of the course is in {folder.resolve()}.")
    names_by_verb = {"Added": changes.added, "Refreshed": changes.refreshed, "Kept your edits to": changes.kept}
    for verb, names in names_by_verb.items():
        if len(names) > _MOST_NOTEBOOKS_NAMED:
            say(f"{verb} {len(names)} notebooks.")
        elif names:
            say(f"{verb} {', '.join(names)}.")
    say_list("These have a newer version. To get it, rename your copy and run this again:", changes.outdated)
    if not changes.added and not changes.refreshed:
        say("Nothing was changed.")


def _show_checked(path: Path, checked: "CheckedNotebook") -> None:
    for question in checked.result.questions:
        _show_question(question)
    for problem in checked.table_problems:
        say(problem)
    say_list("Warning: this notebook depends on the order in which you ran its cells.", checked.warnings)
    say_list("The grader would make these repairs:", checked.result.repairs)
    say_list("The course has gained these questions since your copy was made, and they do not count:", checked.newer)
    say_list("These have tests that only your instructor can run:", checked.unchecked)
    say_list("Run from the top, your code has these errors:", checked.errors)
    if checked.total:
        score = f"{checked.score:g} of {checked.max_score:g}"
        say(f"{checked.passed} of {checked.total} passed. Score: {score} automatic points.")
    else:
        say("No question here is scored automatically.")
    if checked.unwritten:
        say(f"Still to write: {'; '.join(checked.unwritten)}.")
    if checked.rubrics:
        say(f"If you have no instructor, mark your own written answers: {_rubrics_command(path)}")


def _rubrics_command(notebook: Path) -> str:
    return runnable_anywhere("check", notebook, "--rubrics")


def _show_question(question: "Question") -> None:
    if question.verdict is None:
        say(f"… For a person to mark: {question.grade_id}")
        return
    heading, *details = verdict_card(question.grade_id, question.verdict).text().splitlines()
    say(heading)
    needs_explaining = not question.is_right and question.verdict.outcome != "not attempted"
    if needs_explaining:
        for line in details:
            if line:
                say(f"    {line}")
    if question.doubt:
        say(f"    {question.doubt}")


def _show_rubrics(checked: "CheckedNotebook") -> None:
    if checked.is_handout:
        raise CourseError(
            "This notebook is from an instructor's handout, which has no model answers. Your instructor marks it. "
            "To check your code, leave out --rubrics."
        )
    for rubric in checked.rubrics:
        say(rubric.title)
        say("")
        for line in rubric.model_answer.splitlines():
            say(f"    {line}".rstrip())
        say("")
        say("    Give yourself each point that your answer makes.")
        for item in rubric.items:
            say(f"    [ ] {item.points:g}: {item.text}")
        say("")
    say_list("Write these first, and then their rubrics will be shown:", checked.unwritten)
    if not checked.rubrics and not checked.unwritten:
        say("This notebook has no written answers with a rubric that the course knows.")


def _show_progress(folder: Path, notebooks: Sequence[NotebookProgress], skills: "SkillProgress") -> None:
    for notebook in notebooks:
        _show_notebook_progress(folder, notebook)
    passed = sum(notebook.passed for notebook in notebooks)
    total = sum(notebook.total for notebook in notebooks)
    say(f"{passed} of {total} exercises and questions passed.")
    _show_skills(skills)

    # JupyterLab is probably open already.
    study_again = runnable_anywhere("study", folder, "--no-launch")
    if any(not (folder / notebook.name).exists() for notebook in notebooks):
        say(f"To restore the missing notebooks: {study_again}")
    if all(notebook.is_complete for notebook in notebooks if notebook.is_problem_set):
        say(f"You have finished every problem set. For worked versions: {study_again} --solutions")
    if suggested := next_notebook(notebooks):
        verb = "finish" if suggested.is_started else "open"
        say(f"Next: {verb} {folder / suggested.name}")


def _show_skills(skills: "SkillProgress") -> None:
    now = datetime.now().astimezone()
    say("")
    if skills.started:
        say('Skills, by lecture. To work on one, run practice("its_name") in a notebook.')
    width = max((len(skill.name) for skill, _ in skills.started), default=0)
    for skill, history in skills.started:
        say(f"  {_SKILL_SYMBOLS[history.state]} {skill.lecture:>2}  {skill.name:<{width}}  {history.in_words(now)}")
    if skills.others and skills.started:
        say(f"  The other {skills.others} skills are new, in lectures that you have not started.")
    elif skills.others:
        say(f"All {skills.others} skills are new. For questions on them, run practice() in a notebook.")
    mistakes = [f"{mistake.times} × {mistake.name} ({mistake.drill})" for mistake in skills.mistakes]
    say_list("Your most frequent mistakes:", mistakes)
    say("")


def _show_notebook_progress(folder: Path, notebook: NotebookProgress) -> None:
    if notebook.is_started:
        symbol = "◐"
        state = f"{notebook.passed} of {notebook.total}" if notebook.total else "no automatic questions"
    else:
        symbol = "○"
        state = notebook.problem or "not started"
    if notebook.is_complete:
        symbol = "✓"
    say(f"{symbol} {notebook.name:<44} {state}")

    if notebook.errors:
        say(f"    The first error is in {notebook.errors[0]}")
    if notebook.unwritten:
        say(f"    Still to write: {'; '.join(notebook.unwritten)}.")
    elif notebook.has_rubrics and notebook.is_complete:
        say(f"    To mark your own written answers: {_rubrics_command(folder / notebook.name)}")
    if notebook.problem and notebook.is_started:
        say(f"    Warning: {notebook.problem}")
