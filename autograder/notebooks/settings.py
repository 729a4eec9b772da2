"""The settings in nbgrader_config.py that would change a grade, and that we do not follow."""

from pathlib import Path
from typing import Any

from autograder.common.errors import CourseError

_LAYOUT = "Only nbgrader's default folders and gradebook are supported."
_LATENESS = "Set the penalty with `mlr late`. For a score of 0, that is --per-day 100."
_RUNNING = "mlr runs and scores the notebooks in its own way."
#: Each with the value that means no change, and what to say of any other.
_NOT_FOLLOWED: dict[str, tuple[object, str]] = {
    "CourseDirectory.directory_structure": ("{nbgrader_step}/{student_id}/{assignment_id}", _LAYOUT),
    **{
        f"CourseDirectory.{step}_directory": (step, _LAYOUT)
        for step in ("source", "release", "submitted", "autograded", "feedback")
    },
    "CourseDirectory.student_id": ("*", "All students are graded."),
    "CourseDirectory.notebook_id": ("*", "All notebooks are graded."),
    "CourseDirectory.student_id_exclude": ("", "Take a student out with `mlr withdraw`."),
    "LateSubmissionPlugin.penalty_method": ("none", _LATENESS),
    "AssignLatePenalties.plugin_class": ("nbgrader.plugins.latesubmission.LateSubmissionPlugin", _LATENESS),
    "Autograde.exclude_overwriting": ({}, "Students' other files are not used in grading."),
    "Autograde.sanitize_preprocessors": (None, _RUNNING),
    "Autograde.autograde_preprocessors": (None, _RUNNING),
    "Execute.extra_arguments": ([], _RUNNING),
    "OverwriteCells.enabled": (True, _RUNNING),
}


def refuse_what_is_not_followed(config: Any, course: Path) -> None:
    """`config` is as traitlets loads it."""
    usual_gradebooks = ("", "sqlite:///gradebook.db", f"sqlite:///{course / 'gradebook.db'}")
    if config.CourseDirectory.get("db_url", "") not in usual_gradebooks:
        raise _refusal("CourseDirectory.db_url", _LAYOUT)
    for setting, (harmless, advice) in _NOT_FOLLOWED.items():
        section, _, name = setting.partition(".")
        if config[section].get(name, harmless) != harmless:
            raise _refusal(setting, advice)


def cell_timeout(config: Any) -> float | None:
    """The seconds that nbgrader would allow a cell, if the course sets a limit."""
    timeout = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout"))
    return float(timeout) if isinstance(timeout, int | float) and timeout > 0 else None


def _refusal(setting: str, advice: str) -> CourseError:
    return CourseError(
        f"nbgrader_config.py sets {setting}, which mlr does not follow. Nothing was changed. Remove that line. {advice}"
    )
