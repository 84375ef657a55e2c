"""Fits with several inputs, and the further models, are drawn with the right numbers."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import mlai_lite as mlai
from mlai_lite import plot

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
rng = np.random.default_rng(0)
TABLE = pd.DataFrame(rng.uniform(-1, 1, (400, 3)), columns=["heat", "cost ($)", "salt"])
x = np.linspace(1, 5, 9)
EQ = mlai.kernel(mlai.eq_cov)


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def plane():
    """A model that has learnt y = 3 heat - cost exactly, with a term for each input."""
    k = sum(mlai.kernel(mlai.linear_cov, active_dims=[name]) for name in TABLE)
    return mlai.GP(TABLE, 3 * TABLE["heat"] - TABLE["cost ($)"], k, sigma2=1e-6)


@pytest.mark.parametrize(
    ("at", "heat"),
    [
        (None, TABLE["heat"].median()),
        ({"heat": 0.5}, 0.5),
        ([2, 0, 0], 2),
        ([2, np.nan, 0], 2),  # the input that varies needs no value
        (TABLE.iloc[[2]], TABLE["heat"][2]),
        (TABLE.mean() + 1, None),
    ],
)
def test_a_slice_holds_the_other_inputs(ax, plane, at, heat):
    plot.slice(plane, "cost ($)", ax, at=at)
    curve, rug = ax.lines
    assert_allclose(curve.get_ydata(), 3 * (heat or at["heat"]) - curve.get_xdata(), atol=1e-5)
    assert_allclose(rug.get_xdata(), TABLE["cost ($)"])
    assert ax.get_xlabel() == r"cost (\$)"


def test_a_contour_has_its_inputs_the_right_way_round_and_a_bar_that_agrees(ax, plane):
    filled = plot.contour(plane, (1, "heat"), ax, levels=[-2, 0, 1], xlim=(-1, 1), ylim=(-2, 2))
    cost, heat = filled.get_paths()[2].vertices.T  # the layer from 0 to 1
    assert_allclose(np.sort(3 * heat - cost)[[0, -1]], [0, 1], atol=1e-5)
    (bar,) = ax.child_axes
    colours = bar.images[0].to_rgba(bar.images[0].get_array())[:, 0]
    assert bar.get_ylim() == (-2, 1)
    assert_allclose(colours[[0, 155, 165, -1]], filled.get_facecolor()[[1, 1, 2, 2]])


def test_a_contour_takes_a_count_of_levels(ax, plane):
    few, usual, many = (plot.contour(plane, ax=ax, levels=n).levels for n in (3, None, 40))
    assert len(few) < len(usual) < len(many)


def test_a_contour_of_the_sd_is_lowest_at_the_data(ax):
    filled = plot.contour(mlai.GP([[0, 0]], [1], EQ, 1.0), ax=ax, show="sd", points=3)
    assert_allclose([filled.zmin, filled.zmax], np.sqrt([1 / 2, 1 - np.exp(-2) / 2]))


def test_relevance_is_the_spread_that_each_input_causes(ax, plane):
    sizes = plot.relevance(plane, ax)
    assert_allclose(sizes, [3, 1, 0] * TABLE.std().to_numpy(), rtol=0.05, atol=1e-5)
    assert [bar.get_width() for bar in ax.patches] == list(sizes)


def test_each_component_is_drawn_against_its_own_input(plane):
    panels = plot.components(plane, Figure().subplots(3))
    for ax, slope in zip(panels, [3, -1, 0], strict=True):
        assert_allclose(ax.lines[0].get_ydata(), slope * ax.lines[0].get_xdata(), atol=1e-5)
    assert [ax.get_xlabel() for ax in panels] == ["heat", r"cost (\$)", "salt"]


@pytest.mark.parametrize("noise", [{"sigma2": 0.01 * x**2}, {"sigma2": 0.01, "s": 1 / x**2}])
def test_rows_with_their_own_noise_get_bars(ax, noise):
    plot.model(mlai.GP(x, np.sin(x), EQ, **noise), ax, noise=True)
    _, bars = ax.collections
    ends = np.array(bars.get_segments())[:, :, 1]
    assert_allclose(ends, np.sin(x)[:, None] + 0.2 * x[:, None] * [-1, 1])


def test_a_slice_has_no_bars_so_it_asks_for_the_noise_of_new_rows(ax):
    with pytest.raises(ValueError, match="new rows' weights"):
        plot.slice(mlai.GP(x, np.sin(x), EQ, 0.01 * x**2), 0, ax, noise=True)


def test_the_band_for_y_follows_the_weights_of_new_rows(ax):
    flat = mlai.kernel(mlai.eq_cov, variance=1e-12)
    plot.model(mlai.GP(x, 0 * x, flat, 0.01, s=1 / x**2), ax, s=lambda x: 1 / x**2)
    across, up = ax.collections[0].get_paths()[0].vertices.T
    assert_allclose(np.abs(up), 0.2 * across, rtol=1e-6)


def test_a_robust_gp_has_two_bands_and_a_sparse_one_marks_its_points():
    robust, sparse = Figure().subplots(2)
    plot.model(mlai.RobustGP(x, np.sin(x), EQ, 0.1), robust, noise=True)
    assert len(robust.collections) == 2
    plot.model(mlai.SparseGP(x, np.sin(x), EQ, [2.0, 4.5]), sparse, data=False)
    assert list(sparse.lines[1].get_xdata()) == [2, 4.5]


def test_a_classifier_shows_its_probability(ax):
    model = mlai.GPClassifier(x, np.where(x > 3, "yes", "no"), EQ)
    plot.model(model, ax)
    curve, dots = ax.lines
    assert_allclose(curve.get_ydata(), model.probability(curve.get_xdata())[:, 0])
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert 0 < band.min() < band.max() < 1
    assert list(dots.get_ydata()) == list(x > 3) and ax.get_ylabel() == "probability of yes"


def test_a_classifier_with_two_inputs_is_mapped(ax):
    plot.model(mlai.GPClassifier([[-1, 0], [1, 0], [-1, 1], [1, 1]], list("abab"), EQ), ax)
    _, boundary = ax.collections
    assert_allclose(boundary.get_paths()[0].vertices[:, 0], 0, atol=1e-6)
    assert [(d.get_label(), d.get_xdata()[0]) for d in ax.lines] == [("a", -1), ("b", 1)]


def test_a_great_many_points_make_a_small_file(ax):
    plot.data(*rng.random((2, 50_000)), ax)
    assert len(plot.render(ax.figure)) < 1e6


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda model, ax: plot.slice(model, "sugar", ax), "no input 'sugar'.*'heat'"),
        (lambda model, ax: plot.slice(model, 0, ax, at=[1, 2]), "each of 3 inputs"),
        (lambda model, ax: plot.slice(model, 0, ax, at=TABLE[:2]), "at has 2 values for 'heat'"),
        (lambda model, ax: plot.slice(model, 0, ax, at={"salt": np.nan}), "at is .*nan"),
        (lambda model, ax: plot.contour(model, (0, "heat"), ax), "two different columns"),
        (lambda model, ax: plot.components(model, [ax]), "3 terms"),
        (lambda model, ax: plot.model(model, ax), r"plot\.slice"),
    ],
)
def test_bad_choices_are_explained(ax, plane, draw, message):
    with pytest.raises(ValueError, match=message):
        draw(plane, ax)
