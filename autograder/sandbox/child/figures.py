"""Turn a student's matplotlib figures into pictures, whichever backend they chose."""

import io

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.table import Table
from matplotlib.text import Text

_FAST_COMPRESSION = {"compress_level": 2}


def as_png(figure: Figure) -> bytes:
    """Jupyter draws each figure twice, to fit the picture round it. Only one that spills over its edges needs that."""
    png, own_canvas = io.BytesIO(), figure.canvas
    try:
        # `savefig` would also draw twice, if the figure has a layout engine.
        FigureCanvasAgg(figure).print_png(png, pil_kwargs=_FAST_COMPRESSION)  # type: ignore[no-untyped-call]
        spills_over = _spills_over(figure)
    finally:
        figure.set_canvas(own_canvas)
    if spills_over:
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi="figure", bbox_inches="tight", pil_kwargs=_FAST_COMPRESSION)
    return png.getvalue()


def _spills_over(figure: Figure) -> bool:
    """An axis's label lies beyond its ticks even when it is empty, so they need not be laid out again."""
    outermost: list[Artist] = [*figure.texts, *figure.legends]
    for axes in figure.axes:
        written = [artist for artist in axes.get_children() if isinstance(artist, Text | Legend | Table)]
        outermost += [axes, *axes.child_axes, *written]
        if axes.axison:
            outermost += [axis.label for axis in (axes.xaxis, axes.yaxis) if axis.get_visible()]
    if figure.get_layout_engine():  # it has made room for the ticks, though not for empty labels
        outermost = [artist for artist in outermost if not isinstance(artist, Text) or artist.get_text()]
    boxes = [artist.get_window_extent() for artist in outermost if artist.get_visible()]
    return not all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


def show_remaining() -> None:
    """Jupyter's backend shows its figures at the end of a cell. Others, such as Agg, leave theirs open and unseen."""
    for number in plt.get_fignums():
        if plt.figure(number).axes:
            display(plt.figure(number))
            plt.close(number)
