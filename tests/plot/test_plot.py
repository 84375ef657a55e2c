"""The drawing helpers put the right numbers on the axes, and cost a slider little."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import mlai_lite as mlai
from mlai_lite import datasets, plot

DATA = datasets.olympic_marathon_men()
X, Y = DATA["X"], DATA["Y"]
LINE = mlai.basis(mlai.polynomial, 2, data_limits=(1890, 2030))
EQ = mlai.kernel(mlai.eq_cov, variance=16, lengthscale=20)


@pytest.fixture
def ax():
    return Figure().subplots()


def edges(band, x):
    """The bottom and top of a filled band at each x."""
    corners = band.get_paths()[0].vertices
    heights = [corners[corners[:, 0] == each, 1] for each in np.ravel(x)]
    return np.array([[h.min(), h.max()] for h in heights]).T


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pd.DataFrame])
def test_gpplot_takes_any_column_in_any_order(ax, wrap):
    plot.gpplot(wrap([2, 0, 1]), wrap([7, 5, 6]), wrap([4, 4, 4]), wrap([9, 6, 8]), ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[0, 5], [1, 6], [2, 7]]
    assert edges(ax.collections[0], [0, 1, 2]).tolist() == [[4, 4, 4], [6, 8, 9]]
    assert to_hex(ax.lines[0].get_color()) == plot.BLUE


def test_a_gp_is_drawn_with_two_standard_deviations_of_f_and_of_y(ax):
    plot.model(mlai.GP(X, Y, EQ, sigma2=0.05), ax=ax, noise=True, label="fit")
    curve, dots = ax.lines
    x = curve.get_xdata()
    K, K_star = (16 * np.exp(-((X - other) ** 2) / 800) for other in (X.T, x))
    A = np.linalg.solve(K + 0.05 * np.eye(len(X)), K_star)
    mean, variance = A.T @ Y[:, 0], 16 - np.sum(A * K_star, axis=0)
    np.testing.assert_allclose(curve.get_ydata(), mean)
    for band, noise in zip(ax.collections, [0.05, 0], strict=True):
        spread = 2 * np.sqrt(variance + noise)
        np.testing.assert_allclose(edges(band, x), [mean - spread, mean + spread], atol=1e-8)
    np.testing.assert_array_equal(dots.get_xydata(), np.hstack([X, Y]))
    assert ax.get_legend_handles_labels()[1] == ["fit"]


@pytest.mark.parametrize(
    ("model", "bands"),
    [
        (mlai.LM(X, Y, LINE), 0),
        (mlai.LML(X, Y, LINE), 0),
        (mlai.BLM(X, Y, LINE), 2),
        (mlai.BLML(X, Y, LINE), 2),
        (mlai.BLMLGP(X, Y, LINE, EQ), 2),
        (mlai.GP([3], [1], EQ), 2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_model_can_be_drawn(ax, model, bands):
    plot.model(model, ax=ax, noise=True, data=False)
    (curve,) = ax.lines
    assert curve.get_xdata().min() < model.X.min() <= model.X.max() < curve.get_xdata().max()
    assert len(ax.collections) == bands
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "y")


def test_a_model_spans_the_limits_and_keeps_the_labels_already_set(ax):
    plot.olympic_axes(ax, xlim=(1800, 2100))
    plot.model(mlai.LM(X, Y, LINE), ax=ax)
    assert ax.lines[0].get_xdata()[[0, -1]].tolist() == [1800, 2100]
    assert ax.get_ylabel() == "pace (min/km)"


def test_a_kernel_is_drawn_about_its_fixed_input(ax):
    plot.kernel(EQ, ax=ax, x_prime=7.3)
    x, k = ax.lines[-1].get_data()
    np.testing.assert_allclose(k, 16 * np.exp(-((x - 7.3) ** 2) / 800))
    assert k.max() == 16
    assert max(k[0], k[-1]) < 0.01


@pytest.mark.parametrize("name", [name for name in dir(mlai) if name.endswith("_cov")])
def test_every_kernel_shows_something_by_default(ax, name):
    options = {"basis": mlai.basis(mlai.radial, 4)} if name == "basis_cov" else {}
    plot.kernel(mlai.kernel(getattr(mlai, name), **options), ax=ax)
    assert ax.lines[-1].get_ydata().max() > 0.1


def test_paths_and_basis_functions_are_one_artist_in_view(ax):
    plot.basis(mlai.basis(mlai.polynomial, 3, data_limits=(10, 30)), ax=ax)
    (lines,) = ax.collections
    x, square = lines.get_segments()[2].T
    np.testing.assert_allclose(square, ((x - 20) / 10) ** 2)
    assert ax.get_xlim() == (10, 30)
    assert ax.get_ylim()[0] <= -1


def test_a_covariance_image_is_white_at_zero_and_its_bar_agrees(ax):
    for K, low in [([[4, 0], [0, 1]], 0), ([[2, -1], [-1, 2]], -2)]:
        plot.covariance(K, ax=ax)
        image, (bar,) = ax.images[-1], ax.child_axes
        (strip,) = bar.images
        assert bar.get_ylim() == (low, K[0][0])
        assert strip.get_clim() == image.get_clim()
        assert to_hex(image.to_rgba(0.0)) == "#ffffff"


def test_covariance_ticks_follow_uneven_inputs(ax):
    plot.covariance(EQ.K(X), ax=ax, x=X)
    years = [float(label.get_text()) for label in ax.get_xticklabels()]
    assert len(years) >= 2
    np.testing.assert_allclose(np.interp(ax.get_xticks(), range(len(X)), X[:, 0]), years)


def test_a_missing_weight_leaves_a_gap(ax):
    twin = plot.weights([1, 2, 3], [1, np.nan, 2], ax)
    assert len(twin.collections[0].get_paths()) == 2
    assert twin.get_ylim() == (0, 8)


def test_matplotlibs_other_names_for_colour_work(ax):
    plot.data([1], [1], ax, c="red")
    plot.gpplot([1], [1], [0], [2], ax, c="red")
    plot.model(mlai.GP([1], [1], EQ), ax, data=False, c="red")
    plot.samples([1, 2], [1, 2], ax, colors="red")
    assert [line.get_color() for line in ax.lines] == ["red"] * 3
    assert to_hex(ax.collections[-1].get_color()[0]) == "#ff0000"


def test_weights_reuse_one_twin_and_leave_the_current_axes_alone():
    figure, ax = plt.subplots()
    twin = plot.weights([1, 2], [0.5, 3], top=5)
    assert plt.gca() is ax
    assert plot.weights([1, 2], [1, 1], top=5) is twin
    assert [path.vertices[:, 1].max() for path in twin.collections[0].get_paths()] == [0.5, 3]
    assert twin.get_ylim() == (0, 5)
    plt.close(figure)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: plot.data([1, 2], [1], ax), "x has 2, y has 1"),
        (lambda ax: plot.data(np.eye(2), [1, 2], ax), "single column"),
        (lambda ax: plot.data(["a"], [1], ax), "x must hold numbers"),
        (lambda ax: plot.data(pd.date_range("2020", periods=1), [1], ax), "decimal_year"),
        (lambda ax: plot.data([1], [1j], ax), "y must hold numbers"),
        (lambda ax: plot.samples([1, 2, 3], np.ones((2, 3)), ax), "one path in each column"),
        (lambda ax: plot.covariance([1, 2], ax), "must be a matrix"),
        (lambda ax: plot.covariance(np.eye(2), ax, x=[1]), "labelled by 1 inputs"),
        (lambda ax: plot.model(mlai.GP(np.eye(2), [1, 2], EQ), ax), "one input"),
        (lambda ax: plot.model(EQ, ax), "like mlai.GP"),
        (lambda ax: plot.kernel(mlai.eq_cov, ax), "like mlai.kernel.* not eq_cov"),
        (lambda ax: plot.basis(mlai.polynomial, ax), "like mlai.basis"),
        (lambda ax: plot.covariance(EQ, ax), r"kernel.K\(X\)"),
        (lambda ax: plot.data([1], [1], np.array([ax])), r"ax=ax\[0\]"),
    ],
)
def test_bad_input_is_explained(ax, draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw(ax)
