"""Run a lecture, for the outputs, figures and numbers that its deck takes. Each lecture needs a process of its own."""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.common.errors import CourseError
from autograder.slides.figures import Picture, for_slide
from autograder.slides.lecture import Lecture
from autograder.slides.outline import CannotFill, Directive, Number, Slide
from mlrlib.plots.controls import Explorer
from mlrlib.plots.style import true_minus

#: What a cell printed, and the value of its last line as text, or as a table if it is one.
Output = tuple[str, pd.DataFrame | None]


@dataclass
class Computed:
    outputs: dict[str, Output] = field(default_factory=dict)
    pictures: dict[Directive, Picture] = field(default_factory=dict)
    numbers: dict[Number, str] = field(default_factory=dict)
    #: Why a slide's figure or number could not be had, by the slide's place.
    problems: dict[str, str] = field(default_factory=dict)


class _SilentDisplayHook(DisplayHook):
    """Keeps the value of a cell's last line, and does not print it."""

    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {}


def run_lecture(lecture: Lecture, slides: list[Slide]) -> Computed:
    os.chdir(lecture.path.resolve().parent)
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    no_history_file = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=no_history_file, displayhook_class=_SilentDisplayHook)
    positions = lecture.positions
    needed = {positions[label]: label for slide in slides for label in slide.labels}
    last_needed_cell = max((i for i in needed if lecture.blocks[i].kind == "code"), default=-1)
    computed, errors = Computed(), []
    for i, block in enumerate(lecture.blocks[: last_needed_cell + 1]):
        if block.kind != "code":
            continue
        with capture_output(display=False) as captured:
            result = shell.run_cell(block.text, store_history=True)
        # An error matters only in a cell that the deck needs. It may come from an unfinished exercise.
        if error := result.error_before_exec or result.error_in_exec:
            first_line = block.text.strip().partition("\n")[0]
            errors.append(f"The cell that begins `{first_line}` raised {error!r}.")
            if i in needed:
                # The first error may be the cause of this one.
                reported = " ".join(dict.fromkeys([errors[0], errors[-1]]))
                raise CourseError(f"{lecture.path} does not run. {reported} Fix the notebook, and try again.")
        if i in needed:
            computed.outputs[needed[i]] = _output(captured.stdout, result.result)
            for slide in slides:
                try:
                    _compute(slide, needed[i], result.result, shell.user_ns, computed)
                except CannotFill as problem:
                    computed.problems.setdefault(slide.place, str(problem))
        plt.close("all")
    return computed


def _output(printed: str, value: Any) -> Output:
    if isinstance(value, pd.DataFrame):
        return printed, value
    return printed if value is None or isinstance(value, Explorer) else f"{printed}{value!r}", None


def _compute(slide: Slide, label: str, value: Any, variables: dict[str, Any], computed: Computed) -> None:
    """Add what one slide takes from the cell that has just run."""
    for directive in slide.directives:
        if directive.kind == "figure" and directive.label == label:
            try:
                computed.pictures[directive] = for_slide(_figure(value), directive)
            except ValueError as problem:
                raise CannotFill(f"cannot show the figure of `{label}`: {problem}.") from None
    for number in slide.numbers:
        if number.label == label:
            try:
                text = eval(f"f'''{{{number.expression}}}'''", variables)
            except Exception as error:  # the expression is the instructor's own code, like the lecture
                raise CannotFill(f"`{number.expression}` raised {error!r}.") from None
            computed.numbers[number] = true_minus(text) if text[:2].lstrip("-")[:1].isdigit() else text


def _figure(value: Any) -> Figure:
    if isinstance(value, Explorer):
        return value.figure()
    if not plt.get_fignums():
        raise ValueError("that cell draws none")
    return plt.figure(plt.get_fignums()[0])
