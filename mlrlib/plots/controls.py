"""Figures with controls. Without a running kernel, each shows as a still picture of its starting position."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mlrlib.plots.style import styled

_WIDE_LABEL = {"style": {"description_width": "13em"}, "layout": {"width": "36em", "max_width": "100%"}}


def slider(label: str, low: float, high: float, step: float, start: float) -> ipywidgets.ValueWidget:
    """A slider, of whole numbers if `step` is an int."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    settings = {"min": low, "max": high, "step": step, "readout_format": f".{decimals}f", "continuous_update": False}
    return kind(start, description=label, **settings, **_WIDE_LABEL)


def menu(label: str, options: Sequence[Any], start: Any) -> ipywidgets.ValueWidget:
    return ipywidgets.Dropdown(options=options, value=start, description=label, **_WIDE_LABEL)


@dataclass(frozen=True)
class Explorer:
    """A figure and its controls. To show it, make it the last line of a cell."""

    controls: dict[str, ipywidgets.ValueWidget]
    picture: ipywidgets.Image
    #: Draws the figure afresh, for the controls' present values.
    figure: Callable[[], Figure]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        box = ipywidgets.VBox([*self.controls.values(), self.picture])
        return {
            # Written out, since ipywidgets 7, which Colab has, offers no method for it.
            "application/vnd.jupyter.widget-view+json": {
                "version_major": 2,
                "version_minor": 0,
                "model_id": box.model_id,
            },
            "image/png": base64.b64encode(self.picture.value).decode(),
            "text/plain": "A figure with controls",
        }


def explorer(draw: Callable[..., Figure], **controls: ipywidgets.ValueWidget) -> Explorer:
    """Call `draw` with the controls' values as keywords, now and whenever one of them moves.

    `draw` keeps the current values of the notebook's variables, so later cells may reuse their names.
    """
    draw = _with_own_variables(draw)
    picture = ipywidgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})

    @styled
    def current_figure() -> Figure:
        return draw(**{name: control.value for name, control in controls.items()})

    @styled
    def redraw(_: Any = None) -> None:
        figure = current_figure()
        png = io.BytesIO()
        figure.savefig(png, format="png")
        plt.close(figure)
        picture.value = png.getvalue()

    redraw()
    for control in controls.values():
        control.observe(redraw, "value")
    return Explorer(controls, picture, current_figure)


def _with_own_variables(draw: Callable[..., Figure]) -> Callable[..., Figure]:
    """A copy of `draw` that reads a copy of the notebook's variables. So do the notebook's functions that it calls."""
    if not isinstance(draw, FunctionType):
        return draw
    notebook, frozen = draw.__globals__, dict(draw.__globals__)

    def rebound(function: FunctionType) -> FunctionType:
        copy = FunctionType(function.__code__, frozen, None, function.__defaults__, function.__closure__)
        copy.__kwdefaults__ = function.__kwdefaults__
        for name in _names_in(function.__code__) & unseen:
            unseen.discard(name)
            value = notebook[name]
            if isinstance(value, FunctionType) and value.__globals__ is notebook:
                frozen[name] = rebound(value)
            elif isinstance(value, np.ndarray | pd.Series | pd.DataFrame | list | dict):
                frozen[name] = value.copy()
        return copy

    unseen = set(notebook)
    return rebound(draw)


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
