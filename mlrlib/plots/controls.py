"""Figures with controls. Without a running kernel, each shows as a still picture of its starting position."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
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

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        live = ipywidgets.VBox([*self.controls.values(), self.picture])._repr_mimebundle_()
        still = base64.b64encode(self.picture.value).decode()
        return live | {"image/png": still, "text/plain": "A figure with controls"}


def explorer(draw: Callable[..., Figure], **controls: ipywidgets.ValueWidget) -> Explorer:
    """Call `draw` with the controls' values as keywords, now and whenever one of them moves."""
    picture = ipywidgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})

    @styled
    def redraw(_: Any = None) -> None:
        figure = draw(**{name: control.value for name, control in controls.items()})
        png = io.BytesIO()
        figure.savefig(png, format="png")
        plt.close(figure)
        picture.value = png.getvalue()

    redraw()
    for control in controls.values():
        control.observe(redraw, "value")
    return Explorer(controls, picture)
