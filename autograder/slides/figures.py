"""Draw a lecture's figure again for a slide, with every label large enough to be read from the back of a room."""

import copy
import io
import textwrap
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from autograder.slides.outline import Directive

#: At this scale, type of 9 points is 20 pixels high on a 1280 × 720 slide.
_PIXELS_AN_INCH, _SMALLEST_POINTS = 160, 9
#: The default height leaves room for two lines of text. A figure with text beside it can have the full height.
_FULL_WIDTH, _DEFAULT_HEIGHT, _FULL_HEIGHT = 1200, 500, 600
#: So that the picture is sharp on a 1920 × 1080 screen too.
_SHARPNESS = 1.5


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int
    height: int


def for_slide(original: Figure, directive: Directive) -> Picture:
    """The type keeps its size in points, and the figure gets fewer inches. So the type looks larger."""
    figure = copy.deepcopy(original)
    height = directive.height or (_FULL_HEIGHT if directive.width else _DEFAULT_HEIGHT)
    if directive.parts:
        _keep_panels(figure, directive.parts)
    # A single panel is not stretched to the width of the slide.
    natural_width = round(height * max(original.get_figwidth() / original.get_figheight(), 1.8))
    width = directive.width or (_FULL_WIDTH if len(figure.axes) > 1 else min(natural_width, _FULL_WIDTH))
    figure.set_size_inches(width / _PIXELS_AN_INCH, height / _PIXELS_AN_INCH)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()), _SMALLEST_POINTS))
    _wrap_titles(figure)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_PIXELS_AN_INCH * _SHARPNESS)
    return Picture(png.getvalue(), width, height)


def _keep_panels(figure: Figure, numbers: tuple[int, ...]) -> None:
    """Put the chosen panels in one row, and remove the others."""
    panels = figure.axes
    if max(numbers) > len(panels):
        raise ValueError(f"the figure has only {len(panels)} panels")
    kept = [panels[number - 1] for number in numbers]
    _restore_shared_labels(kept)
    for panel in kept:
        panel.get_xlim()  # settles the limits of both axes, while the panels that share them are still there
    for panel in panels:
        if panel not in kept:
            panel.remove()
    row = figure.add_gridspec(1, len(kept))
    for i, panel in enumerate(kept):
        panel.set_subplotspec(row[i])


def _restore_shared_labels(kept: list[Axes]) -> None:
    """Where panels share an axis, only the outer one has its labels, and that one may be about to go."""
    for panel in kept:
        panel.tick_params(labelbottom=True)
        panel.set_xlabel(panel.get_xlabel() or max(other.get_xlabel() for other in _sharing(panel, "x")))
    first = kept[0]
    first.tick_params(labelleft=True)
    first.set_ylabel(first.get_ylabel() or max(other.get_ylabel() for other in _sharing(first, "y")))


def _sharing(panel: Axes, axis: str) -> list[Axes]:
    groups = panel.get_shared_x_axes() if axis == "x" else panel.get_shared_y_axes()
    return list(groups.get_siblings(panel))


def _wrap_titles(figure: Figure) -> None:
    """Break each title and axis label that has become longer than its panel."""
    figure.draw_without_rendering()
    for panel in figure.axes:
        room = panel.get_window_extent()
        titles = [child for child in panel.get_children() if isinstance(child, Text) and child not in panel.texts]
        for text in [*titles, panel.xaxis.label]:
            _wrap(text, text.get_window_extent().width / room.width)
        _wrap(panel.yaxis.label, panel.yaxis.label.get_window_extent().height / room.height)


def _wrap(text: Text, share_of_room: float) -> None:
    words = text.get_text()
    has_maths = words.replace(r"\$", "").count("$") > 1  # a break inside it would be an error
    if share_of_room > 1.05 and not has_maths:
        letters_that_fit = max(map(len, words.split("\n"))) / share_of_room
        text.set_text(textwrap.fill(words, max(round(letters_that_fit), 12), break_long_words=False))
