"""The figures that the course must reproduce are among its computed outputs."""

import nbformat
import pytest

from autograder import materials
from tests.helpers import printed_numbers

#: The lecture, a piece of one cell's code, and the figures that this cell must print, in order.
FIGURES = [
    ("02", '"inverse": by_inverse', "42.977 -0.25286 -0.005379 1.29744"),
    ("09", "Correlation of Food with Service", "2.82 0.79"),
    ("09", "np.allclose(correlation, houses.corr)", "-0.60 -0.60 0.60 0.60"),
    ("12", "print(reduced.summary())", "-24.0269 1.5363 1.9094 2.0670 5.72 164 0.6279 0.6211 92.24"),
    ("12", "f_published.round(3)", "0.6202 55.55"),
    ("12", '"F": f_joint', "0.8"),
    ("12", "s / sd =", "9.292814"),
    ("12", "by third of fitted price", "0.98623 0.09733"),
    (
        "12",
        'reduced.predict(plans, interval="prediction", level=0.99)',
        "58.03772 42.64722 73.42821 37.66726 22.04456 53.28997 36.24432 21.16980 51.31884",
    ),
    ("13", "print(published.summary())", "120.6 4.619e-04 -3.774e-05 -9.802e-06 0.0091 410 0.651 254.9"),
    ("13", "print_slope_correlations(published)", "-0.01602387 -0.06045947 -0.0246031"),
    ("13", "print(linear.summary())", "42.977 -0.25286 -0.005379 1.29744 9.251 410 0.5411 161.1"),
    ("13", "worst_sales(linear, 2)", "271 9.2"),
]


def is_shown(figure, numbers):
    mantissa, _, exponent = figure.partition("e")
    last_place = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return any(abs(number - float(figure)) <= 0.5001 * last_place for number in numbers)


@pytest.mark.parametrize(("lecture", "code", "figures"), FIGURES)
def test_the_outputs_show_the_figures(lecture, code, figures):
    (path,) = [path for path in materials.lectures() if path.name.startswith(lecture)]
    (cell,) = [
        each for each in nbformat.read(path, as_version=4).cells if each.cell_type == "code" and code in each.source
    ]
    numbers = iter(printed_numbers(cell))
    assert not [figure for figure in figures.split() if not is_shown(figure, numbers)]


def test_at_least_six_figures_have_controls_and_a_still_picture():
    cells = [cell for path in materials.lectures() for cell in nbformat.read(path, as_version=4).cells]
    with_controls = [cell for cell in cells if cell.cell_type == "code" and "explorer(" in cell.source]
    assert len(with_controls) >= 6
    assert all("image/png" in cell.outputs[-1].data for cell in with_controls)
