"""A figure in a question. It is drawn without pyplot, so it never appears in a notebook by itself."""

import base64
import io
import re
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A figure in a question's text. The groups are its description, and its PNG in base 64.
PICTURE = re.compile(r"!\[([^\]]*)\]\(data:image/png;base64,([A-Za-z0-9+/=]+)\)")
#: Sharp enough to print. A figure is displayed at two thirds of its size in pixels.
DOTS_PER_INCH = 144


def new_axes(x_label: str = "", y_label: str = "", *, size: tuple[float, float] = (4.6, 3.1)) -> "Axes":
    """Axes in the course's style, whatever the student's own settings are. `size` is in inches."""
    from matplotlib import style
    from matplotlib.figure import Figure

    from mlrlib.plots.style import STYLE

    # Margins are fixed, since working them out takes longer than the drawing.
    with style.context(["default", STYLE, {"figure.constrained_layout.use": False}]):
        width, height = size
        left, bottom, gap = 0.72 / width, 0.52 / height, 0.12
        axes = Figure(size, DOTS_PER_INCH).add_axes((left, bottom, 1 - left - gap / width, 1 - bottom - gap / height))
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.locator_params(nbins=5)
    return axes


def figure(axes: "Axes", alt: str) -> str:
    """The figure of these axes, as Markdown. `alt` describes it for a screen reader, without giving the answer."""
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    from mlrlib.plots.style import STYLE

    if not alt.strip() or "]" in alt or "[" in alt:
        raise ValueError("a figure needs a description, with no square brackets in it")
    whole = axes.get_figure(root=True)
    assert whole
    canvas = FigureCanvasAgg(whole)
    with style.context(["default", STYLE]):
        canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    png = io.BytesIO()
    # A palette makes the file a third of the size.
    picture.quantize(64, Image.Quantize.FASTOCTREE).save(png, "png")
    return f"![{' '.join(alt.split())}](data:image/png;base64,{base64.b64encode(png.getvalue()).decode()})"
