"""A practice question in a notebook, with a box for each answer and three buttons. It works with ipywidgets 7 and 8."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
from IPython.display import clear_output, display

from autograder.questions import rendering
from autograder.questions.drill import DrillError
from autograder.questions.judging import Result
from autograder.questions.question import Choice, Part
from autograder.student.drill_question import PracticeQuestion
from autograder.student.question_html import footer_html, heading_html, wrapped

# A notebook's styles for widgets set one line height and colour for all of their text.
_STYLE = """
.mlr-practice { font-size: var(--jp-content-font-size1, 14px); }
.mlr-practice .widget-html { max-width: 100%; margin: 0; }
.mlr-practice .widget-html-content { min-width: 0; font-size: inherit; color: var(--jp-content-font-color1, inherit); }
"""


class AnswerBoxes:
    def __init__(self, question: PracticeQuestion, draw_next: Callable[[], PracticeQuestion]) -> None:
        self.box = ipywidgets.VBox()
        self.box.add_class("mlr-practice")
        self._draw_next = draw_next
        self._style = ipywidgets.HTML(f"<style>{rendering.stylesheet()}{_STYLE}</style>")
        self._footer = ipywidgets.Output()  # JupyterLab follows a link to a lecture only from an output
        buttons = {"Check": self._check, "Show solution": self._show_solution, "Next question": self._go_on}
        self._buttons = ipywidgets.HBox(
            [_button(label, action, is_main=label == "Check") for label, action in buttons.items()],
            layout={"flex_flow": "row wrap", "margin": "0.8em 0 0"},
        )
        self._own_widgets: list[ipywidgets.Widget] = []
        self._show(question)

    def _show(self, question: PracticeQuestion) -> None:
        self._question = question
        self._inputs = [self._input(position, part) for position, part in enumerate(question.parts, 1)]
        self._replies = [ipywidgets.HTML() for _ in question.parts]
        self._solutions = [ipywidgets.HTML() for _ in question.parts]
        widgets = [ipywidgets.HTML(wrapped(heading_html(question, repr(question)) + rendering.to_html(question.text)))]
        for index, part in enumerate(question.parts):
            prompt = ipywidgets.HTML(wrapped(rendering.part_html(index + 1, part)))
            widgets += [prompt, self._inputs[index], self._replies[index], self._solutions[index]]
        self.box.children = [self._style, *widgets, self._buttons, self._footer]
        for old in self._own_widgets:
            for widget in (old.layout, old.style, old):
                widget.close()
        self._own_widgets = widgets

    def _input(self, position: int, part: Part) -> ipywidgets.ValueWidget:
        label = {"description": f"Answer {position}", "style": {"description_width": "5.5em"}}
        if isinstance(part, Choice):
            box = ipywidgets.Dropdown(options=list(part.by_letter), value=None, layout={"width": "12em"}, **label)
        else:
            layout = {"width": "28em", "max_width": "95%"}
            box = ipywidgets.Text(placeholder="A number, or arithmetic such as 7 / sqrt(2)", layout=layout, **label)
            box.on_msg(lambda _, message, __: self._check() if message.get("event") == "submit" else None)
        box.observe(lambda _: setattr(self._replies[position - 1], "value", ""), "value")
        return box

    def _check(self) -> None:
        replies, note = self._question.submit([box.value for box in self._inputs])
        for shown, reply in zip(self._replies, replies, strict=True):
            shown.value = wrapped(rendering.reply_html(reply))
        has_fault = any(reply.result in (Result.MISTAKE, Result.WRONG) for reply in replies)
        self._say(footer_html(self._question.see if has_fault else "", note))

    def _show_solution(self) -> None:
        note = self._question.give_up()
        for shown, part in zip(self._solutions, self._question.parts, strict=True):
            shown.value = wrapped(rendering.solution_html(part))
        self._say(footer_html(self._question.see, note))

    def _go_on(self) -> None:
        try:
            self._show(self._draw_next())
            self._say("")
        except DrillError as error:  # raised in a button, it would be seen only in Jupyter's log
            self._say(f"<p>{escape(str(error))}</p>")

    def _say(self, html: str) -> None:
        with self._footer:
            clear_output(wait=True)
            display({"text/html": wrapped(html)}, raw=True)


def _button(label: str, action: Callable[[], Any], *, is_main: bool) -> ipywidgets.Button:
    button = ipywidgets.Button(description=label, button_style="primary" if is_main else "")
    button.on_click(lambda _: action())
    return button
