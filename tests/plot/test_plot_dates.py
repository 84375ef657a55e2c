"""An axis of decimal years is marked with a few round dates."""

from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure

from mlai_lite import datasets, plot

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize(
    ("first", "last", "tick", "label", "corner"),
    [
        ("1950-06-01", "2020-06-01", "2000-01-01", "2000", ""),
        ("2023-12-25", "2024-04-05", "2024-01-01", "2024", ""),
        ("2024-01-25", "2024-05-05", "2024-02-01", "Feb", "2024"),
        ("2024-03-01", "2024-03-05", "2024-03-03", "03", "Mar 2024"),
        ("2024-03-01 08:30", "2024-03-01 12:30", "2024-03-01 10:00", "10:00", "01 Mar 2024"),
    ],
)
def test_dates_are_marked_where_they_fall(ax, first, last, tick, label, corner):
    ax.set_xlim(datasets.decimal_year([first, last]))
    plot.dates(ax)
    assert plot.render(ax.figure)  # which copies the figure
    ax.figure.draw_without_rendering()
    places = {text.get_text(): text.get_position()[0] for text in ax.get_xticklabels()}
    assert places[label] == pytest.approx(datasets.decimal_year(tick), abs=1e-9)
    assert ax.xaxis.get_offset_text().get_text() == corner


@pytest.mark.parametrize("inches", [2, 10])
def test_any_span_has_a_few_dates(inches):
    ax = Figure((inches, 3)).subplots()
    plot.dates(ax)
    for years in np.geomspace(1e-6, 1000, 200):
        ax.set_xlim(2020.3 - years, 2020.3)
        assert 2 <= len(ax.get_xticks()) <= 10, years


@pytest.mark.parametrize("ends", [("2009-07-01", "2020-07-01"), ("2024-02-23", "2024-03-06")])
def test_dates_on_a_narrow_axis_do_not_collide(ends):
    with plot.style():
        ax = Figure((3.8, 3)).subplots()
        ax.set_xlim(datasets.decimal_year(ends))
        plot.dates(ax)
        ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) > 2
    assert all(left.x1 + 3 < right.x0 for left, right in pairwise(boxes))
