"""The plots draw the right numbers, where they are told to."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mlrlib import RegressionError, lm, load_nyc, plots
from mlrlib.plots.controls import explorer, slider

NYC = load_nyc()
FIT = lm("Price ~ Food + Decor + East", NYC)


def points(ax):
    return np.asarray(ax.collections[0].get_offsets()).T


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plots.box(NYC, "Price", "East", ax=ax),
        lambda ax: plots.residuals_vs_fitted(FIT, ax=ax),
        lambda ax: plots.histogram(FIT, ax=ax),
        lambda ax: plots.qq(FIT, ax=ax),
        lambda ax: plots.influence(FIT, ax=ax, names=NYC.Restaurant),
        lambda ax: plots.added_variable(FIT, "Decor", ax=ax),
        lambda ax: plots.coefficient_intervals(FIT, ax=ax),
        lambda ax: plots.prediction_bands(FIT, NYC, "Food", ax=ax),
        lambda ax: plots.simulation_vs_theory(FIT.residuals, stats.norm(0, FIT.sigma), ax=ax),
    ],
)
def test_draws_on_the_given_axes_and_leaves_the_settings_alone(draw):
    figure, ax = plt.subplots()
    before = dict(plt.rcParams)
    assert draw(ax) is ax
    figure.canvas.draw()
    assert ax.get_xlabel()
    assert plt.get_fignums() == [figure.number]
    assert dict(plt.rcParams) == before


def test_the_points_are_the_right_ones():
    assert_allclose(points(plots.residuals_vs_fitted(FIT)), [FIT.fitted, FIT.residuals])
    assert_allclose(points(plots.influence(FIT)), [FIT.leverage, FIT.studentized_residuals])
    assert_allclose(np.polyfit(*points(plots.added_variable(FIT, "Decor")), 1)[0], FIT.coef["Decor"])


def test_an_unknown_column_is_named():
    with pytest.raises(RegressionError, match="Did you mean 'Price'"):
        plots.box(NYC, "price", "East")


def test_moving_a_control_redraws_the_picture():
    figure = explorer(
        lambda rows: plots.scatter(NYC.head(rows), "Food", "Price").figure, rows=slider("Rows", 5, 99, 1, 5)
    )
    before = bytes(figure.picture.value)
    figure.controls["rows"].value = 50
    assert bytes(figure.picture.value) != before
    assert not plt.get_fignums()
