"""The figures that the course must reproduce are among its computed outputs."""

import re

import nbformat
import pytest

from autograder import materials

FIGURES = {
    "02": "42.977 -0.25286 -0.005379 1.29744",
    "09": "-0.60 0.60 0.79 2.82",
    "12": """-24.0269 1.5363 1.9094 2.0670 5.72 164 0.6279 0.6211 92.24 9.292814 0.98623 0.09733
        58.03772 42.64722 73.42821 37.66726 22.04456 53.28997 36.24432 21.16980 51.31884 0.6202 55.55 0.8""",
    "13": """42.977 -0.25286 -0.005379 1.29744 9.251 0.5411 161.1 410 271 9.2
        120.6 4.619e-04 -3.774e-05 -9.802e-06 0.0091 0.651 254.9 -0.01602387 -0.06045947 -0.0246031""",
}
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[+-]\d+)?")


def printed_numbers(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    texts = [o.get("text") or o.data["text/plain"] for o in outputs if "image/png" not in o.get("data", {})]
    return [float(number) for number in NUMBER.findall("\n".join(texts).replace("−", "-"))]


def is_shown(figure, numbers):
    mantissa, _, exponent = figure.partition("e")
    last_place = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return any(abs(number - float(figure)) <= 0.5001 * last_place for number in numbers)


@pytest.mark.parametrize("lecture", FIGURES)
def test_the_outputs_show_the_figures(lecture):
    (path,) = [path for path in materials.lectures() if path.name.startswith(lecture)]
    numbers = printed_numbers(nbformat.read(path, as_version=4))
    assert not [figure for figure in FIGURES[lecture].split() if not is_shown(figure, numbers)]


def test_at_least_six_figures_have_controls_and_a_still_picture():
    cells = [cell for path in materials.lectures() for cell in nbformat.read(path, as_version=4).cells]
    with_controls = [cell for cell in cells if cell.cell_type == "code" and "explorer(" in cell.source]
    assert len(with_controls) >= 6
    assert all("image/png" in cell.outputs[-1].data for cell in with_controls)
