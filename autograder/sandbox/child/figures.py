"""Turn a student's matplotlib figures into pictures, whichever backend they chose."""

import io

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure


def as_png(figure: Figure) -> bytes:
    """Jupyter draws each figure twice, to fit the picture round it. Only one that spills over its edges needs that."""
    figure.savefig(png := io.BytesIO(), format="png", dpi="figure")
    drawn, canvas = figure.get_tightbbox(), figure.bbox_inches
    if not (canvas.contains(*drawn.min) and canvas.contains(*drawn.max)):
        figure.savefig(png := io.BytesIO(), format="png", dpi="figure", bbox_inches="tight")
    return png.getvalue()


def show_remaining() -> None:
    """Jupyter's backend shows its figures at the end of a cell. Others, such as Agg, leave theirs open and unseen."""
    for number in plt.get_fignums():
        if plt.figure(number).axes:
            display(plt.figure(number))
            plt.close(number)
